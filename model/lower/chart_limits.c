/* Puts the fixed limits of charts on their axes, and writes the charts as JSON. */
#include <math.h>
#include <string.h>

#include "base/secrets.h"
#include "model/lower/chart_reader.h"

json_t *chart_text(const char *text) {
    g_autofree char *stripped = text ? secrets_strip(text) : NULL;
    return stripped ? json_string(stripped) : json_null();
}

const Quantity *chart_axis(const ChartReader *chart, const Unit *unit) {
    for (uint32_t i = 0; i < chart->axis_count; i++)
        if (unit_same_dimension(chart->axes[i]->unit, unit))
            return chart->axes[i];
    return NULL;
}

static const Criterion *find_criterion(const Model *model, const char *name) {
    for (uint32_t i = 0; i < model->criterion_count; i++)
        if (strcmp(model->criteria[i].name, name) == 0)
            return &model->criteria[i];
    return NULL;
}

/* A number with or without a unit, or the limit of a criterion. Gives its axis, or NULL if it fits none. */
static const Quantity *place_limit(const ChartReader *chart, const char *text, const Criterion *criterion,
                                   double *value) {
    if (criterion) {
        const Unit *unit = ((const Quantity *)criterion->probe.type)->unit;
        const Quantity *axis = unit ? chart_axis(chart, unit) : NULL;
        *value = axis ? unit_convert_literal(criterion->limit, unit, axis->unit) : NAN;
        return axis;
    }
    for (uint32_t i = 0; i < chart->axis_count; i++) {
        g_autofree char *why = NULL;
        if (units_parse_value(chart->model->units, &chart->axes[i]->type, 0, text, value, &why))
            return chart->axes[i];
    }
    return NULL;
}

static void add_limit(const ChartReader *chart, FixedLimit limit) {
    const char *text = limit.item->text;
    const Criterion *criterion = find_criterion(chart->model, text);
    if (criterion && (!criterion->probe.type || isnan(criterion->limit))) /* it has an error of its own */
        return;
    double value = 0;
    const Quantity *axis = place_limit(chart, text, criterion, &value);
    if (axis)
        json_array_append_new(chart->limits, json_pack("{so sf ss}", "label", chart_text(limit.label), "value", value,
                                                       "unit", axis->type.unit));
    else if (!chart->lacks_line && chart->axes[0])
        diagnostics_error(chart->model->diagnostics, limit.item->where,
                          "the limit '%s' fits no axis of the chart '%s': give a number in a unit such as '%s', a "
                          "resource or a criterion",
                          text, chart->name, chart->axes[0]->type.unit);
}

void charts_finish(Model *model) {
    Charts *charts = (Charts *)model->charts;
    if (!charts)
        return;
    json_auto_t *all = json_array();
    for (guint i = 0; i < charts->readers->len; i++) {
        const ChartReader *chart = charts->readers->pdata[i];
        for (guint k = 0; k < chart->fixed_limits->len; k++)
            add_limit(chart, g_array_index(chart->fixed_limits, FixedLimit, k));
        json_array_append_new(all, chart->json);
    }
    charts->json = arena_own(model->arena, json_dumps(all, JSON_COMPACT), free);
}
