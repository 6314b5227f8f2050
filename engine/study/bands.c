#include "engine/study/bands.h"

#include <math.h>

#include "db/store/study_write.h"
#include "kernel/percentile.h"

enum { MEANS_HELD = 2 << 20 };

/* Hoare's selection: puts the value of rank `k` in its place among those from `low` to `high`, with none greater
 * before it and none less after it. Sorting would cost several times as much as a short run. */
static double select_rank(double *values, ptrdiff_t low, ptrdiff_t high, ptrdiff_t k) {
    while (low < high) {
        double a = values[low], b = values[low + (high - low) / 2], c = values[high];
        double pivot = MAX(MIN(a, b), MIN(MAX(a, b), c));
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                double held = values[left];
                values[left++] = values[right];
                values[right--] = held;
            }
        }
        low = right < k ? left : low;
        high = k < left ? right : high;
    }
    return values[k];
}

static double least_of(const double *values, size_t count) {
    double least = values[0];
    for (size_t i = 1; i < count; i++)
        least = MIN(least, values[i]);
    return least;
}

/* Goes down from the highest level, each time among the values that the last has left below it. */
static void find_levels(double *values, size_t count, double levels[BAND_LEVELS]) {
    static const double percents[BAND_LEVELS] = {0, 5, 25, 50, 75, 95, 100};
    size_t top = count - 1;
    for (int level = BAND_LEVELS; level-- > 0;) {
        PercentilePlace place = percentile_place(percents[level], count);
        double below = select_rank(values, 0, (ptrdiff_t)top, (ptrdiff_t)place.below);
        double above = place.above > place.below ? least_of(values + place.above, count - place.above) : below;
        levels[level] = percentile_between(place, below, above);
        top = place.below;
    }
}

bool bands_store(Store *store, const Study *study, uint32_t situation) {
    const Watch *watch = &study->situations[situation].watch;
    size_t total = (size_t)watch->count * watch->periods, most = MIN(total, MAX(MEANS_HELD / study->replicates, 1));
    g_autofree double *means = g_new(double, most * study->replicates), *column = g_new0(double, study->replicates);
    for (size_t first = 0; first < total; first += most) {
        size_t width = MIN(most, total - first);
        if (!store_read_means(store, study, situation, first, width, means))
            return false;
        store_begin(store);
        for (size_t i = 0; i < width; i++) {
            uint32_t count = 0;
            for (uint32_t replicate = 0; replicate < study->replicates; replicate++)
                if (!isnan(means[replicate * width + i]))
                    column[count++] = means[replicate * width + i];
            if (count == 0)
                continue;
            double levels[BAND_LEVELS];
            find_levels(column, count, levels);
            store_add_band_period(store, study, situation, first + i, count, levels);
        }
        if (!store_commit(store))
            return false;
    }
    return true;
}
