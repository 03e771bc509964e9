// The methods of str.
#include "compiler/base/encoding.h"
#include "compiler/base/unicode.h"
#include "compiler/python/call.h"
#include "compiler/python/format.h"
#include "compiler/python/protocol.h"
#include "compiler/python/types/str.h"

#include <string.h>

// Variants.
enum {
    LEFT = 1,
    RIGHT = 2,
    MUST_FIND = 4,
    LONGEST_PADDING = INT32_MAX
};

static Value *change_case(Vm *vm, const Call *call) {
    Text out = {vm->heap};
    unicode_add_case(&out, text_of(call->self), call->method->variant);
    return py_text(vm, &out);
}

static Value *test(Vm *vm, const Call *call) {
    return py_bool(vm, unicode_test(text_of(call->self), call->method->variant));
}

// Steps back over the character that ends at `*at`, and returns it.
static int32_t previous_rune(Str text, size_t *at) {
    do
        --*at;
    while (*at > 0 && (text.bytes[*at] & 0xc0) == 0x80);
    size_t start = *at;
    return utf8_next(text, &start);
}

// Trims `characters`, or blanks if that is NULL.
static Str trim(Str text, const Value *characters, int sides) {
    size_t start = 0;
    size_t end = text.length;
    for (size_t next = 0; (sides & LEFT) && start < end; start = next) {
        int32_t rune = utf8_next(text, &next);
        if (characters ? str_find(text_of(characters), str_slice(text, start, next), 0) < 0
                       : !unicode_is_space(rune))
            break;
    }
    for (size_t next = end; (sides & RIGHT) && start < end; end = next) {
        int32_t rune = previous_rune(text, &next);
        if (characters ? str_find(text_of(characters), str_slice(text, next, end), 0) < 0
                       : !unicode_is_space(rune))
            break;
    }
    return str_slice(text, start, end);
}

static Value *strip(Vm *vm, const Call *call) {
    return py_str(vm, trim(text_of(call->self), arg(call, "chars"), call->method->variant));
}

static ptrdiff_t find_from_side(Str text, Str needle, int side) {
    if (side & LEFT)
        return str_find(text, needle, 0);
    ptrdiff_t at = (ptrdiff_t)text.length - (ptrdiff_t)needle.length;
    while (at >= 0 && memcmp(text.bytes + at, needle.bytes, needle.length) != 0)
        at--;
    return at < 0 ? -1 : at;
}

// The part of the receiver between `start` and `end`. False if they cross, so that not even "" is found.
static bool window(const Call *call, Str *part, int64_t *first) {
    int64_t length = (int64_t)((String *)call->self)->length;
    int64_t start = arg(call, "start") ? arg_int(call, "start") : 0;
    int64_t end = arg(call, "end") ? arg_int(call, "end") : length;
    start = start >= 0 ? start : start > -length ? start + length : 0;
    end = end > length ? length : end >= 0 ? end : end > -length ? end + length : 0;
    *part = str_slice(text_of(call->self), string_offset(call->self, (size_t)start),
                      string_offset(call->self, (size_t)end));
    *first = start;
    return start <= end;
}

static Value *find(Vm *vm, const Call *call) {
    Str part;
    int64_t first = 0;
    int variant = call->method->variant;
    ptrdiff_t at = window(call, &part, &first) ? find_from_side(part, arg_str(call, "sub"), variant) : -1;
    if (at >= 0)
        return py_int(vm, first + (int64_t)utf8_length(str_slice(part, 0, (size_t)at)));
    return variant & MUST_FIND ? py_raise(vm, "ValueError", "substring not found") : py_int(vm, -1);
}

static Value *count(Vm *vm, const Call *call) {
    Str part;
    Str needle = arg_str(call, "sub");
    int64_t first = 0;
    if (!window(call, &part, &first))
        return py_int(vm, 0);
    if (needle.length == 0)
        return py_int(vm, (int64_t)utf8_length(part) + 1);
    int64_t found = 0;
    for (ptrdiff_t at = str_find(part, needle, 0); at >= 0;
         at = str_find(part, needle, (size_t)at + needle.length))
        found++;
    return py_int(vm, found);
}

static Value *has_affix(Vm *vm, const Call *call) {
    Value *affix = arg_or_none(call, "affix");
    Values choices = py_is_tuple(affix) ? items_of(affix) : VALUES(affix);
    Str part;
    int64_t first = 0;
    bool inside = window(call, &part, &first);
    for (size_t i = 0; i < choices.count; i++) {
        Str choice;
        if (!py_to_text(vm, choices.items[i], &choice))
            return NULL;
        if (inside && (call->method->variant == LEFT ? str_starts_with : str_ends_with)(part, choice))
            return vm->true_value;
    }
    return vm->false_value;
}

