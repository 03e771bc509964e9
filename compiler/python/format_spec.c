// The format mini-language, applied to integers, floats and text.
#include "compiler/base/number.h"
#include "compiler/python/format.h"
#include "compiler/python/protocol.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    WIDEST_FIELD = 1 << 24
};

// Consumes the next byte if it is one of `choices`, and returns it; otherwise 0.
static char take(Str text, size_t *at, const char *choices) {
    if (*at >= text.length || !text.bytes[*at] || !strchr(choices, text.bytes[*at]))
        return 0;
    return text.bytes[(*at)++];
}

// -1 if there are no digits.
static int take_number(Str text, size_t *at) {
    int number = -1;
    for (char digit = 0; (digit = take(text, at, "0123456789"));)
        number = number < 0 ? digit - '0' : number > WIDEST_FIELD ? number : number * 10 + digit - '0';
    return number;
}

bool format_parse_spec(Vm *vm, Str text, bool for_number, FormatSpec *spec) {
    *spec = (FormatSpec){.fill = ' ', .precision = -1};
    size_t at = 0;
    int32_t first = text.length ? utf8_next(text, &at) : 0;
    spec->align = take(text, &at, "<>^=");
    bool has_fill = spec->align != 0;
    if (has_fill) {
        spec->fill = first;
    } else {
        at = 0;
        spec->align = take(text, &at, "<>^=");
    }
    spec->sign = take(text, &at, "+- ");
    spec->no_negative_zero = take(text, &at, "z");
    spec->alternate = take(text, &at, "#");
    if (!has_fill && take(text, &at, "0")) {
        spec->fill = '0';
        if (!spec->align && for_number)
            spec->align = '=';
    }
    int width = take_number(text, &at);
    spec->width = width < 0 ? 0 : width;
    spec->grouping = take(text, &at, ",_");
    if (take(text, &at, ".")) {
        spec->precision = take_number(text, &at);
        if (spec->precision < 0)
            return fail(vm->context, "ValueError", "Format specifier missing precision");
    }
    if (at + 1 < text.length)
        return fail(vm->context, "ValueError", "Invalid format specifier '%.*s'", STR_ARGS(text));
    if (at < text.length)
        spec->type = text.bytes[at];
    if (spec->width > WIDEST_FIELD || spec->precision > WIDEST_FIELD)
        return fail(vm->context, "ValueError", "Too many decimal digits in format string");
    return true;
}

static void add_fill(Text *out, const FormatSpec *spec, size_t count) {
    for (size_t i = 0; i < count; i++)
        text_add_rune(out, spec->fill);
}

static void add_aligned(Text *out, const FormatSpec *spec, char usual, Str prefix, Str body) {
    size_t length = prefix.length + utf8_length(body);
    size_t missing = (size_t)spec->width > length ? (size_t)spec->width - length : 0;
    int align = spec->align ? spec->align : usual;
    size_t before = align == '>' ? missing : align == '^' ? missing / 2 : 0;
    add_fill(out, spec, before);
    text_add_str(out, prefix);
    add_fill(out, spec, align == '=' ? missing : 0);
    text_add_str(out, body);
    add_fill(out, spec, align == '=' ? 0 : missing - before);
}

// Groups the first `digits` bytes of `body`, and the zeroes that pad them.
static void add_number(Text *out, const FormatSpec *spec, bool negative, Str body, size_t digits) {
    bool other_base = spec->type && strchr("boxX", spec->type);
    Text prefix = {out->arena};
    if (negative || spec->sign == '+' || spec->sign == ' ')
        text_add_byte(&prefix, (char)(negative ? '-' : spec->sign));
    if (other_base && spec->alternate)
        text_printf(&prefix, "0%c", spec->type);
    if (spec->grouping && digits > 0) {
        size_t group = other_base ? 4 : 3;
        size_t others = prefix.length + body.length - digits;
        size_t count = digits;
        while (spec->fill == '0' && spec->align == '=' &&
               others + count + (count - 1) / group < (size_t)spec->width)
            count++;
        Text grouped = {out->arena};
        for (size_t left = count; left > 0; left--) {
            text_add_byte(&grouped, (char)(left > digits ? '0' : body.bytes[digits - left]));
            if (left > 1 && (left - 1) % group == 0)
                text_add_byte(&grouped, spec->grouping);
        }
        text_add_str(&grouped, str_slice(body, digits, body.length));
        body = text_str(&grouped);
    }
    add_aligned(out, spec, '>', text_str(&prefix), body);
}

static bool unknown_code(Vm *vm, char type, const Value *value) {
    return fail(vm->context, "ValueError", "Unknown format code '%c' for object of type '%s'", type,
                py_type_name(value));
}

