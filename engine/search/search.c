#include "engine/search/search.h"

#include <math.h>
#include <string.h>

#include "engine/trials/setup.h"
#include "kernel/random.h"

enum { BATCH_TRIALS = 4096 };

static guint hash_design(const void *key) {
    const Design *design = key;
    guint hash = 0;
    for (size_t i = 0; i < design->value_count * sizeof(double); i++)
        hash = hash * 33 + ((const unsigned char *)design->values)[i];
    return hash;
}

static gboolean is_same_design(const void *a, const void *b) {
    const Design *left = a, *right = b;
    return memcmp((const void *)left->values, (const void *)right->values, left->value_count * sizeof(double)) == 0;
}

static double own_share(const Model *model, const Varied *varied) {
    guint place =
        model->parameter_places ? GPOINTER_TO_UINT(g_hash_table_lookup(model->parameter_places, varied->path)) : 0;
    double value = place ? model->parameters[place - 1].value : NAN;
    return isnan(value) ? 0.5 : varied_share(varied, CLAMP(value, varied->low, varied->high));
}

static void add_axes(Search *search, bool whole) {
    const TrialSpace *space = trials_space(search->trials);
    for (uint32_t i = 0; i < space->varied_count; i++) {
        if (space->situations[search->situation].has_varied[i] && space->varied[i].is_whole == whole) {
            search->own_point[search->dimension] = own_share(space->model, &space->varied[i]);
            search->axes[search->dimension++] = &space->varied[i];
        }
    }
}

Search *search_new(Trials *trials, const Goal *goal, uint32_t situation, Arena *arena) {
    uint32_t most = trials_space(trials)->varied_count;
    Search *search = ARENA_NEW(arena, Search, 1);
    *search = (Search){trials,
                       goal,
                       situation,
                       .axes = ARENA_NEW(arena, const Varied *, most + 1),
                       .own_point = ARENA_NEW(arena, double, most + 1),
                       .designs = arena_pointers(arena),
                       .arena = arena,
                       .known = arena_table(arena, hash_design, is_same_design, NULL)};
    add_axes(search, false);
    search->smooth_count = search->dimension;
    add_axes(search, true);
    return search;
}

void search_allow(Search *search, uint64_t runs) { search->last_run = trials_tally(search->trials)->runs + runs; }

uint64_t search_runs_left(const Search *search) {
    return search->last_run - MIN(search->last_run, trials_tally(search->trials)->runs);
}

uint32_t search_place(const Search *search, uint32_t axis) {
    return (uint32_t)(search->axes[axis] - trials_space(search->trials)->varied);
}

size_t search_residual_count(const Search *search) {
    const uint32_t *counts = trials_space(search->trials)->outputs.extra_counts;
    return counts[EXTRAS_RESIDUALS] - counts[EXTRAS_SCORES];
}

Merit search_merit(const Search *search, const Design *design) {
    return design->figures ? search->goal->rate(search->goal->context, design->figures) : (Merit){INFINITY, INFINITY};
}

static void consider(Search *search, const Design *design) {
    if (!search->best || merit_is_better(search_merit(search, design), search_merit(search, search->best)))
        search->best = design;
}

void search_rate_again(Search *search) {
    search->best = NULL;
    for (guint i = 0; i < search->designs->len; i++)
        consider(search, search->designs->pdata[i]);
}

static void sum_up(Search *search, Design *design, const Trial *trials) {
    const Goal *goal = search->goal;
    bool has_finished = true;
    for (uint32_t i = 0; i < goal->replicates; i++)
        has_finished &= trials[i].state == TRIAL_FINISHED;
    if (has_finished && !design->figures) {
        design->figures = ARENA_NEW(search->arena, double, goal->figure_count);
        goal->sum_up(goal->context, trials, design->figures);
    }
    consider(search, design);
}

