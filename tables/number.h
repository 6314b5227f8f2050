/* Numbers as people write them in tables. `mark` is the decimal mark, '.' or ','; the other one, a space or an
 * apostrophe may part groups of three digits. */
#ifndef TABLES_NUMBER_H
#define TABLES_NUMBER_H

#include <stdbool.h>
#include <stddef.h>

/* A `mark` for the cells of a sheet or a query, whose true numbers have points even where their texts have commas. */
#define NUMBER_COMMA_IF_ANY ';'

enum { NUMBER_MOST_CHARACTERS = 400 };

/* False unless the whole text is a finite number. */
bool number_parse(const char *text, char mark, double *number);
/* The text with the number at its start spelt as in a model: `1 200,5 km` gives `1200.5 km`. Any other text is copied
 * as it is. Free it with g_free(). */
char *number_respell(const char *text, char mark);

/* The length of a text, less the `.0` that programs give to whole numbers in a column that has empty cells. */
size_t number_whole_length(const char *text);

/* What the number at the start of a text, perhaps after `<`, tells of its column's decimal mark. */
typedef enum {
    CLUE_POINT = 1,           /* 1.5 */
    CLUE_COMMA = 2,           /* 1,5 */
    CLUE_POINT_OR_GROUP = 4,  /* 1.500 */
    CLUE_COMMA_OR_GROUP = 8,  /* 1,500 */
    CLUE_GROUPING_POINT = 16, /* 1.500,5 or 1.500.000 */
    CLUE_GROUPING_COMMA = 32, /* 1,500.5 or 1,500,000 */
} NumberClue;

/* A NumberClue, or 0. */
unsigned number_clue(const char *text);

#endif
