/* A reason is first made from what its reader saw: a resource, a value and when that was written. Then it is traced to
 * its source. Only what a process or a stock wrote takes a replay, and each instant is replayed once. */
#include "engine/explain/inquiry.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/words.h"
#include "db/store/shapes.h"
#include "engine/build_check.h"
#include "engine/explain/constant_inputs.h"
#include "engine/explain/eras.h"
#include "engine/explain/origin.h"
#include "engine/overrides.h"
#include "model/formula/array_paths.h"
#include "model/load.h"

/* A resource in the plan of one era. */
typedef struct {
    Era *era;
    uint32_t id;
} Subject;

/* A moment within an instant: before the mark of this order. */
typedef struct {
    Time time;
    size_t order;
} Moment;

static void trace_reason(Inquiry *inquiry, Reason *reason, Subject subject, Moment seen, unsigned depth);

static const Resource *resource_of(Subject subject) { return &subject.era->replay->plan->resources[subject.id]; }

static const char *find_wkt(Inquiry *inquiry, Subject subject, double key) {
    Replay *replay = subject.era->replay;
    if (resource_of(subject)->type->kind != VALUE_GEOMETRY || isnan(key))
        return NULL;
    char *wkt = replay_spell_shape(replay, key);
    return arena_own(inquiry->arena, wkt ? wkt : store_find_shape(replay->store, replay->stored.number, key), g_free);
}

static Reason *new_reason(Inquiry *inquiry, Subject subject, double value, Time time, const char *role) {
    Arena *arena = inquiry->arena;
    Reason *reason = ARENA_NEW(arena, Reason, 1);
    *reason = (Reason){.path = resource_of(subject)->path,
                       .type = resource_of(subject)->type,
                       .value = value,
                       .wkt = find_wkt(inquiry, subject, value),
                       .time = time,
                       .lapsed = TIME_NEVER,
                       .run = eras_ancestor(inquiry, subject.era),
                       .role = role,
                       .details = g_array_new(false, false, sizeof(Detail)),
                       .inputs = g_ptr_array_new()};
    arena_own(arena, reason->details, (GDestroyNotify)g_array_unref);
    arena_own(arena, reason->inputs, (GDestroyNotify)g_ptr_array_unref);
    return reason;
}

/* Whether to go on into the origin of this reason. `order` tells apart the writes of one instant. */
static bool may_expand(Inquiry *inquiry, Reason *reason, size_t order, unsigned depth) {
    char *key = g_strdup_printf("%d %s %" PRId64 " %zu", reason->source, reason->path, reason->time, order);
    unsigned done = GPOINTER_TO_UINT(g_hash_table_lookup(inquiry->expanded, key));
    reason->repeated = done > 0 && done >= depth;
    reason->cut = !reason->repeated && depth == 0;
    g_hash_table_insert(inquiry->expanded, key, GUINT_TO_POINTER(MAX(done, depth)));
    return depth > done;
}

static void add_input(Inquiry *inquiry, Reason *reader, Subject subject, Reading reading, const char *role, Moment seen,
                      unsigned depth) {
    Reason *input = new_reason(inquiry, subject, reading.value, reading.written, role);
    g_ptr_array_add(reader->inputs, input);
    trace_reason(inquiry, input, subject, seen, depth);
}

/* Of all the values in a window one is followed: the extreme that gave its result, or else the last. */
static void add_window(Inquiry *inquiry, Reason *reader, Subject subject, const TraceEvent *mark, const char *role,
                       unsigned depth) {
    const Event *event = &mark->event;
    static const ValueType fraction = {.kind = VALUE_NUMBER, .unit = ""};
    Reason *window = new_reason(inquiry, subject, event->value, event->time, role);
    window->source = SOURCE_WINDOW;
    window->text = g_strcmp0(event->text, "total") == 0 ? "mean (for its total)" : event->text;
    if (g_strcmp0(event->text, "share") == 0)
        window->type = &fraction;
    window->shortfall = origin_find_shortfall(event, inquiry->arena);
    g_ptr_array_add(reader->inputs, window);
    Reading last = instant_trace_before(instant_trace_at(inquiry, event->now), subject.id);
    if (event->time >= event->now || last.origin == ORIGIN_NONE)
        return;
    const Event *extreme = mark->next && mark->next->event.kind == EVENT_EXTREME ? &mark->next->event : NULL;
    if (!(window->cut = depth == 0))
        add_input(inquiry, window, subject,
                  extreme ? (Reading){.value = extreme->value, .written = extreme->time} : last,
                  extreme ? "the extreme" : "last in the window", (Moment){event->now, 0}, depth - 1);
}

