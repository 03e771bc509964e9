// Reductions and groupings, for the families that build on them.
#pragma once

#include "compiler/pandas/core/frame.h"

typedef enum ReductionKind {
    REDUCE_SUM,
    REDUCE_PRODUCT,
    REDUCE_MEAN,
    REDUCE_MEDIAN,
    REDUCE_QUANTILE,
    REDUCE_MIN,
    REDUCE_MAX,
    REDUCE_VARIANCE,
    REDUCE_DEVIATION,
    REDUCE_STANDARD_ERROR,
    REDUCE_SKEW,
    REDUCE_KURTOSIS,
    REDUCE_COUNT,
    REDUCE_SIZE,
    REDUCE_DISTINCT,
    REDUCE_ANY,
    REDUCE_ALL,
    REDUCE_FIRST,
    REDUCE_LAST,
    REDUCE_LABEL_OF_MIN,
    REDUCE_LABEL_OF_MAX,
    REDUCE_POSITION_OF_MIN,
    REDUCE_POSITION_OF_MAX,
} ReductionKind;

typedef enum Interpolation {
    INTERPOLATE_LINEAR,
    INTERPOLATE_LOWER,
    INTERPOLATE_HIGHER,
    INTERPOLATE_NEAREST,
    INTERPOLATE_MIDPOINT,
} Interpolation;

typedef struct Reduction {
    ReductionKind kind;
    bool keeps_missing; // `skipna=False`, or for a distinct count `dropna=False`
    int64_t min_count;
    int64_t ddof;
    double fraction; // of a quantile
    Interpolation interpolation;
} Reduction;

// With pandas' defaults.
Reduction reduction_of(ReductionKind kind);
// The reduction of a column of `frame`, under the column's label: a question, or a lookup for each group.
Col col_reduce(Vm *vm, const Frame *frame, Col col, Reduction reduction);
Col col_quantile(Vm *vm, const Frame *frame, Col col, double fraction);
// What `agg` labels a function's result with: "mean", "<lambda>".
Value *aggregation_name(Vm *vm, Value *function);

// All zeroes is `groupby`'s defaults.
typedef struct GroupOptions {
    bool keys_as_columns;  // `as_index=False`
    bool unsorted;         // `sort=False`
    bool keeps_missing;    // `dropna=False`
    bool keeps_unobserved; // `observed=False`
    bool omits_keys;       // `group_keys=False`
    // If set, aggregates have just the rows of this frame, whose index has a level for each key. A row that
    // no group matches gets the aggregate of nothing, as an empty bin of `resample` does.
    const Frame *all_groups;
    Exprs bins; // the keys that are bins of times, which leave out missing ones even under `dropna=False`
} GroupOptions;

// `frame.groupby(keys)`. The keys are valid over the frame's rows, and their labels name the levels of a
// result. All of the frame's columns are aggregated, so leave out those that are keys.
Value *groupby_new(Vm *vm, const Frame *frame, Cols keys, GroupOptions options);

// `series.unique()`: a row for each distinct value, in order of appearance, as an array.
Frame *frame_unique(Vm *vm, const Frame *frame, Cols cols);

// The `varies` and `intercept` slots of the frame classes: what `sorted`, `list` or `str.join` make of a
// frame that stands for each group.
bool frame_varies(const Value *self);
Value *per_group_call(Vm *vm, const char *name, const Arguments *arguments);
// `frame.loc[key]`, for a label or a vector of labels that varies. It is not a mask.
Value *frame_at_varying_labels(Vm *vm, const Frame *frame, Value *key);
// Refuses operands that put a group's value beside a frame that stands for no group, which would need that
// whole frame once for each group. `aligns` is for an operator, where a group's rows count as such a value.
bool per_group_may_meet(Vm *vm, Values operands, bool aligns);
