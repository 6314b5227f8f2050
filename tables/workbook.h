/* The parts of an xlsx file that its sheets share (ECMA-376, part 1). GDAL's xlsx driver would drop the
 * time of day from a cell shown as a date, and is four years out on a workbook that counts from 1904. */
#ifndef TABLES_WORKBOOK_H
#define TABLES_WORKBOOK_H

#include <glib.h>
#include <stdbool.h>

typedef enum { SHOWN_AS_NUMBER, SHOWN_AS_PERCENTAGE, SHOWN_AS_DATE, SHOWN_AS_TIME, SHOWN_AS_DURATION } ShownAs;

typedef struct {
    const char *name, *id, *part;
} WorkbookSheet;

typedef struct {
    GBytes *zip;
    GStringChunk *texts;
    GArray *sheets; /* WorkbookSheet: the one that was named, or else all that are visible */
    GPtrArray *strings;
    GArray *styles; /* a ShownAs for each */
    bool from_1904;
} Workbook;

/* Close it whatever the answer. On failure here and below, `*why` is a cause to g_free(). */
bool workbook_open(Workbook *book, GBytes *zip, const char *sheet, char **why);
void workbook_close(Workbook *book);

typedef struct {
    const char *name; /* without its prefix */
    const char **keys, **values;
} XmlElement;

/* By its name without a prefix; "" if there is none. */
const char *element_attribute(XmlElement element, const char *key);

/* Either may be NULL. `end` gets the text of the last cell or shared string, and stops the reading with
 * false. */
typedef struct {
    void (*start)(void *context, XmlElement element);
    bool (*end)(void *context, const char *name, const char *text);
    void *context;
} PartReader;

bool workbook_read_part(const Workbook *book, const char *part, PartReader reader, char **why);

#endif
