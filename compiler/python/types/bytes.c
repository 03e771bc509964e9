// The bytes class: enough to encode, decode, hash and pass to a file.
#include "compiler/base/encoding.h"
#include "compiler/python/call.h"
#include "compiler/python/protocol.h"
#include "compiler/python/types/str.h"

static bool show_repr(Vm *vm, Value *self, Text *out) {
    (void)vm;
    Str bytes = text_of(self);
    Text latin = {out->arena};
    Text quoted = {out->arena};
    for (size_t i = 0; i < bytes.length; i++)
        text_add_rune(&latin, (unsigned char)bytes.bytes[i]);
    str_add_quoted(&quoted, text_str(&latin));
    text_add_byte(out, 'b');
    str_add_ascii(out, text_str(&quoted));
    return true;
}

static Value *decode(Vm *vm, const Call *call) {
    Text out = {vm->heap};
    if (!encoding_decode(vm->context, &out, text_of(call->self), arg_str(call, "encoding").bytes,
                         arg_str(call, "errors").bytes))
        return NULL;
    return py_text(vm, &out);
}

static Value *hex(Vm *vm, const Call *call) {
    Str bytes = text_of(call->self);
    Text out = {vm->heap};
    text_add_hex(&out, bytes);
    return py_text(vm, &out);
}

static Value *has_affix(Vm *vm, const Call *call) {
    Value *affix = arg_or_none(call, "affix");
    if (affix->cls != &bytes_class)
        return py_refuse(vm, "bytes.%s of a %s is not supported", call->method->name, py_type_name(affix));
    return py_bool(
        vm, (call->method->variant ? str_ends_with : str_starts_with)(text_of(call->self), text_of(affix)));
}

static Value *construct(Vm *vm, const Call *call) {
    Value *source = arg(call, "source");
    if (!source)
        return py_bytes(vm, STR(""));
    if (py_is_str(source) && !arg(call, "encoding"))
        return py_raise(vm, "TypeError", "string argument without an encoding");
    if (py_is_str(source))
        return py_call_method(vm, source, "encode", VALUES(arg(call, "encoding"), arg(call, "errors")));
    if (py_is_int(source))
        return py_binary(vm, PY_MULTIPLY, py_bytes(vm, STR("\0")), source);
    Values items;
    Text out = {vm->heap};
    if (!py_to_values(vm, source, &items))
        return NULL;
    for (size_t i = 0; i < items.count; i++) {
        int64_t byte = 0;
        if (!py_to_int(vm, items.items[i], &byte))
            return NULL;
        if (byte < 0 || byte > UINT8_MAX)
            return py_raise(vm, "ValueError", "bytes must be in range(0, 256)");
        text_add_byte(&out, (char)byte);
    }
    return py_bytes(vm, text_str(&out));
}

static const Method methods[] = {
    {"decode", "encoding: str = 'utf-8', errors: str = 'strict'", decode},
    {"hex", "", hex},
    {"startswith", "affix, /", has_affix},
    {"endswith", "affix, /", has_affix, .variant = true},
    {0},
};

const Class bytes_class = {
    .name = "bytes",
    .methods = (const Method *const[]){methods, NULL},
    .constructor =
        &(const Method){"bytes", "source = ..., encoding: str = ..., errors: str = 'strict'", construct},
    .repr = show_repr,
    .truth = string_truth,
    .hash = string_hash,
    .binary = string_binary,
    .length = string_length,
    .contains = string_contains,
    .get_item = string_get_item,
    .iterate = string_iterate,
};
