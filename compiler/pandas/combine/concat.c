// pd.concat, DataFrame.append and align.
#include "compiler/pandas/combine/combine.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/select.h"

enum {
    // Literal frames up to this long are put together as literal rows, so a loop builds no tower of unions.
    MOST_JOINED_CELLS = 2000
};

typedef struct Stack {
    Frames frames;
    const Rel *rows;
    const Expr *input; // which frame each row is from; NULL for literal rows
} Stack;

static bool are_short_literals(Vm *vm, Frames frames, int64_t *length) {
    *length = 0;
    for (size_t i = 0; i < frames.count; i++) {
        const Frame *frame = frames.items[i];
        if (frame->rows->kind != REL_ROWS || frame_position(vm, frame) != ir_position(vm->ir, frame->rows))
            return false;
        *length += frame->rows->count;
        Cols lists[] = {frame->columns, frame->index};
        for (size_t list = 0; list < COUNT_OF(lists) && frame->rows->count; list++) {
            for (size_t j = 0; j < lists[list].count; j++) {
                if (!ir_cell(vm->ir, lists[list].items[j].expr, frame->rows, 0))
                    return false;
            }
        }
    }
    return *length > 0 && *length <= MOST_JOINED_CELLS;
}

// One column made of a part from each frame. A part with no expression is one that the frame lacks.
static Col stacked(Vm *vm, const Stack *stack, Cols parts) {
    Ir *ir = vm->ir;
    bool has_gap = false;
    Value *label = NULL;
    for (size_t i = 0; i < parts.count; i++) {
        has_gap |= !parts.items[i].expr || parts.items[i].expr->type == TYPE_NULL;
        label = label ? label : parts.items[i].label;
        if (!parts.items[i].expr)
            parts.items[i] = col_of(ir_missing(ir, TYPE_NULL));
    }
    cols_unify(vm, parts);
    Col col = col_labelled(parts.items[0], label);
    Cols cells = {0};
    for (size_t i = 0; i < parts.count && !stack->input; i++) {
        const Rel *rows = stack->frames.items[i]->rows;
        for (int64_t row = 0; row < rows->count; row++)
            PUSH(vm->heap, cells, col_with(col, ir_cell(ir, parts.items[i].expr, rows, (size_t)row)));
    }
    col.expr =
        stack->input ? ir_merged(ir, stack->rows, cols_exprs(vm, parts)) : col_of_cells(vm, cells).expr;
    return has_gap ? col_may_gain_missing(vm, stack->rows, col) : col;
}

typedef struct SharedKey {
    SortKey key;  // of the first frame that uses it
    Exprs values; // one for each frame
} SharedKey;

// Frame by frame, and each in its own order. Keys that are alike share a column, since the first key has
// already told the frames apart.
static Order stacked_order(Vm *vm, const Stack *stack) {
    VECTOR(SharedKey) shared = {0};
    size_t count = stack->frames.count;
    for (size_t i = 0; i < count; i++) {
        Order own = stack->frames.items[i]->order;
        size_t at = 0;
        for (size_t k = 0; k < own.count; k++, at++) {
            SortKey key = own.items[k];
            while (at < shared.count && (shared.items[at].key.value->type != key.value->type ||
                                         shared.items[at].key.descending != key.descending ||
                                         shared.items[at].key.missing_first != key.missing_first))
                at++;
            if (at == shared.count)
                PUSH(vm->heap, shared, (SharedKey){key, {NEW_ARRAY(vm->heap, const Expr *, count), count}});
            shared.items[at].values.items[i] = key.value;
        }
    }
    Order order = {0};
    PUSH(vm->heap, order, (SortKey){stack->input});
    for (size_t k = 0; k < shared.count; k++) {
        SharedKey key = shared.items[k];
        for (size_t i = 0; i < count; i++)
            key.values.items[i] =
                key.values.items[i] ? key.values.items[i] : ir_missing(vm->ir, key.key.value->type);
        key.key.value = ir_merged(vm->ir, stack->rows, key.values);
        PUSH(vm->heap, order, key.key);
    }
    return order;
}

