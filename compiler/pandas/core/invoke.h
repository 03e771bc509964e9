// Calling one pandas method from another, with keywords.
#pragma once

#include "compiler/pandas/core/frame.h"

#define KEYWORD(name, value) ((Keyword){STR(name), value})
#define KEYWORDS(...)                                                                                        \
    ((Keywords){(Keyword[]){__VA_ARGS__}, sizeof((Keyword[]){__VA_ARGS__}) / sizeof(Keyword)})
#define NO_KEYWORDS ((Keywords){0})

// `frame.name(...)`, for a method that returns a frame. NULL if any argument is, or on failure.
Frame *frame_call(Vm *vm, const Frame *frame, const char *name, Values positional, Keywords keywords);
// Refuses a frame that stands for each group, on behalf of a function that cannot take one.
bool frame_must_be_whole(Vm *vm, const Frame *frame, const char *function);
