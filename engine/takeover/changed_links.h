/* A link of water may change only at a tick of the parts that take the water. A part holds what it has received through
 * its step, so otherwise the water would reach both parts, or neither. */
#ifndef ENGINE_TAKEOVER_CHANGED_LINKS_H
#define ENGINE_TAKEOVER_CHANGED_LINKS_H

#include "model/model.h"

/* Why the links cannot change at this time, to g_free(); or NULL. */
char *changed_links_fault(const Model *old, const Model *new_model, Time now);
/* The same for a change of structure, which may come at any time. */
char *changed_links_clock_fault(const Model *old, const Model *new_model);

#endif
