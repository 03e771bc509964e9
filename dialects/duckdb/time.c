// DuckDB's operations on timestamps.
#include "dialects/ansi/time.h"
#include "dialects/duckdb/duckdb.h"

static const Sql *group_of(const Call *call, const Sql *pattern, const Sql *number) {
    return SQL(call->writer, "nullif(regexp_extract($0, $1, $2), '')", call->args.items[0], pattern, number);
}

static const Sql *build_parse_time(const Call *call) {
    return ansi_parse_time(call, group_of);
}

const Rule duckdb_time[] = {
    {OP_TO_MICROS, "epoch_us($0)", .flags = WIDE},
    {OP_FROM_MICROS, "make_timestamp($0)"},
    {OP_YEAR, "year($0)", .flags = WIDE},
    {OP_MONTH, "month($0)", .flags = WIDE},
    {OP_DAY, "day($0)", .flags = WIDE},
    {OP_HOUR, "hour($0)", .flags = WIDE},
    {OP_MINUTE, "minute($0)", .flags = WIDE},
    {OP_WEEKDAY, "isodow($0) - 1", .flags = WIDE},
    {OP_DAY_OF_YEAR, "dayofyear($0)", .flags = WIDE},
    {OP_PARSE_TIME, .build = build_parse_time},
    {OP_WALL_CLOCK, "timezone($1, make_timestamptz(epoch_us($0)))", .when = zone_is_a_place},
    {0},
};
