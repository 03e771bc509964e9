// Kernels for ops/logic.def.
#include "runtime/local/kernel.h"
#include "runtime/local/keys.h"

// Whether an operand alone settles an AND, by being false, or an OR, by being true.
static bool settles(const KernelCall *call, size_t operand, size_t row) {
    const Operand *condition = call->operands[operand];
    return operand_is_true(condition, row) == (call->expr->op == OP_OR) &&
           !operand_is_missing(condition, row);
}

static bool connective_reaches(const KernelCall *call, size_t operand, size_t row) {
    for (size_t i = 0; i < operand; i++) {
        if (settles(call, i, row))
            return false;
    }
    return true;
}

static Column connective(KernelCall *call) {
    bool is_or = call->expr->op == OP_OR;
    size_t length = call->length;
    Column out = cells_new(call->arena, TYPE_BOOL, length);
    uint8_t *settled = NEW_ARRAY(call->arena, uint8_t, length);
    for (size_t i = 0; i < call->count; i++) {
        const Operand operand = *call->operands[i];
        for (size_t row = 0; row < length; row++)
            settled[row] |= operand_is_true(&operand, row) == is_or && !operand_is_missing(&operand, row);
    }
    for (size_t row = 0; row < length; row++)
        out.booleans[row] = settled[row] == is_or;
    for (size_t i = 0; i < call->count; i++) {
        for (size_t row = 0; call->operands[i]->column.validity && row < length; row++) {
            if (!settled[row] && operand_is_missing(call->operands[i], row)) {
                out.booleans[row] = 0;
                cells_set_missing(call->arena, &out, row);
            }
        }
    }
    return out;
}

static void negation(KernelCall *call) {
    FILL_UNARY(call, booleans, booleans, !a);
}

static Column is_missing(KernelCall *call) {
    Column out = cells_new(call->arena, TYPE_BOOL, call->length);
    for (size_t row = 0; row < call->length; row++)
        out.booleans[row] = operand_is_missing(call->operands[0], row);
    return out;
}

static int compare_operands(const Operand *a, const Operand *b, size_t row) {
    return cells_compare(&a->column, row & a->mask, &b->column, row & b->mask);
}

// Defines the kernel `name`, which applies C's operator `relation`.
#define COMPARISON(name, relation)                                                                           \
    static void name(KernelCall *call) {                                                                     \
        Layout layout = layout_of(call->operands[0]->column.type);                                           \
        Column *out = &call->result.column;                                                                  \
        if (layout == LAYOUT_INTEGER) {                                                                      \
            FILL_BINARY(call, integers, booleans, a relation b);                                             \
        } else if (layout == LAYOUT_REAL) {                                                                  \
            FILL_BINARY(call, reals, booleans, a relation b);                                                \
        } else {                                                                                             \
            for (size_t row = 0; row < call->length; row++) {                                                \
                if (!column_is_missing(out, row))                                                            \
                    out->booleans[row] =                                                                     \
                        compare_operands(call->operands[0], call->operands[1], row) relation 0;              \
            }                                                                                                \
        }                                                                                                    \
    }

COMPARISON(equal, ==)
COMPARISON(not_equal, !=)
COMPARISON(less, <)
COMPARISON(less_equal, <=)
COMPARISON(greater, >)
COMPARISON(greater_equal, >=)

static Column same(KernelCall *call) {
    const Operand *a = call->operands[0];
    const Operand *b = call->operands[1];
    Column out = cells_new(call->arena, TYPE_BOOL, call->length);
    for (size_t row = 0; row < call->length; row++) {
        bool missing = operand_is_missing(a, row);
        out.booleans[row] =
            missing == operand_is_missing(b, row) && (missing || compare_operands(a, b, row) == 0);
    }
    return out;
}

static void prepare_members(KernelCall *call) {
    Column members = {call->operands[0]->column.type};
    for (size_t i = 1; i < call->count; i++)
        column_append(call->arena, &members, kernel_constant(call, i));
    KeyTable *set = NEW(call->workspace->arena, KeyTable);
    set->arena = call->workspace->arena;
    Keys keys = keys_pack(call->arena, &(Table){&members, 1, members.length});
    keys_add(set, call->arena, &keys, NULL, members.length);
    call->state = set;
}

static void is_member(KernelCall *call) {
    Column sought = call->operands[0]->column;
    Keys keys = keys_pack(call->arena, &(Table){&sought, 1, call->length});
    const size_t *found = keys_find(call->state, call->arena, &keys, NULL, call->length);
    for (size_t row = 0; row < call->length; row++)
        call->result.column.booleans[row] = found[row] != NO_ROW;
}

