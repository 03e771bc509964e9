// Fetched cells as text.
#include "compiler/pandas/io/cells.h"

#include "compiler/base/calendar.h"
#include "compiler/base/number.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

TimeDetail cells_time_detail(const Column *column, Dtype dtype, size_t start, size_t end) {
    static const int64_t steps[] = {MICROS_PER_DAY, MICROS_PER_SECOND, 1000, 1};
    size_t detail = DETAIL_DAYS;
    for (size_t row = start; dtype_is_time(dtype) && column->type != TYPE_NULL && row < end; row++) {
        while (!column_is_missing(column, row) && column->integers[row] % steps[detail] != 0)
            detail++;
    }
    return (TimeDetail)detail;
}

double cell_number(const Column *column, size_t row) {
    if (column->type == TYPE_FLOAT)
        return column->reals[row];
    if (column->type != TYPE_DECIMAL)
        return (double)column->integers[row];
    double value = 0;
    number_parse_float(column_text(column, row), &value);
    return value;
}

double float32_shortest(double value) {
    char digits[32];
    for (int precision = 1; precision <= FLT_DECIMAL_DIG; precision++) {
        snprintf(digits, sizeof(digits), "%.*g", precision, (double)(float)value);
        if (strtof(digits, NULL) == (float)value)
            break;
    }
    return strtod(digits, NULL);
}

// `printf` would take most of the time of a large export.
static void add_digits(Text *out, uint64_t number, size_t width) {
    char digits[20];
    size_t start = sizeof(digits);
    do {
        digits[--start] = (char)('0' + number % 10);
        number /= 10;
    } while (number || sizeof(digits) - start < width);
    text_add_str(out, (Str){digits + start, sizeof(digits) - start});
}

static void add_field(Text *out, char separator, int number, size_t width) {
    text_add_byte(out, separator);
    add_digits(out, (uint64_t)number, width);
}

static void add_datetime(Text *out, int64_t micros, TimeDetail detail) {
    Civil civil = calendar_civil(micros);
    add_digits(out, (uint64_t)civil.year, 4);
    add_field(out, '-', civil.month, 2);
    add_field(out, '-', civil.day, 2);
    if (detail == DETAIL_DAYS)
        return;
    add_field(out, ' ', civil.hour, 2);
    add_field(out, ':', civil.minute, 2);
    add_field(out, ':', civil.second, 2);
    if (detail == DETAIL_MILLISECONDS)
        add_field(out, '.', civil.microsecond / 1000, 3);
    else if (detail == DETAIL_MICROSECONDS)
        add_field(out, '.', civil.microsecond, 6);
}

static void add_integer(Text *out, int64_t number) {
    if (number < 0)
        text_add_byte(out, '-');
    add_digits(out, number < 0 ? -(uint64_t)number : (uint64_t)number, 1);
}

bool cell_add_text(Vm *vm, Text *out, const Column *column, size_t row, Dtype dtype, TimeDetail detail) {
    if (dtype.kind == DT_STR) {
        text_add_str(out, column_text(column, row));
    } else if (dtype.kind == DT_INT) {
        add_integer(out, column->integers[row]);
    } else if (column->type == TYPE_BOOL) {
        text_add(out, column->booleans[row] ? "True" : "False");
    } else if (dtype.kind == DT_FLOAT) {
        double value = cell_number(column, row);
        number_add_float(out, dtype.bits ? float32_shortest(value) : value);
    } else if (dtype.kind == DT_DATE || (dtype.kind == DT_DATETIME && !dtype.zone)) {
        add_datetime(out, column->integers[row], detail);
    } else if (dtype.kind == DT_TIMEDELTA && detail == DETAIL_DAYS) {
        add_integer(out, column->integers[row] / MICROS_PER_DAY);
        text_add(out, " days");
    } else {
        Value *value = value_of_datum(vm, column_get(vm->heap, column, row), dtype);
        return value && py_add_str(vm, out, value);
    }
    return true;
}
