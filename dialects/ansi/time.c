// Operations on timestamps that most engines spell alike.
#include "dialects/ansi/time.h"

#include "compiler/base/timeformat.h"
#include "compiler/base/zone.h"
#include "dialects/ansi/ansi.h"

#include <ctype.h>
#include <string.h>

#define IS_MONTH "$0 BETWEEN 1 AND 9999 AND $1 BETWEEN 1 AND 12"

static const Sql *make_date(Writer *writer, const Sql *year, const Sql *month, const Sql *day) {
    const Sql *last_day =
        SQL(writer,
            "CASE WHEN $1 IN (4, 6, 9, 11) THEN 30 WHEN $1 <> 2 THEN 31 "
            "WHEN mod($0, 4) = 0 AND (mod($0, 100) <> 0 OR mod($0, 400) = 0) THEN 29 ELSE 28 END",
            year, month);
    const Sql *exists =
        SQL(writer, IS_MONTH " AND $2 BETWEEN 1 AND 31 AND $2 <= $3", year, month, day, last_day);
    return IDIOM(writer, DATE_OF, exists, year, month, day);
}

static const Sql *build_make_date(const Call *call) {
    const Sql *const *parts = call->args.items;
    const Datum *day = call_constant(call, 2);
    if (!day || day->integer < 1 || day->integer > 28)
        return make_date(call->writer, parts[0], parts[1], parts[2]);
    return IDIOM(call->writer, DATE_OF, SQL(call->writer, IS_MONTH, parts[0], parts[1]), parts[0], parts[1],
                 parts[2]);
}

typedef enum Part {
    PART_NONE,
    PART_YEAR,
    PART_MONTH,
    PART_DAY,
    PART_WEEK,
    PART_WEEKDAY,
    PART_DAY_OF_YEAR,
    PART_HOUR,
    PART_HALF_DAY,
    PART_MINUTE,
    PART_SECOND,
    PART_MICROSECOND,
    PART_COUNT,
} Part;

// What a directive matches, with longer choices first, and how that text gives its part of the time.
typedef struct Directive {
    char letter;
    Part part;
    const char *regex;
    const char *value;
} Directive;

#define NUMBER "CAST($0 AS INTEGER)"
#define MONTH_NUMBER                                                                                         \
    "CASE lower(substr($0, 1, 3)) WHEN 'jan' THEN 1 WHEN 'feb' THEN 2 WHEN 'mar' THEN 3 WHEN 'apr' THEN 4 "  \
    "WHEN 'may' THEN 5 WHEN 'jun' THEN 6 WHEN 'jul' THEN 7 WHEN 'aug' THEN 8 WHEN 'sep' THEN 9 "             \
    "WHEN 'oct' THEN 10 WHEN 'nov' THEN 11 WHEN 'dec' THEN 12 END"

static const Directive directives[] = {
    {'Y', PART_YEAR, "[0-9]{4}", NUMBER},
    {'y', PART_YEAR, "[0-9]{2}", "mod(" NUMBER " + 31, 100) + 1969"},
    {'m', PART_MONTH, "1[0-2]|0?[1-9]", NUMBER},
    {'b', PART_MONTH, "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", MONTH_NUMBER},
    {'B', PART_MONTH, "january|february|march|april|may|june|july|august|september|october|november|december",
     MONTH_NUMBER},
    {'d', PART_DAY, "3[01]|[12][0-9]|[ 0]?[1-9]", NUMBER},
    {'j', PART_DAY_OF_YEAR, "36[0-6]|3[0-5][0-9]|[12][0-9][0-9]|0?[1-9][0-9]|0?0?[1-9]", NUMBER " - 1"},
    {'G', PART_YEAR, "[0-9]{4}", NUMBER},
    {'V', PART_WEEK, "5[0-3]|[1-4][0-9]|0?[1-9]", NUMBER},
    {'U', PART_WEEK, "5[0-3]|[0-4]?[0-9]", NUMBER},
    {'W', PART_WEEK, "5[0-3]|[0-4]?[0-9]", NUMBER},
    {'u', PART_WEEKDAY, "[1-7]", NUMBER},
    {'w', PART_WEEKDAY, "[0-6]", NUMBER},
    {'H', PART_HOUR, "2[0-3]|[01]?[0-9]", NUMBER},
    {'I', PART_HOUR, "1[0-2]|0?[1-9]", "mod(" NUMBER ", 12)"},
    {'p', PART_HALF_DAY, "am|pm", "CASE lower($0) WHEN 'pm' THEN 12 ELSE 0 END"},
    {'M', PART_MINUTE, "[0-5]?[0-9]", NUMBER},
    {'S', PART_SECOND, "6[01]|[0-5]?[0-9]", NUMBER},
    {'f', PART_MICROSECOND, "[0-9]{1,9}", "CAST(rpad($0, 6, '0') AS INTEGER)"},
    {'a', PART_NONE, "mon|tue|wed|thu|fri|sat|sun"},
    {'A', PART_NONE, "monday|tuesday|wednesday|thursday|friday|saturday|sunday"},
    {'z', PART_NONE, "z|[+-](?:2[0-3]|[01][0-9])(?::?[0-5][0-9])?"},
    {'Z', PART_NONE, "utc|gmt"},
};

// A format as a regular expression, and the directive and the group that hold each part.
typedef struct Reading {
    Text regex;
    int64_t group_count;
    const Directive *directives[PART_COUNT];
    int64_t groups[PART_COUNT];
} Reading;

static void add_plain(Text *regex, Str plain) {
    for (size_t i = 0; i < plain.length; i++) {
        unsigned char byte = (unsigned char)plain.bytes[i];
        if (isspace(byte)) {
            text_add(regex, i && isspace((unsigned char)plain.bytes[i - 1]) ? "" : "[[:space:]]+");
            continue;
        }
        text_add(regex, byte && strchr("\\^$.|?*+()[]{}", byte) ? "\\" : "");
        text_add_byte(regex, (char)byte);
    }
}

