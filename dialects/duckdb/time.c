// DuckDB's operations on timestamps.
#include "dialects/duckdb/duckdb.h"

const Rule duckdb_time[] = {
    {OP_TO_MICROS, "epoch_us($0)", .flags = WIDE},
    {OP_FROM_MICROS, "make_timestamp($0)"},
    {OP_YEAR, "year($0)", .flags = WIDE},
    {OP_MONTH, "month($0)", .flags = WIDE},
    {OP_DAY, "day($0)", .flags = WIDE},
    {0},
};
