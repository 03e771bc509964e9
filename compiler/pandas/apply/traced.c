// Finds what stands in for a call on a value that varies, and gives operators Python's meaning.
#include "compiler/pandas/apply/traced.h"

#include "compiler/pandas/apply/row.h"
#include "compiler/pandas/compute/compute.h"
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/group/group.h"
#include "compiler/pandas/text/text.h"
#include "compiler/python/builtins.h"
#include "compiler/python/eval/classes.h"
#include "compiler/python/signature.h"

#include <math.h>
#include <string.h>

Col traced_input(Vm *vm, Col col) {
    col = object_unwrap(vm, col_plain(col));
    return col.expr->type == TYPE_DECIMAL ? col_with(col, ir_cast(vm->ir, col.expr, TYPE_FLOAT)) : col;
}

Value *traced_known(Vm *vm, Col col) {
    trace_assume_known(vm, col.expr);
    col.dtype.masked = false;
    return scalar_native(vm, col);
}

// Values that only the evaluator holds, such as offsets, are few, and each takes a path of its own.
static Value *narrow_handle(Vm *vm, Col col) {
    const Frame *rows = frame_new(vm, trace_frame(vm)->rows, (Order){0});
    Values cells = {0};
    if (!frame_distinct_labels(vm, rows, COLS(col_of(col.expr)), false, &cells))
        return NULL;
    for (size_t i = 0; i < cells.count; i++) {
        bool is_it = i + 1 == cells.count;
        if (!is_it &&
            !trace_decide(vm, IR(vm->ir, EQUAL, col.expr, ir_text(vm->ir, text_of(cells.items[i]))), &is_it))
            return NULL;
        if (is_it)
            return object_value(vm, text_of(cells.items[i]));
    }
    return py_refuse(vm, "computing on an empty column of Python objects");
}

static Value *narrow_object(Vm *vm, Col col) {
    if (col.dtype.tags == 1U << TAG_HANDLE && trace_frame(vm))
        return narrow_handle(vm, col);
    const ObjectTag tags[] = {TAG_STR, TAG_INT, TAG_FLOAT, TAG_BOOL, TAG_TIMEDELTA};
    unsigned left = col.dtype.tags;
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        bool has_tag = left == 1U << tags[i];
        if (!has_tag && !trace_decide(vm, object_has_tag(vm, col, tags[i]), &has_tag))
            return NULL;
        if (has_tag)
            return traced_known(vm, object_cells(vm, col, tags[i]));
        left &= ~(1U << tags[i]);
    }
    return py_refuse(vm, "computing on a column of Python objects");
}

Value *traced_narrow(Vm *vm, Value *value) {
    const Scalar *scalar = as_scalar(value);
    if (!scalar || !py_varies(value))
        return value;
    Col col = scalar->col;
    bool is_missing = false;
    if (!trace_decide(vm, IR(vm->ir, IS_MISSING, col.expr), &is_missing))
        return NULL;
    if (!is_missing)
        return col.dtype.kind == DT_OBJECT ? narrow_object(vm, col) : value;
    if (col.dtype.kind == DT_DATE)
        return vm->none;
    return value_of_datum(vm, datum_missing(col.expr->type), col.dtype);
}

const Expr *traced_number(Vm *vm, Value *value) {
    if (py_is_float(value))
        return ir_float(vm->ir, float_of(value));
    if (!py_is_int(value) && !(as_scalar(value) && dtype_is_numeric(as_scalar(value)->col.dtype)))
        return NULL;
    const Expr *number = traced_input(vm, col_of_value(vm, value)).expr;
    return number->type == TYPE_BOOL ? ir_cast(vm->ir, number, TYPE_INT) : number;
}

