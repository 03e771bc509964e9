// Dtypes as Python values: reading their names, comparing them and showing them.
#include "compiler/pandas/compute/dtypes.h"
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/modules/datetime.h"
#include "compiler/python/slots.h"

typedef struct DtypeValue {
    Value base;
    Dtype dtype;
} DtypeValue;

Value *dtype_value(Vm *vm, Dtype dtype) {
    DtypeValue *value =
        NEW_VALUE(vm, DtypeValue, dtype.kind == DT_CATEGORY ? &categorical_dtype_class : &dtype_class);
    bool is_object = dtype.kind == DT_RAW || dtype.kind == DT_DATE || dtype.kind == DT_OBJECT;
    value->dtype = is_object ? (Dtype){DT_OBJECT} : dtype;
    return &value->base;
}

const Dtype *as_dtype(const Value *value) {
    return value_is(value, &dtype_class) ? &((const DtypeValue *)value)->dtype : NULL;
}

typedef struct Spelling {
    const char *names;
    Dtype dtype;
} Spelling;

static const Spelling spellings[] = {
    {"int64 int int_ intp long i8 <i8", {DT_INT}},
    {"int32 intc i4 <i4 i", {DT_INT, 32}},
    {"int16 short i2 <i2", {DT_INT, 16}},
    {"int8 i1", {DT_INT, 8}},
    {"uint64 uint u8", {DT_INT, 0, true}},
    {"uint32 u4", {DT_INT, 32, true}},
    {"uint16 u2", {DT_INT, 16, true}},
    {"uint8 u1", {DT_INT, 8, true}},
    {"Int64", {DT_INT, 0, false, true}},
    {"Int32", {DT_INT, 32, false, true}},
    {"Int16", {DT_INT, 16, false, true}},
    {"Int8", {DT_INT, 8, false, true}},
    {"UInt64", {DT_INT, 0, true, true}},
    {"UInt32", {DT_INT, 32, true, true}},
    {"UInt16", {DT_INT, 16, true, true}},
    {"UInt8", {DT_INT, 8, true, true}},
    {"float64 float float_ double f8 <f8 d", {DT_FLOAT}},
    {"float32 single f4 <f4 f", {DT_FLOAT, 32}},
    {"Float64", {DT_FLOAT, .masked = true}},
    {"Float32", {DT_FLOAT, 32, .masked = true}},
    {"bool bool_ ?", {DT_BOOL}},
    {"boolean", {DT_BOOL, .masked = true}},
    {"str str_ unicode U", {DT_STR}},
    {"string string[pyarrow]", {DT_STR, .masked = true}},
    {"string[python]", {DT_STR, .masked = true, .tags = 1U << TAG_STR}},
    {"object object_ O", {DT_OBJECT}},
    {"category", {DT_CATEGORY}},
};

// What lies between the brackets of "datetime64[ns, UTC]", if `name` starts with `opening`.
static bool in_brackets(Str name, const char *opening, Str *inside) {
    if (!str_starts_with(name, str_of(opening)) || !str_ends_with(name, STR("]")))
        return false;
    *inside = str_slice(name, strlen(opening), name.length - 1);
    return true;
}

static bool parse_time(Vm *vm, Str name, Dtype *dtype) {
    Str inside = {0};
    if (in_brackets(name, "period[", &inside)) {
        *dtype = (Dtype){DT_PERIOD, .unit = str_copy(vm->heap, inside).bytes};
        return true;
    }
    if (in_brackets(name, "datetime64[", &inside) || in_brackets(name, "<M8[", &inside) ||
        in_brackets(name, "M8[", &inside))
        *dtype = (Dtype){DT_DATETIME};
    else if (in_brackets(name, "timedelta64[", &inside) || in_brackets(name, "<m8[", &inside) ||
             in_brackets(name, "m8[", &inside))
        *dtype = (Dtype){DT_TIMEDELTA};
    else
        return false;
    ptrdiff_t comma = str_find(inside, STR(","), 0);
    if (comma >= 0) {
        size_t start = (size_t)comma + 1 + (inside.bytes[comma + 1] == ' ');
        dtype->zone = py_zone_name(vm, py_str(vm, str_slice(inside, start, inside.length)));
        inside.length = (size_t)comma;
    }
    dtype->unit = str_is(inside, "us") ? NULL : str_copy(vm->heap, inside).bytes;
    return true;
}

