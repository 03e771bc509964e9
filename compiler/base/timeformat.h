// The formats of strftime and strptime, in the C locale.
#pragma once

#include "compiler/base/calendar.h"

// A directive, or a run of plain text. "%%" is the plain text "%".
typedef struct TimeToken {
    char directive; // 'Y' for "%Y"; 0 for plain text
    char flag;      // '-' in "%-d", ':' in "%:z", also '_', '0' or '^'; or 0
    Str text;       // the plain text, or the directive as written
} TimeToken;

// Steps through a format, from `*offset` = 0. False at the end.
bool timeformat_next(Str format, size_t *offset, TimeToken *token);
// Whether the format has any of these directives.
bool timeformat_has(Str format, const char *directives);
// What a shorthand stands for, as "%H:%M:%S" for 'T'; NULL if the directive is none.
const char *timeformat_expansion(char directive);
// "January" for 1, and "Monday" for 0.
const char *timeformat_month_name(int month);
const char *timeformat_weekday_name(int weekday);

typedef struct IsoWeek {
    int year;
    int week;
    int weekday; // Monday is 1
} IsoWeek;

IsoWeek timeformat_iso_week(int64_t days);

// Appends the time. `micros` is in UTC if there is a `zone`, and otherwise on the wall clock. False for a
// directive that is unknown, or a zone whose abbreviation is.
bool timeformat_add(Text *out, Str format, int64_t micros, const char *zone);

typedef struct ParsedTime {
    int64_t wall; // microseconds; parts that the text lacks are those of 1900-01-01 00:00
    bool has_offset;
    int64_t offset;
} ParsedTime;

typedef enum TimeParse {
    TIME_PARSED,
    TIME_MISMATCH,
    TIME_TRAILING,     // the format matched only a prefix; the result is set
    TIME_OUT_OF_RANGE, // as February 30 is
    TIME_BAD_FORMAT,   // a directive is unknown or is not supported
} TimeParse;

enum {
    PANDAS_FRACTION_DIGITS = 9
};

// As `datetime.strptime`. "%f" takes up to `fraction_digits` digits: 6 in Python, and more in pandas, whose
// "%z" also does without minutes, and whose "%S" runs on into the next minute.
TimeParse timeformat_parse(Str format, Str text, int fraction_digits, ParsedTime *parsed);
// As `datetime.fromisoformat`, for calendar dates: "2024-03-01", "20240301T0630", "2024-03-01 06:30:00.5Z".
TimeParse timeformat_parse_iso(Str text, ParsedTime *parsed);
