// The builtins that consume an iterable.
#pragma once

#include "compiler/python/value.h"

// sum, min, max, any, all and sorted.
extern const Method reduction_builtins[];
