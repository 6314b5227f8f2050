/* Bringing a term to the type that its place takes, and saying why it does not fit. */
#ifndef MODEL_FORMULA_FIT_H
#define MODEL_FORMULA_FIT_H

#include "model/formula/context.h"

const Term *formula_fit(const Scope *scope, const Syntax *syntax, const Term *term, TermType sort, const char *what);
const Term *formula_mismatch(const Scope *scope, const Syntax *syntax, const Term *const *terms, size_t count);
const Term *formula_to_plain(const Scope *scope, const Syntax *syntax, const Term *term);
/* Brings terms that are to be compared or chosen between to one sort, in place. False after reporting. */
bool formula_unify(const Scope *scope, const Syntax *whole, const Syntax *const *parts, const Term **terms,
                   size_t count);

/* A period is positive, and has no fraction of a month. A span may be anything. */
typedef enum { DURATION_PERIOD, DURATION_SPAN } DurationUse;
bool formula_duration(const Scope *scope, const Syntax *syntax, const Term *term, const char *what, DurationUse use,
                      Duration *duration);

#endif
