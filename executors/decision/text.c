#include "executors/decision/text.h"

#include "executors/decision/cell.h"
#include "model/data/data_column.h"
#include "model/data/placeholder.h"
#include "model/data/table_file.h"

/* All the columns, before `rule` and `about` are taken out. */
typedef struct {
    Model *model;
    DecisionText *text;
    const Node **headings, **cells;
    Location *places; /* by row */
    uint32_t width;
    DecisionSheet *written;
} Sheet;

static bool make_room(Sheet *sheet, size_t rows, size_t columns, Location where) {
    Model *model = sheet->model;
    if (!rows) {
        diagnostics_error(model->diagnostics, where, "this decision table has no rows");
        return false;
    }
    if (rows > DECISION_MOST_ROWS || columns > DECISION_MOST_COLUMNS) {
        diagnostics_error(model->diagnostics, where, "a decision table may have %d rows and %d columns at most",
                          DECISION_MOST_ROWS, DECISION_MOST_COLUMNS);
        return false;
    }
    sheet->text->row_count = (uint32_t)rows;
    sheet->width = (uint32_t)columns;
    sheet->headings = ARENA_NEW(model->arena, const Node *, columns + 1);
    sheet->cells = ARENA_NEW(model->arena, const Node *, (rows * columns) + 1);
    sheet->places = ARENA_NEW(model->arena, Location, rows);
    *sheet->written = (DecisionSheet){.row_count = (uint32_t)rows,
                                      .column_count = sheet->width,
                                      .headings = ARENA_NEW(model->arena, const char *, columns + 1),
                                      .cells = ARENA_NEW(model->arena, const char *, (rows * columns) + 1),
                                      .places = sheet->places,
                                      .faults = arena_array(model->arena, sizeof(SheetFault))};
    return true;
}

static const Node *copy_cell(Model *model, const char *text, Location where) {
    return node_scalar(model->arena, arena_string(model->arena, text), where);
}

static bool read_file(Sheet *sheet, const Node *spec, const StepDraft *draft, const char *row_name) {
    static const char *const keys[] = {"file",  "sheet", "encoding", "heading",    "separator",
                                       "where", "skip",  "decimal",  "as_written", NULL};
    Model *model = sheet->model;
    const Node *file = node_get(spec, "file"), *decimal = node_get(spec, "decimal");
    if (!file) {
        diagnostics_error(model->diagnostics, spec->where,
                          "'decide' takes a file, a mapping with 'file', or a list of rows");
        return false;
    }
    if (!node_check_keys(model->diagnostics, spec, keys, "a decision table"))
        return false;
    g_autofree const Node **outputs = g_new(const Node *, draft->target_count);
    for (uint32_t i = 0; i < draft->target_count; i++)
        outputs[i] = node_scalar(model->arena, draft->targets[i].port, file->where);
    g_autoptr(Table) table = table_file_open(
        model, (TableRequest){spec, outputs, draft->target_count, row_name, .named_rows = true, .holds_rules = true});
    if (!table || !make_room(sheet, table_row_count(table), table_column_count(table), file->where) ||
        (decimal && !table_file_decimal_mark(model, spec, table, 0)))
        return false;
    Grid *grid = table_grid(table);
    sheet->text->origin = placeholder_fill(model, file, row_name, "'file'")->text;
    sheet->text->where = grid_location(grid, 0, 0);
    sheet->text->decimal = *(decimal ? decimal->text : "");
    sheet->text->has_semicolons = grid->separator == ';';
    for (uint32_t column = 0; column < sheet->width; column++) {
        bool is_filter = false;
        for (uint32_t i = 0; i < node_key_count(node_get(spec, "where")); i++)
            is_filter |= table_find_column(table, node_get(spec, "where")->keys[i]->text) == column;
        const Node *heading = copy_cell(model, table_heading(table, column), grid_location(grid, 0, column));
        sheet->headings[column] = is_filter ? NULL : heading;
        sheet->written->headings[column] = heading->text;
    }
    for (uint32_t row = 0; row < sheet->text->row_count; row++) {
        sheet->places[row] = table_location(table, row, 0);
        for (uint32_t column = 0; column < sheet->width; column++) {
            const char *text =
                sheet->headings[column] ? table_cell(table, row, column) : table_peek(table, row, column);
            const Node *cell = copy_cell(model, text, table_location(table, row, column));
            sheet->cells[(size_t)row * sheet->width + column] = cell;
            sheet->written->cells[(size_t)row * sheet->width + column] = cell->text;
        }
    }
    sheet->written->where = sheet->text->where;
    sheet->written->form = grid->kind == GRID_TEXT ? SHEET_TEXT : SHEET_WORKBOOK;
    sheet->written->separator = grid->separator;
    sheet->written->has_other_rows = grid_row_count(grid) > table_row_count(table) + 1;
    return true;
}

