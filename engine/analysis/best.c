/* What becomes of the trial that an analysis has found: a run in the store, and a file that a model can include. */
#include <string.h>
#include <unistd.h>

#include "engine/analysis/analysis.h"
#include "engine/session.h"
#include "model/parameters.h"
#include "model/yaml/spell.h"

bool analysis_has_best(const Analysis *analysis) {
    const StoredAnalysis *result = &analysis->result;
    return analysis->kind->is_search && result->status == SITU_OK && (*result->settings || *result->choices);
}

const char *analysis_describe_run(const Analysis *analysis) {
    if (!analysis->kind->is_search)
        return "the model at its own values";
    return analysis->result.status != SITU_OK ? "the design nearest to the limits"
           : analysis->options.front          ? "the front's first design"
                                              : "the best one";
}

static situ_status run_into_store(Analysis *analysis, const EngineHost *host, Model *model, Store *store) {
    StoredAnalysis *result = &analysis->result;
    g_autoptr(GArray) answers = trials_answers(analysis->trials, result->situation, model);
    RunSetup setup = {.model = model,
                      .seed = model->plan.seed,
                      .answers = (const Answer *)(void *)answers->data,
                      .answer_count = answers->len};
    Session *session = session_start_in_store(host, &setup, store);
    if (!session)
        return SITU_FAILED;
    const StoredRun *stored = &session_replay(session)->stored;
    situ_status status = session_advance(session, (Stop){.until = TIME_NEVER, .state = STATE_STOPPED});
    if (status != SITU_INTERRUPTED) {
        if (status != SITU_OK)
            host_warn(host, "run %" G_GINT64_FORMAT ", which goes with the analysis, has %s: %s", stored->number,
                      store_state_name(stored->state), stored->message ? stored->message : "it cannot be kept");
        result->run = stored->number;
        status = store_set_analysis_run(store, result->number, result->run) ? SITU_OK
                                                                            : host_fail_store(host, SITU_FAILED, store);
    }
    session_free(session);
    return status;
}

situ_status analysis_add_run(Analysis *analysis, const EngineHost *host) {
    const StudyOptions *options = &analysis->options.study;
    const StoredAnalysis *result = &analysis->result;
    if (!options->target || options->share.count || result->run)
        return SITU_OK;
    Loaded loaded = trials_load_plain(analysis->trials, host, result->situation, result->settings, analysis->arena);
    if (!loaded.model)
        host_report(host, loaded.diagnostics);
    Store *store = loaded.model ? host_open_store(host, options->target, STORE_WRITE) : NULL;
    situ_status status = store ? run_into_store(analysis, host, loaded.model, store) : SITU_FAILED;
    store_close(store);
    loading_free(&loaded);
    return status;
}

/* Of two pairs with one left side, the later counts. */
static void append_pairs(GString *text, const char *key, const GPtrArray *pairs) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = pairs->len; i-- > 0;) {
        g_auto(GStrv) sides = g_strsplit(pairs->pdata[i], "=", 2);
        if (!sides[0] || !sides[1] || !g_hash_table_add(seen, g_strdup(g_strstrip(sides[0]))))
            continue;
        g_autoptr(GString) line = g_string_new("  ");
        spell_text(line, sides[0], 0, false);
        spell_text(g_string_append(line, ": "), g_strstrip(sides[1]), 0, false);
        g_string_prepend(lines, g_string_append_c(line, '\n')->str);
    }
    if (lines->len)
        g_string_append_printf(text, "%s:\n%s", key, lines->str);
}

/* With its unit, so that it stays right if the model's unit changes; unless that would not read back the same. */
static char *with_unit(const Model *model, const char *setting) {
    g_autofree char *path = g_strndup(setting, strcspn(setting, "="));
    uint32_t place = GPOINTER_TO_UINT(g_hash_table_lookup(model->parameter_places, path));
    if (!place)
        return g_strdup(setting);
    g_autofree char *longer = g_strchomp(
        g_strconcat(setting, " ", model->plan.resources[model->parameters[place - 1].resource].type->unit, NULL));
    g_autofree double *bare = g_new(double, model->parameter_count), *full = g_new(double, model->parameter_count);
    bool is_same = parameter_read(model, setting, bare) && parameter_read(model, longer, full) &&
                   bare[place - 1] == full[place - 1];
    return g_strdup(is_same ? longer : setting);
}

