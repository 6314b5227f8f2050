/* The calls that tell the page what the model holds: see page/outline.js. */
#include <string.h>

#include "gis/space.h"
#include "kernel/compare.h"
#include "workbench/serve/outline_entry.h"
#include "workbench/serve/outline_model.h"

enum { USUAL_MEMBERS = 200, MOST_CONNECTIONS = 200, MOST_FOUND = 100, MOST_MAIN = 2 };

static GArray *ids_new(void) { return g_array_new(false, false, sizeof(uint32_t)); }

static void add_choices(json_t *list, const Choice *choices, uint32_t count) {
    for (const Choice *choice = choices; count && choice < choices + count; choice++) {
        json_t *names = json_array();
        for (uint32_t i = 0; i < choice->count; i++)
            json_array_append_new(names, report_text(choice->names[i]));
        json_array_append_new(list, json_pack("{so so sO? sb}", "object", report_text(choice->object), "names", names,
                                              "chosen", json_array_get(names, choice->chosen), "changing",
                                              choice->chosen_by != NULL));
    }
}

static json_t *count_entries(const Catalogue *catalogue) {
    int counts[ENTRY_KIND_COUNT] = {0}, places = 0;
    for (uint32_t id = 0; catalogue && id < catalogue->entry_count; id++) {
        const CatalogueEntry *entry = &catalogue->entries[id];
        counts[entry->kind] += id > 0;
        places += entry->kind == ENTRY_OBJECT && entry->object->geometry;
    }
    return json_pack("{si si si si}", "objects", counts[ENTRY_OBJECT], "resources", counts[ENTRY_RESOURCE], "processes",
                     counts[ENTRY_PROCESS], "places", places);
}

static json_t *milliseconds(const Model *model, Time time) {
    bool is_known = model && model->plan.start != TIME_NONE && model->plan.end > model->plan.start;
    return is_known ? json_real((double)time / 1000) : json_null();
}

static json_t *load_outline(PageCall *call, json_t *arguments) {
    json_t *problems = json_array(), *choices = json_array();
    bool is_outdated = false;
    const Catalogue *catalogue = outline_model_load(call, arguments, problems, &is_outdated);
    const Model *model = catalogue ? catalogue->model : NULL;
    const char *condition = !catalogue ? "none" : is_outdated ? "outdated" : catalogue->is_sound ? "sound" : "partial";
    if (model) {
        add_choices(choices, model->tree.choices, model->tree.choice_count);
        add_choices(choices, model->tree.changing, model->tree.changing_count);
    }
    json_t *summary = json_pack("{sO? ss so so so so so so}", "model", json_object_get(arguments, "model"), "condition",
                                condition, "name", report_text(model ? model->plan.name : NULL), "start",
                                milliseconds(model, model ? model->plan.start : 0), "end",
                                milliseconds(model, model ? model->plan.end : 0), "crs",
                                report_text(model ? space_crs(model->space)->name : NULL), "choices", choices, "counts",
                                count_entries(catalogue));
    return json_pack("{so so}", "outline", summary, "problems", problems);
}

/* What only its type brings comes last. */
static GArray *list_members(const Catalogue *catalogue, const TreeObject *object) {
    GArray *ids = ids_new();
    g_autoptr(GArray) inherited = ids_new();
    for (uint32_t i = 0; i < object->children.count; i++)
        g_array_append_val(ids, object->children.items[i]->index);
    for (uint32_t id = catalogue->first_members[object->index]; id < catalogue->first_members[object->index + 1]; id++)
        g_array_append_val(catalogue_is_inherited(catalogue, &catalogue->entries[id]) ? inherited : ids, id);
    return g_array_append_vals(ids, inherited->data, inherited->len);
}

static bool belongs_to(const Catalogue *catalogue, uint32_t id, const CatalogueEntry *whole) {
    const CatalogueEntry *entry = &catalogue->entries[id];
    return whole->kind == ENTRY_OBJECT ? catalogue_is_within(entry, whole->object) : entry == whole;
}

/* What the entry reads, or what reads it. */
static json_t *list_connections(const Catalogue *catalogue, const CatalogueEntry *entry, bool readers) {
    const GArray *reads = outline_model_reads();
    g_autoptr(GArray) ids = ids_new();
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < reads->len; i++) {
        CatalogueRead read = g_array_index(reads, CatalogueRead, i);
        uint32_t near = readers ? read.from : read.to, far = readers ? read.to : read.from;
        if (belongs_to(catalogue, near, entry) && !belongs_to(catalogue, far, entry) &&
            g_hash_table_add(listed, &catalogue->entries[far]))
            g_array_append_val(ids, far);
    }
    g_array_sort(ids, compare_ids);
    return outline_entries_json(catalogue, ids, 0, MOST_CONNECTIONS);
}

/* The objects whose links end in it, or those in which its own links and its outlets' end. */
static json_t *list_links(const Catalogue *catalogue, const CatalogueEntry *entry, bool onward) {
    g_autoptr(GArray) ids = ids_new();
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    TreeObjects objects = catalogue->model->tree.objects;
    for (uint32_t i = 0; !entry->member && i < objects.count; i++) {
        const FlowLink *link = objects.items[i]->link;
        uint32_t to = link && link->to ? link->to->index : i, near = onward ? i : to, far = onward ? to : i;
        if (belongs_to(catalogue, near, entry) && !belongs_to(catalogue, far, entry) &&
            g_hash_table_add(listed, objects.items[far]))
            g_array_append_val(ids, far);
    }
    return outline_entries_json(catalogue, ids, 0, MOST_CONNECTIONS);
}

