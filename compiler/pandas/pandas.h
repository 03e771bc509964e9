// What the evaluator needs of the pandas layer.
#pragma once

#include "compiler/python/vm.h"

// pandas, NumPy, SQLAlchemy and the database modules, ending in NULL.
extern const Module *const pandas_modules[];
// Names that a script may use without defining them.
extern const Module pandas_globals;
// For `Backend.live_queries`; `script` is the Vm.
Queries pandas_live_queries(void *script, Arena *arena);
