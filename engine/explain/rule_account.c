#include "engine/explain/rule_account.h"

#include <math.h>
#include <string.h>

typedef struct {
    const Plan *plan;
    const Step *step;
    Arena *arena;
    GHashTable *rules, *ports; /* from a name to one more than its index */
    GHashTable *writes;        /* from a resource to its Event */
} Accounting;

const char *rule_effect_name(NoteKind kind) {
    return kind == NOTE_SET ? "set" : kind == NOTE_HELD ? "held" : "overruled";
}

const RuleEffect *traced_firing_effect(const TracedFiring *firing, NoteKind kind, const char *path) {
    for (guint i = 0; i < firing->effects->len; i++) {
        const RuleEffect *effect = &g_array_index(firing->effects, RuleEffect, i);
        if (effect->kind == kind && g_str_equal(effect->path, path))
            return effect;
    }
    return NULL;
}

static guint index_of(GHashTable *names, const char *name) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(names, name)) - 1;
}

static void append_starting(GString *out, const char *lines, const char *start) {
    for (const char *line = lines, *end; *line; line = end + (*end != '\0')) {
        end = strchrnul(line, '\n');
        if (strncmp(line, start, strlen(start)) == 0)
            g_string_append_len(g_string_append(out, out->len ? ", " : ""), line, end - line);
    }
}

/* A bound, and a table's conclusion, start with the port's name. A fact has an element's words after the array's. */
static const char *find_wanted(const TracedFiring *firing, const Port *port, Arena *arena) {
    g_autofree char *keys = port->keys ? g_strjoinv(" ", (char **)port->keys) : NULL;
    g_autofree char *fact = g_strconcat("(", port_stem(port), " ", keys, " ", NULL),
                    *name = g_strconcat(port->name, " ", NULL);
    g_autofree char *cell = g_strconcat(port->name, ": ", NULL);
    g_autoptr(GString) wanted = g_string_new(NULL);
    append_starting(wanted, firing->bounds, name);
    append_starting(wanted, firing->concluded, cell);
    append_starting(wanted, firing->concluded, fact);
    return arena_string(arena, wanted->str);
}

static void add_effect(const Accounting *accounting, TracedFiring *firing, const TraceEvent *note) {
    guint port = index_of(accounting->ports, note->event.text);
    if (port == G_MAXUINT)
        return;
    uint32_t id = accounting->step->targets.items[port];
    const Event *write = g_hash_table_lookup(accounting->writes, GUINT_TO_POINTER(id));
    const Port *own = &accounting->step->executor->outputs[port];
    const Resource *resource = id == NO_ID ? NULL : &accounting->plan->resources[id];
    /* Its conclusions may be noted later, so `wanted` holds the port's name until then. */
    RuleEffect effect = {note->note,
                         resource ? resource->path : own->name,
                         resource ? resource->type : own->type,
                         write ? write->value : NAN,
                         own->name,
                         id,
                         NULL};
    g_array_append_val(firing->effects, effect);
}

static void add_note(const Accounting *accounting, const RuleAccount *account, const TraceEvent *note) {
    const char *text = note->event.text;
    GArray *firings = account->firings;
    TracedFiring *last = firings->len ? &g_array_index(firings, TracedFiring, firings->len - 1) : NULL;
    if (note->note == NOTE_FIRED) {
        const Location *places = accounting->step->executor->rule_places;
        TracedFiring firing = {text, places ? places[index_of(accounting->rules, text)] : (Location){0}, "", "",
                               "",   .effects = arena_array(accounting->arena, sizeof(RuleEffect))};
        g_array_append_val(firings, firing);
    } else if (note->note == NOTE_UNMET) {
        Unmet unmet = unmet_read(text, accounting->arena);
        g_array_append_val(account->unmet, unmet);
    } else if (last && note->note == NOTE_MATCH) {
        last->matched = text;
    } else if (last && note->note == NOTE_CONCLUDED) {
        last->concluded = text;
    } else if (last && note->note == NOTE_BOUND) {
        last->bounds = *last->bounds ? arena_printf(accounting->arena, "%s\n%s", last->bounds, text) : text;
    } else if (last && (note->note == NOTE_SET || note->note == NOTE_HELD || note->note == NOTE_OVERRULED)) {
        add_effect(accounting, last, note);
    }
}

