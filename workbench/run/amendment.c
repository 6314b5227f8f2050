#include "workbench/run/amendment.h"

#include <inttypes.h>
#include <string.h>

#include "base/excerpt.h"

/* A `--set` or `--choose` of the old run that the command line does not replace. */
typedef struct {
    const char *text;
    bool is_choice, applies;
} Heirloom;

typedef struct {
    const Request *request;
    const Model *old;
    Arena *arena;
    GArray *heirlooms;
    LoadOptions options;
    GHashTable *unplaced; /* the settings that named no resource in the last tree */
} Amendment;

static char *subject_of(const char *option) { return g_strndup(option, strcspn(option, "=") + 1); }

/* A bare number was in the unit that its resource had then, which an edited model may change. */
static const char *with_unit(const Amendment *amendment, const char *setting) {
    const char *value = strchrnul(setting, '=');
    g_autofree char *path = g_strstrip(g_strndup(setting, value - setting));
    uint32_t id = amendment->request->model && *value ? model_find_resource(amendment->old, path) : NO_ID;
    const Resource *resource = id == NO_ID ? NULL : &amendment->old->plan.resources[id];
    char *end = NULL;
    if (resource && g_str_equal(resource->path, path) && *resource->type->unit &&
        !g_ascii_isdigit(*resource->type->unit))
        g_ascii_strtod(value + 1, &end);
    if (end && end != value + 1 && !*end)
        return arena_printf(amendment->arena, "%s %s", setting, resource->type->unit);
    return arena_string(amendment->arena, setting);
}

static void inherit(Amendment *amendment, const char *const *texts, char *const *news, bool is_choice) {
    g_autoptr(GHashTable) replaced = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; news && *news; news++)
        g_hash_table_add(replaced, subject_of(*news));
    for (; texts && *texts; texts++) {
        g_autofree char *subject = subject_of(*texts);
        Heirloom heirloom = {is_choice ? arena_string(amendment->arena, *texts) : with_unit(amendment, *texts),
                             is_choice, true};
        if (!g_hash_table_contains(replaced, subject))
            g_array_append_val(amendment->heirlooms, heirloom);
    }
}

static const char *const *join(const Amendment *amendment, char **news, bool of_choices) {
    const char **list =
        ARENA_NEW(amendment->arena, const char *, amendment->heirlooms->len + (news ? g_strv_length(news) : 0) + 1);
    size_t count = 0;
    for (guint i = 0; i < amendment->heirlooms->len; i++) {
        Heirloom heirloom = g_array_index(amendment->heirlooms, Heirloom, i);
        if (heirloom.applies && heirloom.is_choice == of_choices)
            list[count++] = heirloom.text;
    }
    for (; news && *news; news++)
        list[count++] = *news;
    return list;
}

static LoadOptions present_options(const Amendment *amendment) {
    LoadOptions options = amendment->options;
    options.settings = join(amendment, amendment->request->settings, false);
    options.choices = join(amendment, amendment->request->choices, true);
    return options;
}

static size_t count_tree_errors(const Amendment *amendment, Archive *archive) {
    LoadOptions options = present_options(amendment);
    g_hash_table_remove_all(options.unplaced = amendment->unplaced);
    Diagnostics *diagnostics = diagnostics_new(archive);
    Model *model = model_load_tree(&options, archive, diagnostics);
    size_t count = diagnostics_error_count(diagnostics);
    g_clear_pointer(&model, model_free);
    diagnostics_free(diagnostics);
    return count;
}

static void set_applying(Amendment *amendment, guint from, guint to, bool applies) {
    for (guint i = from; i < to; i++)
        g_array_index(amendment->heirlooms, Heirloom, i).applies = applies;
}

/* Leaves out each of these that is itself an error, and gives the errors that remain. Each trial is a load, so a long
 * stretch is passed over if it makes no difference. */
static size_t sift_stretch(Amendment *amendment, Archive *archive, guint from, guint to, size_t errors) {
    enum { MOST_TRIED_SINGLY = 16 };
    bool is_single = to - from == 1;
    if (errors == 0)
        return 0;
    if (is_single || to - from > MOST_TRIED_SINGLY) {
        set_applying(amendment, from, to, false);
        size_t without = count_tree_errors(amendment, archive);
        set_applying(amendment, from, to, !is_single || without >= errors);
        if (is_single || without == errors)
            return MIN(errors, without);
    }
    guint middle = from + (to - from) / 2;
    return sift_stretch(amendment, archive, middle, to, sift_stretch(amendment, archive, from, middle, errors));
}

/* Leaves out those that the model has no place for any more. */
static void sift_heirlooms(Amendment *amendment, Archive *archive) {
    guint count = amendment->heirlooms->len;
    size_t errors = count ? count_tree_errors(amendment, archive) : 0;
    if (errors) {
        sift_stretch(amendment, archive, 0, count, errors);
        count_tree_errors(amendment, archive); /* for `unplaced` */
    }
    for (guint i = 0; i < count; i++) {
        Heirloom *heirloom = &g_array_index(amendment->heirlooms, Heirloom, i);
        heirloom->applies &= !g_hash_table_contains(amendment->unplaced, heirloom->text);
    }
}

static void print_heirlooms(const Amendment *amendment, int64_t run) {
    g_autoptr(GString) out = g_string_new(NULL);
    for (guint i = 0; i < amendment->heirlooms->len; i++) {
        Heirloom heirloom = g_array_index(amendment->heirlooms, Heirloom, i);
        g_string_append(out, heirloom.is_choice ? "--choose " : "--set ");
        excerpt_append_text(out, heirloom.text);
        g_string_append_printf(out, " of run %" PRId64 " %s\n", run,
                               heirloom.applies ? "still applies"
                                                : "is dropped: the changed model has no place for it");
    }
    fputs(out->str, stderr);
}

/* If so, an edited model's own seed takes its place; one from the command line stays. */
static bool has_seed_from_file(const Replay *old) { return old->loaded.model->own_seed == old->stored.seed; }

static LoadOptions base_options(const Replay *old, const Request *request, Arena *arena) {
    char **record = g_strdupv(request->record ? request->record : (char **)old->stored.record);
    return (LoadOptions){.file = arena_string(arena, request->model ? request->model : old->stored.file),
                         .record = arena_own(arena, record, (GDestroyNotify)g_strfreev),
                         .has_seed = request->has_seed || !has_seed_from_file(old),
                         .seed = request->has_seed ? request->seed : old->stored.seed,
                         .replicate = old->stored.replicate};
}

Loaded amendment_load(const Replay *old, const Request *request, Arena *arena) {
    Archive *archive = request->model ? archive_new(NULL) : loading_stored_archive(old->store, &old->stored);
    if (!archive)
        return (Loaded){0};
    if (!request->model)
        loading_warn_of_changes(archive, "the new run starts from what was stored, and --model reads afresh");
    g_autoptr(GArray) heirlooms = g_array_new(false, false, sizeof(Heirloom));
    Amendment amendment = {request,
                           old->loaded.model,
                           arena,
                           heirlooms,
                           base_options(old, request, arena),
                           arena_table(arena, NULL, NULL, NULL)};
    inherit(&amendment, old->stored.choices, request->choices, true);
    inherit(&amendment, old->stored.settings, request->settings, false);
    sift_heirlooms(&amendment, archive);
    Loaded loaded = loading_load(old->worker, archive, present_options(&amendment));
    loading_report(&loaded);
    if (loaded.model)
        print_heirlooms(&amendment, old->stored.number);
    return loaded;
}
