// The steps of `read_json`.
#pragma once

#include "compiler/pandas/files/input.h"

// Gives a frame or a Series of decoded JSON the types that pandas guesses for its cells and labels.
Frame *json_convert(Vm *vm, const Call *call, const Frame *decoded);
