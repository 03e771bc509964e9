// The CSV reader's quick paths, each against the plain one that it stands in for.
#include "compiler/base/number.h"
#include "runtime/files/decode.h"
#include "runtime/files/scanner.h"
#include "tests/unit/local_support.h"

#include <math.h>
#include <stdio.h>

static const CsvFormat usual = {',', '"', .decimal = '.', .double_quote = true, .skip_blank_lines = true};

static Str padded(Text *text) {
    size_t length = text->length;
    text_repeat(text, '\0', TEXT_PADDING);
    return (Str){text->bytes, length};
}

static void add_random_bytes(Fixture *fixture, Text *text, const char *alphabet, int64_t most) {
    for (int64_t count = random_below(fixture, most + 1); count > 0; count--)
        text_add_byte(text, alphabet[random_below(fixture, (int64_t)strlen(alphabet))]);
}

// Mostly sound records of three fields. A stray quote or carriage return is rare.
static Str random_records(Fixture *fixture) {
    static const char *const quoted[] = {"a", ",", "\n", "\r\n", "\"\"", "\xc3\xa9"};
    Text text = {fixture->arena};
    for (int64_t field = 3 * (1 + random_below(fixture, 12)); field > 0; field--) {
        if (random_below(fixture, 3) == 0) {
            text_add_byte(&text, '"');
            for (int64_t count = random_below(fixture, 20); count > 0; count--)
                text_add(&text, quoted[random_below(fixture, COUNT_OF(quoted))]);
            text_add_byte(&text, '"');
        }
        if (!text.length || text.bytes[text.length - 1] != '"' || random_below(fixture, 20) == 0)
            add_random_bytes(fixture, &text,
                             random_below(fixture, 50) ? "a.-1234567890123456789" : "a\"\r,\n", 9);
        text_add(&text, field % 3 != 1 ? "," : random_below(fixture, 2) ? "\n" : "\r\n");
    }
    return padded(&text);
}

static void every_scanner_agrees_with_the_portable_one(void **state) {
    Fixture *fixture = *state;
    for (int round = 0; round < 2000; round++) {
        Str text = random_records(fixture);
        uint32_t *expected = NEW_ARRAY(fixture->arena, uint32_t, text.length + SCAN_BLOCK);
        uint32_t *found = NEW_ARRAY(fixture->arena, uint32_t, text.length + SCAN_BLOCK);
        Census census = census_new(fixture->arena, 3);
        Scan portable = scan_portable(text, ',', '"', expected, &census);
        for (const Scanner *scanner = scanners_available(); *scanner; scanner++) {
            Census other = census_new(fixture->arena, 3);
            Scan scan = (*scanner)(text, ',', '"', found, &other);
            assert_memory_equal(other.seen, census.seen, 2 * sizeof *other.seen);
            assert_int_equal(scan.fields, portable.fields);
            assert_int_equal(scan.lines, portable.lines);
            assert_int_equal(scan.irregular, portable.irregular);
            assert_int_equal(scan.ascii, portable.ascii);
            assert_memory_equal(found, expected, scan.fields * sizeof *found);
        }
    }
}

static void scanned_fields_are_those_of_the_general_reader(void **state) {
    Fixture *fixture = *state;
    CsvFormat general = usual;
    general.escape = '\\'; // which the scanner does not know, and the text does not hold
    int scanned = 0;
    for (int round = 0; round < 2000; round++) {
        Str text = random_records(fixture);
        Tokens expected = {fixture->arena};
        Tokens found = {fixture->arena};
        tokens_split(&expected, &(Piece){&general, (char *)text.bytes, text.length, true}, 3, INT64_MAX);
        tokens_split(&found, &(Piece){&usual, (char *)text.bytes, text.length, true}, 3, INT64_MAX);
        scanned += found.raw;
        assert_false(expected.raw);
        assert_int_equal(found.fields, expected.fields);
        for (size_t i = 0; i < found.fields; i++)
            assert_true(str_equal(tokens_cell(&found, i), tokens_cell(&expected, i)));
    }
    assert_in_range(scanned, 1000, 1999);
}

static Str random_number(Fixture *fixture, int64_t most_digits, bool is_whole) {
    Text text = {fixture->arena};
    text_add(&text, random_below(fixture, 4) ? "" : "-");
    add_random_bytes(fixture, &text, "0123456789", most_digits - 1);
    text_add_byte(&text, (char)('0' + random_below(fixture, 10)));
    if (!is_whole && random_below(fixture, 8)) {
        text_add_byte(&text, '.');
        add_random_bytes(fixture, &text, "0123456789", most_digits);
    }
    if (!is_whole && most_digits > 12 && random_below(fixture, 4) == 0)
        text_printf(&text, "e%d", (int)random_below(fixture, 600) - 320);
    return text_str(&text);
}

// Reads a column of such numbers, with gaps, at the ends of lines.
static void check_numbers(Fixture *fixture, int64_t most_digits, bool is_whole) {
    Str numbers[500];
    Text text = {fixture->arena};
    for (size_t row = 0; row < COUNT_OF(numbers); row++) {
        numbers[row] = row % 7 == 3 ? STR("") : random_number(fixture, most_digits, is_whole);
        text_printf(&text, "x,%s%s", numbers[row].bytes, most_digits % 2 ? "\n" : "\r\n");
    }
    Str all = padded(&text);
    Tokens tokens = {fixture->arena};
    tokens_split(&tokens, &(Piece){&usual, (char *)all.bytes, all.length, true}, 2, INT64_MAX);
    Decoder decoder =
        decoder_new(fixture->arena, &usual, &(CsvColumn){.position = 1, .missing_words = {&STR(""), 1}});
    size_t comma = 0;
    unsigned kinds = decoder_survey(&decoder, &tokens, &comma) & ~(unsigned)CELL_HUGE;
    assert_int_equal(kinds | CELL_INT, CELL_MISSING | CELL_INT | (is_whole ? 0 : CELL_FLOAT));
    Column column = decoder_read(&decoder, &tokens, is_whole ? TYPE_INT : TYPE_FLOAT, fixture->arena);
    for (size_t row = 0; row < COUNT_OF(numbers); row++) {
        assert_int_equal(column_is_missing(&column, row), numbers[row].length == 0);
        if (is_whole)
            assert_int_equal(column.integers[row], strtoll(numbers[row].bytes, NULL, 10));
        else
            assert_true(column.reals[row] == strtod(numbers[row].bytes, NULL));
    }
}

