// Kernels for ops/list.def.
#include "runtime/local/kernel.h"

static Datum make_list(KernelCall *call, const Datum *args) {
    return (Datum){.type = call->expr->type, .list = {args, call->count}};
}

static void list_length(KernelCall *call) {
    const int64_t *offsets = call->operands[0]->column.offsets;
    FILL_UNARY(call, offsets, integers, offsets[i + 1] - a);
}

// A missing list is empty.
static Column list_get(KernelCall *call) {
    const Operand *lists = call->operands[0];
    const Operand *positions = call->operands[1];
    size_t *elements = NEW_ARRAY(call->arena, size_t, call->length);
    for (size_t row = 0; row < call->length; row++) {
        const int64_t *ends = &lists->column.offsets[row & lists->mask];
        uint64_t position = positions->column.integers[row & positions->mask];
        bool is_there = position < (uint64_t)(ends[1] - ends[0]) && !operand_is_missing(positions, row);
        elements[row] = is_there ? (size_t)ends[0] + position : NO_ROW;
    }
    const Column none = {call->expr->type};
    return cells_gather(call->arena, lists->column.elements ? lists->column.elements : &none, elements,
                        call->length);
}

static Datum list_slice(KernelCall *call, const Datum *args) {
    uint64_t start = args[1].integer;
    uint64_t length = args[2].integer;
    if (start >= args[0].list.count)
        return (Datum){.type = call->expr->type};
    size_t rest = args[0].list.count - start;
    return (Datum){.type = call->expr->type,
                   .list = {args[0].list.items + start, length < rest ? length : rest}};
}

static Datum list_concat(KernelCall *call, const Datum *args) {
    size_t first = args[0].list.count;
    size_t count = first + args[1].list.count;
    Datum *items = NEW_ARRAY(call->arena, Datum, count);
    for (size_t i = 0; i < count; i++)
        items[i] = i < first ? args[0].list.items[i] : args[1].list.items[i - first];
    return (Datum){.type = call->expr->type, .list = {items, count}};
}

static Datum list_join(KernelCall *call, const Datum *args) {
    Str separator = STR("");
    for (size_t i = 0; i < args[0].list.count; i++) {
        if (args[0].list.items[i].missing)
            continue;
        text_add_str(&call->text, separator);
        text_add_str(&call->text, args[0].list.items[i].text);
        separator = args[1].text;
    }
    return kernel_text(call);
}

const Kernel list_kernels[OP_COUNT] = {
    [OP_MAKE_LIST] = {.row = make_list},     [OP_LIST_LENGTH] = {.fill = list_length},
    [OP_LIST_GET] = {.whole = list_get},     [OP_LIST_SLICE] = {.row = list_slice},
    [OP_LIST_CONCAT] = {.row = list_concat}, [OP_LIST_JOIN] = {.row = list_join},
};