const char *dtype_class_name(const Value *value) {
    const Method *function = py_native_method(value);
    if (function && names_include("datetime64 timedelta64", str_of(function->name)))
        return function->name;
    return py_class_of(value) ? py_class_of(value)->name : NULL;
}

// False, with no error, for what names no dtype.
static bool dtype_find(Vm *vm, Value *spec, Dtype *dtype) {
    if (as_dtype(spec)) {
        *dtype = *as_dtype(spec);
        return true;
    }
    if (!py_is_str(spec) && !dtype_class_name(spec))
        return false;
    Str name = py_is_str(spec) ? text_of(spec) : str_of(dtype_class_name(spec));
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        *dtype = spellings[i].dtype;
        if (names_include(spellings[i].names, name))
            return true;
    }
    return parse_time(vm, name, dtype);
}

bool dtype_parse(Vm *vm, Value *spec, Dtype *dtype) {
    if (dtype_find(vm, spec, dtype))
        return true;
    if (!py_is_str(spec))
        return refuse(vm->context, "the dtype %s", py_show(vm, spec));
    Str name = text_of(spec);
    if (names_include("datetime64 timedelta64", name))
        return fail(vm->context, "TypeError",
                    "Casting to unit-less dtype '%s' is not supported. Pass e.g. '%s[ns]' instead.",
                    name.bytes, name.bytes);
    if (name.length < 5 || str_find(name, STR("["), 0) >= 0 ||
        names_include("float16 float128 half bytes complex complex64 complex128 interval Sparse", name))
        return refuse(vm->context, "the dtype %s", py_show(vm, spec));
    return fail(vm->context, "TypeError", "data type %s not understood", py_show(vm, spec));
}

static bool category_values(Vm *vm, Dtype dtype, Values *values) {
    return col_categories(vm, (Col){.dtype = dtype}, values);
}

static bool same_categories(Vm *vm, Dtype a, Dtype b) {
    if (!a.categories || !b.categories || a.categories == b.categories)
        return true;
    Values these = {0};
    Values those = {0};
    if (a.categories->ordered != b.categories->ordered || !category_values(vm, a, &these) ||
        !category_values(vm, b, &those))
        return false;
    Value *kind = py_class(vm, a.categories->ordered ? &tuple_class : &frozenset_class);
    return labels_equal(vm, py_call(vm, kind, VALUES(py_list(vm, these))),
                        py_call(vm, kind, VALUES(py_list(vm, those))));
}

static bool dtype_equals(Vm *vm, Dtype dtype, Value *spec) {
    Dtype other;
    // To NumPy the class `str` means its own fixed-width text, and to pandas "string" means any of its own.
    if (!dtype_find(vm, spec, &other) || (other.kind == DT_STR && py_class_of(spec)))
        return false;
    if (dtype.kind == DT_STR && !dtype.tags && py_is_str(spec) && str_is(text_of(spec), "string"))
        return true;
    if (strcmp(dtype_name(vm, dtype), dtype_name(vm, other)) != 0)
        return false;
    return dtype.kind != DT_CATEGORY || same_categories(vm, dtype, other);
}

static Value *dtype_binary(Vm *vm, Operator op, Value *left, Value *right) {
    if (op != PY_EQUAL && op != PY_NOT_EQUAL)
        return vm->not_implemented;
    bool equal =
        as_dtype(left) ? dtype_equals(vm, *as_dtype(left), right) : dtype_equals(vm, *as_dtype(right), left);
    return py_failed(vm) ? NULL : py_bool(vm, equal == (op == PY_EQUAL));
}

static bool dtype_hash(Vm *vm, Value *self, uint64_t *hash) {
    *hash = hash_mix(1, str_hash(str_of(dtype_name(vm, *as_dtype(self))))) >> 1;
    return true;
}

static bool dtype_str(Vm *vm, Value *self, Text *out) {
    text_add(out, dtype_name(vm, *as_dtype(self)));
    return true;
}

