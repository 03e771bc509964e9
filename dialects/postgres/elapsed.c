// The time between two timestamps. `extract` builds a NUMERIC, which costs far more than subtracting them or
// comparing intervals.
#include "compiler/base/calendar.h"
#include "dialects/postgres/postgres.h"

#include <inttypes.h>

static bool is_elapsed(const Expr *expr) {
    return expr_is_call(expr, OP_SUBTRACT) && expr_is_call(expr->args.items[0], OP_TO_MICROS) &&
           expr_is_call(expr->args.items[1], OP_TO_MICROS);
}

static const Sql *interval_of(const Call *call, const Expr *elapsed) {
    return SQL(call->writer, "$0 - $1", call_translate(call, elapsed->args.items[0]->args.items[0]),
               call_translate(call, elapsed->args.items[1]->args.items[0]));
}

static bool subtracts_times(const Call *call) {
    return is_elapsed(call->expr);
}

static const Sql *build_elapsed(const Call *call) {
    return SQL(call->writer, "CAST(extract(EPOCH FROM $0) * 1000000 AS $i)", interval_of(call, call->expr));
}

static bool tests_elapsed(const Call *call) {
    return is_elapsed(call->exprs.items[0]);
}

static const Sql *build_is_missing(const Call *call) {
    return SQL(call->writer, "$0 IS NULL", interval_of(call, call->exprs.items[0]));
}

// PostgreSQL 14 reads an interval's seconds as 32 bits.
static bool compares_with_seconds(const Call *call) {
    const Datum *bound = call_constant(call, 1);
    return tests_elapsed(call) && bound && bound->integer % MICROS_PER_SECOND == 0 &&
           bound->integer / MICROS_PER_SECOND > INT32_MIN && bound->integer / MICROS_PER_SECOND < INT32_MAX;
}

static const Sql *build_comparison(const Call *call) {
    static const char *const patterns[] = {[OP_LESS] = "$0 < $1",
                                           [OP_LESS_EQUAL] = "$0 <= $1",
                                           [OP_GREATER] = "$0 > $1",
                                           [OP_GREATER_EQUAL] = "$0 >= $1"};
    Writer *writer = call->writer;
    const char *bound = arena_printf(writer->arena, "INTERVAL '%" PRId64 " seconds'",
                                     call_constant(call, 1)->integer / MICROS_PER_SECOND);
    return SQL(writer, patterns[call->expr->op], interval_of(call, call->exprs.items[0]),
               sql_atom(writer, str_of(bound)));
}

const Rule postgres_elapsed[] = {
    {OP_SUBTRACT, .when = subtracts_times, .build = build_elapsed, .flags = WIDE},
    {OP_IS_MISSING, .when = tests_elapsed, .build = build_is_missing},
    {OP_LESS, .when = compares_with_seconds, .build = build_comparison},
    {OP_LESS_EQUAL, .when = compares_with_seconds, .build = build_comparison},
    {OP_GREATER, .when = compares_with_seconds, .build = build_comparison},
    {OP_GREATER_EQUAL, .when = compares_with_seconds, .build = build_comparison},
    {0},
};
