#include "workbench/cli/ranking_table.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/excerpt.h"
#include "engine/study/rank.h"
#include "workbench/cli/csv_writer.h"

void study_print_csv(const Study *study, FILE *out) {
    static const ValueType number = {VALUE_NUMBER, .unit = ""};
    g_autofree uint32_t *order = rank_order(study);
    uint32_t count = study->criterion_count;
    Csv csv = csv_start(out);
    for (const char *const *name = (const char *[]){"rank", "situation", "score", "acceptable", NULL}; *name; name++)
        csv_put_text(&csv, *name, ',');
    for (uint32_t i = 0; i < count; i++)
        csv_put_text(&csv, study->situations->criteria[i].name, i + 1 < count ? ',' : '\n');
    for (uint32_t place = 0; place < study->situation_count; place++) {
        const StudySituation *situation = &study->situations[order[place]];
        csv_put_value(&csv, &number, situation->rank, ',');
        csv_put_text(&csv, situation->name, ',');
        if (isnan(situation->score))
            csv_put_text(&csv, "", ',');
        else
            csv_put_value(&csv, &number, situation->score, ',');
        csv_put_text(&csv, situation->acceptable ? "true" : situation->is_unsure ? "unsure" : "false", ',');
        for (uint32_t i = 0; i < count; i++) {
            if (situation->unfinished)
                csv_put_text(&csv, "", i + 1 < count ? ',' : '\n');
            else
                csv_put_value(&csv, &number, situation->criteria[i].value, i + 1 < count ? ',' : '\n');
        }
    }
    csv_finish(&csv);
}

/* Is filled a column at a time: the headings, then a cell for each situation in the order of the ranking. */
typedef struct {
    const Study *study;
    const uint32_t *order;
    Arena *arena;
    GString **lines;
    size_t line_count;
} Sheet;

enum { HEAD_NAME, HEAD_UNIT, HEAD_NOMINAL, HEAD_TOLERANCE, HEAD_LIMIT, HEAD_PER, HEAD_OVER, HEAD_COUNT };

/* Gives a cell, or NULL for an empty one. */
typedef const char *(*Speller)(const Sheet *sheet, const StudySituation *situation, uint32_t criterion);

static void add_column(Sheet *sheet, const char *const head[HEAD_COUNT], Speller spell, uint32_t criterion) {
    const char **cells = ARENA_NEW(sheet->arena, const char *, sheet->line_count);
    glong width = 0;
    bool is_needed = false;
    for (size_t i = 0; i < sheet->line_count; i++) {
        cells[i] =
            i < HEAD_COUNT ? head[i] : spell(sheet, &sheet->study->situations[sheet->order[i - HEAD_COUNT]], criterion);
        is_needed |= i > HEAD_NAME && cells[i];
        width = MAX(width, cells[i] ? g_utf8_strlen(cells[i], -1) : 0);
    }
    for (size_t i = 0; is_needed && i < sheet->line_count; i++) {
        const char *cell = cells[i] ? cells[i] : "";
        g_string_append_printf(sheet->lines[i], "%s%*s", cell, (int)(width + 2 - g_utf8_strlen(cell, -1)), "");
    }
}

static const char *spell_number(Arena *arena, double number) {
    return arena_printf(arena, fabs(number) >= 1e3 && fabs(number) < 1e12 ? "%.0f" : "%.4g", number + 0.0);
}

static const char *spell_rank(const Sheet *sheet, const StudySituation *situation, G_GNUC_UNUSED uint32_t criterion) {
    return arena_printf(sheet->arena, "%4" PRIu32, situation->rank);
}

static const char *spell_name(G_GNUC_UNUSED const Sheet *sheet, const StudySituation *situation,
                              G_GNUC_UNUSED uint32_t criterion) {
    return *situation->name ? situation->name : "(the model)";
}

static const char *spell_score(const Sheet *sheet, const StudySituation *situation, G_GNUC_UNUSED uint32_t criterion) {
    if (isnan(situation->score))
        return situation->unfinished ? "none" : NULL;
    return spell_number(sheet->arena, situation->score);
}

/* Rounding never makes "always" or "never" of "nearly". */
static const char *spell_share(Arena *arena, double share) {
    double percent = round(100 * share);
    const char *mark = percent == 0 && share > 0 ? "<1" : percent == 100 && share < 1 ? ">99" : NULL;
    return mark ? arena_printf(arena, "%s%%", mark) : arena_printf(arena, "%.0f%%", percent);
}

static const char *spell_first(const Sheet *sheet, const StudySituation *situation, G_GNUC_UNUSED uint32_t criterion) {
    if (isnan(situation->first_share) || sheet->study->situation_count == 1)
        return NULL;
    return arena_printf(sheet->arena, "%5s", spell_share(sheet->arena, situation->first_share));
}

static const char *spell_value(const Sheet *sheet, const StudySituation *situation, uint32_t index) {
    const StudyCriterion *criterion = &situation->criteria[index];
    if (situation->unfinished)
        return NULL;
    const char *value = spell_number(sheet->arena, criterion->value);
    if (criterion->deviation == 0 || isnan(criterion->deviation))
        return value;
    return arena_printf(sheet->arena, fabs(criterion->deviation) >= 10 ? "%s (%+.0f)" : "%s (%+.2g)", value,
                        criterion->deviation);
}

