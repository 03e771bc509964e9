// What the IR's builders share. Nothing outside this folder includes it.
#pragma once

#include "compiler/ir/ir.h"

// An open-addressed set of nodes.
typedef struct NodeSet {
    struct NodeEntry *entries;
    size_t count;
    size_t capacity;
} NodeSet;

struct Ir {
    Context *context;
    NodeSet exprs;
    NodeSet rels;
    uint32_t last_id;
    Exprs questions;
    Rels groupings;
    Map scan_orders; // a scan to its Order
};

// The one node equal to `draft`, which may borrow all its parts. These fill in what follows from the parts:
// the id, hash, height and lookup depth. A node that is too tall is refused.
const Expr *node_intern_expr(Ir *ir, const Expr *draft);
const Rel *node_intern_rel(Ir *ir, const Rel *draft);
// For a column that is bound to `draft->rel`. One with no type is the missing constant.
const Expr *node_intern_leaf(Ir *ir, Expr *draft);
// For keys that are already paired.
const Expr *node_intern_lookup(Ir *ir, const Rel *rel, const Lookup *lookup, Exprs sought);
// Records a fault in the caller of `builder` unless `holds`, which it returns.
bool node_expect(Ir *ir, bool holds, const char *builder);

// Room for one call of a builder. Close it with `arena_close_child`.
static inline Arena *node_open_scratch(Ir *ir) {
    return arena_open_child(&ir->context->arena);
}

// Converts `*args` as `info` says, into `scratch`, and finds the result's type. False after a refusal.
bool signature_apply(Ir *ir, Arena *scratch, const OpInfo *info, Exprs *args, Type *result);
// Converts `*values` to the type that they share, which is then `*shared`. `what` names them in a refusal.
bool signature_unify(Ir *ir, Arena *scratch, const char *what, Exprs *values, Type *shared);

// What a call of converted operands plainly comes to, or NULL. May put simpler operands in `call`.
const Expr *simplify_call(Ir *ir, Arena *scratch, Expr *call);
// The value of a call whose operands are constants that are not missing, or NULL to leave it to run time.
const Expr *constant_call(Ir *ir, Arena *scratch, const Expr *call);
// A BOOL that is true in the same rows as `condition`, for a place that takes missing for false.
const Expr *simplify_condition(Ir *ir, Arena *scratch, const Expr *condition);

bool nullable_call(const Expr *call);
// `has_rows` says that the fold is sure to be given a row.
bool nullable_fold(const Fold *fold, bool has_rows);
