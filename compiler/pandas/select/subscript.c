// `frame[key]`, `loc`, `iloc`, `at` and `iat`, and columns as attributes.
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/group/group.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/choice.h"
#include "compiler/python/eval/eval.h"

Value *frame_select(Vm *vm, const Frame *frame, Value *row_key, Value *column_key, KeyKind kind) {
    ColumnChoice columns;
    RowChoice rows;
    if (!row_key || (column_key && !choose_columns(vm, frame, column_key, kind, false, &columns)))
        return NULL;
    if (column_key)
        frame = chosen_columns(vm, frame, &columns);
    if (frame && kind == BY_LABEL && py_varies(row_key) && !is_mask(row_key))
        return frame_at_varying_labels(vm, frame, row_key);
    return choose_rows(vm, frame, row_key, kind, false, &rows) ? chosen_rows(vm, frame, &rows) : NULL;
}

// The two parts of a key for `loc` or `iloc`.
typedef struct Keys {
    Value *rows;
    Value *columns; // NULL for all
} Keys;

// With several index levels, `df.loc[a, b]` is one row label if any row has it.
static bool is_row_label(Vm *vm, const Frame *frame, Values parts) {
    if (frame->index.count < 2 || parts.count > frame->index.count)
        return false;
    for (size_t i = 0; i < parts.count; i++) {
        if (!value_is_scalar(parts.items[i]) || py_is_slice(parts.items[i]))
            return false;
    }
    if (parts.count != 2 || cols_find(vm, frame->columns, parts.items[1]) < 0)
        return true;
    const Expr *matches = IR(vm->ir, AND, level_matches(vm, frame->index.items[0], parts.items[0]),
                             level_matches(vm, frame->index.items[1], parts.items[1]));
    bool exists = false;
    return ask_bool(vm, frame_any(vm, frame, matches), &exists) && exists;
}

static bool split_key(Vm *vm, const Frame *frame, Value *key, KeyKind kind, Keys *keys) {
    Values parts = py_is_tuple(key) ? items_of(key) : NO_VALUES;
    *keys = (Keys){key};
    if (parts.count && frame_is_table(frame) && !(kind == BY_LABEL && is_row_label(vm, frame, parts))) {
        if (parts.count > 2)
            return fail(vm->context, "pandas.errors.IndexingError", "Too many indexers");
        keys->rows = parts.items[0];
        keys->columns = parts.count == 2 ? prepare_key(vm, frame, parts.items[1]) : NULL;
    } else if (parts.count && kind == BY_POSITION) {
        return refuse(vm->context, "several indexers on a %s of one dimension", frame->base.cls->name);
    }
    keys->rows = prepare_key(vm, frame, keys->rows);
    return !py_failed(vm);
}

// `series.loc[:, label]` loses the levels that its labels fix, if the other parts are all `:`.
static Value *without_fixed_levels(Vm *vm, Value *chosen, Values parts) {
    Frame *series = is_series(chosen) ? frame_copy(vm, as_frame(chosen)) : NULL;
    Cols kept = {0};
    bool has_slice = false;
    for (size_t i = 0; series && i < series->index.count; i++) {
        bool is_open = i >= parts.count || is_whole_slice(parts.items[i]);
        if (!is_open && (py_is_slice(parts.items[i]) || !value_is_scalar(parts.items[i])))
            return chosen;
        has_slice |= is_open && i < parts.count;
        if (is_open)
            PUSH(vm->heap, kept, series->index.items[i]);
    }
    if (!has_slice)
        return chosen;
    series->index = kept;
    return frame_result(vm, series);
}

static Value *get_by(Vm *vm, const Frame *frame, Value *key, KeyKind kind) {
    Values parts = py_is_tuple(key) ? items_of(key) : NO_VALUES;
    // `array[:, np.newaxis]` is a matrix of one column.
    if (frame->base.cls == &array_class && parts.count == 2 && is_whole_slice(parts.items[0]) &&
        py_is_none(parts.items[1]))
        return frame_result(vm, frame_with(vm, frame, &matrix_class, frame->columns));
    Keys keys;
    if (!split_key(vm, frame, key, kind, &keys))
        return NULL;
    Value *chosen = frame_select(vm, frame, keys.rows, keys.columns, kind);
    return is_series(&frame->base) && parts.count ? without_fixed_levels(vm, chosen, parts) : chosen;
}

