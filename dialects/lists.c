// For an engine with no lists: the length of one that comes of text, and its parts, are found in the text.
#include "dialects/lacks.h"

#include <inttypes.h>

enum {
    MOST_CUTS = 16 // each is a step in the formula
};

static bool is_int(const Expr *expr, int64_t least, int64_t most) {
    return expr->kind == EXPR_CONSTANT && !expr->constant.missing && expr->constant.integer >= least &&
           expr->constant.integer <= most;
}

static const Expr *count_separators(Ir *ir, const Expr *text, const Expr *separator) {
    const Expr *without = IR(ir, REPLACE, text, separator, ir_text(ir, STR("")));
    return IR(ir, FLOOR_DIVIDE, IR(ir, SUBTRACT, IR(ir, LENGTH, text), IR(ir, LENGTH, without)),
              IR(ir, LENGTH, separator));
}

static const Expr *length_if_replaced(Ir *ir, const Expr *matches, Str template) {
    Exprs args = matches->args;
    return IR(ir, LENGTH,
              IR(ir, REGEX_REPLACE, args.items[0], args.items[1], ir_text(ir, template), ir_int(ir, 0)));
}

static const Expr *length_of(Ir *ir, const Expr *list) {
    if (expr_is_call(list, OP_SPLIT))
        return IR(ir, ADD, count_separators(ir, list->args.items[0], list->args.items[1]), ir_int(ir, 1));
    return IR(ir, SUBTRACT, length_if_replaced(ir, list, STR("x")), length_if_replaced(ir, list, STR("")));
}

static const Expr *part_after_cuts(Ir *ir, const Expr *text, const Expr *separator, int64_t cuts) {
    const Expr *zero = ir_int(ir, 0);
    for (;; cuts--) {
        const Expr *found = IR(ir, FIND, text, separator);
        const Expr *is_found = IR(ir, GREATER_EQUAL, found, zero);
        const Expr *place = IR(ir, GREATEST, found, zero);
        if (cuts == 0)
            return ir_if(ir, is_found, IR(ir, SUBSTRING, text, zero, place), text);
        const Expr *past = IR(ir, ADD, place, IR(ir, LENGTH, separator));
        text = ir_only_if(ir, is_found, IR(ir, SUBSTRING, text, past, IR(ir, LENGTH, text)));
    }
}

// Only a separator of one character is sure to be found at the same places from either end.
static const Expr *part_of(Ir *ir, const Expr *list, const Expr *position) {
    const Expr *text = list->args.items[0];
    const Expr *separator = list->args.items[1];
    if (is_int(position, 0, MOST_CUTS))
        return part_after_cuts(ir, text, separator, position->constant.integer);
    bool counts_back = expr_is_call(position, OP_ADD) &&
                       position->args.items[0] == IR(ir, LIST_LENGTH, list) &&
                       is_int(position->args.items[1], -MOST_CUTS, -1);
    if (!counts_back || separator->kind != EXPR_CONSTANT || utf8_length(separator->constant.text) != 1)
        return NULL;
    int64_t cuts = -position->args.items[1]->constant.integer - 1;
    return IR(ir, REVERSE, part_after_cuts(ir, IR(ir, REVERSE, text), separator, cuts));
}

static const Expr *match_of(Writer *writer, const Expr *list, const Expr *position) {
    Ir *ir = writer->ir;
    Exprs args = list->args;
    if (!is_int(args.items[2], 0, 0) || !is_int(position, 0, MOST_CUTS))
        return NULL;
    if (position->constant.integer == 0)
        return IR(ir, REGEX_EXTRACT, args.items[0], args.items[1], args.items[2]);
    if (args.items[1] != ir_text(ir, STR("\\S+")))
        return NULL;
    const char *word =
        arena_printf(writer->arena, "^\\s*(?:\\S+\\s+){%" PRId64 "}(\\S+)", position->constant.integer);
    return IR(ir, REGEX_EXTRACT, args.items[0], ir_text(ir, str_of(word)), ir_int(ir, 1));
}

const Expr *formula_without_list(Writer *writer, const Expr *formula) {
    if (!dialect_lacks(writer, LACKS_LISTS) || formula->kind != EXPR_CALL || !formula->args.count)
        return NULL;
    const Expr *list = formula->args.items[0];
    bool is_split = expr_is_call(list, OP_SPLIT);
    if (!is_split && !expr_is_call(list, OP_REGEX_FIND_ALL))
        return NULL;
    Ir *ir = writer->ir;
    if (formula->op == OP_LIST_LENGTH)
        return length_of(ir, list);
    if (formula->op == OP_IS_MISSING)
        return IR(ir, IS_MISSING, length_of(ir, list));
    if (formula->op != OP_LIST_GET)
        return NULL;
    return is_split ? part_of(ir, list, formula->args.items[1])
                    : match_of(writer, list, formula->args.items[1]);
}
