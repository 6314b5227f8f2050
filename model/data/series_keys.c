#include "model/data/series_keys.h"

#include <math.h>

#include "model/data/placeholder.h"
#include "model/data/table_file.h"
#include "tables/number.h"
#include "tables/zones.h"

const char *const DATA_KEYS[] = {TABLE_FILE_KEYS, "column",   "time",       "format",      "unit",    "total",
                                 "mean",          "gaps",     "duplicates", "below_limit", "shift",   "zone",
                                 "repeat",        "resample", "variable",   "crs",         "partial", NULL};

/* `*node` is NULL if the key is absent. False after reporting. */
static bool read_scalar(Model *model, const SeriesKeys *keys, const char *key, const Node **node) {
    g_autofree char *what = g_strdup_printf("'%s'", key);
    *node = node_get(keys->data, key);
    return !*node || (*node = placeholder_fill(model, *node, keys->row_name, what));
}

/* A key that holds a scalar or a list of them. */
static size_t list_items(const Node *data, const char *key, const Node *const **items) {
    for (uint32_t i = 0; i < data->count; i++)
        if (g_str_equal(data->keys[i]->text, key)) {
            bool is_list = data->items[i]->kind == NODE_LIST;
            *items = is_list ? data->items[i]->items : &data->items[i];
            return is_list ? data->items[i]->count : 1;
        }
    return 0;
}

static bool read_columns(Model *model, SeriesKeys *keys) {
    const Node *stray = node_key(keys->data, node_key(keys->data, "crs") ? "crs" : "partial");
    if (stray)
        return diagnostics_error(model->diagnostics, stray->where, "'%s' goes only with a NetCDF 'variable'",
                                 stray->text);
    const Node *const *times = NULL;
    keys->time_count = list_items(keys->data, "time", &times);
    if (keys->time_count > TIMES_MOST_COLUMNS)
        return diagnostics_error(model->diagnostics, times[TIMES_MOST_COLUMNS]->where,
                                 "'time' lists at most the year, month, day, hour, minute and second");
    bool sound = read_scalar(model, keys, "column", &keys->columns[0]);
    for (size_t i = 0; i < keys->time_count; i++)
        sound &= (keys->columns[1 + i] = placeholder_fill(model, times[i], keys->row_name, "'time'")) != NULL;
    if (node_get(keys->data, "file") && !node_get(keys->data, "column"))
        return diagnostics_error(model->diagnostics, keys->data->where, "data from a file needs the key 'column'");
    return sound;
}

