/* All the rows and columns of a decision table as they are written, for an editor. A table with errors has one too. */
#ifndef EXECUTORS_DECISION_SHEET_H
#define EXECUTORS_DECISION_SHEET_H

#include "base/diagnostics.h"
#include "executors/decision/coverage.h"

typedef enum { SHEET_UNREAD, SHEET_TEXT, SHEET_WORKBOOK, SHEET_LIST } SheetForm;

typedef struct {
    uint32_t process;
    CoverageFault kind;
    uint32_t row, above;      /* as in a CoverageFinding */
    const char *const *cells; /* by column: what the inputs' cells would be to cover just the fault; NULL for others */
} SheetFault;

typedef struct {
    SheetForm form;
    char separator;      /* of a text */
    bool has_other_rows; /* its file has rows that are not among these, as `where` and `skip` leave them */
    Location where;      /* of the heading, or of the list */
    uint32_t row_count, column_count;
    const char **headings, **cells; /* the cells by row, then by column */
    const Location *places;         /* of the rows */
    GArray *faults;                 /* of SheetFault, for all the processes that have the table */
} DecisionSheet;

#endif
