// `repr` and `str` of each class, and a Series as text.
#include "compiler/pandas/io/display.h"
#include "compiler/pandas/io/io.h"
#include "compiler/pandas/io/options.h"
#include "compiler/pandas/io/output.h"
#include "compiler/pandas/registry.h"

typedef struct SeriesStyle {
    CellStyle cells;
    bool with_header;
    bool with_index;
    bool with_name;
    bool with_dtype;
    Value *with_length; // True, "truncate" or anything else
    size_t max_rows;    // 0 for no limit
    size_t min_rows;
} SeriesStyle;

static Str series_footer(Vm *vm, const Frame *series, const SeriesStyle *style, const Excerpt *excerpt) {
    Col col = excerpt->columns.items[0].col;
    const char *frequency = display_frequency(series, excerpt->index);
    const Value *length = style->with_length;
    Strs parts = {0};
    if (frequency)
        PUSH(vm->heap, parts, layout_printf(vm, "Freq: %s", frequency));
    if (style->with_name && !py_is_none(col_label(vm, col)))
        PUSH(vm->heap, parts, layout_printf(vm, "Name: %s", display_value(vm, col.label, false).bytes));
    if (length == vm->true_value || (excerpt->truncated && length && py_is_str(length)))
        PUSH(vm->heap, parts, layout_printf(vm, "Length: %lld", (long long)excerpt->length));
    if (style->with_dtype)
        PUSH(vm->heap, parts, layout_printf(vm, "dtype: %s", dtype_name(vm, col.dtype)));
    Text footer = {vm->heap};
    layout_join(&footer, parts, ", ");
    if (col.dtype.kind == DT_CATEGORY) {
        text_add(&footer, parts.count ? "\n" : "");
        display_categories_footer(vm, &footer, col);
    }
    return text_str(&footer);
}

static bool add_series(Vm *vm, Text *out, const Frame *series, const SeriesStyle *style) {
    size_t rows = style->min_rows && style->min_rows < style->max_rows ? style->min_rows : style->max_rows;
    Excerpt excerpt;
    if (!excerpt_fetch(vm, series, true, (Extent){style->max_rows, rows > 1 ? rows / 2 : 1, rows / 2},
                       &excerpt))
        return false;
    Str footer = series_footer(vm, series, style, &excerpt);
    if (excerpt.length == 0) {
        text_printf(out, "Series([], %s)", footer.bytes);
        return !py_failed(vm);
    }
    Grid levels = display_labels(vm, excerpt.index, true, option_int(vm, "display.multi_sparse"));
    Strs labels = levels.count > 1 ? layout_adjoin(vm, levels, 2) : levels.items[0];
    Strs cells = display_cells(vm, excerpt.columns.items[0], &style->cells);
    layout_fix_width(vm, cells, JUSTIFY_RIGHT, 0, (size_t)option_int(vm, "display.max_colwidth"));
    if (excerpt.truncated) {
        size_t width = layout_width(cells);
        layout_insert(vm, &cells, excerpt.gap,
                      layout_pad(vm, width > 3 ? STR("...") : STR(".."), width, JUSTIFY_CENTER));
        layout_insert(vm, &labels, excerpt.gap + 1, STR(""));
    }
    if (style->with_header && levels_have_names(excerpt.index))
        text_printf(out, "%.*s\n", STR_ARGS(labels.items[0]));
    Strs columns[] = {{labels.items + 1, labels.count - 1}, cells};
    layout_join(out, layout_adjoin(vm, style->with_index ? (Grid){columns, 2} : (Grid){columns + 1, 1}, 3),
                "\n");
    text_printf(out, "%s%s", footer.length ? "\n" : "", footer.bytes);
    return !py_failed(vm);
}

static bool series_print(Vm *vm, const Frame *series, Text *out) {
    SeriesStyle style = {display_style(vm),
                         .with_header = true,
                         .with_index = true,
                         .with_name = true,
                         .with_dtype = true,
                         .with_length = option_get(vm, "display.show_dimensions"),
                         .max_rows = (size_t)option_int(vm, "display.max_rows"),
                         .min_rows = (size_t)option_int(vm, "display.min_rows")};
    if (option_get(vm, "display.max_rows") && style.max_rows == 0)
        return refuse(vm->context, "printing with display.max_rows set to 0");
    return add_series(vm, out, series, &style);
}

static Value *to_string(Vm *vm, const Call *call) {
    SeriesStyle style = {display_style(vm),
                         .with_header = arg_bool(call, "header"),
                         .with_index = arg_bool(call, "index"),
                         .with_name = arg_bool(call, "name"),
                         .with_dtype = arg_bool(call, "dtype"),
                         .with_length = arg(call, "length"),
                         .max_rows = limit_argument(call, "max_rows"),
                         .min_rows = limit_argument(call, "min_rows")};
    style.cells.missing = arg_str(call, "na_rep");
    style.cells.leading_space = style.with_index;
    if (arg(call, "float_format"))
        style.cells.float_format = arg(call, "float_format");
    Text text = {vm->heap};
    return add_series(vm, &text, self_frame(call), &style)
               ? output_all(vm, call, arg(call, "buf"), text_str(&text))
               : NULL;
}

const Method series_print_methods[] = {
    {"to_string",
     "buf = None, na_rep: str = 'NaN', float_format = None, header: bool = True, index: bool = True, "
     "length = False, dtype: bool = False, name: bool = False, max_rows: int = None, min_rows: int = None",
     to_string, ON_SERIES},
    {0},
};

static bool is_extension_array(const Frame *array) {
    Dtype dtype = array->columns.items[0].dtype;
    if (dtype.masked || dtype.kind == DT_CATEGORY || dtype.kind == DT_PERIOD)
        return true;
    return array->is_extension &&
           ((dtype.kind == DT_STR && !dtype.tags) || dtype.kind == DT_DATETIME || dtype.kind == DT_TIMEDELTA);
}

static bool frame_print(Vm *vm, Value *self, bool as_repr, Text *out) {
    const Frame *frame = as_frame(self);
    if (is_dataframe(self))
        return table_print(vm, frame, out);
    if (is_series(self))
        return series_print(vm, frame, out);
    if (self->cls == &index_class)
        return index_print(vm, frame, out);
    if (self->cls == &array_class && is_extension_array(frame))
        return extension_array_print(vm, frame, out);
    return array_print(vm, frame, as_repr, out);
}

bool frame_repr(Vm *vm, Value *self, Text *out) {
    return frame_print(vm, self, true, out);
}

bool frame_str(Vm *vm, Value *self, Text *out) {
    return frame_print(vm, self, false, out);
}
