// A column as pandas sees it: an IR expression, what its values mean, and a label.
//
// Functions that return a Col do so even on failure, like the IR's builders: the cause is in the context,
// and whoever finishes the method finds it there.
#pragma once

#include "compiler/python/call.h"
#include "compiler/python/protocol.h"

typedef struct Frame Frame;

typedef enum DtypeKind {
    DT_RAW, // `object` to pandas, but of one IR type: lists, bytes, opaque values, or nothing but missing
    DT_BOOL,
    DT_INT,
    DT_FLOAT, // FLOAT or DECIMAL
    DT_STR,
    DT_DATETIME,  // TIMESTAMP; in UTC if there is a zone
    DT_DATE,      // TIMESTAMP at midnight; `datetime.date` objects to pandas
    DT_TIMEDELTA, // INT of microseconds
    DT_PERIOD,    // TIMESTAMP of its start
    DT_CATEGORY,  // the values themselves, of `categories->dtype`
    DT_OBJECT,    // values of mixed kinds, or of kinds that the IR lacks, as tagged TEXT: see object.h
} DtypeKind;

// Why integers may have become floats, or booleans objects: `condition` held in some row of `rows`, or
// one of the earlier doubts holds. It becomes a question only in `col_settle`.
typedef struct Doubt {
    const Rel *rows;
    const Expr *condition;
    const struct Doubt *earlier[2];
    bool is_of_none; // the missing booleans there are None, and not NaN
} Doubt;

// The labels that a level of a MultiIndex had when it was made, which decide how `unstack` orders them.
typedef struct Level {
    const Rel *rows;
    const Expr *labels;
    Order order;        // in which they first appear; empty if they are sorted
    bool holds_missing; // as a label like any other, where it would otherwise come first
} Level;

typedef struct Dtype {
    DtypeKind kind;
    uint8_t bits; // of a narrow integer or float; 0 for 64
    bool is_unsigned;
    bool masked;        // Int64, Float64, boolean or string, whose missing value is pd.NA
    bool gaps_are_none; // pandas has objects, with None for the missing ones; no computation keeps this
    unsigned tags;      // for DT_OBJECT, the kinds that it may hold; for DT_STR, set if pandas has objects
    const char *unit;   // a datetime's or timedelta's resolution, NULL for "us"; a period's frequency
    const char *zone;   // of a datetime; NULL if naive
    struct Categories *categories;
    const Doubt *doubt;
    const Level *level; // may be NULL, for sorted labels that are all in use
} Dtype;

typedef struct Categories {
    Dtype dtype;
    bool ordered;
    Values values; // read them through `col_categories`
    // If set, the categories are this expression's distinct values in `rows`, sorted.
    const Expr *source;
    const Rel *rows;
    bool are_known;
    Span span; // where they were defined, which is where they are asked for, whoever first needs them
} Categories;

typedef struct Col {
    Value *label; // NULL or None if it has none
    const Expr *expr;
    Dtype dtype;
} Col;

typedef VECTOR(Col) Cols;

// A borrowed list: COLS(a, b).
#define COLS(...) ((Cols){(Col[]){__VA_ARGS__}, sizeof((Col[]){__VA_ARGS__}) / sizeof(Col)})

// The dtype that an IR type has unless something says otherwise.
Dtype dtype_of_type(Type type);
Dtype dtype_of_field(const Field *field);
// "int64", "datetime64[us, UTC]". It does not settle doubts.
const char *dtype_name(Vm *vm, Dtype dtype);
// Text that pandas holds as `object`, such as the parts of a split.
bool dtype_is_object_text(Dtype dtype);
// Integers and floats; and with booleans, what pandas calls numeric.
bool dtype_is_number(Dtype dtype);
bool dtype_is_numeric(Dtype dtype);
// Datetimes, dates, timedeltas and periods.
bool dtype_is_time(Dtype dtype);

// With no label, and the dtype of its IR type.
Col col_of(const Expr *expr);
// Keeps the label and the dtype, but for `gaps_are_none`.
Col col_with(Col like, const Expr *expr);
// As where pandas looks at the values again: text that is held as objects becomes `str`, and a level's
// labels are forgotten.
Col col_reinferred(Col col);
// As a level of an index that was made with those labels.
Col col_as_level(Vm *vm, Col col, Level level);
// Keeps the label, and takes the dtype of the IR type.
Col col_computed(Col like, const Expr *expr);
Col col_labelled(Col col, Value *label);
// None if it has none.
Value *col_label(Vm *vm, Col col);
// What to return after recording an error.
Col col_failed(Vm *vm);
Exprs cols_exprs(Vm *vm, Cols cols);
// For messages. A label that is not text gives no name.
const Field *cols_fields(Vm *vm, Cols cols);

// A category's values, with their own dtype; any other column as it is.
Col col_plain(Col col);
// A categorical column's categories, in order, asking for them if need be.
bool col_categories(Vm *vm, Col col, Values *values);
// Each value's position among its categories; missing for a missing one.
const Expr *col_codes(Vm *vm, Col col);
// What to sort by to sort the column as pandas does.
const Expr *col_sort_value(Vm *vm, Col col);

// Notes that the column's missing values in `rows` are None, which is false and is what Python is handed.
// `rows` is NULL for a scalar.
Col col_with_none(Vm *vm, const Rel *rows, Col col);
// Whether a column of booleans has missing values, and they are all NaN. It may ask.
bool col_gaps_are_nan(Vm *vm, Col col);
// Notes that an operation may have left missing values in `rows`, which would turn integers to floats.
Col col_may_gain_missing(Vm *vm, const Rel *rows, Col col);
// Notes that the column is of floats if `condition` is true in any of `rows`.
Col col_float_if(Vm *vm, Col col, const Rel *rows, const Expr *condition);
const Doubt *doubt_either(Vm *vm, const Doubt *a, const Doubt *b);
// Asks whatever decides the dtype. Needed only where text, labels or dtypes would show it.
Col col_settle(Vm *vm, Col col);
// The same for several, in place.
void cols_settle(Vm *vm, Cols cols);

// Converts the columns, in place, to the dtype that pandas gives their concatenation: DT_OBJECT if nothing
// else holds them all. A missing constant takes any dtype.
void cols_unify(Vm *vm, Cols cols);
// Likewise for two that are to be compared for equality or joined. Categories become their values and
// booleans match numbers. False, with no error, if no value of one can equal one of the other.
bool cols_make_comparable(Vm *vm, Col *a, Col *b);
// `str(value)` of each, and missing for a missing one. `frame` holds the column, and may be NULL for one
// that does not vary.
Col col_text(Vm *vm, const Frame *frame, Col col);

// None, NaN, NaT or NA. It does not resolve.
bool value_is_missing(const Value *value);
// Whether pandas takes it for a single value and not for a collection.
bool value_is_scalar(const Value *value);
// A constant, or what a symbolic scalar stands for. Anything that the IR has no type for is a DT_OBJECT.
Col col_of_value(Vm *vm, Value *value);
// The plain Python value of a cell. The dtype has been settled.
Value *value_of_datum(Vm *vm, Datum datum, Dtype dtype);
// A column of `ir_rows(values.count)`, with the dtype that pandas infers. Symbolic values stay symbolic.
Col col_of_values(Vm *vm, Values values);
// The same from columns that do not vary, or that are all valid over some other rows.
Col col_of_cells(Vm *vm, Cols cells);

// pd.NA.
Value *pandas_na(Vm *vm);
