// Reductions along a row. The common ones are formulas of its cells; the rest treat the row as a group.
#include "compiler/pandas/group/reduce.h"

#include <math.h>

Frame *frame_cells(Vm *vm, const Frame *frame) {
    Ir *ir = vm->ir;
    Frame *places = frame_literal(vm, frame->columns.count);
    Frame *numbered = frame_copy(vm, frame);
    frame_renumber(vm, numbered);
    cols_unify(vm, numbered->columns);
    const Rel *pairs = ir_join(ir, JOIN_INNER, frame->rows, places->rows, NO_EXPRS, NO_EXPRS);
    Frame *cells = frame_side(vm, numbered, pairs, 0);
    Exprs choices = {0};
    PUSH(vm->heap, choices, ir_side(ir, pairs, 1, frame_position(vm, places)));
    PUSH(vm->heap, cells->order, (SortKey){choices.items[0]});
    for (size_t i = 0; i < cells->columns.count; i++)
        PUSH(vm->heap, choices, cells->columns.items[i].expr);
    if (cells->columns.count == 0)
        return frame_series(vm, cells, col_of(ir_missing(ir, TYPE_FLOAT)));
    return frame_series(vm, cells,
                        (Col){NULL, ir_call(ir, OP_CHOOSE, choices), cells->columns.items[0].dtype});
}

// A Series that stands for each row's cells.
static Frame *each_row(Vm *vm, const Frame *frame) {
    Frame *cells = frame_cells(vm, frame);
    return frame_per_group(vm, cells, cols_exprs(vm, cells->index));
}

// A reduction of `each`, as a column of the frame.
static Col back_in_rows(Vm *vm, const Frame *frame, const Frame *each, Col reduced) {
    Exprs sought = frame->partition;
    sought.capacity = 0;
    PUSH(vm->heap, sought, frame_position(vm, frame));
    return col_with(reduced, ir_substitute(vm->ir, reduced.expr, each->partition, sought));
}

static Col reduce_as_group(Vm *vm, const Frame *frame, Reduction reduction) {
    Frame *each = each_row(vm, frame);
    return back_in_rows(vm, frame, each, col_reduce(vm, each, each->columns.items[0], reduction));
}

Frame *frame_map_across(Vm *vm, const Frame *frame, ColFunction function, const void *user) {
    Frame *each = each_row(vm, frame);
    Frame *result = frame_copy(vm, frame);
    Col mapped = function(vm, each, each->columns.items[0], user);
    const Expr *place = each->order.items[each->order.count - 1].value;
    for (size_t i = 0; i < result->columns.count; i++) {
        Fold cell = {FOLD_FIRST, EXPRS(mapped.expr), IR(vm->ir, EQUAL, place, ir_int(vm->ir, (int64_t)i))};
        Col col = back_in_rows(vm, frame, each, col_with(mapped, frame_reduce(vm, each, cell)));
        result->columns.items[i] = col_labelled(col, frame->columns.items[i].label);
    }
    return py_failed(vm) ? NULL : result;
}

// From left to right, as NumPy adds a short row.
static const Expr *chain(Ir *ir, Op op, Exprs terms, int64_t identity) {
    const Expr *result = ir_int(ir, identity);
    for (size_t i = 0; i < terms.count; i++) {
        const Expr *term = terms.items[i];
        term = IR(ir, COALESCE, term->type == TYPE_BOOL ? ir_cast(ir, term, TYPE_INT) : term,
                  ir_int(ir, identity));
        result = i ? ir_call(ir, op, EXPRS(result, term)) : term;
    }
    return result;
}

static Exprs each_known(Vm *vm, Cols cells) {
    Exprs known = cols_exprs(vm, cells);
    for (size_t i = 0; i < known.count; i++)
        known.items[i] = ir_is_known(vm->ir, known.items[i]);
    return known;
}

