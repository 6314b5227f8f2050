/* Passwords in rule files and C. A comment can lose one and mean the same, and a string cannot. */
#include "base/secrets.h"

#include <string.h>

typedef enum { PIECE_CODE, PIECE_COMMENT, PIECE_STRING } PieceKind;

/* Its marks lie before `inside` and from `inside_end` to `end`. */
typedef struct {
    PieceKind kind;
    const char *inside, *inside_end, *end;
} Piece;

static Piece quoted_piece(const char *at, const char *end, bool spans_lines) {
    const char *close = at + 1;
    while (close < end && *close != *at && (spans_lines || *close != '\n'))
        close += *close == '\\' && close + 1 < end ? 2 : 1;
    return (Piece){PIECE_STRING, at + 1, close, MIN(close + 1, end)};
}

static Piece comment_piece(const char *inside, const char *end, const char *closer) {
    const char *close = memmem(inside, (size_t)(end - inside), closer, strlen(closer));
    return (Piece){PIECE_COMMENT, inside, close ? close : end, close ? close + strlen(closer) : end};
}

static Piece next_piece(const char *at, const char *end, SecretsLanguage language) {
    if (*at == '"' || (language == SECRETS_IN_C && *at == '\''))
        return quoted_piece(at, end, language == SECRETS_IN_RULES);
    if (language == SECRETS_IN_RULES && *at == ';')
        return comment_piece(at + 1, end, "\n");
    if (language == SECRETS_IN_C && at[0] == '/' && at + 1 < end && (at[1] == '/' || at[1] == '*'))
        return comment_piece(at + 2, end, at[1] == '/' ? "\n" : "*/");
    return (Piece){PIECE_CODE, at, at + 1, at + 1};
}

static char *describe_password(const char *text, const char *at) {
    size_t line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return g_strdup_printf("the text in quotes on its line %zu holds a password, which must not go into the store; %s",
                           line, SECRETS_ADVICE);
}

GBytes *secrets_strip_code(GBytes *code, SecretsLanguage language, char **why) {
    size_t size = 0;
    const char *text = g_bytes_get_data(code, &size);
    if (!size)
        return g_bytes_ref(code);
    const char *end = text + size, *copied = text;
    g_autoptr(GString) kept = g_string_sized_new(size);
    for (Piece piece = {.end = text}; piece.end < end;) {
        piece = next_piece(piece.end, end, language);
        if (piece.kind == PIECE_CODE)
            continue;
        g_autofree char *inside = g_strndup(piece.inside, (size_t)(piece.inside_end - piece.inside));
        g_autofree char *stripped = secrets_strip(inside);
        if (g_str_equal(inside, stripped))
            continue;
        if (piece.kind == PIECE_STRING) {
            if (why)
                *why = describe_password(text, piece.inside);
            return NULL;
        }
        g_string_append(g_string_append_len(kept, copied, piece.inside - copied), stripped);
        copied = piece.inside + strlen(inside);
    }
    g_string_append_len(kept, copied, end - copied);
    return g_string_free_to_bytes(g_steal_pointer(&kept));
}
