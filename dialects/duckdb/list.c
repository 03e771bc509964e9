// DuckDB's operations on lists, which count from 1, and from the end for a negative position.
#include "dialects/duckdb/duckdb.h"

static const Sql *build_get(const Call *call) {
    const Datum *position = call_constant(call, 1);
    const char *pattern = position && position->integer >= 0 ? "$0[$1]" : "CASE WHEN $1 > 0 THEN $0[$1] END";
    return SQL(call->writer, pattern, call->args.items[0], ansi_count(call, 1, 1));
}

static const Sql *build_slice(const Call *call) {
    return SQL(call->writer, "list_slice($0, $1 + 1, $1 + $2)", call->args.items[0], ansi_count(call, 1, 0),
               ansi_count(call, 2, 0));
}

static bool separator_is_constant(const Call *call) {
    return call_constant(call, 1);
}

const Rule duckdb_list[] = {
    {OP_MAKE_LIST, "[$*]"},
    {OP_LIST_LENGTH, "len($0)", .flags = WIDE},
    {OP_LIST_GET, .build = build_get},
    {OP_LIST_SLICE, .build = build_slice},
    {OP_LIST_CONCAT, "list_concat($0, $1)", .flags = NEEDS_KNOWN},
    {OP_LIST_JOIN, "coalesce(list_aggregate($0, 'string_agg', $1), '')", TYPE_TEXT_LIST,
     separator_is_constant, .flags = NEEDS_KNOWN},
    {0},
};
