/* One attempt. A fact is matched as it comes, so every test that CLIPS would work out is worked out here no later. An
 * error in a rule that never fires thus goes unnoticed in neither. */
#include "expert/direct/engine.h"
#include "expert/settling.h"

static bool is_ready(const DirectEngine *engine, uint32_t branch) {
    return engine->agenda[branch / 64] >> branch % 64 & 1;
}

static void drop_from_agenda(DirectEngine *engine, uint32_t branch) {
    engine->agenda[branch / 64] &= ~(UINT64_C(1) << branch % 64);
}

static bool passes(DirectEngine *engine, const DirectCondition *condition) {
    bool holds = (condition->kind == CONDITION_TEST || engine->slots[condition->slot].kind != DATUM_NONE) &&
                 (!condition->join || direct_holds(engine, condition->join));
    return holds != (condition->kind == CONDITION_NOT);
}

/* Takes a branch past all the conditions that hold, from this one on. */
static void advance(DirectEngine *engine, const DirectCondition *condition) {
    while (condition->kind < CONDITION_TURN && passes(engine, condition))
        condition++;
    uint32_t branch = condition->branch;
    engine->progress[branch].passed = (uint8_t)condition->index;
    engine->agenda[branch / 64] |= (uint64_t)(condition->kind >= CONDITION_TURN) << branch % 64;
}

/* Whether it asks no more than if there is such a fact. CLIPS repeats a test after `exists` for each fact. */
static bool may_meet_several(const DirectCondition *pattern) {
    bool is_tested = pattern[1].kind == CONDITION_TEST || pattern[1].kind == CONDITION_TURN;
    return !pattern->join && (pattern->kind == CONDITION_NOT || (pattern->kind == CONDITION_EXISTS && !is_tested));
}

static void offer(DirectEngine *engine, const DirectCondition *pattern, Datum field) {
    Datum *slot = &engine->slots[pattern->slot];
    bool is_second = slot->kind != DATUM_NONE;
    Datum first = is_second ? *slot : (Datum){DATUM_NONE, .whole = 0};
    *slot = field;
    if (pattern->own && !direct_holds(engine, pattern->own)) {
        *slot = first;
        return;
    }
    BranchProgress *progress = &engine->progress[pattern->branch];
    if (is_second) {
        if (!may_meet_several(pattern))
            direct_give_up(engine);
    } else if (pattern->kind != CONDITION_NOT) {
        if (progress->passed == pattern->index && !progress->is_blocked)
            advance(engine, pattern);
    } else if (progress->passed > pattern->index && !passes(engine, pattern)) {
        progress->is_blocked = true;
        drop_from_agenda(engine, pattern->branch);
    }
}

static void match(DirectEngine *engine, uint32_t relation, Datum field) {
    for (const DirectCondition *pattern = engine->rules->readers[relation]; pattern; pattern = pattern->next)
        offer(engine, pattern, field);
}

/* CLIPS ignores a fact that it has. It matches one that it has in another spelling, and retracts it later. */
static void assert_fact(DirectEngine *engine, uint32_t relation, Datum field) {
    const DirectFact **last = &engine->last_facts[relation];
    for (const DirectFact *fact = *last; fact; fact = fact->earlier) {
        if (!datum_matches(fact->field, field))
            continue;
        if (fact->field.kind != field.kind)
            direct_give_up(engine);
        return;
    }
    DirectFact *fact = &engine->facts[engine->fact_count++];
    *fact = (DirectFact){field, engine->report.firings->len - 1, *last};
    *last = fact;
    const Branch *acting = engine->acting;
    engine->acting = NULL;
    match(engine, relation, field);
    engine->acting = acting;
}

static Datum read_input(DirectEngine *engine, const ValueType *type, double value) {
    if (type->kind == VALUE_NUMBER && isfinite(value))
        return (Datum){DATUM_FLOAT, .real = value + 0.0};
    char text[TIME_TEXT_SIZE];
    Atom atom = atom_of_value(type, value, text);
    return type->kind == VALUE_FLAG || type->kind == VALUE_CATEGORY ? datum_of_atom(atom) : direct_keep(engine, atom);
}

static void match_inputs(DirectEngine *engine) {
    const Wiring *wiring = engine->attempt->wiring;
    const double *in = engine->attempt->in;
    for (uint32_t i = 0; i < wiring->input_count && !engine->is_stopped; i++)
        if (wiring->input_relations[i] != NO_RELATION && !isnan(in[i]))
            match(engine, wiring->input_relations[i], read_input(engine, wiring->inputs[i].type, in[i]));
}

/* Whether a later branch of its rule is ready too, and it matters which fires first. */
static bool has_rival(const DirectEngine *engine, uint32_t index) {
    const Branch *branches = engine->rules->branches;
    for (uint32_t other = index + 1;
         other < engine->rules->branch_count && branches[other].rule == branches[index].rule; other++)
        if (is_ready(engine, other) && !(branches[index].is_alike && branches[other].is_alike))
            return true;
    return false;
}

