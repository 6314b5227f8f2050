#include "executors/decision/formulas.h"

#include "executors/decision/cell.h"
#include "model/data/data_column.h"
#include "model/formula/fit.h"
#include "model/formula/formula.h"
#include "tables/number.h"

static bool is_between_digits(const char *text, const char *at) {
    return at > text && g_ascii_isdigit(at[-1]) && g_ascii_isdigit(at[1]);
}

/* As in `1,500`, but not in `0,125`. */
static bool may_part_thousands(const char *text, const char *at) {
    const char *start = at;
    while (start > text && g_ascii_isdigit(start[-1]))
        start--;
    return at - start <= 3 && *start != '0' && strspn(at + 1, G_CSET_DIGITS) == 3;
}

/* Makes decimal commas points. Gives a mark that could be read in two ways, or NULL. */
static const char *respell_marks(const DecisionText *table, char *text) {
    bool has_commas = table->decimal == ',' || (!table->decimal && table->has_semicolons);
    int depth = 0;
    for (char *at = text; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if ((*at != ',' && *at != '.') || !is_between_digits(text, at))
            continue;
        bool is_doubtful = *at == '.'   ? has_commas && may_part_thousands(text, at)
                           : has_commas ? depth > 0 || (!table->decimal && may_part_thousands(text, at))
                                        : depth <= 0;
        if (is_doubtful)
            return at;
        if (has_commas)
            *at = '.';
    }
    return NULL;
}

static const Node *make_formula(Model *model, const DecisionText *table, const Node *cell, const char *text) {
    char *spelt = arena_string(model->arena, text);
    const char *mark = respell_marks(table, spelt);
    if (!mark)
        return g_str_equal(spelt, cell->text) ? cell : node_scalar(model->arena, spelt, cell->where);
    diagnostics_error(model->diagnostics, cell->where, "the %s in '%s' may mark decimals or thousands%s",
                      *mark == ',' ? "comma" : "point", text, *mark == ',' ? ", or part two values" : "");
    diagnostics_hint(model->diagnostics, "write no mark between thousands and a space between values; name the decimal "
                                         "mark as in decide: {file: FILE, decimal: \",\"}");
    return NULL;
}

const Node *decision_formula(Model *model, const DecisionTable *table, const Node *cell, const char *text) {
    g_autofree char *key = g_strdup_printf("%p %s", (const void *)cell, text);
    const Node *formula = g_hash_table_lookup(table->text->formulas, key);
    if (!formula && (formula = make_formula(model, table->text, cell, text)))
        g_hash_table_insert(table->text->formulas, g_steal_pointer(&key), (void *)formula);
    return formula && table->spec->element ? element_bind(model->arena, formula, table->spec->element) : formula;
}

bool decision_is_bare_number(const DecisionColumn *column, const Node *formula, double *number) {
    return column->shown->unit && number_parse(formula->text, '.', number);
}

const Term *decision_bound_term(FormulaContext *work, const DecisionTable *table, const DecisionColumn *input,
                                const Node *formula) {
    Model *model = work->model;
    TreeObject *object = table->job->object;
    double number = 0;
    bool is_bare = decision_is_bare_number(input, formula, &number);
    if (is_bare && input->shown->unit == input->own->unit)
        return term_constant(model, input->sort, number);
    const Term *term =
        is_bare ? term_constant(model, term_type_of(input->shown), number) : formula_read(work, object, formula, NULL);
    /* Beside a difference of temperatures, `2 degC` is two degrees. */
    const Term *fitted = input->sort.difference && term_is_constant(term)
                             ? term_to_interval(model, term, input->own->unit)
                         : is_bare ? term_to(model, term, term_type_of(input->own))
                                   : NULL;
    const Syntax *syntax = term && !fitted ? syntax_of(model, formula) : NULL;
    if (!syntax)
        return fitted;
    return term_finite(model, formula_fit(&(Scope){work, formula, object, .self = object}, syntax, term,
                                          term_type_of(input->own),
                                          arena_printf(model->lowering->scratch, "'%s'", input->name)));
}

bool decision_find_word(const ValueType *type, const char *text, uint32_t *word) {
    if (type->kind == VALUE_FLAG) {
        const char *flag = data_column_flag(text);
        *word = g_str_equal(flag, "true");
        return *word || g_str_equal(flag, "false");
    }
    return type->kind == VALUE_CATEGORY && data_column_find_word(text, type->words, type->word_count, word);
}

const Term *decision_result_term(FormulaContext *work, const DecisionTable *table, const DecisionColumn *output,
                                 uint32_t row) {
    Model *model = work->model;
    const Node *cell = decision_text_cell(table->text, row, output->place);
    uint32_t word = 0;
    double number = 0;
    if (decision_find_word(&output->own->type, cell->text, &word))
        return term_constant(model, term_type_of(output->own), word);
    const Node *formula = decision_formula(model, table, cell, cell->text);
    if (!formula)
        return NULL;
    if (decision_is_bare_number(output, formula, &number))
        return term_to(model, term_constant(model, term_type_of(output->shown), number), term_type_of(output->own));
    return formula_read_as(work, table->job->object, formula, output->own,
                           arena_printf(model->lowering->scratch, "'%s'", output->name));
}

const Node *decision_result_formula(Model *model, const DecisionTable *table, const DecisionColumn *output,
                                    uint32_t row) {
    const Node *cell = decision_text_cell(table->text, row, output->place);
    if (cell_is_blank(cell->text) || decision_find_word(&output->own->type, cell->text, &(uint32_t){0}))
        return NULL;
    const Node *formula = decision_formula(model, table, cell, cell->text);
    return decision_is_bare_number(output, formula, &(double){0}) ? NULL : formula;
}

static const char *forms_of(const DecisionColumn *input) {
    if (input->is_month)
        return "'-', a month, a list such as 'Jan, Jul', a span such as 'Nov..Feb', or 'not' and one of those";
    switch (input->own->type.kind) {
    case VALUE_CATEGORY:
        return "'-', a word, a list of words, or 'not' and a list";
    case VALUE_FLAG:
        return "'-', 'true' or 'false'";
    default:
        return "'-', a value, a comparison such as '< 2' or '>= 2', or a span such as '2..5'; a bound may be a formula";
    }
}

bool decision_hint_forms(Model *model, const DecisionTable *table, uint32_t row, const DecisionColumn *column) {
    diagnostics_hint(model->diagnostics, "this is row '%s', column '%s', where a cell may be empty, %s",
                     table->text->names[row], table->text->headings[column->place]->text,
                     column->target == NO_ID ? forms_of(column) : "a value or a formula");
    return false;
}
