/* Rank correlations become those of normal variables, whose shares below are the uniform numbers of the draws. */
#include "model/lower/correlations.h"

#include "kernel/compare.h"
#include "kernel/draws.h"
#include "kernel/quantiles.h"
#include "model/formula/constants.h"

enum { GRID = 2000, ORDERS = 400, BISECTIONS = 50, EASINGS = 4 };
#define MOST_EXCESS 0.019

/* A constant that is named. */
typedef struct {
    Variable *variable;
    Correlate correlate;
    double *ranks; /* the Hermite coefficients of its rank, against the normal variable */
    bool has_ties;
} Named;

typedef struct {
    Model *model;
    Arena *arena;
    GHashTable *by_variable;
    GPtrArray *named;
} Reader;

typedef struct {
    const Named *a, *b;
    double normal; /* the correlation of their normal variables */
    double excess; /* how much stronger that is than the rank correlation, ties aside */
    Location where;
} Pair;

static void add_draws(GArray *draws, uint32_t resource, Program program) {
    for (uint32_t i = 0; program.shape && i < program.shape->count; i++) {
        const Instruction *at = &program.shape->instructions[i];
        if (at->operation != OP_SERVICE || at->c != SERVICE_DRAW)
            continue;
        uint32_t operand = program.operands[at->operand].index;
        ConstantDraw draw = {resource, draw_site(operand), draw_distribution(operand), false};
        g_array_append_val(draws, draw);
    }
}

static ConstantDraw *list_draws(Model *model) {
    Plan *plan = &model->plan;
    GArray *draws = arena_array(model->arena, sizeof(ConstantDraw));
    for (uint32_t i = 0; i < plan->drawn.count; i++)
        add_draws(draws, plan->drawn.items[i], resource_at(model, plan->drawn.items[i])->details->draw);
    for (uint32_t i = 0; i < plan->late_initial_count; i++)
        add_draws(draws, plan->late_initials[i].resource, plan->late_initials[i].program);
    g_array_sort(draws, draws_compare);
    plan->draws = (ConstantDraw *)(void *)draws->data;
    plan->draw_count = draws->len;
    return (ConstantDraw *)(void *)draws->data;
}

/* Those that were handed to the load and have no such draw here are passed over, since a draw may shape the model. */
static void keep_handed(Model *model) {
    Plan *plan = &model->plan;
    double *uniforms = ARENA_NEW(model->arena, double, plan->draw_count);
    for (uint32_t i = 0; i < plan->draw_count; i++) {
        const char *path = resource_at(model, plan->draws[i].resource)->path;
        uniforms[i] = NAN;
        for (const HandedDraw *each = model->options.draws; each < model->options.draws + model->options.draw_count;
             each++)
            if (each->site == plan->draws[i].site && strcmp(each->path, path) == 0)
                uniforms[i] = each->uniform;
    }
    plan->uniforms = uniforms;
}

static bool is_load(const Term *term) { return term->kind == TERM_LOAD; }

/* Equal values share the mean of their ranks, so the rank is a step function of the normal variable. Each step adds its
 * height times a Hermite function to the coefficients, which are then scaled to a variance of 1. */
static double *expand_ranks(Arena *arena, const double *values) {
    double *coefficients = ARENA_NEW(arena, double, ORDERS), variance = 0, last = 0;
    for (int first = 0, next = 1; first < GRID; first = next++) {
        while (next < GRID && values[next] == values[first])
            next++;
        double rank = (first + next) / (2.0 * GRID), z = first ? normal_quantile((double)first / GRID) : 0;
        double hermite = first ? exp(-z * z / 2) / sqrt(2 * M_PI) : 0, before = 0;
        for (int k = 0; k < ORDERS; k++) {
            coefficients[k] += (rank - last) * hermite / sqrt(k + 1);
            double after = (z * hermite - sqrt(k) * before) / sqrt(k + 1);
            before = hermite;
            hermite = after;
        }
        variance += (rank - 0.5) * (rank - 0.5) * (next - first) / GRID;
        last = rank;
    }
    for (int k = 0; k < ORDERS; k++)
        coefficients[k] /= sqrt(variance);
    return coefficients;
}

