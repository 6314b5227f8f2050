#include "model/lower/charts.h"

#include <string.h>

#include "base/path_index.h"
#include "model/formula/drafts.h"
#include "model/formula/name_lookup.h"
#include "model/lower/chart_reader.h"

enum { MOST_LINES = 24 };

static const char *const CHART_KEYS[] = {"show", "observations", "limits", "fan", "unit", "scale", NULL};

/* A key takes one item, or a list. */
static uint32_t item_count(const Node *node) { return !node ? 0 : node->kind == NODE_LIST ? node->count : 1; }
static const Node *item_at(const Node *node, uint32_t i) { return node->kind == NODE_LIST ? node->items[i] : node; }

static void put_on_axis(json_t *item, const Unit *unit, const Quantity *axis) {
    Conversion conversion = unit_conversion(unit, axis->unit);
    json_object_update_new(item, json_pack("{ss sf sf}", "unit", axis->type.unit, "scale",
                                           conversion.times / conversion.over, "offset", conversion.offset));
}

static const Variable *find_variable(Model *model, const char *path) {
    g_auto(GStrv) names = g_strsplit(path, ".", -1);
    TreeObject *root = model->tree.objects.items[0];
    return *names ? names_find(model, root, (const char *const *)names, g_strv_length(names)).variable : NULL;
}

/* The resource's quantity; NULL if it has an error of its own. */
static const Quantity *own_quantity(const Variable *variable) {
    return variable && variable->quantity && variable->target ? variable->target->quantity : NULL;
}

static json_t *find_line(const ChartReader *chart, const char *path) {
    for (size_t i = 0; i < json_array_size(chart->lines); i++)
        if (strcmp(json_string_value(json_object_get(json_array_get(chart->lines, i), "path")), path) == 0)
            return json_array_get(chart->lines, i);
    return NULL;
}

/* `limit` is the label of a limit, or NULL. Recording that the options ask for is left as they say. */
static void add_line(ChartReader *chart, const Variable *variable, const char *limit, Location where) {
    Model *model = chart->model;
    const Quantity *own = own_quantity(variable);
    if (!own || find_line(chart, variable->target->path))
        return;
    const char *path = variable->target->path;
    const Quantity *axis = own->unit ? chart_axis(chart, own->unit) : NULL;
    if (own->type.kind == VALUE_GEOMETRY) {
        diagnostics_error(model->diagnostics, where, "'%s' is a geometry, which the map shows and a chart cannot",
                          path);
        return;
    }
    if (own->unit && !axis && (limit ? !chart->lacks_line : chart->axis_count == MOST_AXES)) {
        diagnostics_error(model->diagnostics, where, "'%s' is %s%s, which fits no axis of the chart '%s'",
                          variable->path, *own->type.unit ? "in " : "a plain number", own->type.unit, chart->name);
        if (!limit)
            diagnostics_hint(model->diagnostics, "a chart has at most two axes, so give it a chart of its own");
        return;
    }
    if (own->unit && !axis && !limit)
        axis = chart->axes[chart->axis_count++] = variable->quantity;
    chart->not_a_number = own->unit ? chart->not_a_number : path;
    bool is_fan = chart->is_fan && !limit && !variable_is_constant(variable->target);
    json_t *line = json_pack("{ss so sb sb}", "path", path, "label", chart_text(limit ? limit : variable->path),
                             "isFan", is_fan, "isLimit", limit != NULL);
    if (axis)
        put_on_axis(line, own->unit, axis);
    json_array_append_new(chart->lines, line);
    g_ptr_array_add(chart->charts->patterns, (char *)path);
    if (is_fan)
        g_hash_table_add(chart->charts->fan_paths, (char *)path);
    if (!model->options.record || !*model->options.record)
        resource_at(model, variable->target->id)->recorded = true;
}

static bool reaches_choice(const Choice *choices, uint32_t count, const char *pattern) {
    size_t fixed = strcspn(pattern, "*");
    for (const Choice *choice = choices; choice < choices + count; choice++) {
        size_t length = strlen(choice->object);
        if (strncmp(pattern, choice->object, MIN(fixed, length)) == 0 &&
            (length >= fixed ? pattern[fixed] == '*' : !length || pattern[length] == '.'))
            return true;
    }
    return false;
}

/* Whether another situation or structure may have what this one lacks. */
static bool may_be_elsewhere(const Tree *tree, const char *pattern) {
    return reaches_choice(tree->choices, tree->choice_count, pattern) ||
           reaches_choice(tree->changing, tree->changing_count, pattern);
}

