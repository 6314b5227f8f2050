#include "model/lower/water_parts.h"

#include "base/home.h"
#include "model/formula/constants.h"
#include "model/formula/formula.h"
#include "model/formula/ids.h"
#include "model/formula/object_steps.h"
#include "model/lower/reads.h"
#include "model/lower/sampling.h"
#include "model/lower/steps.h"
#include "model/lower/ticks.h"
#include "model/substances.h"

static bool is_of_library(const Node *node) {
    return node && node->where.file && g_str_has_prefix(node->where.file, HOME_PREFIX);
}

/* The resource of this name, or the first of its elements. */
static Variable *own(Model *model, TreeObject *object, const char *name) {
    Member *member = tree_named(object->resources, name);
    Variable *variable = member ? variable_of(model, object, member) : NULL;
    if (variable)
        names_link(model, variable);
    return variable && variable->target && variable->quantity ? variable : NULL;
}

static Members elements_of(const TreeObject *object, const char *name) {
    Member *first = tree_named(object->resources, name);
    return (Members){first, first ? (uint32_t)element_count(first->element) : 0};
}

static bool is_constant_zero(Model *model, Variable *variable) {
    return variable && variable_is_constant(variable->target) && variable_evaluate(model, variable->target) &&
           !variable->target->drawn &&
           derived_compare(model, (Derived){variable->target->value, variable->target->derivation}, OP_EQUAL, 0);
}

static void do_without_weather(Model *model, TreeObject *tank, const char *input, const char *of_weather) {
    Member *member = tree_member(tank->resources, input);
    if (!member || member->bound || !is_of_library(node_get(member->spec, "is")) ||
        names_find(model, tank, (const char *const[]){"weather", of_weather}, 2).variable ||
        !is_constant_zero(model, own(model, tank, "surface")))
        return;
    member->spec = node_pair(model->arena, "value", node_scalar(model->arena, "0 mm/d", member->where));
}

static bool needs_constant(Model *model, TreeObject *path, Member *member, const char *why) {
    Variable *variable = variable_of(model, path, member);
    names_link(model, variable);
    return !variable->target || variable_is_constant(variable->target) ||
           diagnostics_error(model->diagnostics, is_of_library(member->spec) ? path->where : member->where,
                             "the path '%s' needs a constant '%s'%s", path->path, member->name, why);
}

/* A plug knows only the mean rate along the way, which does not tell how much of a daughter was made. */
static bool has_constant_chains(Model *model, TreeObject *plug) {
    const Substances *all = model->tree.substances;
    Members rates = elements_of(plug, "decay_rate");
    for (uint32_t place = 0; all && rates.count == all->dimension->count && place < rates.count; place++) {
        const Substance *last = &all->items[place];
        for (uint32_t i = 0; last->chain_length > 1 && i < last->chain_length; i++)
            if (!needs_constant(model, plug, &rates.items[last->chain[i]],
                                " for a substance in a chain of decay, unless it has 'stages'"))
                return false;
    }
    return true;
}

static bool has_whole_stages(Model *model, TreeObject *path) {
    const Variable *stages = own(model, path, "stages");
    return !stages || !variable_evaluate(model, stages->target) ||
           stages->target->value == floor(stages->target->value) ||
           diagnostics_error(model->diagnostics, variable_value_node(stages->target)->where,
                             "the 'stages' of '%s' must be a whole number, not %g", path->path, stages->target->value);
}

/* Nothing would tell how far such water has come. */
static bool starts_empty(Model *model, TreeObject *path, const char *stock) {
    Members members = elements_of(path, stock);
    for (Member *member = members.items; member < members.items + members.count; member++) {
        const Node *initial = member->setting ? member->setting : node_get(member->spec, "initial");
        if (initial && g_strcmp0(initial->text, "0") != 0)
            return diagnostics_error(model->diagnostics, initial->where,
                                     "a path starts empty, so the '%s' of '%s' cannot be given", stock, path->path);
    }
    return true;
}

static bool check_path(Model *model, TreeObject *path) {
    return has_whole_stages(model, path) && starts_empty(model, path, "volume") && starts_empty(model, path, "mass") &&
           needs_constant(model, path, tree_named(path->resources, "travel_time"), "") &&
           (!is_constant_zero(model, own(model, path, "stages")) || has_constant_chains(model, path));
}

static bool is_measured_in(Model *model, const Variable *variable, const char *unit) {
    g_autofree char *why = NULL;
    return variable && variable->quantity->unit &&
           unit_same_dimension(variable->quantity->unit, unit_parse(model->units, unit, &why));
}

