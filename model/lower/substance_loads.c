/* One search spreads through a graph of two nodes for each resource and for each process. It starts at the substance's
 * sources, follows the loads that it makes, crosses from each load to the flow that it goes with, and follows that
 * water into the formulas that read it. A part whose `inflow` is reached needs its `inflow_load`. */
#include "model/lower/substance_loads.h"

#include "base/home.h"
#include "model/formula/derivations.h"
#include "model/formula/drafts.h"

#define LOAD_ENDING "_load"

/* A load that may not be 0; water that such a load goes with. */
typedef enum { SUBSTANCE, WATER, MEDIA } Medium;

typedef struct {
    uint32_t to, next; /* `next` counts from 1 among the links of one node */
} Edge;

typedef struct {
    Model *model;
    const Unit *flow;
    uint32_t *first_link; /* by node, from 1 */
    GArray *links, *queue;
    uint32_t *reached_from; /* by node: the node before it, itself for a source, or NO_ID */
} Network;

static uint32_t node_of(uint32_t id, Medium medium) { return id * MEDIA + medium; }

static uint32_t job_node(const Model *model, uint32_t job, Medium medium) {
    return node_of(model->plan.named_count + job, medium);
}

static void add_link(Network *network, uint32_t from, uint32_t to) {
    g_array_append_vals(network->links, &(Edge){to, network->first_link[from]}, 1);
    network->first_link[from] = network->links->len;
}

static void reach(Network *network, uint32_t node, uint32_t from) {
    if (network->reached_from[node] != NO_ID)
        return;
    network->reached_from[node] = from;
    g_array_append_val(network->queue, node);
}

static bool is_of_library(const Node *node) {
    return node && node->where.file && g_str_has_prefix(node->where.file, HOME_PREFIX);
}

static const Variable *own(const TreeObject *object, const char *name) {
    const Member *member = object ? tree_named(object->resources, name) : NULL;
    return member ? member->bound : NULL;
}

/* The named resource with this id, if it has this unit's dimension. */
static const Variable *measured_like(const Model *model, uint32_t id, const Unit *unit) {
    const Variable *variable = id < model->plan.named_count ? model->lowering->variables->pdata[id] : NULL;
    const Unit *its = variable ? variable->quantity->unit : NULL;
    return its && unit && unit_same_dimension(its, unit) ? variable : NULL;
}

/* Whether the formula is 0 when all loads that it names are. */
static bool only_passes_loads(const Syntax *syntax) {
    const Syntax *const *arguments = syntax->arguments;
    switch (syntax->kind) {
    case SYNTAX_NUMBER:
        return syntax->number == 0;
    case SYNTAX_NAME:
        return g_str_has_suffix(syntax->text, "load");
    case SYNTAX_ADD:
    case SYNTAX_SUBTRACT:
        return only_passes_loads(arguments[0]) && only_passes_loads(arguments[1]);
    case SYNTAX_MULTIPLY:
        return only_passes_loads(arguments[0]) || only_passes_loads(arguments[1]);
    case SYNTAX_DIVIDE:
        return only_passes_loads(arguments[0]);
    case SYNTAX_CALL:
        if (syntax_is_if(syntax))
            return only_passes_loads(arguments[1]) && only_passes_loads(arguments[2]);
        if (syntax->count == 2 && strcmp(syntax->text, "sum") == 0)
            return only_passes_loads(arguments[1]);
        return syntax->count && g_strv_contains((const char *const[]){"prev", "ago", "mean", NULL}, syntax->text) &&
               only_passes_loads(arguments[0]);
    default:
        return false;
    }
}

/* The library's formulas make no substance: it comes from these resources of the part, or of an outlet's pool. */
static void link_within_part(Network *network, const Variable *result) {
    TreeObject *part = result->object;
    if (!own(part, "inflow_load"))
        part = tree_scope_of(part, "concentration", NULL);
    for (const char *const *name = (const char *const[]){"inflow_load", "received_load", "mass", "concentration", NULL};
         *name; name++)
        if (own(part, *name))
            add_link(network, node_of(own(part, *name)->target->id, SUBSTANCE), node_of(result->id, SUBSTANCE));
}

