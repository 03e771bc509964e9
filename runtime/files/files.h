// The file readers of one run, as the engine sees them.
#pragma once

#include "compiler/backend.h"
#include "runtime/local/local.h"

// The members for Parquet and `will_change` are left to the caller.
Files *files_new(Backend *backend, size_t threads, size_t memory_limit);
// Closes what is held open. Allocates nothing, so it may follow a failed allocation.
void files_close(Files *files);
// What `Files.will_change` does for CSV files.
bool files_keep(Files *files, const char *real_path, FileChange change);
// Whether `path` is `changed`, or lies in that folder.
bool path_is_within(const char *path, const char *changed);
// Streams the rows of a PLAN_SCAN whose source has a `file`.
bool csv_supply(const Plan *scan, Sink *sink);
