// Python's values, and the classes written in C that give them behaviour.
//
// Values live in the collected heap, `vm->heap`. It is scanned conservatively, so a value needs no tracing
// code: whatever it points to in that heap stays alive. What a C function allocates or is handed stays
// alive until it returns, even across calls back into the script, so there is nothing to count or root.
// Memory of any other arena is not scanned, and must not be the only place that holds a value.
//
// A function that returns a Value returns NULL on failure, with the cause in the context.
#pragma once

#include "compiler/base/context.h"

typedef struct Vm Vm;
typedef struct Class Class;
typedef struct Call Call;

// The first member of every value.
typedef struct Value {
    const Class *cls;
} Value;

typedef VECTOR(Value *) Values;

// A borrowed list: VALUES(a, b, c).
#define VALUES(...) ((Values){(Value *[]){__VA_ARGS__}, sizeof((Value *[]){__VA_ARGS__}) / sizeof(Value *)})
#define NO_VALUES ((Values){0})

typedef struct Keyword {
    Str name;
    Value *value;
} Keyword;

typedef VECTOR(Keyword) Keywords;

typedef struct Arguments {
    Values positional;
    Keywords keywords;
} Arguments;

typedef enum Operator {
    PY_ADD,
    PY_SUBTRACT,
    PY_MULTIPLY,
    PY_DIVIDE,
    PY_FLOOR_DIVIDE,
    PY_MODULO,
    PY_POWER,
    PY_MATMUL,
    PY_SHIFT_LEFT,
    PY_SHIFT_RIGHT,
    PY_AND,
    PY_OR,
    PY_XOR,
    PY_EQUAL,
    PY_NOT_EQUAL,
    PY_LESS,
    PY_LESS_EQUAL,
    PY_GREATER,
    PY_GREATER_EQUAL,
} Operator;

typedef enum UnaryOperator {
    PY_NEGATE,
    PY_PLUS,
    PY_INVERT,
    PY_ABS,
} UnaryOperator;

typedef Value *(*Native)(Vm *vm, const Call *call);

enum {
    METHOD_PROPERTY = 1 << 0,       // run when it is read; also a module's constants, classes and submodules
    METHOD_SETTER = 1 << 1,         // run when it is assigned to, with one argument
    METHOD_STATIC = 1 << 2,         // called on the class; `self` is NULL
    METHOD_MUTATES = 1 << 3,        // changes `self`: see `vm_may_change`
    METHOD_EFFECT = 1 << 4,         // touches the world, or differs from call to call, so it cannot be traced
    METHOD_FIRST_RECEIVER = 1 << 8, // this bit and those above belong to the class that lists the row
};

// A method, function or property: one row of a table that ends in {0}. call.h has the signature's grammar.
typedef struct Method {
    const char *name;
    const char *signature;
    Native run;
    unsigned flags;
    int variant; // lets rows share a function
} Method;

// Any slot may be NULL, and is then inherited from `base` or has Python's default.
struct Class {
    const char *name;   // "DataFrame"
    const char *module; // "pandas"; NULL for a builtin
    const Class *base;
    const Method *const *methods; // tables, ending in NULL
    // If not 0, only rows with one of these flags belong to this class, so that classes can share tables.
    unsigned receiver;
    // The real class's other public names, separated by spaces. Using one is refused, where any other
    // unknown name is an AttributeError. If NULL, every unknown name is refused.
    const char *unsupported;
    const Method *constructor;

    bool (*repr)(Vm *vm, Value *self, Text *out);
    bool (*str)(Vm *vm, Value *self, Text *out);
    bool (*format)(Vm *vm, Value *self, Str spec, Text *out);
    bool (*truth)(Vm *vm, Value *self, bool *truth);
    // Without it, a class that has `binary` is unhashable and any other hashes by identity.
    bool (*hash)(Vm *vm, Value *self, uint64_t *hash);
    // Tried on the left operand's class and then the right's, or the other way if the right's `priority`
    // is higher. Returns `vm->not_implemented` to pass.
    Value *(*binary)(Vm *vm, Operator op, Value *left, Value *right);
    int priority;
    // `self += other`. Returns `vm->not_implemented` to fall back on `binary`.
    Value *(*in_place)(Vm *vm, Operator op, Value *self, Value *other);
    Value *(*unary)(Vm *vm, UnaryOperator op, Value *self);
    // These two return values so that they can be symbolic.
    Value *(*length)(Vm *vm, Value *self);
    Value *(*contains)(Vm *vm, Value *self, Value *item);
    Value *(*get_item)(Vm *vm, Value *self, Value *key);
    // `value` is NULL for `del`.
    bool (*set_item)(Vm *vm, Value *self, Value *key, Value *value);
    // For names that are in no table. Returns NULL with no error if there is no such attribute.
    Value *(*get_attribute)(Vm *vm, Value *self, Str name);
    bool (*set_attribute)(Vm *vm, Value *self, Str name, Value *value);
    // Offers the names that `get_attribute` knows, for "did you mean".
    void (*suggest)(Vm *vm, Value *self, Suggestion *suggestion);
    Value *(*iterate)(Vm *vm, Value *self);
    // Returns NULL with no error at the end.
    Value *(*next)(Vm *vm, Value *self);
    Value *(*call)(Vm *vm, Value *self, const Arguments *arguments);
    // Runs a bound row of `methods` in place of `call->method->run`, to add what they all share.
    Value *(*invoke)(Vm *vm, const Call *call);
    // Told when the script assigns the value to a variable.
    void (*assigned)(Vm *vm, Value *self, Str name);
    // Releases foreign resources. It must not touch other values, which may be gone.
    void (*finalize)(Value *self);

    // The next three make a value symbolic: it stands for a plain one that is not known yet.
    // Computes the plain value. Every protocol that has no slot here is applied to the result.
    Value *(*resolve)(Vm *vm, Value *self);
    // True if it stands for a different value in each row, as while a function is traced.
    bool (*varies)(const Value *self);
    // Offered any call of a C function that has this value, varying, as an argument, and any `get_item`,
    // `contains` or f-string that does. `name` is "len", "math.ceil", "re.sub", "dict.get", "int",
    // "operator.getitem", "operator.contains", "format" or "operator.concat" (of an f-string's parts); a
    // method's receiver is the first argument. Returns `vm->not_implemented` to let the call go ahead. If the
    // value is only inside a list, tuple or dict that is an argument, `name` starts with "items of ".
    Value *(*intercept)(Vm *vm, const char *name, const Arguments *arguments);
};

// A module written in C.
typedef struct Module {
    const char *name; // "os.path"
    const Method *const *members;
    const char *unsupported; // as in a Class
} Module;

// Allocates a zeroed value of `size` bytes.
Value *value_alloc(Vm *vm, const Class *cls, size_t size);
#define NEW_VALUE(vm, type, cls) ((type *)value_alloc(vm, cls, sizeof(type)))

// Whether the value's class is `cls` or derives from it.
bool value_is(const Value *value, const Class *cls);
