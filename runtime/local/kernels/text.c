// Kernels for ops/text.def.
#include "compiler/base/unicode.h"
#include "runtime/local/kernel.h"

#include <string.h>
#include <unicode/uchar.h>

enum {
    REPLACEMENT_CHARACTER = 0xfffd
};

static Datum to_text(KernelCall *call, const Datum *args) {
    datum_print(&call->text, args[0]);
    return kernel_text(call);
}

static Datum concat(KernelCall *call, const Datum *args) {
    for (size_t i = 0; i < call->count; i++)
        text_add_str(&call->text, args[i].text);
    return kernel_text(call);
}

static Datum length(KernelCall *call, const Datum *args) {
    (void)call;
    return datum_int((int64_t)utf8_length(args[0].text));
}

static Datum substring(KernelCall *call, const Datum *args) {
    (void)call;
    Str rest = str_slice(args[0].text, utf8_offset(args[0].text, args[1].integer), args[0].text.length);
    return datum_text(str_slice(rest, 0, utf8_offset(rest, args[2].integer)));
}

static Datum find(KernelCall *call, const Datum *args) {
    (void)call;
    ptrdiff_t offset = str_find(args[0].text, args[1].text, 0);
    return datum_int(offset < 0 ? -1 : (int64_t)utf8_length(str_slice(args[0].text, 0, offset)));
}

static Datum starts_with(KernelCall *call, const Datum *args) {
    (void)call;
    return datum_bool(str_starts_with(args[0].text, args[1].text));
}

static Datum ends_with(KernelCall *call, const Datum *args) {
    (void)call;
    return datum_bool(str_ends_with(args[0].text, args[1].text));
}

// Takes what precedes the next `separator` off the front of `rest`. False if there is no separator.
static bool take_part(Str *rest, Str separator, Str *part) {
    ptrdiff_t offset = separator.length ? str_find(*rest, separator, 0) : -1;
    if (offset < 0)
        return false;
    *part = str_slice(*rest, 0, offset);
    *rest = str_slice(*rest, offset + separator.length, rest->length);
    return true;
}

static Datum replace(KernelCall *call, const Datum *args) {
    Str rest = args[0].text;
    for (Str part; take_part(&rest, args[1].text, &part);) {
        text_add_str(&call->text, part);
        text_add_str(&call->text, args[2].text);
    }
    text_add_str(&call->text, rest);
    return kernel_text(call);
}

static Datum split(KernelCall *call, const Datum *args) {
    VECTOR(Datum) parts = {0};
    Str rest = args[0].text;
    for (Str part; take_part(&rest, args[1].text, &part);)
        PUSH(call->arena, parts, datum_text(part));
    PUSH(call->arena, parts, datum_text(rest));
    return (Datum){.type = TYPE_TEXT_LIST, .list = {parts.items, parts.count}};
}

static Datum map_characters(KernelCall *call, Str text, int32_t (*map)(int32_t code_point)) {
    for (size_t offset = 0; offset < text.length;) {
        size_t start = offset;
        int32_t code_point = utf8_next(text, &offset);
        if (code_point < 0)
            text_add_str(&call->text, str_slice(text, start, offset));
        else
            text_add_rune(&call->text, map(code_point));
    }
    return kernel_text(call);
}

// Arrow turns "ß" into the capital "ẞ", which Unicode's own mapping does not.
static int32_t arrow_upper(int32_t code_point) {
    return code_point == 0xdf ? 0x1e9e : unicode_to_upper(code_point);
}

// Makes the text the result, with the other case for the 26 letters from `first`. False unless it is ASCII.
static bool change_ascii_case(KernelCall *call, Str text, char first) {
    text_add_str(&call->text, text);
    char *bytes = call->text.bytes;
    uint8_t all = 0;
    for (size_t i = 0; i < text.length; i++) {
        all |= (uint8_t)text.bytes[i];
        bytes[i] = (char)(text.bytes[i] ^ ((uint8_t)(text.bytes[i] - first) < 26 ? 'a' ^ 'A' : 0));
    }
    call->text.length = all < 0x80 ? text.length : 0;
    return all < 0x80;
}

static Datum upper(KernelCall *call, const Datum *args) {
    Str text = args[0].text;
    return change_ascii_case(call, text, 'a') ? kernel_text(call) : map_characters(call, text, arrow_upper);
}

static Datum lower(KernelCall *call, const Datum *args) {
    Str text = args[0].text;
    return change_ascii_case(call, text, 'A') ? kernel_text(call)
                                              : map_characters(call, text, unicode_to_lower);
}

static int32_t swap(int32_t rune) {
    int32_t lowered = unicode_to_lower(rune);
    return unicode_is_title(rune) ? rune : lowered != rune ? lowered : arrow_upper(rune);
}

