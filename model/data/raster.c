/* The keys of a raster. */
#include "model/data/raster.h"

#include <stdlib.h>

#include "model/data/data_column.h"
#include "model/data/placeholder.h"
#include "tables/number.h"

const char *const RASTER_KEYS[] = {"file", "band", "unit", "values", "as_written", RASTER_SOURCE_KEYS, NULL};

static int compare_classes(const void *a, const void *b) {
    double first = ((const RasterClass *)a)->code, second = ((const RasterClass *)b)->code;
    return (first > second) - (first < second);
}

/* Several codes may have one word. */
static bool read_classes(Model *model, const Node *values, Raster *raster) {
    Diagnostics *diagnostics = model->diagnostics;
    if (!node_key_count(values))
        return diagnostics_error(diagnostics, values->where,
                                 "a raster's 'values' gives the word for each code, as in {1: forest, 2: bog}");
    RasterClass *classes = ARENA_NEW(model->arena, RasterClass, values->count);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < values->count; i++) {
        const char *word = node_text(diagnostics, values->items[i], "a class's word");
        if (!word)
            return false;
        if (!number_parse(values->keys[i]->text, '.', &classes[i].code))
            return diagnostics_error(diagnostics, values->keys[i]->where,
                                     "'%s' is not a number; write the cell's code first, as in {1: forest}",
                                     values->keys[i]->text);
        if (!g_hash_table_contains(places, word)) {
            g_hash_table_insert(places, (char *)word, GUINT_TO_POINTER(words->len));
            g_ptr_array_add(words, (Node *)values->items[i]);
        }
        classes[i].word = GPOINTER_TO_UINT(g_hash_table_lookup(places, word));
    }
    qsort(classes, values->count, sizeof *classes, compare_classes);
    for (uint32_t i = 1; i < values->count; i++)
        if (classes[i].code == classes[i - 1].code)
            return diagnostics_error(diagnostics, values->where, "the code %.10g is listed twice", classes[i].code);
    raster->classes = classes;
    raster->class_count = values->count;
    raster->words = node_list(model->arena, (const Node *const *)words->pdata, words->len, values->where);
    return true;
}

/* As in a table, the file's unit is converted to the model's, and serves where the model gives none. */
static bool read_unit(Model *model, const Node *spec, Raster *raster) {
    Diagnostics *diagnostics = model->diagnostics;
    const Node *node = node_get(spec, "unit");
    const char *text = node ? node_text(diagnostics, node, "'unit'") : "";
    const char *written = node_as_written(spec) ? NULL : raster_file_layout(raster->source.file)->unit;
    g_autofree char *why = NULL;
    if (!text || !(raster->unit = unit_parse(model->units, text, &why)))
        return text && diagnostics_error(diagnostics, (node ? node : spec)->where, "%s", why);
    StatedUnit stated = written ? raster_source_unit(model, written, node ? text : NULL) : (StatedUnit){0};
    if (stated.fit == STATED_FITTING) {
        raster->unit = node ? raster->unit : stated.unit;
        raster->conversion = unit_conversion(stated.unit, raster->unit);
    }
    if (!written || stated.fit == STATED_FITTING || (node && stated.fit != STATED_OTHER && stated.fit != STATED_AMOUNT))
        return true;
    if (!node)
        return diagnostics_error(diagnostics, spec->where,
                                 "the unit '%s' that '%s' states cannot be read; give the raster a 'unit'", written,
                                 raster->path);
    diagnostics_error(diagnostics, node->where, "'%s' is in '%s', which cannot be converted to '%s'", raster->path,
                      written, text);
    diagnostics_hint(diagnostics, "if its numbers are in '%s' all the same, add as_written: true", text);
    return false;
}

static const char *digest(Model *model, const char *prefix, const GString *text) {
    g_autofree char *hash = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text->str, text->len);
    return arena_printf(model->arena, "%s%s", prefix, hash);
}

static void make_keys(Model *model, Raster *raster) {
    g_autoptr(GString) text = g_string_new(raster_file_key(raster->source.file));
    raster->source.key = digest(model, JOURNAL_RASTER, g_string_append(text, raster->source.keys.identity));
    for (uint32_t i = 0; i < raster->class_count; i++)
        g_string_append_printf(text, " class %a", raster->classes[i].code);
    raster->tally_key = digest(model, "", text);
}

static const Raster *read_raster(Model *model, const Member *member, const char *row_name) {
    Diagnostics *diagnostics = model->diagnostics;
    const Node *spec = member->spec, *file = node_get(spec, "file"), *values = node_get(spec, "values");
    Raster *raster = ARENA_NEW(model->arena, Raster, 1);
    *raster = (Raster){.model = model, .name = member->name, .conversion = {1, 1, 0}};
    TileSource *source = &raster->source;
    if (!file)
        diagnostics_error(diagnostics, member->where, "the raster '%s' needs the key 'file'", member->name);
    else if (values && node_get(spec, "unit"))
        diagnostics_error(diagnostics, node_key(spec, "unit")->where,
                          "a raster has a 'unit' or 'values', and not both");
    else if ((file = placeholder_fill(model, file, row_name, "'file'")) &&
             raster_keys_read(model, spec, row_name, &source->keys) && (!values || read_classes(model, values, raster)))
        raster->path = archive_resolve(model->archive, file->where.file, file->text);
    if (!raster->path || !(source->file = raster_source_open(model, &source->keys, raster->path, file->where)) ||
        !(raster->map = raster_source_map(model, &source->keys, source->file, raster->path, file->where)) ||
        (!values && !read_unit(model, spec, raster)))
        return NULL;
    make_keys(model, raster);
    return raster;
}

const Raster *raster_of(Model *model, TreeObject *object, Member *member) {
    if (!member->bound) {
        const char *row_name = placeholder_row_name(object);
        g_autofree char *use = g_strconcat("raster ", member->name, NULL);
        DataMemo *memo = data_memo(model, member->spec, row_name, use);
        if (!memo->made)
            *memo = (DataMemo){true, read_raster(model, member, row_name)};
        member->bound = memo;
    }
    return ((const DataMemo *)member->bound)->result;
}

bool raster_call_equal(const RasterCall *a, const RasterCall *b) {
    const Raster *first = a->raster, *second = b->raster;
    Conversion x = first->conversion, y = second->conversion;
    bool same = a->ask == b->ask && a->word == b->word && g_str_equal(first->tally_key, second->tally_key) &&
                first->source.keys.partial == second->source.keys.partial && x.times == y.times && x.over == y.over &&
                x.offset == y.offset;
    for (uint32_t i = 0; same && i < first->class_count; i++)
        same = first->classes[i].word == second->classes[i].word;
    return same;
}
