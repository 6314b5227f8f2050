#include "db/store/input_lists.h"

/* Puts the ids that are in just one of two rising lists into `out`, and counts them. It gives up at `most`. */
static uint32_t find_differences(Ids a, Ids b, uint32_t *out, uint32_t most) {
    uint32_t count = 0, i = 0, k = 0;
    if (a.items == b.items && a.count == b.count)
        return 0;
    while ((i < a.count || k < b.count) && count < most) {
        if (i < a.count && k < b.count && a.items[i] == b.items[k])
            i++, k++;
        else
            out[count++] = k == b.count || (i < a.count && a.items[i] < b.items[k]) ? a.items[i++] : b.items[k++];
    }
    return count;
}

static bool is_rising(Ids ids) {
    for (uint32_t i = 1; i < ids.count; i++)
        if (ids.items[i - 1] >= ids.items[i])
            return false;
    return true;
}

static void add_number(GArray *numbers, int64_t number) { g_array_append_val(numbers, number); }

void input_lists_spell(InputLists *lists, uint32_t process, Ids inputs, GArray *numbers) {
    uint32_t differences[LONG_LIST];
    Ids spelled = inputs;
    for (size_t i = 0; inputs.count >= LONG_LIST && i < RECENT_LISTS && lists->entries[i].list.count; i++) {
        uint32_t count = find_differences(lists->entries[i].list, inputs, differences, LONG_LIST);
        if (!count)
            lists->entries[i].list = inputs; /* the next process may have this very copy */
        if (!count || (count < LONG_LIST && is_rising(lists->entries[i].list) && is_rising(inputs))) {
            add_number(numbers, ~(int64_t)lists->entries[i].mark);
            spelled = (Ids){differences, count};
            break;
        }
    }
    recent_list_set_mark(lists, spelled, process);
    for (uint32_t i = 0; i < spelled.count; i++)
        add_number(numbers, spelled.items[i]);
}

bool input_lists_expand(StoredProcess *processes, uint32_t count, Arena *arena) {
    for (uint32_t id = 0; id < count; id++) {
        Ids spelled = processes[id].inputs;
        if (!spelled.count || spelled.items[0] <= INT32_MAX)
            continue;
        uint32_t earlier = ~spelled.items[0];
        if (earlier >= id)
            return false;
        Ids like = processes[id].inputs = processes[earlier].inputs,
            differences = {spelled.items + 1, spelled.count - 1};
        if (!differences.count)
            continue;
        uint32_t most = like.count + differences.count, *items = ARENA_NEW(arena, uint32_t, most);
        processes[id].inputs = (Ids){items, find_differences(like, differences, items, most)};
    }
    return true;
}
