/* Makes an environment, takes away what rules may not use, and loads the constructs one at a time. */
#include "expert/clips/inside.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

#include <clips/modulutl.h>
#include <clips/tmpltutl.h>

#include "expert/clips/sandbox.h"

/* CreateEnvironment() takes Ctrl-C for itself, so the handler is put back. Threads take turns, or one would put back
 * the handler that CLIPS had just set for another. */
static void *create_environment(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    sigset_t interrupt, blocked;
    struct sigaction handler;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    pthread_sigmask(SIG_BLOCK, &interrupt, &blocked);
    pthread_mutex_lock(&lock);
    sigaction(SIGINT, NULL, &handler);
    void *clips = CreateEnvironment();
    sigaction(SIGINT, &handler, NULL);
    pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
    return clips;
}

/* Gives the set of the names that went. */
static GHashTable *withhold_functions(void *clips) {
    GHashTable *withheld = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (struct FunctionDefinition *function = GetFunctionList(clips), *next; function; function = next) {
        next = function->next;
        if (!sandbox_allows(ValueToString(function->callFunctionName))) {
            char *name = g_strdup(ValueToString(function->callFunctionName));
            g_hash_table_add(withheld, name);
            UndefineFunction(clips, name);
        }
    }
    return withheld;
}

static const Form *last_form_before(const Form *form, const char *position) {
    for (uint32_t i = form->count; i-- > 0;)
        if (form->items[i]->source < position && position < form->source + form->length)
            return last_form_before(form->items[i], position);
    return form;
}

static const Form *find_variable(const Form *form, const char *name) {
    if (form->kind == FORM_VARIABLE || form->kind == FORM_SEQUENCE)
        return g_str_equal(strchr(form->text, '?') + 1, name) ? form : NULL;
    const Form *found = NULL;
    for (uint32_t i = 0; i < form->count && !found; i++)
        found = find_variable(form->items[i], name);
    return found;
}

static void gather_variables(const Form *form, const char *except, GPtrArray *names) {
    if (form->kind == FORM_VARIABLE && form->text[1] && !g_str_equal(form->text, except))
        g_ptr_array_add(names, (gpointer)form->text);
    for (uint32_t i = 0; i < form->count; i++)
        gather_variables(form->items[i], except, names);
}

/* CLIPS finds an unbound variable only at the end of its construct, but names it. */
static bool report_unbound(Diagnostics *diagnostics, const Form *construct, const char *message) {
    g_autoptr(GRegex) pattern =
        g_regex_new("^undefined variable (\\S+) referenced|^variable \\?(\\S+) .* before being defined", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, message, 0, &match))
        return false;
    g_autofree char *name = g_match_info_fetch(match, g_match_info_get_match_count(match) - 1);
    const Form *variable = find_variable(construct, name);
    if (!variable)
        return false;
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    gather_variables(construct, variable->text, others);
    diagnostics_error(diagnostics, variable->where, "'%s' has no value here: no earlier pattern or 'bind' gives it one",
                      variable->text);
    diagnostics_suggest(diagnostics, variable->text, (const char *const *)others->pdata, others->len);
    return true;
}

static uint32_t count_groups(const struct joinNode *join) {
    uint32_t count = 0;
    for (; join; join = GetPreviousJoin(join))
        count += join->joinFromTheRight;
    return count;
}

/* Its conditions are the first of a rule that has loaded. */
static struct defrule *load_turn(Engine *engine, const Form *form, uint32_t index) {
    g_autofree char *text = engine_turn_source(engine->outline, index);
    g_autofree char *name = g_strconcat(TURN_PREFIX, outline_name(form), NULL);
    struct defrule *first = EnvBuild(engine->clips, text) ? EnvFindDefrule(engine->clips, name) : NULL;
    for (struct defrule *rule = first; rule; rule = rule->disjunct)
        g_hash_table_insert(engine->rule_indices, rule, GUINT_TO_POINTER(index));
    return first;
}

