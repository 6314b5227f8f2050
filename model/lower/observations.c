#include "model/lower/observations.h"

#include "base/observed.h"
#include "model/data/bind_series.h"
#include "model/formula/constants.h"
#include "model/formula/name_lookup.h"

const char *const OBSERVATION_KEYS[] = {"of", "data", "from", "to", "valid", "by", "transform", "sd", "weight", NULL};

typedef struct {
    Model *model;
    TreeObject *root;
    const Node *key, *spec;
    const Variable *variable;
    Time from, to;
    Observed *observed;
} Entry;

static void suggest_resource(Model *model, const char *path) {
    if (!diagnostics_wants_advice(model->diagnostics))
        return;
    g_autofree const char **paths = g_new(const char *, model->plan.named_count + 1);
    for (uint32_t i = 0; i < model->plan.named_count; i++)
        paths[i] = resource_at(model, i)->path;
    diagnostics_suggest(model->diagnostics, path, paths, model->plan.named_count);
}

static bool read_resource(Entry *entry, const Node *of) {
    Model *model = entry->model;
    if (!node_text(model->diagnostics, of, "'of'"))
        return false;
    g_auto(GStrv) names = g_strsplit(of->text, ".", -1);
    const Variable *variable =
        *names ? names_find(model, entry->root, (const char *const *)names, g_strv_length(names)).variable : NULL;
    if (!variable) {
        diagnostics_error(model->diagnostics, of->where, "'of' is the path of one resource, and there is none at '%s'",
                          of->text);
        suggest_resource(model, of->text);
        return false;
    }
    if (!variable->quantity || !variable->target || !variable->target->quantity)
        return false;
    entry->variable = variable;
    if (!variable->quantity->unit) {
        diagnostics_error(model->diagnostics, of->where, "only a number can be observed, and '%s' is none", of->text);
        return false;
    }
    Observed *observed = entry->observed;
    Resource *resource = resource_at(model, variable->target->id);
    resource->recorded = true;
    observed->of = of->text;
    observed->unit = variable->quantity->type.unit;
    observed->resource = variable->target->id;
    observed->conversion = unit_conversion(variable->target->quantity->unit, variable->quantity->unit);
    observed->is_stock = resource->supply == SUPPLY_STOCK;
    observed->moves_from = model->plan.start;
    Ids rates = observed->is_stock ? resource_at(model, resource->flow)->producers : (Ids){0};
    if (rates.count)
        observed->moves_from = MAX(model->plan.start, job_at(model, rates.items[0])->process->from);
    return true;
}

/* The place of the key's word among `names`, or 0 if the key is absent. -1 after reporting. */
static int read_word(const Entry *entry, const char *key, const char *const *names, int count, const char *choices) {
    const Node *node = node_get(entry->spec, key);
    for (int i = 0; i < count; i++)
        if (!node || g_strcmp0(node->text, names[i]) == 0)
            return i;
    diagnostics_error(entry->model->diagnostics, node->where, "'%s' is %s, and cannot be '%s'", key, choices,
                      node->text ? node->text : "a list or a map");
    return -1;
}

static bool read_weight(const Entry *entry) {
    Model *model = entry->model;
    const Node *node = node_get(entry->spec, "weight");
    if (!node)
        return true;
    const Term *term =
        constant_read(model, entry->root, node, "'weight'", quantity_number(model, "", unit_one(model->units)));
    return term && ((entry->observed->weight = term->operand.number) >= 0 ||
                    diagnostics_error(model->diagnostics, node->where, "'weight' cannot be negative"));
}

/* It is a difference, so 1 K is 1 degC. After a transform the errors are plain numbers. */
static bool read_sd(const Entry *entry) {
    Model *model = entry->model;
    Observed *observed = entry->observed;
    const Node *node = node_get(entry->spec, "sd");
    if (!node)
        return true;
    const Term *term = constant_read(model, entry->root, node, "'sd'", NULL);
    if (!term)
        return false;
    const Syntax *syntax = syntax_of(model, node);
    bool is_plain = observed->transform != TRANSFORM_NONE, is_bare = syntax->kind == SYNTAX_NUMBER && !syntax->unit;
    const Unit *unit = is_plain ? unit_one(model->units) : entry->variable->quantity->unit;
    const Term *fitted = is_bare ? term : term_to_interval(model, term, unit);
    if (!fitted && is_plain)
        return diagnostics_error(model->diagnostics, node->where,
                                 "with 'transform', 'sd' is the error of the transformed value, and has no unit");
    if (!fitted)
        return diagnostics_error(model->diagnostics, node->where, "'sd' must be %s, like '%s', but is %s",
                                 term_type_describe(model, term_type_of(entry->variable->quantity)), observed->of,
                                 term_type_describe(model, term->sort));
    if (!(fitted->operand.number > 0))
        return diagnostics_error(model->diagnostics, node->where, "'sd' must be positive");
    if (observed->by == LOSS_SQUARES)
        observed->sd = fitted->operand.number;
    else
        diagnostics_warning(model->diagnostics, node->where, "'sd' has no effect with 'by: %s'",
                            LOSS_NAMES[observed->by]);
    return true;
}

