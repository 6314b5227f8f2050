/* A match starts with what stands before the pattern's first star, and ends with what stands after its last. So the
 * paths are sorted from either end, and only the shorter of the two stretches is tried. */
#include "base/path_index.h"

#include <string.h>

#include "base/words.h"
#include "kernel/compare.h"

/* Sorting costs about as much as this many searches through all paths. */
enum { SEARCHES_BEFORE_SORTING = 16, CHUNK_BYTES = 4096 };

typedef struct {
    const char *text;
    uint32_t length, id;
} Path;

typedef struct {
    const Path *from, *to;
} Stretch;

struct PathIndex {
    GArray *by_start, *by_end; /* of Path; the second is NULL until both are sorted */
    GArray *found;
    GStringChunk *arrays; /* the paths of elements without their brackets; or NULL */
    size_t searches;
};

PathIndex *path_index_new(void) {
    PathIndex *index = g_new(PathIndex, 1);
    *index = (PathIndex){.by_start = g_array_sized_new(false, false, sizeof(Path), 1),
                         .found = g_array_new(false, false, sizeof(uint32_t))};
    return index;
}

void path_index_free(PathIndex *index) {
    g_array_unref(index->by_start);
    g_clear_pointer(&index->by_end, g_array_unref);
    g_array_unref(index->found);
    g_clear_pointer(&index->arrays, g_string_chunk_free);
    g_free(index);
}

void path_index_add(PathIndex *index, const char *path, uint32_t id) {
    g_array_append_vals(index->by_start, &(Path){path, (uint32_t)strlen(path), id}, 1);
    const char *bracket = strchr(path, '[');
    if (!bracket)
        return;
    if (!index->arrays)
        index->arrays = g_string_chunk_new(CHUNK_BYTES);
    path_index_add(index, g_string_chunk_insert_len(index->arrays, path, bracket - path), id);
}

/* Compares at most so many bytes. */
static int compare_from(bool end, const Path *a, const Path *b, uint32_t most) {
    uint32_t left = MIN(a->length, most), right = MIN(b->length, most);
    for (uint32_t i = 0; i < MIN(left, right); i++) {
        int order = end ? a->text[a->length - 1 - i] - b->text[b->length - 1 - i] : a->text[i] - b->text[i];
        if (order)
            return order;
    }
    return (left > right) - (left < right);
}

static int compare_starts(const void *a, const void *b) { return compare_from(false, a, b, UINT32_MAX); }
static int compare_ends(const void *a, const void *b) { return compare_from(true, a, b, UINT32_MAX); }

static Stretch whole(const GArray *paths) {
    const Path *first = (const Path *)(void *)paths->data;
    return (Stretch){first, first + paths->len};
}

/* The first path whose order against `part` is at least `order`. */
static const Path *bisect(Stretch stretch, bool end, Path part, int order) {
    while (stretch.from < stretch.to) {
        const Path *middle = stretch.from + (stretch.to - stretch.from) / 2;
        if (compare_from(end, middle, &part, part.length) < order)
            stretch.from = middle + 1;
        else
            stretch.to = middle;
    }
    return stretch.from;
}

static Stretch having(const GArray *sorted, bool end, const char *text) {
    Path part = {text, (uint32_t)strcspn(text, "*"), 0};
    return (Stretch){bisect(whole(sorted), end, part, 0), bisect(whole(sorted), end, part, 1)};
}

static Stretch candidates(PathIndex *index, const char *pattern) {
    if (index->searches++ < SEARCHES_BEFORE_SORTING)
        return whole(index->by_start);
    if (!index->by_end) {
        index->by_end = g_array_sized_new(false, false, sizeof(Path), index->by_start->len + 1);
        g_array_sort(g_array_append_vals(index->by_end, index->by_start->data, index->by_start->len), compare_ends);
        g_array_sort(index->by_start, compare_starts);
    }
    const char *last_star = strrchr(pattern, '*');
    Stretch starting = having(index->by_start, false, pattern);
    Stretch ending = having(index->by_end, true, last_star ? last_star + 1 : pattern);
    return starting.to - starting.from <= ending.to - ending.from ? starting : ending;
}

uint32_t path_index_find(PathIndex *index, const char *pattern, const uint32_t **ids) {
    g_array_set_size(index->found, 0);
    Stretch stretch = candidates(index, pattern);
    for (const Path *path = stretch.from; path < stretch.to; path++)
        if (words_match(pattern, path->text))
            g_array_append_val(index->found, path->id);
    if (index->by_end)
        g_array_sort(index->found, compare_ids);
    uint32_t *found = (uint32_t *)(void *)index->found->data, count = 0;
    for (guint i = 0; i < index->found->len; i++)
        if (!count || found[i] != found[count - 1])
            found[count++] = found[i];
    *ids = found;
    return count;
}
