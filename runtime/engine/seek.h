// Has a database compute only the groups that a join asks for, one at a time through an index, where it
// expects that to be cheaper than computing them all.
#pragma once

#include "runtime/engine/placement.h"

// Sets `seeks` and `is_recomputed` in a plan that runs whole in one database.
bool seek_where_cheaper(const Placement *placement);
