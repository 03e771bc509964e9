// The timedelta class, and time zones as values.
#include "compiler/base/map.h"
#include "compiler/base/number.h"
#include "compiler/base/zone.h"
#include "compiler/python/modules/datetime.h"
#include "compiler/python/modules/io.h"
#include "compiler/python/modules/modules.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unicode/ucal.h>
#include <unicode/ustring.h>

static const Class zoneinfo_class;

Value *py_duration(Vm *vm, const Class *cls, int64_t micros) {
    Duration *duration = NEW_VALUE(vm, Duration, cls);
    duration->micros = micros;
    return &duration->base;
}

static int64_t micros_of(const Value *duration) {
    return ((const Duration *)duration)->micros;
}

// A long double holds any 64-bit integer exactly. Halves go to even, as in Python.
static Value *rounded_duration(Vm *vm, const Class *cls, long double micros) {
    if (isnan(micros))
        return py_raise(vm, "ValueError", "cannot convert float NaN to integer");
    if (fabsl(micros) >= (long double)(INT64_MAX / 2))
        return py_refuse(vm, "a timedelta of more than 146,000 years is not supported");
    return py_duration(vm, cls, llrintl(micros));
}

static long double exact_number(const Value *number) {
    return py_is_int(number) ? (long double)int_of(number) : float_of(number);
}

static Value *construct(Vm *vm, const Call *call) {
    static const struct {
        const char *name;
        int64_t micros;
    } units[] = {{"weeks", 7 * MICROS_PER_DAY},
                 {"days", MICROS_PER_DAY},
                 {"hours", MICROS_PER_HOUR},
                 {"minutes", MICROS_PER_MINUTE},
                 {"seconds", MICROS_PER_SECOND},
                 {"milliseconds", 1000},
                 {"microseconds", 1}};
    long double total = 0;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        Value *count = arg_or_none(call, units[i].name);
        if (!py_is_number(count))
            return py_raise(vm, "TypeError", "unsupported type for timedelta %s component: %s", units[i].name,
                            py_type_name(count));
        total += exact_number(count) * units[i].micros;
    }
    return rounded_duration(vm, &timedelta_class, total);
}

static const char *const component_names[] = {"days", "seconds", "microseconds"};

static int64_t component(const Value *duration, size_t index) {
    int64_t clock = floor_mod(micros_of(duration), MICROS_PER_DAY);
    return index == 0   ? floor_div(micros_of(duration), MICROS_PER_DAY)
           : index == 1 ? clock / MICROS_PER_SECOND
                        : clock % MICROS_PER_SECOND;
}

static Value *get_component(Vm *vm, const Call *call) {
    return py_int(vm, component(call->self, (size_t)call->method->variant));
}

static Value *total_seconds(Vm *vm, const Call *call) {
    return py_float(vm, (double)micros_of(call->self) / MICROS_PER_SECOND);
}

static bool show_repr(Vm *vm, Value *self, Text *out) {
    (void)vm;
    const char *separator = "";
    text_add(out, "datetime.timedelta(");
    for (size_t i = 0; i < COUNT_OF(component_names); i++) {
        if (component(self, i)) {
            text_printf(out, "%s%s=%" PRId64, separator, component_names[i], component(self, i));
            separator = ", ";
        }
    }
    text_add(out, micros_of(self) ? ")" : "0)");
    return true;
}

