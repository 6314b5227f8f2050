/* Holds the times at which rules fired until they are written. This runs for every firing, so it compares pointers, and
 * leaves all texts to the writing. */
#include <string.h>

#include "db/store/firing_offsets.h"
#include "db/store/parts.h"

enum { LEAST_ROOM = 256 };

/* The firings of one rule that had the same effects. A rule's first tally has no effects, and each child one more. */
typedef struct FiringTally FiringTally;
struct FiringTally {
    uint32_t process;
    NoteKind kind;
    const char *text; /* the rule's name, or NULL for none; in a child, the port's */
    FiringTally *parent, *child, *sibling;

    Time *times; /* those that are in no chunk yet */
    uint32_t count, room;
};

/* A row that is ready to be written. */
typedef struct {
    const FiringTally *tally;
    Time first, last;
    size_t count;
    FiringOffsets offsets;
    const char *text;
} Chunk;

typedef struct {
    const char *text;
    uint32_t process;
    NoteKind kind;
} HeldNote;

struct Firings {
    const Plan *plan;
    Arena *arena;
    GPtrArray *tallies;  /* all, in the order in which they were made */
    FiringTally **rules; /* those with no parent, hashed into `rule_room` places, which is a power of two */
    size_t rule_room;
    GArray *chunks;
    HeldNote *unsettled; /* those of the present instant */
    size_t unsettled_count, unsettled_room, size;
};

static void free_times(void *tally) { g_free(((FiringTally *)tally)->times); }

Firings *firings_new(const Plan *plan) {
    Firings *firings = g_new(Firings, 1);
    *firings = (Firings){.plan = plan,
                         .arena = arena_new(),
                         .tallies = g_ptr_array_new_with_free_func(free_times),
                         .chunks = g_array_new(false, false, sizeof(Chunk)),
                         .rules = g_new0(FiringTally *, LEAST_ROOM),
                         .rule_room = LEAST_ROOM,
                         .unsettled = g_new(HeldNote, LEAST_ROOM),
                         .unsettled_room = LEAST_ROOM};
    return firings;
}

void firings_free(Firings *firings) {
    g_ptr_array_unref(firings->tallies);
    g_free(firings->rules);
    g_array_unref(firings->chunks);
    arena_free(firings->arena);
    g_free(firings->unsettled);
    g_free(firings);
}

size_t firings_size(const Firings *firings) { return firings->size; }

static FiringTally *add_tally(Firings *firings, FiringTally tally) {
    FiringTally *added = arena_copy(firings->arena, &tally, sizeof tally);
    g_ptr_array_add(firings->tallies, added);
    return added;
}

/* Where the rule's tally is, or belongs. A GHashTable would cost more than all the rest of a firing. */
static inline FiringTally **place_of_rule(const Firings *firings, uint32_t process, const char *rule) {
    const uint64_t mixer = UINT64_C(0x9E3779B97F4A7C15);
    for (size_t i = ((uintptr_t)rule + process * mixer) * mixer >> 32;; i++) {
        FiringTally **place = &firings->rules[i & (firings->rule_room - 1)];
        if (!*place || ((*place)->text == rule && (*place)->process == process))
            return place;
    }
}

static void spread_rules(Firings *firings) {
    g_free(firings->rules);
    firings->rule_room *= 4;
    firings->rules = g_new0(FiringTally *, firings->rule_room);
    for (guint i = 0; i < firings->tallies->len; i++) {
        FiringTally *tally = firings->tallies->pdata[i];
        if (!tally->parent)
            *place_of_rule(firings, tally->process, tally->text) = tally;
    }
}

static FiringTally *find_rule(Firings *firings, const HeldNote *note) {
    FiringTally *found = *place_of_rule(firings, note->process, note->text);
    if (found)
        return found;
    if (firings->tallies->len > firings->rule_room / 4)
        spread_rules(firings);
    found = add_tally(firings, (FiringTally){note->process, NOTE_FIRED, .text = note->text});
    return *place_of_rule(firings, note->process, note->text) = found;
}

static FiringTally *find_child(Firings *firings, FiringTally *parent, const HeldNote *note) {
    for (FiringTally *child = parent->child; child; child = child->sibling)
        if (child->kind == note->kind && child->text == note->text)
            return child;
    firings->size += sizeof *parent;
    parent->child =
        add_tally(firings, (FiringTally){parent->process, note->kind, note->text, parent, .sibling = parent->child});
    return parent->child;
}

static bool is_effect(NoteKind kind) { return kind == NOTE_SET || kind == NOTE_HELD || kind == NOTE_OVERRULED; }

void firings_add(Firings *firings, uint32_t process, NoteKind kind, const char *text) {
    if (kind != NOTE_FIRED && kind != NOTE_NONE_FIRED && !(is_effect(kind) && firings->unsettled_count))
        return;
    firings->unsettled[firings->unsettled_count++] = (HeldNote){text, process, kind};
    if (firings->unsettled_count == firings->unsettled_room)
        firings->unsettled = g_renew(HeldNote, firings->unsettled, firings->unsettled_room *= 2);
}

/* Moves the tally's first times into a chunk. Those from `apart` on never share one with earlier times, since they may
 * be of an instant that fails and is done again. */
static void close_chunk(Firings *firings, FiringTally *tally, Time apart) {
    Time *times = tally->times;
    uint32_t count = tally->count;
    while (times[0] < apart && times[count - 1] >= apart)
        count--;
    char text[FIRING_OFFSETS_SIZE];
    FiringOffsets offsets = firing_offsets_spell(times, count, text);
    Chunk chunk = {tally, times[0], times[count - 1], count, offsets, arena_copy(firings->arena, text, offsets.length)};
    g_array_append_val(firings->chunks, chunk);
    tally->count -= count;
    memmove(times, times + count, tally->count * sizeof *times);
    firings->size += sizeof chunk + offsets.length;
}

