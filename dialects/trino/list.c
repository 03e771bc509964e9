// Trino's operations on arrays, which count from 1, and from the end for a negative position.
#include "dialects/trino/trino.h"

static const Sql *build_get(const Call *call) {
    const Datum *position = call_constant(call, 1);
    const char *pattern = position && position->integer >= 0 ? "element_at($0, $1)"
                                                             : "CASE WHEN $1 > 0 THEN element_at($0, $1) END";
    return SQL(call->writer, pattern, call->args.items[0], ansi_count(call, 1, 1));
}

static const Sql *build_slice(const Call *call) {
    return SQL(call->writer, "slice($0, $1, $2)", call->args.items[0], ansi_count(call, 1, 1),
               ansi_count(call, 2, 0));
}

const Rule trino_list[] = {
    {OP_MAKE_LIST, "ARRAY[$*]"},
    {OP_LIST_LENGTH, "cardinality($0)", .flags = WIDE},
    {OP_LIST_GET, .build = build_get},
    {OP_LIST_SLICE, .build = build_slice},
    {OP_LIST_CONCAT, "concat($0, $1)"},
    // With a missing element last, `array_join` would end in a separator.
    {OP_LIST_JOIN, "array_join(filter($0, \"#\" -> \"#\" IS NOT NULL), $1)", TYPE_TEXT_LIST},
    {0},
};
