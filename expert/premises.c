#include "expert/premises.h"

#include "expert/check/reading.h"
#include "expert/claim.h"

/* How far back, and through how many rules at a step, the origins of a fact are followed. */
enum { MOST_STEPS_BACK = 4, MOST_ORIGINS = 16 };

typedef struct {
    const Claim *claim;
    bool known;
} Kept;

struct Premises {
    Arena *arena;
    Effects *effects;
    const Wiring *wiring;
    GStringChunk *names;
    const Port **inputs, **outputs; /* by relation; an input only if no rule changes it */
    GHashTable *globals;            /* from a name to its number, or to NULL if some rule binds it */
    bool functions_vary;            /* one of them may give different results for the same arguments */
    Kept *kept;                     /* by rule and steps back */
    uint32_t strangers;
};

typedef struct Bound Bound;
struct Bound {
    const char *variable;
    Side side;
    const Bound *next;
};

/* The reading of one left side or call. */
typedef struct {
    Premises *premises;
    const Bound *bound;
    bool follows_origins;
    uint32_t steps_back; /* above 0 the rule has fired earlier, so only what cannot change since is claimed */
} Reading;

static Side named(const Premises *premises, SideKind kind, const char *name) {
    return (Side){kind, .name = g_string_chunk_insert_const(premises->names, name)};
}

/* An unknown that is no other. */
static Side stranger(Premises *premises) {
    char name[16];
    g_snprintf(name, sizeof name, "#%u", premises->strangers++);
    return named(premises, SIDE_UNKNOWN, name);
}

static bool varies(const Form *call) {
    static const char *const heads[] = {"random",  "gensym",        "gensym*",     "bind",
                                        "funcall", "get-fact-list", "fact-existp", NULL};
    return form_starts_with(call, heads) || outline_is_fact_query(call);
}

static const Bound *find_bound(const Reading *reading, const Form *variable) {
    const Bound *bound = reading->bound;
    while (bound && !g_str_equal(bound->variable, variable->text))
        bound = bound->next;
    return bound;
}

static Side bind_variable(Reading *reading, const Form *variable, Side side) {
    reading->bound =
        arena_copy(reading->premises->arena, &(Bound){variable->text, side, reading->bound}, sizeof(Bound));
    return side;
}

static Side side_of(Reading *reading, const Form *form);

/* Two calls with the same arguments are one unknown. */
static Side side_of_call(Reading *reading, const Form *call) {
    Premises *premises = reading->premises;
    if (varies(call) ||
        (premises->functions_vary && g_hash_table_contains(premises->effects->outline->functions, form_head(call))))
        return stranger(premises);
    g_autoptr(GString) name = g_string_new("(");
    for (uint32_t i = 0; i < call->count; i++) {
        Side side = side_of(reading, call->items[i]);
        g_string_append_printf(name, "%d %p %a ", side.kind, (const void *)side.name, side.number);
    }
    return named(premises, SIDE_UNKNOWN, name->str);
}

static Side side_of(Reading *reading, const Form *form) {
    Premises *premises = reading->premises;
    gpointer number = NULL;
    if (form_is_number(form))
        return (Side){SIDE_NUMBER, .number = form->number};
    if (form_is_text(form))
        return named(premises, SIDE_WORD,
                     form->kind == FORM_STRING && g_str_equal(form->text, "nil") ? "\"nil\"" : form->text);
    if (form->kind == FORM_LIST)
        return side_of_call(reading, form);
    if (g_hash_table_lookup_extended(premises->globals, form->text, NULL, &number))
        return number ? side_of(reading, number) : stranger(premises);
    if (g_str_has_prefix(form->text, "?*"))
        return named(premises, SIDE_UNKNOWN, form->text);
    const Bound *bound = find_bound(reading, form);
    return bound ? bound->side : bind_variable(reading, form, stranger(premises));
}

static const Claim *compare(const Reading *reading, Side a, unsigned ways, Side b, bool holds) {
    return claim_compare(reading->premises->arena, a, holds ? ways : IS_ANYHOW & ~ways, b);
}

/* A flag has two values, so FALSE is put as "other than TRUE". */
static const Claim *compare_for_match(const Reading *reading, Side a, Side b, bool holds) {
    if (a.port && a.port->type->kind == VALUE_FLAG && b.kind == SIDE_WORD && g_str_equal(b.name, "FALSE"))
        return compare(reading, a, IS_EQUAL, named(reading->premises, SIDE_WORD, "TRUE"), !holds);
    return compare(reading, a, IS_EQUAL, b, holds);
}

