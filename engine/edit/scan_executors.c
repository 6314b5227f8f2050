/* Finds names in decision tables, rules, modules and queries. Where it cannot be sure what one means, that is an
 * obstacle. */
#include <string.h>

#include "base/words.h"
#include "engine/edit/scan.h"
#include "engine/edit/sites.h"
#include "executors/decision/text.h"

/* A whole file as a scalar; NULL if it cannot be read as text. */
static const Node *read_path(const Scan *scan, const char *file) {
    Model *model = scan->catalogue->model;
    const GString *changed = g_hash_table_lookup(scan->draft->texts, file);
    GBytes *bytes = changed ? NULL : archive_read(scan->draft->originals, file, NODE_MOST_BYTES, NULL);
    const char *text = changed ? arena_string(model->arena, changed->str)
                       : bytes ? g_bytes_get_data(bytes, NULL)
                               : NULL;
    return text && g_utf8_validate(text, -1, NULL) ? node_scalar(model->arena, text, (Location){file, 1, 1}) : NULL;
}

static const Node *read_file(const Scan *scan, const Node *name) {
    return name && name->text
               ? read_path(scan, archive_resolve(scan->catalogue->model->archive, name->where.file, name->text))
               : NULL;
}

/* The mentions from number `first` on were found in a part of a file, which begins at its byte `start`. */
static void move_to_file(Scan *scan, guint first, const Node *file, size_t start) {
    size_t counted = 0;
    uint32_t line = 1;
    for (guint i = first; i < scan->mentions->len; i++) {
        NameMention *mention = &g_array_index(scan->mentions, NameMention, i);
        mention->node = NULL;
        mention->offset += start;
        for (; counted < mention->offset; counted++)
            line += file->text[counted] == '\n';
        mention->where = (Location){file->where.file, line, 1};
    }
}

static bool is_port(const Node *step, const char *name) {
    for (const char *const *side = KEYS("inputs", "outputs"); *side; side++) {
        const Node *ports = node_get(step, *side);
        if (node_key(ports, name))
            return true;
        for (uint32_t i = 0; ports && ports->kind == NODE_LIST && i < ports->count; i++) {
            const char *text = ports->items[i]->text ? ports->items[i]->text : "";
            g_autofree char *path = g_strndup(text, strcspn(text, " ["));
            if (g_str_equal(strrchr(path, '.') ? strrchr(path, '.') + 1 : path, name))
                return true;
        }
    }
    return false;
}

/* Each path among the words of a cell or a table, but for the ports and the units in brackets or after numbers. */
static void scan_cells(Scan *scan, const Node *step, const Node *node) {
    const char *text = node->text;
    for (const char *at = text; *at;) {
        size_t length = words_name_length(at), whole = length;
        while (whole && at[whole] == '.' && words_name_length(at + whole + 1))
            whole += 1 + words_name_length(at + whole + 1);
        const char *before = at > text + 1 && at[-1] == ' ' ? at - 2 : at > text ? at - 1 : "";
        g_autofree char *name = g_strndup(at, length);
        bool is_unit = g_ascii_isdigit(*before) || *before == '[';
        if (whole > length || (length && !is_unit && !is_port(step, name) && !tree_child(scan->object, name))) {
            guint first = scan->mentions->len;
            if (scan_path(scan, node, (size_t)(at - text), scan->object,
                          at[whole] == '(' ? ENTRY_TABLE : ENTRY_RESOURCE))
                g_array_set_size(scan->mentions, first); /* an object's name alone is just a word */
        }
        at = whole ? at + whole : g_utf8_next_char(at);
    }
}

static char *table_key(const TreeObject *object, const Node *table) {
    return g_strdup_printf("%u %s:%u:%u", object->index, table->where.file, table->where.line, table->where.column);
}

void scan_list_tables(Scan *scan) {
    Model *model = scan->catalogue->model;
    scan->tables = arena_table(scan->draft->arena, g_str_hash, g_str_equal, g_free);
    for (guint id = 0; model->lowering && id < model->lowering->jobs->len; id++) {
        const ProcessDraft *job = job_at(model, id);
        for (const StepDraft *step = job->drafts; step && step < job->drafts + job->process->step_count; step++)
            if (step->executor && step->executor == node_get(step->spec, "decide"))
                g_hash_table_insert(scan->tables, table_key(job->object, step->executor),
                                    (void *)decision_text_recall(model, job->object, step));
    }
}

/* Where each line of the text begins, after any byte order mark. */
static GPtrArray *list_lines(const char *text) {
    GPtrArray *lines = g_ptr_array_new();
    for (const char *at = text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0); *at;) {
        g_ptr_array_add(lines, (char *)at);
        at += strcspn(at, "\r\n");
        at += g_str_has_prefix(at, "\r\n") ? 2 : *at != '\0';
    }
    return lines;
}

/* Where the cell's text stands in its file; NULL unless it stands there byte for byte. */
static const char *find_cell(const GPtrArray *lines, const Node *cell) {
    if (!lines || cell->where.line > lines->len)
        return NULL;
    const char *at = lines->pdata[cell->where.line - 1];
    for (uint32_t column = 1; *at && column < cell->where.column; column++)
        at = g_utf8_next_char(at);
    at += strspn(at, "#\" \t");
    return g_str_has_prefix(at, cell->text) ? at : NULL;
}

