// Merges sorted runs, holding one page of each. Rows that tie come in the order of their runs.
#pragma once

#include "runtime/local/buffer.h"
#include "runtime/local/workspace.h"

typedef VECTOR(Buffer *) Buffers;

typedef struct Merge {
    const Workspace *workspace;
    Buffers runs; // none is empty
    Order order;
    Places keys;
    const Places *outputs; // NULL for every column
    size_t first;          // the merged rows that are wanted
    size_t end;
} Merge;

bool merge_runs(const Merge *merge, Sink *sink);
