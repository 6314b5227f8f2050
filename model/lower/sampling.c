#include "model/lower/sampling.h"

#include "base/home.h"
#include "model/formula/emitter.h"
#include "model/formula/ids.h"
#include "model/formula/object_steps.h"
#include "model/lower/reads.h"
#include "model/lower/systems.h"
#include "model/lower/ticks.h"
#include "model/lower/transits.h"

/* How much hangs on a value being right at all times. */
typedef enum {
    USE_NONE,
    USE_SUMMARY,  /* an extreme, a share or a running result: samples will do for a stock or a shared resource */
    USE_INTEGRAL, /* a stock, a total or a mean */
} Use;

typedef struct {
    Use use;
    bool counted;        /* `prev` reads it, so more rows would change its meaning */
    uint32_t search;     /* to which the rest belongs */
    uint32_t first_link; /* to the values that change with it, from 1 */
    uint32_t origin;     /* of a change between the clock's ticks, or NO_ID */
} Value;

typedef struct {
    uint32_t to, next;
} Dependence;

typedef struct {
    Model *model;
    Value *values;
    Use *uses; /* by process */
    bool *follows;
    uint32_t clock, search;
    GArray *reads, *waiting, *changed, *links;
    const bool *at_crossings; /* by condition, or NULL */
} Survey;

static bool is_from_library(const Node *node) {
    return node->where.file && g_str_has_prefix(node->where.file, HOME_PREFIX);
}

/* Whether it is on a clock that the user did not choose for it. */
static bool samples_unasked(const ProcessDraft *job) {
    const Node *every = node_get(job->spec, "every");
    return job->process->trigger == TRIGGER_EVERY && !job->stock && (!every || is_from_library(every)) &&
           !node_as_written(job->spec);
}

static bool can_follow(const Survey *survey, const ProcessDraft *job) {
    const Step *step = job->process->steps;
    if (!survey->uses[job->id] || !samples_unasked(job) || !job_is_plain(job) || step->writes_shared ||
        node_get(job->spec, "from") || node_get(job->spec, "to"))
        return false;
    for (uint32_t i = 0; i < step->outputs.count; i++)
        if (survey->values[step->outputs.items[i]].counted)
            return false;
    return true;
}

static bool writes(const ProcessDraft *job, uint32_t resource) {
    Ids outputs = job->process->steps->outputs;
    for (uint32_t i = 0; i < outputs.count; i++)
        if (outputs.items[i] == resource)
            return true;
    return false;
}

static void use_value(Survey *survey, uint32_t id, Use use) {
    if (survey->values[id].use >= use)
        return;
    survey->values[id].use = use;
    g_array_append_val(survey->waiting, id);
}

static void use_process(Survey *survey, const ProcessDraft *job, Use use) {
    if (survey->uses[job->id] >= use)
        return;
    survey->uses[job->id] = use;
    job_reads(survey->model, job, survey->reads);
    for (guint i = 0; i < survey->reads->len; i++)
        use_value(survey, g_array_index(survey->reads, Read, i).resource, use);
}

/* A clock that the user chose passes on what lies upstream only if it could see more than the default one does. */
static bool passes_on(const Survey *survey, const ProcessDraft *job) {
    if (job->process->trigger != TRIGGER_EVERY || samples_unasked(job))
        return job->process->trigger == TRIGGER_EVERY || job->process->trigger == TRIGGER_ON_DEMAND;
    const Model *model = survey->model;
    Clock usual = {model->plan.start, TIME_NEVER, object_step(model, job->object), .times = NULL};
    return !ticks_cover_clock(model, &usual, clock_at(model, job->process->clock));
}

/* A process that adds up by itself. */
static Use own_use(Survey *survey, const ProcessDraft *job) {
    if (job->stock)
        return USE_INTEGRAL;
    if (job->process->trigger != TRIGGER_EVERY || !passes_on(survey, job))
        return USE_NONE;
    if (job_has(job, OP_DT, 0) || job_has(job, OP_SERVICE, SERVICE_ELAPSED))
        return USE_INTEGRAL;
    if (job->drafts->module)
        return USE_SUMMARY;
    if (!job_has(job, OP_PREV, 0) && !job->process->steps->writes_shared)
        return USE_NONE;
    job_reads(survey->model, job, survey->reads);
    for (const Read *read = (Read *)(void *)survey->reads->data, *end = read + survey->reads->len; read < end; read++)
        if ((read->kind == READ_PREV || resource_at(survey->model, read->resource)->supply == SUPPLY_SHARED) &&
            writes(job, read->resource))
            return USE_SUMMARY;
    return USE_NONE;
}