static bool set_by(Vm *vm, Frame *frame, Value *key, KeyKind kind, Value *value) {
    Keys keys;
    if (!value)
        return fail(vm->context, "TypeError", "rows cannot be deleted this way; use drop");
    if (frame->is_selection)
        py_warn(vm, "a chained assignment leaves the frame as it is; write df.loc[rows, column] = value");
    return split_key(vm, frame, key, kind, &keys) &&
           frame_assign(vm, frame, keys.rows, keys.columns, kind, value);
}

// In `frame[a:b]`, integers are positions and anything else is a label.
static KeyKind kind_of_slice(Vm *vm, Value *key) {
    Value *bounds[] = {py_resolve(vm, ((Slice *)key)->start), py_resolve(vm, ((Slice *)key)->stop)};
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        if (bounds[i] && !py_is_none(bounds[i]) && !py_is_int(bounds[i]))
            return BY_LABEL;
    }
    return BY_POSITION;
}

static KeyKind kind_of_key(Vm *vm, const Value *self, Value *key) {
    if (!is_series(self) && !is_dataframe(self))
        return BY_POSITION;
    return py_is_slice(key) ? kind_of_slice(vm, key) : BY_LABEL;
}

Value *frame_get_item(Vm *vm, Value *self, Value *key) {
    Frame *frame = as_frame(self);
    key = prepare_key(vm, frame, key);
    if (!key)
        return NULL;
    if (is_dataframe(key))
        return py_call_method(vm, self, "where", VALUES(key));
    if (!is_dataframe(self) || is_mask(key) || py_is_slice(key))
        return get_by(vm, frame, key, kind_of_key(vm, self, key));
    ColumnChoice columns;
    if (!choose_columns(vm, frame, key, BY_LABEL, false, &columns))
        return NULL;
    Frame *chosen = chosen_columns(vm, frame, &columns);
    chosen->is_selection = columns.is_single;
    return frame_result(vm, chosen);
}

// `frame[labels] = value`, which takes a table's columns in turn, whatever their labels.
static bool assign_columns(Vm *vm, Frame *frame, Values labels, Value *value) {
    bool is_table = as_frame(value) && frame_is_table(as_frame(value));
    Values items = {0};
    if (!is_table && !value_is_scalar(value)) {
        if (!py_to_values(vm, value, &items))
            return false;
        is_table = items.count && !value_is_scalar(items.items[0]);
        Frame *table =
            is_table ? as_frame(py_call(vm, py_class(vm, &frame_class), VALUES(py_list(vm, items)))) : NULL;
        value = is_table
                    ? frame_result(vm, table ? frame_with(vm, table, &matrix_class, table->columns) : NULL)
                    : value;
    }
    const Frame *table = is_table ? as_frame(value) : NULL;
    if (!value || (!value_is_scalar(value) && (table ? table->columns.count : items.count) != labels.count))
        return fail(vm->context, "ValueError", "Columns must be same length as key");
    for (size_t i = 0; i < labels.count; i++) {
        Value *part = items.count && !table ? items.items[i] : value;
        if (table)
            part = &frame_with(vm, table, is_dataframe(value) ? &series_class : &array_class,
                               COLS(table->columns.items[i]))
                        ->base;
        if (!frame_assign_column(vm, frame, labels.items[i], part))
            return false;
    }
    return true;
}

