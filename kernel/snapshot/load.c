/* Loading a snapshot, perhaps into a changed model. */
#include <string.h>

#include "kernel/schedule/calendar.h"
#include "kernel/snapshot/records.h"
#include "kernel/stocks.h"

static bool head_fits(Restore *restore, const HeadRecord *head) {
    Run *run = restore->run;
    char when[TIME_TEXT_SIZE];
    if (head->format > SNAPSHOT_FORMAT)
        run_fail(run, "the snapshot was written by a newer Situ");
    else if (head->time < head->start || head->time == TIME_NEVER || head->joins >> (TURN_LEVEL_SHIFT - 1))
        restore->codec.damaged = true;
    else if (head->begun && head->start != run->plan->start)
        run_fail(run, "the run began at %s, so its 'start' cannot change", time_format(head->start, when));
    else if (head->begun && head->time > run->plan->end)
        run_fail(run, "the run has reached %s, which is past the model's 'end'", time_format(head->time, when));
    else if (restore->takeover && (head->stopped || (head->begun && head->time == run->plan->end)))
        run_fail(run, "the run ended at %s, so there is nothing left to change", time_format(head->time, when));
    return restore_goes_on(restore);
}

static void report_idle_stock(const Restore *restore, const Resource *stock, Time tick) {
    char when[TIME_TEXT_SIZE], *detail = memory_printf("it gains nothing until %s", time_format(tick, when));
    restore_report(restore, CARRY_ADDED, "rate of", stock->path, detail);
    free(detail);
}

/* The amount that a stock is set to takes the place of all that it has gained by then. */
static void drop_gain_so_far(Run *run, uint32_t stock) {
    if (run_stock_step_end(run, stock) > run->time)
        stock_begin_step_now(run, stock);
    else
        run->machine.cells[run->plan->resources[stock].flow] = (Cell){NAN, NAN, TIME_NONE, TIME_NONE};
}

/* A stock's step may end at another time than it would have, if its clock or the end has changed. */
static void fit_gains(const Restore *restore) {
    Run *run = restore->run;
    const Plan *plan = run->plan;
    for (uint32_t c = 0; c < plan->clock_count; c++) {
        for (uint32_t i = 0; i < plan->clocks[c].stocks.count; i++) {
            const Resource *stock = &plan->resources[plan->clocks[c].stocks.items[i]];
            Cell *flow = &run->machine.cells[stock->flow];
            if (flow->stamp == TIME_NONE && run->step_ends[c] > run->time && !stock->solved)
                report_idle_stock(restore, stock, run->step_ends[c]);
            if (flow->stamp != TIME_NONE && flow->until != run->step_ends[c])
                stock_move_step_end(run, plan->clocks[c].stocks.items[i], flow->until);
            if (flow->stamp != TIME_NONE && restore_is_set(restore, plan->clocks[c].stocks.items[i]))
                drop_gain_so_far(run, plan->clocks[c].stocks.items[i]);
        }
    }
}

static void restore_state(Restore *restore, const HeadRecord *head) {
    Run *run = restore->run;
    const Plan *plan = run->plan;
    run->monitor->now = run->machine.now = run->time = head->time;
    run->instant_pending = head->instant_pending || restore->takeover;
    run->finished = head->finished && !restore->takeover;
    run->stopping = head->stopped;
    if (!start_prepare(run))
        return;
    restore->joins = head->joins;
    restore_resources(restore, head->resource_count);
    restore_processes(restore, head->process_count);
    restore_transits(restore, head->transit_count);
    restore_geometries(restore);
    if (!restore_goes_on(restore))
        return;
    run->joins = restore->joins;
    if (plan->stop_condition != NO_ID && (head->stop_called || head->stop_condition != stop_fingerprint(plan)))
        condition_call(run, plan->stop_condition);
    if (restore->takeover && restore->takeover->unsettled)
        conditions_call(run, restore->takeover->unsettled(restore->takeover->context, snapshot_first_rows(run)));
    for (uint32_t id = 0; run->instant_pending && id < plan->named_count; id++)
        if (plan->resources[id].upkeep == UPKEEP_ALWAYS)
            LIST_ADD(run->lapsed) = id;
    calendar_fill(run);
    fit_gains(restore);
    if (run->solver && !run->finished)
        solver_resume(run, restore->takeover ? restore->takeover->is_set : NULL);
}

bool snapshot_load(Run *run, const void *bytes, size_t size, const Takeover *takeover) {
    Restore restore = {run, {.reading = true, .bytes = (unsigned char *)bytes, .size = size}, .takeover = takeover};
    HeadRecord head = {0};
    codec_seal(&restore.codec);
    if (!restore.codec.damaged)
        codec_head(&restore.codec, &head);
    if (!restore.codec.damaged && head_fits(&restore, &head) && head.begun)
        restore_state(&restore, &head);
    if (restore.codec.damaged) {
        free(run->failure);
        run->failure = memory_printf("the snapshot is damaged");
    }
    return !run->failure;
}

Ids snapshot_first_rows(const Run *run) { return (Ids){run->first_rows.items, (uint32_t)run->first_rows.count}; }

bool snapshot_read_values(const Plan *plan, const void *bytes, size_t size, double *values) {
    Codec codec = {.reading = true, .bytes = (unsigned char *)bytes, .size = size};
    HeadRecord head = {0};
    codec_seal(&codec);
    if (!codec.damaged)
        codec_head(&codec, &head);
    if (head.format > SNAPSHOT_FORMAT || !head.begun || head.resource_count != plan->named_count)
        return false;
    for (uint32_t id = 0; id < plan->named_count && !codec.damaged; id++) {
        ResourceRecord record;
        codec_resource(&codec, &record);
        const ValueType *type = plan->resources[id].type;
        values[id] = record.cell.until > head.time ? record.cell.value : NAN;
        codec.damaged |= (type->kind == VALUE_CATEGORY && (values[id] < 0 || values[id] >= type->word_count)) ||
                         (type->kind == VALUE_DATE && fabs(values[id]) > 4e18);
        for (uint64_t i = 0; i < record.trail_count && !codec.damaged; i++) {
            TrailRecord trail;
            codec_trail(&codec, &trail);
            for (uint64_t m = 0; m < trail.mark_count; m++)
                codec_mark(&codec, &(Time){0}, &(double){0});
        }
    }
    return !codec.damaged;
}
