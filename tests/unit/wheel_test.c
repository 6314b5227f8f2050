/* The calendar's queue against a plain heap, under loads that move it between its heap and its buckets. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <glib.h>

#include "kernel/schedule/wheel.h"

static bool is_marked(const void *context, QueueEntry entry) { return entry.tag == *(const uint32_t *)context; }

static int64_t pop(Wheel *wheel) {
    int64_t key = wheel_first_key(wheel);
    assert_int_equal(wheel_first(wheel).key, key);
    return wheel_pop(wheel).key;
}

static void entries_come_out_in_order(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    Wheel wheel = WHEEL_EMPTY;
    Queue heap = {0};
    int64_t now = -INT64_C(3000000000);
    for (int phase = 0; phase < 60; phase++) {
        int reach = g_rand_int_range(random, 0, 44), pushes = g_rand_int_range(random, 35, 66);
        for (int i = 0; i < 9000; i++) {
            if (!heap.count || g_rand_int_range(random, 0, 100) < pushes) {
                QueueEntry entry = {.key = now + (int64_t)(g_rand_double(random) * (double)(INT64_C(1) << reach))};
                wheel_push(&wheel, entry);
                queue_push(&heap, entry);
            } else {
                assert_int_equal(now = pop(&wheel), queue_pop(&heap).key);
            }
        }
        const uint32_t mark = 1;
        wheel_push(&wheel, (QueueEntry){now + phase, 0, mark});
        if (phase % 7 == 0)
            wheel_sweep(&wheel, is_marked, &mark);
        else
            queue_push(&heap, (QueueEntry){.key = now + phase});
        while (phase % 7 == 6 && heap.count)
            assert_int_equal(now = pop(&wheel), queue_pop(&heap).key);
        assert_int_equal(wheel_count(&wheel), heap.count);
    }
    assert_non_null(wheel.buckets);
    wheel_free(&wheel);
    free(heap.items);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(entries_come_out_in_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
