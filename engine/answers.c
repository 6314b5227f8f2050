#include "engine/answers.h"

#include <math.h>
#include <string.h>

#include "base/words.h"
#include "model/data/data_column.h"
#include "model/data/number_column.h"
#include "model/data/table_file.h"
#include "model/formula/array_paths.h"
#include "model/load.h"
#include "model/structures.h"
#include "tables/times.h"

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
static uint32_t find_in_structure(const Model *model, const char *path) {
    static const GNormalizeMode forms[] = {G_NORMALIZE_NFC, G_NORMALIZE_NFD};
    uint32_t id = model_find_resource(model, path);
    for (size_t i = 0; id == NO_ID && i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *respelt = g_utf8_validate(path, -1, NULL) ? g_utf8_normalize(path, -1, forms[i]) : NULL;
        id = respelt ? model_find_resource(model, respelt) : NO_ID;
    }
    return id;
}

static uint32_t find_resource(const Model *model, const char *path) {
    uint32_t id = NO_ID;
    for (uint32_t i = 0; id == NO_ID && i < model_structure_count(model); i++)
        id = model_whole_id(model_structure_at(model, i), find_in_structure(model_structure_at(model, i), path));
    return id;
}

uint32_t answers_find_resource(const Model *model, const char *path, char **why) {
    uint32_t id = find_resource(model, path);
    char *fault = id == NO_ID ? array_paths_fault(model, path) : NULL;
    if (id == NO_ID)
        *why = fault ? fault : describe_unknown(model_whole_plan(model), path);
    else if (model_whole_plan(model)->resources[id].supply == SUPPLY_CONSTANT)
        *why = g_strdup_printf("'%s' is a constant, which takes no answer: change it with --set", path);
    else if (!model_whole_plan(model)->resources[id].answerable)
        *why = g_strdup_printf("'%s' takes no answer, since the model works it out; an override can stand in for it",
                               path);
    else
        return id;
    return NO_ID;
}