/* Only the cells that the load has read as inputs and outputs, so titles, comments and the rows' names stay. */
static void scan_rows(Scan *scan, const Node *step, const DecisionText *rows) {
    const Node *file = rows->sheet->form == SHEET_TEXT ? read_path(scan, rows->where.file) : NULL;
    g_autoptr(GPtrArray) lines = file ? list_lines(file->text) : NULL;
    for (size_t i = 0; i < (size_t)(rows->row_count + 1) * rows->column_count; i++) {
        const Node *cell = i < rows->column_count ? rows->headings[i] : rows->cells[i - rows->column_count];
        if (!scan_may_hold(scan, cell))
            continue;
        guint first = scan->mentions->len;
        scan_cells(scan, step, cell);
        const char *at = find_cell(lines, cell);
        for (; first < scan->mentions->len; first++) {
            NameMention *mention = &g_array_index(scan->mentions, NameMention, first);
            mention->node = NULL;
            if (at && file) {
                mention->offset += (size_t)(at - file->text);
                mention->where.column = 1;
            } else if (mention->holder) {
                mention->obstacle = "Situ rewrites a table only if it is plain text in UTF-8; change it by hand";
            }
        }
    }
}

/* If the load did not come to a table's file, any word in it may be a name. */
static void scan_decision(Scan *scan, const Node *step, const Node *table) {
    g_autofree char *key = table_key(scan->object, table);
    const DecisionText *rows = table->kind == NODE_LIST ? NULL : g_hash_table_lookup(scan->tables, key);
    const Node *file = rows ? NULL : read_file(scan, table->kind == NODE_MAP ? node_get(table, "file") : table);
    guint first = scan->mentions->len;
    if (rows)
        scan_rows(scan, step, rows);
    if (file && scan_may_hold(scan, file)) {
        scan_cells(scan, step, file);
        move_to_file(scan, first, file, 0);
    }
    for (uint32_t i = 0; table->kind == NODE_LIST && i < table->count; i++) {
        const Node *row = table->items[i];
        for (uint32_t k = 0; k < node_key_count(row); k++) {
            if (g_strv_contains(KEYS("rule", "about"), row->keys[k]->text))
                continue;
            if (scan_may_hold(scan, row->keys[k]))
                scan_cells(scan, step, row->keys[k]);
            if (scan_may_hold(scan, row->items[k]))
                scan_cells(scan, step, row->items[k]);
        }
    }
}

/* Notes each of the names that stands as a word in these bytes, after a mark that is not one of `unless`. */
static void note_obstacles(Scan *scan, const Node *node, size_t start, size_t end, const char *unless,
                           const char *why) {
    for (const char *at = node->text + start; at < node->text + end;) {
        size_t length = words_name_length(at);
        const char *name = scan_sought(scan, at, length);
        if (name && (at == node->text || !strchr(unless, at[-1])))
            scan_note(scan, node, (size_t)(at - node->text), name)->obstacle = why;
        at = length ? at + length : g_utf8_next_char(at);
    }
}

static void scan_rules(Scan *scan, const Node *name) {
    static const char calls[] =
        ";[^\\n]*"
        "|\\((?:value|during|moment)\\s+\"(?<formula>[^\"]*)\""
        "|\\((?:children|touching|within|nearest)\\s+\"?(?<path>[\\w.]+)"
        "|\\((?:value-of|distance|area|overlap|intersects|contains|buffer|wkt|neighbours|similar|sql-\\w+\\s+model)\\s"
        "(?=(?<unsure>(?:\"[^\"]*\"|[^()\"])*(?:\\([^()]*\\)(?:\"[^\"]*\"|[^()\"])*)*))";
    const Node *file = read_file(scan, name);
    if (!file || !scan_may_hold(scan, file))
        return;
    g_autoptr(GRegex) pattern = g_regex_new(calls, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    Arena *arena = scan->catalogue->model->arena;
    for (g_regex_match(pattern, file->text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        for (const char *const *group = KEYS("formula", "path", "unsure"); *group; group++) {
            int start = -1, end = -1;
            if (!g_match_info_fetch_named_pos(match, *group, &start, &end) || start < 0)
                continue;
            guint first = scan->mentions->len;
            const Node *part =
                node_scalar(arena, arena_text(arena, file->text + start, (size_t)(end - start)), file->where);
            if (**group == 'u')
                note_obstacles(scan, part, 0, strlen(part->text), "?", "only a run can tell what a rule means by it");
            else
                scan_formulas(scan, part);
            move_to_file(scan, first, file, (size_t)start);
        }
    }
}

/* A port that the step does not list is joined to the resource of its name. */
static void scan_module(Scan *scan, const Node *step, const Node *name) {
    const Node *file = read_file(scan, name);
    for (const char *const *sought = scan->names; scan_may_hold(scan, file) && *sought; sought++) {
        g_autofree char *quoted = g_strdup_printf("\"%s\"", *sought);
        const char *at = strstr(file->text, quoted);
        guint first = scan->mentions->len;
        if (!at || is_port(step, *sought))
            continue;
        scan_path(scan, file, (size_t)(at + 1 - file->text), scan->object, ENTRY_RESOURCE);
        move_to_file(scan, first, file, 0);
        g_array_index(scan->mentions, NameMention, first).obstacle =
            "it is a port of this module; list the port under the process's 'inputs' or 'outputs' first";
    }
}

void scan_executors(Scan *scan, const Node *step) {
    const Node *rules = node_get(step, "rules"), *table = node_get(step, "decide"), *sql = node_get(step, "sql");
    if (table)
        scan_decision(scan, step, table);
    for (uint32_t i = 0; rules && i < (rules->kind == NODE_LIST ? rules->count : 1); i++)
        scan_rules(scan, rules->kind == NODE_LIST ? rules->items[i] : rules);
    scan_module(scan, step, node_get(step, "module"));
    const Node *source = node_get(sql, "source"), *query = node_get(sql, "query");
    if (source && g_strcmp0(source->text, "model") == 0 && scan_may_hold(scan, query))
        note_obstacles(scan, query, 0, strlen(query->text), ":", "only a run can tell what a query means by it");
}
