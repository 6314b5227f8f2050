#include "engine/analysis/front_table.h"

#include <string.h>

#include "engine/analysis/criteria_goal.h"

static uint32_t find_criterion(const Model *model, const char *name) {
    for (uint32_t i = 0; i < model->criterion_count; i++)
        if (strcmp(model->criteria[i].name, name) == 0)
            return i;
    return NO_ID;
}

/* A criterion keeps its bare name. A parameter of that name shares the column if the two are equal throughout: it is
 * NULL then. */
static const char *parameter_column(const TrialSpace *space, const Front *front, uint32_t place, Arena *arena) {
    const Varied *varied = &space->varied[place];
    uint32_t criterion = find_criterion(space->model, varied->path);
    if (criterion == NO_ID)
        return varied->path;
    bool is_equal = g_strcmp0(space->model->criteria[criterion].probe.type->unit, varied->unit) == 0;
    for (guint i = 0; is_equal && i < front->designs->len; i++) {
        const Design *design = front->designs->pdata[i];
        is_equal = design->values[place] == criteria_goal_estimate(design->figures, criterion).value;
    }
    return is_equal ? NULL : arena_printf(arena, "vary:%s", varied->path);
}

static const char *choice_column(const Model *model, const char *choice, Arena *arena) {
    const char *path = arena_printf(arena, "%.*s", (int)strcspn(choice, "="), choice);
    return find_criterion(model, path) == NO_ID ? path : arena_printf(arena, "choose:%s", path);
}

static void add_row(Findings *findings, const TrialSpace *space, const char *const *parameters, const Design *design,
                    guint number) {
    const Model *model = space->model;
    g_autofree char *row = g_strdup_printf("%u", number);
    for (uint32_t i = 0; i < space->varied_count; i++)
        if (parameters[i])
            findings_number(findings, row, parameters[i], design->values[i], space->varied[i].unit);
    for (const char *const *choice = space->situations[design->situation].choices; *choice; choice++)
        findings_text(findings, row, choice_column(model, *choice, findings->arena), strchr(*choice, '=') + 1);
    for (uint32_t i = 0; i < model->criterion_count; i++)
        findings_number(findings, row, model->criteria[i].name, criteria_goal_estimate(design->figures, i).value,
                        model->criteria[i].probe.type->unit);
}

static json_t *describe_columns(const TrialSpace *space, const char *const *parameters, Arena *arena) {
    json_t *columns = json_array();
    for (uint32_t i = 0; i < space->varied_count; i++)
        if (parameters[i])
            json_array_append_new(columns, json_string(parameters[i]));
    for (const char *const *choice = space->situations->choices; *choice; choice++)
        json_array_append_new(columns, json_string(choice_column(space->model, *choice, arena)));
    for (uint32_t i = 0; i < space->model->criterion_count; i++)
        json_array_append_new(columns, json_string(space->model->criteria[i].name));
    return columns;
}

static json_t *describe_aims(const Model *model, const Front *front) {
    json_t *aims = json_array();
    for (const Aim *aim = front->aims; aim < front->aims + front->aim_count; aim++)
        json_array_append_new(aims, json_pack("{ss ss}", "name", model->criteria[aim->figure / CRITERION_FIGURES].name,
                                              "better", aim->sign > 0 ? "lower" : "higher"));
    return aims;
}

void front_table_add(Findings *findings, const TrialSpace *space, const Front *front) {
    const char **parameters = ARENA_NEW(findings->arena, const char *, space->varied_count + 1);
    for (uint32_t i = 0; i < space->varied_count; i++)
        parameters[i] = parameter_column(space, front, i, findings->arena);
    for (guint i = 0; i < front->designs->len; i++)
        add_row(findings, space, parameters, front->designs->pdata[i], i + 1);
    json_object_set_new(findings->details, "columns", describe_columns(space, parameters, findings->arena));
    json_object_set_new(findings->details, "aims", describe_aims(space->model, front));
    findings->is_table = true;
}

/* As in " Acceptable: 1 to 4, 7." */
static void append_designs(GString *text, const char *title, const LimitVerdict *verdicts, guint count,
                           LimitVerdict verdict) {
    size_t empty = text->len;
    for (guint first = 0, last = 0; first < count; first = ++last) {
        if (verdicts[first] != verdict)
            continue;
        while (last + 1 < count && verdicts[last + 1] == verdict)
            last++;
        g_string_append_printf(text, "%s %u", text->len == empty ? title : ",", first + 1);
        if (last > first)
            g_string_append_printf(text, " to %u", last + 1);
    }
    if (text->len > empty)
        g_string_append_c(text, '.');
}

void front_table_add_verdicts(Findings *findings, const Front *front, const LimitVerdict *verdicts, guint count,
                              uint32_t replicates) {
    g_autoptr(GString) text = g_string_new(NULL);
    append_designs(text, " Acceptable:", verdicts, count, LIMIT_KEPT);
    append_designs(text, " Unsure:", verdicts, count, LIMIT_UNSURE);
    append_designs(text, " Not acceptable:", verdicts, count, LIMIT_PASSED);
    if (count)
        findings_remark(findings, "The designs were judged again, on %u replicates that the search did not see.%s",
                        replicates, text->str);
    if (count < front->designs->len)
        findings_remark(findings, "No runs were left to judge the designs from %u on. Allow more with --runs.",
                        count + 1);
}
