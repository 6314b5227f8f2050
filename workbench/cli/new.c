/* situ new: copies an example. */
#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#include "base/home.h"
#include "base/words.h"
#include "kernel/compare.h"
#include "workbench/cli/command.h"

#define DEFAULT_EXAMPLE "complex"

/* In path order, without the stores that runs have left there. NULL with an error. */
static GPtrArray *list_folder(const char *folder, GError **error) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    if (!listing)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(listing));)
        if (!strstr(name, ".gpkg"))
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_texts);
    return names;
}

static void print_examples(const char *shelf, const GPtrArray *examples) {
    for (guint i = 0; i < examples->len; i++) {
        const char *name = examples->pdata[i];
        g_autofree char *file = g_build_filename(shelf, name, "README.md", NULL), *readme = NULL;
        const char *title = g_file_get_contents(file, &readme, NULL, NULL) ? readme + strspn(readme, "# ") : "";
        printf("%-10s  %.*s\n", name, (int)strcspn(title, "\n"), title);
    }
}

static bool copy_file(const char *from, const char *to, GError **error) {
    g_autofree char *bytes = NULL;
    gsize size;
    return g_file_get_contents(from, &bytes, &size, error) &&
           g_file_set_contents_full(to, bytes, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}

static bool copy_folder(const char *from, const char *to, GError **error) {
    if (g_mkdir_with_parents(to, 0777) != 0) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "cannot make the folder %s: %s", to, g_strerror(errno));
        return false;
    }
    g_autoptr(GPtrArray) names = list_folder(from, error);
    bool sound = names != NULL;
    for (guint i = 0; sound && i < names->len; i++) {
        g_autofree char *source = g_build_filename(from, names->pdata[i], NULL);
        g_autofree char *target = g_build_filename(to, names->pdata[i], NULL);
        sound = (g_file_test(source, G_FILE_TEST_IS_DIR) ? copy_folder : copy_file)(source, target, error);
    }
    return sound;
}

static bool is_free(const char *folder) {
    GStatBuf status;
    if (g_lstat(folder, &status) != 0)
        return true;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    return listing && !g_dir_read_name(listing);
}

static bool has_example(GPtrArray *examples, const char *name) {
    return g_ptr_array_find_with_equal_func(examples, name, g_str_equal, NULL);
}

static ExitStatus refuse_example(const GPtrArray *examples, const char *name) {
    const char *nearest = words_nearest(name, (const char *const *)examples->pdata, examples->len);
    if (nearest)
        return command_fail(STATUS_BAD_INPUT, "there is no example '%s': did you mean '%s'?", name, nearest);
    return command_fail(STATUS_BAD_INPUT, "there is no example '%s': 'situ new' lists them", name);
}

static ExitStatus copy_example(const char *shelf, const char *example, const char *folder) {
    if (!is_free(folder))
        return command_fail(STATUS_BAD_INPUT, "%s is there already, and is left as it is: choose another name", folder);
    g_autofree char *source = g_build_filename(shelf, example, NULL);
    g_autoptr(GError) error = NULL;
    if (!copy_folder(source, folder, &error))
        return command_fail(STATUS_FAILED, "%s", error->message);
    g_autofree char *readme = g_build_filename(folder, "README.md", NULL);
    fprintf(stderr, "copied the example '%s'; %s says how to run it\n", example, readme);
    return STATUS_DONE;
}

static ExitStatus start_project(const Command *command, char **words) {
    g_autofree char *from = NULL;
    const GOptionEntry options[] = {
        {"from", 0, 0, G_OPTION_ARG_FILENAME, &from,
         "The example (default: the one called NAME, or " DEFAULT_EXAMPLE ")", "EXAMPLE"},
        G_OPTION_ENTRY_NULL,
    };
    ExitStatus status;
    if (!command_parse(command, words, options, &status))
        return status;
    g_autofree char *shelf = home_folder("examples");
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) examples = list_folder(shelf, &error);
    if (!examples)
        return command_fail(STATUS_FAILED, "the examples are not installed: %s", error->message);
    if (from && !has_example(examples, from))
        return refuse_example(examples, from);
    if (!words[0] && !from) {
        print_examples(shelf, examples);
        return STATUS_DONE;
    }
    const char *folder = words[0] ? words[0] : from;
    g_autofree char *name = g_path_get_basename(folder);
    const char *namesake = has_example(examples, name) ? name : DEFAULT_EXAMPLE;
    return copy_example(shelf, from ? from : namesake, folder);
}

const Command new_command = {
    .name = "new",
    .operands = "[NAME]",
    .summary = "Copy an example into a new folder, as a starting point",
    .details = "With no NAME it lists the examples. A folder that holds anything is never written to.",
    .least = 0,
    .most = 1,
    .run = start_project,
};
