/* Writes the function for the packed tasks of a shape. */
#include "kernel/fast/codegen_parts.h"

/* Whatever must be finite is added to `checked`, which is tested before anything depends on it. */
#define TEST_CHECKED "if (RARELY(isnan(checked - checked))) return t; "

static void write_packed_cell(Text *text, const Instruction *at, uint32_t place) {
    text_printf(text, "Cell *cell = (Cell *)(cells + t->places[%u]); ", place);
    if (at->operation == OP_LOAD)
        text_printf(text, "r%d = cell->value;", at->to);
    else if (at->operation == OP_PREV)
        text_printf(text, "checked += r%d = cell_prev(cell, now);", at->to);
    else
        text_printf(text, "cell_write_first(cell, times, r%d);", at->a);
    if (at->operation == OP_WRITE_NOTED)
        text_printf(text, " m->written[m->written_count++] = (uint32_t)(cell - (Cell *)cells);");
}

_Static_assert(sizeof(Origin) == sizeof(unsigned), "packed code writes an origin as an unsigned");

static void write_packed_demanded(Text *text, const Instruction *at, uint32_t place) {
    text_printf(text,
                "Cell *cell = (Cell *)(cells + t->places[%u]); cell_write_first(cell, (CellTimes){now, now + 1}, r%d); "
                "*(unsigned *)(m->resource_states + t->places[%u]) = %d; "
                "if (t->places[%u]) m->written[m->written_count++] = (uint32_t)(cell - (Cell *)cells);",
                place + DEMANDED_CELL, at->a, place + DEMANDED_ORIGIN, ORIGIN_PROCESS, place + DEMANDED_IS_NOTED);
}

static void write_packed_operands(Text *text, const Instruction *at, uint32_t k) {
    if (at->operation == OP_DERIVED) {
        text_printf(text, "r%d = m->derived[k[%u].index];", at->to, k);
    } else if (at->operation == OP_RANGE) {
        text_printf(text, "if (RARELY(!(r%d >= k[%u].number && r%d <= k[%u].number))) return t;", at->a, k + 1, at->a,
                    k + 2);
    } else {
        text_printf(text, TEST_CHECKED "double in[] = ");
        codegen_registers(text, at->a, at->b);
        text_printf(text, "; if (RARELY(isnan(r%d = m->services[%d](m, k[%u], in)))) return t;", at->to, at->c, k);
    }
}

static void write_packed_instruction(Text *text, const Instruction *at, PackedForm form) {
    if (form.kind == FORM_CONSTANT) {
        text_printf(text, "r%d = k[%u].number;", at->to, form.index);
    } else if (form.kind == FORM_CELL) {
        write_packed_cell(text, at, form.index);
    } else if (form.kind == FORM_DEMANDED) {
        write_packed_demanded(text, at, form.index);
    } else if (form.kind == FORM_TEST) {
        text_printf(text, "if (RARELY((r%d != 0) != *(bool *)(m->condition_states + t->places[%u]))) return t;", at->a,
                    form.index);
    } else if (form.kind == FORM_OPERANDS) {
        write_packed_operands(text, at, form.index);
    } else if (form.kind == FORM_LITERAL) {
        text_printf(text, "r%d = %u;", at->to, form.index);
    } else if (at->operation < OP_NUMBER) {
        codegen_value(text, at);
        text_printf(text, " %sr%d = v;", codegen_is_checked(at) ? "checked += " : "", at->to);
    } else if (at->operation == OP_VALID) {
        text_printf(text, "checked += r%d;", at->a);
    } else {
        codegen_instruction(text, at, 0, NULL, NULL);
    }
}

#define PACKED_ARGUMENTS "(m, t, cells, now, times, carried)"

/* If `has_twin`, it leaves a `mod` of what is no count to its twin, since to call fmod() it would save its registers.
 */
static void write_packed_function(Text *text, const char *name, const Shape *shape, const Packing *packing,
                                  bool has_twin) {
    text_printf(text,
                "static __attribute__((noinline)) const PackedTask *%s%u(Machine *m, const PackedTask *t, char *cells, "
                "int64_t now, "
                "CellTimes times, Carried carried) {\nconst Operand *k = t->operands; double checked = -0.0;\n",
                name, shape->index);
    codegen_declare_registers(text, shape);
    bool has_tested = false;
    for (uint32_t i = 0; i < shape->count; i++) {
        const Instruction *at = &shape->instructions[i];
        bool is_first_write = packing_is_write(at) && !has_tested;
        has_tested |= is_first_write;
        text_printf(text, "at%u: { %s", i, is_first_write ? TEST_CHECKED : "");
        uint32_t place = packing->forms[i].index;
        if (i == packing->takes_carried)
            text_printf(text, "if (!RARELY(t->places[%u] != carried.place)) r%d = carried.value; else ", place, at->to);
        if (i == packing->gives_carried)
            text_printf(text, "carried = (Carried){t->places[%u], r%d}; ", place, at->a);
        text_printf(text, "{ ");
        if (has_twin && at->operation == OP_MOD_COUNT && packing->forms[i].kind == FORM_PLAIN)
            text_printf(text, "if (RARELY(!machine_is_count(r%d))) return twin%u" PACKED_ARGUMENTS "; ", at->a,
                        shape->index);
        write_packed_instruction(text, at, packing->forms[i]);
        text_printf(text, " }");
        text_printf(text, " }\n");
    }
    text_printf(text, "t = (const PackedTask *)((const char *)t + %zu);\nreturn t->code" PACKED_ARGUMENTS ";\n}\n",
                packed_task_size(packing->place_count));
}

void codegen_packed(Text *text, const Shape *shape, const Packing *packing) {
    bool has_twin = false;
    for (uint32_t i = 0; i < shape->count; i++)
        has_twin |= shape->instructions[i].operation == OP_MOD_COUNT && packing->forms[i].kind == FORM_PLAIN;
    if (has_twin)
        write_packed_function(text, "twin", shape, packing, false);
    write_packed_function(text, "packed", shape, packing, has_twin);
}
