/* The workbench's page, which is the same for every project and so needs no token. */
#ifndef WORKBENCH_SERVE_STATIC_PAGE_H
#define WORKBENCH_SERVE_STATIC_PAGE_H

typedef struct {
    const char *address, *type, *text;
} StaticFile;

/* NULL if there is none. */
const StaticFile *static_page_find(const char *address);

#endif
