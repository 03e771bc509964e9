// Times as text. No engine's own formats are used: each directive is a formula over a few operations.
#include "compiler/base/timeformat.h"
#include "compiler/base/zone.h"
#include "compiler/pandas/time/period.h"

#include <ctype.h>
#include <string.h>

// The directives that a timestamp's own text has, where it has them.
static const char plain_layout[] = "YYYY-mm-dd HH:MM:SS";

typedef struct Formatter {
    Vm *vm;
    Col col;
    const Expr *wall;
    Exprs parts;
    // The run of the timestamp's own text that is yet to be added to `parts`.
    size_t run_start;
    size_t run_end;
} Formatter;

static const Expr *slice(Ir *ir, const Expr *text, size_t start, size_t length) {
    return IR(ir, SUBSTRING, text, ir_int(ir, (int64_t)start), ir_int(ir, (int64_t)length));
}

static const Expr *zero_padded(Ir *ir, const Expr *number, size_t width) {
    int64_t above = 1;
    for (size_t i = 0; i < width; i++)
        above *= 10;
    return slice(ir, IR(ir, TO_TEXT, int_plus(ir, number, above)), 1, width);
}

static const Expr *words(Ir *ir, const char *text) {
    return ir_text(ir, str_of(text));
}

static void end_run(Formatter *formatter) {
    Ir *ir = formatter->vm->ir;
    if (formatter->run_end)
        PUSH(formatter->vm->heap, formatter->parts,
             slice(ir, IR(ir, TO_TEXT, formatter->wall), formatter->run_start,
                   formatter->run_end - formatter->run_start));
    formatter->run_end = 0;
}

static bool extend_run(Formatter *formatter, TimeToken token) {
    const char *field =
        isalpha((unsigned char)token.directive) && !token.flag ? strchr(plain_layout, token.directive) : NULL;
    if (field) {
        size_t start = (size_t)(field - plain_layout);
        if (!formatter->run_end || formatter->run_end != start) {
            end_run(formatter);
            formatter->run_start = start;
        }
        formatter->run_end = start + (token.directive == 'Y' ? 4 : 2);
        return true;
    }
    bool continues = !token.directive && formatter->run_end && plain_layout[formatter->run_end] &&
                     token.text.length == 1 && !isalpha(plain_layout[formatter->run_end]) &&
                     token.text.bytes[0] == plain_layout[formatter->run_end];
    formatter->run_end += continues;
    return continues;
}

// NULL unless the directive is a number.
static const Expr *number_of(Ir *ir, char directive, const Expr *wall) {
    const Expr *sunday_first = int_modulo(ir, int_plus(ir, IR(ir, WEEKDAY, wall), 1), 7);
    const Expr *year = IR(ir, YEAR, strchr("Gg", directive) ? stamp_iso_thursday(ir, wall) : wall);
    switch (directive) {
    case 'Y':
    case 'G':
        return year;
    case 'y':
    case 'g':
        return int_modulo(ir, year, 100);
    case 'C':
        return int_over(ir, year, 100);
    case 'm':
        return IR(ir, MONTH, wall);
    case 'd':
    case 'e':
        return IR(ir, DAY, wall);
    case 'H':
    case 'k':
        return IR(ir, HOUR, wall);
    case 'I':
    case 'l':
        return int_plus(ir, int_modulo(ir, int_plus(ir, IR(ir, HOUR, wall), 11), 12), 1);
    case 'M':
        return IR(ir, MINUTE, wall);
    case 'S':
        return micros_field(ir, stamp_micros(ir, wall), MICROS_PER_SECOND, MICROS_PER_MINUTE);
    case 'f':
        return int_modulo(ir, stamp_micros(ir, wall), MICROS_PER_SECOND);
    case 'j':
        return IR(ir, DAY_OF_YEAR, wall);
    case 'w':
        return sunday_first;
    case 'u':
        return int_plus(ir, IR(ir, WEEKDAY, wall), 1);
    case 'U':
    case 'W':
        return int_over(ir,
                        IR(ir, SUBTRACT, int_plus(ir, IR(ir, DAY_OF_YEAR, wall), 6),
                           directive == 'U' ? sunday_first : IR(ir, WEEKDAY, wall)),
                        7);
    case 'V':
        return stamp_iso_week(ir, wall);
    default:
        return NULL;
    }
}

