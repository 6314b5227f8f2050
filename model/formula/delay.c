#include "model/formula/delay.h"

#include "kernel/stages.h"
#include "model/formula/emitter.h"
#include "model/formula/fit.h"
#include "model/formula/formula.h"
#include "model/formula/ids.h"
#include "model/formula/object_steps.h"
#include "model/formula/past.h"

static bool read_stages(const Scope *scope, const Syntax *call, uint32_t *stages) {
    const Syntax *syntax = call->arguments[2];
    const Term *term =
        formula_to_plain(scope, syntax, formula_constant_argument(scope, syntax, "the stages of 'delay'"));
    if (!term)
        return false;
    double count = term->operand.number;
    if (count != floor(count) || count < 1 || count > STAGES_MOST)
        return formula_error(scope, syntax, "the stages of 'delay' must be a whole number from 1 to %d", STAGES_MOST);
    *stages = (uint32_t)count;
    return true;
}

static bool is_staged(const Term *term) { return term->kind == TERM_STAGED; }
static bool is_time(const Term *term) { return term->kind == TERM_TIME; }

/* What has a value only while its process runs. */
static bool is_of_activation(const Term *term) {
    return is_staged(term) || term->kind == TERM_LOCAL || term->kind == TERM_DT ||
           (term->kind == TERM_SERVICE && term->code == SERVICE_ELAPSED);
}

/* The past and chance, which may give another value although nothing was written. */
static bool is_of_step(const Term *term) {
    return term->kind == TERM_PREV ||
           (term->kind == TERM_SERVICE && term->code >= SERVICE_FIRST_IMPURE && term->code != SERVICE_SUM);
}

/* An `ago` changes at times of which the delay would not hear, and a count of writes has moved on when it is fed. */
static bool is_lag(const Term *term) { return term->kind == TERM_SERVICE && term->code == SERVICE_LAG; }

/* Why the delay cannot work this input out for itself, or NULL. */
static const char *input_fault(const FormulaContext *work, const Term *term) {
    if (term_contains(term, is_of_activation) || work->restarts->len)
        return "'dt', 'elapsed', a temporary, a local or a window with no length";
    if (!term_contains(term, is_of_step))
        return NULL;
    if (term_contains(term, is_lag))
        return "'ago', or a 'prev' that goes back more than one write";
    return work->job && work->job->process->trigger == TRIGGER_EVERY && !node_get(work->job->spec, "from")
               ? NULL
               : "the past or chance, unless it runs on a clock from the start";
}

/* The input as it stands at the end of an instant. So the outputs of its own process are resources like any other. */
static const Term *read_input(const Scope *scope, const Syntax *call, FormulaContext *work) {
    const Syntax *syntax = call->arguments[0];
    work->named = scope->work->named;
    work->as_written = formula_is_as_written(scope);
    work->has_process = scope->work->has_process;
    work->in_delay = true;
    work->no_chance = scope->work->no_chance;
    work->draw_context = scope->work->draw_context;
    work->draws = scope->work->draws;
    for (guint i = 0; i < scope->work->staged->len; i++)
        if (g_array_index(scope->work->staged, Staged, i).name)
            g_array_append_val(work->staged, g_array_index(scope->work->staged, Staged, i));
    Scope inner = *scope;
    inner.work = work;
    const Term *term = formula_term(&inner, syntax, NULL);
    if (term && term->sort.kind != VALUE_NUMBER) {
        formula_error(scope, syntax, "'delay' takes a number, but this is %s",
                      term_type_describe(work->model, term->sort));
        return formula_hint(scope, "'ago' gives the earlier value of anything");
    }
    const char *fault = term ? input_fault(work, term) : NULL;
    if (fault) {
        formula_error(scope, syntax, "what 'delay' takes cannot read %s", fault);
        return formula_hint(scope, "give this formula a resource of its own, and delay that");
    }
    return term;
}

/* False after reporting an input that has no value between the instants at which it is needed. */
static bool list_inputs(const Scope *scope, const Syntax *call, const FormulaContext *work, Transit *transit) {
    Model *model = work->model;
    g_autoptr(GString) key =
        g_string_new_len(scope->node->text + call->arguments[0]->offset, call->arguments[0]->length);
    Ids reads = ids_from(model, work->reads);
    for (uint32_t i = 0; i < reads.count; i++) {
        const Resource *resource = resource_at(model, reads.items[i]);
        if (resource_lasts_an_instant(resource)) {
            formula_error(scope, call, "'%s' lasts for an instant only, so there would be nothing to delay",
                          resource->path);
            return formula_hint(scope, "give it 'valid', or a clock in place of 'on_demand'");
        }
        if (resource->supply != SUPPLY_CONSTANT)
            ids_add(model, &transit->inputs, reads.items[i]);
        g_string_append_printf(key, " %s", resource->path);
    }
    if (work->draws > scope->work->draws)
        g_string_append_printf(key, " draw %u", scope->work->draws);
    if (scope->work->in_delay)
        g_string_append(key, " in a delay");
    transit->key = arena_string(model->arena, key->str);
    return true;
}

