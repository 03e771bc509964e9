// A driver's `Decimal`. It converts and compares as a float does, and shows, rounds, adds and multiplies
// exactly. What would need the precision of a decimal context is refused.
#include "compiler/pandas/io/exact.h"

#include "compiler/ir/decimal.h"
#include "compiler/python/format.h"
#include "compiler/python/modules/modules.h"

#include <float.h>

enum {
    CONTEXT_DIGITS = 28
};

typedef struct Exact {
    Float nearest;
    Str digits;
} Exact;

static const Class exact_class;

Value *exact_new(Vm *vm, Str digits) {
    Exact *exact = NEW_VALUE(vm, Exact, &exact_class);
    exact->nearest.value = decimal_to_double(digits);
    exact->digits = str_copy(vm->heap, digits);
    return &exact->nearest.base;
}

static Value *refuse_inexact(Vm *vm, const char *operation) {
    refuse(vm->context, "%s on this Decimal", operation);
    return py_hint(vm, "convert it with float(...) first");
}

static bool exact_str(Vm *vm, Value *self, Text *out) {
    (void)vm;
    text_add_str(out, ((Exact *)self)->digits);
    return true;
}

static bool exact_repr(Vm *vm, Value *self, Text *out) {
    (void)vm;
    text_printf(out, "Decimal('%s')", ((Exact *)self)->digits.bytes);
    return true;
}

// To `places` after the point, and to even at a tie. NULL if the result is too long.
static Value *rounded(Vm *vm, Str digits, size_t places) {
    Text padded = {vm->heap};
    text_printf(&padded, "%s%s", digits.bytes, str_find(digits, STR("."), 0) < 0 ? "." : "");
    text_repeat(&padded, '0', places + 1);
    Str all = text_str(&padded);
    size_t point = (size_t)str_find(all, STR("."), 0);
    Str kept = str_slice(all, 0, places ? point + 1 + places : point);
    Str dropped = str_of(arena_printf(vm->heap, "0.%s", all.bytes + point + 1 + places));
    int side = decimal_compare(dropped, STR("0.5"));
    if (side < 0 || (side == 0 && (kept.bytes[kept.length - 1] - '0') % 2 == 0))
        return exact_new(vm, kept);
    const char *sign = digits.bytes[0] == '-' ? "-" : "";
    const char *unit = places ? arena_printf(vm->heap, "%s0.%0*d", sign, (int)places, 1)
                              : arena_printf(vm->heap, "%s1", sign);
    Text sum = {vm->heap};
    return decimal_add(&sum, kept, str_of(unit)) ? exact_new(vm, text_str(&sum))
                                                 : refuse_inexact(vm, "rounding");
}

static Value *exact_round(Vm *vm, const Call *call) {
    int64_t places = arg(call, "ndigits") ? arg_int(call, "ndigits") : 0;
    if (places < 0 || places > CONTEXT_DIGITS)
        return refuse_inexact(vm, "rounding");
    Value *result = rounded(vm, ((Exact *)call->self)->digits, (size_t)places);
    return !result || arg(call, "ndigits") ? result : py_call(vm, py_class(vm, &int_class), VALUES(result));
}

// Once it is rounded, a float shows the same digits, if there are few enough.
static bool exact_format(Vm *vm, Value *self, Str text, Text *out) {
    Str digits = ((Exact *)self)->digits;
    FormatSpec spec;
    if (text.length == 0)
        return exact_str(vm, self, out);
    if (!format_parse_spec(vm, text, true, &spec))
        return false;
    if (spec.precision < 0 && (!spec.type || spec.type == 'f')) {
        ptrdiff_t point = str_find(digits, STR("."), 0);
        spec.precision = point < 0 ? 0 : (int)(digits.length - (size_t)point - 1);
        text = str_of(arena_printf(vm->heap, "%.*s.%df", (int)text.length - (spec.type != 0), text.bytes,
                                   spec.precision));
        spec.type = 'f';
    }
    if ((spec.type != 'f' && spec.type != '%') || spec.precision < 0 || spec.precision > DBL_DIG)
        return refuse_inexact(vm, "this format");
    Value *shown = rounded(vm, digits, (size_t)spec.precision + (spec.type == '%' ? 2 : 0));
    if (shown && ((Exact *)shown)->digits.length > DBL_DIG + 1)
        return refuse_inexact(vm, "this format");
    return shown && format_float(vm, shown, text, out);
}

// Empty unless the value is a Decimal or an int.
static Str digits_of(Vm *vm, const Value *value) {
    if (value->cls == &exact_class)
        return ((const Exact *)value)->digits;
    return py_is_int(value) ? str_of(arena_printf(vm->heap, "%lld", (long long)int_of(value))) : STR("");
}

static Value *exact_binary(Vm *vm, Operator op, Value *left, Value *right) {
    Str a = digits_of(vm, left);
    Str b = digits_of(vm, right);
    if (!py_is_number(left) || !py_is_number(right))
        return vm->not_implemented;
    if (op >= PY_EQUAL && a.length && b.length)
        return py_binary(vm, op, py_int(vm, decimal_compare(a, b)), py_int(vm, 0));
    if (op >= PY_EQUAL)
        return py_binary(vm, op, py_float(vm, float_of(left)), py_float(vm, float_of(right)));
    if (!a.length || !b.length)
        return py_raise(vm, "TypeError", "unsupported operand type(s) for %s: '%s' and '%s'",
                        operator_symbol(op), py_type_name(left), py_type_name(right));
    Text result = {vm->heap};
    bool is_exact = (op == PY_ADD && decimal_add(&result, a, b)) ||
                    (op == PY_SUBTRACT && decimal_subtract(&result, a, b)) ||
                    (op == PY_MULTIPLY && decimal_multiply(&result, a, b));
    return is_exact && result.length <= CONTEXT_DIGITS ? exact_new(vm, text_str(&result))
                                                       : refuse_inexact(vm, operator_symbol(op));
}

static Value *exact_unary(Vm *vm, UnaryOperator op, Value *self) {
    Str digits = ((Exact *)self)->digits;
    if (op == PY_INVERT)
        return py_raise(vm, "TypeError", "bad operand type for unary ~: 'Decimal'");
    if (op == PY_PLUS || (op == PY_ABS && decimal_sign(digits) >= 0))
        return self;
    Text negated = {vm->heap};
    decimal_negate(&negated, digits);
    return exact_new(vm, text_str(&negated));
}

static const Method exact_methods[] = {
    {"__round__", "ndigits: int = None", exact_round},
    {0},
};

static const Class exact_class = {
    "Decimal",          "decimal",           &float_class,           TABLES(exact_methods),
    .repr = exact_repr, .str = exact_str,    .format = exact_format, .binary = exact_binary,
    .priority = 1,      .unary = exact_unary};
