#include "workbench/run/legacy.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/excerpt.h"
#include "kernel/snapshot.h"
#include "model/changes.h"
#include "workbench/describe.h"
#include "workbench/run/session.h"

enum { CARRY_KINDS = CARRY_DROPPED + 1, KEPT_SHOWN = 12, CHANGES_SHOWN = 50 };

struct Legacy {
    GBytes *state;
    Changes *changes;
    Time *step_ends; /* by the heir's process: where the `dt` that it last used ended, or TIME_NONE */
};

/* What became of the old run's elements. */
typedef struct {
    UnitConverter units;
    const Legacy *legacy;
    const Replay *replay;
    GHashTable *settings; /* by the path of the resource that each names */
    GString *lists[CARRY_KINDS];
    size_t counts[CARRY_KINDS];
} Inventory;

static Time last_step_end(const Replay *old, uint32_t id) {
    const Process *process = id == NO_ID ? NULL : &old->plan->processes[id];
    Time now = run_time(old->run);
    return process && process->trigger == TRIGGER_EVERY && process->steps->reads_dt &&
                   MAX(process->from, old->plan->start) < now && now <= process->to
               ? run_step_end(old->run, id)
               : TIME_NONE;
}

Legacy *legacy_new(const Replay *old, const Model *heir) {
    size_t size;
    void *bytes = snapshot_save(old->run, &size);
    if (!bytes)
        return NULL;
    Legacy *legacy = g_new(Legacy, 1);
    *legacy = (Legacy){g_bytes_new_with_free_func(bytes, size, free, bytes), changes_new(old->loaded.model, heir),
                       g_new(Time, heir->plan.process_count)};
    for (uint32_t id = 0; id < heir->plan.process_count; id++)
        legacy->step_ends[id] = last_step_end(old, changes_former(legacy->changes, id));
    return legacy;
}

void legacy_free(Legacy *legacy) {
    g_bytes_unref(legacy->state);
    changes_free(legacy->changes);
    g_free(legacy->step_ends);
    g_free(legacy);
}

static size_t most_shown(Carry carry) { return carry == CARRY_KEPT ? KEPT_SHOWN : CHANGES_SHOWN; }

static bool convert_unit(void *context, const char *from, const char *to, Conversion *conversion) {
    const Inventory *inventory = context;
    return inventory->units.convert(inventory->units.context, from, to, conversion);
}

static Ids find_unsettled(void *context, Ids revalued) {
    const Inventory *inventory = context;
    return changes_unsettled(inventory->legacy->changes, revalued);
}

static GHashTable *index_settings(const Model *model, char *const *settings) {
    GHashTable *by_path = g_hash_table_new(g_str_hash, g_str_equal);
    for (; settings && *settings; settings++) {
        g_autofree char *name = g_strstrip(g_strndup(*settings, strcspn(*settings, "=")));
        uint32_t id = model_find_resource(model, name);
        if (id != NO_ID)
            g_hash_table_insert(by_path, (char *)model->plan.resources[id].path, *settings);
    }
    return by_path;
}

static void warn_of_idle_setting(const Inventory *inventory, const char *path) {
    const char *setting = g_hash_table_lookup(inventory->settings, path);
    if (setting)
        command_warn("--set %s gives only an initial value; '%s' goes on from the value that it has", setting, path);
}

/* Takes the text. The report shows it too. */
static void warn_for_good(const Replay *replay, char *text) {
    command_warn("%s", text);
    store_add_log(replay->store, replay->stored.number, (LogEntry){LOG_WARNING, replay->stored.branched, NULL, text});
    g_free(text);
}

static void warn_of_changed_past(const Replay *replay, const char *path) {
    if (replay->plan->resources[plan_find_resource(replay->plan, path)].lagged)
        warn_for_good(replay, g_strdup_printf("a constant has no past, so 'ago' and 'prev' give the new '%s' at once; "
                                              "for a change that takes time to arrive, lag a resource that reads it",
                                              path));
}

