// A DataFrame as text: `repr` and `to_string`.
#include "compiler/pandas/io/display.h"
#include "compiler/pandas/io/io.h"
#include "compiler/pandas/io/options.h"
#include "compiler/pandas/io/output.h"
#include "compiler/pandas/registry.h"

#include <math.h>

typedef struct Printer {
    Vm *vm;
    const Frame *frame;
    CellStyle style;
    Value *formatters; // NULL, a dict by label or a list by position
    Value *col_space;  // NULL, a number, a dict or a list
    Values aliases;    // stand for the column labels, if there are any
    bool with_header;
    bool with_index;
    bool with_index_names;
    bool sparse;
    Justify justify;
    Value *show_dimensions; // True, "truncate" or anything else
    // Each of these is 0 for no limit.
    size_t max_rows;
    size_t min_rows;
    size_t max_columns;
    size_t max_colwidth;
    size_t line_width;
    bool fits_terminal; // leaves out middle columns, where it would otherwise wrap

    Excerpt excerpt;
    VECTOR(size_t) chosen; // the positions of the columns shown
    size_t column_gap;     // how many of them come before those left out
} Printer;

static bool leaves_out_columns(const Printer *printer) {
    return printer->chosen.count < printer->frame->columns.count;
}

// Keeps the first and last of the columns shown so far, if the frame has more than `most`.
static void choose_columns(Printer *printer, size_t most) {
    if (most == 0 || printer->frame->columns.count <= most)
        return;
    size_t half = most / 2;
    size_t kept = 0;
    printer->column_gap = half ? half : 1;
    for (size_t i = 0; i < printer->chosen.count; i++) {
        if (i >= printer->column_gap && i + half < printer->chosen.count)
            continue;
        printer->chosen.items[kept] = printer->chosen.items[i];
        if (printer->excerpt.columns.count)
            printer->excerpt.columns.items[kept] = printer->excerpt.columns.items[i];
        kept++;
    }
    printer->chosen.count = kept;
}

static Frame *chosen_frame(const Printer *printer) {
    Frame *frame = frame_copy(printer->vm, printer->frame);
    frame->columns.count = printer->chosen.count;
    for (size_t i = 0; i < printer->chosen.count; i++)
        frame->columns.items[i] = printer->frame->columns.items[printer->chosen.items[i]];
    return frame;
}

// What a dict by label, a list by position or a single setting gives the column; NULL if nothing.
static Value *column_setting(const Printer *printer, Value *settings, size_t position) {
    Vm *vm = printer->vm;
    Value *setting = settings;
    if (settings && py_is_dict(settings))
        setting = dict_get(vm, settings, col_label(vm, printer->frame->columns.items[position]));
    else if (settings && (py_is_list(settings) || py_is_tuple(settings)))
        setting = py_get_item(vm, settings, py_int(vm, (int64_t)position));
    return setting && !py_is_none(setting) ? setting : NULL;
}

static size_t least_width(Vm *vm, Value *setting) {
    int64_t width = 0;
    return setting && py_to_int(vm, setting, &width) && width > 0 ? (size_t)width : 0;
}

// The lines above each column.
static Grid column_headings(const Printer *printer, bool shows_index_names) {
    Vm *vm = printer->vm;
    Excerpt labels = {0};
    Grid headings = {NEW_ARRAY(vm->heap, Strs, printer->chosen.count), printer->chosen.count};
    if (!printer->with_header ||
        !excerpt_fetch(vm, frame_column_index(vm, chosen_frame(printer)), false, (Extent){0}, &labels))
        return headings;
    Grid levels = display_labels(vm, labels.columns, false, printer->sparse);
    for (size_t i = 0; i < headings.count; i++) {
        Strs *heading = &headings.items[i];
        for (size_t level = 0; level < levels.count && !printer->aliases.count; level++)
            PUSH(vm->heap, *heading, levels.items[level].items[i]);
        // pandas looks at the column in this position of the whole frame, even after leaving some out.
        bool is_numeric = dtype_is_numeric(col_settle(vm, printer->frame->columns.items[i]).dtype);
        if (printer->aliases.count)
            PUSH(vm->heap, *heading, display_value(vm, printer->aliases.items[i], false));
        else if (levels.count == 1 && is_numeric &&
                 !column_setting(printer, printer->formatters, printer->chosen.items[i]))
            heading->items[0] = layout_printf(vm, " %.*s", STR_ARGS(heading->items[0]));
        if (shows_index_names)
            PUSH(vm->heap, *heading, STR(""));
    }
    return headings;
}

