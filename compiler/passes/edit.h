// Rewrites of a finished plan, and what they share.
#pragma once

#include "compiler/ir/plan.h"

// A plan that is being changed in place.
typedef struct Edit {
    Ir *ir;
    Arena *arena;   // for the plan
    Arena *scratch; // for all else
    Plan *root;
    Plans nodes; // by id, as they were when last numbered
} Edit;

// Each pass is in the file of its name, and returns whether it changed anything. It is given a numbered plan.
bool restrict_pass(Edit *edit);
bool pushdown_pass(Edit *edit);
bool extremes_pass(Edit *edit);
bool semijoin_pass(Edit *edit);
bool leaders_pass(Edit *edit);
bool prune_pass(Edit *edit);
bool merge_pass(Edit *edit);
bool guards_pass(Edit *edit);

// Numbers the nodes, and counts their consumers.
void edit_number(Edit *edit);
// The slot for an output of `node`, as the input number `input` of another.
const Expr *edit_slot(const Edit *edit, const Plan *node, size_t input, size_t index);
// A new node that passes on all the outputs of `input`.
Plan *edit_over(const Edit *edit, PlanKind kind, Plan *input);
// Turns formulas over the outputs of `node`, which are formulas themselves, into ones over its inputs.
Rewrite edit_lowering(const Edit *edit, const Plan *node);
// Gives a filter these conditions. With none, it becomes a projection.
void edit_set_conditions(const Edit *edit, Plan *filter, Exprs conditions);
// All that `node` computes from its inputs for its own sake, and not for an output.
Exprs edit_own_formulas(const Edit *edit, const Plan *node);
// Rewrites an output: a formula, or the parts of a fold.
const Expr *edit_value(Rewrite *rewrite, const Expr *value);
// Rewrites every formula of `node`. A key that would stop varying is left as it is.
void edit_formulas(const Edit *edit, Plan *node, Rewrite *rewrite);
// The slots that `formulas` read, each once. Folds are entered.
Exprs edit_slots_read(const Edit *edit, Exprs formulas);
