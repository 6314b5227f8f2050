/* The call that gives the diagram one level of the model: see page/diagram_graph.js.
 *
 * Each child of the level's object is a node, and stands for all that it holds. Each member is one too, and an array
 * is one for all its elements. What lies outside and is joined to the level is a node as the two's common ancestor
 * sees it. */
#include <string.h>

#include "workbench/serve/outline_entry.h"
#include "workbench/serve/outline_model.h"

enum { NODES_PER_PAGE = 120, MOST_OUTSIDE = 24, MOST_EDGES = 1000, MOST_VIA = 8 };

typedef struct {
    const Catalogue *catalogue;
    const TreeObject *object;
    json_t *nodes, *edges;
    GHashTable *places; /* of each entry that has a node: its index, counting from 1 */
    GHashTable *joined; /* each edge, by its kind and ends */
    uint32_t inside_count, left_out;
} Level;

static uint32_t first_element(const Catalogue *catalogue, uint32_t id) {
    const CatalogueEntry *entry = &catalogue->entries[id];
    if (!entry->member || !entry->member->element)
        return id;
    Members members = entry->kind == ENTRY_RESOURCE  ? entry->object->resources
                      : entry->kind == ENTRY_PROCESS ? entry->object->processes
                                                     : entry->object->rasters;
    return catalogue_member_id(catalogue, entry->object, entry->kind, tree_named(members, member_stem(entry->member)));
}

/* The entry whose node stands for this one. */
static uint32_t seen_as(const Level *level, uint32_t id) {
    const CatalogueEntry *entry = &level->catalogue->entries[id],
                         *own = &level->catalogue->entries[level->object->index];
    if (catalogue_is_within(own, entry->object))
        return first_element(level->catalogue, id);
    const TreeObject *object = entry->object;
    while (!catalogue_is_within(own, object->parent))
        object = object->parent;
    return object->index;
}

static uint32_t place_of(const Level *level, uint32_t id) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(level->places, &level->catalogue->entries[id]));
}

static void describe_contents(const Catalogue *catalogue, const TreeObject *object, json_t *node) {
    json_t *executors = json_object();
    int stocks = 0;
    for (uint32_t id = catalogue->first_members[object->index]; id < catalogue->first_members[object->index + 1];
         id++) {
        const CatalogueEntry *entry = &catalogue->entries[id];
        const Variable *variable = catalogue_variable(entry);
        stocks += variable && variable->spec->rate;
        if (entry->process)
            json_object_set_new(executors,
                                strcmp(entry->process->trigger, "track") == 0 ? "track" : entry->process->executor,
                                json_true());
    }
    g_autoptr(GArray) main = outline_entry_main(catalogue, object, 1);
    json_object_set_new(node, "executors", executors);
    json_object_set_new(node, "stocks", json_integer(stocks));
    if (main->len)
        json_object_set_new(node, "headline", outline_entry_json(catalogue, g_array_index(main, uint32_t, 0)));
}

static uint32_t add_node(Level *level, uint32_t id, bool is_outside) {
    const CatalogueEntry *entry = &level->catalogue->entries[id];
    json_t *node = outline_entry_json(level->catalogue, id);
    json_object_set_new(node, "outside", json_boolean(is_outside));
    if (!entry->member && !is_outside)
        describe_contents(level->catalogue, entry->object, node);
    json_array_append_new(level->nodes, node);
    g_hash_table_insert(level->places, (void *)entry, GUINT_TO_POINTER(json_array_size(level->nodes)));
    return json_array_size(level->nodes);
}

static bool is_inside(const Level *level, uint32_t place) { return place && place <= level->inside_count; }

/* Its node's place, after adding one if it lies outside and there is room; otherwise 0. */
static uint32_t reach(Level *level, uint32_t id) {
    const CatalogueEntry *entry = &level->catalogue->entries[id];
    if (place_of(level, id) || (id != level->object->index && catalogue_is_within(entry, level->object)))
        return place_of(level, id);
    return json_array_size(level->nodes) < level->inside_count + MOST_OUTSIDE ? add_node(level, id, true) : 0;
}

