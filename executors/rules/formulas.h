/* The formulas in a rule set's calls: found once, declared for each process, and looked up during a run. */
#ifndef EXECUTORS_RULES_FORMULAS_H
#define EXECUTORS_RULES_FORMULAS_H

#include "expert/host.h"
#include "expert/outline.h"
#include "model/lower/executor.h"

typedef struct RuleFormulas RuleFormulas;

/* It lives as long as the model, and so must the outline. */
RuleFormulas *rule_formulas_new(Model *model, const Outline *outline);
/* Checks the formulas, and the objects and sources that the calls name, for one process. */
void rule_formulas_declare(RuleFormulas *formulas, const Binding *binding);

/* Writes the formula that `during` or `moment` stands for. */
void rule_formulas_spell_past(GString *out, FunctionId function, const char *condition, const char *length);
/* The probe of a formula's text at an object. On NULL, `*why` is a cause to g_free(). */
const Probe *rule_formulas_probe(RuleFormulas *formulas, uint32_t process, const char *text, const TreeObject *object,
                                 char **why);

typedef struct {
    const ValueType *type;
    double value;
} Typed;

/* Evaluates one of a call's formulas at an object. Failure is as in expert/host.h. */
Outcome rule_formulas_evaluate(RuleFormulas *formulas, const HostCall *call, const char *text, const TreeObject *object,
                               Typed *result, HostAnswer *answer);

/* Whether a path names no object, but a resource that is a geometry. */
bool rule_formulas_names_shape(TreeObject *scope, const char *path);
/* The object at a path whose first name is looked up in `scope` and then in its ancestors; or NULL. */
TreeObject *rule_formulas_find_object(TreeObject *scope, const char *path);

#endif
