// What the cells of a CSV file become: missing values, dtypes, converters and dates.
#include "compiler/base/number.h"
#include "compiler/pandas/compute/dtypes.h"
#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/files/csv.h"

#include <math.h>

static const char *const default_missing_words[] = {
    "",     "#N/A", "#N/A N/A", "#NA",  "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN",
    "<NA>", "N/A",  "NA",       "NULL", "NaN",     "None",     "n/a",  "nan",  "null",
};

// A dict's entry for the column's label or else its position; any other option is for all columns.
static Value *option_for(Vm *vm, Value *option, const Selected *column) {
    if (!option || !py_is_dict(option))
        return option;
    Value *found = dict_get(vm, option, column->label);
    found = found ? found : dict_get(vm, option, py_int(vm, (int64_t)column->position));
    Value *factory = found ? NULL : py_find_attribute(vm, option, STR("default_factory"));
    return factory && !py_is_none(factory) ? py_call(vm, factory, NO_VALUES) : found;
}

// A whole number is missing whether or not it is spelt with ".0".
static void add_missing_word(Vm *vm, Strs *words, Value *value) {
    Text text = {vm->heap};
    double number = 0;
    py_add_str(vm, &text, value);
    PUSH(vm->heap, *words, text_str(&text));
    if (number_parse_float(text_str(&text), &number) && isfinite(number) && number == trunc(number)) {
        PUSH(vm->heap, *words, str_of(arena_printf(vm->heap, "%.0f", number)));
        PUSH(vm->heap, *words, str_of(arena_printf(vm->heap, "%.1f", number)));
    }
}

static Strs missing_words(Vm *vm, const Call *call, const Selected *column) {
    Strs words = {0};
    if (column->converter || !arg_bool(call, "na_filter"))
        return words;
    for (size_t i = 0; arg_bool(call, "keep_default_na") && i < COUNT_OF(default_missing_words); i++)
        PUSH(vm->heap, words, str_of(default_missing_words[i]));
    Value *given = option_for(vm, arg(call, "na_values"), column);
    Values values = {0};
    if (given && value_is_scalar(given))
        add_missing_word(vm, &words, given);
    else if (given)
        py_to_values(vm, given, &values);
    for (size_t i = 0; i < values.count; i++)
        add_missing_word(vm, &words, values.items[i]);
    return words;
}

static bool mark_dates(Vm *vm, Value *wanted, CsvTable *table) {
    Values items = {0};
    if (!wanted || py_is_bool(wanted)) {
        for (size_t i = 0; wanted && i < table->index.count; i++)
            table->columns.items[table->index.items[i]].is_date = int_of(wanted);
        return true;
    }
    if (!py_is_list(wanted) && !py_is_dict(wanted))
        return fail(vm->context, "TypeError",
                    "Only booleans and lists are accepted for the 'parse_dates' parameter");
    py_to_values(vm, wanted, &items);
    for (size_t i = 0; i < items.count; i++) {
        Value *item = items.items[i];
        if (py_is_dict(wanted) || py_is_list(item))
            return refuse(vm->context, "joining columns with parse_dates") ||
                   context_hint(vm->context, "add the columns as text, and pass the sum to pd.to_datetime");
        size_t at = py_is_int(item) ? (size_t)int_of(item) : 0;
        while (!py_is_int(item) && at < table->columns.count &&
               !labels_equal(vm, table->columns.items[at].label, item))
            at++;
        if (at >= table->columns.count && py_is_int(item))
            return fail(vm->context, "IndexError", "list index out of range");
        if (at >= table->columns.count)
            return fail(vm->context, "ValueError", "Missing column provided to 'parse_dates': %s",
                        py_show(vm, item));
        table->columns.items[at].is_date = true;
    }
    return true;
}

static CsvReading reading_of(const Selected *column) {
    if (column->converter || (column->is_date && !column->has_dtype))
        return CSV_TEXT;
    if (!column->has_dtype)
        return CSV_INFERRED;
    Dtype dtype = column->dtype;
    if (dtype.kind == DT_CATEGORY && dtype.categories && categories_are_given(dtype.categories))
        dtype = dtype.categories->dtype;
    if (dtype.kind == DT_FLOAT)
        return CSV_FLOAT;
    return dtype_is_numeric(dtype) ? CSV_EXACT : CSV_TEXT;
}

bool csv_describe(Vm *vm, const Call *call, CsvTable *table, CsvColumns *columns) {
    table->day_first = arg_bool(call, "dayfirst");
    table->date_format = arg(call, "date_format");
    if (!mark_dates(vm, arg(call, "parse_dates"), table))
        return false;
    for (size_t i = 0; i < table->columns.count; i++) {
        Selected *column = &table->columns.items[i];
        Value *dtype = option_for(vm, arg(call, "dtype"), column);
        Text name = {vm->heap};
        column->converter = option_for(vm, arg(call, "converters"), column);
        column->has_dtype = dtype && !column->converter;
        if ((column->has_dtype && !dtype_parse(vm, dtype, &column->dtype)) ||
            !py_add_str(vm, &name, column->label))
            return false;
        PUSH(vm->heap, *columns,
             {text_str(&name), column->position, reading_of(column), missing_words(vm, call, column)});
    }
    return !py_failed(vm);
}

