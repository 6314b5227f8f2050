/* Changes of a model, each made as small edits of a draft's texts. False after telling the host why not; the draft is
 * then of no more use. */
#ifndef ENGINE_EDIT_EDIT_H
#define ENGINE_EDIT_EDIT_H

#include "engine/edit/draft.h"

typedef struct {
    const char *const *keys; /* below the entry; with none, it is all that is written of a member */
    json_t *value;           /* NULL takes it away */
} KeyChange;

/* What is to change. With ENTRY_KIND_COUNT it is whatever has the path. */
typedef struct {
    const char *path;
    EntryKind kind;
    bool for_type;        /* in the user's own type, for all its objects */
    bool for_alternative; /* in the object's chosen alternative alone */
} EditTarget;

/* A resource's new source displaces the old one. */
bool edit_set(Draft *draft, EditTarget target, const KeyChange *changes, size_t count);
/* Gives a resource what the user typed: as the `initial` of a stock, as a `value` if it is constant, and otherwise as a
 * `formula`. */
bool edit_set_typed(Draft *draft, EditTarget target, const char *text);

/* Whether a new thing of this kind may have the name in the object. */
bool edit_check_name(Draft *draft, const TreeObject *object, EntryKind kind, const char *name);
/* `include` is the file that has the body's type, if the model may lack it; or NULL. */
bool edit_add(Draft *draft, const char *parent, EntryKind kind, const char *name, json_t *body, const char *include);
/* With no `to`, the object flows nowhere. */
bool edit_link(Draft *draft, const char *from, const char *to);
/* The links to an object go with it. Each other place that names it is added to `readers`, as `{path, file, line}`. */
bool edit_remove(Draft *draft, EditTarget target, json_t *readers);
/* Wherever the name means this thing, under every alternative. A name that a type gives changes in all its objects. */
bool edit_rename(Draft *draft, EditTarget target, const char *name);
/* For an entry that was just added, lists as edit_remove() does what now finds it in place of an outer namesake. */
bool edit_list_diverted(Draft *draft, const CatalogueEntry *entry, json_t *readers);

#endif
