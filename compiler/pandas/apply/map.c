// `map`: by a dict, by a Series or by a function, over each value of a column.
#include "compiler/pandas/apply/apply.h"
#include "compiler/pandas/apply/traced.h"
#include "compiler/pandas/core/object.h"

enum {
    LONGEST_CASE = 64 // a longer table is looked up, so that a row costs no more for it
};

// Each key as a constant to compare with `*col`, which is converted to suit; NULL where none could be equal.
static Exprs comparable_keys(Vm *vm, Col *col, Values keys) {
    Cols constants = {0};
    *col = object_unwrap(vm, col_plain(*col));
    for (size_t i = 0; i < keys.count; i++) {
        Value *key = py_resolve(vm, keys.items[i]);
        Col constant = key ? col_of_value(vm, key) : col_failed(vm);
        Col converted = *col;
        bool may_match = (constant.dtype.kind != DT_OBJECT || col->dtype.kind == DT_OBJECT) &&
                         cols_make_comparable(vm, &converted, &constant);
        if (may_match)
            *col = converted;
        PUSH(vm->heap, constants, may_match ? constant : (Col){0});
    }
    Exprs exprs = {0};
    for (size_t i = 0; i < constants.count; i++) {
        const Expr *key = constants.items[i].expr;
        PUSH(vm->heap, exprs, key ? ir_cast(vm->ir, key, col->expr->type) : NULL);
    }
    return exprs;
}

const Expr *col_is_among(Vm *vm, Col col, Values keys) {
    Exprs constants = comparable_keys(vm, &col, keys);
    Exprs operands = EXPRS(col.expr);
    for (size_t i = 0; i < constants.count; i++) {
        if (constants.items[i] && !expr_is_missing(constants.items[i]))
            PUSH(vm->heap, operands, constants.items[i]);
    }
    return operands.count > 1 ? ir_is_true(vm->ir, ir_call(vm->ir, OP_IN, operands)) : ir_bool(vm->ir, false);
}

// Keys that cannot match are still rows of the table, under a second key that nothing has.
static const Expr *look_up(Vm *vm, const Expr *sought, Exprs keys, const Expr *values) {
    Ir *ir = vm->ir;
    const Rel *rows = ir_rows(ir, (int64_t)keys.count);
    Column data = {sought->type};
    Column usable = {TYPE_BOOL};
    Map seen = {0};
    for (size_t i = 0; i < keys.count; i++) {
        const Expr *key = keys.items[i] && !map_get(&seen, keys.items[i]) ? keys.items[i] : NULL;
        if (key)
            map_put(vm->heap, &seen, key, key);
        column_append(vm->heap, &data, key ? key->constant : datum_missing(data.type));
        column_append(vm->heap, &usable, datum_bool(key != NULL));
    }
    const Rel *table = seen.count == keys.count ? rows : ir_filter(ir, rows, ir_data(ir, rows, &usable));
    return ir_lookup(ir, table, EXPRS(ir_data(ir, rows, &data)), values, EXPRS(sought));
}

Col col_translate(Vm *vm, Col col, Values keys, Values values) {
    Ir *ir = vm->ir;
    Exprs constants = comparable_keys(vm, &col, keys);
    Col results = col_of_values(vm, values);
    if (keys.count > LONGEST_CASE && col.expr->varies)
        return col_with(results, look_up(vm, col.expr, constants, results.expr));
    Exprs cases = {0};
    for (size_t i = 0; i < keys.count; i++) {
        const Expr *key = constants.items[i];
        if (!key)
            continue;
        PUSH(vm->heap, cases,
             expr_is_missing(key) ? IR(ir, IS_MISSING, col.expr) : IR(ir, EQUAL, col.expr, key));
        PUSH(vm->heap, cases, ir_cell(ir, results.expr, ir_rows(ir, (int64_t)keys.count), i));
    }
    PUSH(vm->heap, cases, ir_missing(ir, results.expr->type));
    return col_with(results, cases.count == 1 ? cases.items[0] : ir_call(ir, OP_CASE, cases));
}

static Value *subscript_mapper(Vm *vm, const Application *application, Values cells) {
    return py_get_item(vm, application->function, cells.items[0]);
}

static Col map_by_dict(Vm *vm, const Frame *frame, Col col, Value *dict, bool skips_missing) {
    Values keys = {0};
    Values values = {0};
    Value *key = NULL;
    Value *value = NULL;
    for (size_t cursor = 0; dict_next(dict, &cursor, &key, &value);) {
        if (skips_missing && value_is_missing(key))
            continue;
        PUSH(vm->heap, keys, key);
        PUSH(vm->heap, values, value);
    }
    if (keys.count == 0)
        return col_of(ir_missing(vm->ir, TYPE_FLOAT));
    return col_may_gain_missing(vm, frame->rows, col_translate(vm, col, keys, values));
}

static Col map_by_series(Vm *vm, const Frame *frame, Col col, const Frame *series, bool skips_missing) {
    Complaint complaint = {"pandas.errors.InvalidIndexError",
                           "Reindexing only valid with uniquely valued Index objects"};
    if (series->index.count != 1) {
        refuse(vm->context, "map() by a Series with several index levels");
        context_hint(vm->context, "use merge() on the columns that the levels match");
        return col_failed(vm);
    }
    Col found = frame_lookup(vm, series, series->index, series->columns.items[0], COLS(col), complaint);
    if (skips_missing)
        found.expr = ir_only_if(vm->ir, ir_is_known(vm->ir, col.expr), found.expr);
    return col_may_gain_missing(vm, frame->rows, found);
}

