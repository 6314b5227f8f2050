#include "engine/catalogue/catalogue.h"

#include <string.h>

#include "model/formula/drafts.h"

static Members members_of(const TreeObject *object, EntryKind kind) {
    const Members all[] = {{0}, object->resources, object->processes, object->tables, object->rasters};
    return all[kind];
}

static guint hash_location(const void *location) {
    const Location *where = location;
    return where->line * 131 + where->column;
}

static gboolean locations_are_equal(const void *a, const void *b) {
    const Location *left = a, *right = b;
    return left->line == right->line && left->column == right->column && g_strcmp0(left->file, right->file) == 0;
}

static void note_keys(GHashTable *locations, const Node *map) {
    for (uint32_t i = 0; i < node_key_count(map); i++)
        if (g_hash_table_add(locations, (void *)&map->keys[i]->where))
            note_keys(locations, map->items[i]);
}

static void add_members(Catalogue *catalogue, TreeObject *object, GArray *entries) {
    for (EntryKind kind = ENTRY_RESOURCE; kind < ENTRY_KIND_COUNT; kind++) {
        Members members = members_of(object, kind);
        for (uint32_t i = 0; i < members.count; i++) {
            CatalogueEntry entry = {kind, NULL, object, &members.items[i], NULL};
            const Variable *variable = catalogue_variable(&entry);
            entry.path = variable ? variable->path : path_join(catalogue->model, object, entry.member->name);
            g_array_append_val(entries, entry);
        }
    }
}

Catalogue *catalogue_new(Model *model, bool is_sound) {
    Arena *arena = arena_new();
    TreeObjects objects = model->tree.objects;
    Catalogue *catalogue = ARENA_NEW(arena, Catalogue, 1);
    *catalogue = (Catalogue){model, arena, is_sound, .first_members = ARENA_NEW(arena, uint32_t, objects.count + 1),
                             .in_types = arena_table(arena, hash_location, locations_are_equal, NULL)};
    GArray *entries = arena_array(arena, sizeof(CatalogueEntry));
    for (uint32_t i = 0; i < objects.count; i++)
        g_array_append_vals(entries, &(CatalogueEntry){.path = objects.items[i]->path, .object = objects.items[i]}, 1);
    for (uint32_t i = 0; i < objects.count; i++) {
        catalogue->first_members[i] = entries->len;
        add_members(catalogue, objects.items[i], entries);
    }
    catalogue->entry_count = catalogue->first_members[objects.count] = entries->len;
    catalogue->entries = (CatalogueEntry *)(void *)entries->data;
    note_keys(catalogue->in_types, node_get(model->tree.root, "types"));
    StoredModel described = is_sound ? store_describe_plan(&model->plan, &(Geography){0}, arena) : (StoredModel){0};
    for (uint32_t i = 0; i < described.process_count; i++)
        catalogue->entries[catalogue_process_id(catalogue, i)].process = &described.processes[i];
    return catalogue;
}

void catalogue_free(Catalogue *catalogue) { arena_free(catalogue->arena); }

uint32_t catalogue_member_id(const Catalogue *catalogue, const TreeObject *object, EntryKind kind,
                             const Member *member) {
    uint32_t id = catalogue->first_members[object->index];
    for (EntryKind earlier = ENTRY_RESOURCE; earlier < kind; earlier++)
        id += members_of(object, earlier).count;
    return id + (uint32_t)(member - members_of(object, kind).items);
}

uint32_t catalogue_variable_id(const Catalogue *catalogue, const Variable *variable) {
    return catalogue_member_id(catalogue, variable->object, ENTRY_RESOURCE, variable->member);
}

uint32_t catalogue_process_id(const Catalogue *catalogue, uint32_t process) {
    const ProcessDraft *job = job_at(catalogue->model, process);
    if (job->shorthand)
        return catalogue_variable_id(catalogue, job->shorthand);
    const char *name = job->process->path + strlen(job->object->path) + (job->object->parent != NULL);
    return catalogue_member_id(catalogue, job->object, ENTRY_PROCESS, tree_member(job->object->processes, name));
}

uint32_t catalogue_find(const Catalogue *catalogue, const char *path, EntryKind kind) {
    bool any = kind == ENTRY_KIND_COUNT;
    g_auto(GStrv) names = g_strsplit(path, ".", -1);
    const TreeObject *object = catalogue->entries[0].object;
    char **name = names;
    if (!*name)
        return any || kind == ENTRY_OBJECT ? 0 : NO_ID;
    for (; object && name[1]; name++)
        object = tree_child(object, *name);
    const TreeObject *child = object && (any || kind == ENTRY_OBJECT) ? tree_child(object, *name) : NULL;
    if (child)
        return child->index;
    for (EntryKind each = ENTRY_RESOURCE; object && each < ENTRY_KIND_COUNT; each++) {
        Members members = members_of(object, each);
        const Member *member = strchr(*name, '[') ? tree_member(members, *name) : tree_named(members, *name);
        if (member && (any || each == kind))
            return catalogue_member_id(catalogue, object, each, member);
    }
    return NO_ID;
}

const char *catalogue_about(const CatalogueEntry *entry) {
    return entry->member ? about_of(entry->member->spec) : entry->object->keys->about;
}

bool catalogue_is_inherited(const Catalogue *catalogue, const CatalogueEntry *entry) {
    Location where = catalogue_where(entry);
    return g_hash_table_contains(catalogue->in_types, &where) && !(entry->member && entry->member->setting);
}

bool catalogue_is_within(const CatalogueEntry *entry, const TreeObject *object) {
    const TreeObject *holder = entry->object;
    while (holder && holder != object)
        holder = holder->parent;
    return holder != NULL;
}
