/* Layers that GDAL's own tools wrote, and workbooks put together by hand. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/scratch.h"
#include "gis/internal.h"
#include "gis/layer.h"
#include "tables/sheet.h"

typedef struct {
    char *folder;
    Archive *archive;
    Space *space;
} Desk;

static void write_file(const Desk *desk, const char *name, const char *text) {
    g_autofree char *path = scratch_write(desk->folder, name, text, strlen(text), NULL);
    assert_non_null(path);
}

static void shell(const Desk *desk, const char *script) {
    int status = -1;
    g_spawn_sync(desk->folder, (char *[]){"/bin/sh", "-ec", (char *)script, NULL}, NULL, 0, NULL, NULL, NULL, NULL,
                 &status, NULL);
    assert_int_equal(status, 0);
}

static int set_up(void **state) {
    Desk *desk = *state = g_new(Desk, 1);
    desk->folder = scratch_new(NULL);
    desk->archive = archive_new(desk->folder);
    desk->space = space_new();
    write_file(desk, "wells.geojson",
               "{\"type\": \"FeatureCollection\", \"features\": [\n"
               "{\"type\": \"Feature\", \"geometry\": {\"type\": \"Point\", \"coordinates\": [33, 68, 140]},\n"
               " \"properties\": {\"name\": \"Ключ\", \"depth\": 12.1, \"drilled\": \"2019-05-04\"}},\n"
               "{\"type\": \"Feature\", \"geometry\": null, \"properties\": {\"name\": \"lost\", \"depth\": null}}]}");
    return 0;
}

static int tear_down(void **state) {
    Desk *desk = *state;
    space_free(desk->space);
    archive_free(desk->archive);
    scratch_free(desk->folder);
    g_free(desk);
    return 0;
}

static Layer *open_layer(const Desk *desk, const char *file, const char *name, const char *crs, const char *encoding) {
    return layer_open(desk->space, desk->archive, archive_resolve(desk->archive, NULL, file), name, crs, encoding);
}

static void assert_has(const char *text, const char *words) {
    if (!strstr(text, words))
        fail_msg("'%s' lacks '%s'", text, words);
}

static void assert_refused(const Desk *desk, const Layer *layer, const char *words) {
    assert_null(layer);
    assert_has(space_failure(desk->space), words);
}

static void assert_wells(const Desk *desk, Layer *layer) {
    if (!layer)
        fail_msg("%s", space_failure(desk->space));
    assert_int_equal(layer_feature_count(layer), 2);
    assert_string_equal(layer_columns(layer)[1], "depth");
    assert_string_equal(layer_cells(layer, 0)[0], "Ключ");
    assert_string_equal(layer_cells(layer, 0)[1], "12.1");
    assert_string_equal(layer_cells(layer, 0)[2], "2019-05-04");
    assert_string_equal(layer_cells(layer, 1)[1], "");
    Envelope place = layer_geometry(desk->space, layer, 0)->model.envelope;
    assert_float_equal(place.min_x, 33, 1e-5);
    assert_float_equal(place.min_y, 68, 1e-5);
    assert_null(layer_geometry(desk->space, layer, 1));
}

static void every_format_gives_the_same_features(void **state) {
    const Desk *desk = *state;
    shell(desk, "ogr2ogr -t_srs EPSG:28406 -lco ENCODING=CP1251 w.shp wells.geojson\n"
                "for e in shp shx dbf prj cpg; do cp w.$e UP.$(echo $e | tr a-z A-Z); done\n"
                "ogr2ogr -t_srs EPSG:3035 w.gpkg wells.geojson\n"
                "cp w.gpkg logged.gpkg; sqlite3 logged.gpkg 'PRAGMA journal_mode=WAL' > /dev/null");
    static const char *const files[] = {"wells.geojson", "w.shp", "UP.SHP", "w.gpkg", "logged.gpkg"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        assert_wells(desk, open_layer(desk, files[i], NULL, NULL, NULL));
    Layer *package = open_layer(desk, "w.gpkg", NULL, NULL, NULL);
    assert_ptr_equal(package, open_layer(desk, "w.gpkg", NULL, NULL, NULL));
    assert_string_equal(layer_columns(package)[3], "fid");
    assert_string_equal(layer_cells(package, 1)[3], "2");

    shell(desk, "rm w.*");
    Desk later = {.archive = archive_new(desk->folder), .space = space_new()};
    for (size_t i = 0; i < archive_count(desk->archive); i++)
        archive_restore(later.archive, archive_entry(desk->archive, i));
    assert_wells(&later, open_layer(&later, "w.shp", NULL, NULL, NULL));
    space_free(later.space);
    archive_free(later.archive);
}

static void what_a_file_leaves_open_must_be_said(void **state) {
    const Desk *desk = *state;
    shell(desk, "ogr2ogr -t_srs EPSG:32636 -lco ENCODING=CP1251 w.shp wells.geojson; rm w.prj w.cpg\n"
                "ogr2ogr -nln wells two.gpkg wells.geojson\n"
                "ogr2ogr -update -nln bare -a_srs None two.gpkg wells.geojson");
    assert_refused(desk, open_layer(desk, "w.shp", NULL, NULL, "CP1251"), "names no CRS");
    assert_refused(desk, open_layer(desk, "w.shp", NULL, "EPSG:32636", NULL), "'encoding: ");
    assert_refused(desk, open_layer(desk, "w.shp", NULL, "EPSG:32636", "nonsense"), "'encoding: ");
    assert_wells(desk, open_layer(desk, "w.shp", NULL, "EPSG:32636", "windows-1251"));
    assert_refused(desk, open_layer(desk, "two.gpkg", NULL, NULL, NULL), "choose one with 'layer'");
    assert_refused(desk, open_layer(desk, "two.gpkg", "well", NULL, NULL), "only 'wells', 'bare'");
    assert_refused(desk, open_layer(desk, "two.gpkg", "bare", NULL, NULL), "names no CRS");
    assert_wells(desk, open_layer(desk, "two.gpkg", "wells", NULL, NULL));
}

static void damaged_and_foreign_files_are_refused(void **state) {
    const Desk *desk = *state;
    shell(desk, "ogr2ogr -lco ENCODING=UTF-8 w.shp wells.geojson\n"
                "for e in shp shx dbf prj cpg; do cp w.$e short.$e; cp w.$e thin.$e; done; rm w.dbf\n"
                "truncate -s 120 short.shp; truncate -s -40 thin.dbf; head -c 220 wells.geojson > cut.geojson\n"
                "echo x > busy.gpkg; echo x > busy.gpkg-wal; : > empty.gpkg");
    write_file(desk, "virtual.json",
               "<OGRVRTDataSource><OGRVRTLayer name='wells'><SrcDataSource>wells.geojson</SrcDataSource>"
               "</OGRVRTLayer></OGRVRTDataSource>");
    static const char *const bad[][2] = {
        {"w.shp", "'.dbf' file is missing"}, {"short.shp", "cannot read"},
        {"thin.shp", "cannot read"},         {"cut.geojson", "cannot read"},
        {"busy.gpkg", "close the program"},  {"empty.gpkg", "not in the GPKG format"},
        {"absent.gpkg", "no such file"},     {"virtual.json", "not in the GeoJSON format"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_refused(desk, open_layer(desk, bad[i][0], NULL, NULL, NULL), bad[i][1]);
}

static bool print_row(void *context, uint32_t row, const char *const *cells, uint32_t count) {
    g_string_append_printf(context, "%u", row);
    for (uint32_t i = 0; i < count; i++)
        g_string_append_printf(context, "|%s", cells[i]);
    g_string_append_c(context, '\n');
    return true;
}

static void print_sheet(void *context, const char *name) { g_string_append_printf(context, "%s:", name); }

static void assert_sheet(const Desk *desk, const char *file, const char *sheet, const char *expected) {
    g_autoptr(GString) rows = g_string_new(NULL);
    g_autofree char *why = NULL;
    bool read = sheet_read(desk->archive, archive_resolve(desk->archive, NULL, file), sheet,
                           (SheetReader){print_sheet, print_row, rows}, &why);
    assert_string_equal(read ? rows->str : why, expected);
}

static void write_workbook(const Desk *desk) {
    write_file(desk, "xl/workbook.xml",
               "<workbook><workbookPr date1904='0'/><sheets><sheet name='Old' state='hidden' r:id='b'/>"
               "<sheet name='Пробы' r:id='a'/></sheets></workbook>");
    write_file(desk, "xl/_rels/workbook.xml.rels",
               "<Relationships><Relationship Id='a' Target='/xl/a.xml'/><Relationship Id='b' Target='b.xml'/>"
               "<Relationship Type='x/styles' Target='styles.xml'/>"
               "<Relationship Type='x/sharedStrings' Target='strings.xml'/></Relationships>");
    write_file(desk, "xl/strings.xml",
               "<sst><si><r><t>Ni </t></r><r><t>&amp; Cu</t></r><rPh><t>x</t></rPh></si></sst>");
    write_file(desk, "xl/styles.xml",
               "<styleSheet><numFmts><numFmt numFmtId='164' formatCode='[Red]0.0\" mm/d\"'/>"
               "<numFmt numFmtId='165' formatCode='[$-419]dd\\.mm\\.yyyy'/>"
               "<numFmt numFmtId='166' formatCode='[Magenta][mm]:ss.0'/></numFmts>"
               "<cellStyleXfs><xf numFmtId='14'/></cellStyleXfs><cellXfs><xf numFmtId='0'/><xf numFmtId='14'/>"
               "<xf numFmtId='164'/><xf numFmtId='165'/><xf numFmtId='20'/><xf numFmtId='10'/>"
               "<xf numFmtId='46'/><xf numFmtId='166'/></cellXfs></styleSheet>");
    write_file(desk, "xl/a.xml",
               "<x:worksheet><x:sheetData><x:row r='2'><x:c r='B2' t='s'><x:v>0</x:v></x:c></x:row>"
               "<row r='3'><c r='A3' s='1'/></row>"
               "<row r='7'><c s='1'><v>43831.354166666664</v></c><c s='2'><v>1.1000000000000001</v></c>"
               "<c s='3'><v>43832</v></c><c s='4'><v>0.25</v></c><c t='b'><v>1</v></c></row>"
               "<row><c t='inlineStr'><is><t>007</t></is></c><c t='e'><v>#N/A</v></c><c><f>A1</f></c></row>"
               "<row><c s='5'><v>0.07</v></c><c s='4'><v>1</v></c><c s='6'><v>1.25</v></c>"
               "<c s='7'><v>-1.7361111e-5</v></c></row></x:sheetData></x:worksheet>");
    write_file(desk, "xl/b.xml", "<worksheet><row><c t='s'><v>9</v></c></row></worksheet>");
    shell(desk, "python3 -m zipfile -c lab.xlsx xl; sed -i \"s/1904='0/1904='1/\" xl/workbook.xml\n"
                "python3 -m zipfile -c mac.xlsx xl");
}

static void a_sheet_keeps_its_row_numbers_and_times_of_day(void **state) {
    const Desk *desk = *state;
    write_workbook(desk);
    assert_sheet(desk, "lab.xlsx", NULL,
                 "Пробы:2||Ni & "
                 "Cu\n7|2020-01-01T08:30:00|1.1|2020-01-02|06:00:00|true\n8|007|#N/"
                 "A|#NOT-CALCULATED\n9|7%|24:00:00|30:00:00|-00:00:01.5\n");
    assert_sheet(desk, "mac.xlsx", "пробы",
                 "Пробы:2||Ni & "
                 "Cu\n7|2024-01-02T08:30:00|1.1|2024-01-03|06:00:00|true\n8|007|#N/"
                 "A|#NOT-CALCULATED\n9|7%|24:00:00|30:00:00|-00:00:01.5\n");
    assert_sheet(desk, "lab.xlsx", "Old", "row 1 is damaged");
    assert_sheet(desk, "lab.xlsx", "New", "it has no sheet 'New', only 'Old', 'Пробы'");
    assert_sheet(desk, "wells.geojson", NULL,
                 "it is not an xlsx workbook, or is damaged or encrypted: it has no 'xl/workbook.xml'");
    shell(desk, "ogr2ogr wells.xlsx wells.geojson");
    assert_sheet(desk, "wells.xlsx", NULL, "wells:1|name|depth|drilled\n2|Ключ|12.1|2019-05-04\n3|lost\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(every_format_gives_the_same_features, set_up, tear_down),
        cmocka_unit_test_setup_teardown(what_a_file_leaves_open_must_be_said, set_up, tear_down),
        cmocka_unit_test_setup_teardown(damaged_and_foreign_files_are_refused, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_sheet_keeps_its_row_numbers_and_times_of_day, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
