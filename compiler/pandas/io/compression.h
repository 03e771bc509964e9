// The `compression` parameter of pandas' readers and writers.
#pragma once

#include "compiler/python/vm.h"

typedef enum FileUse {
    FOR_READING,
    FOR_WRITING,
} FileUse;

// Refuses any method but gzip. `compression` may be NULL, and `path` empty.
bool compression_choose(Vm *vm, Value *compression, const char *path, FileUse use, bool *gzip);