static void warn_of_changed_steps(const Legacy *legacy, const Replay *replay) {
    for (uint32_t id = 0, told = 0; id < replay->plan->process_count && told < CHANGES_SHOWN; id++) {
        if (legacy->step_ends[id] == TIME_NONE || legacy->step_ends[id] == run_step_end(replay->run, id))
            continue;
        char was[TIME_TEXT_SIZE], is[TIME_TEXT_SIZE];
        warn_for_good(replay,
                      g_strdup_printf("'%s' last ran with a 'dt' that ended at %s, but its results now hold until "
                                      "%s; to work that step out again, stop a run before it with --until",
                                      replay->plan->processes[id].path, time_format(legacy->step_ends[id], was),
                                      time_format(run_step_end(replay->run, id), is)));
        told++;
    }
}

static void list_element(void *context, Carry carry, const char *what, const char *path, const char *detail) {
    Inventory *inventory = context;
    if (g_str_equal(what, "resource") && (carry == CARRY_CONVERTED || (carry == CARRY_KEPT && !*detail)))
        warn_of_idle_setting(inventory, path);
    const char *change = g_str_equal(what, "process") ? changes_describe(inventory->legacy->changes, path) : NULL;
    if (change && carry == CARRY_KEPT) {
        carry = CARRY_CHANGED;
        detail = change;
    }
    if (g_str_equal(what, "constant") && carry == CARRY_CHANGED)
        warn_of_changed_past(inventory->replay, path);
    if (inventory->counts[carry]++ >= most_shown(carry))
        return;
    g_autofree char *line = g_strdup_printf("%s %s%s%s", what, path, *detail ? ": " : "", detail);
    g_string_append(inventory->lists[carry], "    ");
    excerpt_append_text(inventory->lists[carry], line);
    g_string_append_c(inventory->lists[carry], '\n');
}

static void print_inventory(const Inventory *inventory, const StoredRun *run) {
    static const char *const headings[] = {[CARRY_KEPT] = "carried over",
                                           [CARRY_CONVERTED] = "converted",
                                           [CARRY_CHANGED] = "changed",
                                           [CARRY_ADDED] = "added",
                                           [CARRY_DROPPED] = "dropped"};
    char time[TIME_TEXT_SIZE];
    fprintf(stderr, "run %" PRId64 " takes over from run %" PRId64 " at %s\n", run->number, run->parent,
            time_format(run->branched, time));
    for (Carry carry = 0; carry < (Carry)CARRY_KINDS; carry++) {
        size_t count = inventory->counts[carry];
        if (count > 0)
            fprintf(stderr, "  %s:\n%s", headings[carry], inventory->lists[carry]->str);
        if (count > most_shown(carry))
            fprintf(stderr, "    and %zu more\n", count - most_shown(carry));
    }
}

ExitStatus legacy_hand_over(const Legacy *legacy, Replay *heir, char *const *settings) {
    g_autoptr(GHashTable) by_path = index_settings(heir->loaded.model, settings);
    Inventory inventory = {describe_units(heir->loaded.model), legacy, heir, .settings = by_path};
    for (size_t i = 0; i < CARRY_KINDS; i++)
        inventory.lists[i] = g_string_new(NULL);
    replay_restart(heir);
    Takeover takeover = {&inventory, convert_unit, list_element, find_unsettled};
    bool moved =
        snapshot_load(heir->run, g_bytes_get_data(legacy->state, NULL), g_bytes_get_size(legacy->state), &takeover);
    if (moved) {
        print_inventory(&inventory, &heir->stored);
        warn_of_changed_steps(legacy, heir);
    }
    for (size_t i = 0; i < CARRY_KINDS; i++)
        g_string_free(inventory.lists[i], true);
    if (moved)
        return session_save_state(heir);
    return command_fail(STATUS_BAD_INPUT, "run %" PRId64 " cannot go on with the changed model: %s",
                        heir->stored.parent, run_failure(heir->run));
}
