// The members that only expose what a frame is made of.
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/registry.h"

#include <math.h>

static Value *get_columns(Vm *vm, const Call *call) {
    Frame *index = frame_column_index(vm, self_frame(call));
    index->owner = self_frame(call);
    index->is_column_index = true;
    return frame_result(vm, index);
}

static Value *get_index(Vm *vm, const Call *call) {
    Frame *index = frame_row_index(vm, self_frame(call));
    index->owner = self_frame(call);
    return frame_result(vm, index);
}

static Value *get_shape(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    Value *length = py_length(vm, call->self);
    if (!length)
        return NULL;
    Values shape = VALUES(length, py_int(vm, (int64_t)frame->columns.count));
    shape.count = frame_is_table(frame) ? 2 : 1;
    return py_tuple(vm, shape);
}

static Value *get_size(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    int64_t width = frame_is_table(frame) ? (int64_t)frame->columns.count : 1;
    return scalar_native(vm, col_of(IR(vm->ir, MULTIPLY, frame_count(vm, frame), ir_int(vm->ir, width))));
}

static Value *get_ndim(Vm *vm, const Call *call) {
    return py_int(vm, frame_is_table(self_frame(call)) ? 2 : 1);
}

static Value *get_empty(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    if (frame->columns.count == 0)
        return vm->true_value;
    // One row settles it, so there is no need to count them all.
    const Frame *first = frame->grouping || frame->rows->kind == REL_ROWS
                             ? frame
                             : &(Frame){.rows = ir_limit(vm->ir, frame->rows, (Order){0}, 0, 1)};
    return scalar_native(vm, col_of(IR(vm->ir, EQUAL, frame_count(vm, first), ir_int(vm->ir, 0))));
}

static Value *copy(Vm *vm, const Call *call) {
    return frame_result(vm, frame_copy(vm, self_frame(call)));
}

const Method core_methods[] = {
    {"columns", "", get_columns, ON_FRAME | PER_GROUP | METHOD_PROPERTY},
    {"index", "", get_index, ON_BOTH | PER_GROUP | METHOD_PROPERTY},
    {"shape", "", get_shape, ON_ALL | PER_GROUP | METHOD_PROPERTY},
    {"size", "", get_size, ON_ALL | PER_GROUP | METHOD_PROPERTY},
    {"ndim", "", get_ndim, ON_ALL | PER_GROUP | METHOD_PROPERTY},
    {"empty", "", get_empty, ON_BOTH | ON_INDEX | PER_GROUP | METHOD_PROPERTY},
    {"copy", "deep: ignored = True", copy, ON_ALL | PER_GROUP},
    {"__copy__", "", copy, ON_ALL | PER_GROUP},
    {"__deepcopy__", "memo: ignored = None", copy, ON_ALL | PER_GROUP},
    {0},
};

static Value *get_class(Vm *vm, const Call *call) {
    const Class *const classes[] = {&frame_class, &series_class, &index_class, &array_class};
    return py_class(vm, classes[call->method->variant]);
}

static Value *get_na(Vm *vm, const Call *call) {
    (void)call;
    return pandas_na(vm);
}

static Value *get_version(Vm *vm, const Call *call) {
    (void)call;
    return py_cstr(vm, "3.0.0");
}

const Method core_pandas_members[] = {
    {"DataFrame", "", get_class, METHOD_PROPERTY, 0},  {"Series", "", get_class, METHOD_PROPERTY, 1},
    {"Index", "", get_class, METHOD_PROPERTY, 2},      {"NA", "", get_na, METHOD_PROPERTY},
    {"__version__", "", get_version, METHOD_PROPERTY}, {0},
};

static Value *get_constant(Vm *vm, const Call *call) {
    const double constants[] = {NAN, INFINITY, M_PI, M_E};
    return py_float(vm, constants[call->method->variant]);
}

const Method core_numpy_members[] = {
    {"ndarray", "", get_class, METHOD_PROPERTY, 3},
    {"nan", "", get_constant, METHOD_PROPERTY, 0},
    {"NaN", "", get_constant, METHOD_PROPERTY, 0},
    {"NAN", "", get_constant, METHOD_PROPERTY, 0},
    {"inf", "", get_constant, METHOD_PROPERTY, 1},
    {"Inf", "", get_constant, METHOD_PROPERTY, 1},
    {"pi", "", get_constant, METHOD_PROPERTY, 2},
    {"e", "", get_constant, METHOD_PROPERTY, 3},
    {0},
};
