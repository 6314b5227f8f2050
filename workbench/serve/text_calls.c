/* The calls behind the text pane: what the caret stands in, and the names that can be written there.
 *
 * The page says where the caret is by the keys around it: `objects` are the names of the objects, from the root or else
 * from the `type` that it is in. `*` stands for any child. Of several objects that fit, the one around `near` is taken.
 */
#include <string.h>

#include "model/formula/functions.h"
#include "workbench/serve/outline_entry.h"
#include "workbench/serve/outline_model.h"

enum { MOST_NAMES = 100, MOST_TYPE_DEPTH = 100 };

// clang-format off
static const char schema[] = {
#include "embedded/packaging/situ.schema.json.inc"
};
// clang-format on

static json_t *describe_language(G_GNUC_UNUSED PageCall *call, G_GNUC_UNUSED json_t *arguments) {
    json_t *functions = json_array();
    for (size_t i = 0; i < BUILTINS.function_count; i++)
        if (*BUILTINS.functions[i].name != '_')
            json_array_append_new(functions, json_string(BUILTINS.functions[i].name));
    return json_pack("{so so}", "schema", json_loads(schema, 0, NULL), "functions", functions);
}

static const char *text_of(const Node *node) { return node ? node->text : NULL; }

static const Node *types_of(const Catalogue *catalogue) { return node_get(catalogue->model->tree.root, "types"); }

static bool is_of_type(const Catalogue *catalogue, const TreeObject *object, const char *type) {
    const char *own = object->keys->type;
    for (int depth = 0; own && strcmp(own, type) != 0 && depth < MOST_TYPE_DEPTH; depth++)
        own = text_of(node_get(node_get(types_of(catalogue), own), "type"));
    return g_strcmp0(own, type) == 0;
}

static const CatalogueEntry *find_entry(const Catalogue *catalogue, const char *path, EntryKind kind) {
    uint32_t id = path ? catalogue_find(catalogue, path, kind) : NO_ID;
    return id == NO_ID ? NULL : &catalogue->entries[id];
}

static const CatalogueEntry *find_within(const Catalogue *catalogue, const TreeObject *object, const char *name,
                                         EntryKind kind) {
    g_autofree char *path = g_strconcat(object->path, *object->path ? "." : "", name, NULL);
    return find_entry(catalogue, path, kind);
}

/* `type` may be NULL, for any. */
static const TreeObject *choose_object(const Catalogue *catalogue, TreeObjects objects, const char *type,
                                       const CatalogueEntry *near) {
    const TreeObject *first = NULL;
    for (uint32_t i = 0; i < objects.count; i++) {
        if (type && !is_of_type(catalogue, objects.items[i], type))
            continue;
        if (near && catalogue_is_within(near, objects.items[i]))
            return objects.items[i];
        first = first ? first : objects.items[i];
    }
    return first;
}

/* The innermost object around the caret that the model has. NULL in a type that no object has. */
static const TreeObject *find_scope(const Catalogue *catalogue, json_t *arguments, bool *is_exact) {
    const CatalogueEntry *near = find_entry(catalogue, page_call_string(arguments, "near"), ENTRY_KIND_COUNT);
    const char *type = page_call_string(arguments, "type");
    const TreeObject *scope = choose_object(catalogue, catalogue->model->tree.objects, type, near);
    json_t *names = json_object_get(arguments, "objects");
    *is_exact = scope;
    for (size_t i = 0; *is_exact && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        const CatalogueEntry *named = name ? find_within(catalogue, scope, name, ENTRY_OBJECT) : NULL;
        const TreeObject *child = g_strcmp0(name, "*") == 0 ? choose_object(catalogue, scope->children, NULL, near)
                                  : named                   ? named->object
                                                            : NULL;
        *is_exact = child;
        scope = child ? child : scope;
    }
    return scope;
}

static json_t *answer_entry(const Catalogue *catalogue, const CatalogueEntry *entry) {
    return json_pack("{so?}", "entry",
                     entry ? outline_entry_json(catalogue, (uint32_t)(entry - catalogue->entries)) : NULL);
}

/* The object at the caret, or its `member` of that `kind`. */
static json_t *find_at_caret(PageCall *call, json_t *arguments) {
    const Catalogue *catalogue = outline_model_get(call, arguments);
    bool is_exact = false;
    const TreeObject *scope = catalogue ? find_scope(catalogue, arguments, &is_exact) : NULL;
    const char *member = page_call_string(arguments, "member");
    if (!is_exact)
        return answer_entry(catalogue, NULL);
    EntryKind kind = outline_entry_kind(json_object_get(arguments, "kind"));
    return answer_entry(catalogue,
                        member ? find_within(catalogue, scope, member, kind) : &catalogue->entries[scope->index]);
}