static Col quantifier(Vm *vm, Cols cells, Reduction reduction) {
    bool is_any = reduction.kind == REDUCE_ANY;
    const Expr *if_missing = ir_bool(vm->ir, reduction.keeps_missing || !is_any);
    Exprs truths = {0};
    for (size_t i = 0; i < cells.count; i++) {
        if (reduction.keeps_missing && cells.items[i].dtype.masked)
            refuse(vm->context, "any() or all() along rows of nullable dtypes with skipna=False");
        PUSH(vm->heap, truths, IR(vm->ir, COALESCE, col_truth(vm, cells.items[i]), if_missing));
    }
    return col_of(is_any ? ir_any(vm->ir, truths) : ir_all(vm->ir, truths));
}

// The label or the position of the first cell that is least or greatest.
static Col place_of_extreme(Vm *vm, const Frame *frame, Cols cells, Reduction reduction) {
    Ir *ir = vm->ir;
    ReductionKind kind = reduction.kind;
    bool greatest = kind == REDUCE_LABEL_OF_MAX || kind == REDUCE_POSITION_OF_MAX;
    const Expr *best = ir_call(ir, greatest ? OP_GREATEST : OP_LEAST, cols_exprs(vm, cells));
    Cols places = {0};
    for (size_t i = 0; i < cells.count; i++) {
        bool by_label = kind == REDUCE_LABEL_OF_MIN || kind == REDUCE_LABEL_OF_MAX;
        PUSH(vm->heap, places,
             col_of_value(vm, by_label ? col_label(vm, cells.items[i]) : py_int(vm, (int64_t)i)));
    }
    cols_unify(vm, places);
    Exprs cases = {0};
    for (size_t i = 0; i < cells.count; i++) {
        PUSH(vm->heap, cases, IR(ir, EQUAL, cells.items[i].expr, best));
        PUSH(vm->heap, cases, places.items[i].expr);
    }
    PUSH(vm->heap, cases, ir_missing(ir, TYPE_NULL));
    Exprs known = each_known(vm, cells);
    const Expr *is_fit = reduction.keeps_missing ? ir_all(ir, known) : ir_any(ir, known);
    Complaint complaint = {"ValueError", reduction.keeps_missing ? "Encountered an NA value with skipna=False"
                                                                 : "Encountered all NA values"};
    const Expr *offender = ir_only_if(ir, IR(ir, NOT, is_fit), ir_bool(ir, true));
    return col_with(places.items[0],
                    frame_check(vm, frame, ir_call(ir, OP_CASE, cases), offender, complaint));
}

// Mean, variance or deviation.
static const Expr *moment(Vm *vm, Cols cells, Reduction reduction, const Expr *count) {
    Ir *ir = vm->ir;
    Exprs terms = {0};
    for (size_t i = 0; i < cells.count; i++)
        PUSH(vm->heap, terms, ir_cast(ir, cells.items[i].expr, TYPE_FLOAT));
    const Expr *mean = IR(ir, DIVIDE, chain(ir, OP_ADD, terms, 0), count);
    if (reduction.kind == REDUCE_MEAN)
        return mean;
    for (size_t i = 0; i < terms.count; i++) {
        const Expr *offset = IR(ir, SUBTRACT, terms.items[i], mean);
        terms.items[i] = IR(ir, MULTIPLY, offset, offset);
    }
    const Expr *freedom = IR(ir, SUBTRACT, count, ir_int(ir, reduction.ddof));
    const Expr *variance = ir_only_if(ir, IR(ir, GREATER, freedom, ir_int(ir, 0)),
                                      IR(ir, DIVIDE, chain(ir, OP_ADD, terms, 0), freedom));
    // An infinite cell is at no distance from the mean that could be added.
    variance = ir_only_if(ir, IR(ir, LESS, IR(ir, ABS, mean), ir_float(ir, INFINITY)), variance);
    return reduction.kind == REDUCE_DEVIATION ? IR(ir, SQRT, variance) : variance;
}

