// Finding, dropping and filling missing values.
#include "compiler/pandas/apply/row.h"
#include "compiler/pandas/compute/cells.h"
#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/registry.h"

enum {
    FIND_MISSING,
    FIND_KNOWN,
};

static Col test_presence(Vm *vm, const Frame *frame, Col col, const void *user) {
    (void)frame;
    const Call *call = user;
    return col_of(call->method->variant == FIND_KNOWN ? ir_is_known(vm->ir, col.expr)
                                                      : IR(vm->ir, IS_MISSING, col.expr));
}

static Value *presence_in(Vm *vm, const Call *call, const Frame *frame) {
    Frame *found = frame_map(vm, frame, test_presence, call);
    if (!found || found->base.cls != &index_class)
        return frame_result(vm, found);
    if (found->columns.count > 1)
        return py_raise(vm, "NotImplementedError", "isna is not defined for MultiIndex");
    return frame_result(vm, frame_with(vm, found, &array_class, COLS(col_of(found->columns.items[0].expr))));
}

static Value *isna(Vm *vm, const Call *call) {
    return presence_in(vm, call, self_frame(call));
}

static Value *pandas_isna(Vm *vm, const Call *call) {
    Value *value = row_made_real(vm, arg_or_none(call, "obj"));
    if (!value)
        return NULL;
    if (as_scalar(value))
        return scalar_native(vm, test_presence(vm, NULL, as_scalar(value)->col, call));
    if (as_frame(value) || py_is_list(value))
        return presence_in(vm, call, as_frame(value) ? as_frame(value) : array_of(vm, value));
    return py_bool(vm, value_is_missing(value) == (call->method->variant == FIND_MISSING));
}

static Value *hasnans(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    return scalar_native(vm,
                         col_of(frame_any(vm, frame, IR(vm->ir, IS_MISSING, frame->columns.items[0].expr))));
}

// Whether a row has enough known values among `cols`.
static const Expr *is_full_enough(Vm *vm, const Call *call, Cols cols) {
    Ir *ir = vm->ir;
    Exprs known = {0};
    for (size_t i = 0; i < cols.count; i++)
        PUSH(vm->heap, known, ir_is_known(ir, cols.items[i].expr));
    if (!arg(call, "thresh"))
        return arg(call, "how") && arg_is(call, "how", "all") ? ir_any(ir, known) : ir_all(ir, known);
    const Expr *count = ir_int(ir, 0);
    for (size_t i = 0; i < known.count; i++)
        count = IR(ir, ADD, count, ir_cast(ir, known.items[i], TYPE_INT));
    return IR(ir, GREATER_EQUAL, count, col_of_value(vm, arg(call, "thresh")).expr);
}

static Frame *drop_rows(Vm *vm, const Call *call, const Frame *frame) {
    Cols cols = frame->columns;
    if (arg(call, "subset") && !frame_columns(vm, frame, arg_list(call, "subset"), &cols))
        return NULL;
    return frame_filter(vm, frame, is_full_enough(vm, call, cols));
}

static const Expr *keeps_column(Vm *vm, const Call *call, const Frame *frame, Col col) {
    Ir *ir = vm->ir;
    const Expr *known = REDUCE(vm, frame, COUNT, col.expr);
    if (arg(call, "thresh"))
        return IR(ir, GREATER_EQUAL, known, col_of_value(vm, arg(call, "thresh")).expr);
    if (arg(call, "how") && arg_is(call, "how", "all"))
        return IR(ir, GREATER, known, ir_int(ir, 0));
    return IR(ir, EQUAL, known, frame_count(vm, frame));
}

// The answers are fetched as deciding columns, so that `--facts` pins them.
static Frame *drop_columns(Vm *vm, const Call *call, const Frame *frame) {
    const Frame *seen = frame;
    if (arg(call, "subset")) {
        Value *labels = py_list(vm, arg_list(call, "subset"));
        seen = as_frame(py_get_item(vm, py_get_attribute(vm, call->self, STR("loc")), labels));
    }
    if (!seen || !frame_must_be_whole(vm, frame, "dropna(axis=1)"))
        return NULL;
    Cols verdicts = {0};
    for (size_t i = 0; i < seen->columns.count; i++)
        PUSH(vm->heap, verdicts, col_of(keeps_column(vm, call, seen, seen->columns.items[i])));
    Values keeps = {0};
    if (!frame_values(vm, frame_literal(vm, verdicts.count), col_of_cells(vm, verdicts), FETCH_COLUMNS,
                      &keeps))
        return NULL;
    Cols kept = {0};
    for (size_t i = 0; i < keeps.count; i++) {
        if (keeps.items[i] == vm->true_value)
            PUSH(vm->heap, kept, frame->columns.items[i]);
    }
    return frame_with(vm, frame, &frame_class, kept);
}

static Value *dropna(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    if (arg(call, "how") && arg(call, "thresh"))
        return py_raise(vm, "TypeError",
                        "You cannot set both the how and thresh arguments at the same time.");
    bool drops_columns = arg(call, "axis") && arg_int(call, "axis") == 1;
    if (drops_columns && !frame_is_table(frame))
        return py_raise(vm, "ValueError", "No axis named 1 for object type Series");
    Frame *kept = drops_columns ? drop_columns(vm, call, frame) : drop_rows(vm, call, frame);
    if (kept && arg_bool(call, "ignore_index"))
        frame_renumber(vm, kept);
    return frame_result(vm, kept);
}

