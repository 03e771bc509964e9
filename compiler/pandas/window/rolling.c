// rolling and expanding.
#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/group/group.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/select.h"
#include "compiler/pandas/time/time.h"
#include "compiler/pandas/window/window.h"

#include <math.h>

typedef struct Rolling {
    Accessor base;
    Bounds bounds;
    const Expr *key; // what a window of time is measured on; NULL for one of rows
    int64_t min_periods;
    Value *on; // the label of a column that is passed through; may be NULL
} Rolling;

const Expr *window_operand(Vm *vm, Col col) {
    Ir *ir = vm->ir;
    col = object_as_number(vm, col);
    if (!dtype_is_numeric(col.dtype) && col.expr->type != TYPE_NULL && col.expr->type != TYPE_BOOL)
        fail(vm->context, "pandas.errors.DataError", "Cannot aggregate non-numeric type: %s",
             dtype_name(vm, col.dtype));
    const Expr *value = ir_cast(ir, col.expr, TYPE_FLOAT);
    return col.expr->type == TYPE_FLOAT
               ? ir_only_if(ir, IR(ir, LESS, IR(ir, ABS, value), ir_float(ir, INFINITY)), value)
               : value;
}

static const Expr *over(Vm *vm, const Rolling *rolling, FoldKind kind, Exprs args) {
    Fold fold = {kind, args, .bounds = rolling->bounds};
    if (kind == FOLD_FIRST || kind == FOLD_LAST)
        fold.filter = ir_is_known(vm->ir, args.items[0]);
    if (rolling->key)
        PUSH(vm->heap, fold.order, (SortKey){rolling->key});
    return frame_window(vm, rolling->base.frame, fold);
}

// `value`, where the window has enough of `counted`.
static Col if_enough(Vm *vm, const Rolling *rolling, const Expr *counted, const Expr *value) {
    Ir *ir = vm->ir;
    const Expr *has_enough = IR(ir, GREATER_EQUAL, over(vm, rolling, FOLD_COUNT, EXPRS(counted)),
                                ir_int(ir, rolling->min_periods));
    return col_of(ir_cast(ir, rolling->min_periods ? ir_only_if(ir, has_enough, value) : value, TYPE_FLOAT));
}

// Engines leave a trace of rounding where all values are equal; pandas gives exactly 0.
static const Expr *variance(Vm *vm, const Rolling *rolling, const Expr *x, int64_t ddof) {
    Ir *ir = vm->ir;
    const Expr *count = over(vm, rolling, FOLD_COUNT, EXPRS(x));
    const Expr *is_flat =
        IR(ir, EQUAL, over(vm, rolling, FOLD_MIN, EXPRS(x)), over(vm, rolling, FOLD_MAX, EXPRS(x)));
    const Expr *spread = ir_if(ir, is_flat, ir_float(ir, 0), over(vm, rolling, FOLD_VARIANCE, EXPRS(x)));
    if (ddof != 1)
        spread = IR(ir, DIVIDE, IR(ir, MULTIPLY, spread, IR(ir, SUBTRACT, count, ir_int(ir, 1))),
                    IR(ir, SUBTRACT, count, ir_int(ir, ddof)));
    return ir_only_if(ir, IR(ir, GREATER, count, ir_int(ir, ddof)), spread);
}

static Col rolled(Vm *vm, const Frame *frame, Col col, const void *user) {
    Ir *ir = vm->ir;
    const Call *call = user;
    const Rolling *rolling = (const Rolling *)call->self;
    ReductionKind kind = (ReductionKind)call->method->variant;
    (void)frame;
    if (rolling->on && labels_equal(vm, col.label, rolling->on))
        return col;
    if (kind == REDUCE_COUNT)
        return if_enough(vm, rolling, ir_bool(ir, true), over(vm, rolling, FOLD_COUNT, EXPRS(col.expr)));
    const Expr *x = window_operand(vm, col);
    const Expr *value = NULL;
    if (kind == REDUCE_SUM)
        value = IR(ir, COALESCE, over(vm, rolling, FOLD_SUM, EXPRS(x)), ir_float(ir, 0));
    else if (kind == REDUCE_MEDIAN || kind == REDUCE_QUANTILE)
        value = over(vm, rolling, FOLD_QUANTILE,
                     EXPRS(x, ir_float(ir, kind == REDUCE_MEDIAN ? 0.5 : arg_float(call, "q"))));
    else if (kind == REDUCE_VARIANCE || kind == REDUCE_DEVIATION)
        value = variance(vm, rolling, x, arg_int(call, "ddof"));
    else if (kind == REDUCE_FIRST || kind == REDUCE_LAST)
        value = over(vm, rolling, kind == REDUCE_FIRST ? FOLD_FIRST : FOLD_LAST, EXPRS(x));
    else if (kind == REDUCE_STANDARD_ERROR)
        value = IR(ir, SQRT,
                   IR(ir, DIVIDE, variance(vm, rolling, x, arg_int(call, "ddof")),
                      over(vm, rolling, FOLD_COUNT, EXPRS(x))));
    else
        value = over(vm, rolling,
                     kind == REDUCE_MEAN  ? FOLD_MEAN
                     : kind == REDUCE_MIN ? FOLD_MIN
                                          : FOLD_MAX,
                     EXPRS(x));
    return if_enough(vm, rolling, x, kind == REDUCE_DEVIATION ? IR(ir, SQRT, value) : value);
}