Value *traced_sample(Vm *vm, const Scalar *scalar) {
    Col col = scalar->col;
    if (type_is_list(col.expr->type))
        return py_list(vm, NO_VALUES);
    if (col.dtype.kind == DT_OBJECT || col.expr->type == TYPE_OPAQUE || col.expr->type == TYPE_NULL)
        return py_refuse(vm, "the type of a value that Python does not know");
    if (col.expr->type == TYPE_DECIMAL)
        return py_float(vm, 0);
    Datum nothing = {.type = col.expr->type};
    if (type_is_held_as_text(nothing.type))
        nothing.text = STR("");
    return value_of_datum(vm, nothing, col.dtype);
}

bool traced_may_meet_frame(Vm *vm, Values values) {
    bool has_frame = false;
    bool has_row_value = false;
    for (size_t i = 0; i < values.count; i++) {
        Value *value = values.items[i];
        has_frame |= as_frame(value) || value_is(value, &accessor_class);
        has_row_value |= as_scalar(value) && py_varies(value);
    }
    if (!trace_is_by_row(vm))
        return per_group_may_meet(vm, values, false);
    if (!has_frame || !has_row_value)
        return true;
    refuse(vm->context, "a function that combines each row's value with a whole column");
    return context_hint(vm->context, "use merge(), map() or groupby().transform()");
}

// An operand whose missing value would act as another type's.
static Value *operand_for(Vm *vm, Operator op, Value *value) {
    const Scalar *scalar = as_scalar(value);
    if (!scalar)
        return value;
    Dtype dtype = scalar->col.dtype;
    bool compares = op == PY_EQUAL || op == PY_NOT_EQUAL;
    bool propagates = dtype_is_numeric(dtype) || (dtype_is_time(dtype) && dtype.kind != DT_DATE);
    return propagates || (compares && dtype.kind != DT_OBJECT) ? value : traced_narrow(vm, value);
}

// A column would convert one of these to match the other, where single values are of different types.
static bool are_strangers(Col a, Col b) {
    bool is_moment = a.dtype.kind == DT_DATETIME || a.dtype.kind == DT_DATE;
    return is_moment && b.dtype.kind != a.dtype.kind &&
           (b.dtype.kind == DT_STR || b.expr->type == TYPE_TIMESTAMP);
}

static Value *unlike_types(Vm *vm, Operator op) {
    if (op == PY_EQUAL || op == PY_NOT_EQUAL)
        return py_bool(vm, op == PY_NOT_EQUAL);
    return py_raise(vm, "TypeError", "unsupported operand type(s) for %s", operator_symbol(op));
}

static bool check_power(Vm *vm, const Expr *base, const Expr *exponent) {
    Ir *ir = vm->ir;
    const Expr *zero = ir_int(ir, 0);
    const Expr *is_inverse = ir_is_true(ir, IR(ir, LESS, exponent, zero));
    if (!trace_raise_if(vm, IR(ir, AND, is_inverse, IR(ir, EQUAL, base, zero)), "ZeroDivisionError",
                        "0.0 cannot be raised to a negative power"))
        return false;
    if (exponent->type == TYPE_INT) {
        const Expr *value = IR(ir, POWER, base, exponent);
        const Expr *is_inexact =
            IR(ir, OR, is_inverse, IR(ir, GREATER, IR(ir, ABS, value), ir_float(ir, 0x1p53)));
        return base->type != TYPE_INT || exponent->kind == EXPR_CONSTANT ||
               trace_refuse_if(vm, is_inexact, "a power of integers that is a fraction or above 2**53");
    }
    const Expr *is_complex = IR(ir, LESS, base, zero);
    if (exponent->kind != EXPR_CONSTANT)
        is_complex = IR(ir, AND, is_complex, IR(ir, NOT_EQUAL, exponent, IR(ir, FLOOR, exponent)));
    else if (exponent->constant.real == floor(exponent->constant.real))
        return true;
    return trace_refuse_if(vm, is_complex, "a power that is a complex number");
}

