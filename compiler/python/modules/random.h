// Weighted choices, for `random` and for NumPy.
#pragma once

#include "compiler/python/modules/modules.h"

// The running totals of the weights. ValueError unless there are `count`, and something can be drawn.
bool random_running_weights(Vm *vm, Values weights, size_t count, double **running);
// The first position whose running total is above `point`, or else the last.
size_t random_weighted_position(const double *running, size_t count, double point);
