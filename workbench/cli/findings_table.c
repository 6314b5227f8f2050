#include "workbench/cli/findings_table.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#include "base/excerpt.h"
#include "workbench/cli/csv_writer.h"

/* Names that follow each other and begin with the same quantity. They are printed as one table. */
typedef struct {
    GPtrArray *quantities, *names;
    GHashTable *cells; /* each Finding, by its name and quantity */
    Arena *arena;
} Block;

static const Finding *cell_at(const Block *block, const char *name, const char *quantity, const char *suffix) {
    g_autofree char *key = g_strconcat(name, "\n", quantity, suffix, NULL);
    return g_hash_table_lookup(block->cells, key);
}

static bool is_end_of_interval(const Block *block, const Finding *finding) {
    const char *last = strrchr(finding->quantity, '_');
    if (!last || (strcmp(last, "_low") != 0 && strcmp(last, "_high") != 0))
        return false;
    g_autofree char *quantity = g_strndup(finding->quantity, last - finding->quantity);
    return cell_at(block, finding->name, quantity, "") != NULL;
}

/* Takes findings from `*next` on. All of a table's are one block. */
static Block read_block(const StoredAnalysis *analysis, size_t *next, Arena *arena) {
    Block block = {arena_pointers(arena), arena_pointers(arena), arena_table(arena, g_str_hash, g_str_equal, NULL),
                   arena};
    for (; *next < analysis->finding_count; ++*next) {
        const Finding *finding = &analysis->findings[*next];
        if (!*finding->name)
            continue;
        if (!block.names->len || strcmp(finding->name, block.names->pdata[block.names->len - 1]) != 0) {
            if (block.names->len && !analysis->is_table && strcmp(finding->quantity, block.quantities->pdata[0]) != 0)
                break;
            g_ptr_array_add(block.names, (char *)finding->name);
        }
        if ((analysis->is_table || !is_end_of_interval(&block, finding)) &&
            !g_ptr_array_find_with_equal_func(block.quantities, finding->quantity, g_str_equal, NULL))
            g_ptr_array_add(block.quantities, (char *)finding->quantity);
        g_hash_table_insert(block.cells, arena_printf(arena, "%s\n%s", finding->name, finding->quantity),
                            (void *)finding);
    }
    return block;
}

static void put_value(Csv *csv, const Finding *finding, char after) {
    static const ValueType number = {VALUE_NUMBER, .unit = ""};
    if (finding && !finding->text && isfinite(finding->value))
        csv_put_value(csv, &number, finding->value, after);
    else
        csv_put_text(csv, finding && finding->text ? finding->text : "", after);
}

/* Its `details` name the columns, since it may have no row to tell them. */
static void put_table(Csv *csv, const StoredAnalysis *analysis) {
    Block block = read_block(analysis, &(size_t){0}, arena_new());
    json_t *details = json_loads(analysis->details, 0, NULL), *columns = json_object_get(details, "columns");
    for (size_t i = 0; !block.names->len && i < json_array_size(columns); i++)
        g_ptr_array_add(block.quantities, arena_string(block.arena, json_string_value(json_array_get(columns, i))));
    json_decref(details);
    guint count = block.quantities->len;
    for (guint column = 0; column < count; column++)
        csv_put_text(csv, block.quantities->pdata[column], column + 1 < count ? ',' : '\n');
    for (guint row = 0; row < block.names->len; row++)
        for (guint column = 0; column < count; column++)
            put_value(csv, cell_at(&block, block.names->pdata[row], block.quantities->pdata[column], ""),
                      column + 1 < count ? ',' : '\n');
    arena_free(block.arena);
}

static void put_rows(Csv *csv, const StoredAnalysis *analysis) {
    for (const char *const *name = (const char *[]){"name", "quantity", "value", "unit", NULL}; *name; name++)
        csv_put_text(csv, *name, name[1] ? ',' : '\n');
    for (const Finding *finding = analysis->findings; finding < analysis->findings + analysis->finding_count;
         finding++) {
        csv_put_text(csv, finding->name, ',');
        csv_put_text(csv, finding->quantity, ',');
        put_value(csv, finding, ',');
        csv_put_text(csv, finding->unit, '\n');
    }
}

void findings_print_csv(const StoredAnalysis *analysis, FILE *out) {
    Csv csv = csv_start(out);
    (analysis->is_table ? put_table : put_rows)(&csv, analysis);
    csv_finish(&csv);
}

