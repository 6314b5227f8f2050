#include "model/lower/methods.h"

#include "base/home.h"
#include "kernel/solver/system.h"
#include "model/formula/constants.h"

#define USUAL_TOLERANCE 1e-6
#define LEAST_TOLERANCE 1e-13
#define MOST_TOLERANCE 0.1

enum { MOST_ADAPTIVE = 100000 }; /* each may need a solver of its own, of some 20 kB */

/* A key, and the object in which its names are looked up. */
typedef struct {
    const Node *node;
    TreeObject *object;
} Stated;

static Stated stated_for(const Model *model, const ProcessDraft *stock, const char *key) {
    Stated stated = {node_get(stock->spec, key), stock->object};
    for (TreeObject *object = stock->object; object && !stated.node; object = object->parent)
        stated = (Stated){g_str_equal(key, "method") ? object->keys->method : object->keys->tolerance, object};
    if (!stated.node)
        stated.node = node_get(node_get(model->tree.root, "time"), key);
    return stated;
}

static bool is_adaptive(const Node *method) { return method && g_strcmp0(method->text, "adaptive") == 0; }

static double read_tolerance(Model *model, Stated stated) {
    const Term *term =
        constant_read(model, stated.object, stated.node, "'tolerance'", quantity_read(model, NULL, NULL));
    double tolerance = term ? term->operand.number : USUAL_TOLERANCE;
    arena_clear(model->lowering->scratch);
    if (!(tolerance >= LEAST_TOLERANCE && tolerance <= MOST_TOLERANCE))
        diagnostics_error(model->diagnostics, stated.node->where,
                          "'tolerance' is a relative error, from 1e-13 to 0.1, but this is %g", tolerance);
    return tolerance;
}

static void check_keys(Model *model, TreeObject *object, const Node *method, const Node *tolerance) {
    GHashTable *checked = model->lowering->checked;
    if (method && g_hash_table_add(checked, (void *)method) && !is_adaptive(method) &&
        g_strcmp0(method->text, "euler") != 0)
        diagnostics_error(model->diagnostics, method->where, "'method' is 'euler' or 'adaptive'");
    if (tolerance && g_hash_table_add(checked, (void *)tolerance))
        read_tolerance(model, (Stated){tolerance, object});
}

/* True for an adaptive stock. The library's parts take their own steps, in which they conserve what they hold. */
static bool choose_method(Model *model, const ProcessDraft *job, GHashTable *used) {
    const Node *own = node_get(job->spec, "method"), *rate = job->shorthand->spec->rate;
    bool is_from_library = rate->where.file && g_str_has_prefix(rate->where.file, HOME_PREFIX);
    if (is_from_library && is_adaptive(own)) {
        diagnostics_warning(model->diagnostics, own->where,
                            "'%s' belongs to a part of the library, whose flows hold through each step, so 'method: "
                            "adaptive' changes nothing",
                            job->shorthand->path);
        diagnostics_hint(model->diagnostics, "for more accuracy, give the part a shorter 'step'");
    }
    if (!is_adaptive(stated_for(model, job, "method").node))
        return false;
    resource_at(model, job->shorthand->id)->solved = !is_from_library;
    if (!is_from_library && !model->plan.solving)
        model->plan.solving = ARENA_NEW(model->arena, Solving, 1);
    g_hash_table_add(used, (void *)stated_for(model, job, "tolerance").node);
    return !is_from_library;
}

/* A tolerance with no method beside it, which serves no adaptive stock, was surely meant to. */
static void check_use(Model *model, const Node *method, const Node *tolerance, GHashTable *used) {
    if (tolerance && !method && g_hash_table_add(used, (void *)tolerance))
        diagnostics_error(model->diagnostics, tolerance->where,
                          "'tolerance' serves only adaptive stocks, so it needs 'method: adaptive' beside it");
}

void methods_read(Model *model) {
    const Lowering *lowering = model->lowering;
    const Node *time = node_get(model->tree.root, "time");
    TreeObjects objects = model->tree.objects;
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    for (uint32_t id = 0, count = 0; id < lowering->jobs->len; id++) {
        const ProcessDraft *job = job_at(model, id);
        if (job->stock && choose_method(model, job, used) && ++count == MOST_ADAPTIVE + 1)
            diagnostics_error(model->diagnostics, job->process->where, "a model may have %d adaptive stocks at most",
                              MOST_ADAPTIVE);
    }
    check_keys(model, objects.items[0], node_get(time, "method"), node_get(time, "tolerance"));
    check_use(model, node_get(time, "method"), node_get(time, "tolerance"), used);
    for (uint32_t i = 0; i < objects.count; i++) {
        check_keys(model, objects.items[i], objects.items[i]->keys->method, objects.items[i]->keys->tolerance);
        check_use(model, objects.items[i]->keys->method, objects.items[i]->keys->tolerance, used);
    }
    for (uint32_t id = 0; id < lowering->jobs->len; id++) {
        const ProcessDraft *job = job_at(model, id);
        if (!job->stock)
            continue;
        check_keys(model, job->object, node_get(job->spec, "method"), node_get(job->spec, "tolerance"));
        check_use(model, node_get(job->spec, "method"), node_get(job->spec, "tolerance"), used);
    }
}

double methods_tolerance(Model *model, const ProcessDraft *stock) {
    Stated stated = stated_for(model, stock, "tolerance");
    return stated.node ? read_tolerance(model, stated) : USUAL_TOLERANCE;
}
