/* A file of examples, with the model that it names. */
#ifndef ENGINE_EXAMPLE_FILE_H
#define ENGINE_EXAMPLE_FILE_H

#include "engine/example.h"
#include "engine/loading.h"

typedef struct {
    Arena *arena;
    Loaded loaded;
    Subject subject;
    Example *examples;
    uint32_t count;
} ExampleFile;

/* False after errors, which are in the diagnostics of `loaded`. Close it either way. */
bool example_file_open(const EngineHost *host, const char *path, ExampleFile *file);
void example_file_close(ExampleFile *file);

#endif
