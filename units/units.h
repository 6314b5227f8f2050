/* Units of measure. One thread at a time may use a Units. */
#ifndef UNITS_UNITS_H
#define UNITS_UNITS_H

#include "kernel/value.h"

typedef struct Units Units;
/* Owned by its Units. Units of one dimension, scale, offset and calendar sense are one pointer. */
typedef struct Unit Unit;

/* Cheap: UDUNITS's database is read only when a unit other than the durations is first parsed. */
Units *units_new(void);
void units_free(Units *units);

/* "" is dimensionless. On NULL, `*why` is a cause, with the alternatives, to g_free(). */
const Unit *unit_parse(Units *units, const char *text, char **why);
const Unit *unit_one(Units *units);
const Unit *unit_microsecond(Units *units);

/* Cached, so as quick as a hash look-up. A reading counts as its interval. */
const Unit *unit_multiply(Units *units, const Unit *a, const Unit *b);
const Unit *unit_divide(Units *units, const Unit *a, const Unit *b);
/* NULL if the powers of the dimensions would not be whole. */
const Unit *unit_power(Units *units, const Unit *unit, double power);

/* A plain number with a scale, as `%`, `g/t` and `deg` are. */
bool unit_is_scaled(const Unit *unit);
/* `degC` and `degF` standing alone. */
bool unit_is_reading(const Unit *unit);
/* A reading, or a unit such as K that counts from absolute zero. */
bool unit_is_absolute(const Unit *unit);
/* Whether temperature is its whole dimension; and whether it is any part of that. */
bool unit_is_temperature(const Unit *unit);
bool unit_has_temperature(const Unit *unit);
/* The difference of two readings, spelt `delta_degC`, to which no offset ever applies; any other unit is its own. */
const Unit *unit_interval(Units *units, const Unit *unit);
/* 1 for `mo` and 12 for `yr`, also after multiplying by unit_one(); otherwise 0. */
int unit_months(const Unit *unit);
/* Whether it was built from a division by `mo` or `yr`, as `mm/yr` is. */
bool unit_is_per_calendar_period(const Unit *unit);
/* The months in the `mo` or `yr` that is part of it, as 12 for `t/yr`; or 0. */
int unit_calendar_months(const Unit *unit);

bool unit_same_dimension(const Unit *a, const Unit *b);
/* Between units of one dimension. Offsets count if either is a reading and the other is a reading or absolute, as K is.
 * Factors that are whole or short decimals, or the reciprocals of such, are exact. */
Conversion unit_conversion(const Unit *from, const Unit *to);
/* The number that one would have typed in `to`: 1.1 cm gives exactly 0.011 m. */
double unit_convert_literal(double value, const Unit *from, const Unit *to);
/* A reading comes out in kelvins. */
double unit_to_si(double value, const Unit *unit);

/* For messages: a spelling that a modeller knows, such as `m3/d`; "" for unit_one(). */
const char *unit_name(const Unit *unit);

/* A literal of this type, as in an answer: a number, bare or with a unit, in `type->unit`; a word; a flag; or a date.
 * On false, `*why` is a cause to g_free(). */
bool units_parse_value(Units *units, const ValueType *type, Time zone, const char *text, double *value, char **why);

#endif