static Frame *stacked_rows(Vm *vm, Stack *stack) {
    int64_t length = 0;
    if (are_short_literals(vm, stack->frames, &length)) {
        stack->rows = ir_rows(vm->ir, length);
        return frame_literal(vm, (size_t)length);
    }
    Rels inputs = {0};
    Exprs numbers = {0};
    for (size_t i = 0; i < stack->frames.count; i++) {
        PUSH(vm->heap, inputs, stack->frames.items[i]->rows);
        PUSH(vm->heap, numbers, ir_int(vm->ir, (int64_t)i));
    }
    stack->rows = ir_union(vm->ir, inputs);
    stack->input = ir_merged(vm->ir, stack->rows, numbers);
    return frame_new(vm, stack->rows, stacked_order(vm, stack));
}

// A frame with no rows and no say, such as `pd.DataFrame()`, has no say in the index either.
static bool stack_index(Vm *vm, const Stack *stack, Frame *result) {
    const Frame *model = stack->frames.items[0];
    for (size_t i = 0; i < stack->frames.count && model->rows == ir_rows(vm->ir, 0); i++)
        model = stack->frames.items[i];
    result->index = (Cols){0};
    for (size_t level = 0; level < model->index.count; level++) {
        Value *name = model->index.items[level].label;
        Cols parts = {0};
        for (size_t i = 0; i < stack->frames.count; i++) {
            const Frame *frame = stack->frames.items[i];
            bool has_say = frame->rows != ir_rows(vm->ir, 0);
            if (has_say && frame->index.count != model->index.count) {
                refuse(vm->context, "concatenating frames whose indexes have different levels");
                return context_hint(vm->context, "pass ignore_index=True");
            }
            PUSH(vm->heap, parts, has_say ? frame->index.items[level] : (Col){0});
            name = !has_say || labels_equal(vm, name, frame->index.items[level].label) ? name : NULL;
        }
        Col col = col_labelled(stacked(vm, stack, parts), name);
        PUSH(vm->heap, result->index, col);
    }
    return true;
}

static bool have_same_labels(Vm *vm, const Frame *a, const Frame *b) {
    return labels_equal(vm, py_tuple(vm, frame_labels(vm, a)), py_tuple(vm, frame_labels(vm, b)));
}

// The labels of the result's columns, in order of appearance.
static Values united_labels(Vm *vm, Frames frames, bool only_shared) {
    Cols seen = {0};
    for (size_t i = 0; i < frames.count; i++) {
        for (size_t j = 0; j < frames.items[i]->columns.count; j++) {
            Col col = frames.items[i]->columns.items[j];
            bool is_wanted = cols_find(vm, seen, col.label) < 0;
            for (size_t k = 0; only_shared && is_wanted && k < frames.count; k++)
                is_wanted = cols_find(vm, frames.items[k]->columns, col.label) >= 0;
            if (is_wanted)
                PUSH(vm->heap, seen, col);
        }
    }
    return frame_labels(vm, &(Frame){.columns = seen});
}

static Frame *concat_rows(Vm *vm, Frames given, bool only_shared) {
    bool are_series = true;
    bool are_alike = true;
    for (size_t i = 0; i < given.count; i++) {
        are_series &= !is_dataframe(&given.items[i]->base);
        are_alike &= have_same_labels(vm, given.items[0], given.items[i]);
    }
    Stack stack = {0};
    for (size_t i = 0; i < given.count; i++) {
        Frame *frame = given.items[i];
        bool is_table = are_series || is_dataframe(&frame->base);
        frame = is_table ? frame : frame_call(vm, frame, "to_frame", NO_VALUES, NO_KEYWORDS);
        if (!frame_must_be_whole(vm, frame, "concat"))
            return NULL;
        PUSH(vm->heap, stack.frames, frame);
    }
    Frame *result = stacked_rows(vm, &stack);
    bool by_position = are_series || are_alike;
    Values labels =
        by_position ? frame_labels(vm, stack.frames.items[0]) : united_labels(vm, stack.frames, only_shared);
    for (size_t j = 0; j < labels.count; j++) {
        Cols parts = {0};
        for (size_t i = 0; i < given.count; i++) {
            const Frame *frame = stack.frames.items[i];
            bool has_it = by_position || cols_find(vm, frame->columns, labels.items[j]) >= 0;
            PUSH(vm->heap, parts,
                 by_position ? frame->columns.items[j]
                 : has_it    ? frame_column(vm, frame, labels.items[j])
                             : (Col){0});
        }
        PUSH(vm->heap, result->columns,
             col_labelled(stacked(vm, &stack, parts), are_series && !are_alike ? NULL : labels.items[j]));
    }
    result->base.cls = are_series ? given.items[0]->base.cls : &frame_class;
    for (size_t i = given.count; i-- > 0;)
        result->column_levels =
            given.items[i]->columns.count ? given.items[i]->column_levels : result->column_levels;
    return stack_index(vm, &stack, result) && !py_failed(vm) ? result : NULL;
}

