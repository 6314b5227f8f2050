/* The attributes of GeoJSON features, each from its feature's own text. GDAL would force a property into one type for
 * the whole layer, and make up an `id` where one is missing. */
#include <jansson.h>
#include <string.h>

#include "gis/layer_content.h"

#define ID "id"

typedef struct {
    guint feature, column;
    const char *text;
} Cell;

typedef struct {
    LayerContent *content;
    GHashTable *column_by_name;
    GArray *cells;
    GPtrArray *ids; /* of each feature so far */
    bool has_ids, has_text_ids;
} Properties;

#define RINGS "\"coordinates\"\\s*:\\s*\\[\\K\\s*\\[[][\\d\\s,.eE+-]*(?=])"
#define STRING "\"(?:[^\"\\\\]++|\\\\.)*+\""
#define LITERAL "(?:true|false|null|-?(?:0|[1-9]\\d{0,17})(?:\\.\\d+)?(?:[eE][-+]?\\d\\d?)?)(?![\\w.+-])"
#define COMMENT "//[^\\n]*|/\\*.*?\\*/"
#define CLOSING_COMMA ",(?=\\s*[]}])"
#define WORD "([\\w.+-]+)"

static gboolean mend_token(const GMatchInfo *match, GString *json, G_GNUC_UNUSED void *context) {
    g_autofree char *word = g_match_info_fetch(match, 1);
    if (word && (g_ascii_strcasecmp(word, "NaN") == 0 || g_ascii_strcasecmp(word, "null") == 0))
        g_string_append(json, "null");
    else if (word && *word)
        g_string_append_printf(json, "\"%s\"", word);
    return FALSE;
}

/* GDAL takes more than JSON, and Jansson does not. So comments and closing commas go, NaN becomes null, and any other
 * word or number that Jansson might refuse becomes a string. The vertices go too, to save time. To g_free(). */
static char *as_strict_json(const char *text) {
    static const char pattern[] = RINGS "|(?:" STRING "|" LITERAL ")(*SKIP)(*FAIL)|" COMMENT "|" CLOSING_COMMA "|" WORD;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_OPTIMIZE, 0, NULL);
    return g_regex_replace_eval(regex, text, -1, 0, 0, mend_token, NULL, NULL);
}

/* It lives as long as the content. */
static const char *spell(Properties *properties, const json_t *value) {
    GStringChunk *texts = properties->content->texts;
    char digits[CELL_SIZE];
    if (!value || json_is_null(value))
        return "";
    if (json_is_string(value))
        return g_string_chunk_insert(texts, json_string_value(value));
    if (json_is_real(value))
        return g_string_chunk_insert(texts, features_number_text(json_real_value(value), false, digits));
    g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY);
    return g_string_chunk_insert(texts, text);
}

static guint column_of(Properties *properties, const char *name) {
    LayerContent *content = properties->content;
    void *column = NULL;
    if (!g_hash_table_lookup_extended(properties->column_by_name, name, NULL, &column)) {
        char *kept = g_string_chunk_insert(content->texts, name);
        column = GUINT_TO_POINTER(content->columns->len);
        g_ptr_array_add(content->columns, kept);
        g_hash_table_insert(properties->column_by_name, kept, column);
    }
    return GPOINTER_TO_UINT(column);
}

static void add_members(Properties *properties, json_t *object, const char *const *except) {
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value) {
        if (g_strv_contains(except, name))
            continue;
        Cell cell = {properties->ids->len, column_of(properties, name), spell(properties, value)};
        g_array_append_val(properties->cells, cell);
    }
}

/* GDAL takes these names in any letter case. */
static json_t *member_named(json_t *object, const char *wanted) {
    const char *name;
    json_t *value, *found = NULL;
    json_object_foreach(object, name, value) found = g_ascii_strcasecmp(name, wanted) == 0 ? value : found;
    return found;
}

static void add_feature(Properties *properties, json_t *feature) {
    static const char *const own_members[] = {"type", "geometry", "bbox", "crs", "coordinates", "geometries", ID, NULL};
    json_t *id = member_named(feature, ID), *members = member_named(feature, "properties");
    /* Some programs leave out `properties`, and put the attributes beside the geometry. */
    add_members(properties, members ? members : feature, members ? (const char *[]){NULL} : own_members);
    const char *id_text = spell(properties, id);
    properties->has_ids |= *id_text != '\0';
    properties->has_text_ids |= json_is_string(id);
    g_ptr_array_add(properties->ids, (char *)id_text);
}

