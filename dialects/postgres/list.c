// PostgreSQL's operations on arrays, which count from 1.
#include "dialects/postgres/postgres.h"

static const Sql *build_get(const Call *call) {
    return SQL(call->writer, "$0[$1]", call->args.items[0], ansi_count(call, 1, 1));
}

static const Sql *build_slice(const Call *call) {
    return SQL(call->writer, "$0[$1 + 1 : $1 + $2]", call->args.items[0], ansi_count(call, 1, 0),
               ansi_count(call, 2, 0));
}

const Rule postgres_list[] = {
    {OP_MAKE_LIST, "ARRAY[$*]"},
    {OP_LIST_LENGTH, "cardinality($0)"},
    {OP_LIST_GET, .build = build_get},
    {OP_LIST_SLICE, .build = build_slice},
    {OP_LIST_CONCAT, "array_cat($0, $1)", .flags = NEEDS_KNOWN},
    {OP_LIST_JOIN, "array_to_string($0, $1)", TYPE_TEXT_LIST},
    {0},
};
