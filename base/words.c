#include "base/words.h"

#include <glib.h>
#include <string.h>

enum { LONGEST_WORD = 128, MOST_SLIPS = 3 };

size_t words_name_length(const char *text) {
    const char *end = text;
    while (*end) {
        gunichar letter = g_utf8_get_char_validated(end, -1);
        bool fits = letter == '_' || g_unichar_isalpha(letter) ||
                    (end > text && (g_unichar_isdigit(letter) || g_unichar_ismark(letter)));
        if (!fits)
            break;
        end = g_utf8_next_char(end);
    }
    return (size_t)(end - text);
}

bool words_is_name(const char *text) { return *text && !text[words_name_length(text)]; }

static bool matches_until(const char *pattern, const char *path, const char *end) {
    const char *after_star = NULL;
    const char *retry = NULL;
    while (path < end) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = path;
        } else if (*pattern == *path) {
            pattern++;
            path++;
        } else if (after_star) {
            pattern = after_star;
            path = ++retry;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

bool words_match(const char *pattern, const char *path) {
    const char *bracket = path + strcspn(path, "[");
    return matches_until(pattern, path, bracket) ||
           (*bracket && matches_until(pattern, path, bracket + strlen(bracket)));
}

typedef struct {
    gunichar letters[LONGEST_WORD];
    int length;
} Spelling;

/* In lower case. False for more than `longest` letters, or for bytes that are not UTF-8. */
static bool spell(const char *word, int longest, Spelling *spelling) {
    spelling->length = 0;
    for (; *word; word = g_utf8_next_char(word)) {
        gunichar letter = (guchar)*word < 0x80 ? (gunichar)g_ascii_tolower(*word)
                                               : g_unichar_tolower(g_utf8_get_char_validated(word, -1));
        if (spelling->length == longest || letter > 0x10FFFF)
            return false;
        spelling->letters[spelling->length++] = letter;
    }
    return true;
}

/* Whether at most `slips` letters dropped, added, changed or swapped turn the rest of `a` into the rest of `b`. */
static bool within_slips(const Spelling *a, int i, const Spelling *b, int j, int slips) {
    while (i < a->length && j < b->length && a->letters[i] == b->letters[j]) {
        i++;
        j++;
    }
    int left_a = a->length - i;
    int left_b = b->length - j;
    if (ABS(left_a - left_b) > slips)
        return false;
    if (!left_a || !left_b)
        return true;
    if (!slips)
        return false;
    bool swapped = left_a > 1 && left_b > 1 && a->letters[i] == b->letters[j + 1] && a->letters[i + 1] == b->letters[j];
    return (swapped && within_slips(a, i + 2, b, j + 2, slips - 1)) || within_slips(a, i + 1, b, j + 1, slips - 1) ||
           within_slips(a, i + 1, b, j, slips - 1) || within_slips(a, i, b, j + 1, slips - 1);
}

const char *words_nearest(const char *word, const char *const *candidates, size_t count) {
    Spelling typed;
    Spelling meant;
    if (!spell(word, LONGEST_WORD - MOST_SLIPS, &typed))
        return NULL;
    const char *nearest = NULL;
    int slips = MIN((typed.length + 1) / 3, MOST_SLIPS);
    for (size_t i = 0; i < count && slips >= 0; i++) {
        if (candidates[i] && strcmp(candidates[i], word) != 0 && words_alike(word, candidates[i]))
            return candidates[i];
        if (!candidates[i] || strcmp(candidates[i], word) == 0 || !spell(candidates[i], typed.length + slips, &meant))
            continue;
        for (; slips >= 0 && within_slips(&typed, 0, &meant, 0, slips); slips--)
            nearest = candidates[i];
    }
    return nearest;
}

static void drop_underscores(Spelling *spelling) {
    int kept = 0;
    for (int i = 0; i < spelling->length; i++)
        if (spelling->letters[i] != '_')
            spelling->letters[kept++] = spelling->letters[i];
    spelling->length = kept;
}

bool words_are_near(const char *word, const char *meant, int slips) {
    Spelling a;
    Spelling b;
    if (!spell(word, LONGEST_WORD, &a) || !spell(meant, LONGEST_WORD, &b))
        return false;
    drop_underscores(&a);
    drop_underscores(&b);
    return within_slips(&a, 0, &b, 0, MIN(slips, MAX(a.length, b.length) / 3)) || words_alike(word, meant);
}

/* Puts a space before each capital that follows a small letter. */
static char *part_at_capitals(const char *text) {
    GString *parted = g_string_new(NULL);
    for (gunichar before = 0; *text; before = g_utf8_get_char(text), text = g_utf8_next_char(text)) {
        if (g_unichar_islower(before) && g_unichar_isupper(g_utf8_get_char(text)))
            g_string_append_c(parted, ' ');
        g_string_append_unichar(parted, g_utf8_get_char(text));
    }
    return g_string_free(parted, FALSE);
}

char **words_split(const char *text) {
    g_autofree char *parted = part_at_capitals(text), *folded = words_fold(parted);
    GPtrArray *words = g_ptr_array_new();
    for (const char *at = folded; *at;) {
        const char *start = at;
        while (g_unichar_isalpha(g_utf8_get_char(at)))
            at = g_utf8_next_char(at);
        if (at > start)
            g_ptr_array_add(words, g_strndup(start, (size_t)(at - start)));
        else
            at = g_utf8_next_char(at);
    }
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, FALSE);
}

char *words_fold(const char *text) {
    if (g_str_is_ascii(text))
        return g_ascii_strdown(text, -1);
    g_autofree char *lower = g_utf8_casefold(text, -1);
    return g_utf8_normalize(lower, -1, G_NORMALIZE_NFC);
}

bool words_alike(const char *a, const char *b) {
    if (strcmp(a, b) == 0)
        return true;
    if (g_str_is_ascii(a) || g_str_is_ascii(b) || !g_utf8_validate(a, -1, NULL) || !g_utf8_validate(b, -1, NULL))
        return false;
    g_autofree char *first = g_utf8_normalize(a, -1, G_NORMALIZE_NFC),
                    *second = g_utf8_normalize(b, -1, G_NORMALIZE_NFC);
    return strcmp(first, second) == 0;
}
