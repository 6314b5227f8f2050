#include "model/lower/conditions.h"

#include "model/formula/constants.h"
#include "model/formula/emitter.h"
#include "model/formula/formula.h"
#include "model/formula/object_steps.h"

uint32_t condition_compile(Model *model, const ProcessDraft *job, uint32_t step, ConditionKind kind, const Node *node,
                           GArray *restarts) {
    static const char *const keys[] = {"when", "until", "unless", "stop_when"};
    TreeObject *object = job ? job->object : model->tree.objects.items[0];
    FormulaContext work;
    work_open(&work, model, job);
    work.shares_sums = true;
    work.draw_context = DRAW_IN_CONDITION;
    work.draws = kind == CONDITION_UNLESS ? 1U << 20 : 0;
    const Syntax *syntax = syntax_of(model, node);
    const Term *term = syntax ? formula_flag(&(Scope){&work, node, object, .self = object}, syntax) : NULL;
    bool draws = work.draws % (1U << 20) > 0;
    uint32_t last_level =
        model->lowering->jobs->len ? job_at(model, model->lowering->jobs->len - 1)->process->level : 0;
    Condition condition = {emitter_result(model, term),
                           work_needs(&work),
                           kind,
                           job ? job->id : NO_ID,
                           step,
                           job ? job->process->level : last_level + 1,
                           work.reads_local || work.reads_elapsed || draws,
                           .reads = work_reads(&work),
                           .part = {keys[kind], node->text, node->where}};
    ConditionDraft draft = {object_step(model, object), work.reads_clock, work.reads_hour};
    const Node *every = job ? node_get(job->drafts[step].spec, "test_every")
                            : node_get(node_get(model->tree.root, "time"), "test_every");
    every = every || !job ? every : node_get(job->spec, "test_every");
    if (every && !constant_period(model, object, every, "'test_every'", &draft.test_every))
        draft.test_every = object_step(model, object);
    if (restarts)
        g_array_append_vals(restarts, work.restarts->data, work.restarts->len);
    work_close(&work);
    g_array_append_val(model->lowering->condition_drafts, draft);
    return g_array_append_val(model->lowering->conditions, condition)->len - 1;
}
