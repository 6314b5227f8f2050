/* What a snapshot keeps of the systems, and how they go on from it. */
#include "kernel/solver/system_progress.h"
#include "kernel/stocks.h"

SolvedRecord solver_record(const Run *run, uint32_t stock) {
    StockPlace place = run->solver->places[stock];
    const SystemProgress *progress = &run->solver->systems[place.system];
    return (SolvedRecord){progress->is_anchored ? SOLVED_ANCHORED : SOLVED_LOOSE, progress->course.anchor,
                          progress->course.anchored[place.stock], progress->amounts[place.stock]};
}

uint64_t *solver_save_samples(const Run *run, uint32_t stock, size_t *size) {
    StockPlace place = run->solver->places[stock];
    const SystemProgress *progress = &run->solver->systems[place.system];
    *size = 0;
    return place.stock || !progress->samples.tallies ? NULL : samples_save(&progress->samples, &progress->course, size);
}

void solver_restore_samples(Run *run, uint32_t stock, const char *bytes, size_t size) {
    SystemProgress *progress = &run->solver->systems[run->solver->places[stock].system];
    samples_restore(&progress->samples, &progress->course, bytes, size);
}

/* Until solver_resume(), `crossings` counts the stocks that have the anchor of the first. */
void solver_restore(Run *run, uint32_t stock, SolvedRecord record) {
    StockPlace place = run->solver->places[stock];
    SystemProgress *progress = &run->solver->systems[place.system];
    if (!progress->crossings)
        progress->course.anchor = record.anchor;
    progress->crossings += record.state == SOLVED_ANCHORED && record.anchor == progress->course.anchor;
    progress->course.anchored[place.stock] = progress->course.bearings[place.stock] = record.anchored;
    progress->amounts[place.stock] = record.amount;
}

/* Works the course out again as far as the present. False if it does not come to the amounts that were saved. */
static bool repeat_course(Run *run, SystemProgress *progress) {
    Course *course = &progress->course;
    solver_begin_course(progress, course->anchor);
    while (progress->searched < run->time && solver_can_step(progress))
        solver_repeat_step(run->solver, progress);
    if (progress->searched < run->time || progress->crossing < run->time)
        return false;
    const double *amounts = course_amounts(course, (double)(run->time - course->anchor));
    bool same = true;
    for (uint32_t i = 0; i < course->system->count; i++) {
        same &= amounts[i] == progress->amounts[i];
        progress->shown[i] = course_shown(course, i, amounts[i]);
    }
    return same;
}

/* The cell and the step under way give the amount, but for the digits that a small one has lost in them. */
static void drop_course(Run *run, SystemProgress *progress) {
    progress->is_anchored = false;
    progress->crossing = TIME_NEVER;
    for (uint32_t i = 0; i < progress->course.system->count; i++) {
        uint32_t id = progress->course.system->stocks[i].resource;
        StockStretch stretch = run_stock_stretch(run, id);
        double row = run->machine.cells[id].value;
        double amount = row + (isnan(stretch.full) ? 0 : stretch.earned + stretch_gain(stretch, run->time));
        bool agrees = fabs(amount - progress->amounts[i]) < 4e-16 * fabs(row);
        progress->course.bearings[i] = progress->course.anchored[i];
        progress->amounts[i] = agrees ? progress->amounts[i] : amount;
        progress->shown[i] = course_shown(&progress->course, i, progress->amounts[i]);
    }
}

void solver_resume(Run *run, const bool *is_set) {
    Solver *solver = run->solver;
    for (SystemProgress *progress = solver->systems; progress < solver->systems + solver->count; progress++) {
        const System *system = progress->course.system;
        bool is_whole = progress->crossings == system->count;
        for (uint32_t i = 0; is_set && i < system->count; i++)
            is_whole &= !is_set[system->stocks[i].resource];
        progress->crossings = 0;
        progress->known_at = run->time;
        solver_take_inputs(run, progress);
        if (!is_whole || !repeat_course(run, progress)) {
            drop_course(run, progress);
            run->instant_pending = true;
        }
    }
}
