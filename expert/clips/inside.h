/* What the files of the engine share. */
#ifndef EXPERT_CLIPS_INSIDE_H
#define EXPERT_CLIPS_INSIDE_H

#include "expert/clips/engine.h"

#define Run ClipsRun /* a function of CLIPS has the name of the kernel's type */
#include <clips/clips.h>
#undef Run

#define FUNCTION_HOLDS "situ-holds"     /* is put round each condition that may give something other than a flag */
#define FUNCTION_IN_TURN "situ-in-turn" /* is put round each of the outline's `turn_calls` */
#define TURN_PREFIX "situ-turn-of-"     /* before the name of a rule, names its hidden fact and its hidden rule */
#define ROUTER_CAPTURE "situ-capture"   /* prints into `capture` */

/* Left sides also run while the last attempt's facts are retracted, and globals are evaluated as they load. In those
 * phases the host is not asked. */
typedef enum { PHASE_LOADING, PHASE_CLEARING, PHASE_LIVE } EnginePhase;

typedef void (*AnyFunction)(void);
typedef intBool (*Evaluator)(void *, void *, DATA_OBJECT *);

enum { WRAPPED_COUNT = 11 };

typedef struct {
    struct defrule *first; /* of its alternatives */
    struct defrule *turn;  /* likewise of the hidden rule that gives it its turn, or NULL */
    int salience;
} LoadedRule;

struct Engine {
    void *clips;
    const Outline *outline;
    struct deftemplate **templates; /* by relation */
    GHashTable *rule_indices;       /* from each alternative of a defrule */
    GArray *rules;                  /* of LoadedRule */
    const FiringOrder *order;       /* that the rules' saliences in CLIPS stand for */
    EnginePhase phase;
    const RuleAttempt *attempt;
    RuleReport report;

    GString *errors;     /* in CLIPS's words */
    size_t error_offset; /* how far the parser had read at its first error */
    bool called_host;
    GString *capture;
    bool is_traced_firing; /* one is under way */

    Evaluator call_function, call_generic; /* CLIPS's own */
    AnyFunction wrapped[WRAPPED_COUNT];    /* likewise */
    uint32_t depth;
    uintptr_t stack_base;
    uint64_t symbols_made;
    uint32_t calls_made[FUNCTION_COUNT];

    GArray *arguments; /* of Atom: a stack, since calls nest */
    HostAnswer answer;
    GPtrArray *kept;
    GHashTable *facts;   /* a set in which facts that match are equal */
    long long next_fact; /* the index of the first that has not been held against it */
    GQueue pending;      /* rows that wait to be asserted */
    uint32_t matching;   /* the rule whose left side is making a call in its turn, or NO_RULE */
};

static inline Engine *engine_of(void *clips) { return ((struct environmentData *)clips)->context; }

static inline uint32_t engine_rule_of(const Engine *engine, uint32_t firing) {
    return report_rule_of(&engine->report, firing);
}

/* Puts a function of ours in the place of one of CLIPS's, whose parser and checks of arguments stay. */
static inline void engine_replace(Engine *engine, const char *name, char gives, AnyFunction call) {
    struct FunctionDefinition *function = FindFunction(engine->clips, name);
    function->returnValueType = gives;
    function->functionPointer = (int (*)(void))call;
}

/* source.c */
/* The constructs in the order of loading, as a GArray of RuleUse. It does not depend on the order of the rules. */
GArray *engine_loading_order(const Outline *outline);
/* The text that CLIPS is given. Free it with g_free(). */
char *engine_source(const Outline *outline, const Form *construct);
/* Likewise the hidden rule that gives one of the outline's `turn_rules` its turn. */
char *engine_turn_source(const Outline *outline, uint32_t rule);
/* The place in the construct as it was written that an offset into that text stands for. */
const char *engine_source_place(const Outline *outline, const Form *construct, size_t offset);

/* values.c */
void engine_define_values(Engine *engine);
bool engine_fields_match(struct field a, struct field b);

/* duplicates.c */
void engine_watch_duplicates(Engine *engine);
/* Call it before a reset. */
void engine_forget_duplicates(Engine *engine);
/* Retracts each new fact that matches an older one. */
void engine_drop_duplicates(Engine *engine);

/* numbers.c */
void engine_define_numbers(Engine *engine);

/* run.c */
void engine_watch(Engine *engine);

/* outcome.c */
bool engine_stopped(const Engine *engine);
/* Ends the attempt; the first outcome and cause stay. */
void engine_stop(Engine *engine, Outcome outcome);
void engine_fail(Engine *engine, const char *format, ...) G_GNUC_PRINTF(2, 3);
void engine_spend(Engine *engine, uint64_t work);
/* Takes the text. */
void engine_remark(Engine *engine, NoteKind kind, char *text);

/* facts.c */
struct field engine_field(Engine *engine, Atom atom);
/* False for a fact's address and the like. */
bool engine_atom(struct field field, Atom *atom);
void engine_assert(Engine *engine, struct deftemplate *template, const struct field *fields, size_t count);
void engine_append_fact(Engine *engine, GString *out, struct fact *fact);
/* Fails the attempt if an input has been left with two values. */
void engine_check_inputs(Engine *engine);
void engine_read_outputs(Engine *engine);

/* bounding.c */
void engine_define_bounds(Engine *engine);

/* calls.c */
void engine_define_calls(Engine *engine);
/* Asserts the rows of `sql-facts`, or drops them if the attempt has stopped. */
void engine_assert_pending(Engine *engine);

/* text.c */
void engine_define_text(Engine *engine);
/* CLIPS's first message among `errors`, on one line and without its code. Free it with g_free(). */
char *engine_error_text(const Engine *engine);

#endif
