// NumPy's times, which are held as pandas' own.
#include "compiler/pandas/compute/compute.h"
#include "compiler/pandas/compute/dtypes.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/time/lattice.h"
#include "compiler/pandas/time/members.h"

#include <string.h>

static Value *datetime64(Vm *vm, const Call *call) {
    Col time = time_of_scalar(vm, arg_or_none(call, "value"));
    Value *text = arg_or_none(call, "value");
    if (!arg(call, "unit"))
        return time_result(vm, py_is_str(text) && text_of(text).length == strlen("2024-01-01")
                                   ? (Col){NULL, time.expr, {DT_DATETIME, .unit = "D"}}
                                   : time);
    Frame *array = frame_with(vm, frame_literal(vm, 1), &array_class, COLS(time));
    const char *unit = arg_is(call, "unit", "us") ? NULL : arg_str(call, "unit").bytes;
    return time_result(vm, col_cast(vm, array, time, (Dtype){DT_DATETIME, .unit = unit}));
}

static Value *timedelta64(Vm *vm, const Call *call) {
    Col count = col_of_value(vm, arg_or_none(call, "value"));
    if (!arg(call, "unit") || count.dtype.kind == DT_STR)
        return time_result(vm, time_to_timedelta(vm, NULL, count));
    if (!names_include("M Y", arg_str(call, "unit"))) {
        Col span = time_count_units(vm, NULL, count, arg_str(call, "unit"));
        span.dtype.unit = str_is(arg_str(call, "unit"), "D") ? "D" : span.dtype.unit;
        return time_result(vm, span);
    }
    refuse(vm->context, "a timedelta of months or years, which have no fixed length");
    return py_hint(vm, "write the length in days, as in pd.Timedelta(days=365.2425)");
}

// Counting backwards, NumPy leaves out the end and takes in the beginning all the same.
static Col count_business_days(Vm *vm, const Frame *frame, Col begin, Col end, const void *user) {
    (void)user;
    Ir *ir = vm->ir;
    Frequency days = {FREQ_BUSINESS_DAY, 1};
    const Expr *from = time_to_datetime(vm, frame, begin).expr;
    const Expr *to = time_to_datetime(vm, frame, end).expr;
    const Expr *count =
        ir_if(ir, IR(ir, LESS, to, from),
              IR(ir, SUBTRACT, lattice_floor(ir, days, to), lattice_floor(ir, days, from)),
              IR(ir, SUBTRACT, lattice_ceiling(ir, days, to), lattice_ceiling(ir, days, from)));
    return col_of(frame_check(
        vm, frame, count, ir_only_if(ir, IR(ir, IS_MISSING, count), ir_bool(ir, true)),
        (Complaint){"ValueError", "Cannot compute a business day count with a NaT (not-a-time) date"}));
}

static Value *busday_count(Vm *vm, const Call *call) {
    Value *begin = arg_or_none(call, "begindates");
    Value *end = arg_or_none(call, "enddates");
    if (value_is_scalar(begin) && value_is_scalar(end))
        return scalar_new(
            vm, count_business_days(vm, NULL, col_of_value(vm, begin), col_of_value(vm, end), NULL));
    begin = value_is_scalar(begin)
                ? begin
                : py_call_method(vm, vm_import(vm, STR("numpy")), "asarray", VALUES(begin));
    end =
        value_is_scalar(end) ? end : py_call_method(vm, vm_import(vm, STR("numpy")), "asarray", VALUES(end));
    return begin && end ? frame_combine(vm, (Operation){PY_SUBTRACT}, begin, end, count_business_days, NULL)
                        : NULL;
}

const Method time_numpy_functions[] = {
    {"datetime64", "value: lazy, unit: Y|M|D|s|ms|us|ns = None, /", datetime64},
    {"timedelta64", "value: lazy, unit: str = None, /", timedelta64},
    {"busday_count", "begindates: lazy, enddates: lazy", busday_count},
    {0},
};
