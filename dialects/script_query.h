// A script's own query, as the first select of a plan.
#pragma once

#include "dialects/block.h"

// Makes a block whose columns are the source's read them from a CTE of its query. With LACKS_ARRIVAL_ORDER,
// that CTE's `order` is the query's, in terms of its columns.
void lower_script_query(Block *block, const Source *source);