static bool has_interval(const StudySituation *situation, uint32_t index) {
    return !situation->unfinished && situation->criteria[index].low < situation->criteria[index].high;
}

/* With as many digits as tell its ends apart. */
static const char *spell_interval(const Sheet *sheet, const StudySituation *situation, uint32_t index) {
    if (!has_interval(situation, index))
        return NULL;
    const StudyCriterion *criterion = &situation->criteria[index];
    const char *low = spell_number(sheet->arena, criterion->low), *high = spell_number(sheet->arena, criterion->high);
    for (int digits = 5; digits <= 17 && strcmp(low, high) == 0; digits++) {
        low = arena_printf(sheet->arena, "%.*g", digits, criterion->low);
        high = arena_printf(sheet->arena, "%.*g", digits, criterion->high);
    }
    return arena_printf(sheet->arena, "%s to %s", isinf(criterion->low) ? "?" : low,
                        isinf(criterion->high) ? "?" : high);
}

static const char *spell_worst(G_GNUC_UNUSED const Sheet *sheet, const StudySituation *situation,
                               G_GNUC_UNUSED uint32_t criterion) {
    return situation->worst == NO_ID ? NULL : situation->criteria[situation->worst].name;
}

/* The criteria whose limits are passed, or with `unsure` those that may be. */
static const char *spell_limits(const Sheet *sheet, const StudySituation *situation, uint32_t unsure) {
    const char *names = NULL;
    for (uint32_t i = 0; !situation->unfinished && i < sheet->study->criterion_count; i++)
        if (unsure ? situation->criteria[i].is_unsure : situation->criteria[i].passes_limit)
            names = names ? arena_printf(sheet->arena, "%s, %s", names, situation->criteria[i].name)
                          : situation->criteria[i].name;
    return names;
}

static const char *spell_match(const Sheet *sheet, const StudySituation *situation, G_GNUC_UNUSED uint32_t criterion) {
    if (situation->matched_by == NO_ID)
        return NULL;
    return arena_printf(sheet->arena, "rank %" PRIu32, sheet->study->situations[situation->matched_by].rank);
}

/* One of a criterion's own numbers, which lies at `offset`. */
static const char *spell_setting(const Sheet *sheet, uint32_t index, size_t offset) {
    const char *text = NULL;
    for (uint32_t i = 0; i < sheet->study->situation_count; i++) {
        double number = *(const double *)((const char *)&sheet->study->situations[i].criteria[index] + offset);
        if (isnan(number))
            return NULL;
        const char *own = arena_printf(sheet->arena, "%.10g", number);
        if (text && strcmp(text, own) != 0)
            return "varies";
        text = own;
    }
    return text;
}

static const char *spell_over(Arena *arena, double percentile) {
    if (isnan(percentile))
        return "mean";
    return percentile == 0 ? "min" : percentile == 100 ? "max" : arena_printf(arena, "p%g", percentile);
}

static void add_criterion(Sheet *sheet, uint32_t index, const char *labels[HEAD_COUNT], bool only_label) {
    const StudyCriterion *criterion = &sheet->study->situations->criteria[index];
    const char *side = criterion->better < 0 ? "<= " : criterion->better > 0 ? ">= " : "";
    const char *nominal = spell_setting(sheet, index, offsetof(StudyCriterion, nominal));
    const char *head[HEAD_COUNT] = {
        criterion->name,
        *criterion->unit ? criterion->unit : NULL,
        nominal ? arena_printf(sheet->arena, "%s%s", side, nominal) : NULL,
        spell_setting(sheet, index, offsetof(StudyCriterion, tolerance)),
        spell_setting(sheet, index, offsetof(StudyCriterion, limit)),
        criterion->per
            ? arena_printf(sheet->arena, "%s, %s", criterion->per, spell_over(sheet->arena, criterion->across))
            : NULL,
        sheet->study->replicates > 1 ? spell_over(sheet->arena, criterion->percentile) : NULL};
    static const char *const names[HEAD_COUNT] = {"situation", "unit", "nominal", "tolerance", "limit", "per", "over"};
    for (int i = HEAD_UNIT; i < HEAD_COUNT; i++)
        labels[i] = head[i] ? arena_printf(sheet->arena, "  %s", names[i]) : labels[i];
    if (only_label)
        return;
    add_column(sheet, head, spell_value, index);
    add_column(sheet, (const char *[HEAD_COUNT]){"95 %"}, spell_interval, index);
}

