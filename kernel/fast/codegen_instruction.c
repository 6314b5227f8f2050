/* Writes one instruction as C. */
#include "kernel/fast/codegen_parts.h"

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

void codegen_registers(Text *text, int first, int count) {
    text_printf(text, "{r%d", count ? first : 0);
    for (int i = 1; i < count; i++)
        text_printf(text, ", r%d", first + i);
    text_printf(text, "}");
}

void codegen_value(Text *text, const Instruction *at) {
    int arguments = pure_operations[at->operation].arguments;
    text_printf(text, "double a = r%d, b = r%d, c = r%d, v = %s;", at->a, arguments > 1 ? at->b : 0,
                arguments > 2 ? at->c : 0, pure_operations[at->operation].meaning);
}

bool codegen_is_checked(const Instruction *at) { return pure_operations[at->operation].checked; }

static void write_pure(Text *text, const Instruction *at, uint32_t index) {
    codegen_value(text, at);
    if (pure_operations[at->operation].checked) {
        text_printf(text, " if (RARELY(!is_finite(v)))");
        write_stop(text, index, at->a, at->b);
    }
    text_printf(text, " r%d = v;", at->to);
}

/* Each input is stored alone, and a resource's is copied as an integer: that way it reaches a module's loads soonest.
 */
static void write_input(Text *text, const Instruction *at, uint32_t index, int input) {
    const Instruction *load = NULL;
    bool has_branches = false;
    for (const Instruction *earlier = at - index; earlier < at; earlier++) {
        has_branches |= earlier->operation == OP_JUMP_UNLESS || earlier->operation == OP_EXECUTE;
        if (earlier->to == at->a + input)
            load = earlier->operation == OP_LOAD ? earlier : NULL;
    }
    if (load && !has_branches)
        text_printf(text, " *(volatile Bits *)&in[%d] = *(Bits *)&cells[k[%u].index].value;", input, load->operand);
    else
        text_printf(text, " *(volatile double *)&in[%d] = r%d;", input, at->a + input);
}

static void write_call(Text *text, const Instruction *at, uint32_t index) {
    if (at->operation == OP_SERVICE) {
        text_printf(text, "double in[] = ");
        codegen_registers(text, at->a, at->b);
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
    text_printf(text, "double in[%d];", at->b + 1);
    for (int i = 0; i < at->b; i++)
        write_input(text, at, index, i);
    text_printf(text, " double out[] = ");
    codegen_registers(text, at->to, at->c);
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

void codegen_instruction(Text *text, const Instruction *at, uint32_t index, const Plan *plan, const Operand *operands) {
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

void codegen_declare_registers(Text *text, const Shape *shape) {
    text_printf(text, "double r0 = 0");
    for (uint32_t i = 1; i <= shape->register_count; i++)
        text_printf(text, ", r%u = 0", i);
    text_printf(text, ";\n");
}
