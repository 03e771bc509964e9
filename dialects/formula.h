// Turns a plan node's formulas and folds into SQL, by the dialect's rules.
#pragma once

#include "dialects/dialect.h"

// The formulas of one plan node. Start one as `{writer, {columns}}`.
typedef struct Translation {
    Writer *writer;
    Sqls inputs[2];  // what each slot stands for
    Sqls group_keys; // of an AGGREGATE
    Map done;
    Sqls shared;
} Translation;

// `expr` is a formula over slots, an AGGREGATE or a WINDOW.
const Sql *translate(Translation *translation, const Expr *expr);
Sqls translate_all(Translation *translation, Exprs exprs);
// Drops keys that are the same in every row.
Sorting translate_order(Translation *translation, Order order);
const Sql *translate_fold(Translation *translation, const Expr *expr);

// Builds a call's SQL by a rule that is no rewrite, with the guards that its flags ask for.
const Sql *rule_apply(const Rule *rule, Call *call);
const Sql *sql_decline_call(const Call *call, const char *name);

// A stored column as its IR type, and a value as a field stores it.
const Sql *sql_read(Writer *writer, const From *from, Str column, const Field *field);
const Sql *sql_stored(Writer *writer, const Sql *value, Storage storage);
// Takes the casts off a comparison's operands, if all are dates.
void dates_compare_bare(Call *call);
