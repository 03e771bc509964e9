// Runs a function over a frame's rows, by tracing it or else row by row, and makes columns of its results.
#include "compiler/pandas/apply/apply.h"
#include "compiler/pandas/apply/row.h"
#include "compiler/pandas/apply/traced.h"

// The results of each path or of each row. One that has not spread is in the only column.
typedef struct Results {
    bool have_spread;
    size_t count;
    size_t plain_count; // of those that did not spread and are not missing
    bool labels_differ; // in their places; otherwise the results differ at most in how many they have
    bool are_ragged;
    Values labels;
    VECTOR(Values) columns; // NULL where a result lacks the label
} Results;

Value *application_call(Vm *vm, const Application *application, Value *first) {
    Arguments arguments = {VALUES(first), application->more.keywords};
    for (size_t i = 0; i < application->more.positional.count; i++)
        PUSH(vm->heap, arguments.positional, application->more.positional.items[i]);
    return py_call_with(vm, application->function, &arguments);
}

// A collection that is to spread, as a row.
static Value *expanded(Vm *vm, Spread spread, Value *result) {
    Values labels = {0};
    Values cells = {0};
    if (!result || spread != SPREAD_COLLECTIONS || is_series(result) || row_parts(result, &labels, &cells))
        return result;
    if (as_scalar(result) && type_is_list(as_scalar(result)->col.expr->type))
        return py_refuse(vm, "expanding lists whose lengths differ from row to row");
    return value_is_scalar(result) ? result : row_of_collection(vm, result, NULL, vm->none);
}

static Value *call_on_cells(Vm *vm, const Application *application, Values cells) {
    if (application->call)
        return expanded(vm, application->spread, application->call(vm, application, cells));
    Value *value = application->skips_missing ? traced_narrow(vm, cells.items[0]) : cells.items[0];
    if (!value || (application->skips_missing && value_is_missing(value)))
        return value;
    return application_call(vm, application, value);
}

static bool series_parts(Vm *vm, const Frame *series, Values *labels, Values *cells) {
    Cols cols = {0};
    if (!frame_labelled_cells(vm, series, &cols))
        return false;
    for (size_t i = 0; i < cols.count; i++) {
        PUSH(vm->heap, *labels, cols.items[i].label);
        PUSH(vm->heap, *cells, scalar_native(vm, cols.items[i]));
    }
    return !py_failed(vm);
}

// False, perhaps with no error, if the result stays one value.
static bool take_apart(Vm *vm, Spread spread, Value *result, Values *labels, Values *cells) {
    if (spread == SPREAD_NOTHING)
        return false;
    return is_series(result) ? series_parts(vm, as_frame(result), labels, cells)
                             : row_parts(result, labels, cells);
}

// The column for the label at `place` of a result, which is made if there is none.
static Values *column_for(Vm *vm, Results *results, Value *label, size_t place) {
    for (size_t i = 0; i < results->labels.count; i++) {
        size_t at = (place + i) % results->labels.count;
        if (results->columns.items[at].count <= results->count &&
            labels_equal(vm, results->labels.items[at], label)) {
            results->labels_differ |= at != place;
            return &results->columns.items[at];
        }
    }
    results->labels_differ |= place != results->labels.count;
    PUSH(vm->heap, results->labels, label);
    PUSH(vm->heap, results->columns, (Values){0});
    return &results->columns.items[results->columns.count - 1];
}

static void pad(Vm *vm, Values *column, size_t count) {
    while (column->count < count)
        PUSH(vm->heap, *column, NULL);
}

