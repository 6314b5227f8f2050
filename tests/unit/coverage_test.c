/* Holds the analysis of decision tables to brute force on seeded tables. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "executors/decision/coverage.h"

enum { MOST_ROWS = 12, MOST_WIDTH = 4, VALUES = 5, TABLES = 3000 };

/* Each input takes the whole numbers below VALUES, and a cell is a mask of them. */
typedef struct {
    CoverageQuestion question;
    uint32_t width;
    unsigned masks[MOST_ROWS][MOST_WIDTH];
    uint32_t outcomes[MOST_ROWS];
    ValueSpan ranges[MOST_WIDTH];
} Sample;

typedef struct {
    int at[MOST_WIDTH];
} Point;

static unsigned random_mask(GRand *random) {
    int from = g_rand_int_range(random, 0, VALUES), to = g_rand_int_range(random, from + 1, VALUES + 1);
    int kind = g_rand_int_range(random, 0, 3);
    return kind == 0 ? (1U << VALUES) - 1 : kind == 1 ? (1U << to) - (1U << from) : g_rand_int(random) % (1U << VALUES);
}

static void make_sample(GRand *random, Arena *arena, Sample *sample) {
    uint32_t rows = (uint32_t)g_rand_int_range(random, 1, MOST_ROWS + 1),
             inputs = (uint32_t)g_rand_int_range(random, 0, MOST_WIDTH), moving = g_rand_int(random) % 4 == 0;
    sample->width = inputs + moving;
    ValueSet *cells = ARENA_NEW(arena, ValueSet, rows * sample->width + 1);
    for (uint32_t i = 0; i < sample->width; i++) {
        sample->ranges[i] =
            (ValueSpan){g_rand_int_range(random, 0, 2), g_rand_int_range(random, VALUES - 1, VALUES + 1)};
        for (uint32_t row = 0; row < rows; row++) {
            ValueSpan *spans = ARENA_NEW(arena, ValueSpan, VALUES);
            ValueSet *cell = &cells[row * sample->width + i];
            sample->masks[row][i] = random_mask(random);
            cell->spans = spans;
            for (int value = 0; value < VALUES; value++)
                if (sample->masks[row][i] >> value & 1)
                    spans[cell->count++] = (ValueSpan){value, value + 1};
        }
    }
    for (uint32_t row = 0; row < rows; row++)
        sample->outcomes[row] = g_rand_int(random) % 2;
    sample->question = (CoverageQuestion){
        rows, inputs, moving, sample->ranges, cells, sample->outcomes, g_rand_boolean(random), false, UINT32_MAX};
}

static Point first_point(const Sample *sample) {
    Point point = {0};
    for (uint32_t i = 0; i < sample->width; i++)
        point.at[i] = (int)sample->ranges[i].from;
    return point;
}

static bool advance(const Sample *sample, Point *point) {
    for (uint32_t i = 0; i < sample->width; i++) {
        if (++point->at[i] < sample->ranges[i].to)
            return true;
        point->at[i] = (int)sample->ranges[i].from;
    }
    return false;
}

static bool applies(const Sample *sample, uint32_t row, Point point) {
    for (uint32_t i = 0; i < sample->width; i++)
        if (!(sample->masks[row][i] >> point.at[i] & 1))
            return false;
    return true;
}

/* At how many places of the moving input the row applies. */
static int count_sides(const Sample *sample, uint32_t row, Point point, int *sides) {
    uint32_t last = sample->width - 1;
    *sides = 1;
    if (!sample->question.moving_count)
        return applies(sample, row, point);
    int count = 0;
    *sides = (int)(sample->ranges[last].to - sample->ranges[last].from);
    for (point.at[last] = (int)sample->ranges[last].from; point.at[last] < sample->ranges[last].to; point.at[last]++)
        count += applies(sample, row, point);
    return count;
}

