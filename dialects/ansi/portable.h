// Rules for an engine with few functions, made of simpler operations. A dialect lists them after its own.
#pragma once

#include "dialects/ansi/ansi.h"

extern const Rule portable_rules[];
extern const Rule portable_time[];
extern const Rule portable_folds[];

// LEAST or GREATEST by `pattern`, a function that is missing if any operand is.
const Sql *portable_extreme(const Call *call, const char *pattern);
// `value`, if `condition` is true or missing. Otherwise the engine gives up, for `reason`.
const Sql *portable_only_if(const Call *call, const Sql *condition, const Sql *value, const char *reason);
// Whether the call is over a frame that rows leave.
bool is_sliding_window(const Call *call);
