/* The rule sets and decision tables of the model as it is edited: see page/rules.js. */
#include <string.h>

#include "executors/decision/text.h"
#include "executors/decision/type.h"
#include "executors/rules/type.h"
#include "model/formula/drafts.h"
#include "workbench/serve/outline_model.h"

enum { MOST_LISTED = 200 };

static bool is_table(const StepDraft *draft) { return draft->type && draft->type->run == DECISION_EXECUTOR.run; }
static bool has_rules(const StepDraft *draft) { return is_table(draft) || draft->type == &RULES_EXECUTOR; }

static guint job_count(const Catalogue *catalogue) {
    return catalogue && catalogue->model->lowering ? catalogue->model->lowering->jobs->len : 0;
}

/* Whether the path is the process's, that of one of the step's outputs, or that of an object around it. */
static bool belongs_to(const ProcessDraft *job, const StepDraft *draft, const char *path) {
    for (uint32_t i = 0; i < draft->target_count; i++)
        if (draft->targets[i].variable && g_str_equal(draft->targets[i].variable->target->path, path))
            return true;
    return !*path || (g_str_has_prefix(job->process->path, path) && strchr(".[", job->process->path[strlen(path)]));
}

/* Those that belong to the path `of`, and have `text` in their own. */
static json_t *list_steps(PageCall *call, json_t *arguments) {
    const char *of = "", *text = "";
    if (!page_call_unpack(call, arguments, "{s?s s?s}", "of", &of, "text", &text))
        return NULL;
    const Catalogue *catalogue = outline_model_get(call, arguments);
    json_t *steps = json_array();
    for (guint id = 0; id < job_count(catalogue); id++) {
        const ProcessDraft *job = job_at(catalogue->model, id);
        for (uint32_t i = 0; job->drafts && i < job->process->step_count && json_array_size(steps) < MOST_LISTED; i++)
            if (has_rules(&job->drafts[i]) && belongs_to(job, &job->drafts[i], of) &&
                strcasestr(job->process->path, text))
                json_array_append_new(steps,
                                      json_pack("{so si so ss}", "process", report_text(job->process->path), "index",
                                                (int)i, "step", report_text(job->process->steps[i].name), "kind",
                                                job->drafts[i].type->key));
    }
    return json_pack("{so}", "steps", steps);
}

/* The keys that lead from this node to the one that was read from the same place as `sought`, or NULL. */
static json_t *find_keys(const Node *node, const Node *sought) {
    if (node->kind == sought->kind && node->where.line == sought->where.line &&
        node->where.column == sought->where.column)
        return json_array();
    for (uint32_t i = 0; node->kind != NODE_SCALAR && i < node->count; i++) {
        json_t *keys = find_keys(node->items[i], sought);
        if (keys) {
            json_array_insert_new(keys, 0,
                                  node->kind == NODE_MAP ? json_string(node->keys[i]->text) : json_sprintf("%u", i));
            return keys;
        }
    }
    return NULL;
}

static json_t *keys_of(const Model *model, const Node *node) {
    Arena *arena = arena_new();
    Diagnostics *unheard = diagnostics_new(NULL);
    const Node *root = node_read(arena, model->archive, unheard, node->where.file, node->where);
    json_t *keys = root ? find_keys(root, node) : NULL;
    diagnostics_free(unheard);
    arena_free(arena);
    return keys;
}

/* Whether `where` or a placeholder picks the rows, which may then be others for each object. */
static bool is_selected(const Node *table) {
    bool has_placeholder = table->text && strchr(table->text, '{');
    for (uint32_t i = 0; i < node_key_count(table); i++)
        has_placeholder |= is_selected(table->items[i]);
    return has_placeholder || node_get(table, "where");
}

static json_t *describe_sheet(const Model *model, const StepDraft *draft, const DecisionSheet *sheet,
                              uint32_t process) {
    static const char *const forms[] = {[SHEET_TEXT] = "text", [SHEET_WORKBOOK] = "workbook", [SHEET_LIST] = "list"};
    static const char *const kinds[] = {
        [COVERAGE_GAP] = "gap", [COVERAGE_OVERLAP] = "overlap", [COVERAGE_NEVER_WINS] = "hidden"};
    json_t *rows = json_array(), *faults = json_array();
    for (size_t row = 0; row < sheet->row_count; row++)
        json_array_append_new(rows,
                              json_pack("{si so}", "line", (int)sheet->places[row].line, "cells",
                                        report_texts(sheet->cells + row * sheet->column_count, sheet->column_count)));
    for (guint i = 0; i < sheet->faults->len; i++) {
        const SheetFault *fault = &g_array_index(sheet->faults, SheetFault, i);
        if (fault->process == process)
            json_array_append_new(faults, json_pack("{ss si si so}", "kind", kinds[fault->kind], "row", (int)fault->row,
                                                    "above", (int)fault->above, "cells",
                                                    report_texts(fault->cells, sheet->column_count)));
    }
    return json_pack("{ss so si ss# so? so so so sb sb}", "form", forms[sheet->form], "file",
                     report_text(sheet->where.file), "line", (int)sheet->where.line, "separator", &sheet->separator,
                     sheet->separator != 0, "keys", sheet->form == SHEET_TEXT ? NULL : keys_of(model, draft->executor),
                     "headings", report_texts(sheet->headings, sheet->column_count), "rows", rows, "faults", faults,
                     "hasOtherRows", sheet->has_other_rows, "isSelected", is_selected(draft->executor));
}

static json_t *list_rules(const Executor *executor) {
    json_t *rules = json_array();
    for (uint32_t i = 0; executor && i < executor->rule_count; i++)
        json_array_append_new(rules, json_pack("{so so si}", "name", report_text(executor->rules[i]), "file",
                                               report_text(executor->rule_places[i].file), "line",
                                               (int)executor->rule_places[i].line));
    return rules;
}

static json_t *describe_step(PageCall *call, json_t *arguments) {
    const char *path;
    int index;
    if (!page_call_unpack(call, arguments, "{ss si}", "process", &path, "index", &index))
        return NULL;
    const Catalogue *catalogue = outline_model_get(call, arguments);
    for (guint id = 0; id < job_count(catalogue); id++) {
        const ProcessDraft *job = job_at(catalogue->model, id);
        if (!g_str_equal(job->process->path, path) || !job->drafts || (uint32_t)index >= job->process->step_count ||
            !has_rules(&job->drafts[index]))
            continue;
        const StepDraft *draft = &job->drafts[index];
        const DecisionSheet *sheet = is_table(draft) ? decision_text_sheet(catalogue->model, job->object, draft) : NULL;
        json_t *outputs = json_array();
        for (uint32_t i = 0; i < draft->target_count; i++)
            json_array_append_new(outputs, report_text(draft->targets[i].port));
        return json_pack("{s{ss so si so so so?}}", "found", "kind", draft->type->key, "file",
                         report_text(draft->executor->where.file), "line", (int)draft->executor->where.line, "outputs",
                         outputs, "rules", list_rules(job->process->steps[index].executor), "sheet",
                         sheet ? describe_sheet(catalogue->model, draft, sheet, job->id) : NULL);
    }
    return json_pack("{sn}", "found");
}

const PageCallEntry rule_calls[] = {
    {"rule_steps", IN_CHECK_WORKER, list_steps},
    {"rule_step", IN_CHECK_WORKER, describe_step},
    {0},
};
