#include "workbench/serve/outline_model.h"

#include "engine/loading.h"

static struct {
    json_t *asked; /* the model and choices of the last load, whether or not it gave the catalogue */
    Loaded loaded;
    Catalogue *catalogue;
    GArray *reads;
} kept;

static void forget(void) {
    g_clear_pointer(&kept.reads, g_array_unref);
    g_clear_pointer(&kept.catalogue, catalogue_free);
    loading_free(&kept.loaded);
}

static json_t *what_is_asked(json_t *arguments) {
    return json_pack("[O? O?]", json_object_get(arguments, "model"), json_object_get(arguments, "choices"));
}

static void add_problem(void *problems, Diagnostic message) {
    const char *severity = message.severity == SITU_ERROR     ? "error"
                           : message.severity == SITU_WARNING ? "warning"
                                                              : "note";
    json_array_append_new(problems, json_pack("{ss so si si so}", "severity", severity, "file",
                                              report_text(message.where.file), "line", (int)message.where.line,
                                              "column", (int)message.where.column, "text", report_text(message.text)));
}

/* Its texts lie in the arena. */
static LoadOptions options_of(Arena *arena, const char *file, json_t *choices) {
    const char **list = ARENA_NEW(arena, const char *, json_array_size(choices) + 1);
    for (size_t i = 0, count = 0; i < json_array_size(choices); i++)
        if (json_is_string(json_array_get(choices, i)))
            list[count++] = arena_string(arena, json_string_value(json_array_get(choices, i)));
    return (LoadOptions){.file = arena_string(arena, file), .choices = list};
}

static void free_arena(void *arena) { arena_free(arena); }

const Catalogue *outline_model_load(PageCall *call, json_t *arguments, json_t *problems, bool *is_outdated) {
    const char *file = page_call_string(arguments, "model");
    if (!file || (kept.catalogue && strcmp(kept.catalogue->model->options.file, file) != 0))
        forget();
    json_decref(kept.asked);
    kept.asked = what_is_asked(arguments);
    if (!file)
        return NULL;
    Arena *arena = arena_new();
    LoadOptions options = options_of(arena, file, json_object_get(arguments, "choices"));
    Loaded loaded = loading_load_partly(call->host, archive_new(NULL), options);
    if (problems)
        diagnostics_visit(loaded.diagnostics, add_problem, problems);
    *is_outdated = !loaded.model;
    if (!loaded.model) {
        loading_free(&loaded);
        arena_free(arena);
        return kept.catalogue;
    }
    forget();
    arena_own(loaded.model->arena, arena, free_arena);
    kept.loaded = loaded;
    kept.catalogue = catalogue_new(loaded.model, diagnostics_error_count(loaded.diagnostics) == 0);
    return kept.catalogue;
}

const Catalogue *outline_model_get(PageCall *call, json_t *arguments) {
    json_auto_t *asked = what_is_asked(arguments);
    return json_equal(asked, kept.asked) ? kept.catalogue : outline_model_load(call, arguments, NULL, &(bool){false});
}

const GArray *outline_model_reads(void) {
    if (!kept.reads)
        kept.reads = catalogue_list_reads(kept.catalogue);
    return kept.reads;
}
