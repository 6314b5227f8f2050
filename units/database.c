/* The units of UDUNITS, in a table that tools/unit_table.c writes during the build. UDUNITS only names units: its own
 * parser would stack prefixes on any word, and so read `cfs` as a centifemtosecond. */
#include "units/private.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    char word[40];
    bool is_name; /* in lower case, and any case matches it; otherwise it is a symbol */
    int8_t powers[SI_DIMENSIONS];
    long double scale, zero; /* a scale of 0 if it is logarithmic or reversed */
} Entry;

/* In the order of compare_entries(). */
static const Entry ENTRIES[] = {
#include "embedded/unit_table.inc"
};

static int compare_entries(const void *a, const void *b) {
    const Entry *left = a, *right = b;
    int order = strncmp(left->word, right->word, sizeof left->word);
    return order ? order : left->is_name - right->is_name;
}

static const Entry *find_entry(const char *word, bool is_name) {
    Entry key = {.is_name = is_name};
    if (g_strlcpy(key.word, word, sizeof key.word) >= sizeof key.word)
        return NULL;
    for (char *letter = key.word; is_name && *letter; letter++)
        *letter = g_ascii_tolower(*letter);
    return bsearch(&key, ENTRIES, G_N_ELEMENTS(ENTRIES), sizeof key, compare_entries);
}

bool unit_database_find(const char *word, Unit *unit, char **why) {
    const Entry *entry = find_entry(word, false);
    if (!entry && !(entry = find_entry(word, true)))
        return false;
    if (entry->scale == 0) {
        *why =
            g_strdup_printf("'%s' is logarithmic or reversed, so it cannot be scaled: give the resource no unit", word);
        return false;
    }
    *unit = unit_of_number(1);
    unit->scale = entry->scale;
    unit->zero = entry->zero;
    for (int i = 0; i < SI_DIMENSIONS; i++)
        unit->powers[i] = entry->powers[i];
    unit->absolute = unit_is_temperature(unit);
    return true;
}
