// Compares what downframe printed with what pandas printed.
#include "tests/runner/compare.h"

#include "tests/runner/files.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROWS_SHOWN = 3,
    ROW_WIDTH = 300
};

typedef struct Row {
    Str text; // `bytes` is NULL past the last row
    VECTOR(Str) cells;
} Row;

// The number 0.DIGITS * 10^exponent, with no zero at either end of its digits.
typedef struct Number {
    bool negative;
    bool integer; // written with neither point nor exponent
    Str digits;
    long exponent;
} Number;

static bool skip(Str *rest, const char *prefix) {
    if (!str_starts_with(*rest, str_of(prefix)))
        return false;
    *rest = str_slice(*rest, strlen(prefix), rest->length);
    return true;
}

static bool at_row_end(Str rest) {
    return rest.length == 0 || rest.bytes[0] == '\n' || rest.bytes[0] == '\r';
}

static Str take_cell(Arena *arena, Str *rest) {
    Text cell = {arena};
    bool quoted = skip(rest, "\"");
    while (rest->length > 0 && (quoted || (!at_row_end(*rest) && rest->bytes[0] != ','))) {
        if (quoted && skip(rest, "\"") && !str_starts_with(*rest, STR("\""))) {
            quoted = false;
            continue;
        }
        text_add_byte(&cell, rest->bytes[0]);
        *rest = str_slice(*rest, 1, rest->length);
    }
    // A quote that is never closed takes in the newline that every recording ends with.
    Str text = text_str(&cell);
    return quoted && str_ends_with(text, STR("\n")) ? str_slice(text, 0, text.length - 1) : text;
}

static Row take_row(Arena *arena, Str *rest) {
    Row row = {0};
    if (rest->length == 0)
        return row;
    Str start = *rest;
    for (bool more = !at_row_end(*rest); more; more = skip(rest, ","))
        PUSH(arena, row.cells, take_cell(arena, rest));
    row.text = str_slice(start, 0, start.length - rest->length);
    skip(rest, "\r");
    skip(rest, "\n");
    return row;
}

static Str take_digits(Str *rest) {
    Str digits = {rest->bytes, 0};
    while (digits.length < rest->length && isdigit((unsigned char)rest->bytes[digits.length]))
        digits.length++;
    *rest = str_slice(*rest, digits.length, rest->length);
    return digits;
}

// Accepts only what Python prints for a finite number, so that "007" stays text.
static bool parse_number(Arena *arena, Str text, Number *number) {
    number->negative = skip(&text, "-");
    Str whole = take_digits(&text);
    if (whole.length == 0 || (whole.length > 1 && whole.bytes[0] == '0'))
        return false;
    number->integer = text.length == 0;
    number->exponent = (long)whole.length;
    bool has_point = skip(&text, ".");
    Str fraction = take_digits(&text);
    if (has_point && fraction.length == 0)
        return false;
    if (skip(&text, "e")) {
        number->exponent += strtol(text.bytes, NULL, 10);
        if (!skip(&text, "-"))
            skip(&text, "+");
        if (take_digits(&text).length == 0)
            return false;
    }
    number->digits = str_of(arena_printf(arena, "%.*s%.*s", STR_ARGS(whole), STR_ARGS(fraction)));
    while (skip(&number->digits, "0"))
        number->exponent--;
    while (str_ends_with(number->digits, STR("0")))
        number->digits.length--;
    return text.length == 0;
}

static bool exactly_equal(Number a, Number b) {
    return str_equal(a.digits, b.digits) &&
           (a.digits.length == 0 || (a.negative == b.negative && a.exponent == b.exponent));
}

static Str without_midnight(Str cell) {
    Str midnight = STR(" 00:00:00");
    return str_ends_with(cell, midnight) ? str_slice(cell, 0, cell.length - midnight.length) : cell;
}

static bool same_cell(Arena *arena, Str expected, Str actual) {
    if (str_equal(without_midnight(expected), without_midnight(actual)))
        return true;
    Number expected_number;
    Number actual_number;
    if (!parse_number(arena, expected, &expected_number) || !parse_number(arena, actual, &actual_number))
        return false;
    if (expected_number.integer)
        return exactly_equal(expected_number, actual_number);
    double a = strtod(expected.bytes, NULL);
    double b = strtod(actual.bytes, NULL);
    return isfinite(a - b) && fabs(a - b) <= fmax(1e-9 * fmax(fabs(a), fabs(b)), 1e-12);
}

static bool same_row(Arena *arena, const Row *expected, const Row *actual) {
    if (!expected->text.bytes || !actual->text.bytes || expected->cells.count != actual->cells.count)
        return false;
    for (size_t i = 0; i < expected->cells.count; i++)
        if (!same_cell(arena, expected->cells.items[i], actual->cells.items[i]))
            return false;
    return true;
}

static void show_row(Text *shown, size_t number, const char *author, const Row *row) {
    Str text = row->text.bytes ? row->text : STR("(no more output)");
    text.length = utf8_offset(text, ROW_WIDTH);
    text_printf(shown, "row %zu, %-10s %.*s\n", number, author, STR_ARGS(text));
}

const char *compare_output(Arena *arena, Str expected, Str actual) {
    Text shown = {arena};
    size_t differences = 0;
    for (size_t number = 1; expected.length > 0 || actual.length > 0; number++) {
        Row expected_row = take_row(arena, &expected);
        Row actual_row = take_row(arena, &actual);
        if (!same_row(arena, &expected_row, &actual_row) && ++differences <= ROWS_SHOWN) {
            show_row(&shown, number, "pandas:", &expected_row);
            show_row(&shown, number, "downframe:", &actual_row);
        }
    }
    if (differences > ROWS_SHOWN)
        text_printf(&shown, "and %zu more rows\n", differences - ROWS_SHOWN);
    return differences > 0 ? text_str(&shown).bytes : NULL;
}

bool compare_exception(Str classes, Str errors) {
    while (errors.length > 0) {
        Str line = take_until(&errors, '\n');
        skip(&line, "error: ");
        Str dotted = take_until(&line, ':');
        if (memchr(dotted.bytes, ' ', dotted.length))
            continue;
        Str named = dotted;
        while (dotted.length > 0)
            named = take_until(&dotted, '.');
        for (Str rest = classes; rest.length > 0;)
            if (str_equal(take_word(&rest), named))
                return true;
    }
    return false;
}
