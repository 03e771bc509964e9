// Python's conversions, `is` and f-strings, on values that vary.
#include "compiler/pandas/apply/traced.h"

#include "compiler/pandas/time/time.h"
#include "compiler/python/format.h"

#include <math.h>

Value *traced_whole(Vm *vm, const Expr *number, Op rounding) {
    Ir *ir = vm->ir;
    if (number->type == TYPE_INT)
        return traced_known(vm, col_of(number));
    const Expr *is_huge = IR(ir, GREATER_EQUAL, IR(ir, ABS, number), ir_float(ir, 0x1p63));
    if (!trace_raise_if(vm, is_huge, "OverflowError", "cannot convert float infinity to integer"))
        return NULL;
    return traced_known(vm, col_of(IR(ir, TO_INT, ir_call(ir, rounding, EXPRS(number)))));
}

// The variant is TO_INT or TO_FLOAT.
static Value *to_number(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    Op conversion = (Op)call->method->variant;
    Value *value = arg(call, "x");
    const Expr *number = value ? traced_number(vm, value) : NULL;
    if (number && conversion == OP_TO_FLOAT && !as_scalar(value)->col.dtype.masked)
        return scalar_native(vm, col_of(IR(ir, TO_FLOAT, number)));
    Value *narrowed = value ? traced_narrow(vm, value) : NULL;
    if (!value || arg_given(call, "base"))
        return vm->not_implemented;
    if (narrowed != value)
        return py_call(vm, py_class(vm, conversion == OP_TO_INT ? &int_class : &float_class),
                       VALUES(narrowed));
    if (number)
        return conversion == OP_TO_INT ? traced_whole(vm, number, OP_TO_INT)
                                       : traced_known(vm, col_of(IR(ir, TO_FLOAT, number)));
    Col text = as_scalar(value)->col;
    if (text.dtype.kind != DT_STR)
        return vm->not_implemented;
    const Expr *parsed = ir_call(ir, conversion, EXPRS(text.expr));
    bool is_missing = false;
    if (!trace_decide(vm, IR(ir, IS_MISSING, parsed), &is_missing) || !is_missing)
        return scalar_native(vm, col_of(parsed));
    if (conversion == OP_TO_INT)
        return py_raise(vm, "ValueError", "invalid literal for int() with base 10");
    const Expr *word = IR(ir, LOWER,
                          IR(ir, STRIP_RIGHT, IR(ir, STRIP_LEFT, text.expr, ir_text(ir, STR(ASCII_BLANKS))),
                             ir_text(ir, STR(ASCII_BLANKS))));
    const Expr *is_nan =
        IR(ir, IN, word, ir_text(ir, STR("nan")), ir_text(ir, STR("+nan")), ir_text(ir, STR("-nan")));
    return trace_raise_if(vm, IR(ir, NOT, is_nan), "ValueError", "could not convert string to float")
               ? py_float(vm, NAN)
               : NULL;
}

// The variant is the conversion, as in an f-string.
static Value *to_text(Vm *vm, const Call *call) {
    Value *value = arg(call, "object");
    if (!value || !py_varies(value))
        return vm->not_implemented;
    Col col = as_scalar(value)->col;
    bool is_as_str = call->method->variant == 's' || (dtype_is_numeric(col.dtype) && !scalar_is_numpy(value));
    if (!is_as_str)
        return vm->not_implemented;
    return traced_known(vm, col_text(vm, NULL, col));
}

static Value *concatenate(Vm *vm, const Call *call) {
    Exprs parts = {0};
    for (size_t i = 0; i < call->rest.count; i++) {
        Value *part = traced_narrow(vm, call->rest.items[i]);
        if (!part)
            return NULL;
        Col col = col_of_value(vm, part);
        if (col.dtype.kind != DT_STR)
            return py_raise(vm, "TypeError", "sequence item %zu: expected str instance", i / 2);
        PUSH(vm->heap, parts, col.expr);
    }
    return traced_known(vm, col_of(ir_call(vm->ir, OP_CONCAT, parts)));
}

static Value *is_identical(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    bool left_varies = py_varies(call->rest.items[0]);
    Value *value = call->rest.items[left_varies ? 0 : 1];
    Value *other = call->rest.items[left_varies ? 1 : 0];
    Col col = as_scalar(value)->col;
    if (py_is_bool(other) && (col.expr->type == TYPE_BOOL || col.dtype.kind == DT_OBJECT)) {
        value = traced_narrow(vm, value);
        if (!value || !py_varies(value) || as_scalar(value)->col.expr->type != TYPE_BOOL ||
            scalar_is_numpy(value))
            return value ? vm->false_value : NULL;
        return py_binary(vm, PY_EQUAL, value, other);
    }
    if (!value_is_missing(other))
        return py_is_bool(other) || py_class_of(other) ? vm->false_value : vm->not_implemented;
    // A column of objects may hold any of the missing values, and each other dtype has one of its own.
    DtypeKind kind = col.dtype.kind;
    bool is_its_own =
        kind == DT_RAW || kind == DT_OBJECT || kind == DT_DATE || (kind == DT_BOOL && !col.dtype.masked);
    if (col.dtype.gaps_are_none)
        is_its_own = py_is_none(other);
    else if (col.dtype.masked)
        is_its_own = other == pandas_na(vm);
    else if (kind == DT_STR)
        is_its_own = py_is_float(other);
    else if (dtype_is_time(col.dtype))
        is_its_own |= other == pandas_nat(vm);
    return scalar_native(vm, col_of(is_its_own ? IR(ir, IS_MISSING, col.expr) : ir_bool(ir, false)));
}

// The variant is the comparison by which a later argument wins. Where all are numbers of one type this
// takes no branch.
static Value *extreme(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    const Expr *best = NULL;
    const Doubt *doubt = NULL;
    Values values = call->rest;
    for (size_t i = 0; i < values.count; i++) {
        const Expr *number = traced_number(vm, values.items[i]);
        Dtype dtype = number ? col_of_value(vm, values.items[i]).dtype : (Dtype){0};
        if (!dtype_is_number(dtype) || dtype.masked || scalar_is_numpy(values.items[i]) ||
            (best && best->type != number->type))
            return vm->not_implemented;
        doubt = doubt_either(vm, doubt, dtype.doubt);
        best = best ? ir_if(ir, ir_call(ir, (Op)call->method->variant, EXPRS(number, best)), number, best)
                    : number;
    }
    if (values.count < 2 || call->more_keywords.count)
        return vm->not_implemented;
    Col col = col_of(best);
    col.dtype.doubt = doubt;
    return scalar_native(vm, col);
}

static Value *to_bool(Vm *vm, const Call *call) {
    bool truth = false;
    return py_truth(vm, arg_or_none(call, "x"), &truth) ? py_bool(vm, truth) : NULL;
}

const Method traced_builtins[] = {
    {"int", "x: lazy = ..., base: lazy = ...", to_number, 0, OP_TO_INT},
    {"float", "x: lazy", to_number, 0, OP_TO_FLOAT},
    {"bool", "x: lazy", to_bool},
    {"str", "object: lazy", to_text, NARROWS, 's'},
    {"repr", "object: lazy", to_text, NARROWS, 'r'},
    {"min", "*values, **options", extreme, 0, OP_LESS},
    {"max", "*values, **options", extreme, 0, OP_GREATER},
    {"operator.concat", "*parts", concatenate},
    {"operator.is", "*operands", is_identical},
    {0},
};
