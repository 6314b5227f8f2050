/* The siblings are split into classes by one name after another, and the condition is counted once in each class. It is
 * read only where the caller itself would read it, since reading may start producers. Those may call again and change
 * the tables, so nothing in them is pointed to across an evaluation. */
#include "executors/rules/similar.h"

#include "executors/rules/map.h"
#include "kernel/run.h"

typedef struct {
    double holding;
    const TreeObject *left_out; /* the first caller, until another has asked */
} Tally;

typedef struct {
    GHashTable *classes; /* to a GPtrArray of TreeObject */
    GHashTable *tallies;
} MemberCount;

typedef struct {
    const Model *model;
    RuleFormulas *formulas;
    const HostCall *call;
    HostAnswer *answer;
    const TreeObject *self;
    MemberCount *member_count; /* NULL if nothing may be shared */
    GString *key;              /* of the caller's class so far */
    GPtrArray *members;
} Likening;

static void member_count_free(void *memo) {
    MemberCount *member_count = memo;
    g_hash_table_unref(member_count->classes);
    g_hash_table_unref(member_count->tallies);
    g_free(member_count);
}

static GHashTable *classes_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
}

static MemberCount *find_member_count(Activation *activation) {
    Memo *memo = activation_memo(activation);
    if (!memo)
        return NULL;
    if (!memo->content) {
        MemberCount member_count = {classes_new(), g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
        *memo = (Memo){g_memdup2(&member_count, sizeof member_count), member_count_free, false};
    }
    MemberCount *member_count = memo->content;
    if (memo->stale) {
        g_hash_table_remove_all(member_count->classes);
        g_hash_table_remove_all(member_count->tallies);
    }
    memo->stale = false;
    return member_count;
}

static void share_class(gpointer key, gpointer members, gpointer classes) {
    g_hash_table_insert(classes, g_strdup(key), g_ptr_array_ref(members));
}

static GPtrArray *all_siblings(const Likening *likening) {
    GPtrArray *all =
        likening->member_count ? g_hash_table_lookup(likening->member_count->classes, likening->key->str) : NULL;
    if (all)
        return g_ptr_array_ref(all);
    all = g_ptr_array_new();
    for (uint32_t i = 0; i < likening->self->parent->children.count; i++)
        g_ptr_array_add(all, likening->self->parent->children.items[i]);
    if (likening->member_count)
        share_class(likening->key->str, all, likening->member_count->classes);
    return all;
}

/* One text may mean something else to each process, as a window with no length does. */
static void append_formula(Likening *likening, const char *formula) {
    g_autofree char *why = NULL;
    const TreeObject *first = likening->members->pdata[0];
    const Probe *probe =
        rule_formulas_probe(likening->formulas, likening->call->activation->process, formula, first, &why);
    g_string_append_printf(likening->key, "\n%p %s", (const void *)probe, formula);
}

/* Siblings of different types may list a category's words in another order, or use another unit. */
static Outcome append_value(const Likening *likening, const char *name, const TreeObject *object, GString *key) {
    Typed typed;
    Outcome outcome =
        rule_formulas_evaluate(likening->formulas, likening->call, name, object, &typed, likening->answer);
    if (outcome != OUTCOME_DONE)
        return outcome;
    g_autofree char *why = NULL;
    model_lock(likening->model);
    const Unit *unit = *typed.type->unit ? unit_parse(likening->model->units, typed.type->unit, &why) : NULL;
    model_unlock(likening->model);
    if (typed.type->kind == VALUE_CATEGORY)
        g_string_append_printf(key, " = %s", typed.type->words[(size_t)typed.value]);
    else if (unit)
        g_string_append_printf(key, " = %.15g", unit_to_si(typed.value, unit) + 0.0);
    else
        g_string_append_printf(key, " = %.17g", typed.value + 0.0);
    return OUTCOME_DONE;
}

/* Where the caller has a resource of its own, a sibling that has none is in no class. */
static Outcome split(const Likening *likening, const char *name, bool own, GHashTable *classes) {
    g_autoptr(GString) key = g_string_new(likening->key->str);
    for (guint i = 0; i < likening->members->len; i++) {
        TreeObject *sibling = likening->members->pdata[i];
        if (own && !tree_member(sibling->resources, name))
            continue;
        Outcome outcome = append_value(likening, name, sibling, g_string_truncate(key, likening->key->len));
        if (outcome != OUTCOME_DONE)
            return outcome;
        GPtrArray *members = g_hash_table_lookup(classes, key->str);
        if (!members)
            g_hash_table_insert(classes, g_strdup(key->str), members = g_ptr_array_new());
        g_ptr_array_add(members, sibling);
    }
    return OUTCOME_DONE;
}

/* Keeps the members that equal the caller in this name. */
static Outcome narrow(Likening *likening, const char *name) {
    bool own = tree_member(likening->self->resources, name) != NULL;
    append_formula(likening, name);
    g_string_append(likening->key, own ? " own" : "");
    g_autoptr(GString) ours = g_string_new(likening->key->str);
    Outcome outcome = append_value(likening, name, likening->self, ours);
    g_autoptr(GHashTable) classes = classes_new();
    GPtrArray *members =
        likening->member_count ? g_hash_table_lookup(likening->member_count->classes, ours->str) : NULL;
    if (outcome == OUTCOME_DONE && !members && (outcome = split(likening, name, own, classes)) == OUTCOME_DONE) {
        members = g_hash_table_lookup(classes, ours->str);
        if (likening->member_count)
            g_hash_table_foreach(classes, share_class, likening->member_count->classes);
    }
    if (outcome != OUTCOME_DONE)
        return outcome;
    if (!members)
        return host_refuse(likening->answer, "'%s' changed while it was being compared", name);
    g_ptr_array_ref(members);
    g_ptr_array_unref(likening->members);
    likening->members = members;
    g_string_assign(likening->key, ours->str);
    return OUTCOME_DONE;
}

static Outcome add_truth(const Likening *likening, const TreeObject *object, double weight, double *holding) {
    Typed truth;
    Outcome outcome = rule_formulas_evaluate(likening->formulas, likening->call, likening->call->arguments[0].text,
                                             object, &truth, likening->answer);
    if (outcome == OUTCOME_DONE && truth.value != 0)
        *holding += weight;
    return outcome;
}

static Outcome give_share(Likening *likening) {
    const GPtrArray *members = likening->members;
    append_formula(likening, likening->call->arguments[0].text);
    const Tally *known =
        likening->member_count ? g_hash_table_lookup(likening->member_count->tallies, likening->key->str) : NULL;
    Tally tally = known ? *known : (Tally){0, likening->self};
    Outcome outcome = OUTCOME_DONE;
    for (guint i = 0; !known && i < members->len && outcome == OUTCOME_DONE; i++)
        if (members->pdata[i] != likening->self)
            outcome = add_truth(likening, members->pdata[i], 1, &tally.holding);
    if (tally.left_out && tally.left_out != likening->self)
        outcome = add_truth(likening, g_steal_pointer(&tally.left_out), 1, &tally.holding);
    double holding = tally.holding;
    if (outcome == OUTCOME_DONE && !tally.left_out)
        outcome = add_truth(likening, likening->self, -1, &holding);
    if (outcome != OUTCOME_DONE)
        return outcome;
    if (likening->member_count)
        g_hash_table_insert(likening->member_count->tallies, g_strdup(likening->key->str),
                            g_memdup2(&tally, sizeof tally));
    return host_give(likening->answer, atom_float(members->len > 1 ? holding / (members->len - 1) : 0));
}

Outcome rule_similar_answer(const Model *model, RuleFormulas *formulas, const HostCall *call, HostAnswer *answer) {
    const TreeObject *self = rule_map_self(model, call);
    if (!self->parent)
        return host_give(answer, atom_float(0));
    g_autoptr(GString) key = g_string_new(self->parent->path);
    Likening likening = {model, formulas, call, answer, self, find_member_count(call->activation), key, NULL};
    likening.members = all_siblings(&likening);
    Outcome outcome = OUTCOME_DONE;
    for (size_t i = 1; i < call->count && outcome == OUTCOME_DONE; i++)
        outcome = narrow(&likening, call->arguments[i].text);
    if (outcome == OUTCOME_DONE)
        outcome = give_share(&likening);
    g_clear_pointer(&likening.members, g_ptr_array_unref);
    return outcome;
}
