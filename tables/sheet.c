#include "tables/sheet.h"

#include <math.h>

#include "kernel/value.h"
#include "tables/workbook.h"

#define LARGEST_FILE ((size_t)256 << 20)
#define MIDNIGHT "T00:00:00"
/* Day 60 is 29 February 1900, which never was. The last is 31 December 9999. */
enum { MOST_COLUMNS = 16384, PHANTOM_DAY = 60, LAST_DAY = 2958465 };

typedef struct {
    const Workbook *book;
    SheetReader reader;
    char **why;
    GPtrArray *cells;
    GStringChunk *texts;  /* of this row */
    uint32_t row, column; /* from 1 */
    char type;            /* of the cell at hand: b, d, e, i, n or s as in the file, or t for a formula's text */
    ShownAs shown;
    bool has_formula;
} Sheet;

static const char *date_text(const Sheet *sheet, double days, char text[VALUE_TEXT_SIZE]) {
    Civil epoch = sheet->book->from_1904
                      ? (Civil){.year = 1904, .month = 1, .day = 1}
                      : (Civil){.year = 1899, .month = 12, .day = days > 0 && days < PHANTOM_DAY ? 31 : 30};
    /* A spreadsheet keeps times to a millisecond; the rest is the rounding of a fraction of a day. */
    time_format(time_from_civil(epoch) + llround(days * TIME_DAY / 1000) * 1000, text);
    if (g_str_has_suffix(text, MIDNIGHT))
        text[strlen(text) - strlen(MIDNIGHT)] = '\0';
    return text;
}

/* The hours go on past a day, so that 24:00 ends its date. */
static const char *clock_text(double days, char text[VALUE_TEXT_SIZE]) {
    long long millis = llround(fabs(days) * TIME_DAY / 1000), seconds = millis / 1000;
    int length = g_snprintf(text, VALUE_TEXT_SIZE, "%s%02lld:%02lld:%02lld.%03lld", days < 0 ? "-" : "", seconds / 3600,
                            seconds / 60 % 60, seconds % 60, millis % 1000);
    while (text[length - 1] == '0')
        length--;
    text[length - (text[length - 1] == '.')] = '\0';
    return text;
}

/* NULL if the file contradicts itself. */
static const char *cell_text(const Sheet *sheet, const char *stored, char text[VALUE_TEXT_SIZE]) {
    char *end = NULL;
    if (!stored[0])
        return sheet->has_formula && sheet->type != 't' ? "#NOT-CALCULATED" : "";
    if (sheet->type == 'b')
        return stored[0] == '0' ? "false" : "true";
    if (sheet->type == 's') {
        uint64_t index = g_ascii_strtoull(stored, &end, 10);
        return !*end && index < sheet->book->strings->len ? sheet->book->strings->pdata[index] : NULL;
    }
    double number = g_ascii_strtod(stored, &end);
    if (sheet->type != 'n' || !isfinite(number) || *end)
        return stored;
    if (sheet->shown == SHOWN_AS_PERCENTAGE) {
        /* A spreadsheet keeps 15 digits; more would show the rounding of this product. */
        g_strlcat(g_ascii_formatd(text, VALUE_TEXT_SIZE, "%.15g", 100 * number), "%", VALUE_TEXT_SIZE);
        return text;
    }
    if ((sheet->shown == SHOWN_AS_DURATION && fabs(number) <= LAST_DAY) ||
        (sheet->shown == SHOWN_AS_TIME && fabs(number) < PHANTOM_DAY))
        return clock_text(number, text);
    if (sheet->shown != SHOWN_AS_NUMBER && fabs(number) <= LAST_DAY)
        return date_text(sheet, number, text);
    return value_format_number(number, text);
}

/* Of a reference such as `AB12`; 0 if it has none. */
static uint32_t column_number(const char *reference) {
    uint32_t column = 0;
    for (; g_ascii_isupper(*reference) && column <= MOST_COLUMNS; reference++)
        column = column * 26 + (*reference - 'A' + 1);
    return column;
}

static void start_cell(Sheet *sheet, XmlElement element) {
    uint32_t column = column_number(element_attribute(element, "r"));
    sheet->column = column ? column : sheet->column + 1;
    const char *type = element_attribute(element, "t");
    sheet->type = g_str_equal(type, "str") ? 't' : type[0] ? type[0] : 'n';
    uint64_t style = g_ascii_strtoull(element_attribute(element, "s"), NULL, 10);
    const GArray *styles = sheet->book->styles;
    sheet->shown = style < styles->len ? g_array_index(styles, ShownAs, style) : SHOWN_AS_NUMBER;
    sheet->has_formula = false;
}

static void start_element(void *context, XmlElement element) {
    Sheet *sheet = context;
    if (g_str_equal(element.name, "c")) {
        start_cell(sheet, element);
    } else if (g_str_equal(element.name, "f")) {
        sheet->has_formula = true;
    } else if (g_str_equal(element.name, "row")) {
        uint32_t row = g_ascii_strtoull(element_attribute(element, "r"), NULL, 10);
        sheet->row = row ? row : sheet->row + 1;
        sheet->column = 0;
        g_ptr_array_set_size(sheet->cells, 0);
        g_string_chunk_clear(sheet->texts);
    }
}

static bool end_cell(Sheet *sheet, const char *stored) {
    char buffer[VALUE_TEXT_SIZE];
    const char *text = cell_text(sheet, stored, buffer);
    if (!text || sheet->column > MOST_COLUMNS || sheet->column <= sheet->cells->len) {
        *sheet->why = g_strdup_printf("row %u is damaged", sheet->row);
        return false;
    }
    if (text[0]) {
        while (sheet->cells->len + 1 < sheet->column)
            g_ptr_array_add(sheet->cells, "");
        g_ptr_array_add(sheet->cells, g_string_chunk_insert(sheet->texts, text));
    }
    return true;
}

static bool end_element(void *context, const char *name, const char *text) {
    Sheet *sheet = context;
    if (g_str_equal(name, "c"))
        return end_cell(sheet, text);
    if (g_str_equal(name, "row") && sheet->cells->len > 0)
        return sheet->reader.take(sheet->reader.context, sheet->row, (const char *const *)sheet->cells->pdata,
                                  sheet->cells->len);
    return true;
}

bool sheet_read(Archive *archive, const char *path, const char *name, SheetReader reader, char **why) {
    *why = NULL;
    GBytes *zip = archive_read(archive, path, LARGEST_FILE, why);
    if (!zip)
        return false;
    Workbook book;
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1 << 9);
    bool read = workbook_open(&book, zip, name, why);
    for (guint i = 0; read && i < book.sheets->len; i++) {
        const WorkbookSheet *each = &g_array_index(book.sheets, WorkbookSheet, i);
        Sheet sheet = {.book = &book, .reader = reader, .why = why, .cells = cells, .texts = texts};
        reader.begin(reader.context, each->name);
        read = workbook_read_part(&book, each->part, (PartReader){start_element, end_element, &sheet}, why);
    }
    workbook_close(&book);
    return read;
}
