// The string and unicodedata modules, which tell characters apart.
#include "compiler/base/unicode.h"
#include "compiler/python/eval/classes.h"
#include "compiler/python/modules/modules.h"

#include <unicode/uchar.h>

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"
#define PUNCTUATION "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"

static Value *alphabet(Vm *vm, const Call *call) {
    static const char *const alphabets[] = {LOWER,
                                            UPPER,
                                            (LOWER UPPER),
                                            DIGITS,
                                            (DIGITS "abcdefABCDEF"),
                                            PUNCTUATION,
                                            ASCII_BLANKS,
                                            (DIGITS LOWER UPPER PUNCTUATION ASCII_BLANKS)};
    return py_cstr(vm, alphabets[call->method->variant]);
}

static Value *capitalize_words(Vm *vm, const Call *call) {
    Value *words = py_call_method(vm, arg(call, "s"), "split", VALUES(arg_or_none(call, "sep")));
    for (size_t i = 0; words && i < items_of(words).count; i++)
        items_of(words).items[i] = py_call_method(vm, items_of(words).items[i], "capitalize", NO_VALUES);
    return words ? py_call_method(vm, arg_or(call, "sep", py_cstr(vm, " ")), "join", VALUES(words)) : NULL;
}

static const Method string_members[] = {
    {"ascii_lowercase", "", alphabet, METHOD_PROPERTY, 0},
    {"ascii_uppercase", "", alphabet, METHOD_PROPERTY, 1},
    {"ascii_letters", "", alphabet, METHOD_PROPERTY, 2},
    {"digits", "", alphabet, METHOD_PROPERTY, 3},
    {"hexdigits", "", alphabet, METHOD_PROPERTY, 4},
    {"punctuation", "", alphabet, METHOD_PROPERTY, 5},
    {"whitespace", "", alphabet, METHOD_PROPERTY, 6},
    {"printable", "", alphabet, METHOD_PROPERTY, 7},
    {"capwords", "s: str, sep: str = None", capitalize_words},
    {0},
};

const Module string_module = {"string", TABLES(string_members)};

static Value *normalize(Vm *vm, const Call *call) {
    Text out = {vm->heap};
    return unicode_add_normalized(&out, arg_str(call, "text"), arg_str(call, "form"))
               ? py_text(vm, &out)
               : py_raise(vm, "ValueError", "invalid normalization form");
}

// The variant is true for the category, and false for the combining class.
static Value *property(Vm *vm, const Call *call) {
    if (utf8_length(arg_str(call, "character")) != 1)
        return py_raise(vm, "TypeError", "%s() argument must be a unicode character, not str",
                        call->method->name);
    int32_t rune = utf8_next(arg_str(call, "character"), &(size_t){0});
    return call->method->variant
               ? py_cstr(vm, u_getPropertyValueName(UCHAR_GENERAL_CATEGORY, u_charType(rune),
                                                    U_SHORT_PROPERTY_NAME))
               : py_int(vm, u_getCombiningClass(rune));
}

static const Method unicodedata_members[] = {
    {"normalize", "form: str, text: str, /", normalize},
    {"combining", "character: str, /", property},
    {"category", "character: str, /", property, .variant = true},
    {0},
};

const Module unicodedata_module = {"unicodedata", TABLES(unicodedata_members)};
