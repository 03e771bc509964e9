// Restates what was computed on some of a Rel's rows over all of them, which saves a join or a scan.
#pragma once

#include "compiler/pandas/core/frame.h"

// Whether `ancestor` is `rows`, or a Rel whose columns `rows` keeps.
bool rows_descend_from(const Rel *rows, const Rel *ancestor);
// Whether `rows` is `ancestor` after any number of filters and limits.
bool rows_are_subset_of(const Rel *rows, const Rel *ancestor);
// For such a subset: true in just those rows of `ancestor` that are in `rows`.
const Expr *lift_membership(Vm *vm, const Rel *rows, const Rel *ancestor);
// An expression over `ancestor` that equals `value` in those rows. Elsewhere it is anything, and never fails.
const Expr *lift_expr(Vm *vm, const Expr *value, const Rel *rows, const Rel *ancestor);
// The same for each part of a fold.
Fold lift_fold(Vm *vm, Fold fold, const Rel *rows, const Rel *ancestor);
