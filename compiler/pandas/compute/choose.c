// `np.where` and `np.select`, which match their operands by position.
#include "compiler/pandas/compute/cells.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/registry.h"

// NumPy's common dtype, in which booleans are numbers and a text constant does not mix with a number.
static void promote(Vm *vm, Values given, Cols options) {
    bool has_number = false;
    bool has_nan = false;
    bool has_text = false;
    bool has_object = false;
    for (size_t i = 0; i < options.count; i++) {
        has_nan |= py_is_float(given.items[i]) && value_is_missing(given.items[i]);
        has_number |= dtype_is_number(options.items[i].dtype);
        has_text |= py_is_str(given.items[i]);
        has_object |= !py_is_str(given.items[i]) && !py_is_float(given.items[i]) &&
                      !dtype_is_numeric(options.items[i].dtype);
    }
    bool has_text_and_numbers = has_text && (has_number || has_nan) && !has_object;
    // NumPy spells the numbers of an array, but takes no single number for text.
    for (size_t i = 0; has_text_and_numbers && i < options.count; i++) {
        if (as_frame(given.items[i]))
            refuse(vm->context, "choosing between text and an array of numbers");
    }
    if (has_text_and_numbers) {
        fail(vm->context, "TypeError", "The choices are text and numbers, which have no common dtype");
        context_hint(vm->context, "make every choice text, or use None for a missing value");
    }
    for (size_t i = 0; i < options.count; i++) {
        Col *option = &options.items[i];
        if (py_is_float(given.items[i]) && value_is_missing(given.items[i]))
            *option = col_of(ir_missing(vm->ir, has_object ? TYPE_NULL : TYPE_FLOAT));
        else if ((has_number || has_nan) && option->dtype.kind == DT_BOOL)
            *option = col_of(ir_cast(vm->ir, option->expr, TYPE_INT));
    }
    cols_unify(vm, options);
}

// `cells` has the conditions, then a choice for each, then the default.
static Col choose(Vm *vm, const Frame *shape, Values operands, Cols cells) {
    size_t count = cells.count / 2;
    Cols options = {cells.items + count, count + 1};
    promote(vm, (Values){operands.items + count, count + 1}, options);
    Exprs cases = {0};
    for (size_t i = 0; i < count; i++) {
        PUSH(vm->heap, cases, col_as_condition(vm, cells.items[i]));
        PUSH(vm->heap, cases, options.items[i].expr);
    }
    PUSH(vm->heap, cases, options.items[count].expr);
    Col chosen = {NULL, ir_call(vm->ir, OP_CASE, cases), options.items[0].dtype};
    // Text and times with None get their own dtypes back as soon as pandas sees them.
    for (size_t i = count; i < operands.count && dtype_is_numeric(chosen.dtype); i++)
        chosen =
            py_is_none(operands.items[i]) ? col_with_none(vm, shape ? shape->rows : NULL, chosen) : chosen;
    return chosen;
}

static Value *select_among(Vm *vm, Values operands) {
    const Frame *shape = NULL;
    for (size_t i = 0; i < operands.count; i++) {
        operands.items[i] = array_or_scalar(vm, operands.items[i]);
        if (!operands.items[i])
            return NULL;
        const Frame *array = as_frame(operands.items[i]);
        if (array && (!shape || array->columns.count > shape->columns.count))
            shape = array;
    }
    Cols *spread = NEW_ARRAY(vm->heap, Cols, operands.count);
    for (size_t i = 0; i < operands.count; i++) {
        if (!shape)
            PUSH(vm->heap, spread[i], col_of_value(vm, operands.items[i]));
        else if (!frame_broadcast(vm, shape, operands.items[i], false, &spread[i]))
            return NULL;
    }
    Cols results = {0};
    for (size_t column = 0; column < spread[0].count; column++) {
        Cols cells = {0};
        for (size_t i = 0; i < operands.count; i++)
            PUSH(vm->heap, cells, spread[i].items[column]);
        PUSH(vm->heap, results, choose(vm, shape, operands, cells));
    }
    if (!shape)
        return scalar_from(vm, results.items[0], operands, false);
    return frame_result(vm, frame_with(vm, shape, shape->base.cls, results));
}

static Value *flatnonzero(Vm *vm, const Call *call) {
    const Frame *array = array_of(vm, arg_or_none(call, "condition"));
    if (!array || frame_is_table(array))
        return py_refuse(vm, "the positions of a matrix's true cells");
    const Frame *positions = frame_like(vm, array, col_of(frame_position(vm, array)));
    return frame_result(vm, frame_filter(vm, positions, col_as_condition(vm, array->columns.items[0])));
}

static Value *nonzero(Vm *vm, const Call *call) {
    Value *positions = flatnonzero(vm, call);
    return positions ? py_tuple(vm, VALUES(positions)) : NULL;
}

static Value *where(Vm *vm, const Call *call) {
    if (arg_given(call, "x") != arg_given(call, "y"))
        return py_raise(vm, "ValueError", "either both or neither of x and y should be given");
    if (!arg_given(call, "x"))
        return nonzero(vm, call);
    return select_among(
        vm, VALUES(arg_or_none(call, "condition"), arg_or_none(call, "x"), arg_or_none(call, "y")));
}

static Value *select_first(Vm *vm, const Call *call) {
    Values conditions = {0};
    Values choices = {0};
    if (!py_to_values(vm, arg_or_none(call, "condlist"), &conditions) ||
        !py_to_values(vm, arg_or_none(call, "choicelist"), &choices))
        return NULL;
    if (conditions.count != choices.count || conditions.count == 0)
        return py_raise(vm, "ValueError",
                        "list of cases must be same length as list of conditions, and not empty");
    Values operands = {0};
    for (size_t i = 0; i < 2 * choices.count; i++)
        PUSH(vm->heap, operands, i < choices.count ? conditions.items[i] : choices.items[i - choices.count]);
    PUSH(vm->heap, operands, arg_or_none(call, "default"));
    return select_among(vm, operands);
}

const Method choice_functions[] = {
    {"where", "condition: lazy, x: lazy = None, y: lazy = None, /", where},
    {"nonzero", "condition, /", nonzero},
    {"flatnonzero", "condition, /", flatnonzero},
    {"select", "condlist, choicelist, default: lazy = 0", select_first},
    {0},
};