static bool adopt_rule(Engine *engine, Diagnostics *diagnostics, const Form *form, uint32_t index) {
    struct defrule *first = EnvFindDefrule(engine->clips, form->items[1]->text);
    LoadedRule *loaded = &g_array_index(engine->rules, LoadedRule, index);
    *loaded = (LoadedRule){first, NULL, first->salience};
    for (struct defrule *rule = first; rule; rule = rule->disjunct) {
        g_hash_table_insert(engine->rule_indices, rule, GUINT_TO_POINTER(index));
        if (count_groups(rule->lastJoin) > 1)
            return sandbox_refuse_groups(diagnostics, form);
    }
    return !g_hash_table_contains(engine->outline->turn_rules, form) ||
           (loaded->turn = load_turn(engine, form, index)) ||
           diagnostics_error(diagnostics, form->where,
                             "the conditions before the first call of this rule cannot stand alone");
}

/* Makes an ordered relation known in the current module, as its first pattern or assertion would. */
static void *imply_template(Engine *engine, const char *name) {
    int count = 0;
    void *template = FindImportedConstruct(engine->clips, "deftemplate", NULL, name, &count, TRUE, NULL);
    return template ? template : CreateImpliedDeftemplate(engine->clips, EnvAddSymbol(engine->clips, name), TRUE);
}

/* A fact query can name only the relations that CLIPS has met, which must not depend on the order of loading. */
static void imply_queried_templates(Engine *engine, const Form *form) {
    const Form *members = outline_is_fact_query(form) ? form->items[1] : NULL;
    for (uint32_t m = 0; members && m < members->count; m++)
        for (uint32_t i = 1; i < members->items[m]->count; i++) {
            const char *name = members->items[m]->items[i]->text;
            if (outline_relation(engine->outline, name) != NO_RELATION &&
                !g_hash_table_contains(engine->outline->templates, name))
                imply_template(engine, name);
        }
    for (uint32_t i = 0; i < form->count; i++)
        imply_queried_templates(engine, form->items[i]);
}

static bool load_construct(Engine *engine, Diagnostics *diagnostics, const Form *construct) {
    const Outline *outline = engine->outline;
    void *module = EnvFindDefmodule(engine->clips, outline_module(outline, construct));
    if (module)
        EnvSetCurrentModule(engine->clips, module);
    if (g_str_equal(form_head(construct), "deftemplate") &&
        g_hash_table_lookup(outline->declared, outline_name(construct)) == construct)
        return imply_template(engine, outline_name(construct)) != NULL;
    imply_queried_templates(engine, construct);
    g_autofree char *text = engine_source(outline, construct);
    g_string_truncate(engine->errors, 0);
    g_string_truncate(engine->report.cause, 0);
    engine->report.outcome = OUTCOME_DONE;
    engine->called_host = false;
    SetHaltExecution(engine->clips, FALSE);
    SetEvaluationError(engine->clips, FALSE);
    bool built = EnvBuild(engine->clips, text), is_global = g_str_equal(form_head(construct), "defglobal");
    if (engine->called_host && !is_global)
        return diagnostics_error(diagnostics, construct->where,
                                 "a salience or a slot's default is fixed at load, so it cannot ask the model");
    if (engine->report.cause->len)
        return diagnostics_error(diagnostics, construct->where, "%s", engine->report.cause->str);
    if (built && !engine->errors->len)
        return true;
    if (engine->called_host)
        return diagnostics_error(diagnostics, construct->where,
                                 "this global cannot be worked out at load, when its call has no answer yet; "
                                 "let it hold the call alone, and do the rest in a rule");
    g_autofree char *message = engine_error_text(engine);
    if (!report_unbound(diagnostics, construct, message))
        diagnostics_error(
            diagnostics,
            last_form_before(construct, engine_source_place(outline, construct, engine->error_offset))->where, "%s",
            message);
    return false;
}

static bool load_constructs(Engine *engine, Diagnostics *diagnostics) {
    bool loaded = true;
    g_autoptr(GArray) order = engine_loading_order(engine->outline);
    for (guint i = 0; i < order->len && engine->report.work <= ENGINE_MOST_WORK; i++) {
        const Form *construct = g_array_index(order, RuleUse, i).construct;
        uint32_t rule = g_array_index(order, RuleUse, i).rule;
        bool is_rule = rule != NO_RULE;
        bool sound = !g_hash_table_contains(engine->outline->refused, construct) &&
                     load_construct(engine, diagnostics, construct) &&
                     (!is_rule || adopt_rule(engine, diagnostics, construct, rule));
        if (!sound && !is_rule)
            return false; /* all that use it would fail too */
        loaded &= sound;
    }
    return loaded;
}

