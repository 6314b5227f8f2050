/* Packing: where many processes on regular clocks share a shape that is only arithmetic, their tasks on a tape are
 * written out as a series, with all that is known before the instant already worked out. Within a series, tasks that do
 * not wait for each other stand together, so that the processor can overlap them.
 *
 * A packed task counts on a whole step, and on being the first to write its outputs at this instant. It tests its
 * results all at once, and so cannot tell what went wrong: the ordinary program is run again to find that. */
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
} PackedFormKind;

/* What becomes of an instruction. */
typedef struct {
    PackedFormKind kind;
    uint32_t index;
} PackedForm;

enum { PACKING_RECENT = 16 };

typedef struct {
    PackedForm *forms; /* by instruction; NULL if the shape is not packed */
    uint32_t place_count, operand_count;
    PackedCode *code;                      /* once it is compiled */
    const Operand *recent[PACKING_RECENT]; /* the last packed operands, for others to share */
    uint32_t next_recent;
} Packing;

/* By shape. */
Packing *packings_new(const Plan *plan, uint32_t longest_shape);
void packings_free(Packing *packings, const Plan *plan);

/* Packs the tape's tasks, and notes that in its cues. */
void tape_pack(Packing *packings, const Plan *plan, Tape *tape);

#endif
