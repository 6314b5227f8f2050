/* What a snapshot keeps of a stock's step under way, beyond its gain. */
#include "kernel/snapshot/stocks.h"

#include <endian.h>
#include <string.h>

#include "kernel/stocks.h"

StockRecord stock_record(const Run *run, uint32_t stock) {
    StockState state = stock_state(run, stock);
    StockStretch stretch = run_stock_stretch(run, stock);
    const Rate *rate = stock_rate(run->plan, stock);
    uint32_t count = rate ? rate->held_count : 0;
    uint64_t *held = memory_new(count, sizeof *held);
    for (uint32_t i = 0; i < count; i++) {
        memcpy(&held[i], &run->held[rate->first_held + i], sizeof *held);
        held[i] = htole64(held[i]);
    }
    size_t size = 0;
    uint64_t *samples = run->plan->resources[stock].solved ? solver_save_samples(run, stock, &size) : NULL;
    return (StockRecord){stretch.from - stretch.step_from,
                         state.earned,
                         state.full,
                         state.pulled,
                         state.pull,
                         {count ? rate->held_key : "", count ? strlen(rate->held_key) : 0},
                         {(const char *)held, count * sizeof *held},
                         run->plan->resources[stock].solved ? solver_record(run, stock) : (SolvedRecord){0},
                         {(const char *)samples, size}};
}

/* A changed rate that holds other values takes them when it is next worked out. */
static void restore_held(Run *run, const Rate *rate, const StockRecord *record) {
    if (!rate || record->held.size != rate->held_count * sizeof(uint64_t) ||
        strcmp(record->held_key.bytes, rate->held_key) != 0)
        return;
    for (uint32_t i = 0; i < rate->held_count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, record->held.bytes + i * sizeof bits, sizeof bits);
        bits = le64toh(bits);
        memcpy(&run->held[rate->first_held + i], &bits, sizeof bits);
    }
}

/* After a change of unit its course starts anew. */
static void restore_solved(Restore *restore, uint32_t stock, SolvedRecord record, Conversion conversion) {
    Run *run = restore->run;
    const Bearing *anchored = &record.anchored;
    if (record.state == SOLVED_NOT || conversion.times != conversion.over || conversion.offset != 0)
        return;
    restore->codec.damaged |=
        (record.state == SOLVED_ANCHORED && (record.anchor < run->plan->start || record.anchor > run->time)) ||
        !isfinite(record.amount + anchored->amount + anchored->peak + anchored->seed) || anchored->peak < 0 ||
        anchored->seed < 0;
    if (!restore->codec.damaged)
        solver_restore(run, stock, record);
}

void stock_restore(Restore *restore, uint32_t stock, const StockRecord *record, Conversion conversion) {
    Run *run = restore->run;
    const Cell *flow = &run->machine.cells[run->plan->resources[stock].flow];
    if (flow->stamp == TIME_NONE || flow->stamp > run->time || flow->until <= flow->stamp ||
        record->changed_after < 0 || record->changed_after > run->time - flow->stamp) {
        restore->codec.damaged = true;
        return;
    }
    if (run->plan->resources[stock].solved)
        restore_solved(restore, stock, record->solved, conversion);
    if (run->plan->resources[stock].solved)
        solver_restore_samples(run, stock, record->samples.bytes, record->samples.size);
    conversion.offset = 0;
    run->stocks[stock] = (StockState){flow->stamp + record->changed_after, conversion_apply(conversion, record->earned),
                                      record->changed_after ? conversion_apply(conversion, record->full) : flow->value,
                                      record->pulled, record->pull};
    restore_held(run, stock_rate(run->plan, stock), record);
}
