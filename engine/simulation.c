#include "engine/simulation.h"

#include <math.h>

#include "base/compiler.h"
#include "engine/overrides.h"
#include "engine/takeover/move.h"
#include "kernel/draws.h"
#include "model/workspace.h"

static Arena *arena_in(Arena **place) { return *place ? *place : (*place = arena_new()); }

static const double *arrange_uniforms(const Model *model, const double *uniforms, Arena *arena) {
    const Plan *plan = &model->plan, *first = &model->first->plan;
    double *own = ARENA_NEW(arena, double, plan->draw_count);
    for (uint32_t i = 0; i < plan->draw_count; i++) {
        uint32_t resource = model_whole_id(model, plan->draws[i].resource);
        uint32_t place = resource < first->named_count ? draws_find(first, resource, plan->draws[i].site) : NO_ID;
        own[i] = place == NO_ID ? NAN : uniforms[place];
    }
    return own;
}

/* The options as the present structure's run takes them. */
static RunOptions fit_options(Simulation *simulation) {
    const Structure *structure = simulation->model->structure;
    RunOptions options = simulation->options;
    Arena *arena = arena_in(&simulation->run_arena);
    Answer *answers = ARENA_NEW(arena, Answer, options.answer_count);
    size_t count = 0;
    for (size_t i = 0; i < options.answer_count; i++) {
        Answer answer = options.answers[i];
        answer.resource = structure->own_ids[answer.resource];
        if (answer.resource == NO_ID || !simulation->model->plan.resources[answer.resource].answerable)
            continue;
        answer.value = structure_from_whole(structure, answer.resource, answer.value);
        answers[count++] = answer;
    }
    options.answers = answers;
    options.answer_count = count;
    options.parameters = options.parameters ? options.parameters + structure->first_derived : NULL;
    options.uniforms = options.uniforms ? arrange_uniforms(simulation->model, options.uniforms, arena) : NULL;
    return options;
}

static void open_run(Simulation *simulation, RunOptions options, const ExecutionLimits *limits) {
    const Model *model = simulation->model;
    Workspace *workspace = simulation->workspace = workspace_take(model);
    if (!workspace->shortcuts)
        workspace->shortcuts = shortcuts_new(&model->plan, (NativeCompiler){.load = compiler_load_source});
    options.shortcuts = workspace->shortcuts;
    options.workspace = workspace;
    simulation->run = run_new(&model->plan, &options);
    workspace->journal = simulation->journal;
    if (limits)
        workspace->watchdog = (Watchdog){*limits, .executions = &run_monitor(simulation->run)->executions};
    if (model->structure)
        run_set_guards(simulation->run, model->structure->guards, model->structure->guard_count);
}

static void close_run(Simulation *simulation) {
    run_free(simulation->run);
    workspace_give_back(simulation->workspace);
    g_clear_pointer(&simulation->run_arena, arena_free);
}

static void keep_options(Simulation *simulation, const RunOptions *options, const ExecutionLimits *limits) {
    const Structures *all = simulation->model->structure->all;
    const Structure *last = &all->items[all->count - 1];
    Arena *arena = arena_in(&simulation->arena);
    RunOptions *own = &simulation->options;
    *own = *options;
    if (own->answer_count)
        own->answers = arena_copy(arena, own->answers, own->answer_count * sizeof(Answer));
    if (own->parameters)
        own->parameters = arena_copy(arena, own->parameters,
                                     (last->first_derived + last->model->plan.derived_count) * sizeof(double));
    if (own->uniforms)
        own->uniforms = arena_copy(arena, own->uniforms, all->items->model->plan.draw_count * sizeof(double));
    simulation->limits = limits ? arena_copy(arena, limits, sizeof *limits) : NULL;
    simulation->whole_rows = ARENA_NEW(arena, Row, all->whole.named_count);
}

Simulation *simulation_new(const Model *model, const RunOptions *options, const ExecutionLimits *limits) {
    Simulation *simulation = g_new(Simulation, 1);
    *simulation = (Simulation){model, .journal = journal_new()};
    if (model->structure)
        keep_options(simulation, options, limits);
    open_run(simulation, model->structure ? fit_options(simulation) : *options, limits);
    return simulation;
}

