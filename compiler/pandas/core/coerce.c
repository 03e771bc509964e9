// Dtypes that depend on the data, and the conversions that pandas makes without being asked.
#include "compiler/pandas/core/frame.h"
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/time/time.h"

#include <string.h>

const Doubt *doubt_either(Vm *vm, const Doubt *a, const Doubt *b) {
    if (!a || !b || a == b)
        return a ? a : b;
    Doubt *doubt = NEW(vm->heap, Doubt);
    *doubt = (Doubt){.earlier = {a, b}};
    return doubt;
}

Col col_float_if(Vm *vm, Col col, const Rel *rows, const Expr *condition) {
    bool can_change = (col.dtype.kind == DT_INT || col.dtype.kind == DT_BOOL) && !col.dtype.masked;
    if (condition == ir_bool(vm->ir, false))
        return col;
    col.dtype.gaps_are_none = false;
    if (!can_change)
        return col;
    Doubt *doubt = NEW(vm->heap, Doubt);
    *doubt = (Doubt){rows, condition, {col.dtype.doubt}};
    col.dtype.doubt = doubt;
    return col;
}

Col col_with_none(Vm *vm, const Rel *rows, Col col) {
    col.dtype.gaps_are_none = col.dtype.kind != DT_CATEGORY;
    if (rows && col.dtype.kind == DT_BOOL && !col.dtype.masked && col.expr->nullable) {
        Doubt doubt = {rows, IR(vm->ir, IS_MISSING, col.expr), {col.dtype.doubt}, .is_of_none = true};
        col.dtype.doubt = arena_copy(vm->heap, &doubt, sizeof doubt);
    }
    return col;
}

Col col_may_gain_missing(Vm *vm, const Rel *rows, Col col) {
    return col_float_if(vm, col, rows, IR(vm->ir, IS_MISSING, col.expr));
}

// Whether any of the doubts that lead to `last` holds, as a question.
static const Expr *doubt_holds(Vm *vm, const Doubt *last, bool only_of_none) {
    Exprs reasons = {0};
    Map seen = {0};
    VECTOR(const Doubt *) waiting = {0};
    PUSH(vm->heap, waiting, last);
    while (waiting.count) {
        const Doubt *doubt = waiting.items[--waiting.count];
        if (!doubt || map_get(&seen, doubt))
            continue;
        map_put(vm->heap, &seen, doubt, doubt);
        if (doubt->condition && (doubt->is_of_none || !only_of_none))
            PUSH(vm->heap, reasons, frame_any(vm, &(Frame){.rows = doubt->rows}, doubt->condition));
        PUSH(vm->heap, waiting, doubt->earlier[0]);
        PUSH(vm->heap, waiting, doubt->earlier[1]);
    }
    return ir_any(vm->ir, reasons);
}

bool col_gaps_are_nan(Vm *vm, Col col) {
    if (!col.expr->nullable || col.dtype.gaps_are_none || !col.dtype.doubt)
        return false;
    const Expr *has_none = doubt_holds(vm, col.dtype.doubt, true);
    const Expr *has_gaps = doubt_holds(vm, col.dtype.doubt, false);
    bool are_nan = false;
    return has_gaps != has_none &&
           ask_bool(vm, IR(vm->ir, AND, has_gaps, IR(vm->ir, NOT, has_none)), &are_nan) && are_nan;
}

void cols_settle(Vm *vm, Cols cols) {
    // Questions that have all been made before the first is asked share a statement.
    for (size_t i = 0; i < cols.count; i++) {
        if (cols.items[i].dtype.doubt)
            doubt_holds(vm, cols.items[i].dtype.doubt, false);
    }
    for (size_t i = 0; i < cols.count; i++)
        cols.items[i] = col_settle(vm, cols.items[i]);
}

Col col_settle(Vm *vm, Col col) {
    const Doubt *doubt = col.dtype.doubt;
    col.dtype.doubt = NULL;
    bool holds = false;
    if (!doubt || !ask_bool(vm, doubt_holds(vm, doubt, false), &holds) || !holds)
        return col;
    if (col.dtype.kind == DT_BOOL)
        return (Col){col.label, col.expr, {DT_RAW, .gaps_are_none = col.dtype.gaps_are_none}};
    return col_computed(col, ir_cast(vm->ir, col.expr, TYPE_FLOAT));
}

