// The settings of `pd.set_option` and `np.set_printoptions`.
#pragma once

#include "compiler/python/call.h"

// `name` is in full: "display.max_rows", or "numpy.precision". NULL for None.
Value *option_get(Vm *vm, const char *name);
// 0 for None, and 0 or 1 for a boolean.
int64_t option_int(Vm *vm, const char *name);
// As `shutil.get_terminal_size`.
size_t terminal_columns(Vm *vm);
