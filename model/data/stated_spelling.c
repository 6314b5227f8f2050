#include "model/data/stated_spelling.h"

#define WORD(words) "(?<![\\pL_])(?:" words ")(?![\\pL_])"
#define DEGREES(scale) "(?i)(?:[°º˚] *|^[o*]|\\bdeg(?:rees?|\\.)?[ _]*)(?:" scale ")\\b"

typedef struct {
    const char *pattern, *replacement;
} Rewrite;

/* They apply in this order. */
static const Rewrite SPELLINGS[] = {
    {"(?i)^(?:in |en |units?[:=]) *", ""},
    {"Â(?=[°µ²³])", ""}, /* UTF-8 that was once read as Latin-1 */
    {DEGREES("C|С|celsius|centigrade"), "degC"},
    {DEGREES("F|fahrenheit"), "degF"},
    {DEGREES("K|kelvin"), "K"},
    {"(?i)\\b(?:ft|in|mi|yd|ac|lbs?|gal|sec|min|hr|[cmk]?m)\\K\\.(?=$|[ /])", ""},
    {"^\\d+\\K (?=000\\b)", ""},
    {"(?i)^(?:tenths?|1/10(?:th)?s?)(?: of)?(?: an?)? ", "0.1 "},
    {"(?i)^(?:hundredths?|1/100(?:th)?s?)(?: of)?(?: an?)? ", "0.01 "},
    {"(?i)^(?:thousandths?|1/1000(?:th)?s?)(?: of)?(?: an?)? ", "0.001 "},
    {"(?i)^(?:hundreds?)(?: of)?(?= |$)", "1e2"},
    /* A datum, a substance or a remark after the unit changes no scale. */
    {"(?i)(?<=\\S) +(?:as|of|at|above|below|over|dry|wet|sat\\w*|vol|w\\.?e|[ab]\\.?[gs]\\.?[ls]|a?msl|btoc|navd|ngvd|"
     "ahd|aod|nap|nh?n)(?!\\pL)(?:(?! per )[^/])*(?=$| per )",
     ""},
    {"^(?:m|ft)\\K(?i:a\\.?m?s\\.?l\\.?|aod|ahd|bg[ls])$", ""},
    {"^\\S+/\\S+\\K (?!per |thousand|million)\\pL{3}[\\pL ]*$", ""},
    {"(?<=[kmunµμ]g|\\bg|\\bt|mol)[ -]?[A-Z][A-Za-z0-9-]*(?=/| \\pL+-\\d)", ""},
    {"(?i)\\b(?:cubic|cu\\.?) +(\\pL+)", "\\g<1>3"},
    {"(?i)\\b(?:square|sq\\.?) +(\\pL+)", "\\g<1>2"},
    {"(?i)^(?:thousands?|тыс\\.?|[x×] ?1000|1000s|'000)(?: of)?(?= |$)", "1000"},
    {"(?i)^(?:millions?|mln\\.?|млн\\.?)(?: of)?(?= |$)", "1e6"},
    {"(?<=/)[ay]$", "yr"},
    {WORD("(?i)US[ .]?gal(?:lon)?s?"), "US_liquid_gallon"},
    {WORD("(?i)(?:UK|imp|imperial)[ .]?gal(?:lon)?s?"), "UK_liquid_gallon"},
    {WORD("(?i)metric tons?"), "t"},
    {WORD("(?i)ac-?ft|af"), "acre_foot"},
    {WORD("ac"), "acre"},
    {WORD("(?i)psi[ag]"), "psi"},
    {WORD("(?i)taf"), "(1000 acre_foot)"},
    {WORD("(?i)lps"), "L/s"},
    {WORD("(?i)lpm"), "L/min"},
    {WORD("(?i)cms"), "m3/s"},
    {"^m3([shd])$", "m3/\\1"},
    {"(?i)^([mu])gl$", "\\L\\1\\Eg/L"},
    {WORD("(?i)km?ph|kmh"), "km/h"},
    {WORD("(?i)pct"), "%"},
    {WORD("mb"), "mbar"},
    {"€", "EUR"},
    {"£", "GBP"},
    {"(?:US)?\\$", "USD"},
    {WORD("мм"), "mm"},
    {WORD("см"), "cm"},
    {WORD("дм"), "dm"},
    {WORD("км"), "km"},
    {WORD("м"), "m"},
    {WORD("га"), "ha"},
    {WORD("л"), "L"},
    {WORD("мкг"), "ug"},
    {WORD("мг"), "mg"},
    {WORD("кг"), "kg"},
    {WORD("г"), "g"},
    {WORD("т"), "t"},
    {WORD("с|сек"), "s"},
    {"(?<=/)мин", "min"},
    {WORD("ч|час"), "h"},
    {WORD("сут|сутки"), "d"},
    {WORD("мес"), "mo"},
    {WORD("год"), "yr"},
};

/* Each gives one of its meanings, which tells its dimension. */
static const Rewrite AMBIGUITIES[] = {
    {WORD("(?i)gp[mdh]|mgd"), "L/s"},
    {WORD("(?i)[mk]?gal(?:lon)?s?|mcm|bcm"), "L"},
    {WORD("(?i)tons?|oz|ounces?|kts?|mt"), "t"},
    {WORD("T"), "t"},
    {WORD("ppt"), "ppm"},
    {WORD("M[Mm]m?|Gm") "(?=\\^?[23²³])", "m"},
    {"^Mg(?=/[Ll]$)", "mg"},
};

static GRegex *compiled(Model *model, const char *pattern) {
    GHashTable *patterns = model->unit_patterns;
    GRegex *regex = g_hash_table_lookup(patterns, pattern);
    if (!regex) {
        regex = g_regex_new(pattern, 0, 0, NULL);
        g_hash_table_insert(patterns, (char *)pattern, regex);
    }
    return regex;
}

bool stated_spelling_matches(Model *model, const char *pattern, const char *text) {
    return g_regex_match(compiled(model, pattern), text, 0, NULL);
}

/* Whether any of them applied. */
static bool rewrite(Model *model, char **text, const Rewrite *rewrites, size_t count) {
    bool applied = false;
    for (size_t i = 0; i < count; i++) {
        GRegex *regex = compiled(model, rewrites[i].pattern);
        char *changed = g_regex_match(regex, *text, 0, NULL)
                            ? g_regex_replace(regex, *text, -1, 0, rewrites[i].replacement, 0, NULL)
                            : NULL;
        if (changed) {
            g_free(*text);
            *text = changed;
            applied = true;
        }
    }
    return applied;
}

char *stated_spelling(Model *model, const char *text, bool *ambiguous) {
    char *spelling = g_strdup(text);
    rewrite(model, &spelling, SPELLINGS, G_N_ELEMENTS(SPELLINGS));
    *ambiguous = rewrite(model, &spelling, AMBIGUITIES, G_N_ELEMENTS(AMBIGUITIES));
    return spelling;
}
