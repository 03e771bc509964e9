// The date, datetime and time classes.
#include "compiler/python/modules/datetime.h"

#include "compiler/base/map.h"
#include "compiler/base/number.h"
#include "compiler/base/timeformat.h"
#include "compiler/base/zone.h"
#include "compiler/python/modules/modules.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

enum {
    EPOCH_ORDINAL = 719163,
    DATE_FIELDS = 3,
    ALL_FIELDS = 7,
};

// Which class a static row makes.
enum {
    DATE,
    DATETIME,
    TIME,
    UTC_DATETIME, // naive, on UTC's clock
};

static const Class *const classes[] = {&date_class, &datetime_class, &time_class, &datetime_class};
static const char *const field_names[ALL_FIELDS] = {"year",   "month",  "day",        "hour",
                                                    "minute", "second", "microsecond"};

static int *field(Civil *civil, size_t index) {
    int *fields[] = {&civil->year,   &civil->month,  &civil->day,        &civil->hour,
                     &civil->minute, &civil->second, &civil->microsecond};
    return fields[index];
}

Value *py_moment(Vm *vm, const Class *cls, int64_t micros, const char *zone) {
    Moment *moment = NEW_VALUE(vm, Moment, cls);
    moment->micros = micros;
    moment->zone = zone;
    return &moment->base;
}

int64_t moment_wall_micros(const Moment *moment) {
    return moment->micros + (moment->zone ? zone_offset(moment->zone, moment->micros) : 0);
}

int64_t clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * MICROS_PER_SECOND + now.tv_nsec / 1000;
}

static int64_t wall_of(const Value *moment) {
    return moment_wall_micros((const Moment *)moment);
}

static int64_t days_of(const Value *moment) {
    return floor_div(wall_of(moment), MICROS_PER_DAY);
}

static const char *zone_of(const Value *moment) {
    return ((const Moment *)moment)->zone;
}

static int kind_of(const Value *value) {
    return value_is(value, &datetime_class) ? DATETIME
           : value_is(value, &date_class)   ? DATE
           : value_is(value, &time_class)   ? TIME
                                            : -1;
}

// A date drops the clock, and a time the day.
static Value *from_wall(Vm *vm, const Class *cls, int64_t wall, const char *zone) {
    if (wall < calendar_days(1, 1, 1) * MICROS_PER_DAY || wall >= calendar_days(10000, 1, 1) * MICROS_PER_DAY)
        return py_raise(vm, "OverflowError", "date value out of range");
    if (cls == &date_class)
        return py_moment(vm, cls, wall - floor_mod(wall, MICROS_PER_DAY), NULL);
    if (cls == &time_class && zone)
        return py_refuse(vm, "a time of day with a time zone is not supported");
    if (cls == &time_class)
        return py_moment(vm, cls, floor_mod(wall, MICROS_PER_DAY), NULL);
    ZoneReading reading = zone ? zone_read_wall(zone, wall) : (ZoneReading){.before = wall};
    if (reading.kind == WALL_NONEXISTENT)
        return py_refuse(vm, "a time that the clocks of %s skipped is not supported", zone);
    return py_moment(vm, cls, reading.before, zone);
}

// Leaves `*zone` alone unless the argument is given.
static bool read_zone(Vm *vm, const Call *call, const char *name, const char **zone) {
    if (arg_exists(call, name) && arg_given(call, name))
        *zone = arg(call, name) ? py_zone_name(vm, arg(call, name)) : NULL;
    return !py_failed(vm);
}

// Overrides the fields that the call gives.
static Value *from_fields(Vm *vm, const Call *call, const Class *cls, Civil civil, const char *zone) {
    static const int highest[ALL_FIELDS] = {9999, 12, 31, 23, 59, 59, 999999};
    for (size_t i = 0; i < ALL_FIELDS; i++) {
        int64_t value = arg(call, field_names[i]) ? arg_int(call, field_names[i]) : *field(&civil, i);
        int lowest = i < DATE_FIELDS;
        if (i == 0 && (value < lowest || value > highest[i]))
            return py_raise(vm, "ValueError", "year %" PRId64 " is out of range", value);
        if (i == 2 && (value < lowest || value > calendar_days_in_month(civil.year, civil.month)))
            return py_raise(vm, "ValueError", "day is out of range for month");
        if (value < lowest || value > highest[i])
            return py_raise(vm, "ValueError", "%s must be in %d..%d", field_names[i], lowest, highest[i]);
        *field(&civil, i) = (int)value;
    }
    return read_zone(vm, call, "tzinfo", &zone) ? from_wall(vm, cls, calendar_micros(civil), zone) : NULL;
}

