#include "tests/support/random_model.h"

#include <string.h>

enum { RESOURCES = 18, PILES = 3, COLUMNS = 3 };
typedef enum { EVERY, WAIT, AT, PHASES, INSTANT, LASTING, DATA, STOCK, WHEN, CONSTANT, PAIR, KINDS } Kind;

typedef struct {
    Recipe recipe;
    GRand *random, *priorities;
    GStringChunk *texts;
    GPtrArray *resources, *processes;
    Kind kinds[RESOURCES];
    int names[RESOURCES]; /* so that path order is not the order of dependence */
} Maker;

#define PICK(maker, ...) pick((maker), (const char *const[]){__VA_ARGS__, NULL})

static int below(Maker *maker, int count) { return g_rand_int_range(maker->random, 0, count); }
static const char *pick(Maker *maker, const char *const *options) {
    return options[below(maker, (int)g_strv_length((char **)options))];
}

static G_GNUC_PRINTF(2, 3) char *text(Maker *maker, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *made = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(maker->texts, made);
}

static const char *past(Maker *maker) {
    int from = below(maker, RESOURCES), name = maker->names[from];
    const char *length = PICK(maker, "1d", "3d", "30h", "1mo");
    if (maker->kinds[from] == INSTANT)
        return "0.25";
    const char *forms[] = {text(maker, "prev(r%d)", name),
                           text(maker, "prev(r%d, 3)", name),
                           text(maker, "ago(r%d, %s)", name, g_str_equal(length, "1mo") ? "30d" : length),
                           text(maker, "mean(r%d, %s)", name, length),
                           text(maker, "total(r%d) / 1 d", name),
                           text(maker, "highest(r%d)", name),
                           text(maker, "lowest(r%d, %s)", name, length),
                           text(maker, "share(r%d > 0.2, %s)", name, length),
                           NULL};
    return pick(maker, forms);
}

/* It reads the present only of the first `visible` resources, so there is no cycle. */
static const char *formula(Maker *maker, int visible, int depth) {
    int choice = below(maker, depth ? 14 : 9);
    if (choice < 5 && visible)
        return text(maker, "r%d", maker->names[below(maker, visible)]);
    if (choice == 5 && maker->recipe.shared)
        return text(maker, "s%d", below(maker, PILES));
    if (choice < 8)
        return past(maker);
    if (choice == 8)
        return PICK(maker, "uniform(0, 1)", "normal(0, 1)", "doy() / 9", "elapsed / 1 d", "0.7", "triangular(0, 1, 3)");
    const char *a = formula(maker, visible, depth - 1), *b = formula(maker, visible, depth - 1);
    const char *forms[] = {text(maker, "sin(%s + %s)", a, b),
                           text(maker, "tanh(%s * %s)", a, b),
                           text(maker, "if(%s > 0.3, %s, 0.1)", a, b),
                           text(maker, "min(%s, %s)", a, b),
                           text(maker, "mod(%s, 2) / (2 + cos(%s))", a, b),
                           text(maker, "lookup(%s, 0, 1, 1, %s)", a, b),
                           NULL};
    return pick(maker, forms);
}

static const char *condition(Maker *maker, int visible) {
    const char *watched = visible ? text(maker, "r%d", maker->names[below(maker, visible)]) : "sin(doy())";
    if (maker->recipe.shared && below(maker, 2))
        return text(maker, "sin(s%d + %s) > 0", below(maker, PILES), below(maker, 2) ? watched : "0");
    return text(maker, "%s > %s", watched, below(maker, 4) ? "0.3" : past(maker));
}

static const char *priority(Maker *maker) {
    return text(maker, "priority: %d", g_rand_int_range(maker->priorities, -1, 2));
}
static const char *period(Maker *maker) { return PICK(maker, "1d", "1d", "1d", "6h", "2d", "7d", "1mo", "9h"); }

static const char *trigger(Maker *maker, Kind kind, int index) {
    switch (kind) {
    case WAIT:
        return text(maker, "wait: '%s', %s", PICK(maker, "exponential(1 d)", "12 h", "if(doy() > 50, never, 1 d)"),
                    priority(maker));
    case AT:
        return text(maker, "at: [2020-01-03, 2020-01-20T06:00, 2020-02-11], %s", priority(maker));
    case INSTANT:
        return "on_demand: true";
    case LASTING:
        return text(maker, "on_demand: true, valid: %s", period(maker));
    case WHEN:
        return text(maker, "test_every: 1d, when: '%s'", condition(maker, index));
    default: {
        const char *every = period(maker);
        return text(maker, "every: %s, from: %s, %s", every,
                    PICK(maker, "start", "start", "start", "2019-12-30", "2020-01-09T03:00"), priority(maker));
    }
    }
}

