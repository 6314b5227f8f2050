#include "base/statics.h"

#include <dlfcn.h>
#include <glib.h>
#include <link.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *now;
    char *then;
    size_t size;
} Stretch;

typedef struct {
    struct link_map *library; /* also its handle */
    GArray *stretches;
    Stretch per_thread; /* its `now` is looked up each time, since it comes into being at its first use */
} Statics;

static struct link_map *library_at(const void *address) {
    Dl_info symbol;
    struct link_map *library = NULL;
    return dladdr1(address, &symbol, (void **)&library, RTLD_DL_LINKMAP) ? library : NULL;
}

/* The loader's tables give addresses as numbers. */
static const char *at_offset(const struct link_map *library, uintptr_t offset) {
    return (const char *)library->l_ld + (ptrdiff_t)(library->l_addr + offset - (uintptr_t)library->l_ld);
}

static void add_segment(Statics *statics, const ElfW(Phdr) * segment, const ElfW(Phdr) * sealed) {
    uintptr_t from = segment->p_vaddr, to = from + segment->p_memsz;
    if (segment->p_type == PT_TLS) {
        statics->per_thread = (Stretch){NULL, g_malloc0(segment->p_memsz), segment->p_memsz};
        memcpy(statics->per_thread.then, at_offset(statics->library, from), segment->p_filesz);
    }
    if (sealed && sealed->p_vaddr <= from)
        from = MAX(from, sealed->p_vaddr + sealed->p_memsz);
    if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W) || from >= to)
        return;
    const char *now = at_offset(statics->library, from);
    g_array_append_vals(statics->stretches, &(Stretch){now, g_memdup2(now, to - from), to - from}, 1);
}

static int add_segments(struct dl_phdr_info *loaded, G_GNUC_UNUSED size_t size, void *context) {
    Statics *statics = context;
    if (loaded->dlpi_addr != statics->library->l_addr)
        return 0;
    const ElfW(Phdr) *sealed = NULL; /* constants that hold pointers, which only the loader writes */
    for (size_t i = 0; i < loaded->dlpi_phnum; i++)
        if (loaded->dlpi_phdr[i].p_type == PT_GNU_RELRO)
            sealed = &loaded->dlpi_phdr[i];
    for (size_t i = 0; i < loaded->dlpi_phnum; i++)
        add_segment(statics, &loaded->dlpi_phdr[i], sealed);
    return 1;
}

const void *statics_watch(const void *address) {
    static GHashTable *by_library; /* a library stays loaded, so its first state is kept for good */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct link_map *library = library_at(address);
    if (!library)
        return NULL;
    pthread_mutex_lock(&lock);
    if (!by_library)
        by_library = g_hash_table_new(NULL, NULL);
    Statics *statics = g_hash_table_lookup(by_library, library);
    if (!statics) {
        statics = g_new(Statics, 1);
        *statics = (Statics){.library = library, .stretches = g_array_new(false, false, sizeof(Stretch))};
        dl_iterate_phdr(add_segments, statics);
        g_hash_table_insert(by_library, library, statics);
    }
    pthread_mutex_unlock(&lock);
    return statics->stretches->len || statics->per_thread.size ? statics : NULL;
}

static bool differs(Stretch stretch) { return memcmp(stretch.now, stretch.then, stretch.size) != 0; }

bool statics_have_changed(const void *watched) {
    const Statics *statics = watched;
    for (guint i = 0; i < statics->stretches->len; i++)
        if (differs(g_array_index(statics->stretches, Stretch, i)))
            return true;
    Stretch own = statics->per_thread;
    return own.size && dlinfo(statics->library, RTLD_DI_TLS_DATA, &own.now) == 0 && own.now && differs(own);
}

/* On most processors the loader has already added the library's own address to a table's. */
static const void *dynamic_table(const struct link_map *library, ElfW(Sxword) tag) {
    for (const ElfW(Dyn) *entry = library->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return at_offset(library, entry->d_un.d_ptr - (entry->d_un.d_ptr < library->l_addr ? 0 : library->l_addr));
    return NULL;
}

const char *statics_find_generator(const void *address) {
    static const char *const generators[] = {"rand",
                                             "random",
                                             "drand48",
                                             "lrand48",
                                             "mrand48",
                                             "_gfortran_rand",
                                             "_gfortran_irand",
                                             "_gfortran_random_r4",
                                             "_gfortran_random_r8",
                                             "_gfortran_arandom_r4",
                                             "_gfortran_arandom_r8",
                                             NULL};
    const struct link_map *library = library_at(address);
    if (!library)
        return NULL;
    const ElfW(Sym) *symbols = dynamic_table(library, DT_SYMTAB);
    const char *names = dynamic_table(library, DT_STRTAB);
    /* In either kind of hash table, the second word counts symbols among which are all that the library imports. */
    const uint32_t *hashes = dynamic_table(library, DT_GNU_HASH);
    if (!hashes)
        hashes = dynamic_table(library, DT_HASH);
    for (uint32_t i = 1; symbols && names && hashes && i < hashes[1]; i++)
        if (symbols[i].st_shndx == SHN_UNDEF && g_strv_contains(generators, names + symbols[i].st_name))
            return names + symbols[i].st_name;
    return NULL;
}
