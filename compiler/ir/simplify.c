// Simplifies a call as it is built. Each rule looks at the call and its operands, and keeps the call's type.
#include "compiler/ir/node.h"

enum {
    // A longer operand is not spliced into its caller, which keeps a long chain of steps linear.
    LONGEST_SPLICE = 64
};

static bool splices_into(const Expr *operand, Op op) {
    return expr_is_call(operand, op) && operand->args.count <= LONGEST_SPLICE;
}

// The operands of an associative call, with those of the same calls among them.
static Exprs flatten(Arena *scratch, const Expr *call) {
    Exprs flat = {0};
    for (size_t i = 0; i < call->args.count; i++) {
        const Expr *arg = call->args.items[i];
        Exprs spliced = splices_into(arg, call->op) ? arg->args : EXPRS(arg);
        for (size_t j = 0; j < spliced.count; j++)
            PUSH(scratch, flat, spliced.items[j]);
    }
    return flat;
}

// `operands` without repeats, and without the one that changes nothing.
static Exprs distinct(Arena *scratch, Exprs operands, const Expr *neutral) {
    Exprs kept = {0};
    Map seen = {0};
    for (size_t i = 0; i < operands.count; i++) {
        const Expr *operand = operands.items[i];
        if (operand != neutral && !map_get(&seen, operand)) {
            map_put(scratch, &seen, operand, operand);
            PUSH(scratch, kept, operand);
        }
    }
    return kept;
}

// Gives an associative call its operands, unless there are too few to need it.
static const Expr *settle(Expr *call, Exprs operands, const Expr *neutral) {
    call->args = operands;
    return operands.count == 0 ? neutral : operands.count == 1 ? operands.items[0] : NULL;
}

static const Expr *simplify_junction(Ir *ir, Arena *scratch, Expr *call) {
    bool decisive = call->op == OP_OR;
    const Expr *neutral = ir_bool(ir, !decisive);
    Exprs operands = distinct(scratch, flatten(scratch, call), neutral);
    for (size_t i = 0; i < operands.count; i++) {
        if (expr_is_bool(operands.items[i], decisive))
            return operands.items[i];
    }
    return settle(call, operands, neutral);
}

// COALESCE, LEAST and GREATEST.
static const Expr *simplify_pick(Ir *ir, Arena *scratch, Expr *call) {
    const Expr *missing = ir_missing(ir, call->type);
    Exprs operands = distinct(scratch, flatten(scratch, call), missing);
    for (size_t i = 0; call->op == OP_COALESCE && i < operands.count; i++) {
        if (!operands.items[i]->nullable)
            operands.count = i + 1;
    }
    return settle(call, operands, missing);
}

static const Expr *simplify_concat(Ir *ir, Arena *scratch, Expr *call) {
    Exprs flat = flatten(scratch, call);
    Exprs operands = {0};
    for (size_t i = 0; i < flat.count;) {
        Text run = {scratch};
        for (; i < flat.count && flat.items[i]->kind == EXPR_CONSTANT; i++)
            text_add_str(&run, flat.items[i]->constant.text);
        if (run.length)
            PUSH(scratch, operands, ir_text(ir, text_str(&run)));
        if (i < flat.count)
            PUSH(scratch, operands, flat.items[i++]);
    }
    return settle(call, operands, ir_text(ir, STR("")));
}

static const Expr *simplify_case(Arena *scratch, Expr *call) {
    Exprs given = call->args;
    const Expr *otherwise = given.items[given.count - 1];
    Exprs kept = {0};
    for (size_t i = 0; i + 1 < given.count; i += 2) {
        if (expr_is_bool(given.items[i], true)) {
            otherwise = given.items[i + 1];
            break;
        }
        if (given.items[i]->kind != EXPR_CONSTANT) {
            PUSH(scratch, kept, given.items[i]);
            PUSH(scratch, kept, given.items[i + 1]);
        }
    }
    while (kept.count && kept.items[kept.count - 1] == otherwise && !kept.items[kept.count - 2]->may_fail)
        kept.count -= 2;
    if (!kept.count)
        return otherwise;
    // An arm that is taller may hold `otherwise` itself, which then has to stay one shared node.
    bool splices = splices_into(otherwise, OP_CASE);
    for (size_t i = 0; i < kept.count; i++)
        splices &= kept.items[i]->height <= otherwise->height;
    Exprs rest = splices ? otherwise->args : EXPRS(otherwise);
    for (size_t i = 0; i < rest.count; i++)
        PUSH(scratch, kept, rest.items[i]);
    call->args = kept;
    return NULL;
}

