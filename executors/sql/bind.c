/* The SQL executor: inputs bind to a query's parameters, and the columns of its one row are the outputs. */
#include "executors/sql/bind.h"

#include <math.h>
#include <string.h>

#include "executors/sql/query.h"
#include "model/data/placeholder.h"
#include "model/data/queries.h"
#include "model/data/table_file.h"
#include "model/geometries.h"

const char *const SQL_KEYS[] = {"source", "query", NULL};

/* What a parameter stands for, if it is not an input. */
enum { ARGUMENT_TIME = -1, ARGUMENT_ROW_NAME = -2 };

typedef struct {
    Executor executor;
    Binding binding;   /* its object and process are those of its first user */
    Query query;       /* without its arguments */
    const int *inputs; /* of each argument */
} SqlExecutor;

static SqlValue text_value(const char *text) { return (SqlValue){.kind = SQL_TEXT, .text = text}; }

static SqlValue argument(const SqlExecutor *sql, const Activation *activation, size_t index,
                         char text[VALUE_TEXT_SIZE]) {
    int input = sql->inputs[index];
    if (input == ARGUMENT_TIME)
        return text_value(time_format(activation->now, text));
    if (input == ARGUMENT_ROW_NAME)
        return text_value(placeholder_row_name(sql->binding.model->tree.objects.items[activation->object]));
    return query_value(sql->binding.inputs[input].type, activation->in[input], text);
}

/* PostgreSQL lowers the case of names that are not quoted. */
static size_t find_column(const SqlRows *rows, const char *name) {
    for (size_t i = 0; i < rows->column_count; i++)
        if (g_str_equal(rows->names[i], name))
            return i;
    for (size_t i = 0; i < rows->column_count; i++)
        if (g_ascii_strcasecmp(rows->names[i], name) == 0)
            return i;
    return SIZE_MAX;
}

static Outcome read_shape(const SqlExecutor *sql, Activation *activation, const Port *port, const char *text,
                          double *out) {
    GeometryUse use = geometries_open(sql->binding.model, activation->run);
    *out = geometries_add(&use, query_geometry_of_text(activation, text));
    geometries_close(&use);
    if (!isnan(*out))
        return OUTCOME_DONE;
    return activation_fail(activation, "in column '%s' of the query on source '%s', %s", port->name, sql->query.source,
                           space_failure(use.space));
}

static Outcome read_output(const SqlExecutor *sql, Activation *activation, const Port *port, SqlValue cell,
                           double *out) {
    const Model *model = sql->binding.model;
    bool is_number = cell.kind != SQL_TEXT && cell.kind != SQL_DURATION;
    if (is_number && ((port->type->kind == VALUE_NUMBER && isfinite(cell.number)) ||
                      (port->type->kind == VALUE_FLAG && (cell.number == 0 || cell.number == 1)))) {
        *out = cell.number;
        return OUTCOME_DONE;
    }
    char number[VALUE_TEXT_SIZE];
    if (port->type->kind == VALUE_GEOMETRY)
        return read_shape(sql, activation, port, rows_text(cell, number), out);
    g_autofree char *why = NULL;
    model_lock(model);
    bool parsed = units_parse_value(model->units, port->type, model->plan.zone, rows_text(cell, number), out, &why);
    model_unlock(model);
    if (parsed)
        return OUTCOME_DONE;
    return activation_fail(activation, "in column '%s' of the query on source '%s', %s", port->name, sql->query.source,
                           why);
}

static Outcome refuse_columns(const SqlExecutor *sql, Activation *activation, const SqlRows *rows, const Port *port) {
    g_autoptr(GString) names = g_string_new("");
    for (size_t i = 0; i < rows->column_count; i++)
        g_string_append_printf(names, "%s'%s'", i ? ", " : "", rows->names[i]);
    return activation_fail(activation, "the query on source '%s' has no column '%s', only %s: name one with AS %s",
                           sql->query.source, port->name, names->str, port->name);
}

static bool may_be_unset(const Port *port) { return port->optional || !isnan(port->fallback); }

/* An output that may be unset needs no column, unless a column is left over, which is then likely a slip for it. */
static const Port *find_output_without_column(const Binding *binding, const SqlRows *rows) {
    const Port *lacking = NULL;
    size_t used = 0;
    for (const Port *port = binding->outputs; port < binding->outputs + binding->output_count; port++) {
        if (find_column(rows, port->name) != SIZE_MAX)
            used++;
        else if (!may_be_unset(port))
            return port;
        else
            lacking = port;
    }
    return used < rows->column_count ? lacking : NULL;
}

static Outcome read_outputs(const SqlExecutor *sql, Activation *activation, const SqlRows *rows) {
    const Port *lacking = find_output_without_column(&sql->binding, rows);
    if (lacking)
        return refuse_columns(sql, activation, rows, lacking);
    Outcome outcome = OUTCOME_DONE;
    for (uint32_t i = 0; i < sql->binding.output_count && outcome == OUTCOME_DONE; i++) {
        const Port *port = &sql->binding.outputs[i];
        size_t column = find_column(rows, port->name);
        if (rows->row_count && column != SIZE_MAX && rows->cells[column].kind != SQL_NULL)
            outcome = read_output(sql, activation, port, rows->cells[column], &activation->out[i]);
        else if (may_be_unset(port))
            activation->out[i] = port->fallback;
        else if (!rows->row_count)
            outcome = OUTCOME_DECLINE;
        else
            outcome = activation_fail(activation, "the query on source '%s' gave NULL for '%s', which has no default",
                                      sql->query.source, port->name);
    }
    return outcome;
}

