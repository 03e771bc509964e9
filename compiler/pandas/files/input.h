// What the readers take their bytes from: a path, or anything that has `read`.
#pragma once

#include "compiler/pandas/core/frame.h"

// The script's path, with "~" expanded. Refuses a URL, and raises the OSError of one that cannot be read.
const char *input_path(Vm *vm, Value *source);
// The call's `encoding`, `encoding_errors` and `compression` apply.
bool input_describe(Vm *vm, const Call *call, Value *source, FileInput *input);
// All of its text, as a str.
Value *input_text(Vm *vm, const FileInput *input);
// `module.function(...)`. NULL if an error has been recorded, before or during the call.
Value *module_call(Vm *vm, const char *module, const char *function, Arguments arguments);
