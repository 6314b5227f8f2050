/* One attempt: reset, assert the inputs and run, within the budgets. */
#include "expert/clips/inside.h"

#include <limits.h>
#include <math.h>
#include <string.h>

/* Calls with deeply nested bodies reach this before ENGINE_MOST_DEPTH. */
enum { MOST_STACK = 768 << 10 };
enum { ITEMS_IN_A_STEP = 32, MOST_RESETS = 3 };
/* CLIPS retracts the facts at priority 60 and evaluates the globals at 50. */
enum { PRIORITY_AFTER_RETRACTING = 55 };

static void count_work(void *clips) {
    if (FactData(clips)->NumberOfFacts > ENGINE_MOST_FACTS)
        engine_fail(engine_of(clips), "it passed the limit of %d facts; is there an endless loop?", ENGINE_MOST_FACTS);
    engine_spend(engine_of(clips), 1);
}

/* An infinity is one step from NaN, with which every comparison of CLIPS is true. */
static double check_finite(void *clips, double number) {
    if (!isfinite(number))
        engine_fail(engine_of(clips), "its arithmetic has no finite result");
    return number;
}

static double call_for_float(void *clips) {
    AnyFunction original = *(const AnyFunction *)GetEnvironmentFunctionContext(clips);
    return check_finite(clips, ((double (*)(void *))original)(clips));
}

/* A loop that keeps lengthening a list or a text would take hours to spend its budget, if length were not counted. */
static void call_for_value(void *clips, DATA_OBJECT *result) {
    AnyFunction original = *(const AnyFunction *)GetEnvironmentFunctionContext(clips);
    ((void (*)(void *, DATA_OBJECT *))original)(clips, result);
    if (result->type == FLOAT)
        check_finite(clips, DOPToDouble(result));
    else if (result->type == INTEGER && (DOPToLong(result) == LLONG_MAX || DOPToLong(result) == LLONG_MIN))
        engine_fail(engine_of(clips), "it read a whole number that is too large; write it with a decimal point");
    else if (result->type == MULTIFIELD)
        engine_spend(engine_of(clips), GetpDOLength(result) / ITEMS_IN_A_STEP);
    else if (result->type == STRING || result->type == SYMBOL)
        engine_spend(engine_of(clips), strlen(DOPToString(result)) / ITEMS_IN_A_STEP);
}

static void watch_results(Engine *engine) {
    static const char *const names[WRAPPED_COUNT] = {"create$", "insert$", "replace$", "str-cat", "sym-cat",        "/",
                                                     "**",      "exp",     "sinh",     "cosh",    "string-to-field"};
    for (size_t i = 0; i < WRAPPED_COUNT; i++) {
        struct FunctionDefinition *function = FindFunction(engine->clips, names[i]);
        AnyFunction wrapper =
            function->returnValueType == 'd' ? (AnyFunction)call_for_float : (AnyFunction)call_for_value;
        engine->wrapped[i] = (AnyFunction)function->functionPointer;
        function->context = &engine->wrapped[i];
        function->functionPointer = (int (*)(void))wrapper;
    }
}

static intBool call_within_depth(Engine *engine, Evaluator evaluate, void *callee, DATA_OBJECT *result) {
    if (engine->depth >= ENGINE_MOST_DEPTH)
        engine_fail(engine, "it passed the limit of %d nested calls; is there an endless recursion?",
                    ENGINE_MOST_DEPTH);
    else if (engine->stack_base - (uintptr_t)__builtin_frame_address(0) > MOST_STACK)
        engine_fail(engine, "its nested calls passed the limit of %d KB; is there an endless recursion?",
                    MOST_STACK >> 10);
    if (engine_stopped(engine)) {
        *result = (DATA_OBJECT){.type = SYMBOL, .value = EnvFalseSymbol(engine->clips)};
        return FALSE;
    }
    engine->depth++;
    intBool truth = evaluate(engine->clips, callee, result);
    engine->depth--;
    return truth;
}

static intBool call_function(void *clips, void *callee, DATA_OBJECT *result) {
    return call_within_depth(engine_of(clips), engine_of(clips)->call_function, callee, result);
}

static intBool call_generic(void *clips, void *callee, DATA_OBJECT *result) {
    return call_within_depth(engine_of(clips), engine_of(clips)->call_generic, callee, result);
}

static void remark_match(Engine *engine, const struct partialMatch *basis) {
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < basis->bcount; i++) {
        const struct alphaMatch *match = (basis->binds + i)->gm.theMatch;
        struct fact *fact = match ? (struct fact *)match->matchingItem : NULL;
        if (!fact || g_str_has_prefix(ValueToString(fact->whichDeftemplate->header.name), TURN_PREFIX))
            continue;
        if (text->len)
            g_string_append_c(text, '\n');
        engine_append_fact(engine, text, fact);
    }
    engine_remark(engine, NOTE_MATCH, g_string_free(text, false));
}