static Value *remove_affix(Vm *vm, const Call *call) {
    Str text = text_of(call->self);
    Str affix = arg_str(call, "affix");
    if (call->method->variant == LEFT && str_starts_with(text, affix))
        text = str_slice(text, affix.length, text.length);
    if (call->method->variant == RIGHT && str_ends_with(text, affix))
        text.length -= affix.length;
    return py_str(vm, text);
}

static Value *replace(Vm *vm, const Call *call) {
    Str text = text_of(call->self);
    Str old = arg_str(call, "old");
    Str replacement = arg_str(call, "new");
    Text out = {vm->heap};
    size_t copied = 0;
    size_t from = 0;
    for (int64_t left = arg_int(call, "count"); left != 0; left -= left > 0) {
        ptrdiff_t at = str_find(text, old, from);
        if (at < 0)
            break;
        text_add_str(&out, str_slice(text, copied, (size_t)at));
        text_add_str(&out, replacement);
        copied = from = (size_t)at + old.length;
        if (old.length == 0 && from == text.length)
            break;
        if (old.length == 0)
            utf8_next(text, &from);
    }
    text_add_str(&out, str_slice(text, copied, text.length));
    return py_text(vm, &out);
}

// Finds the separator nearest to `side`: `separator`, or a blank if that is NULL.
static bool find_separator(Str text, const Value *separator, int side, size_t *start, size_t *end) {
    if (separator) {
        ptrdiff_t at = find_from_side(text, text_of(separator), side);
        *start = (size_t)at;
        *end = (size_t)at + text_of(separator).length;
        return at >= 0;
    }
    for (*start = 0, *end = 0; side == LEFT && *end < text.length; *start = *end) {
        if (unicode_is_space(utf8_next(text, end)))
            return true;
    }
    for (*start = text.length, *end = text.length; side == RIGHT && *start > 0; *end = *start) {
        if (unicode_is_space(previous_rune(text, start)))
            return true;
    }
    return false;
}

static Value *split(Vm *vm, const Call *call) {
    Value *separator = arg(call, "sep");
    int side = call->method->variant;
    if (separator && text_of(separator).length == 0)
        return py_raise(vm, "ValueError", "empty separator");
    Values parts = {0};
    Str rest = text_of(call->self);
    for (int64_t left = arg_int(call, "maxsplit");; left -= left > 0) {
        size_t start = 0;
        size_t end = 0;
        rest = separator ? rest : trim(rest, NULL, side);
        if (left == 0 || !find_separator(rest, separator, side, &start, &end))
            break;
        Str head = str_slice(rest, 0, start);
        Str tail = str_slice(rest, end, rest.length);
        PUSH(vm->heap, parts, py_str(vm, side == LEFT ? head : tail));
        rest = side == LEFT ? tail : head;
    }
    if (separator || rest.length)
        PUSH(vm->heap, parts, py_str(vm, rest));
    Value *list = py_list(vm, NO_VALUES);
    for (size_t i = 0; i < parts.count; i++)
        list_append(vm, list, parts.items[side == LEFT ? i : parts.count - 1 - i]);
    return list;
}

static Value *partition(Vm *vm, const Call *call) {
    Str text = text_of(call->self);
    Value *separator = arg(call, "sep");
    int side = call->method->variant;
    size_t start = 0;
    size_t end = 0;
    if (text_of(separator).length == 0)
        return py_raise(vm, "ValueError", "empty separator");
    if (!find_separator(text, separator, side, &start, &end))
        start = end = side == LEFT ? text.length : 0;
    return py_tuple(vm, VALUES(py_str(vm, str_slice(text, 0, start)), py_str(vm, str_slice(text, start, end)),
                               py_str(vm, str_slice(text, end, text.length))));
}

static Value *split_lines(Vm *vm, const Call *call) {
    Str text = text_of(call->self);
    Value *lines = py_list(vm, NO_VALUES);
    size_t start = 0;
    for (size_t at = 0; at < text.length;) {
        size_t end = at;
        int32_t rune = utf8_next(text, &at);
        if (!unicode_is_line_break(rune))
            continue;
        at += rune == '\r' && text.bytes[at] == '\n';
        list_append(vm, lines, py_str(vm, str_slice(text, start, arg_bool(call, "keepends") ? at : end)));
        start = at;
    }
    if (start < text.length)
        list_append(vm, lines, py_str(vm, str_slice(text, start, text.length)));
    return lines;
}

