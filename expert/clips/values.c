/* When two values match, and when one holds as a condition. CLIPS alone tells 2 from 2.0 and "wet" from wet, and takes
 * all but FALSE for true. Values keep their types; only the comparisons are ours. */
#include "expert/clips/inside.h"

#include <math.h>
#include <string.h>

#include <clips/factgen.h>
#include <clips/pattern.h>

/* A kind of expression that CLIPS does not use. What it hashes must be a primitive, and cannot be a call. */
enum { PRIMITIVE_PLAIN = MAXIMUM_PRIMITIVES - 1 };

/* The text "nil" stays apart from a query's NULL. */
static bool is_word(struct field field) {
    return field.type == SYMBOL || (field.type == STRING && !g_str_equal(ValueToString(field.value), "nil"));
}

/* NaN if no float has this very value. */
static double as_float(struct field field) {
    if (field.type != INTEGER)
        return field.type == FLOAT ? ValueToDouble(field.value) : NAN;
    double real = (double)ValueToLong(field.value);
    return real < 0x1p63 && (long long)real == ValueToLong(field.value) ? real : NAN;
}

bool engine_fields_match(struct field a, struct field b) {
    return a.value == b.value ? a.type == b.type || (is_word(a) && is_word(b)) : as_float(a) == as_float(b);
}

/* The one spelling of all the values that match this one. */
static struct field plain(void *clips, struct field field) {
    if (is_word(field))
        return (struct field){SYMBOL, field.value};
    double real = as_float(field);
    bool is_plain = isnan(real) || (field.type == FLOAT && real != 0);
    return is_plain ? field : (struct field){FLOAT, EnvAddDouble(clips, real + 0.0)};
}

/* A list, or one value as a list of one. */
static long count_fields(const DATA_OBJECT *value) { return value->type == MULTIFIELD ? GetpDOLength(value) : 1; }

static struct field field_at(const DATA_OBJECT *value, long index) {
    return value->type == MULTIFIELD ? *GetMFPtr(value->value, value->begin + index + 1)
                                     : (struct field){value->type, value->value};
}

static bool lies_at(const DATA_OBJECT *part, const DATA_OBJECT *list, long start) {
    if (start + count_fields(part) > count_fields(list))
        return false;
    for (long i = 0; i < count_fields(part); i++)
        if (!engine_fields_match(field_at(part, i), field_at(list, start + i)))
            return false;
    return true;
}

static bool same_value(const DATA_OBJECT *a, const DATA_OBJECT *b) {
    return (a->type == MULTIFIELD) == (b->type == MULTIFIELD) && count_fields(a) == count_fields(b) && lies_at(a, b, 0);
}

static struct expr *arguments_of(void *clips) { return EvaluationData(clips)->CurrentExpression->argList; }

static void give_field(DATA_OBJECT *result, struct field field) {
    result->type = field.type;
    result->value = field.value;
}

static intBool evaluate_plain(void *clips, void *value G_GNUC_UNUSED, DATA_OBJECT *result) {
    EvaluateExpression(clips, arguments_of(clips), result);
    give_field(result, plain(clips, (struct field){result->type, result->value}));
    return TRUE;
}

static intBool all_compare(void *clips, bool as_same) {
    struct expr *next = arguments_of(clips);
    DATA_OBJECT first, other;
    EvaluateExpression(clips, next, &first);
    while ((next = next->nextArg))
        if (EvaluateExpression(clips, next, &other) || same_value(&first, &other) != as_same)
            return FALSE;
    return TRUE;
}

static intBool call_eq(void *clips) { return all_compare(clips, true); }

static intBool call_neq(void *clips) { return all_compare(clips, false); }

/* After the subject come pairs of a value and its actions. The value of `default` is void. */
static void call_switch(void *clips, DATA_OBJECT *result) {
    struct expr *first = arguments_of(clips);
    DATA_OBJECT subject, value;
    give_field(result, (struct field){SYMBOL, EnvFalseSymbol(clips)});
    if (EvaluateExpression(clips, first, &subject))
        return;
    for (struct expr *next = first->nextArg; next; next = next->nextArg->nextArg) {
        if (next->type != RVOID && EvaluateExpression(clips, next, &value))
            return;
        if (next->type == RVOID || same_value(&subject, &value)) {
            EvaluateExpression(clips, next->nextArg, result);
            return;
        }
    }
}

