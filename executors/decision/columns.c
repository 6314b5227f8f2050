/* What the headings of a decision table name. */
#include "base/words.h"
#include "executors/decision/draft.h"
#include "model/data/data_column.h"
#include "model/data/stated_unit.h"
#include "model/formula/formula.h"
#include "model/formula/spoken.h"
#include "model/lower/outputs.h"
#include "tables/months.h"

typedef struct {
    const Node *node;
    const char *name, *unit; /* the unit is NULL if it states none */
} Heading;

typedef struct {
    DecisionDraft *draft;
    Model *model;
    TreeObject *object;
    Heading *headings;
    DecisionPort *ports;
    const char **port_names, **output_names;
    uint32_t port_count;
} Naming;

/* `level (m)` or `level [m]`. Without its space, a square bracket holds an element. */
static Heading split_heading(Model *model, const Node *node) {
    const char *text = node->text, *end = text + strlen(text) - 1;
    const char *open = *end == ')' ? strchr(text, '(') : *end == ']' ? strstr(text, " [") : NULL;
    if (!open)
        return (Heading){node, text, NULL};
    const char *unit = open + 1 + (*open == ' ');
    return (Heading){node, g_strchomp(arena_text(model->arena, text, (size_t)(open - text))),
                     unit < end ? g_strstrip(arena_text(model->arena, unit, (size_t)(end - unit))) : NULL};
}

static const Node *bound_node(const Naming *naming, const char *text, Location where) {
    const Element *element = naming->draft->table->spec->element;
    const Node *node = node_scalar(naming->model->arena, text, where);
    return element ? element_bind(naming->model->arena, node, element) : node;
}

static bool read_unit(Model *model, const Heading *heading, DecisionColumn *column) {
    if (!heading->unit || (g_str_equal(heading->unit, "-") && (!column->own->unit || !*column->own->type.unit)))
        return true;
    if (!column->own->unit || column->is_month)
        return diagnostics_error(model->diagnostics, heading->node->where,
                                 "'%s' takes no unit, but its heading has '%s'", column->name, heading->unit);
    g_autofree char *why = NULL;
    const Unit *unit = unit_parse(model->units, heading->unit, &why);
    StatedUnit stated = unit ? (StatedUnit){STATED_FITTING, heading->unit, heading->unit, unit}
                             : stated_unit_in_cell(model, heading->unit, NULL);
    if (stated.fit != STATED_FITTING)
        return diagnostics_error(model->diagnostics, heading->node->where, "in the heading '%s': %s",
                                 heading->node->text, why);
    column->shown = quantity_number(model, stated.spelling, stated.unit);
    const Term *sample = term_constant(model, term_type_of(column->shown), 1);
    return term_to(model, sample, term_type_of(column->own)) ||
           diagnostics_error(model->diagnostics, heading->node->where, "this heading is in %s, but '%s' is %s",
                             heading->unit, column->name, term_type_describe(model, term_type_of(column->own)));
}

/* The resource that a formula reads as it is, or as it was; or NULL. */
static const Variable *named_by(const Naming *naming, const Node *formula) {
    const Syntax *syntax = syntax_of(naming->model, formula);
    syntax = syntax->kind == SYNTAX_AS ? syntax->arguments[0] : syntax;
    if (syntax->kind == SYNTAX_CALL && (g_str_equal(syntax->text, "prev") || g_str_equal(syntax->text, "ago")))
        syntax = syntax->arguments[0];
    if (syntax->kind != SYNTAX_NAME || job_find_local(naming->draft->build->job, syntax->text) != NO_ID)
        return NULL;
    const Variable *named =
        names_find_at(naming->model, naming->object, syntax->names, syntax->name_count, formula->element).variable;
    return named ? named->target : NULL;
}

static ValueSpan range_of(const Naming *naming, const Node *formula, const DecisionColumn *input) {
    Model *model = naming->model;
    const ValueType *type = &input->own->type;
    const Syntax *syntax = syntax_of(model, formula);
    if (input->is_month || (syntax->kind == SYNTAX_CALL && g_str_equal(syntax->text, "month")))
        return (ValueSpan){1, nextafter(MONTHS_IN_YEAR, INFINITY)};
    if (type->kind == VALUE_CATEGORY || type->kind == VALUE_FLAG)
        return (ValueSpan){0, type->kind == VALUE_FLAG ? 2 : type->word_count};
    const Variable *variable = type->kind == VALUE_NUMBER ? named_by(naming, formula) : NULL;
    double ends[] = {-DBL_MAX, DBL_MAX};
    for (int i = 0; variable && i < 2; i++) {
        double end = i ? resource_at(model, variable->id)->high : resource_at(model, variable->id)->low;
        const Term *own = term_constant(model, term_type_of(variable->quantity), end);
        if (isfinite(end) && term_is_constant(own = term_to(model, own, term_type_of(input->own))))
            ends[i] = own->operand.number;
    }
    return (ValueSpan){ends[0], nextafter(ends[1], INFINITY)};
}

