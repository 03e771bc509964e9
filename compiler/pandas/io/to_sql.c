// `to_sql`: names and storage for a frame's columns, and the write's transaction.
#include "compiler/pandas/io/to_sql.h"

#include "compiler/pandas/core/object.h"
#include "compiler/pandas/io/io.h"
#include "compiler/pandas/io/warehouses.h"
#include "compiler/pandas/registry.h"

static Storage integer_storage(Dtype dtype) {
    int bits = (dtype.bits ? dtype.bits : 64) + dtype.is_unsigned;
    if (bits <= 16)
        return STORED_INT16;
    return bits <= 32 ? STORED_INT32 : STORED_PLAIN;
}

static Storage storage_of(Dtype dtype) {
    if (dtype.kind == DT_INT)
        return integer_storage(dtype);
    if (dtype.kind == DT_FLOAT && dtype.bits)
        return STORED_FLOAT32;
    if (dtype.kind == DT_DATE)
        return STORED_DATE;
    return dtype.zone ? STORED_INSTANT : STORED_PLAIN;
}

// pandas writes a timedelta as a count of its own unit.
static const Expr *timedelta_count(Vm *vm, Col col) {
    Ir *ir = vm->ir;
    Str unit = str_of(col.dtype.unit ? col.dtype.unit : "us");
    py_warn(vm, "the timedelta column %s is written as integers, in %s", py_show(vm, col.label), unit.bytes);
    if (str_is(unit, "ns"))
        return IR(ir, MULTIPLY, col.expr, ir_int(ir, 1000));
    if (str_is(unit, "us"))
        return col.expr;
    return IR(ir, FLOOR_DIVIDE, col.expr, ir_int(ir, str_is(unit, "ms") ? 1000 : 1000000));
}

// A column that is read and written unchanged keeps a type that pandas lacks: any within its own database,
// and in another those that both have. Returns whether it does.
static bool keep_stored_type(Vm *vm, const Write *write, const Expr *expr, Field *field) {
    while (expr->kind == EXPR_SIDE)
        expr = expr->args.items[0];
    if (expr->kind != EXPR_FIELD || expr->rel->kind != REL_SCAN)
        return false;
    const Source *source = expr->rel->source;
    if (source->database == write->database && expr->type == TYPE_OPAQUE) {
        field->native_type = source->fields.items[expr->index].native_type;
        return true;
    }
    if (!vm->backend->keeps_type(vm->backend, source, expr->index, write->database, field))
        return false;
    if (expr->type == TYPE_OPAQUE)
        *field = (Field){field->name, TYPE_TEXT, STORED_OTHER, field->native_type, true};
    return true;
}

// Whether the dtype is one that reading the column would give it, and not a new reading of the same numbers.
static bool is_as_read(Col col) {
    return !col.dtype.zone && (col.expr->type != TYPE_INT || col.dtype.kind == DT_TIMEDELTA);
}

bool write_add_column(Vm *vm, Write *write, const Frame *frame, Col col) {
    Text name = {vm->heap};
    if (!py_add_str(vm, &name, col_label(vm, col)))
        return false;
    if (name.length == 0)
        return fail(vm->context, "sqlalchemy.exc.ArgumentError",
                    "Column must be constructed with a non-blank name");
    for (size_t i = 0; i < write->fields.count; i++) {
        if (str_equal(write->fields.items[i].name, text_str(&name)))
            return fail(vm->context, "sqlalchemy.exc.DuplicateColumnError",
                        "A column with name '%s' is already present in table '%.*s'.", name.bytes,
                        STR_ARGS(write->table.name));
    }
    col = object_as_number(vm, col_plain(col));
    if (col.dtype.kind == DT_PERIOD ||
        (col.dtype.kind == DT_OBJECT && col.dtype.tags & (1U << TAG_HANDLE | 1U << TAG_TIME))) {
        refuse(vm->context, "writing the column \"%s\", whose values have no SQL type", name.bytes);
        return context_hint(vm->context, "convert it first, as with astype(str)");
    }
    if (col.dtype.kind == DT_OBJECT)
        col = object_text(vm, frame, col);
    Field field = {text_str(&name), col.expr->type, storage_of(col.dtype), .nullable = true};
    bool is_kept = is_as_read(col) && keep_stored_type(vm, write, col.expr, &field);
    if (col.dtype.kind == DT_TIMEDELTA && !is_kept)
        col.expr = timedelta_count(vm, col);
    if (field.type == TYPE_NULL || (field.type == TYPE_OPAQUE && !is_kept))
        field.type = TYPE_TEXT;
    PUSH(vm->heap, write->query.columns,
         field.type == col.expr->type ? col.expr : ir_cast(vm->ir, col.expr, field.type));
    PUSH(vm->heap, write->fields, field);
    return !py_failed(vm);
}

