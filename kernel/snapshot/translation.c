/* Carrying a saved value over to a changed model, whose resource may have another unit or other words. */
#include <string.h>

#include "kernel/schedule/calendar.h"
#include "kernel/snapshot/records.h"
#include "kernel/stocks.h"

void restore_report(const Restore *restore, Carry carry, const char *what, const char *path, const char *detail) {
    if (restore->takeover && restore->takeover->report && restore_goes_on(restore))
        restore->takeover->report(restore->takeover->context, carry, what, path, detail);
}

static void translate_words(const TypeRecord *saved, Translation *translation) {
    const char *end = saved->words.bytes + saved->words.size;
    for (const char *word = saved->words.bytes; word < end; word += strlen(word) + 1)
        translation->word_count++;
    double *index = translation->words = memory_new(translation->word_count, sizeof(double));
    for (const char *word = saved->words.bytes; word < end; word += strlen(word) + 1, index++) {
        *index = NAN;
        for (uint32_t i = 0; i < translation->type->word_count && isnan(*index); i++)
            *index = strcmp(translation->type->words[i], word) == 0 ? (double)i : NAN;
    }
}

bool restore_translation(Restore *restore, const char *path, const TypeRecord *saved, const ValueType *type,
                         Translation *translation) {
    const Takeover *takeover = restore->takeover;
    *translation = (Translation){{1, 1, 0}, .type = type, .converted = strcmp(saved->unit.bytes, type->unit) != 0};
    if (saved->kind != type->kind) {
        run_fail(restore->run, "'%s' cannot be carried over: it holds another kind of value than it did", path);
    } else if (translation->converted && !(takeover && takeover->convert(takeover->context, saved->unit.bytes,
                                                                         type->unit, &translation->conversion))) {
        run_fail(restore->run, "'%s' cannot be carried over: '%s' does not convert to '%s'", path, saved->unit.bytes,
                 type->unit);
    } else if (type->kind == VALUE_CATEGORY) {
        translate_words(saved, translation);
    }
    return !restore->run->failure;
}

double translation_apply(const Translation *translation, double value) {
    if (!translation->words)
        return translation->converted ? conversion_apply(translation->conversion, value) : value;
    return value >= 0 && value < (double)translation->word_count ? translation->words[(size_t)value] : NAN;
}

double restore_translate(Restore *restore, const char *path, const Translation *translation, double value) {
    if (translation->type->kind == VALUE_DATE && fabs(value) > 4e18)
        restore->codec.damaged = true;
    double translated = translation_apply(translation, value);
    if (translation->words && isnan(translated) && !isnan(value))
        run_fail(restore->run, "'%s' cannot be carried over: it holds a word that its 'values' no longer list", path);
    return translated;
}
