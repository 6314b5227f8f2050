/* Seeded random rule sets, most of which need no search. Their inputs are the numbers a and b, the category s and the
 * flag f. Their outputs are the numbers y and w, and the category z. The categories have the words dry, wet and nil. */
#ifndef TESTS_SUPPORT_RANDOM_RULES_H
#define TESTS_SUPPORT_RANDOM_RULES_H

#include <glib.h>

/* Free it with g_free(). CLIPS refuses a few of them. */
char *random_rules(GRand *random);

#endif
