#include "engine/explain/json_parts.h"

#include <math.h>

#include "base/secrets.h"

void explained_put_text(json_t *object, const char *key, const char *text) {
    if (!text)
        return;
    g_autofree char *harmless = secrets_strip(text);
    g_autofree char *valid = g_utf8_make_valid(harmless, -1);
    json_object_set_new(object, key, json_string(valid));
}

void explained_put_time(json_t *object, const char *key, Time time) {
    char text[TIME_TEXT_SIZE];
    if (time != TIME_NONE && time != TIME_NEVER)
        explained_put_text(object, key, time_format(time, text));
}

void explained_put_value(json_t *object, const ValueType *type, double value) {
    char text[VALUE_TEXT_SIZE];
    if (isnan(value))
        json_object_set_new(object, "value", json_null());
    else if (type->kind == VALUE_NUMBER)
        json_object_set_new(object, "value", json_real(value));
    else if (type->kind == VALUE_FLAG)
        json_object_set_new(object, "value", json_boolean(value != 0));
    else
        explained_put_text(object, "value", value_format(type, value, text));
    explained_put_text(object, "unit", type->unit);
}

void explained_append(json_t *object, const char *key, json_t *item) {
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    json_array_append_new(json_object_get(object, key), item);
}

void explained_put_place(json_t *object, Location where) {
    explained_put_text(object, "file", where.file);
    if (where.line)
        json_object_set_new(object, "line", json_integer(where.line));
}

void explained_put_lines(json_t *object, const char *key, const char *text) {
    g_autofree char *harmless = secrets_strip(text), *valid = g_utf8_make_valid(harmless, -1);
    g_auto(GStrv) lines = g_strsplit(valid, "\n", -1);
    json_object_set_new(object, key, json_array());
    for (char **line = lines; *line; line++)
        explained_append(object, key, json_string(*line));
}

void explained_put_firing(json_t *object, const TracedFiring *firing) {
    explained_put_lines(object, "concluded", firing->concluded);
    explained_put_lines(object, "bounds", firing->bounds);
    json_object_set_new(object, "effects", json_array());
    for (guint i = 0; i < firing->effects->len; i++) {
        const RuleEffect *effect = &g_array_index(firing->effects, RuleEffect, i);
        json_t *item = json_object();
        explained_put_text(item, "effect", rule_effect_name(effect->kind));
        explained_put_text(item, "resource", effect->path);
        explained_put_value(item, effect->type, effect->value);
        if (effect->override)
            explained_put_text(item, "override", effect->override);
        explained_append(object, "effects", item);
    }
}

void explained_put_unmet(json_t *object, const Unmet *unmet) {
    if (!*unmet->condition) {
        explained_put_text(object, "because", unmet->seen);
        return;
    }
    json_t *failed = json_object();
    explained_put_text(failed, "condition", unmet->condition);
    explained_put_place(failed, unmet->where);
    explained_put_lines(failed, "saw", unmet->seen);
    json_object_set_new(object, "failed", failed);
}

static int append_bytes(const char *bytes, size_t size, void *out) {
    g_string_append_len(out, bytes, (gssize)size);
    return 0;
}

char *explained_dump(json_t *object) {
    GString *out = g_string_new(NULL);
    json_dump_callback(object, append_bytes, out, JSON_INDENT(2));
    json_decref(object);
    return g_string_free(g_string_append_c(out, '\n'), false);
}