bool frame_set_item(Vm *vm, Value *self, Value *key, Value *value) {
    Frame *frame = as_frame(self);
    if (self->cls == &index_class)
        return fail(vm->context, "TypeError", "Index does not support mutable operations");
    if (!is_series(self) && !is_dataframe(self) && vm_target_is_temporary(vm)) {
        refuse(vm->context, "changing a frame or an array through a view of it");
        return context_hint(vm->context, "use rename, loc or iloc on the frame itself");
    }
    key = prepare_key(vm, frame, key);
    if (!key)
        return false;
    if (!value) {
        Keyword axis = {STR("axis"), py_int(vm, is_dataframe(self))};
        return frame_repoint(
            vm, frame,
            as_frame(py_call_method_with(vm, self, "drop", &(Arguments){VALUES(key), {&axis, 1}})));
    }
    if (is_dataframe(key))
        return frame_repoint(vm, frame, as_frame(py_call_method(vm, self, "mask", VALUES(key, value))));
    if (!is_dataframe(self) || is_mask(key) || py_is_slice(key))
        return set_by(vm, frame, key, kind_of_key(vm, self, key), value);
    Frame *changed = frame_copy(vm, frame);
    Values labels = {0};
    if (value_is_scalar(key) || py_is_tuple(key))
        return py_resolve(vm, key) && frame_assign_column(vm, changed, py_resolve(vm, key), value) &&
               frame_repoint_to_copy(vm, frame, changed);
    return py_to_values(vm, key, &labels) && assign_columns(vm, changed, labels, value) &&
           frame_repoint_to_copy(vm, frame, changed);
}

// Whether `frame[label]` would find something.
static bool has_label(Vm *vm, Frame *frame, Value *label) {
    ColumnChoice columns;
    if (is_dataframe(&frame->base))
        return choose_columns(vm, frame, label, BY_LABEL, true, &columns) && columns.positions.count;
    bool found = false;
    return py_truth(vm, frame_contains(vm, &frame->base, label), &found) && found;
}

Value *frame_get_attribute(Vm *vm, Value *self, Str name) {
    Frame *frame = as_frame(self);
    Value *label = py_str(vm, name);
    if (frame->group_name && str_is(name, "name"))
        return frame->group_name;
    bool has_names =
        is_dataframe(self) || (is_series(self) && col_plain(frame->index.items[0]).dtype.kind == DT_STR &&
                               !frame->grouping && !str_starts_with(name, STR("_")));
    return has_names && has_label(vm, frame, label) ? frame_get_item(vm, self, label) : NULL;
}

bool frame_set_attribute(Vm *vm, Value *self, Str name, Value *value) {
    Value *label = py_str(vm, name);
    if (value && is_dataframe(self) && has_label(vm, as_frame(self), label))
        return frame_set_item(vm, self, label, value);
    refuse(vm->context, "setting the attribute %.*s of a %s", STR_ARGS(name), self->cls->name);
    return context_hint(vm->context, "to add a column, write df[\"%.*s\"] = ...", STR_ARGS(name));
}

Value *frame_contains(Vm *vm, Value *self, Value *item) {
    Frame *frame = as_frame(self);
    if (is_dataframe(self)) {
        Value *label = py_resolve(vm, item);
        return label ? py_bool(vm, has_label(vm, frame, label)) : NULL;
    }
    Cols levels = is_series(self) ? frame->index : frame->columns;
    Values parts = py_is_tuple(item) && levels.count > 1 ? items_of(item) : VALUES(item);
    if (py_varies(item) && !frame->grouping) {
        Frame *distinct = frame_group(vm, frame, COLS(levels.items[0]));
        Col found = frame_lookup(vm, distinct, distinct->index, col_of(ir_bool(vm->ir, true)),
                                 COLS(col_of_value(vm, item)), (Complaint){0});
        return scalar_native(vm, col_of(ir_is_true(vm->ir, found.expr)));
    }
    Exprs matches = {0};
    for (size_t i = 0; i < parts.count && i < levels.count; i++)
        PUSH(vm->heap, matches, level_matches(vm, levels.items[i], parts.items[i]));
    for (size_t i = 1; self->cls == &matrix_class && i < levels.count; i++)
        matches.items[0] = IR(vm->ir, OR, matches.items[0], level_matches(vm, levels.items[i], item));
    return scalar_native(vm, col_of(frame_any(vm, frame, ir_all(vm->ir, matches))));
}

typedef struct Indexer {
    Accessor base;
    KeyKind kind;
} Indexer;

static Value *indexer_get(Vm *vm, Value *self, Value *key) {
    const Indexer *indexer = (const Indexer *)self;
    return get_by(vm, indexer->base.frame, key, indexer->kind);
}

static bool indexer_set(Vm *vm, Value *self, Value *key, Value *value) {
    const Indexer *indexer = (const Indexer *)self;
    return set_by(vm, indexer->base.frame, key, indexer->kind, value);
}

