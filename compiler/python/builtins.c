// The builtin functions, and the table of every builtin name.
#include "compiler/python/builtins.h"

#include "compiler/python/eval/classes.h"
#include "compiler/python/eval/eval.h"
#include "compiler/python/exceptions.h"
#include "compiler/python/format.h"
#include "compiler/python/modules/io.h"
#include "compiler/python/reductions.h"
#include "compiler/python/types/iterators.h"
#include "compiler/python/types/number.h"

enum {
    LAST_CODE_POINT = 0x10ffff,
    FIRST_SURROGATE = 0xd800,
    LAST_SURROGATE = 0xdfff,
};

// Each piece is written as soon as it is made, as in Python.
static Value *builtin_print(Vm *vm, const Call *call) {
    Value *file = arg(call, "file") ? arg(call, "file") : sys_stdout(vm);
    if (!file)
        return NULL;
    for (size_t i = 0; i < call->rest.count; i++) {
        if (i && !py_write(vm, file, arg(call, "sep") ? arg_str(call, "sep") : STR(" ")))
            return NULL;
        Text piece = {vm->heap};
        if (!py_add_str(vm, &piece, call->rest.items[i]) || !py_write(vm, file, text_str(&piece)))
            return NULL;
    }
    if (!py_write(vm, file, arg(call, "end") ? arg_str(call, "end") : STR("\n")))
        return NULL;
    return none_if(vm, !arg_bool(call, "flush") || py_call_method(vm, file, "flush", NO_VALUES));
}

static Value *builtin_len(Vm *vm, const Call *call) {
    return py_length(vm, arg_or_none(call, "obj"));
}

static Value *builtin_abs(Vm *vm, const Call *call) {
    return py_unary(vm, PY_ABS, arg_or_none(call, "x"));
}

static Value *builtin_round(Vm *vm, const Call *call) {
    Value *number = arg_or_none(call, "number");
    Value *round = py_find_special(vm, number, "__round__");
    if (!round) {
        number = py_resolve(vm, number);
        round = number ? py_find_special(vm, number, "__round__") : NULL;
    }
    if (number && !round)
        return py_raise(vm, "TypeError", "type %s doesn't define __round__ method", py_type_name(number));
    return py_call(vm, round, arg(call, "ndigits") ? VALUES(arg(call, "ndigits")) : NO_VALUES);
}

static Value *builtin_divmod(Vm *vm, const Call *call) {
    Value *x = arg_or_none(call, "x");
    Value *y = arg_or_none(call, "y");
    Value *special = py_find_special(vm, x, "__divmod__");
    if (special)
        return py_call(vm, special, VALUES(y));
    Value *quotient = py_binary(vm, PY_FLOOR_DIVIDE, x, y);
    Value *rest = quotient ? py_binary(vm, PY_MODULO, x, y) : NULL;
    return rest ? py_tuple(vm, VALUES(quotient, rest)) : NULL;
}

static Value *builtin_pow(Vm *vm, const Call *call) {
    if (!arg(call, "mod"))
        return py_binary(vm, PY_POWER, arg_or_none(call, "base"), arg_or_none(call, "exp"));
    int64_t base = 0;
    int64_t exponent = 0;
    int64_t modulus = arg_int(call, "mod");
    if (!py_to_int(vm, arg_or_none(call, "base"), &base) ||
        !py_to_int(vm, arg_or_none(call, "exp"), &exponent))
        return NULL;
    if (!modulus)
        return py_raise(vm, "ValueError", "pow() 3rd argument cannot be 0");
    if (exponent < 0)
        return py_refuse(vm, "pow() with a modulus and a negative exponent");
    __int128 result = 1 % modulus;
    for (__int128 square = base; exponent; exponent >>= 1) {
        if (exponent & 1)
            result = result * square % modulus;
        square = square * square % modulus;
    }
    return py_binary(vm, PY_MODULO, py_int(vm, (int64_t)result), py_int(vm, modulus));
}

static Value *builtin_isinstance(Vm *vm, const Call *call) {
    bool is = false;
    return py_is_instance(vm, arg_or_none(call, "obj"), arg_or_none(call, "cls"), &is) ? py_bool(vm, is)
                                                                                       : NULL;
}

static Value *builtin_issubclass(Vm *vm, const Call *call) {
    bool is = false;
    return py_is_subclass(vm, arg_or_none(call, "cls"), arg_or_none(call, "base"), &is) ? py_bool(vm, is)
                                                                                        : NULL;
}

static Value *builtin_getattr(Vm *vm, const Call *call) {
    if (!arg_given(call, "default"))
        return py_get_attribute(vm, arg_or_none(call, "obj"), arg_str(call, "name"));
    Value *found = py_find_attribute(vm, arg_or_none(call, "obj"), arg_str(call, "name"));
    return found || py_failed(vm) ? found : arg_or_none(call, "default");
}

