#include "expert/order.h"

#include <string.h>

#include "expert/premises.h"

/* A set of rules for each rule, as rows of bits. */
typedef struct {
    uint64_t *bits;
    uint32_t count, width;
} Links;

struct Waits {
    Arena *arena;
    Effects *effects;
    const int *saliences;
    Links all, negated;        /* the second holds the waits through a test that a new fact could undo */
    const FiringOrder *common; /* if no rules wait for each other */
};

static Links links_new(Arena *arena, uint32_t count) {
    uint32_t width = count / 64 + 1;
    return (Links){ARENA_NEW(arena, uint64_t, (size_t)(count + 1) * width), count, width};
}

static uint64_t *row_of(Links links, uint32_t rule) { return links.bits + (size_t)rule * links.width; }

static bool has(const uint64_t *row, uint32_t rule) { return row[rule / 64] >> rule % 64 & 1; }

static void put(uint64_t *row, uint32_t rule) { row[rule / 64] |= UINT64_C(1) << rule % 64; }

static void drop(uint64_t *row, uint32_t rule) { row[rule / 64] &= ~(UINT64_C(1) << rule % 64); }

static Links links_copy(Arena *arena, Links links) {
    links.bits = arena_copy(arena, links.bits, sizeof(uint64_t) * (links.count + 1) * links.width);
    return links;
}

/* Gives each rule the links of those that it is linked to, however far. */
static Links links_closed(Arena *arena, Links direct) {
    Links links = links_copy(arena, direct);
    for (uint32_t through = 0; through < links.count; through++)
        for (uint32_t rule = 0; rule < links.count; rule++)
            for (uint32_t i = 0; i < links.width && has(row_of(links, rule), through); i++)
                row_of(links, rule)[i] |= row_of(links, through)[i];
    return links;
}

static void put_suppliers(Effects *effects, const Mention *test, uint64_t *row) {
    const GArray *rules = effects_suppliers(effects, test->form, test->relation);
    for (guint i = 0; i < rules->len; i++)
        if (g_array_index(rules, uint32_t, i) != NO_RULE)
            put(row, g_array_index(rules, uint32_t, i));
}

static void put_authors(const GArray *mentions, uint64_t *row) {
    for (guint i = 0; i < mentions->len; i++)
        if (g_array_index(mentions, Mention, i).rule != NO_RULE)
            put(row, g_array_index(mentions, Mention, i).rule);
}

typedef struct {
    Waits *waits;
    Links enablers; /* the rules whose firing could let a rule fire; a row is filled when it is first needed */
    bool *known;
    uint32_t *queue;
} Chains;

static const uint64_t *enablers_of(Chains *chains, uint32_t rule) {
    Effects *effects = chains->waits->effects;
    const GArray *tests = effects->of_rule[rule].tests;
    uint64_t *row = row_of(chains->enablers, rule);
    for (guint i = 0; !chains->known[rule] && i < tests->len; i++) {
        const Mention *test = &g_array_index(tests, Mention, i);
        if (test->negated) {
            put_authors(effects->of_relation[test->relation].retractions, row);
            put_authors(effects->blind_retractions, row);
        } else {
            put_suppliers(effects, test, row);
        }
    }
    chains->known[rule] = true;
    return row;
}

static bool share_agenda(const Waits *waits, uint32_t a, uint32_t b) {
    const Outline *outline = waits->effects->outline;
    return waits->saliences[a] == waits->saliences[b] &&
           (!g_hash_table_size(outline->modules) || g_str_equal(outline_module(outline, outline->rules->pdata[a]),
                                                                outline_module(outline, outline->rules->pdata[b])));
}

/* Follows the chains back from the rules in `first`. One that passes through the waiting rule, or through a rule of a
 * lower salience, cannot end before that rule has fired, and is not followed. */
static void wait_along_chains(Chains *chains, uint32_t rule, const uint64_t *first, uint64_t *awaited) {
    const Waits *waits = chains->waits;
    g_autofree uint64_t *seen = g_new0(uint64_t, waits->all.width);
    put(seen, rule);
    uint32_t queued = 0;
    for (const uint64_t *row = first; row; row = queued ? enablers_of(chains, chains->queue[--queued]) : NULL)
        for (uint32_t i = 0; i < waits->all.width; i++)
            for (uint64_t fresh; (fresh = row[i] & ~seen[i]);) {
                uint32_t other = i * 64 + (uint32_t)__builtin_ctzll(fresh);
                put(seen, other);
                if (waits->saliences[other] >= waits->saliences[rule])
                    chains->queue[queued++] = other;
                if (share_agenda(waits, rule, other))
                    put(awaited, other);
            }
}

static void find_waits_of(Chains *chains, uint32_t rule, bool only_negated, uint64_t *awaited) {
    const GArray *tests = chains->waits->effects->of_rule[rule].tests;
    g_autofree uint64_t *first = g_new0(uint64_t, chains->enablers.width);
    for (guint i = 0; i < tests->len; i++) {
        const Mention *test = &g_array_index(tests, Mention, i);
        if (test->awaited && (test->negated || !only_negated))
            put_suppliers(chains->waits->effects, test, first);
    }
    wait_along_chains(chains, rule, first, awaited);
}

