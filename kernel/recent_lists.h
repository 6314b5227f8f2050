/* What was last found out about a few long lists of ids. Formulas that add up the same set share their lists, so a walk
 * that notes them here goes through each list once, and not once for each formula. */
#ifndef KERNEL_RECENT_LISTS_H
#define KERNEL_RECENT_LISTS_H

#include "kernel/plan.h"

enum { LONG_LIST = 32, RECENT_LISTS = 16 };

typedef struct {
    Ids list;
    uint64_t mark; /* the walk's own; 0 in a new entry */
    double value;
} RecentList;

typedef struct {
    RecentList entries[RECENT_LISTS];
    uint32_t next;
} RecentLists;

/* The list's entry, which may be a new one in place of the oldest. NULL for a short list. */
static inline RecentList *recent_list(RecentLists *recent, Ids list) {
    if (list.count < LONG_LIST)
        return NULL;
    for (RecentList *entry = recent->entries; entry < recent->entries + RECENT_LISTS; entry++)
        if (entry->list.items == list.items && entry->list.count == list.count)
            return entry;
    RecentList *entry = &recent->entries[recent->next++ % RECENT_LISTS];
    *entry = (RecentList){.list = list};
    return entry;
}

static inline bool recent_list_has_mark(RecentLists *recent, Ids list, uint64_t mark) {
    const RecentList *entry = recent_list(recent, list);
    return entry && entry->mark == mark;
}

static inline void recent_list_set_mark(RecentLists *recent, Ids list, uint64_t mark) {
    RecentList *entry = recent_list(recent, list);
    if (entry)
        entry->mark = mark;
}

#endif
