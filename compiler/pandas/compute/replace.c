// `replace`, in each of the shapes that its arguments take.
#include "compiler/pandas/compute/cells.h"
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/text/text.h"

#include <string.h>

// What to find in one column, and what each becomes.
typedef struct Swaps {
    Values old;
    Values fresh;
    bool is_single; // given as one value and its replacement
} Swaps;

static bool is_pattern(const Value *value, bool regex) {
    return (regex && py_is_str(value) && text_of(value).length) || strcmp(value->cls->name, "Pattern") == 0;
}

static bool swaps_of_mapping(Vm *vm, Value *mapping, Swaps *swaps) {
    Value *old = NULL;
    Value *fresh = NULL;
    for (size_t cursor = 0; dict_next(mapping, &cursor, &old, &fresh);) {
        PUSH(vm->heap, swaps->old, old);
        PUSH(vm->heap, swaps->fresh, fresh);
    }
    return true;
}

static bool swaps_of_lists(Vm *vm, Value *old, Value *fresh, Swaps *swaps) {
    if (value_is_scalar(old) && !value_is_scalar(fresh))
        return fail(vm->context, "TypeError",
                    "Invalid \"to_replace\" type: a single value needs a single replacement");
    swaps->is_single = value_is_scalar(old);
    if (swaps->is_single)
        PUSH(vm->heap, swaps->old, old);
    else if (!py_to_values(vm, old, &swaps->old))
        return false;
    if (value_is_scalar(fresh)) {
        for (size_t i = 0; i < swaps->old.count; i++)
            PUSH(vm->heap, swaps->fresh, fresh);
    } else if (py_to_values(vm, fresh, &swaps->fresh) && swaps->fresh.count != swaps->old.count) {
        fail(vm->context, "ValueError", "Replacement lists must match in length. Expecting %zu got %zu",
             swaps->old.count, swaps->fresh.count);
    }
    return !py_failed(vm);
}

static bool is_nested(const Value *mapping) {
    Value *key = NULL;
    Value *item = NULL;
    size_t cursor = 0;
    return dict_next(mapping, &cursor, &key, &item) && py_is_dict(item);
}

// `fresh` is NULL if it was not given. A mapping beside it, or a nested one, is keyed by column.
static bool swaps_for(Vm *vm, const Frame *frame, Col col, Value *old, Value *fresh, Swaps *swaps) {
    if (!fresh && !py_is_dict(old))
        return fail(vm->context, "ValueError",
                    "replace must specify either 'value', a dict-like 'to_replace', or dict-like 'regex'.");
    bool old_by_column = py_is_dict(old) && (fresh || is_nested(old));
    bool fresh_by_column = fresh && py_is_dict(fresh);
    if ((old_by_column || fresh_by_column) && !frame_is_table(frame))
        return fail(vm->context, "ValueError",
                    "Series.replace cannot use dict-like to_replace and non-None value");
    if (old_by_column)
        old = dict_get(vm, old, col_label(vm, col));
    if (fresh_by_column)
        fresh = dict_get(vm, fresh, col_label(vm, col));
    if (!old || (fresh_by_column && !fresh))
        return !py_failed(vm);
    if (!fresh && !py_is_dict(old))
        return fail(vm->context, "TypeError",
                    "If a nested mapping is passed, all values of the top level mapping must be mappings");
    return fresh ? swaps_of_lists(vm, old, fresh, swaps) : swaps_of_mapping(vm, old, swaps);
}

// NULL if the column holds no text.
static const Expr *text_in(Vm *vm, Col col) {
    col = object_unwrap(vm, col_plain(col));
    if (col.dtype.kind == DT_OBJECT)
        col = object_cells(vm, col, TAG_STR);
    return col.dtype.kind == DT_STR ? col.expr : NULL;
}

