#include "compiler/base/timeformat.h"

#include "compiler/base/number.h"
#include "compiler/base/zone.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const char *const month_names[] = {"January",   "February", "March",    "April",
                                          "May",       "June",     "July",     "August",
                                          "September", "October",  "November", "December"};
static const char *const weekday_names[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                            "Friday", "Saturday", "Sunday"};

const char *timeformat_month_name(int month) {
    return month_names[month - 1];
}

const char *timeformat_weekday_name(int weekday) {
    return weekday_names[weekday];
}

bool timeformat_next(Str format, size_t *offset, TimeToken *token) {
    size_t start = *offset;
    size_t at = start + 1;
    if (start >= format.length)
        return false;
    *token = (TimeToken){0};
    if (format.bytes[start] != '%') {
        while (at < format.length && format.bytes[at] != '%')
            at++;
    } else if (at < format.length && format.bytes[at] == '%') {
        start = at++;
    } else if (at < format.length) {
        if (at + 1 < format.length && format.bytes[at] && strchr("-_0^:", format.bytes[at]))
            token->flag = format.bytes[at++];
        token->directive = format.bytes[at++];
    }
    token->text = str_slice(format, start, at);
    *offset = at;
    return true;
}

bool timeformat_has(Str format, const char *directives) {
    TimeToken token;
    for (size_t at = 0; timeformat_next(format, &at, &token);) {
        if (token.directive && strchr(directives, token.directive))
            return true;
    }
    return false;
}

const char *timeformat_expansion(char directive) {
    static const char *const expansions[128] = {
        ['c'] = "%a %b %e %H:%M:%S %Y",
        ['D'] = "%m/%d/%y",
        ['x'] = "%m/%d/%y",
        ['F'] = "%Y-%m-%d",
        ['T'] = "%H:%M:%S",
        ['X'] = "%H:%M:%S",
        ['R'] = "%H:%M",
        ['r'] = "%I:%M:%S %p",
        ['h'] = "%b",
        ['n'] = "\n",
        ['t'] = "\t",
    };
    return (unsigned char)directive < COUNT_OF(expansions) ? expansions[(unsigned char)directive] : NULL;
}

// A week belongs to the year of its Thursday.
IsoWeek timeformat_iso_week(int64_t days) {
    int weekday = calendar_weekday(days);
    int64_t thursday = days - weekday + 3;
    int year = calendar_civil(thursday * MICROS_PER_DAY).year;
    return (IsoWeek){year, (int)((thursday - calendar_days(year, 1, 1)) / 7) + 1, weekday + 1};
}

typedef struct Numeral {
    char directive;
    int width;
    int value;
} Numeral;

static bool add_numeral(Text *out, TimeToken token, Civil civil, int64_t days) {
    int weekday = calendar_weekday(days);
    int day_of_year = (int)(days - calendar_days(civil.year, 1, 1));
    int hour_of_12 = (civil.hour + 11) % 12 + 1;
    IsoWeek iso = timeformat_iso_week(days);
    const Numeral numerals[] = {
        {'Y', 4, civil.year},
        {'m', 2, civil.month},
        {'d', 2, civil.day},
        {'H', 2, civil.hour},
        {'M', 2, civil.minute},
        {'S', 2, civil.second},
        {'f', 6, civil.microsecond},
        {'y', 2, civil.year % 100},
        {'C', 2, civil.year / 100},
        {'e', 2, civil.day},
        {'k', 2, civil.hour},
        {'I', 2, hour_of_12},
        {'l', 2, hour_of_12},
        {'j', 3, day_of_year + 1},
        {'w', 1, (weekday + 1) % 7},
        {'u', 1, weekday + 1},
        {'U', 2, (day_of_year + 7 - (weekday + 1) % 7) / 7},
        {'W', 2, (day_of_year + 7 - weekday) / 7},
        {'V', 2, iso.week},
        {'G', 4, iso.year},
        {'g', 2, iso.year % 100},
    };
    for (size_t i = 0; i < COUNT_OF(numerals); i++) {
        if (numerals[i].directive != token.directive)
            continue;
        bool blanks = token.flag == '_' || (token.flag != '0' && strchr("ekl", token.directive));
        text_printf(out, blanks ? "%*d" : "%0*d", token.flag == '-' ? 1 : numerals[i].width,
                    numerals[i].value);
        return true;
    }
    return false;
}