/* Of all that went into a delay, the values of one instant are followed. */
static void add_delay(Inquiry *inquiry, Reason *reader, Era *era, const Event *event, bool is_new, unsigned depth) {
    const Transit *transit = &era->replay->plan->transits[event->resource];
    if (is_new) {
        ValueType *type = arena_copy(inquiry->arena, &(ValueType){VALUE_NUMBER, .unit = transit->unit}, sizeof *type);
        Reason *delay = new_reason(inquiry, (Subject){era, 0}, event->value, TIME_NONE, NULL);
        delay->path = transit->part.text;
        delay->type = type;
        delay->source = SOURCE_DELAY;
        delay->where = transit->part.where;
        g_ptr_array_add(reader->inputs, delay);
    }
    Reason *delay = reader->inputs->pdata[reader->inputs->len - 1];
    if (event->time == TIME_NONE || !transit->inputs.count || (delay->cut = depth == 0))
        return;
    const InstantTrace *trace = instant_trace_at(inquiry, event->time);
    Era *then = era_at(inquiry, event->time);
    for (uint32_t i = 0; trace && i < transit->inputs.count; i++) {
        const char *path = era->replay->plan->resources[transit->inputs.items[i]].path;
        Subject subject = {then, plan_find_resource(then->replay->plan, path)};
        if (subject.id != NO_ID)
            add_input(inquiry, delay, subject, instant_trace_after(trace, subject.id),
                      transit->stages ? "last change" : "delayed", (Moment){event->time, SIZE_MAX}, depth - 1);
    }
}

/* What an activation or a test read, each once. Constants were folded away, so they come from `names`. */
static void add_inputs(Inquiry *inquiry, Reason *reader, Era *era, const TracedStep *traced_step, Ids names,
                       unsigned depth) {
    const char *role = traced_step->end.kind == EVENT_TESTED ? "in the condition" : NULL;
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const TraceEvent *mark = traced_step->first; mark; mark = mark->next) {
        const Event *event = &mark->event;
        if (!mark->is_note && event->kind == EVENT_READ_DELAYED) {
            const Event *last = &(mark = mark->next)->event; /* they come in pairs */
            bool is_new = g_hash_table_add(known, g_strdup_printf("delay %u", event->resource));
            if (is_new)
                add_delay(inquiry, reader, era, event, true, depth);
            if (is_new && last->time != event->time)
                add_delay(inquiry, reader, era, last, false, depth);
            continue;
        }
        if (mark->is_note ||
            (event->kind != EVENT_READ && event->kind != EVENT_READ_PAST && event->kind != EVENT_READ_WINDOW))
            continue;
        Subject subject = {era, event->resource};
        const char *shortfall = origin_find_shortfall(event, inquiry->arena);
        if (!g_hash_table_add(known,
                              g_strdup_printf("%d %u %" PRId64 " %s%s", event->kind, event->resource, event->time,
                                              event->text ? event->text : "", shortfall ? shortfall : "")))
            continue;
        if (event->kind == EVENT_READ_WINDOW)
            add_window(inquiry, reader, subject, mark, role, depth);
        else
            add_input(inquiry, reader, subject, (Reading){.value = event->value, .written = event->time},
                      event->kind == EVENT_READ_PAST ? "past" : role, (Moment){traced_step->end.now, mark->order},
                      depth);
    }
    for (uint32_t i = 0; i < names.count; i++) {
        Subject subject = {era, names.items[i]};
        if (resource_of(subject)->supply != SUPPLY_CONSTANT ||
            !g_hash_table_add(known, g_strdup_printf("%d %u %" PRId64 " ", EVENT_READ, subject.id, TIME_NONE)))
            continue;
        Reading reading = {.value =
                               instant_trace_after(instant_trace_at(inquiry, traced_step->end.now), subject.id).value,
                           .written = TIME_NONE};
        add_input(inquiry, reader, subject, reading, role, (Moment){traced_step->end.now, 0}, depth);
    }
}

