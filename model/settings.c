/* The root's keys that hold for the whole run: time, seed, record and history. */
#include "base/path_index.h"
#include "model/constants.h"
#include "model/formula.h"

const char *const TIME_KEYS[] = {"start", "end", "step", "zone", "stop_when", "test_every", NULL};

static TreeObject *root_of(TreeObject *object) {
    while (object->parent)
        object = object->parent;
    return object;
}

/* Digits alone are read exactly, however many there are. A formula is exact only as far as a double is. */
static uint64_t read_seed(Model *model, TreeObject *root, const Node *node) {
    guint64 digits = 0;
    if (node->text && g_ascii_string_to_unsigned(node->text, 10, 0, G_MAXUINT64, &digits, NULL))
        return digits;
    int64_t seed = 1;
    constant_integer(model, root, node, "'seed'", 0, INT64_C(1) << DBL_MANT_DIG, &seed);
    return (uint64_t)seed;
}

void settings_read_seed(Model *model, TreeObject *object) {
    Lowering *lowering = model->lowering;
    const Node *node = lowering->seeding == VARIABLE_KNOWN ? NULL : node_get(model->tree.root, "seed");
    if (lowering->seeding == VARIABLE_BUSY)
        diagnostics_error(model->diagnostics, node->where, "'seed' cannot depend on chance");
    if (lowering->seeding != VARIABLE_UNSEEN)
        return;
    lowering->seeding = VARIABLE_BUSY;
    model->own_seed = node ? read_seed(model, root_of(object), node) : 1;
    model->plan.seed = model->options.has_seed ? model->options.seed : model->own_seed;
    lowering->seeding = lowering->postponed ? VARIABLE_UNSEEN : VARIABLE_KNOWN;
}

static void read_end_of_run(Model *model, TreeObject *root, const Node *time, const char *key, Time *date) {
    const Node *node = node_get(time, key);
    if (node)
        constant_date(model, root, node, key[0] == 's' ? "'start'" : "'end'", date);
    else
        diagnostics_error(model->diagnostics, time->where, "'time' needs '%s', a date", key);
}

void settings_read_time(Model *model, TreeObject *object) {
    if (model->lowering->time_read)
        return;
    model->lowering->time_read = true;
    object = root_of(object);
    Plan *plan = &model->plan;
    const Node *time = node_get(model->tree.root, "time"), *step = node_get(time, "step");
    if (!time) {
        diagnostics_error(model->diagnostics, model->tree.root->where,
                          "a model needs 'time', such as 'time: {start: 2020-01-01, end: 2021-01-01}'");
    } else if (node_expect(model->diagnostics, time, NODE_MAP, "'time'")) {
        node_check_keys(model->diagnostics, time, TIME_KEYS, "'time'");
        read_end_of_run(model, object, time, "start", &plan->start);
        read_end_of_run(model, object, time, "end", &plan->end);
        if (plan->end != TIME_NONE && plan->end <= plan->start)
            diagnostics_error(model->diagnostics, node_get(time, "end")->where, "'end' must be after 'start'");
    }
    if (step && !constant_period(model, object, step, "'step'", &model->lowering->step))
        model->lowering->step = (Duration){TIME_DAY, 0};
    /* After an error any span will do, so that the rest can still be checked. */
    model->lowering->time_is_bad = plan->start == TIME_NONE || plan->end <= plan->start;
    plan->start = plan->start == TIME_NONE ? 0 : plan->start;
    plan->end = plan->end <= plan->start ? plan->start + TIME_DAY : plan->end;
}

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
    diagnostics_warning(model->diagnostics, where, "the pattern '%s' matches no resource", pattern);
    if (!diagnostics_wants_advice(model->diagnostics))
        return;
    g_autofree const char **paths = g_new(const char *, model->plan.named_count);
    for (uint32_t i = 0; i < model->plan.named_count; i++)
        paths[i] = resource_at(model, i)->path;
    diagnostics_suggest(model->diagnostics, pattern, paths, model->plan.named_count);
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

void resources_record(Model *model) {
    const Node *record = node_get(model->tree.root, "record"), *history = node_get(model->tree.root, "history");
    const char *const *option = model->options.record;
    g_autoptr(PathIndex) index = path_index_new();
    for (uint32_t i = 0; i < model->plan.named_count; i++)
        path_index_add(index, resource_at(model, i)->path, i);
    if (history)
        apply_patterns(model, index, history, keep_history);
    if (option && *option) {
        for (; *option; option++)
            if (strcmp(*option, "none") != 0)
                apply_pattern(model, index, *option, (Location){0}, keep_rows);
    } else if (record) {
        apply_patterns(model, index, record, keep_rows);
    } else {
        for (uint32_t i = 0; i < model->plan.named_count; i++)
            keep_rows(model, i);
    }
}
