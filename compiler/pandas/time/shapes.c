// Finds the formats that text of some shape may be in, by the rules of dateutil, which pandas follows.
#include "compiler/pandas/time/shapes.h"

#include "compiler/base/timeformat.h"
#include "compiler/base/zone.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
// Stands in a template for a number of the date, whose meaning depends on the others.
#define HOLE "\1"

typedef enum Verdict {
    LIKELY,
    UNSURE,
    NO_DATE,
} Verdict;

typedef struct Scanner {
    const char *at;
    Text format;
    Text guess;
    Shape *shape;
    char parts[4]; // of the date: 'Y' for four digits, 'n' for one or two, 'b' for a month's name
    size_t part_count;
    int64_t finest; // the length of the clock's last field; 0 until there is a clock
    bool defeats_guess;
    bool defeats_day_first_guess;
    Verdict verdict;
} Scanner;

static void take(Scanner *scanner, size_t length, const char *directive) {
    Str written = directive ? str_of(directive) : (Str){scanner->at, length};
    text_add_str(&scanner->format, written);
    text_add_str(&scanner->guess, written);
    scanner->at += length;
}

// pandas reads such a word, but its guess has it as plain text.
static void take_unguessed(Scanner *scanner, size_t length, const char *directive) {
    text_add(&scanner->format, directive);
    text_add_str(&scanner->guess, (Str){scanner->at, length});
    scanner->at += length;
}

static void give_up(Scanner *scanner, size_t length, Verdict verdict) {
    scanner->verdict = verdict > scanner->verdict ? verdict : scanner->verdict;
    scanner->at += length;
}

static void take_part(Scanner *scanner, size_t length, char part, const char *directive) {
    if (scanner->part_count == 3) {
        give_up(scanner, length, UNSURE);
        return;
    }
    scanner->parts[scanner->part_count++] = part;
    take(scanner, length, directive);
}

static bool is_half_day(const char *text) {
    return (strncasecmp(text, "am", 2) == 0 || strncasecmp(text, "pm", 2) == 0) &&
           !isalpha((unsigned char)text[2]);
}

static void scan_clock(Scanner *scanner, size_t digits) {
    const char *after = scanner->at + strspn(scanner->at, DIGITS ":. ");
    bool is_compact = digits > 2;
    scanner->shape->has_half_day = is_half_day(after);
    text_add(&scanner->format, is_half_day(after) ? "%I" : "%H");
    text_add(&scanner->guess, is_half_day(after) && isupper((unsigned char)after[1]) ? "%I" : "%H");
    scanner->at += is_compact ? 2 : digits;
    for (scanner->finest = MICROS_PER_HOUR; scanner->finest > MICROS_PER_SECOND; scanner->finest /= 60) {
        size_t width = strspn(scanner->at + (*scanner->at == ':'), DIGITS);
        if (!width)
            return;
        take(scanner, *scanner->at == ':', NULL);
        take(scanner, width > 2 && is_compact ? 2 : width, scanner->finest == MICROS_PER_HOUR ? "%M" : "%S");
    }
    size_t fraction = *scanner->at == '.' ? strspn(scanner->at + 1, DIGITS) : 0;
    if (fraction) {
        take(scanner, fraction + 1, ".%f");
        scanner->finest = fraction > 3 ? 1 : 1000;
    }
}

static void scan_number(Scanner *scanner) {
    size_t digits = strspn(scanner->at, DIGITS);
    const char *next = scanner->at + digits;
    bool has_date = scanner->part_count == 3;
    bool is_hour = digits <= 2 && (has_date || *next == ':' || is_half_day(next + (*next == ' ')));
    if (!scanner->finest && (is_hour || (has_date && (digits == 4 || digits == 6)))) {
        scan_clock(scanner, digits);
    } else if (!scanner->part_count && (digits == 6 || digits == 8 || digits == 12 || digits == 14)) {
        scanner->defeats_day_first_guess = true;
        take_part(scanner, digits == 6 ? 2 : 4, digits == 6 ? 'n' : 'Y', HOLE);
        take_part(scanner, 2, 'n', HOLE);
        take_part(scanner, 2, 'n', HOLE);
    } else if (digits <= 2 || digits == 4) {
        take_part(scanner, digits, digits == 4 ? 'Y' : 'n', HOLE);
    } else {
        give_up(scanner, digits, digits == 3 || has_date ? UNSURE : NO_DATE);
    }
}

