// Questions about dtypes: `select_dtypes`, `pd.api.types` and `np.issubdtype`.
#include "compiler/pandas/compute/dtypes.h"
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/slots.h"

// Each dtype is of exactly one family.
enum {
    FAMILY_BOOL = 1 << 0,
    FAMILY_SIGNED = 1 << 1,
    FAMILY_UNSIGNED = 1 << 2,
    FAMILY_FLOAT = 1 << 3,
    FAMILY_STR = 1 << 4,
    FAMILY_NAIVE = 1 << 5,
    FAMILY_ZONED = 1 << 6,
    FAMILY_TIMEDELTA = 1 << 7,
    FAMILY_PERIOD = 1 << 8,
    FAMILY_CATEGORY = 1 << 9,
    FAMILY_OBJECT = 1 << 10,
    FAMILY_INTEGER = FAMILY_SIGNED | FAMILY_UNSIGNED,
    FAMILY_NUMBER = FAMILY_INTEGER | FAMILY_FLOAT,
};

static int family_of(Dtype dtype) {
    static const int families[] = {
        [DT_RAW] = FAMILY_OBJECT,    [DT_BOOL] = FAMILY_BOOL,
        [DT_INT] = FAMILY_SIGNED,    [DT_FLOAT] = FAMILY_FLOAT,
        [DT_STR] = FAMILY_STR,       [DT_DATETIME] = FAMILY_NAIVE,
        [DT_DATE] = FAMILY_OBJECT,   [DT_TIMEDELTA] = FAMILY_TIMEDELTA,
        [DT_PERIOD] = FAMILY_PERIOD, [DT_CATEGORY] = FAMILY_CATEGORY,
        [DT_OBJECT] = FAMILY_OBJECT,
    };
    if (dtype.is_unsigned)
        return FAMILY_UNSIGNED;
    if (dtype_is_object_text(dtype))
        return FAMILY_OBJECT;
    return dtype.zone ? FAMILY_ZONED : families[dtype.kind];
}

// The families that an abstract name such as "number" covers; 0 for any other.
static int families_named(const Value *spec) {
    static const struct {
        const char *names;
        int families;
    } abstract[] = {
        {"number", FAMILY_NUMBER | FAMILY_TIMEDELTA},
        {"integer", FAMILY_INTEGER | FAMILY_TIMEDELTA},
        {"signedinteger", FAMILY_SIGNED | FAMILY_TIMEDELTA},
        {"unsignedinteger", FAMILY_UNSIGNED},
        {"floating inexact", FAMILY_FLOAT},
        {"datetime datetime64", FAMILY_NAIVE},
        {"datetimetz datetime64tz", FAMILY_ZONED},
        {"timedelta timedelta64", FAMILY_TIMEDELTA},
    };
    const char *name = py_is_str(spec) ? text_of(spec).bytes : dtype_class_name(spec);
    for (size_t i = 0; name && i < COUNT_OF(abstract); i++) {
        if (names_include(abstract[i].names, str_of(name)))
            return abstract[i].families;
    }
    return 0;
}

static bool is_spelled(const Value *spec, const char *names) {
    const char *name = py_is_str(spec) ? text_of(spec).bytes : dtype_class_name(spec);
    return name && names_include(names, str_of(name));
}

static bool selects(Vm *vm, Value *spec, Dtype dtype) {
    if (families_named(spec))
        return families_named(spec) & family_of(dtype);
    if (is_spelled(spec, "float16"))
        return false;
    Dtype wanted;
    if (!dtype_parse(vm, spec, &wanted))
        return false;
    // Text still counts as `object`, as it did before it had a dtype.
    if (wanted.kind == DT_OBJECT && dtype.kind == DT_STR)
        return !dtype.masked;
    bool any_wide = is_spelled(spec, "int float") && dtype.bits == 32;
    return family_of(wanted) == family_of(dtype) && (wanted.bits == dtype.bits || any_wide) &&
           (dtype.masked || !wanted.masked || dtype.kind == DT_STR);
}