static bool in_one_circle(Links closed, uint32_t a, uint32_t b) {
    return has(row_of(closed, a), b) && has(row_of(closed, b), a);
}

/* Takes each circle's own links out, so that its rules go by name. */
static GPtrArray *open_circles(const Waits *waits, Links closed) {
    GPtrArray *circles = arena_pointers(waits->arena);
    for (uint32_t i = 0; i < closed.count; i++) {
        uint32_t rule = waits->effects->by_name[i];
        if (!has(row_of(closed, rule), rule))
            continue;
        GArray *circle = arena_array(waits->arena, sizeof(uint32_t));
        for (uint32_t k = i; k < closed.count; k++)
            if (in_one_circle(closed, rule, waits->effects->by_name[k]))
                g_array_append_val(circle, waits->effects->by_name[k]);
        for (guint a = 0; a < circle->len; a++)
            for (guint b = 0; b < circle->len; b++)
                drop(row_of(closed, g_array_index(circle, uint32_t, a)), g_array_index(circle, uint32_t, b));
        g_ptr_array_add(circles, circle);
    }
    return circles;
}

static int compare_saliences(gconstpointer a, gconstpointer b, gpointer saliences) {
    return ((const int *)saliences)[*(const uint32_t *)b] - ((const int *)saliences)[*(const uint32_t *)a];
}

static bool is_free(Links closed, uint32_t rule, const uint64_t *placed) {
    for (uint32_t i = 0; i < closed.width; i++)
        if (row_of(closed, rule)[i] & ~placed[i])
            return false;
    return true;
}

/* Each place goes to the first rule by salience and name that has nothing left to wait for. */
static const FiringOrder *place_rules(const Waits *waits, Links closed) {
    uint32_t *places = ARENA_NEW(waits->arena, uint32_t, closed.count + 1);
    FiringOrder *order = ARENA_NEW(waits->arena, FiringOrder, 1);
    *order = (FiringOrder){places, open_circles(waits, closed)};
    g_autofree uint32_t *line = g_memdup2(waits->effects->by_name, sizeof(uint32_t) * (closed.count + 1));
    g_autofree uint64_t *placed = g_new0(uint64_t, closed.width);
    g_qsort_with_data(line, (gint)closed.count, sizeof *line, compare_saliences, (gpointer)waits->saliences);
    for (uint32_t place = 0; place < closed.count; place++) {
        uint32_t next = place;
        while (!is_free(closed, line[next], placed))
            next++;
        places[line[next]] = place;
        put(placed, line[next]);
        memmove(line + place + 1, line + place, (next - place) * sizeof *line);
    }
    return order;
}

Waits *order_find_waits(Arena *arena, Effects *effects, const int *saliences) {
    uint32_t count = effects->outline->rules->len;
    Waits *waits = ARENA_NEW(arena, Waits, 1);
    *waits = (Waits){arena, effects, saliences, links_new(arena, count), links_new(arena, count), NULL};
    Arena *scratch = arena_new();
    Chains chains = {waits, links_new(scratch, count), ARENA_NEW(scratch, bool, count + 1),
                     ARENA_NEW(scratch, uint32_t, count + 1)};
    for (uint32_t rule = 0; rule < count; rule++) {
        find_waits_of(&chains, rule, false, row_of(waits->all, rule));
        find_waits_of(&chains, rule, true, row_of(waits->negated, rule));
    }
    const FiringOrder *order = place_rules(waits, links_closed(scratch, waits->all));
    waits->common = order->circles->len ? NULL : order;
    arena_free(scratch);
    return waits;
}

/* Within a circle a rule does not wait for one that it excludes. Nor does it wait for what could only help it to fire,
 * as under `exists`: it fires when that comes. */
static void review_wait(const Waits *waits, Premises *premises, Links needed, uint32_t rule, uint32_t other) {
    if (!has(row_of(waits->negated, rule), other)) {
        drop(row_of(needed, rule), other);
    } else if (premises_exclude(premises, rule, other)) {
        drop(row_of(needed, rule), other);
        drop(row_of(needed, other), rule);
    }
}

const FiringOrder *order_settle(Waits *waits, const Wiring *wiring) {
    if (waits->common)
        return waits->common;
    Arena *scratch = arena_new();
    Premises *premises = premises_new(scratch, waits->effects, wiring);
    Links needed = links_copy(scratch, waits->all), closed = links_closed(scratch, needed);
    for (uint32_t rule = 0; rule < needed.count; rule++)
        for (uint32_t other = 0; other < needed.count; other++)
            if (has(row_of(needed, rule), other) && in_one_circle(closed, rule, other))
                review_wait(waits, premises, needed, rule, other);
    const FiringOrder *order = place_rules(waits, links_closed(scratch, needed));
    arena_free(scratch);
    return order;
}
