#include "model/formula/set_limit.h"

#include "model/formula/changing_sets.h"
#include "model/formula/sets.h"

enum { MOST_MEMBERS_IN_ALL = 50000000, MEMBERS_BEFORE_COUNTING = 250000 };

typedef struct MemberCount {
    GHashTable *counted; /* the nodes of the formulas that earlier censuses took in */
    uint64_t members;
} MemberCount;

static bool takes_set(const Scope *scope, const Syntax *syntax) {
    static const char *const over_sets[] = {"sum", "avg", "count", NULL};
    bool counts_search = syntax->count == 1 && syntax->function && g_str_equal(syntax->text, "count") &&
                         formula_estimate_changing_set(scope, syntax->arguments[0]);
    const Function *function = syntax->count == 2 || counts_search ? syntax->function : NULL;
    bool is_extreme = function && (g_str_equal(syntax->text, "min") || g_str_equal(syntax->text, "max"));
    return is_extreme ? formula_is_set(scope, syntax->arguments[0])
                      : function && g_strv_contains(over_sets, function->name);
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

static void count_formula(MemberCount *member_count, const Scope *scope, const Syntax *syntax);

static void count_set(MemberCount *member_count, const Scope *scope, const Syntax *set, const Syntax *body) {
    TreeObjects members = {0};
    if (!holds_set(scope, body))
        member_count->members += formula_estimate_set(scope, set);
    else if (formula_read_set(scope, set, &members))
        member_count->members += members.count;
    for (uint32_t i = 0; i < members.count && member_count->members <= MOST_MEMBERS_IN_ALL; i++)
        count_formula(member_count, &(Scope){scope->work, scope->node, members.items[i], scope->self, .in_set = true},
                      body);
}

static void count_formula(MemberCount *member_count, const Scope *scope, const Syntax *syntax) {
    if (!takes_set(scope, syntax)) {
        for (uint32_t i = 0; i < syntax->count; i++)
            count_formula(member_count, scope, syntax->arguments[i]);
        return;
    }
    uint32_t changing = formula_estimate_changing_set(scope, syntax->arguments[0]);
    member_count->members += changing;
    if (!changing && is_settled(scope, syntax->arguments[0]))
        count_set(member_count, scope, syntax->arguments[0], syntax->arguments[1]);
}

static void count_node(MemberCount *member_count, FormulaContext *work, TreeObject *object, const Node *node) {
    const Syntax *syntax = g_hash_table_lookup(work->model->lowering->syntaxes, node);
    if (syntax && !g_hash_table_contains(member_count->counted, node))
        count_formula(member_count, &(Scope){work, node, object, .self = object}, syntax);
    for (uint32_t i = 0; node->kind != NODE_SCALAR && i < node->count; i++)
        count_node(member_count, work, object, node->items[i]);
}

static void count_object(MemberCount *member_count, Model *model, TreeObject *object) {
    FormulaContext work;
    work_open(&work, model, NULL);
    for (uint32_t m = 0; m < object->resources.count; m++)
        if (!object->resources.items[m].setting)
            count_node(member_count, &work, object, object->resources.items[m].spec);
    for (uint32_t m = 0; m < object->processes.count; m++)
        count_node(member_count, &work, object, object->processes.items[m].spec);
    work_close(&work);
}

/* Counts the members of the sets in the formulas seen so far, in every object that has those formulas. That is far
 * quicker than compiling them. */
static uint64_t count_set_members(Model *model) {
    Lowering *lowering = model->lowering;
    if (!lowering->member_count) {
        lowering->member_count = ARENA_NEW(model->arena, MemberCount, 1);
        *lowering->member_count = (MemberCount){.counted = arena_table(model->arena, NULL, NULL, NULL)};
    }
    MemberCount *member_count = lowering->member_count;
    if (g_hash_table_size(member_count->counted) == g_hash_table_size(lowering->syntaxes))
        return member_count->members;
    Arena *scratch = lowering->scratch;
    bool quiet = lowering->quiet;
    lowering->scratch = arena_new();
    lowering->quiet = true;
    for (uint32_t i = 0; i < model->tree.objects.count && member_count->members <= MOST_MEMBERS_IN_ALL; i++) {
        count_object(member_count, model, model->tree.objects.items[i]);
        arena_clear(lowering->scratch);
    }
    arena_free(lowering->scratch);
    lowering->scratch = scratch;
    lowering->quiet = quiet;
    g_autoptr(GList) seen = g_hash_table_get_keys(lowering->syntaxes);
    for (const GList *node = seen; node; node = node->next)
        g_hash_table_add(member_count->counted, node->data);
    return member_count->members;
}

/* A count is taken each time that the total has doubled, so that too large a model is refused early. */
bool formula_admit_members(const Scope *scope, const Syntax *call, uint32_t count) {
    Model *model = scope_model(scope);
    uint64_t *total = &model->lowering->set_members;
    guint before = g_bit_storage(*total / MEMBERS_BEFORE_COUNTING + 1);
    *total += count;
    if (*total <= MOST_MEMBERS_IN_ALL && g_bit_storage(*total / MEMBERS_BEFORE_COUNTING + 1) > before &&
        model->plan.objects && count_set_members(model) > MOST_MEMBERS_IN_ALL)
        *total = MOST_MEMBERS_IN_ALL + 1;
    return *total <= MOST_MEMBERS_IN_ALL ||
           formula_error(scope, call, "the sets in a model's formulas may have %d members in all", MOST_MEMBERS_IN_ALL);
}
