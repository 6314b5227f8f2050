#include "tables/rows.h"

#include <string.h>

/* A value is its kind in one byte, then a number in eight little-endian bytes or a text with its NUL. */
void rows_put(GString *bytes, SqlValue value) {
    g_string_append_c(bytes, (char)value.kind);
    if (value.kind == SQL_TEXT) {
        g_string_append_len(bytes, value.text, (gssize)strlen(value.text) + 1);
    } else if (value.kind != SQL_NULL) {
        uint64_t bits = (uint64_t)value.integer;
        if (value.kind == SQL_REAL || value.kind == SQL_DURATION)
            memcpy(&bits, &value.number, sizeof bits);
        bits = GUINT64_TO_LE(bits);
        g_string_append_len(bytes, (const char *)&bits, sizeof bits);
    }
}

RowsReader rows_reader(GBytes *bytes) {
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    return size ? (RowsReader){data, data + size} : (RowsReader){0};
}

bool rows_take(RowsReader *reader, SqlValue *value) {
    if (reader->at == reader->end || (unsigned char)*reader->at > SQL_DURATION)
        return false;
    *value = (SqlValue){.kind = (SqlKind)*reader->at};
    const char *at = reader->at + 1;
    size_t left = (size_t)(reader->end - at);
    uint64_t bits = 0;
    size_t size = value->kind == SQL_NULL ? 0 : value->kind == SQL_TEXT ? strnlen(at, left) + 1 : sizeof bits;
    if (size > left)
        return false;
    reader->at = at + size;
    if (value->kind == SQL_TEXT) {
        value->text = at;
        return true;
    }
    memcpy(&bits, at, size);
    bits = GUINT64_FROM_LE(bits);
    if (value->kind == SQL_REAL || value->kind == SQL_DURATION) {
        memcpy(&value->number, &bits, sizeof bits);
    } else {
        value->integer = (int64_t)bits;
        value->number = (double)value->integer;
    }
    return true;
}

bool rows_measure(GBytes *bytes, size_t *column_count, size_t *row_count) {
    RowsReader reader = rows_reader(bytes);
    SqlValue value;
    if (!rows_take(&reader, &value) || value.integer <= 0)
        return false;
    size_t count = 0;
    *column_count = (size_t)value.integer;
    for (; rows_take(&reader, &value); count++)
        if (count < *column_count && value.kind != SQL_TEXT)
            return false;
    *row_count = count / *column_count - 1;
    return reader.at == reader.end && count > 0 && count % *column_count == 0;
}

SqlRows *rows_decode(GBytes *bytes) {
    size_t columns = 0, row_count = 0;
    if (!rows_measure(bytes, &columns, &row_count))
        return NULL;
    SqlRows *rows = g_malloc(sizeof *rows + columns * (row_count * sizeof(SqlValue) + sizeof(char *)));
    SqlValue *cells = (SqlValue *)(rows + 1), value = {0};
    const char **names = (const char **)(cells + columns * row_count);
    RowsReader reader = rows_reader(bytes);
    rows_take(&reader, &value);
    for (size_t i = 0; i < columns && rows_take(&reader, &value); i++)
        names[i] = value.text;
    for (size_t i = 0; i < columns * row_count; i++)
        rows_take(&reader, &cells[i]);
    *rows = (SqlRows){columns, row_count, names, cells};
    return rows;
}

bool rows_is_time(SqlValue value) {
    const char *clock = value.kind == SQL_TEXT ? strchr(value.text, ':') : NULL;
    Time time = 0;
    return clock && !clock[strspn(clock, "0123456789:.")] && time_parse(value.text, 0, &time);
}

const char *rows_text(SqlValue value, char text[VALUE_TEXT_SIZE]) {
    if (value.kind == SQL_REAL || value.kind == SQL_DURATION) {
        value_format_number(value.number, text);
        g_strlcat(text, value.kind == SQL_DURATION ? " s" : "", VALUE_TEXT_SIZE);
        return text;
    }
    if (value.kind != SQL_INTEGER && value.kind != SQL_FLAG)
        return value.kind == SQL_TEXT ? value.text : "";
    g_snprintf(text, VALUE_TEXT_SIZE, "%" G_GINT64_FORMAT, value.integer);
    return text;
}

char *rows_hexadecimal(const void *bytes, size_t size) {
    char *digits = g_malloc(2 * size + 1);
    for (size_t i = 0; i < 2 * size; i++)
        digits[i] = "0123456789ABCDEF"[((const unsigned char *)bytes)[i / 2] >> (i % 2 ? 0 : 4) & 15];
    digits[2 * size] = '\0';
    return digits;
}
