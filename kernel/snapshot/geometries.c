/* The geometries behind the keys that a snapshot holds. */
#include <string.h>

#include "kernel/geometries.h"
#include "kernel/snapshot/records.h"

typedef LIST(double) Keys;

static void add_key(void *context, double key) {
    Keys *keys = context;
    if (!isnan(key))
        LIST_ADD(*keys) = key;
}

static int compare_keys(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void save_geometries(Run *run, Codec *codec) {
    const GeometryKeeper *keeper = run->plan->geometries;
    Keys keys = {0};
    if (keeper)
        run_visit_geometries(run, add_key, &keys);
    if (keys.count)
        qsort(keys.items, keys.count, sizeof *keys.items, compare_keys);
    for (size_t i = 0; i < keys.count; i++) {
        size_t size = 0;
        const void *wkb =
            i && keys.items[i] == keys.items[i - 1] ? NULL : keeper->wkb(keeper, run, keys.items[i], &size);
        if (wkb)
            codec_geometry(codec, &(GeometryRecord){{keeper->crs(keeper), strlen(keeper->crs(keeper))}, {wkb, size}});
    }
    free(keys.items);
}

void restore_geometries(Restore *restore) {
    const GeometryKeeper *keeper = restore->run->plan->geometries;
    while (keeper && restore_goes_on(restore) && restore->codec.at < restore->codec.size) {
        GeometryRecord record = {0};
        codec_geometry(&restore->codec, &record);
        if (restore->codec.damaged)
            return;
        if (strcmp(record.crs.bytes, keeper->crs(keeper)) == 0)
            keeper->restore(keeper, restore->run, record.wkb.bytes, record.wkb.size);
        else
            run_fail(restore->run, "its shapes are in the crs '%.60s', so the model's 'crs' cannot change",
                     record.crs.bytes);
    }
}