static void explain_act(Inquiry *inquiry, Reason *reason, Era *era, const TracedStep *traced_step, size_t order,
                        unsigned depth) {
    const Plan *plan = era->replay->plan;
    origin_name_process(reason, plan, traced_step->end.process, traced_step->end.step);
    if (!may_expand(inquiry, reason, order, depth))
        return;
    origin_describe_act(reason, plan, traced_step, inquiry->arena);
    add_inputs(inquiry, reason, era, traced_step,
               plan->processes[traced_step->end.process].steps[traced_step->end.step].reads, depth - 1);
    const Condition *condition = origin_find_condition(plan, traced_step);
    if (condition && traced_step->test)
        add_inputs(inquiry, reason, era, traced_step->test, condition->reads, depth - 1);
}

/* Follows a resource into the era in which it was written. False if it is not there. */
static bool move_to_era(Inquiry *inquiry, Reason *reason, Subject *subject) {
    Era *era = era_at(inquiry, reason->time);
    reason->run = eras_ancestor(inquiry, era);
    if (era != subject->era)
        *subject = (Subject){era, era ? plan_find_resource(era->replay->plan, reason->path) : NO_ID};
    if (subject->id == NO_ID)
        reason->source = SOURCE_EARLIER;
    return subject->id != NO_ID;
}

/* An initial value that has moved over is that of the earliest model to have the resource. */
static void move_to_first_era(Inquiry *inquiry, Reason *reason, Subject *subject) {
    Supply supply = resource_of(*subject)->supply;
    for (Era *era; subject->era > inquiry->eras && (era = era_at(inquiry, subject->era->segment.from - 1));) {
        Subject earlier = {era, plan_find_resource(era->replay->plan, reason->path)};
        if (earlier.id == NO_ID || resource_of(earlier)->supply != supply)
            return;
        if (resource_of(*subject)->initial == reason->value && resource_of(earlier)->initial != reason->value)
            return; /* the change of model gave it anew */
        *subject = earlier;
        reason->run = eras_ancestor(inquiry, era);
    }
}

/* False if its `initial` is not one that was worked out as the era began. */
static bool explain_late_initial(Inquiry *inquiry, Reason *reason, Subject subject, unsigned depth) {
    const Plan *plan = subject.era->replay->plan;
    const LateInitial *late = plan->late_initials, *end = late + plan->late_initial_count;
    while (late < end && late->resource != subject.id)
        late++;
    if (late == end)
        return false;
    const InstantTrace *trace = may_expand(inquiry, reason, (size_t)reason->run, depth)
                                    ? instant_trace_at(inquiry, MAX(subject.era->segment.from, plan->start))
                                    : NULL;
    const TracedStep *traced_step = trace ? instant_trace_find_initial(trace, subject.id) : NULL;
    if (traced_step)
        add_inputs(inquiry, reason, subject.era, traced_step, late->reads, depth - 1);
    return true;
}

static void explain_constant(Inquiry *inquiry, Reason *reason, Subject subject, Moment seen, unsigned depth) {
    if (resource_of(subject)->supply != SUPPLY_CONSTANT)
        move_to_first_era(inquiry, reason, &subject);
    Model *model = subject.era->replay->model;
    origin_describe_constant(reason, model, subject.id);
    if (explain_late_initial(inquiry, reason, subject, depth))
        return;
    Ids names = constant_inputs_find(model, subject.id);
    if (names.count == 0 || !may_expand(inquiry, reason, (size_t)reason->run, depth))
        return;
    /* Only a run knows a constant that was drawn. */
    if (seen.time >= subject.era->segment.to)
        seen.time = MAX(subject.era->segment.from, model->plan.start);
    const InstantTrace *trace = era_at(inquiry, seen.time) == subject.era ? instant_trace_at(inquiry, seen.time) : NULL;
    for (uint32_t i = 0; trace && i < names.count; i++) {
        Reading reading = {.value = instant_trace_after(trace, names.items[i]).value, .written = TIME_NONE};
        add_input(inquiry, reason, (Subject){subject.era, names.items[i]}, reading, NULL, seen, depth - 1);
    }
}

