// The handle behind a DataFrame, a Series, an Index and a NumPy array. They share one struct, so most methods
// are written once, for a list of columns.
//
// A method never changes the Frame it is given: it copies the handle, which is cheap, and changes the copy.
// Functions that return a Frame return NULL on failure, and pass a NULL one through.
#pragma once

#include "compiler/pandas/core/col.h"

// Method flags: which classes have the row.
enum {
    ON_FRAME = METHOD_FIRST_RECEIVER,
    ON_SERIES = METHOD_FIRST_RECEIVER << 1,
    ON_INDEX = METHOD_FIRST_RECEIVER << 2,
    ON_ARRAY = METHOD_FIRST_RECEIVER << 3, // of one dimension or two
    ON_BOTH = ON_FRAME | ON_SERIES,
    ON_VECTOR = ON_SERIES | ON_INDEX | ON_ARRAY,
    ON_ALL = ON_FRAME | ON_VECTOR,
    // The method is right for a frame that stands for all groups at once (see Grouping), because it reaches
    // other rows only through this header. Without this flag it is refused on such a frame.
    PER_GROUP = METHOD_FIRST_RECEIVER << 4,
};

// Rows split by keys. A frame that has one stands for "each group": its reductions vary with the group and
// its windows stay inside it. `groupby` runs ordinary methods and the script's functions on such frames.
typedef struct Grouping {
    const Rel *rows;
    Exprs keys;
} Grouping;

struct Frame {
    Value base; // of one of the classes below
    const Rel *rows;
    Cols columns; // one for a Series or an array; the levels of an Index
    Cols index;   // the levels of the row labels. An Index or an array has them too, but never aligns by them
    Order order;  // tells any two rows apart, so every engine agrees on it
    bool sorted;  // by the script, so that a write keeps the order
    // The names of the levels of the column labels, if there are names or several levels. With several,
    // each label is a tuple.
    Values column_levels;
    // The categorical columns that column labels were made of, each under the name of its level.
    Cols label_sources;
    const char *freq; // of a DatetimeIndex, if it has one; dropped when the rows change
    const Grouping *grouping;
    Exprs partition;   // the grouping's keys, as they are over `rows`
    bool is_selection; // a column taken from a frame and not yet assigned to a variable
    // For what `.index` or `.columns` gave: the frame it came from, which naming it changes too.
    Frame *owner;
    bool is_column_index;
    bool is_extension; // an array that pandas holds in a class of its own
    Value *group_name; // the key of the group that a function was handed; only `frame_copy` keeps it
};

// `matrix_class` is an array of two dimensions.
extern const Class frame_class, series_class, index_class, array_class, matrix_class;

// NULL unless the value is of one of those classes.
Frame *as_frame(const Value *value);
bool is_dataframe(const Value *value);
bool is_series(const Value *value);
// A Series, an Index or an array of one dimension.
bool is_vector(const Value *value);
// A DataFrame or a matrix.
bool frame_is_table(const Frame *frame);

// What `.str`, `.loc` or `.groupby()` give. Their classes derive from `accessor_class`, and may extend it.
typedef struct Accessor {
    Value base;
    Frame *frame;
} Accessor;

extern const Class accessor_class;
Value *accessor_new(Vm *vm, const Class *cls, Frame *frame);
// The frame that a method was called on, directly or through an accessor.
Frame *self_frame(const Call *call);
// How a method returns a frame: NULL if there is none, or if an error has been recorded.
Value *frame_result(Vm *vm, Frame *frame);

// Making frames.

// A DataFrame with no columns and the default index.
Frame *frame_new(Vm *vm, const Rel *rows, Order order);
Frame *frame_literal(Vm *vm, size_t length);
Frame *frame_scan(Vm *vm, const Source *source);
// A literal Series, Index or array. A list of tuples makes an Index of several levels.
Frame *frame_of_values(Vm *vm, const Class *cls, Values values);
// Its lists of columns and of levels are its own, to change.
Frame *frame_copy(Vm *vm, const Frame *frame);
// The same rows with other columns.
Frame *frame_with(Vm *vm, const Frame *frame, const Class *cls, Cols columns);
Frame *frame_series(Vm *vm, const Frame *frame, Col col);
// The same rows and class as a Series, an Index or an array, with another column.
Frame *frame_like(Vm *vm, const Frame *vector, Col col);
// Refuses more columns than the limit.
bool frame_width_fits(Vm *vm, size_t width);
// Makes the handle `target` stand for `value`, as `inplace=True` does.
bool frame_repoint(Vm *vm, Frame *target, const Frame *value);
// The same for a copy that nothing else holds, whose lists `target` takes over.
bool frame_repoint_to_copy(Vm *vm, Frame *target, const Frame *copy);