static bool is_selected(Vm *vm, const Call *call, Dtype dtype) {
    Values included = arg_list(call, "include");
    Values excluded = arg_list(call, "exclude");
    bool selected = included.count == 0;
    for (size_t i = 0; i < included.count; i++)
        selected |= selects(vm, included.items[i], dtype);
    for (size_t i = 0; i < excluded.count; i++)
        selected &= !selects(vm, excluded.items[i], dtype);
    return selected;
}

// What a column's dtype becomes if its doubt holds.
static Dtype if_doubt_holds(Dtype dtype) {
    return dtype.doubt ? (Dtype){dtype.kind == DT_BOOL ? DT_OBJECT : DT_FLOAT} : dtype;
}

static Value *select_dtypes(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    if (arg_list(call, "include").count + arg_list(call, "exclude").count == 0)
        return py_raise(vm, "ValueError", "at least one of include or exclude must be nonempty");
    Cols kept = {0};
    for (size_t i = 0; i < frame->columns.count; i++) {
        Col col = frame->columns.items[i];
        if (is_selected(vm, call, col.dtype) != is_selected(vm, call, if_doubt_holds(col.dtype)))
            col = col_settle(vm, col);
        if (is_selected(vm, call, col.dtype))
            PUSH(vm->heap, kept, col);
    }
    return frame_result(vm, frame_with(vm, frame, &frame_class, kept));
}

const Method kind_methods[] = {
    {"select_dtypes", "include: list = None, exclude: list = None", select_dtypes, ON_FRAME | PER_GROUP},
    {0},
};

static Value *issubdtype(Vm *vm, const Call *call) {
    Value *kind = arg_or_none(call, "arg2");
    Dtype dtype;
    Dtype wanted;
    if (!dtype_parse(vm, arg_or_none(call, "arg1"), &dtype))
        return NULL;
    bool is_extension =
        dtype.masked || family_of(dtype) & (FAMILY_STR | FAMILY_ZONED | FAMILY_PERIOD | FAMILY_CATEGORY);
    if (is_extension && as_dtype(arg_or_none(call, "arg1")))
        return py_raise(vm, "TypeError", "Cannot interpret '%s' as a data type", dtype_name(vm, dtype));
    if (families_named(kind))
        return py_bool(vm, families_named(kind) & family_of(dtype));
    return dtype_parse(vm, kind, &wanted)
               ? py_bool(vm, family_of(wanted) == family_of(dtype) && wanted.bits == dtype.bits)
               : NULL;
}

const Method kind_functions[] = {
    {"issubdtype", "arg1, arg2", issubdtype},
    {0},
};

static Value *is_of_family(Vm *vm, const Call *call) {
    Value *subject = arg_or_none(call, "arr_or_dtype");
    int families = call->method->variant;
    Dtype dtype;
    if (is_vector(subject)) {
        Col col = as_frame(subject)->columns.items[0];
        bool matters =
            !(families & family_of(col.dtype)) != !(families & family_of(if_doubt_holds(col.dtype)));
        dtype = (matters ? col_settle(vm, col) : col).dtype;
    } else if (as_frame(subject) || py_is_number(subject) || py_is_list(subject)) {
        return vm->false_value;
    } else if (!dtype_parse(vm, subject, &dtype)) {
        return py_catch(vm, "TypeError") ? vm->false_value : NULL;
    }
    // Objects are text if all of them are, and a bare `object` may be.
    if (families == FAMILY_STR && (dtype.kind == DT_OBJECT || dtype_is_object_text(dtype)))
        return py_bool(vm, !is_vector(subject) || dtype.tags == 1U << TAG_STR);
    if (families == FAMILY_STR && dtype.kind == DT_CATEGORY && is_vector(subject))
        dtype = dtype.categories->dtype;
    return py_failed(vm) ? NULL : py_bool(vm, families & family_of(dtype));
}

static Value *is_number_of_family(Vm *vm, const Call *call) {
    Value *value = py_resolve(vm, arg_or_none(call, "obj"));
    if (!value)
        return NULL;
    int family = py_is_bool(value) ? FAMILY_BOOL : py_is_int(value) ? FAMILY_SIGNED : FAMILY_FLOAT;
    return py_bool(vm, py_is_number(value) && family & call->method->variant);
}