static Value *reduce(Vm *vm, const Call *call) {
    const Rolling *rolling = (const Rolling *)call->self;
    Frame *frame = frame_with(vm, self_frame(call), self_frame(call)->base.cls, (Cols){0});
    Cols cols = self_frame(call)->columns;
    for (size_t i = 0; i < cols.count; i++) {
        bool is_on = rolling->on && labels_equal(vm, cols.items[i].label, rolling->on);
        if (!arg_bool(call, "numeric_only") || dtype_is_numeric(cols.items[i].dtype) || is_on ||
            !is_dataframe(&frame->base))
            PUSH(vm->heap, frame->columns, cols.items[i]);
    }
    return frame_result(vm, frame_map(vm, frame, rolled, call));
}

static Value *pairwise(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    const Rolling *rolling = (const Rolling *)call->self;
    const Frame *frame = self_frame(call);
    if (!is_series(&frame->base) || !is_series(arg(call, "other")))
        return py_refuse(vm, "a rolling %s of anything but two Series", call->method->name);
    Col other = frame_align(vm, frame, arg(call, "other"));
    const Expr *x = window_operand(vm, frame->columns.items[0]);
    const Expr *y = window_operand(vm, other);
    Col result = if_enough(vm, rolling, IR(ir, ADD, x, y),
                           over(vm, rolling, (FoldKind)call->method->variant, EXPRS(x, y)));
    return frame_result(
        vm, frame_series(vm, frame,
                         col_labelled(result, labels_equal(vm, other.label, frame->columns.items[0].label)
                                                  ? other.label
                                                  : NULL)));
}

// Calls the script's function on each window, in the evaluator.
static Col applied(Vm *vm, const Frame *frame, Col col, const void *user) {
    const Call *call = user;
    const Rolling *rolling = (const Rolling *)call->self;
    if (rolling->on && labels_equal(vm, col.label, rolling->on))
        return col;
    const Expr *position = frame_position(vm, frame);
    const Expr *x = window_operand(vm, col);
    Cols wanted = COLS(col_of(x), if_enough(vm, rolling, x, over(vm, rolling, FOLD_MIN, EXPRS(position))),
                       col_of(over(vm, rolling, FOLD_MAX, EXPRS(position))), frame->index.items[0]);
    Table table;
    if (!frame_fetch(vm, frame, wanted, FETCH_FALLBACK, "a function is applied to each window", &table))
        return col_failed(vm);
    Column results = {TYPE_FLOAT};
    for (size_t row = 0; row < table.length && context_may_continue(vm->context); row++) {
        double result = NAN;
        if (!column_is_missing(&table.columns[1], row)) {
            Column values = {TYPE_FLOAT};
            Column labels = {table.columns[3].type};
            for (size_t i = (size_t)table.columns[1].reals[row]; i <= (size_t)table.columns[2].integers[row];
                 i++) {
                column_append(vm->heap, &values, column_get(NULL, &table.columns[0], i));
                column_append(vm->heap, &labels, column_get(vm->heap, &table.columns[3], i));
            }
            Frame *window = frame_literal(vm, values.length);
            window = frame_with(vm, window, arg_bool(call, "raw") ? &array_class : &series_class,
                                COLS(col_of(ir_data(vm->ir, window->rows, &values))));
            window->index.items[0] = col_with(wanted.items[3], ir_data(vm->ir, window->rows, &labels));
            Values operands = {0};
            PUSH(vm->heap, operands, &window->base);
            for (size_t i = 0; i < arg_list(call, "args").count; i++)
                PUSH(vm->heap, operands, arg_list(call, "args").items[i]);
            Value *value = py_call(vm, arg(call, "func"), operands);
            if (!value || !py_to_float(vm, value, &result))
                return col_failed(vm);
        }
        column_append(vm->heap, &results, datum_float(result));
    }
    Frame *computed = frame_literal(vm, results.length);
    return frame_align_positions(vm, frame, computed, col_of(ir_data(vm->ir, computed->rows, &results)));
}