static void add_missing(ChartReader *chart, const Node *item, const char *limit) {
    Model *model = chart->model;
    if (may_be_elsewhere(&model->tree, item->text)) {
        chart->lacks_line = true;
        if (model->tree.changing_count)
            g_ptr_array_add(chart->charts->patterns, (char *)item->text);
        if (!strchr(item->text, '*'))
            json_array_append_new(chart->lines, json_pack("{so so sb sb}", "path", chart_text(item->text), "label",
                                                          chart_text(limit ? limit : item->text), "isFan",
                                                          chart->is_fan && !limit, "isLimit", limit != NULL));
        return;
    }
    diagnostics_error(model->diagnostics, item->where, "the chart '%s' names '%s', but there is no such resource%s",
                      chart->name, item->text, limit ? " or criterion" : "");
    if (!diagnostics_wants_advice(model->diagnostics))
        return;
    g_autofree const char **paths = g_new(const char *, model->plan.named_count + 1);
    for (uint32_t i = 0; i < model->plan.named_count; i++)
        paths[i] = resource_at(model, i)->path;
    diagnostics_suggest(model->diagnostics, item->text, paths, model->plan.named_count);
}

static void read_shown(ChartReader *chart, const Node *item) {
    Model *model = chart->model;
    if (!node_text(model->diagnostics, item, "what a chart shows"))
        return;
    const Variable *variable = find_variable(model, item->text);
    const uint32_t *ids = NULL;
    uint32_t count = variable ? 0 : path_index_find(chart->index, item->text, &ids);
    if (variable)
        add_line(chart, variable, NULL, item->where);
    else if (!count)
        add_missing(chart, item, NULL);
    if (count > MOST_LINES)
        diagnostics_warning(model->diagnostics, item->where,
                            "'%s' matches %u resources, and the chart shows the first %d", item->text, count,
                            MOST_LINES);
    for (uint32_t i = 0; i < MIN(count, MOST_LINES); i++)
        add_line(chart, find_variable(model, resource_at(model, ids[i])->path), NULL, item->where);
}

/* An observation brings the line of its resource. */
static void read_observation(ChartReader *chart, const Node *item) {
    Model *model = chart->model;
    if (!node_text(model->diagnostics, item, "the name of an observation"))
        return;
    const Node *all = node_get(model->tree.root, "observations"), *of = node_get(node_get(all, item->text), "of");
    if (!node_key(all, item->text)) {
        g_autofree const char **names = g_new(const char *, node_key_count(all) + 1);
        for (uint32_t i = 0; i < node_key_count(all); i++)
            names[i] = all->keys[i]->text;
        diagnostics_error(model->diagnostics, item->where, "the model's 'observations' have no '%s'", item->text);
        diagnostics_suggest(model->diagnostics, item->text, names, node_key_count(all));
        return;
    }
    const Variable *variable = of && of->text ? find_variable(model, of->text) : NULL;
    add_line(chart, variable, NULL, item->where);
    const Quantity *axis =
        own_quantity(variable) && variable->quantity->unit ? chart_axis(chart, variable->quantity->unit) : NULL;
    if (!axis)
        return;
    json_t *mark = json_pack("{ss ss}", "name", item->text, "of", variable->target->path);
    put_on_axis(mark, variable->quantity->unit, axis);
    json_array_append_new(chart->observations, mark);
}

/* A criterion that has a limit comes before a resource of its name. */
static void read_limit(ChartReader *chart, const char *label, const Node *item) {
    Model *model = chart->model;
    const char *text = node_text(model->diagnostics, item, "a limit");
    if (!text)
        return;
    const Node *criterion = node_get(node_get(model->tree.root, "criteria"), text);
    const Variable *variable = find_variable(model, text);
    if ((*text && strchr("0123456789+-.", *text)) || node_get(criterion, "limit"))
        g_array_append_val(chart->fixed_limits, ((FixedLimit){label, item}));
    else if (variable)
        add_line(chart, variable, label, item->where);
    else if (criterion)
        diagnostics_error(model->diagnostics, item->where, "the criterion '%s' has no 'limit' to draw", text);
    else
        add_missing(chart, item, label);
}

/* A map of limits by their labels, or a list of limits that are their own labels. */
static void read_limits(ChartReader *chart, const Node *limits) {
    for (uint32_t i = 0; i < node_key_count(limits); i++)
        read_limit(chart, limits->keys[i]->text, limits->items[i]);
    for (uint32_t i = 0; limits && limits->kind != NODE_MAP && i < item_count(limits); i++)
        read_limit(chart, item_at(limits, i)->text, item_at(limits, i));
}