// Gives the index levels the names that they are written under.
static bool name_levels(Vm *vm, const Call *call, Frame *frame) {
    Values given = arg_exists(call, "index_label") ? arg_list(call, "index_label") : (Values){0};
    if (given.count && given.count != frame->index.count)
        return fail(vm->context, "ValueError",
                    "Length of 'index_label' should match number of levels, which is %zu",
                    frame->index.count);
    for (size_t i = 0; i < frame->index.count; i++) {
        Col *level = &frame->index.items[i];
        if (given.count)
            level->label = given.items[i];
        else if (py_is_none(col_label(vm, *level)))
            level->label = frame->index.count == 1 && cols_find(vm, frame->columns, py_cstr(vm, "index")) < 0
                               ? py_cstr(vm, "index")
                               : py_strf(vm, "level_%zu", i);
        if (cols_find(vm, frame->columns, level->label) >= 0)
            return fail(vm->context, "ValueError",
                        "duplicate name in index/columns: cannot insert %s, already exists",
                        py_show(vm, level->label));
    }
    return true;
}

// `types` is one type for all the columns, or a dict by label.
static bool declare_types(Vm *vm, Write *write, Cols cols, size_t level_count, Value *types) {
    const char **declared = NEW_ARRAY(vm->heap, const char *, cols.count);
    for (size_t i = py_is_dict(types) ? 0 : level_count; i < cols.count; i++) {
        Value *type = py_is_dict(types) ? dict_get(vm, types, col_label(vm, cols.items[i])) : types;
        declared[i] = type ? sql_type_spelling(vm, type) : NULL;
    }
    write->declared_types = declared;
    return !py_failed(vm);
}

static bool find_keys(Vm *vm, Write *write, const Frame *frame, Cols cols, Values labels) {
    for (size_t i = 0; i < labels.count; i++) {
        ptrdiff_t at = cols_find(vm, cols, labels.items[i]);
        if (at < 0 && cols_find(vm, frame->index, labels.items[i]) >= 0) {
            fail(vm->context, "KeyError", "the key %s is in the index", py_show(vm, labels.items[i]));
            return context_hint(vm->context, "pass index=True");
        }
        if (at < 0)
            return frame_no_such_column(vm, frame, labels.items[i]);
        PUSH(vm->heap, write->keys, (size_t)at);
    }
    return true;
}

static bool describe_write(Vm *vm, const Call *call, Frame *frame, Write *write) {
    bool with_index = arg_bool(call, "index");
    if (with_index && !name_levels(vm, call, frame))
        return false;
    Cols cols = with_index ? frame_all_cols(vm, frame) : frame->columns;
    if (cols.count == 0)
        return refuse(vm->context, "writing a table with no columns");
    write->query = (Query){frame->rows, .order = frame->sorted ? frame->order : (Order){0}};
    for (size_t i = 0; i < cols.count; i++) {
        if (!write_add_column(vm, write, frame, cols.items[i]))
            return false;
    }
    if (arg(call, "keys") && !find_keys(vm, write, frame, cols, arg_list(call, "keys")))
        return false;
    return !arg(call, "dtype") ||
           declare_types(vm, write, cols, cols.count - frame->columns.count, arg(call, "dtype"));
}

static bool choose_if_exists(Vm *vm, const Call *call, IfExists *if_exists) {
    static const char *const names[] = {"fail", "replace", "append", "delete_rows"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        *if_exists = (IfExists)i;
        if (str_is(arg_str(call, "if_exists"), names[i]))
            return true;
    }
    return fail(vm->context, "ValueError", "'%s' is not valid for if_exists",
                arg_str(call, "if_exists").bytes);
}

Value *write_frame(Vm *vm, const Call *call, const Frame *frame, IfExists if_exists) {
    Link *link = link_of(vm, arg(call, "con"));
    if (!link)
        return NULL;
    Write write = {link->database,
                   {arg(call, "schema") ? arg_str(call, "schema") : STR(""), arg_str(call, "name")},
                   if_exists};
    write.table = warehouse_table_name(link, write.table);
    if (write.table.name.length == 0)
        return py_raise(vm, "ValueError", "Empty table name specified");
    int64_t written = 0;
    if (!describe_write(vm, call, frame_as_table(vm, frame), &write) ||
        !link_will_change(vm, link, write.table.name))
        return NULL;
    if (!vm->backend->write(vm->backend, &write, &written)) {
        link_blame_pandas(vm, link);
        return NULL;
    }
    // pandas leaves SQLAlchemy's open transaction to the script, and commits any other library's.
    if (link->library != LIBRARY_SQLALCHEMY && !link_finish(vm, link, TRANSACTION_COMMIT))
        return NULL;
    return py_int(vm, written);
}

static Value *to_sql(Vm *vm, const Call *call) {
    Value *method = arg(call, "method");
    if (method && !(py_is_str(method) && str_is(text_of(method), "multi"))) {
        refuse(vm->context, "to_sql(method=%s)", py_show(vm, method));
        return py_hint(vm, "leave it out: rows are written in bulk, and downframe.upsert merges them by key");
    }
    IfExists if_exists = IF_EXISTS_FAIL;
    return choose_if_exists(vm, call, &if_exists) ? write_frame(vm, call, self_frame(call), if_exists) : NULL;
}

const Method to_sql_methods[] = {
    {"to_sql",
     "name: str, con, schema: str = None, if_exists: str = 'fail', index: bool = True, "
     "index_label: list = None, chunksize: ignored = None, dtype = None, method = None",
     to_sql, ON_BOTH | METHOD_EFFECT},
    {0},
};
