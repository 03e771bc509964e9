// NumPy's functions that take arrays apart, pick from them and treat them as sets.
#include "compiler/pandas/compute/cells.h"
#include "compiler/pandas/compute/dtypes.h"
#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/registry.h"
#include "compiler/pandas/select/choice.h"

Value *numpy_call(Vm *vm, const char *name, Values arguments) {
    return py_failed(vm) ? NULL : py_call_method(vm, vm_import(vm, STR("numpy")), name, arguments);
}

// The array's attribute of the same name.
static Value *attribute(Vm *vm, const Call *call) {
    Value *array = frame_result(vm, array_of(vm, arg_or_none(call, "a")));
    return py_get_attribute(vm, array, str_of(call->method->name));
}

// The method of the same name, which a pandas object has too.
static Value *method(Vm *vm, const Call *call) {
    Value *given = arg_or_none(call, "a");
    given = as_frame(given) ? given : frame_result(vm, array_of(vm, given));
    return py_call_method_with(vm, given, call->method->name, &(Arguments){call->rest, call->more_keywords});
}

static bool even_bounds(Vm *vm, const Call *call, const Frame *frame, int64_t parts, Values *bounds) {
    int64_t length = 0;
    if (parts < 1)
        return fail(vm->context, "ValueError", "number sections must be larger than 0.");
    if (!frame_length(vm, frame, &length))
        return false;
    if (call->method->variant && length % parts)
        return fail(vm->context, "ValueError", "array split does not result in an equal division");
    for (int64_t i = 1; i < parts && context_may_continue(vm->context); i++)
        PUSH(vm->heap, *bounds, py_int(vm, i * (length / parts) + (i < length % parts ? i : length % parts)));
    return !py_failed(vm);
}

// The variant is true if the parts must be of one length.
static Value *split(Vm *vm, const Call *call) {
    Value *given = arg_or_none(call, "ary");
    Value *sections = arg_or_none(call, "indices_or_sections");
    if (is_dataframe(given) || is_series(given)) {
        refuse(vm->context, "np.%s of a %s", call->method->name, py_type_name(given));
        return py_hint(vm, "slice it with iloc[start:stop]");
    }
    const Frame *array = array_of(vm, given);
    Values bounds = {0};
    if (!array || !(py_is_int(sections) ? even_bounds(vm, call, array, int_of(sections), &bounds)
                                        : py_to_values(vm, sections, &bounds)))
        return NULL;
    Values parts = {0};
    for (size_t i = 0; i <= bounds.count && !py_failed(vm); i++) {
        Value *slice = py_slice(vm, i ? bounds.items[i - 1] : vm->none,
                                i < bounds.count ? bounds.items[i] : vm->none, vm->none);
        PUSH(vm->heap, parts, frame_select(vm, array, slice, NULL, BY_POSITION));
    }
    return py_failed(vm) ? NULL : py_list(vm, parts);
}

static Value *delete_elements(Vm *vm, const Call *call) {
    const Frame *vector = vector_argument(vm, call, arg_or_none(call, "arr"));
    return frame_result(vm, frame_without_positions(vm, vector, arg_or_none(call, "obj")));
}

static Value *insert(Vm *vm, const Call *call) {
    const Frame *vector = vector_argument(vm, call, arg_or_none(call, "arr"));
    Value *at = arg(call, "obj");
    int64_t length = 0;
    if (!vector || !frame_length(vm, vector, &length))
        return NULL;
    if (int_of(at) > length || int_of(at) < -length)
        return py_raise(vm, "IndexError", "index %s is out of bounds for axis 0", py_show(vm, at));
    Frame *added = array_flattened(vm, arg_or_none(call, "values"));
    if (!added)
        return NULL;
    Col cast = col_cast(vm, added, added->columns.items[0], col_settle(vm, vector->columns.items[0]).dtype);
    Values parts = VALUES(frame_select(vm, vector, py_slice(vm, vm->none, at, vm->none), NULL, BY_POSITION),
                          &array_with(vm, added, cast)->base,
                          frame_select(vm, vector, py_slice(vm, at, vm->none, vm->none), NULL, BY_POSITION));
    return numpy_call(vm, "concatenate", VALUES(py_list(vm, parts)));
}

static Value *roll(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    const Frame *vector = vector_argument(vm, call, arg_or_none(call, "a"));
    if (!vector)
        return NULL;
    const Expr *moved = IR(ir, ADD, frame_position(vm, vector), ir_int(ir, arg_int(call, "shift")));
    return frame_result(
        vm,
        frame_sort(vm, vector, order_by(vm, COLS(col_of(IR(ir, MODULO, moved, frame_count(vm, vector)))))));
}

// The Index method that does the same, by the row's variant.
static Value *set_operation(Vm *vm, const Call *call) {
    static const char *const names[] = {"union", "intersection", "difference"};
    Value *first = numpy_call(vm, "unique", VALUES(arg_or_none(call, "ar1")));
    Value *second = numpy_call(vm, "unique", VALUES(arg_or_none(call, "ar2")));
    if (py_failed(vm))
        return NULL;
    // No missing value equals another here, as it does in an Index.
    Frame *other = index_of(vm, second);
    if (call->method->variant)
        other = frame_call(vm, other, "dropna", NO_VALUES, NO_KEYWORDS);
    Frame *result = frame_call(vm, index_of(vm, first), names[call->method->variant],
                               VALUES(frame_result(vm, other)), NO_KEYWORDS);
    return numpy_call(vm, "sort", VALUES(frame_result(vm, result)));
}

