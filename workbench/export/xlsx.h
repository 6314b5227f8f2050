/* Writes an Excel workbook, a line at a time, with libxlsxwriter. That is loaded on demand, so that other commands
 * start without it. The first failure is kept, so only xlsx_finish() need be checked. */
#ifndef WORKBENCH_EXPORT_XLSX_H
#define WORKBENCH_EXPORT_XLSX_H

#include "kernel/time.h"

enum { XLSX_MOST_LINES = 1048576, XLSX_MOST_COLUMNS = 16384, XLSX_LONGEST_TEXT = 32767 };

typedef struct Xlsx Xlsx;

/* On NULL, `*why` is a cause to g_free(). */
Xlsx *xlsx_new(const char *path, char **why);
/* Frees it. On false, `*why` is a cause to g_free(). */
bool xlsx_finish(Xlsx *book, char **why);
/* Whether it wrote this file, and no other program has saved it since. */
bool xlsx_is_own(const char *path);

/* What follows goes to this sheet. */
void xlsx_add_sheet(Xlsx *book, const char *name);
/* A cell of the sheet's first line. Its column has room for it, and for at least `width` characters. */
void xlsx_put_heading(Xlsx *book, const char *text, int width);
void xlsx_next_line(Xlsx *book);

/* Each fills the line's next cell. Text is never a formula. False if it was too long for a cell, and so was cut. */
bool xlsx_put_text(Xlsx *book, const char *text);
void xlsx_put_number(Xlsx *book, double number);
void xlsx_put_flag(Xlsx *book, bool flag);
/* Where Excel's calendar is missing or wrong, which is before March 1900 and after 9999, it is ISO 8601 text. */
void xlsx_put_time(Xlsx *book, Time time);
void xlsx_put_nothing(Xlsx *book);

#endif
