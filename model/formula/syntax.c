#include "model/formula/syntax.h"

#include <math.h>

#include "base/words.h"
#include "model/formula/drafts.h"

enum { MOST_NESTING = 200, MOST_HEIGHT = 2000 };

typedef struct {
    Model *model;
    const Node *node;
    const char *at;
    int nesting;
} Parser;

static Location here(const Parser *parser) {
    return node_location_at(parser->node, (size_t)(parser->at - parser->node->text));
}

/* Text that is pasted from a document may hold no-break and thin spaces. */
static bool is_space(const char *at) {
    g_assert(at);
    return g_ascii_isspace(*at) || (*at & 0x80 && g_unichar_isspace(g_utf8_get_char_validated(at, -1)));
}

static const char *skip_spaces(const char *at) {
    while (is_space(at))
        at = g_utf8_next_char(at);
    return at;
}

static Syntax *unexpected(Parser *parser, const char *expected) {
    Diagnostics *diagnostics = parser->model->diagnostics;
    size_t name = words_name_length(parser->at);
    if (!*parser->at) {
        diagnostics_error(diagnostics, here(parser), "the formula ends where %s should follow", expected);
        return NULL;
    }
    diagnostics_error(diagnostics, here(parser), "expected %s, not '%.*s'", expected,
                      (int)(name ? name : (size_t)(g_utf8_next_char(parser->at) - parser->at)), parser->at);
    static const char *const habits[][2] = {{"&", "and"},         {"AND", "and"}, {"|", "or"},  {"OR", "or"},
                                            {"!", "not"},         {"=", "=="},    {"*", "^"},   {"%", "mod(a, b)"},
                                            {"?", "if(c, a, b)"}, {">", "!="},    {"(", "* ("}, {"[", "prev(x, n)"},
                                            {"−", "-"},           {"–", "-"},     {"×", "*"},   {"·", "*"},
                                            {"≤", "<="},          {"≥", ">="},    {"≠", "!="}};
    for (size_t i = 0; i < G_N_ELEMENTS(habits); i++)
        if (g_str_has_prefix(parser->at, habits[i][0]))
            diagnostics_hint(diagnostics, "did you mean '%s'?", habits[i][1]);
    if (*parser->at == '[' && parser->model->tree.dimensions)
        diagnostics_hint(diagnostics, "an element of an array is picked by its name, as in 'pile[fine]'");
    if (*parser->at == '"' || *parser->at == '\'')
        diagnostics_hint(diagnostics, "a category's word and a date stand without quotes");
    if (*parser->at == ',' && g_ascii_isdigit(parser->at[1]))
        diagnostics_hint(diagnostics, "in a model, numbers have a decimal point");
    if (strspn(parser->at + (*parser->at == '.'), "0123456789") == 3)
        diagnostics_hint(diagnostics, "in a model, nothing parts the thousands of a number");
    return NULL;
}

static bool is_keyword(const char *at, const char *word) {
    return words_name_length(at) == strlen(word) && g_str_has_prefix(at, word);
}

static bool accept(Parser *parser, const char *token) {
    parser->at = skip_spaces(parser->at);
    if (g_ascii_isalpha(*token) ? !is_keyword(parser->at, token) : !g_str_has_prefix(parser->at, token))
        return false;
    parser->at += strlen(token);
    return true;
}

/* What was read from `begin` on. */
static Syntax *make(Parser *parser, SyntaxKind kind, const char *begin, const Syntax *const *arguments, size_t count) {
    Arena *arena = parser->model->arena;
    const char *end = parser->at;
    while (end > begin && g_ascii_isspace(end[-1]))
        end--;
    Syntax *syntax = ARENA_NEW(arena, Syntax, 1);
    *syntax = (Syntax){kind, (uint32_t)(begin - parser->node->text), (uint32_t)(end - begin), .count = (uint32_t)count};
    syntax->arguments = count ? arena_copy(arena, arguments, count * sizeof(Syntax *)) : NULL;
    for (size_t i = 0; i < count; i++) {
        if (!arguments[i])
            return NULL;
        syntax->height = MAX(syntax->height, arguments[i]->height + 1);
    }
    if (syntax->height <= MOST_HEIGHT)
        return syntax;
    diagnostics_error(parser->model->diagnostics, here(parser), "a formula may chain %d operations at most",
                      MOST_HEIGHT);
    return NULL;
}

