/* The grammar of units: words with whole powers, joined by products, divisions and brackets, perhaps after a factor. */
#include "units/private.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_UNIT = 200, HIGHEST_POWER = 99 };

typedef struct {
    Units *units;
    const char *text, *at;
    int dividing; /* how many divisions the cursor stands under */
    char **why;
} Parser;

static bool parse_product(Parser *parser, Unit *unit);

static bool fail(Parser *parser, const char *cause) {
    *parser->why = g_strdup_printf("cannot read the unit '%s': %s", parser->text, cause);
    return false;
}

static bool take(Parser *parser, const char *token) {
    bool there = g_str_has_prefix(parser->at, token);
    parser->at += there ? strlen(token) : 0;
    return there;
}

static bool skip_blanks(Parser *parser) {
    const char *start = parser->at;
    while (g_unichar_isspace(g_utf8_get_char(parser->at)))
        parser->at = g_utf8_next_char(parser->at);
    return parser->at > start;
}

static bool is_letter(const char *at) {
    gunichar letter = g_utf8_get_char(at);
    return letter && (g_unichar_isalpha(letter) || g_utf8_strchr("_%‰°℃℉$€£¥₽", -1, letter));
}

/* Digits at its end are a power, but those inside belong to it, as in `cmH2O`. */
static size_t word_length(const char *start) {
    const char *end = start;
    for (const char *next = start; is_letter(next); next = end + strspn(end, "0123456789"))
        end = g_utf8_next_char(next);
    return (size_t)(end - start);
}