// The variant is true for `triu`.
static Value *triangle(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    Frame *matrix = array_of(vm, arg_or_none(call, "m"));
    if (!matrix || !frame_is_table(matrix))
        return py_refuse(vm, "np.%s of a vector", call->method->name);
    for (size_t i = 0; i < matrix->columns.count; i++) {
        Col *col = &matrix->columns.items[i];
        const Expr *diagonal = ir_int(ir, (int64_t)i - arg_int(call, "k"));
        const Expr *is_kept = ir_call(ir, call->method->variant ? OP_LESS_EQUAL : OP_GREATER_EQUAL,
                                      EXPRS(frame_position(vm, matrix), diagonal));
        if (!dtype_is_numeric(col->dtype))
            return py_refuse(vm, "np.%s of %s", call->method->name, dtype_name(vm, col->dtype));
        col->expr =
            ir_if(ir, is_kept, col->expr, col->dtype.kind == DT_BOOL ? ir_bool(ir, false) : ir_int(ir, 0));
    }
    return frame_result(vm, matrix);
}

static Value *eye(Vm *vm, const Call *call) {
    Value *shape = py_tuple(vm, VALUES(arg(call, "N"), arg(call, "N")));
    Value *ones = numpy_call(vm, "ones", VALUES(shape, arg_or_none(call, "dtype")));
    return numpy_call(vm, "tril", VALUES(numpy_call(vm, "triu", VALUES(ones))));
}

static Value *outer(Vm *vm, const Call *call) {
    Value *first = frame_result(vm, array_flattened(vm, arg_or_none(call, "a")));
    const Frame *second = array_flattened(vm, arg_or_none(call, "b"));
    Cols factors = {0};
    if (!first || !second || !frame_labelled_cells(vm, second, &factors))
        return NULL;
    Values columns = {0};
    for (size_t i = 0; i < factors.count; i++)
        PUSH(vm->heap, columns, py_binary(vm, PY_MULTIPLY, first, scalar_new(vm, factors.items[i])));
    return py_failed(vm) ? NULL : numpy_call(vm, "column_stack", VALUES(py_list(vm, columns)));
}

// `np.r_[...]`, and `np.c_[...]` if it has `in_columns`.
typedef struct Joiner {
    Value base;
    bool in_columns;
} Joiner;

static Value *join_items(Vm *vm, Value *self, Value *key) {
    Value *parts = py_list(vm, py_is_tuple(key) ? items_of(key) : VALUES(key));
    for (size_t i = 0; i < items_of(parts).count && !py_failed(vm); i++) {
        Value **part = &items_of(parts).items[i];
        const Slice *slice = (const Slice *)*part;
        if (py_is_str(*part))
            return py_refuse(vm, "a directive in np.r_ or np.c_");
        if (py_is_slice(*part))
            *part = numpy_call(vm, "arange", VALUES(slice->start, slice->stop, slice->step));
        else if (value_is_scalar(*part))
            *part = frame_result(vm, array_flattened(vm, *part));
    }
    return numpy_call(vm, ((Joiner *)self)->in_columns ? "column_stack" : "concatenate", VALUES(parts));
}

static Value *get_joiner(Vm *vm, const Call *call) {
    static const Class joiner_class = {"AxisConcatenator", "numpy", .get_item = join_items};
    Joiner *joiner = NEW_VALUE(vm, Joiner, &joiner_class);
    joiner->in_columns = call->method->variant;
    return &joiner->base;
}

static Value *nonzero(Vm *vm, const Call *call) {
    return numpy_call(vm, "nonzero", VALUES(call->self));
}

const Method array_part_methods[] = {
    {"nonzero", "", nonzero, ON_ARRAY},
    {0},
};

const Method array_part_functions[] = {
    {"shape", "a", attribute},
    {"size", "a", attribute},
    {"ndim", "a", attribute},
    {"squeeze", "a, *args, **kwargs", method},
    {"take", "a, *args, **kwargs", method},
    {"transpose", "a", method},
    {"split", "ary, indices_or_sections", split, 0, true},
    {"array_split", "ary, indices_or_sections", split},
    {"delete", "arr, obj", delete_elements},
    {"insert", "arr, obj: int, values", insert},
    {"roll", "a, shift: int", roll},
    {"union1d", "ar1, ar2", set_operation, 0, 0},
    {"intersect1d", "ar1, ar2", set_operation, 0, 1},
    {"setdiff1d", "ar1, ar2", set_operation, 0, 2},
    {"triu", "m, k: int = 0", triangle, 0, true},
    {"tril", "m, k: int = 0", triangle},
    {"eye", "N: int, *, dtype = None", eye},
    {"outer", "a, b", outer},
    {"r_", "", get_joiner, METHOD_PROPERTY},
    {"c_", "", get_joiner, METHOD_PROPERTY, true},
    {0},
};