static Value *join(Vm *vm, const Call *call) {
    Values items;
    Values parts = {0};
    if (!py_to_values(vm, arg_or_none(call, "iterable"), &items))
        return NULL;
    for (size_t i = 0; i < items.count; i++) {
        Value *item = py_varies(items.items[i]) ? items.items[i] : py_resolve(vm, items.items[i]);
        if (!item)
            return NULL;
        if (!py_is_str(item) && !py_varies(item))
            return py_raise(vm, "TypeError", "sequence item %zu: expected str instance, %s found", i,
                            py_type_name(item));
        if (i > 0)
            PUSH(vm->heap, parts, call->self);
        PUSH(vm->heap, parts, item);
    }
    return format_join(vm, parts);
}

// The characters that the receiver lacks of `width`; negative on failure.
static int64_t shortfall(Vm *vm, const Call *call) {
    int64_t width = arg_int(call, "width");
    int64_t length = (int64_t)((String *)call->self)->length;
    if (width <= LONGEST_PADDING)
        return width > length ? width - length : 0;
    fail(vm->context, "MemoryError", "padded string is too long");
    return -1;
}

// The variant is the side that the text keeps to.
static Value *justify(Vm *vm, const Call *call) {
    Str fill = arg_str(call, "fillchar");
    if (utf8_length(fill) != 1)
        return py_raise(vm, "TypeError", "The fill character must be exactly one character long");
    int64_t missing = shortfall(vm, call);
    int side = call->method->variant;
    int64_t before = side == LEFT    ? 0
                     : side == RIGHT ? missing
                                     : missing / 2 + (missing & arg_int(call, "width") & 1);
    Text out = {vm->heap};
    for (int64_t i = 0; i <= missing; i++)
        text_add_str(&out, i == before ? text_of(call->self) : fill);
    return missing < 0 ? NULL : py_text(vm, &out);
}

static Value *zero_fill(Vm *vm, const Call *call) {
    Str text = text_of(call->self);
    int64_t missing = shortfall(vm, call);
    if (missing < 0)
        return NULL;
    size_t sign = text.bytes[0] == '-' || text.bytes[0] == '+';
    Text out = {vm->heap};
    text_add_str(&out, str_slice(text, 0, sign));
    text_repeat(&out, '0', (size_t)missing);
    text_add_str(&out, str_slice(text, sign, text.length));
    return py_text(vm, &out);
}

static Value *expand_tabs(Vm *vm, const Call *call) {
    Str text = text_of(call->self);
    int64_t size = arg_int(call, "tabsize");
    int64_t column = 0;
    Text out = {vm->heap};
    for (size_t at = 0; at < text.length;) {
        int32_t rune = utf8_next(text, &at);
        if (rune != '\t') {
            text_add_rune(&out, rune);
            column = rune == '\n' || rune == '\r' ? 0 : column + 1;
        } else if (size > 0) {
            text_repeat(&out, ' ', (size_t)(size - column % size));
            column = 0;
        }
    }
    return py_text(vm, &out);
}

static Value *format(Vm *vm, const Call *call) {
    return format_braces(vm, text_of(call->self), &(Arguments){call->rest, call->more_keywords});
}

static Value *format_map(Vm *vm, const Call *call) {
    return format_mapping(vm, text_of(call->self), arg_or_none(call, "mapping"));
}

static Value *encode(Vm *vm, const Call *call) {
    Text out = {vm->heap};
    if (!encoding_encode(vm->context, &out, text_of(call->self), arg_str(call, "encoding").bytes,
                         arg_str(call, "errors").bytes))
        return NULL;
    return py_bytes(vm, text_str(&out));
}

static Value *table_from_dict(Vm *vm, Value *source) {
    if (!py_is_dict(source))
        return py_raise(vm, "TypeError", "if you give only one argument to maketrans it must be a dict");
    Value *table = py_dict(vm);
    Value *key = NULL;
    Value *value = NULL;
    for (size_t cursor = 0; dict_next(source, &cursor, &key, &value);) {
        size_t at = 0;
        if (py_is_str(key) && ((String *)key)->length != 1)
            return py_raise(vm, "ValueError", "string keys in translate table must be of length 1");
        if (!dict_set(vm, table, py_is_str(key) ? py_int(vm, utf8_next(text_of(key), &at)) : key, value))
            return NULL;
    }
    return table;
}

static Value *make_table(Vm *vm, const Call *call) {
    if (!arg(call, "y"))
        return table_from_dict(vm, arg_or_none(call, "x"));
    Str from;
    Str to = arg_str(call, "y");
    Str dropped = arg_str(call, "z");
    if (!py_to_text(vm, arg_or_none(call, "x"), &from))
        return NULL;
    if (utf8_length(from) != utf8_length(to))
        return py_raise(vm, "ValueError", "the first two maketrans arguments must have equal length");
    Value *table = py_dict(vm);
    for (size_t at = 0, to_at = 0; at < from.length;)
        dict_set(vm, table, py_int(vm, utf8_next(from, &at)), py_int(vm, utf8_next(to, &to_at)));
    for (size_t at = 0; at < dropped.length;)
        dict_set(vm, table, py_int(vm, utf8_next(dropped, &at)), vm->none);
    return table;
}

