/* A resampling draws as many replicates as there are, with replacement, and the same ones in every situation, since a
 * replicate has the same random streams in all of them. It is held as a weight for each replicate. */
#include "engine/study/rank.h"

#include <math.h>
#include <stdlib.h>

#include "engine/study/statistics.h"
#include "kernel/percentile.h"

typedef struct {
    double value;
    uint32_t replicate;
} Observation;

/* Of one situation. */
typedef struct {
    double key; /* the score, or what stands for it; NaN if a run did not finish */
    LimitVerdict verdict;
} Standing;

static int compare_observations(const void *first, const void *second) {
    const Observation *a = first, *b = second;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->replicate > b->replicate) - (a->replicate < b->replicate);
}

/* Each criterion's observations, in rising order. */
static Observation *sort_values(const Study *study, const double *values) {
    size_t count = (size_t)study->replicates * study->criterion_count;
    Observation *sorted = g_new(Observation, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = (Observation){values[i], (uint32_t)(i % study->replicates)};
    for (size_t first = 0; first < count; first += study->replicates)
        qsort(sorted + first, study->replicates, sizeof *sorted, compare_observations);
    return sorted;
}

/* About the median, so that equal values have exactly that mean. */
static double weighted_mean(const Observation *sorted, const uint32_t *weights, uint32_t count) {
    double middle = sorted[count / 2].value, sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += (sorted[i].value - middle) * weights[sorted[i].replicate];
    return middle + sum / count;
}

static double weighted_percentile(const Observation *sorted, const uint32_t *weights, uint32_t count, double percent) {
    PercentilePlace place = percentile_place(percent, count);
    size_t through = weights[sorted->replicate]; /* how many are at or below `*sorted` */
    while (through <= place.below)
        through += weights[(++sorted)->replicate];
    double below = sorted->value;
    while (through <= place.above)
        through += weights[(++sorted)->replicate];
    return percentile_between(place, below, sorted->value);
}

/* How bad a value is, lower being better. NaN if the criterion does not say. */
static double badness(const StudyCriterion *criterion, double value) {
    return criterion->better ? -criterion->better * value : fabs(value - criterion->nominal);
}

static double deviation_of(const StudyCriterion *criterion, double value) {
    double deviation = (value - criterion->nominal) / criterion->tolerance;
    return deviation * criterion->better > 0 ? 0 : deviation;
}

/* In a resampling the interval moves with the value. */
static LimitVerdict judge(const StudyCriterion *criterion, double value) {
    bool high_is_bad = criterion->better ? criterion->better < 0 : criterion->limit > criterion->nominal;
    double shift = value - criterion->value;
    return statistics_judge((Estimate){value, criterion->low + shift, criterion->high + shift}, criterion->limit,
                            high_is_bad);
}

uint32_t rank_sole_criterion(const Study *study) {
    uint32_t directed = NO_ID, unlimited = NO_ID, directed_count = 0, unlimited_count = 0;
    for (uint32_t i = 0; i < study->criterion_count; i++) {
        const StudyCriterion *criterion = &study->situations->criteria[i];
        if (!isnan(criterion->nominal))
            return NO_ID;
        if (criterion->better) {
            directed = i;
            directed_count++;
        }
        if (criterion->better && isnan(criterion->limit)) {
            unlimited = i;
            unlimited_count++;
        }
    }
    return directed_count == 1 ? directed : unlimited_count == 1 ? unlimited : NO_ID;
}

static double score_of(const Study *study, const StudyCriterion *criteria, const double *values) {
    long double squares = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < study->criterion_count; i++) {
        if (isnan(criteria[i].nominal))
            continue;
        double deviation = deviation_of(&criteria[i], values[i]);
        squares += (long double)deviation * deviation;
        count++;
    }
    return count ? (double)sqrtl(squares / count) : NAN;
}

