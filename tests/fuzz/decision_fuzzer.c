/* The first byte chooses a cell of a decision table, or the whole of it, and the rest is the text that stands there. */
#include <string.h>

#include "executors/decision/cell.h"
#include "tests/fuzz/trial.h"

static const char model[] = "situ: 1\n"
                            "time: {start: 2020-01-30, end: 2020-02-05}\n"
                            "resources:\n"
                            "  crest: 4 m\n"
                            "  level: {unit: cm, range: [0, 4000], formula: 1 m * day()}\n"
                            "  mark: {unit: m, formula: 1 m * month()}\n"
                            "  state: {values: [low, high], formula: 'if(level > crest, high, low)'}\n"
                            "  wet: {values: flag, formula: level > mark}\n"
                            "  out: {unit: m3/s, decide: t.csv, defaults: {out: 0}, inputs: {now: time}}\n"
                            "  top: {unit: m3/s, decide: u.csv, hit: first, on_demand: true, inputs: {now: time}}\n";

#define HEADING "level (m),state,wet,month,now,out\n"
static const char *const tables[] = {
    HEADING "\"@\",,,,,1\n>= 50,,,,,2\n",
    HEADING ",\"@\",,,,1\n,low,,,,1\n",
    HEADING ",,\"@\",,,1\n",
    HEADING ",,,\"@\",,1\n,,,Jul,,2\n",
    HEADING ",,,,\"@\",1\n",
    HEADING "< mark,,,,,\"@\"\n",
    "\"@\",out\n-,1\n",
    "level;out\n\"@\";\"@\"\n",
    "@",
};

/* No item is empty, and only a span has a second bound. */
static void parse_alone(const char *text) {
    Arena *arena = arena_new();
    CellForm form;
    if (!cell_parse(arena, text, false, &form))
        for (const CellItem *item = form.items; item < form.items + form.count; item++)
            g_assert(*item->first && (item->relation == CELL_BETWEEN) == (item->second && *item->second));
    arena_free(arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0)
        return 0;
    g_autofree char *text = g_utf8_make_valid((const char *)data + 1, (gssize)size - 1);
    parse_alone(text);
    g_autoptr(GString) table = g_string_new(tables[data[0] % G_N_ELEMENTS(tables)]);
    g_string_replace(table, "@", text, 0);
    Trial trial = trial_begin();
    trial_add_file(&trial, "model.yaml", model, strlen(model));
    trial_add_file(&trial, "t.csv", table->str, table->len);
    g_string_replace(table, "out", "top", 1);
    trial_add_file(&trial, "u.csv", table->str, table->len);
    trial_carry_out(&trial);
    return 0;
}
