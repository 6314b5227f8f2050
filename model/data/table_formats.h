/* Files that are not delimited text. */
#ifndef MODEL_DATA_TABLE_FORMATS_H
#define MODEL_DATA_TABLE_FORMATS_H

#include "base/archive.h"

typedef struct {
    char *name;
    GString *text; /* with tabs */
} SheetText;

/* A workbook's sheet, or with no `name` all that are visible, as SheetText. NULL with a cause to g_free(). */
GArray *table_formats_read_sheets(Archive *archive, const char *path, const char *name, char **why);
/* What to do with a file that cannot be read as a table, going by its name in lower case; or NULL. */
const char *table_formats_advice(const char *name);

#endif