static Value *translate(Vm *vm, const Call *call) {
    Str text = text_of(call->self);
    Text out = {vm->heap};
    for (size_t at = 0; at < text.length;) {
        Value *code = py_int(vm, utf8_next(text, &at));
        Value *mapped = py_get_item(vm, arg_or_none(call, "table"), code);
        if (!mapped && !py_catch(vm, "LookupError"))
            return NULL;
        mapped = mapped ? mapped : code;
        if (py_is_str(mapped))
            text_add_str(&out, text_of(mapped));
        else if (!py_is_none(mapped) && !format_int(vm, mapped, STR("c"), &out))
            return NULL;
    }
    return py_text(vm, &out);
}

#define WINDOW ", start: int = None, end: int = None, /"
#define PADDING "width: int, fillchar: str = ' ', /"

const Method str_methods[] = {
    {"lower", "", change_case, .variant = LETTERS_LOWER},
    {"upper", "", change_case, .variant = LETTERS_UPPER},
    {"casefold", "", change_case, .variant = LETTERS_FOLDED},
    {"title", "", change_case, .variant = LETTERS_TITLE},
    {"capitalize", "", change_case, .variant = LETTERS_CAPITALIZED},
    {"swapcase", "", change_case, .variant = LETTERS_SWAPPED},
    {"isalpha", "", test, .variant = TEXT_IS_ALPHA},
    {"isdecimal", "", test, .variant = TEXT_IS_DECIMAL},
    {"isdigit", "", test, .variant = TEXT_IS_DIGIT},
    {"isnumeric", "", test, .variant = TEXT_IS_NUMERIC},
    {"isalnum", "", test, .variant = TEXT_IS_ALNUM},
    {"isspace", "", test, .variant = TEXT_IS_SPACE},
    {"islower", "", test, .variant = TEXT_IS_LOWER},
    {"isupper", "", test, .variant = TEXT_IS_UPPER},
    {"istitle", "", test, .variant = TEXT_IS_TITLE},
    {"isprintable", "", test, .variant = TEXT_IS_PRINTABLE},
    {"isascii", "", test, .variant = TEXT_IS_ASCII},
    {"isidentifier", "", test, .variant = TEXT_IS_IDENTIFIER},
    {"strip", "chars: str = None, /", strip, .variant = LEFT | RIGHT},
    {"lstrip", "chars: str = None, /", strip, .variant = LEFT},
    {"rstrip", "chars: str = None, /", strip, .variant = RIGHT},
    {"find", "sub: str" WINDOW, find, .variant = LEFT},
    {"rfind", "sub: str" WINDOW, find, .variant = RIGHT},
    {"index", "sub: str" WINDOW, find, .variant = LEFT | MUST_FIND},
    {"rindex", "sub: str" WINDOW, find, .variant = RIGHT | MUST_FIND},
    {"count", "sub: str" WINDOW, count},
    {"startswith", "affix" WINDOW, has_affix, .variant = LEFT},
    {"endswith", "affix" WINDOW, has_affix, .variant = RIGHT},
    {"removeprefix", "affix: str, /", remove_affix, .variant = LEFT},
    {"removesuffix", "affix: str, /", remove_affix, .variant = RIGHT},
    {"replace", "old: str, new: str, /, count: int = -1", replace},
    {"split", "sep: str = None, maxsplit: int = -1", split, .variant = LEFT},
    {"rsplit", "sep: str = None, maxsplit: int = -1", split, .variant = RIGHT},
    {"partition", "sep: str, /", partition, .variant = LEFT},
    {"rpartition", "sep: str, /", partition, .variant = RIGHT},
    {"splitlines", "keepends: bool = False", split_lines},
    {"join", "iterable, /", join},
    {"ljust", PADDING, justify, .variant = LEFT},
    {"rjust", PADDING, justify, .variant = RIGHT},
    {"center", PADDING, justify},
    {"zfill", "width: int, /", zero_fill},
    {"expandtabs", "tabsize: int = 8", expand_tabs},
    {"format", "*args, **kwargs", format},
    {"format_map", "mapping, /", format_map},
    {"encode", "encoding: str = 'utf-8', errors: str = 'strict'", encode},
    {"maketrans", "x, y: str = ..., z: str = '', /", make_table, METHOD_STATIC},
    {"translate", "table, /", translate},
    {0},
};
