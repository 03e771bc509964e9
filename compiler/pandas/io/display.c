// Fetching the rows that are shown, and formatting their cells as pandas does.
#include "compiler/pandas/io/display.h"

#include "compiler/pandas/compute/dtypes.h"
#include "compiler/pandas/io/cells.h"
#include "compiler/pandas/io/io.h"
#include "compiler/pandas/io/options.h"
#include "compiler/pandas/select/select.h"
#include "compiler/python/format.h"

#include <math.h>
#include <string.h>

// Cuts `table`, which has more than `extent.most` of the first rows, down to its head, and adds the tail.
static bool fetch_tail(Vm *vm, const Frame *frame, Cols cols, Extent extent, Table *table) {
    Table tail = {0};
    if (extent.tail &&
        !frame_fetch(vm, frame_tail(vm, frame, (int64_t)extent.tail), cols, FETCH_OUTPUT, NULL, &tail))
        return false;
    for (size_t i = 0; i < cols.count; i++) {
        Column cells = {table->columns[i].type};
        for (size_t row = 0; row < extent.head; row++)
            column_append(vm->heap, &cells, column_get(vm->heap, &table->columns[i], row));
        if (extent.tail)
            column_append_all(vm->heap, &cells, &tail.columns[i]);
        table->columns[i] = cells;
    }
    table->length = extent.head + tail.length;
    return true;
}

// The default index follows from the length, which saves numbering every row to show a few.
static Shown default_labels(Vm *vm, const Frame *frame, const Excerpt *excerpt) {
    Column *cells = NEW(vm->heap, Column);
    cells->type = TYPE_INT;
    int64_t skipped = excerpt->length - (int64_t)excerpt->count;
    for (size_t row = 0; row < excerpt->count; row++)
        column_append(vm->heap, cells, datum_int((int64_t)row + (row < excerpt->gap ? 0 : skipped)));
    return (Shown){frame->index.items[0], cells};
}

bool excerpt_fetch(Vm *vm, const Frame *frame, bool with_index, Extent extent, Excerpt *excerpt) {
    if (!frame)
        return false;
    bool is_numbered = with_index && frame_has_default_index(vm, frame);
    Cols cols = with_index && !is_numbered ? frame_all_cols(vm, frame) : frame_copy(vm, frame)->columns;
    bool is_bounded = extent.most && extent.most < INT64_MAX;
    Table table;
    if (!frame_fetch(vm, is_bounded ? frame_limit(vm, frame, 0, (int64_t)extent.most + 1) : frame, cols,
                     FETCH_OUTPUT, NULL, &table))
        return false;
    *excerpt =
        (Excerpt){.length = (int64_t)table.length, .truncated = is_bounded && table.length > extent.most};
    if (excerpt->truncated &&
        !(frame_length(vm, frame, &excerpt->length) && fetch_tail(vm, frame, cols, extent, &table)))
        return false;
    excerpt->count = table.length;
    excerpt->gap = extent.head;
    if (is_numbered)
        PUSH(vm->heap, excerpt->index, default_labels(vm, frame, excerpt));
    for (size_t i = 0; i < cols.count; i++) {
        ShownColumns *list = i < cols.count - frame->columns.count ? &excerpt->index : &excerpt->columns;
        PUSH(vm->heap, *list, (Shown){cols.items[i], &table.columns[i]});
    }
    return true;
}

bool shown_is_missing(Shown shown, size_t row) {
    return shown.cells->type == TYPE_NULL || column_is_missing(shown.cells, row);
}

// Objects that come straight from a database are None where they are missing.
Value *shown_value(Vm *vm, Shown shown, size_t row) {
    DtypeKind kind = shown.col.dtype.kind;
    if (shown_is_missing(shown, row) && (kind == DT_RAW || kind == DT_DATE) &&
        shown.col.expr->kind == EXPR_FIELD)
        return vm->none;
    Value *value = value_of_datum(vm, column_get(vm->heap, shown.cells, row), shown.col.dtype);
    if (value && value->cls == &interval_class && column_has_missing(shown.cells))
        return category_beside_nan(vm, value);
    return value ? value : vm->none;
}

CellStyle display_style(Vm *vm) {
    return (CellStyle){NULL, option_get(vm, "display.float_format"), STR("NaN"), STR("."),
                       .leading_space = true};
}

