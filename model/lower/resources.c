#include "model/lower/resources.h"

#include "model/data/bind_series.h"
#include "model/formula/constants.h"
#include "model/formula/emitter.h"
#include "model/formula/ids.h"

static int compare_paths(const void *a, const void *b) {
    return path_compare_arrays((*(const Variable *const *)a)->path, (*(const Variable *const *)b)->path);
}

static int compare_whole_paths(const void *a, const void *b, void *model) {
    return path_compare(resource_at(model, *(const uint32_t *)a)->path, resource_at(model, *(const uint32_t *)b)->path);
}

static void index_paths(Model *model) {
    uint32_t *ids = ARENA_NEW(model->arena, uint32_t, model->plan.named_count + 1);
    for (uint32_t id = 0; id < model->plan.named_count; id++)
        ids[id] = id;
    qsort_r(ids, model->plan.named_count, sizeof *ids, compare_whole_paths, model);
    model->plan.by_path = ids;
}

static void list_objects(Model *model) {
    TreeObjects tree = model->tree.objects;
    Object *objects = ARENA_NEW(model->arena, Object, tree.count);
    for (uint32_t i = 0; i < tree.count; i++) {
        const TreeObject *object = tree.items[i];
        objects[i] = (Object){object->path, object->name, object->keys->type, object->keys->about,
                              object->parent ? object->parent->index : NO_ID};
    }
    const Node *name = node_get(model->tree.root, "name");
    model->plan.name = name ? node_text(model->diagnostics, name, "'name'") : NULL;
    model->plan.about = about_of(model->tree.root);
    model->plan.objects = objects;
    model->plan.object_count = tree.count;
}

void resources_list(Model *model) {
    Lowering *lowering = model->lowering;
    list_objects(model);
    for (uint32_t i = 0; i < model->tree.objects.count; i++) {
        TreeObject *object = model->tree.objects.items[i];
        for (uint32_t m = 0; m < object->resources.count; m++) {
            Variable *variable = variable_of(model, object, &object->resources.items[m]);
            names_link(model, variable);
            if (!variable->spec->alias)
                g_ptr_array_add(lowering->variables, variable);
        }
    }
    g_ptr_array_sort(lowering->variables, compare_paths);
    model->plan.named_count = lowering->variables->len;
    g_array_set_size(lowering->resources, lowering->variables->len);
    for (uint32_t id = 0; id < lowering->variables->len; id++) {
        Variable *variable = g_ptr_array_index(lowering->variables, id);
        const Quantity *quantity = variable->quantity ? variable->quantity : lowering->flag;
        variable->id = id;
        *resource_at(model, id) = (Resource){.object = variable->object->index,
                                             .flow = NO_ID,
                                             .initial = NAN,
                                             .low = -INFINITY,
                                             .high = INFINITY,
                                             .details = &NO_RESOURCE_DETAILS,
                                             .type = &quantity->type,
                                             .path = variable->path,
                                             .about = variable->spec->about,
                                             .where = variable->member->where};
    }
    if (model->tree.dimensions)
        index_paths(model);
}

uint32_t resource_add_flow(Model *model, uint32_t stock, uint32_t process, const char *term) {
    const Resource *of = resource_at(model, stock);
    Resource flow = {SUPPLY_FLOW,
                     .recorded = *term != '\0',
                     .object = of->object,
                     .flow = stock,
                     .initial = NAN,
                     .low = -INFINITY,
                     .high = INFINITY,
                     .type = of->type,
                     .path = term,
                     .where = of->where,
                     .details = &NO_RESOURCE_DETAILS};
    ids_add(model, &flow.producers, process);
    g_array_append_val(model->lowering->resources, flow);
    return model->lowering->resources->len - 1;
}

static bool is_timed(const ProcessDraft *job) { return job->process->trigger <= TRIGGER_AT; }

static void refuse_producer(Model *model, const ProcessDraft *job, const Variable *variable, const char *why) {
    diagnostics_error(model->diagnostics, job->process->where, "process '%s' cannot write '%s', %s", job->process->path,
                      variable->path, why);
}