static const Quantity *quantity_for(Model *model, TermType sort) {
    if (sort.kind == VALUE_NUMBER)
        return quantity_number(model, unit_name(sort.unit), sort.unit);
    return sort.category             ? quantity_of(sort.category)
           : sort.kind == VALUE_FLAG ? model->lowering->flag
                                     : model->lowering->date;
}

/* A formula must leave no doubt of its unit only where bare numbers will be read in it. */
static bool stage_port(const Naming *naming, DecisionPort *port, bool needs_unit) {
    StepBuild *build = naming->draft->build;
    const Syntax *syntax = syntax_of(naming->model, port->formula);
    if (!syntax)
        return false;
    bool is_name = syntax->kind == SYNTAX_NAME;
    step_begin_part(build, port->name, port->formula);
    const Term *term =
        needs_unit || syntax->kind == SYNTAX_AS || (is_name && named_by(naming, port->formula))
            ? formula_read_spoken(&build->work, naming->object, port->formula, &port->quantity)
            : term_finite(naming->model, formula_read(&build->work, naming->object, port->formula, NULL));
    port->term = emitter_stage(&build->emitter, term);
    if (term && !port->quantity)
        port->quantity = quantity_for(naming->model, term->sort);
    return term;
}

static bool read_ports(Naming *naming) {
    StepBuild *build = naming->draft->build;
    const Node *list = node_get(build->draft->spec, "inputs");
    const DecisionText *text = naming->draft->text;
    bool fine = true;
    for (uint32_t i = 0; i < port_entry_count(list); i++) {
        DecisionPort *port = &naming->ports[i];
        if (!port_entry(naming->model, list, i, &port->name, &port->formula))
            return false;
        if (g_strv_contains(naming->port_names, port->name) || g_strv_contains(naming->output_names, port->name))
            return diagnostics_error(naming->model->diagnostics, port->formula->where, "the port '%s' is listed twice",
                                     port->name);
        naming->port_names[naming->port_count++] = port->name;
        bool needs_unit = false;
        for (uint32_t column = 0; column < text->column_count; column++)
            needs_unit |= !naming->headings[column].unit &&
                          data_column_find_word(naming->headings[column].name, &port->name, 1, &(uint32_t){0});
        fine &= stage_port(naming, port, needs_unit);
    }
    /* A port that is just its resource stays that in the cells, where `prev` may read it. */
    for (const DecisionPort *port = naming->ports; fine && port < naming->ports + naming->port_count; port++)
        if (!g_str_equal(port->name, port->formula->text))
            g_array_append_vals(build->work.staged, &(Staged){port->name, NULL, port->term}, 1);
    return fine;
}

/* The name of the resource in sight that the heading spells in another way, as `Year type` does; or the heading. */
static const char *respell(const Naming *naming, const char *name) {
    if (job_find_local(naming->draft->build->job, name) != NO_ID ||
        names_find_at(naming->model, naming->object, &name, 1, naming->draft->table->spec->element).variable)
        return name;
    for (const TreeObject *object = naming->object; object && !strpbrk(name, ".["); object = object->parent) {
        for (uint32_t i = 0; i < object->resources.count; i++) {
            const char *stem = member_stem(&object->resources.items[i]);
            if (data_column_find_word(name, &stem, 1, &(uint32_t){0}))
                return stem;
        }
    }
    return name;
}

static bool names_months(const DecisionText *text, uint32_t column) {
    for (uint32_t row = 0; row < text->row_count; row++) {
        g_auto(GStrv) words = words_split(decision_text_cell(text, row, column)->text);
        for (char **word = words; *word; word++)
            if (month_parse(*word))
                return true;
    }
    return false;
}

static bool hint_headings(Model *model) {
    diagnostics_hint(model->diagnostics,
                     "a heading is 'rule', 'about', an output, a port under 'inputs', a resource or 'month'; a "
                     "unit may follow in brackets");
    return false;
}

/* A resource, or the month, becomes a port of its own. */
static bool open_port(const Naming *naming, const Heading *heading, DecisionPort *port, bool *is_month) {
    Model *model = naming->model;
    port->name = respell(naming, heading->name);
    *is_month = g_ascii_strcasecmp(port->name, "month") == 0 &&
                !names_find_at(model, naming->object, &port->name, 1, naming->draft->table->spec->element).variable;
    port->formula = bound_node(naming, *is_month ? "month()" : port->name, heading->node->where);
    const Syntax *syntax = syntax_of(model, port->formula);
    if (syntax && !*is_month && syntax->kind != SYNTAX_NAME)
        return diagnostics_error(model->diagnostics, heading->node->where,
                                 "the heading '%s' is not a name; give a formula a port under 'inputs'",
                                 heading->node->text);
    return stage_port(naming, port, true) || hint_headings(model);
}

