// Subscripts and `in`, where the key varies and the container does not.
#include "compiler/pandas/apply/apply.h"
#include "compiler/pandas/apply/traced.h"

typedef struct Entries {
    Values keys;
    Values values;
} Entries;

// A missing key is left out, since NaN equals nothing.
static Entries entries_of_dict(Vm *vm, const Value *dict) {
    Entries entries = {0};
    Value *key = NULL;
    Value *value = NULL;
    for (size_t cursor = 0; dict_next(dict, &cursor, &key, &value);) {
        if (value_is_missing(key))
            continue;
        PUSH(vm->heap, entries.keys, key);
        PUSH(vm->heap, entries.values, value);
    }
    return entries;
}

static Entries entries_of_sequence(Vm *vm, Values items) {
    Entries entries = {0};
    for (size_t i = 0; i < 2 * items.count; i++) {
        PUSH(vm->heap, entries.keys, py_int(vm, (int64_t)i - (int64_t)items.count));
        PUSH(vm->heap, entries.values, items.items[i % items.count]);
    }
    return entries;
}

// Whether one column holds the values without changing the type of any.
static bool are_of_one_type(Values values) {
    for (size_t i = 0; i < values.count; i++) {
        const Value *value = values.items[i];
        if (value->cls != values.items[0]->cls || value_is_missing(value) ||
            !(py_is_number(value) || py_is_str(value)))
            return false;
    }
    return true;
}

// NULL, with no error, on the path where there is no such key. Values of one type take a single path.
static Value *find_entry(Vm *vm, Entries entries, Col key) {
    bool found = false;
    if (are_of_one_type(entries.values)) {
        if (!trace_decide(vm, col_is_among(vm, key, entries.keys), &found) || !found)
            return NULL;
        return traced_known(vm, col_translate(vm, key, entries.keys, entries.values));
    }
    for (size_t i = 0; i < entries.keys.count; i++) {
        if (!trace_decide(vm, col_is_among(vm, key, VALUES(entries.keys.items[i])), &found) || found)
            return found ? entries.values.items[i] : NULL;
    }
    return NULL;
}

// Containers find NaN by identity, and the NaN of a column of text is `np.nan` itself.
static bool finds_missing(Vm *vm, Col col, const Value *key) {
    if (col.dtype.gaps_are_none)
        return py_is_none(key);
    if (col.dtype.masked)
        return key == pandas_na(vm);
    if (col.dtype.kind == DT_STR)
        return py_is_float(key) && value_is_missing(key);
    if (col.dtype.kind == DT_RAW || col.dtype.kind == DT_OBJECT || col.dtype.kind == DT_DATE)
        return value_is_missing(key);
    return dtype_is_time(col.dtype) && value_is_missing(key) &&
           key == value_of_datum(vm, datum_missing(col.expr->type), col.dtype);
}

// The position among `keys` of the tuple that equals `parts`; missing if there is none.
static const Expr *position_of_tuple(Vm *vm, Values keys, Values parts) {
    Ir *ir = vm->ir;
    Exprs cases = {0};
    for (size_t i = 0; i < keys.count; i++) {
        Values own = py_is_tuple(keys.items[i]) ? items_of(keys.items[i]) : NO_VALUES;
        Exprs matches = {0};
        for (size_t j = 0; j < parts.count && own.count == parts.count; j++) {
            Col part = col_of_value(vm, parts.items[j]);
            bool is_missing = finds_missing(vm, part, own.items[j]);
            PUSH(vm->heap, matches,
                 is_missing ? IR(ir, IS_MISSING, part.expr) : col_is_among(vm, part, VALUES(own.items[j])));
        }
        PUSH(vm->heap, cases, matches.count ? ir_all(ir, matches) : ir_bool(ir, false));
        PUSH(vm->heap, cases, ir_int(ir, (int64_t)i));
    }
    PUSH(vm->heap, cases, ir_missing(ir, TYPE_INT));
    return keys.count ? ir_call(ir, OP_CASE, cases) : cases.items[0];
}

static Value *find_tuple(Vm *vm, Value *dict, Values parts) {
    Entries entries = entries_of_dict(vm, dict);
    Col position = col_of(position_of_tuple(vm, entries.keys, parts));
    for (size_t i = 0; i < entries.keys.count; i++)
        entries.keys.items[i] = py_int(vm, (int64_t)i);
    return find_entry(vm, entries, position);
}

