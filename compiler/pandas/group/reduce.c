// Reduces one column to one value, or to one for each group.
#include "compiler/pandas/group/reduce.h"

#include "compiler/pandas/core/object.h"
#include "compiler/pandas/core/trace.h"
#include "compiler/pandas/files/input.h"

static const struct {
    const char *name;
    ReductionKind kind;
} names[] = {
    {"sum", REDUCE_SUM},
    {"prod", REDUCE_PRODUCT},
    {"product", REDUCE_PRODUCT},
    {"mean", REDUCE_MEAN},
    {"median", REDUCE_MEDIAN},
    {"quantile", REDUCE_QUANTILE},
    {"min", REDUCE_MIN},
    {"max", REDUCE_MAX},
    {"var", REDUCE_VARIANCE},
    {"std", REDUCE_DEVIATION},
    {"sem", REDUCE_STANDARD_ERROR},
    {"skew", REDUCE_SKEW},
    {"kurt", REDUCE_KURTOSIS},
    {"kurtosis", REDUCE_KURTOSIS},
    {"count", REDUCE_COUNT},
    {"size", REDUCE_SIZE},
    {"nunique", REDUCE_DISTINCT},
    {"any", REDUCE_ANY},
    {"all", REDUCE_ALL},
    {"first", REDUCE_FIRST},
    {"last", REDUCE_LAST},
    {"idxmin", REDUCE_LABEL_OF_MIN},
    {"idxmax", REDUCE_LABEL_OF_MAX},
    {"argmin", REDUCE_POSITION_OF_MIN},
    {"argmax", REDUCE_POSITION_OF_MAX},
};

Reduction reduction_of(ReductionKind kind) {
    return (Reduction){kind, .ddof = 1, .fraction = 0.5};
}

bool reduction_named(Str name, Reduction *reduction) {
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (str_is(name, names[i].name)) {
            *reduction = reduction_of(names[i].kind);
            return true;
        }
    }
    return false;
}

const char *reduction_name(ReductionKind kind) {
    size_t i = 0;
    while (names[i].kind != kind)
        i++;
    return names[i].name;
}

Col col_reducible(Vm *vm, Col col) {
    col = object_as_number(vm, col);
    if (col.dtype.kind == DT_RAW && col.expr->type == TYPE_NULL)
        return col_computed(col, ir_missing(vm->ir, TYPE_FLOAT));
    return col.dtype.kind == DT_RAW && col.expr->type == TYPE_BOOL ? col_computed(col, col.expr) : col;
}

static Col cannot(Vm *vm, Col col, const char *action) {
    if (col.dtype.kind == DT_OBJECT || col.dtype.kind == DT_RAW)
        refuse(vm->context, "cannot %s with lists, bytes or values of mixed types", action);
    else
        fail(vm->context, "TypeError", "Cannot %s with dtype '%s'", action, dtype_name(vm, col.dtype));
    input_blame_text(vm, col);
    if (col.label && !py_is_none(col.label))
        context_hint(vm->context, "leave out or convert the column %s, or pass numeric_only=True",
                     py_show(vm, col.label));
    return col_failed(vm);
}

static Col cannot_reduce(Vm *vm, Col col, ReductionKind kind) {
    return cannot(vm, col, arena_printf(vm->heap, "perform reduction '%s'", reduction_name(kind)));
}

const Expr *col_floats(Vm *vm, Col col, const char *action) {
    col = col_reducible(vm, col);
    return ir_cast(vm->ir, (dtype_is_numeric(col.dtype) ? col : cannot(vm, col, action)).expr, TYPE_FLOAT);
}

const Expr *col_truth(Vm *vm, Col col) {
    Ir *ir = vm->ir;
    col = col_reducible(vm, col);
    if (col.dtype.kind == DT_BOOL)
        return col.expr;
    if (col.dtype.kind == DT_STR)
        return IR(ir, NOT_EQUAL, col.expr, ir_text(ir, STR("")));
    if (col.dtype.kind == DT_DATE)
        return ir_only_if(ir, ir_is_known(ir, col.expr), ir_bool(ir, true));
    if (!dtype_is_number(col.dtype) && col.dtype.kind != DT_TIMEDELTA)
        col = cannot(vm, col, "perform 'any' or 'all'");
    return IR(ir, NOT_EQUAL, col.expr, ir_int(ir, 0));
}

