// What every kind of printing shares: fetching only the rows shown, and formatting a column of them.
#pragma once

#include "compiler/pandas/core/frame.h"
#include "compiler/pandas/io/layout.h"

// Fetched cells with their settled Col.
typedef struct Shown {
    Col col;
    const Column *cells;
} Shown;

typedef VECTOR(Shown) ShownColumns;

// All of a frame's rows, or its first and its last.
typedef struct Excerpt {
    ShownColumns index;
    ShownColumns columns;
    size_t count;   // of rows fetched
    int64_t length; // of the frame
    size_t gap;     // if truncated, how many rows come before those left out
    bool truncated;
} Excerpt;

// A frame of more than `most` rows gives `head` and `tail` of them. With a `most` of 0 it gives all.
typedef struct Extent {
    size_t most;
    size_t head;
    size_t tail;
} Extent;

bool excerpt_fetch(Vm *vm, const Frame *frame, bool with_index, Extent extent, Excerpt *excerpt);
Value *shown_value(Vm *vm, Shown shown, size_t row);
bool shown_is_missing(Shown shown, size_t row);

typedef struct CellStyle {
    Value *formatter;    // NULL, or a function of each value
    Value *float_format; // NULL, a function or a pattern
    Str missing;
    Str decimal;
    bool leading_space; // leaves room for a sign
    bool is_left;       // the cells will be justified to the left
    bool quotes_text;
} CellStyle;

// As the options have it.
CellStyle display_style(Vm *vm);
// Each cell, not yet padded.
Strs display_cells(Vm *vm, Shown shown, const CellStyle *style);
// A value as pandas prints it in a cell or as a name: containers' text has no quotes unless `quotes_text`,
// and tabs and line breaks are escaped.
Str display_value(Vm *vm, Value *value, bool quotes_text);
// Each level's labels, under its name if `with_names`. If `sparse`, those that repeat the row above are
// blank.
Grid display_labels(Vm *vm, ShownColumns levels, bool with_names, bool sparse);
bool levels_have_names(ShownColumns levels);

// A categorical column's first and last categories.
Strs display_categories(Vm *vm, Col col);
// "Categories (2, str): ['a', 'b']".
void display_categories_footer(Vm *vm, Text *out, Col col);
// The frequency that an index has; NULL if it has none.
const char *display_frequency(const Frame *frame, ShownColumns levels);

bool index_print(Vm *vm, const Frame *index, Text *out);
// "RangeIndex: 5 entries, 0 to 4".
bool index_summarize(Vm *vm, const Frame *index, Text *out);
// For an array that pandas would hold in one of its own classes, and not NumPy's.
bool extension_array_print(Vm *vm, const Frame *array, Text *out);
bool array_print(Vm *vm, const Frame *array, bool as_repr, Text *out);
bool table_print(Vm *vm, const Frame *frame, Text *out);
// An argument such as `max_rows`; 0 for no limit.
size_t limit_argument(const Call *call, const char *name);