static Strs data_column(const Printer *printer, size_t number, Strs heading) {
    Vm *vm = printer->vm;
    size_t position = printer->chosen.items[number];
    CellStyle style = printer->style;
    style.formatter = column_setting(printer, printer->formatters, position);
    style.leading_space = printer->with_index;
    size_t least = least_width(vm, column_setting(printer, printer->col_space, position));
    least = layout_width(heading) > least ? layout_width(heading) : least;
    Strs cells = display_cells(vm, printer->excerpt.columns.items[number], &style);
    layout_fix_width(vm, cells, JUSTIFY_RIGHT, 0, printer->max_colwidth);
    layout_fix_width(vm, cells, printer->justify, least, printer->max_colwidth);
    layout_fix_width(vm, heading, printer->justify, layout_width(cells), 0);
    return layout_stack(vm, heading, cells);
}

static Strs index_column(const Printer *printer, bool shows_names) {
    Vm *vm = printer->vm;
    Grid levels = display_labels(vm, printer->excerpt.index, shows_names, printer->sparse);
    size_t least =
        printer->col_space && py_is_int(printer->col_space) ? least_width(vm, printer->col_space) : 0;
    for (size_t i = 0; i < levels.count; i++)
        layout_fix_width(vm, levels.items[i], JUSTIFY_LEFT, least, printer->max_colwidth);
    Values names = printer->frame->column_levels.count ? printer->frame->column_levels : VALUES(vm->none);
    Strs corner = {0};
    for (size_t i = 0; printer->with_header && i < names.count; i++) {
        bool is_shown = printer->with_index_names && names.items[i] && !py_is_none(names.items[i]);
        PUSH(vm->heap, corner, is_shown ? display_value(vm, names.items[i], false) : STR(""));
    }
    return layout_stack(vm, corner, layout_adjoin(vm, levels, 1));
}

static void insert_row_of_dots(const Printer *printer, Grid grid) {
    const Excerpt *excerpt = &printer->excerpt;
    for (size_t i = 0; i < grid.count; i++) {
        Strs *column = &grid.items[i];
        size_t width = utf8_length(column->items[excerpt->gap < column->count ? excerpt->gap : 0]);
        Justify justify = i == 0 && printer->with_index ? JUSTIFY_LEFT : JUSTIFY_RIGHT;
        Str dots = layout_pad(printer->vm, width > 3 ? STR("...") : STR(".."), width, justify);
        layout_insert(printer->vm, column, column->count - excerpt->count + excerpt->gap, dots);
    }
}

static Grid build_grid(const Printer *printer) {
    Vm *vm = printer->vm;
    bool shows_names =
        printer->with_index && printer->with_index_names && levels_have_names(printer->excerpt.index);
    Grid headings = column_headings(printer, shows_names);
    Grid grid = {0};
    if (printer->with_index)
        PUSH(vm->heap, grid, index_column(printer, shows_names));
    for (size_t i = 0; i < printer->chosen.count; i++) {
        PUSH(vm->heap, grid, data_column(printer, i, headings.items[i]));
        if (!leaves_out_columns(printer) || i + 1 != printer->column_gap)
            continue;
        Strs dots = {0};
        while (dots.count < grid.items[0].count)
            PUSH(vm->heap, dots, STR(" ..."));
        PUSH(vm->heap, grid, dots);
    }
    if (printer->excerpt.truncated)
        insert_row_of_dots(printer, grid);
    return grid;
}