bool answers_parse_value(Model *model, uint32_t resource, const char *text, double *value, char **why) {
    const Resource *answered = &model_whole_plan(model)->resources[resource];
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

/* Cuts the text at the last `keyword`, and gives what followed; or NULL. */
static const char *cut_clause(char *text, const char *keyword) {
    char *clause = g_strrstr(text, keyword);
    if (!clause)
        return NULL;
    *clause = '\0';
    return g_strstrip(clause + strlen(keyword));
}

static char *parse_validity(const Plan *plan, const char *length, const char *until, Answer *answer) {
    Time end;
    char time[TIME_TEXT_SIZE];
    if (length && until)
        return g_strdup("give either 'for' or 'until', not both");
    if (until && !(time_parse(until, plan->zone, &end) && end > answer->time))
        return g_strdup_printf("'until' takes a time after %s, not '%s'", time_format(answer->time, time), until);
    if (until)
        answer->lasts = (Duration){.micros = end - answer->time};
    else if (g_strcmp0(length, "now") == 0)
        answer->lasts = (Duration){.micros = 1};
    else if (g_strcmp0(length, "ever") == 0)
        answer->lasts = (Duration){.micros = TIME_NEVER};
    else if (length && !(duration_parse(length, &answer->lasts) && duration_mean_micros(answer->lasts) > 0))
        return g_strdup_printf("'for' takes a duration such as 7d, or 'now' or 'ever', not '%s'", length);
    return NULL;
}

bool answers_parse(Model *model, const char *text, Answer *answer, char **why) {
    const Plan *plan = &model->plan;
    g_autofree char *copy = g_strdup(text);
    char *value = strchr(copy, '=');
    if (value) {
        *value++ = '\0';
        if ((answer->resource = answers_find_resource(model, g_strstrip(copy), why)) == NO_ID)
            return false;
    } else if (answer->resource == NO_ID) {
        *why = g_strdup("an answer is written PATH=VALUE");
        return false;
    } else {
        value = copy;
    }
    const char *until = cut_clause(value, " until "), *length = cut_clause(value, " for ");
    const char *at = cut_clause(value, " at ");
    if (at && !(time_parse(at, plan->zone, &answer->time) && answer->time < plan->end))
        *why = g_strdup_printf("'at' takes a time before the end of the run, not '%s'", at);
    else
        *why = parse_validity(plan, length, until, answer);
    return !*why && answers_parse_value(model, answer->resource, g_strstrip(value), &answer->value, why);
}

typedef struct {
    const Table *table;
    size_t resource, value, unit; /* columns; the last is there in what `export` prints */
    char mark;
    GHashTable *numbers; /* a NumberColumn for each unit that a resource has; NULL after an error */
} AnswerTable;

static NumberColumn *numbers_in(Model *model, const AnswerTable *file, const char *unit) {
    void *numbers = NULL;
    if (g_hash_table_lookup_extended(file->numbers, unit, NULL, &numbers))
        return numbers;
    NumberRequest request = {.table = file->table,
                             .column = file->value,
                             .mark = file->mark,
                             .wanted = unit,
                             .cure = "write the unit as a model does, and as one that suits the resource",
                             .unit_column = file->unit,
                             .mixes_rows = true};
    numbers = g_new(NumberColumn, 1);
    if (!number_column_open(numbers, model, request))
        g_clear_pointer(&numbers, g_free);
    g_hash_table_insert(file->numbers, (char *)unit, numbers);
    return numbers;
}

/* The cell's number in the resource's unit, to g_free(). NULL after reporting. */
static char *spell_number(Model *model, const AnswerTable *file, size_t row, const Resource *resource) {
    const char *written = table_cell(file->table, row, file->value);
    NumberColumn *numbers = numbers_in(model, file, resource->type->unit);
    NumberCell cell;
    if (!numbers || !number_column_read(numbers, row, &cell))
        return NULL;
    bool is_in_range = isfinite(resource->low) && isfinite(resource->high) && cell.value >= resource->low &&
                       cell.value <= resource->high;
    if (cell.is_likely_code && !is_in_range) {
        no_value_refuse(&numbers->codes, row);
        return NULL;
    }
    char text[VALUE_TEXT_SIZE];
    return g_strdup(isnan(cell.value) ? written : value_format_number(cell.value, text));
}

static bool read_row(Model *model, const AnswerTable *file, size_t row, Answer *answer) {
    const Table *table = file->table;
    const char *path = table_cell(table, row, file->resource), *cell = table_cell(table, row, file->value);
    g_autofree char *why = NULL;
    answer->resource = answers_find_resource(model, path, &why);
    if (answer->resource == NO_ID)
        return table_error(table, model->diagnostics, row, file->resource, "%s", why);
    const ValueType *type = model_whole_plan(model)->resources[answer->resource].type;
    g_autofree char *plain = type->kind == VALUE_NUMBER
                                 ? spell_number(model, file, row, &model_whole_plan(model)->resources[answer->resource])
                             : type->kind == VALUE_DATE && *cell
                                 ? times_respell(table, model->diagnostics, row, file->value)
                                 : g_strdup(data_column_respell(cell, type));
    if (!plain)
        return false;
    return answers_parse_value(model, answer->resource, plain, &answer->value, &why) ||
           table_error(table, model->diagnostics, row, file->value, "in the answer for '%s', %s", path, why);
}

static bool read_rows(Model *model, const Table *table, GArray *answers, GHashTable *passed_over) {
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    AnswerTable file = {.table = table,
                        .numbers = numbers,
                        .resource = table_find_column(table, "resource"),
                        .value = table_find_column(table, "value"),
                        .unit = number_column_find_units(NULL, table, table_find_column(table, "value"))};
    TimeColumns time = {.columns = {table_find_column(table, "time")},
                        .column_count = 1,
                        .takes_neighbours = true,
                        .takes_clock = true,
                        .value_column = file.value,
                        .model_zone = model->plan.zone};
    g_autofree Time *times = times_read(table, model->diagnostics, &time);
    if (!(file.mark = table_decimal_mark(table, model->diagnostics, file.value)))
        diagnostics_hint(model->diagnostics, "an answers file has no such key: write its numbers as 1234.5");
    size_t bad_rows = 0;
    for (size_t row = 0; file.mark && row < table_row_count(table) && bad_rows < MOST_BAD_ROWS; row++) {
        const char *path = table_cell(table, row, file.resource);
        uint32_t id = passed_over ? find_resource(model, path) : NO_ID;
        if (passed_over && (id == NO_ID || !model_whole_plan(model)->resources[id].answerable)) {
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

/* With diagnostics of their own, so that the model's warnings are not shown again. */
static bool read_files(const EngineHost *host, Model *model, const char *const *files, GArray *answers) {
    Diagnostics *own = model->diagnostics;
    model->diagnostics = diagnostics_new(model->archive);
    bool sound = true;
    for (; *files; files++)
        sound &= answers_read_file(model, *files, answers);
    host_report(host, model->diagnostics);
    diagnostics_free(model->diagnostics);
    model->diagnostics = own;
    return sound;
}

GArray *answers_gather(const EngineHost *host, Model *model, const char *const *files, const char *const *texts,
                       Time time) {
    g_autoptr(GArray) answers = g_array_new(false, false, sizeof(Answer));
    if (!files && !texts)
        return g_steal_pointer(&answers);
    model_lock(model);
    bool sound = !files || read_files(host, model, files, answers);
    for (; texts && *texts; texts++) {
        Answer answer = {.time = time, .resource = NO_ID};
        g_autofree char *why = NULL;
        if (!answers_parse(model, *texts, &answer, &why)) {
            host_fail(host, SITU_BAD_INPUT, "--answer %s: %s", *texts, why);
            sound = false;
        }
        g_array_append_val(answers, answer);
    }
    model_unlock(model);
    return sound ? g_steal_pointer(&answers) : NULL;
}