/* Gathers claims of which all, or else any, must hold. */
typedef struct {
    bool all, begun;
    const Claim *claim;
} Gathering;

static void gather(const Reading *reading, Gathering *gathering, const Claim *claim) {
    gathering->claim = !gathering->begun ? claim
                                         : (gathering->all ? claim_both : claim_either)(reading->premises->arena,
                                                                                        gathering->claim, claim);
    gathering->begun = true;
}

static const Claim *of_truth(const Reading *reading, Side side, bool holds) {
    return compare(reading, side, IS_EQUAL, named(reading->premises, SIDE_WORD, "TRUE"), holds);
}

static const Claim *of_expression(Reading *reading, const Form *form, bool holds) {
    static const struct {
        const char *head;
        unsigned ways;
    } comparisons[] = {{"<", IS_LESS},   {"<=", IS_LESS | IS_EQUAL}, {">", IS_MORE},   {">=", IS_MORE | IS_EQUAL},
                       {"=", IS_EQUAL},  {"eq", IS_EQUAL},           {"<>", IS_OTHER}, {"!=", IS_OTHER},
                       {"neq", IS_OTHER}};
    const char *head = form_head(form);
    bool is_or = g_str_equal(head, "or");
    Gathering parts = {.all = holds != is_or};
    if (g_str_equal(head, "not") && form->count == 2)
        return of_expression(reading, form->items[1], !holds);
    for (uint32_t i = 1; (is_or || g_str_equal(head, "and")) && i < form->count; i++)
        gather(reading, &parts, of_expression(reading, form->items[i], holds));
    for (size_t c = 0; c < G_N_ELEMENTS(comparisons); c++)
        for (uint32_t i = 2; g_str_equal(head, comparisons[c].head) && i < form->count; i++) {
            unsigned ways = comparisons[c].ways;
            bool with_first = ways == IS_EQUAL || ways == IS_OTHER;
            Side a = side_of(reading, form->items[with_first ? 1 : i - 1]), b = side_of(reading, form->items[i]);
            gather(reading, &parts,
                   with_first ? compare_for_match(reading, a, b, holds == (ways == IS_EQUAL))
                              : compare(reading, a, ways, b, holds));
        }
    if (parts.begun)
        return parts.claim;
    Side value = side_of(reading, form);
    if (value.kind != SIDE_UNKNOWN || (value.port && value.port->type->kind == VALUE_FLAG))
        return of_truth(reading, value, holds);
    g_autofree char *truth = g_strconcat("holds ", value.name, NULL);
    return of_truth(reading, named(reading->premises, SIDE_UNKNOWN, truth), holds);
}

/* Items `start` to `end` of a pattern are one field, with the value `subject`. */
static const Claim *of_field(Reading *reading, const Form *pattern, uint32_t start, uint32_t end, Side subject,
                             bool holds) {
    const Form *first = pattern->items[start];
    Gathering whole = {.all = holds}, alternatives = {.all = !holds}, terms = {.all = holds};
    if (first->kind == FORM_VARIABLE && (end == start + 1 || *pattern->items[start + 1]->source == '&')) {
        if (find_bound(reading, first) || g_str_has_prefix(first->text, "?*"))
            gather(reading, &whole, compare_for_match(reading, subject, side_of(reading, first), holds));
        else if (first->text[1])
            bind_variable(reading, first, subject);
        start += 2;
    }
    bool negated = false;
    for (uint32_t i = start; i < end; i++) {
        const Form *item = pattern->items[i];
        if (*item->source == '|') {
            gather(reading, &alternatives, terms.claim);
            terms = (Gathering){.all = holds};
        } else if (item->kind == FORM_LIST && form_is_symbol(pattern->items[i - 1], ":")) {
            gather(reading, &terms, of_expression(reading, item, holds != negated));
        } else if (item->kind != FORM_CONNECTIVE && (!form_is_literal(item) || reading_is_literal(pattern, i))) {
            gather(reading, &terms, compare_for_match(reading, subject, side_of(reading, item), holds != negated));
        }
        negated = item->kind == FORM_CONNECTIVE ? *item->source == '~' : negated;
    }
    if (terms.begun) {
        gather(reading, &alternatives, terms.claim);
        gather(reading, &whole, alternatives.claim);
    }
    return whole.claim;
}

static const Claim *of_rule(Premises *premises, uint32_t rule, uint32_t steps_back);