// The result whose every row is that of the operand which `choose` numbers.
static inline Column choose_each(KernelCall *call, size_t (*choose)(const KernelCall *call, size_t row)) {
    size_t *choices = NEW_ARRAY(call->arena, size_t, call->length);
    for (size_t row = 0; row < call->length; row++)
        choices[row] = choose(call, row);
    return cells_choose(call->arena, call->expr->type, call->operands, choices, call->length);
}

static size_t case_choice(const KernelCall *call, size_t row) {
    for (size_t i = 0; i + 1 < call->count; i += 2) {
        if (operand_is_true(call->operands[i], row))
            return i + 1;
    }
    return call->count - 1;
}

static bool case_reaches(const KernelCall *call, size_t operand, size_t row) {
    size_t choice = case_choice(call, row);
    return operand == choice || (operand < choice && operand % 2 == 0);
}

static Column first_true(KernelCall *call) {
    return choose_each(call, case_choice);
}

static size_t coalesce_choice(const KernelCall *call, size_t row) {
    size_t choice = 0;
    while (choice + 1 < call->count && operand_is_missing(call->operands[choice], row))
        choice++;
    return choice;
}

static bool coalesce_reaches(const KernelCall *call, size_t operand, size_t row) {
    return operand <= coalesce_choice(call, row);
}

static Column coalesce(KernelCall *call) {
    return choose_each(call, coalesce_choice);
}

static size_t numbered_choice(const KernelCall *call, size_t row) {
    const Operand *numbers = call->operands[0];
    uint64_t number = numbers->column.integers[row & numbers->mask];
    return number < call->count - 1 && !operand_is_missing(numbers, row) ? number + 1 : NO_ROW;
}

static bool numbered_reaches(const KernelCall *call, size_t operand, size_t row) {
    return operand == 0 || operand == numbered_choice(call, row);
}

static Column numbered(KernelCall *call) {
    return choose_each(call, numbered_choice);
}

static size_t extreme_choice(const KernelCall *call, size_t row) {
    size_t best = NO_ROW;
    for (size_t i = 0; i < call->count; i++) {
        if (operand_is_missing(call->operands[i], row))
            continue;
        int order = best == NO_ROW ? 0 : compare_operands(call->operands[i], call->operands[best], row);
        if (best == NO_ROW || (call->expr->op == OP_LEAST ? order < 0 : order > 0))
            best = i;
    }
    return best;
}

static Column extreme(KernelCall *call) {
    return choose_each(call, extreme_choice);
}

// A message starts with the class of its exception: "KeyError: ...".
static const Fault *fault_of(Arena *arena, Str message) {
    Str exception = STR("ValueError");
    ptrdiff_t colon = str_find(message, STR(": "), 0);
    if (colon > 0 && str_find(message, STR(" "), 0) > colon) {
        exception = str_slice(message, 0, colon);
        message = str_slice(message, colon + 2, message.length);
    }
    Fault fault = {str_copy(arena, exception).bytes, str_copy(arena, message).bytes};
    return arena_copy(arena, &fault, sizeof fault);
}

static void stop(KernelCall *call) {
    const Column *messages = &call->operands[0]->column;
    for (size_t row = 0; row < call->length; row++) {
        if (column_is_missing(messages, row))
            continue;
        kernel_set_fault(call, row, fault_of(call->arena, column_text(messages, row)));
    }
}

const Kernel logic_kernels[OP_COUNT] = {
    [OP_AND] = {.whole = connective, .reaches = connective_reaches},
    [OP_OR] = {.whole = connective, .reaches = connective_reaches},
    [OP_NOT] = {.fill = negation},
    [OP_IS_MISSING] = {.whole = is_missing},
    [OP_EQUAL] = {.fill = equal},
    [OP_NOT_EQUAL] = {.fill = not_equal},
    [OP_LESS] = {.fill = less},
    [OP_LESS_EQUAL] = {.fill = less_equal},
    [OP_GREATER] = {.fill = greater},
    [OP_GREATER_EQUAL] = {.fill = greater_equal},
    [OP_SAME] = {.whole = same},
    [OP_IN] = {.fill = is_member, .prepare = prepare_members},
    [OP_CASE] = {.whole = first_true, .reaches = case_reaches},
    [OP_COALESCE] = {.whole = coalesce, .reaches = coalesce_reaches},
    [OP_CHOOSE] = {.whole = numbered, .reaches = numbered_reaches},
    [OP_LEAST] = {.whole = extreme},
    [OP_GREATEST] = {.whole = extreme},
    [OP_FAIL] = {.fill = stop},
};
