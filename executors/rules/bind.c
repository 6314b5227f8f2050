/* Loads each list of rule files once, and makes one executor for each set of ports that it serves. */
#include "executors/rules/bind.h"

#include <math.h>

#include "db/source/sources.h"
#include "executors/rules/host.h"
#include "executors/rules/map.h"
#include "expert/check/gap_search.h"
#include "expert/check/lint.h"
#include "expert/check/trial_values.h"
#include "expert/goals.h"
#include "model/formula/drafts.h"
#include "model/workspace.h"

enum { MOST_EFFORT_IN_A_MODEL = 5 * SEARCH_MOST_EFFORT };

typedef struct {
    RuleSet *set; /* NULL if it has errors */
    const char *file, *digest;
    bool reads_map, knows_sources;
    const GPtrArray *touching; /* the calls of `neighbours` and `touching`, or NULL */
    RuleFormulas *formulas;
    Host *host;
    GHashTable *executors; /* from a Wiring's ports */
} Loaded;

typedef struct RuleLibrary {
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
    if (!model->rule_library)
        model->rule_library = new_library(model);
    return model->rule_library;
}

static guint hash_ports(gconstpointer key) {
    const Wiring *wiring = key;
    return g_direct_hash(wiring->inputs) * 31 + g_direct_hash(wiring->outputs);
}

