// Parses times with no regular expression that captures. Each field is read from a fixed place, which serves
// wherever numbers are padded with zeros. On any other text that might be a time, the engine gives up.
#include "compiler/base/calendar.h"
#include "compiler/base/timeformat.h"
#include "compiler/ir/regex/regex.h"
#include "dialects/ansi/portable.h"

#include <ctype.h>

typedef struct Layout {
    Ir *ir;
    const Expr *text;
    Text shape;              // a regular expression
    int64_t width;           // so far
    const Expr *fields[128]; // by directive
    Exprs in_range;
    Exprs signs; // what any text that parses has
} Layout;

static const struct {
    char letter;
    int digits;
    int64_t most; // 0 where MAKE_DATE will check
} numbers[] = {{'Y', 4}, {'y', 2}, {'m', 2}, {'d', 2}, {'H', 2, 23}, {'M', 2, 59}, {'S', 2, 61}};

static const Expr *take(Layout *layout, const char *characters, int count) {
    Ir *ir = layout->ir;
    text_printf(&layout->shape, "%s{%d}", characters, count);
    layout->width += count;
    return IR(ir, SUBSTRING, layout->text, ir_int(ir, layout->width - count), ir_int(ir, count));
}

static bool add_directive(Layout *layout, char letter, bool is_last) {
    Ir *ir = layout->ir;
    const Expr **field = &layout->fields[letter & 0x7f];
    if (letter == 'b') {
        const Expr *name = IR(ir, CONCAT, ir_text(ir, STR(" ")), IR(ir, LOWER, take(layout, "[A-Za-z]", 3)));
        const Expr *place =
            IR(ir, FIND, ir_text(ir, STR("    jan feb mar apr may jun jul aug sep oct nov dec")), name);
        layout->fields['m'] = IR(ir, FLOOR_DIVIDE, IR(ir, ADD, place, ir_int(ir, 1)), ir_int(ir, 4));
        return true;
    }
    if (letter == 'f' && is_last) {
        text_add(&layout->shape, "[0-9]{1,9}");
        const Expr *padded = IR(ir, CONCAT, layout->text, ir_text(ir, STR("00000")));
        *field = IR(ir, TO_INT, IR(ir, SUBSTRING, padded, ir_int(ir, layout->width), ir_int(ir, 6)));
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (numbers[i].letter != letter)
            continue;
        *field = IR(ir, TO_INT, take(layout, "[0-9]", numbers[i].digits));
        if (numbers[i].most)
            PUSH(layout->shape.arena, layout->in_range,
                 IR(ir, LESS_EQUAL, *field, ir_int(ir, numbers[i].most)));
        return true;
    }
    return false;
}

static void add_plain(Layout *layout, Str plain) {
    Ir *ir = layout->ir;
    regex_add_escaped(&layout->shape, plain);
    layout->width += (int64_t)utf8_length(plain);
    for (size_t i = 0; i < plain.length; i++) {
        if (!ispunct((unsigned char)plain.bytes[i]))
            continue;
        const Expr *place = IR(ir, FIND, layout->text, ir_text(ir, str_slice(plain, i, i + 1)));
        PUSH(layout->shape.arena, layout->signs, IR(ir, GREATER_EQUAL, place, ir_int(ir, 0)));
    }
}

static const Expr *field_or(const Layout *layout, char letter, int64_t otherwise) {
    return layout->fields[(size_t)letter] ? layout->fields[(size_t)letter] : ir_int(layout->ir, otherwise);
}

static const Expr *time_of(const Layout *layout) {
    static const struct {
        char letter;
        int64_t micros;
    } units[] = {{'H', MICROS_PER_HOUR}, {'M', MICROS_PER_MINUTE}, {'S', MICROS_PER_SECOND}, {'f', 1}};
    Ir *ir = layout->ir;
    const Expr *year = field_or(layout, 'Y', 1900);
    if (layout->fields['y'])
        year = IR(ir, ADD, IR(ir, MODULO, IR(ir, ADD, layout->fields['y'], ir_int(ir, 31)), ir_int(ir, 100)),
                  ir_int(ir, 1969));
    const Expr *time = IR(ir, MAKE_DATE, year, field_or(layout, 'm', 1), field_or(layout, 'd', 1));
    const Expr *clock = NULL;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        const Expr *count = layout->fields[(size_t)units[i].letter];
        const Expr *micros = count ? IR(ir, MULTIPLY, count, ir_int(ir, units[i].micros)) : NULL;
        clock = clock && micros ? IR(ir, ADD, clock, micros) : micros ? micros : clock;
    }
    return clock ? IR(ir, FROM_MICROS, IR(ir, ADD, IR(ir, TO_MICROS, time), clock)) : time;
}

static const Sql *build_parse_time(const Call *call) {
    Writer *writer = call->writer;
    Ir *ir = writer->ir;
    const Datum *format = call_constant(call, 1);
    Layout layout = {ir, call->exprs.items[0], {writer->arena}};
    text_add(&layout.shape, RE2_PREFIX "^");
    TimeToken token;
    bool is_known = format != NULL;
    for (size_t at = 0; is_known && timeformat_next(format->text, &at, &token);) {
        if (token.directive)
            is_known = !token.flag && add_directive(&layout, token.directive, at == format->text.length);
        else
            add_plain(&layout, token.text);
    }
    if (!is_known || !(layout.fields['Y'] || layout.fields['y'] || layout.fields['d'] || layout.fields['M']))
        return sql_decline(writer, "the time format has no exact form in %s", writer->dialect->title);
    text_add(&layout.shape, "$");
    const Expr *is_laid_out = IR(ir, REGEX_SEARCH, layout.text, ir_text(ir, text_str(&layout.shape)));
    PUSH(writer->arena, layout.signs, IR(ir, REGEX_SEARCH, layout.text, ir_text(ir, STR("[0-9]"))));
    PUSH(writer->arena, layout.in_range, is_laid_out);
    // With every number padded, the text is as long as any that parses, but for blanks and a fraction.
    PUSH(writer->arena, layout.signs,
         IR(ir, OR, IR(ir, LESS_EQUAL, IR(ir, LENGTH, layout.text), ir_int(ir, layout.width)),
            IR(ir, REGEX_SEARCH, layout.text,
               ir_text(ir, layout.fields['f'] ? STR("") : STR(RE2_PREFIX "[[:space:]]{2}")))));
    const Expr *is_decided = IR(ir, OR, is_laid_out, IR(ir, NOT, ir_all(ir, layout.signs)));
    return portable_only_if(
        call, call_translate(call, is_decided),
        call_translate(call, ir_only_if(ir, ir_all(ir, layout.in_range), time_of(&layout))),
        "a time is not padded with zeros");
}

const Rule portable_time[] = {
    {OP_PARSE_TIME, .build = build_parse_time},
    {0},
};
