#include "engine/resume_options.h"

#include <inttypes.h>
#include <string.h>

#include "base/excerpt.h"
#include "engine/executor_types.h"
#include "engine/takeover/changes.h"
#include "model/formula/array_paths.h"
#include "model/load.h"

/* A `--set` or `--choose` of the old run that the edit does not replace. */
typedef struct {
    const char *text;
    bool is_choice, applies;
} CarriedValue;

typedef struct {
    const ModelEdit *edit;
    const Model *old;
    Arena *arena;
    GArray *carried_over;
    LoadOptions options;
    GHashTable *unplaced; /* the settings that named no resource in the last tree */
} ResumeOptions;

static char *subject_of(const char *option) { return g_strndup(option, strcspn(option, "=") + 1); }

/* A bare number was in the unit that its resource had then, which an edited model may change. */
static const char *with_unit(const ResumeOptions *resume_options, const char *setting) {
    const char *value = strchrnul(setting, '=');
    g_autofree char *path = g_strstrip(g_strndup(setting, value - setting));
    g_autoptr(GArray) ids = resume_options->edit->model && *value ? array_paths_find(resume_options->old, path) : NULL;
    uint32_t id = ids && ids->len ? g_array_index(ids, uint32_t, 0) : NO_ID;
    const Resource *resource = id == NO_ID ? NULL : &resume_options->old->plan.resources[id];
    char *end = NULL;
    if (resource && path_compare_arrays(resource->path, path) == 0 && *resource->type->unit &&
        !g_ascii_isdigit(*resource->type->unit))
        g_ascii_strtod(value + 1, &end);
    if (end && end != value + 1 && !*end)
        return arena_printf(resume_options->arena, "%s %s", setting, resource->type->unit);
    return arena_string(resume_options->arena, setting);
}

static void inherit(ResumeOptions *resume_options, const char *const *texts, char *const *news, bool is_choice) {
    g_autoptr(GHashTable) replaced = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; news && *news; news++)
        g_hash_table_add(replaced, subject_of(*news));
    for (; texts && *texts; texts++) {
        g_autofree char *subject = subject_of(*texts);
        CarriedValue carried = {is_choice ? arena_string(resume_options->arena, *texts)
                                          : with_unit(resume_options, *texts),
                                is_choice, true};
        if (!g_hash_table_contains(replaced, subject))
            g_array_append_val(resume_options->carried_over, carried);
    }
}

static const char *const *join(const ResumeOptions *resume_options, char **news, bool of_choices) {
    const char **list = ARENA_NEW(resume_options->arena, const char *,
                                  resume_options->carried_over->len + (news ? g_strv_length(news) : 0) + 1);
    size_t count = 0;
    for (guint i = 0; i < resume_options->carried_over->len; i++) {
        CarriedValue carried = g_array_index(resume_options->carried_over, CarriedValue, i);
        if (carried.applies && carried.is_choice == of_choices)
            list[count++] = carried.text;
    }
    for (; news && *news; news++)
        list[count++] = arena_string(resume_options->arena, *news);
    return list;
}

static LoadOptions present_options(const ResumeOptions *resume_options) {
    LoadOptions options = resume_options->options;
    options.settings = join(resume_options, resume_options->edit->settings, false);
    options.choices = join(resume_options, resume_options->edit->choices, true);
    return options;
}

static size_t count_tree_errors(const ResumeOptions *resume_options, Archive *archive) {
    LoadOptions options = present_options(resume_options);
    g_hash_table_remove_all(options.unplaced = resume_options->unplaced);
    Diagnostics *diagnostics = diagnostics_new(archive);
    Model *model = model_load_tree(&options, EXECUTOR_TYPES, archive, diagnostics);
    size_t count = diagnostics_error_count(diagnostics);
    g_clear_pointer(&model, model_free);
    diagnostics_free(diagnostics);
    return count;
}

static void set_applying(ResumeOptions *resume_options, guint from, guint to, bool applies) {
    for (guint i = from; i < to; i++)
        g_array_index(resume_options->carried_over, CarriedValue, i).applies = applies;
}

/* Leaves out each of these that is itself an error, and gives the errors that remain. Each trial is a load, so a long
 * stretch is passed over if it makes no difference. */
static size_t sift_stretch(ResumeOptions *resume_options, Archive *archive, guint from, guint to, size_t errors) {
    enum { MOST_TRIED_SINGLY = 16 };
    bool is_single = to - from == 1;
    if (errors == 0)
        return 0;
    if (is_single || to - from > MOST_TRIED_SINGLY) {
        set_applying(resume_options, from, to, false);
        size_t without = count_tree_errors(resume_options, archive);
        set_applying(resume_options, from, to, !is_single || without >= errors);
        if (is_single || without == errors)
            return MIN(errors, without);
    }
    guint middle = from + (to - from) / 2;
    return sift_stretch(resume_options, archive, middle, to,
                        sift_stretch(resume_options, archive, from, middle, errors));
}

