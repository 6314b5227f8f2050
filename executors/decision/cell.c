#include "executors/decision/cell.h"

#include <string.h>

/* The longer spellings come first. */
static const struct {
    const char *sign;
    CellRelation relation;
} SIGNS[] = {{"<=", CELL_AT_MOST}, {"≤", CELL_AT_MOST}, {">=", CELL_AT_LEAST}, {"≥", CELL_AT_LEAST},
             {"==", CELL_VALUE},   {"=", CELL_VALUE},   {"<", CELL_BELOW},     {">", CELL_ABOVE}};

bool cell_is_blank(const char *text) { return g_strv_contains((const char *const[]){"", "-", "–", "—", NULL}, text); }

static char *trimmed(Arena *arena, const char *from, const char *to) {
    return g_strstrip(arena_text(arena, from, (size_t)(to - from)));
}

/* The first of this mark outside brackets, or the end of the text. */
static const char *find_mark(const char *text, const char *mark) {
    for (int depth = 0; *text && (depth || !g_str_has_prefix(text, mark)); text++)
        depth += (*text == '(' || *text == '[') - (depth && (*text == ')' || *text == ']'));
    return text;
}

static const char *item_end(const char *text, bool parts_digits) {
    const char *end = find_mark(text, ",");
    while (!parts_digits && *end && end > text && g_ascii_isdigit(end[-1]) && g_ascii_isdigit(end[1]))
        end = find_mark(end + 1, ",");
    return end;
}

static bool has_sign(const char *text) {
    for (size_t i = 0; text && i < G_N_ELEMENTS(SIGNS); i++)
        if (*find_mark(text, SIGNS[i].sign))
            return true;
    return false;
}

static const char *parse_item(Arena *arena, const char *text, CellItem *item) {
    size_t sign = 0;
    while (sign < G_N_ELEMENTS(SIGNS) && !g_str_has_prefix(text, SIGNS[sign].sign))
        sign++;
    bool is_signed = sign < G_N_ELEMENTS(SIGNS);
    text += is_signed ? strlen(SIGNS[sign].sign) : 0;
    const char *dots = find_mark(text, ".."), *end = text + strlen(text);
    *item = (CellItem){is_signed ? SIGNS[sign].relation : CELL_VALUE, trimmed(arena, text, dots), NULL};
    if (*dots && is_signed)
        return "it has both a comparison and '..'";
    if (*dots)
        *item = (CellItem){CELL_BETWEEN, item->first, trimmed(arena, dots + 2, end)};
    if (*dots && (!*item->first || !*item->second))
        return "'..' needs a bound on each side";
    if (*dots && (dots[2] == '.' || *find_mark(item->second, "..")))
        return "it has too many dots";
    if (has_sign(item->first) || has_sign(item->second))
        return "a comparison has one sign, at its start";
    return *item->first ? NULL : "a value is missing";
}

static size_t negation_length(const char *text) {
    if (g_ascii_strncasecmp(text, "not", 3) == 0 && (g_ascii_isspace(text[3]) || text[3] == '('))
        return 3;
    if (g_str_has_prefix(text, "≠"))
        return strlen("≠");
    return g_str_has_prefix(text, "!=") || g_str_has_prefix(text, "<>") ? 2 : 0;
}

/* `not (a, b)` is `not a, b`. */
static const char *without_brackets(Arena *arena, const char *text) {
    const char *close = *text == '(' ? find_mark(text + 1, ")") : "";
    return *close && !close[1] ? trimmed(arena, text + 1, close) : text;
}

const char *cell_parse(Arena *arena, const char *text, bool parts_digits, CellForm *form) {
    text = trimmed(arena, text, text + strlen(text));
    *form = (CellForm){.is_negated = true};
    if (cell_is_blank(text))
        return NULL;
    size_t negation = negation_length(text), most = 1;
    if (negation)
        text = without_brackets(arena, trimmed(arena, text + negation, text + strlen(text)));
    for (const char *at = text; *at; at++)
        most += *at == ',';
    CellItem *items = ARENA_NEW(arena, CellItem, most);
    *form = (CellForm){items, 0, negation > 0};
    for (const char *end = NULL; !end || *end; text = end + 1) {
        end = item_end(text, parts_digits);
        const char *item = trimmed(arena, text, end), *fault = parse_item(arena, item, &items[form->count++]);
        if (negation_length(item))
            return "'not' stands once, before the whole list";
        if (fault)
            return fault;
    }
    /* `> 2, < 5` would be read by some as "and", and by others as "or". */
    for (uint32_t i = 0; form->count > 1 && i < form->count; i++)
        if (items[i].relation != CELL_VALUE && items[i].relation != CELL_BETWEEN)
            return "a comparison cannot be part of a list";
    return NULL;
}
