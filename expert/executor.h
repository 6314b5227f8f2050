/* A rule set with its ports, as the kernel runs it. */
#ifndef EXPERT_EXECUTOR_H
#define EXPERT_EXECUTOR_H

#include "expert/rule_set.h"
#include "kernel/plan.h"

typedef struct {
    Executor executor;
    RuleSet *set;
    Wiring wiring;
    Host *host;
    const struct DirectRules *direct; /* or NULL */
    bool gives_way;                   /* where it leaves an output unset, as an on-demand process does */
    const Probe *const *side_inputs;  /* by input, as in a Binding; or NULL */
} RuleExecutor;

/* It owns nothing: the set, the ports and the host must outlive it. False after errors. */
bool rule_executor_init(RuleExecutor *rules, RuleSet *set, Wiring ports, Host *host);

/* One activation, in the environments of its run. `watchdog` may be NULL. */
Outcome rule_executor_run(const RuleExecutor *rules, EngineStack *engines, Watchdog *watchdog, Activation *activation);

/* Whether the attempt's only fault is that it left outputs unset, and the rule set may. */
bool rule_executor_gives_way(const RuleExecutor *rules, const RuleReport *report);
/* Says what is wrong with an output, naming the rules involved. */
void rule_executor_append_fault(const RuleExecutor *rules, GString *out, const Fault *fault);
/* Why an attempt has no result, or NULL if it has one or the kernel knows why not. Free it with g_free(). */
char *rule_executor_failure(const RuleExecutor *rules, const RuleReport *report);

/* Whether a number lies outside the port's range by more than the rounding of a conversion. */
bool port_excludes(const Port *port, double value);
/* Appends a value with its port's unit. */
void port_append_value(const Port *port, GString *out, double value);
/* Appends what a port's fact holds, as in "one of the words low, high". */
void port_append_kind(const Port *port, GString *out);

#endif
