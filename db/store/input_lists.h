/* The `inputs` of a model's processes, as text: the ids of resources, each followed by a space.
 *
 * Thousands of processes may read the same thousands of resources. So a long list that is nearly that of an earlier
 * process is spelled as the negative number ~PROCESS, and then the ids that only one of the two has. */
#ifndef DB_STORE_INPUT_LISTS_H
#define DB_STORE_INPUT_LISTS_H

#include "db/store/model.h"
#include "kernel/recent_lists.h"

/* The last long lists that were spelled in full, each marked with its process. Zeroed, it has none. */
typedef RecentLists InputLists;

/* For the processes in their order. Adds the numbers of the spelling to an array of int64_t. */
void input_lists_spell(InputLists *lists, uint32_t process, Ids inputs, GArray *numbers);
/* Gives each of the processes, whose `inputs` are such numbers, its whole list. False if one is damaged. */
bool input_lists_expand(StoredProcess *processes, uint32_t count, Arena *arena);

#endif