static void add_source(Network *network, const Variable *variable) {
    reach(network, node_of(variable->id, SUBSTANCE), node_of(variable->id, SUBSTANCE));
}

static void link_step(Network *network, const ProcessDraft *job, uint32_t step) {
    Model *model = network->model;
    const StepDraft *draft = &job->drafts[step];
    const Unit *load = NULL;
    bool passes_water = false;
    for (const Target *target = draft->targets; target < draft->targets + draft->target_count; target++) {
        const Variable *result = target->variable ? target->variable->target : NULL;
        if (!result)
            continue;
        if (measured_like(model, result->id, network->flow)) {
            add_link(network, job_node(model, job->id, WATER), node_of(result->id, WATER));
            passes_water = true;
        } else if (is_of_library(target->node)) {
            link_within_part(network, result);
        } else if (draft->has_formulas && only_passes_loads(syntax_of(model, target->node))) {
            add_link(network, job_node(model, job->id, SUBSTANCE), node_of(result->id, SUBSTANCE));
            load = result->quantity->unit;
        } else {
            add_source(network, result);
        }
    }
    Ids reads = job->process->steps[step].reads;
    for (uint32_t i = 0; i < reads.count; i++) {
        if (measured_like(model, reads.items[i], load))
            add_link(network, node_of(reads.items[i], SUBSTANCE), job_node(model, job->id, SUBSTANCE));
        if (passes_water && measured_like(model, reads.items[i], network->flow))
            add_link(network, node_of(reads.items[i], WATER), job_node(model, job->id, WATER));
    }
}

static bool has_amount(Model *model, const Resource *resource) {
    return !isnan(resource->initial) &&
           derived_compare(model, (Derived){resource->initial, resource->derivation}, OP_UNEQUAL, 0);
}

static void link_resource(Network *network, const Variable *variable) {
    const Resource *resource = resource_at(network->model, variable->id);
    const ResourceSpec *spec = variable->spec;
    bool is_given =
        resource->supply != SUPPLY_CONSTANT && (spec->data || spec->ask || (!spec->rate && !resource->producers.count));
    if (is_given || variable->drawn || has_amount(network->model, resource) ||
        (spec->rate && !is_of_library(spec->rate)))
        add_source(network, variable);
    else if (spec->rate)
        link_within_part(network, variable);
}

/* The load beside a flow: `spill_load` for `spill`, `load` for an outlet's `flow`, and `outflow_load` for a source's.
 */
static const Variable *load_of(const Variable *water) {
    g_autofree char *name = g_strconcat(water->member->name, LOAD_ENDING, NULL);
    const Variable *load = own(water->object, name);
    if (load || strcmp(water->member->name, "flow") != 0)
        return load;
    return own(water->object, water->object->water == WATER_SOURCE ? "outflow_load" : "load");
}

static void link_loads_to_water(Network *network, const TreeObject *object) {
    for (uint32_t i = 0; i < object->resources.count; i++) {
        const Variable *water = object->resources.items[i].bound;
        /* Under an alias, the water is this part's only if it is taken from here, as a plant's `outflow` may be. */
        bool is_own = water == water->target || (water->member->named && strcmp(water->member->name, "inflow") != 0);
        const Variable *load =
            is_own && measured_like(network->model, water->target->id, network->flow) ? load_of(water) : NULL;
        if (load)
            add_link(network, node_of(load->target->id, SUBSTANCE), node_of(water->target->id, WATER));
    }
}

/* The first element of an array stands for all the substances. A link brings the load to the part that it feeds. */
static void link_loads_to_loads(Network *network, const TreeObject *object) {
    for (uint32_t i = 0; i < object->resources.count; i++) {
        const Member *member = &object->resources.items[i];
        if (!member->element)
            continue;
        uint32_t element = ((const Variable *)member->bound)->target->id,
                 first = own(object, member_stem(member))->target->id;
        add_link(network, node_of(element, SUBSTANCE), node_of(first, SUBSTANCE));
    }
    const Variable *sent = own(object, "outflow_load");
    if (object->link && object->link->carries_water && water_is_taken_by(object->link->to))
        add_link(network, node_of(sent->target->id, SUBSTANCE),
                 node_of(own(object->link->to, "received_load")->target->id, SUBSTANCE));
}

