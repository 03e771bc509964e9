// An Index, or one of pandas' own arrays, as text.
#include "compiler/pandas/compute/dtypes.h"
#include "compiler/pandas/io/cells.h"
#include "compiler/pandas/io/display.h"
#include "compiler/pandas/io/options.h"

// Items in brackets, wrapped to the display's width.
typedef struct Listing {
    Strs items;
    const Excerpt *excerpt;
    size_t indent; // of the opening bracket
    bool justified;
    bool one_to_a_line;
} Listing;

static size_t display_width(Vm *vm) {
    int64_t width = option_int(vm, "display.width");
    return width ? (size_t)width : 80;
}

static Extent listing_extent(Vm *vm) {
    size_t most = (size_t)option_int(vm, "display.max_seq_items");
    size_t edge = most / 2 < 10 ? most / 2 : 10;
    return (Extent){most, edge, most == 1 ? 1 : edge};
}

static size_t joined_length(Strs items) {
    size_t length = 0;
    for (size_t i = 0; i < items.count; i++)
        length += utf8_length(items.items[i]) + (i ? 2 : 0);
    return length;
}

// Returns whether what follows the closing bracket belongs on a new line.
static bool add_listing(Vm *vm, Text *out, Listing listing) {
    Strs items = listing.items;
    size_t width = display_width(vm);
    bool truncated = listing.excerpt->truncated;
    bool is_short = items.count <= 2 && !truncated && !listing.one_to_a_line;
    if (listing.justified && !is_short && (truncated || joined_length(items) >= width))
        layout_fix_width(vm, items, JUSTIFY_RIGHT, 0, 0);
    Text body = {vm->heap};
    // pandas counts the line break that starts a line towards its length.
    size_t margin = listing.indent + 2;
    size_t used = 0;
    for (size_t i = 0; i < items.count; i++) {
        bool is_last = i + 1 == items.count;
        size_t length = utf8_length(items.items[i]) + !is_last;
        bool is_after_gap = truncated && i == listing.excerpt->gap;
        bool is_full = !is_short && used + length + (is_last ? 2 : 0) >= width;
        if (is_after_gap && i > 0)
            text_printf(&body, "\n%*s", (int)margin - 1, "");
        text_add(&body, is_after_gap ? "..." : "");
        bool breaks = is_after_gap || (i > 0 && (is_full || listing.one_to_a_line));
        if (breaks)
            text_printf(&body, "\n%*s", (int)margin - 1, "");
        else if (i > 0)
            text_add(&body, " ");
        used = (breaks || i == 0 ? margin : used + 1) + length;
        text_printf(&body, "%.*s%s", STR_ARGS(items.items[i]), is_last ? "" : ",");
    }
    text_printf(out, "[%s]", text_str(&body).bytes);
    return items.count && !is_short &&
           (listing.one_to_a_line || margin + utf8_length(text_str(&body)) + 2 > width);
}

// Each value as it is listed. `least_detail` is for times, which are quoted.
static Strs listed_values(Vm *vm, Shown shown, TimeDetail least_detail) {
    shown.col = col_plain(shown.col);
    Dtype dtype = shown.col.dtype;
    TimeDetail detail = cells_time_detail(shown.cells, dtype, 0, shown.cells->length);
    bool is_time = dtype_is_time(dtype) && dtype.kind != DT_DATE;
    Strs items = {0};
    for (size_t row = 0; row < shown.cells->length; row++) {
        Value *value = shown_value(vm, shown, row);
        Text text = {vm->heap};
        if (is_time && !shown_is_missing(shown, row) && detail == DETAIL_DAYS && least_detail == DETAIL_DAYS)
            cell_add_text(vm, &text, shown.cells, row, dtype, DETAIL_DAYS);
        else
            text_add_str(&text, display_value(vm, value, true));
        bool is_quoted = is_time && (dtype.kind != DT_TIMEDELTA || !shown_is_missing(shown, row));
        PUSH(vm->heap, items, is_quoted ? layout_printf(vm, "'%s'", text_str(&text).bytes) : text_str(&text));
    }
    return items;
}

