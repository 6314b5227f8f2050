/* The ends of all spans cut each input into pieces, which are numbered. A region is searched for a place that no row
 * covers by cutting it at an edge of the row that covers most of it, until a part is covered whole or has no rows. */
#include "executors/decision/coverage.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint32_t from, to;
} Pieces;

typedef struct {
    Pieces hull;
    uint32_t count;
    const Pieces *runs;
} PieceSet;

/* A region that is still to be searched, with the rows that may reach into it. */
typedef struct {
    guint first_row, row_count; /* in the search's `rows` */
} Pending;

typedef struct {
    const CoverageQuestion *question;
    Arena *arena, *scratch;
    uint32_t inputs, width; /* the real inputs, and all of them */
    double **cuts;          /* by input */
    Pieces *whole;          /* by input */
    PieceSet *sets;         /* by row and input. One spare row for each input follows the table's */
    bool *moves, *is_empty; /* by row */
    GArray *rows, *pending, *regions, *findings;
    int64_t steps;
} CoverageSearch;

static int compare_cuts(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static PieceSet *sets_of(const CoverageSearch *search, uint32_t row) {
    return &search->sets[(size_t)row * search->width];
}

static uint32_t place_of(const CoverageSearch *search, uint32_t input, double value) {
    const double *cuts = search->cuts[input];
    uint32_t last = search->whole[input].to;
    value = CLAMP(value, cuts[0], cuts[last]);
    return (uint32_t)((const double *)bsearch(&value, cuts, last + 1, sizeof value, compare_cuts) - cuts);
}

static void cut_input(CoverageSearch *search, uint32_t input) {
    const CoverageQuestion *question = search->question;
    ValueSpan range = question->ranges[input];
    GArray *cuts = arena_array(search->scratch, sizeof(double));
    g_array_append_vals(cuts, (double[]){range.from, range.to}, 2);
    for (uint32_t row = 0; row < question->row_count; row++) {
        ValueSet cell = question->cells[(size_t)row * search->width + input];
        for (const ValueSpan *span = cell.spans; span < cell.spans + cell.count; span++)
            g_array_append_vals(
                cuts, (double[]){CLAMP(span->from, range.from, range.to), CLAMP(span->to, range.from, range.to)}, 2);
    }
    g_array_sort(cuts, compare_cuts);
    double *values = search->cuts[input] = (double *)(void *)cuts->data;
    uint32_t last = 0;
    for (guint i = 1; i < cuts->len; i++)
        if (values[i] != values[last])
            values[++last] = values[i];
    search->whole[input] = (Pieces){0, last};
}

static PieceSet set_of(const Pieces *runs, uint32_t count) {
    return (PieceSet){count ? (Pieces){runs[0].from, runs[count - 1].to} : (Pieces){0}, count, runs};
}

static bool has_all(const PieceSet *set, Pieces pieces) {
    for (const Pieces *run = set->runs; run < set->runs + set->count; run++)
        if (run->from <= pieces.from && pieces.to <= run->to)
            return true;
    return false;
}

static void number_cell(CoverageSearch *search, uint32_t row, uint32_t input) {
    ValueSet cell = search->question->cells[(size_t)row * search->width + input];
    Pieces *runs = ARENA_NEW(search->scratch, Pieces, cell.count + 1);
    uint32_t count = 0;
    for (const ValueSpan *span = cell.spans; span < cell.spans + cell.count; span++) {
        Pieces run = {place_of(search, input, span->from), place_of(search, input, span->to)};
        if (count && runs[count - 1].to == run.from)
            runs[count - 1].to = run.to;
        else if (run.from < run.to)
            runs[count++] = run;
    }
    PieceSet *set = &sets_of(search, row)[input];
    *set = set_of(runs, count);
    search->is_empty[row] |= !count;
    search->moves[row] |= input >= search->inputs && !has_all(set, search->whole[input]);
}

static Pieces common(Pieces a, Pieces b) { return (Pieces){MAX(a.from, b.from), MIN(a.to, b.to)}; }

/* The first pieces that both have. If there are none, `from` is not below `to`. */
static Pieces first_common(const PieceSet *a, const PieceSet *b) {
    for (uint32_t i = 0, k = 0; i < a->count && k < b->count;) {
        Pieces both = common(a->runs[i], b->runs[k]);
        if (both.from < both.to)
            return both;
        ++*(a->runs[i].to <= b->runs[k].to ? &i : &k);
    }
    return (Pieces){0};
}

static bool rows_meet(const CoverageSearch *search, uint32_t row, uint32_t other, Pieces *region) {
    const PieceSet *a = sets_of(search, row), *b = sets_of(search, other);
    for (uint32_t i = 0; i < search->width; i++) {
        if (a[i].hull.to <= b[i].hull.from || b[i].hull.to <= a[i].hull.from)
            return false;
        region[i] = first_common(&a[i], &b[i]);
        if (region[i].from >= region[i].to)
            return false;
    }
    return true;
}

/* How much of the region the row covers, counted in pieces: 0 for none, and 1 only for all. */
static double share_of(const CoverageSearch *search, uint32_t row, const Pieces *region) {
    const PieceSet *sets = sets_of(search, row);
    double share = 1;
    for (uint32_t i = 0; i < search->inputs; i++) {
        uint32_t covered = 0;
        for (const Pieces *run = sets[i].runs, *end = run + sets[i].count; run < end; run++) {
            uint32_t from = MAX(run->from, region[i].from), to = MIN(run->to, region[i].to);
            covered += from < to ? to - from : 0;
        }
        if (!covered)
            return 0;
        share *= (double)covered / (region[i].to - region[i].from);
    }
    return MAX(share, G_MINDOUBLE);
}

static void put_off(CoverageSearch *search, Pending pending, const Pieces *region) {
    g_array_append_val(search->pending, pending);
    g_array_append_vals(search->regions, region, search->inputs);
}

/* Cuts off the largest slice that the row leaves out. That is searched first, being the likelier place for a gap. */
static void divide(CoverageSearch *search, Pending pending, Pieces *region, uint32_t row) {
    uint32_t input = 0;
    Pieces slice = {0};
    double largest = 0;
    for (uint32_t i = 0; i < search->inputs; i++) {
        const PieceSet *set = &sets_of(search, row)[i];
        for (uint32_t k = 0; k <= set->count; k++) {
            Pieces hole = common(
                region[i], (Pieces){k ? set->runs[k - 1].to : 0, k < set->count ? set->runs[k].from : UINT32_MAX});
            double size = hole.from < hole.to ? (double)(hole.to - hole.from) / (region[i].to - region[i].from) : 0;
            if (size > largest) {
                largest = size;
                slice = hole;
                input = i;
            }
        }
    }
    Pieces parts[] = {{slice.to, region[input].to}, {region[input].from, slice.from}, slice};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        region[input] = parts[i];
        if (parts[i].from < parts[i].to)
            put_off(search, pending, region);
    }
}

