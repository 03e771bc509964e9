// What the cells and labels of a JSON file become: numbers and dates, wherever all of a column allows.
#include "compiler/base/number.h"
#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/files/json.h"

#include <math.h>
#include <string.h>

enum {
    LEAST_STAMP = 31536000, // a year of seconds: a smaller number is not taken for a time
};

// The seconds that a count of nanoseconds can reach.
#define MOST_STAMP 9223372036.0

static bool as_real(const Value *value, double *real) {
    *real = py_is_number(value) ? float_of(value) : NAN;
    return py_is_number(value) || value_is_missing(value) ||
           (py_is_str(value) && number_parse_float(text_of(value), real));
}

static bool as_integer(const Value *value, int64_t *integer) {
    if (py_is_str(value))
        return number_parse_int(text_of(value), integer);
    bool is_whole =
        py_is_float(value) && fabs(float_of(value)) < 0x1p63 && float_of(value) == trunc(float_of(value));
    *integer = is_whole ? (int64_t)float_of(value) : py_is_int(value) ? int_of(value) : 0;
    return is_whole || py_is_int(value);
}

// The cells as a column of INT or FLOAT. False if one of them is no such number.
static bool as_numbers(Vm *vm, Values cells, Type type, Column *numbers) {
    *numbers = (Column){type};
    for (size_t i = 0; i < cells.count; i++) {
        int64_t integer = 0;
        double real = 0;
        if (!(type == TYPE_INT ? as_integer(cells.items[i], &integer) : as_real(cells.items[i], &real)))
            return false;
        column_append(vm->heap, numbers, type == TYPE_INT ? datum_int(integer) : datum_float(real));
    }
    return cells.count > 0;
}

// The coarsest unit in which all the numbers are plausible times, or NULL.
static const char *stamp_unit(const Call *call, const Column *numbers) {
    static const char *const units[] = {"s", "ms", "us", "ns"};
    double least = INFINITY;
    double most = 0;
    for (size_t row = 0; row < numbers->length; row++) {
        double number = numbers->type == TYPE_INT ? (double)numbers->integers[row] : numbers->reals[row];
        least = column_is_missing(numbers, row) ? least : fmin(least, number);
        most = fmax(most, number);
    }
    bool is_given = arg(call, "date_unit") != NULL;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        double scale = pow(1000, (double)i);
        if (is_given ? arg_is(call, "date_unit", units[i]) : most <= MOST_STAMP * scale)
            return least > LEAST_STAMP * (is_given ? scale : 1) ? units[i] : NULL;
    }
    return NULL;
}

// False, and `col` is left alone, unless `pd.to_datetime` with this keyword reads every cell.
static bool try_dates(Vm *vm, const Frame *frame, Col *col, Keyword keyword) {
    Col dates = col_to_dates(vm, frame, *col, keyword, false);
    bool loses = true;
    if (!dates.expr || !ask_bool(vm, frame_any(vm, frame, dates_are_lost(vm, *col, dates)), &loses) || loses)
        return false;
    *col = dates;
    return true;
}

static bool starts_with_digits(Values cells) {
    for (size_t i = 0; i < cells.count; i++) {
        if (py_is_str(cells.items[i]) && text_of(cells.items[i]).length)
            return strpbrk(text_of(cells.items[i]).bytes, "0123456789") != NULL;
    }
    return false;
}

typedef struct Guesses {
    bool dates;
    bool numbers;
} Guesses;

