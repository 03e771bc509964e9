// NumPy's arrays as text.
#include "compiler/pandas/io/display.h"
#include "compiler/pandas/io/options.h"
#include "compiler/pandas/time/time.h"
#include "compiler/python/modules/datetime.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// The parts of a float's text, which line up from one item to the next.
typedef struct Digits {
    Str whole;
    Str fraction;
    int exponent;
} Digits;

// The fewest digits that identify the value, rounded to at most `precision` after the point.
static Digits float_digits(Vm *vm, double value, bool is_float32, bool scientific, int precision) {
    const char *format = scientific ? "%#.*e" : "%#.*f";
    Str text = layout_printf(vm, format, 0, value);
    for (int digits = 1; digits <= precision; digits++) {
        if (is_float32 ? strtof(text.bytes, NULL) == (float)value : strtod(text.bytes, NULL) == value)
            break;
        text = layout_printf(vm, format, digits, value);
    }
    size_t point = strcspn(text.bytes, ".");
    size_t end = strcspn(text.bytes, "e");
    return (Digits){str_slice(text, 0, point), layout_trim_end(str_slice(text, point + 1, end), "0"),
                    scientific ? (int)strtol(text.bytes + end + 1, NULL, 10) : 0};
}

static bool needs_exponents(Vm *vm, Values values, bool is_float32) {
    double least = INFINITY;
    double most = 0;
    for (size_t i = 0; i < values.count; i++) {
        double size = fabs(float_of(values.items[i]));
        if (isfinite(size) && size != 0) {
            least = fmin(least, size);
            most = fmax(most, size);
        }
    }
    return most >= (is_float32 ? 1e6 : 1e8) ||
           (!option_int(vm, "numpy.suppress") && (least < 1e-4 || most / least > 1000));
}

static Strs float_items(Vm *vm, Values values, bool is_float32) {
    bool scientific = needs_exponents(vm, values, is_float32);
    int precision = (int)option_int(vm, "numpy.precision");
    Digits *digits = NEW_ARRAY(vm->heap, Digits, values.count);
    size_t places = 0;
    int exponent_width = 3;
    for (size_t i = 0; i < values.count; i++) {
        if (isfinite(float_of(values.items[i])))
            digits[i] = float_digits(vm, float_of(values.items[i]), is_float32, scientific, precision);
        places = digits[i].fraction.length > places ? digits[i].fraction.length : places;
        exponent_width = abs(digits[i].exponent) > 99 ? 4 : exponent_width;
    }
    Strs items = {0};
    for (size_t i = 0; i < values.count; i++) {
        Text item = {vm->heap};
        if (digits[i].whole.length) {
            text_printf(&item, "%.*s.%.*s", STR_ARGS(digits[i].whole), STR_ARGS(digits[i].fraction));
            text_repeat(&item, scientific ? '0' : ' ', places - digits[i].fraction.length);
            if (scientific)
                text_printf(&item, "e%+0*d", exponent_width, digits[i].exponent);
        } else {
            py_add_str(vm, &item, values.items[i]);
        }
        PUSH(vm->heap, items, text_str(&item));
    }
    return items;
}

static Str datetime_item(Vm *vm, const Value *value, Dtype dtype) {
    if (value_is_missing(value))
        return STR("'NaT'");
    Str unit = str_of(dtype.unit ? dtype.unit : "us");
    Civil civil = calendar_civil(((const Moment *)value)->micros);
    if (time_unit_is_calendar(dtype.unit))
        return layout_printf(vm, "'%.*s'",
                             str_is(unit, "D")   ? 10
                             : str_is(unit, "M") ? 7
                                                 : 4,
                             layout_printf(vm, "%04d-%02d-%02d", civil.year, civil.month, civil.day).bytes);
    Str fraction = layout_printf(vm, ".%06d000", civil.microsecond);
    fraction.length = str_is(unit, "s") ? 0 : str_is(unit, "ms") ? 4 : str_is(unit, "us") ? 7 : 10;
    return layout_printf(vm, "'%04d-%02d-%02dT%02d:%02d:%02d%.*s'", civil.year, civil.month, civil.day,
                         civil.hour, civil.minute, civil.second, STR_ARGS(fraction));
}

static Str plain_item(Vm *vm, Value *value, Dtype dtype) {
    if (dtype.kind == DT_DATETIME)
        return datetime_item(vm, value, dtype);
    return layout_printf(vm, py_is_list(value) ? "list(%s)" : "%s", py_show(vm, value));
}

static Strs array_items(Vm *vm, Values values, Dtype dtype) {
    Strs items = {0};
    if (dtype.kind == DT_FLOAT)
        items = float_items(vm, values, dtype.bits == 32);
    for (size_t i = 0; dtype.kind != DT_FLOAT && i < values.count; i++)
        PUSH(vm->heap, items, plain_item(vm, values.items[i], dtype));
    if (dtype_is_numeric(dtype) || dtype.kind == DT_DATETIME)
        layout_fix_width(vm, items, JUSTIFY_RIGHT, dtype.kind == DT_BOOL ? strlen("False") : 0, 0);
    return items;
}

// One row in brackets, whose items start at column `indent`. `gap` is where "..." goes, or SIZE_MAX.
static void add_row(Vm *vm, Text *out, Strs items, size_t gap, size_t indent, size_t width, bool as_repr) {
    items.capacity = 0;
    if (gap != SIZE_MAX)
        layout_insert(vm, &items, gap, STR("..."));
    size_t used = indent;
    text_add(out, "[");
    for (size_t i = 0; i < items.count; i++) {
        size_t length = utf8_length(items.items[i]);
        if (used > indent && used + length > width) {
            out->length = layout_trim_end(text_str(out), " ").length;
            text_printf(out, "\n%*s", (int)indent, "");
            used = indent;
        }
        const char *separator = i + 1 == items.count ? "" : as_repr ? ", " : " ";
        text_printf(out, "%.*s%s", STR_ARGS(items.items[i]), separator);
        used += length + strlen(separator);
    }
    text_add(out, "]");
}

