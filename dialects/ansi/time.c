// Operations on timestamps that most engines spell alike.
#include "dialects/ansi/ansi.h"

static const Sql *build_make_date(const Call *call) {
    Writer *writer = call->writer;
    const Sql *last_day = sql_fill(writer,
                                   "CASE WHEN $1 IN (4, 6, 9, 11) THEN 30 WHEN $1 <> 2 THEN 31 "
                                   "WHEN $0 % 4 = 0 AND ($0 % 100 <> 0 OR $0 % 400 = 0) THEN 29 ELSE 28 END",
                                   call->args);
    return SQL(
        writer,
        "CASE WHEN $0 BETWEEN 1 AND 9999 AND $1 BETWEEN 1 AND 12 AND $2 BETWEEN 1 AND 31 AND $2 <= $3 "
        "THEN CAST(make_date(CAST($0 AS INTEGER), CAST($1 AS INTEGER), CAST($2 AS INTEGER)) AS $s) END",
        call->args.items[0], call->args.items[1], call->args.items[2], last_day);
}

const Rule ansi_time[] = {
    {OP_YEAR, "CAST(extract(YEAR FROM $0) AS $i)", .flags = WIDE},
    {OP_MONTH, "CAST(extract(MONTH FROM $0) AS $i)", .flags = WIDE},
    {OP_DAY, "CAST(extract(DAY FROM $0) AS $i)", .flags = WIDE},
    {OP_START_OF_DAY, "CAST(CAST($0 AS DATE) AS $s)"},
    {OP_MAKE_DATE, .build = build_make_date},
    {0},
};
