// The math module.
#include "compiler/python/modules/modules.h"
#include "compiler/python/modules/statistics.h"

#include <math.h>

// clang-format off
#define REAL_FUNCTIONS(X) \
    X(sqrt) X(cbrt) X(exp) X(exp2) X(expm1) X(log2) X(log10) X(log1p) X(sin) X(cos) X(tan) X(asin) X(acos) \
    X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh) X(erf) X(erfc) X(fabs) X(degrees) X(radians)
// clang-format on
#define AS_INDEX(name) INDEX_OF_##name,
#define AS_POINTER(name) name,
#define AS_ROW(name) {#name, "x: float, /", apply_real, .variant = INDEX_OF_##name},

enum {
    REAL_FUNCTIONS(AS_INDEX)
};

static double degrees(double angle) {
    return angle * (180 / M_PI);
}

static double radians(double angle) {
    return angle * (M_PI / 180);
}

// Python raises where C makes NaN or infinity out of ordinary numbers. An infinity is a pole, or an overflow.
static Value *checked(Vm *vm, double result, double x, double y, bool is_pole) {
    bool overflowed = isinf(result) && isfinite(x) && isfinite(y);
    if ((isnan(result) && !isnan(x) && !isnan(y)) || (overflowed && is_pole))
        return py_raise(vm, "ValueError", "math domain error");
    return overflowed ? py_raise(vm, "OverflowError", "math range error") : py_float(vm, result);
}

static Value *apply_real(Vm *vm, const Call *call) {
    static double (*const functions[])(double) = {REAL_FUNCTIONS(AS_POINTER)};
    double x = arg_float(call, "x");
    return checked(vm, functions[call->method->variant](x), x, 0, fabs(x) <= 1);
}

static Value *apply_pair(Vm *vm, const Call *call) {
    static double (*const functions[])(double, double) = {pow, atan2, fmod, hypot, copysign};
    double x = arg_float(call, "x");
    double y = arg_float(call, "y");
    return checked(vm, functions[call->method->variant](x, y), x, y, x == 0);
}

static Value *logarithm(Vm *vm, const Call *call) {
    double x = arg_float(call, "x");
    Value *result = checked(vm, log(x), x, 0, true);
    if (!result || !arg(call, "base"))
        return result;
    double base = arg_float(call, "base");
    return py_binary(vm, PY_DIVIDE, result, checked(vm, log(base), base, 0, true));
}

static Value *to_whole(Vm *vm, const Call *call) {
    static double (*const functions[])(double) = {floor, ceil, trunc};
    Value *value = arg_or_none(call, "x");
    double x = 0;
    if (py_is_int(value))
        return py_int(vm, int_of(value));
    return py_to_float(vm, value, &x) ? py_call(vm, py_class(vm, &int_class),
                                                VALUES(py_float(vm, functions[call->method->variant](x))))
                                      : NULL;
}

static Value *classify(Vm *vm, const Call *call) {
    double x = arg_float(call, "x");
    return py_bool(vm,
                   call->method->variant == FP_NORMAL ? isfinite(x) : fpclassify(x) == call->method->variant);
}

static Value *is_close(Vm *vm, const Call *call) {
    double a = arg_float(call, "a");
    double b = arg_float(call, "b");
    double tolerance = fmax(arg_float(call, "rel_tol") * fmax(fabs(a), fabs(b)), arg_float(call, "abs_tol"));
    return py_bool(vm, a == b || (isfinite(a) && isfinite(b) && fabs(a - b) <= tolerance));
}

static Value *split_fraction(Vm *vm, const Call *call) {
    double whole = 0;
    double fraction = modf(arg_float(call, "x"), &whole);
    return py_tuple(vm, VALUES(py_float(vm, fraction), py_float(vm, whole)));
}

static Value *constant(Vm *vm, const Call *call) {
    static const double constants[] = {M_PI, M_E, 2 * M_PI, INFINITY, NAN};
    return py_float(vm, constants[call->method->variant]);
}

static Value *product(Vm *vm, const Call *call) {
    Values factors = arg_list(call, "iterable");
    Value *result = arg_or_none(call, "start");
    for (size_t i = 0; i < factors.count; i++)
        result = py_binary(vm, PY_MULTIPLY, result, factors.items[i]);
    return result;
}