bool col_categories(Vm *vm, Col col, Values *values) {
    Categories *categories = col.dtype.categories;
    if (categories->source && !categories->are_known) {
        Col source = {NULL, categories->source, categories->dtype};
        Frame *frame = frame_new(vm, categories->rows, (Order){0});
        frame = frame_group(vm, frame_filter(vm, frame, ir_is_known(vm->ir, source.expr)), COLS(source));
        Span at = vm->context->at;
        vm->context->at = categories->span;
        bool asked =
            frame && frame_values(vm, frame, frame->index.items[0], FETCH_VALUES, &categories->values);
        vm->context->at = at;
        if (!asked)
            return false;
        categories->are_known = true;
    }
    *values = categories->values;
    return true;
}

const Expr *col_codes(Vm *vm, Col col) {
    Ir *ir = vm->ir;
    Values values = {0};
    if (!col_categories(vm, col, &values) || values.count == 0)
        return ir_missing(ir, TYPE_INT);
    Exprs cases = {0};
    for (size_t i = 0; i < values.count; i++) {
        Col value = col_plain(col);
        Col category = col_of_value(vm, values.items[i]);
        if (!cols_make_comparable(vm, &value, &category))
            continue;
        PUSH(vm->heap, cases, IR(ir, EQUAL, value.expr, category.expr));
        PUSH(vm->heap, cases, ir_int(ir, (int64_t)i));
    }
    PUSH(vm->heap, cases, ir_missing(ir, TYPE_INT));
    return ir_call(ir, OP_CASE, cases);
}

const Expr *col_sort_value(Vm *vm, Col col) {
    if (col.dtype.kind == DT_CATEGORY && !col.dtype.categories->source)
        return col_codes(vm, col);
    col = object_unwrap(vm, col_plain(col));
    if ((col.dtype.kind == DT_OBJECT && !object_holds_clocks(col.dtype)) || col.expr->type == TYPE_OPAQUE) {
        refuse(vm->context, "sorting or grouping a column of mixed or unknown types");
        context_hint(vm->context, "convert it first, as with astype(str)");
    }
    return col.expr;
}

static bool is_missing_constant(Col col) {
    return col.expr->type == TYPE_NULL && col.dtype.kind == DT_RAW;
}

static bool same_text(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0);
}

static bool same_categories(Vm *vm, Dtype a, Dtype b) {
    if (a.categories == b.categories)
        return true;
    Values these = {0};
    Values those = {0};
    if (!col_categories(vm, (Col){.dtype = a}, &these) || !col_categories(vm, (Col){.dtype = b}, &those))
        return false;
    return labels_equal(vm, py_tuple(vm, these), py_tuple(vm, those));
}

static Dtype common_number(Vm *vm, Dtype a, Dtype b) {
    Dtype common = {a.kind == b.kind ? a.kind : DT_FLOAT, .masked = a.masked || b.masked};
    if (a.kind == b.kind && a.bits && b.bits && a.is_unsigned == b.is_unsigned) {
        common.bits = a.bits > b.bits ? a.bits : b.bits;
        common.is_unsigned = a.is_unsigned;
    }
    if (common.kind == DT_INT && !common.masked)
        common.doubt = doubt_either(vm, a.doubt, b.doubt);
    return common;
}

static Dtype common_dtype(Vm *vm, Dtype a, Dtype b) {
    if (a.kind == DT_CATEGORY && b.kind == DT_CATEGORY && same_categories(vm, a, b))
        return a;
    a = col_plain((Col){.dtype = a}).dtype;
    b = col_plain((Col){.dtype = b}).dtype;
    if (dtype_is_number(a) && dtype_is_number(b))
        return common_number(vm, a, b);
    bool alike = a.kind == b.kind && same_text(a.zone, b.zone);
    if (!alike || (a.kind == DT_PERIOD && !same_text(a.unit, b.unit)))
        return (Dtype){DT_OBJECT};
    a.masked |= b.masked;
    a.tags |= b.tags;
    a.level = a.level == b.level ? a.level : NULL;
    a.doubt = doubt_either(vm, a.doubt, b.doubt);
    if (a.kind != DT_PERIOD)
        a.unit = time_finer_unit(a.unit, b.unit);
    return a;
}