static void run_designs(Search *search, Design *const *designs, size_t count, double *residuals) {
    uint32_t replicates = search->goal->replicates;
    g_autofree Trial *batch = g_new(Trial, count * replicates);
    for (size_t i = 0; i < count * replicates; i++)
        batch[i] = (Trial){search->situation, (uint32_t)(i % replicates), .values = designs[i / replicates]->values};
    search->status =
        trials_run(search->trials, batch, count * replicates, residuals ? EXTRAS_RESIDUALS : search->goal->extras);
    size_t length = search_residual_count(search);
    uint32_t first = trials_space(search->trials)->outputs.extra_counts[EXTRAS_SCORES];
    for (size_t i = 0; search->status == SITU_OK && i < count; i++) {
        sum_up(search, designs[i], batch + i * replicates);
        if (residuals && batch[i].state == TRIAL_FINISHED)
            memcpy(residuals + i * length, batch[i].extras + first, length * sizeof(double));
    }
}

static Design *add_design(Search *search, Design design, const double *point) {
    design.values = arena_copy(search->arena, design.values, (design.value_count + 1) * sizeof(double));
    design.point = ARENA_NEW(search->arena, double, search->dimension + 1);
    for (uint32_t axis = 0; axis < search->dimension; axis++)
        design.point[axis] = CLAMP(point[axis], 0, 1);
    Design *kept = arena_copy(search->arena, &design, sizeof design);
    g_hash_table_add(search->known, kept);
    g_ptr_array_add(search->designs, kept);
    return kept;
}

/* Lists the designs that have to be run. False if the runs do not reach for all. */
static bool list_designs(Search *search, const double *points, size_t count, const Design **designs, bool repeats,
                         GPtrArray *due) {
    uint32_t value_count = trials_space(search->trials)->varied_count;
    uint64_t room = search_runs_left(search) / search->goal->replicates;
    g_autofree double *values = g_new(double, value_count + 1);
    for (uint32_t i = 0; i <= value_count; i++)
        values[i] = NAN;
    for (size_t i = 0; i < count; i++, points += search->dimension) {
        for (uint32_t axis = 0; axis < search->dimension; axis++)
            values[search_place(search, axis)] = varied_value(search->axes[axis], points[axis]);
        Design wanted = {search->situation, value_count, .values = values};
        Design *design = g_hash_table_lookup(search->known, &wanted);
        if (!design || repeats) {
            if (due->len == room)
                return false;
            g_ptr_array_add(due, design = design ? design : add_design(search, wanted, points));
        }
        designs[i] = design;
    }
    return true;
}

bool search_try_residuals(Search *search, const double *points, size_t count, const Design **designs,
                          double *residuals) {
    memset((void *)designs, 0, count * sizeof(const Design *));
    if (search->status != SITU_OK)
        return false;
    g_autoptr(GPtrArray) due = g_ptr_array_new();
    bool has_room = list_designs(search, points, count, designs, residuals != NULL, due);
    size_t most = residuals ? due->len : MAX(1, BATCH_TRIALS / search->goal->replicates);
    for (size_t done = 0; done < due->len && search->status == SITU_OK; done += most)
        run_designs(search, (Design *const *)due->pdata + done, MIN(most, due->len - done), residuals);
    search->is_cut_short |= !has_room;
    return has_room && search->status == SITU_OK;
}

bool search_try(Search *search, const double *points, size_t count, const Design **designs) {
    return search_try_residuals(search, points, count, designs, NULL);
}

const Design *search_try_one(Search *search, const double *point) {
    const Design *design = NULL;
    return search_try(search, point, 1, &design) ? design : NULL;
}

double search_design_count(const Search *search) {
    double count = search->smooth_count ? INFINITY : 1;
    for (uint32_t axis = search->smooth_count; axis < search->dimension; axis++)
        count *= search->axes[axis]->high - search->axes[axis]->low + 1;
    return count;
}

GRand *search_chance(const Search *search, const char *purpose, uint32_t number) {
    uint64_t key = random_child_key(random_key(trials_space(search->trials)->seed, search->situation, purpose), number);
    return g_rand_new_with_seed_array((guint32[]){(guint32)key, (guint32)(key >> 32)}, 2);
}

void search_scatter(const Search *search, GRand *chance, double *points, size_t count) {
    size_t n = search->dimension;
    for (size_t axis = 0; axis < n; axis++) {
        for (size_t i = 0; i < count; i++) {
            size_t other = (size_t)(g_rand_double(chance) * (double)(i + 1));
            if (other < i)
                points[i * n + axis] = points[other * n + axis];
            points[other * n + axis] = ((double)i + g_rand_double(chance)) / (double)count;
        }
    }
}
