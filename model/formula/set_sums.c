#include "model/formula/set_sums.h"

#include "kernel/compare.h"
#include "kernel/recent_lists.h"
#include "model/formula/sets.h"

/* Whether the name is looked up in each member alone, so that it matters little whose formula this is. */
static bool is_the_same_for_all(const Scope *scope, const Syntax *call, TreeObjects set) {
    const FormulaContext *work = scope->work;
    const Syntax *name = call->arguments[1];
    return set.items && set.count >= LONG_LIST && work->model->plan.objects && !formula_is_search(call->arguments[0]) &&
           name->kind == SYNTAX_NAME && strcmp(name->names[0], "self") != 0 && !scope->lag && !scope->subject &&
           !work->is_criterion && !work->in_delay && !work->named && !formula_staged(work, name->text, NULL) &&
           (!work->job || job_find_local(work->job, name->text) == NO_ID);
}

static char *key_of(const Scope *scope, const Syntax *call, TreeObjects set) {
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%s %p %u %d %s", call->text, (void *)set.items, set.count, formula_is_as_written(scope),
                    call->arguments[1]->text);
    for (const Element *element = scope->node->element; element; element = element->outer)
        for (uint32_t i = 0; i < element->rank; i++)
            g_string_append_printf(key, " %s %u", element->over[i]->name, element->at[i]);
    return g_string_free(key, false);
}

static bool serves(const SetSum *sum, const FormulaContext *work) {
    if (sum->term.kind != TERM_CONSTANT && (work->only_constants || work->may_be_late))
        return false;
    for (guint i = 0; i < work->staged->len; i++) {
        const Variable *given = g_array_index(work->staged, Staged, i).variable;
        if (given && bsearch(&given->id, sum->reads.items, sum->reads.count, sizeof(uint32_t), compare_ids))
            return false;
    }
    return true;
}

/* Of a term for which the work has gathered the needs and reads from these places on. */
static SetSum *keep(const FormulaContext *work, const Term *term, guint first_need, guint first_read) {
    FormulaContext own;
    work_open(&own, work->model, NULL);
    for (guint i = first_need; i < work->needs->len; i++)
        g_array_append_val(own.needs, g_array_index(work->needs, uint32_t, i));
    for (guint i = first_read; i < work->reads->len; i++)
        g_array_append_val(own.reads, g_array_index(work->reads, uint32_t, i));
    SetSum *sum = ARENA_NEW(work->model->arena, SetSum, 1);
    *sum = (SetSum){*term, work_needs(&own), work_reads(&own)};
    sum->term.count = 0;
    sum->term.arguments = NULL;
    work_close(&own);
    return sum;
}

const Term *set_sum_share(const Scope *scope, const Syntax *call, TreeObjects set, SetFolder *fold) {
    FormulaContext *work = scope->work;
    Model *model = work->model;
    if (!is_the_same_for_all(scope, call, set))
        return fold(scope, call, set);
    g_autofree char *key = key_of(scope, call, set);
    const SetSum *known = g_hash_table_lookup(model->lowering->set_sums, key);
    if (known && serves(known, work)) {
        work_add_sum(work, known);
        return arena_copy(model->lowering->scratch, &known->term, sizeof known->term);
    }
    guint first_need = work->needs->len, first_read = work->reads->len;
    const Term *term = fold(scope, call, set);
    /* Other terms hold parts that do not outlive this formula. */
    bool lasts = term && !term->written &&
                 (term->kind == TERM_CONSTANT || (term->kind == TERM_SERVICE && term->code == SERVICE_SUM));
    if (known || !lasts || work->reads->len - first_read != set.count || model->lowering->postponed)
        return term;
    SetSum *sum = keep(work, term, first_need, first_read);
    if (serves(sum, work))
        g_hash_table_insert(model->lowering->set_sums, g_steal_pointer(&key), sum);
    return term;
}
