// Timestamps, timedeltas and NaT as Python values, and as constants.
#include "compiler/base/map.h"
#include "compiler/base/zone.h"
#include "compiler/pandas/compute/compute.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/time/members.h"
#include "compiler/pandas/time/offsets.h"
#include "compiler/pandas/time/period.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

Value *pandas_nat(Vm *vm) {
    Value **nat = vm_state(vm, &nat_class, sizeof(Value *));
    if (!*nat)
        *nat = NEW_VALUE(vm, Value, &nat_class);
    return *nat;
}

static const char *unit_of(const Value *value) {
    if (value_is(value, &timedelta_class))
        return ((const Duration *)value)->unit;
    return value_is(value, &date_class) ? ((const Moment *)value)->unit : NULL;
}

// The value is new.
static Value *with_unit(Value *value, const char *unit) {
    if (value && value->cls == &pandas_timedelta_class)
        ((Duration *)value)->unit = unit;
    if (value && value->cls == &timestamp_class)
        ((Moment *)value)->unit = unit;
    return value;
}

Value *time_value(Vm *vm, int64_t micros, Dtype dtype) {
    if (dtype.kind == DT_TIMEDELTA)
        return with_unit(py_duration(vm, &pandas_timedelta_class, micros), dtype.unit);
    if (dtype.kind != DT_PERIOD)
        return with_unit(
            py_moment(vm, dtype.kind == DT_DATE ? &date_class : &timestamp_class, micros, dtype.zone),
            dtype.unit);
    Period *period = NEW_VALUE(vm, Period, &period_class);
    *period = (Period){period->base, micros, dtype.unit};
    return &period->base;
}

bool time_col_of_value(Vm *vm, Value *value, Col *col) {
    if (value_is(value, &timedelta_class)) {
        *col =
            (Col){NULL, ir_int(vm->ir, ((Duration *)value)->micros), {DT_TIMEDELTA, .unit = unit_of(value)}};
    } else if (value->cls == &period_class) {
        const Period *period = (const Period *)value;
        *col = (Col){NULL, ir_timestamp(vm->ir, period->start), {DT_PERIOD, .unit = period->unit}};
    } else if (value_is(value, &date_class)) {
        const Moment *moment = (const Moment *)value;
        *col = (Col){NULL,
                     ir_timestamp(vm->ir, moment->micros),
                     {value_is(value, &datetime_class) ? DT_DATETIME : DT_DATE, .unit = moment->unit,
                      .zone = moment->zone}};
    } else {
        return false;
    }
    return true;
}

bool time_is_length(const Value *value) {
    return value_is(value, &timedelta_class) || value->cls == &offset_class;
}

// Python's datetime or timedelta as pandas' own; anything else as it is.
static Value *promoted(Vm *vm, Value *value) {
    if (value && value->cls == &datetime_class)
        return py_moment(vm, &timestamp_class, ((Moment *)value)->micros, ((Moment *)value)->zone);
    return value && value->cls == &timedelta_class
               ? py_duration(vm, &pandas_timedelta_class, ((Duration *)value)->micros)
               : value;
}

static bool is_operand(const Value *value) {
    return time_is_length(value) || value_is(value, &date_class) || value->cls == &period_class ||
           py_is_number(value);
}

Value *time_binary(Vm *vm, Operator op, Value *left, Value *right) {
    if (!is_operand(left) || !is_operand(right) || (op >= PY_EQUAL && left->cls != right->cls))
        return vm->not_implemented;
    if (left->cls == &period_class && op >= PY_EQUAL &&
        strcmp(((Period *)left)->unit, ((Period *)right)->unit) == 0)
        return py_binary(vm, op, py_int(vm, ((Period *)left)->start), py_int(vm, ((Period *)right)->start));
    Col a = col_of_value(vm, left);
    Col b = col_of_value(vm, right);
    if (!dtype_is_time(a.dtype) && !dtype_is_time(b.dtype))
        return py_refuse(vm, "%s %s %s", py_show(vm, left), operator_symbol(op), py_show(vm, right));
    return time_resolve(vm, col_operate(vm, NULL, (Operation){op}, a, b));
}