// Python's own numbers raise where NumPy's give an infinity.
static Col native_arithmetic(Vm *vm, Operator op, Col left, Col right) {
    Ir *ir = vm->ir;
    if (op == PY_POWER && !check_power(vm, left.expr, right.expr))
        return col_failed(vm);
    if (op != PY_DIVIDE && op != PY_FLOOR_DIVIDE && op != PY_MODULO)
        return col_operate(vm, NULL, (Operation){op, .as_python = true}, left, right);
    if (!trace_raise_if(vm, IR(ir, EQUAL, right.expr, ir_int(ir, 0)), "ZeroDivisionError",
                        "division by zero"))
        return col_failed(vm);
    Op division = op == PY_DIVIDE ? OP_DIVIDE : op == PY_MODULO ? OP_MODULO : OP_FLOOR_DIVIDE;
    Col result = col_of(ir_call(ir, division, EXPRS(left.expr, right.expr)));
    if (result.dtype.kind == DT_INT)
        result.dtype.doubt = doubt_either(vm, left.dtype.doubt, right.dtype.doubt);
    if (!left.expr->nullable && !right.expr->nullable && left.expr->type == TYPE_INT &&
        right.expr->type == TYPE_INT)
        trace_assume_known(vm, result.expr);
    return result;
}

static Col as_number(Col col, const Expr *number) {
    return col.expr->type == number->type ? col : col_of(number);
}

Value *traced_binary(Vm *vm, Operator op, Value *left, Value *right) {
    if (!value_is_scalar(left) || !value_is_scalar(right) || script_class_of(left) ||
        script_class_of(right) || (op == PY_MODULO && py_is_str(left)))
        return vm->not_implemented;
    left = operand_for(vm, op, left);
    right = left ? operand_for(vm, op, right) : NULL;
    if (!right || !(py_varies(left) || py_varies(right)))
        return py_binary(vm, op, left, right);
    Col a = col_of_value(vm, left);
    Col b = col_of_value(vm, right);
    const Expr *first = traced_number(vm, left);
    const Expr *second = traced_number(vm, right);
    bool has_text = a.dtype.kind == DT_STR || b.dtype.kind == DT_STR;
    bool meets_nan = has_text && (value_is_missing(left) || value_is_missing(right));
    if (left == pandas_na(vm) || right == pandas_na(vm))
        return py_refuse(vm, "an operator on pd.NA and a value that differs from row to row");
    if (py_is_none(left) || py_is_none(right) || meets_nan ||
        (op >= PY_EQUAL && (are_strangers(a, b) || are_strangers(b, a))))
        return unlike_types(vm, op);
    if ((op == PY_SHIFT_LEFT || op == PY_SHIFT_RIGHT) && py_is_int(right) && int_of(right) >= 0 &&
        int_of(right) < 63 && a.dtype.kind == DT_INT)
        return py_binary(vm, op == PY_SHIFT_LEFT ? PY_MULTIPLY : PY_FLOOR_DIVIDE, left,
                         py_int(vm, INT64_C(1) << int_of(right)));
    if (op == PY_MODULO && a.dtype.kind == DT_STR)
        return py_refuse(vm, "a format that differs from row to row");
    bool native = !scalar_is_numpy(left) && !scalar_is_numpy(right);
    if (native && first && second && op <= PY_POWER && trace_frame(vm))
        return scalar_native(vm, native_arithmetic(vm, op, as_number(a, first), as_number(b, second)));
    Col result = col_operate(vm, NULL, (Operation){op, .as_python = native}, a, b);
    if (has_text && op < PY_EQUAL && !(first && first->nullable) && !(second && second->nullable))
        trace_assume_known(vm, result.expr);
    return native ? scalar_native(vm, result) : scalar_new(vm, result);
}