// The variant is true for `comb`.
static Value *count_choices(Vm *vm, const Call *call) {
    int64_t n = arg_int(call, "n");
    int64_t k = arg(call, "k") ? arg_int(call, "k") : n;
    if (n < 0 || k < 0)
        return py_raise(vm, "ValueError", "%s() not defined for negative values", call->method->name);
    Value *result = py_int(vm, k <= n);
    k = k > n ? 0 : call->method->variant && n - k < k ? n - k : k;
    for (int64_t i = 1; i <= k && result; i++)
        result = py_binary(vm, PY_FLOOR_DIVIDE, py_binary(vm, PY_MULTIPLY, result, py_int(vm, n - i + 1)),
                           py_int(vm, call->method->variant ? i : 1));
    return result;
}

static Value *common_divisor(Vm *vm, const Call *call) {
    int64_t result = 0;
    for (size_t i = 0; i < call->rest.count; i++) {
        int64_t next = 0;
        if (!py_to_int(vm, call->rest.items[i], &next))
            return NULL;
        while (next) {
            int64_t rest = next == -1 ? 0 : result % next;
            result = next;
            next = rest;
        }
    }
    return py_unary(vm, PY_ABS, py_int(vm, result));
}

static Value *common_multiple(Vm *vm, const Call *call) {
    Value *result = py_int(vm, 1);
    for (size_t i = 0; i < call->rest.count && result; i++) {
        Value *next = call->rest.items[i];
        Value *divisor = py_call(vm, module_get_member(vm, &math_module, STR("gcd")), VALUES(result, next));
        if (divisor && int_of(divisor))
            result = py_binary(vm, PY_MULTIPLY, py_binary(vm, PY_FLOOR_DIVIDE, result, divisor), next);
    }
    return py_failed(vm) ? NULL : py_unary(vm, PY_ABS, result);
}

// Extended precision holds every integer of 64 bits.
static Value *integer_root(Vm *vm, const Call *call) {
    if (arg_int(call, "n") < 0)
        return py_raise(vm, "ValueError", "isqrt() argument must be nonnegative");
    return py_int(vm, (int64_t)sqrtl((long double)arg_int(call, "n")));
}

static const Method real_members[] = {REAL_FUNCTIONS(AS_ROW){0}};

static const Method math_members[] = {
    {"pow", "x: float, y: float, /", apply_pair, .variant = 0},
    {"atan2", "x: float, y: float, /", apply_pair, .variant = 1},
    {"fmod", "x: float, y: float, /", apply_pair, .variant = 2},
    {"hypot", "x: float, y: float, /", apply_pair, .variant = 3},
    {"copysign", "x: float, y: float, /", apply_pair, .variant = 4},
    {"log", "x: float, base: float = ..., /", logarithm},
    {"floor", "x, /", to_whole, .variant = 0},
    {"ceil", "x, /", to_whole, .variant = 1},
    {"trunc", "x, /", to_whole, .variant = 2},
    {"modf", "x: float, /", split_fraction},
    {"isnan", "x: float, /", classify, .variant = FP_NAN},
    {"isinf", "x: float, /", classify, .variant = FP_INFINITE},
    {"isfinite", "x: float, /", classify, .variant = FP_NORMAL},
    {"isclose", "a: float, b: float, *, rel_tol: float = 0.000000001, abs_tol: float = 0.0", is_close},
    {"prod", "iterable: list, /, *, start = 1", product},
    {"factorial", "n: int, /", count_choices},
    {"perm", "n: int, k: int = None, /", count_choices},
    {"comb", "n: int, k: int, /", count_choices, .variant = true},
    {"gcd", "*integers", common_divisor},
    {"lcm", "*integers", common_multiple},
    {"isqrt", "n: int, /", integer_root},
    {"pi", "", constant, METHOD_PROPERTY, 0},
    {"e", "", constant, METHOD_PROPERTY, 1},
    {"tau", "", constant, METHOD_PROPERTY, 2},
    {"inf", "", constant, METHOD_PROPERTY, 3},
    {"nan", "", constant, METHOD_PROPERTY, 4},
    {0},
};

const Module math_module = {"math", TABLES(real_members, math_members, exact_sum_members)};
