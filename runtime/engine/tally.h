// Answers aggregates of one column from its tally: each of its values, with the count of rows that have it.
//
// Where a large table's column has few values, counting them is cheaper than sorting them, and one scan
// tallies many columns. A tally then answers every later aggregate of a formula of that column, with no scan
// at all.
#pragma once

#include "runtime/engine/placement.h"

// Puts what tallies can answer into the plan of `query` as literal rows or constants, taking new tallies
// where that pays. If they answer everything, the placement is left with no part.
bool tallies_serve(Placement *placement, const Query *query);