static bool add_result(Vm *vm, Results *results, Spread spread, Value *result) {
    Values labels = {0};
    Values cells = {0};
    size_t width = results->labels.count;
    bool spreads = take_apart(vm, spread, result, &labels, &cells);
    if (!spreads && result->cls == &row_class)
        result = py_resolve(vm, result);
    if (!result)
        return false;
    if (!spreads && as_frame(result))
        return refuse(vm->context, "a function that returns a %s for each value", py_type_name(result));
    if (!spreads && !value_is_missing(result)) {
        results->plain_count++;
        labels = (Values){(Value **)arena_copy(vm->heap, (void *)&vm->none, sizeof(Value *)), 1};
        cells = (Values){&result, 1};
    }
    for (size_t i = 0; i < labels.count; i++) {
        Values *column = column_for(vm, results, labels.items[i], i);
        pad(vm, column, results->count);
        PUSH(vm->heap, *column, cells.items[i]);
    }
    results->are_ragged |=
        spreads && results->have_spread && (labels.count != width || results->labels.count != width);
    results->have_spread |= spreads;
    results->count++;
    if (results->have_spread && results->plain_count)
        return refuse(vm->context, "a function that returns several values for some rows and one for others");
    return !py_failed(vm);
}

// A column of nothing but missing values takes its dtype from the first of them.
static void finish_results(Vm *vm, Results *results, Value *first) {
    if (!results->have_spread && results->columns.count == 0) {
        Values *column = column_for(vm, results, vm->none, 0);
        if (first)
            PUSH(vm->heap, *column, first);
    }
    for (size_t i = 0; i < results->columns.count; i++)
        pad(vm, &results->columns.items[i], results->count);
}

static Values with_gaps_filled(Vm *vm, Values column) {
    for (size_t i = 0; i < column.count; i++)
        column.items[i] = column.items[i] ? column.items[i] : vm->none;
    return column;
}

// Rows whose labels differ are aligned, which sorts the labels.
static Frame *result_frame(Vm *vm, const Application *application, const Results *results, Cols cols) {
    if (!results->have_spread)
        return frame_series(vm, application->frame, col_labelled(cols.items[0], NULL));
    Frame *table = frame_with(vm, application->frame, &frame_class, cols);
    bool are_own_labels = application->call && cols.count == application->frame->columns.count;
    for (size_t i = 0; i < cols.count; i++) {
        table->columns.items[i].label = results->labels.items[i];
        are_own_labels = are_own_labels && labels_equal(vm, results->labels.items[i],
                                                        application->frame->columns.items[i].label);
    }
    table->column_levels = are_own_labels ? application->frame->column_levels : NO_VALUES;
    if (!(results->labels_differ || results->are_ragged) || !application->call)
        return table;
    Values labels = frame_labels(vm, table);
    if (!py_sort(vm, labels, NULL, false))
        return py_catch(vm, "TypeError") ? table : NULL;
    return frame_columns(vm, frame_copy(vm, table), labels, &table->columns) ? table : NULL;
}

// pandas infers a dtype from the results that there are, so a type that no row returns must not count.
// Whether any integer is among floats makes no difference.
static bool drop_unmet_types(Vm *vm, const Frame *frame, TracePaths paths, Cols results) {
    unsigned kinds = 0;
    for (size_t i = 0; i < results.count; i++)
        kinds |= results.items[i].expr->type == TYPE_NULL ? 0 : 1U << results.items[i].dtype.kind;
    for (DtypeKind kind = DT_OBJECT; kind > DT_RAW && __builtin_popcount(kinds) > 1; kind--) {
        if (!(kinds & 1U << kind) || (kind == DT_INT && kinds == (1U << DT_INT | 1U << DT_FLOAT)))
            continue;
        Exprs is_of_kind = {0};
        for (size_t i = 0; i < results.count; i++)
            PUSH(vm->heap, is_of_kind,
                 paths.items[i].check ? NULL : ir_bool(vm->ir, results.items[i].dtype.kind == kind));
        bool occurs = false;
        if (!trace_ask_any(vm, frame, trace_choose(vm, paths, is_of_kind), &occurs))
            return false;
        for (size_t i = 0; i < results.count && !occurs; i++) {
            if (results.items[i].dtype.kind == kind)
                results.items[i] = col_of(ir_missing(vm->ir, TYPE_NULL));
        }
        kinds &= occurs ? ~0U : ~(1U << kind);
    }
    return true;
}

