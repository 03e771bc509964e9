// The `Decimal` that a driver gives for an exact number.
#pragma once

#include "compiler/python/vm.h"

// `digits` are as in a DECIMAL Datum.
Value *exact_new(Vm *vm, Str digits);
