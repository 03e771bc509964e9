// Parquet files, which an embedded DuckDB reads and writes.
#pragma once

#include "runtime/engine/engine.h"

const Source *parquet_open(Engine *engine, ParquetRead *read);
bool parquet_write(Engine *engine, const ParquetWrite *write);
// Pins what the script may still read of the files at or under a path.
bool parquet_keep(Engine *engine, const char *real_path);