static json_t *list_main(const Catalogue *catalogue, uint32_t id) {
    const CatalogueEntry *entry = &catalogue->entries[id];
    const Variable *variable = catalogue_variable(entry);
    g_autoptr(GArray) ids =
        entry->kind == ENTRY_OBJECT ? outline_entry_main(catalogue, entry->object, MOST_MAIN) : ids_new();
    json_t *paths = json_array();
    if (variable && variable->target)
        json_array_append_new(paths, report_text(variable->target->path));
    const GArray *reads = outline_model_reads();
    for (guint i = 0; entry->kind == ENTRY_PROCESS && i < reads->len && ids->len < MOST_MAIN; i++)
        if (g_array_index(reads, CatalogueRead, i).from == id)
            g_array_append_val(ids, g_array_index(reads, CatalogueRead, i).to);
    for (guint i = 0; i < ids->len; i++)
        json_array_append_new(paths, report_text(catalogue->entries[g_array_index(ids, uint32_t, i)].path));
    return paths;
}

/* `around` names a member, and asks for the page of members that holds it. */
static uint32_t first_wanted(const Catalogue *catalogue, const GArray *members, const char *around, int first,
                             int count) {
    uint32_t id = around ? catalogue_find(catalogue, around, ENTRY_KIND_COUNT) : NO_ID;
    for (guint i = 0; id != NO_ID && i < members->len; i++)
        if (g_array_index(members, uint32_t, i) == id)
            return i - i % MAX(count, 1);
    return MAX(first, 0);
}

static json_t *describe_item(PageCall *call, json_t *arguments) {
    const char *path = NULL, *around = NULL;
    int first = 0, count = USUAL_MEMBERS;
    if (!page_call_unpack(call, arguments, "{ss s?i s?i s?s}", "path", &path, "first", &first, "count", &count,
                          "around", &around))
        return NULL;
    const Catalogue *catalogue = outline_model_get(call, arguments);
    uint32_t id =
        catalogue ? catalogue_find(catalogue, path, outline_entry_kind(json_object_get(arguments, "kind"))) : NO_ID;
    if (id == NO_ID)
        return json_pack("{sn}", "item");
    const CatalogueEntry *entry = &catalogue->entries[id];
    g_autoptr(GArray) members = entry->member ? ids_new() : list_members(catalogue, entry->object);
    uint32_t from = first_wanted(catalogue, members, around, first, count);
    json_t *item = outline_entry_json(catalogue, id),
           *page = outline_entries_json(catalogue, members, from, MAX(count, 0));
    json_object_set_new(page, "first", json_integer(from));
    json_object_update_new(item, json_pack("{so so so so so so}", "members", page, "reads",
                                           list_connections(catalogue, entry, false), "readers",
                                           list_connections(catalogue, entry, true), "upstream",
                                           list_links(catalogue, entry, false), "downstream",
                                           list_links(catalogue, entry, true), "main", list_main(catalogue, id)));
    return json_pack("{so}", "item", item);
}

enum { MATCH_NAME, MATCH_START_OF_NAME, MATCH_IN_NAME, MATCH_IN_PATH, MATCH_ELSEWHERE, MATCH_NONE };

static int match_word(const CatalogueEntry *entry, const char *word) {
    const char *name = catalogue_name(entry), *at = strcasestr(name, word), *about = catalogue_about(entry);
    if (g_ascii_strcasecmp(entry->path, word) == 0 || g_ascii_strcasecmp(name, word) == 0)
        return MATCH_NAME;
    if (at)
        return at == name ? MATCH_START_OF_NAME : MATCH_IN_NAME;
    if (strcasestr(entry->path, word))
        return MATCH_IN_PATH;
    const char *type = entry->member ? NULL : entry->object->keys->type;
    return (type && strcasestr(type, word)) || (about && strcasestr(about, word)) ? MATCH_ELSEWHERE : MATCH_NONE;
}

/* By its last word, unless another is missing or is only in the description. */
static int match_words(const CatalogueEntry *entry, char *const *words) {
    int worst = MATCH_NAME, last = MATCH_NAME;
    for (; *words && worst < MATCH_NONE; words++) {
        last = **words ? match_word(entry, *words) : last;
        worst = MAX(worst, last);
    }
    return worst > MATCH_IN_PATH ? worst : last;
}

static json_t *find_entries(PageCall *call, json_t *arguments) {
    const char *text = NULL;
    if (!page_call_unpack(call, arguments, "{ss}", "text", &text))
        return NULL;
    const Catalogue *catalogue = outline_model_get(call, arguments);
    EntryKind kind = outline_entry_kind(json_object_get(arguments, "kind"));
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    uint32_t count = catalogue ? catalogue->entry_count : 0;
    g_autofree uint8_t *matches = g_malloc(count + 1);
    for (uint32_t id = 1; id < count; id++)
        matches[id] = kind == ENTRY_KIND_COUNT || kind == catalogue->entries[id].kind
                          ? match_words(&catalogue->entries[id], words)
                          : MATCH_NONE;
    g_autoptr(GArray) found = ids_new();
    for (int match = MATCH_NAME; match < MATCH_NONE; match++)
        for (uint32_t id = 1; id < count; id++)
            if (matches[id] == match)
                g_array_append_val(found, id);
    return outline_entries_json(catalogue, found, 0, MOST_FOUND);
}

const PageCallEntry outline_calls[] = {
    {"outline", IN_CHECK_WORKER, load_outline},
    {"outline_item", IN_CHECK_WORKER, describe_item},
    {"outline_find", IN_CHECK_WORKER, find_entries},
    {0},
};
