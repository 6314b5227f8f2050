#include "kernel/solver/samples.h"

#include <endian.h>
#include <string.h>

#define MOST_MISS 0.05  /* of the true sum, or of the range of the value */
#define LEAST_MISS 1e-3 /* of the size of an extreme */

/* Rows that hold lag half a step behind, as all do in Euler's method. That may cost more, if straight lines through
 * them would miss no more than MOST_BEND. */
#define MOST_BEND 0.025
#define MOST_LAG 0.3
#define MOST_LAG_IN_CRITERION 0.15

typedef struct {
    uint64_t key;
    Time instant;
    SampleTally tally;
} SavedTally;

enum { SAVED_WORDS = sizeof(SavedTally) / sizeof(uint64_t), STEP_PARTS = 4 };

void samples_open(SampleWatch *watch, const Course *course, double *values) {
    *watch = (SampleWatch){memory_new(course->system->sample_count, sizeof(SampleTally)), .instant = course->run->time};
    watch->values = values;
    for (uint32_t i = 0; i < course->system->sample_count; i++)
        watch->tallies[i] =
            (SampleTally){TIME_NONE, .low = INFINITY, .high = -INFINITY, .row_low = INFINITY, .row_high = -INFINITY};
}

/* The stocks are in `values` already. A formula with no result gets NaN. */
static void evaluate(const SampleWatch *watch, const Course *course, double time) {
    const System *system = course->system;
    for (uint32_t i = 0; i < system->sample_inputs.count; i++)
        watch->values[system->sample_inputs.items[i]] =
            course->run->machine.cells[system->sample_inputs.items[i]].value;
    Attempt attempt = {course->run, watch->values, time, .past_at = watch->instant};
    for (uint32_t i = 0; i < system->sampled.count; i++) {
        const Equation *equation = &system->sampled.items[i];
        Ids outputs = course->run->plan->processes[equation->process].steps->outputs;
        if (!equation_evaluate(&attempt, equation, NULL))
            for (uint32_t o = 0; o < outputs.count; o++)
                watch->values[outputs.items[o]] = NAN;
    }
}

/* By Simpson's rule. */
void samples_follow(SampleWatch *watch, Course *course, double to) {
    static const double weights[STEP_PARTS + 1] = {1. / 12, 4. / 12, 2. / 12, 4. / 12, 1. / 12};
    const System *system = course->system;
    double from = fmax(course->from, (double)(watch->instant - course->anchor));
    for (int node = 0; from < to && node <= STEP_PARTS; node++) {
        double time = from + (to - from) * node / STEP_PARTS;
        const double *amounts = course_amounts(course, time);
        for (uint32_t i = 0; i < system->count; i++)
            watch->values[system->stocks[i].resource] = course_shown(course, i, amounts[i]);
        /* What jumps with the time at an instant does so after the step that ends there. */
        evaluate(watch, course, (double)course->anchor + fmax(from, fmin(time, to - 1)));
        for (uint32_t i = 0; i < system->sample_count; i++) {
            SampleTally *tally = &watch->tallies[i];
            double value = watch->values[system->samples[i].resource];
            tally->last = isfinite(value) ? value : tally->last;
            tally->step_sum += tally->last * (to - from) * weights[node];
            tally->step_gross += fabs(tally->last) * (to - from) * weights[node];
            tally->step_low = fmin(tally->step_low, tally->last);
            tally->step_high = fmax(tally->step_high, tally->last);
        }
    }
}

/* A step ends with the value before any jump of that instant, since such a jump is none of the solver's making. */
static void end_step(SampleTally *tally, const SolvedSample *sample, Time now) {
    if (tally->row_at == TIME_NONE || tally->row_at >= now)
        return;
    double length = (double)(now - tally->row_at), line = (tally->row + tally->last) / 2 * length;
    double low = fmin(tally->row, tally->last), high = fmax(tally->row, tally->last);
    tally->length += length;
    tally->sum += tally->step_sum;
    tally->gross += tally->step_gross;
    tally->held_sum += tally->row * length;
    tally->line_sum += line;
    tally->low = fmin(tally->low, tally->step_low);
    tally->high = fmax(tally->high, tally->step_high);
    tally->row_low = fmin(tally->row_low, low);
    tally->row_high = fmax(tally->row_high, high);
    double missed = sample->use == SAMPLE_HIGHEST  ? tally->step_high - high
                    : sample->use == SAMPLE_LOWEST ? low - tally->step_low
                                                   : fabs(tally->step_sum - line) / fmax(length, sample->window);
    tally->worst = fmax(tally->worst, missed);
}

static bool is_seen(const Run *run, const SolvedSample *sample, const SampleTally *tally) {
    uint32_t clock = sample->process == NO_ID ? NO_ID : run->plan->processes[sample->process].clock;
    return tally->row_at == TIME_NONE || run->machine.cells[sample->resource].stamp == run->machine.now ||
           (clock != NO_ID && run->clocks[clock].last == run->machine.now);
}