static Str str_of_value(Vm *vm, Value *value) {
    Text text = {vm->heap};
    if (value)
        py_add_str(vm, &text, value);
    return text_str(&text);
}

static Str display_sequence(Vm *vm, Value *sequence, bool quotes_text) {
    Values items = items_of(sequence);
    size_t most = (size_t)option_int(vm, "display.max_seq_items");
    Strs parts = {0};
    if (!py_enter(vm))
        return STR("");
    for (size_t i = 0; i < items.count && (!most || i <= most); i++)
        PUSH(vm->heap, parts,
             most && i == most ? STR("...") : display_value(vm, items.items[i], quotes_text));
    py_leave(vm);
    Text text = {vm->heap};
    text_add(&text, py_is_list(sequence) ? "[" : "(");
    layout_join(&text, parts, ", ");
    text_add(&text, py_is_list(sequence) ? "]" : items.count == 1 ? ",)" : ")");
    return text_str(&text);
}

Str display_value(Vm *vm, Value *value, bool quotes_text) {
    if (py_is_list(value) || py_is_tuple(value))
        return display_sequence(vm, value, quotes_text);
    Str plain = str_of_value(vm, value);
    const char *quote = quotes_text && py_is_str(value) ? "'" : "";
    Text text = {vm->heap};
    text_add(&text, quote);
    for (size_t i = 0; i < plain.length; i++) {
        char byte = plain.bytes[i];
        if (byte == '\t' || byte == '\r' || byte == '\n')
            text_add(&text, byte == '\t' ? "\\t" : byte == '\r' ? "\\r" : "\\n");
        else
            text_add_byte(&text, byte);
    }
    text_add(&text, quote);
    return text_str(&text);
}

static Str with_decimal(Vm *vm, Str number, Str decimal) {
    ptrdiff_t point = str_find(number, STR("."), 0);
    if (point < 0 || str_is(decimal, "."))
        return number;
    return layout_printf(vm, "%.*s%.*s%.*s", (int)point, number.bytes, STR_ARGS(decimal),
                         STR_ARGS(str_slice(number, (size_t)point + 1, number.length)));
}

// Drops the zeros that all the numbers end in, and keeps a digit after the point.
static void trim_shared_zeros(Strs cells, Shown shown) {
    size_t shared = SIZE_MAX;
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < cells.count; i++) {
            Str *cell = &cells.items[i];
            if (shown_is_missing(shown, i) || str_find(*cell, STR("."), 0) < 0)
                continue;
            Str trimmed = layout_trim_end(*cell, "0");
            size_t zeros = cell->length - trimmed.length - str_ends_with(trimmed, STR("."));
            shared = pass == 0 && zeros < shared ? zeros : shared;
            cell->length -= pass == 1 ? shared : 0;
        }
    }
}

static Strs floats_in_notation(Vm *vm, Shown shown, const CellStyle *style, bool scientific) {
    int digits = (int)option_int(vm, "display.precision");
    Strs cells = {0};
    for (size_t row = 0; row < shown.cells->length; row++) {
        if (shown_is_missing(shown, row)) {
            PUSH(vm->heap, cells,
                 layout_printf(vm, "%s%.*s", style->is_left ? " " : "", STR_ARGS(style->missing)));
            continue;
        }
        double value = cell_number(shown.cells, row);
        const char *space = style->leading_space && !signbit(value) ? " " : "";
        PUSH(vm->heap, cells, layout_printf(vm, scientific ? "%s%.*e" : "%s%.*f", space, digits, value));
    }
    if (!scientific)
        trim_shared_zeros(cells, shown);
    return cells;
}

static Strs display_floats(Vm *vm, Shown shown, const CellStyle *style) {
    int digits = (int)option_int(vm, "display.precision");
    bool has_large = false;
    bool has_small = false;
    for (size_t row = 0; row < shown.cells->length; row++) {
        double size = shown_is_missing(shown, row) ? 0 : fabs(cell_number(shown.cells, row));
        has_large |= size > 1e6;
        has_small |= size > 0 && size < pow(10, -digits);
    }
    Strs cells = floats_in_notation(vm, shown, style, false);
    if (has_small || (has_large && layout_width(cells) > (size_t)digits + 6))
        cells = floats_in_notation(vm, shown, style, true);
    for (size_t row = 0; row < cells.count; row++) {
        if (!shown_is_missing(shown, row))
            cells.items[row] = with_decimal(vm, cells.items[row], style->decimal);
    }
    return cells;
}

