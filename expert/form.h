/* A rule file as nested forms that know their places. CLIPS keeps no lines, so every check works on these. */
#ifndef EXPERT_FORM_H
#define EXPERT_FORM_H

#include "base/arena.h"
#include "base/diagnostics.h"

enum { FORM_MOST_BYTES = 4 << 20, FORM_MOST_DEPTH = 100 };

typedef enum {
    FORM_LIST,
    FORM_SYMBOL,
    FORM_STRING,
    FORM_INTEGER,
    FORM_FLOAT,
    FORM_VARIABLE,   /* `?x`, `?*x*` and `?` */
    FORM_SEQUENCE,   /* `$?x` and `$?` */
    FORM_CONNECTIVE, /* `&`, `|` and `~` */
} FormKind;

typedef struct Form Form;
struct Form {
    FormKind kind;
    uint32_t count;
    const Form **items;
    const Form *parent;
    const char *text; /* a string's is without its quotes and escapes; a list's is "" */
    double number;
    const char *source; /* as it was written, `length` bytes */
    size_t length;
    Location where;
};

/* The list of the forms in a text that starts at `start`. It lives in the arena. NULL after an error. */
const Form *form_read_all(Arena *arena, Diagnostics *diagnostics, const char *text, size_t length, Location start);

/* The symbol that a list starts with, or "". */
const char *form_head(const Form *form);
bool form_is_symbol(const Form *form, const char *text);
bool form_is_number(const Form *form);
/* A symbol, string or number. */
bool form_is_literal(const Form *form);
/* A symbol or string. */
bool form_is_text(const Form *form);
/* Whether two literals match: numbers by their value, and a text as the word that it spells. */
bool form_same_value(const Form *a, const Form *b);
/* Whether it lies in a file that comes with Situ. */
bool form_is_shipped(const Form *form);
/* Whether a list starts with one of these words, which NULL ends. */
bool form_starts_with(const Form *form, const char *const *words);

#endif
