// Fields and the patterns that hold them: f-strings, `str.format` and `%`.
#include "compiler/python/format.h"

#include "compiler/base/number.h"
#include "compiler/python/protocol.h"
#include "compiler/python/types/str.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

// `not_implemented` unless one of the values varies and takes the call.
static Value *offer(Vm *vm, const char *name, Values values) {
    for (size_t i = 0; i < values.count; i++) {
        if (py_varies(values.items[i]))
            return py_intercept(vm, name, &(Arguments){values});
    }
    return vm->not_implemented;
}

static Value *convert(Vm *vm, Value *value, char conversion) {
    Value *symbolic = offer(vm,
                            conversion == 's'   ? "str"
                            : conversion == 'r' ? "repr"
                                                : "ascii",
                            VALUES(value));
    if (symbolic != vm->not_implemented)
        return symbolic;
    Text out = {vm->heap};
    if (!(conversion == 's' ? py_add_str : py_add_repr)(vm, &out, value))
        return NULL;
    if (conversion != 'a')
        return py_text(vm, &out);
    Text escaped = {vm->heap};
    str_add_ascii(&escaped, text_str(&out));
    return py_text(vm, &escaped);
}

Value *format_field(Vm *vm, Value *value, char conversion, Str spec) {
    if (value && conversion)
        value = convert(vm, value, conversion);
    if (!value || (spec.length == 0 && (conversion || value->cls == &str_class)))
        return value;
    Value *symbolic =
        py_varies(value) ? offer(vm, "format", VALUES(value, py_str(vm, spec))) : vm->not_implemented;
    if (symbolic != vm->not_implemented)
        return symbolic;
    Text out = {vm->heap};
    return py_add_format(vm, &out, value, spec) ? py_text(vm, &out) : NULL;
}

Value *format_join(Vm *vm, Values parts) {
    Value *symbolic = offer(vm, "operator.concat", parts);
    if (symbolic != vm->not_implemented)
        return symbolic;
    Text out = {vm->heap};
    for (size_t i = 0; i < parts.count; i++) {
        Str text;
        if (!py_to_text(vm, parts.items[i], &text))
            return NULL;
        text_add_str(&out, text);
    }
    return py_text(vm, &out);
}

// A pattern being filled in.
typedef struct Filling {
    Vm *vm;
    Values positional;
    Keywords keywords;
    Value *mapping; // or NULL
    size_t next;    // the positional argument for the next unnumbered field
    bool numbered;
} Filling;

static Value *first_of_field(Filling *filling, Str name) {
    Vm *vm = filling->vm;
    int64_t index = (int64_t)filling->next;
    if (name.length == 0 || (isdigit((unsigned char)name.bytes[0]) && number_parse_int(name, &index))) {
        filling->next += name.length == 0;
        filling->numbered |= name.length > 0;
        if (filling->numbered && filling->next)
            return py_raise(vm, "ValueError", "cannot switch between automatic and manual field numbering");
        if ((size_t)index >= filling->positional.count)
            return py_raise(vm, "IndexError",
                            "Replacement index %" PRId64 " out of range for positional args tuple", index);
        return filling->positional.items[index];
    }
    for (size_t i = 0; i < filling->keywords.count; i++) {
        if (str_equal(filling->keywords.items[i].name, name))
            return filling->keywords.items[i].value;
    }
    return py_get_item(vm, filling->mapping ? filling->mapping : py_dict(vm), py_str(vm, name));
}

static size_t skip_until(Str text, size_t at, const char *stops) {
    while (at < text.length && !(text.bytes[at] && strchr(stops, text.bytes[at])))
        at++;
    return at;
}

// Evaluates "0.name[key]" at the start of `field`, and leaves `*at` after it.
static Value *look_up(Filling *filling, Str field, size_t *at) {
    Vm *vm = filling->vm;
    *at = skip_until(field, 0, ".[!:");
    Value *value = first_of_field(filling, str_slice(field, 0, *at));
    while (value && *at < field.length && (field.bytes[*at] == '.' || field.bytes[*at] == '[')) {
        bool is_item = field.bytes[*at] == '[';
        size_t end = skip_until(field, *at + 1, is_item ? "]" : ".[!:");
        Str name = str_slice(field, *at + 1, end);
        int64_t index = 0;
        if (name.length == 0 || (is_item && end == field.length))
            return py_raise(vm, "ValueError", "Malformed field name in format string");
        if (!is_item)
            value = py_get_attribute(vm, value, str_copy(vm->heap, name));
        else if (isdigit((unsigned char)name.bytes[0]) && number_parse_int(name, &index))
            value = py_get_item(vm, value, py_int(vm, index));
        else
            value = py_get_item(vm, value, py_str(vm, name));
        *at = end + is_item;
    }
    return value;
}

static Value *fill_braces(Filling *filling, Str pattern, int depth);