Frame *frames_concat(Vm *vm, Frames frames) {
    return frames.count == 1 ? frame_copy(vm, frames.items[0]) : concat_rows(vm, frames, false);
}

static bool check_can_align(Vm *vm, const Frame *a, const Frame *b) {
    bool is_fine = true;
    const Frame *both[] = {a, b};
    for (size_t i = 0; i < COUNT_OF(both) && is_fine; i++) {
        if (!keys_are_known_unique(vm, both[i]->rows, cols_exprs(vm, both[i]->index))) {
            bool same = false;
            if (!frames_have_same_labels(vm, a, b, &same) || same)
                return !py_failed(vm);
            const Expr *distinct = frame_count(vm, frame_group(vm, both[i], both[i]->index));
            ask_bool(vm, IR(vm->ir, EQUAL, distinct, frame_count(vm, both[i])), &is_fine);
        }
    }
    return is_fine || fail(vm->context, "pandas.errors.InvalidIndexError",
                           "Reindexing only valid with uniquely valued Index objects");
}

Frame *frames_beside(Vm *vm, Frames frames, Alignment how) {
    Frame *result = NULL;
    for (size_t i = 0; i < frames.count; i++) {
        Frame *next =
            frames.items[i] ? frame_with(vm, frames.items[i], &frame_class, frames.items[i]->columns) : NULL;
        if (!next)
            return NULL;
        if (!result ||
            (result->rows == ir_rows(vm->ir, 0) && result->columns.count == 0 && how != ALIGN_INNER)) {
            result = next;
            continue;
        }
        bool has_levels = result->column_levels.count > 1 || next->column_levels.count > 1;
        if (!check_can_align(vm, result, next) || !frames_align(vm, &result, &next, how))
            return NULL;
        if (has_levels && result->column_levels.count != next->column_levels.count)
            result->column_levels = NO_VALUES;
        result = frame_copy(vm, result);
        for (size_t j = 0; j < next->columns.count; j++)
            PUSH(vm->heap, result->columns, next->columns.items[j]);
    }
    return result;
}

static Frame *concat_columns(Vm *vm, Frames frames, Values keys, const Call *call) {
    bool are_series = true;
    bool are_times = true;
    for (size_t i = 0; i < frames.count; i++) {
        are_series &= is_series(&frames.items[i]->base);
        are_times &=
            frames.items[i]->index.count == 1 && frames.items[i]->index.items[0].dtype.kind == DT_DATETIME;
    }
    Value *name = arg_list(call, "names").count ? arg_list(call, "names").items[0] : vm->none;
    int64_t unnamed = 0;
    for (size_t i = 0; i < frames.count; i++) {
        Frame *frame = frame_with(vm, frames.items[i], &frame_class, frames.items[i]->columns);
        if (is_series(&frames.items[i]->base) && py_is_none(col_label(vm, frame->columns.items[0])))
            frame->columns.items[0].label = py_int(vm, unnamed++);
        if (keys.count && are_series)
            frame->columns.items[0].label = keys.items[i];
        frames.items[i] =
            keys.count && !are_series ? frame_under_label(vm, frame, keys.items[i], name) : frame;
    }
    bool sorts = arg_given(call, "sort") ? arg_bool(call, "sort") : are_times;
    Frame *result = frames_beside(vm, frames,
                                  arg_is(call, "join", "inner") ? ALIGN_INNER
                                  : sorts                       ? ALIGN_SORTED
                                                                : ALIGN_APPEARED);
    if (result && arg_bool(call, "sort"))
        result = frame_sort(vm, result, order_by(vm, result->index));
    if (result && (arg_bool(call, "ignore_index") || (keys.count && are_series))) {
        Value *labels = arg_bool(call, "ignore_index") ? py_range(vm, 0, (int64_t)result->columns.count, 1)
                                                       : py_list(vm, keys);
        frame_relabel(vm, result, labels);
    }
    if (result && arg_list(call, "names").count == frame_column_level_names(vm, result).count)
        result->column_levels = arg_list(call, "names");
    return result;
}