static Str apply_float_format(Vm *vm, const CellStyle *style, Value *value) {
    Value *format = style->float_format;
    if (!py_is_str(format))
        return str_of_value(vm, py_call(vm, format, VALUES(value)));
    if (str_find(text_of(format), STR("%"), 0) < 0)
        return str_of_value(vm, format_braces(vm, text_of(format), &(Arguments){VALUES(value)}));
    return with_decimal(vm, str_of_value(vm, format_percent(vm, text_of(format), value)), style->decimal);
}

// A cell of a column of objects, where each float has its own number of digits.
static Str display_object(Vm *vm, Value *value, const CellStyle *style) {
    Str text;
    if (value_is_missing(value)) {
        text = py_is_float(value) ? style->missing : str_of_value(vm, value);
    } else if (py_is_float(value) && !(style->formatter && style->leading_space)) {
        if (style->float_format)
            return apply_float_format(vm, style, value);
        text = layout_printf(vm, "% .*f", (int)option_int(vm, "display.precision"), float_of(value));
        text = layout_trim_end(text, "0");
        return str_ends_with(text, STR(".")) ? layout_printf(vm, "%.*s0", STR_ARGS(text)) : text;
    } else if (style->formatter) {
        text = str_of_value(vm, py_call(vm, style->formatter, VALUES(value)));
    } else {
        text = display_value(vm, value, style->quotes_text);
    }
    Text cell = {vm->heap};
    text_add(&cell, style->leading_space ? " " : "");
    text_add_str(&cell, text);
    return text_str(&cell);
}

static Str display_cell(Vm *vm, Shown shown, size_t row, const CellStyle *style, TimeDetail detail) {
    Dtype dtype = shown.col.dtype;
    Value *value = shown_value(vm, shown, row);
    bool is_time = dtype.kind == DT_DATETIME || dtype.kind == DT_TIMEDELTA;
    bool is_missing = shown_is_missing(shown, row);
    if ((!is_time && (!dtype_is_number(dtype) || dtype.masked)) || (is_missing && dtype.gaps_are_none))
        return display_object(vm, value, style);
    if (is_missing && !(is_time && style->formatter))
        return is_time ? STR("NaT")
                       : layout_printf(vm, "%s%.*s", style->is_left ? " " : "", STR_ARGS(style->missing));
    if (style->formatter)
        return str_of_value(vm, py_call(vm, style->formatter, VALUES(value)));
    if (dtype.kind == DT_FLOAT)
        return apply_float_format(vm, style, value);
    Text text = {vm->heap};
    if (!is_time && style->leading_space && int_of(value) >= 0)
        text_add(&text, " ");
    cell_add_text(vm, &text, shown.cells, row, dtype, detail);
    return text_str(&text);
}

Strs display_cells(Vm *vm, Shown shown, const CellStyle *style) {
    shown.col = col_plain(shown.col);
    Dtype dtype = shown.col.dtype;
    if (dtype.kind == DT_FLOAT && !dtype.masked && !style->formatter && !style->float_format)
        return display_floats(vm, shown, style);
    TimeDetail detail = cells_time_detail(shown.cells, dtype, 0, shown.cells->length);
    Strs cells = {0};
    for (size_t row = 0; row < shown.cells->length; row++) {
        bool goes_on = context_may_continue(vm->context) && !py_failed(vm);
        PUSH(vm->heap, cells, goes_on ? display_cell(vm, shown, row, style, detail) : STR(""));
    }
    return cells;
}

static Strs display_level(Vm *vm, Shown level, bool is_one_of_several) {
    CellStyle style = display_style(vm);
    style.is_left = dtype_is_numeric(level.col.dtype);
    Strs labels = display_cells(vm, level, &style);
    if (style.is_left)
        layout_fix_width(vm, labels, JUSTIFY_LEFT, 0, 0);
    layout_trim_front(labels);
    // A level holds a missing label only if grouping made it. Otherwise its dtype spells one.
    const Expr *source = level.col.expr;
    bool is_group_key = source->kind == EXPR_FIELD && source->rel->kind == REL_GROUP;
    bool is_text = level.col.dtype.kind == DT_STR || level.col.dtype.kind == DT_CATEGORY;
    for (size_t row = 0; is_one_of_several && row < labels.count; row++) {
        if (shown_is_missing(level, row) && !level.col.dtype.masked && !dtype_is_time(level.col.dtype))
            labels.items[row] = is_text && !is_group_key ? STR("nan") : STR("NaN");
    }
    return labels;
}