static void add_resource(Maker *maker, int i) {
    int name = maker->names[i];
    const char *body = "initial: 0.5", *first = formula(maker, i, 2), *second = formula(maker, i, 1);
    if (maker->recipe.shared && maker->kinds[i] == INSTANT && below(maker, 3)) /* it may lapse within an instant */
        first = text(maker, "sin(s%d + %s)", below(maker, PILES), first);
    switch (maker->kinds[i]) {
    case PHASES:
        g_ptr_array_add(maker->processes, text(maker, "early%d: {every: %s, to: 2020-02-01, %s, formulas: {r%d: '%s'}}",
                                               name, period(maker), priority(maker), name, first));
        g_ptr_array_add(maker->processes,
                        text(maker, "late%d: {every: %s, from: 2020-02-01, %s, formulas: {r%d: '%s'}}", name,
                             period(maker), priority(maker), name, second));
        break;
    case DATA: {
        int own = below(maker, COLUMNS), other = (own + 1) % COLUMNS;
        body = text(maker, "initial: 0, data: {file: data.csv, column: c%d}", own);
        g_ptr_array_add(maker->resources, text(maker, "rnear%d: {data: {file: data.csv, column: c%d}}", name, other));
        g_ptr_array_add(maker->processes, text(maker, "fill%da: {on_demand: true, formulas: {r%d: 'rnear%d + %s'}}",
                                               name, name, name, first));
        g_ptr_array_add(maker->processes,
                        text(maker, "fill%db: {on_demand: true, formulas: {r%d: '%s'}}", name, name, second));
        break;
    }
    case STOCK: /* with a formula that has no trigger, and so follows its input */
        g_ptr_array_add(maker->resources, text(maker, "rvia%d: {formula: 'sin(r%d) + cos(r%d)'}", name, name,
                                               maker->names[below(maker, RESOURCES)]));
        body = text(maker, "initial: 1, every: %s, rate: '(%s - rvia%d) / 40 d'", period(maker),
                    formula(maker, RESOURCES, 2), name);
        break;
    case CONSTANT:
        body = PICK(maker, "value: 0.4", "value: 'uniform(0, 1)'");
        break;
    case PAIR: /* with an output that has no initial, so that it may be started early */
        g_ptr_array_add(maker->resources, text(maker, "rtwin%d: {}", name));
        g_ptr_array_add(maker->processes,
                        text(maker, "pair%d: {%s, formulas: {_t: '%s', rtwin%d: _t / 2, r%d: rtwin%d + _t}}", name,
                             trigger(maker, EVERY, i), first, name, name, name));
        break;
    default:
        body = text(maker, "initial: 0.5, %s, formula: '%s'", trigger(maker, maker->kinds[i], i), first);
    }
    g_ptr_array_add(maker->resources, text(maker, "r%d: {%s}", name, body));
}

