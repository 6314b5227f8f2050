#include "tables/workbook.h"

#include "tables/zip.h"

#define LARGEST_PART ((size_t)1 << 30)
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
enum { MOST_NESTING = 64 };

static const char *without_prefix(const char *name) {
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

const char *element_attribute(XmlElement element, const char *key) {
    for (size_t i = 0; element.keys[i]; i++)
        if (strcmp(without_prefix(element.keys[i]), key) == 0)
            return element.values[i];
    return "";
}

typedef struct {
    PartReader reader;
    GString *text; /* of the cell or shared string at hand */
    int depth;
    bool in_text, in_phonetics, stopped;
} Reading;

static void on_start(GMarkupParseContext *parser G_GNUC_UNUSED, const char *name, const char **keys,
                     const char **values, void *context, GError **error) {
    Reading *reading = context;
    if (++reading->depth > MOST_NESTING)
        g_set_error(error, G_MARKUP_ERROR, G_MARKUP_ERROR_PARSE, "it is nested more than %d deep", MOST_NESTING);
    name = without_prefix(name);
    if (g_str_equal(name, "c") || g_str_equal(name, "si"))
        g_string_truncate(reading->text, 0);
    reading->in_phonetics |= g_str_equal(name, "rPh");
    reading->in_text = !reading->in_phonetics && (g_str_equal(name, "v") || g_str_equal(name, "t"));
    if (reading->reader.start)
        reading->reader.start(reading->reader.context, (XmlElement){name, keys, values});
}

static void on_end(GMarkupParseContext *parser G_GNUC_UNUSED, const char *name, void *context, GError **error) {
    Reading *reading = context;
    name = without_prefix(name);
    reading->depth--;
    reading->in_text = false;
    reading->in_phonetics &= !g_str_equal(name, "rPh");
    reading->stopped = reading->reader.end && !reading->reader.end(reading->reader.context, name, reading->text->str);
    if (reading->stopped)
        g_set_error_literal(error, G_MARKUP_ERROR, G_MARKUP_ERROR_PARSE, "stopped");
}

static void on_text(GMarkupParseContext *parser G_GNUC_UNUSED, const char *text, gsize length, void *context,
                    GError **error G_GNUC_UNUSED) {
    Reading *reading = context;
    if (reading->in_text)
        g_string_append_len(reading->text, text, (gssize)length);
}

bool workbook_read_part(const Workbook *book, const char *part, PartReader reader, char **why) {
    g_autoptr(GBytes) bytes = zip_read_member(book->zip, part, LARGEST_PART, why);
    if (!bytes) {
        if (!*why)
            *why = g_strdup_printf("it is not an xlsx workbook, or is damaged or encrypted: it has no '%s'", part);
        return false;
    }
    gsize size = 0;
    const char *xml = g_bytes_get_data(bytes, &size);
    size_t mark = size >= 3 && memcmp(xml, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    static const GMarkupParser parser = {.start_element = on_start, .end_element = on_end, .text = on_text};
    g_autoptr(GString) text = g_string_new(NULL);
    Reading reading = {.reader = reader, .text = text};
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, &reading, NULL);
    g_autoptr(GError) error = NULL;
    if (g_markup_parse_context_parse(context, xml + mark, (gssize)(size - mark), &error))
        g_markup_parse_context_end_parse(context, &error);
    if (error && !reading.stopped)
        *why = g_strdup_printf("its part '%s' is damaged: %.200s", part, error->message);
    return !*why;
}

typedef struct {
    Workbook *book;
    const char *wanted;
    GString *names;
    GHashTable *part_by_id;
    const char *strings_part, *styles_part;
} Contents;

static void note_sheet(void *context, XmlElement element) {
    Contents *contents = context;
    if (g_str_equal(element.name, "workbookPr")) {
        const char *flag = element_attribute(element, "date1904");
        contents->book->from_1904 = g_str_equal(flag, "1") || g_str_equal(flag, "true");
    }
    if (!g_str_equal(element.name, "sheet"))
        return;
    const char *name = element_attribute(element, "name"), *state = element_attribute(element, "state");
    g_string_append_printf(contents->names, "%s'%s'", contents->names->len ? ", " : "", name);
    g_autofree char *folded = g_utf8_casefold(name, -1);
    bool fits = contents->wanted ? g_str_equal(folded, contents->wanted) : !state[0] || g_str_equal(state, "visible");
    if (!fits)
        return;
    GStringChunk *texts = contents->book->texts;
    WorkbookSheet sheet = {.name = g_string_chunk_insert(texts, name),
                           .id = g_string_chunk_insert(texts, element_attribute(element, "id"))};
    g_array_append_val(contents->book->sheets, sheet);
}

static void note_part(void *context, XmlElement element) {
    Contents *contents = context;
    const char *type = element_attribute(element, "Type"), *target = element_attribute(element, "Target");
    g_autofree char *path = target[0] == '/' ? g_strdup(target + 1) : g_strconcat("xl/", target, NULL);
    const char *part = g_string_chunk_insert(contents->book->texts, path);
    g_hash_table_insert(contents->part_by_id, g_strdup(element_attribute(element, "Id")), (char *)part);
    if (g_str_has_suffix(type, "/sharedStrings"))
        contents->strings_part = part;
    else if (g_str_has_suffix(type, "/styles"))
        contents->styles_part = part;
}

static bool note_string(void *context, const char *name, const char *text) {
    Workbook *book = context;
    if (g_str_equal(name, "si"))
        g_ptr_array_add(book->strings, g_string_chunk_insert(book->texts, text));
    return true;
}

static ShownAs built_in_format(int64_t id) {
    if (id == 9 || id == 10)
        return SHOWN_AS_PERCENTAGE;
    if (id == 46)
        return SHOWN_AS_DURATION;
    if ((id >= 18 && id <= 21) || id == 45 || id == 47)
        return SHOWN_AS_TIME;
    bool is_date = (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
    return is_date ? SHOWN_AS_DATE : SHOWN_AS_NUMBER;
}

/* Letters count unless they are quoted, escaped or in brackets. `[h]` shows a duration. */
static ShownAs custom_format(const char *code) {
    g_autoptr(GString) letters = g_string_new(NULL);
    for (const char *at = code; at && *at; at = at ? at + 1 : NULL) {
        size_t elapsed = *at == '[' ? strspn(at + 1, "hHmMsS") : 0;
        if (elapsed && at[1 + elapsed] == ']')
            return SHOWN_AS_DURATION;
        if (*at == '"' || *at == '[')
            at = strchr(at + 1, *at == '"' ? '"' : ']');
        else if (strchr("\\_*", *at) && at[1])
            at++;
        else
            g_string_append_c(letters, g_ascii_tolower(*at));
    }
    if (strchr(letters->str, '%'))
        return SHOWN_AS_PERCENTAGE;
    if (strpbrk(letters->str, "hs") && !strpbrk(letters->str, "yd"))
        return SHOWN_AS_TIME;
    return strpbrk(letters->str, "ymd") ? SHOWN_AS_DATE : SHOWN_AS_NUMBER;
}

typedef struct {
    GArray *styles;
    GHashTable *custom; /* from a format's id to its ShownAs */
    bool in_formats, in_cell_styles;
} Styles;

static void note_style(void *context, XmlElement element) {
    Styles *styles = context;
    const char *id = element_attribute(element, "numFmtId");
    styles->in_formats |= g_str_equal(element.name, "numFmts");
    styles->in_cell_styles |= g_str_equal(element.name, "cellXfs");
    if (styles->in_formats && g_str_equal(element.name, "numFmt"))
        g_hash_table_insert(styles->custom, g_strdup(id),
                            GINT_TO_POINTER(custom_format(element_attribute(element, "formatCode"))));
    if (styles->in_cell_styles && g_str_equal(element.name, "xf")) {
        void *custom = NULL;
        ShownAs shown = g_hash_table_lookup_extended(styles->custom, id, NULL, &custom)
                            ? (ShownAs)GPOINTER_TO_INT(custom)
                            : built_in_format(g_ascii_strtoll(id, NULL, 10));
        g_array_append_val(styles->styles, shown);
    }
}

static bool leave_styles(void *context, const char *name, const char *text G_GNUC_UNUSED) {
    Styles *styles = context;
    styles->in_formats &= !g_str_equal(name, "numFmts");
    return !g_str_equal(name, "cellXfs");
}

static bool find_parts(Contents *contents, const char *sheet, char **why) {
    Workbook *book = contents->book;
    if (!workbook_read_part(book, "xl/workbook.xml", (PartReader){note_sheet, NULL, contents}, why))
        return false;
    if (book->sheets->len &&
        !workbook_read_part(book, "xl/_rels/workbook.xml.rels", (PartReader){note_part, NULL, contents}, why))
        return false;
    bool has_parts = book->sheets->len > 0;
    for (guint i = 0; i < book->sheets->len; i++) {
        WorkbookSheet *each = &g_array_index(book->sheets, WorkbookSheet, i);
        each->part = g_hash_table_lookup(contents->part_by_id, each->id);
        has_parts &= each->part != NULL;
    }
    if (!has_parts)
        *why = sheet && !book->sheets->len
                   ? g_strdup_printf("it has no sheet '%s', only %.1000s", sheet, contents->names->str)
                   : g_strdup("it has no sheet to read");
    return has_parts;
}

bool workbook_open(Workbook *book, GBytes *zip, const char *sheet, char **why) {
    *book = (Workbook){.zip = zip,
                       .texts = g_string_chunk_new(1 << 16),
                       .sheets = g_array_new(FALSE, FALSE, sizeof(WorkbookSheet)),
                       .strings = g_ptr_array_new(),
                       .styles = g_array_new(FALSE, FALSE, sizeof(ShownAs))};
    g_autofree char *wanted = sheet ? g_utf8_casefold(sheet, -1) : NULL;
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GHashTable) parts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Contents contents = {.book = book, .wanted = wanted, .names = names, .part_by_id = parts};
    if (!find_parts(&contents, sheet, why))
        return false;
    if (contents.strings_part &&
        !workbook_read_part(book, contents.strings_part, (PartReader){NULL, note_string, book}, why))
        return false;
    g_autoptr(GHashTable) custom = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Styles styles = {.styles = book->styles, .custom = custom};
    return !contents.styles_part ||
           workbook_read_part(book, contents.styles_part, (PartReader){note_style, leave_styles, &styles}, why);
}

void workbook_close(Workbook *book) {
    g_string_chunk_free(book->texts);
    g_array_unref(book->sheets);
    g_ptr_array_unref(book->strings);
    g_array_unref(book->styles);
}
