#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "db/store/journal.h"

static GBytes *bytes_of(const char *text) { return g_bytes_new_static(text, strlen(text)); }

static void record(Journal *journal, Time now, const char *argument, const char *answer) {
    g_autoptr(GBytes) arguments = bytes_of(argument), bytes = bytes_of(answer);
    journal_record(journal, now, (Question){"lab\nSELECT $1", arguments}, bytes);
}

static bool recalls(Journal *journal, Time now, const char *argument, const char *expected) {
    g_autoptr(GBytes) arguments = bytes_of(argument), bytes = expected ? bytes_of(expected) : NULL;
    GBytes *answer = journal_recall(journal, now, (Question){"lab\nSELECT $1", arguments});
    return answer && bytes ? g_bytes_equal(answer, bytes) : answer == bytes;
}

static void an_answer_serves_its_instant_and_is_written_when_it_changes(G_GNUC_UNUSED void **state) {
    Journal *journal = journal_new();
    record(journal, 1, "", "a");
    size_t size = journal_size(journal);
    assert_true(recalls(journal, 1, "", "a") && recalls(journal, 1, "x", NULL) && recalls(journal, 2, "", NULL));
    record(journal, 2, "", "a");
    assert_true(recalls(journal, 2, "", "a"));
    assert_int_equal(journal_size(journal), size);
    record(journal, 3, "", "b");
    assert_true(journal_size(journal) > size);
    assert_null(journal_take(journal, 0, 1));
    assert_true(recalls(journal, 3, "", NULL));
    journal_free(journal);
}

static void each_span_replays_alone_and_without_the_unfinished_instant(G_GNUC_UNUSED void **state) {
    Journal *journal = journal_new(), *replay = journal_new();
    record(journal, 1, "x", "a");
    record(journal, 1, "y", "c");
    record(journal, 3, "x", "b");
    g_autoptr(GBytes) first = journal_take(journal, 0, 5);
    record(journal, 5, "x", "b");
    record(journal, 7, "x", "unfinished");
    g_autoptr(GBytes) second = journal_take(journal, 5, 7);
    char *why = NULL;
    assert_true(journal_replay(replay, second, &why));
    assert_true(recalls(replay, 6, "x", "b") && recalls(replay, 7, "x", NULL) && !journal_is_replaying(replay, 4));
    assert_true(journal_replay(replay, first, &why));
    assert_true(recalls(replay, 4, "x", "b") && recalls(replay, 2, "x", "a") && recalls(replay, 4, "y", "c"));
    assert_true(recalls(replay, 5, "y", NULL) && journal_is_replaying(replay, 6) && !journal_is_replaying(replay, 7));
    journal_free(journal);
    journal_free(replay);
}

static void every_damage_to_a_span_is_noticed(G_GNUC_UNUSED void **state) {
    Journal *journal = journal_new();
    record(journal, 1, "x", "a");
    size_t size = 0;
    g_autofree char *span = g_bytes_unref_to_data(journal_take(journal, 0, 2), &size);
    assert_true(size > 0);
    for (size_t i = 0; i < 2 * size; i++) {
        bool flips = i % 2;
        span[i / 2] ^= flips;
        g_autoptr(GBytes) damaged = g_bytes_new(span, flips ? size : i / 2);
        span[i / 2] ^= flips;
        g_autofree char *why = NULL;
        assert_false(journal_replay(journal, damaged, &why));
        assert_string_equal(why, "the journal of queries is damaged");
    }
    journal_free(journal);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_answer_serves_its_instant_and_is_written_when_it_changes),
        cmocka_unit_test(each_span_replays_alone_and_without_the_unfinished_instant),
        cmocka_unit_test(every_damage_to_a_span_is_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
