// SQLite's tables of rules, one for each file.
#pragma once

#include "dialects/ansi/portable.h"

extern const Rule sqlite_number[];
extern const Rule sqlite_text[];
extern const Rule sqlite_regex[];
extern const Rule sqlite_time[];

// Microseconds from the year 1, which began on a Monday. They are never negative, so `/` and `%` floor.
#define SINCE_YEAR_ONE "($0 + 62135596800000000)"
#define SECONDS_SQL SINCE_YEAR_ONE " / 1000000 - 62135596800"
#define TIMESTAMP_TEXT_SQL                                                                                   \
    "datetime(" SECONDS_SQL ", 'unixepoch') || iif($0 % 1000000, printf('.%06d', " SINCE_YEAR_ONE            \
    " % 1000000), '')"