/* An object of the user's own that feeds a part. */
static bool check_feeder(Model *model, TreeObject *feeder) {
    const Dimension *substance = tree_dimension(&model->tree, DIMENSION_SUBSTANCE);
    Variable *water = own(model, feeder, "outflow"), *load = own(model, feeder, "outflow_load");
    if (!is_measured_in(model, water, "m3/s") || water->member->element)
        return diagnostics_error(model->diagnostics, feeder->link->where,
                                 "'%s' flows to '%s', so its 'outflow' must be one flow, in a unit such as m3/s",
                                 feeder->path, feeder->link->to->path);
    const Element *element = load ? load->member->element : NULL;
    if (is_measured_in(model, load, "kg/d") &&
        (element ? element->rank == 1 && element->over[0] == substance : !substance || is_constant_zero(model, load)))
        return true;
    diagnostics_error(model->diagnostics, feeder->link->where,
                      "'%s' sends its water to '%s', so it needs an 'outflow_load'%s, in a unit such as kg/d",
                      feeder->path, feeder->link->to->path, substance ? " over 'substance'" : "");
    diagnostics_hint(model->diagnostics, "for clean water, write 'outflow_load: 0 kg/d'");
    return false;
}

bool water_parts_prepare(Model *model) {
    bool sound = true;
    for (uint32_t i = 0; i < model->tree.objects.count; i++) {
        TreeObject *object = model->tree.objects.items[i];
        if (object->water == WATER_POOL) {
            do_without_weather(model, object, "rain_rate", "rain_and_melt");
            do_without_weather(model, object, "evaporation_rate", "evaporation");
        } else if (object->water == WATER_PATH) {
            sound &= check_path(model, object);
        } else if (!object->water && object->link && object->link->carries_water) {
            sound &= check_feeder(model, object);
        }
    }
    return sound;
}

static void check_target(Model *model, const TreeObject *object) {
    const TreeObject *target = object->link->to;
    if (target->water || target->reads_upstream)
        return;
    diagnostics_error(model->diagnostics, object->link->where, "'%s' flows to %s%s%s, which takes no water",
                      object->path, target->parent ? "'" : "the root", target->path, target->parent ? "'" : "");
    diagnostics_hint(model->diagnostics,
                     "link it to a tank, pool, reach, treatment or path, or to an object that reads its 'upstream'. "
                     "With no link, the water leaves the site");
}

/* A link to a part that brings no water has lost it, as when a source lacks its `type`, unless the part's own formulas
 * follow the link. */
static void check_dry_link(Model *model, const TreeObject *object) {
    const TreeObject *part = object->link->to;
    if (!part->water)
        return;
    if (part->reads_upstream) {
        diagnostics_warning(model->diagnostics, object->link->where,
                            "'%s' has no 'outflow', so its link brings no water to '%s'", object->path, part->path);
        return;
    }
    diagnostics_error(model->diagnostics, object->link->where, "'%s' has no 'outflow', so no water would reach '%s'",
                      object->path, part->path);
    diagnostics_hint(model->diagnostics, "give it a 'type' such as 'source', or an 'outflow' and an 'outflow_load'. "
                                         "If it sends no water, write 'outflow: 0 m3/s' and 'outflow_load: 0 kg/d'");
}

/* The feeder of the part whose flow or load this is, or NULL. */
static const TreeObject *feeder_behind(Model *model, const TreeObject *part, const Variable *read) {
    const TreeObject *object = read->object, *bed = tree_child(object, "bed");
    if (!is_measured_in(model, read, "m3/s") && !is_measured_in(model, read, "kg/d"))
        return NULL;
    if (bed && water_feeds(bed, part) && g_str_has_prefix(member_stem(read->member), "seepage"))
        return bed;
    return water_feeds(object, part) ? object : NULL;
}

static void add_inputs(Model *model, Variable *variable, GHashTable *seen, GPtrArray *waiting) {
    FormulaContext work;
    work_open(&work, model, NULL);
    if (variable->spec->value && !variable->member->setting)
        formula_read(&work, variable->object, variable->spec->value, &variable->quantity->type);
    Ids producers = resource_at(model, variable->id)->producers;
    for (uint32_t i = 0; i < producers.count; i++) {
        const ProcessDraft *job = job_at(model, producers.items[i]);
        if (!is_of_library(job->drafts->executor))
            g_array_append_vals(work.reads, job->process->steps->reads.items, job->process->steps->reads.count);
    }
    for (guint i = 0; i < work.reads->len; i++) {
        Variable *read = model->lowering->variables->pdata[g_array_index(work.reads, uint32_t, i)];
        if (g_hash_table_add(seen, read))
            g_ptr_array_add(waiting, read);
    }
    work_close(&work);
    arena_clear(model->lowering->scratch);
}

