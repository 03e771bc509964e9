// Sorting, the largest and smallest rows, and duplicates.
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/choice.h"

// Sorts by `keys` as the arguments that `sort_values` and `sort_index` share say.
static Frame *sorted_by(Vm *vm, const Frame *frame, Cols keys, const Class *key_class, const Call *call) {
    Values ascending = arg_list(call, "ascending");
    if (ascending.count != 1 && ascending.count != keys.count)
        fail(vm->context, "ValueError", "Length of ascending (%zu) != length of by (%zu)", ascending.count,
             keys.count);
    Order order = {0};
    for (size_t i = 0; i < keys.count && !py_failed(vm); i++) {
        Col key = keys.items[i];
        bool rises = true;
        py_truth(vm, ascending.items[ascending.count == 1 ? 0 : i], &rises);
        if (arg(call, "key")) {
            Value *mapped =
                py_call(vm, arg(call, "key"), VALUES(&frame_with(vm, frame, key_class, COLS(key))->base));
            Frame *vector = mapped ? vector_of(vm, mapped) : NULL;
            key = vector ? frame_align_positions(vm, frame, vector, vector->columns.items[0]) : key;
        }
        // A level that holds its missing label has it as the greatest.
        bool is_greatest = key_class == &index_class && key.dtype.level && key.dtype.level->holds_missing;
        order_add(vm, &order, key, !rises, is_greatest ? !rises : arg_is(call, "na_position", "first"));
    }
    Frame *sorted = frame_sort(vm, frame, order);
    sorted->sorted = true;
    if (arg_bool(call, "ignore_index"))
        frame_renumber(vm, sorted);
    return py_failed(vm) ? NULL : sorted;
}

// The frame's columns in the order that the same sort gives the rows of `by`, which has one for each.
static Value *with_columns_sorted(Vm *vm, const Frame *frame, const Frame *by, Cols keys,
                                  const Class *key_class, const Call *call) {
    Frame *positions = frame_with(vm, by, &array_class, COLS(col_of(frame_position(vm, by))));
    Value *sorted = frame_result(vm, sorted_by(vm, positions, keys, key_class, call));
    return sorted ? frame_select(vm, frame, whole_slice(vm), sorted, BY_POSITION) : NULL;
}

static Value *sort_values(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    if (!is_dataframe(call->self))
        return frame_result(vm, sorted_by(vm, frame, frame->columns, call->self->cls, call));
    Value *by = arg_or_none(call, "by");
    Values labels = VALUES(by);
    if (!value_is_scalar(by) && !py_is_tuple(by) && !py_to_values(vm, by, &labels))
        return NULL;
    bool of_columns = arg_int(call, "axis") == 1;
    const Frame *rows = of_columns ? as_frame(py_get_attribute(vm, call->self, STR("T"))) : frame;
    Cols keys = {0};
    for (size_t i = 0; rows && i < labels.count; i++) {
        Value *label = labels.items[i];
        bool is_level = cols_find(vm, rows->index, label) >= 0;
        PUSH(vm->heap, keys,
             frame_column_or_level(vm, rows, is_level ? label : label_for_columns(vm, rows, label)));
    }
    if (py_failed(vm))
        return NULL;
    return of_columns ? with_columns_sorted(vm, frame, rows, keys, &series_class, call)
                      : frame_result(vm, sorted_by(vm, frame, keys, &series_class, call));
}

static Value *sort_index(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    bool of_columns = arg_int(call, "axis") == 1;
    const Frame *rows = of_columns ? frame_column_index(vm, frame) : frame;
    Values levels = arg_list(call, "level");
    bool *is_used = NEW_ARRAY(vm->heap, bool, rows->index.count);
    Cols keys = {0};
    for (size_t i = 0; i < levels.count; i++) {
        ptrdiff_t level = frame_level(vm, rows, levels.items[i]);
        if (level < 0)
            return NULL;
        is_used[level] = true;
        PUSH(vm->heap, keys, rows->index.items[level]);
    }
    bool adds_rest =
        levels.count == 0 || (arg_bool(call, "sort_remaining") && arg_list(call, "ascending").count == 1);
    for (size_t i = 0; adds_rest && i < rows->index.count; i++) {
        if (!is_used[i])
            PUSH(vm->heap, keys, rows->index.items[i]);
    }
    if (of_columns)
        return with_columns_sorted(vm, frame, rows, keys, &index_class, call);
    Frame *sorted = sorted_by(vm, frame, keys, &index_class, call);
    for (size_t i = 0; sorted && i < sorted->index.count; i++) {
        Col *col = &sorted->index.items[i];
        const Level *level = col->dtype.level;
        if (level)
            *col = col_as_level(vm, *col,
                                (Level){level->rows, level->labels, .holds_missing = level->holds_missing});
    }
    return frame_result(vm, sorted);
}