/* Begins a search of the region under the rows that are in `rows`. */
static void begin_search(CoverageSearch *search, const Pieces *region) {
    g_array_set_size(search->pending, 0);
    g_array_set_size(search->regions, 0);
    put_off(search, (Pending){0, search->rows->len}, region);
}

/* Gives the next part that none of the rows reaches. False if there is no more. */
static bool next_uncovered(CoverageSearch *search, Pieces *region) {
    while (search->pending->len && search->steps <= COVERAGE_MOST_STEPS) {
        guint top = search->pending->len - 1, start = top * search->inputs;
        Pending outer = g_array_index(search->pending, Pending, top), inner = {outer.first_row + outer.row_count, 0};
        for (uint32_t i = 0; i < search->inputs; i++)
            region[i] = g_array_index(search->regions, Pieces, start + i);
        g_array_set_size(search->pending, top);
        g_array_set_size(search->regions, start);
        g_array_set_size(search->rows, inner.first_row + outer.row_count);
        uint32_t *rows = (uint32_t *)(void *)search->rows->data, best = 0;
        double most = 0;
        for (guint i = 0; i < outer.row_count && most < 1; i++) {
            uint32_t row = rows[outer.first_row + i];
            double share = share_of(search, row, region);
            rows[inner.first_row + inner.row_count] = row;
            inner.row_count += share > 0;
            best = share > most ? row : best;
            most = MAX(most, share);
        }
        search->steps += (int64_t)(outer.row_count + 8) * search->inputs;
        if (!inner.row_count)
            return true;
        if (most < 1)
            divide(search, inner, region, best);
    }
    return false;
}

static void add_finding(CoverageSearch *search, CoverageFinding finding, const Pieces *region) {
    ValueSpan *spans = region ? ARENA_NEW(search->arena, ValueSpan, search->inputs + 1) : NULL;
    for (uint32_t i = 0; region && i < search->inputs; i++)
        spans[i] = (ValueSpan){search->cuts[i][region[i].from], search->cuts[i][region[i].to]};
    finding.region = spans;
    g_array_append_val(search->findings, finding);
}

/* A moving bound may be anywhere, so a row covers all that its other cells allow. */
static void find_gaps(CoverageSearch *search, Pieces *region) {
    g_array_set_size(search->rows, 0);
    for (uint32_t row = 0; row < search->question->row_count; row++)
        if (!search->is_empty[row])
            g_array_append_val(search->rows, row);
    begin_search(search, search->whole);
    for (uint32_t found = 0; found < search->question->most_findings && next_uncovered(search, region); found++)
        add_finding(search, (CoverageFinding){.kind = COVERAGE_GAP}, region);
}

