#include "base/pairing.h"

#include <glib.h>

Pairing pairing_begin(const Observed *observed, double *modelled, Time start) {
    Conversion conversion = observed->conversion;
    bool is_plain = !observed->is_stock && conversion.times == 1 && conversion.over == 1 && conversion.offset == 0;
    return (Pairing){observed,      modelled,       .plain_rows = is_plain ? observed->count - 1 : 0,
                     .time = start, .lapse = start, .value = NAN};
}

/* The value at `time`, which lies between the latest row and the next one. A stock is on the line between them. */
static inline double value_at(const Pairing *pairing, Time time, Time next_time, double next_value) {
    if (!pairing->observed->is_stock)
        return pairing->value;
    Time from = MAX(pairing->time, pairing->observed->moves_from);
    if (time <= from)
        return pairing->value;
    return pairing->value + (next_value - pairing->value) * ((double)(time - from) / (double)(next_time - from));
}

static inline void pair_instants(Pairing *pairing, Time until, double next_value) {
    const Observed *observed = pairing->observed;
    for (; pairing->done < observed->count && observed->times[pairing->done] < until; pairing->done++) {
        Time time = observed->times[pairing->done];
        pairing->modelled[pairing->done] = time < pairing->lapse ? value_at(pairing, time, until, next_value) : NAN;
    }
}

/* A row gets a mean only if the model had a value all through its interval. */
static void pair_intervals(Pairing *pairing, Time until, double next_value) {
    const Observed *observed = pairing->observed;
    for (; pairing->done < observed->count && observed->times[pairing->done] < until; pairing->done++) {
        Time begins = observed->times[pairing->done], ends = observed->ends[pairing->done];
        Time from = MAX(begins, pairing->time), to = MIN(ends, MIN(until, pairing->lapse));
        if (from < to) {
            double length = (double)(ends - begins);
            Time bend = observed->is_stock ? CLAMP(observed->moves_from, from, to) : to;
            pairing->mean += pairing->value * ((double)(bend - from) / length);
            if (bend < to)
                pairing->mean +=
                    (value_at(pairing, bend, until, next_value) + value_at(pairing, to, until, next_value)) / 2 *
                    ((double)(to - bend) / length);
            pairing->covered += to - from;
        }
        if (ends > until)
            return;
        pairing->modelled[pairing->done] = pairing->covered == ends - begins ? pairing->mean : NAN;
        pairing->mean = 0;
        pairing->covered = 0;
    }
}

static inline void pair_until(Pairing *pairing, Time until, double next_value) {
    if (pairing->observed->ends)
        pair_intervals(pairing, until, next_value);
    else
        pair_instants(pairing, until, next_value);
}

void pairing_add_slowly(Pairing *pairing, Time time, double value, Time lapse) {
    value = conversion_apply(pairing->observed->conversion, value) + 0.0; /* as a store does, it turns -0 into 0 */
    pair_until(pairing, time, value);
    pairing->time = time;
    pairing->value = value;
    pairing->lapse = lapse;
}

/* A stock's line is known only as far as its last row. */
void pairing_end(Pairing *pairing, Time limit) {
    const Observed *observed = pairing->observed;
    if (observed->is_stock)
        limit = MIN(limit, MAX(pairing->time, observed->moves_from) + 1);
    pair_until(pairing, limit, pairing->value);
}