typedef struct {
    const char *at, *end;
    json_error_t error;
} Cursor;

/* Moves past blanks and these marks. False at the end of an object or a list, or of the text. */
static bool comes_to_value(Cursor *cursor, const char *marks) {
    while (*cursor->at && (g_ascii_isspace(*cursor->at) || strchr(marks, *cursor->at)))
        cursor->at++;
    return !strchr("]}", *cursor->at);
}

static json_t *take_value(Cursor *cursor) {
    json_t *value = json_loadb(cursor->at, (size_t)(cursor->end - cursor->at),
                               JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &cursor->error);
    cursor->at += value ? cursor->error.position : 0;
    return value;
}

/* A collection's features are parsed one at a time, since all of them at once would take ten times the file's size.
 * Anything else is one feature. */
static bool add_features(Properties *properties, Cursor *cursor) {
    json_auto_t *top = json_object();
    bool is_collection = false;
    while (comes_to_value(cursor, "{,")) {
        json_auto_t *key = take_value(cursor);
        if (!json_is_string(key) || !comes_to_value(cursor, ":"))
            return false;
        if (*cursor->at != '[' || g_ascii_strcasecmp(json_string_value(key), "features") != 0) {
            if (json_object_set_new(top, json_string_value(key), take_value(cursor)) != 0)
                return false;
            continue;
        }
        is_collection = true;
        for (cursor->at++; comes_to_value(cursor, ",");) {
            json_auto_t *feature = take_value(cursor);
            if (!feature)
                return false;
            add_feature(properties, feature);
        }
        cursor->at += *cursor->at == ']';
    }
    if (!is_collection)
        add_feature(properties, top);
    return true;
}

/* Where the features are merely numbered, a property such as `id` or `ID` is the one that is meant. */
static bool needs_id_column(const Properties *properties) {
    const GPtrArray *columns = properties->content->columns;
    for (guint i = 0; !properties->has_text_ids && i < columns->len; i++)
        if (g_ascii_strcasecmp(columns->pdata[i], ID) == 0)
            return false;
    return properties->has_ids;
}

static void lay_out(Properties *properties) {
    bool with_ids = needs_id_column(properties);
    guint id_column = with_ids ? column_of(properties, ID) : 0, width = properties->content->columns->len;
    GPtrArray *cells = properties->content->cells;
    for (guint feature = 0; feature < properties->ids->len; feature++)
        for (guint column = 0; column < width; column++)
            g_ptr_array_add(cells, with_ids && column == id_column ? properties->ids->pdata[feature] : "");
    for (guint i = 0; i < properties->cells->len; i++) {
        Cell cell = g_array_index(properties->cells, Cell, i);
        cells->pdata[(size_t)cell.feature * width + cell.column] = (char *)cell.text;
    }
}

static bool read_features(Properties *properties, GBytes *file, char **why) {
    g_autofree char *json = as_strict_json(strchrnul(g_bytes_get_data(file, NULL), '{'));
    Cursor cursor = {json ? json : "", .end = json ? json + strlen(json) : NULL};
    guint read = properties->content->wkb_ends->len;
    if (!json || !add_features(properties, &cursor)) {
        g_autofree char *cause = g_utf8_make_valid(cursor.error.text, -1);
        bool is_encoding = json_error_code(&cursor.error) == json_error_invalid_utf8;
        *why = g_strdup_printf("the text of feature %u is not %s%s", properties->ids->len + 1,
                               is_encoding ? "UTF-8; save the file as UTF-8" : "JSON: ", is_encoding ? "" : cause);
        return false;
    }
    /* GDAL passes over a member of a collection that it does not take for a feature. */
    if (properties->ids->len != read) {
        *why = g_strdup_printf("only %u of its %u features can be read; each must be an object with "
                               "\"type\": \"Feature\"",
                               read, properties->ids->len);
        return false;
    }
    return features_have_room(properties->content, read, why);
}

bool properties_read(GBytes *file, LayerContent *content, char **why) {
    g_autoptr(GHashTable) column_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) cells = g_array_new(FALSE, FALSE, sizeof(Cell));
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    Properties properties = {content, column_by_name, cells, .ids = ids};
    if (!read_features(&properties, file, why))
        return false;
    lay_out(&properties);
    return true;
}
