#include "compiler/base/encoding.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <string.h>

#define UTF8_MARK "\xef\xbb\xbf"

// Returns iconv's name, in `out`'s arena.
static const char *iconv_name(Text *out, const char *encoding) {
    static const char *const aliases[][2] = {
        {"utf8", "UTF-8"},         {"u8", "UTF-8"},         {"utf8sig", "UTF-8-SIG"},
        {"latin1", "ISO-8859-1"},  {"latin", "ISO-8859-1"}, {"iso88591", "ISO-8859-1"},
        {"macroman", "MACINTOSH"}, {"utf16le", "UTF-16LE"}, {"utf16be", "UTF-16BE"},
        {"utf32le", "UTF-32LE"},   {"utf32be", "UTF-32BE"}, {"utf16", "UTF-16"},
    };
    Text bare = {out->arena};
    Text dashed = {out->arena};
    for (const char *at = encoding; *at; at++) {
        bool plain = isalnum((unsigned char)*at);
        if (plain)
            text_add_byte(&bare, (char)tolower((unsigned char)*at));
        text_add_byte(&dashed, (char)(plain ? *at : '-'));
    }
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (str_is(text_str(&bare), aliases[i][0]))
            return aliases[i][1];
    }
    return bare.length ? text_str(&dashed).bytes : "?";
}

typedef struct Conversion {
    const char *from;
    const char *to;
    bool decodes;
    bool strict;
    const char *replacement; // in UTF-8
    Str rest;                // of the input
} Conversion;

// Passes over the character that could not be converted.
static void skip_bad(iconv_t converter, Conversion *conversion, char **output, size_t *room) {
    size_t width = 0;
    if (strcmp(conversion->from, "UTF-8") == 0)
        utf8_next(conversion->rest, &width);
    else
        width = 1;
    conversion->rest = str_slice(conversion->rest, width, conversion->rest.length);
    char *replacement = (char *)conversion->replacement;
    size_t length = strlen(replacement);
    if (conversion->decodes) {
        *output = mempcpy(*output, replacement, length);
        *room -= length;
    } else {
        iconv(converter, &replacement, &length, output, room);
    }
}

// False if iconv lacks the encoding. Under `strict`, stops with `rest` at the first bad character.
static bool run_iconv(Text *out, Conversion *conversion) {
    size_t room = conversion->rest.length * 6 + 16;
    char *start = arena_alloc(out->arena, room);
    char *output = start;
    iconv_t converter = iconv_open(conversion->to, conversion->from);
    if ((intptr_t)converter == -1)
        return false;
    while (iconv(converter, (char **)&conversion->rest.bytes, &conversion->rest.length, &output, &room) ==
               (size_t)-1 &&
           errno != E2BIG && !conversion->strict)
        skip_bad(converter, conversion, &output, &room);
    iconv(converter, NULL, NULL, &output, &room);
    iconv_close(converter);
    text_add_str(out, (Str){start, (size_t)(output - start)});
    return true;
}

static bool convert(Context *context, Text *out, Str input, const char *encoding, const char *errors,
                    bool decodes) {
    const char *name = iconv_name(out, encoding);
    if (strcmp(name, "UTF-8-SIG") == 0) {
        name = "UTF-8";
        if (!decodes)
            text_add(out, UTF8_MARK);
        else if (str_starts_with(input, STR(UTF8_MARK)))
            input = str_slice(input, strlen(UTF8_MARK), input.length);
    }
    if (strcmp(name, "UTF-8") == 0 && (!decodes || utf8_is_valid(input))) {
        text_add_str(out, input);
        return true;
    }
    Conversion conversion = {decodes ? name : "UTF-8", decodes ? "UTF-8" : name, decodes, .rest = input};
    conversion.strict = strcmp(errors, "strict") == 0;
    conversion.replacement = strcmp(errors, "ignore") == 0 ? "" : decodes ? "\xef\xbf\xbd" : "?";
    if (!conversion.strict && strcmp(errors, "ignore") != 0 && strcmp(errors, "replace") != 0)
        return refuse(context, "errors=\"%s\" is not supported", errors);
    if (strstr(name, "escape"))
        return refuse(context, "the encoding \"%s\" is not supported", encoding);
    if (!run_iconv(out, &conversion))
        return fail(context, "LookupError", "unknown encoding: %s", encoding);
    size_t done = input.length - conversion.rest.length;
    if (conversion.rest.length && decodes)
        return fail(context, "UnicodeDecodeError", "'%s' codec can't decode byte 0x%02x in position %zu",
                    encoding, (unsigned char)conversion.rest.bytes[0], done);
    if (conversion.rest.length)
        return fail(context, "UnicodeEncodeError", "'%s' codec can't encode character in position %zu",
                    encoding, utf8_length(str_slice(input, 0, done)));
    return true;
}

bool encoding_decode(Context *context, Text *out, Str bytes, const char *encoding, const char *errors) {
    return convert(context, out, bytes, encoding, errors, true);
}

bool encoding_encode(Context *context, Text *out, Str text, const char *encoding, const char *errors) {
    return convert(context, out, text, encoding, errors, false);
}
