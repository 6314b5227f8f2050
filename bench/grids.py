#!/usr/bin/python3
"""Hold rasters and gridded series to their costs.

usage: grids.py SITU

Cost is CPU time, the best of three, and Situ's includes its start and the loading of GDAL. The bare read is GDAL's, of
the whole raster into memory, in a process that has GDAL loaded. All the grids are made up.
"""
import math
import random
import subprocess
import sys
import tempfile
import time
from array import array
from pathlib import Path
from typing import Any

from measuring import spend

OVER_BARE_READ = 12
GROWTH = 13
MOST_MEGABYTES = 200
SIDE, CELL = 4000, 10
WEST, NORTH = 500_000, 7_500_000
HEAD = "situ: 1\ntime: {start: 2020-01-01, end: 2020-01-02}\ncrs: EPSG:32636\n"


def gdal() -> Any:
    """Imported late, since a child's peak of memory starts at its parent's size."""
    return __import__("osgeo.gdal").gdal


def best(situ: str, model: Path) -> float:
    return min(spend([situ, "run", str(model), "-o", str(model.parent / f"{time.monotonic_ns()}.gpkg")]).cpu_seconds for _ in range(3))


def write_polygons(path: Path, count: int) -> None:
    """Stars of 24 points, side by side, which cover most of the raster."""
    chance = random.Random(1)
    across = math.ceil(math.sqrt(count))
    pitch = SIDE * CELL / across
    lines = ["name,geometry"]
    for i in range(count):
        x, y = WEST + (i % across + 0.5) * pitch, NORTH - (i // across + 0.5) * pitch
        radii = [pitch * chance.uniform(0.45, 0.5) / max(abs(math.cos(k * math.pi / 12)), abs(math.sin(k * math.pi / 12))) for k in range(24)]
        ring = [f"{x + r * math.cos(k * math.pi / 12):.2f} {y + r * math.sin(k * math.pi / 12):.2f}" for k, r in enumerate(radii)]
        lines.append(f'p{i},"POLYGON(({", ".join(ring + ring[:1])}))"')
    path.write_text("\n".join(lines) + "\n")


def over_polygons(folder: Path, count: int, head: str, resource: str) -> Path:
    write_polygons(folder / "plots.csv", count)
    subprocess.run(["ogr2ogr", "-overwrite", "plots.gpkg", "plots.csv", "-oo", "GEOM_POSSIBLE_NAMES=geometry", "-oo", "KEEP_GEOM_COLUMNS=NO",
                    "-a_srs", "EPSG:32636"], cwd=folder, check=True)
    model = folder / "model.yaml"
    model.write_text(f"{head}objects:\n  plots: {{each: {{file: plots.gpkg, name: name, type: {{resources: {{z: {resource}}}}}}}}}\n")
    return model


def peak_on_huge_raster(situ: str, folder: Path) -> float:
    """10 GB of cells, in rows. The file system leaves the file's zeros out."""
    subprocess.run(["gdal_create", "-q", "-outsize", "50000", "50000", "-ot", "Float32", "-co", "BIGTIFF=YES", "-a_srs", "EPSG:32636",
                    "-a_ullr", "500000", "7500000", "550000", "7450000", str(folder / "huge.tif")], check=True)
    (folder / "huge.yaml").write_text(
        HEAD + "rasters: {height: {file: huge.tif}}\nresources: {z: {value: height()}}\n"
        "geometry: POLYGON((520000 7470000, 520100 7470000, 520050 7470100, 520000 7470000))\n")
    peak = spend([situ, "run", str(folder / "huge.yaml")]).peak_kib * 1024 / 1e6
    (folder / "huge.tif").unlink()
    return peak


def write_raster(path: Path) -> None:
    raster = gdal().GetDriverByName("GTiff").Create(str(path), SIDE, SIDE, 1, gdal().GDT_Float32)
    raster.SetGeoTransform((WEST, CELL, 0, NORTH, 0, -CELL))
    raster.SetProjection("EPSG:32636")
    chance = random.Random(2)
    noise = array("f", (chance.uniform(0, 900) for _ in range(2 * SIDE)))
    for row in range(SIDE):
        raster.WriteRaster(0, row, SIDE, 1, noise[row:row + SIDE].tobytes())


def bare_read(path: Path) -> float:
    began = time.process_time()
    gdal().Open(str(path)).ReadRaster()
    return time.process_time() - began


def write_climate(path: Path, days: int) -> None:
    """40 by 40 cells, compressed a day at a time, as climate models write them."""
    def listed(first: float, step: float, count: int) -> str:
        return ", ".join(str(first + step * i) for i in range(count))
    text = (f"netcdf rain {{ dimensions: time = {days}; y = 40; x = 40; variables:\n"
            'double time(time); time:units = "days since 2020-01-01"; double y(y); double x(x);\n'
            'float pr(time, y, x); pr:units = "mm d-1"; pr:_ChunkSizes = 1, 40, 40; pr:_DeflateLevel = 1;\n'
            f"data: time = {listed(0, 1, days)}; y = {listed(NORTH - 500, -1000, 40)}; x = {listed(WEST + 500, 1000, 40)};\n"
            f"pr = {', '.join([listed(0, 0.01, 1600)] * days)}; }}")
    subprocess.run(["ncgen", "-k", "nc4", "-o", str(path)], input=text, text=True, check=True)


def main(situ: str) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        peak = peak_on_huge_raster(situ, folder)
        write_raster(folder / "dem.tif")
        bare = min(bare_read(folder / "dem.tif") for _ in range(3))
        means = [best(situ, over_polygons(folder, count, HEAD + "rasters: {height: {file: dem.tif}}\n", "{value: height()}"))
                 for count in (1_000, 10_000)]
        series = []
        for days, counts in (365, (1_000, 10_000)), (3_650, (1_000,)):
            write_climate(folder / "rain.nc", days)
            series += [best(situ, over_polygons(folder, count, HEAD, "{unit: mm/d, data: {file: rain.nc, variable: pr, crs: EPSG:32636}}"))
                       for count in counts]
    growths = [means[1] / means[0], series[1] / series[0], series[2] / series[0]]
    print(f"raster  1,000 polygons: {means[0]:.2f} s, {means[0] / bare:.1f} times the bare read of {bare:.3f} s (target {OVER_BARE_READ})")
    print(f"raster  10,000 polygons: {means[1]:.2f} s, growth {growths[0]:.1f} (target {GROWTH})")
    print(f"raster  one polygon on 10 GB: {peak:.0f} MB (target {MOST_MEGABYTES})")
    print(f"series  1,000 polygons by 365 days: {series[0]:.2f} s; ten times the polygons: growth {growths[1]:.1f};"
          f" ten times the days: growth {growths[2]:.1f} (target {GROWTH})")
    return int(means[0] / bare > OVER_BARE_READ or max(growths) > GROWTH or peak > MOST_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
