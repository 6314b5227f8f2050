#include "executors/rules/results.h"

#include <string.h>

#include "base/words.h"
#include "executors/rules/bind.h"
#include "expert/check/lint_logic.h"
#include "model/lower/outputs.h"

typedef struct {
    Model *model;
    ProcessDraft *job;
    StepDraft *draft;
    bool as_written;
    GHashTable *writers; /* from a variable to the job whose fact was made its side result */
} RuleStep;

/* How a step's ports stand to a fact's name, and to the resource of that name. */
typedef enum { PORT_NONE, PORT_OF_OTHER_NAME, PORT_OF_THIS_NAME } Ported;

static Ported find_port(const RuleStep *step, const char *name, const Variable *variable) {
    Ported ported = PORT_NONE;
    for (uint32_t i = 0; i < step->draft->target_count; i++) {
        const Target *target = &step->draft->targets[i];
        if (path_compare_arrays(target->port, name) == 0)
            return PORT_OF_THIS_NAME;
        if (variable && target->variable && target->variable->target == variable->target)
            ported = PORT_OF_OTHER_NAME;
    }
    const Node *inputs = node_get(step->draft->spec, "inputs");
    for (uint32_t i = 0; i < port_entry_count(inputs); i++) {
        const char *port = NULL;
        const Node *node = NULL;
        if (!port_entry(step->model, inputs, i, &port, &node) || g_str_equal(port, name))
            return PORT_OF_THIS_NAME;
        const Syntax *syntax = syntax_of(step->model, node);
        if (syntax_is_word(syntax->kind == SYNTAX_AS ? syntax->arguments[0] : syntax, name))
            ported = PORT_OF_OTHER_NAME;
    }
    return ported;
}

/* NULL if it has none but `ask`. */
static const char *source_of(const RuleStep *step, const Variable *variable) {
    const ResourceSpec *spec = variable->target->spec;
    if (spec->rate)
        return "is a stock";
    if (spec->data)
        return "has 'data'";
    if (spec->value)
        return "is a constant";
    bool is_written = variable->target->produced && g_hash_table_lookup(step->writers, variable->target) != step->job;
    return is_written ? "has a producer" : NULL;
}

static void add_side_result(const RuleStep *step, Variable *variable, const Form *place) {
    Arena *arena = step->model->arena;
    StepDraft *draft = step->draft;
    Node *node = ARENA_NEW(arena, Node, 1);
    *node = (Node){.kind = NODE_SCALAR,
                   .text = member_stem(variable->member),
                   .where = place->where,
                   .element = draft->spec->element};
    uint32_t listed = draft->target_count;
    outputs_add_side_result(step->model, step->job, draft, node);
    for (uint32_t i = listed; i < draft->target_count; i++)
        if (draft->targets[i].variable)
            g_hash_table_insert(step->writers, draft->targets[i].variable->target, step->job);
}

static void refuse_lost(const RuleStep *step, const Variable *variable, const Form *place, const char *source) {
    Diagnostics *diagnostics = step->model->diagnostics;
    diagnostics_error(diagnostics, place->where, "the fact '%s' would not reach the resource '%s', which %s",
                      member_stem(variable->member), variable->path, source);
    diagnostics_hint(diagnostics,
                     "give the fact another name, or let the rules write the resource, under 'outputs' or 'also'");
    lint_hint_as_written(diagnostics);
}

/* A fact that no rule reads, and that nearly names a resource that nothing writes. */
static void check_misspelt(const RuleStep *step, const char *name, const Form *place) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    Members members = step->job->object->resources;
    for (uint32_t i = 0; i < members.count; i++) {
        const Variable *variable = members.items[i].bound;
        if (variable->target && !variable->target->produced && !source_of(step, variable))
            g_ptr_array_add(names, (gpointer)member_stem(&members.items[i]));
    }
    const char *near = words_nearest(name, (const char *const *)names->pdata, names->len);
    if (!near)
        return;
    diagnostics_error(step->model->diagnostics, place->where, "'%s' is no resource, and no rule reads it", name);
    diagnostics_suggest(step->model->diagnostics, name, &near, 1);
    lint_hint_as_written(step->model->diagnostics);
}

static const Form *first_own_assertion(const Mentions *relation) {
    for (guint i = 0; i < relation->assertions->len; i++)
        if (!form_is_shipped(g_array_index(relation->assertions, Mention, i).place))
            return g_array_index(relation->assertions, Mention, i).place;
    return NULL;
}

static void declare_fact(const RuleStep *step, const char *name, const Mentions *relation) {
    const Form *place = first_own_assertion(relation);
    Lookup lookup = tree_look_up(&step->model->tree, step->job->object->resources, name, step->draft->spec->element);
    const Member *member = !place ? NULL : lookup.member ? lookup.member : lookup.named;
    Variable *variable = member ? member->bound : NULL;
    if (!variable || !variable->target || !variable->quantity)
        return;
    Ported ported = find_port(step, name, variable);
    if (ported == PORT_OF_THIS_NAME || (ported == PORT_OF_OTHER_NAME && relation->tests->len))
        return;
    const char *source = ported == PORT_OF_OTHER_NAME ? "has a port of another name" : source_of(step, variable);
    if (!source)
        add_side_result(step, variable, place);
    else if (!step->as_written)
        refuse_lost(step, variable, place, source);
}

static int compare_names(const void *a, const void *b, void *names) {
    const GPtrArray *list = names;
    return strcmp(list->pdata[*(const guint *)a], list->pdata[*(const guint *)b]);
}

static void declare_facts(const RuleStep *step) {
    const Effects *effects = bind_rules_effects(step->model, step->draft->executor);
    if (!effects)
        return;
    const GPtrArray *names = effects->outline->relations;
    g_autofree guint *order = g_new(guint, names->len + 1);
    for (guint i = 0; i < names->len; i++)
        order[i] = i;
    qsort_r(order, names->len, sizeof *order, compare_names, (void *)names);
    for (guint i = 0; i < names->len; i++)
        declare_fact(step, names->pdata[order[i]], &effects->of_relation[order[i]]);
    for (guint i = 0; i < names->len && !step->as_written; i++) {
        const Form *place = effects->of_relation[i].tests->len ? NULL : first_own_assertion(&effects->of_relation[i]);
        if (place && !tree_named(step->job->object->resources, names->pdata[i]) &&
            find_port(step, names->pdata[i], NULL) == PORT_NONE)
            check_misspelt(step, names->pdata[i], place);
    }
}

void rule_results_declare(Model *model) {
    g_autoptr(GHashTable) writers = g_hash_table_new(NULL, NULL);
    for (guint id = 0; id < model->lowering->jobs->len; id++) {
        ProcessDraft *job = job_at(model, id);
        for (StepDraft *draft = job->drafts; draft && draft < job->drafts + job->process->step_count; draft++)
            if (draft->type && draft->type->bind == bind_rules && !draft->bad && draft->targets)
                declare_facts(&(RuleStep){model, job, draft, node_as_written(job->spec) || node_as_written(draft->spec),
                                          writers});
    }
}
