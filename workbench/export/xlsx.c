#include "workbench/export/xlsx.h"

#include <dlfcn.h>
#include <errno.h>
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <xlsxwriter.h>

#include "base/symbols.h"

#include "tables/workbook_check.h"

/* The archive's comment, which a spreadsheet drops when it saves. */
#define MARK "Exported by Situ"

// clang-format off
#define XLSX_FUNCTIONS(X) \
    X(workbook_new_opt) X(workbook_add_worksheet) X(workbook_add_format) X(workbook_close) \
    X(format_set_bold) X(format_set_num_format) X(worksheet_set_column) X(worksheet_freeze_panes) \
    X(worksheet_write_string) X(worksheet_write_number) X(worksheet_write_boolean) X(lxw_strerror)
// clang-format on

#define XLSX_FIELD(name) __typeof__ (&(name))(name);
#define XLSX_SYMBOL(name) {#name, offsetof(Xlsx, name)},

struct Xlsx {
    XLSX_FUNCTIONS(XLSX_FIELD)
    char *path;
    lxw_workbook *workbook;
    lxw_worksheet *sheet;
    lxw_format *bold, *seconds, *fractions;
    lxw_row_t line;
    lxw_col_t column;
    char *error;
};

static bool load_library(Xlsx *book) {
    static const Symbol symbols[] = {XLSX_FUNCTIONS(XLSX_SYMBOL)};
    return symbols_load("libxlsxwriter.so." LXW_SOVERSION, symbols, G_N_ELEMENTS(symbols), book);
}

Xlsx *xlsx_new(const char *path, char **why) {
    Xlsx *book = g_new0(Xlsx, 1);
    if (!load_library(book)) {
        *why = g_strdup_printf("a workbook needs libxlsxwriter: %s", dlerror());
        g_free(book);
        return NULL;
    }
    g_autofree char *folder = g_path_get_dirname(path);
    book->path = g_strdup(path);
    book->workbook = book->workbook_new_opt(path, &(lxw_workbook_options){.constant_memory = true, .tmpdir = folder});
    book->bold = book->workbook_add_format(book->workbook);
    book->seconds = book->workbook_add_format(book->workbook);
    book->fractions = book->workbook_add_format(book->workbook);
    book->format_set_bold(book->bold);
    book->format_set_num_format(book->seconds, "yyyy-mm-dd hh:mm:ss");
    book->format_set_num_format(book->fractions, "yyyy-mm-dd hh:mm:ss.000");
    return book;
}

static const char no_room[] = "its folder has no room for it while it is not yet packed";

static void fail(Xlsx *book, const char *cause) {
    if (!book->error)
        book->error = g_strdup(cause);
}

static void check(Xlsx *book, lxw_error code) {
    if (code != LXW_NO_ERROR)
        fail(book, book->lxw_strerror(code));
}

/* An archive ends with the length of its comment, which is 0, and then the comment. */
static bool append_mark(const char *path) {
    FILE *file = fopen(path, "r+");
    if (!file)
        return false;
    bool written = fseek(file, -2, SEEK_END) == 0 && fprintf(file, "%c%c" MARK, (int)strlen(MARK), 0) > 0;
    return fclose(file) == 0 && written;
}

bool xlsx_is_own(const char *path) {
    char tail[sizeof MARK] = "";
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    bool is_read = fseek(file, -(long)strlen(MARK), SEEK_END) == 0 && fread(tail, strlen(MARK), 1, file) == 1;
    fclose(file);
    return is_read && strcmp(tail, MARK) == 0;
}

bool xlsx_finish(Xlsx *book, char **why) {
    check(book, book->workbook_close(book->workbook));
    /* The library does not check its writes to its temporary files, and packs a sheet that was cut short. */
    if (!book->error && !workbook_is_whole(book->path))
        fail(book, no_room);
    if (!book->error && !append_mark(book->path))
        fail(book, g_strerror(errno));
    *why = book->error;
    g_free(book->path);
    g_free(book);
    return !*why;
}

