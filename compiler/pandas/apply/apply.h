// Applying the script's functions and mappings to each value or each row.
#pragma once

#include "compiler/pandas/core/frame.h"

// NumPy's functions of one element at a time.
#define UFUNC_NAMES                                                                                          \
    "abs absolute fabs negative sign sqrt cbrt square exp exp2 expm1 log log2 log10 log1p sin cos tan "      \
    "arcsin arccos arctan sinh cosh tanh floor ceil rint trunc isnan isinf isfinite degrees radians "        \
    "deg2rad rad2deg reciprocal logical_not"

// Which results become several columns.
typedef enum Spread {
    SPREAD_NOTHING,
    SPREAD_SERIES,
    SPREAD_COLLECTIONS, // lists, tuples and dicts too
} Spread;

typedef struct Application {
    const Frame *frame;
    Cols inputs;
    Value *function;
    Arguments more; // passed after the value or the row
    // Calls the function on a row's `cells`, which has one for each input. By default the only cell is the
    // argument.
    Value *(*call)(Vm *vm, const struct Application *application, Values cells);
    const void *user;
    size_t numpy_inputs; // so many of the first inputs come as NumPy's numbers, and not as Python's
    bool skips_missing;  // `na_action="ignore"`
    Spread spread;
} Application;

// A Series with no name, or a DataFrame if the results spread. The function is traced if it can be, and
// otherwise run on each row as a fallback.
Frame *application_run(Vm *vm, const Application *application);
// Calls the function with `first` and the application's further arguments.
Value *application_call(Vm *vm, const Application *application, Value *first);

// `series.map(mapper)`, for a function, a dict or a Series.
Col col_map(Vm *vm, const Frame *frame, Col col, Value *mapper, const Arguments *more, bool skips_missing);
// The one of `values` whose partner in `keys` equals `col`, or missing. Missing keys match.
Col col_translate(Vm *vm, Col col, Values keys, Values values);
// Whether `col` equals any of `keys`, none of which is missing.
const Expr *col_is_among(Vm *vm, Col col, Values keys);
