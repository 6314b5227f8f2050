/* Finds the first condition of a rule that failed. CLIPS itself is the judge: for each condition a hidden rule, its
 * probe, has the conditions up to that one, after a guard fact. Once the rules have finished, the guards are asserted
 * in turn, and a probe that reaches the agenda has held. No probe ever fires. */
#include "expert/clips/inside.h"

#include <string.h>

#include <clips/modulutl.h>

#include "expert/call_memo.h"
#include "expert/unmet.h"

#define PROBE_PREFIX "situ-probe-"

enum { MOST_SEEN = 6, GLOBAL_TEXT_SIZE = 200 };

typedef struct {
    const Form *form;
    const Form *address;  /* the variable before its `<-`, or NULL */
    struct defrule *rule; /* its probe */
} RuleCondition;

typedef struct {
    uint32_t rule, place;
    GArray *conditions; /* of RuleCondition */
    struct deftemplate *guard;
    guint held; /* how many of the first conditions hold */
    char *note;
} Questioned;

typedef struct {
    Engine *engine;
    Arena *arena;
    CallMemo memo;
    GArray *rules; /* of Questioned */
} Questioning;

static void list_conditions(const Form *list, uint32_t first, uint32_t end, GArray *conditions) {
    for (uint32_t i = first; i < end; i++) {
        const Form *form = list->items[i];
        if (form->kind != FORM_LIST || g_str_equal(form_head(form), "declare"))
            continue;
        RuleCondition condition = {form,
                                   .address = form_is_symbol(list->items[i - 1], "<-") ? list->items[i - 2] : NULL};
        if (form_starts_with(form, (const char *const[]){"and", "logical", NULL}))
            list_conditions(form, 1, form->count, conditions);
        else
            g_array_append_val(conditions, condition);
    }
}

static void *module_of(const Engine *engine, uint32_t rule) {
    return g_array_index(engine->rules, LoadedRule, rule).first->header.whichModule->theModule;
}

static void load_probes(Questioning *questioning, uint32_t rule, uint32_t place) {
    Engine *engine = questioning->engine;
    const Form *form = engine->outline->rules->pdata[rule];
    Questioned asked = {rule, place, .conditions = arena_array(questioning->arena, sizeof(RuleCondition))};
    list_conditions(form, 2, outline_arrow(form), asked.conditions);
    EnvSetCurrentModule(engine->clips, module_of(engine, rule));
    const char *guard = arena_printf(questioning->arena, PROBE_PREFIX "%u", rule);
    g_autoptr(GString) so_far = g_string_new(NULL);
    for (guint i = 0; i < asked.conditions->len; i++) {
        RuleCondition *condition = &g_array_index(asked.conditions, RuleCondition, i);
        g_autofree char *source = engine_source(engine->outline, condition->form);
        if (condition->address)
            g_string_append_printf(so_far, " %s <-", condition->address->text);
        g_string_append_printf(so_far, " %s", source);
        g_autofree char *name = g_strdup_printf("%s-%u", guard, i);
        g_autofree char *probe = g_strdup_printf("(defrule %s (%s %u ?situ-turn)%s =>)", name, guard, i, so_far->str);
        condition->rule = EnvBuild(engine->clips, probe) ? EnvFindDefrule(engine->clips, name) : NULL;
    }
    asked.guard = EnvFindDeftemplate(engine->clips, guard);
    g_array_append_val(questioning->rules, asked);
}

static void clear_trouble(Engine *engine) {
    engine->report.outcome = OUTCOME_DONE;
    engine->report.work = 0;
    g_string_truncate(engine->report.cause, 0);
    g_string_truncate(engine->errors, 0);
    SetHaltExecution(engine->clips, FALSE);
    SetEvaluationError(engine->clips, FALSE);
}

