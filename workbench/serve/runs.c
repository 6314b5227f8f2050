#include "workbench/serve/runs.h"

#include <math.h>

#include "engine/api/supervised.h"
#include "model/formula/array_paths.h"

/* A tab uses its run, the one that it is compared with, and one that is under way. */
enum { MOST_RUNS = 12 };

typedef struct {
    char *id; /* random, so that a worker which was started again knows none of the old ones */
    situ_run *run;
    Arena *arena;     /* of what follows */
    Results *results; /* or NULL */
    GHashTable *ids;  /* by path, counting from 1 */
} KeptRun;

static GQueue kept_runs = G_QUEUE_INIT; /* the last used first */

static KeptRun *kept_of(const situ_run *run) {
    GList *link = kept_runs.head;
    while (((KeptRun *)link->data)->run != run)
        link = link->next;
    return link->data;
}

/* It then counts as the last used. NULL if there is none. */
static situ_run *use_run(const json_t *id) {
    for (GList *link = kept_runs.head; link; link = link->next) {
        const KeptRun *kept = link->data;
        if (g_strcmp0(kept->id, json_string_value(id)) != 0)
            continue;
        g_queue_unlink(&kept_runs, link);
        g_queue_push_head_link(&kept_runs, link);
        return kept->run;
    }
    return NULL;
}

situ_run *runs_find(PageCall *call, json_t *arguments) {
    situ_run *run = use_run(json_object_get(arguments, "run"));
    if (!run)
        page_call_fail(call, "that run is no longer kept; run the model again");
    return run;
}

void runs_spare(const json_t *ids) {
    for (size_t i = 0; i < json_array_size(ids); i++)
        use_run(json_array_get(ids, i));
}

bool runs_keep(situ_run *run) {
    if (!session_store(supervised_session(run))) {
        situ_run_free(run);
        return false;
    }
    g_queue_push_head(&kept_runs,
                      g_memdup2(&(KeptRun){g_uuid_string_random(), run, .arena = arena_new()}, sizeof(KeptRun)));
    if (kept_runs.length > MOST_RUNS) {
        KeptRun *oldest = g_queue_pop_tail(&kept_runs);
        arena_free(oldest->arena);
        situ_run_free(oldest->run);
        g_free(oldest->id);
        g_free(oldest);
    }
    return true;
}

const char *runs_id(const situ_run *run) { return kept_of(run)->id; }

Replay *runs_replay(const situ_run *run) { return session_replay(supervised_session(run)); }

const Results *runs_results(PageCall *call, const situ_run *run) {
    KeptRun *kept = kept_of(run);
    if (kept->results)
        return kept->results;
    const Replay *replay = runs_replay(run);
    Results *results = ARENA_NEW(kept->arena, Results, 1);
    if (!results_open(replay->store, replay->stored.number, kept->arena, results)) {
        host_fail_store(call->host, SITU_FAILED, replay->store);
        return NULL;
    }
    kept->ids = arena_table(kept->arena, g_str_hash, g_str_equal, NULL);
    for (uint32_t id = results->model.resource_count; id > 0; id--) /* of namesakes, the retired one comes last */
        g_hash_table_insert(kept->ids, (char *)results->model.resources[id - 1].path, GUINT_TO_POINTER(id));
    return kept->results = results;
}

void runs_forget_results(const situ_run *run) {
    KeptRun *kept = kept_of(run);
    arena_clear(kept->arena);
    kept->results = NULL;
}

static void add_resource(GArray *found, GHashTable *ids, const char *path) {
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(ids, path)) - 1;
    if (id != NO_ID)
        g_array_append_val(found, id);
}

GArray *runs_find_resources(const situ_run *run, const char *path) {
    GArray *found = g_array_new(false, false, sizeof(uint32_t));
    GHashTable *ids = kept_of(run)->ids;
    add_resource(found, ids, path);
    if (found->len)
        return found;
    const Model *model = runs_replay(run)->model;
    g_autoptr(GArray) meant = array_paths_find(model, path);
    for (guint i = 0; i < meant->len; i++)
        add_resource(found, ids, model->plan.resources[g_array_index(meant, uint32_t, i)].path);
    return found;
}

Time runs_time(const json_t *milliseconds, Time otherwise) {
    const double most = 1e15; /* beyond any model's calendar */
    double value = CLAMP(json_number_value(milliseconds), -most, most), whole = floor(value);
    return json_is_number(milliseconds) ? (Time)whole * 1000 + llround((value - whole) * 1000) : otherwise;
}

char **runs_texts(const json_t *array) {
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            g_strv_builder_add(texts, json_string_value(json_array_get(array, i)));
    return json_array_size(array) ? g_strv_builder_end(texts) : NULL;
}
