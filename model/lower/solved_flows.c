#include "model/lower/solved_flows.h"

#include "base/home.h"
#include "model/formula/syntax.h"
#include "model/lower/movement.h"
#include "model/lower/rate_terms.h"
#include "model/lower/reads.h"
#include "model/lower/sampling.h"
#include "model/lower/solved_samples.h"
#include "model/lower/systems.h"

enum { SIDE_GAINS = 1, SIDE_LOSES = 2, SIDE_BOTH = 3 };
enum { MOST_KINDS = 64 }; /* the dimensions beyond these share the last bit */

/* The names under which the formulas of the library's parts read what comes in. */
static const char *const TAKEN_IN[] = {"inflow",  "inflow_load",  "received", "received_load",
                                       "outflow", "outflow_load", NULL};

/* What is known of a resource that moves. */
typedef struct {
    uint64_t kinds;  /* a bit for the dimension of each adaptive stock that it moves with */
    uint32_t flow;   /* the first flow on the way to it, which may be itself; or NO_ID */
    uint8_t solved;  /* the sides on which adaptive stocks take it */
    uint8_t refused; /* the sides on which nothing may add up its rows */
    bool is_solved;  /* an adaptive stock takes it, or a flow that it comes of */
} Moving;

typedef struct {
    Model *model;
    uint8_t *moves; /* by resource */
    Moving *moving; /* likewise */
    GPtrArray *kinds;
    GArray *reads;
    GHashTable *reported; /* the keys of the flows */
    GHashTable *terms;    /* those that adaptive stocks gain or lose, as rate_terms_spell() gives them */
    GArray *samples;
} FlowCheck;

static bool is_of_library(Location where) { return where.file && g_str_has_prefix(where.file, HOME_PREFIX); }

static const Unit *unit_of(const Model *model, uint32_t id) { return quantity_of(resource_at(model, id)->type)->unit; }

static const Variable *variable_at(const Model *model, uint32_t id) { return model->lowering->variables->pdata[id]; }

static uint32_t read_at(const FlowCheck *check, guint i) { return g_array_index(check->reads, Read, i).resource; }

static uint64_t kind_of(FlowCheck *check, const Unit *unit) {
    guint kind = 0;
    while (kind < check->kinds->len && !unit_same_dimension(check->kinds->pdata[kind], unit))
        kind++;
    if (kind == check->kinds->len)
        g_ptr_array_add(check->kinds, (void *)unit);
    return UINT64_C(1) << MIN(kind, MOST_KINDS - 1);
}

static bool is_volume_or_mass(Units *units, const Unit *amount) {
    g_autofree char *why = NULL;
    return unit_same_dimension(amount, unit_parse(units, "m3", &why)) ||
           unit_same_dimension(amount, unit_parse(units, "kg", &why));
}

/* Whether it adds up to a volume, a mass, or an amount of one of these kinds. */
static bool is_flow_unit(FlowCheck *check, const Unit *unit, uint64_t kinds) {
    Units *units = check->model->units;
    const Unit *amount = unit ? unit_multiply(units, unit, unit_microsecond(units)) : NULL;
    return amount && (kind_of(check, amount) & kinds || is_volume_or_mass(units, amount));
}

/* The sides of the terms that have this name in them. */
static uint8_t sides_in(const Syntax *syntax, const char *name, uint8_t side) {
    bool has_minus = syntax->kind == SYNTAX_SUBTRACT || syntax->kind == SYNTAX_NEGATE;
    uint8_t sides = syntax->kind == SYNTAX_NAME && g_str_equal(syntax->names[syntax->name_count - 1], name) ? side : 0;
    for (uint32_t i = 0; i < syntax->count; i++)
        sides |= sides_in(syntax->arguments[i], name, has_minus && i + 1 == syntax->count ? side ^ SIDE_BOTH : side);
    return sides;
}

/* Whether the process gains or loses what it reads. Under another name, or outside a rate, it may do either. */
static uint8_t sides_of(Model *model, const ProcessDraft *job, uint32_t id) {
    const Syntax *rate = job->stock ? syntax_of(model, job->shorthand->spec->rate) : NULL;
    const char *name = member_stem(variable_at(model, id)->member);
    if (water_is_taken_by(job->object) && !job->stock && is_of_library(job->drafts->executor->where) &&
        g_strv_contains(TAKEN_IN, name))
        return SIDE_GAINS;
    uint8_t sides = rate ? sides_in(rate, name, SIDE_GAINS) : 0;
    return sides ? sides : SIDE_BOTH;
}

