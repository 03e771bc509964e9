// The Scalar class: what it takes to know one, and the operators that spare the need.
#include "compiler/pandas/core/scalar.h"

#include "compiler/pandas/apply/traced.h"
#include "compiler/pandas/compute/compute.h"
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/core/trace.h"
#include "compiler/pandas/io/cells.h"
#include "compiler/pandas/time/time.h"

#include <math.h>
#include <stdlib.h>

// A list that varies can be iterated, which no other Scalar may claim.
static const Class list_scalar_class = {"scalar", "numpy", &scalar_class, .iterate = traced_iterate};

static Value *make_scalar(Vm *vm, Col col, bool native) {
    if (py_failed(vm))
        return NULL;
    bool gaps_are_none = col.dtype.gaps_are_none;
    col = col_reinferred(object_unwrap(vm, col_plain(col)));
    col.dtype.gaps_are_none = gaps_are_none;
    // Only a number has manners of its own once it is known.
    if (col.expr->kind == EXPR_CONSTANT && !col.dtype.doubt && (native || !dtype_is_numeric(col.dtype)))
        return value_of_datum(vm, col.expr->constant, col.dtype);
    if (native && dtype_is_number(col.dtype)) {
        col.dtype.bits = 0;
        col.dtype.is_unsigned = false;
    }
    bool is_list = col.expr->varies && type_is_list(col.expr->type);
    Scalar *scalar = NEW_VALUE(vm, Scalar, is_list ? &list_scalar_class : &scalar_class);
    scalar->col = col;
    scalar->native = native;
    return &scalar->base;
}

Value *scalar_new(Vm *vm, Col col) {
    return make_scalar(vm, col, false);
}

Value *scalar_native(Vm *vm, Col col) {
    return make_scalar(vm, col, true);
}

const Scalar *as_scalar(const Value *value) {
    bool is_scalar = value && (value->cls == &scalar_class || value->cls == &list_scalar_class);
    return is_scalar ? (const Scalar *)value : NULL;
}

static bool scalar_varies(const Value *self) {
    return as_scalar(self)->col.expr->varies;
}

static Value *scalar_resolve(Vm *vm, Value *self) {
    if (scalar_varies(self))
        return py_refuse(vm, "this needs a value that differs from row to row or from group to group");
    Col col = col_settle(vm, as_scalar(self)->col);
    Datum datum = datum_missing(TYPE_NULL);
    if (col.expr->kind == EXPR_CONSTANT)
        datum = col.expr->constant;
    else if (py_failed(vm) || !vm->backend->ask(vm->backend, col.expr, &datum))
        return NULL;
    return value_of_datum(vm, datum, col.dtype);
}

static bool is_numpy_number(const Scalar *scalar) {
    return !scalar->native && dtype_is_numeric(scalar->col.dtype);
}

// "int64", for a number that has been resolved to `plain`.
static const char *numpy_type_name(Vm *vm, const Scalar *scalar, const Value *plain) {
    Dtype dtype = scalar->col.dtype;
    bool became_float = py_is_float(plain) && dtype.kind != DT_FLOAT;
    dtype.masked = false;
    return became_float ? "float64" : dtype_name(vm, dtype);
}

// A float32 shows the fewest digits that tell it from the others, with an exponent from a million up.
static bool add_number(Vm *vm, const Scalar *scalar, Value *plain, Text *out) {
    if (!is_numpy_number(scalar) || scalar->col.dtype.kind != DT_FLOAT || !scalar->col.dtype.bits ||
        !py_is_float(plain))
        return py_add_str(vm, out, plain);
    double shortest = float32_shortest(float_of(plain));
    if (!isfinite(shortest) || fabs(shortest) < 1e6)
        return py_add_str(vm, out, py_float(vm, shortest));
    int digits = 0;
    while (strtod(arena_printf(vm->heap, "%.*e", digits, shortest), NULL) != shortest)
        digits++;
    text_printf(out, "%.*e", digits, shortest);
    return true;
}

static bool scalar_repr(Vm *vm, Value *self, Text *out) {
    Value *plain = scalar_resolve(vm, self);
    if (!plain)
        return false;
    if (!is_numpy_number(as_scalar(self)) || !py_is_number(plain))
        return py_add_repr(vm, out, plain);
    if (py_is_bool(plain)) {
        text_add(out, int_of(plain) ? "np.True_" : "np.False_");
        return true;
    }
    text_printf(out, "np.%s(", numpy_type_name(vm, as_scalar(self), plain));
    bool added = add_number(vm, as_scalar(self), plain, out);
    text_add(out, ")");
    return added;
}

static bool scalar_str(Vm *vm, Value *self, Text *out) {
    Value *plain = scalar_resolve(vm, self);
    return plain && add_number(vm, as_scalar(self), plain, out);
}

static bool scalar_hash(Vm *vm, Value *self, uint64_t *hash) {
    Value *plain = scalar_resolve(vm, self);
    return plain && py_hash(vm, plain, hash);
}

