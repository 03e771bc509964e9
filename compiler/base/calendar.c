#include "compiler/base/calendar.h"

#include "compiler/base/number.h"

// The conversions count years from March, which puts the leap day last, in eras of 400 years.
enum {
    DAYS_PER_ERA = 146097,
    EPOCH_FROM_MARCH_OF_YEAR_0 = 719468
};

bool calendar_is_leap(int year) {
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

int calendar_days_in_month(int year, int month) {
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return lengths[month - 1] + (month == 2 && calendar_is_leap(year));
}

// Within an era, 32 bits without a sign suffice, and they divide faster.
static uint32_t days_before_year(uint32_t year_of_era) {
    return year_of_era * 365 + year_of_era / 4 - year_of_era / 100;
}

static uint32_t days_before_month(uint32_t month_from_march) {
    return (153 * month_from_march + 2) / 5;
}

int64_t calendar_days(int year, int month, int day) {
    int64_t march_year = year - (month <= 2);
    return floor_div(march_year, 400) * DAYS_PER_ERA + days_before_year(floor_mod(march_year, 400)) +
           days_before_month((month + 9) % 12) + day - 1 - EPOCH_FROM_MARCH_OF_YEAR_0;
}

int calendar_weekday(int64_t days) {
    return (int)floor_mod(days + 3, 7);
}

int64_t calendar_micros(Civil civil) {
    return calendar_days(civil.year, civil.month, civil.day) * MICROS_PER_DAY + civil.hour * MICROS_PER_HOUR +
           civil.minute * MICROS_PER_MINUTE + civil.second * MICROS_PER_SECOND + civil.microsecond;
}

Civil calendar_civil(int64_t micros) {
    int64_t days = floor_div(micros, MICROS_PER_DAY) + EPOCH_FROM_MARCH_OF_YEAR_0;
    uint64_t clock = (uint64_t)floor_mod(micros, MICROS_PER_DAY);
    uint32_t seconds = (uint32_t)(clock / MICROS_PER_SECOND);
    uint32_t day_of_era = (uint32_t)floor_mod(days, DAYS_PER_ERA);
    uint32_t leap_days = day_of_era / 1460 - day_of_era / 36524 + day_of_era / (DAYS_PER_ERA - 1);
    uint32_t year_of_era = (day_of_era - leap_days) / 365;
    uint32_t day_of_year = day_of_era - days_before_year(year_of_era);
    uint32_t month_from_march = (5 * day_of_year + 2) / 153;
    int month = (int)((month_from_march + 2) % 12 + 1);
    return (Civil){
        .year = (int)(floor_div(days, DAYS_PER_ERA) * 400 + year_of_era + (month <= 2)),
        .month = month,
        .day = (int)(day_of_year - days_before_month(month_from_march) + 1),
        .hour = (int)(seconds / 3600),
        .minute = (int)(seconds / 60 % 60),
        .second = (int)(seconds % 60),
        .microsecond = (int)(clock % MICROS_PER_SECOND),
    };
}

// Appends two numbers of two digits, each after the separator.
static void add_pairs(Text *out, char separator, unsigned first, unsigned second) {
    const char pairs[] = {separator, (char)('0' + first / 10),  (char)('0' + first % 10),
                          separator, (char)('0' + second / 10), (char)('0' + second % 10)};
    text_add_str(out, (Str){pairs, sizeof pairs});
}

void calendar_add_date(Text *out, Civil civil) {
    if (civil.year < 0)
        text_printf(out, "%04d", civil.year);
    else
        number_add_digits(out, (uint64_t)civil.year, 4);
    add_pairs(out, '-', (unsigned)civil.month, (unsigned)civil.day);
}

void calendar_add_clock(Text *out, Civil civil) {
    number_add_digits(out, (uint64_t)civil.hour, 2);
    add_pairs(out, ':', (unsigned)civil.minute, (unsigned)civil.second);
}

void calendar_add_timestamp(Text *out, int64_t micros) {
    Civil civil = calendar_civil(micros);
    calendar_add_date(out, civil);
    text_add_byte(out, ' ');
    calendar_add_clock(out, civil);
    if (civil.microsecond)
        text_printf(out, ".%06d", civil.microsecond);
}
