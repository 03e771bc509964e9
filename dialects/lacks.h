// Rewrites for what an engine lacks. Each leaves its argument as it is unless the dialect's `lacks` says so.
#pragma once

#include "dialects/dialect.h"

static inline bool dialect_lacks(const Writer *writer, unsigned features) {
    return writer->dialect->lacks & features;
}

// LACKS_FULL_JOIN. The result has the same outputs, and is only fit for lowering.
const Plan *plan_without_full_joins(Writer *writer, const Plan *root);
// LACKS_LISTS: a formula that measures or indexes the parts of a text, said without their list. Otherwise
// NULL.
const Expr *formula_without_list(Writer *writer, const Expr *formula);
// LACKS_NULLS_LAST: a key that may be missing becomes two that need no such clause.
Sorting sorting_for_engine(Writer *writer, Sorting order);
// LACKS_FILTER: hides the rows that fail from the fold's first operand. `operands` is not empty.
void filter_for_engine(Writer *writer, Over *over, Sqls *operands);
// Adds a row of literals to a select that has only such rows: a union, with LACKS_VALUES.
void select_add_row(Writer *writer, Select *select, Sqls cells);
// LACKS_SUBQUERY_ORDER: sees to it that a select over a script's query meets its rows in order. Takes NULL.
void keep_query_order(Writer *writer, Select *query);