Dtype dtype_of_sum(Dtype dtype) {
    if (dtype.kind == DT_BOOL)
        return (Dtype){DT_INT, .masked = dtype.masked};
    if (dtype.kind == DT_INT)
        dtype.bits = 0;
    return dtype;
}

Col col_of_measure(Vm *vm, Col like, const Expr *value) {
    bool is_narrow = like.dtype.kind == DT_FLOAT && like.dtype.bits;
    Dtype dtype = {DT_FLOAT, is_narrow ? like.dtype.bits : 0, .masked = like.dtype.masked};
    return (Col){like.label, is_narrow ? IR(vm->ir, TO_FLOAT32, value) : value, dtype};
}

// A test for missing values becomes COUNT(x), which an engine can answer without evaluating anything.
const Expr *frame_count_where(Vm *vm, const Frame *frame, const Expr *condition) {
    Ir *ir = vm->ir;
    const Expr *opposite = IR(ir, NOT, condition);
    if (expr_is_bool(condition, false))
        return ir_int(ir, 0);
    if (expr_is_call(opposite, OP_IS_MISSING))
        return REDUCE(vm, frame, COUNT, opposite->args.items[0]);
    if (expr_is_call(condition, OP_IS_MISSING))
        return IR(ir, SUBTRACT, frame_count(vm, frame), REDUCE(vm, frame, COUNT, condition->args.items[0]));
    return frame_reduce(vm, frame, (Fold){FOLD_COUNT_ROWS, .filter = condition});
}

static const Expr *holds_somewhere(Vm *vm, const Frame *frame, const Expr *condition) {
    return IR(vm->ir, GREATER, frame_count_where(vm, frame, condition), ir_int(vm->ir, 0));
}

static const Expr *has_missing(Vm *vm, const Frame *frame, Col col) {
    return holds_somewhere(vm, frame, IR(vm->ir, IS_MISSING, col.expr));
}

const Expr *frame_spread(Vm *vm, const Frame *frame, const Expr *reduced) {
    return frame->grouping ? ir_substitute(vm->ir, reduced, frame->grouping->keys, frame->partition)
                           : reduced;
}

const Expr *reduction_check(Vm *vm, const Frame *frame, const Expr *value, const Expr *fails,
                            Complaint complaint) {
    const Grouping *grouping = frame->grouping;
    const Expr *offender = ir_only_if(vm->ir, fails, ir_bool(vm->ir, true));
    if (!grouping)
        return frame_check(vm, NULL, value, offender, complaint);
    // A traced function's path is a condition on rows, so there the check must be one too.
    if (trace_frame(vm) && !expr_is_bool(trace_condition(vm), true))
        return frame_check(vm, &(Frame){.rows = grouping->rows}, value, offender, complaint);
    Frame groups = {.rows = ir_group(vm->ir, grouping->rows, grouping->keys)};
    return frame_check(vm, &groups, value, grouping_collapse(vm, grouping, offender), complaint);
}

static Col total(Vm *vm, const Frame *frame, Col col, ReductionKind kind) {
    Ir *ir = vm->ir;
    bool is_sum = kind == REDUCE_SUM;
    if (is_sum && col.dtype.kind == DT_BOOL)
        return (Col){col.label, frame_count_where(vm, frame, col.expr), dtype_of_sum(col.dtype)};
    if (is_sum && col.dtype.kind == DT_STR) {
        const Expr *nothing = ir_text(ir, STR(""));
        return col_with(col, IR(ir, COALESCE, REDUCE(vm, frame, JOIN_TEXT, col.expr, nothing), nothing));
    }
    if (!dtype_is_numeric(col.dtype) && !(is_sum && col.dtype.kind == DT_TIMEDELTA))
        return cannot_reduce(vm, col, kind);
    const Expr *number = col.dtype.kind == DT_BOOL ? ir_cast(ir, col.expr, TYPE_INT) : col.expr;
    const Expr *folded = frame_reduce(vm, frame, (Fold){is_sum ? FOLD_SUM : FOLD_PRODUCT, EXPRS(number)});
    const Expr *identity = ir_int(ir, is_sum ? 0 : 1);
    if (number->type != TYPE_FLOAT)
        return (Col){col.label, IR(ir, COALESCE, folded, identity), dtype_of_sum(col.dtype)};
    // Opposite infinities also make a missing sum, which must stay missing.
    const Expr *is_empty = IR(ir, EQUAL, REDUCE(vm, frame, COUNT, number), ir_int(ir, 0));
    return col_of_measure(vm, col, ir_if(ir, is_empty, identity, folded));
}

