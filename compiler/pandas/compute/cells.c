// Replaces some of a column's cells, and decides what dtype that leaves it with.
#include "compiler/pandas/compute/cells.h"

#include "compiler/pandas/core/object.h"
#include "compiler/pandas/time/time.h"

void replacement_add(Vm *vm, Replacement *replacement, const Expr *condition, Col value) {
    if (expr_is_bool(condition, false))
        return;
    PUSH(vm->heap, replacement->conditions, condition);
    PUSH(vm->heap, replacement->values, value);
}

// A dtype belongs to the whole column, even where the frame stands for each group.
static const Expr *in_any_row(Vm *vm, const Frame *frame, const Expr *condition) {
    return frame_any(vm, &(Frame){.rows = frame->rows}, condition);
}

static Col as_category(Vm *vm, const Frame *frame, Col col, const Expr *condition, Col value) {
    Ir *ir = vm->ir;
    if (value.dtype.categories == col.dtype.categories)
        return value;
    Col plain = col_plain(col);
    value = col_plain(value);
    Col converted = value;
    bool is_alike = cols_make_comparable(vm, &plain, &converted) && plain.expr == col.expr;
    const Expr *fitted = is_alike ? converted.expr : ir_missing(ir, col.expr->type);
    const Expr *is_new = IR(ir, AND, condition, IR(ir, IS_MISSING, col_codes(vm, col_with(col, fitted))));
    Complaint complaint = {"TypeError", "Cannot setitem on a Categorical with a new category ({})",
                           "add it first with .cat.add_categories, or convert with astype(str)"};
    // The check goes with the value, which every row's CASE holds.
    return col_with(col, frame_check(vm, frame, fitted, ir_only_if(ir, is_new, value.expr), complaint));
}

// A text constant as a time, if it reads as one.
static Col as_time(Vm *vm, Col value, Dtype like) {
    if (py_failed(vm))
        return value;
    Col time = time_coerce(vm, value, like);
    return py_catch(vm, "ValueError") || py_catch(vm, "TypeError") ? value : time;
}

static bool share_a_kind(Col a, Col b) {
    if (a.expr->type == TYPE_NULL || a.dtype.kind == DT_OBJECT)
        return true;
    if (a.dtype.kind == DT_FLOAT)
        return dtype_is_number(b.dtype);
    if (a.expr->type == TYPE_BOOL)
        return b.expr->type == TYPE_BOOL;
    return a.dtype.kind == b.dtype.kind && a.expr->type == b.expr->type && !a.dtype.zone == !b.dtype.zone;
}

// One value for a column: as it is if `widens` is true, and otherwise `fitted` to the column's dtype.
typedef struct Fit {
    Col value;
    Col fitted;
    const Expr *widens; // a question
} Fit;

// Floats fit a column of integers if they are all whole.
static Fit fit_float(Vm *vm, const Frame *frame, Col *col, const Expr *condition, Col value) {
    Ir *ir = vm->ir;
    const Expr *whole = IR(ir, TO_INT, value.expr);
    const Expr *is_lossy = IR(ir, NOT, ir_is_true(ir, IR(ir, EQUAL, whole, value.expr)));
    if (col->dtype.masked) {
        Complaint complaint = {"TypeError", "Invalid value '{}' for a nullable integer dtype",
                               "convert the column first with astype('Float64')"};
        const Expr *offender = ir_only_if(ir, IR(ir, AND, condition, is_lossy), value.expr);
        return (Fit){value, col_with(*col, frame_check(vm, frame, whole, offender, complaint)),
                     ir_bool(ir, false)};
    }
    // A column with missing values is one of floats to pandas already.
    const Expr *fills_gap = IR(ir, AND, condition, IR(ir, IS_MISSING, col->expr));
    bool is_fraction = true;
    if (value.expr->kind == EXPR_CONSTANT && ask_bool(vm, is_lossy, &is_fraction) && !is_fraction) {
        *col = col_float_if(vm, *col, frame->rows, fills_gap);
        return (Fit){value, col_of(whole), ir_bool(ir, false)};
    }
    const Expr *is_taken = in_any_row(vm, frame, condition);
    if (value.expr->kind == EXPR_CONSTANT || condition == IR(ir, IS_MISSING, col->expr))
        return (Fit){value, col_of(whole), is_taken};
    const Expr *loses = value.expr->varies ? in_any_row(vm, frame, is_lossy) : is_lossy;
    return (Fit){value, col_of(whole),
                 IR(ir, OR, IR(ir, AND, is_taken, loses), in_any_row(vm, frame, fills_gap))};
}

