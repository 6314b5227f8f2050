/* situ check */
#include <string.h>

#include "base/excerpt.h"
#include "engine/loading.h"
#include "model/structures.h"
#include "workbench/cli/command.h"
#include "workbench/cli/size_estimate.h"
#include "workbench/workers/supervisor.h"

typedef struct {
    Worker *worker;
    LoadOptions options;
    GHashTable *said;  /* messages */
    GHashTable *tried; /* alternatives, by where they are written, so that the objects of one type count once */
    GQueue situations; /* yet to load, each a list of choices */
} Check;

/* Prints the messages that no earlier situation had. A message's further lines begin with a space or a
 * line number. */
static void report_news(Check *check, const Diagnostics *diagnostics, char *const *choices) {
    g_autofree char *text = diagnostics_render(diagnostics, command_wants_colour(stderr));
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *message = text, *end = text; *message; message = end) {
        do {
            end = strchrnul(end, '\n');
            end += *end != '\0';
        } while (end[strspn(end, G_CSET_DIGITS)] == ' ');
        if (!g_hash_table_add(check->said, g_strndup(message, end - message)))
            continue;
        if (out->len == 0 && choices) {
            g_autofree char *list = g_strjoinv(" --choose ", (char **)choices);
            g_string_append(out, "with --choose ");
            excerpt_append_text(out, list);
            g_string_append(out, ":\n");
        }
        g_string_append_len(out, message, end - message);
    }
    fputs(out->str, stderr);
}

/* The names of the alternatives that were tried at this place. */
static GHashTable *tried_at(Check *check, Location where) {
    char *place = g_strdup_printf("%s:%u:%u", where.file, where.line, where.column);
    GHashTable *names = g_hash_table_lookup(check->tried, place);
    names = names ? g_hash_table_ref(names) : g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_insert(check->tried, place, names);
    return names;
}

static void queue_alternatives(Check *check, const Choice *choice, char *const *choices) {
    GHashTable *tried = tried_at(check, choice->where);
    for (uint32_t i = 0; i < choice->count; i++) {
        if (g_hash_table_contains(tried, choice->names[i]))
            continue;
        g_hash_table_add(tried, g_strdup(choice->names[i]));
        if (i == choice->chosen)
            continue;
        g_autoptr(GStrvBuilder) list = g_strv_builder_new();
        g_autofree char *other = g_strdup_printf("%s=%s", choice->object, choice->names[i]);
        if (choices)
            g_strv_builder_addv(list, (const char **)choices);
        g_strv_builder_add(list, other);
        g_queue_push_tail(&check->situations, g_strv_builder_end(list));
    }
}

/* The `one_of` of the last choice has had its turn: that is how this situation came to be queued. */
static void queue_situations(Check *check, const Model *model, char *const *choices) {
    const char *last = choices ? choices[g_strv_length((char **)choices) - 1] : NULL;
    g_autofree char *done = last ? g_strndup(last, strcspn(last, "=")) : NULL;
    for (uint32_t s = 0; s < model_structure_count(model); s++) {
        const Tree *tree = &model_structure_at(model, s)->tree;
        for (uint32_t i = 0; i < tree->choice_count; i++)
            if (g_strcmp0(tree->choices[i].object, done) != 0)
                queue_alternatives(check, &tree->choices[i], choices);
    }
}

/* Without the settings, which may name what only the first situation has. */
static bool check_alternatives(Check *check) {
    bool sound = true;
    for (char **choices; (choices = g_queue_pop_head(&check->situations)); g_strfreev(choices)) {
        LoadOptions options = {.file = check->options.file, .choices = (const char *const *)choices, .thorough = true};
        Loaded loaded = loading_load(worker_host(check->worker), archive_new(NULL), options);
        report_news(check, loaded.diagnostics, choices);
        if (loaded.model)
            queue_situations(check, loaded.model, choices);
        else
            sound = false;
        loading_free(&loaded);
    }
    return sound;
}

static int check_model(Worker *worker, void *options) {
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) tried =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    Check check = {worker, *(LoadOptions *)options, said, tried, G_QUEUE_INIT};
    Loaded loaded = loading_load(worker_host(worker), archive_new(NULL), check.options);
    report_news(&check, loaded.diagnostics, NULL);
    if (loaded.model && !check.options.choices)
        queue_situations(&check, loaded.model, NULL);
    g_autofree char *forecast = loaded.model ? size_estimate_describe(&loaded.model->plan) : NULL;
    loading_free(&loaded);
    if (!forecast || !check_alternatives(&check))
        return STATUS_BAD_INPUT;
    fprintf(stderr, "the model %s; %s", g_hash_table_size(said) ? "loads, but see above" : "is sound", forecast);
    return STATUS_DONE;
}

static ExitStatus check(const Command *command, char **words) {
    g_auto(GStrv) settings = NULL;
    g_auto(GStrv) choices = NULL;
    g_auto(GStrv) record = NULL;
    const GOptionEntry entries[] = {
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &settings, "Give a constant or an initial value", "PATH=VALUE"},
        {"choose", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &choices, "Check only this alternative of a one_of",
         "OBJECT=NAME"},
        {"record", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &record, "Count only the results that match", "PATTERN"},
        G_OPTION_ENTRY_NULL,
    };
    ExitStatus status;
    if (!command_parse(command, words, entries, &status))
        return status;
    LoadOptions options = {.file = words[0],
                           .settings = (const char *const *)settings,
                           .choices = (const char *const *)choices,
                           .record = (const char *const *)record,
                           .thorough = true};
    return supervise(check_model, &options);
}

const Command check_command = {
    .name = "check",
    .operands = "MODEL",
    .summary = "Report a model's errors and warnings, and the size of its results",
    .details = "With no --choose, every alternative of every one_of is loaded at least once.",
    .least = 1,
    .most = 1,
    .run = check,
};