static void take_match(const struct activation *entry, GPtrArray *facts) {
    for (unsigned i = 1; i < entry->basis->bcount; i++) {
        const struct alphaMatch *match = (entry->basis->binds + i)->gm.theMatch;
        if (match && match->matchingItem)
            g_ptr_array_add(facts, match->matchingItem);
    }
}

/* Whether the conditions up to this one hold. If so, `matched` becomes the facts that they match. */
static bool probe_holds(Engine *engine, const Questioned *asked, guint index, GPtrArray *matched) {
    const struct defrule *probe = g_array_index(asked->conditions, RuleCondition, index).rule;
    clear_trouble(engine);
    if (!probe) {
        engine_fail(engine, "it cannot be tried apart from the later ones");
        return false;
    }
    struct field fields[] = {{INTEGER, EnvAddLong(engine->clips, index)},
                             {INTEGER, EnvAddLong(engine->clips, asked->rule)}};
    engine_assert(engine, asked->guard, fields, G_N_ELEMENTS(fields));
    bool holds = false;
    for (const struct activation *entry = GetDefruleModuleItem(engine->clips, module_of(engine, asked->rule))->agenda;
         entry && !engine_stopped(engine); entry = entry->next) {
        if (entry->theRule->header.name != probe->header.name)
            continue;
        if (!holds)
            g_ptr_array_set_size(matched, 0);
        holds = true;
        take_match(entry, matched);
    }
    if (asked->guard->factList)
        EnvRetract(engine->clips, asked->guard->factList);
    return holds;
}

/* The values that a condition saw, each once. */
typedef struct {
    GString *text;
    GHashTable *known;
} Seen;

static void see(Seen *seen, const char *line) {
    if (g_hash_table_add(seen->known, g_strdup(line)) && g_hash_table_size(seen->known) <= MOST_SEEN)
        g_string_append(g_string_append(seen->text, seen->text->len ? "\n" : ""), line);
}

static void see_fact(Engine *engine, Seen *seen, struct fact *fact) {
    g_autoptr(GString) line = g_string_new(NULL);
    engine_append_fact(engine, line, fact);
    see(seen, line->str);
}

static bool lies_within(const Form *form, const Form *outer) {
    while (form && form != outer)
        form = form->parent;
    return form != NULL;
}

static const char *variable_name(const Form *form) {
    return form->kind == FORM_VARIABLE || form->kind == FORM_SEQUENCE ? strchr(form->text, '?') + 1 : "";
}

static bool has_variable(const Form *form, const char *name) {
    bool found = g_str_equal(variable_name(form), name);
    for (uint32_t i = 0; i < form->count && !found; i++)
        found = has_variable(form->items[i], name);
    return found;
}

static bool shares_variable(const Form *form, const Form *other) {
    bool shares = *variable_name(form) && has_variable(other, variable_name(form));
    for (uint32_t i = 0; i < form->count && !shares; i++)
        shares = shares_variable(form->items[i], other);
    return shares;
}

static void see_globals(Engine *engine, Seen *seen, const Form *form) {
    const char *name = variable_name(form);
    if (*name == '*' && strlen(name) > 2) {
        g_autofree char *bare = g_strndup(name + 1, strlen(name) - 2);
        int count = 0;
        void *global = FindImportedConstruct(engine->clips, "defglobal", NULL, bare, &count, TRUE, NULL);
        char text[GLOBAL_TEXT_SIZE];
        if (global) {
            EnvGetDefglobalValueForm(engine->clips, text, sizeof text, global);
            see(seen, text);
        }
    }
    for (uint32_t i = 0; i < form->count; i++)
        see_globals(engine, seen, form->items[i]);
}

