#include "model/formula/derivations.h"

#include "kernel/random.h"

typedef struct {
    Arithmetic arithmetic;
    const uint32_t *arguments;
    uint32_t count;
    bool is_fixed;
    const char *shapes; /* the first key that it shapes the model through, or NULL */
    Location where;
} Derivation;

typedef struct Derivations {
    GArray *list, *values; /* of Derivation and double */
    GHashTable *known;     /* each derivation, by its arithmetic and arguments */
    uint32_t most_arguments;
} Derivations;

/* Of equal numbers, such as 0 and -0, `min` and `max` give the first. */
static double fold(Operation operation, const double *arguments, uint32_t count) {
    double value = arguments[0];
    for (uint32_t i = 1; i < count; i++)
        value = operation_apply(operation, value, arguments[i], 0);
    for (uint32_t i = 0; operation != OP_ADD && i < count; i++)
        if (arguments[i] == value)
            return arguments[i];
    return value;
}

double arithmetic_apply(const Arithmetic *arithmetic, const double *arguments, uint32_t count) {
    /* In a branch that is not taken, an argument may have no value, and these take only finite ones. */
    for (uint32_t i = 0; arithmetic->kind >= DERIVE_SERVICE && arithmetic->kind <= DERIVE_QUANTILE && i < count; i++)
        if (!isfinite(arguments[i]))
            return NAN;
    switch (arithmetic->kind) {
    case DERIVE_LITERAL:
        return arithmetic->operand.number;
    case DERIVE_PARAMETER:
        return arguments[0];
    case DERIVE_PURE:
        return operation_apply(arithmetic->code, arguments[0], count > 1 ? arguments[1] : 0,
                               count > 2 ? arguments[2] : 0);
    case DERIVE_FOLD:
        return fold(arithmetic->code, arguments, count);
    case DERIVE_SERVICE:
        return service_apply(arithmetic->code, arithmetic->operand, arguments);
    case DERIVE_DRAW:
        return random_draw(&(Stream){.key = arithmetic->key}, arithmetic->operand.index, arguments);
    case DERIVE_QUANTILE: {
        double uniform = 0;
        memcpy(&uniform, &arithmetic->key, sizeof uniform);
        return random_quantile(draw_distribution(arithmetic->operand.index), uniform, arguments);
    }
    case DERIVE_CHOICE:
        return arguments[arguments[0] != 0 ? 1 : 2];
    default:
        return unit_convert_literal(arguments[0], arithmetic->from, arithmetic->to);
    }
}

static Derivation *derivation_at(const Model *model, uint32_t id) {
    return &g_array_index(model->derivations->list, Derivation, id);
}

static Derivations *derivations_new(Arena *arena) {
    Derivations *all = ARENA_NEW(arena, Derivations, 1);
    *all = (Derivations){g_array_set_size(arena_array(arena, sizeof(Derivation)), 1),
                         g_array_set_size(arena_array(arena, sizeof(double)), 1),
                         arena_table(arena, g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref), 0};
    return all;
}

static uint32_t find_or_add(Model *model, Arithmetic arithmetic, const uint32_t *arguments, uint32_t count,
                            double value) {
    Derivations *all = model->derivations;
    GByteArray *bytes = g_byte_array_append(g_byte_array_new(), (const guint8 *)&arithmetic, sizeof arithmetic);
    if (count)
        g_byte_array_append(bytes, (const guint8 *)arguments, count * sizeof *arguments);
    g_autoptr(GBytes) key = g_byte_array_free_to_bytes(bytes);
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(all->known, key));
    if (id)
        return id;
    const Arithmetic *kept = g_bytes_get_data(key, NULL);
    Derivation derivation = {arithmetic, (const uint32_t *)(kept + 1), count, .is_fixed = false};
    id = all->list->len;
    g_array_append_val(all->list, derivation);
    g_array_append_val(all->values, value);
    g_hash_table_insert(all->known, g_steal_pointer(&key), GUINT_TO_POINTER(id));
    all->most_arguments = MAX(all->most_arguments, count);
    return id;
}