static const Expr *simplify_choose(Ir *ir, const Expr *call) {
    const Expr *number = call->args.items[0];
    if (call->args.count == 1 || call->type == TYPE_NULL || expr_is_missing(number))
        return ir_missing(ir, call->type);
    if (number->kind != EXPR_CONSTANT)
        return NULL;
    uint64_t index = (uint64_t)number->constant.integer;
    return index < call->args.count - 1 ? call->args.items[index + 1] : ir_missing(ir, call->type);
}

static const Expr *simplify_same(Ir *ir, const Expr *a, const Expr *b) {
    if (a == b)
        return ir_bool(ir, true);
    if (expr_is_missing(a) || expr_is_missing(b))
        return IR(ir, IS_MISSING, expr_is_missing(a) ? b : a);
    return a->nullable || b->nullable ? NULL : IR(ir, EQUAL, a, b);
}

static const Expr *simplify_in(Ir *ir, Arena *scratch, Expr *call) {
    const Expr *value = call->args.items[0];
    Exprs given = {call->args.items + 1, call->args.count - 1};
    Exprs choices = distinct(scratch, given, ir_missing(ir, value->type));
    if (choices.count == 0)
        return ir_only_if(ir, ir_is_known(ir, value), ir_bool(ir, false));
    if (choices.count == 1 || expr_is_missing(value))
        return IR(ir, EQUAL, value, choices.items[0]);
    call->args.count = 1;
    for (size_t i = 0; i < choices.count; i++)
        PUSH(scratch, call->args, choices.items[i]);
    return value->kind == EXPR_CONSTANT ? constant_call(ir, scratch, call) : NULL;
}

static bool is_int(const Expr *expr, int64_t value) {
    return expr->kind == EXPR_CONSTANT && expr->type == TYPE_INT && expr->constant.integer == value;
}

// The operand that a STRICT call gives back unchanged, if there is one.
static const Expr *unchanged_operand(const Expr *call) {
    static const Op inverses[][2] = {
        {OP_NOT, OP_NOT}, {OP_TO_MICROS, OP_FROM_MICROS}, {OP_FROM_MICROS, OP_TO_MICROS}};
    Op op = call->op;
    const Expr *first = call->args.items[0];
    const Expr *last = call->args.items[call->args.count - 1];
    for (size_t i = 0; i < COUNT_OF(inverses); i++) {
        if (op == inverses[i][0] && expr_is_call(first, inverses[i][1]))
            return first->args.items[0];
    }
    if ((op == OP_TO_INT || op == OP_TO_FLOAT || op == OP_TO_TEXT) && first->type == call->type)
        return first;
    if (((op == OP_ADD || op == OP_SUBTRACT) && is_int(last, 0)) ||
        ((op == OP_MULTIPLY || op == OP_FLOOR_DIVIDE) && is_int(last, 1)))
        return first;
    return (op == OP_ADD && is_int(first, 0)) || (op == OP_MULTIPLY && is_int(first, 1)) ? last : NULL;
}

// Each comparison, and the one that holds when it does not.
static const Op opposites[][2] = {
    {OP_EQUAL, OP_NOT_EQUAL},    {OP_NOT_EQUAL, OP_EQUAL},    {OP_LESS, OP_GREATER_EQUAL},
    {OP_GREATER_EQUAL, OP_LESS}, {OP_GREATER, OP_LESS_EQUAL}, {OP_LESS_EQUAL, OP_GREATER},
};

static const Op *opposite_of(const Expr *expr) {
    for (size_t i = 0; i < COUNT_OF(opposites); i++) {
        if (expr_is_call(expr, opposites[i][0]))
            return &opposites[i][1];
    }
    return NULL;
}

static bool is_row_number(const Expr *expr) {
    return expr->kind == EXPR_WINDOW && fold_numbers_rows(expr->fold->kind);
}

