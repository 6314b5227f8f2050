#include "model/data/stated_unit.h"

#include <string.h>

#include "model/data/stated_spelling.h"

#define ENDING_MARKS "_ ./-"

enum { LONGEST_UNIT = 60 };

/* UDUNITS has these as units, but files mean something else by them. */
static const char NO_UNITS[] = "(?i)^(?:points?|pt|poles?|rods?|chains?|perch|pica|bags?|cups?|grades?|turns?|cycles?|"
                               "circles?|counts?|pi|sr|[ud]/s|in/out|[sy]/n|n/a|[\\d.,/ -]*)$";
/* A heading's brackets may as well hold a label, as in `Temp (min)`, `Nitrate (N)` or `Flow (well)`. So a lone word
 * that does not fit counts as a unit only if it is one of these. */
static const char USUAL_WORDS[] =
    "^(?:[kcmuµ]?m|[mMG]?[Ll]|[kmuµ]?g|[kMG]?(?:W|Wh|J)|[hkM]?Pa|m?bar|deg[CF]?|pp[mb]|[Kstdh]|ft|in|ha|mV|psi|cfs|mph|"
    "[NF][TN]U|(?i:feet|foot|inch(?:es)?|(?:kilo|centi|milli)?(?:met|lit)(?:re|er)s?|(?:tonne|acre|hectare|knot|mile|"
    "cumec|degree)s?|percent|celsius|fahrenheit|(?:hour|day|minute|second|year)s))$";
static const char SCALES[] = "(?i)^(?:ten|hundred)ths|[x×*] ?10+$|thousand|million|billion|тыс|млн|^1/10+\\D+$|"
                             "(?:^|[x×*'$€£] ?)(?:1,?)?(?:000)+s?\\b|10[\\^³⁶⁹]|\\b1e\\d";

typedef struct {
    Model *model;
    const char *wanted;
    bool in_heading;
} Search;

static bool matches(const Search *search, const char *pattern, const char *text) {
    return stated_spelling_matches(search->model, pattern, text);
}

static const Unit *parse(const Search *search, const char *text) {
    g_autofree char *why = NULL;
    return unit_parse(search->model->units, text, &why);
}

static bool is_like(const Search *search, const Unit *unit, const char *example) {
    return unit_same_dimension(unit, parse(search, example));
}

static StatedFit fit_of(const Search *search, const Unit *unit, const char *spelling) {
    static const char angles[] = "^(?:°|deg|degrees?|radians?)$";
    if (!search->wanted)
        return STATED_FITTING;
    Units *units = search->model->units;
    const Unit *wanted = parse(search, search->wanted);
    /* Both are plain numbers, but a slope in per cent is no multiple of its angle. */
    if (unit_same_dimension(unit, wanted))
        return *search->wanted && matches(search, angles, spelling) != matches(search, angles, search->wanted)
                   ? STATED_OTHER
                   : STATED_FITTING;
    /* Hours are an amount of `h/d`, but not of a plain number. */
    bool may_be_rate = !unit_same_dimension(wanted, unit_one(units)) || matches(search, "/ *[dhwmy]", search->wanted);
    return may_be_rate && unit_same_dimension(unit, unit_multiply(units, wanted, unit_microsecond(units)))
               ? STATED_AMOUNT
               : STATED_OTHER;
}

/* The text as a model would spell it. */
/* `AF` is of international feet and `acre_foot` of survey feet. A file that says either means the model's. */
static const char *with_models_acre_foot(const Search *search, const char *spelling) {
    if (!search->wanted || (!strstr(spelling, "acre_foot") && !strstr(spelling, "AF")))
        return spelling;
    bool is_survey = strstr(search->wanted, "acre_f") != NULL;
    if (!is_survey && !strstr(search->wanted, "AF"))
        return spelling;
    g_autoptr(GString) text = g_string_new(spelling);
    if (is_survey) {
        g_string_replace(text, "MAF", "(1e6 AF)", 0);
        g_string_replace(text, "TAF", "(1000 AF)", 0);
    }
    g_string_replace(text, is_survey ? "AF" : "acre_foot", is_survey ? "acre_foot" : "AF", 0);
    return arena_string(search->model->arena, text->str);
}

