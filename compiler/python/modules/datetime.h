// The `datetime` module's values. pandas' Timestamp and Timedelta derive from them, with the same layout.
#pragma once

#include "compiler/base/calendar.h"
#include "compiler/python/value.h"

extern const Class date_class, datetime_class, time_class, timedelta_class, timezone_class;

// A date (at midnight), a datetime, or a time (on 1970-01-01).
typedef struct Moment {
    Value base;
    int64_t micros;   // in UTC if there is a zone, and otherwise on the wall clock
    const char *zone; // "UTC", "+05:30" or "Europe/Berlin"; NULL if naive
    const char *unit; // the resolution of one of pandas'; NULL for microseconds
} Moment;

typedef struct Duration {
    Value base;
    int64_t micros;
    const char *unit; // as in a Moment
} Duration;

// `cls` is one of the classes above, or derives from it.
Value *py_moment(Vm *vm, const Class *cls, int64_t micros, const char *zone);
Value *py_duration(Vm *vm, const Class *cls, int64_t micros);
// Microseconds on the moment's own wall clock.
int64_t moment_wall_micros(const Moment *moment);
// The name of the zone that a `tzinfo` value or a string stands for; NULL on failure.
const char *py_zone_name(Vm *vm, Value *zone);
// The `tzinfo` value for a zone's name; None for NULL.
Value *py_zone(Vm *vm, const char *zone);
// The name of the script's local zone, from TZ or the system.
const char *py_local_zone(Vm *vm);
// The clock, in microseconds.
int64_t clock_now(void);
// `strftime`, with `micros` and `zone` as in a Moment.
bool py_add_time(Vm *vm, Text *out, Str format, int64_t micros, const char *zone);
// The name of the zone with this offset, which is whole minutes.
const char *py_fixed_zone(Vm *vm, int64_t offset);
// A row's function that gives `timezone.utc`.
Value *member_utc(Vm *vm, const Call *call);
// As `time.sleep`; it ends early if the run is cancelled, and takes no time in a dry run.
bool py_sleep(Vm *vm, double seconds);
