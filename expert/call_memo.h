/* A host that passes calls on and keeps their answers, so that conditions can be tried again without touching the run.
 */
#ifndef EXPERT_CALL_MEMO_H
#define EXPERT_CALL_MEMO_H

#include "expert/host.h"

typedef struct {
    Host host;
    Host *asked; /* set it to NULL to have only the kept answers given: any other call then fails */
    Arena *arena;
    GHashTable *answers; /* by the text of the call */
    GPtrArray *repeated; /* a line for each kept answer that it has given */
} CallMemo;

/* It lives in the arena. */
CallMemo call_memo_new(Host *asked, Arena *arena);

#endif