/* Follows the user's formulas back from an input, as far as the flows of other parts. */
static bool check_input(Model *model, const TreeObject *part, const Member *input, GHashTable *seen) {
    if (node_as_written(input->spec) || is_of_library(input->spec))
        return true;
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_ptr_array_add(waiting, ((Variable *)input->bound)->target);
    for (guint next = 0; next < waiting->len; next++) {
        Variable *read = waiting->pdata[next];
        const TreeObject *feeder = feeder_behind(model, part, read);
        if (feeder) {
            diagnostics_error(model->diagnostics, input->where,
                              "'%s' of '%s' reads '%s', but '%s' is already linked to it", member_stem(input),
                              part->path, read->path, feeder->path);
            diagnostics_hint(model->diagnostics, "the link brings the water and its load, so leave '%s' out",
                             member_stem(input));
            return false;
        }
        add_inputs(model, read, seen, waiting);
    }
    return true;
}

static bool reads(const Model *model, const Variable *reader, const Variable *wanted) {
    const Resource *resource = resource_at(model, reader->id);
    Ids producers = (resource->supply == SUPPLY_STOCK ? resource_at(model, resource->flow) : resource)->producers;
    Ids all = producers.count ? job_at(model, producers.items[0])->process->steps->reads : (Ids){0};
    for (uint32_t i = 0; i < all.count; i++)
        if (all.items[i] == wanted->id)
            return true;
    return false;
}

/* What a link brings is lost if an object replaces the formulas that take it in. */
static void check_intake(Model *model, TreeObject *part, const char *taker, const char *brought) {
    const Variable *reader = own(model, part, taker), *received = own(model, part, brought);
    if (received->spec->executor && is_of_library(received->spec->executor) && reads(model, reader->target, received))
        return;
    bool is_replaced = !is_of_library(received->spec->executor);
    diagnostics_error(model->diagnostics, (is_replaced ? received : reader)->member->where,
                      is_replaced ? "links feed '%s', so its '%s' cannot be given%s"
                                  : "links feed '%s', but '%s' is left out of its '%s'",
                      part->path, brought, is_replaced ? "" : taker);
}

static bool is_fed(const TreeObject *part) {
    for (uint32_t i = 0; water_is_taken_by(part) && i < part->upstream.count; i++)
        if (water_feeds(part->upstream.items[i], part))
            return true;
    return false;
}

static void check_fed_part(Model *model, TreeObject *part) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Members loads = elements_of(part, "inflow_load");
    bool sound = check_input(model, part, tree_named(part->resources, "inflow"), seen);
    for (uint32_t i = 0; sound && i < loads.count; i++)
        sound = check_input(model, part, &loads.items[i], seen);
    bool holds_water = part->water != WATER_TREATMENT;
    check_intake(model, part, holds_water ? "volume" : "outflow", "received");
    check_intake(model, part, holds_water ? "mass" : "outflow_load", "received_load");
}

/* An outlet takes its share of what its pool has for one step. */
static void check_outlet(Model *model, const TreeObject *outlet) {
    const TreeObject *pool = outlet;
    while (pool && pool->water != WATER_POOL)
        pool = pool->parent;
    if (!pool)
        return;
    Duration own_step = object_step(model, outlet), step = object_step(model, pool);
    if (own_step.micros == step.micros && own_step.months == step.months)
        return;
    diagnostics_error(model->diagnostics, outlet->where, "the outlet '%s' has another 'step' than its pool",
                      outlet->path);
    diagnostics_hint(model->diagnostics, "write 'step' on '%s'", pool->path);
}

static void ask_of_link(Model *model, TreeObject *feeder, GArray *questions) {
    TreeObject *part = feeder->link->to;
    const Resource *stock =
        resource_at(model, own(model, part, part->water == WATER_TREATMENT ? "sludge" : "volume")->target->id);
    if (stock->supply != SUPPLY_STOCK)
        return;
    SampleQuestion question = {job_at(model, resource_at(model, stock->flow)->producers.items[0])->process->clock,
                               own(model, feeder, "outflow")->target->id, &feeder->link->is_late};
    g_array_append_val(questions, question);
    Members loads = elements_of(feeder, "outflow_load");
    for (uint32_t i = 0; i < loads.count; i++) {
        question.resource = ((const Variable *)loads.items[i].bound)->target->id;
        g_array_append_val(questions, question);
    }
}

/* The clock of the process that gives the resource, if it is one with a period in days or less; or NO_ID. */
static uint32_t clock_behind(const Model *model, const Variable *variable) {
    Ids producers = resource_at(model, variable->target->id)->producers;
    const ProcessDraft *job = producers.count == 1 ? job_at(model, producers.items[0]) : NULL;
    return job && job_period(model, job).micros ? job->process->clock : NO_ID;
}

