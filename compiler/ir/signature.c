// Type rules, read from the operand and result letters in ops.def and folds.def.
#include "compiler/ir/node.h"

#include <string.h>

static const OpInfo ops[] = {
#define OP(name, operands, result, flags) {#name, operands, result, flags},
#include "compiler/ir/ops.def"
#undef OP
};

static const OpInfo folds[] = {
#define FOLD(name, operands, result, flags) {#name, operands, result, flags},
#include "compiler/ir/folds.def"
#undef FOLD
};

const OpInfo *op_info(Op op) {
    return &ops[op];
}

const OpInfo *fold_info(FoldKind kind) {
    return &folds[kind];
}

// A type's place in BOOL -> INT -> DECIMAL -> FLOAT, from 1; 0 for any other.
static int numeric_rank(Type type) {
    return type == TYPE_BOOL      ? 1
           : type == TYPE_INT     ? 2
           : type == TYPE_DECIMAL ? 3
           : type == TYPE_FLOAT   ? 4
                                  : 0;
}

static bool widens(Type from, Type to) {
    return from == to || from == TYPE_NULL || (numeric_rank(from) && numeric_rank(from) < numeric_rank(to));
}

bool ir_common_type(Type a, Type b, Type *common) {
    if (!widens(a, b) && !widens(b, a))
        return false;
    *common = widens(a, b) ? b : a;
    return true;
}

const Expr *ir_cast(Ir *ir, const Expr *value, Type type) {
    if (value->type == type)
        return value;
    if (expr_is_missing(value))
        return ir_missing(ir, type);
    if (type == TYPE_INT)
        return IR(ir, TO_INT, value);
    if (type == TYPE_FLOAT)
        return IR(ir, TO_FLOAT, value);
    if (type == TYPE_TEXT)
        return IR(ir, TO_TEXT, value);
    if (type == TYPE_DECIMAL && widens(value->type, type))
        return IR(ir, TO_DECIMAL, value);
    refuse(ir->context, "converting %s to %s is not supported", type_name(value->type), type_name(type));
    return ir_missing(ir, type);
}

static bool share(Ir *ir, const char *what, Type *shared, Type type) {
    return ir_common_type(*shared, type, shared) ||
           refuse(ir->context, "mixing %s and %s values in %s is not supported", type_name(*shared),
                  type_name(type), what);
}

bool signature_unify(Ir *ir, Arena *scratch, const char *what, Exprs *values, Type *shared) {
    *shared = TYPE_NULL;
    for (size_t i = 0; i < values->count; i++) {
        if (!share(ir, what, shared, values->items[i]->type))
            return false;
    }
    Exprs converted = {0};
    for (size_t i = 0; i < values->count; i++)
        PUSH(scratch, converted, ir_cast(ir, values->items[i], *shared));
    *values = converted;
    return true;
}

// The types that one call gives to the letters that stand for no fixed type.
typedef struct Bindings {
    Type shared; // n and a
    Type list;   // l
} Bindings;

// TYPE_NULL for x.
static Type type_of_letter(char letter, Bindings bindings) {
    switch (letter) {
    case 'b':
        return TYPE_BOOL;
    case 'i':
        return TYPE_INT;
    case 'f':
        return TYPE_FLOAT;
    case 'd':
        return TYPE_DECIMAL;
    case 't':
        return TYPE_TEXT;
    case 's':
        return TYPE_TIMESTAMP;
    case 'T':
        return TYPE_TEXT_LIST;
    case 'n':
    case 'a':
        return bindings.shared;
    case 'l':
        return bindings.list;
    case 'e':
        return type_element(bindings.list);
    case 'L':
        return type_list_of(bindings.shared);
    default:
        return TYPE_NULL;
    }
}

static char operand_letter(const OpInfo *info, size_t index) {
    size_t letters = strcspn(info->operands, "*");
    return info->operands[index < letters ? index : letters - 1];
}

static bool check_count(Ir *ir, const OpInfo *info, size_t count) {
    size_t letters = strcspn(info->operands, "*");
    return (info->operands[letters] == '*' ? count + 1 >= letters : count == letters) ||
           fail_internal(ir->context, "%s was given %zu operands", info->name, count);
}

static bool refuse_operand(Ir *ir, const OpInfo *info, Type type) {
    return refuse(ir->context, "the operation %s is not supported on %s values", info->name, type_name(type));
}

static bool bind_letters(Ir *ir, const OpInfo *info, Exprs args, Bindings *bindings) {
    *bindings = (Bindings){TYPE_NULL, TYPE_TEXT_LIST};
    for (size_t i = 0; i < args.count; i++) {
        char letter = operand_letter(info, i);
        Type type = args.items[i]->type;
        if (letter == 'n' && !widens(type, TYPE_FLOAT))
            return refuse_operand(ir, info, type);
        if (letter == 'n' && type == TYPE_BOOL)
            type = TYPE_INT;
        if ((letter == 'n' || letter == 'a') && !share(ir, info->name, &bindings->shared, type))
            return false;
        if (letter == 'l' && type_is_list(type))
            bindings->list = type;
    }
    // Operands that are all missing decide nothing, but a number or a list must be of some type.
    if (bindings->shared == TYPE_NULL && strchr(info->operands, 'n'))
        bindings->shared = TYPE_FLOAT;
    if (bindings->shared == TYPE_NULL && info->result == 'L')
        bindings->shared = TYPE_TEXT;
    return info->result != 'L' || type_list_of(bindings->shared) != TYPE_NULL ||
           refuse_operand(ir, info, bindings->shared);
}

bool signature_apply(Ir *ir, Arena *scratch, const OpInfo *info, Exprs *args, Type *result) {
    Bindings bindings;
    if (!check_count(ir, info, args->count) || !bind_letters(ir, info, *args, &bindings))
        return false;
    *result = type_of_letter(info->result, bindings);
    Exprs converted = {0};
    for (size_t i = 0; i < args->count; i++) {
        char letter = operand_letter(info, i);
        const Expr *arg = args->items[i];
        Type wanted = letter == 'x' ? arg->type : type_of_letter(letter, bindings);
        if (!widens(arg->type, wanted))
            return refuse_operand(ir, info, arg->type);
        PUSH(scratch, converted, ir_cast(ir, arg, wanted));
    }
    *args = converted;
    return true;
}
