// Padding and joining columns of text.
#include "compiler/pandas/io/layout.h"

#include <string.h>

Str layout_printf(Vm *vm, const char *format, ...) {
    Text text = {vm->heap};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text_str(&text);
}

Str layout_pad(Vm *vm, Str text, size_t width, Justify justify) {
    size_t length = utf8_length(text);
    if (length >= width)
        return text;
    size_t spare = width - length;
    size_t before = justify == JUSTIFY_RIGHT ? spare : 0;
    // As `str.center`, which leans right in an odd width.
    if (justify == JUSTIFY_CENTER)
        before = spare / 2 + (spare & width & 1);
    Text padded = {vm->heap};
    text_repeat(&padded, ' ', before);
    text_add_str(&padded, text);
    text_repeat(&padded, ' ', spare - before);
    return text_str(&padded);
}

Str layout_trim_end(Str text, const char *bytes) {
    while (text.length && text.bytes[text.length - 1] && strchr(bytes, text.bytes[text.length - 1]))
        text.length--;
    return text;
}

size_t layout_width(Strs column) {
    size_t width = 0;
    for (size_t i = 0; i < column.count; i++) {
        size_t length = utf8_length(column.items[i]);
        width = length > width ? length : width;
    }
    return width;
}

void layout_fix_width(Vm *vm, Strs column, Justify justify, size_t minimum, size_t limit) {
    size_t width = layout_width(column);
    width = width > minimum ? width : minimum;
    width = limit && width > limit ? limit : width;
    for (size_t i = 0; i < column.count; i++) {
        Str cell = column.items[i];
        if (limit > 3 && utf8_length(cell) > width)
            cell = layout_printf(vm, "%.*s...", (int)utf8_offset(cell, width - 3), cell.bytes);
        column.items[i] = layout_pad(vm, cell, width, justify);
    }
}

void layout_trim_front(Strs column) {
    size_t common = SIZE_MAX;
    for (size_t i = 0; i < column.count; i++) {
        size_t blanks = 0;
        while (blanks < column.items[i].length && column.items[i].bytes[blanks] == ' ')
            blanks++;
        common = blanks < common ? blanks : common;
    }
    for (size_t i = 0; i < column.count; i++)
        column.items[i] = str_slice(column.items[i], common, column.items[i].length);
}

void layout_insert(Vm *vm, Strs *column, size_t at, Str cell) {
    PUSH(vm->heap, *column, cell);
    memmove(column->items + at + 1, column->items + at, (column->count - at - 1) * sizeof(Str));
    column->items[at] = cell;
}

Strs layout_stack(Vm *vm, Strs top, Strs bottom) {
    Strs column = {0};
    for (size_t i = 0; i < top.count + bottom.count; i++)
        PUSH(vm->heap, column, i < top.count ? top.items[i] : bottom.items[i - top.count]);
    return column;
}

Strs layout_adjoin(Vm *vm, Grid columns, size_t space) {
    size_t height = 0;
    size_t *widths = NEW_ARRAY(vm->heap, size_t, columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        height = columns.items[i].count > height ? columns.items[i].count : height;
        widths[i] = layout_width(columns.items[i]) + (i + 1 < columns.count ? space : 0);
    }
    Strs lines = {0};
    for (size_t row = 0; row < height; row++) {
        Text line = {vm->heap};
        for (size_t i = 0; i < columns.count; i++) {
            size_t lacking = height - columns.items[i].count;
            Str cell = row < lacking ? STR("") : columns.items[i].items[row - lacking];
            text_add_str(&line, cell);
            text_repeat(&line, ' ', widths[i] - utf8_length(cell));
        }
        PUSH(vm->heap, lines, text_str(&line));
    }
    return lines;
}

void layout_join(Text *out, Strs parts, const char *separator) {
    for (size_t i = 0; i < parts.count; i++) {
        text_add(out, i ? separator : "");
        text_add_str(out, parts.items[i]);
    }
}