static bool add_word(Text *out, TimeToken token, Civil civil, int64_t days) {
    if (!strchr("aAbBpP", token.directive))
        return false;
    Str word = str_of(strchr("aA", token.directive)   ? weekday_names[calendar_weekday(days)]
                      : strchr("bB", token.directive) ? month_names[civil.month - 1]
                      : token.directive == 'p'        ? (civil.hour < 12 ? "AM" : "PM")
                                                      : (civil.hour < 12 ? "am" : "pm"));
    size_t length = strchr("ab", token.directive) ? 3 : word.length;
    for (size_t i = 0; i < length; i++)
        text_add_byte(out, (char)(token.flag == '^' ? toupper(word.bytes[i]) : word.bytes[i]));
    return true;
}

bool timeformat_add(Text *out, Str format, int64_t micros, const char *zone) {
    int64_t offset = zone ? zone_offset(zone, micros) : 0;
    Civil civil = calendar_civil(micros + offset);
    int64_t days = floor_div(micros + offset, MICROS_PER_DAY);
    TimeToken token;
    for (size_t at = 0; timeformat_next(format, &at, &token);) {
        const char *expansion = timeformat_expansion(token.directive);
        if (!token.directive) {
            text_add_str(out, token.text);
        } else if (expansion) {
            timeformat_add(out, str_of(expansion), micros + offset, NULL);
        } else if (token.directive == 'z') {
            if (zone)
                zone_add_offset(out, offset, token.flag == ':' ? ":" : "");
        } else if (token.directive == 'Z') {
            if (zone && !zone_add_abbreviation(out, zone, micros))
                return false;
        } else if (!add_numeral(out, token, civil, days) && !add_word(out, token, civil, days)) {
            return false;
        }
    }
    return true;
}

// What has been read so far. It is copied to try another reading.
typedef struct Scan {
    Str text;
    size_t at;
    int fraction_digits;
    Civil civil;
    bool twelve_hour;
    bool afternoon;
    int day_of_year; // from 1, or 0
    int weekday;     // or -1
    int week;
    char week_directive; // 'U', 'W', 'V' or 0
    bool has_offset;
    int64_t offset;
} Scan;

static char peek(const Scan *scan) {
    return (char)(scan->at < scan->text.length ? scan->text.bytes[scan->at] : 0);
}

static bool accept(Scan *scan, const char *choices) {
    bool found = peek(scan) && strchr(choices, peek(scan));
    scan->at += found;
    return found;
}

static bool read_digits(Scan *scan, int count, int *value) {
    *value = 0;
    for (int i = 0; i < count; i++, scan->at++) {
        if (!isdigit((unsigned char)peek(scan)))
            return false;
        *value = *value * 10 + peek(scan) - '0';
    }
    return true;
}

static bool read_fraction(Scan *scan, size_t most) {
    size_t start = scan->at;
    for (int scale = 100000; scan->at - start < most && isdigit((unsigned char)peek(scan)); scale /= 10)
        scan->civil.microsecond += (scan->text.bytes[scan->at++] - '0') * scale;
    return scan->at > start;
}

static bool read_offset(Scan *scan, bool needs_minutes) {
    scan->has_offset = true;
    if (accept(scan, "Z"))
        return true;
    int sign = peek(scan) == '-' ? -1 : 1;
    int hours = 0;
    int minutes = 0;
    if (!accept(scan, "+-") || !read_digits(scan, 2, &hours))
        return false;
    if ((accept(scan, ":") || needs_minutes || peek(scan)) && !read_digits(scan, 2, &minutes))
        return false;
    scan->offset = sign * (hours * MICROS_PER_HOUR + minutes * MICROS_PER_MINUTE);
    return hours < 24 && minutes < 60;
}

// Returns the name's index, or -1. A `length` of 0 reads whole names.
static int read_name(Scan *scan, const char *const *names, int count, size_t length) {
    for (int i = 0; i < count; i++) {
        size_t wanted = length ? length : strlen(names[i]);
        if (wanted <= scan->text.length - scan->at &&
            strncasecmp(scan->text.bytes + scan->at, names[i], wanted) == 0) {
            scan->at += wanted;
            return i;
        }
    }
    return -1;
}

