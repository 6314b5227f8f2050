/* Loading a snapshot, perhaps into a changed model: the whole, and what resources and processes share. */
#include <string.h>

#include "kernel/calendar.h"
#include "kernel/records.h"

void restore_report(const Restore *restore, Carry carry, const char *what, const char *path, const char *detail) {
    if (restore->takeover && restore->takeover->report && restore_goes_on(restore))
        restore->takeover->report(restore->takeover->context, carry, what, path, detail);
}

static void translate_words(const TypeRecord *saved, Translation *translation) {
    const char *end = saved->words.bytes + saved->words.size;
    for (const char *word = saved->words.bytes; word < end; word += strlen(word) + 1)
        translation->word_count++;
    double *index = translation->words = memory_new(translation->word_count, sizeof(double));
    for (const char *word = saved->words.bytes; word < end; word += strlen(word) + 1, index++) {
        *index = NAN;
        for (uint32_t i = 0; i < translation->type->word_count && isnan(*index); i++)
            *index = strcmp(translation->type->words[i], word) == 0 ? (double)i : NAN;
    }
}

bool restore_translation(Restore *restore, const char *path, const TypeRecord *saved, const ValueType *type,
                         Translation *translation) {
    const Takeover *takeover = restore->takeover;
    *translation = (Translation){{1, 1, 0}, .type = type, .converted = strcmp(saved->unit.bytes, type->unit) != 0};
    if (saved->kind != type->kind) {
        run_fail(restore->run, "'%s' cannot be carried over: it holds another kind of value than it did", path);
    } else if (translation->converted && !(takeover && takeover->convert(takeover->context, saved->unit.bytes,
                                                                         type->unit, &translation->conversion))) {
        run_fail(restore->run, "'%s' cannot be carried over: '%s' does not convert to '%s'", path, saved->unit.bytes,
                 type->unit);
    } else if (type->kind == VALUE_CATEGORY) {
        translate_words(saved, translation);
    }
    return !restore->run->failure;
}

double restore_translate(Restore *restore, const char *path, const Translation *translation, double value) {
    if (translation->type->kind == VALUE_DATE && fabs(value) > 4e18)
        restore->codec.damaged = true;
    if (isnan(value) || !translation->words)
        return translation->converted ? conversion_apply(translation->conversion, value) : value;
    double index = value >= 0 && value < (double)translation->word_count ? translation->words[(size_t)value] : NAN;
    if (isnan(index))
        run_fail(restore->run, "'%s' cannot be carried over: it holds a word that its 'values' no longer list", path);
    return index;
}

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

/* A stock's step may end at another time than it would have, if its clock or the end has changed. */
static void fit_gains(const Restore *restore) {
    Run *run = restore->run;
    const Plan *plan = run->plan;
    for (uint32_t c = 0; c < plan->clock_count; c++) {
        for (uint32_t i = 0; i < plan->clocks[c].stocks.count; i++) {
            const Resource *stock = &plan->resources[plan->clocks[c].stocks.items[i]];
            Cell *flow = &run->machine.cells[stock->flow];
            if (flow->stamp == TIME_NONE && run->step_ends[c] > run->time)
                report_idle_stock(restore, stock, run->step_ends[c]);
            if (flow->stamp != TIME_NONE && flow->until != run->step_ends[c])
                flow->value *=
                    ((double)run->step_ends[c] - (double)flow->stamp) / ((double)flow->until - (double)flow->stamp);
        }
    }
}

static void restore_state(Restore *restore, const HeadRecord *head) {
    Run *run = restore->run;
    const Plan *plan = run->plan;
    run->beacon->now = run->machine.now = run->time = head->time;
    run->instant_pending = head->instant_pending || restore->takeover;
    run->finished = head->finished && !restore->takeover;
    run->stopping = head->stopped;
    if (!start_prepare(run))
        return;
    restore->joins = head->joins;
    restore_resources(restore, head->resource_count);
    restore_processes(restore, head->process_count);
    if (!restore_goes_on(restore))
        return;
    run->joins = restore->joins;
    if (plan->stop_condition != NO_ID && (head->stop_called || head->stop_condition != stop_fingerprint(plan)))
        condition_call(run, plan->stop_condition);
    if (restore->takeover && restore->takeover->unsettled)
        conditions_call(run, restore->takeover->unsettled(restore->takeover->context,
                                                          (Ids){run->newcomers.items, (uint32_t)run->newcomers.count}));
    for (uint32_t id = 0; run->instant_pending && id < plan->named_count; id++)
        if (plan->resources[id].upkeep == UPKEEP_ALWAYS)
            LIST_ADD(run->lapsed) = id;
    calendar_fill(run);
    fit_gains(restore);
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
