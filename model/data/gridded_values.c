#include "model/data/gridded_values.h"

#include "model/data/data_column.h"

enum { MOST_COVERED = 20000000, MOST_VALUES = 200000000, CELLS_A_READ = 1 << 22, PLAIN_BLOCK_SIDE = 32 };

/* The archive's memo holds the share of the geometry that lies on the grid, and then its values. */
typedef struct {
    const Geometry *geometry;
    char *memo;
    double *numbers;
    double inside, weight; /* on the current map */
} Asker;

typedef struct {
    uint32_t block_row, block_column, row, column, asker;
    double weight;
} CellUse;

typedef struct {
    Model *model;
    const GriddedSource *source;
    GArray *askers;
    GArray *uses;     /* by block. One asker's are in an order that no other asker changes. */
    guint *last_uses; /* the latest in each column */
    uint32_t block_rows, block_columns, asker;
    char *why;
} Taking;

static Asker *asker_at(const Taking *taking, size_t index) { return &g_array_index(taking->askers, Asker, index); }

/* A large cell comes in many parts, which make one use. */
static bool add_uses(void *context, CoveredCells cells) {
    Taking *taking = context;
    GArray *uses = taking->uses;
    for (uint32_t i = 0; i < cells.count; i++) {
        uint32_t column = cells.column + i;
        asker_at(taking, taking->asker)->weight += cells.weights[i];
        guint last = taking->last_uses[column];
        CellUse *known = last < uses->len ? &g_array_index(uses, CellUse, last) : NULL;
        if (known && known->asker == taking->asker && known->row == cells.row && known->column == column) {
            known->weight += cells.weights[i];
            continue;
        }
        if (uses->len == MOST_COVERED) {
            taking->why = g_strdup_printf("the objects cover more than the limit of %d of its cells", MOST_COVERED);
            return false;
        }
        taking->last_uses[column] = uses->len;
        CellUse use = {cells.row / taking->block_rows,
                       column / taking->block_columns,
                       cells.row,
                       column,
                       taking->asker,
                       cells.weights[i]};
        g_array_append_val(uses, use);
    }
    return true;
}

static int compare_blocks(const void *a, const void *b) {
    const CellUse *first = a, *second = b;
    return first->block_row != second->block_row ? (int)first->block_row - (int)second->block_row
                                                 : (int)first->block_column - (int)second->block_column;
}

/* What the grid's projection does not reach lies outside it. */
static bool find_uses(Taking *taking, const GriddedFile *file) {
    const RasterLayout *layout = raster_file_layout(file->file);
    taking->block_rows = layout->block_rows ? layout->block_rows : PLAIN_BLOCK_SIDE;
    taking->block_columns = layout->block_columns ? layout->block_columns : PLAIN_BLOCK_SIDE;
    g_array_set_size(taking->uses, 0);
    g_autofree guint *last_uses = taking->last_uses = g_new0(guint, layout->columns);
    for (taking->asker = 0; taking->asker < taking->askers->len && !taking->why; taking->asker++) {
        Asker *asker = asker_at(taking, taking->asker);
        CoverFacts facts;
        asker->weight = 0;
        asker->inside =
            cover_visit(taking->model->space, file->map, asker->geometry, add_uses, taking, &facts) ? facts.inside : 0;
        asker->numbers[0] = MIN(asker->numbers[0], asker->inside);
    }
    g_array_sort(taking->uses, compare_blocks);
    return !taking->why;
}

/* The box round the uses of one block, from `*next`, which it moves past them. */
static RasterWindow next_window(const GArray *uses, guint *next) {
    const CellUse *first = &g_array_index(uses, CellUse, *next);
    uint32_t top = first->row, bottom = top, left = first->column, right = left;
    for (; *next < uses->len && compare_blocks(first, &g_array_index(uses, CellUse, *next)) == 0; ++*next) {
        const CellUse *use = &g_array_index(uses, CellUse, *next);
        top = MIN(top, use->row);
        bottom = MAX(bottom, use->row);
        left = MIN(left, use->column);
        right = MAX(right, use->column);
    }
    return (RasterWindow){.row = top, .column = left, .rows = bottom - top + 1, .columns = right - left + 1};
}

