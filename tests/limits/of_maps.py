"""The limits in docs/maps.md."""
import os
import sqlite3
import subprocess
from contextlib import closing

from trial import MIB, limit, model, series, write


def shape(wkt: str, crs: str = "EPSG:4326") -> list[str]:
    return model(f"crs: {crs}\ngeometry: {wkt}\nresources: {{x: {{unit: m, formula: length(self)}}}}")


def repeat_last_feature(features: int) -> list[str]:
    with closing(sqlite3.connect("x.gpkg")) as database, database:
        last, = database.execute("SELECT max(fid) FROM x").fetchone()
        database.execute("WITH RECURSIVE n(i) AS (SELECT ?1 + 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?2)"
                         " INSERT INTO x (geom) SELECT (SELECT geom FROM x WHERE fid = ?1) FROM n", [last, features])
    return model("geometry: {file: x.gpkg, where: {c1: a}}")


def layer(features: int, columns: int = 1) -> list[str]:
    """A GeoPackage of points, of which the model uses one."""
    write("x.csv", f"x,y,{series('c@', columns, ',')}\n0,0,{series('a', columns, ',')}\n")
    subprocess.run(["ogr2ogr", "x.gpkg", "x.csv", "-oo", "X_POSSIBLE_NAMES=x", "-oo", "Y_POSSIBLE_NAMES=y", "-oo", "KEEP_GEOM_COLUMNS=NO",
                    "-a_srs", "EPSG:4326", "-lco", "SPATIAL_INDEX=NO"], check=True)
    return repeat_last_feature(features)


@limit(900 * MIB, "900 MiB", costly=True)
def layer_bytes(n: int) -> list[str]:
    run = layer(2)
    os.truncate("x.gpkg", n)
    return run


@limit(5_000_000, "limit of 5000000 features", costly=True)
def layer_features(n: int) -> list[str]:
    return layer(n)


@limit(200_000_000, "200000000 attribute values", by=2000, costly=True)
def layer_values(n: int) -> list[str]:
    return layer(n // 1000, 999)  # and the key


@limit(1000, "1024 MiB of geometry", by=50, costly=True)
def layer_geometry_mebibytes(n: int) -> list[str]:
    """No file may be so large, but a circle is read as 360 edges, of 16 bytes each."""
    write("x.csv", f'c1,wkt\na,POINT(0 0)\nb,"MULTICURVE({series("CIRCULARSTRING(0 0, 1 0, 0 0)", 182)})"\n')
    subprocess.run(["ogr2ogr", "x.gpkg", "x.csv", "-oo", "KEEP_GEOM_COLUMNS=NO", "-a_srs", "EPSG:4326", "-lco", "SPATIAL_INDEX=NO"],
                   check=True)
    return repeat_last_feature(n + 1)


@limit(1_000_000, "limit of 1000000 vertices", status=2, costly=True)
def computed_vertices(n: int) -> list[str]:
    write("x.geojson", '{"type": "MultiPoint", "coordinates": [' + series("[@, 0]", n) + "]}")
    return model("crs: local\ngeometry: {file: x.geojson, crs: local}\n"
                 "resources: {x: {values: geometry, value: 'union(self, point(1, 0))'}}")


def geojson(text: str) -> list[str]:
    write("x.geojson", text)
    return model("geometry: {file: x.geojson}")


def feature(depth: int) -> str:
    return ('{"type": "Feature", "geometry": {"type": "Point", "coordinates": [0, 0]}, "properties": {"a": '
            + "[" * (depth - 2) + "]" * (depth - 2) + "}}")


@limit(32, "nesting too deep")
def geojson_nesting(n: int) -> list[str]:
    return geojson(feature(n))


@limit(1023, "Too many nested")
def geojson_nesting_in_a_collection(n: int) -> list[str]:
    return geojson(f'{{"type": "FeatureCollection", "features": [{feature(n - 2)}]}}')


@limit(32, "nested more than 32 deep")
def geometry_nesting(n: int) -> list[str]:
    return shape("GEOMETRYCOLLECTION(" * (n - 1) + "POINT(0 0)" + ")" * (n - 1))


@limit(179, "spans more than 180 degrees")
def degrees_across_the_antimeridian(n: int) -> list[str]:
    return shape(f"LINESTRING(100 0, 179 0, -179 0, {100 + n - 360} 0)")


@limit(90, "spans more than 180 degrees")
def degrees_of_an_edge_across_it(n: int) -> list[str]:
    return shape(f"LINESTRING(170 0, {170 + n - 360} 0)")


@limit(1, "use a polar 'crs'")
def ring_round_a_pole(n: int) -> list[str]:
    """The first ring stops short of the pole, and the second goes round it."""
    return shape("POLYGON((0 80, 120 80, -120 80, 0 80))" if n > 1 else "POLYGON((0 80, 120 80, 60 89.99, 0 80))")


@limit(20_000, "an edge", by=100)
def kilometres_of_a_projected_edge(n: int) -> list[str]:
    return shape(f"LINESTRING({-n * 500} 0, {n * 500} 0)", "EPSG:3857")


def buffer(wkt: str, metres: int) -> list[str]:
    write("rules.clp", f"(defrule measure => (assert (y (area (buffer (self) {metres})))))")
    return model(f"geometry: {wkt}\nresources: {{y: {{rules: rules.clp}}}}")


@limit(2_000_000, "at most 2000 km", status=1)
def buffer_metres(n: int) -> list[str]:
    return buffer("POINT(0 0)", n)


@limit(499, "within 500 km", by=2, status=1)
def buffered_kilometres(n: int) -> list[str]:
    return buffer(f"LINESTRING({-n / 111.32} 0, {n / 111.32} 0)", 1000)
