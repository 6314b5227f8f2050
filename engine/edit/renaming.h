/* What rename.c, which changes the texts, shares with rename_check.c. */
#ifndef ENGINE_EDIT_RENAMING_H
#define ENGINE_EDIT_RENAMING_H

#include "base/home.h"
#include "engine/edit/mentions.h"

typedef struct {
    Draft *draft;
    Arena *arena;
    const char *old, *new;
    const GArray *mentions;
    GPtrArray *loaded;   /* the Catalogue of each situation */
    GHashTable *renamed; /* the kind and path of each thing that gets the name */
    GHashTable *places;  /* where the text changes */
} Renaming;

/* Runs the statement that follows for each `mention` of the array. */
#define EACH_MENTION(array)                                                                                            \
    for (const NameMention *mention = (const NameMention *)(array)->data,                                              \
                           *last = mention ? mention + (array)->len : NULL;                                            \
         mention != last; mention++)

static inline char *thing_of(Arena *arena, EntryKind kind, const char *path) {
    return arena_printf(arena, "%d %s", kind, path);
}

static inline char *place_of(Arena *arena, const NameMention *mention) {
    return arena_printf(arena, "%s:%u:%u:%zu", mention->where.file, mention->where.line, mention->where.column,
                        mention->offset);
}

static inline bool is_renamed(const Renaming *renaming, const NameMention *mention) {
    return mention->holder && g_str_equal(mention->name, renaming->old) &&
           g_hash_table_contains(renaming->renamed,
                                 thing_of(renaming->arena, mention->kind, mention_path(renaming->arena, mention)));
}

static inline bool is_shipped(const NameMention *mention) { return g_str_has_prefix(mention->where.file, HOME_PREFIX); }

/* Reads the changed texts again. False after saying why the model would not mean what it did. */
bool renaming_check(const Renaming *renaming);

#endif
