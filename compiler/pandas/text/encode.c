// `.str.encode(...).str.decode(...)`, which scripts use to drop or mark what a character set lacks.
#include "compiler/pandas/text/accessor.h"
#include "compiler/python/slots.h"

// There are no columns of bytes to compute on, so the text waits to be decoded.
typedef struct Encoded {
    Accessor base; // the text, without the characters that were left out
    int charset;
} Encoded;

static const struct {
    const char *names;
    const char *outsiders; // a pattern for a character that it lacks
} charsets[] = {
    {"ascii us-ascii", "[^\\x00-\\x7f]"},
    {"latin-1 latin1 latin_1 iso-8859-1", "[^\\x00-\\xff]"},
    {"utf-8 utf8 utf_8", NULL},
};

// -1, with a refusal, for one that is not listed.
static int charset_of(Vm *vm, const Call *call) {
    Str name = text_of(py_call_method(vm, arg(call, "encoding"), "lower", NO_VALUES));
    for (size_t i = 0; i < COUNT_OF(charsets); i++) {
        if (names_include(charsets[i].names, name))
            return (int)i;
    }
    refuse(vm->context, "the encoding %s of a column", name.bytes);
    return -1;
}

static Value *get_accessor(Vm *vm, const Call *call) {
    (void)vm;
    return call->self;
}

// ASCII, which comes first, reads the same in every one.
static Value *decode(Vm *vm, const Call *call) {
    const Encoded *encoded = (const Encoded *)call->self;
    if (charset_of(vm, call) != encoded->charset && encoded->charset != 0)
        return py_refuse(vm, "decoding a column with another encoding than it was encoded with");
    return frame_result(vm, frame_copy(vm, encoded->base.frame));
}

static Value *refuse_use(Vm *vm, Value *self) {
    (void)self;
    refuse(vm->context, "a column of bytes");
    return py_hint(vm, "follow str.encode with .str.decode");
}

static bool encoded_repr(Vm *vm, Value *self, Text *out) {
    (void)out;
    return refuse_use(vm, self);
}

static Value *encoded_binary(Vm *vm, Operator op, Value *left, Value *right) {
    (void)op;
    (void)right;
    return refuse_use(vm, left);
}

static const Method encoded_methods[] = {
    {"str", "", get_accessor, METHOD_PROPERTY},
    {"decode", "encoding: str, errors: ignored = 'strict'", decode},
    {0},
};

static const Class encoded_class = {"Series of bytes",    "pandas",
                                    &accessor_class,      TABLES(encoded_methods),
                                    .repr = encoded_repr, .binary = encoded_binary,
                                    .iterate = refuse_use};

static Value *encode(Vm *vm, const Call *call) {
    Ir *ir = vm->ir;
    const Expr *text = subject_of(call)->text;
    Encoded *encoded = NEW_VALUE(vm, Encoded, &encoded_class);
    encoded->charset = charset_of(vm, call);
    if (encoded->charset < 0)
        return NULL;
    const char *outsiders = charsets[encoded->charset].outsiders;
    if (outsiders && arg_is(call, "errors", "strict"))
        text = frame_check(
            vm, self_frame(call), text, ir_only_if(ir, text_matches(vm, text, outsiders), text),
            (Complaint){"UnicodeEncodeError", "the codec can't encode {}", "pass errors='ignore'"});
    else if (outsiders)
        text = IR(ir, REGEX_REPLACE, text, ir_text(ir, str_of(outsiders)),
                  ir_text(ir, arg_is(call, "errors", "replace") ? STR("?") : STR("")), ir_int(ir, 0));
    encoded->base.frame = frame_like(vm, self_frame(call), col_computed(subject_of(call)->col, text));
    return py_failed(vm) ? NULL : &encoded->base.base;
}

static Value *decode_text(Vm *vm, const Call *call) {
    (void)call;
    return py_refuse(vm, "str.decode of anything but what str.encode has just given");
}

const Method text_encode_methods[] = {
    {"decode", "encoding: str, errors: ignored = 'strict'", decode_text, OF_ACCESSOR},
    {"encode", "encoding: str, errors: strict|ignore|replace = 'strict'", encode, OF_ACCESSOR},
    {0},
};
