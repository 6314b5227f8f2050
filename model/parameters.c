#include "model/parameters.h"

#include "model/formula/constants.h"
#include "model/lower/calls.h"
#include "model/structures.h"
#include "tables/number.h"

static const Variable *variable_at(const Model *model, uint32_t index) {
    return model->parameters[index].member->bound;
}

/* A formula that a rule first called in mid-run could not add to the derivations, which the run has already used. */
static void compile_all_calls(Model *model) {
    for (uint32_t id = 0; id < model->lowering->jobs->len; id++) {
        const ProcessDraft *job = job_at(model, id);
        for (const StepDraft *draft = job->drafts; draft < job->drafts + job->process->step_count; draft++)
            for (guint i = 0; draft->calls && i < draft->calls->len; i++)
                call_reads(g_ptr_array_index(draft->calls, i));
    }
}

void parameters_finish(Model *model) {
    compile_all_calls(model);
    derivations_close(model);
    for (uint32_t i = 0; i < model->parameter_count; i++) {
        Parameter *parameter = &model->parameters[i];
        const Variable *variable = variable_at(model, i);
        const ResourceSpec *spec = variable->spec;
        bool becomes_constant = !variable_is_constant(variable) && !spec->rate && !spec->shared && !variable->produced;
        parameter->resource = variable->id;
        parameter->value = variable->drawn || variable->late || becomes_constant ? NAN : variable->value;
        parameter->needs_load |= isnan(parameter->value);
        if (!parameter->shapes && (becomes_constant || isnan(variable->value))) {
            parameter->shapes = becomes_constant ? "the source of its own values" : "an 'initial' that it lacks";
            parameter->where = variable->member->where;
        }
        if (parameter->shapes)
            diagnostics_note(model->diagnostics, parameter->where,
                             "the parameter '%s' shapes the model, since it decides %s; a run that changes it loads "
                             "the model again",
                             parameter->path, parameter->shapes);
    }
}

static bool is_whole_between(double value, double low, double high) {
    return value >= low && value <= high && value == floor(value);
}

static bool is_of_type(const ValueType *type, double value) {
    char text[TIME_TEXT_SIZE];
    Time time = 0;
    switch (type->kind) {
    case VALUE_FLAG:
        return is_whole_between(value, 0, 1);
    case VALUE_CATEGORY:
        return is_whole_between(value, 0, type->word_count - 1);
    case VALUE_DATE:
        return is_whole_between(value, -LONGEST_SPAN, LONGEST_SPAN) &&
               time_parse(time_format((Time)value, text), 0, &time);
    default:
        return isfinite(value);
    }
}

char *parameter_setting(const Model *model, uint32_t index, double value) {
    const Resource *resource = &model->plan.resources[model->parameters[index].resource];
    char text[VALUE_TEXT_SIZE];
    const char *spelling = is_of_type(resource->type, value) ? value_format(resource->type, value, text)
                           : isfinite(value)                 ? value_format_number(value, text)
                                                             : "1e999";
    return g_strconcat(resource->path, "=", spelling, NULL);
}

static double *derive_for_structure(const Model *model, const double *values) {
    for (uint32_t i = 0; i < model->parameter_count; i++) {
        const Parameter *parameter = &model->parameters[i];
        if (!isnan(values[i]) &&
            (parameter->needs_load || !is_of_type(model->plan.resources[parameter->resource].type, values[i])))
            return NULL;
    }
    return model->parameter_count ? derivations_repeat(model, values) : g_new0(double, 1);
}

double *parameters_derive(const Model *model, const double *values) {
    if (!model->structure || !model->parameter_count)
        return derive_for_structure(model, values);
    GArray *all = g_array_new(false, false, sizeof(double));
    for (uint32_t i = 0; i < model_structure_count(model); i++) {
        const Model *each = model_structure_at(model, i);
        /* The values are in the first structure's units, and in its order of words. */
        bool is_alike = true;
        for (uint32_t p = 0; p < model->parameter_count; p++)
            is_alike &= isnan(values[p]) ||
                        !is_of_type(each->plan.resources[each->parameters[p].resource].type, values[p]) ||
                        structure_to_whole(each->structure, each->parameters[p].resource, values[p]) == values[p];
        g_autofree double *own = is_alike ? derive_for_structure(each, values) : NULL;
        if (!own)
            return (double *)(void *)g_array_free(all, true);
        g_array_append_vals(all, own, each->plan.derived_count);
    }
    return (double *)(void *)g_array_free(all, false);
}

/* Whether it means the same whatever else the model holds. The names in a unit could be those of resources. */
static bool is_literal(const Variable *variable, const Syntax *syntax) {
    const ValueType *type = &variable->quantity->type;
    if (syntax->kind == SYNTAX_NAME && type->kind == VALUE_CATEGORY)
        return g_strv_contains(type->words, syntax->text);
    for (uint32_t i = 0; i < syntax->name_count; i++)
        if (tree_scope_of(variable->object, syntax->names[i], NULL))
            return false;
    if (syntax->kind == SYNTAX_NAME)
        return g_ascii_strcasecmp(syntax->text, "true") == 0 || g_ascii_strcasecmp(syntax->text, "false") == 0;
    /* Checks of scale read the text of a resource that states no unit, and tell `5 %` from `0.05`. */
    if (syntax->kind == SYNTAX_NUMBER)
        return !syntax->unit || variable->spec->typed || *type->unit;
    return syntax->kind == SYNTAX_DATE;
}

/* Compiles the text as a load would, but in a model of its own, since the real one is shared by threads. */
static bool read_literal(const Model *model, const Variable *variable, const char *text, double *value) {
    Arena *arena = arena_new();
    Lowering lowering = {.builtins = model->lowering->builtins,
                         .scratch = arena,
                         .syntaxes = arena_table(arena, NULL, NULL, NULL),
                         .quiet = true};
    Model alone = {.diagnostics = diagnostics_new(model->archive),
                   .arena = arena,
                   .units = model->units,
                   .tree = model->tree,
                   .plan.zone = model->plan.zone,
                   .lowering = &lowering};
    const Node *node = node_scalar(arena, text, (Location){0});
    const Syntax *syntax = syntax_of(&alone, node);
    FormulaContext work;
    work_open(&work, &alone, NULL);
    work.as_written = node_as_written(variable->member->spec);
    const Term *term = syntax && is_literal(variable, syntax)
                           ? constant_term(&work, variable->object, node, variable->quantity, "")
                           : NULL;
    bool is_read = term_is_constant(term);
    if (is_read)
        *value = term->operand.number;
    work_close(&work);
    diagnostics_free(alone.diagnostics);
    arena_free(arena);
    return is_read;
}

bool parameter_read(const Model *model, const char *setting, double *values) {
    g_auto(GStrv) parts = g_strsplit(setting, "=", 2);
    if (!model->parameter_count || !parts[0] || !parts[1])
        return false;
    uint32_t place = GPOINTER_TO_UINT(g_hash_table_lookup(model->parameter_places, g_strstrip(parts[0])));
    if (!place)
        return false;
    const Parameter *parameter = &model->parameters[place - 1];
    const char *text = g_strstrip(parts[1]);
    g_autofree char *with_unit = parameter->alias_unit && number_parse(text, '.', &(double){0})
                                     ? g_strconcat(text, parameter->alias_unit, NULL)
                                     : NULL;
    return read_literal(model, variable_at(model, place - 1), with_unit ? with_unit : text, &values[place - 1]);
}