// The first `count` levels of a row.
static Str listed_tuple(Vm *vm, Grid levels, size_t row, size_t count) {
    Text tuple = {vm->heap};
    for (size_t i = 0; i < count; i++)
        text_printf(&tuple, "%s%.*s", i ? ", " : "(", STR_ARGS(levels.items[i].items[row]));
    text_add(&tuple, count < levels.count ? ", ...)" : ")");
    return text_str(&tuple);
}

// Levels that do not fit the display are left out.
static Strs listed_tuples(Vm *vm, ShownColumns levels) {
    Grid grid = {0};
    for (size_t i = 0; i < levels.count; i++) {
        PUSH(vm->heap, grid, listed_values(vm, levels.items[i], DETAIL_DAYS));
        layout_fix_width(vm, grid.items[i], JUSTIFY_RIGHT, 0, 0);
    }
    size_t count = grid.count;
    size_t margin = sizeof("MultiIndex([");
    while (count > 1 && grid.items[0].count &&
           margin + utf8_length(listed_tuple(vm, grid, 0, count)) >= display_width(vm))
        count--;
    Strs tuples = {0};
    for (size_t row = 0; row < grid.items[0].count; row++)
        PUSH(vm->heap, tuples, listed_tuple(vm, grid, row, count));
    return tuples;
}

static bool is_row_number(const Expr *expr) {
    if (expr_is_call(expr, OP_SUBTRACT) || expr_is_call(expr, OP_ADD) || expr_is_call(expr, OP_MULTIPLY))
        return !expr->args.items[1]->varies && is_row_number(expr->args.items[0]);
    return expr->kind == EXPR_POSITION || (expr->kind == EXPR_WINDOW && expr->fold->kind == FOLD_ROW_NUMBER);
}

// Whether pandas would have a RangeIndex: evenly spaced integers that are row numbers, or a table's column.
static bool is_range(Vm *vm, const Frame *index, const Excerpt *excerpt, int64_t *step) {
    Shown shown = excerpt->columns.items[0];
    const Expr *label = shown.col.expr;
    *step = 1;
    if (excerpt->columns.count != 1 || shown.col.dtype.kind != DT_INT || shown.col.dtype.masked ||
        column_has_missing(shown.cells))
        return false;
    const int64_t *labels = shown.cells->integers;
    bool is_stored = label->kind == EXPR_FIELD && label->rel->kind == REL_SCAN && excerpt->count > 1;
    if (!is_stored && !is_row_number(label) && !(index->is_column_index && excerpt->count && labels[0] == 0))
        return false;
    if (!index->is_column_index && excerpt->count > 1 && __builtin_sub_overflow(labels[1], labels[0], step))
        return false;
    int64_t skipped = excerpt->length - (int64_t)excerpt->count;
    for (size_t row = 0; row < excerpt->count; row++) {
        __int128 position = (__int128)row + (row < excerpt->gap ? 0 : skipped);
        if (labels[row] != labels[0] + *step * position || *step == 0)
            return false;
    }
    if (!excerpt->truncated || frame_has_default_index(vm, index))
        return true;
    Ir *ir = vm->ir;
    const Expr *offset = IR(ir, MULTIPLY, frame_position(vm, index), ir_int(ir, *step));
    const Expr *is_in_place = IR(ir, SAME, label, IR(ir, ADD, offset, ir_int(ir, labels[0])));
    bool is_uneven = false;
    return ask_bool(vm, frame_any(vm, index, IR(ir, NOT, is_in_place)), &is_uneven) && !is_uneven;
}

// The first label, if it is an Interval; otherwise NULL.
static Value *first_interval(Vm *vm, const Excerpt *excerpt) {
    Shown first = excerpt->columns.items[0];
    Value *label = excerpt->count && first.col.dtype.kind == DT_OBJECT ? shown_value(vm, first, 0) : NULL;
    return label && label->cls == &interval_class ? label : NULL;
}

