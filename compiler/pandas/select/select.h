// Subscripts, attributes and constructors of the frame classes.
#pragma once

#include "compiler/pandas/core/frame.h"

extern const Method frame_constructor, series_constructor, index_constructor;

// The slots of the frame classes.
Value *frame_get_item(Vm *vm, Value *self, Value *key);
bool frame_set_item(Vm *vm, Value *self, Value *key, Value *value);
Value *frame_get_attribute(Vm *vm, Value *self, Str name);
bool frame_set_attribute(Vm *vm, Value *self, Str name, Value *value);
Value *frame_contains(Vm *vm, Value *self, Value *item);