static bool show_plain(Vm *vm, Value *self, Text *out) {
    (void)vm;
    int64_t days = component(self, 0);
    int seconds = (int)component(self, 1);
    if (days)
        text_printf(out, "%" PRId64 " day%s, ", days, days == 1 || days == -1 ? "" : "s");
    text_printf(out, "%d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
    if (component(self, 2))
        text_printf(out, ".%06" PRId64, component(self, 2));
    return true;
}

static bool truth(Vm *vm, Value *self, bool *result) {
    (void)vm;
    *result = micros_of(self) != 0;
    return true;
}

static bool hash(Vm *vm, Value *self, uint64_t *result) {
    (void)vm;
    *result = hash_mix(0, (uint64_t)micros_of(self));
    return true;
}

static Value *unary(Vm *vm, UnaryOperator op, Value *self) {
    int64_t micros = micros_of(self);
    if (op == PY_INVERT)
        return py_raise(vm, "TypeError", "bad operand type for unary ~: '%s'", py_type_name(self));
    return py_duration(vm, self->cls, op == PY_NEGATE || (op == PY_ABS && micros < 0) ? -micros : micros);
}

static Value *scale(Vm *vm, Operator op, Value *duration, Value *number) {
    long double factor = exact_number(number);
    if (op == PY_MULTIPLY)
        return rounded_duration(vm, duration->cls, micros_of(duration) * factor);
    if (op != PY_DIVIDE && !(op == PY_FLOOR_DIVIDE && py_is_int(number)))
        return vm->not_implemented;
    if (factor == 0)
        return py_raise(vm, "ZeroDivisionError", "division by zero");
    return rounded_duration(vm, duration->cls,
                            op == PY_DIVIDE ? micros_of(duration) / factor
                                            : floor_div(micros_of(duration), int_of(number)));
}

static Value *combine_durations(Vm *vm, Operator op, Value *left, Value *right) {
    const Class *cls = left->cls == &timedelta_class ? right->cls : left->cls;
    int64_t a = micros_of(left);
    int64_t b = micros_of(right);
    if (op == PY_ADD || op == PY_SUBTRACT)
        return rounded_duration(vm, cls, op == PY_ADD ? (long double)a + b : (long double)a - b);
    if (op != PY_DIVIDE && op != PY_FLOOR_DIVIDE && op != PY_MODULO)
        return operator_compares(op) ? py_ordered(vm, op, (a > b) - (a < b)) : vm->not_implemented;
    if (b == 0)
        return py_raise(vm, "ZeroDivisionError", "division by zero");
    if (op == PY_MODULO)
        return py_duration(vm, cls, floor_mod(a, b));
    return op == PY_DIVIDE ? py_float(vm, (double)a / (double)b) : py_int(vm, floor_div(a, b));
}

static Value *binary(Vm *vm, Operator op, Value *left, Value *right) {
    if (!value_is(left, &timedelta_class))
        return op == PY_MULTIPLY && py_is_number(left) ? scale(vm, op, right, left) : vm->not_implemented;
    if (py_is_number(right))
        return scale(vm, op, left, right);
    return value_is(right, &timedelta_class) ? combine_durations(vm, op, left, right) : vm->not_implemented;
}

static const Method methods[] = {
    {"days", "", get_component, METHOD_PROPERTY, 0},
    {"seconds", "", get_component, METHOD_PROPERTY, 1},
    {"microseconds", "", get_component, METHOD_PROPERTY, 2},
    {"total_seconds", "", total_seconds},
    {0},
};

const Class timedelta_class = {
    "timedelta",
    "datetime",
    .methods = TABLES(methods),
    .unsupported = "max min resolution",
    .constructor =
        &(const Method){
            "timedelta",
            "days = 0, seconds = 0, microseconds = 0, milliseconds = 0, minutes = 0, hours = 0, weeks = 0",
            construct},
    .repr = show_repr,
    .str = show_plain,
    .truth = truth,
    .hash = hash,
    .binary = binary,
    .unary = unary,
};

// A zone has the layout of a str, and holds its name. There is one value for each, so `==` is identity.
Value *py_zone(Vm *vm, const char *zone) {
    if (!zone)
        return vm->none;
    Value **known = vm_state(vm, &timezone_class, sizeof(Value *));
    *known = *known ? *known : py_dict(vm);
    Value *value = dict_get_str(vm, *known, str_of(zone));
    if (!value) {
        value =
            value_alloc(vm, zone_is_fixed(zone, NULL) ? &timezone_class : &zoneinfo_class, sizeof(String));
        ((String *)value)->text = str_copy(vm->heap, str_of(zone));
        // Remembering it is no effect of a function that is being traced.
        uint64_t tracing_since = vm->tracing_since;
        vm->tracing_since = 0;
        dict_set_str(vm, *known, zone, value);
        vm->tracing_since = tracing_since;
    }
    return value;
}

const char *py_zone_name(Vm *vm, Value *zone) {
    if (zone->cls == &timezone_class || zone->cls == &zoneinfo_class)
        return text_of(zone).bytes;
    if (!py_is_str(zone)) {
        fail(vm->context, "TypeError", "tzinfo argument must be None or of a tzinfo subclass, not type '%s'",
             py_type_name(zone));
        return NULL;
    }
    const char *name = text_of(zone).bytes;
    name += strncmp(name, "UTC+", 4) == 0 || strncmp(name, "UTC-", 4) == 0 ? strlen("UTC") : 0;
    if (names_include("utc +00:00 -00:00", str_of(name)))
        return "UTC";
    if (zone_is_valid(name))
        return name;
    fail(vm->context, "zoneinfo.ZoneInfoNotFoundError", "No time zone found with key %s", name);
    return NULL;
}

const char *py_local_zone(Vm *vm) {
    const char *chosen = os_getenv(vm, "TZ");
    if (chosen && zone_is_valid(chosen))
        return chosen;
    UChar units[64] = {0};
    char *name = arena_alloc(vm->heap, COUNT_OF(units));
    UErrorCode status = U_ZERO_ERROR;
    ucal_getDefaultTimeZone(units, COUNT_OF(units) - 1, &status);
    u_strToUTF8(name, COUNT_OF(units) - 1, NULL, units, -1, &status);
    return U_SUCCESS(status) && zone_is_valid(name) ? name : "UTC";
}

static Value *construct_fixed(Vm *vm, const Call *call) {
    Value *offset = arg_or_none(call, "offset");
    if (!value_is(offset, &timedelta_class))
        return py_raise(vm, "TypeError", "timezone() argument 1 must be datetime.timedelta, not %s",
                        py_type_name(offset));
    if (imaxabs(micros_of(offset)) >= MICROS_PER_DAY)
        return py_raise(
            vm, "ValueError",
            "offset must be a timedelta strictly between -timedelta(hours=24) and timedelta(hours=24)");
    if (micros_of(offset) % MICROS_PER_MINUTE)
        return py_refuse(vm, "a time zone's offset must be whole minutes");
    return py_zone(vm, py_fixed_zone(vm, micros_of(offset)));
}

const char *py_fixed_zone(Vm *vm, int64_t offset) {
    Text name = {vm->heap};
    zone_add_offset(&name, offset, ":");
    return offset ? text_str(&name).bytes : "UTC";
}

static Value *construct_named(Vm *vm, const Call *call) {
    const char *name = py_zone_name(vm, arg(call, "key"));
    return name ? py_zone(vm, name) : NULL;
}

static bool show_zone(Vm *vm, Value *self, Text *out) {
    (void)vm;
    if (self->cls == &timezone_class)
        return zone_add_abbreviation(out, text_of(self).bytes, 0);
    text_add_str(out, text_of(self));
    return true;
}

static bool show_zone_repr(Vm *vm, Value *self, Text *out) {
    int64_t offset = 0;
    if (!zone_is_fixed(text_of(self).bytes, &offset))
        text_printf(out, "zoneinfo.ZoneInfo(key='%s')", text_of(self).bytes);
    else if (offset)
        text_printf(out, "datetime.timezone(%s)", py_show(vm, py_duration(vm, &timedelta_class, offset)));
    else
        text_add(out, "datetime.timezone.utc");
    return true;
}

Value *member_utc(Vm *vm, const Call *call) {
    (void)call;
    return py_zone(vm, "UTC");
}

static Value *zone_key(Vm *vm, const Call *call) {
    return py_str(vm, text_of(call->self));
}

static const Method fixed_methods[] = {{"utc", "", member_utc, METHOD_PROPERTY | METHOD_STATIC}, {0}};
static const Method named_methods[] = {{"key", "", zone_key, METHOD_PROPERTY}, {0}};

const Class timezone_class = {
    "timezone",
    "datetime",
    .methods = TABLES(fixed_methods),
    .constructor = &(const Method){"timezone", "offset, name: refused = None", construct_fixed},
    .repr = show_zone_repr,
    .str = show_zone,
};

static const Class zoneinfo_class = {
    "ZoneInfo",
    "zoneinfo",
    .methods = TABLES(named_methods),
    .constructor = &(const Method){"ZoneInfo", "key: str", construct_named},
    .repr = show_zone_repr,
    .str = show_zone,
};

static Value *zoneinfo_member(Vm *vm, const Call *call) {
    return call->method->variant ? py_exception_class(vm, "zoneinfo.ZoneInfoNotFoundError")
                                 : py_class(vm, &zoneinfo_class);
}

static const Method zoneinfo_members[] = {
    {"ZoneInfo", "", zoneinfo_member, METHOD_PROPERTY},
    {"ZoneInfoNotFoundError", "", zoneinfo_member, METHOD_PROPERTY, true},
    {0},
};

const Module zoneinfo_module = {"zoneinfo", TABLES(zoneinfo_members)};