static void add_shared(Maker *maker) {
    for (int i = 0; i < PILES; i++) {
        g_ptr_array_add(maker->resources, text(maker, "s%d: {shared: true, initial: 1}", i));
        int visible = below(maker, RESOURCES);
        const char *how = trigger(maker, below(maker, 3) ? EVERY : WAIT, 0);
        g_ptr_array_add(maker->resources, text(maker, "rside%d: {initial: 0}", i));
        g_ptr_array_add(maker->processes,
                        text(maker, "%s%d: {%s, formulas: {s%d: 'sin(3 * s%d + %s)', rside%d: s%d}}",
                             PICK(maker, "add", "top"), i, how, i, i, formula(maker, visible, 1), i, i));
    }
    g_ptr_array_add(maker->resources, "sbays: {shared: true, initial: 1}");
    g_ptr_array_add(maker->resources, "sbell: {shared: true, initial: 0}");
    g_ptr_array_add(maker->resources,
                    text(maker, "rsum: {every: %s, formula: 'rside0 + rside2 + mean(sbays, 2d)'}", period(maker)));
    g_ptr_array_add(maker->processes, text(maker, "bell: {test_every: 1d, when: '%s', formulas: {sbell: sbell + s0}}",
                                           condition(maker, RESOURCES)));
    const char *gate = condition(maker, RESOURCES), *toll = formula(maker, RESOURCES, 0), *rank = priority(maker);
    g_ptr_array_add(maker->processes, text(maker,
                                           "gate: {%s, test_every: 1d, track: [{name: shut, until: '%s', formulas: "
                                           "{s0: 'cos(s0 + %s)'}, wait: %s, next: shut}]}",
                                           rank, gate, toll, period(maker)));
    const char *load = formula(maker, RESOURCES, 1), *halt = condition(maker, RESOURCES),
               *pause = PICK(maker, "exponential(9 h)", "12 h");
    g_ptr_array_add(maker->processes,
                    text(maker,
                         "qtruck: {initiators: 3, test_every: 1d, %s, local: {load: 'uniform(0, 1)'}, track: ["
                         "{name: go, formulas: {load: '%s'}, wait: '%s'}, "
                         "{until: sbays > 0, formulas: {sbays: sbays - 1}, wait: 6 h, unless: '%s', else: cut}, "
                         "{name: free, formulas: {sbays: sbays + 1, s1: cos(s1 + load)}, spawn: visit, next: go}, "
                         "{name: cut, formulas: {load: remaining / 1 d}, wait: 0 s, next: free}]}",
                         priority(maker), load, pause, halt));
    g_ptr_array_add(maker->processes, "visit: {initiators: 0, local: {bar: 'uniform(-1, 0.9)'}, track: [{until: s1 > "
                                      "bar, wait: 1 h}, {formulas: {s2: s2 / 2 + bar}}]}");
}

static void append_shuffled(GString *model, GPtrArray *lines, GRand *order) {
    while (lines->len)
        g_string_append_printf(model, "  %s\n",
                               (char *)g_ptr_array_steal_index(lines, g_rand_int_range(order, 0, (gint32)lines->len)));
}

static char *make_data(Maker *maker) {
    GString *data = g_string_new("date,c0,c1,c2\n");
    GDate date = {0};
    g_date_set_dmy(&date, 1, G_DATE_JANUARY, 2020);
    for (int day = 0; day < RANDOM_MODEL_DAYS; day++, g_date_add_days(&date, 1)) {
        g_string_append_printf(data, "%d-%02d-%02d", g_date_get_year(&date), g_date_get_month(&date),
                               g_date_get_day(&date));
        for (int column = 0; column < COLUMNS; column++)
            g_string_append(data, day && below(maker, 4) == 0 ? "," : text(maker, ",0.%d", below(maker, 100)));
        g_string_append_c(data, '\n');
    }
    return g_string_free(data, false);
}

char *random_model(Recipe recipe, char **data) {
    g_autoptr(GRand) random = g_rand_new_with_seed(recipe.seed);
    g_autoptr(GRand) priorities = g_rand_new_with_seed(recipe.seed * 31 + recipe.priorities);
    g_autoptr(GRand) order = g_rand_new_with_seed(recipe.order);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    g_autoptr(GPtrArray) resources = g_ptr_array_new();
    g_autoptr(GPtrArray) processes = g_ptr_array_new();
    Maker maker = {recipe, random, priorities, texts, resources, processes, {EVERY}, {0}};
    for (int i = 0; i < RESOURCES; i++) {
        int other = below(&maker, i + 1);
        maker.names[i] = maker.names[other];
        maker.names[other] = i;
        maker.kinds[i] = below(&maker, 4) ? (Kind)below(&maker, KINDS) : below(&maker, 3) ? EVERY : INSTANT;
    }
    for (int i = 0; i < RESOURCES; i++)
        add_resource(&maker, i);
    if (recipe.shared)
        add_shared(&maker);
    *data = make_data(&maker);
    if (recipe.extra)
        g_ptr_array_add(resources, "added: {every: 5h, priority: 7, formula: 'normal(0, 1)'}");
    GString *model = g_string_new(NULL);
    g_string_append_printf(model, "situ: 1\nseed: %u\ntime: {start: 2020-01-01, end: start + %d d}\nresources:\n",
                           recipe.seed, RANDOM_MODEL_DAYS);
    append_shuffled(model, resources, order);
    g_string_append(model, processes->len ? "processes:\n" : "");
    append_shuffled(model, processes, order);
    return g_string_free(model, false);
}