static bool take_list(void *clips, int position, DATA_OBJECT *list) {
    const char *name = ValueToString(ExpressionFunctionCallName(EvaluationData(clips)->CurrentExpression));
    return EnvArgTypeCheck(clips, name, position, MULTIFIELD, list);
}

/* -1 if it is not there. */
static long find_part(const DATA_OBJECT *part, const DATA_OBJECT *list) {
    for (long start = 0; start < count_fields(list); start++)
        if (lies_at(part, list, start))
            return start;
    return -1;
}

static void give_list(void *clips, const struct field *fields, long count, DATA_OBJECT *result) {
    struct multifield *list = EnvCreateMultifield(clips, count);
    for (long i = 0; i < count; i++)
        *GetMFPtr(list, i + 1) = fields[i];
    *result = (DATA_OBJECT){.type = MULTIFIELD, .value = list, .end = count - 1};
}

static void call_member(void *clips, DATA_OBJECT *result) {
    DATA_OBJECT part, list;
    bool failed = EvaluateExpression(clips, arguments_of(clips), &part) || !take_list(clips, 2, &list);
    long start = failed ? -1 : find_part(&part, &list);
    if (start < 0) {
        give_field(result, (struct field){SYMBOL, EnvFalseSymbol(clips)});
        return;
    }
    struct field ends[] = {{INTEGER, EnvAddLong(clips, start + 1)},
                           {INTEGER, EnvAddLong(clips, start + count_fields(&part))}};
    if (count_fields(&part) == 1)
        give_field(result, ends[0]);
    else
        give_list(clips, ends, 2, result);
}

static intBool call_subsetp(void *clips) {
    DATA_OBJECT items, list, item = {0};
    if (!take_list(clips, 1, &items) || !take_list(clips, 2, &list))
        return FALSE;
    for (long i = 0; i < count_fields(&items); i++) {
        give_field(&item, field_at(&items, i));
        if (find_part(&item, &list) < 0)
            return FALSE;
    }
    return TRUE;
}

static void append_fields(GArray *fields, const DATA_OBJECT *value) {
    for (long i = 0; i < count_fields(value); i++)
        g_array_append_vals(fields, (struct field[]){field_at(value, i)}, 1);
}

/* The arguments are a list, with `replacing` a new value, and then the values to take out. */
static void take_out_members(void *clips, bool replacing, DATA_OBJECT *result) {
    DATA_OBJECT list;
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(DATA_OBJECT));
    g_autoptr(GArray) kept = g_array_new(false, false, sizeof(struct field));
    struct expr *next = arguments_of(clips)->nextArg;
    bool failed = !take_list(clips, 1, &list);
    for (DATA_OBJECT value; next && !(failed = failed || EvaluateExpression(clips, next, &value)); next = next->nextArg)
        g_array_append_val(values, value);
    for (long at = 0, length = 0; !failed && at < count_fields(&list); at += MAX(length, 1)) {
        length = 0;
        for (guint i = replacing; i < values->len && !length; i++)
            if (lies_at(&g_array_index(values, DATA_OBJECT, i), &list, at))
                length = count_fields(&g_array_index(values, DATA_OBJECT, i));
        if (!length)
            g_array_append_vals(kept, (struct field[]){field_at(&list, at)}, 1);
        else if (replacing)
            append_fields(kept, &g_array_index(values, DATA_OBJECT, 0));
    }
    give_list(clips, (struct field *)(void *)kept->data, kept->len, result);
}

static void call_delete_member(void *clips, DATA_OBJECT *result) { take_out_members(clips, false, result); }

static void call_replace_member(void *clips, DATA_OBJECT *result) { take_out_members(clips, true, result); }

/* Two dates compare as times, so that a date equals its midnight. A third argument limits the bytes compared. */
static long long call_str_compare(void *clips) {
    DATA_OBJECT a, b, most;
    bool is_limited = EnvRtnArgCount(clips) == 3;
    if (!EnvArgTypeCheck(clips, "str-compare", 1, SYMBOL_OR_STRING, &a) ||
        !EnvArgTypeCheck(clips, "str-compare", 2, SYMBOL_OR_STRING, &b) ||
        (is_limited && !EnvArgTypeCheck(clips, "str-compare", 3, INTEGER, &most)))
        return 0;
    const RuleAttempt *attempt = engine_of(clips)->attempt;
    Time zone = attempt ? attempt->wiring->zone : 0, first = 0, second = 0;
    if (!is_limited && time_parse(DOToString(a), zone, &first) && time_parse(DOToString(b), zone, &second))
        return (first > second) - (first < second);
    int order = is_limited ? strncmp(DOToString(a), DOToString(b), (size_t)DOToLong(most))
                           : strcmp(DOToString(a), DOToString(b));
    return (order > 0) - (order < 0);
}