static Frame *under_key(Vm *vm, const Frame *frame, Value *key) {
    Frame *keyed = frame_copy(vm, frame);
    Values parts = py_is_tuple(key) ? items_of(key) : VALUES(key);
    keyed->index = (Cols){0};
    for (size_t i = 0; i < parts.count; i++)
        PUSH(vm->heap, keyed->index, col_of_value(vm, parts.items[i]));
    for (size_t i = 0; i < frame->index.count; i++)
        PUSH(vm->heap, keyed->index, frame->index.items[i]);
    return keyed;
}

static Frame *concat_as_called(Vm *vm, Frames frames, Values keys, const Call *call) {
    bool renumbers = arg_bool(call, "ignore_index");
    for (size_t i = 0; i < frames.count; i++) {
        frames.items[i] =
            keys.count ? under_key(vm, frames.items[i], keys.items[i]) : frame_copy(vm, frames.items[i]);
        if (renumbers)
            frame_renumber(vm, frames.items[i]);
    }
    Frame *result = frames.count == 1
                        ? frames.items[0]
                        : concat_rows(vm, frames, arg_exists(call, "join") && arg_is(call, "join", "inner"));
    Values names = arg(call, "names") ? arg_list(call, "names") : NO_VALUES;
    for (size_t i = 0; result && keys.count && i < names.count && i < result->index.count; i++)
        result->index.items[i].label = names.items[i];
    for (size_t i = 0; result && keys.count && i < result->index.count; i++)
        frame_make_level(vm, result, i, i > 0);
    if (result && renumbers)
        frame_renumber(vm, result);
    if (result && arg_bool(call, "sort") && is_dataframe(&result->base))
        return frame_call(vm, result, "sort_index", NO_VALUES, KEYWORDS(KEYWORD("axis", py_int(vm, 1))));
    return result;
}

static Value *concat(Vm *vm, const Call *call) {
    Value *objects = arg_or_none(call, "objs");
    Values keys = arg_list(call, "keys");
    Values values = {0};
    if (as_frame(objects) || value_is_scalar(objects))
        return py_raise(vm, "TypeError",
                        "first argument must be an iterable of pandas objects, you passed a %s",
                        py_type_name(objects));
    if (!py_to_values(vm, objects, &values))
        return NULL;
    if (py_is_dict(objects) && !arg(call, "keys"))
        keys = values;
    if (!py_is_dict(objects) && keys.count && keys.count != values.count)
        return py_raise(vm, "ValueError",
                        "The length of the keys (%zu) must match the length of the objects (%zu)", keys.count,
                        values.count);
    Frames frames = {0};
    Values kept_keys = {0};
    for (size_t i = 0; i < (keys.count ? keys.count : values.count); i++) {
        Value *value = py_is_dict(objects) ? py_get_item(vm, objects, keys.items[i]) : values.items[i];
        value = py_resolve(vm, value);
        if (value && py_is_none(value))
            continue;
        if (!is_series(value) && !is_dataframe(value))
            return py_raise(vm, "TypeError", "cannot concatenate object of type '%s'",
                            value ? py_type_name(value) : "");
        PUSH(vm->heap, frames, as_frame(value));
        if (keys.count)
            PUSH(vm->heap, kept_keys, keys.items[i]);
    }
    if (frames.count == 0)
        return py_raise(vm, "ValueError", "No objects to concatenate");
    Frame *result = (arg_int(call, "axis") ? concat_columns : concat_as_called)(vm, frames, kept_keys, call);
    if (result && arg_bool(call, "verify_integrity"))
        frame_check_unique_labels(vm, arg_int(call, "axis") ? frame_column_index(vm, result) : result,
                                  "Indexes have overlapping values");
    return frame_result(vm, result);
}