static void add_producer(Model *model, const ProcessDraft *job, const Target *target) {
    const Variable *variable = target->variable->target;
    const ResourceSpec *spec = variable->spec;
    Ids *producers = &resource_at(model, variable->id)->producers;
    if (spec->value || spec->rate) {
        refuse_producer(model, job, variable,
                        spec->value ? "which is a constant" : "which is a stock: only its 'rate' changes it");
    } else if (spec->shared && job->process->trigger == TRIGGER_ON_DEMAND) {
        refuse_producer(model, job, variable, "since an on-demand process may not write shared resources");
    } else if (!spec->shared && job->process->trigger == TRIGGER_TRACK) {
        diagnostics_error(model->diagnostics, target->node->where,
                          "a track writes only shared resources and its locals, and '%s' is not shared",
                          variable->path);
        diagnostics_hint(model->diagnostics, "give it 'shared: true' and an 'initial'");
    } else if (spec->data && job->process->trigger != TRIGGER_ON_DEMAND) {
        refuse_producer(model, job, variable, "which has 'data': only an on-demand process may fill its gaps");
    } else if (!producers->count || producers->items[producers->count - 1] != job->id) {
        ids_add(model, producers, job->id);
    }
}

static void list_producers(Model *model) {
    for (uint32_t id = 0; id < model->lowering->jobs->len; id++) {
        const ProcessDraft *job = job_at(model, id);
        for (uint32_t s = 0; s < job->process->step_count; s++)
            for (uint32_t t = 0; t < job->drafts[s].target_count; t++)
                if (job->drafts[s].targets[t].variable)
                    add_producer(model, job, &job->drafts[s].targets[t]);
        if (job->stock) {
            uint32_t flow = resource_add_flow(model, job->shorthand->id, id, "");
            resource_at(model, job->shorthand->id)->flow = flow;
            if (!job->bad)
                ids_add(model, &clock_at(model, job->process->clock)->stocks, job->shorthand->id);
        }
    }
}

static uint32_t output_count(const ProcessDraft *job) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < job->drafts->target_count; i++)
        count += job->drafts->targets[i].variable != NULL;
    return count;
}

static int compare_beginnings(const void *a, const void *b) {
    const ProcessDraft *left = *(const ProcessDraft *const *)a, *right = *(const ProcessDraft *const *)b;
    if (left->process->from != right->process->from)
        return left->process->from < right->process->from ? -1 : 1;
    return left->id < right->id ? -1 : 1;
}

static void check_producers(Model *model, const Resource *resource) {
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    for (uint32_t i = 0; i < resource->producers.count; i++)
        if (!job_at(model, resource->producers.items[i])->bad)
            g_ptr_array_add(jobs, job_at(model, resource->producers.items[i]));
    g_ptr_array_sort(jobs, compare_beginnings);
    for (guint i = 1; i < jobs->len; i++) {
        const ProcessDraft *a = g_ptr_array_index(jobs, i - 1), *b = g_ptr_array_index(jobs, i);
        const char *advice = "several processes may write one resource only if it is shared, if they take turns by "
                             "'from' and 'to', or if all are on demand";
        if (is_timed(a) && is_timed(b))
            advice = a->process->to > b->process->from ? "their periods overlap: end one with 'to' where the other "
                                                         "begins with 'from', or make the resource shared"
                                                       : NULL;
        else if (a->process->trigger == TRIGGER_ON_DEMAND && b->process->trigger == TRIGGER_ON_DEMAND)
            advice = output_count(a) > 1 || output_count(b) > 1
                         ? "on-demand processes that stand in for each other must each have this one output"
                         : NULL;
        if (advice) {
            diagnostics_error(model->diagnostics, b->process->where, "both '%s' and '%s' write '%s'", a->process->path,
                              b->process->path, resource->path);
            diagnostics_hint(model->diagnostics, "%s", advice);
        }
    }
}

