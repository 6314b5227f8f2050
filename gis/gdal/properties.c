/* The attributes of GeoJSON features, each from its feature's own text. GDAL would force a property into one type for
 * the whole layer, and make up an `id` where one is missing. */
#include <string.h>

#include "gis/gdal/json_text.h"
#include "gis/gdal/parts.h"

#define ID "id"

typedef struct {
    guint feature, column;
    const char *text;
} Cell;

struct Properties {
    LayerContent *content;
    GHashTable *column_by_name;
    GArray *cells;
    GPtrArray *ids; /* of each feature so far */
    bool has_ids, has_text_ids;
};

Properties *properties_new(LayerContent *content) {
    Properties *properties = g_new(Properties, 1);
    *properties = (Properties){.content = content,
                               .column_by_name = g_hash_table_new(g_str_hash, g_str_equal),
                               .cells = g_array_new(FALSE, FALSE, sizeof(Cell)),
                               .ids = g_ptr_array_new()};
    return properties;
}

void properties_free(Properties *properties) {
    g_hash_table_unref(properties->column_by_name);
    g_array_unref(properties->cells);
    g_ptr_array_unref(properties->ids);
    g_free(properties);
}

/* To g_free(). NULL if it is not UTF-8. */
static char *spell(JsonText value) {
    g_autofree char *text = json_text_unquote(value);
    if (!text || !g_utf8_validate(text, -1, NULL))
        return NULL;
    if (strchr("\"{[", *value.start))
        return g_steal_pointer(&text);
    if (g_ascii_strcasecmp(text, "null") == 0 || g_ascii_strcasecmp(text, "NaN") == 0)
        return g_strdup("");
    char digits[CELL_SIZE], *rest = NULL;
    double number = g_ascii_strtod(text, &rest);
    bool is_real = !*rest && strpbrk(text, ".eE");
    return is_real ? g_strdup(features_number_text(number, false, digits)) : g_steal_pointer(&text);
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

static bool add_members(Properties *properties, const char *object, const char *const *except) {
    for (JsonText key, value; json_text_next_member(&object, &key, &value);) {
        g_autofree char *name = spell(key);
        if (name && g_strv_contains(except, name))
            continue;
        g_autofree char *text = spell(value);
        if (!name || !text)
            return false;
        Cell cell = {properties->ids->len, column_of(properties, name),
                     *text ? g_string_chunk_insert(properties->content->texts, text) : ""};
        g_array_append_val(properties->cells, cell);
    }
    return true;
}

static bool is_named(JsonText key, const char *name) {
    return (size_t)(key.end - key.start) == strlen(name) + 2 &&
           g_ascii_strncasecmp(key.start + 1, name, strlen(name)) == 0;
}

bool properties_add(Properties *properties, const char *feature, char **why) {
    static const char *const own_members[] = {"type", "geometry", "bbox", "crs", "coordinates", "geometries", ID, NULL};
    JsonText id = {feature, feature}, members = {0};
    const char *at = feature;
    for (JsonText key, value; json_text_next_member(&at, &key, &value);) {
        id = is_named(key, ID) ? value : id;
        members = is_named(key, "properties") ? value : members;
    }
    g_autofree char *id_text = spell(id);
    /* Some programs leave out `properties`, and put the attributes beside the geometry. */
    bool good = members.start ? *members.start != '{' || add_members(properties, members.start, (const char *[]){NULL})
                              : add_members(properties, feature, own_members);
    if (!good || !id_text) {
        *why = g_strdup_printf("the text of feature %u is not UTF-8; save the file as UTF-8", properties->ids->len + 1);
        return false;
    }
    properties->has_ids |= *id_text != '\0';
    properties->has_text_ids |= *id.start == '"';
    g_ptr_array_add(properties->ids, *id_text ? g_string_chunk_insert(properties->content->texts, id_text) : "");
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

void properties_lay_out(Properties *properties) {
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
