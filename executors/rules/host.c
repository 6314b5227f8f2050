#include "executors/rules/host.h"

#include <math.h>
#include <string.h>

#include "executors/rules/map.h"
#include "executors/rules/similar.h"
#include "executors/sql/query.h"
#include "gis/geometry.h"
#include "model/geometries.h"

/* A call may start a producer that calls again, so nothing of a call is kept here. */
typedef struct {
    Host host;
    const Model *model;
    RuleFormulas *formulas;
} RuleHost;

typedef struct {
    RuleHost *host;
    const HostCall *call;
    HostAnswer *answer;
} Asking;

static Outcome evaluate(const Asking *asking, const char *formula, const TreeObject *object, Typed *result) {
    return rule_formulas_evaluate(asking->host->formulas, asking->call, formula, object, result, asking->answer);
}

static Outcome give_value(const Asking *asking, const char *formula, const TreeObject *object) {
    Typed result;
    Outcome outcome = object ? evaluate(asking, formula, object, &result) : OUTCOME_FAIL;
    if (outcome != OUTCOME_DONE)
        return outcome;
    char *room = g_string_set_size(asking->answer->text, TIME_TEXT_SIZE)->str;
    return host_give(asking->answer, atom_of_value(result.type, result.value, room));
}

static Outcome give_past(const Asking *asking, const TreeObject *self) {
    const HostCall *call = asking->call;
    g_autoptr(GString) formula = g_string_new(NULL);
    rule_formulas_spell_past(formula, call->function->id, call->arguments[0].text, call->arguments[1].text);
    return give_value(asking, formula->str, self);
}

/* The share of these objects in which the call's condition holds. */
static Outcome give_share(const Asking *asking, const GArray *objects) {
    double holding = 0;
    for (guint i = 0; i < objects->len; i++) {
        Typed truth;
        const TreeObject *object = asking->host->model->tree.objects.items[g_array_index(objects, uint32_t, i)];
        Outcome outcome = evaluate(asking, asking->call->arguments[0].text, object, &truth);
        if (outcome != OUTCOME_DONE)
            return outcome;
        holding += truth.value != 0;
    }
    return host_give(asking->answer, atom_float(objects->len ? holding / objects->len : 0));
}

static Outcome give_neighbours(const Asking *asking, const TreeObject *self) {
    Space *space = rule_map_space(asking->call);
    g_autoptr(GArray) touching = g_array_new(false, false, sizeof(uint32_t));
    const HostCall *call = asking->call;
    if (self->parent &&
        !(call->count > 1 ? space_within(space, self->index, self->parent->index, call->arguments[1].number, touching)
                          : space_touching(space, self->index, self->parent->index, touching)))
        return host_refuse(asking->answer, "%s", space_failure(space));
    return give_share(asking, touching);
}

/* `texts` takes what must be freed after the query. */
static SqlValue to_sql(const Asking *asking, Atom atom, GPtrArray *texts) {
    if (!atom.text)
        return (SqlValue){atom.kind == ATOM_INTEGER ? SQL_INTEGER : SQL_REAL, atom.integer, atom.number, NULL};
    if (atom.kind == ATOM_SYMBOL && g_str_equal(atom.text, "nil"))
        return (SqlValue){.kind = SQL_NULL};
    double flag = 0;
    if (atom.kind == ATOM_SYMBOL && atom_to_value(atom, &(ValueType){.kind = VALUE_FLAG}, 0, &flag))
        return (SqlValue){SQL_INTEGER, flag != 0, flag, NULL};
    const Geometry *made = rule_map_made(asking->call, atom);
    const Model *model = asking->host->model;
    double key = 0;
    char *wkt = made ? geometry_wkt(rule_map_space(asking->call), made)
                : model->plan.geometries && atom_is_shape_value(atom, &key)
                    ? geometries_wkt(model, asking->call->activation->run, key)
                    : NULL;
    g_ptr_array_add(texts, wkt);
    return (SqlValue){.kind = SQL_TEXT, .text = wkt ? wkt : atom.text};
}

static Outcome give_cell(HostAnswer *answer, SqlValue cell) {
    if (cell.kind == SQL_NULL || cell.kind == SQL_TEXT)
        return host_give(answer, cell.kind == SQL_NULL ? atom_symbol("nil") : atom_string(cell.text));
    if (cell.kind == SQL_FLAG)
        return host_give(answer, atom_flag(cell.integer != 0));
    if (cell.kind == SQL_DURATION)
        return host_refuse(answer, "the query gave an interval, and numbers in rules have no unit; select it in the "
                                   "unit that you need, as in extract(epoch FROM ...) / 3600");
    if (!isfinite(cell.number))
        return host_refuse(answer, "the query gave a number that is not finite");
    return host_give(answer, atom_float(cell.number));
}

static Outcome give_rows(const HostCall *call, const SqlRows *rows, HostAnswer *answer) {
    Gives gives = call->function->gives;
    if (gives == GIVES_ANY && rows->row_count > 1)
        return host_refuse(answer, "the query gave %zu rows for one value; add LIMIT 1, or use 'sql-column'",
                           rows->row_count);
    if (gives == GIVES_ANY && !rows->row_count)
        return host_give(answer, atom_symbol("nil"));
    answer->columns = gives == GIVES_FACTS ? rows->column_count : 0;
    for (size_t i = 0; i < rows->row_count * rows->column_count; i += answer->columns ? 1 : rows->column_count)
        if (give_cell(answer, rows->cells[i]) != OUTCOME_DONE)
            return OUTCOME_FAIL;
    return OUTCOME_DONE;
}