static Col merge_column(Vm *vm, const Frame *frame, TracePaths paths, Values values) {
    Cols results = {0};
    Exprs is_missing = {0};
    bool has_nan = false;
    for (size_t i = 0; i < values.count; i++) {
        Col col = col_of_value(vm, values.items[i]);
        if (col.dtype.masked) {
            col.dtype.masked = false;
            col = col_may_gain_missing(vm, frame->rows, col);
        }
        has_nan |= py_is_float(values.items[i]);
        PUSH(vm->heap, results, col);
        PUSH(vm->heap, is_missing, paths.items[i].check ? NULL : ir_bool(vm->ir, expr_is_missing(col.expr)));
    }
    if (py_failed(vm) || !drop_unmet_types(vm, frame, paths, results))
        return col_failed(vm);
    Col merged = trace_merge(vm, paths, results);
    if (merged.expr->type == TYPE_NULL && has_nan)
        return col_of(ir_cast(vm->ir, merged.expr, TYPE_FLOAT));
    if (!expr_is_valid_over(vm->ir, merged.expr, frame->rows))
        refuse(vm->context, "a function whose result comes from another frame's rows");
    const Expr *gives_missing = trace_choose(vm, paths, is_missing);
    return gives_missing ? col_float_if(vm, merged, frame->rows, gives_missing) : merged;
}

static Value *call_on_columns(Vm *vm, const void *user) {
    const Application *application = user;
    Values cells = {0};
    for (size_t i = 0; i < application->inputs.count; i++) {
        Col input = traced_input(vm, application->inputs.items[i]);
        PUSH(vm->heap, cells, (i < application->numpy_inputs ? scalar_new : scalar_native)(vm, input));
    }
    return py_failed(vm) ? NULL : call_on_cells(vm, application, cells);
}

static Frame *run_row_by_row(Vm *vm, const Application *application, const char *reason);

// Calls the function on the first row that takes a path whose exception the trace left to its caller. That
// raises just what pandas would, with the row's value in the message.
static bool raise_first_exception(Vm *vm, const Application *application, TracePaths paths) {
    Exprs raises = {0};
    for (size_t i = 0; i < paths.count; i++)
        PUSH(vm->heap, raises,
             ir_bool(vm->ir, paths.items[i].check && paths.items[i].check->kind != EXPR_CHECKED));
    const Expr *condition = trace_choose(vm, paths, raises);
    if (application->frame->grouping || expr_is_bool(condition, false))
        return true;
    Application first = *application;
    int64_t count = 0;
    first.frame = frame_limit(vm, frame_filter(vm, application->frame, condition), 0, 1);
    if (!frame_length(vm, first.frame, &count) || count == 0)
        return !py_failed(vm);
    return run_row_by_row(vm, &first, NULL) &&
           refuse(vm->context, "a function that acts on one value as on no other");
}

static bool some_row_has(Vm *vm, const Frame *frame, TracePaths paths, Values column) {
    Exprs has_label = {0};
    bool occurs = false;
    for (size_t i = 0; i < column.count; i++)
        PUSH(vm->heap, has_label, ir_bool(vm->ir, column.items[i] != NULL));
    return trace_ask_any(vm, frame, trace_choose(vm, paths, has_label), &occurs) && occurs;
}

static Frame *run_traced(Vm *vm, const Application *application) {
    const Frame *frame = application->frame;
    TracePaths paths;
    Results results = {0};
    if (!trace_run(vm, (Tracing){frame, call_on_columns, application, .by_row = true}, &paths) ||
        !raise_first_exception(vm, application, paths))
        return NULL;
    for (size_t i = 0; i < paths.count; i++) {
        if (!add_result(vm, &results, application->spread, paths.items[i].result))
            return NULL;
    }
    if (results.have_spread && results.labels_differ)
        return as_frame(py_refuse(vm, "a function whose results have different labels in different rows"));
    finish_results(vm, &results, paths.items[0].result);
    Cols cols = {0};
    for (size_t i = 0; i < results.columns.count; i++) {
        if (results.are_ragged && !some_row_has(vm, frame, paths, results.columns.items[i]))
            break;
        PUSH(vm->heap, cols, merge_column(vm, frame, paths, with_gaps_filled(vm, results.columns.items[i])));
    }
    return py_failed(vm) ? NULL : result_frame(vm, application, &results, cols);
}