static Value *construct(Vm *vm, const Call *call) {
    return from_fields(vm, call, classes[call->method->variant], (Civil){1970, 1, 1}, NULL);
}

static Value *replace(Vm *vm, const Call *call) {
    return from_fields(vm, call, call->self->cls, calendar_civil(wall_of(call->self)), zone_of(call->self));
}

// `now`, and with a timestamp `fromtimestamp`.
static Value *from_instant(Vm *vm, const Call *call) {
    int kind = call->method->variant;
    int64_t utc = clock_now();
    const char *zone = NULL;
    if (arg(call, "timestamp")) {
        double whole = 0;
        double fraction = modf(arg_float(call, "timestamp"), &whole);
        if (!(whole > -62135596800.0 && whole < 253402300800.0))
            return py_raise(vm, "ValueError", "year is out of range");
        utc = (int64_t)whole * MICROS_PER_SECOND + llrint(fraction * MICROS_PER_SECOND);
    }
    if (!read_zone(vm, call, "tz", &zone))
        return NULL;
    if (zone)
        return py_moment(vm, &datetime_class, utc, zone);
    return from_wall(vm, classes[kind],
                     utc + (kind == UTC_DATETIME ? 0 : zone_offset(py_local_zone(vm), utc)), NULL);
}

static Value *from_ordinal(Vm *vm, const Call *call) {
    int64_t ordinal = arg_int(call, "ordinal");
    if (ordinal < 1 || ordinal >= calendar_days(10000, 1, 1) + EPOCH_ORDINAL)
        return py_raise(vm, "ValueError", "ordinal is out of range");
    return from_wall(vm, classes[call->method->variant], (ordinal - EPOCH_ORDINAL) * MICROS_PER_DAY, NULL);
}

static Value *extreme(Vm *vm, const Call *call) {
    bool lowest = strcmp(call->method->name, "min") == 0;
    return from_wall(vm, classes[call->method->variant],
                     calendar_days(lowest ? 1 : 10000, 1, 1) * MICROS_PER_DAY - !lowest, NULL);
}

static Value *from_iso(Vm *vm, const Call *call) {
    int kind = call->method->variant;
    Str text = arg_str(call, "text");
    ParsedTime parsed;
    TimeParse outcome = timeformat_parse_iso(
        kind == TIME ? text_of(py_strf(vm, "1970-01-01T%s", text.bytes)) : text, &parsed);
    if (outcome == TIME_BAD_FORMAT)
        return py_refuse(vm, "ISO week dates are not supported");
    if (outcome != TIME_PARSED || (kind == DATE && text.length > strlen("2024-01-01")))
        return py_raise(vm, "ValueError", "Invalid isoformat string: %s", py_show(vm, arg(call, "text")));
    return from_wall(vm, classes[kind], parsed.wall,
                     parsed.has_offset ? py_fixed_zone(vm, parsed.offset) : NULL);
}

static Value *parse(Vm *vm, const Call *call) {
    ParsedTime parsed;
    TimeParse outcome = timeformat_parse(arg_str(call, "format"), arg_str(call, "text"), 6, &parsed);
    if (outcome == TIME_PARSED)
        return from_wall(vm, &datetime_class, parsed.wall,
                         parsed.has_offset ? py_fixed_zone(vm, parsed.offset) : NULL);
    if (outcome == TIME_BAD_FORMAT)
        return py_refuse(vm, "the time format %s is not supported", py_show(vm, arg(call, "format")));
    if (outcome == TIME_MISMATCH)
        return py_raise(vm, "ValueError", "time data %s does not match format %s",
                        py_show(vm, arg(call, "text")), py_show(vm, arg(call, "format")));
    return py_raise(vm, "ValueError",
                    outcome == TIME_TRAILING ? "unconverted data remains" : "day is out of range for month");
}

static Value *combine(Vm *vm, const Call *call) {
    Value *date = arg_or_none(call, "date");
    Value *time = arg_or_none(call, "time");
    const char *zone = NULL;
    if (!value_is(date, &date_class) || kind_of(time) != TIME)
        return py_raise(vm, "TypeError", "combine() takes a date and a time");
    return read_zone(vm, call, "tzinfo", &zone)
               ? from_wall(vm, &datetime_class, days_of(date) * MICROS_PER_DAY + wall_of(time), zone)
               : NULL;
}

static Value *get_field(Vm *vm, const Call *call) {
    Civil civil = calendar_civil(wall_of(call->self));
    return py_int(vm, *field(&civil, (size_t)call->method->variant));
}