Value *traced_length(Vm *vm, Value *self) {
    self = py_varies(self) ? traced_narrow(vm, self) : py_resolve(vm, self);
    if (!self || !py_varies(self))
        return py_length(vm, self);
    Col col = as_scalar(self)->col;
    if (col.dtype.kind == DT_STR)
        return traced_known(vm, col_of(IR(vm->ir, LENGTH, col.expr)));
    if (type_is_list(col.expr->type))
        return traced_known(vm, col_of(IR(vm->ir, LIST_LENGTH, col.expr)));
    if (!py_length(vm, traced_sample(vm, as_scalar(self))))
        return NULL;
    return py_refuse(vm, "len() of bytes that differ from row to row");
}

static Value *is_integer(Vm *vm, Value *self) {
    Ir *ir = vm->ir;
    const Expr *number = traced_number(vm, self);
    const Expr *is_whole = IR(ir, EQUAL, IR(ir, SUBTRACT, number, IR(ir, FLOOR, number)), ir_int(ir, 0));
    return scalar_native(vm, col_of(ir_is_true(ir, is_whole)));
}

// `arguments` is NULL for a property.
static Value *member_of(Vm *vm, Value *self, Str name, const Arguments *arguments) {
    Dtype dtype = as_scalar(self)->col.dtype;
    if (dtype_is_time(dtype))
        return traced_time_member(vm, self, name, arguments);
    if (dtype.kind == DT_STR && arguments)
        return traced_text_method(vm, self, name, arguments);
    if (dtype_is_number(dtype) && str_is(name, "is_integer"))
        return is_integer(vm, self);
    return py_refuse(vm, ".%.*s of a value that differs from row to row", STR_ARGS(name));
}

typedef struct TracedMethod {
    Value base;
    Value *self;
    Str name;
} TracedMethod;

static Value *method_invoke(Vm *vm, Value *self, const Arguments *arguments) {
    return member_of(vm, ((TracedMethod *)self)->self, ((TracedMethod *)self)->name, arguments);
}

static bool method_repr(Vm *vm, Value *self, Text *out) {
    (void)out;
    return refuse(vm->context, "the method `%s` as a value", ((TracedMethod *)self)->name.bytes);
}

Value *traced_attribute(Vm *vm, Value *self, Str name) {
    static const Class method_class = {"builtin_function_or_method", .repr = method_repr,
                                       .call = method_invoke};
    if (!py_varies(self))
        return py_get_attribute(vm, py_resolve(vm, self), name);
    if (!dtype_is_number(as_scalar(self)->col.dtype))
        self = traced_narrow(vm, self);
    if (!self || !py_varies(self))
        return py_get_attribute(vm, self, name);
    // One of NumPy's numbers has all the members of an array.
    if (scalar_is_numpy(self) && class_find_method(&array_class, name))
        return py_refuse(vm, ".%.*s of a NumPy number", STR_ARGS(name));
    Value *real = py_get_attribute(vm, traced_sample(vm, as_scalar(self)), name);
    if (!real || !py_is_callable(real))
        return real ? member_of(vm, self, name, NULL) : NULL;
    TracedMethod *method = NEW_VALUE(vm, TracedMethod, &method_class);
    method->self = self;
    method->name = str_copy(vm->heap, name);
    return &method->base;
}

static const Method *find_stand_in(const char *name) {
    static const Method *const tables[] = {traced_builtins, traced_math, traced_items, traced_text,
                                           traced_regex,    traced_time, NULL};
    return module_find_member(&(Module){.members = tables}, str_of(name));
}

// Makes the call that `name` stands for over again, with other arguments.
static Value *call_again(Vm *vm, const char *name, const Arguments *arguments) {
    const char *dot = strrchr(name, '.');
    Values values = arguments->positional;
    if (!dot)
        return py_call_with(vm, builtins_find(vm, str_of(name)), arguments);
    Str owner = {name, (size_t)(dot - name)};
    if (names_include("math re datetime pandas", owner))
        return py_call_method_with(vm, vm_import(vm, owner), dot + 1, arguments);
    Arguments others = {{values.items + 1, values.count - 1}, arguments->keywords};
    return py_call_method_with(vm, values.items[0], dot + 1, &others);
}

