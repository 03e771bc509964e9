// Frames as text, and as Python values.
#pragma once

#include "compiler/pandas/core/frame.h"

// The slots of the frame classes.
bool frame_repr(Vm *vm, Value *self, Text *out);
bool frame_str(Vm *vm, Value *self, Text *out);
Value *frame_iterate(Vm *vm, Value *self);