/* Tries the constant over the range of its draw, to see whether it rises or falls, and whether it has ties. */
static bool survey(Reader *reader, Named *named, const Term *term, Location where) {
    Model *model = reader->model;
    const char *path = named->variable->path;
    HandedDraw handed = {path, model->plan.draws[named->correlate.draw].site, 0};
    g_autofree double *values = g_new(double, GRID);
    int rises = 0, falls = 0;
    for (int i = 0; i < GRID; i++) {
        char *why = NULL;
        handed.uniform = (i + 0.5) / GRID;
        if (!term_evaluate(term, &(DrawSource){.handed = &handed, .handed_count = 1}, &values[i], &why)) {
            diagnostics_error(model->diagnostics, where, "'%s' has no value for some of its draws: %s", path, why);
            free(why);
            return false;
        }
        rises += i && values[i] > values[i - 1];
        falls += i && values[i] < values[i - 1];
    }
    if (!rises == !falls)
        return diagnostics_error(model->diagnostics, where, "'%s' cannot be correlated, since it %s", path,
                                 rises ? "both rises and falls with its draw" : "hardly ever varies");
    for (int i = 0; falls && i < GRID / 2; i++) {
        double swapped = values[i];
        values[i] = values[GRID - 1 - i];
        values[GRID - 1 - i] = swapped;
    }
    named->correlate.falls = falls;
    named->has_ties = rises + falls < GRID - 1;
    if (named->has_ties)
        named->ranks = expand_ranks(reader->arena, values);
    return true;
}

static bool find_draw(Reader *reader, Named *named, Location where) {
    Model *model = reader->model;
    Variable *variable = named->variable;
    uint32_t count = 0;
    for (uint32_t i = 0; i < model->plan.draw_count; i++) {
        if (model->plan.draws[i].resource == variable->id) {
            named->correlate.draw = i;
            count++;
        }
    }
    if (!count && !variable->drawn && variable->member->setting)
        return true;
    const Term *term = count == 1 && variable->drawn ? variable_term(model, variable) : NULL;
    if (term && !term_contains(term, is_load)) {
        term_shapes(model, term, "'correlations'", where);
        return survey(reader, named, term, where);
    }
    diagnostics_error(model->diagnostics, where, "'%s' cannot be correlated, since it %s", variable->path,
                      count > 1         ? "makes several draws"
                      : variable->late  ? "is worked out from the first values of the run"
                      : variable->drawn ? "depends on another drawn constant"
                                        : "is no drawn constant");
    diagnostics_hint(model->diagnostics, "name a constant that makes one draw, such as value: \"normal(5, 1)\"");
    return false;
}

static const Named *read_name(Reader *reader, const Node *node) {
    Model *model = reader->model;
    const Variable *found = names_resource(model, model->tree.objects.items[0], node, syntax_of(model, node));
    if (!found || found->target->valuing == VARIABLE_BAD)
        return NULL;
    Named *named = g_hash_table_lookup(reader->by_variable, found->target);
    if (named)
        return named;
    if (reader->named->len == CORRELATIONS_MOST_CONSTANTS) {
        diagnostics_error(model->diagnostics, node->where, "'correlations' may name at most %d constants",
                          CORRELATIONS_MOST_CONSTANTS);
        return NULL;
    }
    named = ARENA_NEW(reader->arena, Named, 1);
    *named = (Named){found->target, .correlate = {found->target->path, NO_ID, false}};
    if (!find_draw(reader, named, node->where))
        return NULL;
    g_hash_table_insert(reader->by_variable, found->target, named);
    g_ptr_array_add(reader->named, named);
    return named;
}

/* By Mehler's formula. */
static double rank_correlation(const double *a, const double *b, double normal) {
    double sum = 0;
    for (int k = ORDERS; k-- > 0;)
        sum = (sum + a[k] * b[k]) * normal;
    return sum;
}

