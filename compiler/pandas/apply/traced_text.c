// Text that varies, and the lists that splitting it makes: methods, subscripts, `in`, formats and iteration.
#include "compiler/pandas/apply/traced.h"
#include "compiler/pandas/text/text.h"
#include "compiler/pandas/time/time.h"
#include "compiler/python/builtins.h"

enum {
    UNASKED_ITEMS = 4,  // unpacking so many needs no question about the longest list
    MOST_UNROLLED = 12, // a loop over longer lists is not traced
};

static bool is_text(Vm *vm, Value *value) {
    return py_is_str(value) || (as_scalar(value) && col_of_value(vm, value).dtype.kind == DT_STR);
}

static bool is_list(const Value *value) {
    return as_scalar(value) && type_is_list(as_scalar(value)->col.expr->type);
}

static Value *partition(Vm *vm, const Expr *text, Value *separator) {
    Ir *ir = vm->ir;
    if (text_of(separator).length == 0)
        return py_raise(vm, "ValueError", "empty separator");
    const Expr *sought = ir_text(ir, text_of(separator));
    const Expr *at = IR(ir, FIND, text, sought);
    const Expr *is_found = IR(ir, GREATER_EQUAL, at, ir_int(ir, 0));
    const Expr *nothing = ir_text(ir, STR(""));
    const Expr *after =
        IR(ir, SUBSTRING, text, IR(ir, ADD, at, IR(ir, LENGTH, sought)), IR(ir, LENGTH, text));
    Values parts = VALUES(
        traced_known(vm, col_of(ir_if(ir, is_found, IR(ir, SUBSTRING, text, ir_int(ir, 0), at), text))),
        traced_known(vm, col_of(ir_if(ir, is_found, sought, nothing))),
        traced_known(vm, col_of(ir_if(ir, is_found, after, nothing))));
    return py_failed(vm) ? NULL : py_tuple(vm, parts);
}

Value *traced_text_method(Vm *vm, Value *self, Str name, const Arguments *arguments) {
    Arguments narrowed = {.keywords = arguments->keywords};
    for (size_t i = 0; i < arguments->positional.count; i++) {
        Value *value = traced_narrow(vm, arguments->positional.items[i]);
        if (!value)
            return NULL;
        if (value_is_missing(value) && !py_is_none(value))
            return py_raise(vm, "TypeError", "%.*s() cannot take a %s", STR_ARGS(name), py_type_name(value));
        PUSH(vm->heap, narrowed.positional, value);
    }
    Col text = col_of_value(vm, self);
    if (str_is(name, "partition") && narrowed.positional.count == 1 &&
        py_is_str(narrowed.positional.items[0]))
        return partition(vm, text.expr, narrowed.positional.items[0]);
    if (!text_has_python_method(name))
        return py_refuse(vm, "str.%.*s on text that differs from row to row", STR_ARGS(name));
    return traced_known(vm, text_python_method(vm, trace_frame(vm), text, name, &narrowed));
}

Value *traced_subscript(Vm *vm, Value *container, Value *key) {
    Ir *ir = vm->ir;
    Value *narrowed = traced_narrow(vm, container);
    key = narrowed ? traced_narrow(vm, key) : NULL;
    if (!key || narrowed != container)
        return py_get_item(vm, narrowed, key);
    if (!is_text(vm, container) && !is_list(container))
        return py_get_item(vm, traced_sample(vm, as_scalar(container)), py_int(vm, 0)) ? vm->not_implemented
                                                                                       : NULL;
    Col col = col_of_value(vm, container);
    if (py_is_slice(key)) {
        const Slice *slice = (const Slice *)key;
        Value *start = traced_narrow(vm, slice->start);
        Value *stop = traced_narrow(vm, slice->stop);
        if (start && stop && (py_is_float(start) || py_is_float(stop)))
            return py_raise(vm, "TypeError", "slice indices must be integers or None");
        return py_failed(vm) ? NULL : traced_known(vm, text_subscript(vm, col, key));
    }
    const Expr *position = traced_number(vm, key);
    if (!position || position->type != TYPE_INT)
        return py_raise(vm, "TypeError", "indices must be integers or slices");
    const Expr *length = is_list(container) ? IR(ir, LIST_LENGTH, col.expr) : IR(ir, LENGTH, col.expr);
    bool is_constant = position->kind == EXPR_CONSTANT;
    int64_t at = is_constant ? position->constant.integer : 0;
    const Expr *is_outside = IR(ir, OR, IR(ir, GREATER_EQUAL, position, length),
                                IR(ir, LESS, IR(ir, ADD, position, length), ir_int(ir, 0)));
    if (is_constant)
        is_outside = IR(ir, LESS_EQUAL, length, ir_int(ir, at < 0 ? -(at + 1) : at));
    // Splitting at a separator gives at least one part.
    bool is_certain = is_constant && (at == 0 || at == -1) && expr_is_call(col.expr, OP_SPLIT);
    if (!is_certain &&
        !trace_raise_if(vm, is_outside, "IndexError",
                        is_list(container) ? "list index out of range" : "string index out of range"))
        return NULL;
    return traced_known(vm, text_subscript(vm, col, key));
}

