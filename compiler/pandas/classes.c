// DataFrame, Series, Index and ndarray as classes, put together from the families' tables.
#include "compiler/pandas/compute/compute.h"
#include "compiler/pandas/core/real_names.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/group/group.h"
#include "compiler/pandas/io/io.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/select.h"

static const Method *const method_tables[] = {
#define METHODS(table) table,
#include "compiler/pandas/tables.def"
    NULL,
};

static bool frame_truth(Vm *vm, Value *self, bool *truth) {
    const Frame *frame = as_frame(self);
    int64_t length = 0;
    Values only = {0};
    if (self->cls == &array_class && frame_length(vm, frame, &length) && length == 1)
        return frame_values(vm, frame, frame->columns.items[0], FETCH_ANSWER, &only) &&
               py_truth(vm, only.items[0], truth);
    fail(vm->context, "ValueError", "The truth value of a %s is ambiguous.", self->cls->name);
    return context_hint(vm->context, "use & and | in place of `and` and `or`, or .empty, .any() or .all()");
}

static Value *frame_len(Vm *vm, Value *self) {
    return scalar_native(vm, col_of(frame_count(vm, as_frame(self))));
}

static void frame_suggest(Vm *vm, Value *self, Suggestion *suggestion) {
    Values labels = frame_labels(vm, as_frame(self));
    for (size_t i = 0; i < labels.count; i++) {
        if (py_is_str(labels.items[i]))
            suggestion_offer(suggestion, text_of(labels.items[i]));
    }
}

static void frame_assigned(Vm *vm, Value *self, Str name) {
    Frame *frame = as_frame(self);
    frame->is_selection = false;
    if (is_dataframe(self))
        ir_name(vm->ir, frame->rows, name);
}

// A method returns a new frame. This turns that into `inplace=True`, so that no method has to.
static Value *frame_invoke(Vm *vm, const Call *call) {
    Frame *self = as_frame(call->self);
    if (self && self->grouping && !(call->method->flags & PER_GROUP))
        return py_refuse(vm, "%s.%s for each group", self->base.cls->name, call->method->name);
    Value *result = call->method->run(vm, call);
    if (!result || py_failed(vm))
        return NULL;
    if (!self || !arg_bool(call, "inplace"))
        return result;
    if (self->is_selection)
        py_warn(vm,
                "inplace=True on a selected column leaves the frame as it is; write df[c] = df[c].%s(...)",
                call->method->name);
    if (result->cls != self->base.cls)
        return py_raise(vm, "TypeError", "Cannot %s inplace on a %s to create a %s", call->method->name,
                        self->base.cls->name, result->cls->name);
    return frame_repoint(vm, self, as_frame(result)) ? vm->none : NULL;
}

#define FRAME_SLOTS                                                                                          \
    .methods = method_tables, .repr = frame_repr, .str = frame_str, .truth = frame_truth,                    \
    .binary = frame_binary, .priority = 2, .in_place = frame_in_place, .unary = frame_unary,                 \
    .length = frame_len, .contains = frame_contains, .get_item = frame_get_item, .set_item = frame_set_item, \
    .get_attribute = frame_get_attribute, .set_attribute = frame_set_attribute, .suggest = frame_suggest,    \
    .iterate = frame_iterate, .invoke = frame_invoke, .assigned = frame_assigned, .varies = frame_varies,    \
    .intercept = per_group_call

const Class frame_class = {"DataFrame",
                           "pandas",
                           FRAME_SLOTS,
                           .receiver = ON_FRAME,
                           .unsupported = REAL_FRAME_NAMES,
                           .constructor = &frame_constructor};
const Class series_class = {"Series",
                            "pandas",
                            FRAME_SLOTS,
                            .receiver = ON_SERIES,
                            .unsupported = REAL_SERIES_NAMES,
                            .constructor = &series_constructor};
const Class index_class = {"Index",
                           "pandas",
                           FRAME_SLOTS,
                           .receiver = ON_INDEX,
                           .unsupported = REAL_INDEX_NAMES,
                           .constructor = &index_constructor};
const Class array_class = {"ndarray", "numpy", FRAME_SLOTS, .receiver = ON_ARRAY};
const Class matrix_class = {"ndarray", "numpy", FRAME_SLOTS, .receiver = ON_ARRAY};

const Class *const pandas_classes[] = {
    &frame_class, &series_class, &index_class, &array_class,
#define CLASS(cls) &(cls),
#include "compiler/pandas/tables.def"
    NULL,
};