// As Python's own classes compute, but that a scaled timedelta is cut and not rounded.
static Value *quantity_binary(Vm *vm, Operator op, Value *left, Value *right) {
    bool scales = (op == PY_MULTIPLY || op == PY_DIVIDE) && (py_is_number(left) || py_is_number(right));
    if (scales && !(py_is_number(right) && float_of(right) == 0))
        return time_binary(vm, op, left, right);
    bool has_moment = value_is(left, &date_class) || value_is(right, &date_class);
    const Class *python = has_moment ? &date_class : &timedelta_class;
    if (left->cls == &datetime_class && value_is(right, &timedelta_class))
        return python->binary(vm, op, left, right);
    Value *result = promoted(vm, python->binary(vm, op, promoted(vm, left), promoted(vm, right)));
    return with_unit(result,
                     time_finer_unit(unit_of(left), py_is_number(right) ? unit_of(left) : unit_of(right)));
}

static Value *nat_binary(Vm *vm, Operator op, Value *left, Value *right) {
    Value *other = left->cls == &nat_class ? right : left;
    if (!is_operand(other) && other->cls != &nat_class)
        return vm->not_implemented;
    if (op >= PY_EQUAL)
        return py_bool(vm, op == PY_NOT_EQUAL);
    return (op == PY_DIVIDE || op == PY_FLOOR_DIVIDE) && !py_is_number(other) ? py_float(vm, NAN)
                                                                              : pandas_nat(vm);
}

static Value *nat_unary(Vm *vm, UnaryOperator op, Value *self) {
    return op == PY_NEGATE || op == PY_PLUS ? self : py_raise(vm, "TypeError", "bad operand type: 'NaTType'");
}

static bool nat_hash(Vm *vm, Value *self, uint64_t *hash) {
    (void)vm;
    (void)self;
    *hash = 0;
    return true;
}

static bool nat_repr(Vm *vm, Value *self, Text *out) {
    (void)vm;
    (void)self;
    text_add(out, "NaT");
    return true;
}

static Value *nat_method(Vm *vm, const Call *call) {
    if (strcmp(call->method->name, "strftime") == 0)
        return py_raise(vm, "ValueError", "NaTType does not support strftime");
    return call->method->variant ? py_float(vm, NAN) : call->self;
}

static Value *nat_attribute(Vm *vm, Value *self, Str name) {
    static const Method rows[] = {{"method", "*args, **kwargs", nat_method},
                                  {"method", "", nat_method, 0, true},
                                  {"strftime", "format", nat_method}};
    if (names_include("date normalize floor ceil round replace tz_localize tz_convert to_pydatetime as_unit",
                      name))
        return py_native(vm, &rows[0], self, "NaTType");
    if (names_include("weekday isoweekday day_name month_name total_seconds strftime", name))
        return py_native(vm, &rows[str_is(name, "strftime") ? 2 : 1], self, "NaTType");
    if (names_include("tz tzinfo", name))
        return vm->none;
    const Method *field =
        module_find_member(&(Module){.members = (const Method *const[]){time_fields, NULL}}, name);
    if (!field || names_include("time isocalendar components", name))
        return NULL;
    return str_starts_with(name, STR("is_")) ? vm->false_value : py_float(vm, NAN);
}

const Class nat_class = {"NaTType",
                         "pandas",
                         .repr = nat_repr,
                         .hash = nat_hash,
                         .binary = nat_binary,
                         .priority = 1,
                         .unary = nat_unary,
                         .get_attribute = nat_attribute};

// Calls a function of pandas on the value, with the call's unit.
static Value *converted(Vm *vm, const Call *call, const char *function, Value *value) {
    if (!value_is_scalar(value))
        return py_raise(vm, "TypeError", "Cannot convert input of type %s to %s", py_type_name(value),
                        call->method->name);
    Arguments arguments = {VALUES(value), {(Keyword[]){{STR("unit"), arg_or_none(call, "unit")}}, 1}};
    return py_call_method_with(vm, vm_import(vm, STR("pandas")), function, &arguments);
}

