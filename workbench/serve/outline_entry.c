#include "workbench/serve/outline_entry.h"

#include <math.h>

#include "engine/edit/sites.h"
#include "model/formula/drafts.h"
#include "workbench/serve/call.h"

static const char *const KINDS[] = {"object", "resource", "process", "table", "raster"};

/* For each role, the resources that its type has and that say most. */
static const struct {
    const char *name, *main[3];
} WATER[] = {
    [WATER_NONE] = {NULL, {NULL}},
    [WATER_SOURCE] = {"source", {"flow"}},
    [WATER_CATCHMENT] = {"catchment", {"outflow"}},
    [WATER_OUTLET] = {"outlet", {"flow"}},
    [WATER_BED] = {"bed", {"outflow"}},
    [WATER_POOL] = {"pool", {"volume", "spill"}},
    [WATER_REACH] = {"reach", {"outflow"}},
    [WATER_TREATMENT] = {"treatment", {"treated"}},
    [WATER_PATH] = {"path", {"outflow"}},
};

EntryKind outline_entry_kind(const json_t *name) {
    EntryKind kind = ENTRY_OBJECT;
    while (kind < ENTRY_KIND_COUNT && g_strcmp0(json_string_value(name), KINDS[kind]) != 0)
        kind++;
    return kind;
}

static void set_text(json_t *json, const char *key, const char *text) {
    if (text && *text)
        json_object_set_new(json, key, report_text(text));
}

static json_t *finite_or_null(double number) { return isfinite(number) ? json_real(number) : json_null(); }

static void describe_object(const Catalogue *catalogue, const TreeObject *object, json_t *json) {
    uint32_t members = catalogue->first_members[object->index + 1] - catalogue->first_members[object->index];
    set_text(json, "type", object->keys->type);
    set_text(json, "water", WATER[object->water].name);
    set_text(json, "flowsTo", object->link && object->link->to ? object->link->to->path : NULL);
    json_object_set_new(json, "placed", json_boolean(object->geometry));
    json_object_set_new(json, "children", json_integer(object->children.count));
    json_object_set_new(json, "size", json_integer(object->children.count + members));
}

static const char *source_of(const Variable *variable) {
    const ResourceSpec *spec = variable->spec;
    if (spec->alias)
        return "alias";
    if (variable_is_constant(variable))
        return "constant";
    if (spec->rate || spec->shared)
        return spec->rate ? "stock" : "shared";
    return spec->data ? "data" : variable->produced ? "computed" : "asked";
}

static void describe_type(const ValueType *type, json_t *json) {
    json_t *words = json_array();
    for (uint32_t i = 0; i < type->word_count; i++)
        json_array_append_new(words, report_text(type->words[i]));
    json_object_set_new(json, "unit", report_text(type->unit ? type->unit : ""));
    json_object_set_new(json, "words", words);
    set_text(json, "values", store_kind_name(type->kind));
}

static void describe_resource(const Catalogue *catalogue, const Variable *variable, json_t *json) {
    const ResourceSpec *spec = variable->spec;
    const Node *written = spec->alias  ? spec->alias
                          : spec->rate ? spec->rate
                                       : node_get(variable->member->spec, "formula");
    if (variable_is_constant(variable))
        written = variable_value_node(variable);
    set_text(json, "source", source_of(variable));
    set_text(json, "text", written ? written->text : NULL);
    set_text(json, "origin", sites_text_at(spec->data, "file"));
    if (variable->quantity)
        describe_type(&variable->quantity->type, json);
    if (spec->alias) {
        set_text(json, "target", variable->target ? variable->target->path : NULL);
        return;
    }
    if (variable_is_constant(variable) && variable->valuing == VARIABLE_KNOWN && !variable->drawn &&
        isfinite(variable->value))
        json_object_set_new(json, "value", json_real(variable->value));
    const Resource *resource = variable->id == NO_ID ? NULL : resource_at(catalogue->model, variable->id);
    if (resource && (isfinite(resource->low) || isfinite(resource->high)))
        json_object_set_new(json, "range",
                            json_pack("[oo]", finite_or_null(resource->low), finite_or_null(resource->high)));
}

/* In a model with errors, only the keys tell. */
static const char *stated_executor(const Catalogue *catalogue, const Node *spec) {
    for (const ExecutorType *const *type = catalogue->model->executor_types; *type; type++)
        if (node_get(spec, (*type)->key))
            return (*type)->key;
    return node_get(spec, "formula") || node_get(spec, "formulas") ? "formulas" : NULL;
}

