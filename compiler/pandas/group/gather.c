// Python's own collections and reductions of a group's values: `sorted(set(s))`, `", ".join(s)`, `max(s)`.
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/group/groupby.h"

// A list or a set of each group's values. Its frame is an array of them, in the list's order.
static const Class gathered_list_class, gathered_set_class;

bool frame_varies(const Value *self) {
    return as_frame(self)->grouping != NULL;
}

static bool always_varies(const Value *self) {
    (void)self;
    return true;
}

static Frame *values_in(const Value *value) {
    if (value->cls == &gathered_list_class || value->cls == &gathered_set_class)
        return ((const Accessor *)value)->frame;
    return is_vector(value) && as_frame(value)->columns.count == 1 ? as_frame(value) : NULL;
}

static Value *gathered(Vm *vm, const Class *cls, const Frame *values) {
    return accessor_new(vm, cls,
                        frame_with(vm, values, &array_class, COLS(col_plain(values->columns.items[0]))));
}

Col col_collect(Vm *vm, const Frame *frame, Col col) {
    col = col_settle(vm, col_plain(col));
    const Expr *value = col.expr->type == TYPE_DECIMAL ? ir_cast(vm->ir, col.expr, TYPE_FLOAT) : col.expr;
    if (type_list_of(value->type) == TYPE_NULL || col.dtype.zone ||
        col.dtype.kind != dtype_of_type(value->type).kind) {
        refuse(vm->context, "lists of values of dtype %s", dtype_name(vm, col.dtype));
        return col_failed(vm);
    }
    const Expr *list = REDUCE(vm, frame, COLLECT, value);
    return col_computed(col, IR(vm->ir, COALESCE, list, ir_constant(vm->ir, (Datum){.type = list->type})));
}

// Refuses unless the condition, a reduction of the frame, is false for every group.
static bool refuse_if_ever(Vm *vm, const Frame *frame, const Expr *condition, const char *what) {
    const Grouping *grouping = frame->grouping;
    if (grouping)
        condition = frame_any(vm, &(Frame){.rows = ir_group(vm->ir, grouping->rows, grouping->keys)},
                              grouping_collapse(vm, grouping, condition));
    bool holds = false;
    return ask_bool(vm, condition, &holds) && (!holds || refuse(vm->context, "%s", what));
}

// Python's sets and sorts treat NaN in ways that depend on where it is.
static bool has_no_missing(Vm *vm, const Frame *values) {
    const Expr *value = values->columns.items[0].expr;
    return refuse_if_ever(vm, values, frame_any(vm, values, IR(vm->ir, IS_MISSING, value)),
                          "a set or a sorted list of values that may be missing");
}

Col col_of_group_result(Vm *vm, Value *result) {
    const Frame *values = values_in(result);
    if (!values && !as_frame(result))
        return col_of_value(vm, result);
    if (!values || result->cls == &gathered_set_class ||
        (!values->grouping && !expr_is_valid_over(vm->ir, values->columns.items[0].expr, values->rows))) {
        refuse(vm->context, "a function that returns a %s here", py_type_name(result));
        return col_failed(vm);
    }
    Col col = col_labelled(values->columns.items[0], NULL);
    if (result->cls == &gathered_list_class || result->cls == &array_class)
        return col_collect(vm, values, col);
    // pandas takes a Series of one value for that value.
    const Expr *is_not_single = IR(vm->ir, NOT_EQUAL, frame_count(vm, values), ir_int(vm->ir, 1));
    refuse_if_ever(vm, values, is_not_single, "an aggregation that returns several values");
    return col_with(col, REDUCE(vm, values, FIRST, col.expr));
}

static Value *join(Vm *vm, Value *separator, const Frame *values) {
    Ir *ir = vm->ir;
    Col col = col_plain(values->columns.items[0]);
    if (!py_is_str(separator) || col.dtype.kind != DT_STR)
        return py_refuse(vm, "joining values of dtype %s", dtype_name(vm, col.dtype));
    const Expr *text = REDUCE(vm, values, JOIN_TEXT, col.expr, ir_text(ir, text_of(separator)));
    text = reduction_check(vm, values, IR(ir, COALESCE, text, ir_text(ir, STR(""))),
                           frame_any(vm, values, IR(ir, IS_MISSING, col.expr)),
                           (Complaint){"TypeError", "sequence item: expected str instance, float found",
                                       "drop the missing values first, with dropna()"});
    return scalar_native(vm, col_of(text));
}

static Value *sorted(Vm *vm, const Frame *values, Keywords keywords) {
    bool descending = false;
    if (keywords.count > 1 || (keywords.count && !str_is(keywords.items[0].name, "reverse")))
        return py_refuse(vm, "sorted() of a group with a key");
    if ((keywords.count && !py_truth(vm, keywords.items[0].value, &descending)) ||
        !has_no_missing(vm, values))
        return NULL;
    Order order = {0};
    order_add(vm, &order, col_plain(values->columns.items[0]), descending, false);
    return gathered(vm, &gathered_list_class, frame_sort(vm, values, order));
}