static Value *construct_timestamp(Vm *vm, const Call *call) {
    bool has_parts = call->rest.count != 1 || call->more_keywords.count;
    Value *value = has_parts ? py_call_with(vm, py_class(vm, &datetime_class),
                                            &(Arguments){call->rest, call->more_keywords})
                             : converted(vm, call, "to_datetime", call->rest.items[0]);
    if (!value || !arg(call, "tz") || value_is_missing(value))
        return promoted(vm, value);
    Col time = col_of_value(vm, value);
    bool is_instant =
        time.dtype.zone || (!has_parts && (dtype_is_number(col_of_value(vm, call->rest.items[0]).dtype)));
    time.dtype.zone = py_zone_name(vm, arg(call, "tz"));
    if (!has_parts && py_is_str(call->rest.items[0]) &&
        names_include("now today", text_of(call->rest.items[0])))
        return time.dtype.zone ? py_moment(vm, &timestamp_class, clock_now(), time.dtype.zone) : NULL;
    return time_result(vm, is_instant ? time : time_from_wall(vm, NULL, time, time.expr));
}

// A static method of `datetime`.
static Value *inherited(Vm *vm, const Call *call) {
    const char *name = strcmp(call->method->name, "today") == 0 ? "now" : call->method->name;
    return promoted(vm, py_call_method_with(vm, py_class(vm, &datetime_class), name,
                                            &(Arguments){call->rest, call->more_keywords}));
}

static Value *utc_now(Vm *vm, const Call *call) {
    (void)call;
    return py_moment(vm, &timestamp_class, clock_now(), "UTC");
}

// The variant is the sign. pandas' limits are those of 64 bits of nanoseconds.
static Value *get_limit(Vm *vm, const Call *call) {
    return py_moment(vm, &timestamp_class, call->method->variant * (INT64_MAX / 1000), NULL);
}

static Value *get_nanos(Vm *vm, const Call *call) {
    Col col = col_of_value(vm, call->self);
    col.dtype.unit = "ns";
    return time_resolve(vm, time_as_integer(vm, col));
}

static Value *to_python(Vm *vm, const Call *call) {
    if (value_is(call->self, &timedelta_class))
        return py_duration(vm, &timedelta_class, ((Duration *)call->self)->micros);
    return py_moment(vm, &datetime_class, ((Moment *)call->self)->micros, ((Moment *)call->self)->zone);
}

// Unlike Python, pandas takes a naive time to be in UTC.
static Value *seconds_from_epoch(Vm *vm, const Call *call) {
    return py_float(vm, (double)((Moment *)call->self)->micros / MICROS_PER_SECOND);
}

static bool timestamp_repr(Vm *vm, Value *self, Text *out) {
    const Moment *moment = (const Moment *)self;
    text_add(out, "Timestamp('");
    calendar_add_timestamp(out, moment_wall_micros(moment));
    if (moment->zone) {
        zone_add_offset(out, zone_offset(moment->zone, moment->micros), "");
        text_add(out, "', tz='");
        py_add_str(vm, out, py_zone(vm, moment->zone));
    }
    text_add(out, "')");
    return true;
}

#define PASSED_ON "*args, **kwargs"

