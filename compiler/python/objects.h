// Python's built-in types, for C code that makes or reads them.
#pragma once

#include "compiler/python/vm.h"

extern const Class object_class, none_class, bool_class, int_class, float_class, str_class, bytes_class,
    list_class, tuple_class, dict_class, set_class, frozenset_class, range_class, slice_class, type_class,
    exception_class;

// A bool is an Int of `bool_class`, which derives from `int_class`. Integers have 64 bits, and overflow
// is refused.
typedef struct Int {
    Value base;
    int64_t value;
} Int;

typedef struct Float {
    Value base;
    double value;
} Float;

// Also bytes.
typedef struct String {
    Value base;
    Str text;      // ends in NUL
    size_t length; // in characters
    uint64_t hash; // 0 until `hash_of_text` is called
} String;

// The `str_hash` of a String's text, which is computed once.
static inline uint64_t hash_of_text(Value *value) {
    String *string = (String *)value;
    if (!string->hash)
        string->hash = str_hash(string->text);
    return string->hash;
}

// Also a tuple.
typedef struct List {
    Value base;
    Values values;
} List;

typedef struct Range {
    Value base;
    int64_t start;
    int64_t stop;
    int64_t step;
} Range;

// A part that was left out is None.
typedef struct Slice {
    Value base;
    Value *start;
    Value *stop;
    Value *step;
} Slice;

// Also a set. It keeps the order of insertion; a set iterates as CPython's does where that is
// predictable, which is for numbers.
typedef struct Dict {
    Value base;
    struct DictEntries *entries; // NULL while empty, so that a derived class can start from zeroes
} Dict;

Value *py_bool(Vm *vm, bool value);
Value *py_int(Vm *vm, int64_t value);
Value *py_float(Vm *vm, double value);
// These copy what they are given.
Value *py_str(Vm *vm, Str text);
Value *py_cstr(Vm *vm, const char *terminated);
Value *py_strf(Vm *vm, const char *format, ...) PRINTF_LIKE(2, 3);
Value *py_bytes(Vm *vm, Str bytes);
Value *py_list(Vm *vm, Values values);
Value *py_tuple(Vm *vm, Values values);
Value *py_range(Vm *vm, int64_t start, int64_t stop, int64_t step);
Value *py_slice(Vm *vm, Value *start, Value *stop, Value *step);
Value *py_dict(Vm *vm);
Value *py_set(Vm *vm);
// The one value that stands for a C class in the script, as `int` and `pd.DataFrame` do.
Value *py_class(Vm *vm, const Class *cls);
// The C class that a value made by `py_class` stands for; NULL for any other value.
const Class *py_class_of(const Value *value);
// An exception class, named as in Error.
Value *py_exception_class(Vm *vm, const char *name);
// A row as a callable. `self` may be NULL. `owner` is the module's or the class's name.
Value *py_native(Vm *vm, const Method *method, Value *self, const char *owner);
// The row behind a callable that is written in C, or NULL: tells `np.sum` from a lambda.
const Method *py_native_method(const Value *value);
// An iterator over a list that is already made.
Value *py_iterator_of(Vm *vm, Values values);
// A subscripted class or a union, as `list[str]` and `int | None` are: it shows as `text`, and is inert.
Value *py_type_hint(Vm *vm, Str text);

// None of these resolves a symbolic value. `py_is_int` is true for a bool, and `py_is_number` for both.
bool py_is_none(const Value *value);
bool py_is_bool(const Value *value);
bool py_is_int(const Value *value);
bool py_is_float(const Value *value);
bool py_is_number(const Value *value);
bool py_is_str(const Value *value);
bool py_is_list(const Value *value);
bool py_is_tuple(const Value *value);
bool py_is_dict(const Value *value);
bool py_is_set(const Value *value);
bool py_is_slice(const Value *value);
bool py_is_callable(const Value *value);

// The value must be of that type; `float_of` takes any number, and `items_of` a list or a tuple.
int64_t int_of(const Value *value);
double float_of(const Value *value);
Str text_of(const Value *value);
Values items_of(const Value *value);

void list_append(Vm *vm, Value *list, Value *item);

// NULL with no error if the key is absent.
Value *dict_get(Vm *vm, Value *dict, Value *key);
Value *dict_get_str(Vm *vm, Value *dict, Str key);
bool dict_set(Vm *vm, Value *dict, Value *key, Value *value);
bool dict_set_str(Vm *vm, Value *dict, const char *key, Value *value);
// Returns the value that was removed; NULL with no error if there was none.
Value *dict_remove(Vm *vm, Value *dict, Value *key);
size_t dict_count(const Value *dict);
// Steps through a dict, from `*cursor` = 0. False at the end.
bool dict_next(const Value *dict, size_t *cursor, Value **key, Value **value);
// As `dict.update` does: `source` is a mapping, or an iterable of pairs.
bool dict_update(Vm *vm, Value *dict, Value *source);
bool set_add(Vm *vm, Value *set, Value *item);
bool set_update(Vm *vm, Value *set, Value *iterable);

// The positions that a slice picks from `length` items.
typedef struct Stride {
    int64_t start;
    int64_t step;
    int64_t count;
} Stride;

bool slice_stride(Vm *vm, const Value *slice, int64_t length, Stride *stride);