uint32_t derivation_add(Model *model, Arithmetic arithmetic, const Derived *arguments, uint32_t count, double value) {
    bool is_derived = arithmetic.kind == DERIVE_PARAMETER;
    for (uint32_t i = 0; i < count; i++)
        is_derived |= arguments[i].derivation != 0;
    if (!is_derived || model->plan.derived)
        return 0;
    if (!model->derivations)
        model->derivations = derivations_new(model->arena);
    g_autofree uint32_t *ids = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        Arithmetic literal = {DERIVE_LITERAL, .operand.number = arguments[i].value};
        ids[i] = arguments[i].derivation ? arguments[i].derivation
                                         : find_or_add(model, literal, NULL, 0, arguments[i].value);
    }
    return find_or_add(model, arithmetic, ids, count, value);
}

double derivation_value(const Model *model, uint32_t derivation) {
    return g_array_index(model->derivations->values, double, derivation);
}

void derivation_fix(Model *model, uint32_t derivation) {
    if (derivation && !model->plan.derived)
        derivation_at(model, derivation)->is_fixed = true;
}

static void note_shaping(Derivation *derivation, const char *what, Location where) {
    if (!derivation->shapes) {
        derivation->shapes = what;
        derivation->where = where;
    }
}

void derivation_shapes(Model *model, uint32_t derivation, const char *what, Location where) {
    derivation_fix(model, derivation);
    if (derivation && !model->plan.derived && !derivation_at(model, derivation)->shapes)
        note_shaping(derivation_at(model, derivation), arena_string(model->arena, what), where);
}

bool derived_compare(Model *model, Derived number, Operation relation, double bound) {
    double outcome = operation_apply(relation, number.value, bound, 0);
    if (number.derivation)
        derivation_fix(model, derivation_add(model, (Arithmetic){DERIVE_PURE, .code = (int)relation},
                                             (Derived[]){number, {bound, 0}}, 2, outcome));
    return outcome != 0;
}

void derivations_close(Model *model) {
    if (!model->derivations)
        model->derivations = derivations_new(model->arena);
    const Derivations *all = model->derivations;
    for (uint32_t id = all->list->len; id-- > 1;) {
        const Derivation *derivation = derivation_at(model, id);
        for (uint32_t i = 0; derivation->shapes && i < derivation->count; i++)
            note_shaping(derivation_at(model, derivation->arguments[i]), derivation->shapes, derivation->where);
        if (derivation->shapes && derivation->arithmetic.kind == DERIVE_PARAMETER) {
            model->parameters[derivation->arithmetic.code].shapes = derivation->shapes;
            model->parameters[derivation->arithmetic.code].where = derivation->where;
        }
    }
    model->plan.derived = (const double *)(void *)all->values->data;
    model->plan.derived_count = all->values->len;
}

static bool same_bits(double a, double b) { return (isnan(a) && isnan(b)) || (a == b && !signbit(a) == !signbit(b)); }

/* The number as it is with the earlier ones in `numbers`. `arguments` is room to work in. */
static double repeat(const Model *model, uint32_t id, const double *values, const double *numbers, double *arguments) {
    const Derivation *derivation = derivation_at(model, id);
    if (derivation->arithmetic.kind == DERIVE_PARAMETER && !isnan(values[derivation->arithmetic.code]))
        return values[derivation->arithmetic.code] + 0.0; /* a written -0 is 0 */
    bool changed = false;
    for (uint32_t i = 0; i < derivation->count; i++) {
        arguments[i] = numbers[derivation->arguments[i]];
        changed |= !same_bits(arguments[i], model->plan.derived[derivation->arguments[i]]);
    }
    return changed ? arithmetic_apply(&derivation->arithmetic, arguments, derivation->count) : model->plan.derived[id];
}

double *derivations_repeat(const Model *model, const double *values) {
    const Plan *plan = &model->plan;
    /* A draw may read three arguments, however many it has. */
    g_autofree double *arguments = g_new0(double, model->derivations->most_arguments + 3);
    g_autofree double *numbers = g_new0(double, plan->derived_count);
    for (uint32_t id = 1; id < plan->derived_count; id++) {
        numbers[id] = repeat(model, id, values, numbers, arguments);
        if (derivation_at(model, id)->is_fixed ? !same_bits(numbers[id], plan->derived[id])
                                               : !isfinite(numbers[id]) != !isfinite(plan->derived[id]))
            return NULL;
    }
    return g_steal_pointer(&numbers);
}
