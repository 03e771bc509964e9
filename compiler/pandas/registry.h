// Declares every table that tables.def lists.
#pragma once

#include "compiler/python/value.h"

#define METHODS(table) extern const Method table[];
#define PANDAS(table) extern const Method table[];
#define NUMPY(table) extern const Method table[];
#define MODULE(module) extern const Module module;
#define CLASS(cls) extern const Class cls;
#include "compiler/pandas/tables.def"

// Every class that is not a builtin, ending in NULL.
extern const Class *const pandas_classes[];