static const char *index_dtype_name(Vm *vm, const Excerpt *excerpt) {
    Value *interval = first_interval(vm, excerpt);
    if (!interval)
        return dtype_name(vm, excerpt->columns.items[0].col.dtype);
    return arena_printf(vm->heap, "interval[%s, %s]",
                        dtype_name(vm, col_of_value(vm, py_get_attribute(vm, interval, STR("left"))).dtype),
                        text_of(py_get_attribute(vm, interval, STR("closed"))).bytes);
}

static const char *index_class_name(Vm *vm, const Frame *index, const Excerpt *excerpt) {
    DtypeKind kind = excerpt->columns.items[0].col.dtype.kind;
    int64_t step = 0;
    if (excerpt->columns.count > 1)
        return "MultiIndex";
    if (is_range(vm, index, excerpt, &step))
        return "RangeIndex";
    if (kind == DT_DATETIME || kind == DT_TIMEDELTA)
        return kind == DT_DATETIME ? "DatetimeIndex" : "TimedeltaIndex";
    if (kind == DT_PERIOD || kind == DT_CATEGORY)
        return kind == DT_PERIOD ? "PeriodIndex" : "CategoricalIndex";
    return first_interval(vm, excerpt) ? "IntervalIndex" : "Index";
}

// What follows the values.
static Strs index_attributes(Vm *vm, const Frame *index, const Excerpt *excerpt) {
    Col col = excerpt->columns.items[0].col;
    bool is_flat = excerpt->columns.count == 1;
    Strs attributes = {0};
    if (is_flat && col.dtype.kind == DT_CATEGORY) {
        Text names = {vm->heap};
        layout_join(&names, display_categories(vm, col), ", ");
        PUSH(vm->heap, attributes,
             layout_printf(vm, "categories=[%s], ordered=%s", text_str(&names).bytes,
                           col.dtype.categories->ordered ? "True" : "False"));
    }
    if (is_flat)
        PUSH(vm->heap, attributes, layout_printf(vm, "dtype='%s'", index_dtype_name(vm, excerpt)));
    if (levels_have_names(excerpt->columns)) {
        Str name = display_value(vm, is_flat ? col.label : py_list(vm, frame_labels(vm, index)), true);
        PUSH(vm->heap, attributes, layout_printf(vm, "name%s=%s", is_flat ? "" : "s", name.bytes));
    }
    if (excerpt->truncated)
        PUSH(vm->heap, attributes, layout_printf(vm, "length=%lld", (long long)excerpt->length));
    if (is_flat && (col.dtype.kind == DT_DATETIME || col.dtype.kind == DT_TIMEDELTA))
        PUSH(vm->heap, attributes,
             index->freq ? layout_printf(vm, "freq='%s'", index->freq) : STR("freq=None"));
    return attributes;
}

bool index_print(Vm *vm, const Frame *index, Text *out) {
    Excerpt excerpt;
    int64_t step = 0;
    if (!excerpt_fetch(vm, index, false, listing_extent(vm), &excerpt))
        return false;
    Shown first = excerpt.columns.items[0];
    Str name = str_of(index_class_name(vm, index, &excerpt));
    text_printf(out, "%s(", name.bytes);
    if (is_range(vm, index, &excerpt, &step)) {
        long long start = excerpt.count ? first.cells->integers[0] : 0;
        text_printf(out, "start=%lld, stop=%lld, step=%lld", start, start + step * excerpt.length,
                    (long long)step);
        if (levels_have_names(excerpt.columns))
            text_printf(out, ", name=%s", display_value(vm, first.col.label, true).bytes);
    } else {
        bool is_flat = excerpt.columns.count == 1;
        Listing listing = {
            is_flat ? listed_values(vm, first, DETAIL_DAYS) : listed_tuples(vm, excerpt.columns), &excerpt,
            name.length + 1, is_flat && col_plain(first.col).dtype.kind != DT_STR, !is_flat};
        if (add_listing(vm, out, listing))
            text_printf(out, ",\n%*s", (int)name.length + 1, "");
        else
            text_add(out, ", ");
        layout_join(out, index_attributes(vm, index, &excerpt), ", ");
    }
    text_add(out, ")");
    return !py_failed(vm);
}