static Fit fit_value(Vm *vm, const Frame *frame, Col *col, const Expr *condition, Col value) {
    Ir *ir = vm->ir;
    Col nothing = col_of(ir_missing(ir, TYPE_NULL));
    const Expr *never = ir_bool(ir, false);
    if (expr_is_missing(value.expr)) {
        *col = col_float_if(vm, *col, frame->rows, condition);
        return (Fit){nothing, nothing, never};
    }
    if (col->dtype.kind == DT_CATEGORY)
        return (Fit){value, as_category(vm, frame, *col, condition, value), never};
    value = object_unwrap(vm, col_plain(value));
    if (dtype_is_time(col->dtype))
        value = as_time(vm, value, col->dtype);
    if (col->dtype.kind == DT_INT && value.dtype.kind == DT_FLOAT)
        return fit_float(vm, frame, col, condition, value);
    if (!share_a_kind(*col, value))
        return (Fit){value, nothing, in_any_row(vm, frame, condition)};
    // A constant takes the column's width, zone and resolution.
    if (!value.expr->varies && (value.dtype.kind == col->dtype.kind || col->dtype.kind == DT_FLOAT)) {
        bool is_narrow = col->dtype.kind == DT_FLOAT && col->dtype.bits;
        Dtype own = value.dtype;
        value = col_with(*col, is_narrow ? IR(ir, TO_FLOAT32, value.expr) : value.expr);
        value.dtype.tags = own.tags;
        // A whole number fits, even if it is a float to pandas.
        value.dtype.doubt = NULL;
        if (own.doubt)
            *col =
                col_float_if(vm, *col, frame->rows, IR(ir, AND, condition, IR(ir, IS_MISSING, value.expr)));
    }
    return (Fit){value, value, never};
}

typedef struct Decision {
    Replacement replacement;
    VECTOR(Fit) fits;
    const Expr *keeps_any; // whether any known cell stays; a question only if the kinds may get mixed
} Decision;

static Decision prepare(Vm *vm, const Frame *frame, Replacement replacement) {
    Ir *ir = vm->ir;
    Decision decision = {replacement, .keeps_any = ir_bool(ir, true)};
    Col *col = &decision.replacement.col;
    for (size_t i = 0; i < replacement.conditions.count; i++) {
        const Doubt *doubt = col->dtype.doubt;
        Fit fit = fit_value(vm, frame, col, replacement.conditions.items[i], replacement.values.items[i]);
        if (replacement.puts_none && expr_is_missing(fit.value.expr) && col->dtype.kind == DT_INT)
            col->dtype.doubt = doubt;
        PUSH(vm->heap, decision.fits, fit);
        if (expr_is_bool(fit.widens, false) || !expr_is_missing(fit.fitted.expr))
            continue;
        const Expr *stays = IR(ir, NOT, ir_is_true(ir, ir_any(ir, replacement.conditions)));
        decision.keeps_any = in_any_row(vm, frame, IR(ir, AND, stays, ir_is_known(ir, col->expr)));
    }
    return decision;
}

static const Expr *choose(Vm *vm, Replacement replacement, Cols options) {
    Ir *ir = vm->ir;
    const Expr *kept = options.items[0].expr;
    if (options.count == 2 && replacement.conditions.items[0] == IR(ir, IS_MISSING, kept))
        return IR(ir, COALESCE, kept, options.items[1].expr);
    Exprs cases = {0};
    for (size_t i = 1; i < options.count; i++) {
        PUSH(vm->heap, cases, replacement.conditions.items[i - 1]);
        PUSH(vm->heap, cases, options.items[i].expr);
    }
    PUSH(vm->heap, cases, kept);
    return ir_call(ir, OP_CASE, cases);
}

static Col decide(Vm *vm, const Frame *frame, Decision decision) {
    Col col = decision.replacement.col;
    Cols options = {0};
    PUSH(vm->heap, options, col);
    bool widened = false;
    for (size_t i = 0; i < decision.fits.count; i++) {
        Fit fit = decision.fits.items[i];
        bool widens = false;
        ask_bool(vm, fit.widens, &widens);
        widened |= widens;
        PUSH(vm->heap, options, widens ? fit.value : fit.fitted);
    }
    if (options.count == 1 || py_failed(vm))
        return col;
    if (widened && col.dtype.masked && col.dtype.kind != DT_STR)
        fail(vm->context, "TypeError", "Invalid value for dtype '%s'", dtype_name(vm, col.dtype));
    // With every cell replaced, the objects are of the new kinds alone.
    bool keeps_any = true;
    if (widened && ask_bool(vm, decision.keeps_any, &keeps_any) && !keeps_any)
        options.items[0] = col_of(ir_missing(vm->ir, TYPE_NULL));
    if (widened && keeps_any && col.dtype.kind == DT_INT)
        options.items[0] = col_settle(vm, col);
    cols_unify(vm, options);
    Col result = {col.label, choose(vm, decision.replacement, options), options.items[0].dtype};
    result = keeps_any || result.dtype.kind == DT_STR ? result : object_wrap(vm, result);
    return decision.replacement.puts_none ? col_with_none(vm, frame->rows, result) : result;
}

