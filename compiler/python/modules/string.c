// Small modules on text: string, unicodedata, urllib.parse and pprint.
#include "compiler/base/unicode.h"
#include "compiler/python/eval/classes.h"
#include "compiler/python/modules/io.h"
#include "compiler/python/modules/modules.h"

#include <ctype.h>
#include <stdlib.h>
#include <unicode/uchar.h>

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"
#define PUNCTUATION "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
#define BLANKS " \t\n\r\v\f"

static Value *alphabet(Vm *vm, const Call *call) {
    static const char *const alphabets[] = {LOWER,
                                            UPPER,
                                            (LOWER UPPER),
                                            DIGITS,
                                            (DIGITS "abcdefABCDEF"),
                                            PUNCTUATION,
                                            BLANKS,
                                            (DIGITS LOWER UPPER PUNCTUATION BLANKS)};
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

// The variant of this and the next is true if a plus stands for a space.
static Value *quote(Vm *vm, const Call *call) {
    Str text = arg_str(call, "string");
    Text out = {vm->heap};
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.bytes[i];
        if (byte == ' ' && call->method->variant)
            text_add_byte(&out, '+');
        else if (byte && byte < 0x80 &&
                 (isalnum(byte) || strchr("_.-~", byte) || strchr(arg_str(call, "safe").bytes, byte)))
            text_add_byte(&out, (char)byte);
        else
            text_printf(&out, "%%%02X", byte);
    }
    return py_text(vm, &out);
}

static Value *unquote(Vm *vm, const Call *call) {
    Str text = arg_str(call, "string");
    Text out = {vm->heap};
    for (const char *at = text.bytes; at < text.bytes + text.length; at++) {
        bool escaped = *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        text_add_byte(&out, (char)(escaped ? strtol((char[]){at[1], at[2], 0}, NULL, 16)
                                   : *at == '+' && call->method->variant ? ' '
                                                                         : *at));
        at += escaped ? 2 : 0;
    }
    return py_call_method(vm, py_bytes(vm, text_str(&out)), "decode",
                          VALUES(py_cstr(vm, "utf-8"), py_cstr(vm, "replace")));
}

static const Method url_members[] = {
    {"quote", "string: str, safe: str = '/'", quote},
    {"quote_plus", "string: str, safe: str = ''", quote, .variant = true},
    {"unquote", "string: str", unquote},
    {"unquote_plus", "string: str", unquote, .variant = true},
    {0},
};

const Module urllib_module = {"urllib", (const Method *const[]){NULL}};
const Module urllib_parse_module = {"urllib.parse", TABLES(url_members)};

typedef struct Printer {
    Vm *vm;
    bool sorts;
    size_t width;
} Printer;

static bool add_pretty(const Printer *printer, Text *out, Value *value, size_t column, size_t allowance);

// A `column` of SIZE_MAX keeps to one line. `allowance` is the room that closing brackets will need.
static bool add_items(const Printer *printer, Text *out, Value *container, size_t column, size_t allowance) {
    Vm *vm = printer->vm;
    bool is_dict = py_is_dict(container);
    bool flat = column == SIZE_MAX;
    Values items;
    if (!py_to_values(vm, container, &items) ||
        (((is_dict && printer->sorts) || py_is_set(container)) && !py_sort(vm, items, NULL, false)))
        return false;
    const char *brackets = py_is_list(container)     ? "[]"
                           : !py_is_tuple(container) ? "{}"
                           : items.count == 1        ? "(,)"
                                                     : "()";
    text_add_byte(out, *brackets);
    for (size_t i = 0; i < items.count; i++) {
        text_add(out, i == 0 ? "" : flat ? ", " : ",\n");
        text_repeat(out, ' ', i == 0 || flat ? 0 : column + 1);
        const char *key = is_dict ? arena_printf(vm->heap, "%s: ", py_show(vm, items.items[i])) : "";
        text_add(out, key);
        if (!add_pretty(printer, out, is_dict ? dict_get(vm, container, items.items[i]) : items.items[i],
                        flat ? column : column + 1 + utf8_length(str_of(key)),
                        i + 1 < items.count ? 1 : allowance + strlen(brackets + 1)))
            return false;
    }
    text_add(out, brackets + 1);
    return true;
}

static bool add_pretty(const Printer *printer, Text *out, Value *value, size_t column, size_t allowance) {
    Vm *vm = printer->vm;
    if (!py_enter(vm))
        return false;
    bool splits = value->cls == &dict_class || value->cls == &list_class || value->cls == &tuple_class;
    Text line = {vm->heap};
    bool added = splits ? add_items(printer, &line, value, SIZE_MAX, 0) : py_add_repr(vm, &line, value);
    bool fits = column == SIZE_MAX || column + utf8_length(text_str(&line)) + allowance <= printer->width;
    bool is_whole = py_is_str(value) ? !strpbrk(text_of(value).bytes, BLANKS)
                                     : !py_is_dict(value) && !py_is_set(value) && !script_class_of(value);
    if (fits || (!splits && is_whole))
        text_add_str(out, text_str(&line));
    else if (added)
        added = splits || value->cls == &set_class
                    ? add_items(printer, out, value, column, allowance)
                    : refuse(vm->context, "pprint of a long %s is not supported", py_type_name(value));
    py_leave(vm);
    return added;
}

// The variant is true for `pformat`.
static Value *pretty_print(Vm *vm, const Call *call) {
    Printer printer = {vm, arg_bool(call, "sort_dicts"), (size_t)arg_int(call, "width")};
    Text out = {vm->heap};
    if (!add_pretty(&printer, &out, arg_or_none(call, "object"), 0, 0))
        return NULL;
    if (call->method->variant)
        return py_text(vm, &out);
    text_add_byte(&out, '\n');
    return none_if(vm, py_write(vm, arg_or(call, "stream", sys_stdout(vm)), text_str(&out)));
}

static const Method pprint_members[] = {
    {"pprint", "object, stream = None, *, width: int = 80, sort_dicts: bool = True", pretty_print,
     METHOD_EFFECT},
    {"pp", "object, stream = None, *, width: int = 80, sort_dicts: bool = False", pretty_print,
     METHOD_EFFECT},
    {"pformat", "object, *, width: int = 80, sort_dicts: bool = True", pretty_print, .variant = true},
    {0},
};

const Module pprint_module = {"pprint", TABLES(pprint_members)};
