#include "model/lower/initials.h"

#include "model/formula/constants.h"
#include "model/formula/emitter.h"
#include "model/formula/ids.h"
#include "model/lower/calls.h"

enum { MOST_NAMES = 20 };

static LateInitial compile(Model *model, const Variable *variable) {
    const Node *node = variable_value_node(variable);
    FormulaContext work;
    work_open(&work, model, NULL);
    work.draw_context = DRAW_IN_CONSTANT;
    work.owner = variable->path;
    work.as_written = node_as_written(variable->member->spec);
    const char *what = arena_printf(model->lowering->scratch, "'%s'", variable->path);
    LateInitial late = {variable->id, .part = {variable->path, node->text, node->where}};
    late.program = emitter_result(model, constant_term(&work, variable->object, node, variable->quantity, what));
    late.needs = work_needs(&work);
    late.reads = ids_from(model, work.reads);
    work_close(&work);
    arena_clear(model->lowering->scratch);
    return late;
}

void initials_compile(Model *model) {
    GArray *all = arena_array(model->arena, sizeof(LateInitial));
    for (guint id = 0; id < model->lowering->variables->len; id++) {
        const Variable *variable = g_ptr_array_index(model->lowering->variables, id);
        if (variable->late)
            g_array_append_vals(all, (LateInitial[]){compile(model, variable)}, 1);
    }
    model->plan.late_initials = (const LateInitial *)(void *)all->data;
    model->plan.late_initial_count = all->len;
}

typedef enum { VISIT_UNSEEN, VISIT_OPEN, VISIT_DONE } Visit;

/* The graph has two nodes for each resource: its `initial`, and its value at the first instant, which may take a
 * process. `next` is where this node's dependencies begin among those that wait. */
typedef struct {
    uint32_t node;
    guint next;
} OpenNode;

typedef struct {
    Model *model;
    const LateInitial **by_resource;
    uint8_t *visits;
    GArray *path, *waiting, *ordered;
} InitialSearch;

static uint32_t initial_node(uint32_t resource) { return 2 * resource; }
static uint32_t value_node(uint32_t resource) { return 2 * resource + 1; }

static void add_nodes(InitialSearch *search, Ids resources, uint32_t (*node_of)(uint32_t resource)) {
    for (uint32_t i = 0; i < resources.count; i++)
        g_array_append_vals(search->waiting, (uint32_t[]){node_of(resources.items[i])}, 1);
}

/* Whatever is named may give its `initial`, as a stock or through `prev`. */
static void add_producer(InitialSearch *search, const ProcessDraft *job) {
    add_nodes(search, job->process->steps->reads, initial_node);
    add_nodes(search, job->process->steps->needs, value_node);
    if (job->process->trigger == TRIGGER_WHEN) {
        add_nodes(search, condition_at(search->model, job->process->condition)->reads, initial_node);
        add_nodes(search, condition_at(search->model, job->process->condition)->needs, value_node);
    }
    for (guint i = 0; job->drafts->calls && i < job->drafts->calls->len; i++) {
        add_nodes(search, call_reads(g_ptr_array_index(job->drafts->calls, i)), initial_node);
        add_nodes(search, call_reads(g_ptr_array_index(job->drafts->calls, i)), value_node);
    }
}

static void open_node(InitialSearch *search, uint32_t node) {
    search->visits[node] = VISIT_OPEN;
    g_array_append_vals(search->path, &(OpenNode){node, search->waiting->len}, 1);
    const LateInitial *late = search->by_resource[node / 2];
    const Resource *resource = resource_at(search->model, node / 2);
    if (node == initial_node(node / 2) && late) {
        add_nodes(search, late->reads, initial_node);
        add_nodes(search, late->needs, value_node);
    } else if (node == value_node(node / 2) && resource->supply >= SUPPLY_TIMED) {
        for (uint32_t i = 0; i < resource->producers.count; i++)
            add_producer(search, job_at(search->model, resource->producers.items[i]));
    }
}

/* False if the loop has only processes in it, which is a cycle for another stage to judge. */
static bool report_loop(const InitialSearch *search, uint32_t node) {
    const OpenNode *path = (const OpenNode *)(void *)search->path->data;
    guint first = search->path->len - 1;
    while (path[first].node != node)
        first--;
    guint count = search->path->len - first, from = 0;
    while (from < count && path[first + from].node % 2)
        from++;
    if (from == count)
        return false;
    const LateInitial *late = search->by_resource[path[first + from].node / 2];
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < count && i <= MOST_NAMES; i++)
        g_string_append_printf(
            names, "%s -> ",
            i < MOST_NAMES ? resource_at(search->model, path[first + (from + i) % count].node / 2)->path : "...");
    diagnostics_error(search->model->diagnostics, late->part.where,
                      "the 'initial' of '%s' is worked out from itself, in a loop: %s%s", late->part.name, names->str,
                      late->part.name);
    diagnostics_hint(search->model->diagnostics, "start from something that does not depend on it, such as data");
    return true;
}

static bool search_from(InitialSearch *search, uint32_t root) {
    for (open_node(search, root); search->path->len;) {
        OpenNode top = g_array_index(search->path, OpenNode, search->path->len - 1);
        if (search->waiting->len == top.next) {
            search->visits[top.node] = VISIT_DONE;
            if (top.node % 2 == 0 && search->by_resource[top.node / 2])
                g_array_append_vals(search->ordered, search->by_resource[top.node / 2], 1);
            g_array_set_size(search->path, search->path->len - 1);
            continue;
        }
        uint32_t node = g_array_index(search->waiting, uint32_t, search->waiting->len - 1);
        g_array_set_size(search->waiting, search->waiting->len - 1);
        if (search->visits[node] == VISIT_UNSEEN)
            open_node(search, node);
        else if (search->visits[node] == VISIT_OPEN && report_loop(search, node))
            return false;
    }
    return true;
}

void initials_order(Model *model) {
    Plan *plan = &model->plan;
    if (!plan->late_initial_count)
        return;
    g_autofree const LateInitial **by_resource = g_new0(const LateInitial *, plan->named_count);
    g_autofree uint8_t *visits = g_new0(uint8_t, 2 * (size_t)plan->named_count);
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(OpenNode));
    g_autoptr(GArray) waiting = g_array_new(false, false, sizeof(uint32_t));
    InitialSearch search = {model, by_resource, visits, path, waiting, arena_array(model->arena, sizeof(LateInitial))};
    for (uint32_t i = 0; i < plan->late_initial_count; i++)
        by_resource[plan->late_initials[i].resource] = &plan->late_initials[i];
    for (uint32_t i = 0; i < plan->late_initial_count; i++) {
        uint32_t root = initial_node(plan->late_initials[i].resource);
        if (visits[root] == VISIT_UNSEEN && !search_from(&search, root))
            return;
    }
    plan->late_initials = (const LateInitial *)(void *)search.ordered->data;
}
