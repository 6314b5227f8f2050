#include "model/lower/track.h"

#include "base/words.h"
#include "model/formula/constants.h"
#include "model/formula/formula.h"
#include "model/lower/conditions.h"
#include "model/lower/outputs.h"
#include "model/yaml/executor_keys.h"

/* These say what a step does. A process has them itself only if it has no track. */
#define ACTION_KEYS "formulas", EXECUTOR_KEYS, "inputs", "outputs", "defaults", "also", "hit"
const char *const STEP_KEYS[] = {"name",   "until", ACTION_KEYS,  "spawn",      "next", "wait",
                                 "unless", "else",  "test_every", "as_written", NULL};
const char *const LOCAL_KEYS[] = {"unit", "values", "initial", NULL};
enum { MOST_STEPS = 10000, MOST_LOCALS = 1000 };

static const char *step_name(const StepDraft *draft) {
    const Node *name = node_get(draft->spec, "name");
    return name ? name->text : NULL;
}

static uint32_t find_step(const ProcessDraft *job, const char *name) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(job->steps_by_name, name)) - 1;
}

/* Of two steps with one name, the first is found. */
static GHashTable *index_steps(Model *model, const ProcessDraft *job) {
    GHashTable *by_name = arena_table(model->arena, g_str_hash, g_str_equal, NULL);
    for (uint32_t number = job->process->step_count; number > 0; number--)
        if (step_name(&job->drafts[number - 1]))
            g_hash_table_insert(by_name, (char *)step_name(&job->drafts[number - 1]), GUINT_TO_POINTER(number));
    return by_name;
}

/* Checks the steps that `next` or `else` names, and adds them to those that are reached. */
static bool follow(Model *model, const ProcessDraft *job, const Node *node, const Syntax *syntax, GArray *reached) {
    if (!syntax || syntax_is_word(syntax, "stop"))
        return syntax != NULL;
    if (syntax_is_if(syntax)) {
        bool fine = follow(model, job, node, syntax->arguments[1], reached);
        return follow(model, job, node, syntax->arguments[2], reached) && fine;
    }
    uint32_t step = syntax->kind == SYNTAX_NAME ? find_step(job, syntax->text) : NO_ID;
    if (step != NO_ID) {
        g_array_append_val(reached, step);
        return true;
    }
    diagnostics_error(model->diagnostics, node_location_at(node, syntax->offset), "track '%s' has no step '%.*s'",
                      job->process->path, (int)syntax->length, node->text + syntax->offset);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, "stop");
    for (uint32_t i = 0; i < job->process->step_count; i++)
        if (step_name(&job->drafts[i]))
            g_ptr_array_add(names, (void *)step_name(&job->drafts[i]));
    diagnostics_suggest(model->diagnostics, syntax->text ? syntax->text : "", (const char *const *)names->pdata,
                        names->len);
    return false;
}

static void check_reach(Model *model, const ProcessDraft *job) {
    g_autofree bool *seen = g_new0(bool, job->process->step_count + 1);
    g_autoptr(GArray) reached = g_array_new(false, true, sizeof(uint32_t));
    g_array_set_size(reached, 1);
    bool fine = true;
    for (guint r = 0; r < reached->len; r++) {
        uint32_t step = g_array_index(reached, uint32_t, r), following = step + 1;
        if (step == job->process->step_count || seen[step])
            continue;
        seen[step] = true;
        const Node *next = node_get(job->drafts[step].spec, "next"),
                   *otherwise = node_get(job->drafts[step].spec, "else");
        fine &= !otherwise || follow(model, job, otherwise, syntax_of(model, otherwise), reached);
        if (next)
            fine &= follow(model, job, next, syntax_of(model, next), reached);
        else
            g_array_append_val(reached, following);
    }
    for (uint32_t i = 0; fine && i < job->process->step_count; i++) {
        const char *name = step_name(&job->drafts[i]);
        if (!seen[i])
            diagnostics_error(model->diagnostics, job->drafts[i].spec->where,
                              "nothing reaches step %u%s%s%s of track '%s'", i + 1, name ? ", '" : "", name ? name : "",
                              name ? "'," : "", job->process->path);
    }
}

