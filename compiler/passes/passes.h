// The optimisations by name, for switching them off.
#pragma once

#include "compiler/base/context.h"

enum {
#define PASS(name, text) PASS_NUMBER_##name,
#include "compiler/passes/passes.def"
#undef PASS
};

typedef enum Pass {
#define PASS(name, text) PASS_##name = 1 << PASS_NUMBER_##name,
#include "compiler/passes/passes.def"
#undef PASS
} Pass;

// Reads names between commas, or "all", as a set of Pass. `names` may be NULL. Fails with STATUS_USAGE.
bool passes_parse(Context *context, const char *names, unsigned *passes);
