/* Writes a plan's shapes as C: one function for each, which does what the VM does for a batch of tasks. The text holds
 * nothing of the user's but the shapes, so models that differ only in names and numbers share a library.
 *
 * A short tape that is played in lockstep gets a library of its own, with its tasks in line and their indices written
 * out. A shape that is packed gets a second function, for packed tasks.
 */
#include "kernel/fast/shortcuts.h"

static const char prelude[] = {
#include "embedded/kernel/vm/machine.h.inc"
};
static const char packed_prelude[] = {
#include "embedded/kernel/fast/packed_task.h.inc"
};

static const struct {
    int arguments, checked;
    const char *meaning;
} pure_operations[] = {
#define X(name, arguments, checked, meaning) {arguments, checked, #meaning},
    PURE_OPERATIONS(X)
#undef X
};

static void write_stop(Text *text, uint32_t index, int a, int b) {
    text_printf(text, " return stop(m, %u, r%d, r%d, i);", index, a, b);
}

static void write_registers(Text *text, int first, int count) {
    text_printf(text, "{r%d", count ? first : 0);
    for (int i = 1; i < count; i++)
        text_printf(text, ", r%d", first + i);
    text_printf(text, "}");
}

static void write_value(Text *text, const Instruction *at) {
    int arguments = pure_operations[at->operation].arguments;
    text_printf(text, "double a = r%d, b = r%d, c = r%d, v = %s;", at->a, arguments > 1 ? at->b : 0,
                arguments > 2 ? at->c : 0, pure_operations[at->operation].meaning);
}

static void write_pure(Text *text, const Instruction *at, uint32_t index) {
    write_value(text, at);
    if (pure_operations[at->operation].checked) {
        text_printf(text, " if (RARELY(!is_finite(v)))");
        write_stop(text, index, at->a, at->b);
    }
    text_printf(text, " r%d = v;", at->to);
}

static void write_call(Text *text, const Instruction *at, uint32_t index) {
    if (at->operation == OP_SERVICE) {
        text_printf(text, "double in[] = ");
        write_registers(text, at->a, at->b);
        if (at->c == SERVICE_DELAY)
            text_printf(text, "; double v = machine_delay(in[0], k[%u].index);", at->operand);
        else
            text_printf(text, "; m->process = t->process; double v = m->services[%d](m, k[%u], in);", at->c,
                        at->operand);
        text_printf(text, " if (RARELY(isnan(v)))");
        write_stop(text, index, at->a, at->a + (at->b > 1));
        text_printf(text, " r%d = v;", at->to);
        return;
    }
    /* A store of two at once would keep the module's loads waiting. */
    text_printf(text, "double in[%d];", at->b + 1);
    for (int i = 0; i < at->b; i++)
        text_printf(text, " *(volatile Bits *)&in[%d] = bits_of(r%d);", i, at->a + i);
    text_printf(text, " double out[] = ");
    write_registers(text, at->to, at->c);
    text_printf(text, "; m->process = t->process; if (RARELY(!m->execute(m, &k[%u], in, out)))", at->operand);
    write_stop(text, index, 0, 0);
    for (int i = 0; i < at->c; i++)
        text_printf(text, " r%d = out[%d];", at->to + i, i);
}

static bool takes_index(const Instruction *at) {
    return at->operation == OP_DERIVED || at->operation == OP_LOAD || at->operation == OP_PREV ||
           at->operation == OP_DT || at->operation == OP_WRITE || at->operation == OP_WRITE_NOTED;
}

/* In a tape's own code, the only producer of a resource is the first to write it. */
static void write_store(Text *text, const Instruction *at, const Resource *known) {
    const char *note = at->operation == OP_WRITE_NOTED ? "m->written[m->written_count++] = id" : "";
    if (known && known->producers.count == 1)
        text_printf(text, "cell_write_first(&cells[id], (CellTimes){now, INT64_MAX}, r%d); %s;", at->a, note);
    else
        text_printf(text, "if (cell_write(&cells[id], now, r%d, INT64_MAX)) %s;", at->a, note);
}

