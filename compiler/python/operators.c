// Operators and comparisons, for any values.
#include "compiler/python/slots.h"

const char *operator_symbol(Operator op) {
    static const char *const symbols[] = {
        [PY_ADD] = "+",
        [PY_SUBTRACT] = "-",
        [PY_MULTIPLY] = "*",
        [PY_DIVIDE] = "/",
        [PY_FLOOR_DIVIDE] = "//",
        [PY_MODULO] = "%",
        [PY_POWER] = "**",
        [PY_MATMUL] = "@",
        [PY_SHIFT_LEFT] = "<<",
        [PY_SHIFT_RIGHT] = ">>",
        [PY_AND] = "&",
        [PY_OR] = "|",
        [PY_XOR] = "^",
        [PY_EQUAL] = "==",
        [PY_NOT_EQUAL] = "!=",
        [PY_LESS] = "<",
        [PY_LESS_EQUAL] = "<=",
        [PY_GREATER] = ">",
        [PY_GREATER_EQUAL] = ">=",
    };
    return symbols[op];
}

Value *py_ordered(Vm *vm, Operator op, int order) {
    if (order < 0)
        return py_bool(vm, op == PY_LESS || op == PY_LESS_EQUAL || op == PY_NOT_EQUAL);
    if (order > 0)
        return py_bool(vm, op == PY_GREATER || op == PY_GREATER_EQUAL || op == PY_NOT_EQUAL);
    return py_bool(vm, op == PY_EQUAL || op == PY_LESS_EQUAL || op == PY_GREATER_EQUAL);
}

static int priority_of(const Class *cls) {
    while (!cls->priority && cls->base)
        cls = cls->base;
    return cls->priority;
}

static bool has_same_binary(const Class *cls, const Class *other) {
    while (cls && cls->binary != other->binary)
        cls = cls->base;
    return cls != NULL;
}

// Tries the slots of a class and its bases, except those that `tried` has too.
static Value *try_class(Vm *vm, const Class *cls, const Class *tried, Operator op, Value *left,
                        Value *right) {
    Value *result = vm->not_implemented;
    for (; cls && result == vm->not_implemented; cls = cls->base) {
        if (cls->binary && !has_same_binary(tried, cls))
            result = cls->binary(vm, op, left, right);
    }
    return result;
}

// `vm->not_implemented` if neither operand takes the operator, even when resolved.
static Value *try_binary(Vm *vm, Operator op, Value *left, Value *right) {
    if (!left || !right)
        return NULL;
    const Class *first = left->cls;
    const Class *second = right->cls;
    if (first != second && (priority_of(second) > priority_of(first) || class_derives(second, first))) {
        first = right->cls;
        second = left->cls;
    }
    Value *result = try_class(vm, first, NULL, op, left, right);
    if (result == vm->not_implemented)
        result = try_class(vm, second, first, op, left, right);
    return result;
}

static Value *fail_operands(Vm *vm, Operator op, const char *suffix, Value *left, Value *right) {
    const char *left_name = py_type_name(left);
    const char *right_name = py_type_name(right);
    if (operator_compares(op))
        return py_raise(vm, "TypeError", "'%s' not supported between instances of '%s' and '%s'",
                        operator_symbol(op), left_name, right_name);
    bool left_is_sequence = py_is_str(left) || py_is_list(left) || py_is_tuple(left);
    bool right_is_sequence = py_is_str(right) || py_is_list(right) || py_is_tuple(right);
    if (op == PY_ADD && left_is_sequence)
        return py_raise(vm, "TypeError", "can only concatenate %s (not \"%s\") to %s", left_name, right_name,
                        left_name);
    if (op == PY_MULTIPLY && (left_is_sequence || right_is_sequence))
        return py_raise(vm, "TypeError", "can't multiply sequence by non-int of type '%s'",
                        left_is_sequence ? right_name : left_name);
    return py_raise(vm, "TypeError", "unsupported operand type(s) for %s%s: '%s' and '%s'",
                    operator_symbol(op), op == PY_POWER && !*suffix ? " or pow()" : suffix, left_name,
                    right_name);
}

// `suffix` is "=" for an augmented assignment.
static Value *apply_binary(Vm *vm, Operator op, const char *suffix, Value *left, Value *right) {
    Value *result = try_binary(vm, op, left, right);
    if (result == vm->not_implemented && (SLOT(left->cls, resolve) || SLOT(right->cls, resolve))) {
        left = py_resolve(vm, left);
        right = left ? py_resolve(vm, right) : NULL;
        result = try_binary(vm, op, left, right);
    }
    if (result != vm->not_implemented)
        return heap_keep(vm, result);
    if (op == PY_EQUAL || op == PY_NOT_EQUAL)
        return py_bool(vm, (left == right) == (op == PY_EQUAL));
    return fail_operands(vm, op, suffix, left, right);
}

Value *py_binary(Vm *vm, Operator op, Value *left, Value *right) {
    return apply_binary(vm, op, "", left, right);
}

Value *py_in_place(Vm *vm, Operator op, Value *left, Value *right) {
    if (!left || !right)
        return NULL;
    if (SLOT(left->cls, in_place)) {
        Value *result = SLOT(left->cls, in_place)(vm, op, left, right);
        if (result != vm->not_implemented)
            return heap_keep(vm, result);
    }
    return apply_binary(vm, op, "=", left, right);
}

Value *py_unary(Vm *vm, UnaryOperator op, Value *value) {
    static const char *const names[] = {
        [PY_NEGATE] = "unary -", [PY_PLUS] = "unary +", [PY_INVERT] = "unary ~", [PY_ABS] = "abs()"};
    if (!value)
        return NULL;
    Value *result = vm->not_implemented;
    for (const Class *cls = value->cls; cls && result == vm->not_implemented; cls = cls->base) {
        if (cls->unary)
            result = cls->unary(vm, op, value);
    }
    if (result != vm->not_implemented)
        return heap_keep(vm, result);
    if (SLOT(value->cls, resolve))
        return py_unary(vm, op, py_resolve(vm, value));
    return py_raise(vm, "TypeError", "bad operand type for %s: '%s'", names[op], py_type_name(value));
}

bool py_equal(Vm *vm, Value *a, Value *b, bool *equal) {
    if (a && a == b && !py_varies(a)) {
        *equal = true;
        return true;
    }
    return py_truth(vm, py_binary(vm, PY_EQUAL, a, b), equal);
}

bool py_less(Vm *vm, Value *a, Value *b, bool *less) {
    return py_truth(vm, py_binary(vm, PY_LESS, a, b), less);
}
