#include "model/yaml/splice.h"

#include <string.h>

#include "model/yaml/entries.h"
#include "model/yaml/spell.h"

/* One edit: a copy of the text to work on, and what the result must mean. */
typedef struct {
    Arena *arena;
    GString *text;
    const YamlSpan *root;
    json_t *expected;
    bool has_aliases;
} Attempt;

/* How far a path leads in the text as it is written. */
typedef struct {
    const YamlSpan *span;   /* the last piece that it reaches */
    const YamlSpan *holder; /* of that piece, or NULL */
    uint32_t place;         /* in the holder */
    size_t depth;           /* the number of keys that it took */
} Reached;

static bool refuse(char **why, const char *cause, const char *const *path) {
    g_autofree char *keys = g_strjoinv(".", (char **)path);
    *why = g_strdup_printf("'%s' %s", keys, cause);
    return false;
}

static bool has_aliases(const YamlSpan *span) {
    for (uint32_t i = 0; i < span->count; i++)
        if (has_aliases(span->items[i]) || (span->keys && has_aliases(span->keys[i])))
            return true;
    return span->kind == SPAN_ALIAS;
}

static void attempt_clear(Attempt *attempt) {
    json_decref(attempt->expected);
    g_string_free(attempt->text, true);
    arena_free(attempt->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)

/* Its `root` is NULL if the text cannot be read. */
static Attempt attempt_begin(const char *text, char **why) {
    Attempt attempt = {arena_new(), g_string_new(text), NULL, NULL, false};
    attempt.root = spans_read(attempt.arena, text, why);
    attempt.expected = attempt.root ? span_meaning(attempt.root) : NULL;
    attempt.has_aliases = attempt.root && has_aliases(attempt.root);
    return attempt;
}

static bool attempt_finish(const Attempt *attempt, GString *text, const char *const *path, char **why) {
    json_auto_t *meaning = splice_get(attempt->text->str, (const char *const[]){NULL});
    if (!json_equal(meaning, attempt->expected))
        return refuse(why,
                      attempt->has_aliases
                          ? "cannot be changed alone, as YAML's aliases share it; change it in the text"
                          : "is laid out in a way that cannot be changed safely; change it in the text",
                      path);
    g_string_assign(text, attempt->text->str);
    return true;
}

static size_t index_of(json_t *list, const char *key) {
    guint64 index = json_array_size(list);
    return strcmp(key, "-") == 0 || g_ascii_string_to_unsigned(key, 10, 0, index, &index, NULL) ? index : SIZE_MAX;
}

static json_t *value_at(json_t *value, const char *const *path, size_t depth) {
    for (size_t i = 0; value && i < depth; i++)
        value =
            json_is_array(value) ? json_array_get(value, index_of(value, path[i])) : json_object_get(value, path[i]);
    return value;
}

/* Takes `whole`, which may be NULL, and gives it with the value in it. NULL if the path cannot be followed. */
static json_t *with_value(json_t *whole, const char *const *path, json_t *value) {
    if (!*path) {
        json_decref(whole);
        return json_incref(value);
    }
    if (!whole || json_is_null(whole))
        whole = strcmp(*path, "-") == 0 ? json_array() : json_object();
    json_t *old = value_at(whole, path, 1), *item = with_value(json_incref(old), path + 1, value);
    size_t index = index_of(whole, *path);
    int failed = !json_is_array(whole)             ? json_object_set_new(whole, *path, item)
                 : index == json_array_size(whole) ? json_array_append_new(whole, item)
                                                   : json_array_set_new(whole, index, item);
    if (failed)
        json_decref(whole);
    return failed ? NULL : whole;
}

static Reached follow(const YamlSpan *root, const char *const *path) {
    Reached reached = {root, NULL, 0, 0};
    while (path[reached.depth]) {
        uint32_t place = span_place(reached.span, path[reached.depth]);
        if (place == reached.span->count)
            break;
        reached = (Reached){reached.span->items[place], reached.span, place, reached.depth + 1};
    }
    return reached;
}

static size_t length_of(const char *const *path) { return g_strv_length((char **)path); }

json_t *splice_get(const char *text, const char *const *path) {
    g_autofree char *why = NULL;
    g_auto(Attempt) attempt = attempt_begin(text, &why);
    return json_incref(value_at(attempt.expected, path, length_of(path)));
}

/* The key that the path lacks may come from `<<`, so its whole value is taken from what is expected. */
static void add_entry(Attempt *attempt, Reached reached, const char *const *path, const char *const *after) {
    const YamlSpan *span = reached.span;
    const char *key = path[reached.depth];
    json_t *whole = value_at(attempt->expected, path, reached.depth);
    json_t *item = json_is_array(whole) ? json_array_get(whole, span->count) : json_object_get(whole, key);
    size_t blocks = length_of(path) - reached.depth - 1;
    uint32_t place = span->count - 1;
    for (uint32_t i = 0; after && span->keys && i < span->count; i++)
        place = g_strv_contains(after, span->keys[i]->text) ? i : place;
    if (span->kind == SPAN_ALIAS && json_is_object(whole) && span->target->kind == SPAN_MAP) {
        g_autoptr(GString) own = g_string_new(", ");
        spell_text(own, key, 0, true);
        spell_inline(g_string_append(own, ": "), item, true);
        entries_put(attempt->text, span->end, span->end, g_string_append_c(own, '}')->str);
        entries_put(attempt->text, span->start, span->start, "{<<: ");
    } else if (!span->count && reached.holder) {
        entries_replace(attempt->text, attempt->root, reached.holder, reached.place, whole, blocks + 1);
    } else if (item) {
        entries_insert(attempt->text, attempt->root, span->kind == SPAN_SCALAR ? NULL : span, place,
                       span->kind == SPAN_LIST ? NULL : key, item, blocks);
    }
}

static bool set_by_keys(GString *text, const char *const *path, json_t *old, json_t *value, char **why) {
    g_autoptr(GString) copy = g_string_new(text->str);
    size_t depth = length_of(path);
    g_autofree const char **longer = g_new0(const char *, depth + 2);
    memcpy(longer, path, depth * sizeof *path);
    json_t *item = NULL;
    json_object_foreach(value, longer[depth], item) {
        if (!json_equal(item, json_object_get(old, longer[depth])) && !splice_set(copy, longer, item, why))
            return false;
    }
    json_object_foreach(old, longer[depth], item) {
        if (!json_object_get(value, longer[depth]) && !splice_delete(copy, longer, why))
            return false;
    }
    g_string_assign(text, copy->str);
    return true;
}

bool splice_set_after(GString *text, const char *const *path, json_t *value, const char *const *after, char **why) {
    g_auto(Attempt) attempt = attempt_begin(text->str, why);
    if (!attempt.root)
        return false;
    json_auto_t *strings = spell_as_strings(value);
    json_t *old = value_at(attempt.expected, path, length_of(path));
    if (json_equal(old, strings))
        return true;
    Reached reached = follow(attempt.root, path);
    bool is_there = !path[reached.depth];
    if (is_there && json_is_object(strings) &&
        (reached.holder
             ? reached.span->keys && json_object_size(strings) && span_place(reached.span, "<<") == reached.span->count
             : !json_is_array(old)))
        return set_by_keys(text, path, old, strings, why);
    attempt.expected = with_value(attempt.expected, path, strings);
    if (!attempt.expected || !strings || !*path)
        return refuse(why, "cannot be set, as there is no map or list to hold it", path);
    if (is_there)
        entries_replace(attempt.text, attempt.root, reached.holder, reached.place, strings, 0);
    else
        add_entry(&attempt, reached, path, after);
    return attempt_finish(&attempt, text, path, why);
}

bool splice_set(GString *text, const char *const *path, json_t *value, char **why) {
    return splice_set_after(text, path, value, NULL, why);
}

bool splice_delete(GString *text, const char *const *path, char **why) {
    g_auto(Attempt) attempt = attempt_begin(text->str, why);
    if (!attempt.root)
        return false;
    size_t last = length_of(path) - 1;
    if (!*path || !value_at(attempt.expected, path, last + 1))
        return refuse(why, "is not in the file", path);
    json_t *holder = value_at(attempt.expected, path, last);
    json_object_del(holder, path[last]);
    json_array_remove(holder, index_of(holder, path[last]));
    Reached reached = follow(attempt.root, path);
    if (!reached.holder) /* only a `<<` of the root gives it */
        return attempt_finish(&attempt, text, path, why);
    if (path[reached.depth]) { /* an alias or `<<` gives it, and is written out */
        entries_replace(attempt.text, attempt.root, reached.holder, reached.place,
                        value_at(attempt.expected, path, reached.depth), 0);
    } else if (reached.holder->count > 1 || reached.holder->style) {
        entries_remove(attempt.text, reached.holder, reached.place);
    } else if (!last) {
        entries_remove(attempt.text, reached.holder, reached.place);
        json_decref(attempt.expected);
        attempt.expected = json_null();
    } else {
        g_autofree const char **shorter = g_memdup2(path, (last + 1) * sizeof *path);
        shorter[last] = NULL;
        reached = follow(attempt.root, shorter);
        entries_replace(attempt.text, attempt.root, reached.holder, reached.place, holder, 0);
    }
    return attempt_finish(&attempt, text, path, why);
}

bool splice_rename(GString *text, const char *const *path, const char *key, char **why) {
    g_auto(Attempt) attempt = attempt_begin(text->str, why);
    if (!attempt.root)
        return false;
    Reached reached = follow(attempt.root, path);
    json_t *map = reached.holder ? value_at(attempt.expected, path, reached.depth - 1) : NULL;
    if (path[reached.depth] || !json_is_object(map))
        return refuse(why, "is not written in the file", path);
    if (json_object_get(map, key))
        return refuse(why, "cannot take a name that its neighbour has", path);
    const YamlSpan *old = reached.holder->keys[reached.place];
    json_object_set(map, key, json_object_get(map, old->text));
    json_object_del(map, old->text);
    g_autoptr(GString) spelt = g_string_new(NULL);
    spell_text(spelt, key, old->style, reached.holder->style);
    entries_put(attempt.text, old->start, old->end, spelt->str);
    return attempt_finish(&attempt, text, path, why);
}
