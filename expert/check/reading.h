/* How a rule's patterns read: their fields, and the inputs that their variables stand for. */
#ifndef EXPERT_CHECK_READING_H
#define EXPERT_CHECK_READING_H

#include "expert/clips/engine.h"

#define NO_PORT UINT32_MAX

/* The port of this name, or the first element of the array that has it. */
uint32_t reading_port(const Port *ports, uint32_t count, const char *name);
/* The input that a pattern of this rule binds a variable to, or NO_PORT. */
uint32_t reading_input_of(const Wiring *wiring, const Form *construct, const Form *variable);

/* The index after the field that starts at item `start` of a pattern, as `?h&:(> ?h 4)` is one field. */
uint32_t reading_field_end(const Form *pattern, uint32_t start);
/* The item at which the value of this port starts in a pattern, after any elements; or `count` if that is unknown. */
uint32_t reading_value_start(const Form *pattern, const Port *port);
/* Whether this item of a pattern is a literal to match. */
bool reading_is_literal(const Form *pattern, uint32_t index);
/* Whether a pattern could match what a fact of its relation, or a `modify` with its slots, may come out as. */
bool reading_may_match(const Form *pattern, const Form *fact);
/* Reports a literal that is no element of the array in this place, counted from 0. `end` follows the last port. */
void reading_check_element(Diagnostics *diagnostics, const Port *first, const Port *end, uint32_t place,
                           const Form *literal);

#endif
