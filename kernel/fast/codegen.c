/* Writes a plan's shapes as C: one function for each, which does what the VM does for a batch of tasks. The text holds
 * nothing of the user's but the shapes, so models that differ only in names and numbers share a library.
 *
 * A short tape that is played in lockstep gets a library of its own, with its tasks in line and their indices written
 * out. A shape that is packed gets a second function, for packed tasks.
 */
#include "kernel/fast/codegen_parts.h"
#include "kernel/fast/shortcuts.h"

static const char prelude[] = {
#include "embedded/kernel/vm/machine.h.inc"
};
static const char packed_prelude[] = {
#include "embedded/kernel/fast/packed_task.h.inc"
};

/* All of a function after its declarations of `m`, `tasks`, `count`, `cells` and `now`. */
static void write_loop(Text *text, const Shape *shape, const Plan *plan, const Operand *operands) {
    text_printf(text, "for (size_t i = 0; i < count; i++) {\n"
                      "const Task *t = tasks + i; const Operand *k = t->operands;\n");
    codegen_declare_registers(text, shape);
    for (uint32_t i = 0; i < shape->count; i++) {
        text_printf(text, "at%u: { ", i);
        codegen_instruction(text, &shape->instructions[i], i, plan, operands);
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
            codegen_packed(&text, plan->shapes[i], &shortcuts->packings[i]);
    }
    text_printf(&text, TABLE_BEGINS);
    for (uint32_t i = 0; i < plan->shape_count; i++)
        write_entry(&text, shortcuts->uses[i] != USE_RARE, "native", "shape", i);
    for (uint32_t i = 0; i < plan->shape_count; i++)
        write_entry(&text, shortcuts->packings[i].forms, "packed", "packed", i);
    text_printf(&text, "{0}};\n");
    return text_close(&text);
}
