// PostgreSQL's operations on timestamps.
#include "dialects/ansi/time.h"
#include "dialects/postgres/postgres.h"

static const Sql *group_of(const Call *call, const Sql *pattern, const Sql *number) {
    return SQL(call->writer, "($0)[$1]",
               call_share(call, SQL(call->writer, "regexp_match($0, $1)", call->args.items[0], pattern)),
               number);
}

static const Sql *build_parse_time(const Call *call) {
    return ansi_parse_time(call, group_of);
}

const Rule postgres_time[] = {
    {OP_TO_MICROS, "CAST(extract(EPOCH FROM $0) * 1000000 AS $i)", .flags = WIDE},
    // An interval is multiplied as a float, which holds a day's microseconds exactly but not a millennium's.
    {OP_FROM_MICROS, "TIMESTAMP 'epoch' + $0 / 86400000000 * INTERVAL '1 day' + "
                     "$0 % 86400000000 * INTERVAL '1 microsecond'"},
    // `date_part` gives a float, where `extract` builds a slower NUMERIC.
    {OP_YEAR, "CAST(date_part('year', $0) AS $i)", .flags = WIDE},
    {OP_MONTH, "CAST(date_part('month', $0) AS $i)", .flags = WIDE},
    {OP_DAY, "CAST(date_part('day', $0) AS $i)", .flags = WIDE},
    {OP_HOUR, "CAST(date_part('hour', $0) AS $i)", .flags = WIDE},
    {OP_MINUTE, "CAST(date_part('minute', $0) AS $i)", .flags = WIDE},
    {OP_WEEKDAY, "CAST(date_part('isodow', $0) AS $i) - 1", .flags = WIDE},
    {OP_DAY_OF_YEAR, "CAST(date_part('doy', $0) AS $i)", .flags = WIDE},
    {OP_PARSE_TIME, .build = build_parse_time},
    {OP_WALL_CLOCK, "timezone($1, timezone('UTC', $0))", .when = zone_is_a_place},
    {0},
};
