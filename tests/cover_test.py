#!/usr/bin/python3
"""Random shapes over random rasters, against GEOS's cuts of each cell, measured in a projection of equal areas.

usage: SITU=PROGRAM cover_test.py
"""
import csv
import math
import os
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy
from osgeo import gdal, ogr, osr

SITU = os.path.abspath(os.environ["SITU"])
SHAPES, SIDE = 12, 6
gdal.UseExceptions()


def converter(source, target):
    systems = [osr.SpatialReference(), osr.SpatialReference()]
    for system, text in zip(systems, (source, target)):
        system.SetFromUserInput(text)
        system.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return osr.CoordinateTransformation(*systems)


def moved(shape, conversion):
    west, east, south, north = shape.GetEnvelope()
    copy = shape.Clone()
    copy.Segmentize(max(east - west, north - south) / 400)
    copy.Transform(conversion)
    return copy


def path(points):
    return "(" + ", ".join(f"{x!r} {y!r}" for x, y in points) + ")"


def star(chance, centre, radius, place):
    points = [place(centre[0] + r * math.cos(k * math.pi / 4), centre[1] + r * math.sin(k * math.pi / 4))
              for k in range(8) for r in [radius * chance.uniform(0.5, 1)]]
    return path((points + points[:1])[::chance.choice((1, -1))])


class Cover(unittest.TestCase):
    def check(self, crs, transform, model_crs, equal_area="EPSG:6933"):
        chance = random.Random(crs + model_crs)
        cells = numpy.array([[chance.uniform(100, 200) for _ in range(SIDE)] for _ in range(SIDE)])
        to_model, to_raster, to_area = converter(crs, model_crs), converter(model_crs, crs), converter(crs, equal_area)

        def place(column, row):
            return to_model.TransformPoint(*gdal.ApplyGeoTransform(transform, column, row))[:2]

        shapes = []
        for _ in range(SHAPES):
            centre, radius = (chance.uniform(0, SIDE), chance.uniform(0, SIDE)), chance.uniform(0.2, 2.5)
            shapes.append(f"POLYGON({star(chance, centre, radius, place)}, {star(chance, centre, radius / 4, place)})")
        found = self.run_situ(crs, transform, cells, model_crs, shapes)
        for i, text in enumerate(shapes):
            shape = ogr.CreateGeometryFromWkt(text)
            shape = shape if crs == model_crs else moved(shape, to_raster)
            areas = numpy.zeros((SIDE, SIDE))
            for row, column in numpy.ndindex(SIDE, SIDE):
                corners = [gdal.ApplyGeoTransform(transform, column + a, row + b) for a, b in ((0, 0), (1, 0), (1, 1), (0, 1), (0, 0))]
                cut = shape.Intersection(ogr.CreateGeometryFromWkt(f"POLYGON({path(corners)})"))
                areas[row, column] = 0 if cut.IsEmpty() else moved(cut, to_area).GetArea()
            self.assertAlmostEqual(found[f"s{i}.mean"] / numpy.average(cells, weights=areas), 1, delta=5e-6, msg=text)
            self.assertAlmostEqual(found[f"s{i}.top"], cells[areas > 0].max(), delta=1e-9, msg=text)

    def run_situ(self, crs, transform, cells, model_crs, shapes):
        with tempfile.TemporaryDirectory() as folder:
            raster = gdal.GetDriverByName("GTiff").Create(f"{folder}/r.tif", SIDE, SIDE, 1, gdal.GDT_Float64)
            raster.SetGeoTransform(transform)
            raster.SetProjection(crs)
            raster.GetRasterBand(1).WriteArray(cells)
            del raster
            Path(folder, "m.yaml").write_text(
                f"situ: 1\ntime: {{start: 2020-01-01, end: 2020-01-02}}\ncrs: {model_crs}\nrasters: {{r: {{file: r.tif, partial: true}}}}\n"
                'types: {plot: {resources: {mean: {value: r()}, top: {value: "r(self, max)"}}}}\nobjects:\n'
                + "".join(f'  s{i}: {{type: plot, geometry: "{shape}"}}\n' for i, shape in enumerate(shapes)))
            subprocess.run([SITU, "run", "m.yaml", "-o", "m.gpkg"], cwd=folder, check=True, capture_output=True)
            rows = subprocess.run([SITU, "export", "m.gpkg", "s*.*"], cwd=folder, check=True, capture_output=True, text=True).stdout
        return {row["resource"]: float(row["value"]) for row in csv.DictReader(rows.splitlines())}

    def test_large_cells_of_longitude_and_latitude(self):
        self.check("EPSG:4326", (10, 5, 0, 70, 0, -5), "EPSG:4326")

    def test_mercator_whose_scale_changes_within_a_cell(self):
        self.check("EPSG:3857", (1e6, 4e5, 0, 1.1e7, 0, -4e5), "EPSG:3857")

    def test_a_projected_raster_in_a_model_of_degrees(self):
        self.check("EPSG:32636", (5e5, 1e4, 0, 7.5e6, 0, -1e4), "EPSG:4326")

    def test_a_turned_raster_in_another_projection(self):
        self.check("EPSG:32636", (5e5, 800, 600, 7.5e6, 600, -800), "EPSG:3413")

    def test_degrees_from_the_south_in_a_projected_model(self):
        self.check("EPSG:4326", (33, 0.1, 0, 65, 0, 0.1), "EPSG:32636")


if __name__ == "__main__":
    unittest.main()
