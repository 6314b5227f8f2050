/* What the parts of engine/edit/mentions.h share: the reading of single texts. */
#ifndef ENGINE_EDIT_SCAN_H
#define ENGINE_EDIT_SCAN_H

#include "engine/edit/mentions.h"

typedef struct {
    Draft *draft;
    const char *const *names;
    GArray *mentions;
    GHashTable *words;   /* those of the names that a category has */
    GHashTable *visited; /* a formula over a group's children is read once for that group */
    const Catalogue *catalogue;
    GHashTable *tables; /* its decision tables: see scan_list_tables() */

    /* Where it is. */
    TreeObject *object;
    const char *owner;
    const Node *locals;  /* a map whose keys hide resources; or NULL */
    const Member *alias; /* which is not to find itself; or NULL */
    MentionRole role;
    const Node *ports;
    bool wants_shipped; /* it reads the library's texts, and not the user's */
} Scan;

/* Whether it is a scalar of the kind that is wanted, in which one of the names may stand. */
bool scan_may_hold(const Scan *scan, const Node *node);
/* Notes a name at byte `offset` of the node's text, which names nothing yet. */
NameMention *scan_note(Scan *scan, const Node *node, size_t offset, const char *name);
/* The name that has these bytes, if it is one of those sought; or NULL. */
const char *scan_sought(const Scan *scan, const char *text, size_t length);

/* The path that begins at `offset`. Its last name is of `kind`, or with ENTRY_RESOURCE may be an object. It gives the
 * object that the whole path names, or NULL. */
TreeObject *scan_path(Scan *scan, const Node *node, size_t offset, TreeObject *scope, EntryKind kind);
/* A formula, or a list or map of them. */
void scan_formulas(Scan *scan, const Node *node);
void scan_pattern(Scan *scan, const Node *node);

/* Notes the rows that the catalogue's load has read for each `decide`. Call it before scan_executors(). */
void scan_list_tables(Scan *scan);
/* What the keys `decide`, `rules`, `module` and `sql` of a step hold or name. */
void scan_executors(Scan *scan, const Node *step);

#endif
