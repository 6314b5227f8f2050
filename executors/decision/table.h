/* A decision table of one step, with its names looked up. The step's own program finds the row and works out the
 * outputs. This is what is kept to tell which row applied, or why none did. */
#ifndef EXECUTORS_DECISION_TABLE_H
#define EXECUTORS_DECISION_TABLE_H

#include "executors/decision/text.h"
#include "expert/unmet.h"
#include "model/formula/term.h"

/* An entry of `inputs`. */
typedef struct {
    const char *name;
    const Node *formula;
    const Quantity *quantity;
    const Term *term; /* staged; only while the step is compiled */
    uint32_t place;   /* of its value, among those that decision_run() is given */
} DecisionPort;

typedef struct {
    uint32_t place; /* among the text's columns */
    const char *name;
    const Quantity *own;   /* of an input's value, or of an output's resource */
    const Quantity *shown; /* that of a bare number in a cell */
    /* Of an input. */
    const Node *formula;
    TermType sort;
    bool is_month;
    ValueSpan range;
    /* Of an output. */
    uint32_t target;
} DecisionColumn;

/* One end of what a cell allows, in the unit of its input. */
typedef struct {
    double value;        /* infinite for an open end; NaN if it moves during the run */
    uint32_t bound;      /* the table's bound that gives it in a run, or NO_ID if it is the same in all runs */
    bool is_past;        /* the end is just past the value */
    const Node *formula; /* NULL for a bare number, a word or an open end */
} CellEnd;

static inline double cell_end_place(CellEnd end) { return end.is_past ? nextafter(end.value, INFINITY) : end.value; }

typedef struct {
    CellEnd from, to; /* it includes `from` and not `to` */
} CellRange;

/* As a CellForm. */
typedef struct {
    const CellRange *ranges;
    uint32_t count;
    bool is_negated;
} CellTest;

/* A formula in a cell that moves, or that comes of a parameter. */
typedef struct {
    const Node *formula;
    uint32_t input;
} DecisionBound;

typedef struct {
    Executor executor;
    const DecisionText *text;
    const DecisionColumn *inputs, *outputs; /* from left to right */
    const DecisionBound *bounds;
    DecisionPort *ports;
    uint32_t input_count, output_count, bound_count, port_count;
    const CellTest *tests;    /* by row, then by input */
    const bool *gives;        /* by row, then by output: the cell is not empty */
    const uint32_t *outcomes; /* as in a CoverageQuestion */
    const bool *shares;       /* as in a Coverage */
    bool first_wins, is_on_demand, has_all_defaults;
    const Node *spec;
    const ProcessDraft *job;
} DecisionTable;

/* The row of a table's program: one of its rows, or their number if the defaults serve, or else this. */
enum { DECISION_NO_ANSWER = -1 };

static inline const CellTest *decision_test(const DecisionTable *table, uint32_t row, uint32_t input) {
    return &table->tests[(size_t)row * table->input_count + input];
}

/* `values` are those of the inputs, and then those of the bounds. */
bool decision_row_applies(const DecisionTable *table, uint32_t row, const double *values);
/* The first row from this one on that applies, or else the number of rows. */
uint32_t decision_next_row(const DecisionTable *table, uint32_t row, const double *values);
/* Whether the row and the defaults give all outputs. The number of rows stands for none of them. */
bool decision_row_is_whole(const DecisionTable *table, uint32_t row);

/* "at level = 5 m, season = frost ", with its last space; nothing if there are no inputs. */
void decision_append_place(const DecisionTable *table, const double *values, GString *out);
/* Why these values have no answer, to g_free(); or NULL if they have one. */
char *decision_fault(const DecisionTable *table, const double *values);
/* Whether a table that has no answer at these values leaves them to the next producer. */
bool decision_gives_way(const DecisionTable *table, const double *values);
/* Why the row does not fire at these values: its first cell that does not hold, or the row that wins instead. */
Unmet decision_why_not(const DecisionTable *table, uint32_t row, const double *values, Arena *arena);

/* Its `in` is the program's row, then the values, and then those of any ports that are no input. */
Outcome decision_run(const Executor *executor, Activation *activation);

#endif
