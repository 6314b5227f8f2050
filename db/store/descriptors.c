/* A store's own descriptors of its file. Closing any descriptor of a file drops all the POSIX locks that the process
 * has on it, and SQLite's are such. So those of a closed store are kept, and used again, while another store of this
 * process has the same file open. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "db/store/parts.h"

typedef struct {
    int claims, probe; /* as in Store */
    dev_t device;
    ino_t inode;
    pid_t process; /* a forked child must not share its parent's claims */
    bool is_idle;
} Descriptors;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GList *all; /* of Descriptors */

static bool is_of_file(const Descriptors *pair, dev_t device, ino_t inode) {
    return pair->device == device && pair->inode == inode && pair->process == getpid();
}

static Descriptors *find_idle(const struct stat *file, bool writes) {
    for (GList *item = all; item; item = item->next) {
        Descriptors *pair = item->data;
        if (pair->is_idle && is_of_file(pair, file->st_dev, file->st_ino) && (pair->claims >= 0) == writes)
            return pair;
    }
    return NULL;
}

static Descriptors *open_new(Store *store) {
    bool writes = store->access != STORE_READ;
    int claims =
        writes ? open(store->path, O_RDWR | O_CLOEXEC | (store->access == STORE_CREATE ? O_CREAT : 0), 0666) : -1;
    int probe = !writes || claims >= 0 ? open(store->path, O_RDONLY | O_CLOEXEC) : -1;
    struct stat file;
    if (probe >= 0 && fstat(probe, &file) == 0) {
        Descriptors pair = {claims, probe, file.st_dev, file.st_ino, getpid(), false};
        all = g_list_prepend(all, g_memdup2(&pair, sizeof pair));
        return all->data;
    }
    store_fail(store, "cannot be opened: %s", g_strerror(errno));
    if (claims >= 0)
        close(claims);
    if (probe >= 0)
        close(probe);
    return NULL;
}

bool descriptors_open(Store *store) {
    struct stat file;
    bool exists = stat(store->path, &file) == 0;
    if (exists && !S_ISREG(file.st_mode)) {
        store_fail(store, "is not a regular file");
        return false;
    }
    pthread_mutex_lock(&lock);
    Descriptors *pair = exists ? find_idle(&file, store->access != STORE_READ) : NULL;
    if (pair || (pair = open_new(store))) {
        pair->is_idle = false;
        store->claims = pair->claims;
        store->probe = pair->probe;
    }
    pthread_mutex_unlock(&lock);
    return pair != NULL;
}

static bool is_in_use(dev_t device, ino_t inode) {
    for (GList *item = all; item; item = item->next)
        if (is_of_file(item->data, device, inode) && !((Descriptors *)item->data)->is_idle)
            return true;
    return false;
}

static void close_idle(dev_t device, ino_t inode) {
    for (GList *item = all, *next; item; item = next) {
        Descriptors *pair = item->data;
        next = item->next;
        if (!pair->is_idle || pair->device != device || pair->inode != inode)
            continue;
        if (pair->claims >= 0)
            close(pair->claims);
        close(pair->probe);
        g_free(pair);
        all = g_list_delete_link(all, item);
    }
}

void descriptors_close(Store *store) {
    pthread_mutex_lock(&lock);
    for (GList *item = all; item; item = item->next) {
        Descriptors *pair = item->data;
        if (pair->probe != store->probe)
            continue;
        pair->is_idle = true;
        if (!is_in_use(pair->device, pair->inode))
            close_idle(pair->device, pair->inode);
        else if (pair->claims >= 0 && pair->process == getpid())
            claims_release_from(store, 0);
        break;
    }
    pthread_mutex_unlock(&lock);
}

int64_t descriptors_file_size(const Store *store) {
    struct stat file;
    return fstat(store->probe, &file) == 0 ? file.st_size : 0;
}