/* A list of words may be written as one of YAML. NULL after reporting. */
static const Node *listed_cell(Model *model, const Node *node) {
    if (node->kind != NODE_LIST)
        return node_is_null(node)                              ? copy_cell(model, "", node->where)
               : node_text(model->diagnostics, node, "a cell") ? node
                                                               : NULL;
    g_autoptr(GString) list = g_string_new(NULL);
    for (uint32_t i = 0; i < node->count; i++) {
        if (!node_text(model->diagnostics, node->items[i], "an item of a cell"))
            return NULL;
        g_string_append_printf(list, "%s%s", i ? ", " : "", node->items[i]->text);
    }
    if (!node->count)
        diagnostics_error(model->diagnostics, node->where, "this list is empty; write '-' for any value");
    return node->count ? copy_cell(model, list->str, node->where) : NULL;
}

static bool read_list(Sheet *sheet, const Node *list) {
    Model *model = sheet->model;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t row = 0; row < list->count; row++) {
        const Node *map = list->items[row];
        if (!node_expect(model->diagnostics, map, NODE_MAP, "a row of a decision table"))
            return false;
        for (uint32_t i = 0; i < map->count; i++)
            if (g_hash_table_add(seen, (void *)map->keys[i]->text))
                g_ptr_array_add(keys, (void *)map->keys[i]);
    }
    if (!make_room(sheet, list->count, keys->len, list->where))
        return false;
    g_autofree char *file = g_path_get_basename(list->where.file ? list->where.file : "the model");
    sheet->text->origin = arena_printf(model->arena, "%s:%u", file, list->where.line);
    sheet->text->where = sheet->written->where = list->where;
    sheet->written->form = SHEET_LIST;
    bool fine = true;
    for (uint32_t column = 0; column < sheet->width; column++) {
        sheet->headings[column] = keys->pdata[column];
        sheet->written->headings[column] = sheet->headings[column]->text;
        for (uint32_t row = 0; row < list->count; row++) {
            const Node *cell = node_get(list->items[row], sheet->headings[column]->text);
            sheet->places[row] = list->items[row]->where;
            cell = cell ? listed_cell(model, cell) : copy_cell(model, "", sheet->places[row]);
            sheet->cells[(size_t)row * sheet->width + column] = cell;
            sheet->written->cells[(size_t)row * sheet->width + column] = cell ? cell->text : "";
            fine &= cell != NULL;
        }
    }
    return fine;
}

/* Takes the first column with this heading out, and gives its cells. NULL if there is none. */
static const Node *const *take_column(Sheet *sheet, const char *heading, const StepDraft *draft) {
    for (uint32_t i = 0; i < draft->target_count; i++)
        if (g_str_equal(draft->targets[i].port, heading))
            return NULL;
    for (uint32_t column = 0; column < sheet->width; column++) {
        if (sheet->headings[column] && g_ascii_strcasecmp(sheet->headings[column]->text, heading) == 0) {
            sheet->headings[column] = NULL;
            return &sheet->cells[column];
        }
    }
    return NULL;
}

static bool name_rows(Sheet *sheet, const StepDraft *draft) {
    Model *model = sheet->model;
    const Node *const *rules = take_column(sheet, "rule", draft), *const *abouts = take_column(sheet, "about", draft);
    DecisionRow *rows = ARENA_NEW(model->arena, DecisionRow, sheet->text->row_count);
    const char **names = ARENA_NEW(model->arena, const char *, sheet->text->row_count + 1);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    bool fine = true;
    for (uint32_t row = 0, on_line = 0; row < sheet->text->row_count; row++) {
        Location where = sheet->places[row];
        const char *name = rules ? rules[(size_t)row * sheet->width]->text : "",
                   *about = abouts ? abouts[(size_t)row * sheet->width]->text : "";
        on_line = row && sheet->places[row - 1].line == where.line ? on_line + 1 : 1;
        if (cell_is_blank(name))
            name = on_line > 1 ? arena_printf(model->arena, "row-%u.%u", where.line, on_line)
                               : arena_printf(model->arena, "row-%u", where.line);
        const DecisionRow *twin = g_hash_table_lookup(taken, name);
        if (twin)
            fine = diagnostics_error(model->diagnostics, where, "the row on line %u is also called '%s'",
                                     twin->where.line, name);
        rows[row] = (DecisionRow){names[row] = name, *about ? about : NULL, where};
        g_hash_table_insert(taken, (void *)name, &rows[row]);
    }
    sheet->text->rows = rows;
    sheet->text->names = names;
    sheet->text->places = sheet->places;
    return fine;
}

