#include "workbench/export/changes.h"

#include <math.h>

#include "db/layers/geopackage.h"

struct HeldValue {
    double value; /* or NaN */
    Time lapse;
    StoredSample next; /* at TIME_NEVER if there is none */
};

static void read_next(Column *column, HeldValue *held) {
    if (!column_next(column, &held->next))
        held->next.time = TIME_NEVER;
}

/* Takes all that happens at a time, and gives the next time at which anything does. */
static Time advance(ChangeWalk *walk, Time now) {
    Time later = walk->end;
    for (guint i = 0; i < walk->count; i++) {
        HeldValue *held = &walk->held[i];
        Column *column = &walk->columns[i];
        if (held->next.time <= now) {
            held->value = held->next.value;
            /* What lasts for only an instant would never be seen. */
            held->lapse = column->is_instantaneous ? MAX(column->lapse, now + GEOPACKAGE_TICK) : column->lapse;
            read_next(column, held);
        }
        if (held->lapse <= now)
            *held = (HeldValue){NAN, TIME_NEVER, held->next};
        later = MIN(later, MIN(held->lapse, held->next.time));
    }
    return later;
}

ChangeWalk change_walk_open(const Export *export, const guint *indices, guint count) {
    ChangeWalk walk = {.count = count,
                       .columns = g_new(Column, count),
                       .until = MAX(export->span.from, export->results.model.start),
                       .values = g_new(double, count),
                       .held = g_new(HeldValue, count),
                       .end = MIN(export->span.to, export->results.run.reached)};
    for (guint i = 0; i < count; i++) {
        walk.columns[i] = export_open_column(export, indices[i], count);
        walk.held[i] = (HeldValue){NAN, .lapse = TIME_NEVER};
        read_next(&walk.columns[i], &walk.held[i]);
    }
    return walk;
}

static bool has_changed(const ChangeWalk *walk) {
    for (guint i = 0; i < walk->count; i++) {
        double was = walk->values[i], is = walk->held[i].value;
        if (isnan(was) ? !isnan(is) : was != is || walk->columns[i].coarsening)
            return true;
    }
    return false;
}

bool change_walk_next(ChangeWalk *walk) {
    if (walk->until >= walk->end)
        return false;
    walk->time = walk->until;
    Time later = advance(walk, walk->time);
    for (guint i = 0; i < walk->count; i++)
        walk->values[i] = walk->held[i].value;
    do {
        walk->until = later;
        later = advance(walk, walk->until);
    } while (walk->until < walk->end && !has_changed(walk));
    return true;
}

bool change_walk_close(ChangeWalk *walk, Export *export) {
    bool sound = true;
    for (guint i = 0; i < walk->count; i++)
        sound &= export ? export_finish_column(export, &walk->columns[i]) : column_close(&walk->columns[i]);
    g_free(walk->columns);
    g_free(walk->values);
    g_free(walk->held);
    return sound;
}
