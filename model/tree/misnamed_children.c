/* A listed child whose name is a slip for that of a row or of an inherited child. It would be one more child, and
 * leave the one that was meant as it is. */
#include "base/words.h"
#include "model/tree/private.h"

#include <string.h>

/* Each stray is compared with at least so many names around its own in path order, and with more while the whole
 * search stays within the second number. */
enum { LEAST_NEIGHBOURS = 100, MOST_COMPARISONS = 20000000 };

static bool any_body(const Recipe *recipe, bool (*test)(const Node *body)) {
    for (uint32_t i = 0; i < recipe->own.count; i++)
        if (test(recipe->own.bodies[i]))
            return true;
    return false;
}

static bool has_type(const Node *body) { return node_get(body, "type"); }

/* The length without a closing number or single letter, as in `well_12` and `pond_c`. */
static size_t stem_length(const char *name) {
    size_t length = strlen(name);
    if (length > 2 && name[length - 2] == '_')
        return length - 2;
    if (length > 1 && g_ascii_isupper(name[length - 1]) && !g_ascii_isupper(name[length - 2]))
        return length - 1;
    while (length && (g_ascii_isdigit(name[length - 1]) || name[length - 1] == '_'))
        length--;
    return length;
}

static bool are_numbered_alike(const char *a, const char *b) {
    size_t length = stem_length(a);
    return length == stem_length(b) && strncmp(a, b, length) == 0;
}

/* A child that stands by itself may be the next of a series, and its name must be closer. */
static const char *nearest(const char *name, const char *const *names, size_t count, bool stands_alone) {
    for (int slips = 0; slips <= (stands_alone ? 1 : 2); slips++)
        for (size_t i = 0; i < count; i++)
            if (words_are_near(name, names[i], slips) && !(slips && stands_alone && are_numbered_alike(name, names[i])))
                return names[i];
    return NULL;
}

void tree_check_misnamed_children(Expansion *expansion, const GPtrArray *strays, const GPtrArray *names,
                                  bool are_rows) {
    size_t reach = MAX(LEAST_NEIGHBOURS, MOST_COMPARISONS / MAX(strays->len, 1) / 2), at = 0;
    for (guint i = 0; i < strays->len; i++) {
        const Recipe *stray = strays->pdata[i];
        const char *name = stray->name->text;
        while (at < names->len && path_compare(names->pdata[at], name) < 0)
            at++;
        size_t from = at - MIN(at, reach), to = MIN(names->len, at + reach);
        if (from == to || any_body(stray, node_as_written))
            continue;
        const char *meant =
            nearest(name, (const char *const *)names->pdata + from, to - from, !are_rows || any_body(stray, has_type));
        if (!meant)
            continue;
        diagnostics_error(expansion->diagnostics, stray->name->where,
                          "'%s' would be one more child, beside the %s '%s'", name, are_rows ? "row" : "inherited",
                          meant);
        diagnostics_hint(expansion->diagnostics, "write '%s', or give '%s' 'as_written: true'", meant, name);
    }
}
