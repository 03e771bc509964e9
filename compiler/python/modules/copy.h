// Copying values, as the copy module does.
#pragma once

#include "compiler/python/vm.h"

typedef struct Copier Copier;
struct Copier {
    Vm *vm;
    bool is_deep;
    // What takes the place of an instance of a script's class, or NULL to copy it. May itself be NULL.
    Value *(*convert)(Copier *copier, Value *instance);
    const void *user;
    Map made; // each value that has been met, to its copy
};

Value *copy_of(Copier *copier, Value *value);
// Replaces each item of a list, a tuple or a dict that has just been made. Passes NULL through.
Value *copy_parts(Copier *copier, Value *container);
