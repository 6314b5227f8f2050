/* A model's files while they are being edited. Nothing is written: the new texts are the result. A function that gives
 * false or NULL has told the host why. */
#ifndef ENGINE_EDIT_DRAFT_H
#define ENGINE_EDIT_DRAFT_H

#include "engine/catalogue/catalogue.h"
#include "engine/host.h"
#include "model/yaml/splice.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct {
    const EngineHost *host;
    const char *file;           /* the model's */
    const char *const *choices; /* those under which it is edited; or NULL */
    Arena *arena;               /* holds all that was loaded */
    Archive *originals;
    GHashTable *texts; /* a GString for each file that was opened */
} Draft;

/* A place in a YAML file, which need not exist yet. */
typedef struct {
    const char *file;
    const char *const *keys;
} YamlSite;

Draft *draft_new(const EngineHost *host, const char *file, const char *const *choices);
void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

/* Tells the host, and gives false. */
bool draft_refuse(Draft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The text to change. What ships with Situ cannot be opened. */
GString *draft_open(Draft *draft, const char *file);
/* What the site has now, as splice_get() gives it. It says nothing if there is none. */
json_t *draft_get(Draft *draft, YamlSite site);
bool draft_set(Draft *draft, YamlSite site, json_t *value);
/* It need not be there. A section such as `resources` goes with its last entry. */
bool draft_delete(Draft *draft, YamlSite site);
/* A list of `{file, text}` for the files that differ, with line feeds and no byte order mark. */
json_t *draft_edits(const Draft *draft);

/* The model as the texts are now. It may have errors, and lasts as long as the draft. */
const Catalogue *draft_load(Draft *draft);
/* The same with other choices, and with a text in place of the model's file unless that is NULL. Such a text may
 * include the model. If there is no tree it gives NULL, and says so only if it `must` load. */
const Catalogue *draft_load_as(Draft *draft, const char *text, const char *const *choices, bool must);
/* In a fresh load. */
const CatalogueEntry *draft_find(Draft *draft, const char *path, EntryKind kind, const Catalogue **catalogue);

/* The keys, which end with NULL, and then those of `more`. */
const char *const *keys_join(Arena *arena, const char *const *keys, const char *const *more);

static inline YamlSite site_below(Arena *arena, YamlSite site, const char *const *keys) {
    return (YamlSite){site.file, keys_join(arena, site.keys, keys)};
}

#endif