static void find_uses(Survey *survey) {
    const Model *model = survey->model;
    for (uint32_t id = 0; id < model->lowering->trails->len; id++) {
        const Trail *trail = trail_at(model, id);
        if (trail->kind <= TRAIL_HIGHEST)
            use_value(survey, trail->resource,
                      trail->kind == TRAIL_TOTAL && !trail->test.shape ? USE_INTEGRAL : USE_SUMMARY);
        else if (trail->kind == TRAIL_FEED)
            use_value(survey, trail->resource, USE_INTEGRAL);
        survey->values[trail->resource].counted |= trail->kind == TRAIL_PREV;
    }
    for (uint32_t id = 0; id < model->lowering->jobs->len; id++)
        use_process(survey, job_at(model, id), own_use(survey, job_at(model, id)));
    for (guint next = 0; next < survey->waiting->len; next++) {
        uint32_t id = g_array_index(survey->waiting, uint32_t, next);
        Ids producers = resource_at(model, id)->producers;
        for (uint32_t i = 0; i < producers.count; i++)
            if (passes_on(survey, job_at(model, producers.items[i])))
                use_process(survey, job_at(model, producers.items[i]), survey->values[id].use);
    }
}

static void note_counted(Survey *survey, Program program) {
    for (uint32_t i = 0; i < program.shape->count; i++)
        if (program.shape->instructions[i].operation == OP_PREV)
            survey->values[program.operands[program.shape->instructions[i].operand].index].counted = true;
}

static void find_counted(Survey *survey) {
    const Lowering *lowering = survey->model->lowering;
    for (uint32_t id = 0; id < lowering->jobs->len; id++)
        for (uint32_t s = 0; s < job_at(survey->model, id)->process->step_count; s++)
            note_counted(survey, job_at(survey->model, id)->process->steps[s].program);
    for (uint32_t id = 0; id < lowering->conditions->len; id++)
        note_counted(survey, condition_at(survey->model, id)->program);
}

/* Enters a value in the search of this clock. `user` changes whenever it does, and may be NO_ID. */
static void look_at(Survey *survey, uint32_t id, uint32_t user) {
    Value *value = &survey->values[id];
    if (value->search != survey->search) {
        *value = (Value){value->use, value->counted, survey->search, 0, NO_ID};
        g_array_append_val(survey->waiting, id);
    }
    if (user != NO_ID)
        value->first_link = g_array_append_val(survey->links, ((Dependence){user, value->first_link}))->len;
}

static void look_at_reads(Survey *survey, const ProcessDraft *job, uint32_t user) {
    job_reads(survey->model, job, survey->reads);
    for (guint i = 0; i < survey->reads->len; i++)
        look_at(survey, g_array_index(survey->reads, Read, i).resource, user);
}

/* Whether the time, as far as a plain formula reads it, changes only at these ticks. */
static bool covers_reading_of_time(const Model *model, const Clock *clock, const ProcessDraft *job) {
    const Clock midnights = {
        model->plan.start - model->plan.start % TIME_DAY - TIME_DAY, TIME_NEVER, {TIME_DAY, 0}, .times = NULL};
    Program program = job->process->steps->program;
    for (const Instruction *at = program.shape->instructions; at->operation != OP_RAN; at++) {
        if (at->operation != OP_TIME)
            continue;
        bool reads_day = at[1].operation == OP_SERVICE && at[1].c == SERVICE_DATE_PART &&
                         program.operands[at[1].operand].index != DATE_HOUR;
        if (!reads_day || !ticks_cover_clock(model, clock, &midnights) ||
            !ticks_cover_clock(model, clock_at(model, job->process->clock), &midnights))
            return ticks_cover_process(model, clock, job->process);
    }
    return true;
}

/* False if the process itself may write between the ticks. Otherwise what could make it do so is looked at. */
static bool look_at_producer(Survey *survey, const ProcessDraft *job, uint32_t output) {
    Model *model = survey->model;
    const Clock *clock = clock_at(model, survey->clock);
    if (can_follow(survey, job)) {
        look_at_reads(survey, job, output);
        return covers_reading_of_time(model, clock, job);
    }
    if (job->process->trigger != TRIGGER_WHEN)
        return ticks_cover_process(model, clock, job->process);
    if (survey->at_crossings && survey->at_crossings[job->process->condition])
        return false;
    Ids watched = condition_at(model, job->process->condition)->reads;
    for (uint32_t i = 0; i < watched.count; i++)
        look_at(survey, watched.items[i], output);
    const ConditionDraft *draft =
        &g_array_index(model->lowering->condition_drafts, ConditionDraft, job->process->condition);
    return !draft->reads_clock ||
           ticks_cover_clock(model, clock, &(Clock){model->plan.start, TIME_NEVER, draft->test_every, .times = NULL});
}