// Parts that were split at a separator cannot hold it, so one of them is found by a search of the whole.
static Value *list_contains(Vm *vm, const Expr *list, Value *item) {
    Ir *ir = vm->ir;
    const Expr *separator = expr_is_call(list, OP_SPLIT) ? list->args.items[1] : NULL;
    if (!separator || separator->kind != EXPR_CONSTANT || utf8_length(separator->constant.text) != 1 ||
        !py_is_str(item) || str_find(text_of(item), separator->constant.text, 0) >= 0)
        return NULL;
    const Expr *whole = IR(ir, CONCAT, separator, list->args.items[0], separator);
    const Expr *part = IR(ir, CONCAT, separator, ir_text(ir, text_of(item)), separator);
    return scalar_native(
        vm, col_of(ir_is_true(ir, IR(ir, GREATER_EQUAL, IR(ir, FIND, whole, part), ir_int(ir, 0)))));
}

Value *traced_text_contains(Vm *vm, Value *container, Value *item) {
    Ir *ir = vm->ir;
    Value *whole = traced_narrow(vm, container);
    Value *part = whole ? traced_narrow(vm, item) : NULL;
    if (!part || whole != container || part != item)
        return py_contains(vm, whole, part);
    if (is_list(whole)) {
        Value *found = list_contains(vm, as_scalar(whole)->col.expr, part);
        return found || py_failed(vm) ? found : vm->not_implemented;
    }
    if (!is_text(vm, whole))
        return py_contains(vm, traced_sample(vm, as_scalar(whole)), vm->none) ? vm->not_implemented : NULL;
    if (!is_text(vm, part))
        return py_raise(vm, "TypeError", "'in <string>' requires string as left operand");
    const Expr *at = IR(ir, FIND, col_of_value(vm, whole).expr, col_of_value(vm, part).expr);
    return scalar_native(vm, col_of(ir_is_true(ir, IR(ir, GREATER_EQUAL, at, ir_int(ir, 0)))));
}

typedef struct ListIterator {
    Value base;
    const Expr *list;
    int64_t next;
} ListIterator;

// Each turn is a branch. The longest list in the data ends a loop that nothing else does.
static Value *next_element(Vm *vm, Value *self) {
    Ir *ir = vm->ir;
    ListIterator *iterator = (ListIterator *)self;
    const Expr *length = IR(ir, LIST_LENGTH, iterator->list);
    const Expr *has_more = IR(ir, GREATER, length, ir_int(ir, iterator->next));
    int64_t longest = UNASKED_ITEMS;
    if (!trace_frame(vm))
        return py_refuse(vm, "a loop over a list that differs from group to group");
    if (iterator->next >= UNASKED_ITEMS &&
        !ask_int(vm, REDUCE(vm, &(Frame){.rows = trace_frame(vm)->rows}, MAX, length), &longest))
        return NULL;
    if (longest > MOST_UNROLLED)
        return py_refuse(vm, "a loop over lists of more than %d items", MOST_UNROLLED);
    bool goes_on = false;
    if (iterator->next >= longest)
        trace_raise_if(vm, has_more, "RuntimeError", "a list is longer than any was when this was compiled");
    else if (trace_decide(vm, has_more, &goes_on) && goes_on)
        return traced_known(vm, col_of(IR(ir, LIST_GET, iterator->list, ir_int(ir, iterator->next++))));
    return NULL;
}

Value *traced_iterate(Vm *vm, Value *self) {
    static const Class iterator_class = {"list_iterator", .next = next_element};
    Value *narrowed = traced_narrow(vm, self);
    if (narrowed != self)
        return py_iterate(vm, narrowed);
    ListIterator *iterator = NEW_VALUE(vm, ListIterator, &iterator_class);
    iterator->list = as_scalar(self)->col.expr;
    return &iterator->base;
}

static Value *join(Vm *vm, const Call *call) {
    Value *parts = arg_or_none(call, "parts");
    if (!is_list(parts) || as_scalar(parts)->col.expr->type != TYPE_TEXT_LIST)
        return vm->not_implemented;
    const Expr *separator = col_of_value(vm, arg_or_none(call, "separator")).expr;
    return traced_known(vm, col_of(IR(vm->ir, LIST_JOIN, as_scalar(parts)->col.expr, separator)));
}

static Value *format(Vm *vm, const Call *call) {
    Value *value = arg_or_none(call, "value");
    Str spec = arg_str(call, "spec");
    if (spec.length == 0)
        return py_call(vm, py_class(vm, &str_class), VALUES(value));
    Col col = col_settle(vm, as_scalar(value)->col);
    // The spec is tried on a value of the type, which raises whatever Python would for the pair.
    Value *sample = traced_sample(vm, &(Scalar){.col = col});
    if (!py_call(vm, builtins_find(vm, STR("format")), VALUES(sample, py_str(vm, spec))))
        return NULL;
    if (dtype_is_time(col.dtype))
        return traced_known(vm, time_format(vm, col, spec));
    return traced_known(vm, text_format(vm, trace_frame(vm), col, spec));
}

const Method traced_text[] = {
    {"str.join", "separator: lazy, parts: lazy", join, NARROWS},
    {"format", "value: lazy, spec: str = ''", format, NARROWS},
    {0},
};