static bool is_adaptive(const Model *model, const ProcessDraft *job) {
    return job->stock && resource_at(model, job->shorthand->id)->solved;
}

static void note_terms(FlowCheck *check, const ProcessDraft *job) {
    g_autoptr(GPtrArray) terms = rate_terms_spell(check->model, job, check->moves);
    for (guint i = 0; i < terms->len; i++)
        g_hash_table_add(check->terms, g_strdup(terms->pdata[i]));
}

/* Whether it spells out what an adaptive stock gains or loses, as `upper / 2 d` may. */
static bool repeats_a_term(FlowCheck *check, const ProcessDraft *job) {
    g_autoptr(GPtrArray) terms = rate_terms_spell(check->model, job, check->moves);
    for (guint i = 0; i < terms->len; i++)
        if (g_hash_table_contains(check->terms, terms->pdata[i]))
            return true;
    return false;
}

/* Gives the kinds of all the adaptive stocks. One whose rate reads no stock passes on nothing that hangs on itself. */
static uint64_t mark_stocks(FlowCheck *check) {
    Model *model = check->model;
    uint64_t all = 0;
    for (uint32_t id = 0; id < model->lowering->jobs->len; id++) {
        const ProcessDraft *job = job_at(model, id);
        if (!is_adaptive(model, job))
            continue;
        uint64_t kind = kind_of(check, unit_of(model, job->shorthand->id));
        all |= kind;
        if (!unit_same_dimension(unit_of(model, job->shorthand->id), unit_one(model->units)))
            note_terms(check, job);
        job_reads(model, job, check->reads);
        for (const Read *read = (Read *)(void *)check->reads->data, *end = read + check->reads->len; read < end;
             read++) {
            if (read->kind != READ_PRESENT || !check->moves[read->resource])
                continue;
            check->moving[read->resource].solved |= sides_of(model, job, read->resource);
            if (check->moves[read->resource] & MOVES_WITH_STOCK)
                check->moving[job->shorthand->id].kinds = kind;
        }
    }
    return all;
}

static void pass_sides_back(FlowCheck *check, const ProcessDraft *job) {
    Ids outputs = job->process->steps->outputs;
    uint8_t sides = 0;
    for (uint32_t i = 0; i < outputs.count; i++)
        sides |= check->moving[outputs.items[i]].solved;
    if (sides && is_flow_unit(check, unit_of(check->model, outputs.items[0]), 0))
        note_terms(check, job);
    job_reads(check->model, job, check->reads);
    for (guint i = 0; i < check->reads->len; i++)
        check->moving[read_at(check, i)].solved |= sides;
}

static void join_moving(Moving *to, const Moving *from) {
    to->kinds |= from->kinds;
    to->flow = to->flow == NO_ID || (from->is_solved && !to->is_solved) ? from->flow : to->flow;
    to->refused |= from->refused;
    to->is_solved |= from->is_solved;
}

/* A flow of the time alone may feed stocks of both methods side by side, but may not pass from one to the other. */
static void mark_flows(FlowCheck *check, const ProcessDraft *job, uint64_t all_kinds) {
    Moving inputs = {.flow = NO_ID};
    job_reads(check->model, job, check->reads);
    for (guint i = 0; i < check->reads->len; i++)
        join_moving(&inputs, &check->moving[read_at(check, i)]);
    Ids outputs = job->process->steps->outputs;
    for (const uint32_t *id = outputs.items; id < outputs.items + outputs.count; id++) {
        Moving *moving = &check->moving[*id];
        bool of_stock = check->moves[*id] & MOVES_WITH_STOCK;
        join_moving(moving, &inputs);
        if (of_stock && !moving->solved && repeats_a_term(check, job))
            moving->solved = SIDE_BOTH;
        if (!(of_stock || (moving->solved && check->moves[*id] & GLIDES_WITH_TIME)) ||
            !is_flow_unit(check, unit_of(check->model, *id), moving->solved ? all_kinds : moving->kinds))
            continue;
        uint8_t opposite = moving->solved == SIDE_BOTH ? SIDE_BOTH : moving->solved ^ SIDE_BOTH;
        join_moving(moving, &(Moving){0, *id, 0, of_stock ? SIDE_BOTH : opposite, moving->solved != 0});
    }
}

