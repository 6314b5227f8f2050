/* Finds each place where a model's files have one of some names, and what the name means there. It looks under every
 * alternative, and into the types that no object has. */
#ifndef ENGINE_EDIT_MENTIONS_H
#define ENGINE_EDIT_MENTIONS_H

#include "engine/edit/draft.h"

typedef enum {
    MENTION_DEFINITION, /* a key under `objects`, `resources` and so on */
    MENTION_USE,
    MENTION_LINK,  /* in a `flows_to` */
    MENTION_PORT,  /* it also gives a port its name: `ports` is the list, or the resource that the port writes */
    MENTION_MATCH, /* a pattern matches it without spelling it */
} MentionRole;

/* One place in a type is a mention for each of the type's objects. */
typedef struct {
    MentionRole role;
    const char *name;
    const Model *model;
    const Node *node; /* NULL in a file that is no YAML */
    Location where;
    size_t offset;     /* in the node's text, or else in the file */
    const char *owner; /* the path of what it is written in, or a key of the root */
    const Node *ports;
    const char *obstacle; /* why the name cannot change here; or NULL */
    bool may_be_word;     /* it stands alone, and a category has such a word */

    const TreeObject *scope;  /* from which it is looked up */
    const TreeObject *holder; /* of what it names; NULL if it names nothing */
    EntryKind kind;
} NameMention;

/* Of NameMention, in the draft's arena. `names` ends with NULL. NULL after saying why not. It adds the Catalogue of
 * each situation that it loads to `loaded`, unless that is NULL. */
const GArray *mentions_find(Draft *draft, const char *const *names, GPtrArray *loaded);
/* Of what it names. */
const char *mention_path(Arena *arena, const NameMention *mention);

#endif