static bool is_side_result(const ProcessDraft *job, const Variable *variable) {
    for (uint32_t i = 0; i < job->drafts->target_count; i++)
        if (job->drafts->targets[i].variable && job->drafts->targets[i].variable->target == variable)
            return job->drafts->targets[i].side;
    return false;
}

/* Whether a value that processes write can be missing when it is needed. */
static bool can_be_missing(const Model *model, const Resource *resource, const Variable *variable) {
    for (uint32_t i = 0; i < resource->producers.count; i++) {
        const ProcessDraft *job = job_at(model, resource->producers.items[i]);
        const Process *process = job->process;
        bool starts_early =
            (process->trigger == TRIGGER_EVERY || process->trigger == TRIGGER_WAIT) && process->from < process->to;
        if (process->to != TIME_NEVER || (isnan(resource->initial) && (!starts_early || is_side_result(job, variable))))
            return true;
    }
    return false;
}

static bool read_validity(Model *model, const Variable *variable, Duration *valid) {
    const Node *node = variable->spec->valid;
    return constant_duration(model, variable->object, node, "'valid'", valid) &&
           (valid->months > 0 || valid->micros > 0 ||
            diagnostics_error(model->diagnostics, node->where, "'valid' must be positive, or 'forever'"));
}

static void supply_lasting(Model *model, Resource *resource, const Variable *variable) {
    const ResourceSpec *spec = variable->spec;
    Duration valid = {0};
    if (spec->valid && g_strcmp0(spec->valid->text, "forever") == 0)
        valid.micros = TIME_NEVER;
    else if (spec->valid && !read_validity(model, variable, &valid))
        valid = (Duration){TIME_NEVER, 0};
    resource->supply = SUPPLY_LASTING;
    resource->answerable = true;
    resource->answers_last = spec->ask && !spec->valid && !spec->data;
    resource_details(model, resource)->lasts =
        spec->valid ? valid : (Duration){resource->producers.count && !spec->data ? 1 : TIME_NEVER, 0};
}

/* After the ranges, which tell a value such as -999 from a code for no value. */
static void supply_data(Model *model, Resource *resource, const Variable *variable) {
    const ResourceSpec *spec = variable->spec;
    const Node *shift_node = node_get(spec->data, "shift");
    Duration shift = {0};
    if (shift_node && !constant_duration(model, variable->object, shift_node, "'shift'", &shift))
        return;
    ResourceDetails *details = resource_details(model, resource);
    details->series =
        bind_data(model, variable->object, spec->data, resource, spec->valid ? details->lasts : (Duration){0}, shift,
                  resource->producers.count || spec->ask);
    if (details->series)
        details->lasts = details->series->lasts;
}

static void supply(Model *model, Resource *resource, Variable *variable) {
    const ResourceSpec *spec = variable->spec;
    bool valued = variable_evaluate(model, variable);
    resource->initial = valued ? variable->value : 0;
    resource->derivation = variable->drawn ? 0 : variable->derivation;
    if (spec->ask)
        resource_details(model, resource)->ask = node_text(model->diagnostics, spec->ask, "'ask'");
    Trigger trigger =
        resource->producers.count ? job_at(model, resource->producers.items[0])->process->trigger : TRIGGER_ON_DEMAND;
    if (resource->producers.count > 1 && !spec->shared)
        check_producers(model, resource);
    if (variable_is_constant(variable)) {
        resource->supply = SUPPLY_CONSTANT;
    } else if (spec->rate || spec->shared) {
        resource->supply = spec->rate ? SUPPLY_STOCK : SUPPLY_SHARED;
        if (isnan(resource->initial))
            diagnostics_error(model->diagnostics, resource->where, "'%s' is %s, so it needs an 'initial'",
                              resource->path, spec->rate ? "a stock" : "shared");
    } else if (trigger == TRIGGER_ON_DEMAND) {
        supply_lasting(model, resource, variable);
    } else {
        resource->supply = trigger == TRIGGER_WHEN ? SUPPLY_WHEN : SUPPLY_TIMED;
        resource->answerable = can_be_missing(model, resource, variable);
        if (spec->valid)
            diagnostics_error(model->diagnostics, spec->valid->where,
                              "'valid' is for data, answers and on-demand values; '%s' holds until it is next written",
                              resource->path);
    }
}