/* strptime() takes these patterns, and reads another time than was meant. */
static const char *format_fault(const char *format) {
    static const struct {
        const char *has, *lacks, *fault;
    } faults[] = {
        {"", "%[YyFDs]", "must be a strptime pattern with a year, such as \"%d/%m/%Y %H:%M\""},
        {"%-?[de]", "%-?[mbBh]", "has a day but no month, which is %m (%M is the minute)"},
        {"%m.*%m", NULL, "has the month twice; the minute is %M"},
        {"%p", "%-?[Il]", "has %p, which works only with the hour as %I"},
        {"%-?[Il]", "%p", "has the hour from 1 to 12, but no %p for AM or PM; from 0 to 23 it is %H"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        if (g_regex_match_simple(faults[i].has, format, 0, 0) &&
            !(faults[i].lacks && g_regex_match_simple(faults[i].lacks, format, 0, 0)))
            return faults[i].fault;
    return NULL;
}

static bool read_clock(Model *model, SeriesKeys *keys) {
    const Node *format = NULL, *zone = NULL;
    if (!read_scalar(model, keys, "format", &format) || !read_scalar(model, keys, "zone", &zone))
        return false;
    keys->format = format ? format->text : NULL;
    const char *fault = format ? format_fault(format->text) : NULL;
    if (fault)
        return diagnostics_error(model->diagnostics, format->where, "'format' %s", fault);
    if (zone && !(keys->zone = zones_find(zone->text)))
        return diagnostics_error(model->diagnostics, zone->where,
                                 "unknown zone '%s': write a name such as Europe/Oslo, or an offset such as +03:00",
                                 zone->text);
    if (zone)
        arena_own(model->arena, keys->zone, (GDestroyNotify)g_time_zone_unref);
    return true;
}

static bool read_flag(Model *model, const Node *data, const char *key, bool *flag) {
    g_autofree char *what = g_strdup_printf("'%s'", key);
    return !node_get(data, key) || node_flag(model->diagnostics, node_get(data, key), what, flag);
}

/* Climate models give rain in kg m-2 s-1, and a kilogram of water is a litre. Other fluxes of mass may be dust. */
static bool is_flux_of_water(Model *model, const Unit *from, const Unit *to) {
    g_autofree char *why = NULL;
    const Unit *flux = unit_parse(model->units, "kg/m2/s", &why), *rate = unit_parse(model->units, "mm/s", &why);
    return unit_same_dimension(from, flux) && unit_same_dimension(to, rate) &&
           conversion_apply(unit_conversion(from, flux), 1) == 1;
}

/* `total` may still be set by the unit that the file states. */
static bool read_unit(Model *model, SeriesKeys *keys) {
    const Node *node = NULL;
    if (!read_flag(model, keys->data, "total", &keys->total) || !read_flag(model, keys->data, "mean", &keys->mean) ||
        !read_scalar(model, keys, "unit", &node))
        return false;
    if (keys->total && keys->mean)
        return diagnostics_error(model->diagnostics, node_key(keys->data, "mean")->where,
                                 "a row is either a 'total' or a 'mean' over its interval, and not both");
    keys->unit = node ? node->text : NULL;
    if (!node || keys->is_gridded)
        return true;
    g_autofree char *why = NULL;
    const Unit *from = unit_parse(model->units, node->text, &why);
    const Unit *to = from ? unit_parse(model->units, keys->type->unit, &why) : NULL;
    if (!to)
        return diagnostics_error(model->diagnostics, node->where, "%s", why);
    if (!keys->total && is_flux_of_water(model, from, to)) {
        keys->unit = "mm/s";
        return true;
    }
    const Unit *amount = unit_multiply(model->units, to, unit_microsecond(model->units));
    if (unit_same_dimension(from, keys->total ? amount : to))
        return true;
    diagnostics_error(model->diagnostics, node->where, "%s '%s' cannot be converted to the resource's unit '%s'",
                      keys->total ? "a total per row in" : "the column's unit", node->text, keys->type->unit);
    if (unit_same_dimension(from, amount))
        diagnostics_hint(model->diagnostics, "if each row is the total over its interval, add total: true");
    return false;
}

static bool read_below_limit(Model *model, SeriesKeys *keys) {
    const Node *factor = node_get(keys->data, "below_limit");
    keys->below_limit = NAN;
    if (factor && (!factor->text || !number_parse(factor->text, '.', &keys->below_limit) || keys->below_limit < 0 ||
                   keys->below_limit > 1))
        return diagnostics_error(model->diagnostics, factor->where, "'below_limit' must be a factor from 0 to 1");
    return true;
}

static bool read_duplicates(Model *model, SeriesKeys *keys) {
    const Node *node = node_get(keys->data, "duplicates");
    if (!node)
        return true;
    bool is_number = keys->type->kind == VALUE_NUMBER;
    keys->duplicates = is_number && g_strcmp0(node->text, "mean") == 0 ? DUPLICATES_MEAN : DUPLICATES_LAST;
    return keys->duplicates == DUPLICATES_MEAN || g_strcmp0(node->text, "last") == 0 ||
           diagnostics_error(model->diagnostics, node->where, "'duplicates' must be %s",
                             is_number ? "'mean' or 'last'" : "'last' where the values are not numbers");
}

bool series_keys_read_gap_value(Model *model, SeriesKeys *keys, const char *unit) {
    if (keys->gaps != GAPS_NUMBER)
        return true;
    ValueType type = *keys->type;
    type.unit = unit;
    g_autofree char *why = NULL;
    return units_parse_value(model->units, &type, model->plan.zone, keys->gap_node->text, &keys->gap_value, &why) ||
           diagnostics_error(model->diagnostics, keys->gap_node->where, "'gaps' must be %s or a value, but %s",
                             type.kind == VALUE_NUMBER ? "'hold', 'linear'" : "'hold'", why);
}

static bool read_gaps(Model *model, SeriesKeys *keys) {
    if (!read_scalar(model, keys, "gaps", &keys->gap_node) || !keys->gap_node)
        return !node_get(keys->data, "gaps");
    const char *text = keys->gap_node->text;
    keys->gaps = g_str_equal(text, "hold")                                         ? GAPS_HOLD
                 : keys->type->kind == VALUE_NUMBER && g_str_equal(text, "linear") ? GAPS_LINEAR
                                                                                   : GAPS_NUMBER;
    /* What is no number is wrong in any unit, and is reported with the other keys. */
    return strspn(text, "+-.0123456789") ||
           series_keys_read_gap_value(model, keys, keys->unit && !keys->is_gridded ? keys->unit : keys->type->unit);
}

static bool check_numeric_keys(Model *model, const SeriesKeys *keys) {
    static const char *const numeric[] = {"unit", "total", "below_limit"};
    bool sound = true;
    for (size_t i = 0; keys->type->kind != VALUE_NUMBER && i < G_N_ELEMENTS(numeric); i++)
        if (node_get(keys->data, numeric[i]))
            sound = diagnostics_error(model->diagnostics, node_key(keys->data, numeric[i])->where,
                                      "'%s' is only for resources that are numbers", numeric[i]);
    return sound;
}

static bool read_resample(Model *model, SeriesKeys *keys) {
    const Node *node = node_get(keys->data, "resample");
    if (!node)
        return true;
    keys->resample = g_strcmp0(node->text, "random") == 0 ? RESAMPLE_RANDOM : RESAMPLE_SEQUENTIAL;
    if (keys->resample == RESAMPLE_SEQUENTIAL && g_strcmp0(node->text, "sequential") != 0)
        return diagnostics_error(model->diagnostics, node->where, "'resample' must be 'random' or 'sequential'");
    return !keys->repeat || diagnostics_error(model->diagnostics, node->where,
                                              "'resample' covers the whole run already, so take out 'repeat'");
}

bool series_keys_read(Model *model, SeriesKeys *keys) {
    if (node_key(keys->data, "valid"))
        return diagnostics_error(model->diagnostics, node_key(keys->data, "valid")->where,
                                 "'valid' goes beside 'data', not inside it");
    if (!node_check_keys(model->diagnostics, keys->data, DATA_KEYS, "'data'"))
        return false;
    bool sound = keys->is_gridded || read_columns(model, keys);
    sound &= read_clock(model, keys);
    sound &= check_numeric_keys(model, keys) && read_unit(model, keys) && read_gaps(model, keys);
    sound &= read_below_limit(model, keys);
    sound &= read_duplicates(model, keys);
    return read_flag(model, keys->data, "repeat", &keys->repeat) && read_resample(model, keys) && sound;
}
