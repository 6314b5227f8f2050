#include "engine/explain/reason.h"

#include "engine/explain/json_parts.h"

static void put_detail(json_t *object, const Detail *detail) {
    static const struct {
        const char *list, *name, *text;
    } keys[] = {[DETAIL_FORMULA] = {"formulas", "name", "text"},    [DETAIL_LOCAL] = {"locals", "name", "value"},
                [DETAIL_RULE] = {"rules", "name", "facts"},         [DETAIL_CALL] = {"calls", "call", "answer"},
                [DETAIL_DRAW] = {"draws", "distribution", "value"}, [DETAIL_PRINTED] = {"printed", "name", "text"}};
    json_t *item = json_object();
    explained_put_text(item, keys[detail->kind].name, detail->name);
    explained_put_text(item, keys[detail->kind].text, detail->text);
    if (detail->firing) {
        explained_put_place(item, detail->firing->where);
        explained_put_firing(item, detail->firing);
        json_object_set_new(item, "leads", json_boolean(detail->firing->leads));
    }
    explained_append(object, keys[detail->kind].list, item);
}

static json_t *describe(const Reason *reason) {
    json_t *object = json_object();
    explained_put_text(object, "resource", reason->path);
    explained_put_value(object, reason->type, reason->value);
    explained_put_text(object, "value", reason->wkt);
    explained_put_time(object, "time", reason->time);
    explained_put_time(object, "lapsed", reason->lapsed);
    explained_put_text(object, "origin", reason_source_name(reason->source));
    explained_put_text(object, "role", reason->role);
    explained_put_text(object, "text", reason->text);
    explained_put_text(object, "short", reason->shortfall);
    explained_put_place(object, reason->where);
    if (reason->run)
        json_object_set_new(object, "run", json_integer(reason->run));
    if (reason->source == SOURCE_GAIN || reason->source == SOURCE_GAINS)
        json_object_set_new(object, "seconds", json_real((double)reason->step.micros / TIME_SECOND));
    explained_put_text(object, "process", reason->process);
    explained_put_text(object, "step", reason->track_step);
    explained_put_text(object, "cause", reason->cause);
    explained_put_text(object, "because", reason->because);
    explained_put_text(object, "executor", reason->executor);
    explained_put_text(object, "source", reason->executor_origin);
    for (guint i = 0; i < reason->details->len; i++)
        put_detail(object, &g_array_index(reason->details, Detail, i));
    for (guint i = 0; reason->has_rules && i < reason->account.unmet->len; i++) {
        const Unmet *unmet = &g_array_index(reason->account.unmet, Unmet, i);
        json_t *item = json_object();
        explained_put_text(item, "name", unmet->rule);
        explained_put_unmet(item, unmet);
        explained_append(object, "not_fired", item);
    }
    if (reason->repeated || reason->cut)
        json_object_set_new(object, reason->repeated ? "repeated" : "cut", json_true());
    json_object_set_new(object, "inputs", json_array());
    for (guint i = 0; i < reason->inputs->len; i++)
        explained_append(object, "inputs", describe(reason->inputs->pdata[i]));
    return object;
}

char *reason_json(const Reason *reason, Time asked) {
    json_t *object = describe(reason);
    explained_put_time(object, "asked", asked);
    explained_put_text(object, "failure", reason->failure);
    return explained_dump(object);
}