// A column keeps its dtype unless some cell takes a value that does not fit. Where that depends on the data,
// all the columns share one question.
static Cols cols_replace(Vm *vm, const Frame *frame, Replacements replacements) {
    Decision *decisions = NEW_ARRAY(vm->heap, Decision, replacements.count);
    for (size_t i = 0; i < replacements.count; i++)
        decisions[i] = prepare(vm, frame, replacements.items[i]);
    Cols cols = {0};
    for (size_t i = 0; i < replacements.count; i++)
        PUSH(vm->heap, cols, decide(vm, frame, decisions[i]));
    return cols;
}

Col col_replace_where(Vm *vm, const Frame *frame, Col col, const Expr *condition, Col value) {
    Replacement replacement = {col};
    replacement_add(vm, &replacement, condition, value);
    return decide(vm, frame, prepare(vm, frame, replacement));
}

Value *frame_replace(Vm *vm, const Frame *frame, Replacements replacements) {
    if (py_failed(vm))
        return NULL;
    Cols cols = cols_replace(vm, frame, replacements);
    if (is_vector(&frame->base) && cols.count == 1)
        return frame_result(vm, frame_like(vm, frame, cols.items[0]));
    return frame_result(vm, frame_with(vm, frame, frame->base.cls, cols));
}

// The columns that `frame`'s own are matched with, by label or else by position.
static bool match_columns(Vm *vm, const Frame *frame, Cols given, bool by_label, Cols *cols) {
    if (!by_label && given.count != frame->columns.count)
        return fail(vm->context, "ValueError", "operands could not be broadcast together");
    for (size_t i = 0; i < frame->columns.count; i++) {
        Value *label = frame->columns.items[i].label;
        bool is_in_place = !by_label || (i < given.count && labels_equal(vm, given.items[i].label, label));
        ptrdiff_t at = is_in_place ? (ptrdiff_t)i : cols_find(vm, given, label);
        PUSH(vm->heap, *cols, at < 0 ? col_of(ir_missing(vm->ir, TYPE_NULL)) : given.items[at]);
    }
    return !py_failed(vm);
}

bool frame_broadcast(Vm *vm, const Frame *frame, Value *value, bool by_rows, Cols *cols) {
    *cols = (Cols){0};
    if (!value_is_scalar(value) && !as_frame(value))
        value = frame_result(vm, array_of(vm, value));
    if (!value)
        return false;
    const Frame *from = as_frame(value);
    if (!from || !frame_is_table(frame) || (by_rows && !frame_is_table(from))) {
        Col col = frame_align(vm, frame, value);
        for (size_t i = 0; i < frame->columns.count; i++)
            PUSH(vm->heap, *cols, col);
        return !py_failed(vm);
    }
    bool by_label = is_dataframe(&frame->base) && (is_dataframe(value) || is_series(value));
    Cols given = from->columns;
    if (!frame_is_table(from))
        return frame_labelled_cells(vm, from, &given) && match_columns(vm, frame, given, by_label, cols);
    if (!match_columns(vm, frame, given, by_label, cols))
        return false;
    for (size_t i = 0; i < cols->count; i++)
        cols->items[i] =
            (by_label ? frame_align_labels : frame_align_positions)(vm, frame, from, cols->items[i]);
    return !py_failed(vm);
}

const Expr *col_as_condition(Vm *vm, Col col) {
    Ir *ir = vm->ir;
    if (col.dtype.gaps_are_none && col.expr->type != TYPE_BOOL) {
        col.dtype.gaps_are_none = false;
        return IR(ir, AND, ir_is_known(ir, col.expr), col_as_condition(vm, col));
    }
    col = object_as_number(vm, col_plain(col));
    const Expr *value = col.expr;
    if (value->type == TYPE_BOOL && col_gaps_are_nan(vm, col))
        return IR(ir, COALESCE, value, ir_bool(ir, true));
    if (value->type == TYPE_BOOL || value->type == TYPE_NULL)
        return ir_is_true(ir, ir_cast(ir, value, TYPE_BOOL));
    if (value->type == TYPE_TIMESTAMP)
        return ir_bool(ir, true);
    if (type_is_list(value->type))
        value = IR(ir, LIST_LENGTH, value);
    if (col.dtype.kind != DT_OBJECT) {
        const Expr *nothing = value->type == TYPE_TEXT ? ir_text(ir, STR("")) : ir_int(ir, 0);
        return IR(ir, NOT, ir_is_true(ir, IR(ir, EQUAL, value, nothing)));
    }
    if (col.dtype.tags & 1U << TAG_HANDLE)
        refuse(vm->context, "the truth of each of a column's tuples, dicts or other objects");
    Value *falsy = py_list(vm, VALUES(vm->false_value, py_int(vm, 0), py_float(vm, 0), py_cstr(vm, "")));
    return IR(ir, NOT, col_is_in(vm, NULL, col, falsy));
}
