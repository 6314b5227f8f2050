#include "engine/budget/site_ways.h"

#include "base/words.h"
#include "engine/register_run.h"
#include "model/formula/variables.h"

typedef struct {
    Model *model;
    Arena *arena;
    Site site;
    GSList **flows;      /* by stock: the flows of its terms */
    const char *balance; /* the one at hand */
    bool is_water;
} SiteSurvey;

static bool feeds_part(const TreeObject *object) {
    return object && object->link && object->link->carries_water && object->link->to->water;
}

/* The object's resource for the balance at hand, or NO_ID. */
static uint32_t find(const SiteSurvey *survey, const TreeObject *object, const char *name) {
    g_autofree char *element = g_strdup_printf("%s[%s]", name, survey->balance);
    const Member *member = survey->is_water ? NULL : tree_member(object->resources, element);
    member = member ? member : tree_member(object->resources, name);
    const Variable *variable = member ? member->bound : NULL;
    return variable ? variable->target->id : NO_ID;
}

static double scale_to(const SiteSurvey *survey, uint32_t resource, const char *unit) {
    UnitConverter units = describe_units(survey->model);
    Conversion conversion = {0, 1, 0};
    units.convert(units.context, survey->model->plan.resources[resource].type->unit, unit, &conversion);
    return conversion.times / conversion.over;
}

static const char *path_in(const SiteSurvey *survey, const TreeObject *object, const char *name) {
    return arena_printf(survey->arena, "%s%s%s", object->path,
                        !*object->path        ? ""
                        : words_is_name(name) ? "."
                                              : ": ",
                        name);
}

/* `name` is NULL where the balance has no such way. */
static void add_named_way(SiteSurvey *survey, const TreeObject *object, const char *name, bool subtracted) {
    uint32_t resource = name ? find(survey, object, name) : NO_ID;
    if (resource == NO_ID)
        return;
    const char *term = path_in(survey, object, name);
    double scale = scale_to(survey, resource, survey->is_water ? "m3/s" : "kg/s") / TIME_SECOND;
    SiteWay way = {survey->balance, term, term, subtracted, resource, subtracted ? -scale : scale, NO_ID, NULL};
    /* A plant holds nothing, so it takes in a changed constant only when it next works out what it gives. */
    const Resource *all = survey->model->plan.resources;
    uint32_t outflow = object->water == WATER_TREATMENT && all[resource].supply == SUPPLY_CONSTANT
                           ? find(survey, object, survey->is_water ? "outflow" : "outflow_load")
                           : NO_ID;
    if (outflow != NO_ID && all[outflow].supply != SUPPLY_CONSTANT)
        way.taker = outflow;
    if (!subtracted && feeds_part(object))
        way.fed = path_in(survey, object->link->to, object->link->to->water == WATER_TREATMENT ? "sludge" : "volume");
    g_array_append_val(survey->site.ways, way);
}

static bool is_flow_or_load(const char *text, const char *flow) {
    return g_str_has_prefix(text, flow) && (!text[strlen(flow)] || g_str_equal(text + strlen(flow), "_load"));
}

/* The outlets are parts of their own. */
static bool stays_within(const TreeObject *part, const char *text) {
    if (is_flow_or_load(text, "spill") || is_flow_or_load(text, "outflow"))
        return feeds_part(part);
    if (is_flow_or_load(text, "seepage"))
        return feeds_part(tree_child(part, "bed"));
    return is_flow_or_load(text, "received") || is_flow_or_load(text, "withdrawal");
}

/* The ways are the terms of the stock's rate, so that one which a model has added is counted too. False if the part
 * has no such stock. */
static bool add_stock(SiteSurvey *survey, const TreeObject *part) {
    const Plan *plan = &survey->model->plan;
    uint32_t stock = find(survey, part, survey->is_water ? "volume" : "mass");
    if (stock == NO_ID || plan->resources[stock].supply != SUPPLY_STOCK)
        return false;
    double scale = scale_to(survey, stock, survey->is_water ? "m3" : "kg");
    SiteStock held = {survey->balance, arena_string(survey->arena, part->path), stock, scale};
    g_array_append_val(survey->site.stocks, held);
    for (const GSList *next = survey->flows[stock]; next; next = next->next) {
        uint32_t flow = GPOINTER_TO_UINT(next->data);
        const char *text = plan->resources[flow].path + strlen("+ "), *name = path_in(survey, part, text);
        bool is_of_all = g_str_equal(text, "decay") || g_str_equal(text, "made");
        const char *term = stays_within(part, text) ? NULL : is_of_all ? arena_string(survey->arena, text) : name;
        SiteWay way = {survey->balance, name, term, *plan->resources[flow].path == '-', flow, scale, NO_ID, NULL};
        g_array_append_val(survey->site.ways, way);
    }
    return true;
}

static void add_object(SiteSurvey *survey, const TreeObject *object) {
    bool is_water = survey->is_water;
    const char *outflow = is_water ? "outflow" : "outflow_load";
    if (object->water == WATER_OUTLET) {
        outflow = is_water ? "flow" : "load";
    } else if (object->water == WATER_TREATMENT) {
        add_named_way(survey, object, is_water ? "inflow" : "inflow_load", false);
        add_named_way(survey, object, is_water ? NULL : "removed", true);
    } else if (object->water == WATER_BED || (!object->water && !feeds_part(object)) ||
               (object->water && object->water != WATER_SOURCE && add_stock(survey, object))) {
        return;
    } else { /* a source, a catchment's substances, or an object of the model's own */
        add_named_way(survey, object, outflow, false);
    }
    GArray *ways = survey->site.ways;
    guint count = ways->len;
    add_named_way(survey, object, outflow, true);
    if (feeds_part(object) && ways->len > count) /* it stays within the site, until the link changes */
        g_array_index(ways, SiteWay, count).term = NULL;
}

static void add_balance(SiteSurvey *survey, const char *name, bool is_water) {
    survey->balance = arena_string(survey->arena, name);
    survey->is_water = is_water;
    g_ptr_array_add(survey->site.balances, (char *)survey->balance);
    for (uint32_t i = 0; i < survey->model->tree.objects.count; i++)
        add_object(survey, survey->model->tree.objects.items[i]);
}

Site site_describe(Model *model, Arena *arena) {
    const Plan *plan = &model->plan;
    Site site = {arena_pointers(arena), arena_array(arena, sizeof(SiteStock)), arena_array(arena, sizeof(SiteWay))};
    bool has_parts = false;
    for (uint32_t i = 0; i < model->tree.objects.count; i++)
        has_parts |= model->tree.objects.items[i]->water != 0;
    if (!has_parts)
        return site;
    g_autofree GSList **flows = g_new0(GSList *, plan->named_count);
    for (uint32_t id = plan->resource_count; id-- > plan->named_count;)
        if (*plan->resources[id].path)
            flows[plan->resources[id].flow] = g_slist_prepend(flows[plan->resources[id].flow], GUINT_TO_POINTER(id));
    SiteSurvey survey = {model, arena, site, flows, .is_water = true};
    add_balance(&survey, SITE_WATER, true);
    const Dimension *substances = tree_dimension(&model->tree, DIMENSION_SUBSTANCE);
    for (uint32_t i = 0; i < (substances ? substances->count : 1); i++)
        add_balance(&survey, substances ? substances->words[i] : DIMENSION_SUBSTANCE, false);
    for (uint32_t id = 0; id < plan->named_count; id++)
        g_slist_free(flows[id]);
    return site;
}
