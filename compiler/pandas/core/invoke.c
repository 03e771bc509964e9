#include "compiler/pandas/core/invoke.h"

Frame *frame_call(Vm *vm, const Frame *frame, const char *name, Values positional, Keywords keywords) {
    if (!frame || py_failed(vm))
        return NULL;
    Value *result =
        py_call_method_with(vm, &frame_copy(vm, frame)->base, name, &(Arguments){positional, keywords});
    if (result && !as_frame(result))
        refuse(vm->context, "%s giving a %s here", name, py_type_name(result));
    return as_frame(result);
}

bool frame_must_be_whole(Vm *vm, const Frame *frame, const char *function) {
    return frame && (!frame->grouping || refuse(vm->context, "%s for each group", function));
}