static Value *apply(Vm *vm, const Call *call) {
    return frame_map_method(vm, call, applied);
}

static Value *select_columns(Vm *vm, Value *self, Value *key) {
    Rolling *selected = NEW_VALUE(vm, Rolling, self->cls);
    *selected = *(Rolling *)self;
    if (selected->on && py_is_list(key) && cols_find(vm, selected->base.frame->columns, selected->on) >= 0) {
        key = py_list(vm, items_of(key));
        if (py_contains(vm, key, selected->on) == vm->false_value)
            list_append(vm, key, selected->on);
    }
    selected->base.frame = as_frame(frame_get_item(vm, &selected->base.frame->base, key));
    return selected->base.frame ? &selected->base.base : NULL;
}

static Value *select_attribute(Vm *vm, Value *self, Str name) {
    const Frame *frame = ((Accessor *)self)->frame;
    Value *label = py_str(vm, name);
    return is_dataframe(&frame->base) && cols_find(vm, frame->columns, label) >= 0
               ? py_get_item(vm, self, label)
               : NULL;
}

// A name, a function, a list of those, or a dict of those by column. Every result has the same rows.
static Frame *aggregated(Vm *vm, Value *self, Value *how) {
    const Frame *frame = ((Accessor *)self)->frame;
    if (py_is_str(how) || py_native_method(how))
        return as_frame(py_call_method(
            vm, self, py_is_str(how) ? text_of(how).bytes : py_native_method(how)->name, NO_VALUES));
    if (py_is_callable(how))
        return as_frame(py_call_method(vm, self, "apply", VALUES(how)));
    Value *parts = py_dict(vm);
    Values keys = {0};
    bool is_by_column = is_dataframe(&frame->base);
    if (is_by_column && !py_is_dict(how))
        keys = frame_labels(vm, frame);
    else if (!py_to_values(vm, how, &keys))
        return NULL;
    for (size_t i = 0; i < keys.count; i++) {
        Value *key = keys.items[i];
        Value *own = py_is_dict(how) ? dict_get(vm, how, key) : is_by_column ? how : key;
        Value *source = is_by_column ? select_columns(vm, self, key) : self;
        Value *part = source ? frame_result(vm, aggregated(vm, source, own)) : NULL;
        if (!part ||
            !dict_set(vm, parts, is_by_column || py_is_dict(how) ? key : aggregation_name(vm, key), part))
            return NULL;
    }
    return as_frame(py_call_method(vm, vm_import(vm, STR("pandas")), "concat", VALUES(parts, py_int(vm, 1))));
}

static Value *aggregate(Vm *vm, const Call *call) {
    return frame_result(vm, aggregated(vm, call->self, arg_or_none(call, "func")));
}

#define NUMERIC_ONLY "numeric_only: bool = False"

static const Method rolling_members[] = {
    {"sum", NUMERIC_ONLY, reduce, 0, REDUCE_SUM},
    {"mean", NUMERIC_ONLY, reduce, 0, REDUCE_MEAN},
    {"median", NUMERIC_ONLY, reduce, 0, REDUCE_MEDIAN},
    {"min", NUMERIC_ONLY, reduce, 0, REDUCE_MIN},
    {"max", NUMERIC_ONLY, reduce, 0, REDUCE_MAX},
    {"first", NUMERIC_ONLY, reduce, 0, REDUCE_FIRST},
    {"last", NUMERIC_ONLY, reduce, 0, REDUCE_LAST},
    {"sem", "ddof: int = 1, " NUMERIC_ONLY, reduce, 0, REDUCE_STANDARD_ERROR},
    {"count", NUMERIC_ONLY, reduce, 0, REDUCE_COUNT},
    {"var", "ddof: int = 1, " NUMERIC_ONLY, reduce, 0, REDUCE_VARIANCE},
    {"std", "ddof: int = 1, " NUMERIC_ONLY, reduce, 0, REDUCE_DEVIATION},
    {"quantile", "q: float, interpolation: refused = 'linear', " NUMERIC_ONLY, reduce, 0, REDUCE_QUANTILE},
    {"corr", "other = None", pairwise, 0, FOLD_CORRELATION},
    {"cov", "other = None", pairwise, 0, FOLD_COVARIANCE},
    {"apply",
     "func: callable, raw: bool = False, engine: ignored = None, engine_kwargs: ignored = None, args: list = "
     "None",
     apply},
    {"agg", "func", aggregate},
    {"aggregate", "func", aggregate},
    {0},
};