static void spell(const Term *term, GString *text) {
    g_string_append_printf(text, "(%d %d %u ", term->kind, term->code, term->derivation);
    if (term->variable)
        g_string_append(text, term->variable->path);
    else
        g_string_append_printf(text, "%p", term->operand.pointer);
    for (uint32_t i = 0; i < term->count; i++)
        spell(term->arguments[i], text);
    g_string_append_c(text, ')');
}

/* A rate is compiled again term by term for a budget, which must find the same transits as the run. */
static uint32_t share_draft(Model *model, const TransitDraft *draft, const Term *input) {
    Lowering *lowering = model->lowering;
    if (!lowering->transits) {
        lowering->transits = arena_array(model->arena, sizeof(TransitDraft));
        lowering->transit_set = arena_table(model->arena, g_str_hash, g_str_equal, g_free);
    }
    const Transit *transit = &draft->transit;
    GString *key = g_string_new(transit->key);
    g_string_append_printf(key, " %u %" G_GINT64_FORMAT " %u ", transit->process, transit->length, transit->stages);
    spell(input, key);
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(lowering->transit_set, key->str));
    place = place ? place : g_array_append_vals(lowering->transits, draft, 1)->len;
    g_hash_table_insert(lowering->transit_set, g_string_free(key, false), GUINT_TO_POINTER(place));
    return place - 1;
}

/* A rate follows each change of a plug as it arrives. Any other reader on a clock holds one value through its step. */
static uint32_t clock_of_means(const FormulaContext *work, uint32_t stages) {
    const ProcessDraft *job = work->job;
    return job && job->process->trigger == TRIGGER_EVERY && (stages || !job->stock || work->in_delay)
               ? job->process->clock
               : NO_ID;
}

static const Term *add_transit(const Scope *scope, const Syntax *call, FormulaContext *inner, Transit transit) {
    FormulaContext *work = scope->work;
    Model *model = work->model;
    const Term *input = read_input(scope, call, inner);
    if (!input || (input->sort.any_unit && term_is_constant(input) && input->operand.number == 0))
        return input;
    if (!list_inputs(scope, call, inner, &transit) || !(transit.input = emitter_result(model, input)).shape)
        return NULL;
    transit.needs = work_needs(inner);
    transit.reads_time = term_contains(input, is_time) || term_contains(input, is_of_step);
    transit.unit = arena_string(model->arena, unit_name(input->sort.unit));
    transit.clock = clock_of_means(work, transit.stages);
    transit.reads_present =
        transit.clock != NO_ID && transit.length < duration_mean_micros(job_period(model, work->job));
    bool is_nested = work->in_delay;
    work->in_delay = true;
    const Term *present = transit.reads_present ? formula_term(scope, call->arguments[0], NULL) : NULL;
    work->in_delay = is_nested;
    work->draws = inner->draws;
    if (!present || !term_contains(present, is_staged))
        present = term_constant(model, input->sort, NAN);
    g_array_append_vals(work->reads, inner->reads->data, inner->reads->len);
    work->reads_clock = true;
    work->reads_dt |= transit.clock != NO_ID;
    TransitDraft draft = {transit, object_step(model, scope->self), is_nested};
    return term_apply(model, TERM_SERVICE, SERVICE_TRANSIT, (Operand){.index = share_draft(model, &draft, input)},
                      input->sort, &present, 1);
}

const Term *function_delay(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    FormulaContext *work = scope->work;
    Model *model = work->model;
    Duration length;
    Transit transit = {.process = work->job ? work->job->id : NO_ID, .trail = NO_ID, .owner = work->owner};
    if (!formula_may_vary(scope, call) || !formula_lag_length(scope, call, &length) ||
        (call->count > 2 && !read_stages(scope, call, &transit.stages)))
        return NULL;
    if (work->in_call || work->draw_context == DRAW_IN_CONSTANT) {
        formula_error(scope, call, "'delay' cannot stand in a rule's call or in an 'initial'");
        return formula_hint(scope, "give it a resource of its own, and name that");
    }
    if (!(transit.length = duration_mean_micros(length)))
        return formula_number(scope, call->arguments[0]);
    if (work->job && work->job->bad)
        return NULL;
    transit.part = (Part){"delay", arena_text(model->arena, scope->node->text + call->offset, call->length),
                          formula_location(scope, call)};
    FormulaContext inner;
    work_open(&inner, model, work->job);
    const Term *term = add_transit(scope, call, &inner, transit);
    work_close(&inner);
    return term;
}