static Datum swap_case(KernelCall *call, const Datum *args) {
    return map_characters(call, args[0].text, swap);
}

static Datum title(KernelCall *call, const Datum *args) {
    bool after_cased = false;
    for (size_t offset = 0; offset < args[0].text.length;) {
        int32_t rune = utf8_next(args[0].text, &offset);
        rune = rune < 0 ? REPLACEMENT_CHARACTER : rune;
        text_add_rune(&call->text, after_cased ? unicode_to_lower(rune) : arrow_upper(rune));
        after_cased = U_GET_GC_MASK(rune) & U_GC_LC_MASK || unicode_to_lower(rune) != unicode_to_upper(rune);
    }
    return kernel_text(call);
}

static Datum change_case_fully(KernelCall *call, const Datum *args) {
    bool is_upper = call->expr->op == OP_FULL_UPPER;
    if (!change_ascii_case(call, args[0].text, is_upper ? 'a' : 'A'))
        unicode_add_case(&call->text, args[0].text, is_upper ? LETTERS_UPPER : LETTERS_LOWER);
    return kernel_text(call);
}

static Datum normalize(KernelCall *call, const Datum *args) {
    if (!unicode_add_normalized(&call->text, args[0].text, args[1].text))
        fail(call->workspace->context, "ValueError", "invalid normalization form");
    return kernel_text(call);
}

static Datum translate(KernelCall *call, const Datum *args) {
    Str text = args[0].text;
    for (size_t start = 0, end = 0; end < text.length; start = end) {
        utf8_next(text, &end);
        ptrdiff_t found = str_find(args[1].text, str_slice(text, start, end), 0);
        size_t operand = found < 0 ? 0 : 2 + utf8_length(str_slice(args[1].text, 0, found));
        if (operand < call->count)
            text_add_str(&call->text, operand ? args[operand].text : str_slice(text, start, end));
    }
    return kernel_text(call);
}

// Takes the last character off `text`, which is not empty.
static Str take_last(Str *text) {
    size_t start = text->length - 1;
    while (start > 0 && ((unsigned char)text->bytes[start] & 0xc0) == 0x80)
        start--;
    Str character = str_slice(*text, start, text->length);
    text->length = start;
    return character;
}

static Datum strip_left(KernelCall *call, const Datum *args) {
    (void)call;
    Str text = args[0].text;
    size_t start = 0;
    for (size_t end = 0; end < text.length; start = end) {
        utf8_next(text, &end);
        if (str_find(args[1].text, str_slice(text, start, end), 0) < 0)
            break;
    }
    return datum_text(str_slice(text, start, text.length));
}

static Datum strip_right(KernelCall *call, const Datum *args) {
    (void)call;
    Str kept = args[0].text;
    for (Str rest = kept; rest.length && str_find(args[1].text, take_last(&rest), 0) >= 0;)
        kept = rest;
    return datum_text(kept);
}

static Datum repeat(KernelCall *call, const Datum *args) {
    Str text = args[0].text;
    size_t count = args[1].integer > 0 && text.length ? args[1].integer : 0;
    char *bytes = arena_array(call->arena, count, text.length);
    for (size_t i = 0; i < count; i++)
        memcpy(bytes + i * text.length, text.bytes, text.length);
    return datum_text((Str){bytes, count * text.length});
}

static Datum reverse(KernelCall *call, const Datum *args) {
    for (Str rest = args[0].text; rest.length;)
        text_add_str(&call->text, take_last(&rest));
    return kernel_text(call);
}

const Kernel text_kernels[OP_COUNT] = {
    [OP_TO_TEXT] = {.row = to_text},
    [OP_CONCAT] = {.row = concat},
    [OP_LENGTH] = {.row = length},
    [OP_SUBSTRING] = {.row = substring},
    [OP_FIND] = {.row = find},
    [OP_STARTS_WITH] = {.row = starts_with},
    [OP_ENDS_WITH] = {.row = ends_with},
    [OP_REPLACE] = {.row = replace},
    [OP_UPPER] = {.row = upper},
    [OP_LOWER] = {.row = lower},
    [OP_TITLE] = {.row = title},
    [OP_SWAP_CASE] = {.row = swap_case},
    [OP_FULL_UPPER] = {.row = change_case_fully},
    [OP_FULL_LOWER] = {.row = change_case_fully},
    [OP_NORMALIZE] = {.row = normalize},
    [OP_TRANSLATE] = {.row = translate},
    [OP_STRIP_LEFT] = {.row = strip_left},
    [OP_STRIP_RIGHT] = {.row = strip_right},
    [OP_REPEAT] = {.row = repeat},
    [OP_REVERSE] = {.row = reverse},
    [OP_SPLIT] = {.row = split},
};