/* Likewise. An answer is taken to come when it is asked for, at a tick. */
static bool look_at_supply(Survey *survey, uint32_t id) {
    Model *model = survey->model;
    const Clock *clock = clock_at(model, survey->clock);
    const Resource *resource = resource_at(model, id);
    Ids producers = (resource->supply == SUPPLY_STOCK ? resource_at(model, resource->flow) : resource)->producers;
    bool on_ticks = true;
    for (uint32_t i = 0; i < producers.count; i++) {
        if (resource_lasts_an_instant(resource))
            look_at_reads(survey, job_at(model, producers.items[i]), id);
        else if (resource->supply != SUPPLY_LASTING)
            on_ticks &= look_at_producer(survey, job_at(model, producers.items[i]), id);
    }
    if (resource->details->series)
        return ticks_cover_data(model, clock, resource);
    return resource->supply != SUPPLY_LASTING || resource_lasts_an_instant(resource)
               ? on_ticks
               : ticks_cover_delay(clock, resource->details->lasts);
}

static bool is_regular(const Model *model, uint32_t origin) {
    Supply supply = resource_at(model, origin)->supply;
    return supply == SUPPLY_LASTING || supply == SUPPLY_TIMED;
}

static void note_change(Survey *survey, uint32_t id, uint32_t origin) {
    uint32_t known = survey->values[id].origin;
    if (known != NO_ID && (is_regular(survey->model, known) || !is_regular(survey->model, origin)))
        return;
    survey->values[id].origin = origin;
    g_array_append_val(survey->changed, id);
}

static void find_changes(Survey *survey) {
    for (guint next = 0; next < survey->waiting->len; next++) {
        uint32_t id = g_array_index(survey->waiting, uint32_t, next);
        if (!look_at_supply(survey, id))
            note_change(survey, id, id);
    }
    for (guint next = 0; next < survey->changed->len; next++) {
        const Value *value = &survey->values[g_array_index(survey->changed, uint32_t, next)];
        for (uint32_t link = value->first_link; link; link = g_array_index(survey->links, Dependence, link - 1).next)
            note_change(survey, g_array_index(survey->links, Dependence, link - 1).to, value->origin);
    }
}

static const char *why_it_cannot_follow(const ProcessDraft *job) {
    if (!job->drafts->has_formulas)
        return "only formulas can follow such changes";
    if (job_has(job, OP_DT, 0))
        return "it cannot follow the changes, since it uses 'dt'";
    if (!job_is_plain(job))
        return "it cannot follow the changes, since it reads 'elapsed', the past or chance";
    return "it cannot follow the changes, since it has 'from' or 'to', writes a shared resource, or is read by 'prev'";
}

static void refuse(const Survey *survey, const ProcessDraft *job, uint32_t id) {
    const Model *model = survey->model;
    const Resource *input = resource_at(model, id), *origin = resource_at(model, survey->values[id].origin);
    char period[TIME_TEXT_SIZE];
    duration_format(clock_at(model, survey->clock)->period, period);
    g_autofree char *with = origin == input ? g_strdup("") : g_strdup_printf(" with '%s'", origin->path);
    const char *window = input->type->kind == VALUE_NUMBER ? "mean()" : "share()";
    if (!is_from_library(job->drafts->executor)) {
        diagnostics_error(model->diagnostics, job->process->where,
                          "'%s' runs every %s, so it would see only samples of '%s', which changes in between%s; %s",
                          job->process->path, period, input->path, with, why_it_cannot_follow(job));
        diagnostics_hint(model->diagnostics,
                         "read it through a window such as %s, or state 'every': the input's period, or %s for samples",
                         window, period);
        return;
    }
    const TreeObject *part = job->object;
    while (part->parent && part->where.file && g_str_has_prefix(part->where.file, HOME_PREFIX))
        part = part->parent;
    diagnostics_error(model->diagnostics, part->where,
                      "'%s' works in steps of %s, so it would see only samples of '%s', which changes in between%s",
                      job->object->path, period, input->path, with);
    diagnostics_hint(model->diagnostics,
                     "%sset the part's input to '{every: %s, formula: ...}', and read '%s' there through a window such "
                     "as %s. Without the window it takes samples",
                     node_get(job->spec, "every") ? "" : "shorten its 'step' or 'time.step' to the input's period, or ",
                     period, input->path, window);
}

