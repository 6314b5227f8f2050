#include "engine/study/shards.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "db/store/analysis.h"
#include "kernel/compare.h"

char *shard_path(const char *store, Share share) {
    return g_strdup_printf("%s.shard-%" PRIu32 "-of-%" PRIu32, store, share.index + 1, share.count);
}

GPtrArray *shards_list(const char *store) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = g_path_get_dirname(store), *name = g_path_get_basename(store);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *entry = NULL; entries && (entry = g_dir_read_name(entries));)
        if (g_str_has_prefix(entry, name) &&
            g_regex_match_simple("^\\.shard-\\d+-of-\\d+$", entry + strlen(name), G_REGEX_RAW, 0))
            g_ptr_array_add(paths, g_strconcat(store, entry + strlen(name), NULL));
    g_ptr_array_sort(paths, compare_texts);
    return paths;
}

static const char *find_difference(const StudyIdentity *a, const StudyIdentity *b) {
    if (strcmp(a->build, b->build) != 0)
        return "another build of Situ";
    if (strcmp(a->options, b->options) != 0)
        return "another model's situations, or another --choose, --set, --answers or --record";
    if (strcmp(a->model, b->model) != 0)
        return "another model, or other data";
    return a->seed != b->seed ? "another seed" : NULL;
}

situ_status shard_check(const EngineHost *host, Store *shard, const StudyIdentity *identity, int64_t *study) {
    Arena *arena = arena_new();
    Study held = {.identity = *identity};
    int64_t analysis = 0;
    bool is_read = store_find_analysis(shard, NULL, &analysis) && store_find_study(shard, 0, study) &&
                   (!*study || store_read_study(shard, *study, arena, &held));
    const char *difference = analysis ? "another command" : is_read ? find_difference(identity, &held.identity) : NULL;
    arena_free(arena);
    if (!is_read)
        return host_fail_store(host, SITU_BAD_INPUT, shard);
    if (difference)
        return host_fail(host, SITU_BAD_INPUT,
                         "the shard '%s' was run with %s\n"
                         "  gather it with the command that made it, remove it, or name another store with -o",
                         store_path(shard), difference);
    return SITU_OK;
}

/* A copy that was killed at once leaves an empty file, which becomes an empty store. */
static Store *open_shard(const EngineHost *host, const char *path) { return host_open_store(host, path, STORE_CREATE); }

situ_status shards_check(const EngineHost *host, const char *store, const StudyIdentity *identity) {
    g_autoptr(GPtrArray) paths = shards_list(store);
    situ_status status = SITU_OK;
    for (guint i = 0; status == SITU_OK && i < paths->len; i++) {
        Store *shard = open_shard(host, paths->pdata[i]);
        status = shard ? shard_check(host, shard, identity, &(int64_t){0}) : SITU_BAD_INPUT;
        store_close(shard);
    }
    return status;
}

static int compare_replicates(const void *first, const void *second) {
    const Replicate *a = first, *b = second;
    if (a->situation != b->situation)
        return a->situation < b->situation ? -1 : 1;
    return (a->replicate > b->replicate) - (a->replicate < b->replicate);
}

typedef struct {
    const EngineHost *host;
    Store *store;
    const Study *study;
    Arena *arena;
    Replicate *own; /* the store's */
    size_t own_count;
    size_t taken;
} Gathering;

/* False if the store has gained a replicate beyond those that it knew. */
static bool take_replicate(Gathering *gathering, Store *shard, const Replicate *offered) {
    Replicate *own = bsearch(offered, gathering->own, gathering->own_count, sizeof *own, compare_replicates);
    bool is_news = !own || own->untouched || (offered->state == STATE_FINISHED && own->state != STATE_FINISHED);
    if (offered->untouched || !is_news)
        return true;
    store_copy_replicate(gathering->store, gathering->study->number, own ? own->run : 0, shard, offered);
    gathering->taken++;
    if (own) {
        own->untouched = false;
        own->state = offered->state;
    }
    return own != NULL;
}

static bool read_own(Gathering *gathering) {
    arena_clear(gathering->arena);
    return store_read_replicates(gathering->store, gathering->study->number, gathering->arena,
                                 (const Replicate **)&gathering->own, &gathering->own_count);
}

static situ_status take_replicates(Gathering *gathering, Store *shard, int64_t study, Arena *arena) {
    const EngineHost *host = gathering->host;
    const Replicate *offered = NULL;
    size_t count = 0;
    if (!store_read_replicates(shard, study, arena, &offered, &count))
        return host_fail_store(host, SITU_BAD_INPUT, shard);
    for (size_t i = 0; i < count; i++)
        if (!store_claim_run(shard, offered[i].run))
            return host_fail(host, SITU_FAILED, "%s\n  gather the shards once their jobs have ended",
                             store_error(shard));
    bool is_known = true;
    store_begin(gathering->store);
    for (size_t i = 0; i < count; i++)
        is_known &= take_replicate(gathering, shard, &offered[i]);
    if (!store_commit(gathering->store) || (!is_known && !read_own(gathering)))
        return host_fail_store(host, SITU_FAILED, gathering->store);
    return SITU_OK;
}

static situ_status gather_shard(Gathering *gathering, const char *path) {
    const EngineHost *host = gathering->host;
    Store *shard = open_shard(host, path);
    Arena *arena = arena_new();
    int64_t study = 0;
    situ_status status = shard ? shard_check(host, shard, &gathering->study->identity, &study) : SITU_BAD_INPUT;
    if (status == SITU_OK && study)
        status = take_replicates(gathering, shard, study, arena);
    if (status == SITU_OK && unlink(path) != 0)
        host_warn(host, "the shard '%s' was taken in, but cannot be removed: %s", path, g_strerror(errno));
    arena_free(arena);
    store_close(shard);
    return status;
}

situ_status shards_gather(const EngineHost *host, Store *store, const Study *study, bool *took_any) {
    g_autoptr(GPtrArray) paths = shards_list(store_path(store));
    *took_any = false;
    if (paths->len == 0)
        return SITU_OK;
    Gathering gathering = {host, store, study, .arena = arena_new()};
    situ_status status = read_own(&gathering) ? SITU_OK : host_fail_store(host, SITU_FAILED, store);
    for (guint i = 0; status == SITU_OK && i < paths->len; i++)
        status = gather_shard(&gathering, paths->pdata[i]);
    arena_free(gathering.arena);
    *took_any = gathering.taken > 0;
    if (status == SITU_OK)
        host_note(host, "took in %zu run%s from %u shard%s", gathering.taken, gathering.taken == 1 ? "" : "s",
                  paths->len, paths->len == 1 ? "" : "s");
    return status;
}