static Value *is_list_like(Vm *vm, const Call *call) {
    return py_bool(vm, !value_is_scalar(arg_or_none(call, "obj")));
}

static Value *is_scalar(Vm *vm, const Call *call) {
    Value *value = arg_or_none(call, "val");
    return py_bool(vm, value_is_scalar(value) && !py_is_callable(value) && !as_dtype(value));
}

static Value *is_dict_like(Vm *vm, const Call *call) {
    Value *value = arg_or_none(call, "obj");
    return py_bool(vm, py_is_dict(value) || is_series(value) || is_dataframe(value));
}

static Value *is_dtype_equal(Vm *vm, const Call *call) {
    Dtype source;
    Dtype target;
    if (!dtype_parse(vm, arg_or_none(call, "source"), &source) ||
        !dtype_parse(vm, arg_or_none(call, "target"), &target))
        return py_catch(vm, "TypeError") ? vm->false_value : NULL;
    return py_bool(vm, labels_equal(vm, dtype_value(vm, source), dtype_value(vm, target)));
}

static Value *get_categorical_dtype(Vm *vm, const Call *call) {
    (void)call;
    return py_class(vm, &categorical_dtype_class);
}

#define DTYPE_TEST(name, families)                                                                           \
    { "is_" name "_dtype", "arr_or_dtype", is_of_family, 0, families }

static const Method types_members[] = {
    DTYPE_TEST("numeric", FAMILY_NUMBER | FAMILY_BOOL),
    DTYPE_TEST("any_real_numeric", FAMILY_NUMBER),
    DTYPE_TEST("integer", FAMILY_INTEGER),
    DTYPE_TEST("signed_integer", FAMILY_SIGNED),
    DTYPE_TEST("unsigned_integer", FAMILY_UNSIGNED),
    DTYPE_TEST("float", FAMILY_FLOAT),
    DTYPE_TEST("bool", FAMILY_BOOL),
    DTYPE_TEST("string", FAMILY_STR),
    DTYPE_TEST("object", FAMILY_OBJECT),
    DTYPE_TEST("categorical", FAMILY_CATEGORY),
    DTYPE_TEST("datetime64", FAMILY_NAIVE),
    DTYPE_TEST("datetime64tz", FAMILY_ZONED),
    DTYPE_TEST("datetime64_any", FAMILY_NAIVE | FAMILY_ZONED),
    DTYPE_TEST("timedelta64", FAMILY_TIMEDELTA),
    DTYPE_TEST("period", FAMILY_PERIOD),
    {"is_number", "obj", is_number_of_family, 0, FAMILY_NUMBER | FAMILY_BOOL},
    {"is_integer", "obj", is_number_of_family, 0, FAMILY_INTEGER},
    {"is_float", "obj", is_number_of_family, 0, FAMILY_FLOAT},
    {"is_bool", "obj", is_number_of_family, 0, FAMILY_BOOL},
    {"is_list_like", "obj: lazy", is_list_like},
    {"is_dict_like", "obj", is_dict_like},
    {"is_dtype_equal", "source, target", is_dtype_equal},
    {"pandas_dtype", "dtype", dtype_construct},
    {"is_scalar", "val: lazy", is_scalar},
    {"CategoricalDtype", "", get_categorical_dtype, METHOD_PROPERTY},
    {0},
};

static Value *get_submodule(Vm *vm, const Call *call) {
    return vm_import(vm, call->method->variant ? STR("pandas.api.types") : STR("pandas.api"));
}

static const Method api_members[] = {
    {"types", "", get_submodule, METHOD_PROPERTY, true},
    {0},
};

const Method api_functions[] = {
    {"api", "", get_submodule, METHOD_PROPERTY},
    {"CategoricalDtype", "", get_categorical_dtype, METHOD_PROPERTY},
    {0},
};

const Module pandas_api_module = {"pandas.api", TABLES(api_members)};
const Module pandas_types_module = {"pandas.api.types", TABLES(types_members)};
