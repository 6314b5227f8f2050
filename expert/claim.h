/* Comparisons joined by "and" and "or", and whether they can all hold. A claim says no more than is sure, so one that
 * cannot hold is a proof, and one that can is none. */
#ifndef EXPERT_CLAIM_H
#define EXPERT_CLAIM_H

#include "base/arena.h"
#include "kernel/executor.h"

typedef enum { SIDE_UNKNOWN, SIDE_NUMBER, SIDE_WORD } SideKind;

/* One side of a comparison. */
typedef struct {
    SideKind kind;
    const char *name; /* of an unknown or a word; the same name is the same pointer */
    double number;
    const Port *port; /* that limits an unknown, or NULL */
} Side;

enum { IS_LESS = 1, IS_EQUAL = 2, IS_MORE = 4, IS_OTHER = IS_LESS | IS_MORE, IS_ANYHOW = 7 };

/* NULL claims nothing. */
typedef struct Claim Claim;

/* `ways` has a bit for each way in which `a` may stand to `b`. Nothing is claimed of two known sides. */
const Claim *claim_compare(Arena *arena, Side a, unsigned ways, Side b);
const Claim *claim_both(Arena *arena, const Claim *a, const Claim *b);
const Claim *claim_either(Arena *arena, const Claim *a, const Claim *b);
/* Also true where it is too much work to tell. */
bool claims_can_hold(const Claim *a, const Claim *b);

#endif