/* `plan` and `operands` are NULL in code that serves any task. */
static void write_instruction(Text *text, const Instruction *at, uint32_t index, const Plan *plan,
                              const Operand *operands) {
    uint32_t k = at->operand;
    if (takes_index(at) && operands)
        text_printf(text, "const uint32_t id = %u; ", operands[k].index);
    else if (takes_index(at))
        text_printf(text, "const uint32_t id = k[%u].index; ", k);
    switch (at->operation) {
    case OP_NUMBER:
        text_printf(text, "r%d = k[%u].number;", at->to, k);
        break;
    case OP_DERIVED:
        text_printf(text, "r%d = m->derived[id];", at->to);
        break;
    case OP_LOAD:
        text_printf(text, "r%d = cells[id].value;", at->to);
        break;
    case OP_PREV:
        text_printf(text, "r%d = cell_prev(&cells[id], now); if (RARELY(isnan(r%d)))", at->to, at->to);
        write_stop(text, index, 0, 0);
        break;
    case OP_LOCAL:
        text_printf(text, "r%d = m->locals[%u];", at->to, k);
        break;
    case OP_TIME:
        text_printf(text, "r%d = (double)now;", at->to);
        break;
    case OP_DT:
        text_printf(text, "r%d = (double)(m->step_ends[id] - now);", at->to);
        break;
    case OP_JUMP:
        text_printf(text, "goto at%u;", k);
        break;
    case OP_JUMP_UNLESS:
        text_printf(text, "if (r%d == 0) goto at%u;", at->a, k);
        break;
    case OP_SERVICE:
    case OP_EXECUTE:
        write_call(text, at, index);
        break;
    case OP_VALID:
        text_printf(text, "if (RARELY(!is_finite(r%d)))", at->a);
        write_stop(text, index, at->a, 0);
        break;
    case OP_RANGE:
        text_printf(text, "if (RARELY(!(r%d >= k[%u].number && r%d <= k[%u].number)))", at->a, k + 1, at->a, k + 2);
        write_stop(text, index, at->a, 0);
        break;
    case OP_WRITE:
    case OP_WRITE_NOTED:
        write_store(text, at, operands ? &plan->resources[operands[k].index] : NULL);
        break;
    case OP_SET_LOCAL:
        text_printf(text, "m->locals[%u] = r%d;", k, at->a);
        break;
    case OP_RESULT:
        text_printf(text, "m->result = r%d;", at->a);
        break;
    case OP_DELAY:
        text_printf(text, "m->delay = r%d;", at->a);
        break;
    case OP_RAN:
        text_printf(text, "m->last_run[t->process] = now;");
        break;
    default:
        write_pure(text, at, index);
    }
}

static void declare_registers(Text *text, const Shape *shape) {
    text_printf(text, "double r0 = 0");
    for (uint32_t i = 1; i <= shape->register_count; i++)
        text_printf(text, ", r%u = 0", i);
    text_printf(text, ";\n");
}

/* All of a function after its declarations of `m`, `tasks`, `count`, `cells` and `now`. */
static void write_loop(Text *text, const Shape *shape, const Plan *plan, const Operand *operands) {
    text_printf(text, "for (size_t i = 0; i < count; i++) {\n"
                      "const Task *t = tasks + i; const Operand *k = t->operands;\n");
    declare_registers(text, shape);
    for (uint32_t i = 0; i < shape->count; i++) {
        text_printf(text, "at%u: { ", i);
        write_instruction(text, &shape->instructions[i], i, plan, operands);
        text_printf(text, " }\n");
    }
    text_printf(text, "at%u:;\n}\nreturn count;\n}\n", shape->count);
}

static void write_shape(Text *text, const Shape *shape, Use use) {
    text_printf(text,
                "static size_t shape%u(Machine *m, const Task *tasks, size_t count) {\n"
                "Cell *const cells = m->cells; const int64_t now = m->now;%s\n",
                shape->index, use == USE_ALONE ? " count = 1;" : "");
    write_loop(text, shape, NULL, NULL);
}

/* Whatever must be finite is added to `checked`, which is tested before anything depends on it. */
#define TEST_CHECKED "if (RARELY(!is_finite(checked))) return t; "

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
        write_registers(text, at->a, at->b);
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
        write_value(text, at);
        text_printf(text, " %sr%d = v;", pure_operations[at->operation].checked ? "checked += " : "", at->to);
    } else if (at->operation == OP_VALID) {
        text_printf(text, "checked += r%d;", at->a);
    } else {
        write_instruction(text, at, 0, NULL, NULL);
    }
}

static void write_packed(Text *text, const Shape *shape, const Packing *packing) {
    text_printf(text,
                "static const PackedTask *packed%u(Machine *m, const PackedTask *t, char *cells, int64_t now, "
                "CellTimes times, Carried carried) {\nconst Operand *k = t->operands; double checked = -0.0;\n",
                shape->index);
    declare_registers(text, shape);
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
        write_packed_instruction(text, at, packing->forms[i]);
        text_printf(text, " }");
        text_printf(text, " }\n");
    }
    text_printf(
        text,
        "t = (const PackedTask *)((const char *)t + %zu);\nreturn t->code(m, t, cells, now, times, carried);\n}\n",
        packed_task_size(packing->place_count));
}

