// `read_sql`, `read_sql_query` and `read_sql_table`.
#include "compiler/pandas/io/link.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/modules/modules.h"

typedef struct Chunks {
    Value base;
    const Frame *frame;
    int64_t size;
    int64_t start; // of the next one
    bool renumbered;
} Chunks;

// A result with no rows still gives one chunk.
static Value *chunks_next(Vm *vm, Value *self) {
    Chunks *chunks = (Chunks *)self;
    int64_t length = 0;
    if (!frame_length(vm, chunks->frame, &length) || (chunks->start > 0 && chunks->start >= length))
        return NULL;
    Frame *chunk = frame_limit(vm, chunks->frame, chunks->start, chunks->size);
    chunks->start += chunks->size;
    if (chunk && chunks->renumbered)
        frame_renumber(vm, chunk);
    return frame_result(vm, chunk);
}

static const Class chunks_class = {"generator", .iterate = iterate_self, .next = chunks_next};

static Value *in_chunks(Vm *vm, const Call *call, const Frame *frame) {
    if (arg_int(call, "chunksize") <= 0)
        return py_refuse(vm, "a chunksize that is not positive");
    Chunks *chunks = NEW_VALUE(vm, Chunks, &chunks_class);
    *chunks = (Chunks){chunks->base, frame, arg_int(call, "chunksize"), 0, !arg(call, "index_col")};
    return &chunks->base;
}

// `how` is None, a format, a unit, or a dict of arguments for `to_datetime`.
static Col parse_date_column(Vm *vm, const Frame *frame, Col col, Value *how) {
    if (col.dtype.kind == DT_DATE && py_is_none(how))
        col.dtype = (Dtype){DT_DATETIME, .unit = "s"};
    if (col.dtype.kind == DT_DATETIME && !py_is_dict(how))
        return col;
    Arguments arguments = {VALUES(frame_result(vm, frame_series(vm, frame, col)))};
    if (py_is_dict(how)) {
        Value *key = NULL;
        Value *value = NULL;
        for (size_t cursor = 0; dict_next(how, &cursor, &key, &value) && py_is_str(key);)
            PUSH(vm->heap, arguments.keywords, (Keyword){text_of(key), value});
    } else {
        if (py_is_none(how) && dtype_is_number(col.dtype))
            how = py_cstr(vm, "s");
        bool is_unit = py_is_str(how) && names_include("D d h m s ms us ns", text_of(how));
        PUSH(vm->heap, arguments.keywords, (Keyword){STR("errors"), py_cstr(vm, "coerce")});
        PUSH(vm->heap, arguments.keywords, (Keyword){is_unit ? STR("unit") : STR("format"), how});
    }
    Value *pandas = vm_import(vm, STR("pandas"));
    const Frame *parsed =
        pandas ? as_frame(py_call_method_with(vm, pandas, "to_datetime", &arguments)) : NULL;
    return parsed ? parsed->columns.items[0] : col_failed(vm);
}

// Names that are no columns are passed over, as in pandas.
static bool parse_dates(Vm *vm, Frame *frame, Value *wanted) {
    if (!wanted || py_is_bool(wanted))
        return true;
    Values names = VALUES(wanted);
    if (!value_is_scalar(wanted) && !py_to_values(vm, wanted, &names))
        return false;
    for (size_t i = 0; i < names.count && !py_failed(vm); i++) {
        ptrdiff_t at = cols_find(vm, frame->columns, names.items[i]);
        Value *how = py_is_dict(wanted) ? dict_get(vm, wanted, names.items[i]) : vm->none;
        if (at >= 0)
            frame->columns.items[at] = parse_date_column(vm, frame, frame->columns.items[at], how);
    }
    return !py_failed(vm);
}

// Applies the arguments that tables and queries share.
static Value *finish_read(Vm *vm, const Call *call, Frame *frame) {
    if (!frame)
        return NULL;
    for (size_t i = 0; i < frame->columns.count; i++) {
        Col *col = &frame->columns.items[i];
        if (col->dtype.kind == DT_BOOL && col->expr->nullable)
            *col = col_with_none(vm, frame->rows, *col);
    }
    if (!parse_dates(vm, frame, arg(call, "parse_dates")))
        return NULL;
    Value *result = frame_result(vm, frame);
    if (result && arg(call, "dtype"))
        result = py_call_method(vm, result, "astype", VALUES(arg(call, "dtype")));
    if (result && arg(call, "index_col"))
        result = py_call_method(vm, result, "set_index", VALUES(arg(call, "index_col")));
    return result && arg(call, "chunksize") ? in_chunks(vm, call, as_frame(result)) : result;
}

