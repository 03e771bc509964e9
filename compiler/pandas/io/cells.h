// Fetched cells as text, in the ways that printing and exporting share.
#pragma once

#include "compiler/pandas/core/frame.h"

// How much of its times a column shows. pandas gives them all the detail that the finest one needs.
typedef enum TimeDetail {
    DETAIL_DAYS,
    DETAIL_SECONDS,
    DETAIL_MILLISECONDS,
    DETAIL_MICROSECONDS,
} TimeDetail;

// For the rows from `start` up to `end`. DETAIL_DAYS for a column that holds no times.
TimeDetail cells_time_detail(const Column *column, Dtype dtype, size_t start, size_t end);
// The value of a FLOAT, DECIMAL or INT cell.
double cell_number(const Column *column, size_t row);
// The double that prints as this float32 does.
double float32_shortest(double value);
// Appends a cell that is not missing as `str` would, but a time in its column's detail. `dtype` is settled,
// and is no category.
bool cell_add_text(Vm *vm, Text *out, const Column *column, size_t row, Dtype dtype, TimeDetail detail);