static Str summarized_label(Vm *vm, const Excerpt *excerpt, size_t row) {
    Values parts = {0};
    for (size_t i = 0; i < excerpt->columns.count; i++)
        PUSH(vm->heap, parts, shown_value(vm, excerpt->columns.items[i], row));
    if (parts.count > 1)
        return str_of(py_show(vm, py_tuple(vm, parts)));
    if (!dtype_is_time(excerpt->columns.items[0].col.dtype))
        return display_value(vm, parts.items[0], false);
    Str label = listed_values(vm, excerpt->columns.items[0], DETAIL_DAYS).items[row];
    return str_starts_with(label, STR("'")) ? str_slice(label, 1, label.length - 1) : label;
}

bool index_summarize(Vm *vm, const Frame *index, Text *out) {
    int64_t length = 0;
    if (frame_has_default_index(vm, index) && frame_length(vm, index, &length) && length > 0) {
        text_printf(out, "RangeIndex: %lld entries, 0 to %lld", (long long)length, (long long)length - 1);
        return true;
    }
    Excerpt excerpt;
    if (!excerpt_fetch(vm, index, false, (Extent){20, 10, 10}, &excerpt))
        return false;
    text_printf(out, "%s: %lld entries", index_class_name(vm, index, &excerpt), (long long)excerpt.length);
    if (excerpt.count)
        text_printf(out, ", %.*s to %.*s", STR_ARGS(summarized_label(vm, &excerpt, 0)),
                    STR_ARGS(summarized_label(vm, &excerpt, excerpt.count - 1)));
    if (display_frequency(index, excerpt.columns))
        text_printf(out, "\nFreq: %s", display_frequency(index, excerpt.columns));
    return !py_failed(vm);
}

static bool categorical_print(Vm *vm, const Frame *array, Text *out) {
    Excerpt excerpt;
    if (!excerpt_fetch(vm, array, false, (Extent){10, 5, 5}, &excerpt))
        return false;
    CellStyle style = display_style(vm);
    style.quotes_text = true;
    Strs items = display_cells(vm, excerpt.columns.items[0], &style);
    for (size_t i = 0; i < items.count; i++)
        layout_trim_front((Strs){&items.items[i], 1});
    if (excerpt.truncated)
        layout_insert(vm, &items, excerpt.gap, STR("..."));
    text_add(out, "[");
    layout_join(out, items, ", ");
    text_add(out, items.count ? "]\n" : "], ");
    if (excerpt.truncated)
        text_printf(out, "Length: %lld\n", (long long)excerpt.length);
    display_categories_footer(vm, out, excerpt.columns.items[0].col);
    return !py_failed(vm);
}

bool extension_array_print(Vm *vm, const Frame *array, Text *out) {
    static const char *const classes[] = {
        [DT_BOOL] = "Boolean",    [DT_INT] = "Integer",       [DT_FLOAT] = "Floating",
        [DT_STR] = "ArrowString", [DT_DATETIME] = "Datetime", [DT_TIMEDELTA] = "Timedelta",
        [DT_PERIOD] = "Period"};
    Dtype dtype = array->columns.items[0].dtype;
    if (dtype.kind == DT_CATEGORY)
        return categorical_print(vm, array, out);
    Excerpt excerpt;
    if (!excerpt_fetch(vm, array, false, listing_extent(vm), &excerpt))
        return false;
    text_printf(out, "<%sArray>\n", classes[dtype.kind]);
    Strs items =
        listed_values(vm, excerpt.columns.items[0], dtype.kind == DT_DATETIME ? DETAIL_SECONDS : DETAIL_DAYS);
    add_listing(vm, out, (Listing){items, &excerpt, .justified = true});
    text_printf(out, "\nLength: %lld, dtype: %s", (long long)excerpt.length, dtype_name(vm, dtype));
    return !py_failed(vm);
}