static bool scan_name(Scanner *scanner, Str word, const char *name, bool is_month) {
    bool is_whole = word.length == strlen(name);
    bool is_sept = word.length == 4 && strncasecmp(word.bytes, "sept", 4) == 0;
    if (!(is_whole || is_sept || word.length == 3) || strncasecmp(word.bytes, name, word.length) != 0)
        return false;
    scanner->defeats_guess |= is_sept || strncmp(word.bytes, name, word.length) != 0;
    if (is_month)
        take_part(scanner, word.length, 'b', is_whole ? "%B" : is_sept ? "%bt" : "%b");
    else
        take(scanner, word.length, is_whole ? "%A" : "%a");
    return true;
}

static void scan_word(Scanner *scanner) {
    Str word = {scanner->at, 0};
    bool is_upper = true;
    for (; isalpha((unsigned char)word.bytes[word.length]); word.length++)
        is_upper &= isupper((unsigned char)word.bytes[word.length]) != 0;
    for (int i = 0; i < 12; i++) {
        if (scan_name(scanner, word, timeformat_month_name(i + 1), true) ||
            (i < 7 && scan_name(scanner, word, timeformat_weekday_name(i), false)))
            return;
    }
    if (scanner->shape->has_half_day && is_half_day(word.bytes)) {
        (is_upper ? take : take_unguessed)(scanner, word.length, "%p");
    } else if (scanner->finest && !scanner->shape->has_zone && names_include("Z UTC GMT", word)) {
        scanner->shape->has_zone = true;
        (str_is(word, "GMT") ? take_unguessed : take)(scanner, word.length, word.length == 1 ? "%z" : "%Z");
    } else if (names_include("Q q", word) && strcmp(scanner->parts, "Y") == 0) {
        scanner->shape->is_quarter = true;
        take(scanner, 1, NULL);
    } else if (names_include("T t at on of and st nd rd th ST ND RD TH", word)) {
        take(scanner, word.length, NULL);
    } else {
        // It may name a zone, a quarter or a field of the clock.
        bool may_mean =
            (scanner->finest && is_upper && word.length <= 5) ||
            names_include(
                "Q q h m s a p H M S A P am pm AM PM ad AD hour hours minute minutes second seconds", word);
        give_up(scanner, word.length, may_mean ? UNSURE : NO_DATE);
    }
}

static void scan_mark(Scanner *scanner) {
    bool is_sign = *scanner->at == '+' || *scanner->at == '-';
    size_t offset =
        is_sign && scanner->finest && scanner->part_count > 1 ? strspn(scanner->at + 1, DIGITS ":") : 0;
    if (offset &&
        (scanner->shape->has_zone || !(offset == 2 || offset == 4 || offset == 5) || scanner->at[2] == ':')) {
        give_up(scanner, offset + 1, UNSURE);
    } else if (offset) {
        scanner->shape->has_zone = true;
        take(scanner, offset + 1, "%z");
        scanner->defeats_guess |= *scanner->at != '\0';
        scanner->defeats_day_first_guess |= offset == 2;
    } else if (strchr(" \t\r\n.,;-/'", *scanner->at)) {
        take(scanner, 1, NULL);
    } else {
        give_up(scanner, 1, strchr(":+()", *scanner->at) ? UNSURE : NO_DATE);
    }
}

