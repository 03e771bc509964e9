// A Scalar's own methods, which keep it symbolic: its type, and rounding.
#include "compiler/pandas/apply/traced.h"

#include "compiler/pandas/compute/dtypes.h"
#include "compiler/python/builtins.h"

#include <math.h>
enum {
    MOST_DIGITS = 18 // to round by, so that ten to that power is an integer
};

static Value *item(Vm *vm, const Call *call) {
    return scalar_native(vm, as_scalar(call->self)->col);
}

static Value *astype(Vm *vm, const Call *call) {
    Dtype dtype;
    Col col = as_scalar(call->self)->col;
    if (!dtype_parse(vm, arg_or_none(call, "dtype"), &dtype))
        return NULL;
    return scalar_from(vm, col_cast(vm, col.expr->varies ? trace_frame(vm) : NULL, col, dtype),
                       VALUES(call->self), false);
}

// To a multiple of `unit`, exactly, with ties to even.
static const Expr *round_to_multiple(Ir *ir, const Expr *number, int64_t unit) {
    const Expr *size = IR(ir, ABS, number);
    const Expr *units = IR(ir, FLOOR_DIVIDE, size, ir_int(ir, unit));
    const Expr *rest = IR(ir, MODULO, size, ir_int(ir, unit));
    const Expr *half = ir_int(ir, unit / 2);
    const Expr *carry = IR(ir, CASE, IR(ir, GREATER, rest, half), ir_int(ir, 1), IR(ir, EQUAL, rest, half),
                           IR(ir, MODULO, units, ir_int(ir, 2)), ir_int(ir, 0));
    const Expr *rounded =
        IR(ir, MULTIPLY, IR(ir, MULTIPLY, IR(ir, ADD, units, carry), ir_int(ir, unit)), IR(ir, SIGN, number));
    return number->type == TYPE_FLOAT ? IR(ir, COALESCE, rounded, number) : rounded;
}

// Python rounds a float's exact value, where NumPy scales it first: round(2.675, 2) differs.
static const Expr *round_to_digits(Ir *ir, const Expr *number, int64_t digits, bool native) {
    double scale = pow(10, fabs((double)digits));
    if (number->type == TYPE_INT && digits >= 0)
        return number;
    if (digits == 0)
        return IR(ir, RINT, number);
    if (digits < 0 && (native || number->type == TYPE_INT))
        return round_to_multiple(ir, number, (int64_t)scale);
    if (native)
        return IR(ir, TO_FLOAT, IR(ir, FORMAT_FIXED, number, ir_int(ir, digits)));
    Op into = digits > 0 ? OP_MULTIPLY : OP_DIVIDE;
    Op back = digits > 0 ? OP_DIVIDE : OP_MULTIPLY;
    const Expr *whole = IR(ir, RINT, ir_call(ir, into, EXPRS(number, ir_float(ir, scale))));
    return ir_call(ir, back, EXPRS(whole, ir_float(ir, scale)));
}

static Value *round_number(Vm *vm, Value *self, int64_t digits) {
    const Scalar *scalar = as_scalar(self);
    if (digits > MOST_DIGITS || digits < -MOST_DIGITS)
        return py_refuse(vm, "rounding by more than %d digits", MOST_DIGITS);
    Col rounded = col_of(round_to_digits(vm->ir, traced_number(vm, self), digits, scalar->native));
    if (dtype_is_number(scalar->col.dtype))
        rounded.dtype = scalar->col.dtype;
    if (rounded.dtype.kind == DT_FLOAT && rounded.dtype.bits)
        rounded.expr = IR(vm->ir, TO_FLOAT32, rounded.expr);
    return scalar_from(vm, rounded, VALUES(self), scalar->native);
}

