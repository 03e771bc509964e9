// Parses the signatures of rows.
#include "compiler/python/signature.h"

#include "compiler/base/number.h"
#include "compiler/python/objects.h"

#include <string.h>

static const char *const kind_names[] = {
    [KIND_ANY] = "",      [KIND_LAZY] = "lazy",       [KIND_INT] = "int",           [KIND_FLOAT] = "float",
    [KIND_STR] = "str",   [KIND_BOOL] = "bool",       [KIND_CALLABLE] = "callable", [KIND_LIST] = "list",
    [KIND_AXIS] = "axis", [KIND_IGNORED] = "ignored", [KIND_REFUSED] = "refused",
};

// Steps past `mark` and the blanks after it, if it comes next.
static bool accept(const char **at, const char *mark) {
    if (strncmp(*at, mark, strlen(mark)) != 0)
        return false;
    *at += strlen(mark);
    *at += strspn(*at, " ");
    return true;
}

static Str read_word(const char **at) {
    Str word = {*at, strcspn(*at, " ,:=")};
    *at += word.length;
    accept(at, "");
    return word;
}

static bool read_kind(const char **at, Formal *parameter) {
    Str word = read_word(at);
    for (size_t kind = 0; kind < COUNT_OF(kind_names); kind++) {
        if (str_is(word, kind_names[kind])) {
            parameter->kind = (FormalKind)kind;
            return word.length > 0;
        }
    }
    parameter->kind = KIND_CHOICE;
    parameter->choices = word;
    return true;
}

// A backslash escapes as in Python, for newline, tab, return, quote and itself.
static Value *read_string(Vm *vm, const char **at) {
    Text text = {vm->heap};
    const char *next = *at + 1;
    for (; *next != '\''; next++) {
        if (!*next)
            return NULL;
        const char *escapes = "ntr'\\";
        const char *escape = *next == '\\' && next[1] ? strchr(escapes, next[1]) : NULL;
        text_add_byte(&text, *(escape ? &"\n\t\r'\\"[escape - escapes] : next));
        next += escape != NULL;
    }
    *at = next;
    accept(at, "'");
    return py_str(vm, text_str(&text));
}

static Value *read_literal(Vm *vm, const char **at) {
    if (**at == '\'')
        return read_string(vm, at);
    Str word = read_word(at);
    int64_t integer = 0;
    double real = 0;
    if (str_is(word, "None"))
        return vm->none;
    if (str_is(word, "True") || str_is(word, "False"))
        return py_bool(vm, str_is(word, "True"));
    if (number_parse_int(word, &integer))
        return py_int(vm, integer);
    return number_parse_float(word, &real) ? py_float(vm, real) : NULL;
}

static bool default_suits_kind(const Formal *parameter) {
    const Value *value = parameter->fallback;
    if (py_is_none(value))
        return true;
    if (parameter->kind == KIND_CHOICE)
        return py_is_str(value) && parameter_has_choice(parameter, text_of(value));
    if (parameter->kind == KIND_INT)
        return py_is_int(value);
    if (parameter->kind == KIND_FLOAT)
        return py_is_number(value);
    return parameter->kind != KIND_STR || py_is_str(value);
}

static bool read_parameter(Vm *vm, const char **at, Signature *signature) {
    Str name = read_word(at);
    if (!name.length || signature_find(signature, name))
        return false;
    Formal parameter = {str_copy(vm->heap, name).bytes};
    if (accept(at, ":") && !read_kind(at, &parameter))
        return false;
    parameter.required = !accept(at, "=");
    if (!parameter.required && !accept(at, "...")) {
        parameter.fallback = read_literal(vm, at);
        if (!parameter.fallback || !default_suits_kind(&parameter))
            return false;
    }
    PUSH(vm->heap, signature->parameters, parameter);
    return true;
}

static bool read_signature(Vm *vm, const char *at, Signature *signature) {
    bool keyword_only = false;
    while (*at) {
        if (accept(&at, "**")) {
            signature->takes_more_keywords = true;
            return read_word(&at).length && !*at;
        }
        if (accept(&at, "*")) {
            keyword_only = true;
            signature->takes_rest = read_word(&at).length > 0;
        } else if (accept(&at, "/")) {
            signature->positional_only = signature->parameters.count;
        } else if (read_parameter(vm, &at, signature)) {
            signature->positional += !keyword_only;
        } else {
            return false;
        }
        if (*at && !accept(&at, ","))
            return false;
    }
    return true;
}

const Signature *signature_of(Vm *vm, const Method *method) {
    Signature *signature = map_get(&vm->signatures, method);
    if (signature)
        return signature;
    signature = NEW(vm->heap, Signature);
    if (method->signature && !read_signature(vm, method->signature, signature)) {
        fail_internal(vm->context, "the signature of %s is malformed: %s", method->name, method->signature);
        return NULL;
    }
    map_put(vm->heap, &vm->signatures, method, signature);
    return signature;
}

const Formal *signature_find(const Signature *signature, Str name) {
    for (size_t i = 0; i < signature->parameters.count; i++) {
        if (str_is(name, signature->parameters.items[i].name))
            return &signature->parameters.items[i];
    }
    return NULL;
}

bool parameter_has_choice(const Formal *parameter, Str choice) {
    Str choices = parameter->choices;
    for (size_t start = 0; start <= choices.length;) {
        ptrdiff_t bar = str_find(choices, STR("|"), start);
        size_t end = bar < 0 ? choices.length : (size_t)bar;
        if (str_equal(str_slice(choices, start, end), choice))
            return true;
        start = end + 1;
    }
    return false;
}