// Python's truth: NaN and NaT are true, like any object but zero and emptiness. A missing date is None.
static const Expr *truth_of(Vm *vm, Col col) {
    Ir *ir = vm->ir;
    const Expr *value = col.expr;
    if (value->type == TYPE_BOOL)
        return col_gaps_are_nan(vm, col) ? IR(ir, COALESCE, value, ir_bool(ir, true)) : value;
    if (col.dtype.kind == DT_OBJECT || col.dtype.kind == DT_RAW) {
        if (!type_is_list(value->type))
            refuse(vm->context, "the truth of a value whose type differs from row to row");
        value = IR(ir, LIST_LENGTH, value);
    }
    if (value->type == TYPE_TIMESTAMP)
        return col.dtype.kind == DT_DATE ? ir_is_known(ir, value) : ir_bool(ir, true);
    const Expr *nothing = value->type == TYPE_TEXT ? ir_text(ir, STR("")) : ir_int(ir, 0);
    return IR(ir, NOT, ir_is_true(ir, IR(ir, EQUAL, value, nothing)));
}

static bool scalar_truth(Vm *vm, Value *self, bool *truth) {
    if (scalar_varies(self)) {
        Dtype dtype = as_scalar(self)->col.dtype;
        self =
            dtype.masked || dtype.gaps_are_none || dtype.kind == DT_OBJECT ? traced_narrow(vm, self) : self;
        if (!self || !py_varies(self))
            return py_truth(vm, self, truth);
        const Expr *condition = truth_of(vm, as_scalar(self)->col);
        return !py_failed(vm) && trace_decide(vm, condition, truth);
    }
    Value *plain = scalar_resolve(vm, self);
    return plain && py_truth(vm, plain, truth);
}

// Whether an operand is one that arithmetic can keep symbolic.
static bool is_quantity(const Value *value) {
    const Scalar *scalar = as_scalar(value);
    if (scalar)
        return dtype_is_numeric(scalar->col.dtype) || dtype_is_time(scalar->col.dtype);
    return py_is_number(value) || time_is_length(value);
}

static bool is_known(const Value *value) {
    return !as_scalar(value) || as_scalar(value)->col.expr->kind == EXPR_CONSTANT;
}

// A formula of constants is computed at once, so that a loop that accumulates does not build a tower.
Value *scalar_from(Vm *vm, Col col, Values operands, bool native) {
    bool computes = col.expr->kind != EXPR_CONSTANT && !py_failed(vm);
    for (size_t i = 0; i < operands.count; i++)
        computes &= is_known(operands.items[i]);
    Datum datum;
    if (computes && vm->backend->ask(vm->backend, col.expr, &datum))
        col.expr = ir_constant(vm->ir, datum);
    return make_scalar(vm, col, native);
}

bool scalar_is_numpy(const Value *value) {
    return as_scalar(value) && is_numpy_number(as_scalar(value));
}

static Value *scalar_binary(Vm *vm, Operator op, Value *left, Value *right) {
    if (as_frame(left) || as_frame(right))
        return traced_may_meet_frame(vm, VALUES(left, right)) ? vm->not_implemented : NULL;
    if (py_varies(left) || py_varies(right))
        return traced_binary(vm, op, left, right);
    if (!is_quantity(left) || !is_quantity(right))
        return py_binary(vm, op, py_resolve(vm, left), py_resolve(vm, right));
    bool native = !scalar_is_numpy(left) && !scalar_is_numpy(right);
    Operation operation = {op, .as_python = native};
    Col result = col_operate(vm, NULL, operation, col_of_value(vm, left), col_of_value(vm, right));
    return scalar_from(vm, result, VALUES(left, right), native);
}

static Value *scalar_unary(Vm *vm, UnaryOperator op, Value *self) {
    const Scalar *scalar = as_scalar(self);
    Col col = scalar->col;
    if (scalar->native && col.dtype.kind == DT_BOOL)
        col = col_of(ir_cast(vm->ir, col.expr, TYPE_INT));
    return scalar_from(vm, col_unary(vm, op, col), VALUES(self), scalar->native);
}

static void scalar_assigned(Vm *vm, Value *self, Str name) {
    const Expr *value = as_scalar(self)->col.expr;
    if (expr_is_question(value))
        ir_name(vm->ir, value->rel, name);
}

const Class scalar_class = {
    "scalar",
    "numpy",
    .methods = (const Method *const[]){scalar_methods, NULL},
    .unsupported = "",
    .repr = scalar_repr,
    .str = scalar_str,
    .truth = scalar_truth,
    .hash = scalar_hash,
    .binary = scalar_binary,
    .priority = 3, // above a frame's, which must not meet a single row's value
    .unary = scalar_unary,
    .length = traced_length,
    .get_attribute = traced_attribute,
    .assigned = scalar_assigned,
    .resolve = scalar_resolve,
    .varies = scalar_varies,
    .intercept = traced_call,
};
