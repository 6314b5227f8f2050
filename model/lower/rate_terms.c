#include "model/lower/rate_terms.h"

#include "model/formula/context.h"
#include "model/lower/movement.h"

/* A product, as its constant factor in SI units and its other factors. */
typedef struct {
    double factor;
    GPtrArray *others;
} Product;

static char *spell_product(const Scope *scope, const Syntax *syntax);

static char *spell_factor(const Scope *scope, const Syntax *syntax, const Variable *named) {
    if (named)
        return g_strdup(named->path);
    GString *text = g_string_new(syntax->text);
    g_string_append_printf(text, "(%d %.17g", syntax->kind, syntax->number);
    for (uint32_t i = 0; i < syntax->count; i++) {
        g_autofree char *argument = spell_product(scope, syntax->arguments[i]);
        g_string_append_printf(text, ",%s", argument);
    }
    return g_string_free(g_string_append_c(text, ')'), false);
}

static void multiply(const Scope *scope, const Syntax *syntax, bool divides, Product *product) {
    if (syntax->kind == SYNTAX_MULTIPLY || syntax->kind == SYNTAX_DIVIDE || syntax->kind == SYNTAX_NEGATE) {
        for (uint32_t i = 0; i < syntax->count; i++)
            multiply(scope, syntax->arguments[i], divides != (i && syntax->kind == SYNTAX_DIVIDE), product);
        return;
    }
    const Variable *named = syntax->kind == SYNTAX_NAME ? formula_find(scope, syntax).variable : NULL;
    named = named ? named->target : NULL;
    if (syntax->kind == SYNTAX_NUMBER || (named && variable_is_constant(named))) {
        const Unit *unit = named ? named->quantity->unit : syntax->unit;
        double number = named ? named->value : syntax->number, in_si = unit ? unit_to_si(number, unit) : number;
        product->factor *= divides ? 1 / in_si : in_si;
        return;
    }
    g_autofree char *text = spell_factor(scope, syntax, named);
    g_ptr_array_add(product->others, g_strconcat(divides ? "/" : "*", text, NULL));
}

static int compare_texts(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

/* Without its sign. */
static char *spell_product(const Scope *scope, const Syntax *syntax) {
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    Product product = {1, others};
    multiply(scope, syntax, false, &product);
    g_ptr_array_sort(others, compare_texts);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%.9g", fabs(product.factor));
    for (guint i = 0; i < others->len; i++)
        g_string_append(text, others->pdata[i]);
    return g_string_free(text, false);
}

static bool names_moving(const Scope *scope, const Syntax *syntax, const uint8_t *moves) {
    const Variable *named = syntax->kind == SYNTAX_NAME ? formula_find(scope, syntax).variable : NULL;
    bool found = named && named->target && moves[named->target->id] & MOVES_WITH_STOCK;
    for (uint32_t i = 0; !found && i < syntax->count; i++)
        found = names_moving(scope, syntax->arguments[i], moves);
    return found;
}

static void add_terms(const Scope *scope, const Syntax *syntax, const uint8_t *moves, GPtrArray *terms) {
    if (syntax->kind == SYNTAX_ADD || syntax->kind == SYNTAX_SUBTRACT || syntax->kind == SYNTAX_NEGATE)
        for (uint32_t i = 0; i < syntax->count; i++)
            add_terms(scope, syntax->arguments[i], moves, terms);
    else if (names_moving(scope, syntax, moves))
        g_ptr_array_add(terms, spell_product(scope, syntax));
}

GPtrArray *rate_terms_spell(Model *model, const ProcessDraft *job, const uint8_t *moves) {
    GPtrArray *terms = g_ptr_array_new_with_free_func(g_free);
    const Node *node = job->shorthand ? node_get(job->spec, job->stock ? "rate" : "formula") : NULL;
    const Syntax *syntax = node ? syntax_of(model, node) : NULL;
    if (syntax) {
        FormulaContext work;
        work_open(&work, model, job);
        add_terms(&(Scope){&work, node, job->object, .self = job->object}, syntax, moves, terms);
        work_close(&work);
    }
    return terms;
}