/* The facts that its own patterns could have matched, and those of `matched` that gave its variables their values. */
static void see_facts(Engine *engine, Seen *seen, uint32_t rule, const Form *condition, const GPtrArray *matched) {
    const GArray *patterns = engine->outline->patterns;
    for (guint p = 0; p < patterns->len; p++) {
        const RuleUse *use = &g_array_index(patterns, RuleUse, p);
        if (use->rule != rule)
            continue;
        struct deftemplate *template = engine->templates[outline_relation(engine->outline, form_head(use->form))];
        if (lies_within(use->form, condition)) {
            g_autofree char *none = g_strdup_printf("no fact '%s'", form_head(use->form));
            if (!template->factList)
                see(seen, none);
            for (struct fact *fact = template->factList; fact; fact = fact->nextTemplateFact)
                see_fact(engine, seen, fact);
        } else if (use->form->source < condition->source && shares_variable(use->form, condition)) {
            for (guint i = 0; i < matched->len; i++)
                if (((struct fact *)matched->pdata[i])->whichDeftemplate == template)
                    see_fact(engine, seen, matched->pdata[i]);
        }
    }
}

static char *spell_failure(Questioning *questioning, const Questioned *asked, const GPtrArray *matched,
                           GHashTable *earlier_calls) {
    Engine *engine = questioning->engine;
    const Form *condition = g_array_index(asked->conditions, RuleCondition, asked->held).form;
    g_autofree char *written = g_strndup(condition->source, condition->length);
    Unmet unmet = {engine->outline->rule_names->pdata[asked->rule], condition->where, .condition = written};
    g_autoptr(GString) text = g_string_new(NULL);
    if (engine_stopped(engine)) {
        g_autofree char *error =
            engine->report.cause->len ? g_strdup(engine->report.cause->str) : engine_error_text(engine);
        g_string_printf(text, "the condition %s has no result: %s", written, error);
        return unmet_spell(&(Unmet){unmet.rule, unmet.where, "", text->str});
    }
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Seen seen = {text, known};
    const GPtrArray *calls = questioning->memo.repeated;
    bool may_ask_again = g_str_equal(form_head(condition), "test") && g_hash_table_size(earlier_calls) > 0;
    for (guint i = 0; i < calls->len; i++)
        if (!g_hash_table_contains(earlier_calls, calls->pdata[i]))
            see(&seen, calls->pdata[i]);
    for (guint i = 0, own = g_hash_table_size(known); may_ask_again && !own && i < calls->len; i++)
        see(&seen, calls->pdata[i]);
    see_facts(engine, &seen, asked->rule, condition, matched);
    EnvSetCurrentModule(engine->clips, module_of(engine, asked->rule));
    see_globals(engine, &seen, condition);
    if (g_hash_table_size(known) > MOST_SEEN)
        g_string_append_printf(text, "\n%u more", g_hash_table_size(known) - MOST_SEEN);
    unmet.seen = text->str;
    return unmet_spell(&unmet);
}

/* Gives it the note of its first failing condition, if at least `least` hold and one fails. */
static void examine(Questioning *questioning, Questioned *asked, guint least) {
    g_autoptr(GPtrArray) matched = g_ptr_array_new();
    g_autoptr(GHashTable) earlier_calls = g_hash_table_new(NULL, NULL);
    GPtrArray *calls = questioning->memo.repeated;
    guint held = 0;
    for (; held < asked->conditions->len; held++) {
        g_ptr_array_set_size(calls, 0);
        if (!probe_holds(questioning->engine, asked, held, matched))
            break;
        for (guint i = 0; i < calls->len; i++)
            g_hash_table_add(earlier_calls, calls->pdata[i]);
    }
    if (held < least || held == asked->conditions->len)
        return;
    asked->held = held;
    g_free(asked->note);
    asked->note = spell_failure(questioning, asked, matched, earlier_calls);
}

/* Retracts what was asserted once a rule's turn had passed. */
static void go_back_to_turn(Engine *engine, uint32_t place) {
    const GArray *firings = engine->report.firings;
    guint later = 0;
    while (later < firings->len && engine->order->places[engine_rule_of(engine, later)] < place)
        later++;
    for (struct fact *last; later < firings->len && (last = FactData(engine->clips)->LastFact) &&
                            last->factIndex >= g_array_index(firings, Firing, later).first_fact;) {
        clear_trouble(engine);
        if (!EnvRetract(engine->clips, last))
            return;
    }
}

