#include "model/lower/recording.h"

#include "base/path_index.h"
#include "base/secrets.h"
#include "model/formula/trails.h"

static void keep_history(Model *model, uint32_t id) { trail_share(model, (Trail){TRAIL_ALL, id, .key = "history"}); }
static void keep_rows(Model *model, uint32_t id) { resource_at(model, id)->recorded = true; }

typedef void Keep(Model *model, uint32_t id);

static void apply_pattern(Model *model, PathIndex *index, const char *pattern, Location where, Keep *keep) {
    const uint32_t *ids = NULL;
    uint32_t count = path_index_find(index, pattern, &ids);
    for (uint32_t i = 0; i < count; i++)
        keep(model, ids[i]);
    if (count)
        return;
    /* Queries would find an empty past, and give numbers all the same. */
    bool is_refused = keep == keep_history;
    if (is_refused ? node_as_written(model->tree.root) : model->tree.changing_count > 0) /* another structure may */
        return;
    if (is_refused)
        diagnostics_error(model->diagnostics, where, "the pattern '%s' under 'history' matches no resource", pattern);
    else
        diagnostics_warning(model->diagnostics, where, "the pattern '%s' matches no resource", pattern);
    if (!diagnostics_wants_advice(model->diagnostics))
        return;
    g_autofree const char **paths = g_new(const char *, model->plan.named_count);
    for (uint32_t i = 0; i < model->plan.named_count; i++)
        paths[i] = resource_at(model, i)->path;
    diagnostics_suggest(model->diagnostics, pattern, paths, model->plan.named_count);
    if (is_refused)
        diagnostics_hint(model->diagnostics, "if only some situations have it, give the model 'as_written: true'");
}

static void apply_patterns(Model *model, PathIndex *index, const Node *list, Keep *keep) {
    if (g_strcmp0(list->text, "none") == 0)
        return;
    for (uint32_t i = 0; i < (list->kind == NODE_LIST ? list->count : 1); i++) {
        const Node *item = list->kind == NODE_LIST ? list->items[i] : list;
        if (node_text(model->diagnostics, item, "a pattern"))
            apply_pattern(model, index, item->text, item->where, keep);
    }
}

static void keep_pasts(Model *model, PathIndex *index) {
    for (const KeptPast *past = model->options.kept; past < model->options.kept + model->options.kept_count; past++) {
        const uint32_t *ids = NULL;
        if (!path_index_find(index, past->path, &ids))
            continue;
        trail_share(model, (Trail){TRAIL_AGO, *ids, {.micros = past->length}, .key = KEPT_PAST_KEY});
        Resource *resource = resource_at(model, *ids);
        resource->upkeep = MAX(resource->upkeep, past->upkeep);
    }
}

void resources_record(Model *model) {
    const Node *record = node_get(model->tree.root, "record"), *history = node_get(model->tree.root, "history");
    const char *const *option = model->options.record;
    g_autoptr(PathIndex) index = path_index_new();
    for (uint32_t i = 0; i < model->plan.named_count; i++)
        path_index_add(index, resource_at(model, i)->path, i);
    if (model->options.kept_count)
        keep_pasts(model, index);
    if (history)
        apply_patterns(model, index, history, keep_history);
    if (option && *option) {
        for (; *option; option++)
            if (secrets_found(*option))
                diagnostics_error(model->diagnostics, (Location){0},
                                  "a --record pattern holds a password, which must not go into the store; give only "
                                  "paths of resources");
            else if (strcmp(*option, "none") != 0)
                apply_pattern(model, index, *option, (Location){0}, keep_rows);
    } else if (record) {
        apply_patterns(model, index, record, keep_rows);
    } else {
        for (uint32_t i = 0; i < model->plan.named_count; i++)
            keep_rows(model, i);
    }
}