static void judge(Survey *survey, const ProcessDraft *job) {
    bool can = can_follow(survey, job);
    job_reads(survey->model, job, survey->reads);
    for (guint i = 0; i < survey->reads->len; i++) {
        uint32_t input = g_array_index(survey->reads, Read, i).resource, origin = survey->values[input].origin;
        if (origin == NO_ID || writes(job, input))
            continue;
        survey->follows[job->id] = can;
        if (!can && (survey->uses[job->id] == USE_INTEGRAL || is_regular(survey->model, origin))) {
            refuse(survey, job, input);
            return;
        }
    }
}

static bool is_surveyed(const Survey *survey, const ProcessDraft *job) {
    return survey->uses[job->id] && samples_unasked(job) && !survey->follows[job->id];
}

static void begin_search(Survey *survey) {
    survey->search++;
    g_array_set_size(survey->waiting, 0);
    g_array_set_size(survey->changed, 0);
    g_array_set_size(survey->links, 0);
}

/* Leaves in `waiting` all that the clock's processes change with, if this much hangs on them. */
static void search_clock(Survey *survey, Use least) {
    Ids members = clock_at(survey->model, survey->clock)->members;
    begin_search(survey);
    for (uint32_t i = 0; i < members.count; i++)
        if (survey->uses[members.items[i]] >= least && is_surveyed(survey, job_at(survey->model, members.items[i])))
            look_at_reads(survey, job_at(survey->model, members.items[i]), NO_ID);
    find_changes(survey);
}

/* A delay that is shorter than the step may count on its present input only if that holds through the step. */
static void survey_transits(Survey *survey) {
    Ids transits = clock_at(survey->model, survey->clock)->transits;
    begin_search(survey);
    for (uint32_t t = 0; t < transits.count; t++) {
        const Transit *transit = transit_at(survey->model, transits.items[t]);
        for (uint32_t i = 0; transit->reads_present && i < transit->inputs.count; i++)
            look_at(survey, transit->inputs.items[i], NO_ID);
    }
    find_changes(survey);
    for (uint32_t t = 0; t < transits.count; t++) {
        Transit *transit = transit_at(survey->model, transits.items[t]);
        for (uint32_t i = 0; transit->reads_present && i < transit->inputs.count; i++)
            transit->reads_present = survey->values[transit->inputs.items[i]].origin == NO_ID;
    }
}

static void survey_clock(Survey *survey) {
    Model *model = survey->model;
    Ids members = clock_at(model, survey->clock)->members;
    survey_transits(survey);
    search_clock(survey, USE_SUMMARY);
    for (uint32_t i = 0; i < members.count; i++)
        if (is_surveyed(survey, job_at(model, members.items[i])))
            judge(survey, job_at(model, members.items[i]));
    /* Only a run can tell when its answers come. */
    search_clock(survey, USE_INTEGRAL);
    for (guint i = 0; i < survey->waiting->len; i++) {
        Resource *resource = resource_at(model, g_array_index(survey->waiting, uint32_t, i));
        if (resource->answerable)
            ids_add(model, &resource_details(model, resource)->sampled_on, survey->clock);
    }
}

/* It becomes a `when` that fires at every test: at the ticks that it had, and at each change of an input. */
static void follow(Model *model, ProcessDraft *job) {
    Lowering *lowering = model->lowering;
    const Step *step = job->process->steps;
    Condition condition = {emitter_result(model, term_constant(model, term_type_number(NULL), 1)),
                           step->needs,
                           CONDITION_WHEN,
                           job->id,
                           .level = job->process->level,
                           .always = true,
                           .reads = step->reads,
                           .part = {"when", "a step begins or an input changes", job->process->where}};
    ConditionDraft draft = {.test_every = object_step(model, job->object), .reads_clock = true};
    g_array_append_val(lowering->condition_drafts, draft);
    job->process->condition = g_array_append_val(lowering->conditions, condition)->len - 1;
    job->process->trigger = TRIGGER_WHEN;
    job->process->clock = NO_ID;
    for (uint32_t i = 0; i < step->outputs.count; i++)
        resource_at(model, step->outputs.items[i])->supply = SUPPLY_WHEN;
}