static Value *append(Vm *vm, const Call *call) {
    Value *other = arg_or_none(call, "other");
    Values more = py_is_list(other) ? items_of(other) : VALUES(other);
    Frames frames = {0};
    PUSH(vm->heap, frames, self_frame(call));
    for (size_t i = 0; i < more.count; i++) {
        Value *value = more.items[i];
        if (is_dataframe(call->self) && !is_dataframe(value))
            value = py_call(vm, py_class(vm, &frame_class), VALUES(py_list(vm, VALUES(value))));
        if (!is_dataframe(value) && !is_series(value))
            return py_raise(vm, "TypeError", "only a Series or a DataFrame can be appended");
        PUSH(vm->heap, frames, as_frame(value));
    }
    return frame_result(vm, concat_as_called(vm, frames, NO_VALUES, call));
}

static bool align_columns(Vm *vm, Frame **a, Frame **b, const Call *call) {
    if (have_same_labels(vm, *a, *b))
        return true;
    Values labels = united_labels(vm, (Frames){(Frame *[]){*a, *b}, 2}, arg_is(call, "join", "inner"));
    if (arg_is(call, "join", "left") || arg_is(call, "join", "right"))
        labels = frame_labels(vm, arg_is(call, "join", "left") ? *a : *b);
    if (arg_is(call, "join", "outer") && !py_sort(vm, labels, NULL, false))
        return false;
    Keywords columns = KEYWORDS(KEYWORD("columns", py_list(vm, labels)));
    *a = frame_call(vm, *a, "reindex", NO_VALUES, columns);
    *b = frame_call(vm, *b, "reindex", NO_VALUES, columns);
    return *a && *b;
}

static Value *align(Vm *vm, const Call *call) {
    Frame *a = frame_copy(vm, self_frame(call));
    Frame *b = frame_copy(vm, as_frame(arg(call, "other")));
    int64_t axis = arg(call, "axis") ? arg_int(call, "axis") : -1;
    if (!b || (a->base.cls != b->base.cls && axis != 0))
        return py_refuse(vm, "align of this with a %s", py_type_name(arg_or_none(call, "other")));
    if (axis != 0 && is_dataframe(call->self) && !align_columns(vm, &a, &b, call))
        return NULL;
    if (axis != 1 && arg_is(call, "join", "right"))
        a = frame_with_levels_as(vm, b, a);
    else if (axis != 1)
        b = frame_with_levels_as(vm, a, b);
    if (axis != 1 && arg_is(call, "join", "left"))
        b = frame_reindex(vm, b, a, NULL);
    else if (axis != 1 && arg_is(call, "join", "right"))
        a = frame_reindex(vm, a, b, NULL);
    else if (axis != 1)
        frames_align(vm, &a, &b, arg_is(call, "join", "inner") ? ALIGN_INNER : ALIGN_SORTED);
    if (arg(call, "fill_value")) {
        a = frame_call(vm, a, "fillna", VALUES(arg(call, "fill_value")), NO_KEYWORDS);
        b = frame_call(vm, b, "fillna", VALUES(arg(call, "fill_value")), NO_KEYWORDS);
    }
    return py_failed(vm) ? NULL : py_tuple(vm, VALUES(&a->base, &b->base));
}

const Method concat_functions[] = {
    {"concat",
     "objs, axis: axis = 0, *, join: outer|inner = 'outer', ignore_index: bool = False, keys: list = None, "
     "levels: refused = None, names: list = None, verify_integrity: bool = False, sort: bool = False, "
     "copy: ignored = None",
     concat},
    {0},
};

const Method concat_methods[] = {
    {"append", "other, ignore_index: bool = False, verify_integrity: refused = False, sort: bool = False",
     append, ON_BOTH},
    {"align",
     "other, join: outer|inner|left|right = 'outer', axis: axis = None, level: refused = None, copy: ignored "
     "= None, "
     "fill_value = None",
     align, ON_BOTH},
    {0},
};