static bool surely_applies(const Sample *sample, uint32_t row, Point point) {
    int sides = 0, count = count_sides(sample, row, point, &sides);
    return count == sides;
}

static bool is_in(const Sample *sample, const ValueSpan *region, Point point) {
    for (uint32_t i = 0; i < sample->question.input_count; i++)
        if (point.at[i] < region[i].from || point.at[i] >= region[i].to)
            return false;
    return true;
}

/* Every point that no row can reach lies in one reported gap, and no other point lies in any. */
static void check_gaps(const Sample *sample, Coverage coverage) {
    Point point = first_point(sample);
    do {
        int covered = 0, reported = 0;
        for (uint32_t row = 0; row < sample->question.row_count; row++)
            covered += count_sides(sample, row, point, &(int){0});
        for (uint32_t i = 0; i < coverage.finding_count; i++)
            reported += coverage.findings[i].kind == COVERAGE_GAP && is_in(sample, coverage.findings[i].region, point);
        assert_int_equal(reported, !covered);
    } while (advance(sample, &point));
}

static const CoverageFinding *find(Coverage coverage, CoverageFault kind, uint32_t row, uint32_t above) {
    for (const CoverageFinding *found = coverage.findings; found < coverage.findings + coverage.finding_count; found++)
        if (found->kind == kind && found->row == row && (kind != COVERAGE_OVERLAP || found->above == above))
            return found;
    return NULL;
}

static void check_overlaps(const Sample *sample, Coverage coverage, uint32_t row) {
    bool shares = false;
    for (uint32_t other = 0; other < sample->question.row_count; other++) {
        const CoverageFinding *found = find(coverage, COVERAGE_OVERLAP, row, other);
        bool clashes = false, is_shown = false;
        Point point = first_point(sample);
        do {
            bool both = surely_applies(sample, row, point) && surely_applies(sample, other, point);
            shares |= other != row && applies(sample, row, point) && applies(sample, other, point);
            clashes |= both && other < row && sample->outcomes[row] != sample->outcomes[other];
            is_shown |= found && is_in(sample, found->region, point);
            assert_true(both || !found || !is_in(sample, found->region, point));
        } while (advance(sample, &point));
        assert_int_equal(found != NULL, clashes);
        assert_int_equal(is_shown, clashes);
    }
    assert_int_equal(coverage.shares[row], shares);
}

/* With a moving bound a row that never wins may go unreported, but one that is reported never wins. */
static void check_winner(const Sample *sample, Coverage coverage, uint32_t row) {
    bool wins = false, is_reported = find(coverage, COVERAGE_NEVER_WINS, row, 0);
    Point point = first_point(sample);
    do {
        uint32_t first = 0;
        while (first <= row && !applies(sample, first, point))
            first++;
        wins |= first == row;
    } while (advance(sample, &point));
    assert_false(wins && is_reported);
    assert_true(wins || is_reported || sample->question.moving_count);
}

static void the_findings_are_those_of_brute_force(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int found[COVERAGE_NEVER_WINS + 1] = {0}, sound = 0;
    for (int i = 0; i < TABLES; i++) {
        Arena *arena = arena_new();
        Sample sample;
        make_sample(random, arena, &sample);
        Coverage coverage = coverage_examine(&sample.question, arena);
        assert_false(coverage.is_unfinished);
        check_gaps(&sample, coverage);
        for (uint32_t row = 0; row < sample.question.row_count; row++)
            (sample.question.first_wins ? check_winner : check_overlaps)(&sample, coverage, row);
        for (uint32_t k = 0; k < coverage.finding_count; k++)
            found[coverage.findings[k].kind]++;
        sound += !coverage.finding_count;
        arena_free(arena);
    }
    assert_true(sound > 50 && found[COVERAGE_GAP] > 50 && found[COVERAGE_OVERLAP] > 50 &&
                found[COVERAGE_NEVER_WINS] > 50);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_findings_are_those_of_brute_force)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
