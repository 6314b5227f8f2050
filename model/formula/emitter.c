#include "model/formula/emitter.h"

#include "model/formula/ids.h"

void emitter_open(Emitter *emitter, Model *model) {
    *emitter = (Emitter){model,
                         g_array_sized_new(false, false, sizeof(Instruction), 32),
                         g_array_sized_new(false, false, sizeof(Operand), 16),
                         .top = 1,
                         .most = 1,
                         .part = PROGRAM_NO_PART};
}

void emitter_add(Emitter *emitter, Instruction instruction, const Operand *operands, size_t count) {
    instruction.part = emitter->part;
    if (count) {
        instruction.operand = emitter->operands->len;
        g_array_append_vals(emitter->operands, operands, (guint)count);
    }
    g_array_append_val(emitter->instructions, instruction);
}

static uint16_t take_register(Emitter *emitter) {
    emitter->most = MAX(emitter->most, emitter->top + 1);
    return (uint16_t)emitter->top++;
}

static void emit_next(Emitter *emitter, const Term *term);

/* The register that holds the term: the next in line, unless it is staged. */
static uint16_t emit(Emitter *emitter, const Term *term) {
    if (term->kind == TERM_STAGED)
        return (uint16_t)term->operand.index;
    emit_next(emitter, term);
    return (uint16_t)(emitter->top - 1);
}

static guint emit_jump(Emitter *emitter, Operation operation, uint16_t condition) {
    emitter_add(emitter, (Instruction){.operation = (uint16_t)operation, .a = condition}, NULL, 0);
    return emitter->instructions->len - 1;
}

void emitter_end_if(Emitter *emitter, guint jump) {
    g_array_index(emitter->instructions, Instruction, jump).operand = emitter->instructions->len;
}

guint emitter_begin_if(Emitter *emitter, const Term *condition) {
    uint32_t base = emitter->top;
    guint to_otherwise = emit_jump(emitter, OP_JUMP_UNLESS, emit(emitter, condition));
    emitter->top = base;
    return to_otherwise;
}

guint emitter_begin_else(Emitter *emitter, guint jump) {
    guint to_end = emit_jump(emitter, OP_JUMP, 0);
    emitter_end_if(emitter, jump);
    emitter->top--;
    return to_end;
}

static void emit_if(Emitter *emitter, const Term *term) {
    guint jump = emitter_begin_if(emitter, term->arguments[0]);
    emit_next(emitter, term->arguments[1]);
    jump = emitter_begin_else(emitter, jump);
    emit_next(emitter, term->arguments[2]);
    emitter_end_if(emitter, jump);
}

static void emit_fold(Emitter *emitter, const Term *term) {
    uint32_t base = emitter->top;
    uint16_t so_far = emit(emitter, term->arguments[0]);
    for (uint32_t i = 1; i < term->count; i++) {
        uint16_t next = emit(emitter, term->arguments[i]);
        emitter->top = base;
        Instruction instruction = {
            .operation = (uint16_t)term->code, .to = take_register(emitter), .a = so_far, .b = next};
        emitter_add(emitter, instruction, NULL, 0);
        so_far = instruction.to;
    }
}

/* A constant divisor may make the result's check needless. */
static Operation cheapest_operation(const Term *term) {
    const Term *last = term->arguments[term->count - 1];
    double divisor = term_is_constant(last) && !last->derivation ? last->operand.number : 0;
    if (term->code == OP_DIVIDE && fabs(divisor) >= 1 && !term->arguments[0]->unbounded)
        return OP_SHRINK;
    return term->code == OP_MOD && divisor > 0 && machine_is_count(divisor) ? OP_MOD_COUNT : (Operation)term->code;
}

static void emit_operation(Emitter *emitter, const Term *term) {
    uint32_t base = emitter->top;
    uint16_t from[3] = {0};
    Instruction instruction = {.operation = OP_SERVICE,
                               .a = term->count ? (uint16_t)base : 0,
                               .b = (uint16_t)term->count,
                               .c = (uint16_t)term->code};
    for (uint32_t i = 0; i < term->count; i++) {
        if (term->kind == TERM_SERVICE)
            emit_next(emitter, term->arguments[i]);
        else
            from[i] = emit(emitter, term->arguments[i]);
    }
    if (term->kind == TERM_PURE)
        instruction =
            (Instruction){.operation = (uint16_t)cheapest_operation(term), .a = from[0], .b = from[1], .c = from[2]};
    emitter->top = base;
    instruction.to = take_register(emitter);
    emitter_add(emitter, instruction, &term->operand, term->kind == TERM_SERVICE);
}