// Applies a function to each column. `frame_map_method` is a whole method: `user` is then its Call.
typedef Col (*ColFunction)(Vm *vm, const Frame *frame, Col col, const void *user);
Frame *frame_map(Vm *vm, const Frame *frame, ColFunction function, const void *user);
Value *frame_map_method(Vm *vm, const Call *call, ColFunction function);

// Labels.

bool labels_equal(Vm *vm, Value *a, Value *b);
// The position of the first with this label, or -1.
ptrdiff_t cols_find(Vm *vm, Cols cols, Value *label);
// The same for the first at `start` or after.
ptrdiff_t cols_find_from(Vm *vm, Cols cols, Value *label, size_t start);
// Raises KeyError, suggesting a near label, and returns false.
bool frame_no_such_column(Vm *vm, const Frame *frame, Value *label);
// The one column with this label. KeyError if there is none, ValueError if there are several.
Col frame_column(Vm *vm, const Frame *frame, Value *label);
// The same, but an index level's name will do, as in `groupby`, `sort_values` and `merge`.
Col frame_column_or_level(Vm *vm, const Frame *frame, Value *label);
// Every column with each of the labels, in their order.
bool frame_columns(Vm *vm, const Frame *frame, Values labels, Cols *cols);
// A level's position, from its name or its number; -1 on failure.
ptrdiff_t frame_level(Vm *vm, const Frame *frame, Value *level);
// Replaces the columns that have `col`'s label, or appends it. `frame` is a copy.
void frame_put(Vm *vm, Frame *frame, Col col);
Values frame_labels(Vm *vm, const Frame *frame);
// Notes on a copy that some of its column labels are the values of these columns.
void frame_note_label_sources(Vm *vm, Frame *frame, Cols levels);
// Forgets the categories that a new label is not among, as pandas does.
void frame_check_label_sources(Vm *vm, Frame *frame);
// `labels`, which are from that level of the frame's column labels, in the level's dtype.
Col frame_as_column_level(Vm *vm, const Frame *frame, size_t level, Col labels);
// `frame.columns` and `frame.index`.
Frame *frame_column_index(Vm *vm, const Frame *frame);
Frame *frame_row_index(Vm *vm, const Frame *frame);
// A Series with a cell for each of the frame's columns, under its label: what `df.sum()` gives.
Frame *frame_by_column(Vm *vm, const Frame *frame, Cols cells);

// Rows and their order.

// Each row's number, from 0, in the frame's order.
const Expr *frame_position(Vm *vm, const Frame *frame);
// Gives a copy the default index.
void frame_renumber(Vm *vm, Frame *frame);
// Notes on a copy that its index level number `level` is made here, with its labels sorted or as they appear.
void frame_make_level(Vm *vm, Frame *frame, size_t level, bool are_sorted);
bool frame_has_default_index(Vm *vm, const Frame *frame);
// True if the graph alone shows that no two rows share their `keys`.
bool keys_are_known_unique(Vm *vm, const Rel *rows, Exprs keys);
// Adds the sort keys that sort by `col`.
void order_add(Vm *vm, Order *order, Col col, bool descending, bool missing_first);
// Ascending by each column, with missing values last.
Order order_by(Vm *vm, Cols cols);
Order order_reversed(Vm *vm, Order order);
// A stable sort: ties keep their order.
Frame *frame_sort(Vm *vm, const Frame *frame, Order keys);
Frame *frame_filter(Vm *vm, const Frame *frame, const Expr *condition);
// `count` rows, or all if it is negative, after `offset`.
Frame *frame_limit(Vm *vm, const Frame *frame, int64_t offset, int64_t count);
// A row for each distinct value of `keys`, missing ones too, indexed and sorted by them, with no columns.
// Aggregate over the result's `rows`.
Frame *frame_group(Vm *vm, const Frame *frame, Cols keys);
// The frame as input number `input` of `join`: its columns, index and order are carried across.
Frame *frame_side(Vm *vm, const Frame *frame, const Rel *join, size_t input);

// Across rows. An ORDERED fold, or a window with bounds, gets the frame's order unless it has its own.

