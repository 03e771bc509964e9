// Dtypes as the script names and sees them, and conversions between them.
#pragma once

#include "compiler/pandas/core/frame.h"

// What `np.dtype(...)`, `pd.Int64Dtype()` and `series.dtype` are instances of.
extern const Class dtype_class, categorical_dtype_class;

// Reads a `dtype=` argument: a name, a class or a dtype. A bare "category" has no `categories`.
bool dtype_parse(Vm *vm, Value *spec, Dtype *dtype);
// The dtype has been settled.
Value *dtype_value(Vm *vm, Dtype dtype);
// `np.dtype(dtype)`, and pandas' name for it.
Value *dtype_construct(Vm *vm, const Call *call);
// The dtype that such a value stands for; NULL for any other value.
const Dtype *as_dtype(const Value *value);
// The class of a cell as NumPy gives it, such as `np.int64`, which derives from `np.integer` and
// `np.number`. NULL unless the dtype is numeric.
const Class *numpy_scalar_class(Dtype dtype);
// "int64" for `np.int64`, "number" for `np.number`, "int" for `int`; NULL for what is no class.
const char *dtype_class_name(const Value *value);

// `astype`. `frame` holds the column, and is NULL for a scalar.
Col col_cast(Vm *vm, const Frame *frame, Col col, Dtype dtype);
// A categorical column. Values outside `categories` become missing; if that is NULL, or has neither values
// nor a dtype, the categories are the column's own values.
Col col_categorize(Vm *vm, const Frame *frame, Col col, Categories *categories);
// ValueError if the values repeat or one is missing.
Categories *categories_new(Vm *vm, Values values, bool ordered);
// False for what `CategoricalDtype(ordered=True)` holds.
bool categories_are_given(const Categories *categories);

extern const Class interval_class;
// `closed` is "left", "right", "both" or "neither".
Value *interval_new(Vm *vm, Value *left, Value *right, const char *closed);
// What a category becomes in an array that also holds NaN: integers are floats there, even an interval's
// ends.
Value *category_beside_nan(Vm *vm, Value *category);