static StatedUnit read_exactly(const Search *search, const char *spelling) {
    spelling = with_models_acre_foot(search, spelling);
    const Unit *unit = *spelling ? parse(search, spelling) : NULL;
    if (!unit)
        return (StatedUnit){STATED_NOTHING};
    return (StatedUnit){fit_of(search, unit, spelling), NULL, arena_string(search->model->arena, spelling), unit};
}

static StatedUnit read_respelt(const Search *search, const char *text) {
    bool ambiguous = false;
    g_autofree char *spelling = stated_spelling(search->model, text, &ambiguous);
    StatedUnit stated = read_exactly(search, spelling);
    if (ambiguous && (stated_unit_is_usable(stated) || (stated.unit && text[1])))
        stated.fit = STATED_AMBIGUOUS;
    return stated;
}

/* `C` and `F` are degrees where a temperature is wanted. */
static StatedUnit read_bare_degrees(const Search *search, const char *text) {
    bool is_scale = search->wanted && *text && !text[1] && strchr("CFcf", *text);
    StatedUnit stated = read_exactly(search, !is_scale ? "" : g_ascii_toupper(*text) == 'C' ? "degC" : "degF");
    return stated.fit == STATED_FITTING ? stated : (StatedUnit){STATED_NOTHING};
}

static StatedUnit read_any_spelling(const Search *search, const char *text) {
    StatedUnit exact = read_exactly(search, text), respelt = read_respelt(search, text);
    if (respelt.fit == STATED_AMBIGUOUS || (search->wanted && stated_unit_is_usable(exact)))
        return respelt.fit == STATED_AMBIGUOUS ? respelt : exact;
    if (stated_unit_is_usable(respelt) || !search->wanted)
        return respelt;
    StatedUnit degrees = read_bare_degrees(search, text);
    if (degrees.unit)
        return degrees;
    g_autofree char *lower = g_ascii_strdown(text, -1);
    StatedUnit folded = read_respelt(search, lower);
    if (!stated_unit_is_usable(folded))
        return respelt;
    /* In `ML/D` the M may be mega or milli. */
    folded.fit = matches(search, "\\bM[LWJP]", text) ? STATED_AMBIGUOUS : folded.fit;
    return folded;
}

/* `10 m` and `24 h` are more often a height and a period than a unit, as `0.1 mm` and `1000 m` are. */
static StatedFit weigh_factor(const Search *search, StatedUnit stated) {
    double factor = g_ascii_strtod(stated.spelling, NULL);
    if (factor <= 0 || !matches(search, "^[\\d.]+ *\\pL+$", stated.spelling) ||
        !(is_like(search, stated.unit, "s") || is_like(search, stated.unit, "m")))
        return stated.fit;
    if (stated.fit != STATED_OTHER && (factor < 1 || factor >= 1000))
        return stated.fit;
    return stated.fit == STATED_FITTING && search->wanted && search->in_heading ? STATED_AMBIGUOUS : STATED_NOTHING;
}

static bool is_label(const Search *search, StatedUnit stated) {
    if (stated.fit == STATED_AMBIGUOUS || (stated.fit != STATED_OTHER && search->wanted))
        return false;
    return matches(search, search->in_heading ? "^\\pL+$" : "^[A-Z]$", stated.spelling) &&
           !matches(search, USUAL_WORDS, stated.spelling);
}

/* Such as `m3/Tag`. A resource with no unit needs none from its file. */
static bool has_form_of_unit(const Search *search, const char *text) {
    if (!search->wanted || !*search->wanted || !matches(search, "^[^\\s/]*\\pL[^\\s/]*/\\pL[^\\s/]*$", text))
        return false;
    g_auto(GStrv) sides = g_strsplit(text, "/", 2);
    return parse(search, sides[0]) || parse(search, sides[1]);
}

