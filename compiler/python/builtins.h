// The names that every script has.
#pragma once

#include "compiler/python/value.h"

// Its `unsupported` names are Python's other builtins. Exception classes are not among its rows.
extern const Module builtins_module;

// What a name means when the script has not bound it: a member of the module or an exception class.
// Refuses a builtin that is not implemented, and returns NULL with no error for any other name.
Value *builtins_find(Vm *vm, Str name);
// Offers the builtins for "did you mean".
void builtins_suggest(Suggestion *suggestion);