/* Whether no attempt can hold two facts of a relation: it is an input, or one plain action gives it from such facts. */
static bool is_single(const Premises *premises, uint32_t relation, uint32_t steps_back) {
    const GArray *assertions = premises->effects->of_relation[relation].assertions;
    if (premises->inputs[relation])
        return true;
    const Wiring *wiring = premises->wiring;
    const char *name = premises->effects->outline->relations->pdata[relation];
    if (assertions->len != 1 || steps_back == MOST_STEPS_BACK || effects_may_retract(premises->effects, relation) ||
        reading_port(wiring->inputs, wiring->input_count, name) != NO_PORT)
        return false;
    const Mention *only = &g_array_index(assertions, Mention, 0);
    if (!only->form || only->rule == NO_RULE)
        return only->form && g_str_equal(form_head(only->form->parent), "deffacts");
    const Form *rule = premises->effects->outline->rules->pdata[only->rule];
    for (uint32_t i = 2, arrow = outline_arrow(rule); i < arrow; i++)
        if (g_str_equal(form_head(rule->items[i]), "or"))
            return false;
    const GArray *tests = premises->effects->of_rule[only->rule].tests;
    for (guint i = 0; i < tests->len; i++)
        if (!g_array_index(tests, Mention, i).awaited &&
            !is_single(premises, g_array_index(tests, Mention, i).relation, steps_back + 1))
            return false;
    return only->form->parent->parent == rule;
}

/* That a fact is there says that one of the rules that could assert it has fired. */
static const Claim *of_origins(const Reading *reading, const Form *pattern, uint32_t relation) {
    const Wiring *wiring = reading->premises->wiring;
    if (!reading->follows_origins || reading->steps_back == MOST_STEPS_BACK ||
        reading_port(wiring->inputs, wiring->input_count, form_head(pattern)) != NO_PORT)
        return NULL;
    const GArray *rules = effects_suppliers(reading->premises->effects, pattern, relation);
    Gathering origins = {.all = false};
    for (guint i = 0; rules->len <= MOST_ORIGINS && i < rules->len; i++) {
        uint32_t rule = g_array_index(rules, uint32_t, i);
        gather(reading, &origins, rule == NO_RULE ? NULL : of_rule(reading->premises, rule, reading->steps_back + 1));
    }
    return origins.claim;
}

/* That there is a fact of this very shape, or none. A pattern with tests or named variables has no such shape. */
static const Claim *of_presence(Reading *reading, const Form *pattern, bool holds) {
    g_autoptr(GString) shape = g_string_new("fact ");
    g_string_append(shape, form_head(pattern));
    for (uint32_t i = 1; i < pattern->count; i++) {
        const Form *item = pattern->items[i];
        bool is_wild = item->kind == FORM_VARIABLE && (!item->text[1] || (holds && !find_bound(reading, item)));
        if (!is_wild && !form_is_literal(item))
            return NULL;
        Side side = is_wild ? (Side){0} : side_of(reading, item);
        g_string_append_printf(shape, " %d %p %a", side.kind, (const void *)side.name, side.number);
    }
    return of_truth(reading, named(reading->premises, SIDE_UNKNOWN, shape->str), holds);
}

static const Claim *of_pattern(Reading *reading, const Form *pattern, bool holds) {
    Premises *premises = reading->premises;
    uint32_t relation = outline_relation(premises->effects->outline, form_head(pattern));
    bool has_one_field = pattern->count > 1 && reading_field_end(pattern, 1) == pattern->count &&
                         pattern->items[1]->kind != FORM_LIST && pattern->items[1]->kind != FORM_SEQUENCE;
    Side value = named(premises, SIDE_UNKNOWN, form_head(pattern));
    if (premises->inputs[relation]) {
        value.port = premises->inputs[relation];
        return has_one_field ? of_field(reading, pattern, 1, pattern->count, value, holds) : NULL;
    }
    bool stays = !effects_may_retract(premises->effects, relation);
    Gathering parts = {.all = true};
    if (!reading->steps_back && (stays || !reading->follows_origins))
        gather(reading, &parts, of_presence(reading, pattern, holds));
    if (!holds)
        return parts.claim;
    bool is_only =
        (premises->outputs[relation] && stays && reading->follows_origins) || is_single(premises, relation, 0);
    if (has_one_field) {
        gather(reading, &parts,
               of_field(reading, pattern, 1, pattern->count, is_only ? value : stranger(premises), true));
    }
    gather(reading, &parts, of_origins(reading, pattern, relation));
    return parts.claim;
}