static int take_digit(Parser *parser, bool raised) {
    static const char *const superscripts[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    if (!raised)
        return g_ascii_isdigit(*parser->at) ? *parser->at++ - '0' : -1;
    for (int digit = 0; digit < 10; digit++)
        if (take(parser, superscripts[digit]))
            return digit;
    return -1;
}

/* Leaves the cursor and `*power` alone if no whole number follows. */
static bool take_whole(Parser *parser, bool raised, double *power) {
    const char *start = parser->at;
    bool negative = raised ? take(parser, "⁻") : take(parser, "-") || take(parser, "−");
    int digit = take_digit(parser, raised);
    if (digit < 0) {
        parser->at = start;
        return false;
    }
    for (*power = 0; digit >= 0; digit = take_digit(parser, raised))
        *power = *power * 10 + digit;
    *power = negative ? -*power : *power;
    return true;
}

/* `bare` allows the power to follow with no sign of its own, as in `m3`. */
static bool parse_power(Parser *parser, Unit *unit, bool bare) {
    double power = 1;
    bool marked = take(parser, "^") || take(parser, "**");
    bool found = take_whole(parser, true, &power) || ((marked || bare) && take_whole(parser, false, &power));
    if ((marked && !found) || (found && parser->at[0] == '.' && g_ascii_isdigit(parser->at[1])))
        return fail(parser, "a power must be a whole number");
    if (power == 0 || fabs(power) > HIGHEST_POWER)
        return fail(parser, "a power lies between -99 and 99, and is not 0");
    if (power != 1)
        *unit = unit_combine(unit_one(parser->units), unit, power);
    return true;
}

/* A word or a bracket, with its power. */
static bool parse_term(Parser *parser, Unit *unit) {
    if (take(parser, "(")) {
        if (!parse_product(parser, unit))
            return false;
        return take(parser, ")") ? parse_power(parser, unit, true) : fail(parser, "a bracket is not closed");
    }
    size_t length = word_length(parser->at);
    if (!length)
        return fail(parser, *parser->at ? "expected a name such as 'm' or 'kg'" : "it ends too soon");
    g_autofree char *word = g_strndup(parser->at, length);
    parser->at += length;
    return unit_look_up(parser->units, word, unit, parser->why) && parse_power(parser, unit, true);
}

static bool at_per(const Parser *parser) { return g_str_has_prefix(parser->at, "per "); }

/* A term, a number, or both, as in `L/100 km`. */
static bool parse_scaled_term(Parser *parser, Unit *unit) {
    if (!g_ascii_isdigit(parser->at[*parser->at == '.']))
        return parse_term(parser, unit);
    char *end = NULL;
    Unit factor = unit_of_number(strtold(parser->at, &end));
    parser->at = end;
    if (!parse_power(parser, &factor, false))
        return false;
    skip_blanks(parser);
    if (at_per(parser) || (!is_letter(parser->at) && *parser->at != '(')) {
        *unit = factor;
        return true;
    }
    Unit term;
    if (!parse_term(parser, &term))
        return false;
    /* Tenths of a degree are still a reading. */
    *unit = unit_combine(&factor, &term, 1);
    unit->zero = term.zero;
    unit->absolute = term.absolute;
    return true;
}

static bool measures_matter(const Unit *unit) {
    Unit mass = unit_of_dimension(DIMENSION_MASS, 1), amount = unit_of_dimension(DIMENSION_AMOUNT, 1);
    return unit_same_dimension(unit, &mass) || unit_same_dimension(unit, &amount);
}

/* Words side by side multiply, which is not what `mg N/L` or `deg K` means. */
static bool check_side_by_side(Parser *parser, const Unit *left) {
    const char *after = parser->at + word_length(parser->at);
    bool divides = (after[strspn(after, "^*")] == '-' && !is_letter(after + 1)) || g_str_has_prefix(after, "⁻") ||
                   g_str_has_prefix(after, "−");
    if (!parser->dividing && !divides && g_ascii_isupper(*parser->at) && measures_matter(left)) {
        g_autofree char *cause = g_strdup_printf("'%.*s' would be read as a unit, not as a substance: leave it out, as "
                                                 "in 'mg/L', and name it in 'about'; or write '*' for a product",
                                                 (int)(after - parser->at), parser->at);
        return fail(parser, cause);
    }
    const char *last = left->term_count > 0 ? left->terms[left->term_count - 1].word : "";
    if (!divides && g_strv_contains((const char *const[]){"deg", "degree", "degrees", "°", NULL}, last))
        return fail(parser, "a degree alone is an angle: write 'degC', 'degF' or 'K', and 'degC*d' for degree days");
    return true;
}

static bool take_product_sign(Parser *parser) {
    return take(parser, "*") || take(parser, "·") || take(parser, "⋅") || take(parser, "×") || take(parser, ".");
}

static bool parse_product(Parser *parser, Unit *unit) {
    skip_blanks(parser);
    *unit = unit_of_number(1);
    if (*parser->at != '/' && !at_per(parser) && !parse_scaled_term(parser, unit))
        return false;
    for (bool divided = false;;) {
        skip_blanks(parser);
        if (!*parser->at || *parser->at == ')')
            return true;
        bool divides = take(parser, "/") || take(parser, "per ");
        bool side_by_side = !divides && !take_product_sign(parser);
        if (side_by_side)
            take(parser, "-");
        skip_blanks(parser);
        if (side_by_side && !check_side_by_side(parser, unit))
            return false;
        Unit next;
        parser->dividing += divides;
        if (!(divides ? parse_scaled_term(parser, &next) : parse_term(parser, &next)))
            return false;
        parser->dividing -= divides;
        if (divided && !divides)
            return fail(parser, "a product after '/' can be read two ways: write 'a/(b*c)' or 'a*c/b'");
        divided |= divides;
        *unit = unit_combine(unit, &next, divides ? -1 : 1);
    }
}

bool unit_read(Units *units, const char *text, Unit *unit, char **why) {
    Parser parser = {units, text, text, 0, why};
    if (!parse_product(&parser, unit))
        return false;
    if (*parser.at)
        return fail(&parser, "a bracket is closed that was not opened");
    return (unit->scale > 1e-100L && unit->scale < 1e100L) || fail(&parser, "its size is 0 or out of range");
}

const Unit *unit_parse(Units *units, const char *text, char **why) {
    if (!*text || strcmp(text, "-") == 0)
        return unit_one(units);
    const Unit *known = g_hash_table_lookup(units->parsed, text);
    if (known)
        return known;
    if (strlen(text) > LONGEST_UNIT || !g_utf8_validate(text, -1, NULL)) {
        *why = g_strdup_printf("a unit is UTF-8 text of at most %d bytes", LONGEST_UNIT);
        return NULL;
    }
    Unit unit;
    if (!unit_read(units, text, &unit, why))
        return NULL;
    unit.name = arena_string(units->arena, text);
    unit.named_by_user = true;
    known = unit_intern(units, &unit);
    g_hash_table_insert(units->parsed, (char *)unit.name, (Unit *)known);
    return known;
}