void xlsx_add_sheet(Xlsx *book, const char *name) {
    book->line = book->column = 0;
    if (book->error)
        return;
    book->sheet = book->workbook_add_worksheet(book->workbook, name);
    if (book->sheet)
        book->worksheet_freeze_panes(book->sheet, 1, 1);
    else
        fail(book, g_strerror(errno));
}

void xlsx_next_line(Xlsx *book) {
    if (!book->error && ferror(book->sheet->optimize_tmpfile))
        fail(book, no_room);
    book->line++;
    book->column = 0;
}

static bool starts_escape(const char *text) {
    return text[0] == '_' && text[1] == 'x' && strspn(text + 2, "0123456789abcdefABCDEF") == 4 && text[6] == '_';
}

/* Excel reads `_x0041_` as `A`, and XML lacks a few characters. */
static void append_character(GString *cell, const char *at) {
    gunichar character = g_utf8_get_char(at);
    if (starts_escape(at) || character == 0xFFFE || character == 0xFFFF)
        g_string_append_printf(cell, "_x%04X_", character);
    else
        g_string_append_unichar(cell, character);
}

static bool put_text(Xlsx *book, const char *text, lxw_format *format) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) cell = g_string_new(NULL);
    const char *at = valid;
    /* The library would copy such a text into the sheet as markup. */
    if (g_str_has_prefix(at, "<r>") && g_str_has_suffix(at, "</r>"))
        g_string_append_printf(cell, "_x%04X_", *at++);
    size_t whole = cell->len; /* the bytes of the longest beginning that leaves room for an ellipsis */
    for (size_t length = whole; *at; at = g_utf8_next_char(at)) {
        size_t before = cell->len;
        append_character(cell, at);
        length += (size_t)g_utf8_strlen(cell->str + before, -1) + (g_utf8_get_char(at) > 0xFFFF);
        if (length > XLSX_LONGEST_TEXT)
            break;
        whole = length < XLSX_LONGEST_TEXT ? cell->len : whole;
    }
    if (*at)
        g_string_append(g_string_truncate(cell, whole), "…");
    if (!book->error)
        check(book, book->worksheet_write_string(book->sheet, book->line, book->column++, cell->str, format));
    return !*at;
}

bool xlsx_put_text(Xlsx *book, const char *text) { return put_text(book, text, NULL); }

void xlsx_put_heading(Xlsx *book, const char *text, int width) {
    enum { WIDEST = 60 };
    double room = (double)CLAMP((glong)g_utf8_strlen(text, -1), width, WIDEST) + 2;
    if (!book->error)
        check(book, book->worksheet_set_column(book->sheet, book->column, book->column, room, NULL));
    put_text(book, text, book->bold);
}

static void put_number(Xlsx *book, double number, lxw_format *format) {
    if (!book->error)
        check(book, book->worksheet_write_number(book->sheet, book->line, book->column++, number, format));
}

void xlsx_put_number(Xlsx *book, double number) {
    if (isfinite(number))
        put_number(book, number, NULL);
    else
        xlsx_put_text(book, isnan(number) ? "" : number < 0 ? "-inf" : "inf");
}

void xlsx_put_flag(Xlsx *book, bool flag) {
    if (!book->error)
        check(book, book->worksheet_write_boolean(book->sheet, book->line, book->column++, flag, NULL));
}

void xlsx_put_time(Xlsx *book, Time time) {
    enum { DAY_OF_1970 = 25569, FIRST_DAY = 61, LAST_DAY = 2958465 };
    char text[TIME_TEXT_SIZE];
    if (time < (FIRST_DAY - DAY_OF_1970) * TIME_DAY || time >= (LAST_DAY + 1 - DAY_OF_1970) * TIME_DAY)
        xlsx_put_text(book, time_format(time, text));
    else
        put_number(book, (double)(time + DAY_OF_1970 * TIME_DAY) / (double)TIME_DAY,
                   time % TIME_SECOND ? book->fractions : book->seconds);
}

void xlsx_put_nothing(Xlsx *book) { book->column++; }
