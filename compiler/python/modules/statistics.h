#pragma once

#include "compiler/python/value.h"

// `math.fsum`, which sums as the statistics do.
extern const Method exact_sum_members[];
