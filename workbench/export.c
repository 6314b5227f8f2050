/* situ export: a run's rows as CSV. */
#include <string.h>

#include "base/path_index.h"
#include "base/words.h"
#include "workbench/command.h"
#include "workbench/csv_writer.h"
#include "workbench/export_column.h"

enum {
    ROWS_AHEAD = 1 << 19, /* of all the columns of a wide table together */
    BATCH = 4096,
    MOST_REMARKS = 5,
};

static const char *const statistic_names[] = {
    [BY_MEAN] = "mean", [BY_TOTAL] = "total", [BY_MIN] = "min", [BY_MAX] = "max", [BY_LAST] = "last"};

typedef struct {
    Results results;
    const Coarsening *coarsening; /* or NULL */
    GArray *chosen;               /* of resources, in path order */
    Csv csv;
    int left_out, patchy; /* resources that were warned of, or would have been */
} Export;

static bool parse_coarsening(const char *every, const char *by, Coarsening *coarsening) {
    if (!every) {
        command_fail(STATUS_BAD_INPUT, "--by needs a period, such as --every 1mo");
        return false;
    }
    if (!command_parse_every(every, &coarsening->period))
        return false;
    for (coarsening->by = BY_MEAN; coarsening->by <= BY_LAST; coarsening->by++)
        if (!by || strcmp(by, statistic_names[coarsening->by]) == 0)
            return true;
    command_fail(STATUS_BAD_INPUT, "--by takes mean, total, min, max or last, not '%s'", by);
    return false;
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

static bool choose_resources(Export *export, char **patterns) {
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
            g_array_append_val(export->chosen, results->recorded.items[i]);
        } else if (matches[i] == NAMED) {
            command_fail(STATUS_BAD_INPUT, "cannot give the %s of '%s': %s", statistic_names[export->coarsening->by],
                         resource->path, refusal);
            return false;
        } else if (export->left_out++ < MOST_REMARKS) {
            command_warn("'%s' is left out: %s", resource->path, refusal);
        }
    }
    return true;
}

static bool finish_column(Export *export, Column *column) {
    if (column->is_instantaneous && export->coarsening) {
        if (export->coarsening->by == BY_MEAN && export->patchy++ < MOST_REMARKS)
            command_warn("the values of '%s' last an instant only, so its mean weighs them all alike", column->path);
    } else if (column->gap_periods && export->patchy++ < MOST_REMARKS) {
        command_warn("'%s' has gaps in %" G_GINT64_FORMAT " period%s: only the time for which it had a value counts",
                     column->path, column->gap_periods, column->gap_periods == 1 ? "" : "s");
    }
    return column_close(column);
}

static Column open_column(const Export *export, guint index, size_t batch) {
    return column_open(&export->results, g_array_index(export->chosen, uint32_t, index), export->coarsening, batch);
}

static bool write_long(Export *export) {
    Csv *csv = &export->csv;
    fputs("time,resource,value,unit\n", stdout);
    for (guint i = 0; i < export->chosen->len; i++) {
        Column column = open_column(export, i, BATCH);
        for (StoredSample sample; !ferror_unlocked(stdout) && column_next(&column, &sample);) {
            csv_put_time(csv, sample.time, ',');
            csv_put_text(csv, column.path, ',');
            csv_put_value(csv, &column.type, sample.value, ',');
            csv_put_text(csv, column.type.unit, '\n');
        }
        if (!finish_column(export, &column))
            return false;
    }
    return true;
}

static StoredSample next_or_never(Column *column) {
    StoredSample sample;
    return column_next(column, &sample) ? sample : (StoredSample){.time = TIME_NEVER};
}

/* A line for each time at which any column has a row. */
static void write_wide_lines(Csv *csv, Column *columns, guint count) {
    g_autofree StoredSample *next = g_new(StoredSample, count);
    Time now = TIME_NEVER;
    for (guint i = 0; i < count; i++) {
        next[i] = next_or_never(&columns[i]);
        now = MIN(now, next[i].time);
    }
    while (now != TIME_NEVER && !ferror(stdout)) {
        Time later = TIME_NEVER;
        csv_put_time(csv, now, ',');
        for (guint i = 0; i < count; i++) {
            char after = i + 1 < count ? ',' : '\n';
            if (next[i].time == now) {
                csv_put_value(csv, &columns[i].type, next[i].value, after);
                next[i] = next_or_never(&columns[i]);
            } else {
                csv_put_text(csv, "", after);
            }
            later = MIN(later, next[i].time);
        }
        now = later;
    }
}