// The aggregate of all rows: a question, or for each group a lookup. A count of no rows is 0.
const Expr *frame_reduce(Vm *vm, const Frame *frame, Fold fold);
#define REDUCE(vm, frame, kind, ...) frame_reduce(vm, frame, (Fold){FOLD_##kind, EXPRS(__VA_ARGS__)})
const Expr *frame_count(Vm *vm, const Frame *frame);
// Whether `condition` is true in any row.
const Expr *frame_any(Vm *vm, const Frame *frame, const Expr *condition);
const Expr *frame_window(Vm *vm, const Frame *frame, Fold fold);
// Stands for each group of `keys`, within the groups that the frame may already stand for.
Frame *frame_per_group(Vm *vm, const Frame *frame, Exprs keys);
// Turns what a reduction of such a frame gave into a column of `ir_group(grouping->rows, grouping->keys)`.
const Expr *grouping_collapse(Vm *vm, const Grouping *grouping, const Expr *value);

// `value`, which raises the complaint when it is read if `offender` is not missing in some row of the
// frame. Inside `try` it raises at once. `frame` is NULL for a scalar. The complaint's span is filled in.
const Expr *frame_check(Vm *vm, const Frame *frame, const Expr *value, const Expr *offender,
                        Complaint complaint);

// Asking. All of these refuse what varies from group to group.

bool ask_bool(Vm *vm, const Expr *question, bool *answer);
// A missing answer is 0.
bool ask_int(Vm *vm, const Expr *question, int64_t *answer);
bool frame_length(Vm *vm, const Frame *frame, int64_t *length);
// Fetches `cols` in the frame's order, and settles their dtypes in place. `reason` is as in Fetch.
bool frame_fetch(Vm *vm, const Frame *frame, Cols cols, Purpose purpose, const char *reason, Table *table);
// One column as plain Python values.
bool frame_values(Vm *vm, const Frame *frame, Col col, Purpose purpose, Values *values);
// Labels as plain Python values: tuples if there are several levels.
bool frame_label_values(Vm *vm, const Frame *frame, Cols levels, Purpose purpose, Values *values);
// The distinct rows of `cols`, sorted, as labels, to become a frame's columns. More than a table can
// hold is refused without fetching them. Rows with a missing value are left out unless `keep_missing`.
bool frame_distinct_labels(Vm *vm, const Frame *frame, Cols cols, bool keep_missing, Values *labels);
// The cells of a column, if the frame is literal rows in their own order; they may be symbolic. False,
// with no error, for any other frame.
bool frame_literal_cells(Vm *vm, const Frame *frame, Col col, Cols *cells);
// Each cell of a Series under its own label, symbolic where it can be: how `df.mean()` meets `df`.
bool frame_labelled_cells(Vm *vm, const Frame *series, Cols *cells);

// Alignment.

// `col` of `from`, over the rows of `target`, matched by index label.
Col frame_align_labels(Vm *vm, const Frame *target, const Frame *from, Col col);
// The same by position. ValueError if the lengths differ.
Col frame_align_positions(Vm *vm, const Frame *target, const Frame *from, Col col);
// What `target[name] = value` would store: a scalar in every row, a Series or a DataFrame of one column by
// label, and anything else by position.
Col frame_align(Vm *vm, const Frame *target, Value *value);
// `sought` as it is looked for among `labels`: if they are times, so is text that all reads as such.
Col col_as_label(Vm *vm, Col sought, Col labels);
// `col` of `from`, in the row whose `keys` equal `sought`, which are columns of other rows; missing keys
// match. The keys must be unique, and ValueError or `complaint` (if it has an exception) is raised if not.
Col frame_lookup(Vm *vm, const Frame *from, Cols keys, Col col, Cols sought, Complaint complaint);

typedef enum Alignment {
    ALIGN_SORTED,   // the union of the labels, sorted unless both have the very same: as arithmetic does
    ALIGN_APPEARED, // the union, in order of appearance: as `concat(axis=1)` does
    ALIGN_INNER,
} Alignment;

// Whether both have the same labels in the same order, which pandas then matches by position.
bool frames_have_same_labels(Vm *vm, const Frame *a, const Frame *b, bool *same);
// Where pandas joins two indexes of as many levels, it pairs the levels by name. Gives `b` with its own in
// the order of `a`'s, and refuses names that only partly agree.
Frame *frame_with_levels_as(Vm *vm, const Frame *a, const Frame *b);
// Replaces both frames by ones with the same rows, index and order.
bool frames_align(Vm *vm, Frame **a, Frame **b, Alignment how);
// A Series, an Index or an array as it is, and any other collection as a literal array.
Frame *vector_of(Vm *vm, Value *value);