static bool refuse_split_relation(const Outline *outline, Diagnostics *diagnostics, const char *name) {
    const Form *last = NULL;
    const GArray *uses[] = {outline->assertions, outline->patterns};
    for (size_t kind = 0; kind < G_N_ELEMENTS(uses); kind++)
        for (guint i = 0; i < uses[kind]->len; i++)
            if (g_str_equal(form_head(g_array_index(uses[kind], RuleUse, i).form), name))
                last = g_array_index(uses[kind], RuleUse, i).form;
    diagnostics_error(diagnostics, last ? last->where : (Location){0},
                      "two modules each have their own facts named '%s', and would not see each other's", name);
    diagnostics_hint(diagnostics, "name it in MAIN first, export it from there and import it");
    return false;
}

static bool find_templates(Engine *engine, Diagnostics *diagnostics) {
    void *clips = engine->clips;
    engine->templates = g_new0(struct deftemplate *, engine->outline->relations->len + 1);
    for (void *module = EnvGetNextDefmodule(clips, NULL); module; module = EnvGetNextDefmodule(clips, module)) {
        EnvSetCurrentModule(clips, module);
        for (void *next = EnvGetNextDeftemplate(clips, NULL); next; next = EnvGetNextDeftemplate(clips, next)) {
            const char *name = EnvGetDeftemplateName(clips, next);
            uint32_t relation = outline_relation(engine->outline, name);
            if (relation != NO_RELATION && engine->templates[relation])
                return refuse_split_relation(engine->outline, diagnostics, name);
            if (relation != NO_RELATION)
                engine->templates[relation] = next;
        }
    }
    for (guint relation = 0; relation < engine->outline->relations->len; relation++)
        if (!engine->templates[relation]) /* only `sql-facts` names it */
            engine->templates[relation] = imply_template(engine, engine->outline->relations->pdata[relation]);
    return true;
}

static Engine *allocate(const Outline *outline) {
    Engine *engine = g_new(Engine, 1);
    *engine = (Engine){
        .clips = create_environment(),
        .outline = outline,
        .rule_indices = g_hash_table_new(NULL, NULL),
        .rules = g_array_set_size(g_array_new(false, true, sizeof(LoadedRule)), outline->rules->len),
        .report = report_new(),
        .errors = g_string_new(NULL),
        .stack_base = (uintptr_t)__builtin_frame_address(0),
        .arguments = g_array_new(false, false, sizeof(Atom)),
        .answer = host_answer_new(),
        .kept = g_ptr_array_new(),
        .matching = NO_RULE,
    };
    SetEnvironmentContext(engine->clips, engine);
    return engine;
}

Engine *engine_new(const Outline *outline, Diagnostics *diagnostics) {
    Engine *engine = allocate(outline);
    g_autoptr(GHashTable) withheld = withhold_functions(engine->clips);
    engine_define_calls(engine);
    engine_define_bounds(engine);
    engine_define_text(engine);
    engine_define_values(engine);
    engine_define_numbers(engine);
    engine_watch_duplicates(engine);
    engine_watch(engine);
    EnvSetIncrementalReset(engine->clips, FALSE);
    EnvSetConserveMemory(engine->clips, TRUE);
    SetPPBufferEnabled(engine->clips, FALSE); /* indenting a deeply nested construct overruns a buffer */
    sandbox_check(outline, withheld, diagnostics);
    if (load_constructs(engine, diagnostics) && find_templates(engine, diagnostics))
        return engine;
    engine_free(engine);
    return NULL;
}

int engine_salience(const Engine *engine, uint32_t rule) {
    return g_array_index(engine->rules, LoadedRule, rule).salience;
}

void engine_free(Engine *engine) {
    engine_forget_duplicates(engine);
    FlushGarbagePartialMatches(engine->clips); /* those of a duplicate that the last firing left */
    DestroyEnvironment(engine->clips);
    g_hash_table_unref(engine->facts);
    g_free(engine->templates);
    g_hash_table_unref(engine->rule_indices);
    g_array_unref(engine->rules);
    report_free(&engine->report);
    g_string_free(engine->errors, true);
    g_array_unref(engine->arguments);
    host_answer_free(&engine->answer);
    g_ptr_array_unref(engine->kept);
    g_free(engine);
}
