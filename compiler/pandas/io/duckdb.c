// What DuckDB's module adds to the DB-API: results as frames, and relations.
#include "compiler/pandas/io/dbapi.h"
#include "compiler/python/modules/modules.h"

static const Class relation_class;

// DuckDB keeps a column's width, and masks integers and booleans only if some are missing.
static Col duckdb_column(Vm *vm, const Frame *frame, Col col, Storage storage) {
    static const uint8_t bits[STORED_OTHER + 1] = {
        [STORED_INT8] = 8, [STORED_INT16] = 16, [STORED_INT32] = 32, [STORED_FLOAT32] = 32};
    col.dtype.bits = bits[storage];
    if (col.dtype.kind == DT_DATE)
        col.dtype.kind = DT_DATETIME;
    if (col.dtype.kind == DT_INT || col.dtype.kind == DT_BOOL)
        ask_bool(vm, frame_any(vm, frame, IR(vm->ir, IS_MISSING, col.expr)), &col.dtype.masked);
    return col;
}

static Value *to_frame(Vm *vm, const Call *call) {
    Cursor *cursor = cursor_of(vm, call->self);
    if (cursor->next > 0)
        return py_refuse(vm, "making a frame of a result that has been partly fetched");
    Frame *frame = cursor->pending ? frame_copy(vm, cursor->pending) : frame_of_reply(vm, &cursor->reply);
    // The questions are all made before any is asked, so that they share a scan.
    for (size_t i = 0; i < frame->columns.count; i++) {
        if (frame->columns.items[i].dtype.kind == DT_INT || frame->columns.items[i].dtype.kind == DT_BOOL)
            frame_any(vm, frame, IR(vm->ir, IS_MISSING, frame->columns.items[i].expr));
    }
    for (size_t i = 0; i < frame->columns.count; i++)
        frame->columns.items[i] =
            duckdb_column(vm, frame, frame->columns.items[i], cursor->reply.fields.items[i].storage);
    if (call->self->cls != &relation_class)
        cursor_reset(cursor);
    return frame_result(vm, frame);
}

// The module's functions use a database in memory that they share.
static Link *duckdb_link(Vm *vm, const Call *call) {
    Link **shared = (Link **)vm_state(vm, &duckdb_connection_class, sizeof(Link *));
    if (!call->self && !*shared)
        *shared = link_open(vm, &duckdb_connection_class, LIBRARY_DUCKDB, py_cstr(vm, "duckdb:///:memory:"));
    return call->self ? (Link *)call->self : *shared;
}

static Value *relation(Vm *vm, const Call *call) {
    Link *link = duckdb_link(vm, call);
    Cursor *cursor = link ? cursor_new(vm, &relation_class, link) : NULL;
    if (!cursor || !cursor_run(vm, cursor, arg(call, "query"), arg(call, "params")))
        return NULL;
    return statement_only_reads(arg_str(call, "query")) ? &cursor->base : vm->none;
}

static Value *execute_on_shared(Vm *vm, const Call *call) {
    Link *link = duckdb_link(vm, call);
    Arguments arguments = {call->rest, call->more_keywords};
    return link ? py_call_method_with(vm, &link->base, "execute", &arguments) : NULL;
}

static bool relation_repr(Vm *vm, Value *self, Text *out) {
    (void)self;
    (void)out;
    refuse(vm->context, "printing a DuckDB relation");
    return context_hint(vm->context, "print its .df()");
}

static const Method frame_methods[] = {
    {"df", "", to_frame, METHOD_EFFECT},
    {"fetchdf", "", to_frame, METHOD_EFFECT},
    {"fetch_df", "", to_frame, METHOD_EFFECT},
    {"to_df", "", to_frame, METHOD_EFFECT},
    {0},
};

const Method duckdb_query_members[] = {
    {"sql", "query: str, *, params = None", relation, METHOD_EFFECT},
    {"query", "query: str, *, params = None", relation, METHOD_EFFECT},
    {0},
};

static const Method duckdb_connection_methods[] = {
    {"begin", "", connection_step, METHOD_EFFECT, TRANSACTION_BEGIN},
    {0},
};

static const Class relation_class = {"DuckDBPyRelation", "duckdb",
                                     .methods = TABLES(frame_methods, fetch_methods), .repr = relation_repr};
const Class duckdb_connection_class = {
    "DuckDBPyConnection", "duckdb", &dbapi_connection_class,
    TABLES(duckdb_connection_methods, duckdb_query_members, frame_methods, fetch_methods)};

const Method duckdb_execute_members[] = {
    {"execute", "*args, **keywords", execute_on_shared, METHOD_EFFECT},
    {0},
};
