#include "model/lower/solved_samples.h"

#include "model/lower/movement.h"
#include "model/lower/reads.h"

/* What takes the change of an amount, as `(passed - prev(passed)) / dt` does, misses nothing between the ticks. */
static bool takes_change(const Model *model, const ProcessDraft *job, const GArray *reads, uint32_t resource) {
    for (guint i = 0; i < reads->len; i++)
        if (g_array_index(reads, Read, i).resource == resource && g_array_index(reads, Read, i).kind != READ_PRESENT)
            return true;
    return !job->stock && resource_at(model, resource)->lagged && resource_at(model, resource)->solved;
}

void solved_samples_of_job(Model *model, const uint8_t *moves, const ProcessDraft *job, const TreeObject *part,
                           GArray *samples) {
    g_autoptr(GArray) reads = g_array_new(false, false, sizeof(Read));
    job_reads(model, job, reads);
    for (guint i = 0; i < reads->len; i++) {
        uint32_t id = g_array_index(reads, Read, i).resource;
        if (!(moves[id] & MOVES_WITH_STOCK) || takes_change(model, job, reads, id))
            continue;
        SolvedSample sample = {id, job->id, SAMPLE_STEPS,
                               .reader = arena_printf(model->arena, "'%s'", part ? part->path : job->process->path),
                               .where = part ? part->where : job->process->where};
        sample.cure =
            part         ? "Give it a shorter 'step'. For samples, hand it the value through a formula with an 'every'."
            : job->stock ? "Give it 'method: adaptive' too, or a shorter 'every' or 'step'. For samples, say "
                           "'as_written: true'."
                         : "Use a shorter 'step', or add the value up in a stock with 'method: adaptive'. For "
                           "samples, say 'as_written: true'.";
        g_array_append_val(samples, sample);
    }
}

static const Trail *window_at(const Model *model, Program program, uint32_t i) {
    const Instruction *at = &program.shape->instructions[i];
    bool is_window =
        at->operation == OP_SERVICE && (at->c == SERVICE_TOTAL || at->c == SERVICE_SUMMARY || at->c == SERVICE_SHARE);
    return is_window ? trail_at(model, program.operands[at->operand].index) : NULL;
}

/* A criterion that joins the rows by straight lines reads two trails, of which one goes by period. */
static SampleUse use_of(const Model *model, WindowReader reader, const Trail *trail) {
    if (trail->kind == TRAIL_LOWEST || trail->kind == TRAIL_HIGHEST)
        return trail->kind == TRAIL_LOWEST ? SAMPLE_LOWEST : SAMPLE_HIGHEST;
    if (!reader.is_criterion || trail->kind == TRAIL_PERCENTILE || trail->test.shape)
        return SAMPLE_STEPS;
    for (uint32_t i = 0; i < reader.program.shape->count; i++) {
        const Trail *other = window_at(model, reader.program, i);
        if (other && other->resource == trail->resource && other->by_period)
            return SAMPLE_LINES;
    }
    return SAMPLE_STEPS;
}

void solved_samples_of_windows(Model *model, const uint8_t *moves, WindowReader reader, GArray *samples) {
    for (uint32_t i = 0; reader.program.shape && i < reader.program.shape->count; i++) {
        const Trail *trail = window_at(model, reader.program, i);
        if (!trail || !trail->text || !(moves[trail->resource] & MOVES_WITH_STOCK))
            continue;
        Duration window = duration_is_zero(trail->length) ? reader.period : trail->length;
        SolvedSample sample = {trail->resource,
                               NO_ID,
                               use_of(model, reader, trail),
                               reader.is_criterion,
                               (double)duration_mean_micros(window),
                               .reader = arena_printf(model->arena, "'%s'", trail->text),
                               .where = reader.where};
        sample.cure = sample.use >= SAMPLE_LOWEST
                          ? "Give the stock and its formulas a shorter 'step'. For samples, say 'as_written: true'."
                          : "Give the stock and its formulas a shorter 'step', or add the value up in a stock with "
                            "'method: adaptive'. For samples, say 'as_written: true'.";
        g_array_append_val(samples, sample);
    }
}