static int latest_first(const void *a, const void *b) {
    return (int)((const Questioned *)b)->place - (int)((const Questioned *)a)->place;
}

/* A `not` that fails at the end may have held in the rule's turn, when a later condition was the one that failed. */
static void examine_all(Questioning *questioning) {
    GArray *rules = questioning->rules;
    g_array_sort(rules, latest_first);
    for (guint i = 0; i < rules->len; i++)
        examine(questioning, &g_array_index(rules, Questioned, i), 0);
    for (guint i = 0; i < rules->len; i++) {
        Questioned *asked = &g_array_index(rules, Questioned, i);
        if (!asked->note ||
            !g_str_equal(form_head(g_array_index(asked->conditions, RuleCondition, asked->held).form), "not"))
            continue;
        go_back_to_turn(questioning->engine, asked->place);
        examine(questioning, asked, asked->held + 1);
    }
}

static void drop_fired(Questioning *questioning) {
    const Engine *engine = questioning->engine;
    g_autofree bool *fired = g_new0(bool, engine->rules->len + 1);
    for (guint i = 0; i < engine->report.firings->len; i++)
        fired[engine_rule_of(engine, i)] = true;
    for (guint i = questioning->rules->len; i-- > 0;)
        if (fired[g_array_index(questioning->rules, Questioned, i).rule])
            g_array_remove_index_fast(questioning->rules, i);
}

static char *spell_hindrance(const Engine *engine, const RuleAttempt *attempt, uint32_t rule) {
    const char *why =
        attempt->muted && attempt->muted[rule]
            ? "it gives only side results, and something that it reads could not be made ready"
        : engine->report.outcome != OUTCOME_DONE
            ? "its conditions hold, but the rules failed before its turn"
            : "its conditions hold at the end, but 'halt', 'focus' or a change of a global denied it its turn";
    const Form *form = engine->outline->rules->pdata[rule];
    return unmet_spell(&(Unmet){engine->outline->rule_names->pdata[rule], form->where, "", why});
}

/* The probes leave the report as they found it. */
static void answer(Questioning *questioning, RuleAttempt *attempt) {
    Engine *engine = questioning->engine;
    RuleReport report = engine->report;
    g_autoptr(GString) cause = g_string_new(NULL), printed = g_string_new(NULL);
    engine->report.cause = cause;
    engine->report.printed = printed;
    questioning->memo.asked = NULL;
    attempt->traced = false;
    engine->attempt = attempt;
    engine->stack_base = (uintptr_t)__builtin_frame_address(0);
    drop_fired(questioning);
    examine_all(questioning);
    engine_stop(engine, OUTCOME_FAIL);
    engine_assert_pending(engine);
    engine->attempt = NULL;
    engine->report = report;
    for (guint i = 0; i < questioning->rules->len; i++) {
        Questioned *asked = &g_array_index(questioning->rules, Questioned, i);
        engine_remark(engine, NOTE_UNMET, asked->note ? asked->note : spell_hindrance(engine, attempt, asked->rule));
    }
}

const RuleReport *engine_question(Engine *engine, const RuleAttempt *attempt) {
    Arena *arena = arena_new();
    Questioning questioning = {engine, arena, call_memo_new(attempt->host, arena),
                               arena_array(arena, sizeof(Questioned))};
    for (guint rule = 0; rule < engine->rules->len; rule++)
        if (unmet_is_asked(attempt->question, engine->outline->rule_names->pdata[rule]))
            load_probes(&questioning, rule, attempt->wiring->order->places[rule]);
    RuleAttempt remembering = *attempt;
    remembering.host = &questioning.memo.host;
    if (engine_attempt(engine, &remembering)->outcome != OUTCOME_NEED)
        answer(&questioning, &remembering);
    arena_free(arena);
    return &engine->report;
}
