// The str class, and the slots that bytes shares with it.
#include "compiler/python/types/str.h"

#include "compiler/base/unicode.h"
#include "compiler/python/format.h"
#include "compiler/python/slots.h"

#include <string.h>

static Value *string_new(Vm *vm, const Class *cls, Str text) {
    Str copy = str_copy(vm->heap, text);
    String *string = NEW_VALUE(vm, String, cls);
    string->text = copy;
    string->length = cls == &bytes_class ? text.length : utf8_length(text);
    return &string->base;
}

Value *py_str(Vm *vm, Str text) {
    return string_new(vm, &str_class, text);
}

Value *py_bytes(Vm *vm, Str bytes) {
    return string_new(vm, &bytes_class, bytes);
}

Value *py_cstr(Vm *vm, const char *terminated) {
    return py_str(vm, str_of(terminated));
}

Value *py_text(Vm *vm, Text *text) {
    return py_str(vm, (Str){text->bytes, text->length});
}

Value *py_strf(Vm *vm, const char *format, ...) {
    Text text = {vm->heap};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return py_text(vm, &text);
}

bool py_is_str(const Value *value) {
    return value->cls == &str_class || value_is(value, &str_class);
}

Str text_of(const Value *value) {
    return ((const String *)value)->text;
}

// The same class as `model`: str or bytes.
static Value *string_like(Vm *vm, const Value *model, Str text) {
    return py_is_str(model) ? py_str(vm, text) : py_bytes(vm, text);
}

size_t string_offset(const Value *string, size_t index) {
    const String *self = (const String *)string;
    if (index >= self->length)
        return self->text.length;
    return self->length == self->text.length ? index : utf8_offset(self->text, index);
}

static void add_escape(Text *out, int32_t rune) {
    text_printf(out, rune <= 0xff ? "\\x%02x" : rune <= 0xffff ? "\\u%04x" : "\\U%08x", (unsigned)rune);
}

void str_add_quoted(Text *out, Str text) {
    bool has_single = str_find(text, STR("'"), 0) >= 0;
    char quote = has_single && str_find(text, STR("\""), 0) < 0 ? '"' : '\'';
    text_add_byte(out, quote);
    for (size_t at = 0; at < text.length;) {
        unsigned char first = (unsigned char)text.bytes[at];
        int32_t rune = utf8_next(text, &at);
        if (rune == quote || rune == '\\')
            text_printf(out, "\\%c", rune);
        else if (rune == '\n' || rune == '\r' || rune == '\t')
            text_add(out, rune == '\n' ? "\\n" : rune == '\r' ? "\\r" : "\\t");
        else if (rune >= 0 && unicode_is_printable(rune))
            text_add_rune(out, rune);
        else
            add_escape(out, rune < 0 ? first : rune);
    }
    text_add_byte(out, quote);
}

void str_add_ascii(Text *out, Str text) {
    for (size_t at = 0; at < text.length;) {
        int32_t rune = utf8_next(text, &at);
        if (rune < 0x80)
            text_add_byte(out, (char)rune);
        else
            add_escape(out, rune);
    }
}

bool string_hash(Vm *vm, Value *self, uint64_t *hash) {
    (void)vm;
    *hash = hash_of_text(self);
    return true;
}

bool string_truth(Vm *vm, Value *self, bool *truth) {
    (void)vm;
    *truth = text_of(self).length > 0;
    return true;
}

Value *string_length(Vm *vm, Value *self) {
    return py_int(vm, (int64_t)((String *)self)->length);
}

static Value *repeat(Vm *vm, Value *string, int64_t times) {
    Str text = text_of(string);
    if (times <= 0 || text.length == 0)
        return string_like(vm, string, STR(""));
    if ((uint64_t)times > INT32_MAX / text.length)
        return py_raise(vm, "MemoryError", "repeated string is too long");
    char *bytes = arena_array(vm->heap, (size_t)times, text.length);
    for (size_t i = 0; i < (size_t)times; i++)
        memcpy(bytes + i * text.length, text.bytes, text.length);
    return string_like(vm, string, (Str){bytes, (size_t)times * text.length});
}

static bool is_string(const Value *value) {
    return py_is_str(value) || value->cls == &bytes_class;
}

Value *string_binary(Vm *vm, Operator op, Value *left, Value *right) {
    if (op == PY_MODULO && py_is_str(left))
        return format_percent(vm, text_of(left), right);
    if (op == PY_MULTIPLY && (py_is_int(left) || py_is_int(right)))
        return py_is_int(left) ? repeat(vm, right, int_of(left)) : repeat(vm, left, int_of(right));
    if (!is_string(left) || !is_string(right) || py_is_str(left) != py_is_str(right))
        return vm->not_implemented;
    if (op != PY_ADD)
        return operator_compares(op) ? py_ordered(vm, op, str_compare(text_of(left), text_of(right)))
                                     : vm->not_implemented;
    Str head = text_of(left);
    Str tail = text_of(right);
    char *bytes = arena_alloc(vm->heap, head.length + tail.length + 1);
    memcpy(mempcpy(bytes, head.bytes, head.length), tail.bytes, tail.length);
    String *sum = NEW_VALUE(vm, String, py_is_str(left) ? &str_class : &bytes_class);
    sum->text = (Str){bytes, head.length + tail.length};
    sum->length = ((String *)left)->length + ((String *)right)->length;
    return &sum->base;
}