static bool add_format(Reading *reading, Str format) {
    TimeToken token;
    for (size_t at = 0; timeformat_next(format, &at, &token);) {
        const Directive *directive = NULL;
        for (size_t i = 0; i < COUNT_OF(directives); i++)
            directive = directives[i].letter == token.directive ? &directives[i] : directive;
        if (!token.directive) {
            add_plain(&reading->regex, token.text);
        } else if (!directive || token.flag) {
            return false;
        } else if (directive->part == PART_NONE) {
            text_printf(&reading->regex, "(?:%s)", directive->regex);
        } else {
            text_printf(&reading->regex, "(%s)", directive->regex);
            reading->directives[directive->part] = directive;
            reading->groups[directive->part] = ++reading->group_count;
        }
    }
    return true;
}

// `weekday` is 1 on Monday, and 0 or 7 on Sunday. Week 1 starts on the year's first Sunday for %U, on its
// first Monday for %W, and on the Monday before 4 January for %V.
static const Sql *day_by_week(Writer *writer, char letter, const Sql *new_year, const Sql *week,
                              const Sql *weekday) {
    const char *days_before = letter == 'U' ? "$0 % 7" : "($0 + 6) % 7";
    const Sql *first =
        SQL(writer, days_before, SQL(writer, "CAST(extract(DOW FROM $0) AS INTEGER)", new_year));
    const Sql *start = SQL(writer,
                           letter == 'V' ? "7 * $1 - 4 - ($0 + 3) % 7"
                                         : "CASE WHEN $1 = 0 THEN 0 - $0 ELSE (7 - $0) % 7 + 7 * $1 - 7 END",
                           first, week);
    return SQL(writer, "$0 + ($1 + $2) * INTERVAL '1' DAY", new_year, start,
               SQL(writer, days_before, weekday));
}

static bool is_exact(const Directive *const *used) {
    bool has_day = used[PART_MONTH] || used[PART_DAY];
    if (used[PART_WEEK] && (!used[PART_WEEKDAY] || used[PART_DAY_OF_YEAR] || has_day))
        return false;
    return used[PART_DAY_OF_YEAR] ? !has_day
                                  : has_day || used[PART_YEAR] || used[PART_HOUR] || used[PART_MINUTE];
}

const Sql *ansi_parse_time(const Call *call, GroupFunction *group_of) {
    static const char *const units[PART_COUNT] = {
        [PART_DAY_OF_YEAR] = "$0 + $1 * INTERVAL '1' DAY", [PART_HOUR] = "$0 + $1 * INTERVAL '1' HOUR",
        [PART_HALF_DAY] = "$0 + $1 * INTERVAL '1' HOUR",   [PART_MINUTE] = "$0 + $1 * INTERVAL '1' MINUTE",
        [PART_SECOND] = "$0 + $1 * INTERVAL '1' SECOND",
    };
    Writer *writer = call->writer;
    const Datum *format = call_constant(call, 1);
    Reading reading = {{writer->arena}};
    text_add(&reading.regex, "(?i)^");
    const Directive **used = reading.directives;
    if (!format || !add_format(&reading, format->text) || !is_exact(used))
        return sql_decline(writer, "the time format has no exact form in SQL");
    if (!used[PART_HOUR] || used[PART_HOUR]->letter != 'I')
        used[PART_HALF_DAY] = NULL;
    text_add_byte(&reading.regex, '$');
    const Sql *pattern = sql_text(writer, text_str(&reading.regex));
    const Sql *parts[PART_COUNT] = {0};
    for (Part part = PART_YEAR; part < PART_COUNT; part++) {
        const Sql *number = sql_literal(writer, datum_int(used[part]          ? reading.groups[part]
                                                          : part == PART_YEAR ? 1900
                                                                              : 1));
        parts[part] = used[part] ? SQL(writer, used[part]->value, group_of(call, pattern, number)) : number;
    }
    const Sql *time = make_date(writer, parts[PART_YEAR], parts[PART_MONTH], parts[PART_DAY]);
    if (used[PART_WEEK])
        time = day_by_week(writer, used[PART_WEEK]->letter, time, parts[PART_WEEK], parts[PART_WEEKDAY]);
    for (Part part = PART_DAY_OF_YEAR; part < PART_MICROSECOND; part++)
        time = used[part] ? SQL(writer, units[part], time, parts[part]) : time;
    return used[PART_MICROSECOND] ? IDIOM(writer, MICROS_LATER, time, parts[PART_MICROSECOND]) : time;
}

bool zone_is_a_place(const Call *call) {
    const Datum *zone = call_constant(call, 1);
    return zone && str_find(zone->text, STR("/"), 0) > 0 &&
           zone_is_valid(str_copy(call->writer->arena, zone->text).bytes);
}

const Rule ansi_time[] = {
    {OP_YEAR, "CAST(extract(YEAR FROM $0) AS $i)", .flags = WIDE},
    {OP_MONTH, "CAST(extract(MONTH FROM $0) AS $i)", .flags = WIDE},
    {OP_DAY, "CAST(extract(DAY FROM $0) AS $i)", .flags = WIDE},
    {OP_HOUR, "CAST(extract(HOUR FROM $0) AS $i)", .flags = WIDE},
    {OP_MINUTE, "CAST(extract(MINUTE FROM $0) AS $i)", .flags = WIDE},
    {OP_START_OF_DAY, "CAST(CAST($0 AS DATE) AS $s)"},
    {OP_MAKE_DATE, .build = build_make_date},
    {0},
};
