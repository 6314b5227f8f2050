#include "model/objects.h"

#include <stdlib.h>
#include <string.h>

#include "kernel/value.h"

static int compare_name_with_member(const void *name, const void *member) {
    return path_compare_arrays(name, ((const Member *)member)->name);
}

static size_t offset_of(const Element *element) {
    size_t offset = 0;
    for (uint32_t i = 0; element && i < element->rank; i++)
        offset = offset * element->over[i]->count + element->at[i];
    return offset;
}

Member *tree_named(Members members, const char *name) {
    Member *found =
        members.count ? bsearch(name, members.items, members.count, sizeof(Member), compare_name_with_member) : NULL;
    return found ? found - offset_of(found->element) : NULL;
}

const Dimension *tree_dimension(const Tree *tree, const char *name) {
    return tree && tree->dimensions ? g_hash_table_lookup(tree->dimensions, name) : NULL;
}

/* A dimension as an index stands for the element that has the name of its own. */
static bool read_index(const Tree *tree, const char *index, const Dimension *dimension, const Element *at,
                       uint32_t *place, Lookup *lookup) {
    g_autofree char *word = g_strstrip(g_strndup(index, strcspn(index, ",]")));
    if (dimension_place(dimension, word, place))
        return true;
    const Dimension *running = tree_dimension(tree, word);
    if (running && !element_place(at, running, place)) {
        lookup->unbound = running;
        return false;
    }
    const char *meant = running ? running->words[*place] : index + strspn(index, " ");
    if (running && dimension_place(dimension, meant, place))
        return true;
    lookup->lacking = dimension;
    lookup->word = meant;
    return false;
}

static uint32_t count_indices(const char *brackets) {
    uint32_t count = 1;
    for (const char *at = brackets; *at; at++)
        count += *at == ',';
    const char *end = strchr(brackets, ']');
    return end && !end[1] ? count : UINT32_MAX;
}

Lookup tree_look_up(const Tree *tree, Members members, const char *name, const Element *at) {
    Lookup lookup = {.named = tree_named(members, name)};
    const char *index = lookup.named ? strchr(name, '[') : NULL;
    Element element = lookup.named && lookup.named->element ? *lookup.named->element : (Element){0};
    if (!lookup.named || (index && count_indices(index) != element.rank))
        return lookup;
    for (uint32_t i = 0; i < element.rank; i++) {
        if (!index && !element_place(at, element.over[i], &element.at[i]))
            lookup.unbound = element.over[i];
        if (lookup.unbound || (index && !read_index(tree, index + 1, element.over[i], at, &element.at[i], &lookup)))
            return lookup;
        index = index ? strpbrk(index + 1, ",]") : NULL;
    }
    lookup.member = lookup.named + offset_of(&element);
    return lookup;
}

char *lookup_describe(Lookup lookup) {
    const Element *element = lookup.named->element;
    if (!element)
        return g_strdup_printf("'%s' is no array, so it takes no brackets", lookup.named->name);
    if (lookup.unbound)
        return g_strdup_printf("'%s' is an array, and nothing here says which element of '%s' is meant", element->array,
                               lookup.unbound->name);
    if (!lookup.lacking)
        return g_strdup_printf("'%s' has %u dimension%s, so an element is written as '%s'", element->array,
                               element->rank, element->rank == 1 ? "" : "s", lookup.named->name);
    g_autofree char *list = dimension_list(lookup.lacking);
    return g_strdup_printf("'%.*s' is no element of '%s', which has %s", (int)strcspn(lookup.word, ",]"), lookup.word,
                           lookup.lacking->name, list);
}

Member *tree_member(Members members, const char *name) { return tree_look_up(NULL, members, name, NULL).member; }

static int compare_name_with_object(const void *name, const void *object) {
    return path_compare(name, (*(TreeObject *const *)object)->name);
}

TreeObject *tree_child(const TreeObject *object, const char *name) {
    TreeObjects children = object->children;
    TreeObject **found =
        children.count ? bsearch(name, children.items, children.count, sizeof *found, compare_name_with_object) : NULL;
    return found ? *found : NULL;
}

TreeObject *tree_scope_of(TreeObject *object, const char *name, const Member *skipped) {
    for (; object; object = object->parent) {
        const Member *member = tree_named(object->resources, name);
        if (member ? !skipped || member != skipped - offset_of(skipped->element) : tree_child(object, name) != NULL)
            break;
    }
    return object;
}

static int compare_objects(const void *a, const void *b) {
    return path_compare((*(TreeObject *const *)a)->path, (*(TreeObject *const *)b)->path);
}

void tree_sort_objects(TreeObjects objects) {
    for (uint32_t i = 1; i < objects.count; i++) {
        if (compare_objects(&objects.items[i - 1], &objects.items[i]) > 0) {
            qsort(objects.items, objects.count, sizeof *objects.items, compare_objects);
            return;
        }
    }
}
