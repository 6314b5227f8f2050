#include "expert/rule_set.h"

#include "expert/check/lint_bounds.h"
#include "expert/check/syntax_hints.h"
#include "expert/direct/direct.h"
#include "expert/goals.h"
#include "expert/order.h"
#include "expert/turns.h"

/* With this many engines at work, a missing producer is no longer started in place: it might need one more. */
enum { MOST_NESTED = 8 };
/* CLIPS compares each new construct with all before it. */
enum { MOST_CONSTRUCTS = 2000 };
/* A rule that only bounds fires after all others, so that it sees what they have concluded. */
enum { BELOW_ALL_SALIENCES = 30000 };

struct EngineStack {
    const RuleSet *set;
    /* Attempts nest, so each depth has its own. One of CLIPS is NULL until it is needed. */
    GPtrArray *engines, *direct_engines;
    guint busy;
    Engine *questioned; /* holds the report of the last attempt with a question; or NULL */
};

struct RuleSet {
    Arena *arena;
    Archive *archive;
    Diagnostics *diagnostics;
    Outline *outline;
    EngineStack *own;
    Effects *effects;
    Waits *waits;
    int *saliences; /* as the rules declare them */
    Location *places;
    GHashTable *leading; /* from the names of outputs */
};

static void read_file(RuleSet *set, Archive *archive, RuleFile file) {
    g_autofree char *why = NULL;
    GBytes *bytes = archive_read_code(archive, file.path, SECRETS_IN_RULES, FORM_MOST_BYTES, &why);
    if (!bytes) {
        diagnostics_error(set->diagnostics, file.named, "cannot read the rules '%s': %s", file.path, why);
        return;
    }
    size_t length = 0;
    const char *text = g_bytes_get_data(bytes, &length);
    const Form *forms =
        form_read_all(set->arena, set->diagnostics, length ? text : "", length, (Location){file.path, 1, 1});
    if (forms)
        outline_add(set->outline, set->diagnostics, forms);
}

static void free_engine(gpointer engine) {
    if (engine)
        engine_free(engine);
}

static EngineStack *empty_stack(const RuleSet *set) {
    EngineStack *stack = g_new(EngineStack, 1);
    *stack = (EngineStack){set, g_ptr_array_new_with_free_func(free_engine),
                           g_ptr_array_new_with_free_func((GDestroyNotify)direct_engine_free), .busy = 0};
    return stack;
}

static bool add_engine(EngineStack *stack, Diagnostics *diagnostics) {
    Engine *engine = engine_new(stack->set->outline, diagnostics);
    if (engine)
        g_ptr_array_add(stack->engines, engine);
    return engine != NULL;
}

static bool is_within_limit(const RuleSet *set) {
    const GPtrArray *constructs = set->outline->constructs;
    return constructs->len <= MOST_CONSTRUCTS ||
           diagnostics_error(set->diagnostics, ((const Form *)constructs->pdata[MOST_CONSTRUCTS])->where,
                             "a rule set may hold %d rules and other definitions, and this one has %u", MOST_CONSTRUCTS,
                             constructs->len);
}

static RuleSet *survey(RuleSet *set) {
    set->saliences = ARENA_NEW(set->arena, int, set->outline->rules->len + 1);
    int *saliences = ARENA_NEW(set->arena, int, set->outline->rules->len + 1);
    set->effects = effects_new(set->arena, set->outline);
    for (guint i = 0; i < set->outline->rules->len; i++) {
        set->saliences[i] = engine_salience(set->own->engines->pdata[0], i);
        saliences[i] = set->saliences[i] - (effects_only_bounds(set->effects, i) ? BELOW_ALL_SALIENCES : 0);
    }
    set->leading = arena_table(set->arena, g_str_hash, g_str_equal, g_free);
    set->places = ARENA_NEW(set->arena, Location, set->outline->rules->len + 1);
    for (guint i = 0; i < set->outline->rules->len; i++)
        set->places[i] = ((const Form *)set->outline->rules->pdata[i])->where;
    set->waits = order_find_waits(set->arena, set->effects, saliences);
    return set;
}

RuleSet *rule_set_load(Archive *archive, Diagnostics *diagnostics, const RuleFile *files, size_t count) {
    size_t errors = diagnostics_error_count(diagnostics);
    RuleSet *set = g_new(RuleSet, 1);
    *set = (RuleSet){arena_new(), archive, diagnostics, outline_new(), .own = empty_stack(set)};
    for (size_t i = 0; i < count; i++)
        read_file(set, archive, files[i]);
    syntax_hints_check(set->outline, diagnostics);
    turns_survey(set->outline);
    if (is_within_limit(set) && add_engine(set->own, diagnostics) && diagnostics_error_count(diagnostics) == errors)
        return survey(set);
    rule_set_free(set);
    return NULL;
}

void rule_set_free(RuleSet *set) {
    engine_stack_free(set->own);
    outline_free(set->outline);
    arena_free(set->arena);
    g_free(set);
}

const Outline *rule_set_outline(const RuleSet *set) { return set->outline; }

const Location *rule_set_places(const RuleSet *set) { return set->places; }

Effects *rule_set_effects(const RuleSet *set) { return set->effects; }

