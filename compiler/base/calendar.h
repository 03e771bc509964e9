// The proleptic Gregorian calendar. Days and microseconds count from 1970-01-01 00:00.
#pragma once

#include "compiler/base/text.h"

#define MICROS_PER_SECOND INT64_C(1000000)
#define MICROS_PER_MINUTE (60 * MICROS_PER_SECOND)
#define MICROS_PER_HOUR (60 * MICROS_PER_MINUTE)
#define MICROS_PER_DAY (24 * MICROS_PER_HOUR)

typedef struct Civil {
    int year;
    int month; // from 1
    int day;   // from 1
    int hour;
    int minute;
    int second;
    int microsecond;
} Civil;

bool calendar_is_leap(int year);
int calendar_days_in_month(int year, int month);
int64_t calendar_days(int year, int month, int day);
// Monday is 0.
int calendar_weekday(int64_t days);
int64_t calendar_micros(Civil civil);
Civil calendar_civil(int64_t micros);
// Append "2024-02-29", and "13:05:00".
void calendar_add_date(Text *out, Civil civil);
void calendar_add_clock(Text *out, Civil civil);
// Appends "2024-02-29 13:05:00", and six more digits if there is a fraction of a second.
void calendar_add_timestamp(Text *out, int64_t micros);
