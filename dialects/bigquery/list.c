// BigQuery's operations on arrays.
#include "dialects/ansi/text.h"
#include "dialects/bigquery/bigquery.h"

static const Sql *build_slice(const Call *call) {
    return SQL(call->writer, EACH_ITEM("$0", "_item", " WHERE _place >= $1 AND _place - $1 < $2"),
               ansi_plain_operand(call), call->args.items[1], call->args.items[2]);
}

const Rule bigquery_list[] = {
    {OP_MAKE_LIST, "[$*]"},
    {OP_LIST_LENGTH, "array_length($0)"},
    {OP_LIST_GET, "$0[SAFE_OFFSET($1)]"},
    {OP_LIST_SLICE, .build = build_slice, .flags = NEEDS_KNOWN},
    {OP_LIST_CONCAT, "array_concat($0, $1)"},
    {OP_LIST_JOIN, "array_to_string($0, $1)", TYPE_TEXT_LIST},
    {0},
};