/* A usual unit that fits, among words that are none: `ft from top of casing`, `mean depth in cm`. After a number it is
 * a height or a period, as in `probe 5 cm deep`. */
static StatedUnit read_among_words(const Search *search, const char *text) {
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; search->wanted && words[1] && *word; word++) {
        bool is_usual = strchr(*word, '/') || matches(search, USUAL_WORDS, *word);
        if (!is_usual || matches(search, "^(?:in|[^m])$", *word) || matches(search, NO_UNITS, *word) ||
            (word > words && matches(search, "\\d$", word[-1])))
            continue;
        StatedUnit stated = read_respelt(search, *word);
        if (!stated_unit_is_usable(stated))
            continue;
        /* In `mean mm per day` it is only a part of the unit. */
        if (matches(search, "(?i)(?:^| )(?:per|/|sq\\.?|square|cu\\.?|cubic) |\\pL\\^?[-⁻][123¹²³]", text))
            stated.fit = STATED_AMBIGUOUS;
        return stated;
    }
    return (StatedUnit){STATED_NOTHING};
}

static StatedUnit read_piece(const Search *search, const char *text) {
    bool has_scale = matches(search, SCALES, text);
    if (strlen(text) > LONGEST_UNIT || (!has_scale && matches(search, NO_UNITS, text)))
        return (StatedUnit){STATED_NOTHING};
    StatedUnit stated = read_any_spelling(search, text);
    if (has_scale && !stated_unit_is_usable(stated))
        stated.fit = STATED_AMBIGUOUS;
    else if (stated.unit)
        stated.fit = is_label(search, stated) ? STATED_NOTHING : weigh_factor(search, stated);
    else if (has_form_of_unit(search, text))
        stated.fit = STATED_UNKNOWN;
    else
        stated = read_among_words(search, text);
    stated.written = arena_string(search->model->arena, text);
    return stated;
}

/* Full-width forms and spaces that do not break become ASCII. Free it with g_free(). */
static char *narrow(const char *text) {
    GString *plain = g_string_new("");
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        bool is_wide = letter >= 0xFF01 && letter <= 0xFF5E;
        g_string_append_unichar(plain, is_wide ? letter - 0xFF01 + '!' : g_unichar_isspace(letter) ? ' ' : letter);
    }
    return g_string_free(plain, FALSE);
}

/* The parts between brackets and commas. `kg/(m2 s)` and `(kg) per day` are one part each. */
static GPtrArray *split_pieces(const char *text) {
    GPtrArray *pieces = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) piece = g_string_new("");
    int open = 0;
    for (const char *at = text;; at++) {
        bool opens = *at == '(' && (open || (at > text && at[-1] == '/')), closes = *at == ')' && open;
        open += opens - closes;
        if (*at && (opens || closes || !strchr("()[]{},;", *at))) {
            g_string_append_c(piece, *at);
        } else if (!*at || !strchr(")]}", *at) || !g_str_has_prefix(at + 1, " per ")) {
            g_ptr_array_add(pieces, g_strstrip(g_strdup(piece->str)));
            g_string_truncate(piece, 0);
        }
        if (!*at)
            return pieces;
    }
}

static StatedUnit read_pieces(const Search *search, const GPtrArray *pieces, guint first) {
    StatedUnit best = {STATED_NOTHING};
    for (guint i = first; i < pieces->len; i++) {
        const char *text = pieces->pdata[i];
        StatedUnit stated = *text ? read_piece(search, text) : (StatedUnit){STATED_NOTHING};
        if (stated_unit_is_usable(stated) && stated.fit == best.fit && stated.unit != best.unit)
            stated = (StatedUnit){.fit = STATED_AMBIGUOUS,
                                  .written = arena_printf(search->model->arena, "%s, %s", best.written, text)};
        best = stated.fit > best.fit ? stated : best;
    }
    return best;
}