static Value *fill_field(Filling *filling, Str field, int depth) {
    Vm *vm = filling->vm;
    size_t at = 0;
    char conversion = 0;
    Value *value = look_up(filling, field, &at);
    if (!value)
        return NULL;
    if (at + 1 < field.length && field.bytes[at] == '!') {
        conversion = field.bytes[at + 1];
        at += 2;
        if (conversion != 'r' && conversion != 's' && conversion != 'a')
            return py_raise(vm, "ValueError", "Unknown conversion specifier %c", conversion);
    }
    if (at < field.length && field.bytes[at] != ':')
        return py_raise(vm, "ValueError", "expected ':' after conversion specifier");
    Str spec = str_slice(field, at + 1, field.length);
    if (str_find(spec, STR("{"), 0) >= 0) {
        Value *nested = fill_braces(filling, spec, depth + 1);
        if (!nested || !py_to_text(vm, nested, &spec))
            return NULL;
    }
    return format_field(vm, value, conversion, str_copy(vm->heap, spec));
}

static Value *fill_braces(Filling *filling, Str pattern, int depth) {
    Vm *vm = filling->vm;
    if (depth > 1)
        return py_raise(vm, "ValueError", "Max string recursion exceeded");
    Values parts = {0};
    for (size_t at = 0; at < pattern.length;) {
        size_t brace = skip_until(pattern, at, "{}");
        bool doubled = brace + 1 < pattern.length && pattern.bytes[brace + 1] == pattern.bytes[brace];
        if (brace + doubled > at)
            PUSH(vm->heap, parts, py_str(vm, str_slice(pattern, at, brace + doubled)));
        at = brace + 1 + doubled;
        if (doubled || brace == pattern.length)
            continue;
        if (pattern.bytes[brace] == '}')
            return py_raise(vm, "ValueError", "Single '}' encountered in format string");
        int open = 1;
        for (; open > 0 && at < pattern.length; at++)
            open += (pattern.bytes[at] == '{') - (pattern.bytes[at] == '}');
        if (open > 0)
            return py_raise(vm, "ValueError", "expected '}' before end of string");
        Value *part = fill_field(filling, str_slice(pattern, brace + 1, at - 1), depth);
        if (!part)
            return NULL;
        PUSH(vm->heap, parts, part);
    }
    return format_join(vm, parts);
}

Value *format_braces(Vm *vm, Str pattern, const Arguments *arguments) {
    return fill_braces(&(Filling){vm, arguments->positional, arguments->keywords}, pattern, 0);
}

Value *format_mapping(Vm *vm, Str pattern, Value *mapping) {
    return fill_braces(&(Filling){vm, .mapping = mapping}, pattern, 0);
}

// "%-8.3f".
typedef struct Directive {
    Str flags;
    int64_t width;
    int64_t precision; // -1 if not given
    char type;
} Directive;

static bool has_flag(const Directive *directive, char flag) {
    return memchr(directive->flags.bytes, flag, directive->flags.length) != NULL;
}

static Value *next_operand(Filling *filling) {
    if (filling->next >= filling->positional.count)
        return py_raise(filling->vm, "TypeError", "not enough arguments for format string");
    return filling->positional.items[filling->next++];
}

static bool read_size(Filling *filling, Str pattern, size_t *at, int64_t *size) {
    *size = 0;
    if (*at < pattern.length && pattern.bytes[*at] == '*') {
        ++*at;
        Value *operand = next_operand(filling);
        return operand && py_to_int(filling->vm, operand, size);
    }
    for (; *at < pattern.length && isdigit((unsigned char)pattern.bytes[*at]); ++*at)
        *size = *size > INT32_MAX ? *size : *size * 10 + pattern.bytes[*at] - '0';
    return true;
}

static bool read_directive(Filling *filling, Str pattern, size_t *at, Directive *directive) {
    size_t start = *at;
    while (*at < pattern.length && pattern.bytes[*at] && strchr("-+ #0", pattern.bytes[*at]))
        ++*at;
    *directive = (Directive){str_slice(pattern, start, *at), .precision = -1};
    if (!read_size(filling, pattern, at, &directive->width))
        return false;
    if (*at < pattern.length && pattern.bytes[*at] == '.') {
        ++*at;
        if (!read_size(filling, pattern, at, &directive->precision))
            return false;
    }
    *at += *at < pattern.length && pattern.bytes[*at] && strchr("hlL", pattern.bytes[*at]);
    if (*at >= pattern.length)
        return fail(filling->vm->context, "ValueError", "incomplete format");
    directive->type = pattern.bytes[(*at)++];
    if (!directive->type || !strchr("sracdiuoxXeEfFgG", directive->type))
        return fail(filling->vm->context, "ValueError",
                    "unsupported format character '%c' (0x%x) at index %zu", directive->type,
                    (unsigned char)directive->type, *at - 1);
    if (directive->type == 'i' || directive->type == 'u')
        directive->type = 'd';
    return true;
}