static __attribute__((noinline)) void make_room(Firings *firings, FiringTally *tally, Time now) {
    if (tally->room == FIRINGS_IN_A_CHUNK) {
        close_chunk(firings, tally, now);
        return;
    }
    uint32_t more = MIN(3 * tally->room + 8, FIRINGS_IN_A_CHUNK - tally->room);
    tally->times = g_renew(Time, tally->times, tally->room += more);
    firings->size += more * sizeof(Time);
}

void firings_settle(Firings *firings, Time now) {
    for (const HeldNote *note = firings->unsettled, *end = note + firings->unsettled_count; note < end;) {
        FiringTally *tally = find_rule(firings, note);
        while (++note < end && is_effect(note->kind))
            tally = find_child(firings, tally, note);
        if (tally->count == tally->room)
            make_room(firings, tally, now);
        tally->times[tally->count++] = now;
    }

    firings->unsettled_count = 0;
}

/* The path of the resource behind a port, which is known by the address of its name. A local has only its name. */
static const char *find_output(const Plan *plan, uint32_t process, const char *port) {
    const Process *of = &plan->processes[process];
    for (const Step *step = of->steps; step < of->steps + of->step_count; step++)
        for (uint32_t i = 0; i < step->targets.count; i++)
            if (step->executor->outputs[i].name == port && step->targets.items[i] != NO_ID)
                return plan->resources[step->targets.items[i]].path;
    return port;
}

/* The step in which the tally's rule is plain, and so sets every output; or NULL. */
static const Step *find_plain_step(const Plan *plan, const FiringTally *tally) {
    const Step *step = plan->processes[tally->process].step_count ? plan->processes[tally->process].steps : NULL;
    const Executor *executor = step ? step->executor : NULL;
    for (uint32_t i = 0; executor && executor->is_plain && i < executor->rule_count; i++)
        if (executor->rules[i] == tally->text && executor->is_plain[i])
            return step;
    return NULL;
}

static void append_ruling(GString *rulings, const char *word, const char *output) {
    g_string_append(g_string_append(rulings, rulings->len ? "\n" : ""), word);
    g_string_append(g_string_append_c(rulings, ' '), output);
}

/* Gives the rule. */
static const char *spell_effects(const Plan *plan, const FiringTally *tally, GString *effect, GString *rulings) {
    static const char *const words[] = {"set", "held", "overruled"}; /* from NOTE_SET on */
    bool had[G_N_ELEMENTS(words)] = {0};
    g_string_truncate(effect, 0);
    g_string_truncate(rulings, 0);
    const Step *plain = tally->parent ? NULL : find_plain_step(plan, tally);
    for (uint32_t i = plain ? plain->targets.count : 0; i-- > 0;) {
        had[0] = true;
        uint32_t id = plain->targets.items[i];
        append_ruling(rulings, words[0], id == NO_ID ? plain->executor->outputs[i].name : plan->resources[id].path);
    }
    for (; tally->parent; tally = tally->parent) {
        had[tally->kind - NOTE_SET] = true;
        append_ruling(rulings, words[tally->kind - NOTE_SET], find_output(plan, tally->process, tally->text));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (had[i])
            g_string_append(g_string_append(effect, effect->len ? ", " : ""), words[i]);
    return tally->text;
}

static void write_chunks(const Firings *firings, Store *store, int64_t run) {
    g_autoptr(GString) effect = g_string_new(NULL), rulings = g_string_new(NULL);
    for (guint i = 0; i < firings->chunks->len; i++) {
        const Chunk *chunk = &g_array_index(firings->chunks, Chunk, i);
        const char *rule = spell_effects(firings->plan, chunk->tally, effect, rulings);
        store_execute(store, "INSERT INTO situ_firings VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                      BIND(INTEGER(run), INTEGER(chunk->first),
                           TEXT(firings->plan->processes[chunk->tally->process].path), TEXT(rule), INTEGER(chunk->last),
                           INTEGER(chunk->count), TEXT(effect->len ? effect->str : NULL),
                           TEXT(rulings->len ? rulings->str : NULL), INTEGER(chunk->offsets.step),
                           INTEGER(chunk->offsets.width), BLOB(chunk->text, chunk->offsets.length)));
    }
}

void firings_write(Firings *firings, Store *store, int64_t run, Time reached) {
    for (guint i = 0; i < firings->tallies->len; i++)
        for (FiringTally *tally = firings->tallies->pdata[i]; tally->count;)
            close_chunk(firings, tally, reached);
    write_chunks(firings, store, run);
    g_array_set_size(firings->chunks, 0);
    g_ptr_array_set_size(firings->tallies, 0);
    memset(firings->rules, 0, firings->rule_room * sizeof(FiringTally *));
    arena_clear(firings->arena);

    firings->unsettled_count = firings->size = 0;
}

void firings_inherit(Store *store, int64_t run, int64_t parent, Time until) {
    const Bound *values = BIND(INTEGER(run), INTEGER(parent), INTEGER(until));
    store_execute(store,
                  "INSERT INTO situ_firings SELECT NULL, ?1, time, process, rule, last, count, effect, rulings, step,"
                  " width, offsets FROM situ_firings WHERE run = ?2 AND time < ?3 AND last < ?3",
                  values);
    store_execute(store,
                  "INSERT INTO situ_firings SELECT NULL, ?1, time, f.process, f.rule, max(micros), count(*), f.effect,"
                  " rulings, step, width, offsets FROM situ_firings AS f CROSS JOIN situ_fired USING (fid)"
                  " WHERE f.run = ?2 AND time < ?3 AND last >= ?3 AND micros < ?3 GROUP BY fid",
                  values);
}
