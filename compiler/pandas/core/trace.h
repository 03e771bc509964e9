// Runs a script's function on values that vary, so that it becomes an expression.
//
// When the function branches on such a value it is run again for the other branch, until each path has been
// taken once. It may therefore have no effect outside itself; the evaluator refuses any that it attempts.
#pragma once

#include "compiler/pandas/core/frame.h"

typedef struct TracePath {
    const Expr *condition; // true in just the rows that take this path
    Value *result;         // None if it raised
    const Expr *check;     // if it raised: what raises in turn if any row takes it
} TracePath;

typedef VECTOR(TracePath) TracePaths;

// `frame` has the rows that the arguments vary over. False, with STATUS_UNSUPPORTED, if the
// function cannot be traced.
bool trace_paths(Vm *vm, const Frame *frame, Value *function, const Arguments *arguments, TracePaths *paths);
// One column from a value for each path, in the paths' order.
Col trace_merge(Vm *vm, TracePaths paths, Cols results);
// Both steps, for a function that returns a scalar.
Col trace_scalar(Vm *vm, const Frame *frame, Value *function, const Arguments *arguments);

// Which way the path in progress goes at a condition that varies.
bool trace_decide(Vm *vm, const Expr *condition, bool *taken);
// The frame being traced over, and the condition of the path so far. NULL outside a trace.
const Frame *trace_frame(Vm *vm);
const Expr *trace_condition(Vm *vm);