static bool read_input(const Naming *naming, const Heading *heading, DecisionColumn *input) {
    DecisionPort own = {0}, *port = &own;
    uint32_t place = 0;
    if (data_column_find_word(heading->name, naming->port_names, naming->port_count, &place))
        port = &naming->ports[place];
    else if (!open_port(naming, heading, &own, &input->is_month) || !own.term)
        return false;
    input->name = port->name;
    input->formula = port->formula;
    input->own = input->shown = port->quantity;
    input->sort = port->term->sort;
    input->target = NO_ID;
    /* A number of the model's own, such as `month: month(time + 1 mo)`, is a month if its cells name some. */
    input->is_month |= g_ascii_strcasecmp(port->name, "month") == 0 &&
                       input->own->unit == unit_one(naming->model->units) &&
                       names_months(naming->draft->text, input->place);
    input->range = range_of(naming, port->formula, input);
    g_ptr_array_add(naming->draft->values, (void *)port->term);
    return read_unit(naming->model, heading, input);
}

static bool read_output(const Naming *naming, const Heading *heading, DecisionColumn *output) {
    const StepBuild *build = naming->draft->build;
    const Target *target = &build->draft->targets[output->target];
    output->name = target->port;
    if (!(output->own = step_target_quantity(build, target)))
        return false;
    output->shown = target->spoken ? target->spoken : output->own;
    if (!term_to(naming->model, term_constant(naming->model, term_type_of(output->shown), 0),
                 term_type_of(output->own)))
        return diagnostics_error(naming->model->diagnostics, target->node->where, "'%s' cannot be given in %s",
                                 target->port, output->shown->type.unit);
    return read_unit(naming->model, heading, output);
}

static bool is_new(const Naming *naming, const DecisionColumn *first, const DecisionColumn *column) {
    for (; first < column; first++)
        if (g_str_equal(first->name, column->name))
            return diagnostics_error(naming->model->diagnostics, naming->headings[column->place].node->where,
                                     "'%s' has a column already", column->name);
    return true;
}

static bool has_every_output(const Naming *naming) {
    const DecisionTable *table = naming->draft->table;
    for (uint32_t target = 0; naming->output_names[target]; target++) {
        bool is_found = false;
        for (uint32_t i = 0; i < table->output_count; i++)
            is_found |= table->outputs[i].target == target;
        if (!is_found)
            return diagnostics_error(naming->model->diagnostics, table->text->where,
                                     "this table has no column for the output '%s'", naming->output_names[target]);
    }
    return true;
}

bool decision_read_columns(DecisionDraft *draft) {
    StepBuild *build = draft->build;
    Model *model = build->model;
    Arena *scratch = model->lowering->scratch;
    DecisionTable *table = draft->table;
    uint32_t count = draft->text->column_count, ports = port_entry_count(node_get(build->draft->spec, "inputs")),
             targets = build->draft->target_count;
    Naming naming = {draft,
                     model,
                     build->job->object,
                     ARENA_NEW(scratch, Heading, count + 1),
                     ARENA_NEW(model->arena, DecisionPort, ports + 1),
                     ARENA_NEW(scratch, const char *, ports + 1),
                     .output_names = ARENA_NEW(scratch, const char *, targets + 1)};
    for (uint32_t i = 0; i < targets; i++)
        naming.output_names[i] = build->draft->targets[i].port;
    for (uint32_t i = 0; i < count; i++)
        naming.headings[i] = split_heading(model, draft->text->headings[i]);
    if (!read_ports(&naming))
        return false;
    DecisionColumn *inputs = ARENA_NEW(model->arena, DecisionColumn, count + 1),
                   *outputs = ARENA_NEW(model->arena, DecisionColumn, targets + 1);
    table->ports = naming.ports;
    table->port_count = naming.port_count;
    table->inputs = inputs;
    table->outputs = outputs;
    bool fine = true;
    for (uint32_t i = 0, target = 0; i < count; i++) {
        bool is_output = data_column_find_word(naming.headings[i].name, naming.output_names, targets, &target);
        uint32_t *kept = is_output ? &table->output_count : &table->input_count;
        DecisionColumn *first = is_output ? outputs : inputs, *column = &first[*kept];
        *column = (DecisionColumn){.place = i, .target = target};
        bool is_sound = (is_output ? read_output : read_input)(&naming, &naming.headings[i], column) &&
                        is_new(&naming, first, column);
        *kept += is_sound;
        fine &= is_sound;
    }
    return fine && has_every_output(&naming);
}
