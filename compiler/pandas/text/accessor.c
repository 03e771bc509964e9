// The `.str` accessor, and the way into the same methods for a `str` that varies.
#include "compiler/pandas/text/accessor.h"

#include "compiler/pandas/core/object.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/registry.h"

static const Method *const tables[] = {text_case_methods,  text_edit_methods,   text_pattern_methods,
                                       text_split_methods, text_encode_methods, NULL};

static const Class varying_str_class = {"str", .base = &accessor_class, .methods = tables,
                                        .receiver = OF_STR};

static bool is_of_accessor(const Call *call) {
    return call->self->cls != &varying_str_class;
}

const Expr *text_operand(Vm *vm, Value *value, Type type) {
    if (!value || py_is_none(value))
        return NULL;
    const Expr *expr = col_plain(col_of_value(vm, value)).expr;
    bool is_plain = as_scalar(value) || py_is_str(value) || py_is_int(value);
    if (is_plain && (expr->type == type || (type == TYPE_INT && expr->type == TYPE_BOOL)))
        return ir_cast(vm->ir, expr, type);
    fail(vm->context, "TypeError", "expected %s, not %s", type == TYPE_INT ? "an integer" : "a string",
         py_type_name(value));
    return ir_missing(vm->ir, type);
}

Col text_col(Vm *vm, const Call *call, const Expr *expr) {
    const Subject *subject = subject_of(call);
    Col col = col_computed(subject->col, expr);
    col.dtype.masked = subject->col.dtype.masked && !type_is_list(expr->type);
    if (expr->type == TYPE_TEXT && is_of_accessor(call) && subject->gives_objects)
        col.dtype.tags = 1U << TAG_STR;
    if (!is_of_accessor(call) || col.dtype.masked || (expr->type != TYPE_INT && expr->type != TYPE_BOOL))
        return col;
    return col_may_gain_missing(vm, subject->base.frame->rows, col);
}

static const Expr *fill_condition(Vm *vm, const Call *call, const Expr *condition) {
    const Subject *subject = subject_of(call);
    Value *na = arg(call, "na");
    if (na && py_is_bool(na))
        return IR(vm->ir, COALESCE, condition, ir_bool(vm->ir, int_of(na)));
    if (na && !value_is_missing(na))
        fail(vm->context, "ValueError", "na must be None, pd.NA, np.nan, True, or False; got %s",
             py_show(vm, na));
    return subject->holds_objects || subject->col.dtype.masked ? condition : ir_is_true(vm->ir, condition);
}

Value *text_result(Vm *vm, const Call *call, const Expr *expr) {
    if (!is_of_accessor(call))
        return scalar_native(vm, text_col(vm, call, expr));
    const Frame *frame = self_frame(call);
    if (expr->type != TYPE_BOOL)
        return frame_result(vm, frame_like(vm, frame, text_col(vm, call, expr)));
    Col col = text_col(vm, call, fill_condition(vm, call, expr));
    if (frame->base.cls == &index_class)
        return frame_result(vm, frame_with(vm, frame, &array_class, COLS(col_labelled(col, NULL))));
    return frame_result(vm, frame_like(vm, frame, col));
}

Value *text_table(Vm *vm, const Call *call, Cols columns) {
    const Frame *frame = self_frame(call);
    for (size_t i = 0; i < columns.count && !subject_of(call)->holds_objects; i++)
        columns.items[i].dtype.tags = 0;
    if (frame->base.cls != &index_class)
        return frame_result(vm, frame_with(vm, frame, &frame_class, columns));
    for (size_t i = 0; i < columns.count; i++)
        columns.items[i].label = NULL;
    return frame_result(vm, frame_with(vm, frame, &index_class, columns));
}

const Expr *text_matches(Vm *vm, const Expr *text, const char *pattern) {
    return IR(vm->ir, REGEX_SEARCH, text,
              ir_text(vm->ir, str_of(arena_printf(vm->heap, RE2_PREFIX "%s", pattern))));
}

static Value *subject_new(Vm *vm, const Class *cls, const Frame *frame, Col col) {
    Subject *subject = NEW_VALUE(vm, Subject, cls);
    subject->base.frame = frame ? frame_copy(vm, frame) : NULL;
    bool is_category = col.dtype.kind == DT_CATEGORY;
    col = col_plain(col);
    subject->holds_objects = cls == &varying_str_class || col.dtype.tags;
    subject->as_python = subject->holds_objects || is_category;
    subject->gives_objects = (col.dtype.tags || is_category || type_is_list(col.expr->type)) &&
                             !(frame && frame->base.cls == &index_class);
    subject->col =
        col.dtype.kind == DT_OBJECT ? col_labelled(object_cells(vm, col, TAG_STR), col.label) : col;
    subject->text = col.expr->type == TYPE_NULL ? ir_missing(vm->ir, TYPE_TEXT) : subject->col.expr;
    return &subject->base.base;
}

bool text_has_python_method(Str name) {
    return class_find_method(&varying_str_class, name);
}

Col text_python_method(Vm *vm, const Frame *frame, Col col, Str name, const Arguments *arguments) {
    Value *subject = subject_new(vm, &varying_str_class, frame, col);
    Value *result = method_call(vm, class_find_method(&varying_str_class, name), subject, arguments);
    return result ? as_scalar(result)->col : col_failed(vm);
}

static Value *invoke(Vm *vm, const Call *call) {
    if (type_is_list(subject_of(call)->text->type) && !(call->method->flags & TAKES_LISTS)) {
        refuse(vm->context, "str.%s on lists is not supported", call->method->name);
        return py_hint(vm, "take an element with .str[i], or use explode() first");
    }
    return call->method->run(vm, call);
}

static Value *get_item(Vm *vm, Value *self, Value *key) {
    const Slice *slice = (const Slice *)key;
    if (py_is_slice(key))
        return py_call_method(vm, self, "slice", VALUES(slice->start, slice->stop, slice->step));
    return py_call_method(vm, self, "get", VALUES(key));
}

static Value *iterate(Vm *vm, Value *self) {
    return py_raise(vm, "TypeError", "'%s' object is not iterable", py_type_name(self));
}

const Class str_accessor_class = {
    "StringMethods",      "pandas",           &accessor_class,  tables, OF_ACCESSOR, "wrap",
    .get_item = get_item, .iterate = iterate, .invoke = invoke,
};

static Value *get_accessor(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    if (frame->columns.count != 1)
        return py_raise(vm, "AttributeError", "Can only use .str accessor with Index, not MultiIndex");
    Col col = col_plain(frame->columns.items[0]);
    Type type = col.expr->type;
    if (col.dtype.kind == DT_OBJECT && col.dtype.tags & 1U << TAG_HANDLE)
        return accessor_new(vm, &object_accessor_class, frame_copy(vm, frame));
    if (type == TYPE_BYTES || type == TYPE_OPAQUE)
        return py_refuse(vm, ".str on %s values is not supported", type_name(type));
    bool has_text = col.dtype.kind == DT_OBJECT ? col.dtype.tags & 1U << TAG_STR : type == TYPE_TEXT;
    if (!has_text && type != TYPE_NULL && !type_is_list(type)) {
        fail(vm->context, "AttributeError", "Can only use .str accessor with string values, not %s",
             dtype_name(vm, col.dtype));
        return py_hint(vm, "convert it first, with astype(str)");
    }
    return subject_new(vm, &str_accessor_class, frame, frame->columns.items[0]);
}

const Method text_members[] = {
    {"str", "", get_accessor, METHOD_PROPERTY | ON_SERIES | ON_INDEX | PER_GROUP},
    {0},
};
