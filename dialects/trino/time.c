// Trino's operations on timestamps. Its differences and intervals stop at milliseconds.
#include "dialects/ansi/time.h"
#include "dialects/trino/trino.h"

// Within a day of 1970, a float holds every microsecond.
static const Sql *build_to_micros(const Call *call) {
    const Sql *days = SQL(call->writer, "date_diff('day', " EPOCH_SQL ", $0)", call->args.items[0]);
    return SQL(
        call->writer,
        "$1 * 86400000000 + CAST(to_unixtime(with_timezone(date_add('day', -$1, $0), 'UTC')) * 1e6 AS $i)",
        call->args.items[0], days);
}

static bool is_of_date(const Call *call) {
    return call->args.items[0]->read_as == STORED_DATE;
}

// Joni's $ also matches before a final newline, and CAST skips no blank.
static const Sql *group_of(const Call *call, const Sql *pattern, const Sql *number) {
    return SQL(call->writer,
               "ltrim(regexp_extract($0, replace($1, '[[:space:]]', '[\\t-\\r ]') || '\\z', $2))",
               call->args.items[0], pattern, number);
}

static const Sql *build_parse_time(const Call *call) {
    return ansi_parse_time(call, group_of);
}

const Rule trino_time[] = {
    {OP_TO_MICROS, "date_diff('second', " EPOCH_SQL ", $0) * 1000000", .when = is_of_date, .flags = WIDE},
    {OP_TO_MICROS, .build = build_to_micros, .flags = WIDE},
    {OP_FROM_MICROS, "CAST(from_unixtime_nanos(CAST($0 AS DECIMAL(19, 0)) * 1000) AT TIME ZONE 'UTC' AS $s)"},
    {OP_YEAR, "year($0)", .flags = WIDE},
    {OP_MONTH, "month($0)", .flags = WIDE},
    {OP_DAY, "day($0)", .flags = WIDE},
    {OP_HOUR, "hour($0)", .flags = WIDE},
    {OP_MINUTE, "minute($0)", .flags = WIDE},
    {OP_WEEKDAY, "day_of_week($0) - 1", .flags = WIDE},
    {OP_DAY_OF_YEAR, "day_of_year($0)", .flags = WIDE},
    {OP_START_OF_DAY, "date_trunc('day', $0)"},
    {OP_PARSE_TIME, .build = build_parse_time},
    {OP_WALL_CLOCK, "CAST(at_timezone(with_timezone($0, 'UTC'), $1) AS $s)", .when = zone_is_a_place},
    {0},
};
