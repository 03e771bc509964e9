// `to_parquet`: a stored type for each column, and the description from which pandas restores the frame.
#include "compiler/pandas/core/object.h"
#include "compiler/pandas/files/input.h"
#include "compiler/pandas/io/io.h"
#include "compiler/pandas/io/output.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/modules/io.h"

static const char *integer_type(Vm *vm, Dtype dtype) {
    const char *name = dtype.bits == 8    ? "TINYINT"
                       : dtype.bits == 16 ? "SMALLINT"
                       : dtype.bits == 32 ? "INTEGER"
                                          : "BIGINT";
    return arena_printf(vm->heap, "%s%s", dtype.is_unsigned ? "U" : "", name);
}

// NULL if the IR's type will do.
static const char *stored_type(Vm *vm, Dtype dtype) {
    Str unit = str_of(dtype.unit ? dtype.unit : "us");
    if (dtype.kind == DT_INT)
        return integer_type(vm, dtype);
    if (dtype.kind == DT_FLOAT)
        return dtype.bits ? "FLOAT" : "DOUBLE";
    if (dtype.kind == DT_DATE)
        return "DATE";
    if (dtype.kind != DT_DATETIME)
        return NULL;
    if (dtype.zone)
        return "TIMESTAMPTZ";
    return str_is(unit, "us") ? NULL : str_is(unit, "ns") ? "TIMESTAMP_NS" : "TIMESTAMP_MS";
}

static Value *description(Vm *vm, Value *name, Value *field, Col col) {
    Dtype dtype = col_plain(col).dtype;
    Value *details = vm->none;
    const char *kind = dtype.kind == DT_STR ? "unicode" : dtype.kind == DT_DATE ? "date" : "object";
    Values categories = {0};
    if (col.dtype.kind == DT_CATEGORY && !dtype_is_time(dtype) && col_categories(vm, col, &categories)) {
        kind = "categorical";
        details = py_dict(vm);
        dict_set_str(vm, details, "num_categories", py_int(vm, (int64_t)categories.count));
        dict_set_str(vm, details, "ordered", py_bool(vm, col.dtype.categories->ordered));
        dict_set_str(vm, details, "categories", py_list(vm, categories));
    } else if (dtype.zone) {
        kind = "datetimetz";
        details = py_dict(vm);
        dict_set_str(vm, details, "timezone", py_cstr(vm, dtype.zone));
        dtype.zone = NULL;
    } else if (dtype_is_numeric(dtype)) {
        kind = dtype_name(vm, (Dtype){dtype.kind, dtype.bits, dtype.is_unsigned});
    }
    Value *entry = py_dict(vm);
    dict_set_str(vm, entry, "name", name);
    dict_set_str(vm, entry, "field_name", field);
    dict_set_str(vm, entry, "pandas_type", py_cstr(vm, kind));
    dict_set_str(vm, entry, "numpy_type", py_cstr(vm, dtype_name(vm, dtype)));
    dict_set_str(vm, entry, "metadata", details);
    return entry;
}

static Value *name_of(Vm *vm, Value *label) {
    return py_call(vm, py_class(vm, &str_class), VALUES(label));
}

static bool add_field(Vm *vm, ParquetWrite *write, Value *name, Col col) {
    for (size_t i = 0; i < write->fields.count; i++) {
        if (str_equal(write->fields.items[i].name, text_of(name)))
            return fail(vm->context, "ValueError", "Duplicate column names found: %s", py_show(vm, name));
    }
    DtypeKind kind = col_plain(col).dtype.kind;
    if (kind == DT_OBJECT || kind == DT_PERIOD || kind == DT_TIMEDELTA) {
        refuse(vm->context, "writing the %s column %s to Parquet", dtype_name(vm, col.dtype),
               py_show(vm, name));
        return context_hint(vm->context, "convert it first, as with %s",
                            kind == DT_TIMEDELTA ? "dt.total_seconds()" : "astype(str)");
    }
    PUSH(vm->heap, write->query.columns, col.expr);
    PUSH(vm->heap, write->fields,
         (Field){text_of(name), col.expr->type, .native_type = stored_type(vm, col_plain(col).dtype), true});
    return true;
}