static void remark_conclusions(Engine *engine) {
    long long first = g_array_index(engine->report.firings, Firing, engine->report.firings->len - 1).first_fact;
    struct fact *fact = NULL;
    for (struct fact *last = FactData(engine->clips)->LastFact; last && last->factIndex >= first;
         last = last->previousFact)
        fact = last;
    GString *text = g_string_new(NULL);
    for (; fact; fact = fact->nextFact)
        engine_append_fact(engine, g_string_append(text, text->len ? "\n" : ""), fact);
    engine_remark(engine, NOTE_CONCLUDED, g_string_free(text, false));
    engine->is_traced_firing = false;
}

static void before_firing(void *clips, void *entry) {
    Engine *engine = engine_of(clips);
    const struct activation *activation = entry;
    Firing firing = {GPOINTER_TO_UINT(g_hash_table_lookup(engine->rule_indices, activation->theRule)),
                     FactData(clips)->NextFactIndex};
    const struct defrule *turn = g_array_index(engine->rules, LoadedRule, firing.rule).turn;
    if (turn && turn->header.name == activation->theRule->header.name)
        return;
    g_array_append_val(engine->report.firings, firing);
    engine->is_traced_firing = engine->attempt->traced;
    if (engine->attempt->traced)
        remark_match(engine, activation->basis);
    if (engine->report.firings->len > ENGINE_MOST_FIRINGS)
        engine_fail(engine, "it passed the limit of %d firings; do the rules fire each other without end?",
                    ENGINE_MOST_FIRINGS);
}

/* Only the first on each agenda can fire next. */
static void drop_muted(Engine *engine) {
    void *clips = engine->clips;
    for (void *module = EnvGetNextDefmodule(clips, NULL); module; module = EnvGetNextDefmodule(clips, module))
        for (struct activation *first;
             (first = GetDefruleModuleItem(clips, module)->agenda) &&
             engine->attempt->muted[GPOINTER_TO_UINT(g_hash_table_lookup(engine->rule_indices, first->theRule))];)
            EnvDeleteActivation(clips, first);
}

static void after_firing(void *clips) {
    Engine *engine = engine_of(clips);
    if (engine->pending.length)
        engine_assert_pending(engine);
    if (engine_stopped(engine))
        SetHaltExecution(clips, TRUE);
    else
        engine_drop_duplicates(engine);
    if (engine->is_traced_firing)
        remark_conclusions(engine);
    if (engine->attempt->muted)
        drop_muted(engine);
}

/* Forgets all that an earlier attempt, or the retraction of its facts, has left. */
static void start_afresh(Engine *engine, EnginePhase phase) {
    engine->phase = phase;
    engine->symbols_made = 0;
    memset(engine->calls_made, 0, sizeof engine->calls_made);
    report_reset(&engine->report);
    if (engine->errors->len)
        g_string_truncate(engine->errors, 0);
    EvaluationData(engine->clips)->HaltExecution = FALSE;
    EvaluationData(engine->clips)->EvaluationError = FALSE;
}

static void go_live(void *clips) { start_afresh(engine_of(clips), PHASE_LIVE); }

void engine_watch(Engine *engine) {
    void *clips = engine->clips;
    struct entityRecord **primitives = EvaluationData(clips)->PrimitivesArray;
    engine->call_function = primitives[PCALL]->evaluateFunction;
    engine->call_generic = primitives[GCALL]->evaluateFunction;
    primitives[PCALL]->evaluateFunction = call_function;
    primitives[GCALL]->evaluateFunction = call_generic;
    watch_results(engine);
    EnvAddPeriodicFunction(clips, "situ", count_work, 0);
    EnvAddBeforeRunFunction(clips, "situ", before_firing, 0);
    EnvAddRunFunction(clips, "situ", after_firing, 0);
    EnvAddResetFunction(clips, "situ", go_live, PRIORITY_AFTER_RETRACTING);
    /* Rules have no objects of CLIPS's own, so no time need go on those. */
    EnvRemoveResetFunction(clips, "instances");
    EnvRemoveResetFunction(clips, "definstances");
    RemoveCleanupFunction(clips, "instances");
}