static void emit_leaf(Emitter *emitter, const Term *term) {
    static const uint16_t operations[] = {
        [TERM_CONSTANT] = OP_NUMBER, [TERM_LOAD] = OP_LOAD, [TERM_PREV] = OP_PREV, [TERM_LOCAL] = OP_LOCAL,
        [TERM_STAGED] = OP_MOVE,     [TERM_TIME] = OP_TIME, [TERM_DT] = OP_DT};
    Instruction instruction = {.operation = operations[term->kind], .to = take_register(emitter)};
    Operand operand = term->variable ? (Operand){.index = term->variable->id} : term->operand;
    if (term->derivation) {
        instruction.operation = OP_DERIVED;
        operand = (Operand){.index = term->derivation};
    }
    instruction.a = term->kind == TERM_STAGED ? (uint16_t)operand.index : 0;
    instruction.operand = term->kind == TERM_LOCAL ? operand.index : 0;
    emitter_add(emitter, instruction, &operand, term->kind <= TERM_PREV || term->kind == TERM_DT);
}

static void emit_next(Emitter *emitter, const Term *term) {
    if (term->kind == TERM_IF)
        emit_if(emitter, term);
    else if (term->kind == TERM_FOLD)
        emit_fold(emitter, term);
    else if (term->kind == TERM_PURE || term->kind == TERM_SERVICE)
        emit_operation(emitter, term);
    else
        emit_leaf(emitter, term);
}

const Term *emitter_last_staged(const Emitter *emitter, TermType sort) {
    Term *staged = term_new(emitter->model, TERM_STAGED, sort);
    staged->operand.index = emitter->top - 1;
    return staged;
}

const Term *emitter_stage(Emitter *emitter, const Term *term) {
    emitter->failed |= !term;
    if (!term)
        return NULL;
    emit_next(emitter, term);
    return emitter_last_staged(emitter, term->sort);
}

void emitter_use(Emitter *emitter, Operation operation, const Term *term, const Operand *operands, size_t count,
                 uint32_t index) {
    emitter->failed |= !term;
    uint32_t base = emitter->top;
    if (term)
        emitter_add(emitter,
                    (Instruction){.operation = (uint16_t)operation, .a = emit(emitter, term), .operand = index},
                    operands, count);
    emitter->top = base;
}

void emitter_call(Emitter *emitter, ServiceId service, uint32_t operand, const Term *argument) {
    uint32_t base = emitter->top;
    Instruction instruction = {OP_SERVICE, .a = argument ? emit(emitter, argument) : 0, .b = argument != NULL,
                               .c = (uint16_t)service};
    instruction.to = take_register(emitter);
    emitter_add(emitter, instruction, &(Operand){.index = operand}, 1);
    emitter->top = base;
}

static const Shape *share_shape(Model *model, const GArray *instructions, uint32_t registers) {
    Lowering *lowering = model->lowering;
    const Instruction *shared = array_share(model, instructions->data, instructions->len * sizeof(Instruction));
    Shape *shape = g_hash_table_lookup(lowering->shape_set, shared);
    if (shape)
        return shape;
    shape = ARENA_NEW(model->arena, Shape, 1);
    *shape = (Shape){shared, instructions->len, registers, lowering->sealed ? NO_ID : lowering->shapes->len};
    g_hash_table_insert(lowering->shape_set, (void *)shared, shape);
    if (!lowering->sealed)
        g_ptr_array_add(lowering->shapes, shape);
    return shape;
}

Program emitter_close(Emitter *emitter, Location where) {
    Model *model = emitter->model;
    Program program = {0};
    if (emitter->most > PROGRAM_MOST_REGISTERS) {
        diagnostics_error(model->diagnostics, where, "this holds more than %d values at once; split it",
                          PROGRAM_MOST_REGISTERS);
    } else if (!emitter->failed) {
        program.shape = share_shape(model, emitter->instructions, emitter->most);
        if (emitter->operands->len)
            program.operands = arena_copy(model->lowering->operands, emitter->operands->data,
                                          emitter->operands->len * sizeof(Operand));
    }
    g_array_unref(emitter->instructions);
    g_array_unref(emitter->operands);
    return program;
}

void program_note_writes(Model *model, Program *program) {
    g_autoptr(GArray) changed = NULL;
    for (uint32_t i = 0; program->shape && i < program->shape->count; i++) {
        const Instruction *at = &program->shape->instructions[i];
        if (at->operation != OP_WRITE || !resource_at(model, program->operands[at->operand].index)->trails.count)
            continue;
        if (!changed)
            changed = g_array_append_vals(g_array_new(false, false, sizeof *at), program->shape->instructions,
                                          program->shape->count);
        g_array_index(changed, Instruction, i).operation = OP_WRITE_NOTED;
    }
    if (changed)
        program->shape = share_shape(model, changed, program->shape->register_count);
}

Program emitter_result(Model *model, const Term *term) {
    Emitter emitter;
    emitter_open(&emitter, model);
    emitter.part = 0;
    emitter_use(&emitter, OP_RESULT, term_finite(model, term), NULL, 0, 0);
    return emitter_close(&emitter, (Location){0});
}