const Class rolling_class = {"Rolling",
                             "pandas",
                             &accessor_class,
                             (const Method *const[]){rolling_members, NULL},
                             .get_item = select_columns,
                             .get_attribute = select_attribute};

static bool is_closed(const Call *call, const char *side) {
    return arg(call, "closed") ? arg_is(call, "closed", side) || arg_is(call, "closed", "both")
                               : side[0] == 'r';
}

// A RANGE window takes in all rows with the same time, and pandas only those up to this one. So rows with
// one time get keys of their own, close together, and the times are spaced twice as far apart as that needs.
static bool bound_by_time(Vm *vm, Rolling *rolling, const Call *call) {
    Ir *ir = vm->ir;
    const Frame *frame = rolling->base.frame;
    Col times = rolling->on ? frame_column_or_level(vm, frame, rolling->on) : frame->index.items[0];
    int64_t span = 0;
    if (!time_span_of_value(vm, arg(call, "window"), &span) || !dtype_is_time(times.dtype) ||
        (!rolling->on && frame->index.count > 1))
        return fail(vm->context, "ValueError", "window must be an integer 0 or greater");
    if (arg_bool(call, "center") && is_closed(call, "left") == is_closed(call, "right"))
        return refuse(vm->context, "a centred window of time that is closed on both sides or neither");
    const Expr *micros = times.expr->type == TYPE_TIMESTAMP ? IR(ir, TO_MICROS, times.expr) : times.expr;
    const Frame whole = {.rows = frame->rows};
    const Expr *repeat = frame_window(vm, frame, (Fold){FOLD_ROW_NUMBER, .partition = EXPRS(micros)});
    const Expr *is_misplaced =
        IR(ir, OR, IR(ir, IS_MISSING, micros), IR(ir, LESS, micros, window_lag(vm, frame, micros, 1)));
    const Expr *most_repeats = REDUCE(vm, &whole, MAX, repeat);
    const Expr *earliest = REDUCE(vm, &whole, MIN, micros);
    bool is_unsorted = false;
    int64_t repeats = 0;
    if (!ask_bool(vm, frame_any(vm, &whole, is_misplaced), &is_unsorted) ||
        !ask_int(vm, most_repeats, &repeats))
        return false;
    if (is_unsorted)
        return fail(vm->context, "ValueError",
                    "the times of a rolling window must rise, and none may be missing");
    repeats = repeats ? repeats : 1;
    const Expr *spaced = IR(ir, MULTIPLY, IR(ir, SUBTRACT, micros, earliest), ir_int(ir, 2 * repeats));
    rolling->key = IR(ir, COALESCE, IR(ir, ADD, spaced, repeat), ir_int(ir, 0));
    int64_t after = arg_bool(call, "center") ? span / 2 : 0;
    int64_t first = after - span + !is_closed(call, "left");
    int64_t last = after - !is_closed(call, "right");
    rolling->bounds = (Bounds){BOUNDS_RANGE, first * 2 * repeats - (repeats - 1),
                               last ? last * 2 * repeats + repeats - 1 : 0};
    return true;
}

static Value *rolling(Vm *vm, const Call *call) {
    Rolling *rolling = NEW_VALUE(vm, Rolling, &rolling_class);
    Value *window = arg(call, "window");
    rolling->base.frame = frame_copy(vm, self_frame(call));
    rolling->on = arg(call, "on");
    rolling->bounds = SO_FAR;
    rolling->min_periods = arg(call, "min_periods")      ? arg_int(call, "min_periods")
                           : window && py_is_int(window) ? int_of(window)
                                                         : 1;
    if (window && py_is_int(window)) {
        int64_t after = arg_bool(call, "center") ? (int_of(window) - 1) / 2 : 0;
        if (int_of(window) < 1 || rolling->min_periods > int_of(window))
            return py_raise(vm, "ValueError", "window must be at least 1, and at least min_periods");
        rolling->bounds = (Bounds){BOUNDS_ROWS, after - int_of(window) + !is_closed(call, "left"),
                                   after - !is_closed(call, "right")};
    } else if (arg_exists(call, "window") && !(window && bound_by_time(vm, rolling, call))) {
        return py_raise(vm, "ValueError", "window must be an integer 0 or greater");
    }
    return &rolling->base.base;
}

const Method rolling_methods[] = {
    {"rolling",
     "window, min_periods: int = None, center: bool = False, win_type: refused = None, on = None, "
     "closed: right|left|both|neither = None, step: refused = None",
     rolling, ON_BOTH | PER_GROUP},
    {"expanding", "min_periods: int = 1", rolling, ON_BOTH | PER_GROUP},
    {0},
};