static Value *find_in_dict(Vm *vm, Value *dict, Col col) {
    Value *key = NULL;
    Value *value = NULL;
    bool is_missing = false;
    for (size_t cursor = 0; dict_next(dict, &cursor, &key, &value);) {
        if (finds_missing(vm, col, key) &&
            (!trace_decide(vm, IR(vm->ir, IS_MISSING, col.expr), &is_missing) || is_missing))
            return is_missing ? value : NULL;
    }
    return find_entry(vm, entries_of_dict(vm, dict), col);
}

static Value *find_in_series(Vm *vm, const Frame *series, Col key) {
    bool is_unique = keys_are_known_unique(vm, series->rows, cols_exprs(vm, series->index));
    if (series->index.count != 1 || series->grouping ||
        (!is_unique &&
         !py_truth(vm, py_get_attribute(vm, &frame_row_index(vm, series)->base, STR("is_unique")),
                   &is_unique)) ||
        !is_unique)
        return py_refuse(
            vm, "a label that differs from row to row, in an index that repeats labels or has levels");
    Ir *ir = vm->ir;
    Col label = series->index.items[0];
    bool found = false;
    if (!cols_make_comparable(vm, &label, &key))
        return NULL;
    const Expr *exists = ir_lookup(ir, series->rows, EXPRS(label.expr), ir_bool(ir, true), EXPRS(key.expr));
    if (!trace_decide(vm, exists, &found) || !found)
        return NULL;
    Col values = series->columns.items[0];
    return scalar_new(
        vm, col_with(values, ir_lookup(ir, series->rows, EXPRS(label.expr), values.expr, EXPRS(key.expr))));
}

// A `defaultdict` would keep what it makes, so a copy of it is asked.
static Value *no_such_key(Vm *vm, Value *container, Value *key) {
    Value *missing = py_find_special(vm, container, "__missing__");
    if (missing && !py_native_method(missing))
        return py_call(vm, missing, VALUES(key));
    if (missing)
        return py_call_method(vm, py_call_method(vm, container, "copy", NO_VALUES), "__missing__",
                              VALUES(vm->none));
    return py_raise(vm, "KeyError", "a row's value is not among the keys");
}

// Whether the container is a Series or a dict with a dict's own subscripts, and the key one that may vary.
static bool is_mapping_and_key(Vm *vm, Value *container, Value *key) {
    bool is_dict = py_is_dict(container) && !py_find_special(vm, container, "__getitem__");
    return (is_dict && py_is_tuple(key)) ||
           ((is_dict || (is_series(container) && trace_is_by_row(vm))) && as_scalar(key) && py_varies(key));
}

static Value *find_in_mapping(Vm *vm, Value *container, Value *key) {
    if (py_is_tuple(key))
        return find_tuple(vm, container, items_of(key));
    Col col = as_scalar(key)->col;
    return is_series(container) ? find_in_series(vm, as_frame(container), col)
                                : find_in_dict(vm, container, col);
}

static Value *get_item(Vm *vm, const Call *call) {
    Value *container = arg_or_none(call, "container");
    Value *key = arg_or_none(call, "key");
    if (is_mapping_and_key(vm, container, key)) {
        Value *found = find_in_mapping(vm, container, key);
        return found || py_failed(vm) ? found : no_such_key(vm, container, key);
    }
    if (!as_scalar(container) && !as_scalar(key))
        return vm->not_implemented;
    if (as_scalar(container))
        return py_varies(container) ? traced_subscript(vm, container, key)
                                    : py_get_item(vm, py_resolve(vm, container), key);
    Values items = {0};
    if (!(py_is_list(container) || py_is_tuple(container) || py_is_str(container)) ||
        !py_to_values(vm, container, &items))
        return py_failed(vm) ? NULL : vm->not_implemented;
    key = traced_narrow(vm, key);
    if (!key)
        return NULL;
    const Expr *position =
        as_scalar(key) ? traced_number(vm, scalar_native(vm, col_settle(vm, as_scalar(key)->col))) : NULL;
    if (!position || position->type != TYPE_INT)
        return py_raise(vm, "TypeError", "%s indices must be integers", py_type_name(container));
    Value *found = find_entry(vm, entries_of_sequence(vm, items), col_of(position));
    return found || py_failed(vm)
               ? found
               : py_raise(vm, "IndexError", "%s index out of range", py_type_name(container));
}

static Value *get(Vm *vm, const Call *call) {
    Value *container = arg_or_none(call, "container");
    Value *key = arg_or_none(call, "key");
    if (!py_varies(key) && is_series(container)) {
        bool has_key = false;
        if (!py_truth(vm, py_contains(vm, container, key), &has_key))
            return NULL;
        return has_key ? py_get_item(vm, container, key) : arg_or_none(call, "default");
    }
    if (!is_mapping_and_key(vm, container, key))
        return vm->not_implemented;
    Value *found = find_in_mapping(vm, container, key);
    return found || py_failed(vm) ? found : arg_or_none(call, "default");
}