static void check_step(Model *model, const ProcessDraft *job, uint32_t index) {
    Diagnostics *diagnostics = model->diagnostics;
    const Node *spec = job->drafts[index].spec, *name = node_get(spec, "name"), *unless = node_key(spec, "unless"),
               *otherwise = node_key(spec, "else");
    if (!node_expect(diagnostics, spec, NODE_MAP, "a step"))
        return;
    executor_keys_check(model, spec, STEP_KEYS, "a step");
    if (name && (!name->text || !words_is_name(name->text) || strcmp(name->text, "stop") == 0))
        diagnostics_error(diagnostics, name->where, "a step's name is letters, digits and '_', and is not 'stop'");
    else if (name && find_step(job, name->text) != index)
        diagnostics_error(diagnostics, name->where, "two steps are named '%s'", name->text);
    if (unless && (!otherwise || !node_get(spec, "wait")))
        diagnostics_error(diagnostics, unless->where, "'unless' needs a 'wait' to cut short, and an 'else' to go to");
    if (otherwise && !unless)
        diagnostics_error(diagnostics, otherwise->where, "'else' goes only with 'unless'");
    else if (otherwise && syntax_of(model, node_get(spec, "else")) &&
             syntax_is_if(syntax_of(model, node_get(spec, "else"))))
        diagnostics_error(diagnostics, otherwise->where, "'else' names one step; choose in that step's 'next'");
    if (node_get(spec, "test_every") && !unless && !node_get(spec, "until"))
        diagnostics_error(diagnostics, node_key(spec, "test_every")->where,
                          "'test_every' goes only with 'until' and 'unless'");
}

static void name_locals(Model *model, ProcessDraft *job) {
    const Node *map = node_get(job->spec, "local");
    uint32_t count = map && node_expect(model->diagnostics, map, NODE_MAP, "'local'") ? map->count : 0;
    if (count > MOST_LOCALS)
        count = diagnostics_error(model->diagnostics, map->where, "a track may have %d locals at most", MOST_LOCALS);
    Local *locals = ARENA_NEW(model->arena, Local, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        locals[i].name = map->keys[i]->text;
        if (!words_is_name(locals[i].name) || strcmp(locals[i].name, "remaining") == 0)
            diagnostics_error(model->diagnostics, map->keys[i]->where,
                              "a local's name is letters, digits and '_', and is not 'remaining'");
    }
    bool interrupted = false;
    for (uint32_t i = 0; i < job->process->step_count; i++)
        interrupted |= node_get(job->drafts[i].spec, "unless") != NULL;
    if (interrupted)
        locals[count++] = (Local){"remaining", &quantity_number(model, "us", unit_microsecond(model->units))->type};
    job->process->locals = locals;
    job->process->local_count = count;
}

void track_declare(Model *model, ProcessDraft *job) {
    const Node *steps = node_get(job->spec, "track");
    if (!node_expect(model->diagnostics, steps, NODE_LIST, "'track'"))
        return;
    if (!steps->count || steps->count > MOST_STEPS) {
        diagnostics_error(model->diagnostics, steps->where, "a track has from 1 to %d steps", MOST_STEPS);
        return;
    }
    KeyList actions = executor_keys_fill(model, (const char *const[]){ACTION_KEYS, NULL});
    for (const char *const *key = actions.keys; *key; key++)
        if (node_get(job->spec, *key))
            diagnostics_error(model->diagnostics, node_key(job->spec, *key)->where,
                              "in a track, '%s' belongs to a step", *key);
    job->process->step_count = steps->count;
    job->drafts = ARENA_NEW(model->arena, StepDraft, steps->count);
    for (uint32_t i = 0; i < steps->count; i++)
        job->drafts[i].spec = steps->items[i];
    name_locals(model, job);
    job->steps_by_name = g_hash_table_lookup(model->lowering->tracks, steps);
    bool first = !job->steps_by_name;
    if (first)
        g_hash_table_insert(model->lowering->tracks, (void *)steps, job->steps_by_name = index_steps(model, job));
    for (uint32_t i = 0; i < steps->count; i++) {
        if (first)
            check_step(model, job, i);
        outputs_declare(model, job, &job->drafts[i]);
    }
    if (first)
        check_reach(model, job);
}

/* A local is a formula of constants and chance, which gives it its type, or a map that states the type. */
static const Term *first_value(FormulaContext *work, TreeObject *object, const Node *node, const Quantity **quantity) {
    Model *model = work->model;
    if (node->kind == NODE_MAP) {
        const Node *initial = node_get(node, "initial");
        node_check_keys(model->diagnostics, node, LOCAL_KEYS, "a local");
        if (!initial)
            diagnostics_error(model->diagnostics, node->where, "a local needs an 'initial'");
        *quantity = quantity_read(model, node, initial);
        return initial && *quantity ? constant_term(work, object, initial, *quantity, "'initial'") : NULL;
    }
    const Term *term = formula_read(work, object, node, NULL);
    if (term && term->sort.kind == VALUE_NUMBER)
        *quantity = quantity_number(model, unit_name(term->sort.unit), term->sort.unit);
    else if (term)
        *quantity = term->sort.category             ? quantity_of(term->sort.category)
                    : term->sort.kind == VALUE_FLAG ? model->lowering->flag
                                                    : model->lowering->date;
    return term;
}