static void assert_inputs(Engine *engine) {
    const Wiring *wiring = engine->attempt->wiring;
    for (uint32_t i = 0; i < wiring->input_count && !engine_stopped(engine); i++) {
        if (wiring->input_relations[i] == NO_RELATION || isnan(engine->attempt->in[i]))
            continue;
        char date[TIME_TEXT_SIZE];
        const Port *port = &wiring->inputs[i];
        struct field fields[PORT_MOST_KEYS + 1];
        size_t count = 0;
        for (; port->keys && port->keys[count]; count++)
            fields[count] = engine_field(engine, atom_symbol(port->keys[count]));
        fields[count] = engine_field(engine, atom_of_value(port->type, engine->attempt->in[i], date));
        engine_assert(engine, engine->templates[wiring->input_relations[i]], fields, count + 1);
    }
}

/* After an error on a left side CLIPS names the rule only in its message. */
static uint32_t failed_rule(const Engine *engine) {
    g_autoptr(GRegex) pattern =
        g_regex_new("Of pattern #\\d+ in rule(?:\\(s\\):)?\\s+(?:" TURN_PREFIX ")?(\\S+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(pattern, engine->errors->str, 0, &match)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        guint rule = 0;
        if (g_ptr_array_find(engine->outline->rules, g_hash_table_lookup(engine->outline->rules_by_name, name), &rule))
            return rule;
    }
    const GArray *firings = engine->report.firings;
    return firings->len ? g_array_index(firings, Firing, firings->len - 1).rule : NO_RULE;
}

static void explain_stop(Engine *engine) {
    RuleReport *report = &engine->report;
    if (report->outcome == OUTCOME_DONE) {
        g_autofree char *text = engine_error_text(engine);
        g_string_assign(report->cause, text);
        report->outcome = OUTCOME_FAIL;
    }
    if (report->outcome == OUTCOME_FAIL && report->rule == NO_RULE)
        report->rule = failed_rule(engine);
}

/* Each rule gets a salience of its own, so CLIPS's agenda keeps the order at no further cost. */
static void follow_order(Engine *engine, const FiringOrder *order) {
    engine->order = order;
    for (guint i = 0; i < engine->rules->len; i++) {
        for (struct defrule *rule = g_array_index(engine->rules, LoadedRule, i).first; rule; rule = rule->disjunct)
            rule->salience = -(int)order->places[i];
        for (struct defrule *rule = g_array_index(engine->rules, LoadedRule, i).turn; rule; rule = rule->disjunct)
            rule->salience = -(int)order->places[i];
    }
}

/* Rules that only bound fire last, but `halt` must not let an output escape its bounds. */
static void bound_after_halt(Engine *engine) {
    void *clips = engine->clips;
    bool waiting = false;
    for (void *module = EnvGetNextDefmodule(clips, NULL); module; module = EnvGetNextDefmodule(clips, module)) {
        for (struct activation *entry = GetDefruleModuleItem(clips, module)->agenda, *next; entry; entry = next) {
            next = entry->next;
            uint32_t rule = GPOINTER_TO_UINT(g_hash_table_lookup(engine->rule_indices, entry->theRule));
            if (effects_only_bounds(engine->attempt->wiring->effects, rule))
                waiting = true;
            else
                EnvDeleteActivation(clips, entry);
        }
    }
    if (waiting)
        EnvRun(clips, -1);
}

/* Retracting the last attempt's facts may let a test run that a `not` had guarded. CLIPS breaks a reset off at such an
 * error, which is no concern of this attempt. */
static void reset(Engine *engine) {
    engine_forget_duplicates(engine);
    engine->phase = PHASE_CLEARING;
    for (int tries = 0; tries < MOST_RESETS && engine->phase != PHASE_LIVE; tries++) {
        start_afresh(engine, PHASE_CLEARING);
        EnvReset(engine->clips);
    }
}

const RuleReport *engine_attempt(Engine *engine, const RuleAttempt *attempt) {
    if (engine->order != attempt->wiring->order)
        follow_order(engine, attempt->wiring->order);
    engine->attempt = attempt;
    engine->stack_base = (uintptr_t)__builtin_frame_address(0);
    reset(engine);
    assert_inputs(engine);
    after_firing(engine->clips);
    if (!engine_stopped(engine))
        EnvRun(engine->clips, -1);
    if (!engine_stopped(engine) && EngineData(engine->clips)->CurrentFocus)
        bound_after_halt(engine);
    if (!engine_stopped(engine) && !attempt->wiring->as_written)
        engine_check_inputs(engine);
    if (engine_stopped(engine))
        explain_stop(engine);
    else
        engine_read_outputs(engine);
    engine_assert_pending(engine);
    attempt_release(attempt, engine->kept);
    engine->attempt = NULL;
    return &engine->report;
}