static Value *read_table(Vm *vm, const Call *call, const Source *source) {
    Frame *frame = frame_scan(vm, source);
    for (size_t i = 0; i < frame->columns.count; i++) {
        if (frame->columns.items[i].dtype.kind == DT_DATE)
            frame->columns.items[i].dtype = (Dtype){DT_DATETIME, .unit = "s"};
    }
    Values wanted = arg_list(call, "columns");
    if (wanted.count) {
        Values labels = arg_list(call, "index_col");
        labels.capacity = 0;
        for (size_t i = 0; i < wanted.count; i++)
            PUSH(vm->heap, labels, wanted.items[i]);
        Cols chosen = {0};
        if (!frame_columns(vm, frame, labels, &chosen))
            return NULL;
        frame->columns = chosen;
    }
    return finish_read(vm, call, frame);
}

static Value *read_query(Vm *vm, const Call *call, Link *link) {
    Statement statement;
    if (!link_prepare(vm, link, arg(call, "sql"), arg(call, "params"), &statement))
        return NULL;
    Frame *frame = link_read(vm, link, &statement);
    if (!frame)
        link_blame_pandas(vm, link);
    return finish_read(vm, call, frame);
}

static Value *read_sql_table(Vm *vm, const Call *call) {
    Link *link = link_of(vm, arg(call, "con"));
    TableName name = {arg(call, "schema") ? arg_str(call, "schema") : STR(""), arg_str(call, "table_name")};
    const Source *source = NULL;
    if (!link || !link_find_table(vm, link, name, &source))
        return NULL;
    if (!source)
        link_no_such_table(vm, link, name, "ValueError");
    return source ? read_table(vm, call, source) : NULL;
}

static Value *read_sql_query(Vm *vm, const Call *call) {
    Link *link = link_of(vm, arg(call, "con"));
    return link ? read_query(vm, call, link) : NULL;
}

static Value *read_sql(Vm *vm, const Call *call) {
    Link *link = link_of(vm, arg(call, "con"));
    Value *sql = arg(call, "sql");
    if (!link)
        return NULL;
    if (!sql || !py_is_str(sql))
        return read_query(vm, call, link);
    TableName name = {STR(""), text_of(sql)};
    bool is_one_word = str_find(name.name, STR(" "), 0) < 0 && str_find(name.name, STR("\n"), 0) < 0;
    const Source *source = NULL;
    if ((is_one_word || !statement_only_reads(name.name)) && !link_find_table(vm, link, name, &source))
        return NULL;
    if (source) {
        link->in_transaction |= link->library == LIBRARY_SQLALCHEMY && !link->autocommit;
        return read_table(vm, call, source);
    }
    if (is_one_word && !statement_only_reads(name.name)) {
        link_no_such_table(vm, link, name, "pandas.errors.DatabaseError");
        return NULL;
    }
    return read_query(vm, call, link);
}

const Method read_sql_functions[] = {
    {"read_sql",
     "sql, con, index_col: list = None, coerce_float: refused = True, params = None, parse_dates = None, "
     "columns: list = None, chunksize: int = None, dtype_backend: refused = ..., dtype = None",
     read_sql, METHOD_EFFECT},
    {"read_sql_query",
     "sql, con, index_col: list = None, coerce_float: refused = True, params = None, parse_dates = None, "
     "chunksize: int = None, dtype = None, dtype_backend: refused = ...",
     read_sql_query, METHOD_EFFECT},
    {"read_sql_table",
     "table_name: str, con, schema: str = None, index_col: list = None, coerce_float: refused = True, "
     "parse_dates = None, columns: list = None, chunksize: int = None, dtype_backend: refused = ...",
     read_sql_table, METHOD_EFFECT},
    {0},
};