static void join(Level *level, const char *kind, uint32_t source, uint32_t target) {
    uint32_t from = seen_as(level, source), to = seen_as(level, target);
    if (from == to || (!is_inside(level, place_of(level, from)) && !is_inside(level, place_of(level, to))))
        return;
    uint32_t start = reach(level, from), end = reach(level, to);
    g_autofree char *key = g_strdup_printf("%s %u %u", kind, start, end);
    json_t *edge = g_hash_table_lookup(level->joined, key);
    if (!start || !end || (!edge && json_array_size(level->edges) == MOST_EDGES)) {
        level->left_out++;
        return;
    }
    if (!edge) {
        edge = json_pack("{ss si si s[]}", "kind", kind, "from", (int)start - 1, "to", (int)end - 1, "via");
        json_array_append_new(level->edges, edge);
        g_hash_table_insert(level->joined, g_steal_pointer(&key), edge);
    }
    json_t *via = json_object_get(edge, "via");
    if (json_array_size(via) < MOST_VIA)
        json_array_append_new(via, report_text(level->catalogue->entries[source].path));
}

static GArray *list_inside(const Level *level) {
    const Catalogue *catalogue = level->catalogue;
    GArray *ids = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0; i < level->object->children.count; i++)
        g_array_append_val(ids, level->object->children.items[i]->index);
    uint32_t index = level->object->index;
    for (uint32_t id = catalogue->first_members[index]; id < catalogue->first_members[index + 1]; id++)
        if (first_element(catalogue, id) == id)
            g_array_append_val(ids, id);
    return ids;
}

static void add_edges(Level *level) {
    TreeObjects objects = level->catalogue->model->tree.objects;
    for (uint32_t i = 0; i < objects.count; i++)
        if (objects.items[i]->link && objects.items[i]->link->to)
            join(level, "flow", i, objects.items[i]->link->to->index);
    const GArray *reads = outline_model_reads();
    for (guint i = 0; i < reads->len; i++)
        join(level, "read", g_array_index(reads, CatalogueRead, i).from, g_array_index(reads, CatalogueRead, i).to);
}

/* A large level comes in pages: that which holds `around`, or else number `page`. */
static json_t *describe_level(PageCall *call, json_t *arguments) {
    const char *path = NULL, *around = "";
    int page = 0;
    if (!page_call_unpack(call, arguments, "{ss s?s s?i}", "path", &path, "around", &around, "page", &page))
        return NULL;
    const Catalogue *catalogue = outline_model_get(call, arguments);
    uint32_t id = catalogue ? catalogue_find(catalogue, path, ENTRY_OBJECT) : NO_ID;
    if (id == NO_ID)
        return json_pack("{sn}", "level");
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) joined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Level level = {catalogue, catalogue->entries[id].object, json_array(), json_array(), places, joined, 0, 0};
    g_autoptr(GArray) inside = list_inside(&level);
    uint32_t wanted = catalogue_find(catalogue, around, ENTRY_KIND_COUNT);
    wanted = wanted == NO_ID ? NO_ID : seen_as(&level, wanted);
    for (guint i = 0; i < inside->len; i++)
        page = g_array_index(inside, uint32_t, i) == wanted ? (int)(i / NODES_PER_PAGE) : page;
    page = CLAMP(page, 0, ((int)inside->len - 1) / NODES_PER_PAGE);
    uint32_t first = page * NODES_PER_PAGE;
    for (uint32_t i = first; i < MIN(inside->len, first + NODES_PER_PAGE); i++)
        level.inside_count = add_node(&level, g_array_index(inside, uint32_t, i), false);
    add_edges(&level);
    return json_pack("{s{so so so si si si si}}", "level", "path", report_text(path), "nodes", level.nodes, "edges",
                     level.edges, "count", (int)inside->len, "page", page, "first", (int)first, "leftOut",
                     (int)level.left_out);
}

const PageCallEntry level_calls[] = {
    {"outline_level", IN_CHECK_WORKER, describe_level},
    {0},
};