// `wanted` in the first row where `col` is least or greatest.
static const Expr *first_by(Vm *vm, const Frame *frame, Col col, bool greatest, const Expr *wanted) {
    Order order = {0};
    order_add(vm, &order, col, greatest, false);
    Fold fold = {FOLD_FIRST, EXPRS(wanted), ir_is_known(vm->ir, col.expr),
                 frame_sort(vm, frame, order)->order};
    return frame_reduce(vm, frame, fold);
}

static Col extreme(Vm *vm, const Frame *frame, Col col, ReductionKind kind) {
    bool greatest = kind == REDUCE_MAX;
    if ((col.dtype.kind == DT_OBJECT && !object_holds_clocks(col.dtype)) || col.dtype.kind == DT_RAW)
        return cannot_reduce(vm, col, kind);
    if (col.dtype.kind != DT_CATEGORY)
        return col_with(col,
                        frame_reduce(vm, frame, (Fold){greatest ? FOLD_MAX : FOLD_MIN, EXPRS(col.expr)}));
    if (!col.dtype.categories->ordered)
        fail(vm->context, "TypeError", "Categorical is not ordered for operation %s", reduction_name(kind));
    return col_with(col, first_by(vm, frame, col, greatest, col.expr));
}

Col col_at_extreme(Vm *vm, const Frame *frame, Col col, Reduction reduction, Col wanted) {
    Ir *ir = vm->ir;
    col = col_reducible(vm, col);
    bool greatest = reduction.kind == REDUCE_LABEL_OF_MAX || reduction.kind == REDUCE_POSITION_OF_MAX;
    const Expr *found = first_by(vm, frame, col, greatest, wanted.expr);
    if (reduction.keeps_missing)
        found = reduction_check(vm, frame, found, has_missing(vm, frame, col),
                                (Complaint){"ValueError", "Encountered an NA value with skipna=False"});
    bool is_never_empty = frame->grouping && frame->rows == frame->grouping->rows && !col.expr->nullable;
    const Expr *is_empty = IR(ir, EQUAL, REDUCE(vm, frame, COUNT, col.expr), ir_int(ir, 0));
    if (!is_never_empty)
        found = reduction_check(vm, frame, found, is_empty,
                                (Complaint){"ValueError", "Encountered all NA values, or none"});
    return (Col){col.label, found, wanted.dtype};
}

static Col label_at_extreme(Vm *vm, const Frame *frame, Col col, Reduction reduction) {
    if (frame->index.count > 1) {
        refuse(vm->context, "%s of several columns or groups under a MultiIndex",
               reduction_name(reduction.kind));
        context_hint(vm->context, "use reset_index() first");
    }
    return col_at_extreme(vm, frame, col, reduction, frame->index.items[0]);
}

static Col distinct_count(Vm *vm, const Frame *frame, Col col, bool counts_missing) {
    Ir *ir = vm->ir;
    if (type_is_list(col.expr->type))
        fail(vm->context, "TypeError", "unhashable type: 'list'");
    const Expr *count = REDUCE(vm, frame, COUNT_DISTINCT, col.expr);
    if (counts_missing)
        count = IR(ir, ADD, count, ir_cast(ir, has_missing(vm, frame, col), TYPE_INT));
    return col_computed(col, count);
}