void track_compile_locals(Model *model, ProcessDraft *job) {
    const Node *map = node_get(job->spec, "local");
    FormulaContext work;
    Emitter emitter;
    work_open(&work, model, NULL);
    emitter_open(&emitter, model);
    work.only_constants = "a local's first value";
    work.as_written = node_as_written(job->spec);
    work.draw_context = DRAW_IN_CONSTANT;
    for (uint32_t i = 0; i < job->process->local_count; i++) {
        Local *local = (Local *)&job->process->locals[i];
        const Quantity *quantity = quantity_of(local->type);
        const Term *term = quantity ? term_constant(model, term_type_of(quantity), 0)
                                    : first_value(&work, job->object, map->items[i], &quantity);
        local->type = quantity ? &quantity->type : NULL;
        emitter_use(&emitter, OP_SET_LOCAL, term_finite(model, term), NULL, 0, i);
    }
    job->process->first_locals = emitter_close(&emitter, job->process->where);
    work_close(&work);
}

static uint32_t find_track(StepBuild *build, const Node *spawn) {
    Model *model = build->model;
    const Syntax *path = syntax_of(model, spawn);
    TreeObject *object = build->job->object;
    if (path && path->kind == SYNTAX_NAME) {
        const char *name = path->names[path->name_count - 1];
        Found holder = path->name_count > 1 ? names_find(model, object, path->names, path->name_count - 1)
                                            : (Found){.object = object};
        for (object = holder.reached == path->name_count - 1 ? holder.object : NULL; object;
             object = holder.reached ? NULL : object->parent) {
            const Member *member = tree_look_up(&model->tree, object->processes, name, spawn->element).member;
            if (member && ((const ProcessDraft *)member->bound)->process->trigger == TRIGGER_TRACK)
                return ((const ProcessDraft *)member->bound)->id;
        }
    }
    if (!path)
        return NO_ID;
    diagnostics_error(model->diagnostics, spawn->where, "there is no track '%s' to spawn", spawn->text);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (object = build->job->object; object; object = object->parent)
        for (uint32_t i = 0; i < object->processes.count; i++)
            if (node_get(object->processes.items[i].spec, "track"))
                g_ptr_array_add(names, (void *)object->processes.items[i].name);
    diagnostics_suggest(model->diagnostics, spawn->text, (const char *const *)names->pdata, names->len);
    return NO_ID;
}

void track_compile_conditions(StepBuild *build, uint32_t index) {
    const Node *spec = build->draft->spec, *until = node_get(spec, "until"), *unless = node_get(spec, "unless");
    const Node *otherwise = node_get(spec, "else"), *spawn = node_get(spec, "spawn");
    Step *step = build->step;
    step->name = step_name(build->draft);
    step->until = until
                      ? condition_compile(build->model, build->job, index, CONDITION_UNTIL, until, build->work.restarts)
                      : NO_ID;
    step->unless =
        unless ? condition_compile(build->model, build->job, index, CONDITION_UNLESS, unless, build->work.restarts)
               : NO_ID;
    step->otherwise = otherwise && otherwise->text ? find_step(build->job, otherwise->text) : NO_ID;
    step->spawn = spawn ? find_track(build, spawn) : NO_ID;
}

static const Term *step_number(Model *model, uint32_t step) {
    return term_constant(model, term_type_number(NULL), step == NO_ID ? PROGRAM_STOP : (double)step);
}

static const Term *next_term(const Scope *scope, const Syntax *syntax) {
    if (!syntax_is_if(syntax))
        return step_number(scope_model(scope),
                           syntax->kind == SYNTAX_NAME ? find_step(scope->work->job, syntax->text) : NO_ID);
    const Term *condition = formula_flag(scope, syntax->arguments[0]), *then = next_term(scope, syntax->arguments[1]);
    return term_if(scope_model(scope), condition, then, next_term(scope, syntax->arguments[2]));
}

void track_compile_next(StepBuild *build, uint32_t index) {
    const Node *next = node_get(build->draft->spec, "next");
    const Term *term = step_number(build->model, index + 1 < build->job->process->step_count ? index + 1 : NO_ID);
    if (next) {
        const Syntax *syntax = syntax_of(build->model, next);
        step_begin_part(build, "next", next);
        term = syntax ? next_term(&(Scope){&build->work, next, build->job->object, .self = build->job->object}, syntax)
                      : NULL;
    }
    emitter_use(&build->emitter, OP_RESULT, term, NULL, 0, 0);
}