static const uint32_t *find_relations(RuleSet *set, const Port *ports, uint32_t count) {
    uint32_t *relations = ARENA_NEW(set->arena, uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const Form *template = g_hash_table_lookup(set->outline->templates, port_stem(&ports[i]));
        if (template)
            diagnostics_error(set->diagnostics, template->where,
                              "'%s' is an input or output, so it is an ordered fact and cannot have a deftemplate",
                              port_stem(&ports[i]));
        relations[i] = outline_relation(set->outline, port_stem(&ports[i]));
    }
    return relations;
}

static void index_elements(RuleSet *set, Wiring *wiring, const Port *ports, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (ports[i].array && !wiring->elements)
            wiring->elements = arena_table(set->arena, g_str_hash, g_str_equal, NULL);
        if (ports[i].array)
            g_hash_table_insert(wiring->elements, (char *)ports[i].name, (Port *)&ports[i]);
    }
}

const bool *rule_set_leading(RuleSet *set, const char *const *outputs) {
    g_autofree char *key = g_strjoinv(" ", (char **)outputs);
    const bool *leading = g_hash_table_lookup(set->leading, key);
    if (!leading)
        g_hash_table_insert(set->leading, g_steal_pointer(&key),
                            (gpointer)(leading = goals_find_leading(set->effects, outputs)));
    return leading;
}

static const bool *find_leading(RuleSet *set, const Wiring *wiring) {
    g_autoptr(GPtrArray) outputs = g_ptr_array_new();
    for (uint32_t i = 0; i < wiring->output_count; i++)
        if (!wiring->outputs[i].optional)
            g_ptr_array_add(outputs, (gpointer)port_stem(&wiring->outputs[i]));
    g_ptr_array_add(outputs, NULL);
    return rule_set_leading(set, (const char *const *)outputs->pdata);
}

bool rule_set_wire(RuleSet *set, Wiring *wiring) {
    size_t errors = diagnostics_error_count(set->diagnostics);
    wiring->input_relations = find_relations(set, wiring->inputs, wiring->input_count);
    wiring->output_relations = find_relations(set, wiring->outputs, wiring->output_count);
    index_elements(set, wiring, wiring->inputs, wiring->input_count);
    index_elements(set, wiring, wiring->outputs, wiring->output_count);
    lint_bounds(set->outline, wiring, set->diagnostics);
    wiring->effects = set->effects;
    wiring->leading = find_leading(set, wiring);
    wiring->order = order_settle(set->waits, wiring);
    return diagnostics_error_count(set->diagnostics) == errors;
}

const DirectRules *rule_set_compile(RuleSet *set, const Wiring *wiring) {
    return direct_compile(set->arena, wiring, set->saliences);
}

EngineStack *engine_stack_new(RuleSet *set) {
    EngineStack *stack = set->own;
    set->own = empty_stack(set);
    return stack;
}

void engine_stack_free(EngineStack *stack) {
    g_ptr_array_unref(stack->engines);
    g_ptr_array_unref(stack->direct_engines);
    g_clear_pointer(&stack->questioned, engine_free);
    g_free(stack);
}

/* Whatever CLIPS has to say of the rules was said when they were first loaded. */
static Engine *load_again(const RuleSet *set) {
    Diagnostics *unheard = diagnostics_new(set->archive);
    Engine *engine = engine_new(set->outline, unheard);
    if (!engine)
        g_error("rules that loaded once did not load again");
    diagnostics_free(unheard);
    return engine;
}

static const RuleReport *question(EngineStack *stack, const RuleAttempt *attempt) {
    Engine *engine = load_again(stack->set);
    const RuleReport *report = engine_question(engine, attempt);
    g_clear_pointer(&stack->questioned, engine_free);
    stack->questioned = engine;
    return report;
}

static const RuleReport *attempt_directly(EngineStack *stack, guint depth, const RuleAttempt *attempt) {
    while (stack->direct_engines->len <= depth)
        g_ptr_array_add(stack->direct_engines, direct_engine_new());
    return direct_attempt(stack->direct_engines->pdata[depth], attempt);
}

static const RuleReport *attempt_in_clips(EngineStack *stack, guint depth, const RuleAttempt *attempt) {
    if (attempt->question)
        return question(stack, attempt);
    if (stack->engines->len <= depth)
        g_ptr_array_set_size(stack->engines, (gint)depth + 1);
    if (!stack->engines->pdata[depth])
        stack->engines->pdata[depth] = load_again(stack->set);
    return engine_attempt(stack->engines->pdata[depth], attempt);
}

const RuleReport *engine_stack_attempt(EngineStack *stack, RuleAttempt *attempt) {
    guint depth = stack->busy++;
    attempt->in_place = stack->busy < MOST_NESTED;
    bool is_heard = attempt->traced || attempt->question;
    const RuleReport *report = attempt->direct && !is_heard ? attempt_directly(stack, depth, attempt) : NULL;
    if (!report)
        report = attempt_in_clips(stack, depth, attempt);
    stack->busy--;
    return report;
}

const RuleReport *rule_set_attempt(RuleSet *set, RuleAttempt *attempt) {
    return engine_stack_attempt(set->own, attempt);
}