static bool read_loss(const Entry *entry) {
    int by = read_word(entry, "by", LOSS_NAMES, LOSS_COUNT, "'squares', 'nse' or 'kge'");
    int transform = read_word(entry, "transform", TRANSFORM_NAMES, TRANSFORM_COUNT, "'log' or 'sqrt'");
    if (by < 0 || transform < 0)
        return false;
    entry->observed->by = by;
    entry->observed->transform = transform;
    return read_weight(entry) && read_sd(entry);
}

static bool read_period(Entry *entry) {
    const Node *from = node_get(entry->spec, "from"), *to = node_get(entry->spec, "to");
    if ((from && !constant_date(entry->model, entry->root, from, "'from'", &entry->from)) ||
        (to && !constant_date(entry->model, entry->root, to, "'to'", &entry->to)))
        return false;
    return !to || entry->from < entry->to ||
           diagnostics_error(entry->model->diagnostics, to->where, "observation '%s' must have 'to' after 'from'",
                             entry->key->text);
}

static bool read_series(const Entry *entry, const Node *data, MeasuredSeries *measured) {
    Model *model = entry->model;
    const Node *shift_node = node_get(data, "shift"), *valid_node = node_get(entry->spec, "valid");
    Duration shift = {0}, valid = {0};
    if (valid_node && g_strcmp0(valid_node->text, "forever") == 0)
        valid.micros = TIME_NEVER;
    if ((shift_node && !constant_duration(model, entry->root, shift_node, "'shift'", &shift)) ||
        (valid_node && !valid.micros && !constant_period(model, entry->root, valid_node, "'valid'", &valid)))
        return false;
    const Resource *resource = resource_at(model, entry->observed->resource);
    Resource seen = {.details = &NO_RESOURCE_DETAILS,
                     .type = &entry->variable->quantity->type,
                     .low = conversion_apply(entry->observed->conversion, resource->low),
                     .high = conversion_apply(entry->observed->conversion, resource->high)};
    return bind_measurements(model, entry->variable->object, data, &seen, valid, shift, measured);
}

/* A stock has an amount at `end`, but nothing else has a value there. */
static bool is_in_run(const Entry *entry, const MeasuredSeries *measured, size_t row) {
    const Plan *plan = &entry->model->plan;
    Time time = measured->series.times[row];
    return time >= plan->start &&
           (measured->ends ? measured->ends[row] <= plan->end : time < plan->end + entry->observed->is_stock);
}

static bool refuse_no_rows(const Entry *entry, const Series *series) {
    Diagnostics *diagnostics = entry->model->diagnostics;
    const Plan *plan = &entry->model->plan;
    char first[TIME_TEXT_SIZE], last[TIME_TEXT_SIZE], start[TIME_TEXT_SIZE], end[TIME_TEXT_SIZE];
    bool is_narrowed = node_get(entry->spec, "from") || node_get(entry->spec, "to");
    diagnostics_error(diagnostics, entry->key->where, "observation '%s' has no rows in the run%s", entry->key->text,
                      is_narrowed ? " that are within its 'from' and 'to'" : "");
    if (series->count)
        diagnostics_hint(diagnostics, "%s has values from %s to %s, and the run is from %s to %s", series->origin,
                         time_format(series->times[0], first), time_format(series->times[series->count - 1], last),
                         time_format(plan->start, start), time_format(plan->end, end));
    else
        diagnostics_hint(diagnostics, "every value from %s is missing", series->origin);
    return false;
}

/* The rows that count follow one another, since the times rise. */
static bool take_rows(const Entry *entry, const MeasuredSeries *measured) {
    const Series *series = &measured->series;
    Observed *observed = entry->observed;
    size_t first = 0;
    for (size_t row = 0; row < series->count; row++) {
        if (series->times[row] < entry->from || series->times[row] >= entry->to)
            continue;
        if (!is_in_run(entry, measured, row))
            observed->outside++;
        else if (!observed->count++)
            first = row;
    }
    if (!observed->count)
        return refuse_no_rows(entry, series);
    observed->origin = series->origin;
    observed->times = series->times + first;
    observed->ends = measured->ends ? measured->ends + first : NULL;
    observed->values = series->values + first;
    observed->lines = series->lines + first;
    return true;
}

