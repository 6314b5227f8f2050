/* The claims of runs' writers. A claim is a lock on one byte far beyond the end of the file, which the system gives up
 * when its holder dies. */
#include <errno.h>
#include <fcntl.h>

#include "db/store/parts.h"

/* A `count` of 0 takes in all later runs. */
static struct flock claim_range(short type, int64_t run, int64_t count) {
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = (INT64_C(1) << 48) + run, .l_len = count};
}

static void release(Store *store, int64_t run, int64_t count) {
    struct flock range = claim_range(F_UNLCK, run, count);
    if (!store->is_temporary)
        fcntl(store->claims, F_OFD_SETLK, &range);
}

void store_release_run(Store *store, int64_t run) { release(store, run, 1); }

void claims_release_from(Store *store, int64_t run) { release(store, run, 0); }

bool claims_take(Store *store, int64_t run) {
    struct flock range = claim_range(F_WRLCK, run, 1);
    return store->is_temporary || fcntl(store->claims, F_OFD_SETLK, &range) == 0;
}

/* The byte is that of run 0, which no run has. */
bool store_claim_studies(const char *path, int *descriptor) {
    bool is_plain = g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_test(path, G_FILE_TEST_EXISTS);
    *descriptor = is_plain ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    struct flock range = claim_range(F_WRLCK, 0, 1);
    return *descriptor < 0 || fcntl(*descriptor, F_OFD_SETLK, &range) == 0 || (errno != EAGAIN && errno != EACCES);
}

bool claims_is_held(const Store *store, int64_t run) {
    struct flock range = claim_range(F_RDLCK, run, 1);
    return store->is_temporary || fcntl(store->probe, F_OFD_GETLK, &range) != 0 || range.l_type != F_UNLCK;
}