// Patterns apply one after another, each to the cells that it matched at the start.
static Col replace_in_turn(Vm *vm, const Frame *frame, Col original, Swaps swaps, bool regex) {
    Ir *ir = vm->ir;
    Col col = original;
    for (size_t i = 0; i < swaps.old.count; i++) {
        Value *fresh = swaps.fresh.items[i];
        TextPattern pattern;
        const Expr *text = text_in(vm, col);
        if (!is_pattern(swaps.old.items[i], regex)) {
            col = col_replace_where(vm, frame, col, col_matches(vm, original, swaps.old.items[i]),
                                    frame_align(vm, frame, fresh));
            continue;
        }
        if (!text || !text_in(vm, original) ||
            !text_pattern(vm, swaps.old.items[i], 0, ANCHOR_NOWHERE, &pattern))
            continue;
        const Expr *matched = IR(ir, REGEX_SEARCH, text_in(vm, original), pattern.expr);
        if (!py_is_str(fresh)) {
            if (col.expr != original.expr)
                matched = IR(ir, AND, matched, IR(ir, REGEX_SEARCH, text, pattern.expr));
            col = col_replace_where(vm, frame, col, matched, frame_align(vm, frame, fresh));
            continue;
        }
        const Expr *substituted = text_substitute(vm, text, &pattern, text_of(fresh), 0);
        if (col.expr == original.expr && col.dtype.kind == DT_STR)
            col.expr = substituted;
        else
            col = col_replace_where(vm, frame, col, IR(ir, AND, matched, ir_is_known(ir, text)),
                                    col_of(substituted));
    }
    return col;
}

// Whether all of the result's missing values are None. Given singly, None stays only among numbers and
// objects.
static bool puts_none(Col col, Swaps swaps) {
    bool keeps_none = dtype_is_numeric(col.dtype)
                          ? !col.dtype.masked
                          : col.dtype.kind == DT_OBJECT || dtype_is_object_text(col.dtype);
    for (size_t i = 0; (keeps_none || !swaps.is_single) && i < swaps.old.count; i++) {
        bool covers_gaps =
            value_is_missing(swaps.old.items[i]) || col.dtype.kind == DT_INT || !col.expr->nullable;
        if (py_is_none(swaps.fresh.items[i]) && covers_gaps)
            return true;
    }
    return false;
}

static Replacement replacement_for(Vm *vm, const Frame *frame, Col col, Swaps swaps, bool regex) {
    for (size_t i = 0; i < swaps.old.count; i++) {
        if (is_pattern(swaps.old.items[i], regex))
            return (Replacement){replace_in_turn(vm, frame, col, swaps, regex)};
    }
    // The last of equal values wins.
    Replacement replacement = {col, .puts_none = puts_none(col, swaps)};
    for (size_t i = swaps.old.count; i-- > 0;)
        replacement_add(vm, &replacement, col_matches(vm, col, swaps.old.items[i]),
                        frame_align(vm, frame, swaps.fresh.items[i]));
    return replacement;
}

static Value *as_mapping_if_series(Vm *vm, Value *value) {
    return is_series(value) ? py_call_method(vm, value, "to_dict", NO_VALUES) : value;
}

static Value *replace(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    Value *regex = arg_or_none(call, "regex");
    if (!py_is_bool(regex) && arg(call, "to_replace"))
        return py_raise(vm, "ValueError", "'to_replace' must be 'None' if 'regex' is not a bool");
    Value *old = as_mapping_if_series(vm, py_is_bool(regex) ? arg_or_none(call, "to_replace") : regex);
    Value *fresh = arg_given(call, "value") ? as_mapping_if_series(vm, arg_or_none(call, "value")) : NULL;
    Replacements replacements = {0};
    for (size_t i = 0; i < frame->columns.count && !py_failed(vm); i++) {
        Swaps swaps = {0};
        if (swaps_for(vm, frame, frame->columns.items[i], old, fresh, &swaps))
            PUSH(vm->heap, replacements,
                 replacement_for(vm, frame, frame->columns.items[i], swaps, regex != vm->false_value));
    }
    return frame_replace(vm, frame, replacements);
}

const Method replace_methods[] = {
    {"replace", "to_replace = None, value: lazy = None, *, inplace: bool = False, regex = False", replace,
     ON_BOTH | PER_GROUP},
    {0},
};
