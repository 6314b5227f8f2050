/* The part of a rule's calls that is about objects and their places. Failure is as in expert/host.h. */
#ifndef EXECUTORS_RULES_MAP_H
#define EXECUTORS_RULES_MAP_H

#include "expert/host.h"
#include "expert/outline.h"
#include "gis/space.h"
#include "model/lower/executor.h"

/* The calling run's own copy of the map. */
Space *rule_map_space(const HostCall *call);
/* The object whose rules are calling. */
TreeObject *rule_map_self(const Model *model, const HostCall *call);
/* A name written in the call is looked up as in a formula; a computed one is first taken for a full path. */
TreeObject *rule_map_object(const Model *model, const HostCall *call, Atom name, HostAnswer *answer);
/* What `point` or `buffer` made in this attempt, if the atom stands for such a thing; otherwise NULL. */
Geometry *rule_map_made(const HostCall *call, Atom atom);

/* A Host's `shape`. */
Outcome rule_map_shape(const Model *model, const HostCall *call, HostAnswer *answer, double *key);

/* The calls that look for what touches their object, as Forms; NULL if there are none. */
const GPtrArray *rule_map_find_touching(Model *model, const Outline *outline);
/* Refuses those of them that look among siblings that are all separate points. */
void rule_map_check_touching(const Binding *binding, const GPtrArray *calls);

/* Answers any function from FUNCTION_SELF to FUNCTION_WKT. What it keeps is for geometry_free(). */
Outcome rule_map_answer(const Model *model, const HostCall *call, HostAnswer *answer);

#endif