static bool is_same_file(const char *a, const char *b) {
    g_autofree char *first = g_canonicalize_filename(a, NULL), *second = g_canonicalize_filename(b, NULL);
    return strcmp(first, second) == 0;
}

/* Whether it is there, and holds anything but comments, `set` and `choose`. */
static bool holds_other_work(const char *path) {
    g_autofree char *text = NULL;
    gsize size = 0;
    return g_file_test(path, G_FILE_TEST_EXISTS) &&
           (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, &size, NULL) ||
            strlen(text) != size ||
            g_regex_match_simple("^(?!#|\\s|set:|choose:|$)", text, G_REGEX_MULTILINE | G_REGEX_RAW, 0));
}

situ_status analysis_check_save(const EngineHost *host, const AnalysisKind *kind, const AnalysisOptions *options,
                                const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (!kind->is_search || options->front)
        return host_fail(host, SITU_BAD_INPUT, "only one best design can be saved, and %s finds none",
                         options->front ? "a front" : kind->name);
    if (holds_other_work(path) || (options->study.store && is_same_file(path, options->study.store)))
        return host_fail(host, SITU_BAD_INPUT, "saving would replace '%s', which is no saved result; name another file",
                         path);
    return access(folder, W_OK) == 0 ? SITU_OK : host_fail(host, SITU_BAD_INPUT, "cannot write '%s'", path);
}

/* If the model includes the file, the result rests on its entries. Those that the search has left alone must stay. */
static void keep_entries(const Model *model, const char *key, const char *path, GPtrArray *pairs) {
    const Node *map = node_get(model->tree.root, key);
    for (uint32_t i = 0; map && i < node_key_count(map); i++)
        if (map->items[i]->text && is_same_file(map->keys[i]->where.file, path))
            g_ptr_array_add(pairs, g_strconcat(map->keys[i]->text, "=", map->items[i]->text, NULL));
}

static void warn_of_overriding(const Analysis *analysis, const EngineHost *host, const char *path) {
    const Node *set = node_get(trials_space(analysis->trials)->model->tree.root, "set");
    for (const char *const *found = analysis->result.settings; set && *found; found++) {
        g_autofree char *name = g_strndup(*found, strcspn(*found, "="));
        const Node *key = node_key(set, name);
        if (key && is_same_file(key->where.file, analysis->options.study.model))
            host_warn(host,
                      "%s has '%s' under its own 'set', which overrides %s if it includes that; take it out there",
                      key->where.file, name, path);
    }
}

situ_status analysis_save(const Analysis *analysis, const EngineHost *host, const char *path) {
    const StoredAnalysis *result = &analysis->result;
    if (!analysis_has_best(analysis))
        return host_fail(host, SITU_FAILED, "'%s' is not written, since %s", path,
                         result->status != SITU_OK ? "no design is within the limits"
                                                   : "there are no best values to save");
    g_autoptr(GPtrArray) settings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);
    keep_entries(trials_space(analysis->trials)->model, "set", path, settings);
    keep_entries(trials_space(analysis->trials)->model, "choose", path, choices);
    warn_of_overriding(analysis, host, path);
    const Model *model = trials_situation_model(analysis->trials, result->situation);
    for (const char *const *given = trials_given_settings(analysis->trials, result->situation); given && *given;
         given++)
        g_ptr_array_add(settings, g_strdup(*given));
    for (const char *const *found = result->settings; *found; found++)
        g_ptr_array_add(settings, model ? with_unit(model, *found) : g_strdup(*found));
    for (const char *const *found = result->choices; *found; found++)
        g_ptr_array_add(choices, g_strdup(*found));
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_append_printf(text, "# Found by 'situ %s'. A model takes these by naming this file under 'include'.\n",
                           result->command);
    append_pairs(text, "set", settings);
    append_pairs(text, "choose", choices);
    g_autoptr(GError) error = NULL;
    return g_file_set_contents(path, text->str, (gssize)text->len, &error)
               ? SITU_OK
               : host_fail(host, SITU_FAILED, "cannot write '%s': %s", path, error->message);
}