/* The keys that say how it is drawn. Gives whether its scale is logarithmic. */
static bool read_manner(ChartReader *chart, const Node *spec) {
    Diagnostics *diagnostics = chart->model->diagnostics;
    const Node *fan = node_get(spec, "fan"), *scale = node_get(spec, "scale");
    if (fan)
        node_flag(diagnostics, fan, "'fan'", &chart->is_fan);
    const Quantity *axis = node_get(spec, "unit") ? quantity_read(chart->model, spec, NULL) : NULL;
    if (axis && axis->unit)
        chart->axes[chart->axis_count++] = axis;
    if (scale && g_strcmp0(scale->text, "log") != 0 && g_strcmp0(scale->text, "linear") != 0)
        diagnostics_error(diagnostics, scale->where, "'scale' is 'linear' or 'log'");
    return scale && g_strcmp0(scale->text, "log") == 0;
}

static bool uses_first_axis(const ChartReader *chart) {
    for (size_t i = 0; i < json_array_size(chart->lines); i++)
        if (g_strcmp0(json_string_value(json_object_get(json_array_get(chart->lines, i), "unit")),
                      chart->axes[0]->type.unit) == 0)
            return true;
    return chart->lacks_line;
}

/* NULL after an error in its keys. */
static json_t *read_chart(ChartReader *chart, const Node *key, const Node *spec) {
    Diagnostics *diagnostics = chart->model->diagnostics;
    size_t earlier_errors = diagnostics_error_count(diagnostics);
    if (spec->kind == NODE_MAP && !node_check_keys(diagnostics, spec, CHART_KEYS, "a chart"))
        return NULL;
    const Node *shown = spec->kind == NODE_MAP ? node_get(spec, "show") : node_is_null(spec) ? NULL : spec;
    const Node *observations = node_get(spec, "observations"), *unit = node_get(spec, "unit");
    if (!item_count(shown) && !item_count(observations)) {
        diagnostics_error(diagnostics, key->where, "the chart '%s' needs 'show', with the paths of resources",
                          key->text);
        return NULL;
    }
    json_t *json =
        json_pack("{so so sb so so so}", "name", chart_text(key->text), "about", chart_text(about_of(spec)),
                  "isLogarithmic", read_manner(chart, spec), "lines", chart->lines = json_array(), "observations",
                  chart->observations = json_array(), "limits", chart->limits = json_array());
    for (uint32_t i = 0; i < item_count(shown); i++)
        read_shown(chart, item_at(shown, i));
    for (uint32_t i = 0; i < item_count(observations); i++)
        read_observation(chart, item_at(observations, i));
    if (unit && chart->axis_count && diagnostics_error_count(diagnostics) == earlier_errors && !uses_first_axis(chart))
        diagnostics_error(diagnostics, unit->where, "nothing that the chart '%s' shows can be given in '%s'", key->text,
                          unit->text);
    read_limits(chart, node_get(spec, "limits"));
    if (chart->not_a_number && (json_array_size(chart->lines) > 1 || node_get(spec, "limits")))
        diagnostics_error(diagnostics, key->where, "'%s' is not a number, so it needs a chart to itself",
                          chart->not_a_number);
    return json;
}

void charts_read(Model *model) {
    const Node *map = node_get(model->tree.root, "charts");
    if (!map || node_is_null(map) || !node_expect(model->diagnostics, map, NODE_MAP, "'charts'"))
        return;
    Charts *charts = ARENA_NEW(model->arena, Charts, 1);
    charts->patterns = arena_pointers(model->arena);
    charts->fan_paths = arena_table(model->arena, g_str_hash, g_str_equal, NULL);
    g_autoptr(PathIndex) index = path_index_new();
    for (uint32_t i = 0; i < model->plan.named_count; i++)
        path_index_add(index, resource_at(model, i)->path, i);
    charts->readers = arena_pointers(model->arena);
    for (uint32_t i = 0; i < map->count; i++) {
        ChartReader *chart = ARENA_NEW(model->arena, ChartReader, 1);
        *chart = (ChartReader){model, charts, index, .name = map->keys[i]->text,
                               .fixed_limits = arena_array(model->arena, sizeof(FixedLimit))};
        if ((chart->json = read_chart(chart, map->keys[i], map->items[i])))
            g_ptr_array_add(charts->readers, chart);
    }
    model->charts = charts;
}
