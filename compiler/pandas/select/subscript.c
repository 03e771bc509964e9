// `frame[key]`, and columns as attributes.
#include "compiler/pandas/select/select.h"

static Value *construct(Vm *vm, const Call *call) {
    return py_refuse(vm, "%s(...)", call->method->name);
}

const Method frame_constructor = {"DataFrame", "*args, **kwargs", construct};
const Method series_constructor = {"Series", "*args, **kwargs", construct};
const Method index_constructor = {"Index", "*args, **kwargs", construct};

Value *frame_get_item(Vm *vm, Value *self, Value *key) {
    Frame *frame = as_frame(self);
    if (is_vector(key) && as_frame(key)->columns.items[0].expr->type == TYPE_BOOL)
        return frame_result(vm, frame_filter(vm, frame, frame_align(vm, frame, key).expr));
    if (!is_dataframe(self) || py_is_slice(key))
        return py_refuse(vm, "this subscript of a %s", self->cls->name);
    if (value_is_scalar(key))
        return frame_result(vm, frame_series(vm, frame, frame_column(vm, frame, key)));
    Values labels = {0};
    Cols cols = {0};
    if (!py_to_values(vm, key, &labels) || !frame_columns(vm, frame, labels, &cols))
        return NULL;
    return frame_result(vm, frame_with(vm, frame, &frame_class, cols));
}

bool frame_set_item(Vm *vm, Value *self, Value *key, Value *value) {
    if (!is_dataframe(self) || !value || !py_is_str(key))
        return refuse(vm->context, "this assignment to a %s", self->cls->name);
    Frame *frame = frame_copy(vm, as_frame(self));
    frame_put(vm, frame, col_labelled(frame_align(vm, frame, value), key));
    return frame_repoint(vm, as_frame(self), frame);
}

Value *frame_get_attribute(Vm *vm, Value *self, Str name) {
    Value *label = py_str(vm, name);
    bool is_column = is_dataframe(self) && cols_find(vm, as_frame(self)->columns, label) >= 0;
    return is_column ? frame_get_item(vm, self, label) : NULL;
}

bool frame_set_attribute(Vm *vm, Value *self, Str name, Value *value) {
    (void)value;
    return refuse(vm->context, "assigning to %s.%.*s", self->cls->name, STR_ARGS(name));
}

Value *frame_contains(Vm *vm, Value *self, Value *item) {
    if (!is_dataframe(self))
        return py_refuse(vm, "`in` on a %s", self->cls->name);
    return py_bool(vm, cols_find(vm, as_frame(self)->columns, item) >= 0);
}

static Value *assign(Vm *vm, const Call *call) {
    Value *result = frame_result(vm, frame_copy(vm, self_frame(call)));
    for (size_t i = 0; i < call->more_keywords.count; i++) {
        Keyword keyword = call->more_keywords.items[i];
        Value *value = py_is_callable(keyword.value) ? py_call(vm, keyword.value, VALUES(result)) : keyword.value;
        if (!value || !frame_set_item(vm, result, py_str(vm, keyword.name), value))
            return NULL;
    }
    return result;
}

const Method subscript_methods[] = {
    {"assign", "**columns", assign, ON_FRAME | PER_GROUP},
    {0},
};