// How many columns fit the terminal, once the middle ones have gone one by one.
static size_t columns_that_fit(const Printer *printer, Grid grid) {
    Vm *vm = printer->vm;
    VECTOR(size_t) widths = {0};
    size_t total = 0;
    for (size_t i = 0; i < grid.count; i++) {
        PUSH(vm->heap, widths, layout_width(grid.items[i]) + 1);
        total += widths.items[i];
    }
    for (size_t available = terminal_columns(vm); total > available && widths.count > 1; widths.count--) {
        size_t middle = (size_t)nearbyint((double)widths.count / 2);
        total -= widths.items[middle];
        for (size_t i = middle; i + 1 < widths.count; i++)
            widths.items[i] = widths.items[i + 1];
    }
    return widths.count > 2U + printer->with_index ? widths.count - printer->with_index : 2;
}

static void add_block(const Printer *printer, Text *out, Grid block, Str top_mark, Str mark) {
    Vm *vm = printer->vm;
    Strs marks = {0};
    while (mark.length && marks.count < block.items[block.count - 1].count)
        PUSH(vm->heap, marks, marks.count ? mark : top_mark);
    if (mark.length)
        PUSH(vm->heap, block, marks);
    layout_join(out, layout_adjoin(vm, block, 1), "\n");
}

// Continues below, with the index repeated, wherever a line would be too long.
static void add_wrapped(const Printer *printer, Text *out, Grid grid) {
    size_t first = printer->with_index;
    size_t index_width = first ? layout_width(grid.items[0]) + 1 : 0;
    size_t used = index_width;
    bool wraps = false;
    Grid block = {grid.items, first};
    for (size_t i = first; i < grid.count; i++) {
        size_t width = layout_width(grid.items[i]) + 1;
        if (i > first && used + width + (i + 1 == grid.count ? 1 : 2) > printer->line_width) {
            add_block(printer, out, block, STR(" \\"), STR("  "));
            text_add(out, "\n\n");
            block = (Grid){grid.items, first};
            used = index_width;
            wraps = true;
        }
        used += width;
        PUSH(printer->vm->heap, block, grid.items[i]);
    }
    add_block(printer, out, block, STR(" "), wraps ? STR(" ") : STR(""));
}

static bool add_empty(const Printer *printer, Text *out) {
    Vm *vm = printer->vm;
    int64_t most = option_int(vm, "display.max_seq_items");
    Values labels = {0};
    if (printer->excerpt.length &&
        !frame_label_values(vm, frame_limit(vm, printer->frame, 0, most ? most + 1 : -1),
                            printer->frame->index, FETCH_OUTPUT, &labels))
        return false;
    text_printf(out, "Empty DataFrame\nColumns: %s\nIndex: %s",
                display_value(vm, py_list(vm, frame_labels(vm, printer->frame)), false).bytes,
                display_value(vm, py_list(vm, labels), false).bytes);
    return true;
}

static bool add_table(Printer *printer, Text *out) {
    Grid grid = build_grid(printer);
    if (printer->line_width && printer->fits_terminal && !py_failed(printer->vm)) {
        size_t shown_before = printer->chosen.count;
        choose_columns(printer, columns_that_fit(printer, grid));
        if (printer->chosen.count != shown_before)
            grid = build_grid(printer);
    }
    if (printer->line_width && !printer->fits_terminal)
        add_wrapped(printer, out, grid);
    else
        layout_join(out, layout_adjoin(printer->vm, grid, 1), "\n");
    return !py_failed(printer->vm);
}

static bool print(Printer *printer, Text *out) {
    Vm *vm = printer->vm;
    size_t width = printer->frame->columns.count;
    for (size_t i = 0; i < width; i++)
        PUSH(vm->heap, printer->chosen, i);
    choose_columns(printer, printer->fits_terminal ? terminal_columns(vm) : printer->max_columns);
    size_t rows =
        printer->min_rows && printer->min_rows < printer->max_rows ? printer->min_rows : printer->max_rows;
    Extent extent = {printer->max_rows, rows > 1 ? rows / 2 : printer->max_rows, rows / 2};
    if (!excerpt_fetch(vm, chosen_frame(printer), printer->with_index, extent, &printer->excerpt))
        return false;
    if (!(width && printer->excerpt.length ? add_table(printer, out) : add_empty(printer, out)))
        return false;
    const Value *shows = printer->show_dimensions;
    bool is_truncated = printer->excerpt.truncated || leaves_out_columns(printer);
    if (shows == vm->true_value || (is_truncated && shows && py_is_str(shows)))
        text_printf(out, "\n\n[%lld rows x %zu columns]", (long long)printer->excerpt.length, width);
    return true;
}

