// A script's own query over frames, which it reads by name as if they were tables.
#pragma once

#include "runtime/engine/source.h"

// The first database that holds a table of the frames, or else the one that reads their Parquet files, or
// else the default one.
Database *over_frames_home(Engine *engine, Queries frames);
const Source *over_frames_open(Database *database, Str sql, NamedRowsList frames);