/* A wide table has no place for them. */
static void tell_units_of_totals(const Export *export, const Column *columns) {
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < export->chosen->len; i++) {
        const char *unit = export->results.model.resources[columns[i].resource].type.unit;
        if (g_hash_table_add(told, (void *)unit))
            fprintf(stderr, "situ: totals of %s are in %s\n", *unit ? unit : "plain numbers",
                    *columns[i].type.unit ? columns[i].type.unit : "plain numbers");
    }
}

static bool write_wide(Export *export) {
    guint count = export->chosen->len;
    g_autofree Column *columns = g_new(Column, count);
    csv_put_text(&export->csv, "time", count ? ',' : '\n');
    for (guint i = 0; i < count; i++) {
        columns[i] = open_column(export, i, MIN(BATCH, ROWS_AHEAD / count));
        csv_put_text(&export->csv, columns[i].path, i + 1 < count ? ',' : '\n');
    }
    if (export->coarsening && export->coarsening->by == BY_TOTAL)
        tell_units_of_totals(export, columns);
    write_wide_lines(&export->csv, columns, count);
    bool sound = true;
    for (guint i = 0; i < count; i++)
        sound &= finish_column(export, &columns[i]);
    return sound;
}

static void remark_on_run(const Export *export) {
    const StoredRun *run = &export->results.run;
    char reached[TIME_TEXT_SIZE];
    time_format(run->reached, reached);
    if (export->left_out > MOST_REMARKS)
        command_warn("%d resources in all are left out", export->left_out);
    if (export->patchy > MOST_REMARKS)
        command_warn("%d resources in all have gaps", export->patchy);
    if (run->state != STATE_FINISHED)
        command_warn("run %" G_GINT64_FORMAT " is not finished (%s): its rows end before %s", run->number,
                     store_state_name(run->state), reached);
    if (!export->coarsening || export->coarsening->by != BY_TOTAL)
        return;
    Time start = export->results.model.start;
    Duration period = export->coarsening->period;
    if (time_add(start, period, time_first_tick(start, period, run->reached)) != run->reached)
        command_warn("the last period is cut short at %s, and so is its total", reached);
}

static ExitStatus export_run(Store *store, int64_t run, char **patterns, const Coarsening *coarsening, bool wide) {
    Arena *arena = arena_new();
    Export export = {.coarsening = coarsening, .chosen = g_array_new(false, false, sizeof(uint32_t))};
    ExitStatus status = STATUS_BAD_INPUT;
    if (!results_open(store, run, arena, &export.results)) {
        command_fail_store(status, store);
    } else if (choose_resources(&export, patterns)) {
        export.csv = csv_start(stdout);
        bool sound = wide ? write_wide(&export) : write_long(&export);
        csv_finish(&export.csv);
        status = sound ? STATUS_DONE : command_fail_store(STATUS_BAD_INPUT, store);
        if (sound)
            remark_on_run(&export);
    }
    g_array_free(export.chosen, true);
    arena_free(arena);
    return status;
}

static ExitStatus run_export(const Command *command, char **words) {
    g_autofree char *run_text = NULL, *every = NULL, *by = NULL;
    gboolean wide = false;
    const GOptionEntry options[] = {
        {"run", 0, 0, G_OPTION_ARG_FILENAME, &run_text, "Which run (default: the latest)", "N"},
        {"wide", 0, 0, G_OPTION_ARG_NONE, &wide, "A line for each time and a column for each resource", NULL},
        {"every", 0, 0, G_OPTION_ARG_FILENAME, &every, "One value for each period, such as 1d or 1mo", "PERIOD"},
        {"by", 0, 0, G_OPTION_ARG_FILENAME, &by, "By mean (the default), total, min, max or last", "STATISTIC"},
        G_OPTION_ENTRY_NULL,
    };
    ExitStatus status = STATUS_DONE;
    if (!command_parse(command, words, options, &status))
        return status;
    int64_t run = 0;
    Coarsening coarsening = {0};
    if (!command_parse_run(run_text, &run) || ((every || by) && !parse_coarsening(every, by, &coarsening)))
        return STATUS_BAD_INPUT;
    Store *store = command_open_store(words[0], STORE_READ);
    if (!store)
        return STATUS_BAD_INPUT;
    status = export_run(store, run, words + 1, every ? &coarsening : NULL, wide);
    store_close(store);
    return status;
}

const Command export_command = {
    .name = "export",
    .operands = "STORE [PATTERN...]",
    .summary = "Print a run's results as CSV",
    .details = "A pattern is a resource's path, in which * stands for any text: 'pond.*'. The default is everything.\n"
               "Periods count from the run's start, and weigh each value by how long it held.",
    .least = 1,
    .most = G_MAXINT,
    .run = run_export,
};