// What the date's numbers may mean, likeliest first.
static const struct {
    const char *parts;
    const char *orders[2]; // without and with `dayfirst`
} meanings[] = {
    {"Ynn", {"Ymd", "Ydm Ymd"}},
    {"nnY", {"mdY dmY", "dmY mdY"}},
    {"nnn", {"mdy dmy ymd", "dmy mdy ydm"}},
    {"bnY", {"dY", "dY"}},
    {"nbY", {"dY", "dY"}},
    {"Ybn", {"Yd", "Yd"}},
    {"bnn", {"dy", "dy"}},
    {"nbn", {"dy yd", "dy yd"}},
    {"Yn", {"Ym", "Ym"}},
    {"nY", {"mY", "mY"}},
    {"bY", {"Y", "Y"}},
    {"Yb", {"Y", "Y"}},
    {"Y", {"Y", "Y"}},
    {"", {"-", "-"}},
};

static const char *fill_holes(Vm *vm, Text *template, const char *letters) {
    Text format = {vm->heap};
    for (const char *at = text_str(template).bytes; *at; at++) {
        if (*at == *HOLE)
            text_printf(&format, "%%%c", *letters++);
        else
            text_add_byte(&format, *at);
    }
    return text_str(&format).bytes;
}

static Frequency resolution_of(const Scanner *scanner) {
    if (scanner->finest)
        return frequency_of_span(scanner->finest);
    if (scanner->part_count == 3)
        return (Frequency){FREQ_DAY, 1, MICROS_PER_DAY};
    int months = scanner->part_count == 1 ? 12 : scanner->shape->is_quarter ? 3 : 1;
    return (Frequency){FREQ_MONTHS, 1, 0, months, months == 1 ? 1 : 12, true};
}

static void list_formats(Vm *vm, Scanner *scanner, const char *orders, bool day_first) {
    Shape *shape = scanner->shape;
    Str guess = text_str(&scanner->guess);
    shape->resolution = resolution_of(scanner);
    shape->is_clock = !scanner->part_count;
    shape->has_short_year = strchr(orders, 'y');
    shape->may_be_year = strstr(orders, " y");
    shape->is_iso = scanner->parts[0] == 'Y' && !strchr(scanner->parts, 'b') && !shape->is_quarter &&
                    !shape->has_half_day;
    bool is_guessed =
        !scanner->defeats_guess && !shape->has_short_year &&
        !(scanner->defeats_day_first_guess && day_first) &&
        (scanner->part_count == 3 || (shape->is_iso && names_include(HOLE " " HOLE "-" HOLE, guess)));
    for (; *orders; shape->count++) {
        shape->formats[shape->count] = fill_holes(vm, &scanner->format, orders);
        shape->guesses[shape->count] = is_guessed ? fill_holes(vm, &scanner->guess, orders) : NULL;
        orders += strcspn(orders, " ");
        orders += *orders == ' ';
    }
}

bool shape_of_text(Vm *vm, Str text, bool day_first, Shape *shape) {
    *shape = (Shape){0};
    text = str_copy(vm->heap, text);
    Scanner scanner = {text.bytes, {vm->heap}, {vm->heap}, shape};
    while (*scanner.at) {
        unsigned char next = (unsigned char)*scanner.at;
        (isdigit(next) ? scan_number : isalpha(next) ? scan_word : scan_mark)(&scanner);
    }
    bool is_small_number = text.length < 4 && strspn(text.bytes, DIGITS "-.") == text.length;
    bool is_wordless = !scanner.part_count && !scanner.finest && !strpbrk(text.bytes, DIGITS);
    if (scanner.verdict == NO_DATE || is_small_number || is_wordless ||
        scanner.at != text.bytes + text.length)
        return true;
    for (size_t i = 0; i < COUNT_OF(meanings) && scanner.verdict == LIKELY; i++) {
        if (strcmp(meanings[i].parts, scanner.parts) == 0 &&
            (scanner.part_count == 3 || !scanner.part_count == !!scanner.finest)) {
            list_formats(vm, &scanner, meanings[i].orders[day_first], day_first);
            return true;
        }
    }
    refuse(vm->context, "guessing the format of a date like \"%s\"", text.bytes);
    return context_hint(vm->context, "name it, as in pd.to_datetime(..., format=\"%%b-%%y\")");
}

