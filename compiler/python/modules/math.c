// The math and statistics modules.
#include "compiler/python/modules/modules.h"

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

// Compensated, in extended precision. With `squares`, the sum of squared distances from `centre`.
static long double precise_sum(Values numbers, bool squares, long double centre) {
    long double sum = 0;
    long double lost = 0;
    for (size_t i = 0; i < numbers.count; i++) {
        long double term =
            py_is_int(numbers.items[i]) ? (long double)int_of(numbers.items[i]) : float_of(numbers.items[i]);
        term = squares ? (term - centre) * (term - centre) : term;
        long double next = sum + term;
        lost += fabsl(sum) >= fabsl(term) ? (sum - next) + term : (term - next) + sum;
        sum = next;
    }
    return isfinite(sum) ? sum + lost : sum;
}

enum {
    TOTAL = 1,
    FLOAT_RESULT = 2,
    SPREAD = 4,
    SAMPLE = 8,
    ROOT = 16
};

static Value *summarize(Vm *vm, const Call *call) {
    Values data = arg_list(call, "data");
    int variant = call->method->variant;
    bool whole = !(variant & (FLOAT_RESULT | ROOT | TOTAL));
    for (size_t i = 0; i < data.count; i++) {
        if (!py_is_number(data.items[i]))
            return py_raise(vm, "TypeError", "must be real number, not %s", py_type_name(data.items[i]));
        whole &= py_is_int(data.items[i]);
    }
    long double result = precise_sum(data, false, 0);
    if (variant == TOTAL)
        return py_float(vm, (double)result);
    size_t spent = variant & SAMPLE ? 1 : 0;
    if (data.count <= spent)
        return py_raise(vm, "statistics.StatisticsError", "%s requires at least %s", call->method->name,
                        spent ? "two data points" : "one data point");
    result = variant == FLOAT_RESULT ? (double)result / (double)data.count : result / data.count;
    if (variant & SPREAD)
        result = precise_sum(data, true, result) / (data.count - spent);
    double rounded = (double)(variant & ROOT ? sqrtl(result) : result);
    return whole && rounded == floor(rounded) && fabs(rounded) < 0x1p63 ? py_int(vm, llrintl(result))
                                                                        : py_float(vm, rounded);
}

static Value *median(Vm *vm, const Call *call) {
    Values data = items_of(py_list(vm, arg_list(call, "data")));
    if (data.count == 0)
        return py_raise(vm, "statistics.StatisticsError", "no median for empty data");
    if (!py_sort(vm, data, NULL, false))
        return NULL;
    Value *upper = data.items[data.count / 2];
    return data.count % 2
               ? upper
               : py_binary(vm, PY_DIVIDE, py_binary(vm, PY_ADD, data.items[data.count / 2 - 1], upper),
                           py_int(vm, 2));
}

static Value *mode(Vm *vm, const Call *call) {
    Value *data = py_iterate(vm, arg_or_none(call, "data"));
    if (!data)
        return NULL;
    Value *counts = py_call(vm, module_get_member(vm, &collections_module, STR("Counter")), VALUES(data));
    Value *ranked = counts ? py_call_method(vm, counts, "most_common", NO_VALUES) : NULL;
    if (ranked && items_of(ranked).count == 0)
        return py_raise(vm, "statistics.StatisticsError", "no mode for empty data");
    return ranked ? items_of(items_of(ranked).items[0]).items[0] : NULL;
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
    {"fsum", "data: list, /", summarize, .variant = TOTAL},
    {"prod", "iterable: list, /, *, start = 1", product},
    {"factorial", "n: int, /", count_choices},
    {"perm", "n: int, k: int = None, /", count_choices},
    {"comb", "n: int, k: int, /", count_choices, .variant = true},
    {"gcd", "*integers", common_divisor},
    {"pi", "", constant, METHOD_PROPERTY, 0},
    {"e", "", constant, METHOD_PROPERTY, 1},
    {"tau", "", constant, METHOD_PROPERTY, 2},
    {"inf", "", constant, METHOD_PROPERTY, 3},
    {"nan", "", constant, METHOD_PROPERTY, 4},
    {0},
};

const Module math_module = {"math", TABLES(real_members, math_members)};

static Value *statistics_error(Vm *vm, const Call *call) {
    (void)call;
    return py_exception_class(vm, "statistics.StatisticsError");
}

static const Method statistics_members[] = {
    {"mean", "data: list", summarize},
    {"fmean", "data: list", summarize, .variant = FLOAT_RESULT},
    {"variance", "data: list", summarize, .variant = SPREAD | SAMPLE},
    {"pvariance", "data: list", summarize, .variant = SPREAD},
    {"stdev", "data: list", summarize, .variant = SPREAD | SAMPLE | ROOT},
    {"pstdev", "data: list", summarize, .variant = SPREAD | ROOT},
    {"median", "data: list", median},
    {"mode", "data", mode},
    {"StatisticsError", "", statistics_error, METHOD_PROPERTY},
    {0},
};

const Module statistics_module = {"statistics", TABLES(statistics_members)};
