// DuckDB's operations on text.
#include "dialects/duckdb/duckdb.h"

const Rule duckdb_text[] = {
    {OP_TO_TEXT, "CAST($0 AS $t)", TYPE_FLOAT},
    {OP_TO_TEXT, "replace(strftime($0, '%Y-%m-%d %H:%M:%S.%f'), '.000000', '')", TYPE_TIMESTAMP},
    {OP_LENGTH, "length($0)", .flags = WIDE},
    {OP_ENDS_WITH, "ends_with($0, $1)"},
    {OP_UPPER, "upper($0)"},
    {OP_LOWER, "lower($0)"},
    // `reverse` keeps a letter and its combining marks together.
    {OP_REVERSE,
     "coalesce(list_aggregate(list_reverse(regexp_extract_all($0, '(?s).')), 'string_agg', ''), $0)"},
    {OP_SPLIT, "string_split($0, $1)", .flags = NEEDS_KNOWN},
    {0},
};
