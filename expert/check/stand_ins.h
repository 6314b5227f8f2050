/* A host that answers calls from a table, so that rules can be tried without a run. Calls about objects and their
 * places need no run: without a stand-in they go to the model's own host. */
#ifndef EXPERT_CHECK_STAND_INS_H
#define EXPERT_CHECK_STAND_INS_H

#include "expert/host.h"

typedef struct {
    const HostFunction *function;
    const Form *call; /* its items are literals */
    const Atom *atoms;
    size_t count, columns;
} StandIn;

typedef struct {
    Host host;
    Host *model;
    const StandIn *items;
    size_t count;
    const HostFunction *missed; /* whose call found no stand-in, which ends the attempt with OUTCOME_NEED */
    GString *missed_call;       /* may be NULL */
} StandIns;

/* It owns nothing. */
StandIns stand_ins_new(Host *model, const StandIn *items, size_t count, GString *missed_call);
/* Reads a call such as `during "level > 5 m" 30d`, with or without its brackets. False after an error. */
bool stand_in_read_call(StandIn *stand_in, Arena *arena, Diagnostics *diagnostics, const char *text, Location where);

#endif