static size_t largest_window(const GArray *uses) {
    size_t most = 1;
    for (guint next = 0; next < uses->len;) {
        RasterWindow window = next_window(uses, &next);
        most = MAX(most, (size_t)window.rows * window.columns);
    }
    return most;
}

/* `means` go by asker, and then by time. */
static bool read_times(Taking *taking, RasterFile *file, uint32_t time, uint32_t times, double *cells,
                       CellMean *means) {
    const RasterKeys *keys = &taking->source->keys;
    for (guint from = 0, to = 0; from < taking->uses->len;) {
        RasterWindow window = next_window(taking->uses, &to);
        window.time = time;
        window.times = times;
        if (!raster_source_read(keys, file, window, cells, &taking->why))
            return false;
        size_t stride = (size_t)window.rows * window.columns;
        for (; from < to; from++) {
            const CellUse *use = &g_array_index(taking->uses, CellUse, from);
            size_t at = (size_t)(use->row - window.row) * window.columns + (use->column - window.column);
            CellMean *mean = means + (size_t)use->asker * times;
            for (uint32_t t = 0; t < times; t++, at += stride) {
                if (isnan(cells[at]))
                    continue;
                if ((cells[at] < -99 || cells[at] > 1e30) && !raster_source_check_cell(keys, cells[at], &taking->why))
                    return false;
                cell_mean_add(&mean[t], cells[at], use->weight);
            }
        }
    }
    return true;
}

static bool read_file(Taking *taking, RasterFile *file, size_t first_time) {
    enum { MOST_CACHED_CELLS = 1 << 16 };
    const RasterLayout *layout = raster_file_layout(file);
    size_t askers = taking->askers->len, window = largest_window(taking->uses);
    g_assert(window > 0);
    /* A block is unpacked whole, so all its times are read at once if they fit. */
    size_t block = MAX(layout->block_times, 1), fitting = MAX(CELLS_A_READ / MAX(window, askers), 1);
    size_t step = MIN(MIN(MAX(MOST_CACHED_CELLS / window / block, 1) * block, fitting), layout->times);
    g_autofree double *cells = g_new(double, step *window);
    for (uint32_t time = 0; time < layout->times; time += step) {
        uint32_t times = MIN(step, layout->times - time);
        g_autofree CellMean *means = g_new0(CellMean, askers * times);
        if (!read_times(taking, file, time, times, cells, means))
            return false;
        for (size_t i = 0; i < askers; i++) {
            Asker *asker = asker_at(taking, i);
            for (uint32_t t = 0; t < times; t++) {
                CellMean mean = means[i * times + t];
                double share = mean.weight > 0 ? asker->inside * mean.weight / asker->weight : 0;
                asker->numbers[1 + first_time + time + t] =
                    raster_source_has_enough(&taking->source->keys, share) ? cell_mean(mean) : NAN;
            }
        }
    }
    return true;
}

static bool read_files(Taking *taking) {
    const GriddedSource *source = taking->source;
    size_t time = 0;
    for (const GriddedFile *each = source->files; each < source->files + source->file_count; each++) {
        bool is_read = ((each > source->files && each->map == each[-1].map) || find_uses(taking, each)) &&
                       read_file(taking, each->file, time);
        raster_file_close(each->file);
        if (!is_read)
            return diagnostics_error(taking->model->diagnostics, source->where, "cannot read '%s': %s", each->path,
                                     taking->why);
        time += raster_file_layout(each->file)->times;
    }
    return true;
}

static void asker_clear(void *data) {
    Asker *asker = data;
    g_free(asker->memo);
    g_free(asker->numbers);
}

