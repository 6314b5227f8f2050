/* The limit on the members of all the sets in a model's formulas. */
#include "model/formula.h"

enum { MOST_MEMBERS_IN_ALL = 50000000, MEMBERS_BEFORE_A_CENSUS = 250000 };

typedef struct {
    GHashTable *counted; /* the nodes of the formulas that earlier censuses took in */
    uint64_t members;
} Census;

static bool takes_set(const Scope *scope, const Syntax *syntax) {
    const Function *function = syntax->count == 2 ? syntax->function : NULL;
    bool is_extreme = function && (g_str_equal(syntax->text, "min") || g_str_equal(syntax->text, "max"));
    return is_extreme ? formula_is_set(scope, syntax->arguments[0]) : function && function->build == function_over_set;
}

static bool holds_set(const Scope *scope, const Syntax *syntax) {
    bool holds = takes_set(scope, syntax);
    for (uint32_t i = 0; !holds && i < syntax->count; i++)
        holds = holds_set(scope, syntax->arguments[i]);
    return holds;
}

/* Whether a set can be read out of turn: it needs no constant to be worked out, nor anything else to be loaded. */
static bool is_settled(const Scope *scope, const Syntax *syntax) {
    if (syntax->kind == SYNTAX_NAME) {
        const Variable *named = formula_find(scope, syntax).variable, *target = named ? named->target : NULL;
        return named ? target && target->valuing == VARIABLE_KNOWN && !target->drawn : formula_is_set(scope, syntax);
    }
    bool settled =
        syntax->kind != SYNTAX_CALL || (formula_is_search(syntax) && syntax->count == syntax->function->least);
    for (uint32_t i = 0; settled && i < syntax->count; i++)
        settled = is_settled(scope, syntax->arguments[i]);
    return settled;
}

static void count_formula(Census *census, const Scope *scope, const Syntax *syntax);

static void count_set(Census *census, const Scope *scope, const Syntax *set, const Syntax *body) {
    TreeObjects members = {0};
    if (!holds_set(scope, body))
        census->members += formula_estimate_set(scope, set);
    else if (formula_read_set(scope, set, &members))
        census->members += members.count;
    for (uint32_t i = 0; i < members.count && census->members <= MOST_MEMBERS_IN_ALL; i++)
        count_formula(census, &(Scope){scope->work, scope->node, members.items[i], scope->self, .in_set = true}, body);
}

static void count_formula(Census *census, const Scope *scope, const Syntax *syntax) {
    if (!takes_set(scope, syntax))
        for (uint32_t i = 0; i < syntax->count; i++)
            count_formula(census, scope, syntax->arguments[i]);
    else if (is_settled(scope, syntax->arguments[0]))
        count_set(census, scope, syntax->arguments[0], syntax->arguments[1]);
}

static void count_node(Census *census, Work *work, TreeObject *object, const Node *node) {
    const Syntax *syntax = g_hash_table_lookup(work->model->lowering->syntaxes, node);
    if (syntax && !g_hash_table_contains(census->counted, node))
        count_formula(census, &(Scope){work, node, object, .self = object}, syntax);
    for (uint32_t i = 0; node->kind != NODE_SCALAR && i < node->count; i++)
        count_node(census, work, object, node->items[i]);
}

static void count_object(Census *census, Model *model, TreeObject *object) {
    Work work;
    work_open(&work, model, NULL);
    for (uint32_t m = 0; m < object->resources.count; m++)
        if (!object->resources.items[m].setting)
            count_node(census, &work, object, object->resources.items[m].spec);
    for (uint32_t m = 0; m < object->processes.count; m++)
        count_node(census, &work, object, object->processes.items[m].spec);
    work_close(&work);
}

static void *census_new(Model *model) {
    return arena_copy(model->arena, &(Census){.counted = arena_table(model->arena, NULL, NULL, NULL)}, sizeof(Census));
}

/* Counts the members of the sets in the formulas seen so far, in every object that has those formulas. That is far
 * quicker than compiling them. */
static uint64_t take_census(Model *model) {
    static const char key = 0;
    Census *census = model_part(model, &key, census_new, NULL);
    Lowering *lowering = model->lowering;
    if (g_hash_table_size(census->counted) == g_hash_table_size(lowering->syntaxes))
        return census->members;
    Arena *scratch = lowering->scratch;
    bool quiet = lowering->quiet;
    lowering->scratch = arena_new();
    lowering->quiet = true;
    for (uint32_t i = 0; i < model->tree.objects.count && census->members <= MOST_MEMBERS_IN_ALL; i++) {
        count_object(census, model, model->tree.objects.items[i]);
        arena_clear(lowering->scratch);
    }
    arena_free(lowering->scratch);
    lowering->scratch = scratch;
    lowering->quiet = quiet;
    g_autoptr(GList) seen = g_hash_table_get_keys(lowering->syntaxes);
    for (const GList *node = seen; node; node = node->next)
        g_hash_table_add(census->counted, node->data);
    return census->members;
}

/* A census is taken each time that the total has doubled, so that too large a model is refused early. */
bool formula_admit_members(const Scope *scope, const Syntax *call, uint32_t count) {
    Model *model = scope_model(scope);
    uint64_t *total = &model->lowering->set_members;
    guint before = g_bit_storage(*total / MEMBERS_BEFORE_A_CENSUS + 1);
    *total += count;
    if (*total <= MOST_MEMBERS_IN_ALL && g_bit_storage(*total / MEMBERS_BEFORE_A_CENSUS + 1) > before &&
        model->plan.objects && take_census(model) > MOST_MEMBERS_IN_ALL)
        *total = MOST_MEMBERS_IN_ALL + 1;
    return *total <= MOST_MEMBERS_IN_ALL ||
           formula_error(scope, call, "the sets in a model's formulas may have %d members in all", MOST_MEMBERS_IN_ALL);
}