// With a precision and no type: as 'g', but the fixed form keeps a digit after its point.
static void add_general(Text *out, double magnitude, int precision, bool alternate) {
    precision = precision ? precision : 1;
    const char *scientific = arena_printf(out->arena, alternate ? "%#.*e" : "%.*e", precision - 1, magnitude);
    const char *exponent = strchr(scientific, 'e');
    long power = strtol(exponent + 1, NULL, 10);
    if (power >= -4 && power < precision - 1) {
        const char *fixed = arena_printf(out->arena, alternate ? "%#.*g" : "%.*g", precision, magnitude);
        text_printf(out, "%s%s", fixed, strchr(fixed, '.') ? "" : ".0");
        return;
    }
    const char *end = exponent;
    while (!alternate && end > scientific + 1 && (end[-1] == '0' || end[-1] == '.'))
        end--;
    text_printf(out, "%.*s%s", (int)(end - scientific), scientific, exponent);
}

static void add_float(Text *out, const FormatSpec *spec, double value) {
    double magnitude = fabs(spec->type == '%' ? value * 100 : value);
    int precision = spec->precision < 0 ? 6 : spec->precision;
    int type = tolower(spec->type);
    Text body = {out->arena};
    if (!isfinite(magnitude) || (!type && spec->precision < 0))
        number_add_float(&body, magnitude);
    else if (!type)
        add_general(&body, magnitude, precision, spec->alternate);
    else if (type == 'e')
        text_printf(&body, spec->alternate ? "%#.*e" : "%.*e", precision, magnitude);
    else if (type == 'g' || type == 'n')
        text_printf(&body, spec->alternate ? "%#.*g" : "%.*g", precision, magnitude);
    else
        text_printf(&body, spec->alternate ? "%#.*f" : "%.*f", precision, magnitude);
    if (type == '%')
        text_add_byte(&body, '%');
    for (size_t i = 0; type != spec->type && i < body.length; i++)
        body.bytes[i] = (char)toupper(body.bytes[i]);
    Str text = text_str(&body);
    bool negative =
        signbit(value) && !isnan(value) && !(spec->no_negative_zero && strtod(text.bytes, NULL) == 0);
    add_number(out, spec, negative, text, strspn(text.bytes, "0123456789"));
}

bool format_float(Vm *vm, Value *self, Str spec, Text *out) {
    FormatSpec parsed;
    if (!format_parse_spec(vm, spec, true, &parsed))
        return false;
    if (parsed.type && !strchr("eEfFgGn%", parsed.type))
        return unknown_code(vm, parsed.type, self);
    add_float(out, &parsed, float_of(self));
    return true;
}

static bool add_character(Vm *vm, Text *out, const FormatSpec *spec, int64_t code) {
    if (code < 0 || code > 0x10ffff)
        return fail(vm->context, "OverflowError", "%%c arg not in range(0x110000)");
    if (code >= 0xd800 && code <= 0xdfff)
        return refuse(vm->context, "text with a lone surrogate is not supported");
    Text character = {out->arena};
    text_add_rune(&character, (int32_t)code);
    add_aligned(out, spec, '>', STR(""), text_str(&character));
    return true;
}

bool format_int(Vm *vm, Value *self, Str spec, Text *out) {
    FormatSpec parsed;
    int64_t value = 0;
    if (spec.length == 0)
        return py_add_str(vm, out, self);
    if (!py_to_int(vm, self, &value) || !format_parse_spec(vm, spec, true, &parsed))
        return false;
    char type = parsed.type;
    if (type && strchr("eEfFgG%", type)) {
        add_float(out, &parsed, (double)value);
        return true;
    }
    if (type && !strchr("bcdnoxX", type))
        return unknown_code(vm, type, self);
    if (parsed.precision >= 0)
        return fail(vm->context, "ValueError", "Precision not allowed in integer format specifier");
    if (parsed.grouping == ',' && type && type != 'd')
        return fail(vm->context, "ValueError", "Cannot specify ',' with '%c'.", type);
    if (type == 'c')
        return add_character(vm, out, &parsed, value);
    unsigned base = type == 'b' ? 2 : type == 'o' ? 8 : type == 'x' || type == 'X' ? 16 : 10;
    char digits[64];
    size_t start = sizeof digits;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do {
        digits[--start] = (type == 'X' ? "0123456789ABCDEF" : "0123456789abcdef")[rest % base];
        rest /= base;
    } while (rest);
    add_number(out, &parsed, value < 0, (Str){digits + start, sizeof digits - start}, sizeof digits - start);
    return true;
}

bool format_str(Vm *vm, Value *self, Str spec, Text *out) {
    FormatSpec parsed;
    if (!format_parse_spec(vm, spec, false, &parsed))
        return false;
    if (parsed.type && parsed.type != 's')
        return unknown_code(vm, parsed.type, self);
    if (parsed.grouping)
        return fail(vm->context, "ValueError", "Cannot specify '%c' with 's'.", parsed.grouping);
    if (parsed.sign || parsed.alternate || parsed.align == '=')
        return fail(vm->context, "ValueError", "%s not allowed in string format specifier",
                    parsed.sign        ? "Sign"
                    : parsed.alternate ? "Alternate form (#)"
                                       : "'=' alignment");
    Str text = text_of(self);
    if (parsed.precision >= 0)
        text.length = utf8_offset(text, (size_t)parsed.precision);
    add_aligned(out, &parsed, '<', STR(""), text);
    return true;
}