// Every comparison with NaN is false, so Python's `min` and `max` keep one that comes first and skip others.
static Value *extreme(Vm *vm, const Frame *values, ReductionKind kind) {
    Ir *ir = vm->ir;
    Col col = col_plain(values->columns.items[0]);
    if (col.dtype.kind == DT_STR && !has_no_missing(vm, values))
        return NULL;
    const Expr *found = col_reduce(vm, values, col, reduction_of(kind)).expr;
    if (col.dtype.kind != DT_STR && col.expr->nullable)
        found = ir_only_if(ir, ir_is_known(ir, REDUCE(vm, values, FIRST, col.expr)), found);
    if (!values->grouping || values->rows != values->grouping->rows)
        found = reduction_check(vm, values, found, IR(ir, EQUAL, frame_count(vm, values), ir_int(ir, 0)),
                                (Complaint){"ValueError", "iterable argument is empty"});
    return scalar_native(vm, col_with(col, found));
}

static Value *reduced(Vm *vm, const Frame *values, ReductionKind kind) {
    Col col = col_plain(values->columns.items[0]);
    if (kind == REDUCE_SUM && !dtype_is_numeric(col.dtype))
        return py_refuse(vm, "Python's sum() of values of dtype %s", dtype_name(vm, col.dtype));
    return scalar_native(vm, col_reduce(vm, values, col, (Reduction){kind, .keeps_missing = true}));
}

// False for a method of a whole frame that is given a group's rows, as in `df.x.isin(group.x)`.
static bool may_call(Vm *vm, Str callee, const Arguments *arguments) {
    Values all = arguments->positional;
    if (all.count == 0 || !as_frame(all.items[0]) || py_varies(all.items[0]) ||
        str_is(callee, "operator.getitem"))
        return true;
    all.capacity = 0;
    for (size_t i = 0; i < arguments->keywords.count; i++)
        PUSH(vm->heap, all, arguments->keywords.items[i].value);
    return per_group_may_meet(vm, all, true);
}

Value *per_group_call(Vm *vm, const char *name, const Arguments *arguments) {
    Values given = arguments->positional;
    Str callee = str_of(name);
    if (!may_call(vm, callee, arguments))
        return NULL;
    if (str_is(callee, "str.join") && given.count == 2 && values_in(given.items[1])) {
        if (given.items[1]->cls == &gathered_set_class)
            return py_refuse(vm, "joining a set, whose order is arbitrary");
        return join(vm, given.items[0], values_in(given.items[1]));
    }
    const Frame *values = given.count == 1 ? values_in(given.items[0]) : NULL;
    if (values && str_is(callee, "sorted"))
        return sorted(vm, values, arguments->keywords);
    if (!values || arguments->keywords.count)
        return vm->not_implemented;
    if (str_is(callee, "list") && given.items[0]->cls != &gathered_set_class)
        return gathered(vm, &gathered_list_class, values);
    if (str_is(callee, "set"))
        return has_no_missing(vm, values)
                   ? gathered(vm, &gathered_set_class, frame_unique(vm, values, values->columns))
                   : NULL;
    Reduction reduction;
    if (!names_include("sum min max any all", callee) || !reduction_named(callee, &reduction))
        return vm->not_implemented;
    bool is_extreme = reduction.kind == REDUCE_MIN || reduction.kind == REDUCE_MAX;
    return is_extreme ? extreme(vm, values, reduction.kind) : reduced(vm, values, reduction.kind);
}

static Value *gathered_length(Vm *vm, Value *self) {
    return py_length(vm, &values_in(self)->base);
}

static Value *gathered_contains(Vm *vm, Value *self, Value *item) {
    const Frame *values = values_in(self);
    Col value = values->columns.items[0];
    Col sought = col_of_value(vm, item);
    if (!cols_make_comparable(vm, &value, &sought))
        return vm->false_value;
    const Expr *equal = IR(vm->ir, EQUAL, value.expr, frame_spread(vm, values, sought.expr));
    return scalar_native(vm, col_of(frame_any(vm, values, equal)));
}

static Value *gathered_item(Vm *vm, Value *self, Value *key) {
    Value *item = py_get_item(vm, &values_in(self)->base, key);
    return is_vector(item) ? gathered(vm, &gathered_list_class, as_frame(item)) : item;
}

// Anything else needs the values themselves, and a refusal here makes the caller fetch each group.
static Value *gathered_resolve(Vm *vm, Value *self) {
    return py_refuse(vm, "this use of a %s of each group's values", py_type_name(self));
}

static Value *gathered_binary(Vm *vm, Operator op, Value *left, Value *right) {
    (void)op;
    return gathered_resolve(vm, values_in(left) ? left : right);
}

static const Class gathered_list_class = {
    "list",
    .base = &accessor_class,
    .binary = gathered_binary,
    .length = gathered_length,
    .contains = gathered_contains,
    .get_item = gathered_item,
    .resolve = gathered_resolve,
    .varies = always_varies,
    .intercept = per_group_call,
};

static const Class gathered_set_class = {
    "set",
    .base = &accessor_class,
    .binary = gathered_binary,
    .length = gathered_length,
    .contains = gathered_contains,
    .resolve = gathered_resolve,
    .varies = always_varies,
    .intercept = per_group_call,
};