/* A value that someone may type in again has all its digits. */
static const char *spell_value(const Finding *finding, int digits, Arena *arena) {
    char text[VALUE_TEXT_SIZE];
    double value = finding->value;
    if (finding->text || !isfinite(value))
        return finding->text ? finding->text : "?";
    if (strcmp(finding->quantity, "best") == 0)
        return arena_string(arena, value_format_number(value, text));
    bool is_long = fabs(value) >= pow(10, digits) && fabs(value) < 1e12;
    return is_long ? arena_printf(arena, "%.0f", value) : arena_printf(arena, "%.*g", digits, value);
}

static const char *spell_cell(const Block *block, const char *name, const char *quantity) {
    const Finding *finding = cell_at(block, name, quantity, "");
    if (!finding)
        return "";
    bool has_interval = cell_at(block, name, quantity, "_low") != NULL;
    const char *value = spell_value(finding, has_interval ? 4 : 6, block->arena);
    return *finding->unit && isfinite(finding->value) ? arena_printf(block->arena, "%s %s", value, finding->unit)
                                                      : value;
}

/* The line under a name's own, with its intervals. */
static const char *spell_interval(const Block *block, const char *name, const char *quantity) {
    const Finding *low = cell_at(block, name, quantity, "_low"), *high = cell_at(block, name, quantity, "_high");
    return low && high ? arena_printf(block->arena, "%s to %s", spell_value(low, 4, block->arena),
                                      spell_value(high, 4, block->arena))
                       : "";
}

static void print_lines(const char **cells, size_t line_count, size_t width, FILE *out) {
    g_autofree glong *widths = g_new0(glong, width);
    for (size_t i = 0; i < line_count * width; i++)
        widths[i % width] = MAX(widths[i % width], g_utf8_strlen(cells[i], -1));
    for (size_t i = 0; i < line_count; i++, cells += width) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (size_t column = 0; column < width; column++) {
            excerpt_append_text(line, cells[column]);
            g_string_append_printf(line, "%*s", (int)(widths[column] - g_utf8_strlen(cells[column], -1)) + 2, "");
        }
        fprintf(out, "%s\n", g_strchomp(line->str));
    }
}

static void print_block(const Block *block, FILE *out) {
    size_t width = block->quantities->len + 1, line_count = 1;
    const char **cells = ARENA_NEW(block->arena, const char *, (2 * (size_t)block->names->len + 1) * width);
    for (size_t column = 0; column < width; column++)
        cells[column] = column ? block->quantities->pdata[column - 1] : "";
    for (guint row = 0; row < block->names->len; row++) {
        const char **values = cells + line_count * width, **intervals = values + width;
        bool has_intervals = false;
        values[0] = block->names->pdata[row];
        intervals[0] = "  95 % interval";
        for (size_t column = 1; column < width; column++) {
            values[column] = spell_cell(block, values[0], cells[column]);
            intervals[column] = spell_interval(block, values[0], cells[column]);
            has_intervals |= *intervals[column] != '\0';
        }
        line_count += 1 + has_intervals;
    }
    print_lines(cells, line_count, width, out);
    fputc('\n', out);
}

void findings_print_remarks(const StoredAnalysis *analysis, FILE *out) {
    for (const char *const *remark = analysis->remarks; *remark; remark++) {
        g_auto(GStrv) lines = g_strsplit(*remark, "\n", -1);
        for (char **line = lines; *line; line++) {
            g_autoptr(GString) text = g_string_new(NULL);
            excerpt_append_text(text, *line);
            fprintf(out, "%s\n", text->str);
        }
    }
}

void findings_print_table(const StoredAnalysis *analysis, FILE *out) {
    Arena *arena = arena_new();
    for (size_t next = 0; next < analysis->finding_count;) {
        Block block = read_block(analysis, &next, arena);
        if (block.names->len)
            print_block(&block, out);
    }
    g_autoptr(GString) line = g_string_new(NULL);
    for (const Finding *finding = analysis->findings; finding < analysis->findings + analysis->finding_count;
         finding++) {
        if (*finding->name || (strcmp(finding->quantity, "failed") == 0 && finding->value == 0))
            continue;
        g_string_append_printf(line, "%s%s: %s%s%s", line->len ? "; " : "", finding->quantity,
                               spell_value(finding, 6, arena), *finding->unit ? " " : "", finding->unit);
    }
    fprintf(out, "%s\n", line->str);
    findings_print_remarks(analysis, out);
    arena_free(arena);
}