static const Expr *is_in_range(Vm *vm, const Range *range, const Expr *number) {
    Ir *ir = vm->ir;
    const Expr *start = ir_int(ir, range->start);
    const Expr *stop = ir_int(ir, range->stop);
    const Expr *is_within =
        range->step > 0 ? IR(ir, AND, IR(ir, GREATER_EQUAL, number, start), IR(ir, LESS, number, stop))
                        : IR(ir, AND, IR(ir, LESS_EQUAL, number, start), IR(ir, GREATER, number, stop));
    if (range->step == 1 && number->type == TYPE_INT)
        return ir_is_true(ir, is_within);
    const Expr *rest = IR(ir, MODULO, IR(ir, SUBTRACT, number, start), ir_int(ir, range->step));
    return ir_is_true(ir, IR(ir, AND, is_within, IR(ir, EQUAL, rest, ir_int(ir, 0))));
}

static Value *is_among_items(Vm *vm, Value *container, Col col) {
    Values items = {0};
    if (!py_to_values(vm, container, &items))
        return NULL;
    bool has_missing = false;
    for (size_t i = 0; i < items.count; i++) {
        if (py_varies(items.items[i]))
            return vm->not_implemented;
        has_missing |= finds_missing(vm, col, items.items[i]);
    }
    const Expr *is_missing = has_missing ? IR(vm->ir, IS_MISSING, col.expr) : ir_bool(vm->ir, false);
    return scalar_native(vm, col_of(IR(vm->ir, OR, col_is_among(vm, col, items), is_missing)));
}

// A Series is searched by its labels.
static Value *is_in_frame(Vm *vm, const Frame *frame, Col col) {
    Cols levels = is_series(&frame->base) ? frame->index : frame->columns;
    Frame *distinct = frame_group(vm, frame, COLS(levels.items[0]));
    if (!distinct)
        return NULL;
    Col found =
        frame_lookup(vm, distinct, distinct->index, col_of(ir_bool(vm->ir, true)), COLS(col), (Complaint){0});
    const Expr *is_found = ir_is_true(vm->ir, found.expr);
    bool finds_nan = frame->base.cls != &array_class || col.dtype.kind == DT_STR;
    return scalar_native(
        vm, col_of(finds_nan ? is_found : IR(vm->ir, AND, is_found, ir_is_known(vm->ir, col.expr))));
}

static Value *contains(Vm *vm, const Call *call) {
    Value *container = arg_or_none(call, "container");
    Value *item = arg_or_none(call, "item");
    Values keys = {0};
    if (py_is_tuple(item) && (py_is_set(container) || container->cls == &dict_class) &&
        py_to_values(vm, container, &keys))
        return scalar_native(vm, col_of(ir_is_known(vm->ir, position_of_tuple(vm, keys, items_of(item)))));
    if (as_scalar(container) || py_is_str(container))
        return traced_text_contains(vm, container, item);
    if (!as_scalar(item))
        return vm->not_implemented;
    Col col = as_scalar(item)->col;
    if (is_vector(container) && !as_frame(container)->grouping)
        return is_in_frame(vm, as_frame(container), col);
    if (container->cls == &range_class) {
        const Expr *number = traced_number(vm, item);
        return number ? scalar_native(vm, col_of(is_in_range(vm, (const Range *)container, number)))
                      : vm->not_implemented;
    }
    bool is_collection = py_is_list(container) || py_is_tuple(container) || py_is_set(container) ||
                         py_is_dict(container) ||
                         names_include("dict_keys dict_values frozenset", str_of(py_type_name(container)));
    return is_collection && !py_find_special(vm, container, "__contains__")
               ? is_among_items(vm, container, col)
               : vm->not_implemented;
}

const Method traced_items[] = {
    {"operator.getitem", "container: lazy, key: lazy", get_item},
    {"operator.contains", "container: lazy, item: lazy", contains},
    {"dict.get", "container: lazy, key: lazy, default: lazy = None", get},
    {"items of operator.getitem", "container: lazy, key: lazy", get_item},
    {"items of operator.contains", "container: lazy, item: lazy", contains},
    {"items of dict.get", "container: lazy, key: lazy, default: lazy = None", get},
    {"Series.get", "container: lazy, key: lazy, default: lazy = None", get},
    {0},
};