// Blanks match any run of blanks, and letters match in either case.
static bool read_plain(Scan *scan, Str plain) {
    for (size_t i = 0; i < plain.length; i++) {
        unsigned char wanted = (unsigned char)plain.bytes[i];
        if (!isspace(wanted)) {
            if (scan->at >= scan->text.length || tolower((unsigned char)peek(scan)) != tolower(wanted))
                return false;
            scan->at++;
        } else if (i == 0 || !isspace((unsigned char)plain.bytes[i - 1])) {
            if (!isspace((unsigned char)peek(scan)))
                return false;
            while (isspace((unsigned char)peek(scan)))
                scan->at++;
        }
    }
    return true;
}

static bool read_word(Scan *scan, TimeToken token) {
    static const char *const halves[] = {"AM", "PM"};
    static const char *const zones[] = {"UTC", "GMT"};
    size_t length = islower((unsigned char)token.directive) ? 3 : 0;
    int half = 0;
    switch (token.directive) {
    case 'a':
    case 'A':
        scan->weekday = read_name(scan, weekday_names, 7, length);
        return scan->weekday >= 0;
    case 'b':
    case 'B':
        scan->civil.month = read_name(scan, month_names, 12, length) + 1;
        return scan->civil.month > 0;
    case 'p':
        half = read_name(scan, halves, 2, 0);
        scan->afternoon = half == 1;
        return half >= 0;
    case 'f':
        return read_fraction(scan, (size_t)scan->fraction_digits);
    case 'z':
        return read_offset(scan, scan->fraction_digits != PANDAS_FRACTION_DIGITS);
    case 'Z':
        return read_name(scan, zones, 2, 0) >= 0;
    default:
        return read_plain(scan, token.text);
    }
}

typedef struct NumberRule {
    char directive;
    int fewest_digits;
    int most_digits;
    int low;
    int high;
} NumberRule;

static const NumberRule *number_rule(char directive) {
    static const NumberRule rules[] = {
        {'Y', 4, 4, 0, 9999}, {'m', 1, 2, 1, 12}, {'d', 1, 2, 1, 31},   {'H', 1, 2, 0, 23},
        {'M', 1, 2, 0, 59},   {'S', 1, 2, 0, 61}, {'y', 2, 2, 0, 99},   {'I', 1, 2, 1, 12},
        {'e', 1, 2, 1, 31},   {'w', 1, 1, 0, 6},  {'G', 4, 4, 0, 9999}, {'j', 1, 3, 1, 366},
        {'u', 1, 1, 1, 7},    {'U', 1, 2, 0, 53}, {'W', 1, 2, 0, 53},   {'V', 1, 2, 1, 53},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (rules[i].directive == directive)
            return &rules[i];
    }
    return NULL;
}

static void store_number(Scan *scan, char directive, int value) {
    Civil *civil = &scan->civil;
    if (strchr("YGy", directive))
        civil->year = directive != 'y' ? value : value + (value < 69 ? 2000 : 1900);
    else if (strchr("wu", directive))
        scan->weekday = (value + 6) % 7;
    else if (strchr("UWV", directive))
        scan->week = value;
    else if (strchr("HI", directive))
        civil->hour = value;
    else
        *(directive == 'm'   ? &civil->month
          : directive == 'M' ? &civil->minute
          : directive == 'S' ? &civil->second
          : directive == 'j' ? &scan->day_of_year
                             : &civil->day) = value;
    scan->twelve_hour |= directive == 'I';
    if (strchr("UWV", directive))
        scan->week_directive = directive;
}

// Matches `format` and then `rest`. A number takes the most digits that let the remainder match.
static bool match(Scan *scan, Str format, Str rest) {
    TimeToken token;
    for (size_t at = 0; timeformat_next(format, &at, &token);) {
        const NumberRule *rule = number_rule(token.directive);
        const char *expansion = timeformat_expansion(token.directive);
        Str remainder = str_slice(format, at, format.length);
        if (expansion)
            return match(scan, str_of(expansion), remainder);
        if (!rule && !read_word(scan, token))
            return false;
        if (!rule)
            continue;
        bool padded = strchr("de", token.directive) && accept(scan, " ");
        for (int count = padded ? 1 : rule->most_digits; count >= rule->fewest_digits; count--) {
            Scan attempt = *scan;
            int value = 0;
            if (!read_digits(&attempt, count, &value) || value < rule->low || value > rule->high)
                continue;
            store_number(&attempt, token.directive, value);
            if (match(&attempt, remainder, rest)) {
                *scan = attempt;
                return true;
            }
        }
        return false;
    }
    return rest.length == 0 || match(scan, rest, STR(""));
}

