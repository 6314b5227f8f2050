#include "model/data/table_text.h"

#include "model/data/table_formats.h"

struct TableText {
    const char *path;
    GPtrArray *sheets; /* Delimited; a text file has one */
    GPtrArray *names;
};

void table_text_free(TableText *text) {
    if (!text)
        return;
    g_ptr_array_unref(text->sheets);
    g_ptr_array_unref(text->names);
    g_free(text);
}

static bool add_sheet(TableText *text, Diagnostics *diagnostics, DelimitedSource source, GBytes *bytes,
                      const char *name) {
    Delimited *sheet = delimited_new(diagnostics, source, bytes);
    g_ptr_array_add(text->sheets, sheet);
    g_ptr_array_add(text->names, g_strdup(name));
    return sheet;
}

static bool add_sheets(TableText *text, Diagnostics *diagnostics, DelimitedSource source, GArray *sheets) {
    source.separator = '\t';
    for (guint i = 0; i < sheets->len; i++) {
        SheetText *sheet = &g_array_index(sheets, SheetText, i);
        g_autoptr(GBytes) bytes = g_string_free_to_bytes(g_steal_pointer(&sheet->text));
        if (g_bytes_get_size(bytes) && !add_sheet(text, diagnostics, source, bytes, sheet->name))
            return false;
    }
    return text->sheets->len || diagnostics_error(diagnostics, source.where, "%s is empty", source.path);
}

TableText *table_text_read(Diagnostics *diagnostics, Archive *archive, DelimitedSource source, const char *option) {
    bool is_workbook = source.kind == GRID_SHEET;
    g_autofree char *why = NULL;
    g_autoptr(GArray) sheets = is_workbook ? table_formats_read_sheets(archive, source.path, option, &why) : NULL;
    GBytes *bytes = is_workbook ? NULL : archive_read(archive, source.path, GRID_MOST_BYTES, &why);
    if (!sheets && !bytes) {
        diagnostics_error(diagnostics, source.where, "cannot read %s: %s", source.path, why);
        return NULL;
    }
    source.encoding = is_workbook ? NULL : option;
    TableText *text = g_new(TableText, 1);
    *text = (TableText){source.path, g_ptr_array_new_with_free_func((GDestroyNotify)delimited_free),
                        g_ptr_array_new_with_free_func(g_free)};
    if (sheets ? add_sheets(text, diagnostics, source, sheets) : add_sheet(text, diagnostics, source, bytes, NULL))
        return text;
    table_text_free(text);
    return NULL;
}

static void report_sheets(const TableText *text, Diagnostics *diagnostics, Wanted wanted, Holding best,
                          Location where) {
    g_autoptr(GString) names = g_string_new("");
    for (guint i = 0; i < text->sheets->len; i++)
        if (delimited_holds(text->sheets->pdata[i], wanted) == best)
            g_string_append_printf(names, "%s'%s'", names->len ? ", " : "", (const char *)text->names->pdata[i]);
    g_autoptr(GString) columns = g_string_new("");
    for (size_t i = 0; i < wanted.count; i++)
        g_string_append_printf(columns, "%s'%s'", i ? ", " : "", wanted.names[i]);
    diagnostics_error(diagnostics, where, "%s sheet of %s has the column%s %s", best ? "more than one" : "no",
                      text->path, wanted.count > 1 ? "s" : "", columns->str);
    diagnostics_hint(diagnostics, "%s one of %.1000s",
                     where.file ? "name with 'sheet'" : "save the answers alone, from", names->str);
}

Grid *table_text_grid(TableText *text, Diagnostics *diagnostics, Wanted wanted, Location where) {
    if (text->sheets->len == 1)
        return delimited_grid(text->sheets->pdata[0], diagnostics, wanted);
    Delimited *chosen = NULL;
    Holding best = HOLDS_NOTHING;
    for (guint i = 0; i < text->sheets->len; i++) {
        Holding holding = delimited_holds(text->sheets->pdata[i], wanted);
        if (holding >= best)
            chosen = holding > best ? text->sheets->pdata[i] : NULL;
        best = MAX(best, holding);
    }
    if (chosen)
        return delimited_grid(chosen, diagnostics, wanted);
    report_sheets(text, diagnostics, wanted, best, where);
    return NULL;
}
