#include "model/formula/context.h"

#include "kernel/compare.h"
#include "model/formula/ids.h"

void work_open(FormulaContext *work, Model *model, const ProcessDraft *job) {
    *work = (FormulaContext){.model = model,
                             .job = job,
                             .owner = job ? job->process->path : "",
                             .needs = g_array_new(false, false, sizeof(uint32_t)),
                             .reads = g_array_new(false, false, sizeof(uint32_t)),
                             .restarts = g_array_new(false, false, sizeof(uint32_t)),
                             .staged = g_array_new(false, false, sizeof(Staged))};
}

void work_close(FormulaContext *work) {
    g_array_unref(work->needs);
    g_array_unref(work->reads);
    g_array_unref(work->restarts);
    g_array_unref(work->staged);
}

const StepDraft *work_draft(const FormulaContext *work) {
    const StepDraft *draft = work->model->lowering->step_draft;
    uintptr_t offset = work->job ? (uintptr_t)draft - (uintptr_t)work->job->drafts : UINTPTR_MAX;
    return work->job && offset < work->job->process->step_count * sizeof *draft ? draft : NULL;
}

static int compare_needs(const void *a, const void *b, void *model) {
    uint32_t ids[] = {*(const uint32_t *)a, *(const uint32_t *)b}, ranks[2];
    for (int i = 0; i < 2; i++) {
        Ids producers = resource_at(model, ids[i])->producers;
        ranks[i] = producers.count ? producers.items[0] : NO_ID;
    }
    const uint32_t *keys = ranks[0] == ranks[1] ? ids : ranks;
    return (keys[0] > keys[1]) - (keys[0] < keys[1]);
}

Ids work_needs(FormulaContext *work) {
    Ids needs = ids_from(work->model, work->needs);
    if (needs.count > 1)
        qsort_r((void *)needs.items, needs.count, sizeof(uint32_t), compare_needs, work->model);
    return work->sums ? ids_union(work->model, work->sums->needs, needs, compare_needs) : needs;
}

static int compare_reads(const void *a, const void *b, G_GNUC_UNUSED void *model) { return compare_ids(a, b); }

Ids work_reads(FormulaContext *work) {
    Ids reads = ids_from(work->model, work->reads);
    return work->sums ? ids_union(work->model, work->sums->reads, reads, compare_reads) : reads;
}

/* The lists of two sums as one. */
static const SetSum *join_sums(Model *model, const SetSum *first, const SetSum *second) {
    g_autofree char *key = g_strdup_printf("%p and %p", (const void *)first, (const void *)second);
    SetSum *both = g_hash_table_lookup(model->lowering->set_sums, key);
    if (!both) {
        both = ARENA_NEW(model->arena, SetSum, 1);
        both->needs = ids_union(model, first->needs, second->needs, compare_needs);
        both->reads = ids_union(model, first->reads, second->reads, compare_reads);
        g_hash_table_insert(model->lowering->set_sums, g_steal_pointer(&key), both);
    }
    return both;
}

/* Joining is limited to a few sums, since a formula with a sum for each of many sets would copy its lists each time. */
void work_add_sum(FormulaContext *work, const SetSum *sum) {
    enum { MOST_JOINED = 8 };
    bool is_shared = work->shares_sums && (!work->sums || work->sums->reads.count < MOST_JOINED * sum->reads.count);
    g_array_append_vals(work->reads, sum->reads.items, is_shared ? 1 : sum->reads.count);
    if (is_shared)
        work->sums = work->sums ? join_sums(work->model, work->sums, sum) : sum;
    else
        g_array_append_vals(work->needs, sum->needs.items, sum->needs.count);
}

Location formula_location(const Scope *scope, const Syntax *syntax) {
    return node_location_at(scope->node, syntax->offset);
}

static bool is_quiet(const Scope *scope) {
    return scope_model(scope)->lowering->quiet || scope_model(scope)->lowering->postponed;
}

const Term *formula_error(const Scope *scope, const Syntax *syntax, const char *format, ...) {
    if (is_quiet(scope))
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    diagnostics_error(scope_model(scope)->diagnostics, formula_location(scope, syntax), "%s", message);
    return NULL;
}