json_t *outline_entry_json(const Catalogue *catalogue, uint32_t id) {
    const CatalogueEntry *entry = &catalogue->entries[id];
    json_t *json = json_pack("{ss so so si sb}", "kind", KINDS[entry->kind], "path", report_text(entry->path), "name",
                             report_text(catalogue_name(entry)), "line", (int)catalogue_where(entry).line, "inherited",
                             catalogue_is_inherited(catalogue, entry));
    set_text(json, "about", catalogue_about(entry));
    set_text(json, "file", catalogue_where(entry).file);
    if (entry->kind == ENTRY_OBJECT)
        describe_object(catalogue, entry->object, json);
    else if (catalogue_variable(entry))
        describe_resource(catalogue, catalogue_variable(entry), json);
    else if (entry->kind >= ENTRY_TABLE)
        set_text(json, "origin", sites_text_at(entry->member->spec, "file"));
    if (entry->process) {
        set_text(json, "executor", entry->process->executor);
        set_text(json, "trigger", entry->process->trigger);
        set_text(json, "clock", entry->process->clock);
        set_text(json, "origin", entry->process->origin);
    } else if (entry->member) {
        set_text(json, "executor", stated_executor(catalogue, entry->member->spec));
    }
    return json;
}

json_t *outline_entries_json(const Catalogue *catalogue, const GArray *ids, uint32_t first, uint32_t most) {
    json_t *entries = json_array();
    for (uint32_t i = first; i < ids->len && i - first < most; i++)
        json_array_append_new(entries, outline_entry_json(catalogue, g_array_index(ids, uint32_t, i)));
    return json_pack("{so si}", "entries", entries, "count", (int)ids->len);
}

/* The best first. Any resource that runs record goes before all that they do not. */
enum {
    RANK_OF_ROLE,
    RANK_STOCK,
    RANK_OWN_FORMULA,
    RANK_OWN,
    RANK_SECOND_OF_ROLE,
    RANK_OF_TYPE,
    RANK_OTHER,
    RANK_COUNT
};
enum { UNRANKED = 2 * RANK_COUNT };

static int rank_by_meaning(const Catalogue *catalogue, const CatalogueEntry *entry, const Variable *variable) {
    const char *const *main = WATER[entry->object->water].main;
    if (g_strv_contains(main, entry->member->name))
        return strcmp(main[0], entry->member->name) == 0 ? RANK_OF_ROLE : RANK_SECOND_OF_ROLE;
    if (entry->member->element || variable->quantity->type.kind != VALUE_NUMBER)
        return RANK_OTHER;
    if (variable->spec->rate && !entry->object->water)
        return RANK_STOCK;
    if (catalogue_is_inherited(catalogue, entry))
        return RANK_OF_TYPE;
    return variable->spec->executor ? RANK_OWN_FORMULA : RANK_OWN;
}

static int rank_of(const Catalogue *catalogue, const CatalogueEntry *entry) {
    const Variable *variable = catalogue_variable(entry);
    if (!variable || !variable->quantity || variable->id == NO_ID || variable_is_constant(variable) ||
        variable->quantity->type.kind == VALUE_GEOMETRY || entry->member->name[0] == '_' ||
        !(variable->produced || variable->spec->data || variable->spec->shared || variable->spec->rate))
        return UNRANKED;
    return rank_by_meaning(catalogue, entry, variable) +
           (resource_at(catalogue->model, variable->id)->recorded ? 0 : RANK_COUNT);
}

GArray *outline_entry_main(const Catalogue *catalogue, const TreeObject *object, uint32_t most) {
    GArray *ids = g_array_new(false, false, sizeof(uint32_t));
    uint32_t first = catalogue->first_members[object->index];
    g_autofree int *ranks = g_new(int, object->resources.count + 1);
    for (uint32_t i = 0; i < object->resources.count; i++)
        ranks[i] = rank_of(catalogue, &catalogue->entries[first + i]);
    for (int rank = 0; rank < UNRANKED && ids->len < most; rank++)
        for (uint32_t i = 0; i < object->resources.count && ids->len < most; i++)
            if (ranks[i] == rank)
                g_array_append_vals(ids, &(uint32_t){first + i}, 1);
    return ids;
}
