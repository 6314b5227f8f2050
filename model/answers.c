#include "model/answers.h"

#include <string.h>

#include "base/words.h"
#include "db/number.h"
#include "db/times.h"
#include "model/data_column.h"
#include "model/table_file.h"

enum { MOST_BAD_ROWS = 10 };

static char *describe_unknown(const Plan *plan, const char *path) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autofree char *ending = g_strconcat(".", path, NULL);
    const char *near = NULL;
    for (uint32_t i = 0; i < plan->named_count; i++) {
        const Resource *resource = &plan->resources[i];
        if (resource->answerable)
            g_ptr_array_add(paths, (char *)resource->path);
        if (resource->answerable && !near && g_str_has_suffix(resource->path, ending))
            near = resource->path;
    }
    near = near ? near : words_nearest(path, (const char *const *)paths->pdata, paths->len);
    return near ? g_strdup_printf("unknown resource '%s'; did you mean '%s'?", path, near)
                : g_strdup_printf("unknown resource '%s'", path);
}

/* The answer and the model may store their accents differently. */
static uint32_t find_resource(const Model *model, const char *path) {
    static const GNormalizeMode forms[] = {G_NORMALIZE_NFC, G_NORMALIZE_NFD};
    uint32_t id = model_find_resource(model, path);
    for (size_t i = 0; id == NO_ID && i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *respelt = g_utf8_validate(path, -1, NULL) ? g_utf8_normalize(path, -1, forms[i]) : NULL;
        id = respelt ? model_find_resource(model, respelt) : NO_ID;
    }
    return id;
}

uint32_t answers_find_resource(const Model *model, const char *path, char **why) {
    uint32_t id = find_resource(model, path);
    if (id == NO_ID)
        *why = describe_unknown(&model->plan, path);
    else if (model->plan.resources[id].supply == SUPPLY_CONSTANT)
        *why = g_strdup_printf("'%s' is a constant, which takes no answer: change it with --set", path);
    else if (!model->plan.resources[id].answerable)
        *why = g_strdup_printf("'%s' takes no answer, since the model works it out", path);
    else
        return id;
    return NO_ID;
}

bool answers_parse_value(Model *model, uint32_t resource, const char *text, double *value, char **why) {
    const Resource *answered = &model->plan.resources[resource];
    const ValueType *type = answered->type;
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    if (!*trimmed) {
        *why = g_strdup("the value is empty");
        return false;
    }
    if (!units_parse_value(model->units, type, model->plan.zone, trimmed, value, why))
        return false;
    bool is_low = *value < answered->low;
    if (!is_low && !(*value > answered->high))
        return true;
    char end[VALUE_TEXT_SIZE];
    *why = g_strdup_printf("'%s' is %s its range, which %s at %s%s%s", trimmed, is_low ? "below" : "above",
                           is_low ? "starts" : "ends", value_format(type, is_low ? answered->low : answered->high, end),
                           *type->unit ? " " : "", type->unit);
    return false;
}

typedef struct {
    const Table *table;
    size_t resource, value, unit; /* columns; the last is there in what `export` prints */
    char mark;
} AnswerTable;

static bool read_row(Model *model, const AnswerTable *file, size_t row, Answer *answer) {
    const Table *table = file->table;
    const char *path = table_cell(table, row, file->resource), *cell = table_cell(table, row, file->value);
    g_autofree char *why = NULL;
    answer->resource = answers_find_resource(model, path, &why);
    if (answer->resource == NO_ID)
        return table_error(table, model->diagnostics, row, file->resource, "%s", why);
    const ValueType *type = model->plan.resources[answer->resource].type;
    bool is_number = type->kind == VALUE_NUMBER;
    g_autofree char *plain = is_number ? number_respell(cell, file->mark)
                             : type->kind == VALUE_DATE && *cell
                                 ? times_respell(table, model->diagnostics, row, file->value)
                                 : g_strdup(data_column_respell(cell, type));
    if (!plain)
        return false;
    double bare = 0;
    bool takes_unit = is_number && file->unit != TABLE_NO_COLUMN && number_parse(cell, file->mark, &bare);
    g_autofree char *text = g_strconcat(plain, " ", takes_unit ? table_cell(table, row, file->unit) : "", NULL);
    return answers_parse_value(model, answer->resource, text, &answer->value, &why) ||
           table_error(table, model->diagnostics, row, file->value, "in the answer for '%s', %s", path, why);
}

static bool read_rows(Model *model, const Table *table, GArray *answers, GHashTable *passed_over) {
    AnswerTable file = {.table = table,
                        .resource = table_find_column(table, "resource"),
                        .value = table_find_column(table, "value"),
                        .unit = table_find_column(table, "unit")};
    TimeColumns time = {
        .columns = {table_find_column(table, "time")}, .column_count = 1, .model_zone = model->plan.zone};
    g_autofree Time *times = times_read(table, model->diagnostics, &time);
    if (!(file.mark = table_decimal_mark(table, model->diagnostics, file.value)))
        diagnostics_hint(model->diagnostics, "an answers file has no such key: write its numbers as 1234.5");
    size_t bad_rows = 0;
    for (size_t row = 0; file.mark && row < table_row_count(table) && bad_rows < MOST_BAD_ROWS; row++) {
        const char *path = table_cell(table, row, file.resource);
        uint32_t id = passed_over ? find_resource(model, path) : NO_ID;
        if (passed_over && (id == NO_ID || !model->plan.resources[id].answerable)) {
            g_hash_table_add(passed_over, g_strdup(path));
            continue;
        }
        Answer answer = {.time = times ? times[row] : 0};
        bad_rows += !read_row(model, &file, row, &answer);
        g_array_append_val(answers, answer);
    }
    return table_row_count(table) == 0 || (times && file.mark && !bad_rows);
}

bool answers_read_file(Model *model, const char *path, GArray *answers) {
    return answers_read_common_file(model, path, answers, NULL);
}

bool answers_read_common_file(Model *model, const char *path, GArray *answers, GHashTable *passed_over) {
    const Node key = {.text = "file"}, file = {.text = path};
    const Node resource = {.text = "resource"}, time = {.text = "time"}, value = {.text = "value"};
    const Node spec = {.kind = NODE_MAP, .count = 1, .keys = (const Node *[]){&key}, .items = (const Node *[]){&file}};
    TableRequest request = {
        .spec = &spec, .columns = (const Node *[]){&resource, &time, &value}, .column_count = 3, .named_rows = true};
    guint before = answers->len;
    Archive *archive = archive_new(NULL);
    Table *table = table_file_open_from(model, archive, request);
    bool is_read = table && read_rows(model, table, answers, passed_over);
    if (!is_read)
        g_array_set_size(answers, before);
    table_free(table);
    table_files_release(model);
    archive_free(archive);
    return is_read;
}
