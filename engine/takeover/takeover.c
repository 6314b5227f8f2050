#include "engine/takeover/takeover.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/excerpt.h"
#include "engine/register_run.h"
#include "engine/takeover/backfill.h"
#include "engine/takeover/changed_links.h"
#include "engine/takeover/move.h"
#include "engine/takeover/new_amounts.h"
#include "kernel/snapshot/snapshot.h"

enum { CARRY_KINDS = CARRY_DROPPED + 1, KEPT_SHOWN = 12, CHANGES_SHOWN = 50 };

struct OldState {
    GBytes *state;
    Changes *changes;
    Backfill *backfill; /* or NULL */
    bool *is_set;       /* by the new model's resource */
};

/* What became of the old run's elements. */
typedef struct {
    UnitConverter units;
    const OldState *old_state;
    GString *lists[CARRY_KINDS];
    size_t counts[CARRY_KINDS];
} Inventory;

static situ_status refuse_change(const EngineHost *host, int64_t run, const char *cause) {
    return host_fail(host, SITU_BAD_INPUT, "run %" PRId64 " cannot go on with the changed model: %s", run, cause);
}

static situ_status fill_trails(OldState *old_state, const Replay *old, Model *new_model) {
    RunOptions options = {.seed = new_model->plan.seed, .replicate = old->stored.replicate};
    old_state->backfill = backfill_new(&new_model->plan, &options, old->run, changes_formers(old_state->changes));
    situ_status status = old_state->backfill ? retrace_past(old, new_model, old_state->backfill) : SITU_OK;
    char *fault = old_state->backfill && status == SITU_OK ? backfill_fault(old_state->backfill) : NULL;
    if (fault)
        status = refuse_change(old->host, old->stored.number, fault);
    free(fault);
    return status;
}

situ_status takeover_gather(const Replay *old, Model *new_model, Changes *changes, char *const *settings,
                            OldState **old_state) {
    g_autofree char *cause = move_find_restaged_path(old->model, new_model);
    cause = cause ? cause : changed_links_fault(old->model, new_model, run_time(old->run));
    if (cause)
        return refuse_change(old->host, old->stored.number, cause);
    size_t size;
    void *bytes = snapshot_save(old->run, &size);
    if (!bytes)
        return host_fail(old->host, SITU_FAILED, "%s", run_failure(old->run));
    *old_state = g_new(OldState, 1);
    **old_state = (OldState){g_bytes_new_with_free_func(bytes, size, free, bytes), changes,
                             .is_set = new_amounts_find(new_model, settings)};
    return new_amounts_check_constants(old, new_model, (*old_state)->is_set) ? fill_trails(*old_state, old, new_model)
                                                                             : SITU_BAD_INPUT;
}

void takeover_free(OldState *old_state) {
    g_bytes_unref(old_state->state);
    backfill_free(old_state->backfill);
    g_free(old_state->is_set);
    g_free(old_state);
}

static size_t most_shown(Carry carry) { return carry == CARRY_KEPT ? KEPT_SHOWN : CHANGES_SHOWN; }

static bool convert_unit(void *context, const char *from, const char *to, Conversion *conversion) {
    const Inventory *inventory = context;
    return inventory->units.convert(inventory->units.context, from, to, conversion);
}

static Ids find_unsettled(void *context, Ids revalued) {
    const Inventory *inventory = context;
    return changes_unsettled(inventory->old_state->changes, revalued);
}

static void list_element(void *context, Carry carry, const char *what, const char *path, const char *detail) {
    Inventory *inventory = context;
    const char *change = g_str_equal(what, "process") ? changes_describe(inventory->old_state->changes, path) : NULL;
    if (change && carry == CARRY_KEPT) {
        carry = CARRY_CHANGED;
        detail = change;
    }
    if (inventory->counts[carry]++ >= most_shown(carry))
        return;
    g_autofree char *line = g_strdup_printf("%s %s%s%s", what, path, *detail ? ": " : "", detail);
    g_string_append(inventory->lists[carry], "    ");
    excerpt_append_text(inventory->lists[carry], line);
    g_string_append_c(inventory->lists[carry], '\n');
}

static void report_inventory(const EngineHost *host, const Inventory *inventory, const StoredRun *run) {
    static const char *const headings[] = {[CARRY_KEPT] = "carried over",
                                           [CARRY_CONVERTED] = "converted",
                                           [CARRY_CHANGED] = "changed",
                                           [CARRY_ADDED] = "added",
                                           [CARRY_DROPPED] = "dropped"};
    char time[TIME_TEXT_SIZE];
    g_autoptr(GString) out = g_string_new(NULL);
    g_string_append_printf(out, "run %" PRId64 " takes over from run %" PRId64 " at %s\n", run->number, run->parent,
                           time_format(run->branched, time));
    for (Carry carry = 0; carry < (Carry)CARRY_KINDS; carry++) {
        size_t count = inventory->counts[carry];
        if (count > 0)
            g_string_append_printf(out, "  %s:\n%s", headings[carry], inventory->lists[carry]->str);
        if (count > most_shown(carry))
            g_string_append_printf(out, "    and %zu more\n", count - most_shown(carry));
    }
    host_note(host, "%s", g_string_truncate(out, out->len - 1)->str);
}

situ_status takeover_hand_over(const OldState *old_state, Replay *new_model, bool gives_account) {
    Inventory inventory = {.units = describe_units(new_model->model), .old_state = old_state};
    for (size_t i = 0; i < CARRY_KINDS; i++)
        inventory.lists[i] = g_string_new(NULL);
    replay_restart_in(new_model, new_model->model);
    Takeover takeover = {&inventory,     convert_unit,        list_element,
                         find_unsettled, old_state->backfill, old_state->is_set};
    situ_status status = SITU_OK;
    if (!snapshot_load(new_model->run, g_bytes_get_data(old_state->state, NULL), g_bytes_get_size(old_state->state),
                       &takeover))
        status = refuse_change(new_model->host, new_model->stored.parent, run_failure(new_model->run));
    else if (!new_amounts_check(new_model, old_state->is_set))
        status = SITU_BAD_INPUT;
    else if (gives_account)
        report_inventory(new_model->host, &inventory, &new_model->stored);
    for (size_t i = 0; i < CARRY_KINDS; i++)
        g_string_free(inventory.lists[i], true);
    return status;
}