static Col with_dtype(Vm *vm, const Frame *frame, Col col, const Selected *column) {
    Ir *ir = vm->ir;
    Dtype dtype = column->dtype;
    bool is_exact = dtype.kind == DT_INT || dtype.kind == DT_BOOL;
    if (is_exact && !dtype.masked && col.expr->nullable && col.dtype.kind != DT_STR &&
        col.dtype.kind != DT_FLOAT) {
        fail(vm->context, "ValueError", "%s column has NA values in column %zu",
             dtype.kind == DT_INT ? "Integer" : "Bool", column->position);
        context_hint(vm->context, "the dtype \"%s\" can hold missing values",
                     dtype.kind == DT_INT ? "Int64" : "boolean");
    } else if (is_exact && col.dtype.kind != DT_BOOL &&
               (dtype.kind == DT_BOOL || col.dtype.kind == DT_FLOAT)) {
        const Expr *fits = ir_bool(ir, false);
        if (col.dtype.kind != DT_STR && dtype.kind == DT_BOOL)
            fits = IR(ir, OR, IR(ir, EQUAL, col.expr, ir_int(ir, 0)), IR(ir, EQUAL, col.expr, ir_int(ir, 1)));
        else if (col.dtype.kind != DT_STR)
            fits = IR(ir, EQUAL, col.expr, IR(ir, FLOOR, col.expr));
        const char *message =
            arena_printf(vm->heap, "cannot safely convert passed user dtype of %s for {} in column %zu",
                         dtype_name(vm, dtype), column->position);
        col.expr = frame_check(vm, frame, col.expr, ir_only_if(ir, IR(ir, NOT, fits), col.expr),
                               (Complaint){"ValueError", message});
    }
    return col_cast(vm, frame, col, dtype);
}

// As in pandas, a column stays text if any of it is not a date of the first one's format.
static Col as_dates(Vm *vm, const CsvTable *table, const Frame *frame, Col col, const Selected *column,
                    const Rel *scan) {
    Ir *ir = vm->ir;
    Value *format = option_for(vm, table->date_format, column);
    Col dates = col_to_dates(vm, frame, col, KEYWORD("format", format ? format : vm->none), table->day_first);
    if (!dates.expr)
        return col;
    const Expr *is_lost = dates_are_lost(vm, col, dates);
    const Expr *number = IR(ir, ADD, ir_position(ir, scan), ir_int(ir, 1));
    int64_t first = 0;
    if (!ask_int(vm, REDUCE(vm, frame, MIN, ir_only_if(ir, is_lost, number)), &first) || first == 0)
        return dates;
    py_warn(vm,
            "%s, line %lld: %s is not a date spelt like the first, so the column is left as text; pass "
            "dayfirst=True, a date_format, or date_format=\"mixed\"",
            table->name, (long long)vm->backend->files->csv_line(scan->source->file, first - 1),
            py_show(vm, col.label));
    return col;
}

static Col finish_column(Vm *vm, const CsvTable *table, const Frame *frame, size_t number, const Rel *scan) {
    const Selected *column = &table->columns.items[number];
    Col col = col_labelled(frame->columns.items[number], column->label);
    if (scan->source->past_row == 0 && !column->has_dtype)
        return (Col){col.label, ir_missing(vm->ir, TYPE_NULL), {DT_RAW}};
    if (column->converter) {
        const Frame *mapped =
            frame_call(vm, frame_series(vm, frame, col), "map", VALUES(column->converter), NO_KEYWORDS);
        col = mapped ? frame_align(vm, frame, (Value *)&mapped->base) : col;
    } else if (column->has_dtype) {
        col = with_dtype(vm, frame, col, column);
    } else if (col.dtype.kind == DT_BOOL && col.expr->nullable) {
        col = col_may_gain_missing(vm, frame->rows, col);
    }
    return column->is_date ? as_dates(vm, table, frame, col, column, scan) : col;
}

static void move_to_index(Vm *vm, const CsvTable *table, Frame *frame) {
    Cols all = frame->columns;
    bool *is_level = NEW_ARRAY(vm->heap, bool, all.count);
    frame->index = (Cols){0};
    for (size_t i = 0; i < table->index.count; i++) {
        Col level = all.items[table->index.items[i]];
        const char *unnamed =
            arena_printf(vm->heap, "Unnamed: %zu", table->columns.items[table->index.items[i]].position);
        if (py_is_str(level.label) && str_is(text_of(level.label), unnamed))
            level.label = NULL;
        PUSH(vm->heap, frame->index, level);
        is_level[table->index.items[i]] = true;
    }
    frame->columns = (Cols){0};
    for (size_t i = 0; i < all.count; i++) {
        if (!is_level[i])
            PUSH(vm->heap, frame->columns, all.items[i]);
    }
}

Frame *csv_frame(Vm *vm, const CsvTable *table, const Source *source, bool is_part) {
    Ir *ir = vm->ir;
    Frame *frame = frame_scan(vm, source);
    const Rel *scan = frame->rows;
    if (is_part) {
        const Expr *position = ir_position(ir, scan);
        frame->index.items[0] = col_of(position);
        frame = frame_filter(vm, frame,
                             IR(ir, AND, IR(ir, LESS_EQUAL, ir_int(ir, source->first_row), position),
                                IR(ir, LESS, position, ir_int(ir, source->past_row))));
    }
    for (size_t i = 0; !py_failed(vm) && i < table->columns.count; i++)
        frame->columns.items[i] =
            col_labelled(finish_column(vm, table, frame, i, scan), table->columns.items[i].label);
    if (py_failed(vm))
        return NULL;
    for (size_t i = 0; table->header_levels > 1 && i < table->header_levels; i++)
        PUSH(vm->heap, frame->column_levels, vm->none);
    if (table->index.count)
        move_to_index(vm, table, frame);
    return frame;
}