/* Leaves out those that the model has no place for any more. */
static void sift_carried_values(ResumeOptions *resume_options, Archive *archive) {
    guint count = resume_options->carried_over->len;
    size_t errors = count ? count_tree_errors(resume_options, archive) : 0;
    if (errors) {
        sift_stretch(resume_options, archive, 0, count, errors);
        count_tree_errors(resume_options, archive); /* for `unplaced` */
    }
    for (guint i = 0; i < count; i++) {
        CarriedValue *carried = &g_array_index(resume_options->carried_over, CarriedValue, i);
        carried->applies &= !g_hash_table_contains(resume_options->unplaced, carried->text);
    }
}

static void report_carried_values(const EngineHost *host, const ResumeOptions *resume_options, int64_t run) {
    for (guint i = 0; i < resume_options->carried_over->len; i++) {
        CarriedValue carried = g_array_index(resume_options->carried_over, CarriedValue, i);
        g_autoptr(GString) out = g_string_new(carried.is_choice ? "--choose " : "--set ");
        excerpt_append_text(out, carried.text);
        host_note(host, "%s of run %" PRId64 " %s", out->str, run,
                  carried.applies ? "still applies" : "is dropped: the changed model has no place for it");
    }
}

/* If so, an edited model's own seed takes its place; one that was given as an option stays. */
static bool has_seed_from_file(const Replay *old) { return old->model->own_seed == old->stored.seed; }

static LoadOptions base_options(const Replay *old, const ModelEdit *edit, Arena *arena) {
    char **record = g_strdupv(edit->record || edit->drops_options ? edit->record : (char **)old->stored.record);
    return (LoadOptions){.file = arena_string(arena, edit->model ? edit->model : old->stored.file),
                         .record = arena_own(arena, record, (GDestroyNotify)g_strfreev),
                         .has_seed = edit->has_seed || !has_seed_from_file(old),
                         .seed = edit->has_seed ? edit->seed : old->stored.seed,
                         .replicate = old->stored.replicate,
                         .only_chooses = edit->choices && !edit->model && !edit->settings && !edit->has_seed &&
                                         !edit->drops_options};
}

/* Constants are folded into lags and rates, so what has changed is known only from a first load. */
static Loaded load_knowing_changes(const Replay *old, Archive *archive, LoadOptions options, Arena *arena) {
    Loaded loaded = loading_load(old->host, archive, options);
    if (!loaded.model || old->stored.reached == old->plan->start)
        return loaded;
    bool bear_on_plan;
    Model *from = replay_structure_at(old, old->model, old->stored.reached),
          *to = replay_structure_at(old, loaded.model, old->stored.reached);
    if (!from || !to) {
        g_clear_pointer(&loaded.model, model_free);
        return loaded;
    }
    options.changed =
        changes_list_paths(from, to, options.only_chooses ? TIME_NONE : old->stored.reached, arena, &bear_on_plan);
    loaded.model->options.changed = options.changed;
    if (!bear_on_plan)
        return loaded;
    loaded.archive = NULL;
    loading_free(&loaded);
    return loading_load(old->host, archive, options);
}

Loaded resume_options_load(const Replay *old, const ModelEdit *edit, Arena *arena) {
    Archive *archive = edit->archive ? edit->archive
                       : edit->model ? archive_new(NULL)
                                     : loading_stored_archive(old->host, old->store, &old->stored);
    if (!archive)
        return (Loaded){0};
    if (!edit->model) {
        loading_warn_of_changes(old->host, archive,
                                "the new run starts from what was stored, and --model reads afresh");
        archive_recover_files(archive);
    }
    g_autoptr(GArray) carried_over = g_array_new(false, false, sizeof(CarriedValue));
    ResumeOptions resume_options = {
        edit, old->model, arena, carried_over, base_options(old, edit, arena), arena_table(arena, NULL, NULL, NULL)};
    if (!edit->drops_options) {
        inherit(&resume_options, old->stored.choices, edit->choices, true);
        inherit(&resume_options, old->stored.settings, edit->settings, false);
    }
    sift_carried_values(&resume_options, archive);
    Loaded loaded = load_knowing_changes(old, archive, present_options(&resume_options), arena);
    host_report(old->host, loaded.diagnostics);
    if (loaded.model)
        report_carried_values(old->host, &resume_options, old->stored.number);
    return loaded;
}