static Value *builtin_hasattr(Vm *vm, const Call *call) {
    Value *object = arg_or_none(call, "obj");
    if (object->cls->unsupported && names_include(object->cls->unsupported, arg_str(call, "name")))
        return vm->true_value;
    bool found = py_find_attribute(vm, object, arg_str(call, "name")) != NULL;
    return py_failed(vm) ? NULL : py_bool(vm, found);
}

// Also `delattr`, which has no value.
static Value *builtin_setattr(Vm *vm, const Call *call) {
    Value *object = arg_or_none(call, "obj");
    return none_if(vm, py_set_attribute(vm, object, arg_str(call, "name"), arg_or_none(call, "value")));
}

static Value *builtin_callable(Vm *vm, const Call *call) {
    return py_bool(vm, py_is_callable(arg_or_none(call, "obj")));
}

static Value *builtin_iter(Vm *vm, const Call *call) {
    Value *object = arg_or_none(call, "object");
    if (!arg_given(call, "sentinel"))
        return py_iterate(vm, object);
    if (!py_is_callable(object))
        return py_raise(vm, "TypeError", "iter(v, w): v must be callable");
    return iterate_calls(vm, object, arg_or_none(call, "sentinel"));
}

static Value *builtin_next(Vm *vm, const Call *call) {
    Value *item = py_next(vm, arg_or_none(call, "iterator"));
    if (item || py_failed(vm))
        return item;
    return arg_given(call, "default") ? arg_or_none(call, "default")
                                      : generator_stop(vm, arg_or_none(call, "iterator"));
}

// The variant is the conversion of an f-string's field.
static Value *builtin_format(Vm *vm, const Call *call) {
    Str spec = arg(call, "format_spec") ? arg_str(call, "format_spec") : STR("");
    return format_field(vm, arg_or_none(call, "value"), (char)call->method->variant, spec);
}

// The variant is the type of a format specification.
static Value *builtin_in_base(Vm *vm, const Call *call) {
    const char spec[] = {'#', (char)call->method->variant, '\0'};
    return format_field(vm, py_int(vm, arg_int(call, "number")), 0, str_of(spec));
}

static Value *builtin_ord(Vm *vm, const Call *call) {
    Value *character = arg_or_none(call, "c");
    if (!is_text_or_bytes(character))
        return py_raise(vm, "TypeError", "ord() expected string of length 1, but %s found",
                        py_type_name(character));
    Str text = text_of(character);
    size_t length = py_is_str(character) ? utf8_length(text) : text.length;
    if (length != 1)
        return py_raise(vm, "TypeError", "ord() expected a character, but string of length %zu found",
                        length);
    size_t offset = 0;
    return py_int(vm, py_is_str(character) ? utf8_next(text, &offset) : (unsigned char)text.bytes[0]);
}

static Value *builtin_chr(Vm *vm, const Call *call) {
    int64_t code_point = arg_int(call, "i");
    if (code_point < 0 || code_point > LAST_CODE_POINT)
        return py_raise(vm, "ValueError", "chr() arg not in range(0x110000)");
    if (code_point >= FIRST_SURROGATE && code_point <= LAST_SURROGATE)
        return py_refuse(vm, "a lone surrogate in text");
    Text text = {vm->heap};
    text_add_rune(&text, (int32_t)code_point);
    return py_str(vm, text_str(&text));
}

static Value *builtin_id(Vm *vm, const Call *call) {
    return py_int(vm, (intptr_t)arg_or_none(call, "obj"));
}

static Value *builtin_hash(Vm *vm, const Call *call) {
    uint64_t hash = 0;
    return py_hash(vm, arg_or_none(call, "obj"), &hash) ? py_int(vm, (int64_t)hash) : NULL;
}

// The variant is true for `globals`.
static Value *builtin_variables(Vm *vm, const Call *call) {
    return vm_variables(vm, call->method->variant);
}

static Value *builtin_vars(Vm *vm, const Call *call) {
    Value *object = arg_or_none(call, "object");
    if (!object)
        return vm_variables(vm, false);
    Value *attributes = py_find_attribute(vm, object, STR("__dict__"));
    if (attributes || py_failed(vm))
        return attributes;
    if (object->cls->module || py_class_of(object) || py_module_of(object))
        return py_refuse(vm, "vars() of %s", py_type_name(object));
    return py_raise(vm, "TypeError", "vars() argument must have __dict__ attribute");
}

