/* The results of an analysis, as it writes them. All texts are copied. */
#ifndef ENGINE_ANALYSIS_FINDINGS_H
#define ENGINE_ANALYSIS_FINDINGS_H

#include <jansson.h>

#include "db/store/analysis.h"
#include "engine/trials/trials.h"

typedef struct {
    Arena *arena;
    GArray *rows; /* of Finding, in the order in which they are printed */
    GPtrArray *remarks, *settings, *choices;
    uint32_t situation;
    /* The analysis sets these itself. */
    situ_status status; /* with which the command ends, though it has results */
    bool is_table;      /* as in StoredAnalysis */
    json_t *details;    /* an object, for what the report draws */
} Findings;

/* It lives in the arena. */
Findings *findings_new(Arena *arena);

/* The name is "" for what concerns the whole analysis. The rows of one name should follow each other. */
void findings_number(Findings *findings, const char *name, const char *quantity, double value, const char *unit);
/* The quantity, and then QUANTITY_low and QUANTITY_high unless they are NaN. */
void findings_interval(Findings *findings, const char *name, const char *quantity, double value, double low,
                       double high, const char *unit);
void findings_text(Findings *findings, const char *name, const char *quantity, const char *text);
/* A whole sentence, which is printed after the table. */
void findings_remark(Findings *findings, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The trial that a search has found: it is added to the store as a run, and can be saved. */
void findings_set_best(Findings *findings, const Trials *trials, uint32_t situation, const double *values);

/* Fills in the results of `analysis`, once. They live in the arena of the findings. */
void findings_seal(Findings *findings, StoredAnalysis *analysis);

#endif
