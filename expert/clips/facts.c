/* Facts into CLIPS, and outputs out of it. */
#include "expert/clips/inside.h"

#include <math.h>
#include <string.h>

#include "expert/settling.h"

struct field engine_field(Engine *engine, Atom atom) {
    switch (atom.kind) {
    case ATOM_FLOAT:
        return (struct field){FLOAT, EnvAddDouble(engine->clips, atom.number)};
    case ATOM_INTEGER:
        return (struct field){INTEGER, EnvAddLong(engine->clips, atom.integer)};
    default:
        return (struct field){atom.kind == ATOM_SYMBOL ? SYMBOL : STRING, EnvAddSymbol(engine->clips, atom.text)};
    }
}

bool engine_atom(struct field field, Atom *atom) {
    switch (field.type) {
    case FLOAT:
        *atom = atom_float(ValueToDouble(field.value));
        return true;
    case INTEGER:
        *atom = (Atom){.kind = ATOM_INTEGER, .integer = ValueToLong(field.value)};
        atom->number = (double)atom->integer;
        return true;
    case SYMBOL:
        *atom = atom_symbol(ValueToString(field.value));
        return true;
    case STRING:
        *atom = atom_string(ValueToString(field.value));
        return true;
    default:
        return false;
    }
}

void engine_assert(Engine *engine, struct deftemplate *template, const struct field *fields, size_t count) {
    struct multifield *values = CreateMultifield2(engine->clips, (long)count);
    memcpy(values->theFields, fields, count * sizeof *fields);
    struct fact *fact = CreateFactBySize(engine->clips, 1);
    fact->whichDeftemplate = template;
    fact->theProposition.theFields[0] = (struct field){MULTIFIELD, values};
    EnvAssert(engine->clips, fact);
}

void engine_append_fact(Engine *engine, GString *out, struct fact *fact) {
    engine->capture = out;
    PrintFact(engine->clips, ROUTER_CAPTURE, fact, FALSE, FALSE);
}

/* The last firing that began before the fact came. */
static uint32_t firing_of(const Engine *engine, const struct fact *fact) {
    const GArray *firings = engine->report.firings;
    guint low = 0, high = fact ? firings->len : 0;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(firings, Firing, middle).first_fact <= fact->factIndex)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? low - 1 : NO_FIRING;
}

static uint32_t author(const Engine *engine, const struct fact *fact) {
    return engine_rule_of(engine, firing_of(engine, fact));
}

static const struct multifield *fields_of(const struct fact *fact) { return fact->theProposition.theFields[0].value; }

/* The port that a fact of this array speaks of, or NULL. `first` is the array's first element. */
static const Port *element_of(const Wiring *wiring, const Port *first, const struct fact *fact) {
    uint32_t keys = port_key_count(first);
    if (fields_of(fact)->multifieldLength != keys + 1)
        return NULL;
    g_autoptr(GString) name = g_string_new(first->array);
    for (uint32_t i = 0; i < keys; i++) {
        Atom atom;
        if (!engine_atom(fields_of(fact)->theFields[i], &atom) || !atom.text)
            return NULL;
        g_string_append(g_string_append_c(name, i ? ',' : '['), atom.text);
    }
    return g_hash_table_lookup(wiring->elements, g_string_append_c(name, ']')->str);
}

/* A fact that gives one of these ports a second value, or NULL. It moves `*port` to that one. */
static const struct fact *second_value(const Wiring *wiring, const Port **port, uint32_t span,
                                       const struct fact *fact) {
    if (!(*port)->array)
        return fact ? fact->nextTemplateFact : NULL;
    g_autofree bool *seen = g_new0(bool, span);
    for (; fact; fact = fact->nextTemplateFact) {
        const Port *element = element_of(wiring, *port, fact);
        if (element && seen[element - *port]) {
            *port = element;
            break;
        }
        if (element)
            seen[element - *port] = true;
    }
    return fact;
}

void engine_check_inputs(Engine *engine) {
    const Wiring *wiring = engine->attempt->wiring;
    for (uint32_t i = 0, span = 0; i < wiring->input_count; i += span) {
        const Port *port = &wiring->inputs[i];
        uint32_t relation = wiring->input_relations[i];
        span = port_span(port, wiring->input_count - i);
        const struct fact *second =
            relation == NO_RELATION ? NULL : second_value(wiring, &port, span, engine->templates[relation]->factList);
        if (second) {
            engine->report.rule = author(engine, second);
            engine_fail(engine, "it gave the input '%s' a second value; retract the first, or use another name",
                        port->name);
            return;
        }
    }
}