/* In one resampling. `values` is room for one of each criterion. */
static Standing assess(const Study *study, const StudyCriterion *criteria, const Observation *sorted,
                       const uint32_t *weights, double *values) {
    uint32_t count = study->replicates, sole = rank_sole_criterion(study);
    LimitVerdict verdict = LIMIT_KEPT;
    for (uint32_t i = 0; i < study->criterion_count; i++, sorted += count) {
        values[i] = isnan(criteria[i].percentile) ? weighted_mean(sorted, weights, count)
                                                  : weighted_percentile(sorted, weights, count, criteria[i].percentile);
        LimitVerdict own = judge(&criteria[i], values[i]);
        verdict = MAX(verdict, own);
    }
    double key = sole == NO_ID ? score_of(study, criteria, values) : badness(&criteria[sole], values[sole]);
    return (Standing){isnan(key) ? 0 : key, verdict};
}

/* On all the replicates, as the situation holds it. */
static Standing standing_of(const Study *study, const StudySituation *situation) {
    uint32_t sole = rank_sole_criterion(study);
    double key =
        sole == NO_ID ? situation->score : badness(&situation->criteria[sole], situation->criteria[sole].value);
    return (Standing){situation->unfinished ? NAN
                      : isnan(key)          ? 0
                                            : key,
                      situation->acceptable  ? LIMIT_KEPT
                      : situation->is_unsure ? LIMIT_UNSURE
                                             : LIMIT_PASSED};
}

static void estimate_situation(const Study *study, StudySituation *situation, const Observation *observations,
                               const double *by_replicate) {
    g_autofree double *sorted = g_new(double, study->replicates), *values = g_new(double, study->criterion_count);
    LimitVerdict verdict = LIMIT_KEPT;
    for (uint32_t i = 0; i < study->criterion_count; i++) {
        StudyCriterion *criterion = &situation->criteria[i];
        for (uint32_t r = 0; r < study->replicates; r++)
            sorted[r] = observations++->value;
        double worth =
            statistics_worth(by_replicate + (size_t)i * study->replicates, study->replicates, criterion->cycle);
        Estimate estimate =
            statistics_join(sorted, study->replicates, worth, criterion->percentile, criterion->is_condition);
        values[i] = criterion->value = estimate.value;
        criterion->low = estimate.low;
        criterion->high = estimate.high;
        criterion->deviation = deviation_of(criterion, estimate.value);
        LimitVerdict own = judge(criterion, estimate.value);
        criterion->passes_limit = own == LIMIT_PASSED;
        criterion->is_unsure = own == LIMIT_UNSURE;
        verdict = MAX(verdict, own);
    }
    situation->score = score_of(study, situation->criteria, values);
    situation->acceptable = verdict == LIMIT_KEPT;
    situation->is_unsure = verdict == LIMIT_UNSURE;
}

static int compare_standings(Standing a, Standing b) {
    if (isnan(a.key) || isnan(b.key))
        return !isnan(b.key) - !isnan(a.key);
    if (a.verdict != b.verdict)
        return a.verdict < b.verdict ? -1 : 1;
    return (a.key > b.key) - (a.key < b.key);
}

bool rank_is_tie(const Study *study, const StudySituation *a, const StudySituation *b) {
    return compare_standings(standing_of(study, a), standing_of(study, b)) == 0;
}

/* Situations that tie for the first place share it. */
static void credit_the_best(Study *study, const Standing *standings) {
    Standing best = standings[0];
    uint32_t ties = 0;
    for (uint32_t i = 0; i < study->situation_count; i++) {
        int order = compare_standings(standings[i], best);
        ties = order < 0 ? 1 : ties + (order == 0);
        best = order < 0 ? standings[i] : best;
    }
    for (uint32_t i = 0; i < study->situation_count; i++)
        if (compare_standings(standings[i], best) == 0)
            study->situations[i].first_share += 1.0 / ties;
}

