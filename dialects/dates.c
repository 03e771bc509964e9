// Compares stored dates as dates. A cast to a timestamp would hide a column's statistics and indexes.
#include "compiler/base/calendar.h"
#include "dialects/formula.h"

static bool is_comparison(Op op) {
    return op == OP_EQUAL || op == OP_NOT_EQUAL || op == OP_LESS || op == OP_LESS_EQUAL || op == OP_GREATER ||
           op == OP_GREATER_EQUAL || op == OP_IN;
}

// NULL unless that operand is a stored date or a constant midnight.
static const Sql *as_date(const Call *call, size_t index) {
    if (call->args.items[index]->read_as == STORED_DATE)
        return call->args.items[index]->operands.items[0];
    const Datum *constant = call_constant(call, index);
    if (!constant || constant->integer % MICROS_PER_DAY)
        return NULL;
    Civil day = calendar_civil(constant->integer);
    return sql_atom(call->writer, str_of(arena_printf(call->writer->arena, "DATE '%04d-%02d-%02d'", day.year,
                                                      day.month, day.day)));
}

void dates_compare_bare(Call *call) {
    if (!(call->writer->dialect->capabilities & CAN_COMPARE_DATES) || !is_comparison(call->expr->op) ||
        call->exprs.items[0]->type != TYPE_TIMESTAMP)
        return;
    Sqls dates = {0};
    for (size_t i = 0; i < call->args.count; i++) {
        const Sql *date = as_date(call, i);
        if (!date)
            return;
        PUSH(call->writer->arena, dates, date);
    }
    call->args = dates;
}