static Value *get_part(Vm *vm, const Call *call) {
    return from_wall(vm, classes[call->method->variant], wall_of(call->self), NULL);
}

static Value *weekday(Vm *vm, const Call *call) {
    return py_int(vm, calendar_weekday(days_of(call->self)) + call->method->variant);
}

static Value *to_ordinal(Vm *vm, const Call *call) {
    return py_int(vm, days_of(call->self) + EPOCH_ORDINAL);
}

static Value *iso_calendar(Vm *vm, const Call *call) {
    IsoWeek iso = timeformat_iso_week(days_of(call->self));
    return py_record(vm, "datetime.IsoCalendarDate", "year week weekday",
                     VALUES(py_int(vm, iso.year), py_int(vm, iso.week), py_int(vm, iso.weekday)));
}

// A naive datetime is taken as local time.
static int64_t instant_of(Vm *vm, const Value *value) {
    const Moment *moment = (const Moment *)value;
    return moment->zone ? moment->micros : zone_read_wall(py_local_zone(vm), moment->micros).before;
}

static Value *timestamp(Vm *vm, const Call *call) {
    return py_float(vm, (double)instant_of(vm, call->self) / MICROS_PER_SECOND);
}

static Value *as_time_zone(Vm *vm, const Call *call) {
    int64_t utc = instant_of(vm, call->self);
    const char *zone = arg(call, "tz") ? py_zone_name(vm, arg(call, "tz"))
                                       : py_fixed_zone(vm, zone_offset(py_local_zone(vm), utc));
    return zone ? py_moment(vm, call->self->cls, utc, zone) : NULL;
}

static Value *zone_info(Vm *vm, const Call *call) {
    return py_zone(vm, zone_of(call->self));
}

// The variant is true for the daylight saving alone.
static Value *utc_offset(Vm *vm, const Call *call) {
    const Moment *moment = (Moment *)call->self;
    if (!moment->zone || (call->method->variant && zone_is_fixed(moment->zone, NULL)))
        return vm->none;
    ZonePeriod period = zone_period(moment->zone, moment->micros);
    return py_duration(vm, &timedelta_class, call->method->variant ? period.saving : period.offset);
}

bool py_add_time(Vm *vm, Text *out, Str format, int64_t micros, const char *zone) {
    return timeformat_add(out, format, micros, zone) ||
           refuse(vm->context, "the time format \"%.*s\" is not supported here", STR_ARGS(format));
}

static bool add_formatted(Vm *vm, Value *self, Str format, Text *out) {
    int64_t micros =
        ((Moment *)self)->micros + (kind_of(self) == TIME ? calendar_days(1900, 1, 1) * MICROS_PER_DAY : 0);
    return py_add_time(vm, out, format, micros, zone_of(self));
}

static Value *formatted(Vm *vm, Value *self, Str format) {
    Text out = {vm->heap};
    return add_formatted(vm, self, format, &out) ? py_text(vm, &out) : NULL;
}

static Value *to_text(Vm *vm, const Call *call) {
    return formatted(vm, call->self, arg(call, "format") ? arg_str(call, "format") : STR("%c"));
}

static Value *zone_abbreviation(Vm *vm, const Call *call) {
    return zone_of(call->self) ? formatted(vm, call->self, STR("%Z")) : vm->none;
}

static bool format(Vm *vm, Value *self, Str spec, Text *out) {
    return spec.length ? add_formatted(vm, self, spec, out) : py_add_str(vm, out, self);
}

static void add_iso(Vm *vm, Text *out, Value *self, Str separator, Str precision) {
    static const char *const precisions[] = {"hours", "minutes", "seconds", "milliseconds", "microseconds"};
    int kind = kind_of(self);
    if (kind != TIME)
        add_formatted(vm, self, STR("%F"), out);
    if (kind == DATE)
        return;
    text_add_str(out, kind == TIME ? STR("") : separator);
    size_t length =
        floor_mod(wall_of(self), MICROS_PER_SECOND) ? strlen("00:00:00.000000") : strlen("00:00:00");
    for (size_t i = 0; i < COUNT_OF(precisions); i++)
        length = str_is(precision, precisions[i]) ? 3 * i + (i < 3 ? 2 : 3) : length;
    text_add_str(out, str_slice(text_of(formatted(vm, self, STR("%T.%f"))), 0, length));
    add_formatted(vm, self, STR("%:z"), out);
}

static Value *iso_format(Vm *vm, const Call *call) {
    Text out = {vm->heap};
    add_iso(vm, &out, call->self, arg(call, "sep") ? arg_str(call, "sep") : STR(""),
            arg(call, "timespec") ? arg_str(call, "timespec") : STR(""));
    return py_text(vm, &out);
}

