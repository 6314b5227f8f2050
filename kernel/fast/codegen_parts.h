/* The parts of which codegen.c puts its C together. */
#ifndef KERNEL_FAST_CODEGEN_PARTS_H
#define KERNEL_FAST_CODEGEN_PARTS_H

#include "kernel/fast/packing.h"

/* codegen_instruction.c */
void codegen_declare_registers(Text *text, const Shape *shape);
/* As the initialiser of an array. */
void codegen_registers(Text *text, int first, int count);
/* Declares `v`, the result of a pure operation. */
void codegen_value(Text *text, const Instruction *at);
/* Whether that result may not be finite. */
bool codegen_is_checked(const Instruction *at);
/* `plan` and `operands` are NULL in code that serves any task. */
void codegen_instruction(Text *text, const Instruction *at, uint32_t index, const Plan *plan, const Operand *operands);

/* codegen_packed.c: the function `packedN`, for the shape of index N. */
void codegen_packed(Text *text, const Shape *shape, const Packing *packing);

#endif