static const double *ranks_of(Reader *reader, const Named *named) {
    if (named->has_ties)
        return named->ranks;
    g_autofree double *rising = g_new(double, GRID);
    for (int i = 0; i < GRID; i++)
        rising[i] = i;
    return expand_ranks(reader->arena, rising);
}

/* Ties weaken a rank correlation, so the normal one must be stronger, and some cannot be had at all. */
static bool find_normal(Reader *reader, Pair *pair, double rank) {
    const double slack = 0.02; /* what the series lacks at a correlation of 1 */
    pair->normal = fabs(rank) == 1 ? rank : 2 * sin(M_PI * rank / 6);
    pair->excess = pair->normal - rank;
    if (rank == 0 || (!pair->a->has_ties && !pair->b->has_ties))
        return true;
    const double *a = ranks_of(reader, pair->a), *b = ranks_of(reader, pair->b);
    double weak = 0, strong = copysign(1, rank), most = rank_correlation(a, b, strong);
    if (fabs(rank) > fabs(most) + slack)
        return diagnostics_error(reader->model->diagnostics, pair->where,
                                 "'%s' and '%s' take so few values that their rank correlation cannot pass %.2f",
                                 pair->a->variable->path, pair->b->variable->path, most);
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (weak + strong) / 2;
        *(fabs(rank_correlation(a, b, middle)) < fabs(rank) ? &weak : &strong) = middle;
    }
    pair->normal = strong;
    return true;
}

static bool read_pair(Reader *reader, const Node *node, Pair *pair) {
    Model *model = reader->model;
    if (node->kind != NODE_LIST || node->count != 3 || !node->items[0]->text || !node->items[1]->text)
        return diagnostics_error(model->diagnostics, node->where,
                                 "each of the 'correlations' is a list of two constants and a number, as in "
                                 "[[rain, inflow, 0.6]]");
    *pair = (Pair){.a = read_name(reader, node->items[0]), .where = node->where};
    pair->b = read_name(reader, node->items[1]);
    const Term *rank = constant_read(model, model->tree.objects.items[0], node->items[2], "a correlation",
                                     quantity_read(model, NULL, NULL));
    if (!pair->a || !pair->b || !rank)
        return false;
    if (pair->a == pair->b)
        return diagnostics_error(model->diagnostics, node->where, "'%s' cannot be correlated with itself",
                                 pair->a->variable->path);
    if (!(fabs(rank->operand.number) <= 1))
        return diagnostics_error(model->diagnostics, node->items[2]->where, "a correlation lies between -1 and 1");
    return find_normal(reader, pair, rank->operand.number);
}

static size_t place_of(size_t row, size_t column) { return row * (row + 1) / 2 + column; }

/* In place. A constant may follow wholly from earlier ones. Gives the first row that is impossible, or NO_ID. */
static uint32_t factorise(double *matrix, uint32_t count) {
    const double rounding = 1e-10;
    for (uint32_t i = 0; i < count; i++) {
        double *row = matrix + place_of(i, 0);
        for (uint32_t j = 0; j <= i; j++) {
            const double *other = matrix + place_of(j, 0);
            double rest = i == j ? 1 : row[j];
            for (uint32_t k = 0; k < j; k++)
                rest -= row[k] * other[k];
            if (i == j ? rest < -rounding : other[j] == 0 && rest * rest > rounding)
                return i;
            row[j] = i == j ? (rest > rounding ? sqrt(rest) : 0) : other[j] == 0 ? 0 : rest / other[j];
        }
    }
    return NO_ID;
}

static int compare_named(const void *first, const void *second) {
    return compare_ids(&(*(Named *const *)first)->variable->id, &(*(Named *const *)second)->variable->id);
}

static uint32_t index_of(const Reader *reader, const Named *named) {
    Named **all = (Named **)reader->named->pdata;
    return (uint32_t)((Named **)bsearch(&named, all, reader->named->len, sizeof(Named *), compare_named) - all);
}

