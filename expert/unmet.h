/* Why a rule did not fire. It travels as the text of a NOTE_UNMET. */
#ifndef EXPERT_UNMET_H
#define EXPERT_UNMET_H

#include "base/arena.h"
#include "kernel/executor.h"

typedef struct {
    const char *rule;
    Location where;        /* of the condition, or else of the rule */
    const char *condition; /* the first that failed, as it was written; "" if none did */
    const char *seen;      /* the values that it saw, a line each; with no condition, what kept the rule from firing */
} Unmet;

/* Whether an activation's `question` is about this rule. */
bool unmet_is_asked(const char *question, const char *rule);
/* The text of the note, to g_free(). */
char *unmet_spell(const Unmet *unmet);
Unmet unmet_read(const char *note, Arena *arena);
/* Appends the words that follow "NAME did not fire", in one line or more, with no line feed at the end. */
void unmet_append(GString *out, const Unmet *unmet);

#endif
