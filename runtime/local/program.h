// The formulas of one plan node, laid out as steps. For each batch, what they share is computed once, and
// what no row reaches is not computed.
#pragma once

#include "runtime/local/kernel.h"

// Start one as `Program program = {workspace};`.
typedef struct Program {
    Workspace *workspace;
    Map steps;                     // by formula
    VECTOR(struct Step *) results; // of the formulas that were added
    size_t round;                  // counts the batches
    Arena *arena;                  // of the current one
    size_t length;
} Program;

// Each records an error in the context if something in a formula cannot be computed. `formula` may be NULL.
void program_add(Program *program, const Expr *formula);
void program_add_all(Program *program, Exprs formulas);

// Computes every formula in `arena`. Slots read `batch`, which has at least one row, whatever their input.
bool program_run(Program *program, Arena *arena, const Table *batch);
// A formula's column in the last run. Raises its first fault in a row where `guard`, if there is one, is
// true.
bool program_column(const Program *program, const Expr *formula, const Column *guard, Column *column);
// The same for several, with no guard.
bool program_table(const Program *program, Exprs formulas, Table *table);
