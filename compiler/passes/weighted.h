// Aggregates over rows that each stand for several.
#pragma once

#include "compiler/ir/ir.h"

bool fold_can_be_weighted(FoldKind kind);
// What `fold` gives over `group` if each row of its input counts `weight` times, a positive INT.
const Expr *weighted_aggregate(Ir *ir, const Rel *group, Fold fold, const Expr *weight);