static intBool call_holds(void *clips) {
    DATA_OBJECT value;
    if (EvaluateExpression(clips, arguments_of(clips), &value))
        return FALSE;
    switch (value.type) {
    case INTEGER:
        return DOToLong(value) != 0;
    case FLOAT:
        return DOToDouble(value) != 0;
    case MULTIFIELD:
        return count_fields(&value) > 0;
    case SYMBOL:
    case STRING:
        return g_ascii_strcasecmp(DOToString(value), "false") != 0 &&
               (value.type == STRING || !g_str_equal(DOToString(value), "nil"));
    default:
        return TRUE;
    }
}

/* CLIPS builds the tests of its network through the functions of a pattern parser. Those that fetch a field for
 * looking it up or for joining on it are made to fetch its plain spelling, so that look-ups stay hashed. */
static struct expr *new_call(void *clips, const char *name, struct expr *first, struct expr *second) {
    struct expr *call = GenConstant(clips, FCALL, FindFunction(clips, name));
    call->argList = first;
    first->nextArg = second;
    return call;
}

static struct expr *new_plain(void *clips, struct expr *fetch) {
    struct expr *primitive = GenConstant(clips, PRIMITIVE_PLAIN, NULL);
    primitive->argList = fetch;
    return primitive;
}

static struct expr *fetch_in_pattern(void *clips, struct lhsParseNode *field) {
    return new_plain(clips, FactGenGetfield(clips, field));
}

static struct expr *fetch_in_join(void *clips, struct lhsParseNode *field, int side) {
    return new_plain(clips, FactGenGetvar(clips, field, side));
}

/* CLIPS goes on to file the pattern under this literal, so that too is made plain. */
static struct expr *compare_with_literal(void *clips, struct lhsParseNode *field) {
    struct field literal = plain(clips, (struct field){field->type, field->value});
    field->type = literal.type;
    field->value = literal.value;
    return new_call(clips, field->negated ? "neq" : "eq", FactGenGetfield(clips, field),
                    GenConstant(clips, literal.type, literal.value));
}

static struct expr *compare_in_pattern(void *clips, struct lhsParseNode *field, struct lhsParseNode *earlier) {
    return new_call(clips, field->negated ? "neq" : "eq", FactGenGetfield(clips, field),
                    FactGenGetfield(clips, earlier));
}

static struct expr *compare_in_join(void *clips, struct lhsParseNode *field, struct lhsParseNode *earlier,
                                    int in_group) {
    return new_call(clips, field->negated ? "neq" : "eq", FactGenGetvar(clips, field, in_group ? NESTED_RHS : RHS),
                    FactGenGetvar(clips, earlier, LHS));
}

void engine_define_values(Engine *engine) {
    engine_replace(engine, "eq", 'b', (AnyFunction)call_eq);
    engine_replace(engine, "neq", 'b', (AnyFunction)call_neq);
    engine_replace(engine, "str-compare", 'g', (AnyFunction)call_str_compare);
    engine_replace(engine, "switch", 'u', (AnyFunction)call_switch);
    engine_replace(engine, "member$", 'u', (AnyFunction)call_member);
    engine_replace(engine, "member", 'u', (AnyFunction)call_member);
    engine_replace(engine, "subsetp", 'b', (AnyFunction)call_subsetp);
    engine_replace(engine, "delete-member$", 'm', (AnyFunction)call_delete_member);
    engine_replace(engine, "replace-member$", 'm', (AnyFunction)call_replace_member);
    EnvDefineFunction2(engine->clips, FUNCTION_HOLDS, 'b', call_holds, FUNCTION_HOLDS, "11");
    static struct entityRecord primitive = {
        .name = "plain", .type = PRIMITIVE_PLAIN, .evaluateFunction = evaluate_plain};
    InstallPrimitive(engine->clips, &primitive, PRIMITIVE_PLAIN);
    struct patternParser *facts = FindPatternParser(engine->clips, "facts");
    facts->genGetPNValueFunction = fetch_in_pattern;
    facts->genGetJNValueFunction = fetch_in_join;
    facts->genPNConstantFunction = compare_with_literal;
    facts->genComparePNValuesFunction = compare_in_pattern;
    facts->genCompareJNValuesFunction = compare_in_join;
}