static void print_columns(Sheet *sheet, FILE *out) {
    const char *labels[HEAD_COUNT] = {"situation"};
    for (uint32_t i = 0; i < sheet->study->criterion_count; i++)
        add_criterion(sheet, i, labels, true);
    add_column(sheet, (const char *[HEAD_COUNT]){"rank"}, spell_rank, 0);
    add_column(sheet, labels, spell_name, 0);
    add_column(sheet, (const char *[HEAD_COUNT]){"score"}, spell_score, 0);
    add_column(sheet, (const char *[HEAD_COUNT]){"first"}, spell_first, 0);
    for (uint32_t i = 0; i < sheet->study->criterion_count; i++)
        add_criterion(sheet, i, labels, false);
    add_column(sheet, (const char *[HEAD_COUNT]){"hurts most"}, spell_worst, 0);
    add_column(sheet, (const char *[HEAD_COUNT]){"limit passed"}, spell_limits, false);
    add_column(sheet, (const char *[HEAD_COUNT]){"unsure"}, spell_limits, true);
    add_column(sheet, (const char *[HEAD_COUNT]){"matched by"}, spell_match, 0);
    for (size_t i = 0; i < sheet->line_count; i++)
        if (*g_strchomp(sheet->lines[i]->str))
            fprintf(out, "%s\n", sheet->lines[i]->str);
}

static void print_verdict(const Sheet *sheet, FILE *out) {
    const Study *study = sheet->study;
    const StudySituation *best = &study->situations[sheet->order[0]];
    const StudySituation *next = study->situation_count > 1 ? &study->situations[sheet->order[1]] : NULL;
    if (!best->acceptable)
        fputs(best->is_unsure ? "No situation is surely acceptable. More replicates may settle it.\n"
                              : "No situation is acceptable.\n",
              out);
    if (!next || best->unfinished)
        return;
    if (rank_is_tie(study, best, next))
        fprintf(out, "The first place is a tie: equal %s are listed by name.\n",
                isnan(best->score) ? "situations" : "scores");
    else if (best->first_share < STUDY_CLEAR_SHARE)
        fprintf(out, "The first place is not clear: %s ranks first in only %s of the resamplings.\n", best->name,
                spell_share(sheet->arena, best->first_share));
}

static void print_score_note(const Study *study, FILE *out) {
    uint32_t sole = rank_sole_criterion(study);
    bool has_score = false;
    for (uint32_t i = 0; i < study->criterion_count; i++)
        has_score |= !isnan(study->situations->criteria[i].nominal);
    if (has_score)
        fputs("score: the root mean square of the deviations, which are in brackets and count tolerances; lower is "
              "better\n",
              out);
    else if (study->situation_count > 1 && sole != NO_ID)
        fprintf(out, "rank: by the limits, and then by '%s'\n", study->situations->criteria[sole].name);
    else if (study->situation_count > 1)
        fputs("rank: by the limits alone; to weigh the criteria, give each a 'nominal' and a 'tolerance'\n", out);
}

static void print_interval_notes(const Study *study, FILE *out) {
    bool has_any = false, is_open = false, is_unsure = false;
    for (const StudySituation *each = study->situations; each < study->situations + study->situation_count; each++) {
        for (uint32_t i = 0; i < study->criterion_count; i++) {
            if (!has_interval(each, i))
                continue;
            has_any = true;
            is_open |= isinf(each->criteria[i].low) || isinf(each->criteria[i].high);
            is_unsure |= each->criteria[i].is_unsure;
        }
    }
    if (has_any)
        fprintf(out, "95 %%: the confidence interval of the figure to its left%s\n",
                is_open ? "; '?' is an end that needs more replicates" : "");
    if (is_unsure)
        fputs("unsure: the limit lies inside the interval, so it may be kept or passed\n", out);
}

static void print_notes(const Sheet *sheet, FILE *out) {
    const Study *study = sheet->study;
    bool has_match = false;
    fputc('\n', out);
    print_verdict(sheet, out);
    for (uint32_t place = 0; place < study->situation_count; place++) {
        const StudySituation *situation = &study->situations[sheet->order[place]];
        has_match |= situation->matched_by != NO_ID;
        if (!situation->unfinished)
            continue;
        g_autoptr(GString) cause = g_string_new(NULL);
        g_autofree char *first_line = g_strndup(situation->cause, strcspn(situation->cause, "\n"));
        excerpt_append_text(cause, first_line);
        fprintf(out, "Rank %" PRIu32 " has no score, since %" PRIu32 " of its %" PRIu32 " runs gave no result: %s\n",
                situation->rank, situation->unfinished, study->replicates, cause->str);
    }
    print_score_note(study, out);
    print_interval_notes(study, out);
    if (study->replicates > 1 && study->situation_count > 1)
        fprintf(out, "first: how often it ranks first in %d resamplings of the %" PRIu32 " replicates\n",
                RANK_RESAMPLINGS, study->replicates);
    if (has_match)
        fputs("matched by: a situation that is at least as good on every criterion\n", out);
}

void study_print_table(const Study *study, FILE *out) {
    g_autofree uint32_t *order = rank_order(study);
    Sheet sheet = {study, order, arena_new(), .line_count = HEAD_COUNT + study->situation_count};
    sheet.lines = ARENA_NEW(sheet.arena, GString *, sheet.line_count);
    for (size_t i = 0; i < sheet.line_count; i++)
        sheet.lines[i] = g_string_new(NULL);
    print_columns(&sheet, out);
    print_notes(&sheet, out);
    for (size_t i = 0; i < sheet.line_count; i++)
        g_string_free(sheet.lines[i], true);
    arena_free(sheet.arena);
}
