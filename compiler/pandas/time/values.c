// Timestamps, timedeltas and NaT as Python values, and as constants.
#include "compiler/pandas/time/time.h"

static bool nat_repr(Vm *vm, Value *self, Text *out) {
    (void)vm;
    (void)self;
    text_add(out, "NaT");
    return true;
}

const Class timestamp_class = {"Timestamp", "pandas", &datetime_class};
const Class pandas_timedelta_class = {"Timedelta", "pandas", &timedelta_class};
const Class nat_class = {"NaTType", "pandas", .repr = nat_repr};

Value *pandas_nat(Vm *vm) {
    Value **nat = vm_state(vm, &nat_class, sizeof(Value *));
    if (!*nat)
        *nat = NEW_VALUE(vm, Value, &nat_class);
    return *nat;
}

Value *time_value(Vm *vm, int64_t micros, Dtype dtype) {
    if (dtype.kind == DT_TIMEDELTA)
        return py_duration(vm, &pandas_timedelta_class, micros);
    return py_moment(vm, dtype.kind == DT_DATE ? &date_class : &timestamp_class, micros, dtype.zone);
}

bool time_col_of_value(Vm *vm, Value *value, Col *col) {
    if (value_is(value, &timedelta_class)) {
        *col = (Col){NULL, ir_int(vm->ir, ((Duration *)value)->micros), {DT_TIMEDELTA}};
        return true;
    }
    if (!value_is(value, &date_class) && !value_is(value, &datetime_class))
        return false;
    const Moment *moment = (const Moment *)value;
    Dtype dtype = {value_is(value, &datetime_class) ? DT_DATETIME : DT_DATE, .zone = moment->zone};
    *col = (Col){NULL, ir_timestamp(vm->ir, moment->micros), dtype};
    return true;
}

Col time_text(Vm *vm, const Frame *frame, Col col) {
    (void)frame;
    refuse(vm->context, "converting %s to text", dtype_name(vm, col.dtype));
    return col_failed(vm);
}

Col time_coerce(Vm *vm, Col col, Dtype like) {
    if (col.dtype.kind == DT_STR)
        refuse(vm->context, "reading text as %s", dtype_name(vm, like));
    return col;
}

Col time_operate(Vm *vm, const Frame *frame, Operator op, Col left, Col right) {
    (void)frame;
    refuse(vm->context, "%s %s %s", dtype_name(vm, left.dtype), operator_symbol(op),
           dtype_name(vm, right.dtype));
    return col_failed(vm);
}

const char *time_finer_unit(const char *a, const char *b) {
    return a && b ? a : NULL;
}

bool time_partial_range(Vm *vm, Str text, Dtype like, const Expr **first, const Expr **past) {
    *first = NULL;
    *past = NULL;
    return refuse(vm->context, "reading \"%.*s\" as %s", STR_ARGS(text), dtype_name(vm, like));
}