// The result has no expression if the reduction has no formula for such cells.
static Col formula(Vm *vm, Cols cells, Reduction reduction, const Expr *count) {
    Ir *ir = vm->ir;
    ReductionKind kind = reduction.kind;
    Col like = cells.items[0];
    bool is_ordered = dtype_is_numeric(like.dtype) || dtype_is_time(like.dtype) || like.dtype.kind == DT_STR;
    if (is_ordered && (kind == REDUCE_MIN || kind == REDUCE_MAX))
        return col_with(like,
                        ir_call(ir, kind == REDUCE_MIN ? OP_LEAST : OP_GREATEST, cols_exprs(vm, cells)));
    if (!dtype_is_numeric(like.dtype))
        return (Col){0};
    if (kind == REDUCE_SUM)
        return (Col){NULL, chain(ir, OP_ADD, cols_exprs(vm, cells), 0), dtype_of_sum(like.dtype)};
    if (kind == REDUCE_PRODUCT)
        return (Col){NULL, chain(ir, OP_MULTIPLY, cols_exprs(vm, cells), 1), dtype_of_sum(like.dtype)};
    if (kind == REDUCE_MEAN || kind == REDUCE_VARIANCE || kind == REDUCE_DEVIATION)
        return col_of_measure(vm, like, moment(vm, cells, reduction, count));
    return (Col){0};
}

// The cells in one dtype. Among numbers, booleans count as integers.
static Frame *with_like_cells(Vm *vm, const Frame *frame) {
    Frame *alike = frame_copy(vm, frame);
    Cols cells = alike->columns;
    bool has_numbers = false;
    for (size_t i = 0; i < cells.count; i++) {
        cells.items[i] = col_reducible(vm, cells.items[i]);
        has_numbers |= dtype_is_number(cells.items[i].dtype);
    }
    for (size_t i = 0; i < cells.count && has_numbers; i++) {
        if (cells.items[i].dtype.kind == DT_BOOL)
            cells.items[i] = col_computed(cells.items[i], ir_cast(vm->ir, cells.items[i].expr, TYPE_INT));
    }
    cols_unify(vm, cells);
    if (cells.count == 0)
        PUSH(vm->heap, alike->columns, col_of(ir_missing(vm->ir, TYPE_FLOAT)));
    return alike;
}

Col frame_reduce_across(Vm *vm, const Frame *frame, Reduction reduction) {
    Ir *ir = vm->ir;
    ReductionKind kind = reduction.kind;
    if (kind == REDUCE_ANY || kind == REDUCE_ALL)
        return quantifier(vm, frame->columns, reduction);
    Exprs known = each_known(vm, frame->columns);
    const Expr *count = chain(ir, OP_ADD, known, 0);
    if (kind == REDUCE_COUNT)
        return col_of(count);
    frame = with_like_cells(vm, frame);
    if (frame->columns.items[0].dtype.kind == DT_OBJECT && kind != REDUCE_DISTINCT) {
        fail(vm->context, "TypeError", "Cannot perform reduction '%s' along rows of unlike types",
             reduction_name(kind));
        context_hint(vm->context, "select the columns first, or pass numeric_only=True");
        return col_failed(vm);
    }
    if (kind >= REDUCE_LABEL_OF_MIN)
        return place_of_extreme(vm, frame, frame->columns, reduction);
    Col result = formula(vm, frame->columns, reduction, count);
    if (!result.expr)
        return reduce_as_group(vm, frame, reduction);
    if (reduction.keeps_missing)
        result.expr = ir_only_if(ir, ir_all(ir, known), result.expr);
    if (reduction.min_count > 0) {
        result.expr =
            ir_only_if(ir, IR(ir, GREATER_EQUAL, count, ir_int(ir, reduction.min_count)), result.expr);
        result = col_may_gain_missing(vm, frame->rows, result);
    }
    return col_labelled(result, NULL);
}