static const Expr *numeral(Ir *ir, TimeToken token, const Expr *number) {
    char letter = token.directive;
    size_t width = letter == 'f'          ? 6
                   : strchr("YG", letter) ? 4
                   : letter == 'j'        ? 3
                   : strchr("wu", letter) ? 1
                                          : 2;
    const Expr *digits = IR(ir, TO_TEXT, number);
    if (token.flag == '-' || width == 1)
        return digits;
    if (token.flag != '_' && (token.flag == '0' || !strchr("ekl", letter)))
        return zero_padded(ir, number, width);
    return IR(
        ir, CONCAT,
        IR(ir, REPEAT, words(ir, " "), IR(ir, SUBTRACT, ir_int(ir, (int64_t)width), IR(ir, LENGTH, digits))),
        digits);
}

// A name is chosen among what the directive gives for a sample of each month, weekday or half of the day.
static const Expr *name_of(Vm *vm, TimeToken token, const Expr *wall) {
    Ir *ir = vm->ir;
    bool is_month = strchr("bB", token.directive);
    bool is_weekday = strchr("aA", token.directive);
    int64_t step = is_month ? 31 * MICROS_PER_DAY : is_weekday ? MICROS_PER_DAY : MICROS_PER_DAY / 2;
    int64_t monday_in_january = calendar_days(2024, 1, 1) * MICROS_PER_DAY;
    Exprs operands = {0};
    PUSH(vm->heap, operands,
         is_month     ? int_plus(ir, IR(ir, MONTH, wall), -1)
         : is_weekday ? IR(ir, WEEKDAY, wall)
                      : int_over(ir, IR(ir, HOUR, wall), 12));
    for (int i = 0; i < (is_month ? 12 : is_weekday ? 7 : 2); i++) {
        Text name = {vm->heap};
        timeformat_add(&name, token.text, monday_in_january + i * step, NULL);
        PUSH(vm->heap, operands, ir_text(ir, text_str(&name)));
    }
    return ir_call(ir, OP_CHOOSE, operands);
}

static const Expr *zone_text(const Formatter *formatter, TimeToken token) {
    Ir *ir = formatter->vm->ir;
    const char *zone = formatter->col.dtype.zone;
    if (!zone || zone_is_fixed(zone, NULL)) {
        Text text = {formatter->vm->heap};
        timeformat_add(&text, token.text, 0, zone);
        return ir_text(ir, text_str(&text));
    }
    if (token.directive == 'Z')
        return NULL;
    const Expr *offset = stamp_minus(ir, formatter->wall, formatter->col.expr);
    const Expr *size = IR(ir, ABS, offset);
    const Expr *separator = words(ir, token.flag == ':' ? ":" : "");
    const Expr *seconds = micros_field(ir, size, MICROS_PER_SECOND, MICROS_PER_MINUTE);
    return IR(ir, CONCAT, ir_if(ir, IR(ir, LESS, offset, ir_int(ir, 0)), words(ir, "-"), words(ir, "+")),
              zero_padded(ir, int_over(ir, size, MICROS_PER_HOUR), 2), separator,
              zero_padded(ir, micros_field(ir, size, MICROS_PER_MINUTE, MICROS_PER_HOUR), 2),
              ir_if(ir, int_is(ir, seconds, 0), words(ir, ""),
                    IR(ir, CONCAT, separator, zero_padded(ir, seconds, 2))));
}

// A period has the quarter and the financial year in place of some directives.
static const Expr *fiscal_text(const Formatter *formatter, char directive) {
    Ir *ir = formatter->vm->ir;
    const Expr *time = period_fiscal_time(formatter->vm, formatter->col);
    if (directive == 'q')
        return IR(ir, TO_TEXT, stamp_quarter(ir, time));
    if (directive == 'F')
        return IR(ir, TO_TEXT, IR(ir, YEAR, time));
    return directive == 'f' ? zero_padded(ir, int_modulo(ir, IR(ir, YEAR, time), 100), 2) : NULL;
}

static bool is_fiscal(const Formatter *formatter, TimeToken token) {
    return formatter->col.dtype.kind == DT_PERIOD && token.directive && strchr("qFflun", token.directive);
}

// NULL if the directive is not supported.
static const Expr *token_text(const Formatter *formatter, TimeToken token) {
    Ir *ir = formatter->vm->ir;
    if (!token.directive)
        return ir_text(ir, token.text);
    if (is_fiscal(formatter, token))
        return fiscal_text(formatter, token.directive);
    if (strchr("aAbBpP", token.directive))
        return name_of(formatter->vm, token, formatter->wall);
    if (strchr("zZ", token.directive))
        return zone_text(formatter, token);
    const Expr *number = number_of(ir, token.directive, formatter->wall);
    return number ? numeral(ir, token, number) : NULL;
}

