/* After a rename each name must lead where it did, in every situation, and nothing new may be refused. */
#include <string.h>

#include "engine/catalogue/reads.h"
#include "engine/edit/renaming.h"

static const char *new_path(const Renaming *renaming, const TreeObject *object) {
    if (!object->parent)
        return "";
    bool changes = g_hash_table_contains(renaming->renamed, thing_of(renaming->arena, ENTRY_OBJECT, object->path));
    return arena_printf(renaming->arena, "%s.%s", new_path(renaming, object->parent),
                        changes ? renaming->new : object->name);
}

/* From where it leads to what, in the names that things have once they are renamed. */
static char *meaning_of(const Renaming *renaming, const NameMention *mention) {
    return arena_printf(renaming->arena, "%s %d %s %s", new_path(renaming, mention->scope), mention->kind,
                        new_path(renaming, mention->holder),
                        is_renamed(renaming, mention) ? renaming->new : mention->name);
}

/* What the library sought in vain, as a pool does its `weather`, it may now find. */
static bool check_meanings(const Renaming *renaming, const Renaming *after) {
    g_autoptr(GHashTable) in_vain = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) balances = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_MENTION(renaming->mentions) {
        if (!mention->holder && is_shipped(mention))
            g_hash_table_add(in_vain, place_of(renaming->arena, mention));
    }
    const Renaming *sides[] = {after, renaming};
    for (int round = 0; round < 4; round++) {
        const Renaming *side = sides[round % 2];
        EACH_MENTION(side->mentions) {
            if (!mention->holder || g_hash_table_contains(in_vain, place_of(side->arena, mention)))
                continue;
            char *meaning = meaning_of(side, mention);
            int *balance = g_hash_table_lookup(balances, meaning);
            if (!balance)
                g_hash_table_insert(balances, meaning, balance = ARENA_NEW(side->arena, int, 1));
            if (round < 2)
                *balance += round ? 1 : -1;
            else if (*balance && mention->role != MENTION_DEFINITION)
                return draft_refuse(
                    renaming->draft,
                    "with the name '%s', what stands at %s:%u would mean something else; choose another name",
                    renaming->new, mention->where.file, mention->where.line);
        }
    }
    return true;
}

static size_t count_errors(const Renaming *side) {
    size_t count = 0;
    for (guint i = 0; i < side->loaded->len; i++)
        count += diagnostics_error_count(((const Catalogue *)side->loaded->pdata[i])->model->diagnostics);
    return count;
}

static bool check_errors(const Renaming *renaming, const Renaming *after) {
    for (guint i = 0; count_errors(after) > count_errors(renaming) && i < after->loaded->len; i++) {
        g_autofree char *error =
            diagnostics_first_error(((const Catalogue *)after->loaded->pdata[i])->model->diagnostics);
        if (error)
            return draft_refuse(renaming->draft, "'%s' cannot be renamed, because the model would then be refused: %s",
                                renaming->old, error);
    }
    return true;
}

static const char *new_entry_path(const Renaming *renaming, const CatalogueEntry *entry) {
    size_t length = strcspn(entry->path, "[");
    bool changes = g_hash_table_contains(
        renaming->renamed, thing_of(renaming->arena, entry->kind, arena_text(renaming->arena, entry->path, length)));
    return arena_printf(renaming->arena, "%d %s.%s%s", entry->kind, new_path(renaming, entry->object),
                        changes ? renaming->new : member_stem(entry->member), entry->path + length);
}

/* The reader of each read of something with one of the two names, by both paths as they are once it is renamed. */
static GHashTable *list_reads(const Renaming *side) {
    GHashTable *readers = arena_table(side->arena, g_str_hash, g_str_equal, NULL);
    for (guint i = 0; i < side->loaded->len; i++) {
        const Catalogue *catalogue = side->loaded->pdata[i];
        g_autoptr(GArray) reads = catalogue->is_sound ? catalogue_list_reads(catalogue) : NULL;
        for (guint k = 0; reads && k < reads->len; k++) {
            CatalogueRead read = g_array_index(reads, CatalogueRead, k);
            if (MAX(read.from, read.to) >= catalogue->entry_count)
                continue;
            const CatalogueEntry *from = &catalogue->entries[read.from], *to = &catalogue->entries[read.to];
            if (from->member && to->member && (strstr(from->path, side->old) || strstr(from->path, side->new)))
                g_hash_table_insert(
                    readers, arena_printf(side->arena, "%s %s", new_entry_path(side, from), new_entry_path(side, to)),
                    (void *)to);
        }
    }
    return readers;
}

/* The compiler also finds names that no text spells, as `year_type` for the heading `Year type`. */
static bool check_reads(const Renaming *renaming, const Renaming *after) {
    GHashTable *kept = list_reads(after);
    GHashTableIter earlier;
    g_hash_table_iter_init(&earlier, list_reads(renaming));
    for (void *read = NULL, *reader = NULL; g_hash_table_iter_next(&earlier, &read, &reader);)
        if (!g_hash_table_contains(kept, read))
            return draft_refuse(renaming->draft,
                                "'%s' cannot be renamed, because '%s' would then read something else; if its table "
                                "spells a name otherwise than the model does, mend that first",
                                renaming->old, ((const CatalogueEntry *)reader)->path);
    return true;
}

bool renaming_check(const Renaming *renaming) {
    Renaming after = *renaming;
    after.renamed = arena_table(renaming->arena, g_str_hash, g_str_equal, NULL);
    after.loaded = arena_pointers(renaming->arena);
    after.mentions = mentions_find(renaming->draft, KEYS(renaming->old, renaming->new), after.loaded);
    return after.mentions && check_meanings(renaming, &after) && check_errors(renaming, &after) &&
           check_reads(renaming, &after);
}
