// Linear algebra, which fetches its matrices.
#pragma once

#include "compiler/pandas/core/frame.h"

// The least-squares coefficients, highest power first.
Value *fit_polynomial(Vm *vm, const Frame *x, const Frame *y, int64_t degree);