/* False if this flow has been reported. */
static bool refuse(FlowCheck *check, Location where, const char *taker, uint32_t flow) {
    const Variable *variable = variable_at(check->model, flow);
    if (!g_hash_table_add(check->reported, (void *)variable->spec))
        return false;
    diagnostics_error(check->model->diagnostics, where,
                      "%s would see '%s' only at its ticks, but with 'method: adaptive' that changes in between, so "
                      "the amounts would not add up",
                      taker, variable->path);
    return true;
}

static void refuse_rows(FlowCheck *check, Location where, const char *taker, uint32_t flow, bool may_insist) {
    if (refuse(check, where, taker, flow))
        diagnostics_hint(check->model->diagnostics,
                         "add the flow up in a stock with 'method: adaptive', such as 'passed'; its mean over the last "
                         "step is then '(passed - prev(passed)) / dt'. Or give the flow an 'every', so that it holds "
                         "its value for all that read it%s",
                         may_insist ? ". For samples, say 'as_written: true'" : "");
}

/* The part of the library that the process belongs to, or NULL. */
static const TreeObject *part_of(const ProcessDraft *job) {
    if (!is_of_library(job->stock ? job->shorthand->spec->rate->where : job->drafts->executor->where))
        return NULL;
    const TreeObject *part = job->object;
    while (part->parent && is_of_library(part->where))
        part = part->parent;
    return part;
}

static void report_job(FlowCheck *check, const ProcessDraft *job, uint32_t flow) {
    const TreeObject *part = part_of(job);
    g_autofree char *taker = g_strdup_printf("'%s'", part ? part->path : job->process->path);
    if (part || !job->stock || is_adaptive(check->model, job))
        refuse_rows(check, part ? part->where : job->process->where, taker, flow, !part);
    else if (refuse(check, job->process->where, taker, flow))
        diagnostics_hint(check->model->diagnostics,
                         "give %s 'method: adaptive' too. For samples, say 'as_written: true'", taker);
}

static void check_job(FlowCheck *check, const ProcessDraft *job) {
    Model *model = check->model;
    bool is_solved = is_adaptive(model, job), is_euler = job->stock && !is_solved;
    uint64_t kind = is_euler ? kind_of(check, unit_of(model, job->shorthand->id)) : 0;
    bool is_sampling = false;
    job_reads(model, job, check->reads);
    for (const Read *read = (Read *)(void *)check->reads->data, *end = read + check->reads->len; read < end; read++) {
        const Moving *moving = &check->moving[read->resource];
        if (is_solved && read->kind == READ_PRESENT)
            continue;
        is_sampling |= !is_solved && check->moves[read->resource] & MOVES_WITH_STOCK;
        bool takes_flow = moving->refused && moving->refused & sides_of(model, job, read->resource);
        bool reads_amount = moving->kinds & kind && read->resource != job->shorthand->id;
        if ((takes_flow && moving->is_solved) || (reads_amount && repeats_a_term(check, job)))
            report_job(check, job, takes_flow ? moving->flow : read->resource);
    }
    if (is_sampling)
        solved_samples_of_job(model, check->moves, job, part_of(job), check->samples);
}

static void check_delay(FlowCheck *check, const Transit *transit) {
    g_autofree char *why = NULL, *taker = g_strdup_printf("'%s'", transit->part.text);
    for (const uint32_t *id = transit->inputs.items; id < transit->inputs.items + transit->inputs.count; id++) {
        const Moving *moving = &check->moving[*id];
        if ((moving->kinds || moving->refused & SIDE_GAINS) && !is_of_library(transit->part.where) &&
            is_flow_unit(check, unit_parse(check->model->units, transit->unit, &why),
                         moving->flow == NO_ID ? moving->kinds : UINT64_MAX))
            refuse_rows(check, transit->part.where, taker, moving->flow == NO_ID ? *id : moving->flow, true);
        g_clear_pointer(&why, g_free);
    }
}