// An object's names would be those that are implemented, and not Python's.
static Value *builtin_dir(Vm *vm, const Call *call) {
    if (arg_given(call, "object")) {
        refuse(vm->context, "dir() of an object");
        return py_hint(vm, "use hasattr() to test for one name");
    }
    Values names = {0};
    bool listed = py_to_values(vm, vm_variables(vm, false), &names) && py_sort(vm, names, NULL, false);
    return listed ? py_list(vm, names) : NULL;
}

static Value *builtin_exit(Vm *vm, const Call *call) {
    return exception_raise(vm, exception_new(vm, "SystemExit", VALUES(arg_or_none(call, "code"))));
}

static const Method functions[] = {
    {"print", "*values, sep: str = None, end: str = None, file = None, flush: bool = False", builtin_print,
     METHOD_EFFECT},
    {"len", "obj: lazy, /", builtin_len},
    {"abs", "x: lazy, /", builtin_abs},
    {"round", "number: lazy, ndigits = None", builtin_round},
    {"divmod", "x: lazy, y: lazy, /", builtin_divmod},
    {"pow", "base: lazy, exp: lazy, mod: int = None", builtin_pow},
    {"isinstance", "obj: lazy, cls, /", builtin_isinstance},
    {"issubclass", "cls, base, /", builtin_issubclass},
    {"getattr", "obj: lazy, name: str, default: lazy = ..., /", builtin_getattr},
    {"hasattr", "obj: lazy, name: str, /", builtin_hasattr},
    {"setattr", "obj, name: str, value: lazy, /", builtin_setattr},
    {"delattr", "obj, name: str, /", builtin_setattr},
    {"callable", "obj: lazy, /", builtin_callable},
    {"iter", "object, sentinel = ..., /", builtin_iter},
    {"next", "iterator, default: lazy = ..., /", builtin_next},
    {"format", "value: lazy, format_spec: str = '', /", builtin_format},
    {"repr", "value: lazy, /", builtin_format, 0, 'r'},
    {"ascii", "value: lazy, /", builtin_format, 0, 'a'},
    {"hex", "number: int, /", builtin_in_base, 0, 'x'},
    {"oct", "number: int, /", builtin_in_base, 0, 'o'},
    {"bin", "number: int, /", builtin_in_base, 0, 'b'},
    {"ord", "c, /", builtin_ord},
    {"chr", "i: int, /", builtin_chr},
    {"id", "obj: lazy, /", builtin_id},
    {"hash", "obj, /", builtin_hash},
    {"globals", "", builtin_variables, 0, true},
    {"locals", "", builtin_variables, 0, false},
    {"vars", "object = ..., /", builtin_vars},
    {"dir", "object: lazy = ..., /", builtin_dir},
    {"exit", "code = None", builtin_exit},
    {"quit", "code = None", builtin_exit},
    {0},
};

// Each stands for the class `name_class`.
// clang-format off
#define BUILTIN_CLASSES(X) \
    X(int) X(float) X(str) X(bytes) X(list) X(tuple) X(dict) X(set) X(frozenset) X(range) X(slice) X(type) \
    X(object) X(enumerate) X(zip) X(map) X(filter) X(reversed) X(property) X(staticmethod) X(classmethod) \
    X(super) X(bool)
// clang-format on

static Value *builtin_class(Vm *vm, const Call *call);

#define AS_ROW(name) {#name, "", builtin_class, METHOD_PROPERTY},
static const Method class_rows[] = {BUILTIN_CLASSES(AS_ROW){0}};

static Value *builtin_class(Vm *vm, const Call *call) {
#define AS_ADDRESS(name) &name##_class,
    static const Class *const classes[] = {BUILTIN_CLASSES(AS_ADDRESS)};
    return py_class(vm, classes[call->method - class_rows]);
}

static Value *builtin_constant(Vm *vm, const Call *call) {
    Value *constants[] = {vm->not_implemented, vm->ellipsis, vm->true_value};
    return constants[call->method->variant];
}

static const Method constants[] = {
    {"NotImplemented", "", builtin_constant, METHOD_PROPERTY, 0},
    {"Ellipsis", "", builtin_constant, METHOD_PROPERTY, 1},
    {"__debug__", "", builtin_constant, METHOD_PROPERTY, 2},
    {0},
};

const Module builtins_module = {
    .name = "builtins",
    .members = TABLES(functions, class_rows, reduction_builtins, io_builtins, constants),
    .unsupported =
        "BaseExceptionGroup ExceptionGroup __builtins__ __import__ aiter anext breakpoint bytearray "
        "compile complex copyright credits eval exec help license memoryview",
};

Value *builtins_find(Vm *vm, Str name) {
    Value *member = module_get_member(vm, &builtins_module, name);
    return member || py_failed(vm) ? member : exception_find_builtin(vm, name);
}

void builtins_suggest(Suggestion *suggestion) {
    methods_suggest(builtins_module.members, suggestion);
}