static bool categorical_repr(Vm *vm, Value *self, Text *out) {
    Dtype dtype = *as_dtype(self);
    bool are_given = categories_are_given(dtype.categories);
    Values values = {0};
    if (are_given && !category_values(vm, dtype, &values))
        return false;
    const char *listed = are_given ? py_show(vm, py_list(vm, values)) : "None";
    if (values.count > 10 || strlen(listed) > 70)
        return refuse(vm->context, "showing the dtype of this many categories");
    text_printf(out, "CategoricalDtype(categories=%s, ordered=%s, categories_dtype=%s)", listed,
                dtype.categories && dtype.categories->ordered ? "True" : "False",
                are_given ? dtype_name(vm, dtype.categories->dtype) : "None");
    return true;
}

static char kind_letter(Dtype dtype) {
    static const char letters[] = {[DT_BOOL] = 'b',     [DT_INT] = 'i',       [DT_FLOAT] = 'f',
                                   [DT_DATETIME] = 'M', [DT_TIMEDELTA] = 'm', [DT_OBJECT] = 'O'};
    if (dtype.is_unsigned)
        return 'u';
    return letters[dtype.kind] ? letters[dtype.kind] : 'O';
}

static bool dtype_repr(Vm *vm, Value *self, Text *out) {
    Dtype dtype = *as_dtype(self);
    const char *name = dtype_name(vm, dtype);
    if (dtype_is_object_text(dtype))
        text_add(out, "dtype('O')");
    else if (dtype.kind == DT_STR)
        text_printf(out, "<StringDtype(na_value=%s)>", dtype.masked ? "<NA>" : "nan");
    else if (dtype.masked)
        text_printf(out, "%sDtype%s", dtype.kind == DT_BOOL ? "Boolean" : name,
                    dtype.kind == DT_BOOL ? "" : "()");
    else if (dtype.zone || dtype.kind == DT_PERIOD)
        text_add(out, name);
    else if (dtype_is_time(dtype))
        text_printf(out, "dtype('<%c8[%s]')", kind_letter(dtype), dtype.unit ? dtype.unit : "us");
    else
        text_printf(out, "dtype('%s')", dtype.kind == DT_OBJECT ? "O" : name);
    return true;
}

static Value *get_name(Vm *vm, const Call *call) {
    return py_cstr(vm, dtype_name(vm, *as_dtype(call->self)));
}

static Value *get_kind(Vm *vm, const Call *call) {
    return py_strf(vm, "%c", kind_letter(*as_dtype(call->self)));
}

static Value *get_itemsize(Vm *vm, const Call *call) {
    Dtype dtype = *as_dtype(call->self);
    if (dtype.kind == DT_STR || dtype.kind == DT_CATEGORY)
        return py_raise(vm, "AttributeError", "the dtype %s has no attribute 'itemsize'",
                        dtype_name(vm, dtype));
    return py_int(vm, dtype.kind == DT_BOOL ? 1 : (dtype.bits ? dtype.bits : 64) / 8);
}

static Value *get_type(Vm *vm, const Call *call) {
    Dtype dtype = *as_dtype(call->self);
    const Class *cls = dtype.kind == DT_STR ? &str_class : numpy_scalar_class(dtype);
    return cls ? py_class(vm, cls) : py_refuse(vm, "the scalar type of %s", dtype_name(vm, dtype));
}

static Value *get_categories(Vm *vm, const Call *call) {
    Values values = {0};
    if (!categories_are_given(as_dtype(call->self)->categories))
        return vm->none;
    return category_values(vm, *as_dtype(call->self), &values)
               ? frame_result(vm, frame_of_values(vm, &index_class, values))
               : NULL;
}

static Value *get_ordered(Vm *vm, const Call *call) {
    const Categories *categories = as_dtype(call->self)->categories;
    return py_bool(vm, categories && categories->ordered);
}

static const Method dtype_members[] = {
    {"name", "", get_name, METHOD_PROPERTY},
    {"kind", "", get_kind, METHOD_PROPERTY},
    {"itemsize", "", get_itemsize, METHOD_PROPERTY},
    {"type", "", get_type, METHOD_PROPERTY},
    {0},
};