static bool may_call_for_tests(const Shape *shape) {
    for (const Instruction *at = shape->instructions; at < shape->instructions + shape->count; at++)
        if (at->operation == OP_SERVICE && (at->c == SERVICE_WRITE_SHARED || at->c == SERVICE_WRITE_SIDE))
            return true;
    return false;
}

uint64_t codegen_tape_size(const Tape *tape) {
    enum { MOST_INSTRUCTIONS = 400 };
    size_t instructions = 0;
    for (const Cue *cue = tape->cues.items; cue < tape->cues.items + tape->cues.count; cue++) {
        instructions += cue->shape ? cue->shape->count : 1;
        if (instructions > MOST_INSTRUCTIONS ||
            !(cue->is_ready_if_valid || (cue->shape && !may_call_for_tests(cue->shape))))
            return 0;
    }
    return tape->tests.count ? 0 : instructions;
}

static void write_tape(Text *text, const Plan *plan, const Tape *tape) {
    for (size_t at = 0; at < tape->tasks.count; at++) {
        if (!tape->cues.items[at].shape)
            continue;
        text_printf(text,
                    "static inline __attribute__((always_inline)) size_t task%zu(Machine *m, const Task *tasks, "
                    "Cell *const cells, const int64_t now) {\nconst size_t count = 1;\n",
                    at);
        write_loop(text, tape->cues.items[at].shape, plan, tape->tasks.items[at].operands);
    }
    text_printf(text, "static size_t tape(Machine *m, const Task *tasks, size_t count) {\n"
                      "Cell *const cells = m->cells; const int64_t now = m->now;\n");
    for (size_t at = 0; at < tape->tasks.count; at++) {
        uint32_t id = tape->tasks.items[at].process;
        if (tape->cues.items[at].shape)
            text_printf(text,
                        "if (RARELY(m->last_run[%u] == now)) return %zu;\n"
                        "if (RARELY(!task%zu(m, tasks + %zu, cells, now))) return count + 1 + %zu;\n",
                        id, at, at, at, at);
        else
            text_printf(text, "if (RARELY(now >= cells[%u].until)) return %zu;\n", id, at);
    }
    text_printf(text, "return count;\n}\n");
}

static void write_entry(Text *text, bool exists, const char *member, const char *name, uint32_t index) {
    if (exists)
        text_printf(text, "{.%s = %s%u}, ", member, name, index);
    else
        text_printf(text, "{0}, ");
}

#define TABLE_BEGINS                                                                                                   \
    "__attribute__((visibility(\"default\"))) const union { Native *native; PackedCode *packed; } " CODEGEN_SYMBOL     \
    "[] = {"

static void write_prelude(Text *text) {
    text_printf(text,
                "%.*s\n%.*s\n"
                "typedef uint64_t __attribute__((may_alias)) Bits;\n"
                "static inline Bits bits_of(double v) { return (union { double v; uint64_t bits; }){v}.bits; }\n"
                "static inline int is_finite(double v) { return bits_of(v) << 1 < UINT64_C(0x7FF) << 53; }\n"
                "static __attribute__((cold, noinline)) size_t stop(Machine *m, uint32_t at, double a, double b, "
                "size_t done) {\n"
                "m->fault_at = at; m->fault_a = a; m->fault_b = b; return done;\n}\n",
                (int)sizeof prelude, prelude, (int)sizeof packed_prelude, packed_prelude);
}

char *codegen_tape_source(const Plan *plan, const Tape *tape) {
    Text text;
    text_open(&text);
    write_prelude(&text);
    write_tape(&text, plan, tape);
    text_printf(&text, TABLE_BEGINS "{tape}};\n");
    return text_close(&text);
}

char *codegen_source(const Shortcuts *shortcuts) {
    const Plan *plan = shortcuts->plan;
    Text text;
    text_open(&text);
    write_prelude(&text);
    for (uint32_t i = 0; i < plan->shape_count; i++) {
        if (shortcuts->uses[i] != USE_RARE)
            write_shape(&text, plan->shapes[i], shortcuts->uses[i]);
        if (shortcuts->packings[i].forms)
            write_packed(&text, plan->shapes[i], &shortcuts->packings[i]);
    }
    text_printf(&text, TABLE_BEGINS);
    for (uint32_t i = 0; i < plan->shape_count; i++)
        write_entry(&text, shortcuts->uses[i] != USE_RARE, "native", "shape", i);
    for (uint32_t i = 0; i < plan->shape_count; i++)
        write_entry(&text, shortcuts->packings[i].forms, "packed", "packed", i);
    text_printf(&text, "{0}};\n");
    return text_close(&text);
}
