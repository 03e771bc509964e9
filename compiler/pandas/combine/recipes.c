// Reshaping functions that are a few calls of others: wide_to_long, merge_ordered and from_dummies.
#include "compiler/pandas/combine/combine.h"
#include "compiler/pandas/group/reduce.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/select.h"

// What follows `prefix` in the label, if `pattern` matches all of that; otherwise NULL.
static Value *suffix_after(Vm *vm, Value *label, Str prefix, Value *pattern) {
    if (!py_is_str(label) || !str_starts_with(text_of(label), prefix))
        return NULL;
    Value *suffix = py_str(vm, str_slice(text_of(label), prefix.length, text_of(label).length));
    Value *match = py_call_method(vm, vm_import(vm, STR("re")), "fullmatch", VALUES(pattern, suffix));
    return match && !py_is_none(match) ? suffix : NULL;
}

// Splits the columns into those of a stub, labelled (stub, suffix), and the rest.
static bool split_by_stub(Vm *vm, const Call *call, const Frame *frame, Cols *stubbed, Cols *rest) {
    Values stubs = arg_list(call, "stubnames");
    bool *is_stubbed = NEW_ARRAY(vm->heap, bool, frame->columns.count);
    for (size_t k = 0; k < stubs.count; k++) {
        Str prefix = {0};
        Value *joined = py_binary(vm, PY_ADD, stubs.items[k], arg(call, "sep"));
        if (!joined || !py_to_text(vm, joined, &prefix))
            return false;
        if (cols_find(vm, frame->columns, stubs.items[k]) >= 0)
            return fail(vm->context, "ValueError", "stubname can't be identical to a column name");
        size_t before = stubbed->count;
        for (size_t i = 0; i < frame->columns.count; i++) {
            Value *suffix =
                suffix_after(vm, col_label(vm, frame->columns.items[i]), prefix, arg(call, "suffix"));
            if (suffix)
                PUSH(vm->heap, *stubbed,
                     col_labelled(frame->columns.items[i], py_tuple(vm, VALUES(stubs.items[k], suffix))));
            is_stubbed[i] |= suffix != NULL;
        }
        if (stubbed->count == before)
            return refuse(vm->context, "wide_to_long with the stub %s, which no column has",
                          py_show(vm, stubs.items[k]));
    }
    for (size_t i = 0; i < frame->columns.count; i++) {
        if (!is_stubbed[i])
            PUSH(vm->heap, *rest, frame->columns.items[i]);
    }
    return !py_failed(vm);
}

// Suffixes become numbers if they all are.
static bool number_suffixes(Vm *vm, Cols stubbed, Values *suffixes) {
    for (size_t i = 0; i < stubbed.count; i++)
        PUSH(vm->heap, *suffixes, items_of(stubbed.items[i].label).items[1]);
    Value *numbers =
        py_call_method(vm, vm_import(vm, STR("pandas")), "to_numeric", VALUES(py_list(vm, *suffixes)));
    numbers = py_call_method(vm, numbers, "tolist", NO_VALUES);
    if (numbers)
        *suffixes = items_of(numbers);
    return numbers || py_catch(vm, "ValueError");
}

static Value *wide_to_long(Vm *vm, const Call *call) {
    Frame *frame = frame_call(vm, as_frame(arg(call, "df")), "set_index",
                              VALUES(py_list(vm, arg_list(call, "i"))), NO_KEYWORDS);
    Cols stubbed = {0};
    Cols rest = {0};
    Values suffixes = {0};
    if (!frame)
        return py_raise(vm, "TypeError", "wide_to_long needs a DataFrame");
    if (!split_by_stub(vm, call, frame, &stubbed, &rest) || !number_suffixes(vm, stubbed, &suffixes) ||
        !frame_check_unique_labels(vm, frame, "the id variables need to uniquely identify each row"))
        return NULL;
    for (size_t i = 0; i < stubbed.count; i++)
        items_of(stubbed.items[i].label).items[1] = suffixes.items[i];
    // The other columns ride along in the index.
    Frame *wide = frame_with(vm, frame, &frame_class, stubbed);
    wide->column_levels = items_of(py_list(vm, VALUES(vm->none, arg_or_none(call, "j"))));
    for (size_t i = 0; i < rest.count; i++)
        PUSH(vm->heap, wide->index, rest.items[i]);
    Frame *tall = frame_call(vm, wide, "stack", NO_VALUES, NO_KEYWORDS);
    if (!tall)
        return NULL;
    size_t keys = frame->index.count;
    Cols columns = {tall->index.items + keys, rest.count};
    for (size_t i = 0; i < tall->columns.count; i++)
        PUSH(vm->heap, columns, tall->columns.items[i]);
    tall = frame_with(vm, tall, &frame_class, columns);
    tall->index.items[keys] = tall->index.items[tall->index.count - 1];
    tall->index.count = keys + 1;
    // With one key, pandas goes suffix by suffix; stacking has made the suffix the last sort key.
    return frame_result(
        vm, keys == 1 ? frame_sort(vm, tall, (Order){&tall->order.items[tall->order.count - 1], 1}) : tall);
}

// Each column of a side takes the values of that side's latest row.
static void fill_from_side(Vm *vm, Frame *merged, size_t first, size_t past, const Expr *has_row) {
    Ir *ir = vm->ir;
    const Expr *position = frame_position(vm, merged);
    const Expr *source =
        frame_window(vm, merged, (Fold){FOLD_LAST_KNOWN, EXPRS(ir_only_if(ir, has_row, position))});
    for (size_t i = first; i < past; i++) {
        Col *col = &merged->columns.items[i];
        const Expr *filled =
            frame_window(vm, merged, (Fold){FOLD_FIRST, EXPRS(col->expr), .partition = EXPRS(source)});
        col->dtype.doubt = NULL;
        *col = col_may_gain_missing(vm, merged->rows, col_with(*col, ir_if(ir, has_row, col->expr, filled)));
    }
}

