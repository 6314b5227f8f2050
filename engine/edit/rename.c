/* Changes a name wherever it means one thing. */
#include <string.h>

#include "engine/edit/edit.h"
#include "engine/edit/renaming.h"
#include "engine/edit/sites.h"

static bool refuse_at(const Renaming *renaming, const NameMention *mention, const char *why) {
    return draft_refuse(renaming->draft, "'%s' cannot be renamed, because of %s:%u: %s", renaming->old,
                        mention->where.file, mention->where.line, why);
}

/* Things that share a key, as the objects of a type do, share their name. */
static void gather_things(Renaming *renaming) {
    for (bool grows = true; grows;) {
        grows = false;
        EACH_MENTION(renaming->mentions) {
            if (mention->role != MENTION_DEFINITION)
                continue;
            char *place = place_of(renaming->arena, mention);
            if (is_renamed(renaming, mention))
                grows |= g_hash_table_add(renaming->places, place);
            else if (g_hash_table_contains(renaming->places, place))
                grows |= g_hash_table_add(renaming->renamed, thing_of(renaming->arena, mention->kind,
                                                                      mention_path(renaming->arena, mention)));
        }
    }
}

static bool check_mention(Renaming *renaming, const NameMention *mention) {
    if (!is_renamed(renaming, mention))
        return !mention->obstacle || mention->holder || is_shipped(mention) ||
               !g_str_equal(mention->name, renaming->old) || refuse_at(renaming, mention, mention->obstacle);
    if (mention->role == MENTION_MATCH)
        return true;
    if (is_shipped(mention))
        return draft_refuse(renaming->draft,
                            mention->role == MENTION_DEFINITION
                                ? "'%s' belongs to a part of the library, and keeps its name%.0s"
                                : "'%s' cannot be renamed, because the library finds it by that name, for '%s'",
                            renaming->old, mention->owner);
    if (mention->obstacle || mention->may_be_word)
        return refuse_at(renaming, mention,
                         mention->obstacle ? mention->obstacle : "there it may be the word of a category");
    g_hash_table_add(renaming->places, place_of(renaming->arena, mention));
    return mention->role != MENTION_DEFINITION ||
           edit_check_name(renaming->draft, mention->holder, mention->kind, renaming->new);
}

static bool find_places(Renaming *renaming, const char *thing) {
    renaming->loaded = arena_pointers(renaming->arena);
    renaming->mentions = mentions_find(renaming->draft, KEYS(renaming->old, renaming->new), renaming->loaded);
    if (!renaming->mentions)
        return false;
    renaming->renamed = arena_table(renaming->arena, g_str_hash, g_str_equal, NULL);
    renaming->places = arena_table(renaming->arena, g_str_hash, g_str_equal, NULL);
    g_hash_table_add(renaming->renamed, (char *)thing);
    gather_things(renaming);
    EACH_MENTION(renaming->mentions) {
        if (mention->role == MENTION_DEFINITION && !check_mention(renaming, mention))
            return false;
    }
    EACH_MENTION(renaming->mentions) {
        if (mention->role != MENTION_DEFINITION && !check_mention(renaming, mention))
            return false;
    }
    EACH_MENTION(renaming->mentions) {
        if (mention->holder && mention->role != MENTION_MATCH && !is_renamed(renaming, mention) &&
            g_hash_table_contains(renaming->places, place_of(renaming->arena, mention)))
            return refuse_at(renaming, mention,
                             arena_printf(renaming->arena, "there the name also stands for '%s'",
                                          mention_path(renaming->arena, mention)));
    }
    return true;
}

/* `[pond.level as cm]` as `{level: pond.level as cm}`. */
static json_t *ports_as_map(const Node *ports) {
    json_t *map = json_object();
    for (uint32_t i = 0; i < (ports->kind == NODE_LIST ? ports->count : 1); i++) {
        const char *text = (ports->kind == NODE_LIST ? ports->items[i] : ports)->text;
        g_autofree char *path = text ? g_strndup(text, strcspn(text, " [")) : NULL;
        if (path)
            json_object_set_new(map, strrchr(path, '.') ? strrchr(path, '.') + 1 : path, json_string(text));
    }
    return map;
}

/* Rules, modules and queries know a port by its name, so one that is named after the resource gets its name spelt out.
 */
static bool spell_out_ports(Renaming *renaming, bool *has_changed) {
    EACH_MENTION(renaming->mentions) {
        bool is_listed = mention->role == MENTION_PORT;
        if (!mention->ports || !(is_listed || mention->role == MENTION_DEFINITION) || !is_renamed(renaming, mention))
            continue;
        YamlSite site = sites_of_node(renaming->arena, mention->model, mention->ports);
        json_auto_t *ports = is_listed ? ports_as_map(mention->ports) : json_pack("{ss}", renaming->old, renaming->old);
        if (site.keys &&
            !draft_set(renaming->draft, is_listed ? site : site_below(renaming->arena, site, KEYS("outputs")), ports))
            return false;
        *has_changed = true;
    }
    return true;
}

static int compare_falling(const void *a, const void *b) {
    const Rewording *left = a, *right = b;
    return (left->offset < right->offset) - (left->offset > right->offset);
}

static bool reword_file(Renaming *renaming, const char *file) {
    GString *text = draft_open(renaming->draft, file);
    g_autoptr(GArray) words = g_array_new(false, false, sizeof(Rewording));
    bool is_yaml = true;
    EACH_MENTION(renaming->mentions) {
        if (mention->role == MENTION_MATCH || !g_str_equal(mention->where.file, file) ||
            !g_hash_table_remove(renaming->places, place_of(renaming->arena, mention)))
            continue;
        Rewording word = {mention->where.line, mention->where.column, mention->offset, strlen(renaming->old),
                          renaming->new};
        g_array_append_val(words, word);
        is_yaml = mention->node != NULL;
    }
    g_autofree char *why = NULL;
    if (!text || is_yaml)
        return text && (splice_reword(text, (const Rewording *)words->data, words->len, &why) ||
                        draft_refuse(renaming->draft, "in %s, %s", file, why));
    g_array_sort(words, compare_falling);
    for (guint i = 0; i < words->len; i++) {
        Rewording word = g_array_index(words, Rewording, i);
        g_string_insert(g_string_erase(text, (gssize)word.offset, (gssize)word.length), (gssize)word.offset, word.text);
    }
    return true;
}

bool edit_rename(Draft *draft, EditTarget target, const char *name) {
    const Catalogue *catalogue = NULL;
    const CatalogueEntry *entry = draft_find(draft, target.path, target.kind, &catalogue);
    if (!entry || !*entry->path)
        return entry && draft_refuse(draft, "the model has a title and no name; change that in the inspector");
    Renaming renaming = {draft, draft->arena, entry->member ? member_stem(entry->member) : entry->object->name,
                         .new = name};
    if (g_str_equal(renaming.old, name))
        return true;
    if (!edit_check_name(draft, entry->member ? entry->object : entry->object->parent, entry->kind, name))
        return false;
    const char *thing =
        thing_of(draft->arena, entry->kind, arena_text(draft->arena, entry->path, strcspn(entry->path, "[")));
    bool has_changed = false;
    if (!find_places(&renaming, thing) || !spell_out_ports(&renaming, &has_changed) ||
        (has_changed && !find_places(&renaming, thing)))
        return false;
    EACH_MENTION(renaming.mentions) {
        if (mention->role != MENTION_MATCH && g_hash_table_contains(renaming.places, place_of(draft->arena, mention)) &&
            !reword_file(&renaming, mention->where.file))
            return false;
    }
    return renaming_check(&renaming);
}