Grid display_labels(Vm *vm, ShownColumns levels, bool with_names, bool sparse) {
    Grid grid = {0};
    for (size_t i = 0; i < levels.count; i++)
        PUSH(vm->heap, grid, display_level(vm, levels.items[i], levels.count > 1));
    // From the bottom, so that the row above is still whole.
    for (size_t row = sparse ? grid.items[0].count : 0; row > 1; row--) {
        for (size_t i = 0; i + 1 < grid.count; i++) {
            Str *labels = grid.items[i].items;
            if (!str_equal(labels[row - 1], labels[row - 2]))
                break;
            labels[row - 1] = STR("");
        }
    }
    for (size_t i = 0; with_names && i < levels.count; i++) {
        Value *name = col_label(vm, levels.items[i].col);
        layout_insert(vm, &grid.items[i], 0, py_is_none(name) ? STR("") : display_value(vm, name, false));
    }
    return grid;
}

bool levels_have_names(ShownColumns levels) {
    for (size_t i = 0; i < levels.count; i++) {
        if (levels.items[i].col.label && !py_is_none(levels.items[i].col.label))
            return true;
    }
    return false;
}

const char *display_frequency(const Frame *frame, ShownColumns levels) {
    Dtype dtype = levels.items[0].col.dtype;
    if (levels.count != 1 || !dtype_is_time(dtype))
        return NULL;
    return dtype.kind == DT_PERIOD ? dtype.unit : frame->freq;
}

// NULL unless the categories are intervals.
static const char *interval_dtype(Vm *vm, Values categories) {
    if (categories.count == 0 || strcmp(py_type_name(categories.items[0]), "Interval") != 0)
        return NULL;
    Value *left = py_get_attribute(vm, categories.items[0], STR("left"));
    Str closed = str_of_value(vm, py_get_attribute(vm, categories.items[0], STR("closed")));
    return left ? arena_printf(vm->heap, "interval[%s, %s]", dtype_name(vm, col_of_value(vm, left).dtype),
                               closed.bytes)
                : NULL;
}

Strs display_categories(Vm *vm, Col col) {
    Values values = {0};
    Strs names = {0};
    if (!col_categories(vm, col, &values))
        return names;
    size_t most = (size_t)option_int(vm, "display.max_categories");
    most = most ? most : 10;
    Excerpt excerpt;
    if (!excerpt_fetch(vm, frame_of_values(vm, &array_class, values), false,
                       (Extent){most, most / 2, most / 2}, &excerpt))
        return names;
    CellStyle style = display_style(vm);
    style.quotes_text = true;
    names = display_cells(vm, excerpt.columns.items[0], &style);
    for (size_t i = 0; i < names.count; i++)
        layout_trim_front((Strs){&names.items[i], 1});
    if (excerpt.truncated)
        layout_insert(vm, &names, excerpt.gap, STR("..."));
    return names;
}

void display_categories_footer(Vm *vm, Text *out, Col col) {
    Strs names = display_categories(vm, col);
    const Categories *categories = col.dtype.categories;
    const char *dtype = interval_dtype(vm, categories->values);
    Str heading = layout_printf(vm, "Categories (%zu, %s): ", categories->values.count,
                                dtype ? dtype : dtype_name(vm, categories->dtype));
    size_t width = (size_t)option_int(vm, "display.width");
    width = width ? width : terminal_columns(vm);
    Str separator = categories->ordered ? STR(" < ") : STR(", ");
    size_t used = heading.length;
    text_printf(out, "%s[", heading.bytes);
    // pandas counts neither separators nor a line's first name towards its width.
    for (size_t i = 0; i < names.count; i++) {
        size_t length = utf8_length(names.items[i]);
        if (used + separator.length + length > width) {
            text_printf(out, "%.*s\n%*s", (int)separator.length - 1, separator.bytes, (int)heading.length + 1,
                        "");
            used = heading.length + 1;
        } else if (i > 0) {
            bool is_at_gap = str_is(names.items[i], "...") || str_is(names.items[i - 1], "...");
            text_add_str(out, categories->ordered && is_at_gap ? STR(" ") : separator);
            used += length;
        }
        text_add_str(out, names.items[i]);
    }
    text_add(out, "]");
}
