#include "compiler/pandas/group/grouper.h"

#include "compiler/pandas/registry.h"
#include "compiler/pandas/time/time.h"

typedef struct Grouper {
    Value base;
    Value *key;
    Value *level;
} Grouper;

static Value *construct(Vm *vm, const Call *call) {
    Grouper *grouper = NEW_VALUE(vm, Grouper, &grouper_class);
    grouper->key = arg(call, "key");
    grouper->level = arg(call, "level");
    if (grouper->key && grouper->level)
        return py_raise(vm, "ValueError", "The Grouper cannot specify both a key and a level!");
    return &grouper->base;
}

const Class grouper_class = {
    "Grouper",
    "pandas",
    .constructor = &(const Method){"Grouper", "key = None, level = None", construct},
};

static Col grouped_column(Vm *vm, const Grouper *grouper, const Frame *frame) {
    if (grouper->key)
        return frame_column_or_level(vm, frame, grouper->key);
    ptrdiff_t level = grouper->level ? frame_level(vm, frame, grouper->level) : 0;
    return level < 0 ? col_failed(vm) : frame->index.items[level];
}

void grouper_add_key(Vm *vm, const Value *grouper, GroupBy *by) {
    PUSH(vm->heap, by->keys, grouped_column(vm, (const Grouper *)grouper, by->source));
}

Col grouper_sought(Vm *vm, Col key, Value *name) {
    Col sought = col_of_value(vm, name);
    return key.dtype.kind == DT_DATETIME ? time_coerce(vm, sought, key.dtype) : sought;
}

static Value *get_grouper(Vm *vm, const Call *call) {
    (void)call;
    return py_class(vm, &grouper_class);
}

const Method grouper_functions[] = {
    {"Grouper", "", get_grouper, METHOD_PROPERTY},
    {0},
};