static void add_asker(Taking *taking, GHashTable *memos, const Geometry *geometry) {
    g_autofree char *memo = raster_source_memo(taking->model, taking->source->key, geometry, true);
    if (archive_recall(taking->model->archive, memo) || g_hash_table_contains(memos, memo))
        return;
    g_hash_table_add(memos, memo);
    g_array_append_vals(taking->askers, &(Asker){.geometry = geometry, .memo = g_steal_pointer(&memo)}, 1);
}

static bool take(Model *model, const GriddedSource *source, const Geometry *geometry) {
    g_autoptr(GArray) askers = g_array_new(FALSE, FALSE, sizeof(Asker));
    g_autoptr(GArray) uses = g_array_new(FALSE, FALSE, sizeof(CellUse));
    g_autoptr(GHashTable) memos = g_hash_table_new(g_str_hash, g_str_equal);
    g_array_set_clear_func(askers, asker_clear);
    Taking taking = {model, source, askers, .uses = uses};
    const GPtrArray *places = gridded_places(model, source);
    add_asker(&taking, memos, geometry);
    for (guint i = 0; i < places->len; i++)
        add_asker(&taking, memos, places->pdata[i]);
    if ((double)askers->len * (double)source->time_count > MOST_VALUES)
        return diagnostics_error(model->diagnostics, source->where,
                                 "%zu times of %s at %u places are more than the limit of %d values",
                                 source->time_count, source->origin, askers->len, MOST_VALUES);
    for (guint i = 0; i < askers->len; i++) {
        asker_at(&taking, i)->numbers = g_new(double, 1 + source->time_count);
        asker_at(&taking, i)->numbers[0] = 1;
    }
    bool is_read = read_files(&taking);
    g_free(taking.why);
    for (guint i = 0; is_read && i < askers->len; i++) {
        Asker *asker = asker_at(&taking, i);
        g_autoptr(GBytes) bytes =
            g_bytes_new_take(g_steal_pointer(&asker->numbers), (1 + source->time_count) * sizeof(double));
        archive_remember(model->archive, asker->memo, bytes);
    }
    return is_read;
}

static const double *recall_or_take(Model *model, const GriddedSource *source, const Geometry *geometry) {
    g_autofree char *memo = raster_source_memo(model, source->key, geometry, true);
    if (!archive_recall(model->archive, memo)) {
        DataMemo *failure = data_memo(model, source->keys.spec, NULL, source->spelling);
        if (failure->made || (failure->made = !take(model, source, geometry)))
            return NULL;
    }
    const double *numbers = raster_source_recall(model, memo, 1 + source->time_count);
    if (!numbers)
        diagnostics_error(model->diagnostics, source->where, "what the store holds of %s is damaged", source->origin);
    return numbers;
}

const double *gridded_values(Model *model, const GriddedSource *source, const TreeObject *object, Location where) {
    Diagnostics *diagnostics = model->diagnostics;
    const char *path = *object->path ? object->path : "self";
    const Geometry *geometry = space_geometry(model->space, object->index);
    if (!geometry)
        diagnostics_error(diagnostics, where, "a grid is read at the object's geometry, but %s",
                          space_failure(model->space));
    const double *numbers = geometry ? recall_or_take(model, source, geometry) : NULL;
    if (!numbers || raster_source_has_enough(&source->keys, numbers[0]))
        return numbers ? numbers + 1 : NULL;
    if (numbers[0] == 0) {
        diagnostics_listed_error(diagnostics, where, "'%s' lies outside the grid of %s", path, source->origin);
    } else {
        diagnostics_listed_error(diagnostics, where,
                                 "%.3g %% of '%s' lies outside the grid of %s, which is more than a tenth",
                                 100 * (1 - numbers[0]), path, source->origin);
        diagnostics_hint(diagnostics, "to use what is left, add partial: true");
    }
    return NULL;
}