static void numbers_are_read_as_the_c_library_reads_them(void **state) {
    for (int64_t digits = 1; digits <= 24; digits++) {
        check_numbers(*state, digits, false);
        check_numbers(*state, digits < 18 ? digits : 18, true);
    }
}

// One odd cell among plain ones, at any offset in a block and in a table of any width.
static void the_census_finds_the_kinds_that_the_cells_have(void **state) {
    Fixture *fixture = *state;
    static const char *const cells[] = {"",
                                        "-",
                                        ".",
                                        "-.",
                                        "1.2.3",
                                        "1..2",
                                        "1-2",
                                        "--1",
                                        "1e",
                                        "1e5",
                                        "1 2",
                                        "NA",
                                        "5.",
                                        ".5",
                                        "-7",
                                        "-0.25",
                                        "\"1\"",
                                        "9223372036854775808",
                                        "9223372036854775807",
                                        "0.12345678901234567890"};
    for (int round = 0; round < 3000; round++) {
        size_t width = 2 + (size_t)random_below(fixture, round % 10 ? 5 : 150);
        size_t count = width * (1 + (size_t)random_below(fixture, 12));
        size_t odd = (size_t)random_below(fixture, (int64_t)count);
        Text text = {fixture->arena};
        for (size_t i = 0; i < count; i++)
            text_printf(&text, "%s%s",
                        i == odd ? cells[round % COUNT_OF(cells)] : random_number(fixture, 9, true).bytes,
                        (i + 1) % width ? ","
                        : round % 3     ? "\n"
                                        : "\r\n");
        Str all = padded(&text);
        Census census = census_new(fixture->arena, width);
        Tokens tokens = {fixture->arena, .census = &census};
        tokens_split(&tokens, &(Piece){&usual, (char *)all.bytes, all.length, true}, width, INT64_MAX);
        for (size_t position = 0; position < width; position++) {
            Decoder decoder = decoder_new(fixture->arena, &usual,
                                          &(CsvColumn){.position = position, .missing_words = {&STR(""), 1}});
            size_t comma = 0;
            tokens.census = &census;
            unsigned found = decoder_survey(&decoder, &tokens, &comma);
            tokens.census = NULL;
            unsigned expected = decoder_survey(&decoder, &tokens, &comma);
            assert_int_equal(found | (found & CELL_FLOAT ? CELL_INT : 0),
                             expected | (expected & CELL_FLOAT ? CELL_INT : 0));
            assert_true(position == odd % width || !census_has(&census, position, SHAPE_ODD));
        }
    }
}

static void what_only_looks_like_a_number_is_text(void **state) {
    static const char *const words[] = {"-",  ".",     "-.",   "1.2.3", "1-2",  "--1",
                                        "1e", "1_000", "0x10", "1 2",   "12:30"};
    Fixture *fixture = *state;
    Decoder decoder = decoder_new(fixture->arena, &usual, &(CsvColumn){.missing_words = {&STR(""), 1}});
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        Text text = {fixture->arena};
        text_printf(&text, "1,x\n%s,x\n", words[i]);
        Str all = padded(&text);
        Tokens tokens = {fixture->arena};
        tokens_split(&tokens, &(Piece){&usual, (char *)all.bytes, all.length, true}, 2, INT64_MAX);
        size_t comma = 0;
        assert_int_equal(decoder_survey(&decoder, &tokens, &comma), CELL_TEXT);
    }
}

// The nearest of the shortest spellings that read back.
static void check_spelling(Fixture *fixture, double value) {
    char expected[40];
    for (int places = 0; places < 17; places++) {
        snprintf(expected, sizeof expected, "%.*e", places, value);
        if (strtod(expected, NULL) == value)
            break;
    }
    Text text = {fixture->arena};
    number_add_float(&text, value);
    assert_true(strtod(text_str(&text).bytes, NULL) == value);
    // Beside a power of two, a spelling that is not the nearest of its length may read back and be shorter.
    int exponent = 0;
    if (frexp(value, &exponent) != 0.5)
        assert_true(strtold(text.bytes, NULL) == strtold(expected, NULL));
}

static void floats_are_written_with_the_fewest_digits(void **state) {
    Fixture *fixture = *state;
    for (int round = 0; round < 10000; round++) {
        double fraction =
            (double)(random_below(fixture, 1 << 26) << 27 | random_below(fixture, 1 << 27)) / 0x1p53;
        check_spelling(fixture, ldexp(fraction, (int)random_below(fixture, 100) - 40));
        check_spelling(fixture, strtod(random_number(fixture, 1 + round % 9, false).bytes, NULL));
    }
    for (int power = -40; power < 60; power++)
        check_spelling(fixture, ldexp(1, power));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_scanner_agrees_with_the_portable_one),
        TEST(scanned_fields_are_those_of_the_general_reader),
        TEST(numbers_are_read_as_the_c_library_reads_them),
        TEST(the_census_finds_the_kinds_that_the_cells_have),
        TEST(what_only_looks_like_a_number_is_text),
        TEST(floats_are_written_with_the_fewest_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