/* A column with no heading is left out if it is empty, as a spreadsheet's last often is. */
static bool keep_columns(Sheet *sheet) {
    DecisionText *text = sheet->text;
    size_t count = 0;
    for (size_t i = 0; i < (size_t)text->row_count * sheet->width; i++) {
        const Node *heading = sheet->headings[i % sheet->width], *cell = sheet->cells[i];
        if (heading && !*heading->text && *cell->text)
            return diagnostics_error(sheet->model->diagnostics, cell->where, "'%s' is in a column with no heading",
                                     cell->text);
        if (heading && *heading->text)
            sheet->cells[count++] = cell;
    }
    for (uint32_t column = 0; column < sheet->width; column++)
        if (sheet->headings[column] && *sheet->headings[column]->text)
            sheet->headings[text->column_count++] = sheet->headings[column];
    text->headings = sheet->headings;
    text->cells = sheet->cells;
    return true;
}

static void add_to_digest(GChecksum *sum, const char *text) {
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static const char *digest_of(Model *model, const DecisionText *text) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (uint32_t column = 0; column < text->column_count; column++)
        add_to_digest(sum, text->headings[column]->text);
    for (uint32_t row = 0; row < text->row_count; row++) {
        add_to_digest(sum, text->names[row]);
        for (uint32_t column = 0; column < text->column_count; column++)
            add_to_digest(sum, decision_text_cell(text, row, column)->text);
    }
    return arena_string(model->arena, g_checksum_get_string(sum));
}

static void forget_question(void *text) { g_clear_pointer(&((DecisionText *)text)->last_question, g_bytes_unref); }

/* What is known of the rows of one `decide`. */
typedef struct {
    DecisionSheet written;
    DecisionText *text; /* NULL after errors */
} RowsRead;

static DecisionText *read_text(Model *model, const StepDraft *draft, const char *row_name, DecisionSheet *written) {
    const Node *node = draft->executor;
    Sheet sheet = {model, .text = arena_own(model->arena, ARENA_NEW(model->arena, DecisionText, 1), forget_question),
                   .written = written};
    bool fine =
        node->kind == NODE_LIST
            ? read_list(&sheet, node)
            : read_file(&sheet, node->kind == NODE_MAP ? node : node_pair(model->arena, "file", node), draft, row_name);
    if (!fine || !name_rows(&sheet, draft) || !keep_columns(&sheet))
        return NULL;
    sheet.text->sheet = written;
    sheet.text->digest = digest_of(model, sheet.text);
    sheet.text->formulas = arena_table(model->arena, g_str_hash, g_str_equal, g_free);
    return sheet.text;
}

static DataMemo *find_memo(Model *model, const TreeObject *object, const StepDraft *draft) {
    g_autoptr(GString) use = g_string_new("decide");
    for (uint32_t i = 0; i < draft->target_count; i++)
        g_string_append_printf(use, " %s", draft->targets[i].port);
    return data_memo(model, draft->executor, placeholder_row_name(object), use->str);
}

DecisionText *decision_text_read(Model *model, const TreeObject *object, const StepDraft *draft) {
    DataMemo *memo = find_memo(model, object, draft);
    if (!memo->made) {
        RowsRead *rows = ARENA_NEW(model->arena, RowsRead, 1);
        rows->text = read_text(model, draft, placeholder_row_name(object), &rows->written);
        *memo = (DataMemo){true, rows};
    }
    return ((const RowsRead *)memo->result)->text;
}

const DecisionSheet *decision_text_sheet(Model *model, const TreeObject *object, const StepDraft *draft) {
    const RowsRead *rows = find_memo(model, object, draft)->result;
    return rows && rows->written.form != SHEET_UNREAD ? &rows->written : NULL;
}

const DecisionText *decision_text_recall(Model *model, const TreeObject *object, const StepDraft *draft) {
    const RowsRead *rows = find_memo(model, object, draft)->result;
    return rows ? rows->text : NULL;
}
