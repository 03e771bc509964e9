// Python's format specifications, applied to a column.
#include "compiler/python/format.h"
#include "compiler/pandas/text/accessor.h"

enum {
    DEFAULT_DECIMALS = 6
};

static const Expr *character(Vm *vm, int32_t rune) {
    Text text = {vm->heap};
    text_add_rune(&text, rune);
    return ir_text(vm->ir, text_str(&text));
}

// `digits` has no sign, and may go on after its whole part.
static const Expr *grouped(Vm *vm, const Expr *digits, char separator) {
    Ir *ir = vm->ir;
    const Expr *rest = IR(ir, STRIP_LEFT, digits, ir_text(ir, STR("0123456789")));
    const Expr *whole = IR(ir, SUBSTRING, digits, ir_int(ir, 0),
                           IR(ir, SUBTRACT, IR(ir, LENGTH, digits), IR(ir, LENGTH, rest)));
    const Expr *template = ir_text(ir, str_of(arena_printf(vm->heap, "\\0%c", separator)));
    const Expr *marked =
        IR(ir, REGEX_REPLACE, IR(ir, REVERSE, whole), ir_text(ir, STR("[0-9]{3}")), template, ir_int(ir, 0));
    return IR(ir, CONCAT, IR(ir, STRIP_LEFT, IR(ir, REVERSE, marked), character(vm, separator)), rest);
}

// With a minus sign if it is negative. NULL for a presentation that is not supported.
static const Expr *signed_digits(Vm *vm, const Frame *frame, Col col, FormatSpec spec) {
    Ir *ir = vm->ir;
    const Expr *decimals = ir_int(ir, spec.precision < 0 ? DEFAULT_DECIMALS : spec.precision);
    if (spec.alternate || spec.no_negative_zero || (spec.grouping && spec.fill == '0' && spec.align == '='))
        return NULL;
    if (spec.type == 'f')
        return IR(ir, FORMAT_FIXED, col.expr, decimals);
    if (spec.type == '%')
        return IR(ir, CONCAT, IR(ir, FORMAT_FIXED, IR(ir, MULTIPLY, col.expr, ir_float(ir, 100)), decimals),
                  ir_text(ir, STR("%")));
    if ((spec.type && spec.type != 'd') || spec.precision >= 0)
        return NULL;
    return col.dtype.kind == DT_BOOL ? IR(ir, TO_TEXT, IR(ir, TO_INT, col.expr))
                                     : col_text(vm, frame, col).expr;
}

static const Expr *aligned(Vm *vm, const Expr *text, FormatSpec spec, char usual) {
    if (spec.width <= 0)
        return text;
    return text_pad(vm->ir, text, spec.align ? spec.align : usual, ir_int(vm->ir, spec.width),
                    character(vm, spec.fill));
}

static const Expr *format_number(Vm *vm, const Expr *text, FormatSpec spec) {
    Ir *ir = vm->ir;
    bool shows_plus = spec.sign == '+' || spec.sign == ' ';
    if (!shows_plus && !spec.grouping && spec.align != '=')
        return aligned(vm, text, spec, '>');
    const Expr *minus = character(vm, '-');
    const Expr *sign = ir_if(ir, IR(ir, STARTS_WITH, text, minus), minus,
                             shows_plus ? character(vm, spec.sign) : ir_text(ir, STR("")));
    const Expr *digits = IR(ir, STRIP_LEFT, text, minus);
    digits = spec.grouping ? grouped(vm, digits, spec.grouping) : digits;
    if (spec.align != '=')
        return aligned(vm, IR(ir, CONCAT, sign, digits), spec, '>');
    const Expr *room = IR(ir, SUBTRACT, ir_int(ir, spec.width), IR(ir, LENGTH, sign));
    return IR(ir, CONCAT, sign, text_pad(ir, digits, '>', room, character(vm, spec.fill)));
}

Col text_format(Vm *vm, const Frame *frame, Col col, Str source) {
    if (!source.length)
        return col_text(vm, frame, col);
    col = col_settle(vm, col_plain(col));
    bool is_text = col.dtype.kind == DT_STR;
    const Expr *text = NULL;
    FormatSpec spec;
    if (is_text || dtype_is_numeric(col.dtype)) {
        // Python's own formatting of a sample finds the mistakes.
        Value *sample = is_text                      ? py_cstr(vm, "")
                        : col.dtype.kind == DT_FLOAT ? py_float(vm, 0)
                                                     : py_int(vm, 0);
        if (!py_add_format(vm, &(Text){vm->heap}, sample, source) ||
            !format_parse_spec(vm, source, !is_text, &spec))
            return col_failed(vm);
        text = is_text ? text_slice(vm->ir, col.expr, NULL,
                                    spec.precision < 0 ? NULL : ir_int(vm->ir, spec.precision))
                       : signed_digits(vm, frame, col, spec);
    }
    if (!text) {
        refuse(vm->context, "the format \"%.*s\" is not supported for a column of %s", STR_ARGS(source),
               dtype_name(vm, col.dtype));
        return col_failed(vm);
    }
    return col_computed(col, is_text ? aligned(vm, text, spec, '<') : format_number(vm, text, spec));
}