/* A flow with a load of its own carries that, whatever the process that makes it reads. */
static bool may_follow(const Network *network, uint32_t from, uint32_t to) {
    const Variable *water = from % MEDIA == WATER ? measured_like(network->model, to / MEDIA, network->flow) : NULL;
    return !water || !load_of(water) || strcmp(water->member->name, "inflow") == 0;
}

static void spread(Network *network) {
    for (guint i = 0; i < network->queue->len; i++) {
        uint32_t node = g_array_index(network->queue, uint32_t, i);
        for (uint32_t at = network->first_link[node]; at;) {
            Edge link = g_array_index(network->links, Edge, at - 1);
            if (may_follow(network, node, link.to))
                reach(network, link.to, node);
            at = link.next;
        }
    }
}

/* Its `inflow_load` is as the library left it: 0, or with no source at all. */
static bool lacks_load(const TreeObject *part) {
    const Variable *load = own(part, "inflow_load");
    if (!load || load->produced || !own(part, "inflow"))
        return false;
    for (uint64_t i = 0; i < element_count(load->member->element); i++)
        if (load->member[i].setting)
            return false;
    return is_of_library(load->spec->value ? load->spec->value : load->member->spec);
}

static void check_part(const Network *network, const TreeObject *part) {
    Model *model = network->model;
    const Variable *inflow = own(part, "inflow");
    uint32_t node = node_of(inflow->target->id, WATER);
    if (network->reached_from[node] == NO_ID)
        return;
    diagnostics_error(model->diagnostics, inflow->member->where,
                      "'%s' takes another part's water but not its load, since 'inflow_load' is not given", part->path);
    if (!diagnostics_wants_advice(model->diagnostics))
        return;
    while (node % MEDIA == WATER)
        node = network->reached_from[node];
    const char *load = resource_at(model, node / MEDIA)->path;
    diagnostics_hint(model->diagnostics,
                     "wire 'inflow_load' to '%.*s', or write 'inflow_load: 0' for clean water; 'flows_to' in place of "
                     "'inflow' brings both",
                     (int)strcspn(load, "["), load);
}

void substance_loads_check(Model *model) {
    TreeObjects objects = model->tree.objects;
    uint32_t first = 0;
    while (first < objects.count && !lacks_load(objects.items[first]))
        first++;
    if (first == objects.count)
        return;
    const Lowering *lowering = model->lowering;
    size_t count = job_node(model, lowering->jobs->len, SUBSTANCE);
    g_autofree uint32_t *first_link = g_new0(uint32_t, count), *reached_from = g_new(uint32_t, count);
    g_autoptr(GArray) links = g_array_new(false, false, sizeof(Edge));
    g_autoptr(GArray) queue = g_array_new(false, false, sizeof(uint32_t));
    for (size_t i = 0; i < count; i++)
        reached_from[i] = NO_ID;
    const Unit *flow = own(objects.items[first], "inflow")->quantity->unit;
    Network network = {model, flow, first_link, links, queue, reached_from};
    for (uint32_t id = 0; id < model->plan.named_count; id++)
        link_resource(&network, lowering->variables->pdata[id]);
    for (uint32_t id = 0; id < lowering->jobs->len; id++)
        for (uint32_t step = 0; !job_at(model, id)->stock && step < job_at(model, id)->process->step_count; step++)
            link_step(&network, job_at(model, id), step);
    for (uint32_t i = 0; i < objects.count; i++) {
        link_loads_to_water(&network, objects.items[i]);
        link_loads_to_loads(&network, objects.items[i]);
    }
    spread(&network);
    for (uint32_t i = first; i < objects.count; i++)
        if (lacks_load(objects.items[i]))
            check_part(&network, objects.items[i]);
}
