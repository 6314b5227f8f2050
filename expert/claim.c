#include "expert/claim.h"

#include <math.h>

/* The work of one proof, which also bounds its depth. A look at an earlier comparison is 1. */
enum { MOST_WORK = 100000, WORK_OF_A_CLAIM = 40 };

typedef enum { CLAIM_COMPARE, CLAIM_BOTH, CLAIM_EITHER } ClaimKind;

struct Claim {
    ClaimKind kind;
    unsigned ways;
    Side a, b; /* the first is an unknown */
    const Claim *left, *right;
};

typedef struct Chain Chain;
struct Chain {
    const Claim *claim;
    const Chain *next;
};

static unsigned mirrored(unsigned ways) {
    return (ways & IS_EQUAL) | (ways & IS_LESS ? IS_MORE : 0) | (ways & IS_MORE ? IS_LESS : 0);
}

const Claim *claim_compare(Arena *arena, Side a, unsigned ways, Side b) {
    if (a.kind != SIDE_UNKNOWN)
        return b.kind == SIDE_UNKNOWN ? claim_compare(arena, b, mirrored(ways), a) : NULL;
    return arena_copy(arena, &(Claim){CLAIM_COMPARE, ways, a, b, NULL, NULL}, sizeof(Claim));
}

const Claim *claim_both(Arena *arena, const Claim *a, const Claim *b) {
    return a && b ? arena_copy(arena, &(Claim){CLAIM_BOTH, .left = a, .right = b}, sizeof(Claim)) : a ? a : b;
}

const Claim *claim_either(Arena *arena, const Claim *a, const Claim *b) {
    return a && b ? arena_copy(arena, &(Claim){CLAIM_EITHER, .left = a, .right = b}, sizeof(Claim)) : NULL;
}

/* The ways in which the known side `value` stands to another. */
static unsigned stands(Side value, Side other) {
    if (value.kind == SIDE_NUMBER && other.kind == SIDE_NUMBER)
        return value.number < other.number ? IS_LESS : value.number > other.number ? IS_MORE : IS_EQUAL;
    return value.kind == other.kind && value.name == other.name ? IS_EQUAL : IS_OTHER;
}

/* A range is widened a little, since a rule that guards one of its ends is no slip. */
static bool leaves_range(const Claim *claim) {
    const Port *port = claim->a.port;
    double number = claim->b.number, slack = 1e-12 * fabs(number);
    return port && claim->b.kind == SIDE_NUMBER &&
           ((!(claim->ways & IS_LESS) && number - slack > port->high) ||
            (!(claim->ways & IS_MORE) && number + slack < port->low));
}

/* Two comparisons of one unknown with known sides hold together at one of those sides, or between or beyond them. */
static bool agree_on_value(const Claim *one, const Claim *other) {
    unsigned order = stands(one->b, other->b);
    if (order == IS_EQUAL)
        return one->ways & other->ways;
    if (order == IS_OTHER)
        return one->ways != IS_EQUAL || other->ways != IS_EQUAL;
    return one->ways & mirrored(order) || other->ways & order;
}

static bool agree(const Claim *one, const Claim *other) {
    bool of_unknowns = one->b.kind == SIDE_UNKNOWN;
    if (of_unknowns != (other->b.kind == SIDE_UNKNOWN))
        return true;
    if (!of_unknowns)
        return one->a.name != other->a.name || agree_on_value(one, other);
    if (one->a.name == other->a.name && one->b.name == other->b.name)
        return one->ways & other->ways;
    return one->a.name != other->b.name || one->b.name != other->a.name || one->ways & mirrored(other->ways);
}

/* Whether a category is left with no word. */
static bool denies_all_words(const Chain *assumed, int *work) {
    const Side *subject = &assumed->claim->a;
    if (!subject->port || subject->port->type->kind != VALUE_CATEGORY || assumed->claim->ways != IS_OTHER)
        return false;
    for (uint32_t i = 0; i < subject->port->type->word_count; i++) {
        const Chain *at = assumed;
        for (; at; at = at->next, --*work)
            if (at->claim->a.name == subject->name && at->claim->ways == IS_OTHER && at->claim->b.kind == SIDE_WORD &&
                g_str_equal(at->claim->b.name, subject->port->type->words[i]))
                break;
        if (!at)
            return false;
    }
    return true;
}

static bool can_hold(const Chain *wanted, const Chain *assumed, int *work) {
    if (!wanted || (*work -= WORK_OF_A_CLAIM) < 0)
        return true;
    const Claim *claim = wanted->claim;
    if (!claim)
        return can_hold(wanted->next, assumed, work);
    if (claim->kind == CLAIM_BOTH)
        return can_hold(&(Chain){claim->left, &(Chain){claim->right, wanted->next}}, assumed, work);
    if (claim->kind == CLAIM_EITHER)
        return can_hold(&(Chain){claim->left, wanted->next}, assumed, work) ||
               can_hold(&(Chain){claim->right, wanted->next}, assumed, work);
    for (const Chain *earlier = assumed; earlier; earlier = earlier->next, --*work)
        if (!agree(claim, earlier->claim))
            return false;
    Chain more = {claim, assumed};
    bool differs_from_itself =
        claim->b.kind == SIDE_UNKNOWN && claim->a.name == claim->b.name && !(claim->ways & IS_EQUAL);
    return !differs_from_itself && !leaves_range(claim) && !denies_all_words(&more, work) &&
           can_hold(wanted->next, &more, work);
}

bool claims_can_hold(const Claim *a, const Claim *b) {
    int work = MOST_WORK;
    return can_hold(&(Chain){a, &(Chain){b, NULL}}, NULL, &work);
}
