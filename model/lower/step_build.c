#include "model/lower/step_build.h"

void step_begin_part(StepBuild *build, const char *name, const Node *node) {
    /* Parts are shared by their bytes, and a Part has no padding. */
    Part part = {name, node->text, node->where};
    build->emitter.part = (uint16_t)MIN(build->parts->len, PROGRAM_NO_PART);
    g_array_append_val(build->parts, part);
}

const Quantity *step_target_quantity(const StepBuild *build, const Target *target) {
    return target->variable ? target->variable->quantity : quantity_of(build->job->process->locals[target->local].type);
}

void step_check_output(StepBuild *build, uint32_t id, const Term *staged, bool unbounded) {
    const Resource *resource = resource_at(build->model, id);
    Operand operands[] = {
        {.index = id}, {.number = MAX(resource->low, -DBL_MAX)}, {.number = MIN(resource->high, DBL_MAX)}};
    if (isfinite(resource->low) || isfinite(resource->high))
        emitter_use(&build->emitter, OP_RANGE, staged, operands, 3, 0);
    else if (unbounded)
        emitter_use(&build->emitter, OP_VALID, staged, operands, 1, 0);
}

static const Term *staged_once(StepBuild *build, const Term *term) {
    return term && term->kind == TERM_STAGED ? term : emitter_stage(&build->emitter, term);
}

void step_give(StepBuild *build, uint32_t target, const Term *value) {
    Model *model = build->model;
    const Target *to = &build->draft->targets[target];
    Staged staged = {.variable = to->variable ? to->variable->target : NULL};
    if (!to->variable) {
        staged.name = to->local == NO_ID ? to->port : build->job->process->locals[to->local].name;
        staged.term = staged_once(build, term_finite(model, value));
    } else {
        const Term *own = to->variable->quantity == staged.variable->quantity
                              ? value
                              : term_to(model, value, term_type_of(staged.variable->quantity));
        if (value && !own)
            diagnostics_error(model->diagnostics, to->node->where, "'%s' has words that '%s' lacks", to->variable->path,
                              staged.variable->path);
        staged.term = term_as(model, staged_once(build, own), term_type_of(staged.variable->quantity));
        if (own && !to->side)
            step_check_output(build, staged.variable->id, staged.term, own->unbounded);
    }
    if (staged.term && to->local != NO_ID)
        staged.term = term_as(model, staged.term, term_type_of(step_target_quantity(build, to)));
    build->results[target] = staged.term;
    /* After an error, stand-ins keep the formulas that follow from reporting more. */
    if (!staged.term) {
        TermType unknown = {.kind = VALUE_NUMBER, .unit = unit_one(model->units), .any_unit = true, .unknown = true};
        const Quantity *quantity = staged.variable      ? staged.variable->quantity
                                   : to->local != NO_ID ? step_target_quantity(build, to)
                                                        : NULL;
        staged.term = term_new(model, TERM_STAGED, quantity ? term_type_of(quantity) : unknown);
    }
    if (!to->side || !to->variable)
        g_array_append_val(build->work.staged, staged);
}