static Outcome give_query(const Asking *asking) {
    const HostCall *call = asking->call;
    size_t first = call->function->id == FUNCTION_SQL_FACTS, count = call->count - first - 2;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autofree SqlValue *arguments = g_new(SqlValue, count + 1);
    for (size_t i = 0; i < count; i++)
        arguments[i] = to_sql(asking, call->arguments[first + 2 + i], texts);
    Query query = {call->arguments[first].text, call->arguments[first + 1].text, arguments, count};
    g_autofree char *why = NULL;
    const SqlRows *rows = query_run(call->activation, query, &why);
    return rows ? give_rows(call, rows, asking->answer) : host_refuse(asking->answer, "%s", why);
}

/* CLIPS's `random` gives whole numbers, both ends included. */
static Outcome give_random(const HostCall *call, HostAnswer *answer) {
    double low = call->count ? call->arguments[0].number : 0,
           high = call->count > 1 ? call->arguments[1].number : INT32_MAX;
    if (call->count == 1 || call->count > 2 || low > high || low != floor(low) || high != floor(high) ||
        fmax(-low, high) > 0x1p51)
        return host_refuse(answer, "it takes nothing, or two whole numbers in rising order");
    double drawn = low + floor(activation_draw(call->activation, call->ordinal) * (high - low + 1));
    return host_give(answer, (Atom){.kind = ATOM_INTEGER, .number = drawn, .integer = (int64_t)drawn});
}

/* Whether it is a geometry that the model does not hold among its constants. */
static bool needs_run(const Model *model, Atom atom) {
    double key = 0;
    if (!atom_is_shape_value(atom, &key))
        return false;
    GeometryUse use = geometries_open(model, NULL);
    bool is_known = geometries_find(&use, key);
    geometries_close(&use);
    return !is_known;
}

/* The name of a resource stands for its present shape. Outside a run, a shape that changes gives OUTCOME_NEED. */
static Outcome give_of_shapes(const Asking *asking, TreeObject *self) {
    const Model *model = asking->host->model;
    HostCall call = *asking->call;
    Atom arguments[2];
    char names[2][TIME_TEXT_SIZE];
    call.arguments = memcpy(arguments, call.arguments, call.count * sizeof(Atom));
    for (size_t i = 0; i < call.count && call.function->takes[i] == TAKES_SHAPE; i++) {
        bool is_resource = rule_formulas_names_shape(self, arguments[i].text);
        if (!call.activation->run && (is_resource || needs_run(model, arguments[i])))
            return OUTCOME_NEED;
        Typed shape;
        Outcome outcome = is_resource ? evaluate(asking, arguments[i].text, self, &shape) : OUTCOME_DONE;
        if (outcome != OUTCOME_DONE)
            return outcome;
        if (is_resource)
            arguments[i] = atom_of_value(shape.type, shape.value, names[i]);
    }
    return rule_map_answer(model, &call, asking->answer);
}

static Outcome answer_call(Host *self, const HostCall *call, HostAnswer *answer) {
    const Asking asking = {(RuleHost *)self, call, answer};
    const Model *model = asking.host->model;
    const TreeObject *object = rule_map_self(model, call);
    switch (call->function->id) {
    case FUNCTION_VALUE:
        return give_value(&asking, call->arguments[0].text, object);
    case FUNCTION_VALUE_OF:
        return give_value(&asking, call->arguments[1].text, rule_map_object(model, call, call->arguments[0], answer));
    case FUNCTION_DURING:
    case FUNCTION_MOMENT:
        return give_past(&asking, object);
    case FUNCTION_NEIGHBOURS:
        return give_neighbours(&asking, object);
    case FUNCTION_SIMILAR:
        return rule_similar_answer(model, asking.host->formulas, call, answer);
    case FUNCTION_SQL_VALUE:
    case FUNCTION_SQL_COLUMN:
    case FUNCTION_SQL_FACTS:
        return give_query(&asking);
    case FUNCTION_NOW:
        g_string_set_size(answer->text, TIME_TEXT_SIZE);
        return host_give(answer, atom_string(time_format(call->activation->now, answer->text->str)));
    case FUNCTION_RANDOM:
        return give_random(call, answer);
    default:
        if (model->plan.geometries && call->function->takes[0] == TAKES_SHAPE)
            return give_of_shapes(&asking, rule_map_self(model, call));
        return rule_map_answer(model, call, answer);
    }
}

static Outcome answer_shape(Host *self, const HostCall *call, HostAnswer *answer, double *key) {
    return rule_map_shape(((RuleHost *)self)->model, call, answer, key);
}

Host *rule_host_new(Model *model, RuleFormulas *formulas) {
    RuleHost *host = ARENA_NEW(model->arena, RuleHost, 1);
    *host = (RuleHost){{answer_call, (GDestroyNotify)geometry_free, answer_shape}, model, formulas};
    return &host->host;
}