static void list_names(Parser *parser, Syntax *syntax) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const char *at = syntax->text; *at;) {
        size_t length = words_name_length(at);
        if (length)
            g_ptr_array_add(names, arena_text(parser->model->arena, at, length));
        at = length ? at + length : g_utf8_next_char(at);
    }
    syntax->name_count = names->len;
    syntax->names = names->len ? arena_copy(parser->model->arena, names->pdata, names->len * sizeof(char *)) : NULL;
}

/* A unit runs to a comma or a closing bracket; after a number, also to a space. */
static bool read_unit(Parser *parser, bool stop_at_space, const char **text, const Unit **unit) {
    const char *end = parser->at;
    for (int depth = 0; *end && *end != ',' && (*end != ')' || depth) && !(stop_at_space && is_space(end)); end++)
        depth += (*end == '(') - (*end == ')');
    *text = g_strchomp(arena_text(parser->model->arena, parser->at, (size_t)(end - parser->at)));
    if (!**text)
        return unexpected(parser, "a unit");
    g_autofree char *why = NULL;
    *unit = unit_parse(parser->model->units, *text, &why);
    if (!*unit) {
        Diagnostics *diagnostics = parser->model->diagnostics;
        diagnostics_error(diagnostics, here(parser), "%s", why);
        if (!stop_at_space)
            diagnostics_hint(diagnostics, "'as' comes last: to go on, write '(x as UNIT)'");
        else if (words_name_length(*text) < strlen(*text))
            diagnostics_hint(diagnostics,
                             "a unit runs to the next space: write operators with spaces, as in '2 m * depth'");
        else
            diagnostics_hint(diagnostics, "a name after a number is its unit; to multiply, write '*'");
    }
    parser->at = end;
    return *unit != NULL;
}

static bool begins_unit(const char *at, bool after_space) {
    if (is_keyword(at, "and") || is_keyword(at, "or") || is_keyword(at, "not") || is_keyword(at, "as"))
        return false;
    return words_name_length(at) || *at == '%' || (unsigned char)*at >= 0x80 ||
           (after_space && g_str_has_prefix(at, "1/"));
}

static const char *skip_digits(const char *at) { return at + strspn(at, "0123456789"); }

static Syntax *parse_number(Parser *parser) {
    const char *begin = parser->at, *end = skip_digits(begin), *text = NULL;
    end = *end == '.' ? skip_digits(end + 1) : end;
    if (g_ascii_tolower(*end) == 'e' && g_ascii_isdigit(end[1 + (end[1] == '+' || end[1] == '-')]))
        end = skip_digits(end + 2);
    g_autofree char *digits = g_strndup(begin, (size_t)(end - begin));
    double number = g_ascii_strtod(digits, NULL);
    if (!isfinite(number)) {
        diagnostics_error(parser->model->diagnostics, here(parser), "'%s' is too large for a number", digits);
        return NULL;
    }
    const Unit *unit = NULL;
    parser->at = skip_spaces(end);
    if (begins_unit(parser->at, parser->at > end) && !read_unit(parser, true, &text, &unit))
        return NULL;
    Syntax *syntax = make(parser, SYNTAX_NUMBER, begin, NULL, 0);
    syntax->number = number;
    syntax->text = text;
    syntax->unit = unit;
    if (text && words_name_length(text) < strlen(text))
        list_names(parser, syntax);
    return syntax;
}

/* Anything that begins like 2020-1-5, 5/1/2020 or 5.1.20 is a date or an error, and never arithmetic. */
static bool begins_date(const char *at) {
    const char *second = skip_digits(at) + 1;
    char mark = second[-1];
    const char *third = mark == '-' || mark == '/' || mark == '.' ? skip_digits(second) + 1 : second;
    if (third - second < 2 || third - second > 3 || third[-1] != mark || !g_ascii_isdigit(*third))
        return false;
    if (mark == '.')
        return true;
    const char *end = skip_digits(third);
    if (second - at <= 3)
        return end - third == 4 && *end != '.' && (g_str_has_prefix(third, "19") || *third == '2');
    return second - at > 4 &&
           (mark == '-' || (second - at == 5 && end - third <= 2 && (*second == '0' || *third == '0')));
}

