// The fallback for a function that cannot be traced: fetch the rows, and call it on each group in turn.
#include "compiler/pandas/group/groupby.h"

// The columns of a fetch: the frame's own, its index, the keys, and last each row's position in the source.
static Cols wanted_columns(Vm *vm, const GroupBy *by, const Frame *frame) {
    Cols wanted = frame_copy(vm, frame)->columns;
    for (size_t i = 0; i < frame->index.count; i++)
        PUSH(vm->heap, wanted, frame->index.items[i]);
    for (size_t i = 0; i < by->keys.count; i++)
        PUSH(vm->heap, wanted, by->keys.items[i]);
    PUSH(vm->heap, wanted, col_of(frame_position(vm, by->source)));
    return wanted;
}

static Col literal_slice(Vm *vm, const Rel *rows, Col like, const Column *column, size_t first) {
    Column slice = {column->type};
    for (size_t i = 0; i < (size_t)rows->count; i++)
        column_append(vm->heap, &slice, column_get(vm->heap, column, first + i));
    return col_with(like, ir_data(vm->ir, rows, &slice));
}

static Frame *piece_of(Vm *vm, const Frame *frame, Cols fetched, const Table *table, size_t first,
                       size_t past) {
    Frame *piece = frame_with(vm, frame_literal(vm, past - first), frame->base.cls, (Cols){0});
    piece->column_levels = frame->column_levels;
    piece->index = (Cols){0};
    for (size_t i = 0; i < frame->columns.count + frame->index.count; i++) {
        Cols *cols = i < frame->columns.count ? &piece->columns : &piece->index;
        PUSH(vm->heap, *cols, literal_slice(vm, piece->rows, fetched.items[i], &table->columns[i], first));
    }
    return piece;
}

static bool same_keys(Vm *vm, const Column *keys, size_t count, size_t a, size_t b) {
    for (size_t i = 0; i < count; i++) {
        if (datum_compare(column_get(vm->heap, &keys[i], a), column_get(vm->heap, &keys[i], b)) != 0)
            return false;
    }
    return true;
}

static bool fetch_pieces(Vm *vm, const GroupBy *by, const Frame *frame, const char *reason, Pieces *pieces) {
    Cols fetched = wanted_columns(vm, by, frame);
    Table table;
    if (!frame_fetch(vm, groupby_stack(vm, by, groupby_split(vm, by, frame)), fetched, FETCH_FALLBACK, reason,
                     &table))
        return false;
    size_t key_count = by->keys.count;
    size_t first_key = fetched.count - 1 - key_count;
    const Column *keys = table.columns + first_key;
    Table distinct = {NEW_ARRAY(vm->heap, Column, key_count), key_count};
    for (size_t i = 0; i < key_count; i++)
        distinct.columns[i].type = keys[i].type;
    for (size_t first = 0, past = 1; first < table.length && context_may_continue(vm->context);
         first = past++) {
        while (past < table.length && same_keys(vm, keys, key_count, first, past))
            past++;
        for (size_t i = 0; i < key_count; i++)
            column_append(vm->heap, &distinct.columns[i], column_get(vm->heap, &keys[i], first));
        PUSH(vm->heap, pieces->frames, &piece_of(vm, frame, fetched, &table, first, past)->base);
    }
    pieces->positions = table.columns[fetched.count - 1];
    pieces->keys = frame_literal(vm, pieces->frames.count);
    for (size_t i = 0; i < key_count; i++)
        PUSH(vm->heap, pieces->keys->columns,
             literal_slice(vm, pieces->keys->rows, fetched.items[first_key + i], &distinct.columns[i], 0));
    return frame_label_values(vm, pieces->keys, pieces->keys->columns, FETCH_ANSWER, &pieces->names);
}

bool pieces_compute(Vm *vm, const GroupBy *by, const Frame *frame, Applied applied, Pieces *pieces) {
    *pieces = (Pieces){0};
    if (vm->context->error.status != STATUS_UNSUPPORTED || by->source->grouping)
        return false;
    const char *reason = arena_printf(vm->heap, "the function must run on each group in turn (%s)",
                                      vm->context->error.message);
    context_clear_error(vm->context);
    if (!fetch_pieces(vm, by, frame, reason, pieces))
        return false;
    for (size_t i = 0; i < pieces->frames.count && context_may_continue(vm->context); i++) {
        Arguments arguments = applied_arguments(vm, applied, as_frame(pieces->frames.items[i]));
        if (applied.names_group)
            as_frame(arguments.positional.items[0])->group_name = pieces->names.items[i];
        Value *result = py_resolve(vm, py_call_with(vm, applied.function, &arguments));
        if (!result)
            return false;
        PUSH(vm->heap, pieces->results, result);
    }
    return !py_failed(vm);
}

Col pieces_column(Vm *vm, const GroupBy *by, const Pieces *pieces, Values values) {
    Col col = col_of_values(vm, values);
    return col_with(col, ir_lookup(vm->ir, pieces->keys->rows, cols_exprs(vm, pieces->keys->columns),
                                   col.expr, cols_exprs(vm, by->keys)));
}
