#include "compiler/pandas/group/grouper.h"

#include "compiler/pandas/registry.h"
#include "compiler/pandas/time/frequency.h"

typedef struct Grouper {
    Value base;
    Value *key;
    Value *level;
    Binning *binning; // NULL without a frequency
} Grouper;

static Value *construct(Vm *vm, const Call *call) {
    Grouper *grouper = NEW_VALUE(vm, Grouper, &grouper_class);
    grouper->key = arg(call, "key");
    grouper->level = arg(call, "level");
    if (grouper->key && grouper->level)
        return py_raise(vm, "ValueError", "The Grouper cannot specify both a key and a level!");
    if (!arg(call, "freq"))
        return &grouper->base;
    grouper->binning = NEW(vm->heap, Binning);
    return binning_of_call(vm, call, arg(call, "freq"), grouper->binning) ? &grouper->base : NULL;
}

static const Method constructor = {
    "Grouper",
    "key = None, level = None, freq = None, *, closed: left|right = None, label: left|right = None, "
    "origin = None, offset = None",
    construct,
};

const Class grouper_class = {"Grouper", "pandas", .constructor = &constructor};

static Col grouped_column(Vm *vm, const Grouper *grouper, const Frame *frame) {
    if (grouper->key)
        return frame_column_or_level(vm, frame, grouper->key);
    ptrdiff_t level = grouper->level ? frame_level(vm, frame, grouper->level) : 0;
    return level < 0 ? col_failed(vm) : frame->index.items[level];
}

Col grouper_add_key(Vm *vm, const Value *value, GroupBy *by, bool is_only_key) {
    const Grouper *grouper = (const Grouper *)value;
    Col col = grouped_column(vm, grouper, by->source);
    if (!grouper->binning || py_failed(vm)) {
        PUSH(vm->heap, by->keys, col_reinferred(col));
        // A Grouper of its own sorts the groups only if it is told to.
        by->options.unsorted |= !by->has_key_list;
        return col;
    }
    PUSH(vm->heap, by->keys, time_bin(vm, by->source, col, grouper->binning));
    PUSH(vm->heap, by->options.bins, by->keys.items[by->keys.count - 1].expr);
    // Bins that no row falls in are groups only when there is no other key.
    Frame *bins = is_only_key ? time_bins(vm, by->source, col, grouper->binning) : NULL;
    if (bins)
        bins->index = (Cols){bins->index.items + bins->index.count - 1, 1};
    by->options.all_groups = bins;
    if (!by->has_key_list) {
        by->accessor.frame =
            frame_sort(vm, by->source, (Order){&(SortKey){col.expr, .missing_first = true}, 1});
        by->source = by->accessor.frame;
    }
    return col;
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
