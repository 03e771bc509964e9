// The rows that a statement returned, as SQLAlchemy's results and the DB-API's cursors hand them out.
#pragma once

#include "compiler/pandas/io/link.h"

typedef enum RowShape {
    ROW_TUPLE,
    ROW_NAMED, // a tuple whose items are attributes too
    ROW_MAPPING,
    ROW_SCALAR, // the first item alone
} RowShape;

typedef struct Cursor {
    Value base;
    Link *link;
    Reply reply;
    Frame *pending; // DuckDB's rows, while they may yet become a frame without leaving the database
    size_t next;
    RowShape shape;
    int64_t batch; // how many rows `fetchmany` gives unless told
} Cursor;

// SQLAlchemy's result of a statement.
extern const Class result_class;
// `fetchone`, `fetchmany`, `fetchall`, `description` and `rowcount`, for a receiver that `cursor_of` takes.
extern const Method fetch_methods[];

Cursor *cursor_new(Vm *vm, const Class *cls, Link *link);
// A cursor itself, or the one that a connection answers `fetchall` from.
Cursor *cursor_of(Vm *vm, Value *self);
// Forgets the last statement's rows.
void cursor_reset(Cursor *cursor);
// The `next` slot.
Value *cursor_next(Vm *vm, Value *self);
