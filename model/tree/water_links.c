/* Which links carry water, and those that cannot: to a part that takes none, or round a loop that nothing breaks. */
#include "model/tree/private.h"

enum { MOST_LINKS_SHOWN = 12 };

static bool holds_a_part(const TreeObject *object) {
    for (uint32_t i = 0; i < object->children.count; i++)
        if (object->children.items[i]->water || holds_a_part(object->children.items[i]))
            return true;
    return false;
}

/* An object that is no part of the library sends water to one by having an `outflow`. */
static bool sends_water(Expansion *expansion, const TreeObject *object) {
    const FlowLink *link = object->link;
    if (object->water || !link->to->water)
        return object->water;
    if (tree_named(object->resources, "outflow"))
        return true;
    if (holds_a_part(object)) {
        diagnostics_error(expansion->diagnostics, link->where, "%s has no 'outflow', so no water would reach '%s'",
                          tree_describe(expansion, object->path), link->to->path);
        diagnostics_hint(expansion->diagnostics, "write 'flows_to' on the parts inside it that give the water");
    }
    return false;
}

static void judge_link(Expansion *expansion, const TreeObject *object) {
    FlowLink *link = object->link;
    link->carries_water = sends_water(expansion, object);
    if (!link->carries_water || !link->to->water || water_is_taken_by(link->to))
        return;
    link->carries_water = false;
    diagnostics_error(expansion->diagnostics, link->where, "'%s' flows to '%s', which takes no water", object->path,
                      link->to->path);
    diagnostics_hint(expansion->diagnostics, "link it to a tank, pool, reach, treatment or path");
}

/* Where its water goes within the same step, unless a path holds it back. */
static TreeObject *next_down(const TreeObject *object) {
    return object->link && object->link->carries_water && object->link->to->water ? object->link->to : NULL;
}

static bool passes_at_once(const TreeObject *object) { return object->water != WATER_PATH && next_down(object); }

/* `waiting` counts, for each object, what feeds it and is not yet known to lie above all loops. */
static TreeObject *waiting_feeder(const TreeObject *object, const uint32_t *waiting) {
    if (object->water == WATER_BED)
        return object->parent;
    uint32_t i = 0;
    for (TreeObject *const *feeders = object->upstream.items;; i++)
        if (waiting[feeders[i]->index] && passes_at_once(feeders[i]) && next_down(feeders[i]) == object)
            return feeders[i];
}

static void refuse_loop(Expansion *expansion, TreeObject *object, const uint32_t *waiting) {
    g_autoptr(GHashTable) feeds = g_hash_table_new(NULL, NULL);
    for (bool is_new = true; is_new;) {
        TreeObject *feeder = waiting_feeder(object, waiting);
        is_new = g_hash_table_insert(feeds, feeder, object);
        object = feeder;
    }
    const TreeObject *first =
        next_down(object) == g_hash_table_lookup(feeds, object) ? object : g_hash_table_lookup(feeds, object);
    g_autoptr(GString) loop = g_string_new(NULL);
    const TreeObject *at = first;
    for (int shown = 0; !shown || (at != first && shown < MOST_LINKS_SHOWN);
         shown++, at = g_hash_table_lookup(feeds, at))
        g_string_append_printf(loop, "%s -> ", at->path);
    diagnostics_error(expansion->diagnostics, first->link->where, "water would flow round a loop in no time: %s%s%s",
                      loop->str, at == first ? "" : "... -> ", first->path);
    diagnostics_hint(expansion->diagnostics, "a loop of water must pass through an outlet or a path");
}

/* Takes away the parts that nothing feeds, again and again. What is left lies on a loop or below one. */
static void check_loops(Expansion *expansion, TreeObjects all) {
    g_autofree uint32_t *waiting = g_new0(uint32_t, all.count);
    g_autoptr(GPtrArray) free_of_loops = g_ptr_array_new();
    for (uint32_t i = 0; i < all.count; i++) {
        waiting[i] += all.items[i]->water == WATER_BED;
        if (passes_at_once(all.items[i]))
            waiting[next_down(all.items[i])->index]++;
    }
    for (uint32_t i = 0; i < all.count; i++)
        if (!waiting[i])
            g_ptr_array_add(free_of_loops, all.items[i]);
    for (guint next = 0; next < free_of_loops->len; next++) {
        const TreeObject *object = free_of_loops->pdata[next];
        TreeObject *bed = tree_child(object, "bed");
        TreeObject *fed[] = {passes_at_once(object) ? next_down(object) : NULL,
                             bed && bed->water == WATER_BED ? bed : NULL};
        for (size_t i = 0; i < G_N_ELEMENTS(fed); i++)
            if (fed[i] && !--waiting[fed[i]->index])
                g_ptr_array_add(free_of_loops, fed[i]);
    }
    for (uint32_t i = 0; i < all.count; i++) {
        if (waiting[i]) {
            refuse_loop(expansion, all.items[i], waiting);
            return;
        }
    }
}

/* Each walk downstream marks what it passes, so it has met a loop if it ends on its own mark. */
static void mark_loops(TreeObjects all) {
    g_autofree uint32_t *walks = g_new0(uint32_t, all.count);
    for (uint32_t i = 0; i < all.count; i++) {
        const TreeObject *object = all.items[i];
        for (; object && !walks[object->index]; object = next_down(object))
            walks[object->index] = i + 1;
        for (; object && walks[object->index] == i + 1 && !object->link->is_on_loop; object = next_down(object))
            object->link->is_on_loop = true;
    }
}

void tree_link_water(Expansion *expansion) {
    TreeObjects all = expansion->model->tree.objects;
    for (uint32_t i = 0; i < all.count; i++)
        if (all.items[i]->link)
            judge_link(expansion, all.items[i]);
    check_loops(expansion, all);
    mark_loops(all);
}