static const Method categorical_dtype_members[] = {
    {"categories", "", get_categories, METHOD_PROPERTY},
    {"ordered", "", get_ordered, METHOD_PROPERTY},
    {0},
};

Value *dtype_construct(Vm *vm, const Call *call) {
    Dtype dtype;
    return dtype_parse(vm, arg_or_none(call, "dtype"), &dtype) ? dtype_value(vm, dtype) : NULL;
}

static Value *construct_categorical(Vm *vm, const Call *call) {
    Categories *categories = categories_new(vm, arg_list(call, "categories"), arg_bool(call, "ordered"));
    if (categories && !arg(call, "categories"))
        categories->dtype = (Dtype){DT_RAW};
    return categories ? dtype_value(vm, (Dtype){DT_CATEGORY, .categories = categories}) : NULL;
}

const Class dtype_class = {
    "dtype",
    "numpy",
    .methods = TABLES(dtype_members),
    .constructor = &(const Method){"dtype", "dtype", dtype_construct},
    .repr = dtype_repr,
    .str = dtype_str,
    .hash = dtype_hash,
    .binary = dtype_binary,
    .priority = 1,
};

const Class categorical_dtype_class = {
    "CategoricalDtype",
    "pandas",
    &dtype_class,
    TABLES(categorical_dtype_members),
    .constructor = &(const Method){"CategoricalDtype", "categories: list = None, ordered: bool = False",
                                   construct_categorical},
    .repr = categorical_repr,
    .priority = 1,
};

static Value *get_dtype(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    if (frame->columns.count == 0 || (call->self->cls == &index_class && frame->columns.count > 1))
        return dtype_value(vm, (Dtype){DT_OBJECT});
    Dtype dtype = col_settle(vm, frame->columns.items[0]).dtype;
    return py_failed(vm) ? NULL : dtype_value(vm, dtype);
}

static Value *get_dtypes(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    Cols cells = {0};
    for (size_t i = 0; i < frame->columns.count; i++)
        PUSH(vm->heap, cells,
             object_of_value(vm, dtype_value(vm, col_settle(vm, frame->columns.items[i]).dtype)));
    return frame_result(vm, frame_by_column(vm, frame, cells));
}

const Method dtype_methods[] = {
    {"dtype", "", get_dtype, ON_VECTOR | PER_GROUP | METHOD_PROPERTY},
    {"dtypes", "", get_dtype, ON_SERIES | PER_GROUP | METHOD_PROPERTY},
    {"dtypes", "", get_dtypes, ON_FRAME | METHOD_PROPERTY},
    {0},
};

// The row is named as the dtype is, with "Dtype" after it.
static Value *masked_dtype(Vm *vm, const Call *call) {
    Str name = str_of(call->method->name);
    Dtype dtype = {.kind = (DtypeKind)call->method->variant, .masked = true};
    if (dtype_is_number(dtype))
        dtype_find(vm, py_str(vm, str_slice(name, 0, name.length - strlen("Dtype"))), &dtype);
    return dtype_value(vm, dtype);
}

const Method dtype_functions[] = {
    {"BooleanDtype", "", masked_dtype, 0, DT_BOOL},
    {"StringDtype", "storage: ignored = None", masked_dtype, 0, DT_STR},
    {"Int64Dtype", "", masked_dtype, 0, DT_INT},
    {"Int32Dtype", "", masked_dtype, 0, DT_INT},
    {"Int16Dtype", "", masked_dtype, 0, DT_INT},
    {"Int8Dtype", "", masked_dtype, 0, DT_INT},
    {"UInt64Dtype", "", masked_dtype, 0, DT_INT},
    {"UInt32Dtype", "", masked_dtype, 0, DT_INT},
    {"UInt16Dtype", "", masked_dtype, 0, DT_INT},
    {"UInt8Dtype", "", masked_dtype, 0, DT_INT},
    {"Float64Dtype", "", masked_dtype, 0, DT_FLOAT},
    {"Float32Dtype", "", masked_dtype, 0, DT_FLOAT},
    {0},
};
