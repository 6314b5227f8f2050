#include "workbench/cli/summary.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/excerpt.h"
#include "db/store/firings.h"
#include "db/store/scores.h"
#include "db/store/steering.h"

/* The rules of one set of files. A rule has fired if it has at any of the processes that share them. */
typedef struct {
    const char *origin;
    const Executor *executor;
    GHashTable *fired; /* names */
} RuleSet;

static void free_rule_set(void *set) {
    g_hash_table_unref(((RuleSet *)set)->fired);
    g_free(set);
}

/* Fills `sets`, and gives for each process's path a GPtrArray of its own. */
static GHashTable *find_rule_sets(const Plan *plan, GPtrArray *sets) {
    g_autoptr(GHashTable) by_origin = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTable *by_process = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (const Process *process = plan->processes; process < plan->processes + plan->process_count; process++) {
        GPtrArray *own = g_hash_table_lookup(by_process, process->path); /* each structure has one of that path */
        for (const Step *step = process->steps; step < process->steps + process->step_count; step++) {
            if (!step->executor || !step->executor->rule_count)
                continue;
            /* The sheets of a workbook share their origin. */
            const char *key = step->type->compile ? step->executor->digest : step->origin;
            RuleSet *set = g_hash_table_lookup(by_origin, key);
            if (!set) {
                set = g_new(RuleSet, 1);
                *set = (RuleSet){step->origin, step->executor,
                                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
                g_hash_table_insert(by_origin, (void *)key, set);
                g_ptr_array_add(sets, set);
            }
            if (!own)
                g_hash_table_insert(by_process, (void *)process->path, own = g_ptr_array_new());
            g_ptr_array_add(own, set);
        }
    }
    return by_process;
}

/* A rule can fail a run before its firing is counted: in a condition, or by a call that fails. Where a rule set
 * stopped the worker, any rule may have done so. */
static bool is_blamed(const char *rule, const char *failure) {
    g_autofree char *mention = g_strdup_printf("rule '%s'", rule);
    return failure && (strstr(failure, mention) || strstr(failure, "the rule set of process"));
}

static void append_idle_rules(GString *out, const RuleSet *set, const char *failure) {
    bool any = false;
    for (uint32_t i = 0; i < set->executor->rule_count; i++) {
        if (g_hash_table_contains(set->fired, set->executor->rules[i]) || is_blamed(set->executor->rules[i], failure))
            continue;
        if (!any) {
            g_string_append(out, "  rules that never fired in ");
            excerpt_append_text(out, set->origin);
        }
        g_string_append(out, any ? ", " : ": ");
        excerpt_append_text(out, set->executor->rules[i]);
        any = true;
    }
    if (any)
        g_string_append_c(out, '\n');
}

static bool mark_fired(void *by_process, const FiringChunk *chunk) {
    const GPtrArray *own = chunk->rule ? g_hash_table_lookup(by_process, chunk->process) : NULL;
    for (guint i = 0; own && i < own->len; i++)
        g_hash_table_add(((RuleSet *)own->pdata[i])->fired, g_strdup(chunk->rule));
    return true;
}

static void append_rules(GString *out, const Replay *replay) {
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func(free_rule_set);
    g_autoptr(GHashTable) by_process = find_rule_sets(replay->whole, sets);
    if (sets->len == 0 || !store_skim_firings(replay->store, replay->stored.number, mark_fired, by_process))
        return;
    for (guint i = 0; i < sets->len; i++)
        append_idle_rules(out, sets->pdata[i], replay->stored.message);
}

static void append_figure(GString *out, const char *name, double value, const char *unit) {
    if (isnan(value))
        return;
    g_string_append_printf(out, ", %s %.7g%s", name, value, *unit ? " " : "");
    excerpt_append_text(out, unit);
}

static void append_score(GString *out, const ScoredObservation *scored) {
    const Observed *observed = scored->pairing.observed;
    const Score *score = &scored->score;
    g_string_append(out, "  observation ");
    excerpt_append_text(out, observed->name);
    g_string_append_printf(out, ": %zu row%s", score->count, score->count == 1 ? "" : "s");
    if (observed->transform)
        g_string_append_printf(out, " by their %s", TRANSFORM_NAMES[observed->transform]);
    append_figure(out, "nse", score->nse, "");
    append_figure(out, "kge", score->kge, "");
    append_figure(out, "rmse", score->rmse, observed_error_unit(observed));
    append_figure(out, "bias", score->bias, observed_error_unit(observed));
    if (score->outside)
        g_string_append_printf(out, "; %zu outside the run", score->outside);
    if (score->unpaired)
        g_string_append_printf(out, "; %zu where the model had no value", score->unpaired);
    if (scored->problem) {
        g_string_append(out, "; no score, since ");
        excerpt_append_text(out, scored->problem);
    }
    g_string_append_c(out, '\n');
}

static void append_scores(GString *out, const Replay *replay) {
    const ScoredObservation *scored = NULL;
    size_t count = 0;
    if (replay->model->observation_count)
        store_score_run(replay->store, replay->stored.number, replay->arena, &scored, &count);
    for (size_t i = 0; i < count; i++)
        append_score(out, &scored[i]);
}

static void append_shell_word(GString *out, const char *word) {
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-./";
    g_autofree char *quoted = word[strspn(word, plain)] ? g_shell_quote(word) : g_strdup(word);
    excerpt_append_text(out, quoted);
}

static void append_way_on(GString *out, const Replay *replay) {
    int64_t runs;
    g_string_append(out, "  to go on: situ resume ");
    g_string_append(out, *store_path(replay->store) == '-' ? "./" : "");
    append_shell_word(out, store_path(replay->store));
    if (store_count_runs(replay->store, &runs) && runs != replay->stored.number)
        g_string_append_printf(out, " --run %" PRId64, replay->stored.number);
    if (replay->stored.state == STATE_PAUSED) {
        const char *path = replay->plan->resources[run_pause(replay->run).chain[0].resource].path;
        const char *quote = strchr(path, '[') ? "'" : ""; /* a shell takes brackets for a pattern */
        g_string_append_printf(out, " --answer %s%s=VALUE%s", quote, path, quote);
    }
    if (replay->stored.state == STATE_FAILED)
        g_string_append(out, " (with --model FILE, if you mend the model or its files)");
    g_string_append_c(out, '\n');
}

static void append_structure(GString *out, const Replay *replay) {
    const StructureChange *changes;
    size_t count = 0;
    char time[TIME_TEXT_SIZE];
    if (!store_read_structure_changes(replay->store, replay->stored.number, replay->arena, &changes, &count))
        return;
    if (count)
        g_string_append_printf(out, "  the structure changed %zu time%s, last after %s, to ", count,
                               count == 1 ? "" : "s", time_format(changes[count - 1].time - 1, time));
    else
        g_string_append(out, "  the structure stayed ");
    excerpt_append_text(out, count ? changes[count - 1].name : replay->model->first->structure->name);
    g_string_append_c(out, '\n');
}

void summary_print(const Replay *replay, double seconds) {
    const StoredRun *stored = &replay->stored;
    const Plan *plan = replay->whole;
    uint32_t recorded = 0;
    for (uint32_t i = 0; i < plan->named_count; i++)
        recorded += plan->resources[i].recorded;
    char time[TIME_TEXT_SIZE];
    g_autoptr(GString) out = g_string_new(NULL);
    g_string_append_printf(out, "run %" PRId64 " %s at %s%s, after %.2f s; %u of %u resources recorded in ",
                           stored->number, store_state_name(stored->state), time_format(stored->reached, time),
                           stored->state == STATE_FINISHED && stored->reached < plan->end ? " by stop_when" : "",
                           seconds, recorded, plan->named_count);
    excerpt_append_text(out, store_path(replay->store));
    g_string_append_c(out, '\n');
    if (stored->reached > plan->start || stored->state == STATE_FINISHED)
        append_rules(out, replay);
    if (replay->model->structure)
        append_structure(out, replay);
    append_scores(out, replay);
    if (stored->state != STATE_FINISHED)
        append_way_on(out, replay);
    fputs(out->str, stderr);
}