static Value *describe_labels(Vm *vm, const Frame *frame) {
    bool are_integers = frame->columns.count > 0;
    for (size_t i = 0; i < frame->columns.count; i++)
        are_integers &= col_label(vm, frame->columns.items[i])->cls == &int_class;
    Value *name = frame->column_levels.count ? frame->column_levels.items[0] : vm->none;
    Col labels = {.dtype = {are_integers ? DT_INT : DT_STR}};
    return py_list(vm, VALUES(description(vm, name, name, labels)));
}

// The index's levels come after the columns.
static bool describe_frame(Vm *vm, const Frame *frame, bool with_index, ParquetWrite *write) {
    Cols cols = {0};
    for (size_t i = 0; i < frame->columns.count + (with_index ? frame->index.count : 0); i++) {
        Col col =
            i < frame->columns.count ? frame->columns.items[i] : frame->index.items[i - frame->columns.count];
        if (col.dtype.kind == DT_BOOL)
            col.dtype.doubt = NULL;
        PUSH(vm->heap, cols, object_unwrap(vm, col));
    }
    cols_settle(vm, cols);
    Value *entries = py_list(vm, NO_VALUES);
    Value *levels = py_list(vm, NO_VALUES);
    for (size_t i = 0; i < cols.count; i++) {
        Value *label = col_label(vm, cols.items[i]);
        bool is_level = i >= frame->columns.count;
        Value *name = is_level && py_is_none(label) ? label : name_of(vm, label);
        Value *field = name;
        if (is_level && (py_is_none(label) || cols_find(vm, frame->columns, label) >= 0))
            field = py_strf(vm, "__index_level_%zu__", i - frame->columns.count);
        if (py_failed(vm) || !add_field(vm, write, field, cols.items[i]))
            return false;
        list_append(vm, entries, description(vm, name, field, cols.items[i]));
        if (is_level)
            list_append(vm, levels, field);
    }
    Value *whole = py_dict(vm);
    dict_set_str(vm, whole, "index_columns", levels);
    dict_set_str(vm, whole, "column_indexes", describe_labels(vm, frame));
    dict_set_str(vm, whole, "columns", entries);
    Value *json = module_call(vm, "json", "dumps", (Arguments){VALUES(whole)});
    return json && py_to_text(vm, json, &write->pandas_metadata);
}

static Value *to_parquet(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    Value *target = arg(call, "path");
    if (!target || !py_is_path(vm, target))
        return py_refuse(vm, "to_parquet with anything but a path");
    if (frame->column_levels.count > 1)
        return py_refuse(vm, "writing several levels of column labels to Parquet");
    bool is_range = frame_has_default_index(vm, frame) && py_is_none(col_label(vm, frame->index.items[0]));
    ParquetWrite write = {.query = {frame->rows, .order = frame->order}, .compression = STR("uncompressed")};
    if (arg(call, "compression") && !py_to_text(vm, arg(call, "compression"), &write.compression))
        return NULL;
    if (!names_include("uncompressed snappy gzip zstd brotli lz4 SNAPPY GZIP ZSTD", write.compression))
        return py_refuse(vm, "Parquet with %s compression", write.compression.bytes);
    if (!describe_frame(vm, frame, arg(call, "index") ? arg_bool(call, "index") : !is_range, &write))
        return NULL;
    if (write.fields.count == 0)
        return py_refuse(vm, "writing a Parquet file with no columns");
    Output *output = output_open(vm, call, target);
    if (!output)
        return NULL;
    write.path = output_staging(vm, output);
    if (write.path)
        vm->backend->files->write_parquet(vm->backend->files, &write);
    return output_close(vm, output);
}

const Method to_parquet_methods[] = {
    {"to_parquet",
     "path = None, *, engine: ignored = 'auto', compression = 'snappy', "
     "index: bool = None, partition_cols: refused = None, storage_options: refused = None, "
     "filesystem: refused = None, row_group_size: ignored = None",
     to_parquet, ON_FRAME | METHOD_EFFECT},
    {0},
};
