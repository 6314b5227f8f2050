/* Loads each list of rule files once, and makes one executor for each set of ports that it serves. */
#include "model/bind_rules.h"

#include <math.h>

#include "expert/landmarks.h"
#include "expert/lint.h"
#include "expert/search.h"
#include "model/rule_host.h"

enum { MOST_EFFORT_IN_A_MODEL = 5 * SEARCH_MOST_EFFORT };

typedef struct {
    RuleSet *set; /* NULL if it has errors */
    const char *file, *digest;
    bool reads_map;
    RuleFormulas *formulas;
    Host *host;
    GHashTable *executors; /* from a Wiring's ports */
} Loaded;

typedef struct {
    GHashTable *by_node, *by_files; /* to Loaded */
    GHashTable *searched;           /* the bytes of an executor's address, its constants and perhaps its object */
    uint64_t effort;                /* of the searches so far */
    GArray *settings;
} Library;

typedef struct {
    uint32_t process;
    const RuleExecutor *rules;
    const double *constants;
} Setting;

typedef struct {
    const Model *model;
    const char *file;
} Trials;

static void *new_library(Model *model) {
    Library *library = ARENA_NEW(model->arena, Library, 1);
    library->by_node = arena_table(model->arena, NULL, NULL, NULL);
    library->by_files = arena_table(model->arena, g_str_hash, g_str_equal, g_free);
    library->searched = arena_table(model->arena, g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref);
    library->settings = arena_array(model->arena, sizeof(Setting));
    return library;
}

static Library *library_of(Model *model) {
    static const char key;
    return model_part(model, &key, new_library, NULL);
}

static guint hash_ports(gconstpointer key) {
    const Wiring *wiring = key;
    return g_direct_hash(wiring->inputs) * 31 + g_direct_hash(wiring->outputs);
}

static gboolean same_ports(gconstpointer first, gconstpointer second) {
    const Wiring *a = first, *b = second;
    return a->inputs == b->inputs && a->outputs == b->outputs && a->input_count == b->input_count &&
           a->output_count == b->output_count;
}

static bool list_files(Model *model, const Node *node, GArray *files) {
    uint32_t count = node->kind == NODE_LIST ? node->count : 1;
    if (!count)
        return diagnostics_error(model->diagnostics, node->where, "'rules' names no file");
    for (uint32_t i = 0; i < count; i++) {
        const Node *item = node->kind == NODE_LIST ? node->items[i] : node;
        const char *name = node_text(model->diagnostics, item, "a rule file");
        if (!name)
            return false;
        RuleFile file = {archive_resolve(model->archive, item->where.file, name), item->where};
        g_array_append_val(files, file);
    }
    return true;
}

static const char *digest_of(Model *model, const GArray *files) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; i < files->len; i++) {
        GBytes *bytes = archive_peek(model->archive, g_array_index(files, RuleFile, i).path);
        g_checksum_update(checksum, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    }
    return arena_string(model->arena, g_checksum_get_string(checksum));
}

static Loaded *load(Model *model, const GArray *files) {
    Loaded *loaded = ARENA_NEW(model->arena, Loaded, 1);
    loaded->file = g_array_index(files, RuleFile, 0).path;
    model_entering(model, loaded->file);
    loaded->set = rule_set_load(model->archive, model->diagnostics, &g_array_index(files, RuleFile, 0), files->len);
    model_entering(model, NULL);
    if (!loaded->set)
        return loaded;
    arena_own(model->arena, loaded->set, (GDestroyNotify)rule_set_free);
    loaded->digest = digest_of(model, files);
    loaded->reads_map = search_reads_map(rule_set_outline(loaded->set));
    loaded->formulas = rule_formulas_new(model, rule_set_outline(loaded->set));
    loaded->host = rule_host_new(model, loaded->formulas);
    loaded->executors = arena_table(model->arena, hash_ports, same_ports, NULL);
    return loaded;
}

static Loaded *find_loaded(Model *model, Library *library, const Node *node) {
    Loaded *loaded = g_hash_table_lookup(library->by_node, node);
    if (loaded)
        return loaded;
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(RuleFile));
    if (!list_files(model, node, files))
        return NULL;
    g_autoptr(GString) key = g_string_new(NULL);
    for (guint i = 0; i < files->len; i++)
        g_string_append_printf(key, "%s\n", g_array_index(files, RuleFile, i).path);
    loaded = g_hash_table_lookup(library->by_files, key->str);
    if (!loaded) {
        loaded = load(model, files);
        g_hash_table_insert(library->by_files, g_strdup(key->str), loaded);
    }
    g_hash_table_insert(library->by_node, (gpointer)node, loaded);
    return loaded;
}

