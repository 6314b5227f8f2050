/* Packing: where many processes on regular clocks or on demand, or many conditions, share a shape that is only
 * arithmetic, their tasks on a tape are written out as a series, with all that is known before the instant already
 * worked out. Within a series, tasks that do not wait for each other stand together, so that the processor can overlap
 * them.
 *
 * A packed task counts on a whole step, and on being the first to write its outputs at this instant. It tests its
 * results all at once, and so cannot tell what went wrong: the ordinary program is run again to find that. A packed
 * test stops unless it comes out as it last did, and the tasks of a series with tests keep their order. */
#ifndef KERNEL_FAST_PACKING_H
#define KERNEL_FAST_PACKING_H

#include "kernel/fast/packed_task.h"
#include "kernel/state.h"

typedef enum {
    FORM_PLAIN,    /* it has no operand */
    FORM_LITERAL,  /* its result is `index` in every task, which is 0 or 1 */
    FORM_CONSTANT, /* its result is the packed operand `index` */
    FORM_OPERANDS, /* its operands are the packed ones from `index` on */
    FORM_CELL,     /* its resource is at the place `index` */
    FORM_DEMANDED, /* it writes a value that lasts an instant: the places from `index` on are those of DEMANDED_PLACES
                    */
    FORM_TEST,     /* its condition's last outcome is at the place `index` */
} PackedFormKind;

/* The last is no place, but 1 if the instant lists its rows. */
enum { DEMANDED_CELL, DEMANDED_ORIGIN, DEMANDED_IS_NOTED, DEMANDED_PLACES };

/* What becomes of an instruction. */
typedef struct {
    PackedFormKind kind;
    uint32_t index;
} PackedForm;

enum { PACKING_RECENT = 16 };

typedef struct {
    PackedForm *forms; /* by instruction; NULL if the shape is not packed */
    uint32_t place_count, operand_count;
    uint32_t gives_carried, takes_carried; /* the write and the load that make a chain of its tasks, or NO_ID */
    PackedCode *code;                      /* once it is compiled */
    const Operand *recent[PACKING_RECENT]; /* the last packed operands, for others to share */
    uint32_t next_recent;
} Packing;

/* By shape. */
Packing *packings_new(const Plan *plan, uint32_t longest_shape);
void packings_free(Packing *packings, const Plan *plan);

/* The programs that might be packed are numbered: the processes, and then the conditions. */
Program packing_program_at(const Plan *plan, uint32_t number);
/* Whether it may be packed, if its shape is. */
bool packing_is_regular(const Plan *plan, uint32_t number);
bool packing_is_write(const Instruction *at);
/* How many operands an instruction of FORM_OPERANDS has. */
uint32_t packing_operands_of(const Instruction *at);
/* The result of a constant instruction, given the registers. */
double packing_work_out(const Plan *plan, const Instruction *at, const Operand *operands, const double *r);

/* packed_series.c: packs the tape's tasks, and notes that in its cues. */
void tape_pack(Packing *packings, const Plan *plan, Tape *tape);

#endif
