/* A call's formula is compiled for an object when it is first evaluated there. One that reads the past is compiled at
 * load wherever it could be, since its trails must be kept from the start. */
#include "model/lower/calls.h"

#include "model/formula/emitter.h"
#include "model/formula/formula.h"
#include "model/formula/ids.h"
#include "model/formula/past.h"
#include "model/formula/spoken.h"

struct Call {
    Model *model;
    const Node *formula;
    bool is_condition, as_written;
    TreeObjects objects;     /* where it may be evaluated */
    const ProcessDraft *job; /* NULL unless the formula speaks of its process */
    GHashTable *probes;      /* by object; NULL for one at which it makes no sense */
    bool bad, whole;
    Ids reads;
};

static const Probe *compile(Call *call, TreeObject *object, GArray *restarts) {
    Model *model = call->model;
    FormulaContext work;
    work_open(&work, model, call->job);
    work.no_chance = work.in_call = true;
    work.has_process = true;
    work.as_written = call->as_written;
    const Quantity *quantity = model->lowering->flag;
    const Term *term = call->is_condition ? formula_flag(&(Scope){&work, call->formula, object, .self = object},
                                                         syntax_of(model, call->formula))
                                          : formula_read_spoken(&work, object, call->formula, &quantity);
    Probe *probe = term ? ARENA_NEW(model->arena, Probe, 1) : NULL;
    if (probe)
        *probe = (Probe){emitter_result(model, term), work_needs(&work), ids_from(model, work.reads), &quantity->type,
                         .part = {"the formula", call->formula->text, call->formula->where}};
    if (restarts)
        g_array_append_vals(restarts, work.restarts->data, work.restarts->len);
    work_close(&work);
    return probe && probe->program.shape ? probe : NULL;
}

static const Probe *probe_at(Call *call, TreeObject *object, GArray *restarts) {
    Lowering *lowering = call->model->lowering;
    void *probe = NULL;
    if (g_hash_table_lookup_extended(call->probes, object, NULL, &probe))
        return probe;
    /* The step that declares the call has terms of its own in the scratch arena. */
    Arena *outer = lowering->scratch;
    lowering->scratch = lowering->call_scratch;
    lowering->quiet = call->objects.count > 1 || lowering->sealed;
    probe = (void *)compile(call, object, restarts);
    lowering->quiet = false;
    arena_clear(lowering->scratch);
    lowering->scratch = outer;
    g_hash_table_insert(call->probes, object, probe);
    return probe;
}

static bool speaks_of_process(const Syntax *syntax) {
    return syntax_is_word(syntax, "dt") || (syntax_is_window(syntax) && !window_length_argument(syntax));
}

static void check_reach(Call *call, TreeObject *own, bool everywhere) {
    GArray *restarts = call->model->lowering->step_work->restarts;
    bool found = !call->objects.count;
    for (uint32_t i = 0; i < call->objects.count && (everywhere || !found); i++)
        found |= probe_at(call, call->objects.items[i], restarts) != NULL;
    call->bad = !found;
    if (!found && call->objects.count > 1) /* again, aloud */
        compile(call, call->objects.items == call->model->tree.objects.items ? own : call->objects.items[0], NULL);
}

Call *call_declare(const Binding *binding, const Node *formula, bool is_condition, Reach reach, TreeObject *object) {
    Model *model = binding->model;
    Lowering *lowering = model->lowering;
    const Syntax *syntax = syntax_of(model, formula);
    if (!syntax)
        return NULL;
    const ProcessDraft *job = job_at(model, binding->process);
    bool as_written = node_as_written(job->spec) || node_as_written(lowering->step_draft->spec);
    const Element *element = job->spec->element;
    job = job->process->local_count || syntax_contains(syntax, speaks_of_process) ? job : NULL;
    const uintptr_t fields[] = {(uintptr_t)formula, is_condition,   as_written,        reach,
                                (uintptr_t)object,  (uintptr_t)job, (uintptr_t)element};
    void *key = (void *)array_share(model, fields, sizeof fields);
    Call *call = g_hash_table_lookup(lowering->calls, key);
    if (!call) {
        call = ARENA_NEW(model->arena, Call, 1);
        TreeObjects alone = {arena_copy(model->arena, &object, sizeof(TreeObject *)), 1};
        *call = (Call){model,
                       element_bind(model->arena, formula, element),
                       is_condition,
                       as_written,
                       reach == REACH_ANYWHERE   ? model->tree.objects
                       : reach == REACH_CHILDREN ? object->children
                                                 : alone,
                       job,
                       arena_table(model->arena, NULL, NULL, NULL),
                       .bad = false};
        g_hash_table_insert(lowering->calls, key, call);
        check_reach(call, binding->object, syntax_contains(syntax, syntax_reads_past));
    }
    StepDraft *draft = lowering->step_draft;
    if (!draft->calls)
        draft->calls = arena_pointers(model->arena);
    g_ptr_array_add(draft->calls, call);
    return call->bad ? NULL : call;
}

static char *cause_at(Call *call, TreeObject *object) {
    Model *model = call->model;
    Diagnostics *outer = model->diagnostics;
    model->diagnostics = diagnostics_new(model->archive);
    compile(call, object, NULL);
    char *cause = diagnostics_first_error(model->diagnostics);
    diagnostics_free(model->diagnostics);
    model->diagnostics = outer;
    arena_clear(model->lowering->scratch);
    return cause ? cause : g_strdup("it cannot be worked out");
}

static bool is_within_reach(const Call *call, const TreeObject *object) {
    const TreeObject *first = call->objects.count ? call->objects.items[0] : NULL;
    return first == object || (call->objects.count > 1 && (!first->parent || first->parent == object->parent));
}

const Probe *call_probe(Call *call, uint32_t object, char **why) {
    TreeObject *at = call->model->tree.objects.items[object];
    if (!is_within_reach(call, at)) {
        *why = g_strdup_printf("'%s' is not an object that this call was declared for", at->path);
        return NULL;
    }
    model_lock(call->model);
    const Probe *probe = probe_at(call, at, NULL);
    if (!probe)
        *why = cause_at(call, at);
    model_unlock(call->model);
    return probe;
}

Ids call_reads(Call *call) {
    if (call->whole)
        return call->reads;
    g_autoptr(GArray) reads = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0; i < call->objects.count; i++) {
        const Probe *probe = probe_at(call, call->objects.items[i], NULL);
        if (probe)
            g_array_append_vals(reads, probe->reads.items, probe->reads.count);
    }
    call->whole = true;
    return call->reads = ids_from(call->model, reads);
}