// A value for each column; a column that has none gets a missing one.
static bool fill_values(Vm *vm, const Call *call, const Frame *frame, Cols *fills) {
    Value *value = arg_or_none(call, "value");
    if (py_is_list(value) || py_is_tuple(value) || (is_dataframe(value) && !frame_is_table(frame)))
        return fail(vm->context, "TypeError",
                    "\"value\" parameter must be a scalar or dict, but you passed a \"%s\"",
                    py_type_name(value));
    bool by_rows = arg(call, "axis") && arg_int(call, "axis") == 1;
    if (py_is_dict(value) && (by_rows || !frame_is_table(frame)))
        value = py_call(vm, py_class(vm, &series_class), VALUES(value));
    if (!value || !py_is_dict(value))
        return value && frame_broadcast(vm, frame, value, by_rows, fills);
    for (size_t i = 0; i < frame->columns.count; i++) {
        Value *fill = dict_get(vm, value, col_label(vm, frame->columns.items[i]));
        if (fill && py_is_dict(fill))
            fill = py_call(vm, py_class(vm, &series_class), VALUES(fill));
        PUSH(vm->heap, *fills, frame_align(vm, frame, fill ? fill : vm->none));
    }
    return !py_failed(vm);
}

static Value *fill_from_neighbours(Vm *vm, const Call *call) {
    if (arg(call, "value"))
        return py_raise(vm, "ValueError", "Cannot specify both 'value' and 'method'.");
    const char *method = arg_is(call, "method", "ffill") || arg_is(call, "method", "pad") ? "ffill" : "bfill";
    Keywords keywords =
        KEYWORDS(KEYWORD("limit", arg_or_none(call, "limit")), KEYWORD("axis", arg(call, "axis")));
    keywords.count = arg(call, "axis") ? 2 : 1;
    return frame_result(vm, frame_call(vm, self_frame(call), method, NO_VALUES, keywords));
}

static Value *fillna(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    const Frame *frame = self_frame(call);
    if (arg(call, "method"))
        return fill_from_neighbours(vm, call);
    if (!arg_given(call, "value"))
        return py_raise(vm, "TypeError", "fillna() missing 1 required positional argument: 'value'");
    if (arg(call, "limit") && arg_int(call, "limit") < 1)
        return py_raise(vm, "ValueError", "Limit must be greater than 0");
    if (arg(call, "limit") && arg(call, "axis") && arg_int(call, "axis") == 1)
        return py_refuse(vm, "fillna with both limit and axis=1");
    Cols fills = {0};
    if (!fill_values(vm, call, frame, &fills))
        return NULL;
    Replacements replacements = {0};
    for (size_t i = 0; i < fills.count; i++) {
        Replacement replacement = {frame->columns.items[i]};
        const Expr *is_gap = IR(ir, IS_MISSING, replacement.col.expr);
        if (arg(call, "limit")) {
            Fold gaps = {FOLD_COUNT_ROWS, .filter = is_gap, .bounds = {BOUNDS_ROWS, UNBOUNDED_BEFORE, 0}};
            const Expr *limit = ir_int(ir, arg_int(call, "limit"));
            is_gap = IR(ir, AND, is_gap, IR(ir, LESS_EQUAL, frame_window(vm, frame, gaps), limit));
        }
        if (!expr_is_missing(fills.items[i].expr))
            replacement_add(vm, &replacement, is_gap, fills.items[i]);
        PUSH(vm->heap, replacements, replacement);
    }
    return frame_replace(vm, frame, replacements);
}

const Method missing_methods[] = {
    {"isna", "", isna, ON_ALL | PER_GROUP, FIND_MISSING},
    {"isnull", "", isna, ON_BOTH | ON_INDEX | PER_GROUP, FIND_MISSING},
    {"notna", "", isna, ON_BOTH | ON_INDEX | PER_GROUP, FIND_KNOWN},
    {"notnull", "", isna, ON_BOTH | ON_INDEX | PER_GROUP, FIND_KNOWN},
    {"hasnans", "", hasnans, ON_SERIES | ON_INDEX | PER_GROUP | METHOD_PROPERTY},
    {"dropna",
     "axis: axis = 0, how: any|all = None, thresh: lazy = None, subset: list = None, inplace: bool = False, "
     "ignore_index: bool = False",
     dropna, ON_FRAME | PER_GROUP},
    {"dropna", "axis: axis = 0, inplace: bool = False, how: any|all = None, ignore_index: bool = False",
     dropna, ON_SERIES | PER_GROUP},
    {"dropna", "how: any|all = None", dropna, ON_INDEX | ON_ARRAY | PER_GROUP},
    {"fillna",
     "value: lazy = None, *, method: ffill|pad|bfill|backfill = None, axis: axis = None, "
     "inplace: bool = False, limit: int = None",
     fillna, ON_ALL | PER_GROUP},
    {0},
};

const Method missing_functions[] = {
    {"isna", "obj: lazy", pandas_isna, 0, FIND_MISSING},
    {"isnull", "obj: lazy", pandas_isna, 0, FIND_MISSING},
    {"notna", "obj: lazy", pandas_isna, 0, FIND_KNOWN},
    {"notnull", "obj: lazy", pandas_isna, 0, FIND_KNOWN},
    {0},
};
