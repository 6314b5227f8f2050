/* A decision table as it is written, in a file or in the model. The objects of a type share it. */
#ifndef EXECUTORS_DECISION_TEXT_H
#define EXECUTORS_DECISION_TEXT_H

#include "executors/decision/sheet.h"
#include "model/formula/drafts.h"

enum { DECISION_MOST_ROWS = 5000, DECISION_MOST_COLUMNS = 100 };

typedef struct {
    const char *name, *about; /* `about` may be NULL */
    Location where;
} DecisionRow;

/* It lives as long as the model. The columns `rule` and `about` are not among its headings. */
typedef struct {
    const char *origin; /* the file as the model names it, or the place of the list */
    const char *digest;
    Location where; /* of the heading */
    uint32_t row_count, column_count;
    const DecisionRow *rows;
    const char *const *names; /* of the rows, ending with NULL */
    const Location *places;   /* of the rows */
    const Node *const *headings;
    const Node *const *cells; /* by row, then by column; an absent one has the text "" */
    char decimal;             /* the mark that the model states, or 0 */
    bool has_semicolons;

    DecisionSheet *sheet;

    /* While the model loads, these save the next object some work. */
    GHashTable *formulas; /* a Node for each formula in a cell, by the cell's place and the formula's text */
    GBytes *last_question;
    Coverage last_answer;
} DecisionText;

/* Of the step's `decide`. NULL after reporting. */
DecisionText *decision_text_read(Model *model, const TreeObject *object, const StepDraft *draft);

/* After the load. NULL if the rows could not be read, or the load did not come to them. */
const DecisionSheet *decision_text_sheet(Model *model, const TreeObject *object, const StepDraft *draft);
/* Likewise, and NULL too if their names or headings were refused. */
const DecisionText *decision_text_recall(Model *model, const TreeObject *object, const StepDraft *draft);

static inline const Node *decision_text_cell(const DecisionText *text, uint32_t row, uint32_t column) {
    return text->cells[(size_t)row * text->column_count + column];
}

#endif
