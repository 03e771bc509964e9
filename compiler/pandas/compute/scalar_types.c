// NumPy's scalar classes, from `np.generic` down to `np.int8`.
#include "compiler/pandas/compute/cells.h"
#include "compiler/pandas/compute/dtypes.h"
#include "compiler/pandas/core/scalar.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/modules/modules.h"

static Value *construct(Vm *vm, const Call *call) {
    Value *value = arg_or_none(call, "value");
    Dtype dtype;
    if (!value_is_scalar(value))
        return py_call_method(vm, frame_result(vm, array_of(vm, value)), "astype", VALUES(call->self));
    return dtype_parse(vm, call->self, &dtype)
               ? scalar_new(vm, col_cast(vm, NULL, col_of_value(vm, value), dtype))
               : NULL;
}

static const Method constructor = {"generic", "value: lazy = 0, /", construct};

static const Class generic = {"generic", "numpy"};
static const Class number = {"number", "numpy", &generic};
static const Class integer = {"integer", "numpy", &number};
static const Class signed_integer = {"signedinteger", "numpy", &integer};
static const Class unsigned_integer = {"unsignedinteger", "numpy", &integer};
static const Class inexact = {"inexact", "numpy", &number};
static const Class floating = {"floating", "numpy", &inexact};
static const Class object = {"object_", "numpy", &generic};
static const Class boolean = {"bool", "numpy", &generic, .constructor = &constructor};
static const Class text = {"str_", "numpy", &generic, .constructor = &constructor};

#define CONCRETE(name, base)                                                                                 \
    { name, "numpy", &(base), .constructor = &constructor }

// Each from the widest down.
static const Class signed_classes[] = {CONCRETE("int64", signed_integer), CONCRETE("int32", signed_integer),
                                       CONCRETE("int16", signed_integer), CONCRETE("int8", signed_integer)};
static const Class unsigned_classes[] = {
    CONCRETE("uint64", unsigned_integer), CONCRETE("uint32", unsigned_integer),
    CONCRETE("uint16", unsigned_integer), CONCRETE("uint8", unsigned_integer)};
static const Class float_classes[] = {CONCRETE("float64", floating), CONCRETE("float32", floating),
                                      CONCRETE("float16", floating)};

const Class *numpy_scalar_class(Dtype dtype) {
    int halvings = dtype.bits ? __builtin_ctz(64U / dtype.bits) : 0;
    if (dtype.kind == DT_INT)
        return &(dtype.is_unsigned ? unsigned_classes : signed_classes)[halvings];
    if (dtype.kind == DT_FLOAT)
        return &float_classes[halvings];
    return dtype.kind == DT_BOOL ? &boolean : NULL;
}

// The row's name is the class's own, or another spelling of its dtype.
static Value *get_class(Vm *vm, const Call *call) {
    const Class *const named[] = {&generic,    &number,   &integer, &signed_integer, &unsigned_integer,
                                  &inexact,    &floating, &object,  &text,           &float_classes[2],
                                  &dtype_class};
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (strcmp(named[i]->name, call->method->name) == 0)
            return py_class(vm, named[i]);
    }
    Dtype dtype;
    return dtype_parse(vm, py_cstr(vm, call->method->name), &dtype) ? py_class(vm, numpy_scalar_class(dtype))
                                                                    : NULL;
}

// Old NumPy had these as other names for Python's own classes.
static Value *get_builtin(Vm *vm, const Call *call) {
    return MEMBER_CLASS(vm, call, &int_class, &float_class, &str_class, &object_class);
}

#define CLASS_ROW(name)                                                                                      \
    { name, "", get_class, METHOD_PROPERTY }

const Method scalar_type_members[] = {
    CLASS_ROW("dtype"),
    CLASS_ROW("generic"),
    CLASS_ROW("number"),
    CLASS_ROW("integer"),
    CLASS_ROW("signedinteger"),
    CLASS_ROW("unsignedinteger"),
    CLASS_ROW("inexact"),
    CLASS_ROW("floating"),
    CLASS_ROW("object_"),
    CLASS_ROW("str_"),
    CLASS_ROW("bool"),
    CLASS_ROW("bool_"),
    CLASS_ROW("int_"),
    CLASS_ROW("intp"),
    CLASS_ROW("int64"),
    CLASS_ROW("int32"),
    CLASS_ROW("int16"),
    CLASS_ROW("int8"),
    CLASS_ROW("uint64"),
    CLASS_ROW("uint32"),
    CLASS_ROW("uint16"),
    CLASS_ROW("uint8"),
    CLASS_ROW("float64"),
    CLASS_ROW("float_"),
    CLASS_ROW("double"),
    CLASS_ROW("float32"),
    CLASS_ROW("float16"),
    {"int", "", get_builtin, METHOD_PROPERTY},
    {"float", "", get_builtin, METHOD_PROPERTY},
    {"str", "", get_builtin, METHOD_PROPERTY},
    {"object", "", get_builtin, METHOD_PROPERTY},
    {0},
};
