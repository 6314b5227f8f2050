#include "model/lower/watchers.h"

#include "model/formula/drafts.h"
#include "model/formula/ids.h"
#include "model/lower/influence.h"
#include "model/lower/processes.h"
#include "model/lower/systems.h"
#include "model/lower/test_clocks.h"

enum {
    WATCHED = 1,                /* a condition is downstream */
    FEEDS_INSTANT = 2,          /* a value that lasts for an instant is downstream */
    LAPSES_ON_SHARED_WRITE = 4, /* a shared resource is upstream */
    READS_CLOCK = 8,
};

/* One kind of news, for which each process and call on its way has a relay. */
typedef struct {
    Model *model;
    Influence *graph;
    uint32_t *relays; /* by node, with PLAN_RELAY; 0 until it has one */
} Network;

static const ConditionDraft *draft_at(const Model *model, uint32_t condition) {
    return &g_array_index(model->lowering->condition_drafts, ConditionDraft, condition);
}

static void add_once(Model *model, Ids *list, uint32_t entry) {
    if (!list->count || list->items[list->count - 1] != entry)
        ids_add(model, list, entry);
}

static uint32_t relay_of(Network *network, uint32_t node) {
    GArray *relays = network->model->lowering->relays;
    if (!network->relays[node])
        network->relays[node] = PLAN_RELAY | (g_array_set_size(relays, relays->len + 1)->len - 1);
    return network->relays[node];
}

static void add_to_relay(Network *network, uint32_t node, uint32_t entry) {
    uint32_t relay = relay_of(network, node) & ~PLAN_RELAY;
    add_once(network->model, &g_array_index(network->model->lowering->relays, Ids, relay), entry);
}

/* The entry hears what the input hears, if that is a call, and otherwise what its producers with these marks do. */
static void follow(Network *network, uint32_t input, uint32_t entry, uint8_t marks) {
    const Influence *graph = network->graph;
    Ids sources = input < graph->first_process ? influence_next(graph, input, UPSTREAM) : (Ids){&input, 1};
    for (uint32_t i = 0; i < sources.count; i++)
        if ((graph->marks[sources.items[i]] & marks) == marks)
            add_to_relay(network, sources.items[i], entry);
}

static void connect_events(Model *model, uint32_t id, uint32_t entry) {
    Resource *resource = resource_at(model, id);
    if (resource->supply == SUPPLY_SHARED || resource->answerable)
        add_once(model, &resource->watchers, entry);
    if (resource->supply == SUPPLY_LASTING) {
        resource->lapse_calls = resource->details->lasts.micros != 1 &&
                                (resource->producers.count || resource->details->ask || !resource->details->series);
        return;
    }
    Ids producers =
        resource->supply == SUPPLY_STOCK ? resource_at(model, resource->flow)->producers : resource->producers;
    for (uint32_t i = 0; (resource->supply == SUPPLY_STOCK || resource->supply == SUPPLY_TIMED) && i < producers.count;
         i++) {
        Process *process = job_at(model, producers.items[i])->process;
        add_once(model, process->clock == NO_ID ? &process->calls : &clock_at(model, process->clock)->calls, entry);
        resource->lapse_calls |= process->to != TIME_NEVER;
    }
}

static void connect_test_clock(const Network *network, uint32_t condition, uint32_t entry) {
    Model *model = network->model;
    if (condition == NO_ID || !(network->graph->marks[network->graph->first_condition + condition] & READS_CLOCK))
        return;
    Duration period = draft_at(model, condition)->test_every;
    add_once(model, &clock_at(model, clock_every(model, model->plan.start, TIME_NEVER, period))->calls, entry);
}

/* The condition that the node is, or that it has as a `when` process; or NO_ID. */
static uint32_t condition_of(const Network *network, uint32_t node) {
    const Influence *graph = network->graph;
    if (node >= graph->first_condition)
        return node < graph->first_call ? node - graph->first_condition : NO_ID;
    const Process *process = job_at(network->model, node - graph->first_process)->process;
    return process->trigger == TRIGGER_WHEN ? process->condition : NO_ID;
}

static void connect_watcher(Network *network, uint32_t node) {
    Influence *graph = network->graph;
    uint32_t condition = condition_of(network, node);
    uint32_t entry = node >= graph->first_condition && condition != NO_ID ? condition : relay_of(network, node);
    connect_test_clock(network, condition, entry);
    Ids inputs = influence_next(graph, node, UPSTREAM);
    for (uint32_t i = 0; i < inputs.count; i++) {
        follow(network, inputs.items[i], entry, WATCHED);
        if (inputs.items[i] < graph->first_process)
            connect_events(network->model, inputs.items[i], entry);
    }
}

