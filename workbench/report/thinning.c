#include "workbench/report/thinning.h"

#include <math.h>

static void keep(Thinner *thinner, StoredSample row) {
    GArray *kept = thinner->kept;
    if (!kept->len || g_array_index(kept, StoredSample, kept->len - 1).time < row.time)
        g_array_append_val(kept, row);
}

void thinner_finish(Thinner *thinner) {
    if (!thinner->started)
        return;
    if (thinner->keeping == KEEP_EXTREMES) {
        bool low_first = thinner->low.time < thinner->high.time;
        keep(thinner, low_first ? thinner->low : thinner->high);
        keep(thinner, low_first ? thinner->high : thinner->low);
    }
    keep(thinner, thinner->last);
}

static void add_extreme(Thinner *thinner, StoredSample row) {
    bool opens = !thinner->started;
    for (; thinner->stops < thinner->stops_end && *thinner->stops < row.time; thinner->stops++)
        opens = true;
    if (opens)
        thinner_finish(thinner);
    if (opens || isnan(thinner->low.value) || row.value < thinner->low.value)
        thinner->low = row;
    if (opens || isnan(thinner->high.value) || row.value > thinner->high.value)
        thinner->high = row;
    /* Otherwise the series would seem to begin, or a gap to end, later than it did. */
    if (!thinner->started || (opens && isnan(thinner->last.value)))
        keep(thinner, row);
}

void thinner_add(Thinner *thinner, StoredSample row) {
    if (thinner->keeping == KEEP_EXTREMES) {
        add_extreme(thinner, row);
    } else if (thinner->keeping == KEEP_ALL || !thinner->started || row.value != thinner->last.value) {
        thinner_finish(thinner);
        keep(thinner, row);
    }
    thinner->started = true;
    thinner->last = row;
}

void period_tallies_add(PeriodTallies *periods, StoredSample row, Time until) {
    for (; periods->current < periods->count; periods->current++) {
        const Time *ends = periods->stops + periods->current;
        Time length = MIN(until, ends[1]) - MAX(row.time, ends[0]);
        if (length > 0)
            tally_add(&periods->tallies[periods->current], row.value, length);
        if (until <= ends[1])
            return;
    }
}

static Duration round_period(Time least) {
    static const char *const periods[] = {
        "1ms", "10ms", "100ms", "1s",  "2s",  "5s",  "10s",  "30s",  "1min", "2min",  "5min",  "10min",  "30min",
        "1h",  "2h",   "3h",    "6h",  "12h", "1d",  "2d",   "4d",   "7d",   "14d",   "1mo",   "2mo",    "3mo",
        "4mo", "6mo",  "1yr",   "2yr", "3yr", "5yr", "10yr", "20yr", "50yr", "100yr", "200yr", "1000yr", "10000yr"};
    Duration period = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(periods) && (i == 0 || duration_mean_micros(period) < least); i++)
        duration_parse(periods[i], &period);
    return period;
}

GArray *thinning_stops(Time from, Time to, Time least, size_t most, Duration *period) {
    *period = round_period(MAX(least, (to - from) / (Time)(MAX(most, 3) - 2)));
    GArray *stops = g_array_new(false, false, sizeof(Time));
    for (Time stop = from; stop < to; stop = time_add(from, *period, stops->len))
        g_array_append_val(stops, stop);
    return g_array_append_val(stops, to);
}