static void take_off_clock(Survey *survey) {
    Ids *members = &clock_at(survey->model, survey->clock)->members;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < members->count; i++) {
        if (survey->follows[members->items[i]])
            follow(survey->model, job_at(survey->model, members->items[i]));
        else
            ((uint32_t *)members->items)[kept++] = members->items[i];
    }
    members->count = kept;
    arena_clear(survey->model->lowering->scratch);
}

static void with_survey(Model *model, void (*work)(Survey *survey, const GArray *questions), const GArray *questions) {
    const Lowering *lowering = model->lowering;
    g_autofree Value *values = g_new0(Value, lowering->resources->len + 1);
    g_autofree Use *uses = g_new0(Use, lowering->jobs->len + 1);
    g_autofree bool *follows = g_new0(bool, lowering->jobs->len + 1);
    g_autoptr(GArray) reads = g_array_new(false, false, sizeof(Read));
    g_autoptr(GArray) waiting = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) changed = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) links = g_array_new(false, false, sizeof(Dependence));
    g_autofree bool *at_crossings = systems_find_watchers(model);
    Survey survey = {model, values, uses, follows, 0, 0, reads, waiting, changed, links, at_crossings};
    find_uses(&survey);
    find_counted(&survey);
    work(&survey, questions);
}

static void resolve(Survey *survey, const GArray *questions) {
    (void)questions;
    for (survey->clock = 0; survey->clock < survey->model->lowering->clocks->len; survey->clock++)
        survey_clock(survey);
    for (survey->clock = 0; survey->clock < survey->model->lowering->clocks->len; survey->clock++)
        take_off_clock(survey);
}

void sampling_resolve(Model *model) { with_survey(model, resolve, NULL); }

static void list_sums(Survey *survey, const GArray *sums) {
    for (uint32_t id = 0; id < sums->len; id++) {
        const ProcessDraft *job = job_at(survey->model, id);
        g_array_index(sums, bool, id) =
            survey->uses[id] == USE_INTEGRAL &&
            (job->stock || samples_unasked(job) || job->process->trigger == TRIGGER_ON_DEMAND);
    }
}

bool *sampling_find_sums(Model *model) {
    GArray *sums = g_array_set_size(g_array_new(false, false, sizeof(bool)), model->lowering->jobs->len);
    with_survey(model, list_sums, sums);
    return (bool *)g_array_free(sums, false);
}

static void answer(Survey *survey, const GArray *questions) {
    const SampleQuestion *first = (const SampleQuestion *)(void *)questions->data, *end = first + questions->len;
    for (const SampleQuestion *next = first; first < end;) {
        survey->clock = first->clock;
        begin_search(survey);
        for (; next < end && next->clock == survey->clock; next++)
            look_at(survey, next->resource, NO_ID);
        find_changes(survey);
        for (; first < next; first++)
            *first->changes |= survey->values[first->resource].origin != NO_ID;
    }
}

static int compare_questions(const void *a, const void *b) {
    uint32_t left = ((const SampleQuestion *)a)->clock, right = ((const SampleQuestion *)b)->clock;
    return (left > right) - (left < right);
}

void sampling_answer(Model *model, GArray *questions) {
    g_array_sort(questions, compare_questions);
    if (questions->len)
        with_survey(model, answer, questions);
}

/* A condition passes over the lapse of data that nothing can renew. To a process that follows the data it is a change.
 */
void sampling_watch_lapses(Model *model) {
    const Lowering *lowering = model->lowering;
    g_autofree bool *seen = g_new0(bool, model->plan.named_count + 1);
    g_autoptr(GArray) waiting = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t id = 0; id < lowering->conditions->len; id++)
        if (condition_at(model, id)->always)
            g_array_append_val(waiting, condition_at(model, id)->process);
    for (guint next = 0; next < waiting->len; next++) {
        Ids needs = job_at(model, g_array_index(waiting, uint32_t, next))->process->steps->needs;
        for (uint32_t i = 0; i < needs.count; i++) {
            Resource *resource = resource_at(model, needs.items[i]);
            if (resource_lasts_an_instant(resource) && !seen[needs.items[i]])
                g_array_append_vals(waiting, resource->producers.items, resource->producers.count);
            else if (resource->details->series && !resource_lasts_an_instant(resource))
                resource->lapse_calls = resource->timed_lapse = true;
            seen[needs.items[i]] = true;
        }
    }
}
