// Results, cursors and their rows.
#include "compiler/pandas/io/cursor.h"

#include "compiler/pandas/io/exact.h"
#include "compiler/python/modules/datetime.h"
#include "compiler/python/modules/modules.h"

typedef struct NamedRow {
    List tuple;
    Fields fields;
} NamedRow;

static Values field_names(Vm *vm, Fields fields) {
    Values names = {0};
    for (size_t i = 0; i < fields.count; i++)
        PUSH(vm->heap, names, py_str(vm, fields.items[i].name));
    return names;
}

static Value *mapping_of(Vm *vm, Fields fields, Values items) {
    Value *dict = py_dict(vm);
    for (size_t i = 0; i < fields.count; i++)
        dict_set(vm, dict, py_str(vm, fields.items[i].name), items.items[i]);
    return dict;
}

static Value *row_attribute(Vm *vm, Value *self, Str name) {
    const NamedRow *row = (const NamedRow *)self;
    (void)vm;
    for (size_t i = 0; i < row->fields.count; i++) {
        if (str_equal(row->fields.items[i].name, name))
            return row->tuple.values.items[i];
    }
    return NULL;
}

static Value *row_as_dict(Vm *vm, const Call *call) {
    return mapping_of(vm, ((NamedRow *)call->self)->fields, items_of(call->self));
}

static Value *row_fields(Vm *vm, const Call *call) {
    return py_tuple(vm, field_names(vm, ((NamedRow *)call->self)->fields));
}

// A column named as one of a tuple's methods wins over it.
static Value *row_shadowed(Vm *vm, const Call *call) {
    Str name = str_of(call->method->name);
    Value *item = row_attribute(vm, call->self, name);
    return item ? item : py_get_attribute(vm, py_tuple(vm, items_of(call->self)), name);
}

static const Method row_methods[] = {
    {"_mapping", "", row_as_dict, METHOD_PROPERTY}, {"_asdict", "", row_as_dict},
    {"_fields", "", row_fields, METHOD_PROPERTY},   {"count", "", row_shadowed, METHOD_PROPERTY},
    {"index", "", row_shadowed, METHOD_PROPERTY},   {0},
};

static const Class row_class = {"Row",
                                "sqlalchemy.engine",
                                &tuple_class,
                                TABLES(row_methods),
                                .unsupported = "",
                                .get_attribute = row_attribute};

// A driver gives Python's own types, where pandas has its own.
static Value *driver_value(Vm *vm, Datum datum, const Field *field) {
    if (datum.missing)
        return vm->none;
    if (field->storage == STORED_INTERVAL)
        return py_duration(vm, &timedelta_class, datum.integer);
    if (datum.type == TYPE_TIMESTAMP)
        return py_moment(vm, field->storage == STORED_DATE ? &date_class : &datetime_class, datum.integer,
                         field->storage == STORED_INSTANT ? "UTC" : NULL);
    if (datum.type != TYPE_DECIMAL)
        return value_of_datum(vm, datum, dtype_of_type(datum.type));
    return exact_new(vm, datum.text);
}

Cursor *cursor_new(Vm *vm, const Class *cls, Link *link) {
    Cursor *cursor = NEW_VALUE(vm, Cursor, cls);
    cursor->link = link;
    cursor->shape =
        link->library == LIBRARY_SQLALCHEMY || link->library == LIBRARY_PYODBC ? ROW_NAMED : ROW_TUPLE;
    cursor->batch = 1;
    cursor_reset(cursor);
    return cursor;
}

Cursor *cursor_of(Vm *vm, Value *self) {
    if (!value_is(self, &link_class))
        return (Cursor *)self;
    Link *link = (Link *)self;
    if (!link->cursor)
        link->cursor = cursor_new(vm, &result_class, link);
    return link->cursor;
}

void cursor_reset(Cursor *cursor) {
    cursor->reply = (Reply){.affected = -1};
    cursor->pending = NULL;
    cursor->next = 0;
}

static bool cursor_load(Vm *vm, Cursor *cursor) {
    Frame *pending = cursor->pending;
    cursor->pending = NULL;
    if (pending)
        return frame_fetch(vm, pending, pending->columns, FETCH_OUTPUT, NULL, &cursor->reply.rows);
    Library library = cursor->link->library;
    if (cursor->reply.fields.count || library == LIBRARY_SQLITE3 || library == LIBRARY_DUCKDB)
        return true;
    if (library == LIBRARY_SQLALCHEMY)
        return fail(vm->context, "sqlalchemy.exc.ResourceClosedError",
                    "This result object does not return rows.");
    fail(vm->context, "sqlalchemy.exc.ProgrammingError", "no results to fetch");
    return link_blame(vm, cursor->link);
}

Value *cursor_next(Vm *vm, Value *self) {
    Cursor *cursor = cursor_of(vm, self);
    if (!cursor_load(vm, cursor) || cursor->next >= cursor->reply.rows.length)
        return NULL;
    Fields fields = cursor->reply.fields;
    Values items = {0};
    for (size_t i = 0; i < (cursor->shape == ROW_SCALAR ? 1 : fields.count); i++) {
        Datum datum = column_get(vm->heap, &cursor->reply.rows.columns[i], cursor->next);
        PUSH(vm->heap, items, driver_value(vm, datum, &fields.items[i]));
    }
    cursor->next++;
    if (py_failed(vm) || cursor->shape == ROW_SCALAR)
        return py_failed(vm) ? NULL : items.items[0];
    if (cursor->shape != ROW_NAMED)
        return cursor->shape == ROW_TUPLE ? py_tuple(vm, items) : mapping_of(vm, fields, items);
    NamedRow *row = NEW_VALUE(vm, NamedRow, &row_class);
    row->tuple.values = items;
    row->fields = fields;
    return &row->tuple.base;
}

