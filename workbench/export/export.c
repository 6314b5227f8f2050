/* What the formats share: the choice of resources, their columns, and the warnings. */
#include "workbench/export/export.h"

#include <string.h>

#include "base/path_index.h"
#include "base/words.h"
#include "db/store/shapes.h"

enum {
    ROWS_AHEAD = 1 << 19, /* of all the open columns together */
    BATCH = 4096,
    MOST_REMARKS = 5,
};

const char *export_statistic_name(Statistic by) {
    static const char *const names[] = {
        [BY_MEAN] = "mean", [BY_TOTAL] = "total", [BY_MIN] = "min", [BY_MAX] = "max", [BY_LAST] = "last"};
    return names[by];
}

void export_leave_out(Export *export, const char *path, const char *cause) {
    if (export->left_out++ < MOST_REMARKS)
        command_warn("'%s' is left out: %s", path, cause);
}

/* Says what the user may have meant: what was not recorded, an object, a resource's last name, or a slip. */
static char *advise(const Results *results, const char *pattern) {
    const StoredModel *model = &results->model;
    g_autofree char *inside = g_strconcat(pattern, ".*", NULL), *anywhere = g_strconcat("*.", pattern, NULL);
    for (uint32_t i = 0; i < model->resource_count; i++)
        if (words_match(pattern, model->resources[i].path))
            return g_strdup_printf(": '%s' was left out by 'record'", model->resources[i].path);
    g_autofree const char **paths = g_new(const char *, results->recorded.count);
    for (uint32_t i = 0; i < results->recorded.count; i++) {
        paths[i] = model->resources[results->recorded.items[i]].path;
        if (words_match(inside, paths[i]) || words_match(anywhere, paths[i]))
            return g_strdup_printf(": did you mean '%s'?", words_match(inside, paths[i]) ? inside : paths[i]);
    }
    const char *nearest = words_nearest(pattern, paths, results->recorded.count);
    return nearest ? g_strdup_printf(": did you mean '%s'?", nearest) : g_strdup(" (aliases have no rows)");
}

typedef enum { UNMATCHED, MATCHED, NAMED } Match;

/* Marks what the patterns match among the recorded resources. */
static bool match_patterns(const Results *results, char **patterns, Match *matches) {
    g_autoptr(PathIndex) index = path_index_new();
    for (uint32_t i = 0; i < results->recorded.count; i++)
        path_index_add(index, results->model.resources[results->recorded.items[i]].path, i);
    int idle = 0;
    for (; *patterns; patterns++) {
        const uint32_t *found = NULL;
        uint32_t count = path_index_find(index, *patterns, &found);
        Match match = strchr(*patterns, '*') ? MATCHED : NAMED;
        for (uint32_t i = 0; i < count; i++)
            matches[found[i]] = MAX(matches[found[i]], match);
        if (!count) {
            g_autofree char *advice = idle++ < MOST_REMARKS ? advise(results, *patterns) : g_strdup("");
            command_fail(STATUS_BAD_INPUT, "run %" G_GINT64_FORMAT " recorded nothing that matches '%s'%s",
                         results->run.number, *patterns, advice);
        }
    }
    return !idle;
}

bool export_choose(Export *export, char **patterns) {
    const Results *results = &export->results;
    if (results->run.replicate > 0 && results->recorded.count == 0)
        command_warn("run %" G_GINT64_FORMAT " is a later replicate of a study, and has no series: take a first one "
                     "with --run N ('situ runs' lists them), or compare with --record",
                     results->run.number);
    g_autofree Match *matches = g_new0(Match, results->recorded.count);
    if (!match_patterns(results, patterns, matches))
        return false;
    for (uint32_t i = 0; i < results->recorded.count; i++) {
        const StoredResource *resource = &results->model.resources[results->recorded.items[i]];
        if (*patterns && matches[i] == UNMATCHED)
            continue;
        const char *refusal = export->coarsening ? column_refusal(resource, export->coarsening->by) : NULL;
        if (!refusal) {
            bool is_named = matches[i] == NAMED;
            g_array_append_val(export->chosen, results->recorded.items[i]);
            g_array_append_val(export->named, is_named);
        } else if (matches[i] == NAMED) {
            command_fail(STATUS_BAD_INPUT, "cannot give the %s of '%s': %s",
                         export_statistic_name(export->coarsening->by), resource->path, refusal);
            return false;
        } else {
            export_leave_out(export, resource->path, refusal);
        }
    }
    return true;
}

Column export_open_column(const Export *export, guint index, guint open_count) {
    return column_open(&export->results, g_array_index(export->chosen, uint32_t, index), export->coarsening,
                       export->span, MIN(BATCH, ROWS_AHEAD / open_count));
}

bool export_finish_column(Export *export, Column *column) {
    if (column->is_instantaneous && export->coarsening) {
        if (export->coarsening->by == BY_MEAN && export->patchy++ < MOST_REMARKS)
            command_warn("the values of '%s' last an instant only, so its mean weighs them all alike", column->path);
    } else if (column->gap_periods && export->patchy++ < MOST_REMARKS) {
        command_warn("'%s' has gaps in %" G_GINT64_FORMAT " period%s: %s", column->path, column->gap_periods,
                     column->gap_periods == 1 ? "" : "s",
                     column_skips_gaps(column) ? "a period with a gap has no total, unless you give --partial"
                                               : "only the time for which it had a value counts");
    }
    return column_close(column);
}

char *export_read_shape(const Export *export, double key) {
    return store_read_shape(export->results.store, export->results.run.number, key);
}

static bool begins_period(const Export *export, Time time) {
    Time start = export->results.model.start;
    Duration period = export->coarsening->period;
    return time_add(start, period, time_first_tick(start, period, time)) == time;
}

void export_remark(const Export *export) {
    const StoredRun *run = &export->results.run;
    Time start = export->results.model.start, end = MIN(run->reached, export->span.to);
    char text[TIME_TEXT_SIZE], other[TIME_TEXT_SIZE];
    if (export->left_out > MOST_REMARKS)
        command_warn("%d resources in all are left out", export->left_out);
    if (export->patchy > MOST_REMARKS)
        command_warn("%d resources in all have gaps", export->patchy);
    if (run->state != STATE_FINISHED && export->span.to > run->reached)
        command_warn("run %" G_GINT64_FORMAT " is not finished (%s): its rows end before %s", run->number,
                     store_state_name(run->state), time_format(run->reached, text));
    if (export->span.from > run->reached || export->span.to <= start) {
        command_warn("--from and --to leave nothing of run %" G_GINT64_FORMAT ", which goes from %s to %s", run->number,
                     time_format(start, text), time_format(run->reached, other));
        return;
    }
    if (!export->coarsening || export->coarsening->by != BY_TOTAL)
        return;
    if (export->span.from > start && !begins_period(export, export->span.from))
        command_warn("the first period is cut short, since it begins at %s, and so is its total",
                     time_format(export->span.from, text));
    if (!begins_period(export, end))
        command_warn("the last period is cut short at %s, and so is its total", time_format(end, text));
}
