#include "model/formula/elements.h"

#include "model/formula/sets.h"

const Dimension *formula_dimension(const Scope *scope, const Syntax *syntax) {
    return syntax->kind == SYNTAX_NAME ? tree_dimension(&scope_model(scope)->tree, syntax->text) : NULL;
}

bool formula_is_dimension(const Scope *scope, const Syntax *syntax) {
    return formula_dimension(scope, syntax) ||
           (syntax_is_word(syntax, DIMENSION_SUBSTANCE) && !tree_scope_of(scope->object, syntax->text, NULL) &&
            !formula_staged(scope->work, syntax->text, NULL) &&
            (!scope->work->job || job_find_local(scope->work->job, syntax->text) == NO_ID));
}

bool formula_dimension_is_clear(const Scope *scope, const Syntax *name) {
    const TreeObject *holder = tree_scope_of(scope->object, name->text, NULL);
    if (!holder)
        return true;
    formula_error(scope, name, "here '%s' could be the dimension, or the %s '%s%s%s'", name->text,
                  tree_child(holder, name->text) ? "object" : "resource", holder->path, holder->parent ? "." : "",
                  name->text);
    return formula_advise(scope, "rename one of them, or write 'self.%s' for what is not the dimension", name->text);
}

static const Quantity *category_of(Model *model, const Dimension *dimension) {
    g_autofree char *key = g_strconcat("\n", dimension->name, NULL); /* no unit is spelt so */
    Quantity *quantity = g_hash_table_lookup(model->lowering->quantities, key);
    if (!quantity) {
        quantity = ARENA_NEW(model->arena, Quantity, 1);
        quantity->type = (ValueType){VALUE_CATEGORY, dimension->count, dimension->words, ""};
        g_hash_table_insert(model->lowering->quantities, (void *)arena_string(model->arena, key), quantity);
    }
    return quantity;
}

const Term *formula_element(const Scope *scope, const Syntax *name) {
    Model *model = scope_model(scope);
    const Dimension *dimension = formula_dimension(scope, name);
    uint32_t place = 0;
    if (!element_place(scope->node->element, dimension, &place)) {
        formula_error(scope, name, "'%s' is a dimension, and this formula does not run over it", name->text);
        return formula_advise(scope, "say 'over: %s' beside the formula, or put this inside 'sum(%s, ...)'", name->text,
                              name->text);
    }
    return formula_dimension_is_clear(scope, name)
               ? term_constant(model, term_type_of(category_of(model, dimension)), place)
               : NULL;
}

static gboolean has_words(void *name, void *dimension, void *words) {
    (void)name;
    return ((const Dimension *)dimension)->words == words;
}

bool formula_find_word(const Model *model, const ValueType *category, const char *word, uint32_t *place) {
    const Dimension *dimension =
        model->tree.dimensions && category->word_count > g_hash_table_size(model->tree.dimensions)
            ? g_hash_table_find(model->tree.dimensions, has_words, (void *)category->words)
            : NULL;
    if (dimension)
        return dimension_place(dimension, word, place);
    for (*place = 0; *place < category->word_count; ++*place)
        if (g_str_equal(category->words[*place], word))
            return true;
    return false;
}

Scope formula_at_element(const Scope *scope, const Dimension *dimension, uint32_t place) {
    Arena *scratch = scope_model(scope)->lowering->scratch;
    Element element = {{dimension}, {place}, .rank = 1, .outer = scope->node->element};
    Scope inner = *scope;
    inner.node = element_bind(scratch, scope->node, arena_copy(scratch, &element, sizeof element));
    return inner;
}

static bool runs_over_first(const Syntax *syntax) {
    return syntax->kind == SYNTAX_CALL && syntax->count == 2 &&
           g_strv_contains((const char *const[]){"sum", "avg", "min", "max", "count", NULL}, syntax->text);
}

const Dimension *formula_runs_over(const Scope *scope, const Syntax *syntax) {
    return runs_over_first(syntax) ? formula_dimension(scope, syntax->arguments[0]) : NULL;
}

/* `unbound` is the outermost element of the scope, so what is added to it counts as bound from then on. */
static void gather(const Scope *scope, const Syntax *syntax, Element *unbound) {
    while (syntax->kind == SYNTAX_NAME && unbound->rank < MOST_DIMENSIONS) {
        const Dimension *dimension = formula_find(scope, syntax).lookup.unbound;
        if (!dimension)
            return;
        unbound->over[unbound->rank++] = dimension;
    }
    Scope inner = *scope;
    TreeObjects set = {0};
    if (formula_runs_over(scope, syntax)) {
        inner = formula_at_element(scope, formula_runs_over(scope, syntax), 0);
    } else if (runs_over_first(syntax) && formula_is_set(scope, syntax->arguments[0])) {
        if (!formula_read_set(scope, syntax->arguments[0], &set) || !set.count)
            return;
        inner.object = set.items[0];
        inner.in_set = true;
    }
    for (uint32_t i = 0; i < syntax->count; i++)
        gather(&inner, syntax->arguments[i], unbound);
}

Element formula_free_dimensions(const Scope *scope, const Syntax *syntax) {
    Lowering *lowering = scope_model(scope)->lowering;
    Element unbound = {.outer = scope->node->element};
    if (!syntax || !scope_model(scope)->tree.dimensions)
        return unbound;
    Node node = *scope->node;
    Scope within = *scope;
    node.element = &unbound;
    within.node = &node;
    bool quiet = lowering->quiet;
    lowering->quiet = true;
    gather(&within, syntax, &unbound);
    lowering->quiet = quiet;
    return unbound;
}
