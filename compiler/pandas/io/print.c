// Frames as text.
#include "compiler/pandas/io/io.h"

bool frame_repr(Vm *vm, Value *self, Text *out) {
    (void)out;
    return refuse(vm->context, "printing a %s", self->cls->name);
}

bool frame_str(Vm *vm, Value *self, Text *out) {
    return frame_repr(vm, self, out);
}