static void act(DirectEngine *engine, uint32_t index) {
    const Branch *branch = engine->acting = &engine->rules->branches[index];
    const DirectCondition *reached = &branch->conditions[engine->progress[index].passed];
    drop_from_agenda(engine, index);
    if (engine->attempt->muted && engine->attempt->muted[branch->rule])
        return;
    if (reached->kind == CONDITION_TURN) {
        advance(engine, reached + 1);
    } else if (has_rival(engine, index)) {
        direct_give_up(engine);
    } else {
        g_array_append_vals(engine->report.firings, &(Firing){.rule = branch->rule}, 1);
        direct_evaluate(engine, &branch->actions);
    }
}

static void run_agenda(DirectEngine *engine) {
    for (uint32_t word = 0; word * 64 < engine->rules->branch_count && !engine->is_stopped;) {
        if (!engine->agenda[word]) {
            word++;
            continue;
        }
        act(engine, word * 64 + (uint32_t)__builtin_ctzll(engine->agenda[word]));
        word = 0;
    }
}

static const DirectFact *fact_of_output(const DirectEngine *engine, uint32_t output) {
    uint32_t relation = engine->attempt->wiring->output_relations[output];
    return relation == NO_RELATION ? NULL : engine->last_facts[relation];
}

/* False for two values or a misfit. */
static bool read_output(const DirectEngine *engine, uint32_t output, double *value) {
    const Wiring *wiring = engine->attempt->wiring;
    const DirectFact *fact = fact_of_output(engine, output);
    *value = wiring->outputs[output].fallback;
    return !fact || (!fact->earlier && fact->field.kind != DATUM_EMPTY &&
                     atom_to_value(datum_atom(fact->field), wiring->outputs[output].type, wiring->zone, value));
}

static void read_outputs(DirectEngine *engine) {
    const RuleAttempt *attempt = engine->attempt;
    Settling settling = settling_begin(attempt, &engine->report);
    for (uint32_t i = 0; i < attempt->wiring->output_count; i++) {
        if (!read_output(engine, i, &attempt->out[i])) {
            direct_give_up(engine);
            return;
        }
        const DirectFact *fact = fact_of_output(engine, i);
        settling_output(&settling, i, fact ? fact->firing : NO_FIRING, true);
    }
    settling_end(&settling);
}

static void lay_out(DirectEngine *engine, const DirectRules *rules) {
    size_t last_facts = rules->slot_count * sizeof(Datum),
           agenda = last_facts + rules->relation_count * sizeof(DirectFact *),
           progress = agenda + (rules->branch_count / 64 + 1) * sizeof(uint64_t);
    engine->rules = rules;
    engine->memory_size = progress + rules->branch_count * sizeof(BranchProgress);
    engine->memory = g_realloc(engine->memory, engine->memory_size);
    engine->slots = (void *)engine->memory;
    engine->last_facts = (void *)(engine->memory + last_facts);
    engine->agenda = (void *)(engine->memory + agenda);
    engine->progress = (void *)(engine->memory + progress);
    engine->facts = g_renew(DirectFact, engine->facts, rules->most_facts);
}

static void begin(DirectEngine *engine, const RuleAttempt *attempt) {
    if (engine->rules != attempt->direct)
        lay_out(engine, attempt->direct);
    memset(engine->memory, 0, engine->memory_size);
    if (engine->has_called) {
        memset(engine->calls_made, 0, sizeof engine->calls_made);
        arena_clear(engine->texts);
    }
    engine->attempt = attempt;
    engine->acting = NULL;
    engine->fact_count = 0;
    engine->is_stopped = engine->gives_up = engine->has_called = false;
    report_reset(&engine->report);
}

const RuleReport *direct_attempt(DirectEngine *engine, const RuleAttempt *attempt) {
    const DirectRules *rules = attempt->direct;
    begin(engine, attempt);
    for (uint32_t i = 0; i < rules->opener_count; i++)
        advance(engine, rules->branches[rules->openers[i]].conditions);
    match_inputs(engine);
    run_agenda(engine);
    if (!engine->is_stopped)
        read_outputs(engine);
    attempt_release(attempt, engine->kept);
    return engine->gives_up ? NULL : &engine->report;
}

DirectEngine *direct_engine_new(void) {
    DirectEngine *engine = g_new(DirectEngine, 1);
    *engine = (DirectEngine){.report = report_new(),
                             .assert_fact = assert_fact,
                             .texts = arena_new(),
                             .answer = host_answer_new(),
                             .kept = g_ptr_array_new()};
    return engine;
}

void direct_engine_free(DirectEngine *engine) {
    report_free(&engine->report);
    g_free(engine->memory);
    g_free(engine->facts);
    arena_free(engine->texts);
    host_answer_free(&engine->answer);
    g_ptr_array_unref(engine->kept);
    g_free(engine);
}