/* The fastest clock of the part's late links, if it has all the ticks of the part's own too; or NO_ID. */
static uint32_t clock_of_links(Model *model, TreeObject *part) {
    uint32_t usual = clock_behind(model, own(model, part, "received")), fastest = usual;
    for (uint32_t i = 0; usual != NO_ID && i < part->upstream.count; i++) {
        TreeObject *feeder = part->upstream.items[i];
        uint32_t clock = water_feeds(feeder, part) && feeder->link->is_late
                             ? clock_behind(model, own(model, feeder, "outflow"))
                             : NO_ID;
        if (clock != NO_ID && clock_at(model, clock)->period.micros < clock_at(model, fastest)->period.micros &&
            clock_at(model, clock)->from == model->plan.start && clock_at(model, clock)->to == TIME_NEVER)
            fastest = clock;
    }
    return fastest != usual && ticks_cover_clock(model, clock_at(model, fastest), clock_at(model, usual)) ? fastest
                                                                                                          : NO_ID;
}

static void move_to_clock(Model *model, Members members, bool are_resources, uint32_t clock) {
    for (uint32_t i = 0; i < members.count; i++) {
        const Variable *variable = are_resources ? members.items[i].bound : NULL;
        Ids producers = variable && variable->spec->executor ? resource_at(model, variable->id)->producers : (Ids){0};
        ProcessDraft *job = !variable         ? members.items[i].bound
                            : producers.count ? job_at(model, producers.items[0])
                                              : NULL;
        if (job && job_is_plain(job) && is_of_library(job->drafts->executor))
            job->process->clock = clock;
    }
}

/* A formula that adds up faster links would follow them as a condition does. On their clock it gives the same values,
 * and runs on a tape. If anything still changes between those ticks, it follows that as well. */
static bool join_clock_of_links(Model *model, TreeObject *part) {
    uint32_t clock = is_fed(part) ? clock_of_links(model, part) : NO_ID;
    if (clock == NO_ID)
        return false;
    move_to_clock(model, elements_of(part, "received"), true, clock);
    move_to_clock(model, elements_of(part, "received_load"), true, clock);
    if (part->water == WATER_TREATMENT) {
        move_to_clock(model, elements_of(part, "outflow"), true, clock);
        move_to_clock(model, part->processes, false, clock);
    }
    return true;
}

static void join_clocks(Model *model, TreeObjects all) {
    bool any = false;
    for (int plants = 1; plants >= 0; plants--)
        for (uint32_t i = 0; i < all.count; i++)
            any |= (all.items[i]->water == WATER_TREATMENT) == plants && join_clock_of_links(model, all.items[i]);
    for (uint32_t clock = 0; any && clock < model->lowering->clocks->len; clock++)
        clock_at(model, clock)->members = (Ids){0};
    for (uint32_t id = 0; any && id < model->lowering->jobs->len; id++)
        if (job_at(model, id)->process->clock != NO_ID)
            ids_add(model, &clock_at(model, job_at(model, id)->process->clock)->members, id);
}

static void compile_again(Model *model, const TreeObject *object) {
    for (uint32_t i = 0; object && i < object->processes.count; i++) {
        ProcessDraft *job = object->processes.items[i].bound;
        if (job->process->step_count == 1 && job->process->trigger == TRIGGER_EVERY && job->drafts->has_formulas &&
            is_of_library(job->drafts->executor))
            steps_compile_job(model, job);
    }
}

static bool has_late_link(const TreeObject *part) {
    for (uint32_t i = 0; i < part->upstream.count; i++)
        if (water_feeds(part->upstream.items[i], part) && part->upstream.items[i]->link->is_late)
            return true;
    return false;
}

void water_parts_finish(Model *model) {
    TreeObjects all = model->tree.objects;
    g_autoptr(GArray) questions = g_array_new(false, false, sizeof(SampleQuestion));
    for (uint32_t i = 0; i < all.count; i++) {
        TreeObject *object = all.items[i];
        if (is_fed(object))
            check_fed_part(model, object);
        if (object->water == WATER_OUTLET)
            check_outlet(model, object);
        if (object->link && !object->link->carries_water)
            check_dry_link(model, object);
        if (!object->link || !object->link->carries_water)
            continue;
        check_target(model, object);
        if (water_is_taken_by(object->link->to))
            ask_of_link(model, object, questions);
    }
    sampling_answer(model, questions);
    model->tree.is_compiled = true;
    for (uint32_t i = 0; i < all.count; i++) {
        if (water_is_taken_by(all.items[i]) && has_late_link(all.items[i]))
            compile_again(model, all.items[i]);
        if (all.items[i]->water == WATER_POOL)
            compile_again(model, tree_child(all.items[i], "outlets"));
    }
    join_clocks(model, all);
}