static Values all_values(Vm *vm, const Arguments *arguments) {
    Values values = arguments->positional;
    values.capacity = 0;
    for (size_t i = 0; i < arguments->keywords.count; i++)
        PUSH(vm->heap, values, arguments->keywords.items[i].value);
    return values;
}

// Returns whether any has changed.
static bool narrow_arguments(Vm *vm, const Arguments *arguments, Arguments *narrowed) {
    Values values = all_values(vm, arguments);
    bool changed = false;
    for (size_t i = 0; i < values.count && !py_failed(vm); i++) {
        Value *value = traced_narrow(vm, values.items[i]);
        changed |= value != values.items[i];
        if (i < arguments->positional.count)
            PUSH(vm->heap, narrowed->positional, value);
        else
            PUSH(vm->heap, narrowed->keywords,
                 (Keyword){arguments->keywords.items[narrowed->keywords.count].name, value});
    }
    return changed;
}

static Value *run_stand_in(Vm *vm, const Method *row, const Arguments *arguments) {
    const Signature *signature = signature_of(vm, row);
    if (!signature)
        return NULL;
    if (arguments->positional.count > signature->positional && !signature->takes_rest)
        return vm->not_implemented;
    Arguments narrowed = {0};
    if (row->flags & NARROWS && narrow_arguments(vm, arguments, &narrowed))
        return py_failed(vm) ? NULL : call_again(vm, row->name, &narrowed);
    // Under this owner's name the call is not intercepted again.
    return method_call_in(vm, "traced", row, NULL, arguments);
}

// pandas and NumPy take any Scalar for one value, and must not make a frame of one row's.
static Value *library_call(Vm *vm, const char *name, const Arguments *arguments) {
    static const char makers[] = "pandas.Series pandas.DataFrame pandas.Index pandas.Categorical numpy.array "
                                 "numpy.asarray numpy.full numpy.repeat numpy.tile";
    Values values = all_values(vm, arguments);
    bool has_list = false;
    for (size_t i = 0; i < values.count; i++)
        has_list |= as_scalar(values.items[i]) && type_is_list(as_scalar(values.items[i])->col.expr->type);
    if (has_list && strcmp(name, "pandas.Series") == 0 && values.count == 1 &&
        arguments->positional.count == 1)
        return row_of_collection(vm, values.items[0], NULL, vm->none);
    bool is_library =
        str_starts_with(str_of(name), STR("pandas.")) || str_starts_with(str_of(name), STR("numpy."));
    if ((has_list && is_library) || names_include(makers, str_of(name)))
        return py_refuse(vm, "%s() of this value, which differs from row to row", name);
    return vm->not_implemented;
}

Value *traced_call(Vm *vm, const char *name, const Arguments *arguments) {
    if (str_find(str_of(name), STR("traced."), 0) >= 0)
        return vm->not_implemented;
    Values values = arguments->positional;
    const Method *row = find_stand_in(name);
    if (!row && str_starts_with(str_of(name), STR("str.")) &&
        text_has_python_method(str_of(name + strlen("str.")))) {
        Arguments others = {{values.items + 1, values.count - 1}, arguments->keywords};
        return traced_text_method(vm, values.items[0], str_of(name + strlen("str.")), &others);
    }
    Value *result = row ? run_stand_in(vm, row, arguments) : vm->not_implemented;
    if (result == vm->not_implemented && trace_is_by_row(vm)) {
        bool is_item = str_starts_with(str_of(name), STR("items of "));
        result = is_item ? row_values_call(vm, name + strlen("items of "), arguments)
                         : library_call(vm, name, arguments);
    }
    return result != vm->not_implemented || traced_may_meet_frame(vm, all_values(vm, arguments)) ? result
                                                                                                 : NULL;
}
