/* All the calls that the page can make. */
#ifndef WORKBENCH_SERVE_CALL_TABLE_H
#define WORKBENCH_SERVE_CALL_TABLE_H

#include "workbench/serve/call.h"

/* NULL if there is none. */
const PageCallEntry *call_table_find(const char *name);
/* A new object that gives the name of each call's place. */
json_t *call_table_places(void);
const char *call_place_name(CallPlace place);

#endif