static RuleExecutor *find_executor(Loaded *loaded, const Binding *binding) {
    Model *model = binding->model;
    Wiring ports = {binding->inputs, binding->outputs, binding->input_count, binding->output_count,
                    .zone = model->plan.zone};
    RuleExecutor *rules = g_hash_table_lookup(loaded->executors, &ports);
    if (rules)
        return rules;
    rules = ARENA_NEW(model->arena, RuleExecutor, 1);
    if (!rule_executor_init(rules, loaded->set, ports, loaded->host))
        return NULL;
    rules->executor.digest = loaded->digest;
    g_hash_table_insert(loaded->executors, &rules->wiring, rules);
    lint_rules(rules, model->diagnostics);
    return rules;
}

static void enter_trial(void *context) {
    const Trials *trials = context;
    model_entering(trials->model, trials->file);
}

/* Gives whether it searched and found nothing. */
static bool search_once(Library *library, const Loaded *loaded, const Binding *binding, SearchOptions options) {
    GByteArray *key = g_byte_array_append(g_byte_array_new(), (const guint8 *)&options.rules, sizeof(void *));
    g_byte_array_append(key, (const guint8 *)options.constants, binding->input_count * sizeof(double));
    if (loaded->reads_map)
        g_byte_array_append(key, (const guint8 *)&options.place.object, sizeof options.place.object);
    if (!g_hash_table_add(library->searched, g_byte_array_free_to_bytes(key)))
        return false;
    Model *model = binding->model;
    if (library->effort >= MOST_EFFORT_IN_A_MODEL) {
        diagnostics_note(model->diagnostics, binding->node->where,
                         "gaps and conflicts were left unexamined here: the model's budget of trials is spent");
        return false;
    }
    size_t warnings = diagnostics_warning_count(model->diagnostics);
    library->effort += search_rules(&options, model->diagnostics);
    model_entering(model, NULL);
    return diagnostics_warning_count(model->diagnostics) == warnings;
}

/* First with the constants as they are, and then with only the thresholds among them fixed. */
static void search(Library *library, const Loaded *loaded, const Binding *binding, const RuleExecutor *rules) {
    Trials trials = {binding->model, loaded->file};
    SearchOptions options = {rules,
                             binding->constants,
                             binding->node->where,
                             binding->object->path,
                             {.process = binding->process, .object = binding->object->index},
                             .before_trial = enter_trial,
                             .context = &trials};
    if (!search_once(library, loaded, binding, options))
        return;
    g_autofree bool *judged = landmarks_find_judged(rule_set_outline(loaded->set), &rules->wiring);
    g_autofree double *thresholds = g_new(double, binding->input_count + 1);
    for (uint32_t i = 0; i < binding->input_count; i++) {
        thresholds[i] = judged[i] ? NAN : binding->constants[i];
        options.loosened |= judged[i] && !isnan(binding->constants[i]);
    }
    options.constants = thresholds;
    if (options.loosened)
        search_once(library, loaded, binding, options);
}

Executor *bind_rules(const Binding *binding) {
    Model *model = binding->model;
    Library *library = library_of(model);
    Loaded *loaded = find_loaded(model, library, binding->node);
    if (!loaded || !loaded->set)
        return NULL;
    size_t errors = diagnostics_error_count(model->diagnostics);
    rule_formulas_declare(loaded->formulas, binding);
    RuleExecutor *rules = find_executor(loaded, binding);
    if (!rules)
        return NULL;
    Setting setting = {binding->process, rules, NULL};
    if (binding->input_count)
        setting.constants = arena_copy(model->arena, binding->constants, binding->input_count * sizeof(double));
    g_array_append_val(library->settings, setting);
    if (model->options.thorough && diagnostics_error_count(model->diagnostics) == errors)
        search(library, loaded, binding, rules);
    return &rules->executor;
}

const double *bind_rules_constants(Model *model, uint32_t process, const RuleExecutor *rules) {
    const GArray *settings = library_of(model)->settings;
    for (guint i = 0; i < settings->len; i++) {
        const Setting *setting = &g_array_index(settings, Setting, i);
        if (setting->process == process && setting->rules == rules)
            return setting->constants;
    }
    return NULL;
}
