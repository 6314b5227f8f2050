#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "db/store/input_lists.h"

enum { PROCESSES = 200, RESOURCES = 300 };

/* Nearly the multiples of some number. A model of several structures has lists that do not rise. */
static Ids random_inputs(GRand *random, Arena *arena) {
    uint32_t *items = ARENA_NEW(arena, uint32_t, RESOURCES), count = 0;
    uint32_t stride = (uint32_t)g_rand_int_range(random, 2, 13);
    for (uint32_t id = 0; id < RESOURCES; id++)
        if ((id % stride == 0) != (g_rand_int_range(random, 0, 200) == 0))
            items[count++] = id;
    if (g_rand_int_range(random, 0, 20) == 0) {
        uint32_t first = items[0];
        items[0] = items[count - 1];
        items[count - 1] = first;
    }
    return (Ids){items, count};
}

static void lists_come_back_whole_from_less_text(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Arena *arena = arena_new();
    InputLists lists = {0};
    Ids inputs[PROCESSES];
    StoredProcess *stored = ARENA_NEW(arena, StoredProcess, PROCESSES);
    size_t whole = 0, spelled = 0;
    for (uint32_t id = 0; id < PROCESSES; id++) {
        g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(int64_t));
        inputs[id] = random_inputs(random, arena);
        input_lists_spell(&lists, id, inputs[id], numbers);
        uint32_t *items = ARENA_NEW(arena, uint32_t, numbers->len);
        for (guint i = 0; i < numbers->len; i++)
            items[i] = (uint32_t)g_array_index(numbers, int64_t, i);
        stored[id].inputs = (Ids){items, numbers->len};
        whole += inputs[id].count;
        spelled += numbers->len;
    }
    assert_true(2 * spelled < whole);
    assert_true(input_lists_expand(stored, PROCESSES, arena));
    for (uint32_t id = 0; id < PROCESSES; id++) {
        assert_int_equal(stored[id].inputs.count, inputs[id].count);
        assert_memory_equal(stored[id].inputs.items, inputs[id].items, inputs[id].count * sizeof(uint32_t));
    }
    arena_free(arena);
}

static void a_list_like_a_later_one_is_damaged(void **state) {
    (void)state;
    StoredProcess processes[] = {{.inputs = {(uint32_t[]){~1U}, 1}}, {0}};
    assert_false(input_lists_expand(processes, 2, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_come_back_whole_from_less_text),
        cmocka_unit_test(a_list_like_a_later_one_is_damaged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
