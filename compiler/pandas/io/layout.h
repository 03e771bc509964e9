// Columns of text, padded and set side by side. Widths count characters.
#pragma once

#include "compiler/python/vm.h"

typedef VECTOR(Strs) Grid; // column by column

typedef enum Justify {
    JUSTIFY_RIGHT,
    JUSTIFY_LEFT,
    JUSTIFY_CENTER,
} Justify;

Str layout_printf(Vm *vm, const char *format, ...) PRINTF_LIKE(2, 3);
Str layout_pad(Vm *vm, Str text, size_t width, Justify justify);
Str layout_trim_end(Str text, const char *bytes);
size_t layout_width(Strs column);
// Pads the cells, in place, to one width of at least `minimum`. With a `limit` that is not 0, longer ones are
// cut, and end in "...".
void layout_fix_width(Vm *vm, Strs column, Justify justify, size_t minimum, size_t limit);
// Drops the blanks that all the cells start with.
void layout_trim_front(Strs column);
void layout_insert(Vm *vm, Strs *column, size_t at, Str cell);
// The first's cells and then the second's.
Strs layout_stack(Vm *vm, Strs top, Strs bottom);
// The lines of the columns, `space` apart. A short column sits at the bottom.
Strs layout_adjoin(Vm *vm, Grid columns, size_t space);
void layout_join(Text *out, Strs parts, const char *separator);