/* A variable that is bound under `or`, `not` or `exists` means nothing after it. */
static const Claim *of_condition(Reading *reading, const Form *form, bool holds) {
    const char *head = form_head(form);
    if (g_str_equal(head, "test"))
        return form->count == 2 ? of_expression(reading, form->items[1], holds) : NULL;
    if (g_str_equal(head, "forall") || g_str_equal(head, "declare"))
        return NULL;
    if (!outline_is_group(form))
        return of_pattern(reading, form, holds);
    bool is_or = g_str_equal(head, "or"), is_not = g_str_equal(head, "not");
    const Bound *outer = reading->bound;
    Gathering parts = {.all = (holds != is_not) != is_or};
    for (uint32_t i = 1; i < form->count; i++) {
        if (form->items[i]->kind != FORM_LIST)
            continue;
        const Claim *claim = of_condition(reading, form->items[i], holds != is_not);
        gather(reading, &parts, claim);
        reading->bound = is_or ? outer : reading->bound;
    }
    if (is_not || g_str_equal(head, "exists"))
        reading->bound = outer;
    return parts.claim;
}

static const Claim *of_left_side(Reading reading, uint32_t rule) {
    const Form *form = reading.premises->effects->outline->rules->pdata[rule];
    Gathering parts = {.all = true};
    for (uint32_t i = 2, arrow = outline_arrow(form); i < arrow; i++)
        if (form->items[i]->kind == FORM_LIST)
            gather(&reading, &parts, of_condition(&reading, form->items[i], true));
    return parts.claim;
}

static const Claim *of_rule(Premises *premises, uint32_t rule, uint32_t steps_back) {
    Kept *kept = &premises->kept[rule * (MOST_STEPS_BACK + 1) + steps_back];
    if (!kept->known)
        *kept = (Kept){of_left_side((Reading){premises, NULL, true, steps_back}, rule), true};
    return kept->claim;
}

static void survey_definitions(Premises *premises) {
    const Outline *outline = premises->effects->outline;
    for (guint i = 0; i < outline->constructs->len; i++) {
        const Form *form = outline->constructs->pdata[i];
        for (uint32_t k = 3; g_str_equal(form_head(form), "defglobal") && k < form->count; k++)
            if (form_is_number(form->items[k]))
                g_hash_table_insert(premises->globals, (gpointer)form->items[k - 2]->text, (gpointer)form->items[k]);
    }
    for (guint i = 0; i < outline->calls->len; i++) {
        const RuleUse *use = &g_array_index(outline->calls, RuleUse, i);
        bool binds = g_str_equal(form_head(use->form), "bind") && use->form->count > 1;
        bool binds_global = binds && g_str_has_prefix(use->form->items[1]->text, "?*");
        if (binds_global)
            g_hash_table_insert(premises->globals, (gpointer)use->form->items[1]->text, NULL);
        premises->functions_vary |= binds_global || (use->rule == NO_RULE && !binds && varies(use->form));
    }
}

Premises *premises_new(Arena *arena, Effects *effects, const Wiring *wiring) {
    const Outline *outline = effects->outline;
    Premises *premises = ARENA_NEW(arena, Premises, 1);
    *premises = (Premises){arena,
                           effects,
                           wiring,
                           arena_own(arena, g_string_chunk_new(1024), (GDestroyNotify)g_string_chunk_free),
                           ARENA_NEW(arena, const Port *, outline->relations->len + 1),
                           ARENA_NEW(arena, const Port *, outline->relations->len + 1),
                           arena_table(arena, g_str_hash, g_str_equal, NULL),
                           .kept = ARENA_NEW(arena, Kept, (size_t)(outline->rules->len + 1) * (MOST_STEPS_BACK + 1))};
    for (uint32_t i = 0; i < wiring->input_count; i++) {
        uint32_t relation = wiring->input_relations[i];
        if (relation != NO_RELATION && !wiring->inputs[i].array && !effects->of_relation[relation].assertions->len &&
            !effects_may_retract(effects, relation))
            premises->inputs[relation] = &wiring->inputs[i];
    }
    for (uint32_t i = 0; i < wiring->output_count; i++)
        if (wiring->output_relations[i] != NO_RELATION && !wiring->outputs[i].array)
            premises->outputs[wiring->output_relations[i]] = &wiring->outputs[i];
    survey_definitions(premises);
    return premises;
}

bool premises_call_never_holds(Premises *premises, const Form *call) {
    return !claims_can_hold(of_expression(&(Reading){.premises = premises}, call, true), NULL);
}

bool premises_rule_never_holds(Premises *premises, uint32_t rule) {
    return !claims_can_hold(of_left_side((Reading){.premises = premises}, rule), NULL);
}

bool premises_exclude(Premises *premises, uint32_t rule, uint32_t other) {
    return !claims_can_hold(of_rule(premises, rule, 0), of_rule(premises, other, 0));
}
