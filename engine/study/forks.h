/* The tree of a model's choices: each `one_of` is a fork, and each alternative a branch that may hold more forks. It
 * is learnt from a few loads of the model, so its situations are counted without being listed. */
#ifndef ENGINE_STUDY_FORKS_H
#define ENGINE_STUDY_FORKS_H

#include "base/arena.h"
#include "model/objects.h"

typedef struct Forks Forks;

/* `pins` are OBJECT=NAME, or NULL: where such a fork is reached, it has only that branch. All lives in the arena. */
Forks *forks_new(char *const *pins, Arena *arena);
/* Takes in the choices that one situation has reached, in path order. `choose` is the root's key, or NULL. */
void forks_learn(Forks *forks, const GArray *choices, const Node *choose);
/* The choices for a load that would teach more; NULL if all is known. Lists are in path order and end with NULL. */
const char *const *forks_unexplored(Forks *forks);

/* A branch that is unexplored counts as one situation. */
long double forks_count(const Forks *forks);
/* The outermost forks with their counts, as a product. Free it with g_free(). */
char *forks_describe(const Forks *forks);
/* The choices of each situation in turn, then NULL. */
const char *const *forks_next(Forks *forks);
/* Whether a situation that forks_next() gave has the fork of this pin. */
bool forks_pin_was_used(const Forks *forks, const char *pin);

#endif