// `frame` has as many literal rows as there are cells.
static Col guess(Vm *vm, const Call *call, const Frame *frame, Values cells, Guesses guesses) {
    Col col = col_of_values(vm, cells);
    bool is_text = col.dtype.kind == DT_STR;
    Column numbers;
    bool is_integer = as_numbers(vm, cells, TYPE_INT, &numbers);
    bool is_number = is_integer || as_numbers(vm, cells, TYPE_FLOAT, &numbers);
    if (col.dtype.kind == DT_BOOL && !col.dtype.doubt)
        return col;
    Col number = is_number ? col_of(ir_data(vm->ir, frame->rows, &numbers)) : col;
    const char *unit =
        guesses.dates && is_number && (is_integer || !is_text) ? stamp_unit(call, &numbers) : NULL;
    if (unit && try_dates(vm, frame, &number, KEYWORD("unit", py_cstr(vm, unit))))
        return number;
    if (guesses.dates && is_text && !is_number && starts_with_digits(cells) &&
        (try_dates(vm, frame, &col, KEYWORD("format", vm->none)) ||
         try_dates(vm, frame, &col, KEYWORD("format", py_cstr(vm, "mixed")))))
        return col;
    return guesses.numbers ? number : col;
}

static bool is_named_as_date(Vm *vm, const Call *call, Value *label) {
    Value *wanted = arg_or_none(call, "convert_dates");
    if (wanted == vm->false_value)
        return false;
    if (!value_is_scalar(wanted) && py_contains(vm, wanted, label) == vm->true_value)
        return true;
    Value *lower = py_is_str(label) ? py_call_method(vm, label, "lower", NO_VALUES) : NULL;
    if (!lower || !arg_bool(call, "keep_default_dates"))
        return false;
    Str name = text_of(lower);
    return str_ends_with(name, STR("_at")) || str_ends_with(name, STR("_time")) ||
           names_include("modified date datetime", name) || str_starts_with(name, STR("timestamp"));
}

static Col convert_column(Vm *vm, const Call *call, const Frame *frame, Value *label, Values cells) {
    Value *dtype = arg(call, "dtype");
    bool guesses = dtype != vm->false_value;
    bool is_date = is_series(&frame->base) ? arg(call, "convert_dates") != vm->false_value
                                           : is_named_as_date(vm, call, label);
    if (dtype && py_is_dict(dtype))
        dtype = dict_get(vm, dtype, label);
    if (!dtype || py_is_bool(dtype) || is_date)
        return guess(vm, call, frame, cells, (Guesses){is_date && guesses, guesses});
    Frame *series = frame_series(vm, frame, col_of_values(vm, cells));
    series = frame_call(vm, series, "astype", VALUES(dtype), NO_KEYWORDS);
    return series ? series->columns.items[0] : col_failed(vm);
}

static bool convert_labels(Vm *vm, const Call *call, Frame *frame) {
    Values labels = frame_labels(vm, frame);
    const Frame *rows = frame_literal(vm, labels.count);
    Col col = guess(vm, call, rows, labels, (Guesses){true, true});
    if (col.dtype.kind == DT_STR || !frame_values(vm, rows, col, FETCH_VALUES, &labels))
        return !py_failed(vm);
    for (size_t i = 0; i < labels.count; i++)
        frame->columns.items[i].label = labels.items[i];
    return true;
}

Frame *json_convert(Vm *vm, const Call *call, const Frame *decoded) {
    int64_t length = 0;
    if (!frame_length(vm, decoded, &length))
        return NULL;
    bool converts_axes = arg(call, "convert_axes") != vm->false_value;
    Frame *frame = frame_with(vm, frame_literal(vm, (size_t)length), decoded->base.cls, decoded->columns);
    Values cells = {0};
    if (!frame_has_default_index(vm, decoded) &&
        frame_label_values(vm, decoded, decoded->index, FETCH_VALUES, &cells)) {
        bool is_split = arg(call, "orient") && arg_is(call, "orient", "split");
        frame->index = (Cols){0};
        PUSH(vm->heap, frame->index,
             guess(vm, call, frame, cells, (Guesses){converts_axes, converts_axes && !is_split}));
    }
    if (converts_axes && is_dataframe(&frame->base) && !convert_labels(vm, call, frame))
        return NULL;
    for (size_t i = 0; i < frame->columns.count; i++) {
        Col *col = &frame->columns.items[i];
        if (!frame_values(vm, decoded, *col, FETCH_VALUES, &cells))
            return NULL;
        *col = col_labelled(convert_column(vm, call, frame, col_label(vm, *col), cells), col->label);
    }
    return frame;
}