static bool read_value(const struct fact *fact, const Port *port, Time zone, double *value) {
    uint32_t keys = port_key_count(port);
    Atom atom;
    return fields_of(fact)->multifieldLength == keys + 1 && engine_atom(fields_of(fact)->theFields[keys], &atom) &&
           atom_to_value(atom, port->type, zone, value);
}

/* Outside a run there is no map, and any text will do. */
static bool read_shape(Engine *engine, const struct fact *fact, const Port *port, double *key) {
    Host *host = engine->attempt->host;
    Atom atom;
    engine_atom(fields_of(fact)->theFields[port_key_count(port)], &atom);
    HostCall call = {.arguments = &atom, .count = 1, .activation = engine->attempt->activation, .kept = engine->kept};
    g_autoptr(GString) why = g_string_new(NULL);
    if (!call.activation || !host->shape || host->shape(host, &call, &(HostAnswer){.why = why}, key) == OUTCOME_DONE)
        return true;
    engine->report.rule = author(engine, fact);
    engine_fail(engine, "it gave '%s' no shape: %s", port->name, why->str);
    return false;
}

static bool note_misfit(Engine *engine, FaultKind kind, uint32_t output, struct fact *fact) {
    GString *text = g_string_new(NULL);
    engine_append_fact(engine, text, fact);
    Fault misfit = {kind, output, {author(engine, fact)}, .fact = g_string_free(text, false)};
    g_array_append_val(engine->report.faults, misfit);
    return false;
}

/* Values are compared, not facts, since a date has several spellings. `*first` is the output's first fact, or NULL. */
static bool take_fact(Engine *engine, uint32_t output, struct fact *fact, const struct fact **first) {
    const Wiring *wiring = engine->attempt->wiring;
    double value = NAN, *result = &engine->attempt->out[output];
    if (!read_value(fact, &wiring->outputs[output], wiring->zone, &value))
        return note_misfit(engine, FAULT_MISFIT, output, fact);
    const Port *port = &wiring->outputs[output];
    if (port->type->kind == VALUE_GEOMETRY && !read_shape(engine, fact, port, &value))
        return false;
    if (*first && value != *result) {
        Fault conflict = {
            FAULT_CONFLICT, output, {author(engine, *first), author(engine, fact)}, {*result, value}, NULL};
        g_array_append_val(engine->report.faults, conflict);
        return false;
    }
    *first = *first ? *first : fact;
    *result = value;
    return true;
}

/* One output, or the `span` elements of an array. It stops at the first fault other than a gap, and notes one gap. */
static bool read_outputs(Engine *engine, Settling *settling, uint32_t output, uint32_t span) {
    const Wiring *wiring = engine->attempt->wiring;
    const Port *ports = &wiring->outputs[output];
    uint32_t relation = wiring->output_relations[output];
    const struct fact *only = NULL;
    g_autofree const struct fact **many = span > 1 ? g_new0(const struct fact *, span) : NULL;
    for (uint32_t i = 0; i < span; i++)
        engine->attempt->out[output + i] = ports[i].fallback;
    for (struct fact *fact = relation == NO_RELATION ? NULL : engine->templates[relation]->factList; fact;
         fact = fact->nextTemplateFact) {
        const Port *port = ports->array ? element_of(wiring, ports, fact) : ports;
        if (!port)
            return note_misfit(engine, FAULT_NO_ELEMENT, output, fact);
        if (!take_fact(engine, (uint32_t)(port - wiring->outputs), fact, many ? &many[port - ports] : &only))
            return false;
    }
    bool is_whole = true;
    for (uint32_t i = 0; i < span; i++) {
        BoundsResult result = settling_output(settling, output + i, firing_of(engine, many ? many[i] : only), is_whole);
        if (result == BOUNDS_CONFLICT)
            return false;
        is_whole &= result == BOUNDS_GIVE_VALUE;
    }
    return is_whole;
}

void engine_read_outputs(Engine *engine) {
    const Wiring *wiring = engine->attempt->wiring;
    Settling settling = settling_begin(engine->attempt, &engine->report);
    for (uint32_t first = 0, span = 0; first < wiring->output_count; first += span) {
        span = port_span(&wiring->outputs[first], wiring->output_count - first);
        bool is_sound = read_outputs(engine, &settling, first, span);
        for (uint32_t i = 0; !is_sound && i < span; i++)
            engine->attempt->out[first + i] = NAN;
    }
    settling_end(&settling);
}