/* `node` is a file's name, a list of them, or a map with the key `file`. */
static bool names_file(Archive *archive, const Node *node, const char *file) {
    node = node && node->kind == NODE_MAP ? node_get(node, "file") : node;
    uint32_t count = !node ? 0 : node->kind == NODE_LIST ? node->count : 1;
    for (uint32_t i = 0; i < count; i++) {
        const Node *name = node->kind == NODE_LIST ? node->items[i] : node;
        if (name->text && strcmp(archive_resolve(archive, name->where.file, name->text), file) == 0)
            return true;
    }
    return false;
}

static bool reads_file(const Catalogue *catalogue, const CatalogueEntry *entry, const char *file) {
    static const char *const keys[] = {"rules", "decide", "module", "data", "file"};
    for (size_t i = 0; entry && entry->member && i < G_N_ELEMENTS(keys); i++)
        if (names_file(catalogue->model->archive, node_get(entry->member->spec, keys[i]), file))
            return true;
    return false;
}

/* What has the `file` for its rules, its table or its data. */
static json_t *find_reader(PageCall *call, json_t *arguments) {
    const char *file = NULL;
    if (!page_call_unpack(call, arguments, "{ss}", "file", &file))
        return NULL;
    const Catalogue *catalogue = outline_model_get(call, arguments);
    for (EntryKind kind = ENTRY_RESOURCE; catalogue && kind < ENTRY_KIND_COUNT; kind++) {
        const CatalogueEntry *near = find_entry(catalogue, page_call_string(arguments, "near"), kind);
        if (reads_file(catalogue, near, file))
            return answer_entry(catalogue, near);
    }
    for (uint32_t id = 0; catalogue && id < catalogue->entry_count; id++)
        if (reads_file(catalogue, &catalogue->entries[id], file))
            return answer_entry(catalogue, &catalogue->entries[id]);
    return answer_entry(catalogue, NULL);
}

static void offer(const Catalogue *catalogue, uint32_t id, const char *start, json_t *found) {
    const char *name = catalogue_name(&catalogue->entries[id]);
    if (json_object_size(found) < MOST_NAMES && g_ascii_strncasecmp(name, start, strlen(start)) == 0 &&
        !json_object_get(found, name))
        json_object_set_new(found, name, outline_entry_json(catalogue, id));
}

static void offer_contents(const Catalogue *catalogue, const TreeObject *object, const char *start, json_t *found) {
    for (uint32_t id = catalogue->first_members[object->index]; id < catalogue->first_members[object->index + 1]; id++)
        if (catalogue->entries[id].kind != ENTRY_PROCESS)
            offer(catalogue, id, start, found);
    for (uint32_t i = 0; i < object->children.count; i++)
        offer(catalogue, object->children.items[i]->index, start, found);
}

/* The entries, by name, with which the path that is `written` so far can go on. As in a formula, its first name is
 * sought in the object at the caret and then in those around it, unless only the object's `own` are wanted. */
static json_t *list_names(PageCall *call, json_t *arguments) {
    const char *written = NULL;
    int own = false;
    if (!page_call_unpack(call, arguments, "{ss s?b}", "written", &written, "own", &own))
        return NULL;
    const Catalogue *catalogue = outline_model_get(call, arguments);
    if (!catalogue)
        return json_pack("{s{}}", "names");
    bool is_exact = false;
    const TreeObject *scope = find_scope(catalogue, arguments, &is_exact);
    g_assert(catalogue->entries); /* the root is one */
    const char *dot = strrchr(written, '.'), *start = dot ? dot + 1 : written;
    g_autofree char *holder = dot ? g_strndup(written, (size_t)(dot - written)) : NULL;
    json_t *found = json_object();
    scope = scope ? scope : catalogue->entries[0].object;
    for (; scope && (is_exact || !own); scope = own ? NULL : scope->parent) {
        const CatalogueEntry *named = holder ? find_within(catalogue, scope, holder, ENTRY_OBJECT) : NULL;
        if (named || g_strcmp0(holder, "self") == 0) {
            offer_contents(catalogue, named ? named->object : scope, start, found);
            break;
        }
        if (!holder)
            offer_contents(catalogue, scope, written, found);
    }
    return json_pack("{so}", "names", found);
}

/* What each is about, by name. */
static json_t *list_types(PageCall *call, json_t *arguments) {
    const Catalogue *catalogue = outline_model_get(call, arguments);
    const Node *types = catalogue ? types_of(catalogue) : NULL;
    json_t *found = json_object();
    for (uint32_t i = 0; types && i < node_key_count(types); i++)
        json_object_set_new(found, types->keys[i]->text, report_text(text_of(node_get(types->items[i], "about"))));
    return json_pack("{so}", "types", found);
}

const PageCallEntry text_calls[] = {
    {"text_language", IN_SERVER, describe_language}, {"text_entry", IN_CHECK_WORKER, find_at_caret},
    {"text_reader", IN_CHECK_WORKER, find_reader},   {"text_names", IN_CHECK_WORKER, list_names},
    {"text_types", IN_CHECK_WORKER, list_types},     {0},
};