/* An ending is as often a label, so it counts only if it fits, spelt as in a model but for `_` in place of `/`. */
static StatedUnit read_ending(const Search *search, const char *text) {
    if (!search->wanted || !*text || g_ascii_isdigit(*text) || strlen(text) > LONGEST_UNIT ||
        matches(search, NO_UNITS, text) || matches(search, "[/*][ \\d]", text))
        return (StatedUnit){STATED_NOTHING};
    g_autoptr(GString) divided = g_string_new(text);
    g_string_replace(divided, "_per_", "/", 0);
    g_strdelimit(divided->str, "_.", '/');
    g_autofree char *spaced = g_strdelimit(g_strdup(text), "_", ' ');
    const char *const spellings[] = {text, divided->str, spaced};
    StatedUnit stated = {STATED_NOTHING};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings) && !stated_unit_is_usable(stated); i++)
        stated = read_exactly(search, spellings[i]);
    if (!stated_unit_is_usable(stated) && matches(search, "(?i)^(?:°|deg(?:rees)?) ?[CF]$", spaced))
        stated = read_respelt(search, spaced);
    if (!stated_unit_is_usable(stated)) {
        bool ambiguous = false;
        g_autofree char *spelling = stated_spelling(search->model, divided->str, &ambiguous);
        stated = ambiguous ? read_exactly(search, spelling) : read_bare_degrees(search, text);
        if (!stated_unit_is_usable(stated))
            return (StatedUnit){STATED_NOTHING};
        /* `temp_F` may be in Fahrenheit, or filled. */
        stated.fit = ambiguous || stated.unit != parse(search, search->wanted) ? STATED_AMBIGUOUS : stated.fit;
    }
    stated.written = arena_string(search->model->arena, text);
    return stated;
}

/* The longest. In `wind_10_m` and `moisture 10 cm` the length is a height or a depth. */
static StatedUnit find_ending(const Search *search, const char *name) {
    for (const char *mark = strpbrk(name, ENDING_MARKS); mark; mark = strpbrk(mark + 1, ENDING_MARKS)) {
        StatedUnit stated = read_ending(search, mark + 1);
        if (stated.fit == STATED_NOTHING)
            continue;
        g_autofree char *before = g_strndup(name, (size_t)(mark - name));
        if (matches(search, "(?i)[_ ](?:x?1?000|thousands?|millions?)$", before))
            return (StatedUnit){.fit = STATED_AMBIGUOUS, .written = arena_string(search->model->arena, name)};
        if (matches(search, "[_ ]\\d{1,3}$", before) && is_like(search, stated.unit, "m") &&
            stated.unit != parse(search, search->wanted))
            stated.fit = stated.fit == STATED_AMOUNT ? STATED_NOTHING : STATED_AMBIGUOUS;
        return stated;
    }
    return (StatedUnit){STATED_NOTHING};
}

/* Many objects and rows have the same text, so each is read once. */
static StatedUnit read_text(const Search *search, const char *text) {
    GHashTable *known = search->model->stated_units;
    g_autofree char *key = g_strjoin("\n", search->in_heading ? "heading" : "cell", text, search->wanted, NULL);
    const StatedUnit *found = g_hash_table_lookup(known, key);
    if (found)
        return *found;
    g_autofree char *plain = narrow(text);
    g_autoptr(GPtrArray) pieces = split_pieces(plain);
    StatedUnit stated = read_pieces(search, pieces, search->in_heading);
    if (search->in_heading && stated.fit == STATED_NOTHING)
        stated = find_ending(search, pieces->pdata[0]);
    g_hash_table_insert(known, g_steal_pointer(&key), arena_copy(search->model->arena, &stated, sizeof stated));
    return stated;
}

StatedUnit stated_unit_in_cell(Model *model, const char *cell, const char *wanted) {
    return *cell ? read_text(&(Search){model, wanted, false}, cell) : (StatedUnit){STATED_NOTHING};
}

StatedUnit stated_unit_in_heading(Model *model, const char *heading, const char *wanted) {
    return read_text(&(Search){model, wanted, true}, heading);
}

bool stated_unit_is_ending(Model *model, const char *text, const char *wanted) {
    return read_ending(&(Search){model, wanted, true}, text).fit != STATED_NOTHING;
}