static void add_format(Formatter *formatter, Str format) {
    TimeToken token;
    for (size_t at = 0; timeformat_next(format, &at, &token);) {
        if (timeformat_expansion(token.directive) && !is_fiscal(formatter, token)) {
            add_format(formatter, str_of(timeformat_expansion(token.directive)));
        } else if (!extend_run(formatter, token)) {
            end_run(formatter);
            const Expr *text = token_text(formatter, token);
            if (text)
                PUSH(formatter->vm->heap, formatter->parts, text);
            else
                refuse(formatter->vm->context, "\"%.*s\" in a format for a column of %s",
                       STR_ARGS(token.text), dtype_name(formatter->vm, formatter->col.dtype));
        }
    }
}

Col time_format(Vm *vm, Col col, Str format) {
    Ir *ir = vm->ir;
    if (col.expr->type != TYPE_TIMESTAMP) {
        fail(vm->context, "TypeError", "unsupported format string passed to Timedelta.__format__");
        return col_failed(vm);
    }
    Formatter formatter = {vm, col, time_wall(vm, col)};
    if (col.dtype.kind == DT_PERIOD &&
        !(str_is(str_of(col.dtype.unit), "M") && !timeformat_has(format, "aAcdDeGgjUVwWx")))
        formatter.wall = period_field_time(vm, col);
    PUSH(vm->heap, formatter.parts, words(ir, ""));
    add_format(&formatter, format);
    end_run(&formatter);
    const Expr *text = ir_call(ir, OP_CONCAT, formatter.parts);
    return col_computed(
        col, text->varies || !col.expr->nullable ? text : ir_only_if(ir, ir_is_known(ir, col.expr), text));
}

const Expr *time_clock_text(Ir *ir, const Expr *wall) {
    return slice(ir, IR(ir, TO_TEXT, wall), strlen("2024-01-01 "), strlen("00:00:00.000000"));
}

// A column shows as much of every time as its finest one needs.
static const Expr *has_rest(Vm *vm, const Frame *frame, const Expr *micros, int64_t length) {
    const Frame *rows = time_rows(vm, frame, micros);
    return frame_any(vm, rows, IR(vm->ir, NOT, int_is(vm->ir, int_modulo(vm->ir, micros, length), 0)));
}

static Col timedelta_text(Vm *vm, const Frame *frame, Col col) {
    Ir *ir = vm->ir;
    const Expr *days =
        IR(ir, CONCAT, IR(ir, TO_TEXT, int_over(ir, col.expr, MICROS_PER_DAY)), words(ir, " days"));
    bool has_clock = true;
    if (frame && ask_bool(vm, has_rest(vm, frame, col.expr, MICROS_PER_DAY), &has_clock) && !has_clock)
        return col_computed(col, days);
    const Expr *sign = ir_if(ir, IR(ir, LESS, col.expr, ir_int(ir, 0)), words(ir, " +"), words(ir, " "));
    return col_computed(
        col, IR(ir, CONCAT, days, sign,
                time_clock_text(ir, stamp_of_micros(ir, int_modulo(ir, col.expr, MICROS_PER_DAY)))));
}

Col time_text(Vm *vm, const Frame *frame, Col col) {
    Ir *ir = vm->ir;
    if (col.dtype.kind == DT_PERIOD)
        return period_text(vm, col);
    if (col.dtype.kind == DT_TIMEDELTA)
        return timedelta_text(vm, frame, col);
    if (col.dtype.kind == DT_DATE)
        return time_format(vm, col, STR("%F"));
    if (col.dtype.zone || !frame)
        return col_computed(col, IR(ir, CONCAT, IR(ir, TO_TEXT, time_wall(vm, col)),
                                    col.dtype.zone ? time_format(vm, col, STR("%:z")).expr : words(ir, "")));
    static const int64_t lengths[] = {MICROS_PER_DAY, MICROS_PER_SECOND, 1000};
    const Expr *detail = ir_int(ir, 0);
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        detail = IR(ir, ADD, detail,
                    ir_cast(ir, has_rest(vm, frame, stamp_micros(ir, col.expr), lengths[i]), TYPE_INT));
    int64_t level = 0;
    ask_int(vm, detail, &level);
    Col text = time_format(vm, col, level == 0 ? STR("%F") : level == 1 ? STR("%F %T") : STR("%F %T.%f"));
    return level == 2 ? col_with(text, slice(ir, text.expr, 0, strlen("2024-01-01 00:00:00.000"))) : text;
}