static void spell_wanted(const Accounting *accounting, const TracedFiring *firing) {
    for (guint i = 0; i < firing->effects->len; i++) {
        RuleEffect *effect = &g_array_index(firing->effects, RuleEffect, i);
        effect->wanted =
            find_wanted(firing, &accounting->step->executor->outputs[index_of(accounting->ports, effect->wanted)],
                        accounting->arena);
    }
}

static bool gives(const Accounting *accounting, const TracedFiring *firing, const char *path) {
    for (guint i = 0; path && i < firing->effects->len; i++)
        if (g_str_equal(g_array_index(firing->effects, RuleEffect, i).path, path))
            return true;
    for (uint32_t i = 0; !path && i < accounting->step->targets.count; i++)
        if (*find_wanted(firing, &accounting->step->executor->outputs[i], accounting->arena))
            return true;
    return false;
}

/* From the last back: a firing leads if it gives the resource, or concluded what such a firing matched. */
static void mark_leading(const Accounting *accounting, GArray *firings, const char *path) {
    g_autoptr(GHashTable) needed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = firings->len; i-- > 0;) {
        TracedFiring *firing = &g_array_index(firings, TracedFiring, i);
        g_auto(GStrv) concluded = g_strsplit(firing->concluded, "\n", -1),
                      matched = g_strsplit(firing->matched, "\n", -1);
        firing->leads = gives(accounting, firing, path);
        for (char **fact = concluded; *fact; fact++)
            firing->leads |= g_hash_table_remove(needed, *fact);
        for (char **fact = matched; firing->leads && *fact; fact++)
            g_hash_table_add(needed, g_strdup(*fact));
    }
}

static int compare_unmet(const void *a, const void *b, void *rules) {
    return (int)index_of(rules, ((const Unmet *)a)->rule) - (int)index_of(rules, ((const Unmet *)b)->rule);
}

RuleAccount rule_account_new(const Plan *plan, const TracedStep *traced_step, const char *path, Arena *arena) {
    RuleAccount account = {arena_array(arena, sizeof(TracedFiring)), arena_array(arena, sizeof(Unmet))};
    const Step *step = &plan->processes[traced_step->end.process].steps[traced_step->end.step];
    if (!step->executor || !step->executor->rule_count)
        return account;
    g_autoptr(GHashTable) rules = g_hash_table_new(g_str_hash, g_str_equal),
                          ports = g_hash_table_new(g_str_hash, g_str_equal), writes = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < step->executor->rule_count; i++)
        g_hash_table_insert(rules, (char *)step->executor->rules[i], GUINT_TO_POINTER(i + 1));
    for (uint32_t i = 0; i < step->targets.count; i++)
        g_hash_table_insert(ports, (char *)step->executor->outputs[i].name, GUINT_TO_POINTER(i + 1));
    for (const TraceEvent *mark = traced_step->first; mark; mark = mark->next)
        if (!mark->is_note && mark->event.kind == EVENT_WROTE)
            g_hash_table_insert(writes, GUINT_TO_POINTER(mark->event.resource), (Event *)&mark->event);
    Accounting accounting = {plan, step, arena, rules, ports, writes};
    for (const TraceEvent *mark = traced_step->first; mark; mark = mark->next)
        if (mark->is_note)
            add_note(&accounting, &account, mark);
    for (guint i = 0; i < account.firings->len; i++)
        spell_wanted(&accounting, &g_array_index(account.firings, TracedFiring, i));
    mark_leading(&accounting, account.firings, path);
    g_array_sort_with_data(account.unmet, compare_unmet, rules);
    return account;
}