// A year of two digits lies within 50 years of the present one, and a time with no date is today's.
const Expr *shape_complete(Vm *vm, const Shape *shape, const Expr *read) {
    Ir *ir = vm->ir;
    if (shape->is_quarter)
        return IR(ir, MAKE_DATE, IR(ir, YEAR, read), int_plus(ir, int_times(ir, IR(ir, MONTH, read), 3), -2),
                  ir_int(ir, 1));
    if (!shape->is_clock && !shape->has_short_year)
        return read;
    int64_t now = clock_now();
    now += zone_offset(py_local_zone(vm), now);
    if (shape->is_clock)
        return stamp_later(ir, read,
                           (floor_div(now, MICROS_PER_DAY) - calendar_days(1900, 1, 1)) * MICROS_PER_DAY);
    const Expr *year = IR(ir, YEAR, read);
    const Expr *later = IR(ir, MAKE_DATE, int_plus(ir, year, 100), IR(ir, MONTH, read), IR(ir, DAY, read));
    return ir_if(ir, IR(ir, LESS, year, ir_int(ir, calendar_civil(now).year - 50)),
                 stamp_plus(ir, later, stamp_clock(ir, read)), read);
}

const Expr *shapes_in_column(Vm *vm, const Frame *frame, const Expr *text, Values *shapes) {
    Ir *ir = vm->ir;
    Exprs operands = {0};
    PUSH(vm->heap, operands, text);
    PUSH(vm->heap, operands, ir_text(ir, STR("123456789")));
    for (int digit = 1; digit <= 9; digit++)
        PUSH(vm->heap, operands, ir_text(ir, STR("0")));
    const Expr *shape = ir_call(ir, OP_TRANSLATE, operands);
    *shapes = (Values){0};
    frame_distinct_labels(vm, time_rows(vm, frame, text), COLS(col_of(shape)), false, shapes);
    return shape;
}

bool time_read_text(Vm *vm, Str text, bool day_first, TimeText *read) {
    Shape shape;
    if (!shape_of_text(vm, text, day_first, &shape))
        return false;
    int64_t leading = 0;
    bool starts_with_year =
        text.length > 2 && number_parse_int(str_slice(text, 0, 2), &leading) && leading > 31;
    for (size_t i = 0; i < shape.count - (shape.may_be_year && !starts_with_year); i++) {
        ParsedTime parsed;
        if (timeformat_parse(str_of(shape.formats[i]), text, PANDAS_FRACTION_DIGITS, &parsed) != TIME_PARSED)
            continue;
        const char *fraction =
            shape.resolution.micros == 1 ? strrchr(str_copy(vm->heap, text).bytes, '.') + 1 : "";
        if (strspn(fraction, DIGITS) > 6 && strspn(fraction + 6, "0") < strspn(fraction + 6, DIGITS))
            return refuse(vm->context, "a time that is finer than a microsecond");
        // pandas looks for the hour among the text's numbers as a clock of 24 hours shows it.
        int hour = calendar_civil(parsed.wall).hour;
        *read = (TimeText){.zone = shape.has_zone ? py_fixed_zone(vm, parsed.offset) : NULL,
                           .format = shape.has_half_day && (hour < 1 || hour > 12) ? NULL : shape.guesses[i],
                           .resolution = shape.resolution};
        return time_resolve_micros(vm, col_of(shape_complete(vm, &shape, ir_timestamp(vm->ir, parsed.wall))),
                                   &read->wall);
    }
    return fail(vm->context, "ValueError", "Unknown datetime string format, unable to parse: %.*s",
                STR_ARGS(text));
}