static Syntax *parse_date(Parser *parser) {
    const char *begin = parser->at;
    Time time = 0;
    size_t length = time_scan(begin, parser->model->plan.zone, &time);
    if (!length || g_ascii_isalnum(begin[length])) {
        diagnostics_error(parser->model->diagnostics, here(parser), "'%.*s' " SYNTAX_NOT_A_DATE,
                          (int)strcspn(begin, " ,)"), begin);
        return NULL;
    }
    parser->at += length;
    Syntax *syntax = make(parser, SYNTAX_DATE, begin, NULL, 0);
    syntax->number = (double)time;
    return syntax;
}

static Syntax *parse_formula(Parser *parser);

static bool parse_arguments(Parser *parser, GPtrArray *arguments) {
    if (accept(parser, ")"))
        return true;
    do {
        Syntax *argument = parse_formula(parser);
        if (!argument)
            return false;
        g_ptr_array_add(arguments, argument);
    } while (accept(parser, ","));
    return accept(parser, ")") || unexpected(parser, "',' or ')'");
}

/* Reads `[fine, north]`, and gives it without spaces, to g_free(). NULL if no such list follows. */
static char *read_indices(Parser *parser) {
    const char *at = skip_spaces(parser->at);
    if (*at != '[')
        return NULL;
    g_autoptr(GString) indices = g_string_new(NULL);
    do {
        g_string_append_c(indices, *at);
        at = skip_spaces(at + 1);
        size_t length = words_name_length(at);
        if (!length)
            return NULL;
        g_string_append_len(indices, at, (gssize)length);
        at = skip_spaces(at + length);
    } while (*at == ',');
    if (*at != ']')
        return NULL;
    parser->at = at + 1;
    return g_strconcat(indices->str, "]", NULL);
}

static Syntax *parse_name(Parser *parser) {
    const char *begin = parser->at;
    parser->at += words_name_length(parser->at);
    while (*parser->at == '.' && words_name_length(parser->at + 1))
        parser->at += 1 + words_name_length(parser->at + 1);
    const char *text = arena_text(parser->model->arena, begin, (size_t)(parser->at - begin));
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    g_autofree char *indices = read_indices(parser);
    bool is_call = !indices && accept(parser, "(");
    if (is_call && !parse_arguments(parser, arguments))
        return NULL;
    Syntax *syntax = make(parser, is_call ? SYNTAX_CALL : SYNTAX_NAME, begin, (const Syntax *const *)arguments->pdata,
                          arguments->len);
    if (!syntax)
        return NULL;
    syntax->text = text;
    syntax->function = is_call ? function_find(parser->model->lowering->builtins, text) : NULL;
    list_names(parser, syntax);
    if (indices) {
        const char **last = &syntax->names[syntax->name_count - 1];
        *last = arena_printf(parser->model->arena, "%s%s", *last, indices);
        syntax->text = arena_printf(parser->model->arena, "%s%s", text, indices);
    }
    return syntax;
}

static Syntax *parse_primary(Parser *parser) {
    if (accept(parser, "(")) {
        Syntax *inner = parse_formula(parser);
        return !inner || accept(parser, ")") ? inner : unexpected(parser, "')'");
    }
    if (g_ascii_isdigit(parser->at[*parser->at == '.']))
        return begins_date(parser->at) ? parse_date(parser) : parse_number(parser);
    return words_name_length(parser->at) ? parse_name(parser) : unexpected(parser, "a number or a name");
}

enum { LEVEL_OR, LEVEL_AND, LEVEL_NOT, LEVEL_COMPARISON, LEVEL_SUM, LEVEL_PRODUCT, LEVEL_SIGN, LEVEL_POWER };

static const struct {
    const char *token;
    SyntaxKind kind;
    int level;
} operators[] = {
    {"or", SYNTAX_OR, LEVEL_OR},
    {"and", SYNTAX_AND, LEVEL_AND},
    {"<=", SYNTAX_AT_MOST, LEVEL_COMPARISON},
    {">=", SYNTAX_AT_LEAST, LEVEL_COMPARISON},
    {"<", SYNTAX_LESS, LEVEL_COMPARISON},
    {">", SYNTAX_GREATER, LEVEL_COMPARISON},
    {"==", SYNTAX_EQUAL, LEVEL_COMPARISON},
    {"!=", SYNTAX_UNEQUAL, LEVEL_COMPARISON},
    {"+", SYNTAX_ADD, LEVEL_SUM},
    {"-", SYNTAX_SUBTRACT, LEVEL_SUM},
    {"*", SYNTAX_MULTIPLY, LEVEL_PRODUCT},
    {"/", SYNTAX_DIVIDE, LEVEL_PRODUCT},
    {"^", SYNTAX_POWER, LEVEL_POWER},
};

