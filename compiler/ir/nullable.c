// Which calls and folds can be missing. Guards are dropped on this word, so doubt means that they can.
#include "compiler/ir/node.h"

#include <math.h>

// Whether a number is never an infinity, and too small to reach one when many are added up.
static bool is_modest(const Expr *number) {
    return number->type != TYPE_FLOAT ||
           (expr_is_call(number, OP_TO_FLOAT) &&
            (number->args.items[0]->type == TYPE_INT || number->args.items[0]->type == TYPE_BOOL));
}

static bool is_finite(const Expr *number) {
    return is_modest(number) || (number->kind == EXPR_CONSTANT && isfinite(number->constant.real));
}

// Whether a number is a constant that any other can be multiplied or divided by. The smallest integer
// cannot be divided by -1.
static bool is_safe_factor(const Expr *number) {
    if (number->kind != EXPR_CONSTANT)
        return false;
    if (number->type == TYPE_INT)
        return number->constant.integer != 0 && number->constant.integer != -1;
    return number->type == TYPE_FLOAT && isfinite(number->constant.real) && number->constant.real != 0;
}

// Whether the call may be missing though no operand is.
static bool is_partial(const Expr *call) {
    const Expr *const *args = call->args.items;
    if (call->op == OP_ADD || call->op == OP_SUBTRACT)
        return !is_finite(args[0]) && !is_finite(args[1]);
    if (call->op == OP_MULTIPLY)
        return !(is_finite(args[0]) && is_finite(args[1])) && !is_safe_factor(args[0]) &&
               !is_safe_factor(args[1]);
    if (call->op == OP_DIVIDE)
        return !is_safe_factor(args[1]);
    if (call->op == OP_FLOOR_DIVIDE || call->op == OP_MODULO)
        return !is_finite(args[0]) || !is_safe_factor(args[1]);
    if (call->op == OP_TO_INT)
        return args[0]->type != TYPE_BOOL;
    if (call->op == OP_TO_FLOAT)
        return args[0]->type == TYPE_TEXT;
    // FAIL has no value but the missing one, and asking about it must not fold it away.
    return call->op == OP_FAIL || (op_info(call->op)->flags & PARTIAL);
}

static bool nullable_case(Exprs args) {
    for (size_t i = 0; i + 1 < args.count; i += 2) {
        const Expr *condition = args.items[i];
        if (args.items[i + 1]->nullable)
            return true;
        // This condition holds or stops the query, so no later branch is reached.
        if (expr_is_call(condition, OP_IS_MISSING) && expr_is_call(condition->args.items[0], OP_FAIL))
            return false;
    }
    return args.items[args.count - 1]->nullable;
}

bool nullable_call(const Expr *call) {
    if (op_info(call->op)->flags & NEVER_MISSING)
        return false;
    if (call->op == OP_CASE)
        return nullable_case(call->args);
    size_t nullable = 0;
    for (size_t i = 0; i < call->args.count; i++)
        nullable += call->args.items[i]->nullable;
    if (call->op == OP_COALESCE || call->op == OP_LEAST || call->op == OP_GREATEST)
        return nullable == call->args.count;
    return nullable > 0 || is_partial(call);
}

bool nullable_fold(const Fold *fold, bool has_rows) {
    FoldKind kind = fold->kind;
    if (fold_info(kind)->flags & NEVER_MISSING)
        return false;
    if (!has_rows || fold->filter)
        return true;
    if (kind == FOLD_COLLECT)
        return false;
    for (size_t i = 0; i < fold->args.count; i++) {
        if (fold->args.items[i]->nullable)
            return true;
    }
    // Opposite infinities add up to NaN.
    if (kind == FOLD_SUM || kind == FOLD_MEAN || kind == FOLD_QUANTILE)
        return !is_modest(fold->args.items[0]);
    return kind != FOLD_MIN && kind != FOLD_MAX && kind != FOLD_FIRST && kind != FOLD_LAST &&
           kind != FOLD_LAST_KNOWN && kind != FOLD_JOIN_TEXT;
}
