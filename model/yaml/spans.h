/* A YAML text as it is written: the bytes that each piece takes, with aliases and `<<` left as they stand. */
#ifndef MODEL_YAML_SPANS_H
#define MODEL_YAML_SPANS_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

typedef enum { SPAN_SCALAR, SPAN_LIST, SPAN_MAP, SPAN_ALIAS } SpanKind;

typedef struct YamlSpan YamlSpan;
struct YamlSpan {
    SpanKind kind;
    size_t start, end;      /* from its anchor, if it has one, to its last character that is no blank */
    uint32_t line, column;  /* of its start, as in a node's Location */
    char style;             /* one of " ' | > for a scalar, [ or { for a collection in brackets; otherwise 0 */
    const char *text;       /* of a scalar, or of an alias of one */
    const YamlSpan *target; /* of an alias */
    uint32_t count;
    const YamlSpan **keys, **items; /* `keys` is NULL in a list */
    size_t values;                  /* with its aliases written out */
    uint32_t height;                /* likewise */
};

/* A text with no document gives an empty scalar. NULL if it is no YAML that a model may have, with a cause to g_free().
 */
const YamlSpan *spans_read(Arena *arena, const char *text, char **why);
/* The place of a key in a map, or of a number in a list, counted from 0. It is `count` if there is none. */
uint32_t span_place(const YamlSpan *collection, const char *key);
/* What the piece means, with aliases and `<<` written out. Each scalar is a string, or null. */
json_t *span_meaning(const YamlSpan *span);

#endif