static const Class indexer_class = {"_LocIndexer", "pandas", &accessor_class, .get_item = indexer_get,
                                    .set_item = indexer_set};

static Value *get_indexer(Vm *vm, const Call *call) {
    Indexer *indexer = NEW_VALUE(vm, Indexer, &indexer_class);
    indexer->base.frame = self_frame(call);
    indexer->kind = (KeyKind)call->method->variant;
    return &indexer->base.base;
}

static Value *get(Vm *vm, const Call *call) {
    Value *found = frame_get_item(vm, call->self, arg_or_none(call, "key"));
    return !found && py_catch(vm, "KeyError") ? arg_or_none(call, "default") : found;
}

static Value *take(Vm *vm, const Call *call) {
    Value *positions = arg(call, "indices");
    if (arg_int(call, "axis"))
        return frame_select(vm, self_frame(call), whole_slice(vm), positions, BY_POSITION);
    return frame_select(vm, self_frame(call), positions, NULL, BY_POSITION);
}

static Value *head(Vm *vm, const Call *call) {
    Value *slice = py_slice(vm, vm->none, py_int(vm, arg_int(call, "n")), vm->none);
    return frame_select(vm, self_frame(call), slice, NULL, BY_POSITION);
}

static Value *tail(Vm *vm, const Call *call) {
    int64_t count = arg_int(call, "n");
    const Frame *frame = self_frame(call);
    return frame_result(vm, count < 0 ? frame_limit(vm, frame, -count, -1) : frame_tail(vm, frame, count));
}

static Value *squeeze(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    bool any_axis = !arg(call, "axis");
    int64_t length = 0;
    if ((any_axis || arg_int(call, "axis") == 0) && !frame_length(vm, frame_limit(vm, frame, 0, 2), &length))
        return NULL;
    bool drops_columns =
        frame_is_table(frame) && frame->columns.count == 1 && (any_axis || arg_int(call, "axis") == 1);
    Value *first = py_int(vm, 0);
    return frame_select(vm, frame, length == 1 ? first : whole_slice(vm), drops_columns ? first : NULL,
                        BY_POSITION);
}

static Value *valid_index(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    Exprs known = {0};
    for (size_t i = 0; i < frame->columns.count; i++)
        PUSH(vm->heap, known, ir_is_known(vm->ir, frame->columns.items[i].expr));
    Frame *labels = frame_row_index(vm, frame_filter(vm, frame, ir_any(vm->ir, known)));
    Value *label = frame_select(vm, labels, py_int(vm, call->method->variant), NULL, BY_POSITION);
    return !label && py_catch(vm, "IndexError") ? vm->none : label;
}

const Method subscript_methods[] = {
    {"loc", "", get_indexer, ON_BOTH | PER_GROUP | METHOD_PROPERTY, BY_LABEL},
    {"at", "", get_indexer, ON_BOTH | PER_GROUP | METHOD_PROPERTY, BY_LABEL},
    {"iloc", "", get_indexer, ON_BOTH | PER_GROUP | METHOD_PROPERTY, BY_POSITION},
    {"iat", "", get_indexer, ON_BOTH | PER_GROUP | METHOD_PROPERTY, BY_POSITION},
    {"get", "key, default: lazy = None", get, ON_BOTH | PER_GROUP},
    {"take", "indices, axis: axis = 0", take, ON_ALL},
    {"head", "n: int = 5", head, ON_BOTH | PER_GROUP},
    {"tail", "n: int = 5", tail, ON_BOTH | PER_GROUP},
    {"squeeze", "axis: axis = None", squeeze, ON_BOTH | ON_ARRAY},
    {"first_valid_index", "", valid_index, ON_BOTH, 0},
    {"last_valid_index", "", valid_index, ON_BOTH, -1},
    {0},
};

static Value *index_slice_get(Vm *vm, Value *self, Value *key) {
    (void)vm;
    (void)self;
    return key;
}

static Value *get_index_slice(Vm *vm, const Call *call) {
    static const Class index_slice_class = {"_IndexSlice", "pandas", .get_item = index_slice_get};
    (void)call;
    return NEW_VALUE(vm, Value, &index_slice_class);
}

const Method subscript_functions[] = {
    {"IndexSlice", "", get_index_slice, METHOD_PROPERTY},
    {0},
};