/* The gain counts as part of its stock, and takes no level of the depth. */
static Reason *add_gain(Inquiry *inquiry, Reason *stock, Subject subject, double value, Time from, Time to) {
    Reason *gain = new_reason(inquiry, subject, value, from, NULL);
    g_ptr_array_insert(stock->inputs, 0, gain);
    gain->step = (Duration){.micros = to - from};
    gain->source = SOURCE_GAINS;
    return gain;
}

/* Gives the stretch that came before, or one with no rate if that cannot be told in this unit. */
static StockStretch explain_gain(Inquiry *inquiry, Reason *gain, Subject subject, unsigned depth) {
    const InstantTrace *trace = move_to_era(inquiry, gain, &subject) ? instant_trace_at(inquiry, gain->time) : NULL;
    const TraceEvent *write = trace && resource_of(subject)->supply == SUPPLY_STOCK
                                  ? instant_trace_find_write(trace, resource_of(subject)->flow, SIZE_MAX)
                                  : NULL;
    bool is_overridden = trace && override_at(subject.era->replay->run, subject.id, gain->time);
    gain->source = write ? SOURCE_GAIN : is_overridden ? SOURCE_GAINS : SOURCE_EARLIER;
    gain->text = !write && is_overridden ? "as it was before the override" : NULL;
    if (write)
        explain_act(inquiry, gain, subject.era, write->traced_step, write->order, depth);
    return write && g_str_equal(gain->type->unit, resource_of(subject)->type->unit)
               ? instant_trace_stretch(trace, subject.id)
               : (StockStretch){.full = NAN};
}

/* The last few stretches of the step, each with its own rate, and what came before them. */
static void add_gains(Inquiry *inquiry, Reason *stock, Subject subject, StockStretch stretch, unsigned depth) {
    enum { MOST_STRETCHES = 8 };
    Time to = stock->time;
    for (int count = 1;; count++) {
        Reason *gain = add_gain(inquiry, stock, subject, stretch_gain(stretch, to), stretch.from, to);
        StockStretch earlier = explain_gain(inquiry, gain, subject, depth);
        to = stretch.from;
        if (to == stretch.step_from)
            return;
        if (isnan(earlier.full) || (count == MOST_STRETCHES && earlier.from > earlier.step_from))
            break;
        stretch = earlier;
    }
    add_gain(inquiry, stock, subject, stretch.earned, stretch.step_from, to);
}

static void explain_stock(Inquiry *inquiry, Reason *reason, Subject subject, unsigned depth) {
    reason->source = SOURCE_STOCK;
    reason->where = resource_of(subject)->where;
    const InstantTrace *trace = may_expand(inquiry, reason, 0, depth) ? instant_trace_at(inquiry, reason->time) : NULL;
    if (!trace)
        return;
    Reading flow = instant_trace_before(trace, resource_of(subject)->flow),
            before = instant_trace_before(trace, subject.id);
    if (resource_of(subject)->solved && flow.written != TIME_NONE && flow.written < reason->time) {
        Reason *gain = add_gain(inquiry, reason, subject, reason->value - before.value, flow.written, reason->time);
        gain->is_solved = true;
        explain_gain(inquiry, gain, subject, depth);
    } else if (!isnan(flow.value) && flow.written < reason->time &&
               instant_trace_after(trace, subject.id).written == reason->time) {
        add_gains(inquiry, reason, subject, instant_trace_stretch(trace, subject.id), depth);
    }
    add_input(inquiry, reason, subject, before, "previous amount", (Moment){reason->time, 0}, depth - 1);
}

