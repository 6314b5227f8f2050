/* Why a value is what it is: the tree that `situ explain` shows. Texts that do not apply are NULL. */
#ifndef ENGINE_EXPLAIN_REASON_H
#define ENGINE_EXPLAIN_REASON_H

#include "engine/explain/rule_account.h"

typedef enum {
    SOURCE_CONSTANT,
    SOURCE_INITIAL,
    SOURCE_SETTING, /* a constant or an initial value from `--set` */
    SOURCE_DATA,
    SOURCE_GAP, /* a row that `gaps` made up */
    SOURCE_ANSWER,
    SOURCE_OVERRIDE,
    SOURCE_PROCESS,
    SOURCE_STOCK,
    SOURCE_GAIN,    /* what a stock gained at one rate, which a process computed */
    SOURCE_GAINS,   /* what it gained at several, in the earlier part of a step */
    SOURCE_WINDOW,  /* sums up the resource from `time` on */
    SOURCE_DELAY,   /* a `delay`, whose text stands in `path` */
    SOURCE_EARLIER, /* written in an earlier run, by what the present model no longer shows */
    SOURCE_FAILURE, /* there is no value, since the run failed first */
} Source;

typedef enum { DETAIL_FORMULA, DETAIL_LOCAL, DETAIL_RULE, DETAIL_CALL, DETAIL_DRAW, DETAIL_PRINTED } DetailKind;

/* A formula's name and text, a local and its value, a rule and its facts, a call and its answer, a distribution and its
 * draw, or printed text. */
typedef struct {
    DetailKind kind;
    const char *name, *text;
    const TracedFiring *firing; /* of a rule */
} Detail;

typedef struct {
    const char *path;
    const ValueType *type;
    double value;
    const char *wkt; /* of a geometry, if it is still known */
    Time time;       /* when it was written; TIME_NONE for a constant or an initial value */
    Time lapsed;     /* if it had by the time that was asked about; otherwise TIME_NEVER */
    Source source;
    int64_t run;      /* the ancestor that wrote it, or 0 for the run itself */
    const char *role; /* of an input: "past", "condition", "previous amount"; NULL for a present value */
    const char *text; /* a constant as it was written, a setting, a window's function, or a data query */
    Location where;   /* of the constant, the process or the data row */
    Duration step;    /* of a stock, and of its gain */
    const char *process, *track_step;
    const char *cause;   /* "clock", "condition" or "need" */
    const char *because; /* the same in words */
    const char *executor, *executor_origin;
    const char *shortfall; /* of a window that is shorter than it should be */
    const char *failure;   /* of the root: why the run failed at the time that was asked about */
    bool has_rules;
    RuleAccount account; /* if it has */
    GArray *details;     /* of Detail */
    GPtrArray *inputs;   /* of Reason */
    bool is_solved;      /* a gain of an adaptive stock: its inputs are those at the beginning of the step */
    bool cut;            /* its origin lies beyond the depth that was asked for */
    bool repeated;       /* it is explained further up */
} Reason;

const char *reason_source_name(Source source);

/* Appends " (FILE:LINE)", as far as those are known. */
void reason_append_place(GString *line, Location where);

/* The tree as lines of text, or as JSON, to g_free(). `asked` is the time that was asked about. `way_to_all` is as for
 * ranked_lines_finish(). */
char *reason_text(const Reason *reason, Time asked, const char *way_to_all);
char *reason_json(const Reason *reason, Time asked);

#endif
