// PostgreSQL's operations on timestamps.
#include "dialects/postgres/postgres.h"

const Rule postgres_time[] = {
    {OP_TO_MICROS, "CAST(extract(EPOCH FROM $0) * 1000000 AS $i)", .flags = WIDE},
    // An interval is multiplied as a float, which holds a day's microseconds exactly but not a millennium's.
    {OP_FROM_MICROS, "TIMESTAMP 'epoch' + $0 / 86400000000 * INTERVAL '1 day' + "
                     "$0 % 86400000000 * INTERVAL '1 microsecond'"},
    // `date_part` gives a float, where `extract` builds a slower NUMERIC.
    {OP_YEAR, "CAST(date_part('year', $0) AS $i)", .flags = WIDE},
    {OP_MONTH, "CAST(date_part('month', $0) AS $i)", .flags = WIDE},
    {OP_DAY, "CAST(date_part('day', $0) AS $i)", .flags = WIDE},
    {0},
};
