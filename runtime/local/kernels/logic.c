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

// Whether any of a condition's cells holds `value`, where a missing one holds false.
static bool has_cell(const Operand *condition, bool value) {
    return memchr(condition->column.booleans, value, condition->column.length);
}

static size_t connective_next(const KernelCall *call, size_t done) {
    const Operand *condition = call->operands[done];
    bool settles_all = call->expr->op == OP_OR ? !has_cell(condition, false)
                                               : !has_cell(condition, true) && !condition->column.validity;
    return settles_all ? call->count : done + 1;
}

// A row that no operand settles is missing if any operand is.
static Column connective(KernelCall *call) {
    uint8_t value = call->expr->op == OP_OR;
    size_t length = call->length;
    uint8_t *settled = NEW_ARRAY(call->arena, uint8_t, length);
    uint8_t *known = memset(arena_alloc(call->arena, length), true, length);
    for (size_t i = 0; i < call->count; i++) {
        Column operand = cells_of_operand(call->arena, call->operands[i], length);
        const uint8_t *cells = operand.booleans;
        const uint8_t *present = operand.validity ? cells_present(call->arena, &operand) : NULL;
        for (size_t row = 0; !present && row < length; row++)
            settled[row] |= cells[row] == value;
        for (size_t row = 0; present && row < length; row++) {
            settled[row] |= (cells[row] == value) & present[row];
            known[row] &= present[row];
        }
    }
    Column out = cells_new(call->arena, TYPE_BOOL, length);
    uint8_t *results = out.booleans;
    for (size_t row = 0; row < length; row++) {
        known[row] |= settled[row];
        results[row] = (settled[row] == value) & known[row];
    }
    for (size_t row = 0, count = memchr(known, false, length) ? length : 0; row < count; row++) {
        if (!known[row])
            cells_set_missing(call->arena, &out, row);
    }
    return out;
}

static void negation(KernelCall *call) {
    FILL_UNARY(call, booleans, booleans, !a);
}

static Column is_missing(KernelCall *call) {
    uint8_t *cells = cells_present(call->arena, &call->operands[0]->column);
    for (size_t row = 0, length = call->length; row < length; row++)
        cells[row] ^= 1;
    return (Column){TYPE_BOOL, call->length, .booleans = cells};
}

static int compare_operands(const Operand *a, const Operand *b, size_t row) {
    return cells_compare(&a->column, row & a->mask, &b->column, row & b->mask);
}

static bool is_text_match(const KernelCall *call) {
    return call->operands[0]->column.type == TYPE_TEXT &&
           (call->expr->op == OP_EQUAL || call->expr->op == OP_NOT_EQUAL);
}

// Most texts that differ do so in their length or their first byte.
static void match_texts(KernelCall *call, bool wants_equal) {
    const Operand left = *call->operands[0];
    const Operand right = *call->operands[1];
    uint8_t *results = call->result.column.booleans;
    for (size_t row = 0, length = call->length; row < length; row++) {
        Str a = column_text(&left.column, row & left.mask);
        Str b = column_text(&right.column, row & right.mask);
        bool may_match = a.length == b.length && (a.length == 0 || a.bytes[0] == b.bytes[0]);
        results[row] = (may_match && str_equal(a, b)) == wants_equal;
    }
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
        } else if (is_text_match(call)) {                                                                    \
            match_texts(call, call->expr->op == OP_EQUAL);                                                   \
        } else {                                                                                             \
            for (size_t row = 0; row < call->length; row++) {                                                \
                int order = column_is_missing(out, row)                                                      \
                                ? 0                                                                          \
                                : compare_operands(call->operands[0], call->operands[1], row);               \
                out->booleans[row] = order relation 0;                                                       \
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

static size_t case_next(const KernelCall *call, size_t done) {
    if (done + 1 == call->count)
        return call->count;
    if (done % 2 == 0)
        return has_cell(call->operands[done], true) ? done + 1 : done + 2;
    return has_cell(call->operands[done - 1], false) ? done + 1 : call->count;
}

// The result if all rows choose one operand.
static Column choose_only(KernelCall *call, size_t operand) {
    return cells_of_operand(call->arena, call->operands[operand], call->length);
}

static Column first_true(KernelCall *call) {
    size_t first = 0;
    while (first + 1 < call->count && !has_cell(call->operands[first], true))
        first += 2;
    if (first + 1 == call->count)
        return choose_only(call, first);
    return has_cell(call->operands[first], false) ? choose_each(call, case_choice)
                                                  : choose_only(call, first + 1);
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

static size_t coalesce_next(const KernelCall *call, size_t done) {
    return call->operands[done]->column.validity ? done + 1 : call->count;
}

static Column coalesce(KernelCall *call) {
    return call->operands[0]->column.validity ? choose_each(call, coalesce_choice) : choose_only(call, 0);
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
    [OP_AND] = {.whole = connective, .reaches = connective_reaches, .next = connective_next},
    [OP_OR] = {.whole = connective, .reaches = connective_reaches, .next = connective_next},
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
    [OP_CASE] = {.whole = first_true, .reaches = case_reaches, .next = case_next},
    [OP_COALESCE] = {.whole = coalesce, .reaches = coalesce_reaches, .next = coalesce_next},
    [OP_CHOOSE] = {.whole = numbered, .reaches = numbered_reaches},
    [OP_LEAST] = {.whole = extreme},
    [OP_GREATEST] = {.whole = extreme},
    [OP_FAIL] = {.fill = stop},
};