static void resample(Study *study, Observation *const *sorted) {
    g_autofree Standing *standings = g_new0(Standing, study->situation_count);
    g_autofree uint32_t *weights = g_new(uint32_t, study->replicates);
    g_autofree double *values = g_new(double, study->criterion_count);
    uint64_t seed = study->identity.seed;
    uint32_t count = study->replicates;
    GRand *chance = g_rand_new_with_seed_array((guint32[]){(guint32)seed, (guint32)(seed >> 32)}, 2);
    for (int round = 0; round < RANK_RESAMPLINGS; round++) {
        for (uint32_t i = 0; i < count; i++)
            weights[i] = 0;
        for (uint32_t i = 0; i < count; i++)
            weights[(uint64_t)g_rand_int(chance) * count >> 32]++;
        for (uint32_t i = 0; i < study->situation_count; i++)
            standings[i] = sorted[i] ? assess(study, study->situations[i].criteria, sorted[i], weights, values)
                                     : (Standing){NAN, LIMIT_PASSED};
        credit_the_best(study, standings);
    }
    g_rand_free(chance);
    for (uint32_t i = 0; i < study->situation_count; i++)
        study->situations[i].first_share /= RANK_RESAMPLINGS;
}

static int compare_situations(const void *first, const void *second, void *context) {
    const Study *study = context;
    const StudySituation *a = &study->situations[*(const uint32_t *)first];
    const StudySituation *b = &study->situations[*(const uint32_t *)second];
    int order = compare_standings(standing_of(study, a), standing_of(study, b));
    return order ? order : path_compare(a->name, b->name);
}

uint32_t *rank_order(const Study *study) {
    uint32_t *order = g_new(uint32_t, study->situation_count);
    for (uint32_t i = 0; i < study->situation_count; i++)
        order[i] = i;
    g_qsort_with_data(order, (gint)study->situation_count, sizeof *order, compare_situations, (Study *)study);
    return order;
}

static uint32_t find_worst(const Study *study, const StudySituation *situation) {
    uint32_t worst = NO_ID;
    double most = 0;
    for (uint32_t i = 0; i < study->criterion_count; i++) {
        if (fabs(situation->criteria[i].deviation) > most) {
            most = fabs(situation->criteria[i].deviation);
            worst = i;
        }
    }
    return worst;
}

/* A criterion that does not say what is better plays no part. */
static bool is_as_good(const Study *study, const StudyCriterion *criteria, const StudyCriterion *others) {
    bool is_judged = false;
    for (uint32_t i = 0; i < study->criterion_count; i++) {
        double own = badness(&criteria[i], criteria[i].value);
        if (own > badness(&others[i], others[i].value))
            return false;
        is_judged |= !isnan(own);
    }
    return is_judged;
}

static uint32_t find_match(const Study *study, const uint32_t *order, const StudySituation *situation) {
    for (uint32_t place = 0; place < study->situation_count; place++) {
        const StudySituation *other = &study->situations[order[place]];
        if (other != situation && !other->unfinished && is_as_good(study, other->criteria, situation->criteria))
            return order[place];
    }
    return NO_ID;
}

static void place_situations(Study *study) {
    g_autofree uint32_t *order = rank_order(study);
    for (uint32_t place = 0; place < study->situation_count; place++) {
        StudySituation *situation = &study->situations[order[place]];
        situation->rank = place + 1;
        situation->worst = situation->unfinished ? NO_ID : find_worst(study, situation);
        situation->matched_by = situation->unfinished ? NO_ID : find_match(study, order, situation);
    }
    study->ranked = true;
}

void rank_study(Study *study, const double *const *values) {
    g_autoptr(GPtrArray) sorted = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t i = 0; i < study->situation_count; i++) {
        StudySituation *situation = &study->situations[i];
        g_ptr_array_add(sorted, values[i] ? sort_values(study, values[i]) : NULL);
        situation->first_share = values[i] && study->replicates > 1 ? 0 : NAN;
        situation->score = NAN;
        situation->acceptable = situation->is_unsure = false;
        if (values[i])
            estimate_situation(study, situation, sorted->pdata[i], values[i]);
    }
    if (study->replicates > 1)
        resample(study, (Observation **)sorted->pdata);
    place_situations(study);
}