static gboolean same_ports(gconstpointer first, gconstpointer second) {
    const Wiring *a = first, *b = second;
    return a->inputs == b->inputs && a->outputs == b->outputs && a->input_count == b->input_count &&
           a->output_count == b->output_count && a->as_written == b->as_written;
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
    loaded->touching = rule_map_find_touching(model, rule_set_outline(loaded->set));
    size_t errors = diagnostics_error_count(model->diagnostics);
    loaded->formulas = rule_formulas_new(model, rule_set_outline(loaded->set));
    loaded->knows_sources = diagnostics_error_count(model->diagnostics) == errors;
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

typedef struct {
    const Loaded *loaded;
    const Binding *binding;
} Site;

static const ValueType *type_of_formula(const void *context, const char *formula) {
    const Site *site = context;
    g_autofree char *why = NULL;
    const Probe *probe =
        rule_formulas_probe(site->loaded->formulas, site->binding->process, formula, site->binding->object, &why);
    return probe ? probe->type : NULL;
}

static bool lacks_flags(const void *context, const char *source) {
    const Site *site = context;
    return site->loaded->knows_sources && sources_dialect(site->binding->model->sources, source) != DIALECT_POSTGRESQL;
}

static RuleExecutor *find_executor(Loaded *loaded, const Binding *binding, bool as_written) {
    Model *model = binding->model;
    Wiring ports = {binding->inputs,       binding->outputs,         binding->input_count,
                    binding->output_count, .zone = model->plan.zone, .as_written = as_written};
    RuleExecutor *rules = g_hash_table_lookup(loaded->executors, &ports);
    if (rules)
        return rules;
    rules = ARENA_NEW(model->arena, RuleExecutor, 1);
    if (!rule_executor_init(rules, loaded->set, ports, loaded->host))
        return NULL;
    rules->executor.digest = loaded->digest;
    g_hash_table_insert(loaded->executors, &rules->wiring, rules);
    if (!as_written)
        lint_rules(rules, (CallTypes){type_of_formula, lacks_flags, &(Site){loaded, binding}}, model->diagnostics);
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
    g_byte_array_append(key, (const guint8 *)&options.allows_gaps, sizeof options.allows_gaps);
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
    options.place.workspace = workspace_take(model);
    library->effort += search_rules(&options, model->diagnostics);
    workspace_give_back(options.place.workspace);
    model_entering(model, NULL);
    return diagnostics_warning_count(model->diagnostics) == warnings;
}

/* The one resource whose values a formula cannot leave, as in `level` and `mean(level, 7d)`; or NULL. */
static const Resource *resource_within(Model *model, const Probe *probe) {
    bool is_plain = probe->reads.count == 1 &&
                    g_regex_match_simple("^\\s*([\\w.]+|(mean|prev|ago)\\(\\s*[\\w.]+\\s*(,[^()]*)?\\))\\s*$",
                                         probe->part.text, 0, 0);
    const Resource *resource = is_plain ? resource_at(model, probe->reads.items[0]) : NULL;
    return resource && g_strcmp0(resource->type->unit, probe->type->unit) == 0 ? resource : NULL;
}

/* At the process's own object, or else at the first at which the formula can be evaluated. */
static void describe_formula(const void *context, const Form *formula, Port *port) {
    const Site *site = context;
    const TreeObjects all = site->binding->model->tree.objects;
    bool is_own = g_str_equal(form_head(formula->parent), "value");
    const Probe *probe = NULL;
    for (uint32_t i = 0; !probe && i <= (is_own ? 0 : all.count); i++) {
        g_autofree char *why = NULL;
        probe = rule_formulas_probe(site->loaded->formulas, site->binding->process, formula->text,
                                    i ? all.items[i - 1] : site->binding->object, &why);
    }
    const Resource *resource = probe && is_own ? resource_within(site->binding->model, probe) : NULL;
    port->type = probe ? probe->type : port->type;
    port->low = resource ? resource->low : port->low;
    port->high = resource ? resource->high : port->high;
}

/* Whether something else can supply each output of an on-demand process that gives way. */
static bool has_successors(const Binding *binding) {
    Model *model = binding->model;
    const StepDraft *draft = model->lowering->step_draft;
    if (job_at(model, binding->process)->process->trigger != TRIGGER_ON_DEMAND)
        return false;
    for (const Target *target = draft->targets; target < draft->targets + draft->target_count; target++) {
        const Resource *resource =
            target->variable && !target->side ? resource_at(model, target->variable->target->id) : NULL;
        if (resource && !target->variable->target->spec->ask && resource->producers.count &&
            resource->producers.items[resource->producers.count - 1] == binding->process)
            return false;
    }
    return true;
}

/* First with the constants as they are, and then with only the thresholds among them fixed. */
static void search(Library *library, const Loaded *loaded, const Binding *binding, const RuleExecutor *rules) {
    Trials trials = {binding->model, loaded->file};
    SearchOptions options = {
        rules,
        binding->constants,
        binding->node->where,
        binding->object->path,
        {.process = binding->process, .object = binding->object->index},
        .allows_gaps = has_successors(binding),
        .formulas = {describe_formula, &(Site){loaded, binding}, binding->model->plan.geometries != NULL},
        .before_trial = enter_trial,
        .context = &trials};
    if (!search_once(library, loaded, binding, options))
        return;
    g_autofree bool *judged = trial_values_find_judged(&rules->wiring);
    g_autofree double *thresholds = g_new(double, binding->input_count + 1);
    for (uint32_t i = 0; i < binding->input_count; i++) {
        thresholds[i] = judged[i] ? NAN : binding->constants[i];
        options.loosened |= judged[i] && !isnan(binding->constants[i]);
    }
    options.constants = thresholds;
    if (options.loosened)
        search_once(library, loaded, binding, options);
}

const Effects *bind_rules_effects(Model *model, const Node *node) {
    const Loaded *loaded = find_loaded(model, library_of(model), node);
    return loaded && loaded->set ? rule_set_effects(loaded->set) : NULL;
}

void bind_rules_find_side_inputs(Model *model, const Node *node, const char *const *outputs, const char *const *inputs,
                                 bool *is_side) {
    const Loaded *loaded = find_loaded(model, library_of(model), node);
    const bool *leading = loaded && loaded->set ? rule_set_leading(loaded->set, outputs) : NULL;
    for (size_t i = 0; leading && inputs[i]; i++)
        is_side[i] = goals_is_side_input(rule_set_effects(loaded->set), leading, inputs[i]);
}

/* Processes with the same ports share an executor, unless one has something of its own to keep in it. */
static RuleExecutor *own_executor(const Binding *binding, RuleExecutor *shared) {
    bool gives_way = job_at(binding->model, binding->process)->process->trigger == TRIGGER_ON_DEMAND;
    if (!gives_way && !binding->side_inputs)
        return shared;
    RuleExecutor *own = arena_copy(binding->model->arena, shared, sizeof *shared);
    own->gives_way = gives_way;
    own->side_inputs = binding->side_inputs;
    return own;
}

Executor *bind_rules(const Binding *binding) {
    Model *model = binding->model;
    Library *library = library_of(model);
    Loaded *loaded = find_loaded(model, library, binding->node);
    if (!loaded || !loaded->set)
        return NULL;
    size_t errors = diagnostics_error_count(model->diagnostics);
    rule_formulas_declare(loaded->formulas, binding);
    bool as_written =
        node_as_written(job_at(model, binding->process)->spec) || node_as_written(model->lowering->step_draft->spec);
    if (!as_written && loaded->touching)
        rule_map_check_touching(binding, loaded->touching);
    RuleExecutor *rules = find_executor(loaded, binding, as_written);
    if (!rules)
        return NULL;
    RuleExecutor *own = own_executor(binding, rules);
    Setting setting = {binding->process, own, NULL};
    if (binding->input_count)
        setting.constants = arena_copy(model->arena, binding->constants, binding->input_count * sizeof(double));
    g_array_append_val(library->settings, setting);
    if (model->options.thorough && diagnostics_error_count(model->diagnostics) == errors)
        search(library, loaded, binding, rules);
    return &own->executor;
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