// A directive may appear once, which also bounds the search.
static bool is_parsable(Str format) {
    bool seen[UINT8_MAX + 1] = {0};
    TimeToken token;
    for (size_t at = 0; timeformat_next(format, &at, &token);) {
        if (!token.directive)
            continue;
        if (token.flag || seen[(uint8_t)token.directive] ||
            !(number_rule(token.directive) || strchr("aAbBpfzZcxX", token.directive)))
            return false;
        seen[(uint8_t)token.directive] = true;
    }
    return seen['G'] == seen['V'];
}

static int64_t day_by_week(const Scan *scan) {
    int64_t new_year = calendar_days(scan->civil.year, 1, 1);
    if (scan->week_directive == 'V')
        return new_year + 3 - calendar_weekday(new_year + 3) + INT64_C(7) * (scan->week - 1) + scan->weekday;
    int shift = scan->week_directive == 'U';
    int first = (calendar_weekday(new_year) + shift) % 7;
    int week_start = scan->week == 0 ? -first : (7 - first) % 7 + 7 * (scan->week - 1);
    return new_year + week_start + (scan->weekday + shift) % 7;
}

static TimeParse finish(Scan *scan, ParsedTime *parsed) {
    Civil civil = scan->civil;
    if (scan->twelve_hour)
        civil.hour = civil.hour % 12 + (scan->afternoon ? 12 : 0);
    if (civil.year < 1 || civil.month < 1 || civil.month > 12 || civil.day < 1 ||
        civil.day > calendar_days_in_month(civil.year, civil.month) || civil.hour > 23 || civil.minute > 59 ||
        civil.second > (scan->fraction_digits == PANDAS_FRACTION_DIGITS ? 61 : 59))
        return TIME_OUT_OF_RANGE;
    int64_t wall = calendar_micros(civil);
    int64_t clock = floor_mod(wall, MICROS_PER_DAY);
    if (scan->day_of_year)
        wall = (calendar_days(civil.year, 1, 1) + scan->day_of_year - 1) * MICROS_PER_DAY + clock;
    else if (scan->week_directive && scan->weekday >= 0)
        wall = day_by_week(scan) * MICROS_PER_DAY + clock;
    *parsed = (ParsedTime){wall, scan->has_offset, scan->offset};
    return scan->at < scan->text.length ? TIME_TRAILING : TIME_PARSED;
}

TimeParse timeformat_parse(Str format, Str text, int fraction_digits, ParsedTime *parsed) {
    if (!is_parsable(format))
        return TIME_BAD_FORMAT;
    Scan scan = {text, .fraction_digits = fraction_digits, .civil = {1900, 1, 1}, .weekday = -1};
    return match(&scan, format, STR("")) ? finish(&scan, parsed) : TIME_MISMATCH;
}

static bool read_iso_clock(Scan *scan) {
    if (!read_digits(scan, 2, &scan->civil.hour))
        return false;
    bool colons = peek(scan) == ':';
    int *parts[] = {&scan->civil.minute, &scan->civil.second};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (colons ? !accept(scan, ":") : !isdigit((unsigned char)peek(scan)))
            break;
        if (!read_digits(scan, 2, parts[i]))
            return false;
    }
    if (accept(scan, ".,") && !read_fraction(scan, SIZE_MAX))
        return false;
    return scan->at == scan->text.length || read_offset(scan, false);
}

TimeParse timeformat_parse_iso(Str text, ParsedTime *parsed) {
    Scan scan = {text};
    if (!read_digits(&scan, 4, &scan.civil.year))
        return TIME_MISMATCH;
    bool dashes = accept(&scan, "-");
    if (peek(&scan) == 'W')
        return TIME_BAD_FORMAT;
    if (!read_digits(&scan, 2, &scan.civil.month) || (dashes && !accept(&scan, "-")) ||
        !read_digits(&scan, 2, &scan.civil.day))
        return TIME_MISMATCH;
    if (scan.at < text.length) {
        utf8_next(text, &scan.at);
        if (!read_iso_clock(&scan))
            return TIME_MISMATCH;
    }
    return finish(&scan, parsed);
}
