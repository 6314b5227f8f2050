/* A text file, or the sheets of a workbook, from which tables are taken. */
#ifndef MODEL_DATA_TABLE_TEXT_H
#define MODEL_DATA_TABLE_TEXT_H

#include "tables/delimited.h"

typedef struct TableText TableText;

/* `option` is the sheet of a workbook or the encoding of a text file, or NULL. NULL after reporting. */
TableText *table_text_read(Diagnostics *diagnostics, Archive *archive, DelimitedSource source, const char *option);
void table_text_free(TableText *text);
/* As delimited_grid(), from the one sheet that has the columns. */
Grid *table_text_grid(TableText *text, Diagnostics *diagnostics, Wanted wanted, Location where);

#endif