static Value *fetch_one(Vm *vm, const Call *call) {
    Value *row = cursor_next(vm, call->self);
    return row || py_failed(vm) ? row : vm->none;
}

// The variant is true for `fetchall`.
static Value *fetch_many(Vm *vm, const Call *call) {
    int64_t wanted = arg(call, "size") ? arg_int(call, "size") : cursor_of(vm, call->self)->batch;
    Value *rows = py_list(vm, NO_VALUES);
    for (int64_t i = 0; call->method->variant || i < wanted; i++) {
        Value *row = context_may_continue(vm->context) ? cursor_next(vm, call->self) : NULL;
        if (!row)
            break;
        list_append(vm, rows, row);
    }
    return py_failed(vm) ? NULL : rows;
}

// Of a column's seven items, every library fills in the first; the others differ, and are None here.
static Value *description(Vm *vm, const Call *call) {
    Values columns = field_names(vm, cursor_of(vm, call->self)->reply.fields);
    Value *none = vm->none;
    for (size_t i = 0; i < columns.count; i++)
        columns.items[i] =
            py_record(vm, "Column", "name type_code display_size internal_size precision scale null_ok",
                      VALUES(columns.items[i], none, none, none, none, none, none));
    return columns.count ? py_tuple(vm, columns) : none;
}

// PostgreSQL's drivers count the rows of a query too, and DuckDB's never counts.
static Value *row_count(Vm *vm, const Call *call) {
    const Cursor *cursor = cursor_of(vm, call->self);
    if (cursor->link->library == LIBRARY_DUCKDB)
        return py_int(vm, -1);
    if (cursor->reply.fields.count && link_usual_library(vm, cursor->link) == LIBRARY_PSYCOPG2)
        return py_int(vm, (int64_t)cursor->reply.rows.length);
    return py_int(vm, cursor->reply.affected);
}

const Method fetch_methods[] = {
    {"fetchone", "", fetch_one, METHOD_EFFECT},
    {"fetchmany", "size: int = None", fetch_many, METHOD_EFFECT},
    {"fetchall", "", fetch_many, METHOD_EFFECT, true},
    {"description", "", description, METHOD_PROPERTY},
    {"rowcount", "", row_count, METHOD_PROPERTY},
    {0},
};

// Variants of `single_row`.
enum {
    AS_SCALAR = 1 << 0,
    AT_LEAST_ONE = 1 << 1,
    AT_MOST_ONE = 1 << 2,
};

static Value *single_row(Vm *vm, const Call *call) {
    Cursor *cursor = (Cursor *)call->self;
    int variant = call->method->variant;
    size_t left = cursor->reply.rows.length - cursor->next;
    if (variant & AS_SCALAR)
        cursor->shape = ROW_SCALAR;
    Value *row = fetch_one(vm, call);
    cursor->next = cursor->reply.rows.length;
    if (row && left == 0 && (variant & AT_LEAST_ONE))
        return py_raise(vm, "sqlalchemy.exc.NoResultFound", "No row was found when one was required");
    if (row && left > 1 && (variant & AT_MOST_ONE))
        return py_raise(vm, "sqlalchemy.exc.MultipleResultsFound",
                        "Multiple rows were found when %s was required",
                        variant & AT_LEAST_ONE ? "exactly one" : "one or none");
    return row;
}

// The variant is a RowShape.
static Value *reshape(Vm *vm, const Call *call) {
    Cursor *cursor = NEW_VALUE(vm, Cursor, &result_class);
    *cursor = *(Cursor *)call->self;
    cursor->shape = (RowShape)call->method->variant;
    return &cursor->base;
}

static Value *keys(Vm *vm, const Call *call) {
    return py_list(vm, field_names(vm, ((Cursor *)call->self)->reply.fields));
}

static Value *returns_rows(Vm *vm, const Call *call) {
    return py_bool(vm, ((Cursor *)call->self)->reply.fields.count > 0);
}

static const Method result_methods[] = {
    {"all", "", fetch_many, METHOD_EFFECT, true},
    {"first", "", single_row, METHOD_EFFECT},
    {"one", "", single_row, METHOD_EFFECT, AT_LEAST_ONE | AT_MOST_ONE},
    {"one_or_none", "", single_row, METHOD_EFFECT, AT_MOST_ONE},
    {"scalar", "", single_row, METHOD_EFFECT, AS_SCALAR},
    {"scalar_one", "", single_row, METHOD_EFFECT, AS_SCALAR | AT_LEAST_ONE | AT_MOST_ONE},
    {"scalar_one_or_none", "", single_row, METHOD_EFFECT, AS_SCALAR | AT_MOST_ONE},
    {"scalars", "", reshape, 0, ROW_SCALAR},
    {"mappings", "", reshape, 0, ROW_MAPPING},
    {"tuples", "", member_self},
    {"keys", "", keys},
    {"returns_rows", "", returns_rows, METHOD_PROPERTY},
    {"close", "", member_none},
    {"__enter__", "", member_self},
    {"__exit__", "*args", member_none},
    {0},
};

const Class result_class = {"CursorResult", "sqlalchemy.engine",
                            .methods = TABLES(result_methods, fetch_methods), .iterate = iterate_self,
                            .next = cursor_next};