void samples_take_rows(SampleWatch *watch, const Course *course, const double *amounts) {
    const System *system = course->system;
    Time now = watch->instant = course->run->machine.now;
    for (uint32_t i = 0; i < system->count; i++)
        watch->values[system->stocks[i].resource] = amounts[i];
    evaluate(watch, course, (double)now);
    for (uint32_t i = 0; i < system->sample_count; i++) {
        SampleTally *tally = &watch->tallies[i];
        double value = watch->values[system->samples[i].resource];
        if (!is_seen(course->run, &system->samples[i], tally))
            continue;
        end_step(tally, &system->samples[i], now);
        tally->row_at = isfinite(value) ? now : TIME_NONE;
        tally->row = tally->last = tally->step_low = tally->step_high = value;
        tally->step_sum = tally->step_gross = 0;
    }
}

/* These give how the rows mislead, to free(); or NULL if they do not. */
static char *judge_extreme(const SampleTally *tally, const SolvedSample *sample, const char *unit) {
    bool is_high = sample->use == SAMPLE_HIGHEST;
    double truth = is_high ? tally->high : tally->low, seen = is_high ? tally->row_high : tally->row_low;
    double allowed = fmax(MOST_MISS * (tally->high - tally->low), LEAST_MISS * fabs(truth));
    if (fabs(truth - seen) > allowed)
        return memory_printf("it reaches %.4g%s, but its rows only %.4g%s", truth, unit, seen, unit);
    if (sample->window && tally->worst > allowed)
        return memory_printf("within one step it goes %.4g%s beyond its rows", tally->worst, unit);
    return NULL;
}

static char *judge_sum(const SampleTally *tally, const SolvedSample *sample, const char *unit) {
    double seen = sample->use == SAMPLE_LINES ? tally->line_sum : tally->held_sum;
    bool is_straight = fabs(tally->line_sum - tally->sum) <= MOST_BEND * tally->gross;
    double lag = sample->is_criterion ? MOST_LAG_IN_CRITERION : MOST_LAG;
    if (fabs(seen - tally->sum) > (sample->use == SAMPLE_STEPS && is_straight ? lag : MOST_MISS) * tally->gross)
        return memory_printf("its mean is %.4g%s, but its rows give %.4g%s", tally->sum / tally->length, unit,
                             seen / tally->length, unit);
    if (sample->window && tally->worst > MOST_MISS * fmax(fabs(tally->low), fabs(tally->high)))
        return memory_printf("its rows miss the mean of one window by %.4g%s", tally->worst, unit);
    return NULL;
}

bool samples_judge(const SampleWatch *watch, const Course *course) {
    Run *run = course->run;
    for (uint32_t i = 0; !run->failure && i < course->system->sample_count; i++) {
        const SolvedSample *sample = &course->system->samples[i];
        const Resource *resource = &run->plan->resources[sample->resource];
        SampleTally tally = watch->tallies[i];
        end_step(&tally, sample, run->machine.now);
        if (tally.length <= 0)
            continue;
        const char *name = resource->type->unit ? resource->type->unit : "";
        char *unit = memory_printf("%s%s", *name ? " " : "", name);
        char *how = (sample->use >= SAMPLE_LOWEST ? judge_extreme : judge_sum)(&tally, sample, unit);
        if (how)
            run_fail(run,
                     "%s sees '%s' only at its ticks, and so misses too much of %s: %s\n  %s:%u:%u: %s Then run the "
                     "model from its start.",
                     sample->reader, resource->path, sample->course, how, sample->where.file, sample->where.line,
                     sample->where.column, sample->cure);
        free(how);
        free(unit);
    }
    return !run->failure;
}

uint64_t *samples_save(const SampleWatch *watch, const Course *course, size_t *size) {
    size_t count = course->system->sample_count;
    uint64_t *words = memory_new(count, sizeof(SavedTally));
    for (size_t i = 0; i < count; i++)
        memcpy(words + i * SAVED_WORDS,
               &(SavedTally){course->system->samples[i].key, watch->instant, watch->tallies[i]}, sizeof(SavedTally));
    for (size_t i = 0; i < count * SAVED_WORDS; i++)
        words[i] = htole64(words[i]);
    *size = count * sizeof(SavedTally);
    return words;
}

void samples_restore(SampleWatch *watch, const Course *course, const char *bytes, size_t size) {
    const Run *run = course->run;
    uint32_t count = course->system->sample_count, next = 0;
    for (; size >= sizeof(SavedTally); bytes += sizeof(SavedTally), size -= sizeof(SavedTally)) {
        uint64_t words[SAVED_WORDS];
        SavedTally saved;
        memcpy(words, bytes, sizeof words);
        for (size_t i = 0; i < SAVED_WORDS; i++)
            words[i] = le64toh(words[i]);
        memcpy(&saved, words, sizeof saved);
        if (saved.instant > run->time || saved.tally.row_at > saved.instant || saved.tally.row_at < run->plan->start)
            continue;
        for (uint32_t tries = 0; tries < count; tries++, next = (next + 1) % count) {
            if (course->system->samples[next].key == saved.key) {
                watch->tallies[next] = saved.tally;
                watch->instant = saved.instant;
                break;
            }
        }
    }
}