/* Whether the first row applies wherever the second does, as far as the moving bounds go. */
static bool moves_within(const CoverageSearch *search, uint32_t wide, uint32_t narrow) {
    for (uint32_t i = search->inputs; search->moves[wide] && i < search->width; i++) {
        const PieceSet *set = &sets_of(search, narrow)[i];
        for (uint32_t k = 0; k < set->count; k++)
            if (!has_all(&sets_of(search, wide)[i], set->runs[k]))
                return false;
    }
    return true;
}

static void find_overlaps(CoverageSearch *search, Pieces *region, bool *shares) {
    const CoverageQuestion *question = search->question;
    uint32_t found = 0;
    for (uint32_t row = 0; row < question->row_count; row++) {
        for (uint32_t above = 0; above < row; above++) {
            if (!rows_meet(search, row, above, region))
                continue;
            shares[row] = shares[above] = true;
            if (question->outcomes[row] == question->outcomes[above] || search->moves[row] || search->moves[above] ||
                found == question->most_findings)
                continue;
            add_finding(search, (CoverageFinding){COVERAGE_OVERLAP, row, above, NULL}, region);
            found++;
        }
    }
}

/* Adds spare rows that cover the holes in a row's hull, so that the search stays within the row. */
static void cover_holes(CoverageSearch *search, uint32_t row) {
    for (uint32_t i = 0; i < search->inputs; i++) {
        const PieceSet *own = &sets_of(search, row)[i];
        if (own->count < 2)
            continue;
        uint32_t spare = search->question->row_count + i;
        Pieces *holes = ARENA_NEW(search->scratch, Pieces, own->count);
        for (uint32_t k = 1; k < own->count; k++)
            holes[k - 1] = (Pieces){own->runs[k - 1].to, own->runs[k].from};
        for (uint32_t k = 0; k < search->inputs; k++)
            sets_of(search, spare)[k] = k == i ? set_of(holes, own->count - 1) : set_of(&search->whole[k], 1);
        g_array_append_val(search->rows, spare);
    }
}

static bool can_win(CoverageSearch *search, uint32_t row, Pieces *region, uint32_t *winner) {
    g_array_set_size(search->rows, 0);
    for (uint32_t above = 0; above < row; above++)
        if (rows_meet(search, row, above, region) && moves_within(search, above, row))
            g_array_append_val(search->rows, above);
    *winner = search->rows->len ? g_array_index(search->rows, uint32_t, 0) : UINT32_MAX;
    cover_holes(search, row);
    for (uint32_t i = 0; i < search->inputs; i++)
        region[i] = sets_of(search, row)[i].hull;
    begin_search(search, region);
    return next_uncovered(search, region) || search->steps > COVERAGE_MOST_STEPS;
}

static void find_losers(CoverageSearch *search, Pieces *region) {
    for (uint32_t row = 0, found = 0; row < search->question->row_count && found < search->question->most_findings;
         row++) {
        uint32_t winner = UINT32_MAX;
        if (!search->is_empty[row] && can_win(search, row, region, &winner))
            continue;
        bool is_hidden = winner != UINT32_MAX && rows_meet(search, row, winner, region);
        add_finding(search, (CoverageFinding){COVERAGE_NEVER_WINS, row, winner, NULL}, is_hidden ? region : NULL);
        found++;
    }
}

Coverage coverage_examine(const CoverageQuestion *question, Arena *arena) {
    Arena *scratch = arena_new();
    uint32_t width = question->input_count + question->moving_count, rows = question->row_count;
    CoverageSearch search = {.question = question,
                             .arena = arena,
                             .scratch = scratch,
                             .inputs = question->input_count,
                             .width = width,
                             .cuts = ARENA_NEW(scratch, double *, width + 1),
                             .whole = ARENA_NEW(scratch, Pieces, width + 1),
                             .sets = ARENA_NEW(scratch, PieceSet, (size_t)(rows + question->input_count) * width + 1),
                             .moves = ARENA_NEW(scratch, bool, rows + 1),
                             .is_empty = ARENA_NEW(scratch, bool, rows + 1),
                             .rows = arena_array(scratch, sizeof(uint32_t)),
                             .pending = arena_array(scratch, sizeof(Pending)),
                             .regions = arena_array(scratch, sizeof(Pieces)),
                             .findings = arena_array(arena, sizeof(CoverageFinding))};
    for (uint32_t input = 0; input < width; input++) {
        cut_input(&search, input);
        for (uint32_t row = 0; row < rows; row++)
            number_cell(&search, row, input);
    }
    Pieces *region = ARENA_NEW(scratch, Pieces, width + 1);
    bool *shares = ARENA_NEW(arena, bool, rows + 1);
    if (question->first_wins)
        find_losers(&search, region);
    else
        find_overlaps(&search, region, shares);
    if (!question->may_have_gaps)
        find_gaps(&search, region);
    Coverage coverage = {(const CoverageFinding *)(void *)search.findings->data, search.findings->len, shares,
                         search.steps > COVERAGE_MOST_STEPS};
    arena_free(scratch);
    return coverage;
}