static bool check_values(const Entry *entry) {
    Diagnostics *diagnostics = entry->model->diagnostics;
    const Observed *observed = entry->observed;
    bool varies = false;
    double sum = 0;
    for (size_t row = 0; row < observed->count; row++) {
        double value = transform_apply(observed->transform, observed->values[row]);
        char time[TIME_TEXT_SIZE];
        if (!isfinite(value))
            return diagnostics_error(diagnostics, node_get(entry->spec, "transform")->where,
                                     "'transform: %s' cannot take %g, the value that '%s' has at %s (%s:%u)",
                                     TRANSFORM_NAMES[observed->transform], observed->values[row], observed->name,
                                     time_format(observed->times[row], time), observed->origin, observed->lines[row]);
        varies |= observed->values[row] != observed->values[0];
        sum += value;
    }
    if (observed->by == LOSS_SQUARES || observed->weight == 0 || (varies && (observed->by == LOSS_NSE || sum != 0)))
        return true;
    diagnostics_error(diagnostics, node_get(entry->spec, "by")->where,
                      "observation '%s' has no %s, since its values %s", observed->name, LOSS_NAMES[observed->by],
                      varies ? "have a mean of 0" : "do not vary");
    diagnostics_hint(diagnostics, "use 'by: squares'");
    return false;
}

static bool read_observation(Entry *entry) {
    Model *model = entry->model;
    *entry->observed = (Observed){entry->key->text, about_of(entry->spec), .sd = NAN, .weight = 1};
    if (!node_expect(model->diagnostics, entry->spec, NODE_MAP, "an observation") ||
        !node_check_keys(model->diagnostics, entry->spec, OBSERVATION_KEYS, "an observation"))
        return false;
    const Node *of = node_get(entry->spec, "of"), *data = node_get(entry->spec, "data");
    if (!of || !data) {
        diagnostics_error(model->diagnostics, entry->key->where, "observation '%s' needs '%s'", entry->key->text,
                          of ? "data" : "of");
        return false;
    }
    MeasuredSeries measured;
    return read_resource(entry, of) && read_loss(entry) && read_period(entry) && read_series(entry, data, &measured) &&
           take_rows(entry, &measured) && check_values(entry);
}

static bool adds_squares(const Observed *observed) { return observed->by == LOSS_SQUARES && observed->weight > 0; }

static bool is_same_unit(const Unit *a, const Unit *b) {
    if (!unit_same_dimension(a, b))
        return false;
    Conversion conversion = unit_conversion(a, b);
    return conversion.times == conversion.over;
}

/* Squares of different units can be added only once each is divided by an error of its own. */
static void check_units(Model *model, const Entry *entries, uint32_t count) {
    const Entry *first = NULL, *other = NULL;
    for (const Entry *entry = entries; entry < entries + count && !other; entry++) {
        if (!adds_squares(entry->observed))
            continue;
        first = first ? first : entry;
        if (!is_same_unit(first->variable->quantity->unit, entry->variable->quantity->unit))
            other = entry;
    }
    for (const Entry *entry = entries; other && entry < entries + count; entry++) {
        if (!adds_squares(entry->observed) || !isnan(entry->observed->sd))
            continue;
        diagnostics_error(model->diagnostics, entry->key->where,
                          "observation '%s' needs 'sd', the error of a row, since the squares of '%s' and '%s' differ "
                          "in unit",
                          entry->key->text, first->key->text, other->key->text);
        diagnostics_hint(model->diagnostics, "or use 'by: nse', which has no unit");
    }
}

void observations_read(Model *model) {
    const Node *map = node_get(model->tree.root, "observations");
    if (!map || node_is_null(map) || !node_expect(model->diagnostics, map, NODE_MAP, "'observations'") ||
        model->lowering->time_is_bad)
        return;
    Observed *observations = ARENA_NEW(model->arena, Observed, map->count);
    g_autofree Entry *entries = g_new(Entry, map->count + 1);
    bool sound = true;
    for (uint32_t i = 0; i < map->count; i++) {
        entries[i] = (Entry){model,
                             model->tree.objects.items[0],
                             map->keys[i],
                             map->items[i],
                             .from = TIME_NONE,
                             .to = TIME_NEVER,
                             .observed = &observations[i]};
        sound &= read_observation(&entries[i]);
    }
    if (!sound)
        return;
    check_units(model, entries, map->count);
    model->observations = observations;
    model->observation_count = map->count;
}