static bool show_plain(Vm *vm, Value *self, Text *out) {
    add_iso(vm, out, self, STR(" "), STR(""));
    return true;
}

static bool show_repr(Vm *vm, Value *self, Text *out) {
    int kind = kind_of(self);
    Civil civil = calendar_civil(wall_of(self));
    size_t first = kind == TIME ? DATE_FIELDS : 0;
    size_t end = kind == DATE ? DATE_FIELDS : ALL_FIELDS - (civil.microsecond ? 0 : civil.second ? 1 : 2);
    text_printf(out, "datetime.%s", classes[kind]->name);
    for (size_t i = first; i < end; i++)
        text_printf(out, "%s%d", i == first ? "(" : ", ", *field(&civil, i));
    if (zone_of(self))
        text_printf(out, ", tzinfo=%s", py_show(vm, py_zone(vm, zone_of(self))));
    text_add_byte(out, ')');
    return true;
}

static bool hash(Vm *vm, Value *self, uint64_t *result) {
    (void)vm;
    *result = hash_mix(1, (uint64_t)((Moment *)self)->micros);
    return true;
}

// Python adds on the wall clock, and pandas' Timestamp to the instant.
static Value *shift(Vm *vm, Value *self, int64_t micros, int sign) {
    const Moment *moment = (Moment *)self;
    if (self->cls == &date_class)
        micros -= floor_mod(micros, MICROS_PER_DAY);
    if (self->cls != &datetime_class && moment->zone)
        return py_moment(vm, self->cls, moment->micros + sign * micros, moment->zone);
    return from_wall(vm, self->cls, wall_of(self) + sign * micros, moment->zone);
}

static Value *binary(Vm *vm, Operator op, Value *left, Value *right) {
    if (op == PY_ADD && value_is(left, &timedelta_class) && value_is(right, &date_class))
        return shift(vm, right, ((Duration *)left)->micros, 1);
    if ((op == PY_ADD || op == PY_SUBTRACT) && value_is(left, &date_class) &&
        value_is(right, &timedelta_class))
        return shift(vm, left, ((Duration *)right)->micros, op == PY_ADD ? 1 : -1);
    if (kind_of(left) != kind_of(right) || (op < PY_EQUAL && (op != PY_SUBTRACT || kind_of(left) == TIME)))
        return vm->not_implemented;
    const Moment *a = (Moment *)left;
    const Moment *b = (Moment *)right;
    if (!a->zone != !b->zone && op != PY_EQUAL && op != PY_NOT_EQUAL)
        return py_raise(vm, "TypeError", "can't %s offset-naive and offset-aware datetimes",
                        op == PY_SUBTRACT ? "subtract" : "compare");
    bool on_wall = left->cls == &datetime_class && right->cls == &datetime_class && a->zone && b->zone &&
                   strcmp(a->zone, b->zone) == 0;
    int64_t difference = !a->zone != !b->zone ? 1
                         : on_wall            ? wall_of(left) - wall_of(right)
                                              : a->micros - b->micros;
    return op == PY_SUBTRACT ? py_duration(vm, &timedelta_class, difference)
                             : py_ordered(vm, op, (difference > 0) - (difference < 0));
}

#define NEW_DATE "year: int = ..., month: int = ..., day: int = ..."
#define NEW_CLOCK                                                                                            \
    "hour: int = ..., minute: int = ..., second: int = ..., microsecond: int = ..., tzinfo = ..."
#define TIMESPEC "timespec: auto|hours|minutes|seconds|milliseconds|microseconds = 'auto'"
#define CONSTANT (METHOD_STATIC | METHOD_PROPERTY)

static const Method date_methods[] = {
    {"year", "", get_field, METHOD_PROPERTY, 0},
    {"month", "", get_field, METHOD_PROPERTY, 1},
    {"day", "", get_field, METHOD_PROPERTY, 2},
    {"weekday", "", weekday},
    {"isoweekday", "", weekday, .variant = 1},
    {"isocalendar", "", iso_calendar},
    {"toordinal", "", to_ordinal},
    {"isoformat", "", iso_format},
    {"strftime", "format: str", to_text},
    {"ctime", "", to_text},
    {"replace", NEW_DATE, replace},
    {"today", "", from_instant, METHOD_STATIC | METHOD_EFFECT, DATE},
    {"fromtimestamp", "timestamp: float", from_instant, METHOD_STATIC, DATE},
    {"fromordinal", "ordinal: int", from_ordinal, METHOD_STATIC, DATE},
    {"fromisoformat", "text: str, /", from_iso, METHOD_STATIC, DATE},
    {"min", "", extreme, CONSTANT, DATE},
    {"max", "", extreme, CONSTANT, DATE},
    {0},
};

