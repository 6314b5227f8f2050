#include "engine/takeover/dependence.h"

/* The nodes are the resources, and then the processes. */
typedef struct {
    GSList **neighbours;
    Direction direction;
} Graph;

static void join(Graph *graph, uint32_t from, uint32_t to) {
    GSList **list = &graph->neighbours[graph->direction == DOWNSTREAM ? from : to];
    *list = g_slist_prepend(*list, GUINT_TO_POINTER(graph->direction == DOWNSTREAM ? to : from));
}

static void join_reads(Graph *graph, Ids reads, uint32_t to) {
    for (uint32_t i = 0; i < reads.count; i++)
        join(graph, reads.items[i], to);
}

static void join_all(Graph *graph, const Plan *plan) {
    uint32_t first_process = plan->resource_count;
    for (uint32_t id = 0; id < plan->resource_count; id++) {
        const Resource *resource = &plan->resources[id];
        if (resource->supply == SUPPLY_STOCK)
            join(graph, resource->flow, id);
        for (uint32_t i = 0; i < resource->producers.count; i++)
            join(graph, first_process + resource->producers.items[i], id);
    }
    for (uint32_t id = 0; id < plan->process_count; id++)
        for (uint32_t s = 0; s < plan->processes[id].step_count; s++)
            join_reads(graph, plan->processes[id].steps[s].reads, first_process + id);
    for (uint32_t id = 0; id < plan->condition_count; id++)
        if (plan->conditions[id].process != NO_ID)
            join_reads(graph, plan->conditions[id].reads, first_process + plan->conditions[id].process);
}

void dependence_spread(const Plan *plan, bool *marks, Direction direction) {
    uint32_t count = plan->resource_count + plan->process_count, waiting = 0;
    Graph graph = {g_new0(GSList *, count + 1), direction};
    g_autofree bool *reached = g_new0(bool, count + 1);
    g_autofree uint32_t *stack = g_new(uint32_t, count + 1);
    join_all(&graph, plan);
    for (uint32_t id = 0; id < plan->resource_count; id++)
        if ((reached[id] = marks[id]))
            stack[waiting++] = id;
    while (waiting) {
        for (const GSList *next = graph.neighbours[stack[--waiting]]; next; next = next->next) {
            uint32_t node = GPOINTER_TO_UINT(next->data);
            if (!reached[node])
                stack[waiting++] = node;
            reached[node] = true;
        }
    }
    for (uint32_t node = 0; node < count; node++) {
        if (node < plan->resource_count)
            marks[node] = reached[node];
        g_slist_free(graph.neighbours[node]);
    }
    g_free((void *)graph.neighbours);
}
