/* One try of a rule set on some inputs, and the report of what came of it, whichever engine runs the rules. */
#ifndef EXPERT_ATTEMPT_H
#define EXPERT_ATTEMPT_H

#include "base/watchdog.h"
#include "expert/bounds.h"
#include "expert/effects.h"
#include "expert/host.h"

#define NO_FIRING UINT32_MAX

/* The order in which rules fire, as expert/order.h finds it. */
typedef struct {
    const uint32_t *places;   /* by rule: of two that are ready, the one with the lower place fires */
    const GPtrArray *circles; /* each a GArray of the rules, by name, that wait for each other */
} FiringOrder;

/* A process's ports, with the relation of each in the outline, or NO_RELATION where no rule names it. */
typedef struct {
    const Port *inputs, *outputs;
    uint32_t input_count, output_count;
    const uint32_t *input_relations, *output_relations;
    Time zone;
    bool as_written;
    const FiringOrder *order;
    GHashTable *elements; /* the ports that are elements of arrays, by name; NULL if there are none */
    const Effects *effects;
    const bool *leading; /* by rule: whether it may lead to an output */
} Wiring;

typedef struct {
    const Wiring *wiring;
    Host *host;
    Activation *activation; /* for the host */
    const double *in;       /* NaN for one that cannot be had, and so has no fact */
    double *out;            /* gets the outputs and their defaults; NaN for one that is unset */
    bool traced, in_place;
    Watchdog *watchdog;               /* or NULL */
    const bool *muted;                /* by rule: those that may not fire; or NULL */
    const char *question;             /* as in an Activation */
    const struct DirectRules *direct; /* the wiring's rules as expert/direct runs them; or NULL */
} RuleAttempt;

typedef struct {
    uint32_t rule;
    long long first_fact; /* the facts from this index on are its own or later firings' */
} Firing;

typedef struct {
    NoteKind kind;
    size_t firings; /* how many had begun */
    char *text;
} RuleRemark;

/* What became of a value or a bound that a firing gave an output. */
typedef struct {
    NoteKind effect; /* NOTE_SET, NOTE_HELD or NOTE_OVERRULED */
    uint32_t output, firing;
} Ruling;

typedef enum { FAULT_GAP, FAULT_CONFLICT, FAULT_MISFIT, FAULT_NO_ELEMENT, FAULT_BOUNDS } FaultKind;

typedef struct {
    FaultKind kind;
    uint32_t output;
    uint32_t rules[2]; /* the authors of a conflict's values, or of a misfit; NO_RULE for a deffacts */
    double values[2];  /* of a conflict; or the lower and the upper bound, which in a gap may be infinite */
    char *fact;        /* a misfit, or one that names no element, as CLIPS prints it */
} Fault;

typedef struct {
    Outcome outcome; /* whether the rules ran to their end */
    GString *cause;  /* of OUTCOME_FAIL; empty if the kernel knows it */
    uint32_t rule;   /* that failed, or whose call needs something; or NO_RULE */
    uint64_t work;
    GArray *firings; /* of Firing */
    GArray *remarks; /* of RuleRemark, if it was traced */
    GArray *faults;  /* of Fault, at most one for each output */
    GArray *bounds;  /* of RankedBound, by firing */
    GArray *rulings; /* of Ruling, by firing; empty if there are faults */
    GString *printed;
} RuleReport;

RuleReport report_new(void);
void report_free(RuleReport *report);
/* Forgets the last attempt. */
void report_reset(RuleReport *report);

static inline uint32_t report_rule_of(const RuleReport *report, uint32_t firing) {
    return firing == NO_FIRING ? NO_RULE : g_array_index(report->firings, Firing, firing).rule;
}

/* Adds to the report's work. True if the attempt's watchdog stops it. */
bool attempt_spend(const RuleAttempt *attempt, RuleReport *report, uint64_t work);
/* Gives the host back what its calls have kept. */
void attempt_release(const RuleAttempt *attempt, GPtrArray *kept);

#endif