static Col quantifier(Vm *vm, const Frame *frame, Col col, Reduction reduction) {
    Ir *ir = vm->ir;
    bool is_any = reduction.kind == REDUCE_ANY;
    const Expr *truth = col_truth(vm, col);
    if (reduction.keeps_missing && !col.dtype.masked)
        truth = IR(ir, COALESCE, truth, ir_bool(ir, true));
    const Expr *decided = holds_somewhere(vm, frame, is_any ? truth : IR(ir, NOT, truth));
    const Expr *answer = is_any ? decided : IR(ir, NOT, decided);
    if (reduction.keeps_missing && col.dtype.masked)
        answer = ir_only_if(ir, IR(ir, OR, decided, IR(ir, NOT, has_missing(vm, frame, col))), answer);
    return (Col){col.label, answer, {DT_BOOL, .masked = col.dtype.masked}};
}

static Col at_end(Vm *vm, const Frame *frame, Col col, Reduction reduction) {
    Fold fold = {reduction.kind == REDUCE_FIRST ? FOLD_FIRST : FOLD_LAST, EXPRS(col.expr)};
    fold.filter = reduction.keeps_missing ? NULL : ir_is_known(vm->ir, col.expr);
    return col_with(col, frame_reduce(vm, frame, fold));
}

// Makes `result` missing where `min_count` or `skipna=False` say so.
static Col if_enough(Vm *vm, const Frame *frame, Col col, Reduction reduction, Col result) {
    Ir *ir = vm->ir;
    if (reduction.keeps_missing)
        result.expr = ir_only_if(ir, IR(ir, NOT, has_missing(vm, frame, col)), result.expr);
    if (reduction.min_count <= 0)
        return result;
    const Expr *too_few = IR(ir, LESS, REDUCE(vm, frame, COUNT, col.expr), ir_int(ir, reduction.min_count));
    result.expr = ir_only_if(ir, IR(ir, NOT, too_few), result.expr);
    return col_float_if(vm, result, frame->grouping ? frame->grouping->rows : ir_rows(ir, 1), too_few);
}

// Among groups, a nullable column's counts are nullable too.
static Col counted(const Frame *frame, Col col, const Expr *count) {
    return (Col){col.label, count, {DT_INT, .masked = col.dtype.masked && frame->grouping}};
}

Col col_reduce(Vm *vm, const Frame *frame, Col col, Reduction reduction) {
    switch (reduction.kind) {
    case REDUCE_SUM:
    case REDUCE_PRODUCT:
        return if_enough(vm, frame, col, reduction, total(vm, frame, col_reducible(vm, col), reduction.kind));
    case REDUCE_MIN:
    case REDUCE_MAX:
        return if_enough(vm, frame, col, reduction,
                         extreme(vm, frame, col_reducible(vm, col), reduction.kind));
    case REDUCE_MEAN:
    case REDUCE_MEDIAN:
    case REDUCE_QUANTILE:
    case REDUCE_VARIANCE:
    case REDUCE_DEVIATION:
    case REDUCE_STANDARD_ERROR:
    case REDUCE_SKEW:
    case REDUCE_KURTOSIS:
        return if_enough(vm, frame, col, reduction,
                         col_statistic(vm, frame, col_reducible(vm, col), reduction));
    case REDUCE_COUNT:
        return counted(frame, col, REDUCE(vm, frame, COUNT, col.expr));
    case REDUCE_SIZE:
        return counted(frame, col, frame_count(vm, frame));
    case REDUCE_DISTINCT:
        return distinct_count(vm, frame, col, reduction.keeps_missing);
    case REDUCE_ANY:
    case REDUCE_ALL:
        return quantifier(vm, frame, col, reduction);
    case REDUCE_FIRST:
    case REDUCE_LAST:
        return if_enough(vm, frame, col, (Reduction){.min_count = reduction.min_count},
                         at_end(vm, frame, col, reduction));
    case REDUCE_LABEL_OF_MIN:
    case REDUCE_LABEL_OF_MAX:
        return label_at_extreme(vm, frame, col, reduction);
    case REDUCE_POSITION_OF_MIN:
    case REDUCE_POSITION_OF_MAX:
        break;
    }
    return col_at_extreme(vm, frame, col, reduction, col_of(frame_position(vm, frame)));
}

Col col_quantile(Vm *vm, const Frame *frame, Col col, double fraction) {
    return col_reduce(vm, frame, col, (Reduction){REDUCE_QUANTILE, .fraction = fraction});
}
