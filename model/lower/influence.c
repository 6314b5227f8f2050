#include "model/lower/influence.h"

#include "model/formula/drafts.h"
#include "model/lower/calls.h"

typedef struct {
    uint32_t ends[2]; /* by Direction */
} Edge;

static void link_all(GArray *edges, Ids from, uint32_t to) {
    for (uint32_t i = 0; i < from.count; i++)
        g_array_append_val(edges, ((Edge){{from.items[i], to}}));
}

static void link_process(Influence *graph, GArray *edges, GHashTable *call_nodes, const Model *model,
                         const ProcessDraft *job) {
    uint32_t node = graph->first_process + job->id;
    link_all(edges, job->process->steps->reads, node);
    if (job->process->trigger == TRIGGER_WHEN)
        link_all(edges, condition_at(model, job->process->condition)->reads, node);
    for (guint i = 0; job->drafts->calls && i < job->drafts->calls->len; i++) {
        Call *call = g_ptr_array_index(job->drafts->calls, i);
        uint32_t call_node = GPOINTER_TO_UINT(g_hash_table_lookup(call_nodes, call));
        if (!call_node) {
            call_node = graph->count++;
            g_hash_table_insert(call_nodes, call, GUINT_TO_POINTER(call_node));
            link_all(edges, call_reads(call), call_node);
        }
        link_all(edges, (Ids){&call_node, 1}, node);
    }
}

static GArray *list_edges(Influence *graph, const Model *model) {
    GArray *edges = g_array_new(false, false, sizeof(Edge));
    g_autoptr(GHashTable) call_nodes = g_hash_table_new(NULL, NULL);
    for (uint32_t id = 0; id < graph->first_process; id++) {
        const Resource *resource = resource_at(model, id);
        if (resource->supply == SUPPLY_WHEN || resource->supply == SUPPLY_LASTING)
            for (uint32_t p = 0; p < resource->producers.count; p++)
                link_all(edges, (Ids){&(uint32_t){graph->first_process + resource->producers.items[p]}, 1}, id);
    }
    for (uint32_t id = 0; id < model->lowering->jobs->len; id++) {
        const ProcessDraft *job = job_at(model, id);
        if (job->process->trigger == TRIGGER_WHEN || job->process->trigger == TRIGGER_ON_DEMAND)
            link_process(graph, edges, call_nodes, model, job);
    }
    for (uint32_t id = 0; id < model->lowering->conditions->len; id++)
        link_all(edges, condition_at(model, id)->reads, graph->first_condition + id);
    return edges;
}

static void sort_edges(Influence *graph, const GArray *edges, Direction direction) {
    uint32_t *starts = graph->starts[direction] = g_new0(uint32_t, graph->count + 1);
    graph->neighbours[direction] = g_new(uint32_t, edges->len + 1);
    for (guint i = 0; i < edges->len; i++)
        starts[g_array_index(edges, Edge, i).ends[!direction]]++;
    for (uint32_t node = 0; node < graph->count; node++)
        starts[node + 1] += starts[node];
    for (guint i = edges->len; i-- > 0;) {
        Edge edge = g_array_index(edges, Edge, i);
        graph->neighbours[direction][--starts[edge.ends[!direction]]] = edge.ends[direction];
    }
}

Influence influence_new(const Model *model) {
    const Lowering *lowering = model->lowering;
    Influence graph = {.first_process = lowering->resources->len};
    graph.first_condition = graph.first_process + lowering->jobs->len;
    graph.count = graph.first_call = graph.first_condition + lowering->conditions->len;
    g_autoptr(GArray) edges = list_edges(&graph, model);
    sort_edges(&graph, edges, UPSTREAM);
    sort_edges(&graph, edges, DOWNSTREAM);
    graph.marks = g_new0(uint8_t, graph.count);
    return graph;
}

void influence_free(Influence *graph) {
    for (Direction direction = UPSTREAM; direction <= DOWNSTREAM; direction++) {
        g_free(graph->starts[direction]);
        g_free(graph->neighbours[direction]);
    }
    g_free(graph->marks);
}

void influence_spread(Influence *graph, uint8_t mark, Direction direction) {
    g_autofree uint32_t *found = g_new(uint32_t, graph->count);
    uint32_t count = 0;
    for (uint32_t node = 0; node < graph->count; node++)
        if (graph->marks[node] & mark)
            found[count++] = node;
    while (count) {
        Ids next = influence_next(graph, found[--count], direction);
        for (uint32_t i = 0; i < next.count; i++) {
            if (!(graph->marks[next.items[i]] & mark))
                found[count++] = next.items[i];
            graph->marks[next.items[i]] |= mark;
        }
    }
}