static void explain_write(Inquiry *inquiry, Reason *reason, Subject subject, Moment seen, unsigned depth) {
    const Resource *resource = resource_of(subject);
    reason->source = SOURCE_PROCESS;
    if (depth == 0 && resource->supply != SUPPLY_SHARED && !g_hash_table_contains(inquiry->traces, &reason->time)) {
        reason->cut = true; /* not worth a replay */
        if (resource->producers.count == 1)
            origin_name_process(reason, subject.era->replay->plan, resource->producers.items[0], 0);
        return;
    }
    const InstantTrace *trace = instant_trace_at(inquiry, reason->time);
    const TraceEvent *write =
        trace ? instant_trace_find_write(trace, subject.id, seen.time == reason->time ? seen.order : SIZE_MAX) : NULL;
    if (write) {
        explain_act(inquiry, reason, subject.era, write->traced_step, write->order, depth);
    } else if (trace && instant_trace_before(trace, subject.id).written < reason->time) {
        /* A lag also gives a time to what was merely in force then, such as a shared resource's initial value. */
        reason->time = instant_trace_before(trace, subject.id).written;
        trace_reason(inquiry, reason, subject, seen, depth);
    }
}

/* False if no override gave the value. What its producer gave then stands below it. */
static bool explain_override(Inquiry *inquiry, Reason *reason, Subject subject, unsigned depth) {
    const Replay *replay = subject.era->replay;
    const char *text = overrides_find(replay->model, replay->overrides, subject.id, reason->value, reason->time);
    if (!text)
        return false;
    reason->source = SOURCE_OVERRIDE;
    reason->text = text;
    const InstantTrace *trace =
        depth && era_at(inquiry, reason->time) == subject.era ? instant_trace_at(inquiry, reason->time) : NULL;
    const TraceEvent *write = trace ? instant_trace_find_write(trace, subject.id, SIZE_MAX) : NULL;
    const Event *end = write ? &write->traced_step->end : NULL;
    /* Rules with other outputs may have given none for this one. */
    if (!write ||
        (write->traced_step->has_rules && replay->plan->processes[end->process].steps[end->step].outputs.count > 1))
        return true;
    Reason *own = new_reason(inquiry, subject, write->event.value, reason->time, "set aside");
    own->source = SOURCE_PROCESS;
    g_ptr_array_add(reason->inputs, own);
    explain_act(inquiry, own, subject.era, write->traced_step, write->order, depth - 1);
    return true;
}

static void trace_reason(Inquiry *inquiry, Reason *reason, Subject subject, Moment seen, unsigned depth) {
    if (explain_override(inquiry, reason, subject, depth))
        return;
    /* A lag of a constant that has changed reads what an earlier model gave. */
    if (resource_of(subject)->supply == SUPPLY_CONSTANT && reason->time != TIME_NONE &&
        !move_to_era(inquiry, reason, &subject))
        return;
    const Resource *resource = resource_of(subject);
    if (resource->supply == SUPPLY_STOCK && reason->time == inquiry->eras[inquiry->era_count - 1].replay->plan->start)
        reason->time = TIME_NONE;
    if (reason->time == TIME_NONE || resource->supply == SUPPLY_CONSTANT) {
        explain_constant(inquiry, reason, subject, seen, depth);
        return;
    }
    if (origin_describe_row(reason, subject.era->replay, subject.id, true) || !move_to_era(inquiry, reason, &subject))
        return;
    if (resource_of(subject)->supply == SUPPLY_STOCK)
        explain_stock(inquiry, reason, subject, depth);
    else if (resource_of(subject) == resource || !origin_describe_row(reason, subject.era->replay, subject.id, false))
        explain_write(inquiry, reason, subject, seen, depth);
}

