/* situ publish: copies runs to PostgreSQL. */
#include "db/publish/publish.h"
#include "workbench/cli/command.h"

enum { MOST_LINES = 20 };

static void report(const Published *runs, size_t count) {
    static const char *const hows[] = {
        [PUBLISHED_NEW] = "new",
        [PUBLISHED_UPDATED] = "brought up to date",
        [PUBLISHED_BESIDE] = "new, beside a published copy of it that is longer or differs",
    };
    size_t sent = 0;
    for (size_t i = 0; i < count; i++) {
        const Published *run = &runs[i];
        sent += run->how != PUBLISHED_ALREADY;
        if (i >= MOST_LINES)
            continue;
        fprintf(stderr, "run %" G_GINT64_FORMAT " is run %" G_GINT64_FORMAT " on the server: ", run->run, run->number);
        if (run->how == PUBLISHED_ALREADY)
            fputs("it was there already\n", stderr);
        else
            fprintf(stderr, "%s, %" G_GINT64_FORMAT " row%s\n", hows[run->how], run->rows, run->rows == 1 ? "" : "s");
    }
    if (count > MOST_LINES)
        fprintf(stderr, "and so on: %zu of %zu runs were sent, and the table situ_runs lists them all\n", sent, count);
}

/* Run 0 stands for all. */
static ExitStatus publish_store(Store *store, int64_t run, const char *url) {
    Arena *arena = arena_new();
    StoredRun last;
    bool found = store_read_run(store, run, arena, &last);
    arena_free(arena);
    if (!found)
        return command_fail_store(STATUS_BAD_INPUT, store);
    size_t count = run ? 1 : (size_t)last.number;
    g_autofree Published *runs = g_new0(Published, count);
    for (size_t i = 0; i < count; i++)
        runs[i].run = run ? run : (int64_t)i + 1;
    g_autofree char *why = NULL;
    if (!publish_runs(store, url, runs, count, &why))
        return command_fail(STATUS_FAILED, "nothing was published: %s", why);
    report(runs, count);
    return STATUS_DONE;
}

static ExitStatus run_publish(const Command *command, char **words) {
    g_autofree char *run_text = NULL;
    const GOptionEntry options[] = {
        {"run", 0, 0, G_OPTION_ARG_FILENAME, &run_text, "Only this run (default: all)", "N"},
        G_OPTION_ENTRY_NULL,
    };
    ExitStatus status = STATUS_DONE;
    if (!command_parse(command, words, options, &status))
        return status;
    int64_t run = 0;
    if (!command_parse_run(run_text, &run))
        return STATUS_BAD_INPUT;
    if (!g_str_has_prefix(words[1], "postgresql://") && !g_str_has_prefix(words[1], "postgres://"))
        return command_fail(STATUS_BAD_INPUT, "give the server as a URL: postgresql://USER@HOST/DATABASE");
    Store *store = command_open_store(words[0], STORE_READ);
    if (!store)
        return STATUS_BAD_INPUT;
    status = publish_store(store, run, words[1]);
    store_close(store);
    return status;
}

const Command publish_command = {
    .name = "publish",
    .operands = "STORE URL",
    .summary = "Copy runs to PostgreSQL and PostGIS",
    .details = "The URL is postgresql://USER@HOST/DATABASE. What it leaves out comes from the PG variables, and the\n"
               "password also from ~/.pgpass. Publishing again sends only the runs that are new or have changed.",
    .least = 2,
    .most = 2,
    .run = run_publish,
};
