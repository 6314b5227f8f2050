/* From terms to a program. Registers are handed out like a stack; register 0 always holds zero. */
#ifndef MODEL_FORMULA_EMITTER_H
#define MODEL_FORMULA_EMITTER_H

#include "model/formula/term.h"

typedef struct {
    Model *model;
    GArray *instructions, *operands;
    uint32_t top, most; /* registers in use, now and at any point */
    uint16_t part;      /* that the next instructions belong to */
    bool failed;        /* it was given a term with an error */
} Emitter;

void emitter_open(Emitter *emitter, Model *model);
/* Frees the emitter. The program has no shape if it failed, or is too large, which is reported at `where`. */
Program emitter_close(Emitter *emitter, Location where);

/* Works the term out into a register of its own, the next in line, and gives the term that reads it there. */
const Term *emitter_stage(Emitter *emitter, const Term *term);
/* An `if` that is written out in three calls, each of which takes the jump that the one before gave. Each branch stages
 * one term, and emitter_last_staged() then reads the result. */
guint emitter_begin_if(Emitter *emitter, const Term *condition);
guint emitter_begin_else(Emitter *emitter, guint jump);
void emitter_end_if(Emitter *emitter, guint jump);
const Term *emitter_last_staged(const Emitter *emitter, TermType sort);
/* An instruction that takes the term's value. `operands` are its own; with none, `index` is its operand. */
void emitter_use(Emitter *emitter, Operation operation, const Term *term, const Operand *operands, size_t count,
                 uint32_t index);
/* Calls a service for its effect. */
void emitter_call(Emitter *emitter, ServiceId service, uint32_t operand, const Term *argument);
void emitter_add(Emitter *emitter, Instruction instruction, const Operand *operands, size_t count);

/* Makes the program note its writes to resources that have trails, which are known only when all is compiled. */
void program_note_writes(Model *model, Program *program);

/* A whole program that gives the term as its result. */
Program emitter_result(Model *model, const Term *term);

#endif