static Value *merge_ordered(Vm *vm, const Call *call) {
    static const char *const passed[] = {"on", "left_on", "right_on", "how", "suffixes"};
    Keywords keywords = KEYWORDS(KEYWORD("sort", vm->true_value), KEYWORD("indicator", vm->true_value));
    for (size_t i = 0; i < COUNT_OF(passed); i++) {
        if (arg(call, passed[i]))
            PUSH(vm->heap, keywords, (Keyword){str_of(passed[i]), arg(call, passed[i])});
    }
    if (!is_dataframe(arg(call, "left")))
        return py_raise(vm, "TypeError", "merge_ordered needs a DataFrame");
    const Frame *left = as_frame(arg(call, "left"));
    Frame *merged = frame_call(vm, left, "merge", VALUES(arg_or_none(call, "right")), keywords);
    if (!merged)
        return NULL;
    const Expr *origin = merged->columns.items[--merged->columns.count].expr;
    if (!arg(call, "fill_method"))
        return frame_result(vm, merged);
    Frame *filled = frame_copy(vm, merged);
    fill_from_side(vm, filled, 0, left->columns.count,
                   IR(vm->ir, NOT_EQUAL, origin, ir_text(vm->ir, STR("right_only"))));
    fill_from_side(vm, filled, left->columns.count, merged->columns.count,
                   IR(vm->ir, NOT_EQUAL, origin, ir_text(vm->ir, STR("left_only"))));
    // A key that both sides share has no gaps.
    const Frame *right = as_frame(arg(call, "right"));
    for (size_t i = 0; i < left->columns.count; i++) {
        Value *label = merged->columns.items[i].label;
        if (cols_find(vm, left->columns, label) >= 0 && cols_find(vm, right->columns, label) >= 0)
            filled->columns.items[i] = merged->columns.items[i];
    }
    return frame_result(vm, filled);
}

// The label of the one of `dummies` that is set in each row.
static Col decoded(Vm *vm, const Frame *frame, Cols dummies, Value *fallback) {
    Ir *ir = vm->ir;
    Cols labels = {0};
    const Expr *count = ir_int(ir, 0);
    const Expr *choice = ir_int(ir, (int64_t)dummies.count);
    for (size_t i = 0; i < dummies.count; i++) {
        const Expr *is_set = col_truth(vm, dummies.items[i]);
        PUSH(vm->heap, labels, col_of_value(vm, dummies.items[i].label));
        count = IR(ir, ADD, count, ir_cast(ir, is_set, TYPE_INT));
        choice = ir_if(ir, is_set, ir_int(ir, (int64_t)i), choice);
    }
    if (fallback)
        PUSH(vm->heap, labels, col_of_value(vm, fallback));
    const Expr *is_fit =
        ir_is_true(ir, ir_call(ir, fallback ? OP_LESS_EQUAL : OP_EQUAL, EXPRS(count, ir_int(ir, 1))));
    Col col = cols_choose(vm, labels, choice);
    return col_with(
        col, frame_check(
                 vm, frame, col.expr, ir_only_if(ir, IR(ir, NOT, is_fit), ir_bool(ir, true)),
                 (Complaint){"ValueError", "Dummy DataFrame has a row that is not in exactly one category"}));
}

static Value *from_dummies(Vm *vm, const Call *call) {
    if (!is_dataframe(arg(call, "data")))
        return py_raise(vm, "TypeError", "Expected 'data' to be a 'DataFrame'");
    const Frame *frame = as_frame(arg(call, "data"));
    Frame *result = frame_with(vm, frame, &frame_class, (Cols){0});
    Cols *groups = NEW_ARRAY(vm->heap, Cols, frame->columns.count);
    for (size_t i = 0; i < frame->columns.count; i++) {
        Col col = frame->columns.items[i];
        Value *parts = arg(call, "sep")
                           ? py_call_method(vm, col.label, "split", VALUES(arg(call, "sep"), py_int(vm, 1)))
                           : py_list(vm, VALUES(py_cstr(vm, ""), col.label));
        if (!parts || items_of(parts).count != 2)
            return py_raise(vm, "ValueError", "Separator not specified for column: %s",
                            py_show(vm, col.label));
        if (cols_find(vm, result->columns, items_of(parts).items[0]) < 0)
            PUSH(vm->heap, result->columns, col_labelled(col, items_of(parts).items[0]));
        Cols *group = &groups[cols_find(vm, result->columns, items_of(parts).items[0])];
        PUSH(vm->heap, *group, col_labelled(col, items_of(parts).items[1]));
    }
    for (size_t i = 0; i < result->columns.count && !py_failed(vm); i++) {
        Value *label = result->columns.items[i].label;
        Value *fallback = arg(call, "default_category");
        fallback = fallback && py_is_dict(fallback) ? py_get_item(vm, fallback, label) : fallback;
        result->columns.items[i] = col_labelled(decoded(vm, frame, groups[i], fallback), label);
    }
    return frame_result(vm, result);
}

const Method recipe_functions[] = {
    {"wide_to_long", "df, stubnames: list, i: list, j, sep: str = '', suffix: str = '[0-9]+'", wide_to_long},
    {"merge_ordered",
     "left, right, on = None, left_on = None, right_on = None, left_by: refused = None, right_by: refused = "
     "None, "
     "fill_method: ffill|pad = None, suffixes = None, how = 'outer'",
     merge_ordered},
    {"from_dummies", "data, sep: str = None, default_category = None", from_dummies},
    {0},
};