// What is shown of an array: its items row by row, and where rows and columns are left out, or SIZE_MAX.
typedef struct Block {
    Strs items;
    size_t width;
    size_t row_gap;
    size_t column_gap;
    int64_t length;
    bool summarized;
    Dtype dtype;
} Block;

static bool fetch_block(Vm *vm, const Frame *array, Block *block) {
    size_t edge = (size_t)option_int(vm, "numpy.edgeitems");
    size_t width = array->columns.count;
    size_t threshold = (size_t)option_int(vm, "numpy.threshold");
    size_t most = threshold / (width ? width : 1);
    Excerpt excerpt;
    if (!excerpt_fetch(vm, array, false, (Extent){most > 2 * edge ? most : 2 * edge, edge, edge}, &excerpt))
        return false;
    bool summarized = (size_t)excerpt.length * width > threshold;
    bool is_narrowed = summarized && width > 2 * edge;
    *block = (Block){.width = is_narrowed ? 2 * edge : width,
                     .row_gap = excerpt.truncated ? edge : SIZE_MAX,
                     .column_gap = is_narrowed ? edge : SIZE_MAX,
                     .length = excerpt.length,
                     .summarized = summarized,
                     .dtype = width ? excerpt.columns.items[0].col.dtype : (Dtype){DT_FLOAT}};
    Values values = {0};
    for (size_t i = 0; i < width; i++) {
        const Shown *shown = &excerpt.columns.items[i];
        bool has_floats = shown->col.dtype.kind == DT_FLOAT || column_has_missing(shown->cells);
        if (block->dtype.kind == DT_INT && has_floats)
            block->dtype = (Dtype){DT_FLOAT};
        if (shown->col.dtype.masked || shown->col.dtype.zone || shown->col.dtype.kind == DT_TIMEDELTA)
            return refuse(vm->context, "printing a NumPy array of %s", dtype_name(vm, shown->col.dtype));
    }
    for (size_t row = 0; row < excerpt.count; row++) {
        for (size_t i = 0; i < width; i++) {
            if (!is_narrowed || i < edge || i + edge >= width)
                PUSH(vm->heap, values, shown_value(vm, excerpt.columns.items[i], row));
        }
    }
    block->items = array_items(vm, values, block->dtype);
    return !py_failed(vm);
}

static void add_matrix(Vm *vm, Text *out, const Block *block, size_t indent, size_t width, bool as_repr) {
    text_add(out, "[");
    for (size_t row = 0; row * block->width < block->items.count; row++) {
        const char *comma = as_repr ? "," : "";
        if (row > 0)
            text_printf(out, "%s\n%*s", comma, (int)indent, "");
        if (row == block->row_gap)
            text_printf(out, "...%s\n%*s", comma, (int)indent, "");
        Strs items = {block->items.items + row * block->width, block->width};
        add_row(vm, out, items, block->column_gap, indent + 1, width - 1, as_repr);
    }
    text_add(out, "]");
}

// The shape and the dtype, where the items do not imply them.
static void add_repr_suffix(Vm *vm, Text *out, const Frame *array, const Block *block) {
    Strs extras = {0};
    long long length = block->length;
    bool is_empty = block->items.count == 0;
    if (frame_is_table(array) && (block->summarized || is_empty))
        PUSH(vm->heap, extras, layout_printf(vm, "shape=(%lld, %zu)", length, array->columns.count));
    else if (block->summarized)
        PUSH(vm->heap, extras, layout_printf(vm, "shape=(%lld,)", length));
    if (block->dtype.kind == DT_DATETIME)
        PUSH(vm->heap, extras, layout_printf(vm, "dtype='%s'", dtype_name(vm, block->dtype)));
    else if (!dtype_is_numeric(block->dtype))
        PUSH(vm->heap, extras, STR("dtype=object"));
    else if (is_empty || block->dtype.bits || block->dtype.is_unsigned)
        PUSH(vm->heap, extras, layout_printf(vm, "dtype=%s", dtype_name(vm, block->dtype)));
    if (extras.count) {
        const char *line = strrchr(text_str(out).bytes, '\n');
        size_t used = utf8_length(str_of(line ? line + 1 : out->bytes)) + 1;
        size_t needed = 2 * extras.count;
        for (size_t i = 0; i < extras.count; i++)
            needed += extras.items[i].length;
        text_add(out, used + needed > (size_t)option_int(vm, "numpy.linewidth") ? ",\n      " : ", ");
        layout_join(out, extras, ", ");
    }
    text_add(out, ")");
}

bool array_print(Vm *vm, const Frame *array, bool as_repr, Text *out) {
    Block block;
    if (!fetch_block(vm, array, &block))
        return false;
    Text text = {vm->heap};
    text_add(&text, as_repr ? "array(" : "");
    size_t indent = text.length + 1;
    size_t width = (size_t)option_int(vm, "numpy.linewidth") - 1 - as_repr;
    if (frame_is_table(array))
        add_matrix(vm, &text, &block, indent, width, as_repr);
    else
        add_row(vm, &text, block.items, block.row_gap, indent, width, as_repr);
    if (as_repr)
        add_repr_suffix(vm, &text, array, &block);
    text_add_str(out, text_str(&text));
    return true;
}