static bool is_small_int(const Expr *expr) {
    return expr->kind == EXPR_CONSTANT && expr->type == TYPE_INT && expr->constant.integer > INT32_MIN &&
           expr->constant.integer < INT32_MAX;
}

// Leaves a row number bare in a comparison, where it cannot overflow and an engine can stop counting early.
static const Expr *bare_row_number(Ir *ir, const Expr *call) {
    const Expr *first = call->args.items[0];
    if (call->op == OP_NOT && opposite_of(first) && is_row_number(first->args.items[0]))
        return ir_call(ir, *opposite_of(first), first->args);
    if (!opposite_of(call) || !is_small_int(call->args.items[1]) ||
        !(expr_is_call(first, OP_SUBTRACT) || expr_is_call(first, OP_ADD)) ||
        !is_row_number(first->args.items[0]) || !is_small_int(first->args.items[1]))
        return NULL;
    const Expr *bound = ir_call(ir, first->op == OP_ADD ? OP_SUBTRACT : OP_ADD,
                                EXPRS(call->args.items[1], first->args.items[1]));
    return ir_call(ir, call->op, EXPRS(first->args.items[0], bound));
}

static const Expr *simplify_strict(Ir *ir, Arena *scratch, Expr *call) {
    bool constant = true;
    for (size_t i = 0; i < call->args.count; i++) {
        if (expr_is_missing(call->args.items[i]))
            return ir_missing(ir, call->type);
        constant &= call->args.items[i]->kind == EXPR_CONSTANT;
    }
    if (call->op == OP_CONCAT)
        return simplify_concat(ir, scratch, call);
    if (!call->args.count)
        return NULL;
    const Expr *unchanged = unchanged_operand(call);
    if (unchanged)
        return unchanged;
    return constant ? constant_call(ir, scratch, call) : bare_row_number(ir, call);
}

const Expr *simplify_call(Ir *ir, Arena *scratch, Expr *call) {
    Op op = call->op;
    const Expr *const *args = call->args.items;
    if (op == OP_AND || op == OP_OR)
        return simplify_junction(ir, scratch, call);
    if (op == OP_COALESCE || op == OP_LEAST || op == OP_GREATEST)
        return simplify_pick(ir, scratch, call);
    if (op == OP_CASE)
        return simplify_case(scratch, call);
    if (op == OP_CHOOSE)
        return simplify_choose(ir, call);
    if (op == OP_SAME)
        return simplify_same(ir, args[0], args[1]);
    if (op == OP_IN)
        return simplify_in(ir, scratch, call);
    if (op == OP_IS_MISSING && (!args[0]->nullable || expr_is_missing(args[0])))
        return ir_bool(ir, args[0]->nullable);
    if (op == OP_MAKE_LIST && !call->args.count)
        return ir_constant(ir, (Datum){.type = call->type});
    return op_info(op)->flags & STRICT ? simplify_strict(ir, scratch, call) : NULL;
}

// AND and OR are true in the same rows whether an operand is false or missing.
static const Expr *drop_false_default(Rewrite *rewrite, const Expr *expr) {
    if (expr_is_call(expr, OP_AND) || expr_is_call(expr, OP_OR))
        return NULL;
    if (expr_is_missing(expr))
        return ir_bool(rewrite->ir, false);
    if (!expr_is_call(expr, OP_COALESCE) || !expr_is_bool(expr->args.items[expr->args.count - 1], false))
        return expr;
    return ir_rewrite(rewrite,
                      ir_call(rewrite->ir, OP_COALESCE, (Exprs){expr->args.items, expr->args.count - 1}));
}

const Expr *simplify_condition(Ir *ir, Arena *scratch, const Expr *condition) {
    Rewrite rewrite = {ir, scratch, drop_false_default};
    return ir_rewrite(&rewrite, ir_cast(ir, condition, TYPE_BOOL));
}

Order order_simplify(Arena *arena, Order order) {
    Order kept = {0};
    Map seen = {0};
    for (size_t i = 0; i < order.count; i++) {
        SortKey key = order.items[i];
        if (!key.value->varies || map_get(&seen, key.value))
            continue;
        map_put(arena, &seen, key.value, key.value);
        key.missing_first &= key.value->nullable;
        PUSH(arena, kept, key);
    }
    return kept;
}
