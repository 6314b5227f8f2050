/* What the forms of a rule set mean: which are patterns, which are facts to assert, and which are calls. */
#ifndef EXPERT_OUTLINE_H
#define EXPERT_OUTLINE_H

#include "expert/form.h"

#define NO_RULE UINT32_MAX
#define NO_RELATION UINT32_MAX
#define OUTLINE_AT_LEAST "at-least"
#define OUTLINE_AT_MOST "at-most"

typedef struct {
    const Form *form;
    const Form *construct;
    uint32_t rule; /* or NO_RULE */
} RuleUse;

typedef struct {
    GPtrArray *constructs; /* of Form, in written order */
    GPtrArray *rules;      /* of Form */
    GPtrArray *rule_names;
    GArray *patterns, *assertions, *calls; /* of RuleUse, in written order */
    GHashTable *conditions;                /* the forms whose values serve as true or false */
    GPtrArray *relations;                  /* the names of facts, each once */
    GHashTable *relation_indices;
    GHashTable *templates, *functions, *rules_by_name, *facts_by_name; /* from name to Form */
    GHashTable *declared; /* likewise, the empty deftemplates: each names an ordered fact that may never come */
    GHashTable *modules;  /* from a construct to the defmodule that it lies in, if there is one */
    GHashTable *modules_by_name;
    const Form *module;  /* the one that the next construct lies in */
    GHashTable *refused; /* the constructs with errors, which CLIPS is not shown */
    /* See expert/turns.h. */
    GHashTable *turn_rules; /* from a rule that waits for its turn to the first condition that may not be repeated */
    GHashTable *turn_calls; /* the outermost calls on their left sides that may start a producer */
} Outline;

/* The forms must outlive it. */
Outline *outline_new(void);
void outline_free(Outline *outline);
/* Adds a file's constructs, and reports those that are malformed, unknown or repeated. */
void outline_add(Outline *outline, Diagnostics *diagnostics, const Form *file);

/* An index into `relations`, or NO_RELATION. */
uint32_t outline_relation(const Outline *outline, const char *name);
/* The index of the `=>` among a rule's items; their count if it has none. */
uint32_t outline_arrow(const Form *rule);
/* What a rule declares for a property such as "salience", or NULL. */
const Form *outline_declared(const Form *rule, const char *property);
/* Whether a form on a left side is `and`, `or`, `not`, `exists`, `forall` or `logical`. */
bool outline_is_group(const Form *form);
/* Whether a call is `find-fact` or another of those whose first argument names relations. */
bool outline_is_fact_query(const Form *call);
/* Whether a function's name is `at-least` or `at-most`. A rule set's own function of that name comes first. */
bool outline_names_bound(const Outline *outline, const char *function);
bool outline_is_bound(const Outline *outline, const Form *call);
/* Whether a form stands before the `=>` of its rule. */
bool outline_is_on_left_side(const RuleUse *use);
/* A construct's name without its module. */
const char *outline_name(const Form *construct);
const char *outline_module(const Outline *outline, const Form *construct);
/* Appends "rule 'NAME' (FILE:LINE)". */
void outline_append_rule(const Outline *outline, GString *out, uint32_t rule);

#endif
