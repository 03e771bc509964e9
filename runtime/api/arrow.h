// Frames to and from the Arrow C stream interface.
#pragma once

#include "compiler/pandas/core/col.h"
#include "downframe_arrow.h"

// What a conversion has in hand. It outlives a failed allocation, and starts as all zeroes.
typedef struct ArrowHeld {
    struct ArrowSchema schema;
    struct ArrowArray batch;
    struct ArrowArrayStream stream; // being written
} ArrowHeld;

void arrow_release_held(ArrowHeld *held);

// Gives a DataFrame. The stream is left for the caller to release.
Value *arrow_read(Vm *vm, Arena *scratch, ArrowHeld *held, struct ArrowArrayStream *stream);
// The columns that a host gets of a DataFrame or a Series, each labelled with a str. The index comes first,
// unless it is nothing but nameless row numbers.
Cols arrow_columns(Vm *vm, const Frame *frame);
// Sets `held->stream` to the rows of a DataFrame or a Series.
bool arrow_write(Vm *vm, ArrowHeld *held, Value *frame);

// How many microseconds a unit such as "ms" has; negative for the parts that a microsecond has.
static inline int64_t arrow_unit_micros(char unit) {
    return unit == 's' ? 1000000 : unit == 'm' ? 1000 : unit == 'n' ? -1000 : 1;
}
