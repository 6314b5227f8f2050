/* The numbers, words and formulas in a decision table's cells. */
#ifndef EXECUTORS_DECISION_FORMULAS_H
#define EXECUTORS_DECISION_FORMULAS_H

#include "executors/decision/table.h"
#include "model/formula/context.h"

/* A part of a cell, or all of it, as a formula with decimal points. It lives as long as the model. NULL after
 * reporting. */
const Node *decision_formula(Model *model, const DecisionTable *table, const Node *cell, const char *text);
/* Such a formula as a bound of an input, in the input's unit. NULL after reporting. */
const Term *decision_bound_term(FormulaContext *work, const DecisionTable *table, const DecisionColumn *input,
                                const Node *formula);
/* An output's cell that is not blank, in the unit of its resource. NULL after reporting. */
const Term *decision_result_term(FormulaContext *work, const DecisionTable *table, const DecisionColumn *output,
                                 uint32_t row);
/* Of an output's cell that has been read without an error. NULL if it is blank, a word or a bare number. */
const Node *decision_result_formula(Model *model, const DecisionTable *table, const DecisionColumn *output,
                                    uint32_t row);
bool decision_is_bare_number(const DecisionColumn *column, const Node *formula, double *number);
/* False if the text is none of the words of this category or flag. */
bool decision_find_word(const ValueType *type, const char *text, uint32_t *word);
/* Adds to the last error which cell it is in, and what may stand there. Always false. */
bool decision_hint_forms(Model *model, const DecisionTable *table, uint32_t row, const DecisionColumn *column);

#endif