Outcome run_sql(const Executor *executor, Activation *activation) {
    const SqlExecutor *sql = (const SqlExecutor *)executor;
    Query query = sql->query;
    SqlValue *arguments = g_newa(SqlValue, query.argument_count);
    char *texts = g_newa(char, query.argument_count *VALUE_TEXT_SIZE);
    query.arguments = arguments;
    g_autoptr(GStringChunk) shapes = NULL;
    for (size_t i = 0; i < query.argument_count; i++) {
        int input = sql->inputs[i];
        arguments[i] = argument(sql, activation, i, texts + i * VALUE_TEXT_SIZE);
        if (input < 0 || sql->binding.inputs[input].type->kind != VALUE_GEOMETRY)
            continue;
        g_autofree char *wkt = geometries_wkt(sql->binding.model, activation->run, activation->in[input]);
        if (!wkt)
            return activation_fail(activation, "the run has not kept the shape '%s'", sql->binding.inputs[input].name);
        shapes = shapes ? shapes : g_string_chunk_new(0);
        arguments[i].text = g_string_chunk_insert(shapes, wkt);
    }
    g_autofree char *why = NULL;
    const SqlRows *rows = query_run(activation, query, &why);
    if (!rows)
        return activation_fail(activation, "%s", why);
    if (activation->traced) {
        g_autofree char *note = query_describe(query, rows);
        activation_note(activation, NOTE_CALL, note);
    }
    if (rows->row_count > 1)
        return activation_fail(activation, "the query on source '%s' gave %zu rows, and must give one at most",
                               sql->query.source, rows->row_count);
    if (!sql->binding.model->plan.geometries)
        return read_outputs(sql, activation, rows);
    /* To learn the crs of a shape may take another query, which the answer would not outlast. */
    g_autoptr(GBytes) answer = query_hold_answer(activation);
    g_autofree SqlRows *held = rows_decode(answer);
    return read_outputs(sql, activation, held);
}

static bool bind_parameter(const Binding *binding, const char *name, int *input) {
    g_autofree const char **names = g_new(const char *, binding->input_count + 1);
    for (*input = 0; *input < (int)binding->input_count; ++*input)
        if (g_str_equal(names[*input] = binding->inputs[*input].name, name))
            return true;
    names[binding->input_count] = "time";
    const Node *query = node_get(binding->node, "query");
    *input = g_str_equal(name, "time") ? ARGUMENT_TIME : ARGUMENT_ROW_NAME;
    if (*input == ARGUMENT_TIME || (g_str_equal(name, SQL_ROW_NAME) && placeholder_is_in(query)))
        return true;
    Diagnostics *diagnostics = binding->model->diagnostics;
    g_autofree char *written = g_strconcat(g_ascii_isdigit(*name) ? "$" : ":", name, NULL);
    const char *place = strstr(query->text, written);
    diagnostics_error(diagnostics, node_location_at(query, place ? (size_t)(place - query->text) : 0),
                      "the parameter '%s' is neither an input of this process nor ':time'", written);
    diagnostics_suggest(diagnostics, name, names, binding->input_count + 1);
    return false;
}

static SqlExecutor *new_executor(const Binding *binding, const Statement *statement, const char *text) {
    Arena *arena = binding->model->arena;
    size_t count = statement_parameter_count(statement);
    int *inputs = ARENA_NEW(arena, int, count);
    bool bound = true;
    for (size_t i = 0; i < count; i++)
        bound &= bind_parameter(binding, statement_parameters(statement)[i], &inputs[i]);
    if (!bound)
        return NULL;
    SqlExecutor *sql = ARENA_NEW(arena, SqlExecutor, 1);
    *sql = (SqlExecutor){.binding = *binding, .inputs = inputs};
    sql->query = (Query){node_get(binding->node, "source")->text, arena_string(arena, text), NULL, count};
    return sql;
}

Executor *bind_sql(const Binding *binding) {
    Model *model = binding->model;
    if (!node_expect(model->diagnostics, binding->node, NODE_MAP, "'sql'") ||
        !node_check_keys(model->diagnostics, binding->node, SQL_KEYS, "'sql'"))
        return NULL;
    g_autofree char *text = NULL;
    Statement *statement = query_declare(model, binding->node, placeholder_row_name(binding->object), &text);
    if (!statement)
        return NULL;
    GHashTable *cache = model->sql_executors;
    g_autofree char *key = g_strdup_printf("%p %p %u %p %u", (void *)statement, (const void *)binding->inputs,
                                           binding->input_count, (const void *)binding->outputs, binding->output_count);
    Executor *executor = g_hash_table_lookup(cache, key);
    if (!executor && (executor = (Executor *)new_executor(binding, statement, text)))
        g_hash_table_insert(cache, g_steal_pointer(&key), executor);
    return executor;
}
