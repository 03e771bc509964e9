// What the readers share. They take their bytes from a path, or from anything that has `read`.
#pragma once

#include "compiler/pandas/core/frame.h"

// The script's path, with "~" expanded. Refuses a URL, and raises the OSError of one that cannot be read.
const char *input_path(Vm *vm, Value *source);
// The call's `encoding`, `encoding_errors` and `compression` apply.
bool input_describe(Vm *vm, const Call *call, Value *source, FileInput *input);
// All of its text, as a str.
Value *input_text(Vm *vm, const FileInput *input);
// `module.function(...)`. NULL if an error has been recorded, before or during the call.
Value *module_call(Vm *vm, const char *module, const char *function, Arguments arguments);

// `pd.to_datetime` with one more keyword, and missing for what is no date. If that raises ValueError, the
// result has no `expr`.
Col col_to_dates(Vm *vm, const Frame *frame, Col col, Keyword keyword, bool day_first);
// Whether a cell of `col` has a value that `dates` lacks.
const Expr *dates_are_lost(Vm *vm, Col col, Col dates);
// After an error over text where numbers were needed. If `col` is a CSV file's, the hint names the cell to
// blame.
void input_blame_text(Vm *vm, Col col);