static const Method clock_methods[] = {
    {"hour", "", get_field, METHOD_PROPERTY, 3},
    {"minute", "", get_field, METHOD_PROPERTY, 4},
    {"second", "", get_field, METHOD_PROPERTY, 5},
    {"microsecond", "", get_field, METHOD_PROPERTY, 6},
    {"tzinfo", "", zone_info, METHOD_PROPERTY},
    {"utcoffset", "", utc_offset},
    {"dst", "", utc_offset, .variant = true},
    {"tzname", "", zone_abbreviation},
    {0},
};

static const Method datetime_methods[] = {
    {"date", "", get_part, .variant = DATE},
    {"time", "", get_part, .variant = TIME},
    {"timestamp", "", timestamp},
    {"astimezone", "tz = None", as_time_zone},
    {"isoformat", "sep: str = 'T', " TIMESPEC, iso_format},
    {"replace", NEW_DATE ", " NEW_CLOCK, replace},
    {"now", "tz = None", from_instant, METHOD_STATIC | METHOD_EFFECT, DATETIME},
    {"today", "", from_instant, METHOD_STATIC | METHOD_EFFECT, DATETIME},
    {"utcnow", "", from_instant, METHOD_STATIC | METHOD_EFFECT, UTC_DATETIME},
    {"fromtimestamp", "timestamp: float, tz = None", from_instant, METHOD_STATIC, DATETIME},
    {"utcfromtimestamp", "timestamp: float", from_instant, METHOD_STATIC, UTC_DATETIME},
    {"fromordinal", "ordinal: int", from_ordinal, METHOD_STATIC, DATETIME},
    {"fromisoformat", "text: str, /", from_iso, METHOD_STATIC, DATETIME},
    {"strptime", "text: str, format: str, /", parse, METHOD_STATIC},
    {"combine", "date, time, tzinfo = None", combine, METHOD_STATIC},
    {"min", "", extreme, CONSTANT, DATETIME},
    {"max", "", extreme, CONSTANT, DATETIME},
    {0},
};

static const Method time_methods[] = {
    {"isoformat", TIMESPEC, iso_format},
    {"strftime", "format: str", to_text},
    {"replace", NEW_CLOCK, replace},
    {"fromisoformat", "text: str, /", from_iso, METHOD_STATIC, TIME},
    {"min", "", extreme, CONSTANT, TIME},
    {"max", "", extreme, CONSTANT, TIME},
    {0},
};

const Class date_class = {
    "date",
    "datetime",
    .methods = TABLES(date_methods),
    .unsupported = "fromisocalendar resolution timetuple",
    .constructor = &(const Method){"date", "year: int, month: int, day: int", construct, .variant = DATE},
    .repr = show_repr,
    .str = show_plain,
    .format = format,
    .hash = hash,
    .binary = binary,
};

const Class datetime_class = {
    "datetime",
    "datetime",
    &date_class,
    TABLES(datetime_methods, clock_methods),
    .unsupported = "fold fromisocalendar resolution timetuple timetz utctimetuple",
    .constructor = &(const Method){"datetime", "year: int, month: int, day: int, " NEW_CLOCK, construct,
                                   .variant = DATETIME},
};

const Class time_class = {
    "time",
    "datetime",
    .methods = TABLES(time_methods, clock_methods),
    .unsupported = "fold resolution",
    .constructor = &(const Method){"time", NEW_CLOCK, construct, .variant = TIME},
    .repr = show_repr,
    .str = show_plain,
    .format = format,
    .hash = hash,
    .binary = binary,
};

static Value *get_class(Vm *vm, const Call *call) {
    return MEMBER_CLASS(vm, call, &date_class, &datetime_class, &time_class, &timedelta_class,
                        &timezone_class);
}

static const Method members[] = {
    {"date", "", get_class, METHOD_PROPERTY},
    {"datetime", "", get_class, METHOD_PROPERTY},
    {"time", "", get_class, METHOD_PROPERTY},
    {"timedelta", "", get_class, METHOD_PROPERTY},
    {"timezone", "", get_class, METHOD_PROPERTY},
    {"UTC", "", member_utc, METHOD_PROPERTY},
    {"MINYEAR", "", member_int, METHOD_PROPERTY, 1},
    {"MAXYEAR", "", member_int, METHOD_PROPERTY, 9999},
    {0},
};

const Module datetime_module = {"datetime", TABLES(members), "tzinfo"};