static void mark_watched(const Model *model, Influence *graph) {
    for (uint32_t id = 0; id < model->lowering->jobs->len; id++) {
        const ProcessDraft *job = job_at(model, id);
        bool reads_clock = job->drafts->reads_clock || (job->process->trigger == TRIGGER_WHEN &&
                                                        draft_at(model, job->process->condition)->reads_clock);
        graph->marks[graph->first_process + id] |= reads_clock * READS_CLOCK;
    }
    for (uint32_t id = 0; id < model->lowering->conditions->len; id++)
        graph->marks[graph->first_condition + id] |= WATCHED | draft_at(model, id)->reads_clock * READS_CLOCK;
    influence_spread(graph, WATCHED, UPSTREAM);
    influence_spread(graph, READS_CLOCK, DOWNSTREAM);
}

/* A crossing calls for the test of a `when`, and so for those of all that watch it. */
static void connect_crossings(Network *network) {
    Model *model = network->model;
    g_autofree bool *at_crossings = systems_find_watchers(model);
    for (uint32_t id = 0; at_crossings && id < model->lowering->conditions->len; id++) {
        const Condition *condition = condition_at(model, id);
        uint32_t node = network->graph->first_process + condition->process;
        if (at_crossings[id] && condition->kind == CONDITION_WHEN && network->relays[node])
            add_once(model, &job_at(model, condition->process)->process->calls, network->relays[node]);
    }
}

static void connect_conditions(Model *model, Influence *graph) {
    g_autofree uint32_t *relays = g_new0(uint32_t, graph->count);
    mark_watched(model, graph);
    for (uint32_t node = graph->first_process; node < graph->count; node++)
        if (graph->marks[node] & WATCHED)
            connect_watcher(&(Network){model, graph, relays}, node);
    connect_crossings(&(Network){model, graph, relays});
}

static void connect_dependent(Network *network, uint32_t node) {
    const Influence *graph = network->graph;
    Ids inputs = influence_next(graph, node, UPSTREAM);
    for (uint32_t i = 0; i < inputs.count; i++) {
        uint32_t input = inputs.items[i];
        if (input < graph->first_process && resource_at(network->model, input)->supply == SUPPLY_SHARED)
            add_once(network->model, &resource_details(network->model, resource_at(network->model, input))->dependents,
                     relay_of(network, node));
        else
            follow(network, input, relay_of(network, node), LAPSES_ON_SHARED_WRITE);
    }
}

static void connect_dependents(Model *model, Influence *graph) {
    g_autofree uint32_t *relays = g_new0(uint32_t, graph->count);
    Network network = {model, graph, relays};
    for (uint32_t id = 0; id < graph->first_process; id++) {
        const Resource *resource = resource_at(model, id);
        graph->marks[id] |= (resource->supply == SUPPLY_SHARED) * LAPSES_ON_SHARED_WRITE |
                            resource_lasts_an_instant(resource) * FEEDS_INSTANT;
    }
    influence_spread(graph, LAPSES_ON_SHARED_WRITE, DOWNSTREAM);
    influence_spread(graph, FEEDS_INSTANT, UPSTREAM);
    for (uint32_t id = 0; id < graph->first_process; id++) {
        Resource *resource = resource_at(model, id);
        resource->lapses_on_shared_write =
            graph->marks[id] & LAPSES_ON_SHARED_WRITE && resource->supply != SUPPLY_SHARED;
        if (resource_lasts_an_instant(resource))
            follow(&network, id, id, LAPSES_ON_SHARED_WRITE);
    }
    for (uint32_t node = graph->first_process; node < graph->count; node++)
        if (graph->marks[node] & LAPSES_ON_SHARED_WRITE && graph->marks[node] & FEEDS_INSTANT)
            connect_dependent(&network, node);
}

void watchers_connect(Model *model) {
    test_clocks_choose(model);
    bool any_shared = false;
    for (uint32_t id = 0; id < model->plan.named_count; id++)
        any_shared |= resource_at(model, id)->supply == SUPPLY_SHARED;
    if (any_shared || model->lowering->conditions->len) {
        Influence graph = influence_new(model);
        connect_conditions(model, &graph);
        connect_dependents(model, &graph);
        influence_free(&graph);
    }
    for (uint32_t id = 0; id < model->plan.named_count; id++) {
        Resource *resource = resource_at(model, id);
        resource->timed_lapse = resource->answerable && (resource->lapse_calls || resource->upkeep);
    }
}
