// Operations on text that most engines spell alike.
#include "dialects/ansi/ansi.h"

// In pairs, so that hoisting sees how deeply a long chain nests.
static const Sql *build_concat(const Call *call) {
    const Sql *joined = call->args.items[0];
    for (size_t i = 1; i < call->args.count; i++)
        joined = SQL(call->writer, "$0 || $1", joined, call->args.items[i]);
    return joined;
}

static const Sql *build_substring(const Call *call) {
    return SQL(call->writer, "substr($0, $1, $2)", call->args.items[0], ansi_count(call, 1, 1),
               ansi_count(call, 2, 0));
}

static const Sql *build_repeat(const Call *call) {
    return SQL(call->writer, "repeat($0, $1)", call->args.items[0], ansi_count(call, 1, 0));
}

const Rule ansi_text[] = {
    {OP_TO_TEXT, "CASE $0 WHEN TRUE THEN 'True' WHEN FALSE THEN 'False' END", TYPE_BOOL},
    {OP_TO_TEXT, "CAST($0 AS $t)", TYPE_INT},
    {OP_TO_TEXT, "CAST($0 AS $t)", TYPE_DECIMAL},
    {OP_TO_TEXT, "CAST($0 AS $t)", TYPE_OPAQUE},
    {OP_CONCAT, .build = build_concat},
    {OP_LENGTH, "char_length($0)"},
    {OP_SUBSTRING, .build = build_substring},
    {OP_FIND, "strpos($0, $1) - 1"},
    {OP_STARTS_WITH, "starts_with($0, $1)"},
    {OP_ENDS_WITH, "right($0, char_length($1)) = $1"},
    {OP_REPLACE, "replace($0, $1, $2)"},
    {OP_STRIP_LEFT, "ltrim($0, $1)"},
    {OP_STRIP_RIGHT, "rtrim($0, $1)"},
    {OP_REPEAT, .build = build_repeat},
    {0},
};