static Syntax *parse_level(Parser *parser, int level);

static Syntax *parse_operand(Parser *parser, int level) {
    const char *begin = skip_spaces(parser->at);
    if (level <= LEVEL_NOT && accept(parser, "not"))
        return make(parser, SYNTAX_NOT, begin, (const Syntax *[]){parse_level(parser, LEVEL_NOT)}, 1);
    if (accept(parser, "+"))
        return parse_level(parser, LEVEL_SIGN);
    if (!accept(parser, "-"))
        return parse_primary(parser);
    Syntax *operand = parse_level(parser, LEVEL_SIGN);
    if (!operand || operand->kind != SYNTAX_NUMBER)
        return make(parser, SYNTAX_NEGATE, begin, (const Syntax *[]){operand}, 1);
    operand->number = 0 - operand->number;
    operand->length += operand->offset - (uint32_t)(begin - parser->node->text);
    operand->offset = (uint32_t)(begin - parser->node->text);
    return operand;
}

static int accept_operator(Parser *parser, int least_level) {
    for (int i = 0; i < (int)G_N_ELEMENTS(operators); i++)
        if (operators[i].level >= least_level && accept(parser, operators[i].token))
            return i;
    return -1;
}

static Syntax *parse_level(Parser *parser, int level) {
    if (parser->nesting++ > MOST_NESTING) {
        diagnostics_error(parser->model->diagnostics, here(parser), "a formula may nest %d deep at most", MOST_NESTING);
        return NULL;
    }
    const char *begin = skip_spaces(parser->at);
    Syntax *left = parse_operand(parser, level);
    for (int i = 0, last_level = -1; left && (i = accept_operator(parser, level)) >= 0;
         last_level = operators[i].level) {
        if (last_level == LEVEL_COMPARISON && operators[i].level == LEVEL_COMPARISON) {
            diagnostics_error(parser->model->diagnostics, here(parser),
                              "comparisons do not chain; write 'a < b and b < c'");
            return NULL;
        }
        const Syntax *right =
            parse_level(parser, operators[i].level == LEVEL_POWER ? LEVEL_SIGN : operators[i].level + 1);
        left = make(parser, operators[i].kind, begin, (const Syntax *[]){left, right}, 2);
        if (left)
            left->text = operators[i].token;
    }
    parser->nesting--;
    return left;
}

static Syntax *parse_formula(Parser *parser) {
    const char *begin = skip_spaces(parser->at), *text = NULL;
    const Unit *unit = NULL;
    Syntax *syntax = parse_level(parser, LEVEL_OR);
    if (!syntax || !accept(parser, "as"))
        return syntax;
    parser->at = skip_spaces(parser->at);
    if (!read_unit(parser, false, &text, &unit))
        return NULL;
    syntax = make(parser, SYNTAX_AS, begin, (const Syntax *[]){syntax}, 1);
    if (syntax) {
        syntax->text = text;
        syntax->unit = unit;
    }
    return syntax;
}

const Syntax *syntax_of(Model *model, const Node *node) {
    GHashTable *parsed = model->lowering->syntaxes;
    void *known = NULL;
    /* The copies for the elements of an array share their text. */
    const void *key = node->element && node->text ? (const void *)node->text : node;
    if (g_hash_table_lookup_extended(parsed, key, NULL, &known))
        return known;
    Syntax *syntax = NULL;
    if (node->kind == NODE_SCALAR) {
        Parser parser = {model, node, node->text, 0};
        syntax = parse_formula(&parser);
        parser.at = skip_spaces(parser.at);
        if (syntax && *parser.at)
            syntax = unexpected(&parser, "an operator");
    } else {
        node_expect(model->diagnostics, node, NODE_SCALAR, "a formula");
    }
    g_hash_table_insert(parsed, (void *)key, syntax);
    return syntax;
}

bool syntax_contains(const Syntax *syntax, bool (*test)(const Syntax *syntax)) {
    for (uint32_t i = 0; i < syntax->count; i++)
        if (syntax_contains(syntax->arguments[i], test))
            return true;
    return test(syntax);
}