/* The constants stand in path order, so that the order of the list changes no draw. NULL after reporting. */
static const double *find_factor(Reader *reader, const Pair *pairs, uint32_t pair_count) {
    Model *model = reader->model;
    uint32_t count = reader->named->len;
    g_ptr_array_sort(reader->named, compare_named);
    double *matrix = ARENA_NEW(model->arena, double, place_of(count, 0));
    g_autofree bool *given = g_new0(bool, place_of(count, 0));
    g_autofree Location *last = g_new0(Location, count);
    for (const Pair *pair = pairs; pair < pairs + pair_count; pair++) {
        uint32_t a = index_of(reader, pair->a), b = index_of(reader, pair->b);
        size_t place = place_of(MAX(a, b), MIN(a, b));
        if (given[place]) {
            diagnostics_error(model->diagnostics, pair->where, "the correlation of '%s' and '%s' is given twice",
                              pair->a->variable->path, pair->b->variable->path);
            return NULL;
        }
        given[place] = true;
        last[MAX(a, b)] = pair->where;
    }
    /* Normal variables cannot reach all that ranks can, such as 0.7 with each of two unrelated constants. */
    uint32_t bad = NO_ID;
    for (int eased = 0; eased <= EASINGS; eased++) {
        memset(matrix, 0, place_of(count, 0) * sizeof *matrix);
        for (const Pair *pair = pairs; pair < pairs + pair_count; pair++) {
            uint32_t a = index_of(reader, pair->a), b = index_of(reader, pair->b);
            matrix[place_of(MAX(a, b), MIN(a, b))] = pair->normal - pair->excess * eased / EASINGS;
        }
        uint32_t row = factorise(matrix, count);
        if (row == NO_ID && eased)
            diagnostics_warning(model->diagnostics, last[bad],
                                "these correlations are at the edge of what can hold together, so the draws fall short "
                                "of them by up to %.3f",
                                MOST_EXCESS * eased / EASINGS);
        if (row == NO_ID)
            return matrix;
        bad = row;
    }
    diagnostics_error(model->diagnostics, last[bad], "the correlations of '%s' cannot hold together with the others",
                      ((const Named *)reader->named->pdata[bad])->variable->path);
    diagnostics_hint(model->diagnostics,
                     "two constants that go closely with a third must go with each other too, and a pair that is not "
                     "listed has a correlation of 0");
    return NULL;
}

static void read_correlations(Reader *reader, const Node *list, ConstantDraw *draws) {
    Model *model = reader->model;
    Pair *pairs = ARENA_NEW(reader->arena, Pair, list->count);
    bool fine = true;
    for (uint32_t i = 0; i < list->count; i++) {
        fine &= read_pair(reader, list->items[i], &pairs[i]);
        arena_clear(model->lowering->scratch);
    }
    const double *factor = fine ? find_factor(reader, pairs, list->count) : NULL;
    if (!factor)
        return;
    Correlate *members = ARENA_NEW(model->arena, Correlate, reader->named->len);
    for (uint32_t i = 0; i < reader->named->len; i++) {
        members[i] = ((const Named *)reader->named->pdata[i])->correlate;
        if (members[i].draw != NO_ID)
            draws[members[i].draw].is_correlated = true;
    }
    Correlations correlations = {members, reader->named->len, factor};
    model->plan.correlations = arena_copy(model->arena, &correlations, sizeof correlations);
}

void correlations_compile(Model *model) {
    ConstantDraw *draws = list_draws(model);
    if (model->options.draw_count)
        keep_handed(model);
    const Node *list = node_get(model->tree.root, "correlations");
    if (!list || node_is_null(list) || !node_expect(model->diagnostics, list, NODE_LIST, "'correlations'") ||
        !list->count)
        return;
    Arena *arena = arena_new();
    Reader reader = {model, arena, arena_table(arena, NULL, NULL, NULL), arena_pointers(arena)};
    read_correlations(&reader, list, draws);
    arena_free(arena);
}
