#include "model/formula/root_keys.h"

#include "model/formula/constants.h"

const char *const TIME_KEYS[] = {"start",      "end",    "step",      "zone",       "stop_when",
                                 "test_every", "method", "tolerance", "as_written", NULL};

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

void root_read_seed(Model *model, TreeObject *object) {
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

void root_read_time(Model *model, TreeObject *object) {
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