const Term *formula_hint(const Scope *scope, const char *advice) {
    if (advice && !is_quiet(scope))
        diagnostics_hint(scope_model(scope)->diagnostics, "%s", advice);
    return NULL;
}

const Term *formula_advise(const Scope *scope, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *advice = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return formula_hint(scope, advice);
}

bool formula_is_as_written(const Scope *scope) {
    const FormulaContext *work = scope->work;
    const StepDraft *draft = work_draft(work);
    const Node *time = node_get(work->model->tree.root, "time");
    return work->as_written || (work->job && node_as_written(work->job->spec)) ||
           (draft && node_as_written(draft->spec)) ||
           (scope->node == node_get(time, "stop_when") && node_as_written(time));
}

bool formula_has_map(const Scope *scope, const Syntax *call) {
    if (!scope_model(scope)->plan.objects)
        formula_error(scope, call, "'%s' needs the whole map, so it cannot decide how many objects there are",
                      call->text);
    return scope_model(scope)->plan.objects != NULL;
}

bool formula_may_vary(const Scope *scope, const Syntax *syntax) {
    if (scope->work->may_be_late) {
        scope->work->is_late = true;
        return false;
    }
    if (scope->work->only_constants)
        formula_error(scope, syntax, "%s takes a formula of constants, and '%s' is not one",
                      scope->work->only_constants, syntax->text);
    else if (scope->subject)
        formula_error(scope, syntax, "'share' compares one resource with constants, and '%s' is not one", syntax->text);
    else if (scope->lag)
        formula_error(scope, syntax, "'%s' cannot stand inside 'ago' or 'moment'; give it a resource of its own",
                      syntax->text);
    return !scope->work->only_constants && !scope->subject && !scope->lag;
}

static bool is_own_word(const Syntax *path) {
    return strcmp(path->names[0], "self") == 0 || strcmp(path->names[0], "member") == 0;
}

Found formula_find(const Scope *scope, const Syntax *path) {
    const Element *at = scope->node ? scope->node->element : NULL;
    if (!is_own_word(path) || (path->names[0][0] == 'm' && !scope->in_set))
        return names_find_at(scope_model(scope), scope->object, path->names, path->name_count, at);
    TreeObject *object = path->names[0][0] == 'm' ? scope->object : scope->self;
    if (path->name_count == 1)
        return (Found){.object = object, .reached = 1};
    Found found = names_find_at(scope_model(scope), object, path->names + 1, path->name_count - 1, at);
    found.object = found.object || found.variable ? found.object : object;
    found.reached++;
    return found;
}

const Term *formula_staged(const FormulaContext *work, const char *name, const Variable *variable) {
    for (guint i = work->staged->len; i-- > 0;) {
        const Staged *staged = &g_array_index(work->staged, Staged, i);
        if (name ? staged->name && strcmp(staged->name, name) == 0 : staged->variable == variable)
            return staged->term;
    }
    return NULL;
}

const Term *formula_through_alias(Model *model, const Variable *named, const Term *term) {
    return named->quantity == named->target->quantity ? term : term_to(model, term, term_type_of(named->quantity));
}

/* The nearest table or raster hides those further up. */
static Member *find_called(const Scope *scope, const Syntax *call, bool wants_raster, TreeObject **holder) {
    const char *name = call->names[call->name_count - 1];
    Syntax path = *call;
    *holder = --path.name_count ? NULL : scope->object;
    Found found = path.name_count ? formula_find(scope, &path) : (Found){0};
    if (path.name_count && found.reached == path.name_count && !found.variable)
        *holder = found.object;
    for (; *holder; *holder = path.name_count ? NULL : (*holder)->parent) {
        Member *table = tree_member((*holder)->tables, name), *raster = tree_member((*holder)->rasters, name);
        if (table || raster)
            return wants_raster ? raster : table;
    }
    return NULL;
}

Member *formula_find_table(const Scope *scope, const Syntax *call, TreeObject **holder) {
    return find_called(scope, call, false, holder);
}

Member *formula_find_raster(const Scope *scope, const Syntax *call, TreeObject **holder) {
    return find_called(scope, call, true, holder);
}

const BoundTable *formula_table(const Scope *scope, const Syntax *call) {
    TreeObject *holder = NULL;
    Member *table = formula_find_table(scope, call, &holder);
    return table ? table_of(scope_model(scope), holder, table) : NULL;
}
