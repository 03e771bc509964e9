// The statistics module.
#include "compiler/python/modules/statistics.h"

#include "compiler/python/modules/modules.h"

#include <math.h>

static bool check_numbers(Vm *vm, Values values) {
    for (size_t i = 0; i < values.count; i++) {
        if (!py_is_number(values.items[i]))
            return fail(vm->context, "TypeError", "must be real number, not %s",
                        py_type_name(values.items[i]));
    }
    return true;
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
    if (!check_numbers(vm, data))
        return NULL;
    for (size_t i = 0; i < data.count; i++)
        whole &= py_is_int(data.items[i]);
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

enum {
    MEDIAN_LOW = 1,
    MEDIAN_HIGH,
};

static Value *median(Vm *vm, const Call *call) {
    Values data = items_of(py_list(vm, arg_list(call, "data")));
    if (data.count == 0)
        return py_raise(vm, "statistics.StatisticsError", "no median for empty data");
    if (!py_sort(vm, data, NULL, false))
        return NULL;
    if (call->method->variant == MEDIAN_LOW)
        return data.items[(data.count - 1) / 2];
    Value *upper = data.items[data.count / 2];
    return data.count % 2 || call->method->variant == MEDIAN_HIGH
               ? upper
               : py_binary(vm, PY_DIVIDE, py_binary(vm, PY_ADD, data.items[data.count / 2 - 1], upper),
                           py_int(vm, 2));
}

// Of pairs of a value and its count, commonest first.
static Value *leaders_of(Vm *vm, Values ranked) {
    Value *leaders = py_list(vm, NO_VALUES);
    for (size_t i = 0; i < ranked.count; i++) {
        if (int_of(items_of(ranked.items[i]).items[1]) == int_of(items_of(ranked.items[0]).items[1]))
            list_append(vm, leaders, items_of(ranked.items[i]).items[0]);
    }
    return leaders;
}

// The variant is true for `multimode`.
static Value *mode(Vm *vm, const Call *call) {
    Value *data = py_iterate(vm, arg_or_none(call, "data"));
    if (!data)
        return NULL;
    Value *counts = py_call(vm, module_get_member(vm, &collections_module, STR("Counter")), VALUES(data));
    Value *ranked = counts ? py_call_method(vm, counts, "most_common", NO_VALUES) : NULL;
    if (ranked && call->method->variant)
        return leaders_of(vm, items_of(ranked));
    if (ranked && items_of(ranked).count == 0)
        return py_raise(vm, "statistics.StatisticsError", "no mode for empty data");
    return ranked ? items_of(items_of(ranked).items[0]).items[0] : NULL;
}

// Cut number `i` lies `i / n` of the way along the data, which the exclusive method takes to go one step
// further at each end.
static Value *quantiles(Vm *vm, const Call *call) {
    Values data = items_of(py_list(vm, arg_list(call, "data")));
    int64_t parts = arg_int(call, "n");
    int64_t count = (int64_t)data.count;
    if (parts < 1 || count < 1)
        return py_raise(vm, "statistics.StatisticsError",
                        "quantiles need at least one part and one data point");
    if (!py_sort(vm, data, NULL, false))
        return NULL;
    if (count == 1)
        return py_binary(vm, PY_MULTIPLY, py_list(vm, data), py_int(vm, parts - 1));
    Value *cuts = py_list(vm, NO_VALUES);
    for (int64_t i = 1; i < parts && context_may_continue(vm->context); i++) {
        int64_t place = arg_is(call, "method", "inclusive") ? i * (count - 1) : i * (count + 1) - parts;
        int64_t below = place < 0 ? 0 : place / parts > count - 2 ? count - 2 : place / parts;
        int64_t past = place - below * parts;
        Value *weighted =
            py_binary(vm, PY_ADD, py_binary(vm, PY_MULTIPLY, data.items[below], py_int(vm, parts - past)),
                      py_binary(vm, PY_MULTIPLY, data.items[below + 1], py_int(vm, past)));
        list_append(vm, cuts, py_binary(vm, PY_DIVIDE, weighted, py_int(vm, parts)));
    }
    return py_failed(vm) ? NULL : cuts;
}

typedef enum Relation {
    COVARIANCE,
    CORRELATION,
    REGRESSION,
} Relation;

// The variant is the Relation.
static Value *relate(Vm *vm, const Call *call) {
    Values xs = arg_list(call, "x");
    Values ys = arg_list(call, "y");
    if (xs.count != ys.count || xs.count < 2)
        return py_raise(vm, "statistics.StatisticsError", "%s requires two inputs of one length, at least 2",
                        call->method->name);
    if (!check_numbers(vm, xs) || !check_numbers(vm, ys))
        return NULL;
    long double x_mean = precise_sum(xs, false, 0) / xs.count;
    long double y_mean = precise_sum(ys, false, 0) / ys.count;
    long double products = 0;
    for (size_t i = 0; i < xs.count; i++)
        products += (float_of(xs.items[i]) - x_mean) * (float_of(ys.items[i]) - y_mean);
    if (call->method->variant == COVARIANCE)
        return py_float(vm, (double)(products / (xs.count - 1)));
    long double scale = precise_sum(xs, true, x_mean);
    if (call->method->variant == CORRELATION)
        scale = sqrtl(scale * precise_sum(ys, true, y_mean));
    if (scale == 0)
        return py_raise(vm, "statistics.StatisticsError", "an input is constant");
    Value *ratio = py_float(vm, (double)(products / scale));
    if (call->method->variant == CORRELATION)
        return ratio;
    return py_record(vm, "LinearRegression", "slope intercept",
                     VALUES(ratio, py_float(vm, (double)(y_mean - products / scale * x_mean))));
}

const Method exact_sum_members[] = {{"fsum", "data: list, /", summarize, .variant = TOTAL}, {0}};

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
    {"median_low", "data: list", median, .variant = MEDIAN_LOW},
    {"median_high", "data: list", median, .variant = MEDIAN_HIGH},
    {"mode", "data", mode},
    {"multimode", "data", mode, .variant = true},
    {"quantiles", "data: list, *, n: int = 4, method: exclusive|inclusive = 'exclusive'", quantiles},
    {"covariance", "x: list, y: list, /", relate, .variant = COVARIANCE},
    {"correlation", "x: list, y: list, /", relate, .variant = CORRELATION},
    {"linear_regression", "x: list, y: list, /", relate, .variant = REGRESSION},
    {"StatisticsError", "", statistics_error, METHOD_PROPERTY},
    {0},
};

const Module statistics_module = {"statistics", TABLES(statistics_members)};
