// Aggregates and windows in MariaDB and MySQL.
#include "dialects/mysql/mysql.h"

static const Sql *build_join_text(const Call *call) {
    return sql_fold(call->writer, call->over, "group_concat($0$o SEPARATOR $1)$w",
                    SQLS(call->args.items[0], mysql_bare(call, 1)));
}

// A sum of integers is a decimal, which CAST would clamp. MySQL's row numbers are unsigned.
const Rule mysql_folds[] = {
    {FOLD_SUM, "sum($0)$w DIV 1", TYPE_INT},         {FOLD_VARIANCE, "var_samp($0)$w"},
    {FOLD_JOIN_TEXT, .build = build_join_text},      {FOLD_COLLECT, .build = ansi_decline},
    {FOLD_ROW_NUMBER, "CAST(row_number()$w AS $i)"}, {FOLD_RANK, "CAST(rank()$w AS $i)"},
    {FOLD_DENSE_RANK, "CAST(dense_rank()$w AS $i)"}, {0},
};

// MariaDB subtracts the rows that leave a frame, so a large one leaves its rounding error behind.
static const Sql *build_sliding(const Call *call) {
    Writer *writer = call->writer;
    Over whole = {.filter = call->over.filter, .is_window = true, .partition = call->over.partition};
    const Sql *largest = sql_fold(writer, whole, "max(abs($0))$w", call->args);
    const Sql *in_frame = sql_fold(writer, call->over, "max(abs($0))$w", call->args);
    const Sql *value = sql_fold(writer, call->over,
                                call->expr->fold->kind == FOLD_SUM ? "sum($0)$w" : "avg($0)$w", call->args);
    return portable_only_if(call, SQL(writer, "$0 = 0 OR $0 > $1 * 1e-6", in_frame, largest),
                            SQL(writer, "CASE WHEN $0 = 0 THEN 0e0 ELSE $1 END", in_frame, value),
                            "a moving sum would lose digits");
}

const Rule mariadb_folds[] = {
    {FOLD_SUM, .type = TYPE_FLOAT, .when = is_sliding_window, .build = build_sliding},
    {FOLD_MEAN, .when = is_sliding_window, .build = build_sliding},
    {0},
};