void simulation_free(Simulation *simulation) {
    if (!simulation)
        return;
    close_run(simulation);
    journal_free(simulation->journal);
    g_clear_pointer(&simulation->arena, arena_free);
    g_free(simulation);
}

void simulation_override(Simulation *simulation, const char *const *overrides) {
    if (!overrides || !*overrides)
        return;
    size_t count;
    const RunOverride *items =
        overrides_bind((Model *)simulation->model, overrides, arena_in(&simulation->run_arena), &count);
    run_set_overrides(simulation->run, items, count);
    simulation->overrides = overrides;
}

/* The word that a category of another structure would have if the run moved there now. */
static uint32_t word_in(const Simulation *simulation, const Structure *other, uint32_t category) {
    const Structure *own = simulation->model->structure;
    uint32_t id = own->own_ids[other->resources[category].id];
    return (uint32_t)(id == NO_ID
                          ? other->model->plan.resources[category].initial
                          : structure_from_whole(other, category,
                                                 structure_to_whole(own, id, run_read(simulation->run, id).value)));
}

/* Each step gives one category its way, and may bring in choices that lie within the new alternative. */
static const Structure *find_wanted(const Simulation *simulation) {
    const Structure *at = simulation->model->structure;
    for (uint32_t steps = 0, guard = 0; guard < at->guard_count && steps <= at->all->count;) {
        uint32_t word = word_in(simulation, at, at->guards[guard].resource);
        if (word == at->guards[guard].value) {
            guard++;
        } else {
            at = &at->all->items[at->next[guard][word]];
            guard = 0;
            steps++;
        }
    }
    return at;
}

bool simulation_change(Simulation *simulation) {
    if (!run_breaks_guard(simulation->run))
        return false;
    Simulation old = *simulation;
    Shift shift = {run_time(old.run), old.model->structure, find_wanted(simulation)};
    simulation->model = shift.to->model;
    simulation->run_arena = NULL;
    open_run(simulation, fit_options(simulation), simulation->limits);
    simulation_override(simulation, simulation->overrides);
    if (!move_state(old.model, old.run, shift.to->model, simulation->run) && run_failure(old.run)) {
        close_run(simulation);
        *simulation = old;
        return false;
    }
    run_pass_tracer(old.run, simulation->run);
    close_run(&old);
    if (!simulation->shifts)
        simulation->shifts = arena_array(simulation->arena, sizeof(Shift));
    g_array_append_val(simulation->shifts, shift);
    if (simulation->changed)
        simulation->changed(simulation->options.host.context);
    return true;
}

/* It does not yield between a change and its instant, so a snapshot at that time is always of the old structure. */
RunStatus simulation_advance(Simulation *simulation, Time until) {
    if (!simulation->model->structure)
        return run_advance(simulation->run, until);
    for (;;) {
        Time now = run_time(simulation->run);
        if (now < until)
            simulation_change(simulation);
        bool is_at_change = simulation->shifts && simulation->shifts->len &&
                            g_array_index(simulation->shifts, Shift, simulation->shifts->len - 1).time == now;
        RunStatus status = run_advance(simulation->run, until);
        if (status == RUN_YIELDED && is_at_change && run_time(simulation->run) == now) {
            while ((status = run_advance(simulation->run, now + 1)) == RUN_YIELDED)
                continue;
            run_monitor(simulation->run)->attention = true;
        }
        if (status != RUN_REACHED || run_time(simulation->run) >= until)
            return status;
    }
}

const Row *simulation_whole_rows(Simulation *simulation, const Row *rows, size_t *count) {
    const Structure *structure = simulation->model->structure;
    if (!structure)
        return rows;
    size_t kept = 0;
    for (const Row *row = rows; row < rows + *count; row++)
        if (row->resource < simulation->model->plan.named_count)
            simulation->whole_rows[kept++] =
                (Row){structure->resources[row->resource].id, structure_to_whole(structure, row->resource, row->value)};
    *count = kept;
    return simulation->whole_rows;
}

bool simulation_was_interrupted(const Simulation *simulation) {
    return simulation->workspace->watchdog.verdict == WATCHDOG_INTERRUPTED;
}
