#include "gis/gdal/json_text.h"

#include <jansson.h>
#include <string.h>

#define BLANKS " \t\r\n"

static const char *end_of_string(const char *at) {
    for (at++; *at && *at != '"'; at++)
        at += *at == '\\' && at[1];
    return at + (*at == '"');
}

/* `at` itself, if no comment starts there. */
static const char *end_of_comment(const char *at) {
    if (strncmp(at, "//", 2) == 0)
        return strchrnul(at, '\n');
    const char *close = strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/") : NULL;
    return close ? close + 2 : at;
}

static const char *skip(const char *at, const char *marks) {
    for (const char *before = NULL; at != before; at = end_of_comment(at + strspn(at, marks)))
        before = at;
    return at;
}

static JsonText take_value(const char *start) {
    if (!strchr("\"{[", *start))
        return (JsonText){start, start + strcspn(start, ",}/" BLANKS)};
    const char *at = start;
    for (int depth = 0; *at && (at == start || depth > 0);) {
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        at = *at == '"' ? end_of_string(at) : MAX(end_of_comment(at), at + 1);
    }
    return (JsonText){start, at};
}

bool json_text_next_member(const char **at, JsonText *name, JsonText *value) {
    *name = take_value(skip(*at, "{," BLANKS));
    if (*name->start != '"')
        return false;
    *value = take_value(skip(name->end, ":" BLANKS));
    *at = value->end;
    return true;
}

char *json_text_unquote(JsonText value) {
    size_t length = (size_t)(value.end - value.start);
    if (*value.start != '"' || length < 2)
        return g_strndup(value.start, length);
    if (!memchr(value.start, '\\', length))
        return g_strndup(value.start + 1, length - 2);
    json_t *string = json_loadb(value.start, length, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    char *text = g_strdup(json_string_value(string));
    json_decref(string);
    return text;
}