static Value *extremes(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    Frame *frame = frame_copy(vm, self_frame(call));
    int64_t count = arg_int(call, "n") > 0 ? arg_int(call, "n") : 0;
    Cols keys = frame->columns;
    if (is_dataframe(call->self)) {
        Value *labels = arg_or_none(call, "columns");
        if (!frame_columns(vm, frame, py_is_list(labels) ? items_of(labels) : VALUES(labels), &keys))
            return NULL;
    }
    Order order = {0};
    for (size_t i = 0; i < keys.count; i++) {
        Dtype dtype = keys.items[i].dtype;
        if (!dtype_is_numeric(dtype) && !dtype_is_time(dtype))
            return py_raise(vm, "TypeError", "Cannot use method '%s' with dtype %s", call->method->name,
                            dtype_name(vm, dtype));
        order_add(vm, &order, keys.items[i], call->method->variant, false);
    }
    if (arg_is(call, "keep", "last"))
        frame->order = order_reversed(vm, frame->order);
    frame = frame_sort(vm, frame, order);
    frame->sorted = true;
    if (!arg_is(call, "keep", "all"))
        return frame_result(vm, frame_limit(vm, frame, 0, count));
    const Expr *rank = frame_window(vm, frame, (Fold){FOLD_RANK, .order = order});
    return frame_result(vm, frame_filter(vm, frame, IR(ir, LESS_EQUAL, rank, ir_int(ir, count))));
}

static const Expr *is_duplicate(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    Value *keep = arg_or_none(call, "keep");
    Cols keys = frame->columns;
    if (arg(call, "subset"))
        frame_columns(vm, frame, arg_list(call, "subset"), &keys);
    Fold fold = {FOLD_ROW_NUMBER, .partition = cols_exprs(vm, keys)};
    if (keep == vm->false_value)
        fold.kind = FOLD_COUNT_ROWS;
    else if (py_is_str(keep) && str_is(text_of(keep), "last"))
        fold.order = order_reversed(vm, frame->order);
    else if (!py_is_str(keep) || !str_is(text_of(keep), "first"))
        fail(vm->context, "ValueError", "keep must be either \"first\", \"last\" or False");
    return IR(vm->ir, GREATER, frame_window(vm, frame, fold), ir_int(vm->ir, 1));
}

static Value *duplicated(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    Col flags = col_labelled(col_of(is_duplicate(vm, call)),
                             is_series(call->self) ? frame->columns.items[0].label : NULL);
    return frame_result(
        vm,
        frame_with(vm, frame, call->self->cls == &index_class ? &array_class : &series_class, COLS(flags)));
}

static Value *drop_duplicates(Vm *vm, const Call *call) {
    Frame *kept = frame_filter(vm, self_frame(call), IR(vm->ir, NOT, is_duplicate(vm, call)));
    if (arg_bool(call, "ignore_index"))
        frame_renumber(vm, kept);
    return frame_result(vm, kept);
}

static Value *get_is_unique(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    const Expr *is_unique = ir_bool(vm->ir, true);
    if (!keys_are_known_unique(vm, frame->rows, cols_exprs(vm, frame->columns)))
        is_unique = IR(vm->ir, EQUAL, frame_count(vm, frame_group(vm, frame, frame->columns)),
                       frame_count(vm, frame));
    return scalar_native(vm, col_of(call->method->variant ? IR(vm->ir, NOT, is_unique) : is_unique));
}

static Value *get_is_monotonic(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    return scalar_native(vm, col_of(labels_are_monotonic(vm, frame, frame->columns, call->method->variant)));
}

#define SORT_OPTIONS                                                                                         \
    "ascending: list = True, inplace: bool = False, kind: ignored = None, na_position: first|last = "        \
    "'last', "                                                                                               \
    "ignore_index: bool = False, key: callable = None"

const Method sort_methods[] = {
    {"sort_values", "by, *, axis: axis = 0, " SORT_OPTIONS, sort_values, ON_FRAME | PER_GROUP},
    {"sort_values", "*, axis: refused = 0, " SORT_OPTIONS, sort_values, ON_SERIES | ON_INDEX | PER_GROUP},
    {"sort_index", "*, axis: axis = 0, level: list = None, sort_remaining: bool = True, " SORT_OPTIONS,
     sort_index, ON_BOTH | PER_GROUP},
    {"nlargest", "n: int, columns, keep: first|last|all = 'first'", extremes, ON_FRAME | PER_GROUP, true},
    {"nsmallest", "n: int, columns, keep: first|last|all = 'first'", extremes, ON_FRAME | PER_GROUP, false},
    {"nlargest", "n: int = 5, keep: first|last|all = 'first'", extremes, ON_SERIES | PER_GROUP, true},
    {"nsmallest", "n: int = 5, keep: first|last|all = 'first'", extremes, ON_SERIES | PER_GROUP, false},
    {"duplicated", "subset: list = None, keep = 'first'", duplicated, ON_FRAME | PER_GROUP},
    {"duplicated", "keep = 'first'", duplicated, ON_SERIES | ON_INDEX | PER_GROUP},
    {"drop_duplicates",
     "subset: list = None, *, keep = 'first', inplace: bool = False, ignore_index: bool = False",
     drop_duplicates, ON_FRAME | PER_GROUP},
    {"drop_duplicates", "*, keep = 'first', inplace: bool = False, ignore_index: bool = False",
     drop_duplicates, ON_SERIES | ON_INDEX | PER_GROUP},
    {"is_unique", "", get_is_unique, ON_SERIES | ON_INDEX | PER_GROUP | METHOD_PROPERTY, false},
    {"has_duplicates", "", get_is_unique, ON_INDEX | PER_GROUP | METHOD_PROPERTY, true},
    {"is_monotonic_increasing", "", get_is_monotonic, ON_SERIES | ON_INDEX | PER_GROUP | METHOD_PROPERTY,
     false},
    {"is_monotonic_decreasing", "", get_is_monotonic, ON_SERIES | ON_INDEX | PER_GROUP | METHOD_PROPERTY,
     true},
    {0},
};