static bool all_gaps_are_none(Cols cols) {
    bool has_none = false;
    for (size_t i = 0; i < cols.count; i++) {
        if (cols.items[i].expr->nullable && !cols.items[i].dtype.gaps_are_none)
            return false;
        has_none |= cols.items[i].dtype.gaps_are_none;
    }
    return has_none;
}

static void wrap_all(Vm *vm, Cols cols) {
    Dtype dtype = {DT_OBJECT, .gaps_are_none = all_gaps_are_none(cols)};
    for (size_t i = 0; i < cols.count; i++) {
        cols.items[i] = object_wrap(vm, cols.items[i]);
        dtype.tags |= cols.items[i].dtype.tags;
    }
    for (size_t i = 0; i < cols.count; i++)
        cols.items[i].dtype = dtype;
}

void cols_unify(Vm *vm, Cols cols) {
    Dtype dtype = {DT_RAW};
    Type type = TYPE_NULL;
    for (size_t i = 0; i < cols.count; i++) {
        Col col = cols.items[i];
        // A boolean that was settled as an object is still a boolean to the IR.
        if (col.expr->type == TYPE_BOOL && col.dtype.kind == DT_RAW)
            col.dtype = (Dtype){DT_BOOL};
        if (is_missing_constant(col))
            continue;
        dtype = type == TYPE_NULL ? col.dtype : common_dtype(vm, dtype, col.dtype);
        if (dtype.kind == DT_OBJECT || !ir_common_type(type, col.expr->type, &type)) {
            wrap_all(vm, cols);
            return;
        }
    }
    dtype.gaps_are_none = all_gaps_are_none(cols);
    for (size_t i = 0; i < cols.count; i++) {
        cols.items[i].expr = ir_cast(vm->ir, cols.items[i].expr, type);
        cols.items[i].dtype = dtype;
    }
}

static bool is_number_to_python(Col col) {
    return dtype_is_numeric(col.dtype) || col.expr->type == TYPE_BOOL;
}

static bool is_moment(Dtype dtype) {
    return dtype.kind == DT_DATETIME || dtype.kind == DT_DATE;
}

bool cols_make_comparable(Vm *vm, Col *a, Col *b) {
    *a = object_unwrap(vm, col_plain(*a));
    *b = object_unwrap(vm, col_plain(*b));
    if (a->dtype.kind == DT_OBJECT || b->dtype.kind == DT_OBJECT) {
        *a = object_wrap(vm, *a);
        *b = object_wrap(vm, *b);
        return true;
    }
    bool alike = is_missing_constant(*a) || is_missing_constant(*b) ||
                 (is_number_to_python(*a) && is_number_to_python(*b)) ||
                 ((a->dtype.kind == b->dtype.kind || (is_moment(a->dtype) && is_moment(b->dtype))) &&
                  !a->dtype.zone == !b->dtype.zone &&
                  (a->dtype.kind != DT_PERIOD || same_text(a->dtype.unit, b->dtype.unit)));
    Type type = TYPE_NULL;
    if (!alike || !ir_common_type(a->expr->type, b->expr->type, &type))
        return false;
    a->expr = ir_cast(vm->ir, a->expr, type);
    b->expr = ir_cast(vm->ir, b->expr, type);
    return true;
}

// A decimal reads as the float that pandas would have made of it.
Col col_text(Vm *vm, const Frame *frame, Col col) {
    col = col_settle(vm, col_plain(col));
    const Expr *value = col.expr;
    if (col.dtype.kind == DT_OBJECT)
        return object_text(vm, frame, col);
    if (dtype_is_time(col.dtype))
        return time_text(vm, frame, col);
    bool is_float32 = col.dtype.kind == DT_FLOAT && col.dtype.bits;
    if (type_is_list(value->type) || value->type == TYPE_BYTES || is_float32) {
        refuse(vm->context, "converting lists, bytes or float32 values to text");
        return col_failed(vm);
    }
    if (value->type == TYPE_DECIMAL)
        value = ir_cast(vm->ir, value, TYPE_FLOAT);
    return col_computed(col, ir_cast(vm->ir, value, TYPE_TEXT));
}
