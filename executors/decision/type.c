#include "executors/decision/type.h"

#include "executors/decision/draft.h"
#include "model/formula/ids.h"

static const bool *find_plain_rows(const DecisionTable *table, uint32_t target_count, Model *model) {
    g_autofree bool *is_plain = g_new0(bool, table->text->row_count + 1);
    for (uint32_t row = 0; row < table->text->row_count; row++) {
        is_plain[row] = !table->shares[row] && table->output_count == target_count;
        for (uint32_t i = 0; i < table->output_count; i++)
            is_plain[row] &= table->gives[(size_t)row * table->output_count + i];
    }
    return array_share(model, is_plain, (table->text->row_count + 1) * sizeof *is_plain);
}

static void compile(StepBuild *build);

static bool same_table(const Step *old, const Step *step) {
    return g_str_equal(old->executor->digest, step->executor->digest) &&
           ((const DecisionTable *)old->executor)->first_wins == ((const DecisionTable *)step->executor)->first_wins;
}

#define DECISION_FIELDS                                                                                                \
    .key = "decide", .noun = "decision table", .compile = compile, .run = decision_run, .same_as = same_table

const ExecutorType DECISION_EXECUTOR = {DECISION_FIELDS};
/* An on-demand table may give way, which only the general scheduler can follow. */
static const ExecutorType GIVING_WAY = {DECISION_FIELDS, .may_pull = true};

static bool read_hit(Model *model, DecisionTable *table) {
    const Node *hit = node_get(table->spec, "hit");
    table->first_wins = hit && g_strcmp0(hit->text, "first") == 0;
    return !hit || table->first_wins || g_strcmp0(hit->text, "unique") == 0 ||
           diagnostics_error(model->diagnostics, hit->where, "'hit' is 'first', or 'unique', which is the default");
}

static void compile(StepBuild *build) {
    Model *model = build->model;
    DecisionText *text =
        build->draft->target_count ? decision_text_read(model, build->job->object, build->draft) : NULL;
    if (!build->draft->target_count)
        diagnostics_error(model->diagnostics, build->draft->executor->where, "a decision table needs 'outputs'");
    if (!text) {
        build->emitter.failed = true;
        return;
    }
    DecisionTable *table = ARENA_NEW(model->arena, DecisionTable, 1);
    *table = (DecisionTable){.executor = {.rules = text->names,
                                          .rule_count = text->row_count,
                                          .digest = text->digest,
                                          .rule_places = text->places},
                             .text = text,
                             .is_on_demand = build->job->process->trigger == TRIGGER_ON_DEMAND,
                             .spec = build->draft->spec,
                             .job = build->job};
    g_autoptr(GPtrArray) values = g_ptr_array_new(), bound_terms = g_ptr_array_new();
    DecisionDraft draft = {build, text, table, values, .bound_terms = bound_terms};
    bool fine = read_hit(model, table) && decision_read_columns(&draft);
    if (fine) {
        fine = decision_read_conditions(&draft);
        fine &= decision_read_results(&draft);
    }
    if (!fine || !decision_check(&draft)) {
        build->emitter.failed = true;
        return;
    }
    decision_emit(&draft);
    if (build->job->process->step_count == 1)
        table->executor.is_plain = find_plain_rows(table, build->draft->target_count, model);
    build->step->executor = &table->executor;
    build->step->origin = text->origin;
    if (table->is_on_demand && !table->has_all_defaults)
        build->step->type = &GIVING_WAY;
}
