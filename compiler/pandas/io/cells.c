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

static void add_datetime(Text *out, int64_t micros, TimeDetail detail) {
    Civil civil = calendar_civil(micros);
    calendar_add_date(out, civil);
    if (detail == DETAIL_DAYS)
        return;
    text_add_byte(out, ' ');
    calendar_add_clock(out, civil);
    if (detail == DETAIL_SECONDS)
        return;
    bool is_fine = detail == DETAIL_MICROSECONDS;
    text_add_byte(out, '.');
    number_add_digits(out, (uint64_t)civil.microsecond / (is_fine ? 1 : 1000), is_fine ? 6 : 3);
}

bool cell_add_text(Vm *vm, Text *out, const Column *column, size_t row, Dtype dtype, TimeDetail detail) {
    if (dtype.kind == DT_STR) {
        text_add_str(out, column_text(column, row));
    } else if (dtype.kind == DT_INT) {
        number_add_int(out, column->integers[row]);
    } else if (column->type == TYPE_BOOL) {
        text_add(out, column->booleans[row] ? "True" : "False");
    } else if (dtype.kind == DT_FLOAT) {
        double value = cell_number(column, row);
        number_add_float(out, dtype.bits ? float32_shortest(value) : value);
    } else if (dtype.kind == DT_DATE || (dtype.kind == DT_DATETIME && !dtype.zone)) {
        add_datetime(out, column->integers[row], detail);
    } else if (dtype.kind == DT_TIMEDELTA && detail == DETAIL_DAYS) {
        number_add_int(out, column->integers[row] / MICROS_PER_DAY);
        text_add(out, " days");
    } else {
        Value *value = value_of_datum(vm, column_get(vm->heap, column, row), dtype);
        return value && py_add_str(vm, out, value);
    }
    return true;
}