static Col map_values(Vm *vm, const Frame *frame, Col col, Value *mapper, const Arguments *more,
                      bool skips_missing) {
    if (is_series(mapper))
        return map_by_series(vm, frame, col, as_frame(mapper), skips_missing);
    // A dict that makes up a value for any key acts as a function.
    if (py_is_dict(mapper) && !py_find_special(vm, mapper, "__missing__"))
        return map_by_dict(vm, frame, col, mapper, skips_missing);
    // Nullable numbers reach the function as NumPy holds them, with NaN.
    if (col.dtype.masked && dtype_is_number(col.dtype)) {
        col.dtype.masked = false;
        col = col_may_gain_missing(vm, frame->rows, col);
    }
    Application application = {frame, COLS(col), mapper, *more, .skips_missing = skips_missing};
    application.call = py_is_dict(mapper) ? subscript_mapper : NULL;
    Frame *mapped = application_run(vm, &application);
    return mapped ? mapped->columns.items[0] : col_failed(vm);
}

static bool can_be_categories(Vm *vm, Values values) {
    Value *distinct = py_set(vm);
    for (size_t i = 0; i < values.count; i++) {
        if (value_is_missing(values.items[i]) || !set_add(vm, distinct, values.items[i])) {
            py_catch(vm, "TypeError");
            return false;
        }
    }
    return dict_count(distinct) == values.count;
}

// The categories are mapped, and stay categories if no two become one.
static Col map_categories(Vm *vm, const Frame *frame, Col col, Value *mapper, const Arguments *more,
                          bool skips_missing) {
    Values keys = {0};
    Values values = {0};
    bool maps_missing = false;
    if (!col_categories(vm, col, &keys) ||
        (!skips_missing && !trace_ask_any(vm, frame, IR(vm->ir, IS_MISSING, col.expr), &maps_missing)))
        return col_failed(vm);
    size_t count = keys.count;
    keys.capacity = 0;
    if (maps_missing)
        PUSH(vm->heap, keys, value_of_datum(vm, datum_missing(TYPE_FLOAT), (Dtype){DT_FLOAT}));
    for (size_t first = 0; first < keys.count; first = first < count ? count : keys.count) {
        Values part = {keys.items + first, first < count ? count : 1};
        Frame *literal = frame_of_values(vm, &series_class, part);
        Values mapped = {0};
        Col result = map_values(vm, literal, literal->columns.items[0], mapper, more, skips_missing);
        if (!frame_values(vm, literal, result, FETCH_ANSWER, &mapped))
            return col_failed(vm);
        for (size_t i = 0; i < mapped.count; i++)
            PUSH(vm->heap, values, mapped.items[i]);
    }
    bool stays_missing = !maps_missing || value_is_missing(values.items[count]);
    if (!stays_missing || !can_be_categories(vm, (Values){values.items, count}))
        return col_may_gain_missing(vm, frame->rows, col_translate(vm, col, keys, values));
    keys.count = count;
    values.count = count;
    Col mapped = col_translate(vm, col, keys, values);
    Categories *categories = NEW(vm->heap, Categories);
    *categories = (Categories){mapped.dtype, col.dtype.categories->ordered, values};
    return (Col){NULL, mapped.expr, {DT_CATEGORY, .categories = categories}};
}

Col col_map(Vm *vm, const Frame *frame, Col col, Value *mapper, const Arguments *more, bool skips_missing) {
    if (!is_series(mapper) && !py_is_dict(mapper) && !py_is_callable(mapper)) {
        fail(vm->context, "TypeError", "'%s' object is not callable", py_type_name(mapper));
        return col_failed(vm);
    }
    Col mapped = (col.dtype.kind == DT_CATEGORY ? map_categories : map_values)(vm, frame, col, mapper, more,
                                                                               skips_missing);
    return col_labelled(mapped, col.label);
}

static Col map_column(Vm *vm, const Frame *frame, Col col, const void *user) {
    const Call *call = user;
    Value *mapper = arg(call, "func") ? arg(call, "func") : arg(call, "arg");
    return col_map(vm, frame, col, mapper, &(Arguments){.keywords = call->more_keywords},
                   arg(call, "na_action"));
}

static Value *pack_levels(Vm *vm, const Application *application, Values cells) {
    Value *label = py_tuple(vm, cells);
    Value *mapper = application->function;
    return py_is_callable(mapper) ? application_call(vm, application, label)
                                  : py_call_method(vm, mapper, "get", VALUES(label));
}

static Value *map(Vm *vm, const Call *call) {
    Frame *frame = self_frame(call);
    if (!arg(call, "func") && !arg(call, "arg"))
        return py_raise(vm, "ValueError", "The `func` parameter is required");
    if (arg(call, "na_action") && !arg_is(call, "na_action", "ignore"))
        return py_raise(vm, "ValueError", "na_action must either be 'ignore' or None");
    if (frame->base.cls != &index_class || frame->columns.count == 1)
        return frame_map_method(vm, call, map_column);
    Application application = {frame, frame->columns, arg(call, "func"), .call = pack_levels};
    Frame *labels = application_run(vm, &application);
    return frame_result(vm, labels ? frame_with(vm, frame, &index_class, labels->columns) : NULL);
}

const Method map_methods[] = {
    {"map", "func = None, na_action: str = None, engine: refused = None, *, arg = None, **kwargs", map,
     ON_SERIES | PER_GROUP},
    {"map", "func, /, na_action: str = None", map, ON_INDEX | PER_GROUP},
    {"map", "func: callable, na_action: str = None, **kwargs", map, ON_FRAME | PER_GROUP},
    {"applymap", "func: callable, na_action: str = None, **kwargs", map, ON_FRAME | PER_GROUP},
    {"progress_map", "func, na_action: str = None", map, ON_BOTH | PER_GROUP},
    {0},
};