static Value *builtin_round(Vm *vm, const Call *call) {
    Value *self = call->self;
    Value *digits = arg(call, "ndigits");
    if (digits && traced_number(vm, self))
        return round_number(vm, self, int_of(digits));
    self = py_varies(self) ? traced_narrow(vm, self) : py_resolve(vm, self);
    const Expr *number = self && py_varies(self) ? traced_number(vm, self) : NULL;
    if (number)
        return digits ? round_number(vm, self, int_of(digits)) : traced_whole(vm, number, OP_RINT);
    if (!self)
        return NULL;
    Value *plain = py_varies(self) ? traced_sample(vm, as_scalar(self)) : self;
    return py_call(vm, builtins_find(vm, STR("round")), VALUES(plain, digits ? digits : vm->none));
}

// NumPy's for a number; a time has its own.
static Value *round_method(Vm *vm, const Call *call) {
    if (!traced_number(vm, call->self))
        return py_call_with(vm, traced_attribute(vm, call->self, STR("round")),
                            &(Arguments){call->rest, call->more_keywords});
    Value *digits = call->rest.count ? call->rest.items[0] : py_int(vm, 0);
    Keywords keywords = call->more_keywords;
    if (keywords.count == 1 && str_is(keywords.items[0].name, "decimals"))
        digits = keywords.items[0].value;
    else if (keywords.count || call->rest.count > 1)
        return py_refuse(vm, "round() of a number with any argument but `decimals`");
    int64_t count = 0;
    return py_to_int(vm, digits, &count) ? round_number(vm, call->self, count) : NULL;
}

// The value with one type: a plain one, or a Scalar whose dtype says it all.
static Value *with_one_type(Vm *vm, Value *self) {
    const Scalar *scalar = as_scalar(self);
    Col col = col_settle(vm, scalar->col);
    self = scalar->native ? scalar_native(vm, col) : scalar_new(vm, col);
    if (!as_scalar(self) || (col.dtype.kind == DT_FLOAT && !col.dtype.masked))
        return self;
    if (py_varies(self))
        return traced_narrow(vm, self);
    if (dtype_is_numeric(col.dtype) && !col.expr->nullable)
        return self;
    Value *plain = py_resolve(vm, self);
    if (!plain || !scalar_is_numpy(self) || !py_is_number(plain))
        return plain;
    return value_is_missing(plain) ? scalar_new(vm, col_of(ir_missing(vm->ir, TYPE_FLOAT))) : self;
}

static Value *type_of_one(Vm *vm, Value *value) {
    if (scalar_is_numpy(value))
        return py_class(vm, numpy_scalar_class(as_scalar(value)->col.dtype));
    return py_type_of(vm, as_scalar(value) ? traced_sample(vm, as_scalar(value)) : value);
}

static Value *get_class(Vm *vm, const Call *call) {
    return type_of_one(vm, with_one_type(vm, call->self));
}

static Value *get_dtype(Vm *vm, const Call *call) {
    if (!scalar_is_numpy(call->self))
        return traced_attribute(vm, call->self, STR("dtype"));
    Dtype dtype = col_settle(vm, as_scalar(call->self)->col).dtype;
    dtype.masked = false;
    return py_failed(vm) ? NULL : dtype_value(vm, dtype);
}

static Value *is_instance_of(Vm *vm, const Call *call) {
    Value *value = with_one_type(vm, call->self);
    Value *cls = arg_or_none(call, "cls");
    bool is = false;
    if (!value)
        return NULL;
    // Of NumPy's numbers, only this one derives from one of Python's.
    Dtype dtype = col_of_value(vm, value).dtype;
    if (scalar_is_numpy(value) && py_class_of(cls) == &float_class)
        return py_bool(vm, dtype.kind == DT_FLOAT && !dtype.bits);
    Value *type = type_of_one(vm, value);
    return type && py_is_subclass(vm, type, cls, &is) ? py_bool(vm, is) : NULL;
}

const Method scalar_methods[] = {
    {"item", "", item},
    {"tolist", "", item},
    {"astype", "dtype", astype},
    {"dtype", "", get_dtype, METHOD_PROPERTY},
    {"round", "*args, **kwargs", round_method},
    {"__round__", "ndigits: int = None, /", builtin_round},
    {"__class__", "", get_class, METHOD_PROPERTY},
    {"__is_instance_of__", "cls", is_instance_of},
    {0},
};