static situ_status refuse_path(const Inquiry *inquiry, const Era *era, const char *path) {
    g_autofree char *fault = array_paths_fault(era->replay->model, path);
    if (fault)
        return host_fail(inquiry->host, SITU_BAD_INPUT, "%s", fault);
    if (era->replay->model->structure && plan_find_resource(era->replay->whole, path) != NO_ID)
        return host_fail(inquiry->host, SITU_BAD_INPUT, "at that time the run had the structure %s, which has no '%s'",
                         era->replay->model->structure->name, path);
    const Plan *plan = era->replay->plan;
    g_autofree const char **paths = g_new(const char *, plan->named_count);
    for (uint32_t i = 0; i < plan->named_count; i++)
        paths[i] = plan->resources[i].path;
    const char *near = words_nearest(path, paths, plan->named_count);
    g_autofree char *advice = near ? g_strdup_printf("; did you mean '%s'?", near) : g_strdup("");
    return host_fail(inquiry->host, SITU_BAD_INPUT,
                     "the model of run %" PRId64 ", which made that time, has no resource '%s'%s",
                     era->segment.run.number, path, advice);
}

/* Whether the instant failed before it gave the resource the value that was due. */
static bool was_denied(const InstantTrace *trace, Subject subject, Time time) {
    Reading reading = instant_trace_after(trace, subject.id);
    const TracedStep *failed = instant_trace_failed_step(trace);
    if (!instant_trace_failure(trace) || resource_of(subject)->supply == SUPPLY_CONSTANT)
        return false;
    Ids outputs =
        failed ? subject.era->replay->plan->processes[failed->end.process].steps[failed->end.step].outputs : (Ids){0};
    for (uint32_t i = 0; i < outputs.count; i++)
        if (outputs.items[i] == subject.id)
            return true;
    return reading.origin == ORIGIN_NONE || (reading.written < time && reading.lapses <= time);
}

/* The activation that failed is shown in the value's place, with why each of its rules did not fire. */
static Reason *explain_failure(Inquiry *inquiry, Subject subject, Time time, unsigned depth) {
    Reason *root = new_reason(inquiry, subject, NAN, time, NULL);
    root->source = SOURCE_FAILURE;
    const TracedStep *failed = instant_trace_failed_step(instant_trace_at(inquiry, time));
    const InstantTrace *questioned =
        failed && failed->has_rules ? eras_question(inquiry, time, (TraceQuestion){failed->end.process, ""}) : NULL;
    if (failed)
        explain_act(inquiry, root, subject.era, questioned ? instant_trace_failed_step(questioned) : failed, SIZE_MAX,
                    depth);
    return root;
}

static Reason *explain_reading(Inquiry *inquiry, Subject subject, Reading reading, Time time, unsigned depth) {
    Reason *root = new_reason(inquiry, subject, reading.value, reading.written, NULL);
    if (reading.written != TIME_NONE && reading.written < time && reading.lapses <= time)
        root->lapsed = reading.lapses;
    trace_reason(inquiry, root, subject, (Moment){time, SIZE_MAX}, depth);
    return root;
}

situ_status inquiry_ask(Inquiry *inquiry, const char *path, Time time, unsigned depth, const Reason **reason) {
    char time_text[TIME_TEXT_SIZE];
    Era *era = eras_admit(inquiry, time, time_format(time, time_text));
    if (!era)
        return inquiry->status;
    Subject subject = {era, model_find_resource(era->replay->model, path)};
    if (subject.id == NO_ID)
        return refuse_path(inquiry, era, path);
    if (!eras_vouch(inquiry, era) || !build_check_covers(era->replay, model_whole_id(era->replay->model, subject.id)))
        return SITU_BAD_INPUT;
    const InstantTrace *trace = instant_trace_at(inquiry, time);
    if (!trace)
        return inquiry->status;
    Reading reading = instant_trace_after(trace, subject.id);
    bool is_denied = was_denied(trace, subject, time);
    if (reading.origin == ORIGIN_NONE && !is_denied)
        return host_fail(inquiry->host, SITU_BAD_INPUT,
                         "'%s' has had no value by %s: nothing has written it or needed it", path, time_text);
    Reason *root = is_denied ? explain_failure(inquiry, subject, time, depth)
                             : explain_reading(inquiry, subject, reading, time, depth);
    root->failure = instant_trace_failure(trace);
    *reason = root;
    return inquiry->status;
}