static Value *fetched_cell(Vm *vm, const Application *application, const Table *table, Dtype dtype,
                           size_t input, size_t row) {
    Datum datum = column_get(vm->heap, &table->columns[input], row);
    if (datum.missing && (dtype.kind == DT_DATE || dtype.kind == DT_RAW))
        return vm->none;
    if (input < application->numpy_inputs)
        return scalar_new(vm, (Col){NULL, ir_constant(vm->ir, datum), dtype});
    return value_of_datum(vm, datum, dtype);
}

// A literal column of `count` rows, moved onto the frame's by position.
static Col onto_frame(Vm *vm, const Frame *frame, Col literal, size_t count) {
    const Rel *rows = ir_rows(vm->ir, (int64_t)count);
    const Expr *position = frame_position(vm, frame);
    if (!literal.expr->varies || (frame->rows == rows && position == ir_position(vm->ir, rows)))
        return literal;
    return col_with(literal,
                    ir_lookup(vm->ir, rows, EXPRS(ir_position(vm->ir, rows)), literal.expr, EXPRS(position)));
}

// `reason` is NULL unless this is a fallback.
static Frame *run_row_by_row(Vm *vm, const Application *application, const char *reason) {
    Cols inputs = {0};
    for (size_t i = 0; i < application->inputs.count; i++)
        PUSH(vm->heap, inputs, col_plain(application->inputs.items[i]));
    Table table;
    if (!frame_fetch(vm, application->frame, inputs, reason ? FETCH_FALLBACK : FETCH_ANSWER, reason, &table))
        return NULL;
    Results *results = NEW(vm->heap, Results);
    Value **first = NEW(vm->heap, Value *);
    Span at = vm->context->at;
    size_t mark = vm_mark(vm);
    for (size_t row = 0; row < table.length; row++, vm_release(vm, mark)) {
        Values cells = {0};
        for (size_t i = 0; i < inputs.count; i++)
            PUSH(vm->heap, cells, fetched_cell(vm, application, &table, inputs.items[i].dtype, i, row));
        Value *result = context_may_continue(vm->context) && !py_failed(vm)
                            ? call_on_cells(vm, application, cells)
                            : NULL;
        if (as_scalar(result) && !py_varies(result) && reason)
            result = py_resolve(vm, result);
        vm->context->at = at;
        if (!result || !add_result(vm, results, application->spread, result))
            return NULL;
        *first = *first ? *first : result;
    }
    finish_results(vm, results, *first);
    Cols cols = {0};
    for (size_t i = 0; i < results->columns.count; i++)
        PUSH(vm->heap, cols,
             onto_frame(vm, application->frame,
                        col_of_values(vm, with_gaps_filled(vm, results->columns.items[i])), table.length));
    return py_failed(vm) ? NULL : result_frame(vm, application, results, cols);
}

Frame *application_run(Vm *vm, const Application *application) {
    const Frame *frame = application->frame;
    if (py_failed(vm))
        return NULL;
    if (frame->rows->kind == REL_ROWS && frame->rows->count && !frame->grouping)
        return run_row_by_row(vm, application, NULL);
    if (trace_is_by_row(vm))
        return as_frame(
            py_refuse(vm, "applying a function to a frame inside one that is applied to each row"));
    Frame *traced = run_traced(vm, application);
    const Error *error = &vm->context->error;
    if (traced || error->status != STATUS_UNSUPPORTED || frame->grouping)
        return traced;
    const char *reason = arena_printf(vm->heap, "the function cannot become an expression (%s: %s)",
                                      span_line_name(vm->heap, error->span), error->message);
    context_clear_error(vm->context);
    return run_row_by_row(vm, application, reason);
}