/* An alias's range narrows that of the resource that it names. */
static void read_range(Model *model, const Variable *named) {
    const Node *range = named->spec->range;
    Resource *resource = resource_at(model, named->target->id);
    if (range->kind != NODE_LIST || range->count != 2) {
        diagnostics_error(model->diagnostics, range->where, "'range' is [LOW, HIGH], with null for an open end");
        return;
    }
    if (resource->type->kind != VALUE_NUMBER && resource->type->kind != VALUE_DATE) {
        diagnostics_error(model->diagnostics, range->where, "only numbers and dates have a 'range'");
        return;
    }
    double ends[] = {-INFINITY, INFINITY};
    for (int i = 0; i < 2; i++) {
        const Term *end = node_is_null(range->items[i])
                              ? NULL
                              : constant_read(model, named->object, range->items[i], "'range'", named->quantity);
        end = term_to(model, end, term_type_of(named->target->quantity));
        ends[i] = term_is_constant(end) ? end->operand.number : ends[i];
    }
    if (ends[0] > ends[1]) {
        diagnostics_error(model->diagnostics, range->where, "the low end of 'range' is above its high end");
        return;
    }
    if ((ends[0] > resource->low || ends[1] < resource->high) && resource->details->range_about != named->spec->about)
        resource_details(model, resource)->range_about = named->spec->about;
    resource->low = MAX(resource->low, ends[0]);
    resource->high = MIN(resource->high, ends[1]);
    const Variable *variable = named->target;
    Derived number = {variable->value, variable->derivation};
    if (variable->valuing != VARIABLE_KNOWN || variable->drawn || variable->late ||
        !(derived_compare(model, number, OP_LESS, ends[0]) || derived_compare(model, number, OP_GREATER, ends[1])))
        return;
    resource_details(model, resource)->range_about = NULL; /* the hint gives it */
    char *fault = range_fault(resource, variable->value);
    const Node *value = variable_value_node(variable);
    diagnostics_error(model->diagnostics, value->where.file ? value->where : range->where, "%s", fault);
    if (named->spec->about)
        diagnostics_hint(model->diagnostics, "%s: %s", named->path, named->spec->about);
    free(fault);
}

void resources_supply(Model *model) {
    Lowering *lowering = model->lowering;
    list_producers(model);
    for (uint32_t id = 0; id < lowering->variables->len; id++) {
        Variable *variable = g_ptr_array_index(lowering->variables, id);
        if (variable->quantity)
            supply(model, resource_at(model, id), variable);
        arena_clear(lowering->scratch);
    }
    for (uint32_t i = 0; i < model->tree.objects.count; i++) {
        Members members = model->tree.objects.items[i]->resources;
        for (uint32_t m = 0; m < members.count; m++) {
            const Variable *named = members.items[m].bound;
            if (named->spec->range && named->quantity && named->target->quantity)
                read_range(model, named);
        }
        arena_clear(lowering->scratch);
    }
    for (uint32_t id = 0; id < lowering->variables->len && !lowering->time_is_bad; id++) {
        const Variable *variable = g_ptr_array_index(lowering->variables, id);
        if (variable->quantity && variable->spec->data && resource_at(model, id)->supply == SUPPLY_LASTING)
            supply_data(model, resource_at(model, id), variable);
        arena_clear(lowering->scratch);
    }
    for (guint i = 0; i < lowering->drawn->len; i++) {
        Variable *variable = g_ptr_array_index(lowering->drawn, i);
        resource_details(model, resource_at(model, variable->id))->draw = variable_draw(model, variable);
        ids_add(model, &model->plan.drawn, variable->id);
        arena_clear(lowering->scratch);
    }
}