static Printer printer_new(Vm *vm, const Frame *frame) {
    bool is_left = str_is(text_of(option_get(vm, "display.colheader_justify")), "left");
    return (Printer){vm,
                     frame,
                     display_style(vm),
                     .with_header = true,
                     .with_index = true,
                     .with_index_names = true,
                     .sparse = option_int(vm, "display.multi_sparse"),
                     .justify = is_left ? JUSTIFY_LEFT : JUSTIFY_RIGHT};
}

bool table_print(Vm *vm, const Frame *frame, Text *out) {
    Printer printer = printer_new(vm, frame);
    printer.show_dimensions = option_get(vm, "display.show_dimensions");
    printer.max_rows = (size_t)option_int(vm, "display.max_rows");
    printer.min_rows = (size_t)option_int(vm, "display.min_rows");
    printer.max_columns = (size_t)option_int(vm, "display.max_columns");
    printer.max_colwidth = (size_t)option_int(vm, "display.max_colwidth");
    printer.fits_terminal = option_get(vm, "display.max_columns") && printer.max_columns == 0;
    if (option_int(vm, "display.expand_frame_repr"))
        printer.line_width = (size_t)option_int(vm, "display.width");
    if (option_get(vm, "display.max_rows") && printer.max_rows == 0)
        return refuse(vm->context, "printing with display.max_rows set to 0");
    return print(&printer, out);
}

size_t limit_argument(const Call *call, const char *name) {
    return arg(call, name) && arg_int(call, name) > 0 ? (size_t)arg_int(call, name) : 0;
}

static bool choose_header(Vm *vm, Printer *printer, Value *header) {
    if (!header || value_is_scalar(header))
        return py_truth(vm, header ? header : vm->none, &printer->with_header);
    if (!py_to_values(vm, header, &printer->aliases))
        return false;
    return printer->aliases.count == printer->frame->columns.count ||
           fail(vm->context, "ValueError", "Writing %zu cols but got %zu aliases",
                printer->frame->columns.count, printer->aliases.count);
}

static Value *to_string(Vm *vm, const Call *call) {
    Printer printer = printer_new(vm, frame_to_export(vm, call));
    if (!printer.frame || !choose_header(vm, &printer, arg(call, "header")))
        return NULL;
    printer.style.missing = arg_str(call, "na_rep");
    printer.style.decimal = arg_str(call, "decimal");
    if (arg(call, "float_format"))
        printer.style.float_format = arg(call, "float_format");
    printer.formatters = arg(call, "formatters");
    printer.col_space = arg(call, "col_space");
    printer.with_index = arg_bool(call, "index");
    printer.with_index_names = arg_bool(call, "index_names");
    if (arg(call, "sparsify"))
        printer.sparse = arg_bool(call, "sparsify");
    if (arg(call, "justify"))
        printer.justify = arg_is(call, "justify", "left")    ? JUSTIFY_LEFT
                          : arg_is(call, "justify", "right") ? JUSTIFY_RIGHT
                                                             : JUSTIFY_CENTER;
    printer.show_dimensions = arg(call, "show_dimensions");
    printer.max_rows = limit_argument(call, "max_rows");
    printer.min_rows = limit_argument(call, "min_rows");
    printer.max_columns = limit_argument(call, "max_cols");
    printer.max_colwidth = limit_argument(call, "max_colwidth");
    printer.line_width = limit_argument(call, "line_width");
    Text text = {vm->heap};
    return print(&printer, &text) ? output_all(vm, call, arg(call, "buf"), text_str(&text)) : NULL;
}

const Method table_print_methods[] = {
    {"to_string",
     "buf = None, *, columns: list = None, col_space = None, header = True, index: bool = True, "
     "na_rep: str = 'NaN', formatters = None, float_format = None, sparsify: bool = None, "
     "index_names: bool = True, justify: left|right|center = None, max_rows: int = None, max_cols: int = "
     "None, "
     "show_dimensions = False, decimal: str = '.', line_width: int = None, min_rows: int = None, "
     "max_colwidth: int = None, encoding: str = None",
     to_string, ON_FRAME},
    {0},
};
