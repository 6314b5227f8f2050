/* Which runs and resources a report shows. */
#include "base/path_index.h"
#include "kernel/compare.h"
#include "workbench/report/parts.h"

enum { MOST_RUNS = 24, MOST_RESOURCES = 10000, MOST_RESOURCES_IN_ALL = 24000 };

static uint32_t find_situation(const Study *study, int64_t run) {
    for (uint32_t i = 0; i < study->situation_count; i++)
        if (study->situations[i].run == run)
            return i;
    return NO_ID;
}

static bool show_run(Report *report, int64_t number) {
    for (uint32_t i = 0; i < report->run_count; i++)
        if (report->runs[i].results.run.number == number)
            return true;
    if (report->run_count == MOST_RUNS)
        return true;
    ShownRun *run = &report->runs[report->run_count];
    StoredModel charted;
    if (!results_open(report->store, number, report->arena, &run->results) ||
        !store_read_model(report->store, run->results.run.model, MODEL_CHARTS, report->arena, &charted))
        return false;
    run->results.model.charts = charted.charts;
    run->situation = find_situation(&report->study, number);
    run->chosen = arena_array(report->arena, sizeof(uint32_t));
    run->json = json_object();
    json_array_append_new(json_object_get(report->json, "runs"), run->json);
    report->run_count++;
    return true;
}

static int compare_ranks(const void *a, const void *b) {
    const StudySituation *left = a, *right = b;
    return (left->rank > right->rank) - (left->rank < right->rank);
}

static bool show_situations(Report *report) {
    g_autoptr(GArray) ranking = g_array_new(false, false, sizeof(StudySituation));
    g_array_append_vals(ranking, report->study.situations, report->study.situation_count);
    g_array_sort(ranking, compare_ranks);
    for (guint i = 0; i < ranking->len; i++) {
        int64_t run = g_array_index(ranking, StudySituation, i).run;
        if (run && !show_run(report, run))
            return false;
    }
    return true;
}

/* The runs that go back to the same unbranched run, latest first. A parent is older than its branches. */
static bool show_family(Report *report, int64_t member, int64_t count) {
    g_autofree int64_t *founders = g_new0(int64_t, count + 1);
    for (int64_t number = 1; number <= count; number++) {
        StoredRun run;
        if (!store_read_run(report->store, number, report->arena, &run))
            return false;
        founders[number] = run.parent > 0 && run.parent < number ? founders[run.parent] : number;
    }
    for (int64_t number = count; number >= 1; number--)
        if (founders[number] == founders[member] && !show_run(report, number))
            return false;
    return true;
}

bool report_choose_runs(Report *report, const int64_t *numbers, size_t count) {
    StoredRun first;
    int64_t study = 0, stored = 0;
    if (!store_read_run(report->store, count ? numbers[0] : 0, report->arena, &first) ||
        !store_count_runs(report->store, &stored) || !store_find_study(report->store, first.number, &study) ||
        (study && !store_read_study(report->store, study, report->arena, &report->study)))
        return false;
    json_object_set_new(report->json, "storedRuns", json_integer(stored));
    json_object_set_new(report->json, "runs", json_array());
    report->runs = ARENA_NEW(report->arena, ShownRun, MOST_RUNS);
    for (size_t i = 0; i < count; i++)
        if (!show_run(report, numbers[i]))
            return false;
    if (count > 1)
        return true;
    if (study)
        return show_situations(report) && (report->run_count || show_run(report, first.number));
    return show_run(report, first.number) && show_family(report, first.number, stored);
}

static PathIndex *index_resources(const StoredModel *model) {
    PathIndex *index = path_index_new();
    for (uint32_t i = 0; i < model->resource_count; i++)
        path_index_add(index, model->resources[i].path, i);
    return index;
}

static void mark_matches(const StoredModel *model, char *const *patterns, bool *matched) {
    g_autoptr(PathIndex) index = index_resources(model);
    for (; *patterns; patterns++) {
        const uint32_t *ids = NULL;
        for (uint32_t i = path_index_find(index, *patterns, &ids); i-- > 0;)
            matched[ids[i]] = true;
    }
}

/* The set of the paths that the model's charts show. */
static GHashTable *list_charted(const StoredModel *model) {
    GHashTable *paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_auto_t *charts = model->charts ? json_loads(model->charts, 0, NULL) : NULL;
    for (size_t chart = 0; chart < json_array_size(charts); chart++) {
        json_t *lines = json_object_get(json_array_get(charts, chart), "lines");
        for (size_t i = 0; i < json_array_size(lines); i++) {
            const char *path = json_string_value(json_object_get(json_array_get(lines, i), "path"));
            g_hash_table_add(paths, g_strdup(path ? path : ""));
        }
    }
    return paths;
}

typedef struct {
    const StoredResource *resources;
    GHashTable *charted;
} Precedence;

/* Where room is short, what is charted comes first, then what was recorded, then what lies near the root, and then what
 * changes. */
static uint64_t precedence(const Precedence *among, uint32_t id) {
    const StoredResource *resource = &among->resources[id];
    if (g_hash_table_contains(among->charted, resource->path))
        return 0;
    uint64_t depth = 1;
    for (const char *c = resource->path; *c; c++)
        depth += *c == '.';
    return (uint64_t)!resource->recorded << 32 | depth << 1 | (resource->supply == SUPPLY_CONSTANT);
}

static int compare_precedence(const void *a, const void *b, void *context) {
    uint64_t left = precedence(context, *(const uint32_t *)a), right = precedence(context, *(const uint32_t *)b);
    return (left > right) - (left < right);
}

void report_choose_resources(const Report *report, ShownRun *run) {
    const StoredModel *model = &run->results.model;
    g_autofree bool *matched = g_new0(bool, model->resource_count);
    mark_matches(model, report->patterns, matched);
    g_autoptr(GHashTable) charted = list_charted(model);
    const Watch *watch = run->situation == NO_ID ? NULL : &report->study.situations[run->situation].watch;
    for (uint32_t i = 0; report->is_brief && watch && i < watch->count; i++)
        g_hash_table_add(charted, g_strdup(watch->resources[i]));
    for (uint32_t i = 0; i < model->resource_count; i++)
        if (!model->resources[i].retired && (report->is_brief ? g_hash_table_contains(charted, model->resources[i].path)
                                                              : matched[i] || !*report->patterns))
            g_array_append_val(run->chosen, i);
    uint32_t room = report_share(report, MOST_RESOURCES_IN_ALL, MOST_RESOURCES);
    if (run->chosen->len <= room)
        return;
    run->unchosen = run->chosen->len - room;
    g_array_sort_with_data(run->chosen, compare_precedence, &(Precedence){model->resources, charted});
    g_array_sort(g_array_set_size(run->chosen, room), compare_ids);
}

const char *report_idle_pattern(const Report *report) {
    guint count = g_strv_length((char **)report->patterns);
    g_autofree bool *used = g_new0(bool, count);
    for (uint32_t run = 0; count && run < report->run_count; run++) {
        g_autoptr(PathIndex) index = index_resources(&report->runs[run].results.model);
        const uint32_t *ids = NULL;
        for (guint i = 0; i < count; i++)
            used[i] = used[i] || path_index_find(index, report->patterns[i], &ids);
    }
    for (guint i = 0; i < count; i++)
        if (!used[i])
            return report->patterns[i];
    return NULL;
}