// The same directive in the mini-language.
static Str directive_spec(Vm *vm, const Directive *directive, bool for_number) {
    Text spec = {vm->heap};
    bool left = has_flag(directive, '-') || directive->width < 0;
    if (directive->width && (left || !for_number))
        text_add(&spec, left ? "<" : ">");
    if (for_number) {
        text_add(&spec, has_flag(directive, '+') ? "+" : has_flag(directive, ' ') ? " " : "");
        text_add(&spec, has_flag(directive, '#') ? "#" : "");
        text_add(&spec, has_flag(directive, '0') && !left && directive->width ? "0" : "");
    }
    if (directive->width)
        text_printf(&spec, "%" PRIu64,
                    directive->width < 0 ? -(uint64_t)directive->width : (uint64_t)directive->width);
    if (directive->precision >= 0)
        text_printf(&spec, ".%" PRId64, directive->precision);
    if (for_number)
        text_add_byte(&spec, directive->type);
    return text_str(&spec);
}

// An integer's precision is its least count of digits.
static Value *fill_long_integer(Vm *vm, Directive directive, Value *value) {
    if (directive.flags.length || py_varies(value))
        return py_refuse(vm, "an integer format with a precision is not supported here");
    const char *spec =
        arena_printf(vm->heap, "0%" PRId64 "%c", directive.precision + (int_of(value) < 0), directive.type);
    directive.precision = -1;
    return format_field(vm, format_field(vm, value, 0, str_of(spec)), 0,
                        directive_spec(vm, &directive, false));
}

static Value *fill_directive(Vm *vm, const Directive *directive, Value *value) {
    char type = directive->type;
    if (type == 'c' && !py_is_str(value))
        value = format_field(vm, value, 0, STR("c"));
    if (strchr("srac", type))
        return format_field(vm, value, (char)(type == 'c' ? 's' : type),
                            directive_spec(vm, directive, false));
    if (py_varies(value)) {
        Value *whole = type == 'd' ? offer(vm, "int", VALUES(value)) : value;
        value = whole == vm->not_implemented ? value : whole;
    } else {
        value = py_resolve(vm, value);
        if (value && !py_is_number(value))
            return py_raise(vm, "TypeError", "%%%c format: a real number is required, not %s", type,
                            py_type_name(value));
        if (value && type == 'd')
            value = py_call(vm, py_class(vm, &int_class), VALUES(value));
    }
    if (value && strchr("oxX", type) && py_is_float(value))
        return py_raise(vm, "TypeError", "%%%c format: an integer is required, not float", type);
    if (value && strchr("doxX", type) && directive->precision >= 0)
        return fill_long_integer(vm, *directive, value);
    return format_field(vm, value, 0, directive_spec(vm, directive, true));
}

// Reads "(name)" and makes its value the only operand.
static bool take_named_operand(Filling *filling, Str pattern, size_t *at) {
    Vm *vm = filling->vm;
    size_t end = skip_until(pattern, *at, ")");
    if (!filling->mapping)
        return fail(vm->context, "TypeError", "format requires a mapping");
    if (end == pattern.length)
        return fail(vm->context, "ValueError", "incomplete format key");
    Value *value = py_get_item(vm, filling->mapping, py_str(vm, str_slice(pattern, *at + 1, end)));
    *at = end + 1;
    filling->positional = NO_VALUES;
    filling->next = 0;
    PUSH(vm->heap, filling->positional, value);
    return value != NULL;
}

Value *format_percent(Vm *vm, Str pattern, Value *operand) {
    Filling filling = {vm, py_is_tuple(operand) ? items_of(operand) : VALUES(operand)};
    if (py_is_dict(operand) || (operand->cls->get_item && !py_is_tuple(operand) && !py_is_str(operand)))
        filling.mapping = operand;
    Values parts = {0};
    for (size_t at = 0; at < pattern.length;) {
        size_t percent = skip_until(pattern, at, "%");
        bool doubled = percent + 1 < pattern.length && pattern.bytes[percent + 1] == '%';
        if (percent + doubled > at)
            PUSH(vm->heap, parts, py_str(vm, str_slice(pattern, at, percent + doubled)));
        at = percent + 1 + doubled;
        if (doubled || percent == pattern.length)
            continue;
        Directive directive;
        if (at < pattern.length && pattern.bytes[at] == '(' && !take_named_operand(&filling, pattern, &at))
            return NULL;
        Value *value = read_directive(&filling, pattern, &at, &directive) ? next_operand(&filling) : NULL;
        Value *part = value ? fill_directive(vm, &directive, value) : NULL;
        if (!part)
            return NULL;
        PUSH(vm->heap, parts, part);
    }
    if (filling.next < filling.positional.count && !filling.mapping)
        return py_raise(vm, "TypeError", "not all arguments converted during string formatting");
    return format_join(vm, parts);
}
