/* situ runs: what a store holds, or one run's log. */
#include <string.h>

#include "base/excerpt.h"
#include "workbench/cli/command.h"
#include "workbench/cli/csv_writer.h"

typedef enum { RUN, STATE, REACHED, PARENT, BRANCHED, SEED, REPLICATE, MODEL, SETTINGS, CHOICES, MESSAGE } Field;
enum { FIELD_COUNT = MESSAGE + 1 };

typedef struct {
    const char *cells[FIELD_COUNT];
} Line;

static const Line heading = {
    {"run", "state", "reached", "parent", "branched", "seed", "replicate", "model", "settings", "choices", "message"}};

static const char *join(Arena *arena, const char *const *texts) {
    return texts ? arena_own(arena, g_strjoinv(" ", (char **)texts), g_free) : "";
}

static Line describe(const StoredRun *run, Arena *arena) {
    return (Line){{
        [RUN] = arena_printf(arena, "%" G_GINT64_FORMAT, run->number),
        [STATE] = store_state_name(run->state),
        [REACHED] = time_format(run->reached, arena_alloc(arena, TIME_TEXT_SIZE)),
        [PARENT] = run->parent ? arena_printf(arena, "%" G_GINT64_FORMAT, run->parent) : "",
        [BRANCHED] = run->parent ? time_format(run->branched, arena_alloc(arena, TIME_TEXT_SIZE)) : "",
        [SEED] = arena_printf(arena, "%" G_GUINT64_FORMAT, run->seed),
        [REPLICATE] = run->replicate ? arena_printf(arena, "%u", run->replicate) : "",
        [MODEL] = run->file ? run->file : "",
        [SETTINGS] = join(arena, run->settings),
        [CHOICES] = join(arena, run->choices),
        [MESSAGE] = run->message ? run->message : "",
    }};
}

/* Each line of the text, made harmless for a terminal, after `lead`. */
static void print_lines(const char *lead, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && (**line || line[1]); line++) {
        g_autoptr(GString) shown = g_string_new(lead);
        excerpt_append_text(shown, *line);
        puts(shown->str);
    }
}

/* A column that is empty for every run is left out. Messages go under their runs. */
static void print_table(const Line *lines, size_t count) {
    long widths[MESSAGE] = {0};
    for (int field = 0; field < MESSAGE; field++) {
        for (size_t i = 1; i < count; i++)
            widths[field] = MAX(widths[field], g_utf8_strlen(lines[i].cells[field], -1));
        if (widths[field])
            widths[field] = MAX(widths[field], (long)strlen(heading.cells[field]));
    }
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GString) shown = g_string_new(NULL);
        for (int field = 0; field < MESSAGE; field++) {
            if (!widths[field])
                continue;
            excerpt_append_text(shown, lines[i].cells[field]);
            g_string_append_printf(shown, "%*s", (int)(widths[field] - g_utf8_strlen(lines[i].cells[field], -1)) + 2,
                                   "");
        }
        puts(g_strchomp(shown->str));
        if (i)
            print_lines("     ", lines[i].cells[MESSAGE]);
    }
}

static void print_csv(const Line *lines, size_t count) {
    Csv csv = csv_start(stdout);
    for (size_t i = 0; i < count; i++)
        for (int field = 0; field < FIELD_COUNT; field++)
            csv_put_text(&csv, lines[i].cells[field], field == MESSAGE ? '\n' : ',');
    csv_finish(&csv);
}

/* Run 0 stands for all. */
static bool list_runs(Store *store, int64_t only, bool as_csv, Arena *arena) {
    int64_t last = only;
    if (!only && !store_count_runs(store, &last))
        return false;
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(Line));
    g_array_append_vals(lines, &heading, 1);
    for (int64_t number = only ? only : 1; number <= last; number++) {
        StoredRun run;
        if (!store_read_run(store, number, arena, &run))
            return false;
        Line line = describe(&run, arena);
        g_array_append_val(lines, line);
    }
    if (as_csv)
        print_csv((const Line *)lines->data, lines->len);
    else if (last)
        print_table((const Line *)lines->data, lines->len);
    else
        command_warn("the store '%s' has no runs", store_path(store));
    return true;
}

static bool print_entry(void *context, const LogEntry *entry) {
    char time[TIME_TEXT_SIZE];
    GString *lead = g_string_truncate(context, 0);
    if (entry->time != TIME_NONE)
        g_string_append_printf(lead, "%s ", time_format(entry->time, time));
    if (entry->process)
        g_string_append_printf(lead, "%s: ", entry->process);
    print_lines(lead->str, entry->text);
    return !ferror(stdout);
}

static bool print_log(Store *store, int64_t number, Arena *arena) {
    StoredRun run;
    g_autoptr(GString) lead = g_string_new(NULL);
    if (!store_read_run(store, number, arena, &run) || !store_read_log(store, run.number, print_entry, lead))
        return false;
    if (run.message)
        print_lines("", run.message);
    return true;
}

static ExitStatus run_runs(const Command *command, char **words) {
    g_autofree char *run_text = NULL, *format = NULL;
    gboolean log = false;
    const GOptionEntry options[] = {
        {"log", 0, 0, G_OPTION_ARG_NONE, &log, "Print a run's warnings, and what its rules printed", NULL},
        {"run", 0, 0, G_OPTION_ARG_FILENAME, &run_text, "Only this run (default: all, or with --log the latest)", "N"},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &format, "Of the list: text (the default) or csv", "FORMAT"},
        G_OPTION_ENTRY_NULL,
    };
    ExitStatus status = STATUS_DONE;
    if (!command_parse(command, words, options, &status))
        return status;
    bool as_csv = g_strcmp0(format, "csv") == 0;
    if (format && !as_csv && strcmp(format, "text") != 0)
        return command_fail(STATUS_BAD_INPUT, "--format takes text or csv, not '%s'", format);
    if (as_csv && log)
        return command_fail(STATUS_BAD_INPUT, "--log prints text only");
    int64_t run = 0;
    Store *store = command_parse_run(run_text, &run) ? command_open_store(words[0], STORE_READ) : NULL;
    if (!store)
        return STATUS_BAD_INPUT;
    Arena *arena = arena_new();
    if (!(log ? print_log(store, run, arena) : list_runs(store, run, as_csv, arena)))
        status = command_fail_store(STATUS_BAD_INPUT, store);
    arena_free(arena);
    store_close(store);
    return status;
}

const Command runs_command = {
    .name = "runs",
    .operands = "STORE",
    .summary = "List the runs in a store, or print one's log",
    .details = "A run is running, finished, stopped (by --until), paused, interrupted or failed; or it died, if its\n"
               "process was killed.",
    .least = 1,
    .most = 1,
    .run = run_runs,
};
