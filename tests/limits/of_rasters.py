"""The limits in docs/rasters.md."""
import os
import subprocess

from trial import limit, model, series, write

POINT = "geometry: POINT(0 0)\n"


def netcdf(name: str = "x.nc", times: str = "0, 1", sides: int = 2, extra: dict[str, int] | None = None) -> None:
    """Its cells are never written, and so have no data."""
    extra = extra or {}
    places = ", ".join(str(i / 100) for i in range(sides))
    text = (f"netcdf x {{ dimensions: time = {times.count(',') + 1}; lat = {sides}; lon = {sides};"
            + "".join(f" {dimension} = {size};" for dimension, size in extra.items())
            + ' variables: double time(time); time:units = "days since 2020-01-01"; double lat(lat); double lon(lon);'
            f" byte v({', '.join(['time', *extra, 'lat', 'lon'])}); data: time = {times}; lat = {places}; lon = {places}; }}")
    subprocess.run(["ncgen", "-k", "nc4", "-o", name], input=text, text=True, check=True)


def gridded(keys: str = "file: x.nc", place: str = POINT) -> list[str]:
    return model(f"{place}resources: {{x: {{data: {{variable: v, {keys}}}, on_demand: true, formula: 1}}}}")


@limit(2_000_000, "limit of 2000000 cells")
def raster_side(n: int) -> list[str]:
    subprocess.run(["gdal_create", "-q", "-outsize", str(n), "1", "-a_ullr", "0", "1", str(n), "0", "x.tif"], check=True)
    return model("crs: local\ngeometry: POINT(0.5 0.5)\nrasters: {r: {file: x.tif, crs: local}}\nresources: {x: {value: r()}}")


@limit(16, "limit of 16 dimensions")
def netcdf_dimensions(n: int) -> list[str]:
    netcdf(extra={f"d{i}": 1 for i in range(n - 3)})
    return gridded()


@limit(5_000_000, "limit of 5000000", costly=True)
def netcdf_dimension_length(n: int) -> list[str]:
    netcdf(extra={"member": n})
    return gridded("file: x.nc, where: {member: 0}")


@limit(2_914_634, "from 1 to 9999", costly=True)
def netcdf_last_day(n: int) -> list[str]:
    netcdf(times=f"0, {n}")
    return gridded()


@limit(50_000, "limit of 50000 files", costly=True)
def netcdf_files(n: int) -> list[str]:
    netcdf()
    for i in range(n):
        os.symlink("x.nc", f"part{i}.nc")
    return gridded("file: part*.nc, duplicates: last")


@limit(4472, "limit of 20000000", costly=True)
def netcdf_covered_cells(n: int) -> list[str]:
    netcdf(sides=4500)
    far = (n - 1) / 100
    return gridded(place=f"geometry: POLYGON((0 0, {far} 0, {far} {far}, 0 {far}, 0 0))\n")


@limit(2000, "limit of 200000000 values", costly=True)
def netcdf_values(n: int) -> list[str]:
    netcdf(times=series("@", 100_000))
    write("sites.csv", "name,x,y\n" + "".join(f"s{i},{i / 1e6},0\n" for i in range(n)))
    resource = "{x: {data: {file: x.nc, variable: v}, on_demand: true, formula: 1}}"
    return model(f"objects: {{sites: {{each: {{file: sites.csv, name: name, x: x, y: y, type: {{resources: {resource}}}}}}}}}")