static const Method timestamp_methods[] = {
    {"now", PASSED_ON, inherited, ON_TIMESTAMP | METHOD_STATIC | METHOD_EFFECT},
    {"today", PASSED_ON, inherited, ON_TIMESTAMP | METHOD_STATIC | METHOD_EFFECT},
    {"utcnow", "", utc_now, ON_TIMESTAMP | METHOD_STATIC | METHOD_EFFECT},
    {"fromtimestamp", PASSED_ON, inherited, ON_TIMESTAMP | METHOD_STATIC},
    {"fromordinal", PASSED_ON, inherited, ON_TIMESTAMP | METHOD_STATIC},
    {"fromisoformat", PASSED_ON, inherited, ON_TIMESTAMP | METHOD_STATIC},
    {"combine", PASSED_ON, inherited, ON_TIMESTAMP | METHOD_STATIC},
    {"min", "", get_limit, ON_TIMESTAMP | METHOD_STATIC | METHOD_PROPERTY, -1},
    {"max", "", get_limit, ON_TIMESTAMP | METHOD_STATIC | METHOD_PROPERTY, 1},
    {"timestamp", "", seconds_from_epoch, ON_TIMESTAMP},
    {"to_pydatetime", "warn: ignored = True", to_python, ON_TIMESTAMP},
    {"to_pytimedelta", "", to_python, ON_TIMEDELTA},
    {"value", "", get_nanos, ON_TIMESTAMP | ON_TIMEDELTA | METHOD_PROPERTY},
    {0},
};

static const Method *const tables[] = {timestamp_methods, time_fields, time_members, NULL};

const Class timestamp_class = {
    "Timestamp",
    "pandas",
    &datetime_class,
    tables,
    ON_TIMESTAMP,
    "asm8 fold resolution to_datetime64 to_julian_date to_numpy astype item",
    .constructor =
        &(const Method){"Timestamp", "*value, tz = None, unit: str = None, **parts", construct_timestamp},
    .repr = timestamp_repr,
    .binary = quantity_binary,
    .priority = 1,
};

static Value *construct_timedelta(Vm *vm, const Call *call) {
    Value *value = arg_or_none(call, "value");
    int64_t micros = 0;
    if (!arg_given(call, "value"))
        return promoted(vm, py_call_with(vm, py_class(vm, &timedelta_class),
                                         &(Arguments){.keywords = call->more_keywords}));
    if (call->more_keywords.count)
        return py_raise(vm, "ValueError",
                        "Cannot pass both a Timedelta input and timedelta keyword arguments");
    if (value->cls != &offset_class)
        return converted(vm, call, "to_timedelta", value);
    return time_span_of_value(vm, value, &micros) ? py_duration(vm, &pandas_timedelta_class, micros) : NULL;
}

static bool timedelta_str(Vm *vm, Value *self, Text *out) {
    int64_t micros = ((Duration *)self)->micros;
    text_printf(out, "%" PRId64 " days %s", floor_div(micros, MICROS_PER_DAY), micros < 0 ? "+" : "");
    return py_add_time(vm, out, micros % MICROS_PER_SECOND ? STR("%T.%f") : STR("%T"),
                       floor_mod(micros, MICROS_PER_DAY), NULL);
}

static bool timedelta_repr(Vm *vm, Value *self, Text *out) {
    text_add(out, "Timedelta('");
    bool shown = timedelta_str(vm, self, out);
    text_add(out, "')");
    return shown;
}

const Class pandas_timedelta_class = {
    "Timedelta",
    "pandas",
    &timedelta_class,
    tables,
    ON_TIMEDELTA,
    "asm8 isoformat resolution_string to_numpy to_timedelta64 view astype item",
    .constructor =
        &(const Method){"Timedelta", "value: lazy = None, unit: str = None, **parts", construct_timedelta},
    .repr = timedelta_repr,
    .str = timedelta_str,
    .binary = quantity_binary,
    .priority = 1,
};

static Value *get_class(Vm *vm, const Call *call) {
    const Class *const classes[] = {&timestamp_class, &pandas_timedelta_class, &period_class};
    return py_class(vm, classes[call->method->variant]);
}

static Value *get_nat(Vm *vm, const Call *call) {
    (void)call;
    return pandas_nat(vm);
}

const Method time_value_functions[] = {
    {"Timestamp", "", get_class, METHOD_PROPERTY, 0},
    {"Timedelta", "", get_class, METHOD_PROPERTY, 1},
    {"Period", "", get_class, METHOD_PROPERTY, 2},
    {"NaT", "", get_nat, METHOD_PROPERTY},
    {0},
};