Value *string_contains(Vm *vm, Value *self, Value *item) {
    item = py_resolve(vm, item);
    if (!item)
        return NULL;
    Str text = text_of(self);
    if (!py_is_str(self) && py_is_int(item))
        return py_bool(vm, memchr(text.bytes, (int)int_of(item), text.length) != NULL);
    if (!is_string(item) || py_is_str(item) != py_is_str(self))
        return py_raise(vm, "TypeError", "'in <string>' requires string as left operand, not %s",
                        py_type_name(item));
    return py_bool(vm, str_find(text, text_of(item), 0) >= 0);
}

static Value *slice_string(Vm *vm, Value *self, Value *slice) {
    const String *string = (String *)self;
    Stride stride;
    if (!slice_stride(vm, slice, (int64_t)string->length, &stride))
        return NULL;
    if (stride.step == 1) {
        size_t start = string_offset(self, (size_t)stride.start);
        size_t end = string_offset(self, (size_t)(stride.start + stride.count));
        return string_like(vm, self, str_slice(string->text, start, end));
    }
    size_t *starts = NEW_ARRAY(vm->heap, size_t, string->length + 1);
    for (size_t i = 0, at = 0; i < string->length; i++) {
        if (py_is_str(self))
            utf8_next(string->text, &at);
        starts[i + 1] = py_is_str(self) ? at : i + 1;
    }
    Text out = {vm->heap};
    for (int64_t i = 0; i < stride.count; i++) {
        int64_t index = stride.start + i * stride.step;
        text_add_str(&out, str_slice(string->text, starts[index], starts[index + 1]));
    }
    return string_like(vm, self, text_str(&out));
}

// A str's item is a str, and that of bytes an int.
static Value *take_item(Vm *vm, Value *self, size_t *at) {
    Str text = text_of(self);
    if (!py_is_str(self))
        return py_int(vm, (unsigned char)text.bytes[(*at)++]);
    size_t start = *at;
    utf8_next(text, at);
    return py_str(vm, str_slice(text, start, *at));
}

Value *string_get_item(Vm *vm, Value *self, Value *key) {
    key = py_resolve(vm, key);
    if (!key)
        return NULL;
    if (py_is_slice(key))
        return slice_string(vm, self, key);
    if (!py_is_int(key))
        return py_raise(vm, "TypeError", "string indices must be integers, not '%s'", py_type_name(key));
    int64_t length = (int64_t)((String *)self)->length;
    int64_t index = int_of(key) < 0 ? int_of(key) + length : int_of(key);
    if (index < 0 || index >= length)
        return py_raise(vm, "IndexError", "%sindex out of range", py_is_str(self) ? "string " : "");
    size_t at = string_offset(self, (size_t)index);
    return take_item(vm, self, &at);
}

Value *string_iterate(Vm *vm, Value *self) {
    Values items = {0};
    for (size_t at = 0; at < text_of(self).length;)
        PUSH(vm->heap, items, take_item(vm, self, &at));
    return py_iterator_of(vm, items);
}

static bool show_repr(Vm *vm, Value *self, Text *out) {
    (void)vm;
    str_add_quoted(out, text_of(self));
    return true;
}

static bool show_plain(Vm *vm, Value *self, Text *out) {
    (void)vm;
    text_add_str(out, text_of(self));
    return true;
}

static Value *construct(Vm *vm, const Call *call) {
    Value *object = arg_or_none(call, "object");
    if (arg_given(call, "encoding") || arg_given(call, "errors"))
        return py_call_method(vm, object, "decode", VALUES(arg(call, "encoding"), arg(call, "errors")));
    Text out = {vm->heap};
    return py_add_str(vm, &out, object) ? py_text(vm, &out) : NULL;
}

const Class str_class = {
    .name = "str",
    .methods = (const Method *const[]){str_methods, NULL},
    .unsupported = "",
    .constructor = &(
        const Method){"str", "object: lazy = '', encoding: str = 'utf-8', errors: str = 'strict'", construct},
    .repr = show_repr,
    .str = show_plain,
    .format = format_str,
    .truth = string_truth,
    .hash = string_hash,
    .binary = string_binary,
    .length = string_length,
    .contains = string_contains,
    .get_item = string_get_item,
    .iterate = string_iterate,
};
