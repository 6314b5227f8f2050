#include "tests/api/sharing.h"

#include <glib/gstdio.h>
#include <sqlite3.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/scratch.h"

#define FIXTURES "tests/fixtures/sharing"

int sharing_set_up(void **state) {
    char *folder = *state = scratch_new(NULL);
    g_autoptr(GDir) entries = g_dir_open(FIXTURES, 0, NULL);
    if (!folder || !entries)
        return -1;
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(FIXTURES, name, NULL), *text = NULL;
        size_t size = 0;
        if (g_file_get_contents(path, &text, &size, NULL))
            g_free(scratch_write(folder, name, text, size, NULL));
    }
    g_setenv("XDG_CACHE_HOME", folder, true);
    g_setenv("XDG_STATE_HOME", folder, true);
    /* GLib works these out once, under a lock that ThreadSanitizer cannot see. */
    if (!g_get_user_cache_dir() || !g_get_user_state_dir())
        return -1;
    if (g_chdir(folder) != 0)
        return -1;
    sharing_write_lab(12.5);
    return 0;
}

int sharing_tear_down(void **state) {
    scratch_free(*state);
    return 0;
}

void sharing_write_lab(double depth) {
    sqlite3 *database = NULL;
    char *sql = sqlite3_mprintf("CREATE TABLE sites(depth); INSERT INTO sites VALUES (%f)", depth);
    sqlite3_open("new.sqlite", &database);
    sqlite3_exec(database, sql, NULL, NULL, NULL);
    sqlite3_close(database);
    sqlite3_free(sql);
    g_rename("new.sqlite", "lab.sqlite");
}

static bool succeeds(situ_status status) {
    if (status != SITU_OK)
        fputs(situ_messages(), stderr);
    return status == SITU_OK;
}

situ_model *sharing_load(situ_context *context, const char *file) {
    situ_context *own = NULL;
    situ_model *model = NULL;
    situ_load_options options = {sizeof options, .parameters = (const char *[]){"gain", NULL}};
    if (context || succeeds(situ_context_new(NULL, &own)))
        succeeds(situ_model_load(context ? context : own, file, &options, &model));
    situ_context_free(own);
    return model;
}

situ_run *sharing_start(const situ_model *model, int variant) {
    situ_run *run = NULL;
    double gain = 1 + 0.25 * variant;
    situ_run_options options = {sizeof options, .values = &gain, .value_count = 1, .has_seed = 1, .seed = variant};
    return model && succeeds(situ_run_new(model, &options, &run)) ? run : NULL;
}

char *sharing_finish(situ_run *run) {
    const situ_series *series = NULL;
    GString *bits = NULL;
    if (run && succeeds(situ_run_advance(run, SITU_NEVER)) && succeeds(situ_run_series(run, "result", &series))) {
        bits = g_string_new("");
        for (size_t i = 0; i < series->count; i++) {
            char number[G_ASCII_DTOSTR_BUF_SIZE];
            g_string_append_printf(bits, "%s ", g_ascii_dtostr(number, sizeof number, series->values[i]));
        }
    }
    situ_run_free(run);
    return bits ? g_string_free(bits, false) : NULL;
}

char *sharing_run_alone(const char *file, int variant) {
    situ_model *model = sharing_load(NULL, file);
    char *bits = sharing_finish(sharing_start(model, variant));
    situ_model_free(model);
    return bits;
}
