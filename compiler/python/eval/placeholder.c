// Values that stand for what is not supported, and that are refused only when they are used.
#include "compiler/python/eval/interpreter.h"

typedef struct Placeholder {
    Value base;
    const char *message;
    const char *hint;
} Placeholder;

Value *placeholder_new(Vm *vm, const char *message, const char *hint) {
    Placeholder *placeholder = NEW_VALUE(vm, Placeholder, &placeholder_class);
    placeholder->message = str_copy(vm->heap, str_of(message)).bytes;
    placeholder->hint = hint ? str_copy(vm->heap, str_of(hint)).bytes : NULL;
    return &placeholder->base;
}

bool is_placeholder(const Value *value) {
    return value->cls == &placeholder_class;
}

// Returns NULL.
static Value *refuse_use(Vm *vm, Value *self) {
    const Placeholder *placeholder = (Placeholder *)self;
    refuse(vm->context, "%s", placeholder->message);
    return placeholder->hint ? py_hint(vm, "%s", placeholder->hint) : NULL;
}

bool placeholder_check(Vm *vm, Value *value) {
    return !is_placeholder(value) || refuse_use(vm, value);
}

static bool refuse_text(Vm *vm, Value *self, Text *out) {
    (void)out;
    return refuse_use(vm, self);
}

static bool refuse_format(Vm *vm, Value *self, Str spec, Text *out) {
    (void)spec;
    return refuse_text(vm, self, out);
}

static bool refuse_truth(Vm *vm, Value *self, bool *truth) {
    *truth = false;
    return refuse_use(vm, self);
}

static bool refuse_hash(Vm *vm, Value *self, uint64_t *hash) {
    *hash = 0;
    return refuse_use(vm, self);
}

static Value *refuse_binary(Vm *vm, Operator op, Value *left, Value *right) {
    (void)op;
    return refuse_use(vm, value_is(left, &placeholder_class) ? left : right);
}

static Value *refuse_unary(Vm *vm, UnaryOperator op, Value *self) {
    (void)op;
    return refuse_use(vm, self);
}

static Value *refuse_item(Vm *vm, Value *self, Value *item) {
    (void)item;
    return refuse_use(vm, self);
}

static bool refuse_set_item(Vm *vm, Value *self, Value *key, Value *value) {
    (void)value;
    return refuse_item(vm, self, key);
}

static Value *refuse_attribute(Vm *vm, Value *self, Str name) {
    (void)name;
    return refuse_use(vm, self);
}

static bool refuse_set_attribute(Vm *vm, Value *self, Str name, Value *value) {
    (void)value;
    return refuse_attribute(vm, self, name);
}

static Value *refuse_call(Vm *vm, Value *self, const Arguments *arguments) {
    (void)arguments;
    return refuse_use(vm, self);
}

const Class placeholder_class = {
    .name = "placeholder",
    .repr = refuse_text,
    .str = refuse_text,
    .format = refuse_format,
    .truth = refuse_truth,
    .hash = refuse_hash,
    .binary = refuse_binary,
    .priority = PLACEHOLDER_PRIORITY,
    .unary = refuse_unary,
    .length = refuse_use,
    .contains = refuse_item,
    .get_item = refuse_item,
    .set_item = refuse_set_item,
    .get_attribute = refuse_attribute,
    .set_attribute = refuse_set_attribute,
    .iterate = refuse_use,
    .call = refuse_call,
};
