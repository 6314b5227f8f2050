/* The file has a block for each call that added rows, and in it one column after another. */
#include "engine/analysis/columns.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

struct NumberTable {
    const EngineHost *host;
    FILE *file;
    uint32_t width;
    GArray *blocks; /* their numbers of rows */
    size_t length;
};

static void close_file(void *file) { fclose(file); }

static bool fail(const EngineHost *host, const char *cause) {
    return !host_fail(host, SITU_FAILED, "cannot keep the values of the runs in %s: %s\n  TMPDIR names another folder",
                      g_get_tmp_dir(), cause);
}

NumberTable *number_table_new(const EngineHost *host, uint32_t width, Arena *arena) {
    g_autoptr(GError) error = NULL;
    g_autofree char *path = NULL;
    int descriptor = g_file_open_tmp("situ-XXXXXX", &path, &error);
    if (descriptor < 0) {
        fail(host, error->message);
        return NULL;
    }
    unlink(path);
    NumberTable *table = ARENA_NEW(arena, NumberTable, 1);
    *table = (NumberTable){host, arena_own(arena, fdopen(descriptor, "w+"), close_file), width,
                           .blocks = arena_array(arena, sizeof(size_t))};
    return table;
}

bool number_table_add(NumberTable *table, const double *const *rows, size_t count) {
    for (uint32_t column = 0; column < table->width; column++)
        for (size_t i = 0; i < count; i++)
            fwrite(&rows[i][column], sizeof(double), 1, table->file);
    g_array_append_val(table->blocks, count);
    table->length += count;
    return (fflush(table->file) == 0 && !ferror(table->file)) || fail(table->host, g_strerror(errno));
}

size_t number_table_length(const NumberTable *table) { return table->length; }

bool number_table_read(const NumberTable *table, uint32_t column, double *numbers, size_t count) {
    for (size_t block = 0, done = 0; done < count; done += g_array_index(table->blocks, size_t, block++)) {
        size_t rows = g_array_index(table->blocks, size_t, block), size = MIN(rows, count - done) * sizeof(double);
        off_t place = (off_t)((done * table->width + column * rows) * sizeof(double));
        if (pread(fileno(table->file), numbers + done, size, place) != (ssize_t)size)
            return fail(table->host, g_strerror(errno));
    }
    return true;
}
