#include "model/data/table_formats.h"

#include <string.h>

#include "tables/grid.h"
#include "tables/sheet.h"

typedef struct {
    GArray *sheets;
    GString *text; /* of the last */
    uint32_t line;
    size_t earlier_bytes;
} Writer;

static void sheet_text_clear(void *data) {
    SheetText *sheet = data;
    g_free(sheet->name);
    if (sheet->text)
        g_string_free(sheet->text, TRUE);
}

static void begin_sheet(void *context, const char *name) {
    Writer *writer = context;
    writer->earlier_bytes += writer->text ? writer->text->len : 0;
    writer->text = g_string_new("");
    writer->line = 1;
    g_array_append_vals(writer->sheets, &(SheetText){g_strdup(name), writer->text}, 1);
}

static bool has_room(const Writer *writer) { return writer->earlier_bytes + writer->text->len <= GRID_MOST_BYTES; }

/* A sheet is written out with tabs, a row to a line, so that its heading is found as any other. */
static bool write_sheet_row(void *context, uint32_t row, const char *const *cells, uint32_t count) {
    Writer *sheet = context;
    for (; sheet->line < row; sheet->line++)
        g_string_append_c(sheet->text, '\n');
    for (uint32_t i = 0; i < count; i++) {
        g_string_append(sheet->text, i ? "\t\"" : "\"");
        for (const char *at = cells[i]; *at; at++) {
            if (*at == '"')
                g_string_append_c(sheet->text, '"');
            g_string_append_c(sheet->text, *at == '\n' || *at == '\r' ? ' ' : *at);
        }
        g_string_append_c(sheet->text, '"');
    }
    return has_room(sheet);
}

GArray *table_formats_read_sheets(Archive *archive, const char *path, const char *name, char **why) {
    g_autoptr(GArray) sheets = g_array_new(FALSE, FALSE, sizeof(SheetText));
    g_array_set_clear_func(sheets, sheet_text_clear);
    Writer writer = {.sheets = sheets};
    bool is_read = sheet_read(archive, path, name, (SheetReader){begin_sheet, write_sheet_row, &writer}, why);
    if (is_read && !has_room(&writer))
        *why = g_strdup_printf("as text it is larger than the limit of %zu MiB", GRID_MOST_BYTES >> 20);
    return is_read && !*why ? g_steal_pointer(&sheets) : NULL;
}

const char *table_formats_advice(const char *name) {
    static const struct {
        const char *endings, *advice;
    } formats[] = {
        {" .xls .xlsb .ods .numbers .dbf .nc .parquet ", "save it as xlsx or as delimited text"},
        {" .zip .gz .7z .rar ", "unpack it first"},
        {" .sqlite .sqlite3 .db .gpkg ", "list it under 'sources', and give 'source' and 'query'"},
        {" .kml .kmz .gml .dxf .dwg .gdb .mif ", "save the layer as a GeoPackage, a Shapefile or GeoJSON"},
        {" .shp .geojson .json ", "only 'each' and 'geometry' read a map layer"},
    };
    g_autofree char *ending = g_strconcat(" ", strrchr(name, '.') ? strrchr(name, '.') : ".", " ", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (strstr(formats[i].endings, ending))
            return formats[i].advice;
    return NULL;
}
