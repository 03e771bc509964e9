// DuckDB's tables of rules, one for each file.
#pragma once

#include "dialects/ansi/ansi.h"

extern const Rule duckdb_number[];
extern const Rule duckdb_text[];
extern const Rule duckdb_regex[];
extern const Rule duckdb_time[];
extern const Rule duckdb_list[];
extern const Rule duckdb_folds[];