static void check_program(FlowCheck *check, WindowReader reader, const Part *parts) {
    const Model *model = check->model;
    Program program = reader.program;
    solved_samples_of_windows(check->model, check->moves, reader, check->samples);
    for (uint32_t i = 0; program.shape && i < program.shape->count; i++) {
        const Instruction *at = &program.shape->instructions[i];
        if (at->operation == OP_SERVICE && at->c == SERVICE_TRANSIT)
            check_delay(check, &model->plan.transits[program.operands[at->operand].index]);
        if (at->operation != OP_SERVICE || (at->c != SERVICE_TOTAL && at->c != SERVICE_SUMMARY))
            continue;
        const Trail *trail = trail_at(model, program.operands[at->operand].index);
        const Moving *moving = &check->moving[trail->resource];
        if (trail->kind != TRAIL_TOTAL || !(moving->refused & SIDE_GAINS) || !moving->is_solved ||
            !is_flow_unit(check, unit_of(model, trail->resource),
                          moving->kinds | kind_of(check, unit_multiply(model->units, unit_of(model, moving->flow),
                                                                       unit_microsecond(model->units)))))
            continue;
        g_autofree char *taker = g_strdup_printf("'%s'", trail->text);
        if (parts || at->c != SERVICE_SUMMARY) /* a mean that is only judged or compared moves no mass */
            refuse_rows(check, parts && at->part != PROGRAM_NO_PART ? parts[at->part].where : reader.where, taker,
                        moving->flow, true);
    }
}

static bool insists(const ProcessDraft *job) {
    const Node *flag = node_get(job->spec, "as_written");
    return node_as_written(job->spec) && !is_of_library(flag->where);
}

static void check_readers(FlowCheck *check, const GArray *formulas) {
    Model *model = check->model;
    g_autofree bool *adds_rows = sampling_find_sums(model);
    for (guint i = 0; i < formulas->len; i++)
        adds_rows[g_array_index(formulas, uint32_t, i)] = false;
    for (uint32_t id = 0; id < model->lowering->jobs->len; id++) {
        const ProcessDraft *job = job_at(model, id);
        if (insists(job))
            continue;
        if (adds_rows[id])
            check_job(check, job);
        for (const Step *step = job->process->steps; step < job->process->steps + job->process->step_count; step++)
            if (!node_as_written(job->drafts[step - job->process->steps].spec))
                check_program(check, (WindowReader){step->program, job->process->where, job_period(model, job), false},
                              step->parts);
    }
    for (uint32_t id = 0; id < model->lowering->conditions->len; id++) {
        const Condition *condition = condition_at(model, id);
        const ProcessDraft *job = condition->process == NO_ID ? NULL : job_at(model, condition->process);
        if (job ? !insists(job) && !node_as_written(job->drafts[condition->step].spec)
                : !node_as_written(node_get(model->tree.root, "time")))
            check_program(check, (WindowReader){condition->program, .where = condition->part.where}, NULL);
    }
    for (const Criterion *criterion = model->criteria; criterion < model->criteria + model->criterion_count;
         criterion++)
        if (!node_as_written(node_get(node_get(model->tree.root, "criteria"), criterion->name)))
            check_program(
                check,
                (WindowReader){criterion->probe.program, criterion->probe.part.where, criterion->probe.per, true},
                NULL);
}

GArray *solved_flows_check(Model *model) {
    if (!model->plan.solving)
        return NULL;
    guint count = model->lowering->resources->len;
    g_autofree uint8_t *moves = g_new(uint8_t, count);
    g_autofree Moving *moving = g_new(Moving, count);
    g_autoptr(GArray) formulas = systems_find_moving(model, moves);
    g_autoptr(GPtrArray) kinds = g_ptr_array_new();
    g_autoptr(GArray) reads = g_array_new(false, false, sizeof(Read));
    g_autoptr(GHashTable) reported = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) terms = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FlowCheck check = {model, moves,    moving, kinds,
                       reads, reported, terms,  g_array_new(false, false, sizeof(SolvedSample))};
    for (guint id = 0; id < count; id++)
        moving[id] = (Moving){.flow = NO_ID};
    uint64_t all_kinds = mark_stocks(&check);
    for (guint i = formulas->len; i-- > 0;)
        pass_sides_back(&check, job_at(model, g_array_index(formulas, uint32_t, i)));
    for (guint i = 0; i < formulas->len; i++)
        mark_flows(&check, job_at(model, g_array_index(formulas, uint32_t, i)), all_kinds);
    check_readers(&check, formulas);
    return check.samples;
}
