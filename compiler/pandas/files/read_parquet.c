// `read_parquet`: a file, a list or a folder of them, with the dtypes and index that pandas recorded.
#include "compiler/base/number.h"
#include "compiler/pandas/compute/dtypes.h"
#include "compiler/pandas/files/input.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/exceptions.h"
#include "compiler/python/modules/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct Dataset {
    ParquetRead read;
    Values partitions; // for each file, a dict of the `key=value` folders that lead to it
    Value *metadata;   // pandas' description of the frame, or None
} Dataset;

// `object[key]`, or None if there is no such thing.
static Value *member(Vm *vm, Value *object, const char *key) {
    Value *found = py_is_dict(object) ? dict_get_str(vm, object, str_of(key)) : NULL;
    return found ? found : vm->none;
}

static Str text_member(Vm *vm, Value *object, const char *key) {
    Value *found = member(vm, object, key);
    return py_is_str(found) ? text_of(found) : STR("");
}

static Values list_member(Vm *vm, Value *object, const char *key) {
    Value *found = member(vm, object, key);
    return py_is_list(found) ? items_of(found) : NO_VALUES;
}

static Value *partition_value(Vm *vm, Str encoded) {
    Text text = {vm->heap};
    for (size_t i = 0; i < encoded.length; i++) {
        char digits[3] = {0};
        if (encoded.bytes[i] == '%' && i + 2 < encoded.length)
            memcpy(digits, encoded.bytes + i + 1, 2);
        bool is_escape = strspn(digits, "0123456789abcdefABCDEF") == 2;
        text_add_byte(&text, (char)(is_escape ? strtol(digits, NULL, 16) : encoded.bytes[i]));
        i += is_escape ? 2 : 0;
    }
    return str_is(encoded, "__HIVE_DEFAULT_PARTITION__") ? vm->none : py_str(vm, text_str(&text));
}

// As in Arrow, names that start with "." or "_" are passed over.
static bool add_path(Vm *vm, Dataset *dataset, const char *path, Value *partition) {
    if (path_type(vm, path, true) != S_IFDIR) {
        const char *real = path_real(vm, path);
        PUSH(vm->heap, dataset->read.paths, str_of(real ? real : ""));
        PUSH(vm->heap, dataset->partitions, partition);
        return real != NULL;
    }
    Values names = {0};
    if (!path_list(vm, path, &names))
        return exception_raise_os(vm, errno, path) != NULL;
    for (size_t i = 0; i < names.count && !py_failed(vm); i++) {
        Str name = text_of(names.items[i]);
        const char *inner = path_join(vm, path, name.bytes);
        ptrdiff_t sign = path_type(vm, inner, true) == S_IFDIR ? str_find(name, STR("="), 0) : -1;
        Value *keys = py_call_method(vm, partition, "copy", NO_VALUES);
        if (keys && sign > 0)
            dict_set(vm, keys, py_str(vm, str_slice(name, 0, (size_t)sign)),
                     partition_value(vm, str_slice(name, (size_t)sign + 1, name.length)));
        if (keys && name.bytes[0] != '.' && name.bytes[0] != '_')
            add_path(vm, dataset, inner, keys);
    }
    return !py_failed(vm);
}

static const Source *open_dataset(Vm *vm, Value *given, Dataset *dataset) {
    Values paths = py_is_list(given) ? items_of(given) : VALUES(given);
    for (size_t i = 0; i < paths.count; i++) {
        if (!py_is_path(vm, paths.items[i])) {
            refuse(vm->context, "read_parquet of anything but a path");
            return NULL;
        }
        const char *path = input_path(vm, paths.items[i]);
        if (!path || !add_path(vm, dataset, path, py_dict(vm)))
            return NULL;
    }
    if (dataset->read.paths.count == 0) {
        refuse(vm->context, "read_parquet of a folder with no files");
        return NULL;
    }
    const Source *source = vm->backend->files->open_parquet(vm->backend->files, &dataset->read);
    dataset->metadata = vm->none;
    if (source && dataset->read.pandas_metadata.length)
        dataset->metadata =
            module_call(vm, "json", "loads", (Arguments){VALUES(py_str(vm, dataset->read.pandas_metadata))});
    return dataset->metadata ? source : NULL;
}

static Dtype stored_dtype(const Field *field) {
    static const struct {
        const char *name;
        Dtype dtype;
    } narrow[] = {
        {"TINYINT", {DT_INT, 8}},
        {"UTINYINT", {DT_INT, 8, true}},
        {"SMALLINT", {DT_INT, 16}},
        {"USMALLINT", {DT_INT, 16, true}},
        {"INTEGER", {DT_INT, 32}},
        {"UINTEGER", {DT_INT, 32, true}},
        {"FLOAT", {DT_FLOAT, 32}},
        {"UBIGINT", {DT_INT, 0, true}},
        {"TIMESTAMP_NS", {DT_DATETIME, .unit = "ns"}},
    };
    for (size_t i = 0; i < COUNT_OF(narrow); i++) {
        if (str_is(str_of(field->native_type), narrow[i].name))
            return narrow[i].dtype;
    }
    return dtype_of_field(field);
}

// Only files that `to_parquet` wrote here list their categories.
static Col as_category(Vm *vm, const Frame *frame, Col col, Value *details) {
    bool ordered = member(vm, details, "ordered") == vm->true_value;
    Value *listed = member(vm, details, "categories");
    if (ordered && !py_is_list(listed))
        col.expr = frame_check(
            vm, frame, col.expr, col.expr,
            (Complaint){NULL,
                        arena_printf(vm->heap, "the order of the categories of %s, in a Parquet file",
                                     py_show(vm, col.label)),
                        "leave the column out, or save it as text"});
    return col_categorize(vm, frame, col,
                          py_is_list(listed) ? categories_new(vm, items_of(listed), ordered) : NULL);
}

static Col as_timedelta(Vm *vm, Col col, Dtype dtype) {
    Ir *ir = vm->ir;
    Str unit = str_of(dtype.unit ? dtype.unit : "us");
    int64_t scale = str_is(unit, "us") ? 1 : str_is(unit, "s") ? 1000000 : 1000;
    Op op = str_is(unit, "ns") ? OP_FLOOR_DIVIDE : OP_MULTIPLY;
    return (Col){col.label, ir_call(ir, op, EXPRS(col.expr, ir_int(ir, scale))), dtype};
}

// `entry` is what pandas recorded of the column, or None.
static Col restore(Vm *vm, const Frame *frame, Col col, Value *entry) {
    Value *details = member(vm, entry, "metadata");
    Str named = text_member(vm, entry, "numpy_type");
    Dtype dtype = {DT_RAW};
    if (str_is(text_member(vm, entry, "pandas_type"), "categorical") && col.dtype.kind == DT_STR)
        return as_category(vm, frame, col, details);
    if (str_starts_with(named, STR("period")) || str_starts_with(named, STR("interval")))
        refuse(vm->context, "the %s column %s, in a Parquet file", named.bytes, py_show(vm, col.label));
    else if (named.length && !dtype_parse(vm, py_str(vm, named), &dtype))
        context_clear_error(vm->context);
    if (dtype.kind == DT_TIMEDELTA && col.dtype.kind == DT_INT)
        return as_timedelta(vm, col, dtype);
    if (dtype.kind == DT_DATETIME && col.dtype.kind == DT_DATETIME)
        col.dtype.unit = dtype.unit && str_is(str_of(dtype.unit), "s") ? "ms" : dtype.unit;
    if (col.dtype.zone && text_member(vm, details, "timezone").length)
        col.dtype.zone = text_member(vm, details, "timezone").bytes;
    col.dtype.masked = dtype.masked && dtype.kind == col.dtype.kind;
    return col_may_gain_missing(vm, frame->rows, col);
}

static Value *entry_for(Vm *vm, const Dataset *dataset, Str field) {
    Values entries = list_member(vm, dataset->metadata, "columns");
    for (size_t i = 0; i < entries.count; i++) {
        if (str_equal(text_member(vm, entries.items[i], "field_name"), field))
            return entries.items[i];
    }
    return vm->none;
}

// A category of each file's value, of integers if all are.
static Col partition_column(Vm *vm, const Dataset *dataset, Value *key, const Expr *file_number) {
    Values values = {0};
    bool are_integers = true;
    int64_t number = 0;
    for (size_t i = 0; i < dataset->partitions.count; i++) {
        PUSH(vm->heap, values, member(vm, dataset->partitions.items[i], text_of(key).bytes));
        are_integers &= py_is_none(values.items[i]) || number_parse_int(text_of(values.items[i]), &number);
    }
    Value *distinct = py_dict(vm);
    Exprs choices = EXPRS(file_number);
    for (size_t i = 0; i < values.count; i++) {
        Value *value = values.items[i];
        if (are_integers && py_is_str(value) && number_parse_int(text_of(value), &number))
            value = py_int(vm, number);
        if (!py_is_none(value))
            dict_set(vm, distinct, value, value);
        PUSH(vm->heap, choices, col_of_value(vm, value).expr);
    }
    py_to_values(vm, distinct, &values);
    return (Col){key,
                 ir_call(vm->ir, OP_CHOOSE, choices),
                 {DT_CATEGORY, .categories = categories_new(vm, values, false)}};
}

static Frame *frame_of_dataset(Vm *vm, const Dataset *dataset, const Source *source) {
    Frame *frame = frame_scan(vm, source);
    frame->columns.count -= 2;
    const Expr *file_number = frame->columns.items[frame->columns.count].expr;
    for (size_t i = 0; i < frame->columns.count; i++) {
        Col *col = &frame->columns.items[i];
        col->dtype = stored_dtype(&source->fields.items[i]);
        *col =
            col_labelled(restore(vm, frame, *col, entry_for(vm, dataset, text_of(col->label))), col->label);
    }
    Value *key = NULL;
    Value *ignored = NULL;
    for (size_t cursor = 0; dict_next(dataset->partitions.items[0], &cursor, &key, &ignored);)
        frame_put(vm, frame, partition_column(vm, dataset, key, file_number));
    return py_failed(vm) ? NULL : frame;
}

static Value *comparison(Vm *vm, const Frame *frame, Value *filter) {
    static const char *const methods[][2] = {{"=", "eq"},  {"==", "eq"},   {"!=", "ne"},
                                             {"<", "lt"},  {"<=", "le"},   {">", "gt"},
                                             {">=", "ge"}, {"in", "isin"}, {"not in", "isin"}};
    Values parts = py_is_tuple(filter) || py_is_list(filter) ? items_of(filter) : NO_VALUES;
    for (size_t i = 0; parts.count == 3 && py_is_str(parts.items[1]) && i < COUNT_OF(methods); i++) {
        if (!str_is(text_of(parts.items[1]), methods[i][0]))
            continue;
        Value *series = &frame_series(vm, frame, col_plain(frame_column(vm, frame, parts.items[0])))->base;
        Value *holds =
            py_failed(vm) ? NULL : py_call_method(vm, series, methods[i][1], VALUES(parts.items[2]));
        if (str_is(text_of(parts.items[1]), "not in"))
            return py_unary(vm, PY_INVERT, holds);
        return holds ? py_binary(vm, PY_AND, holds, py_call_method(vm, series, "notna", NO_VALUES)) : NULL;
    }
    return py_raise(vm, "ValueError", "%s is not a valid filter", py_show(vm, filter));
}

// `filters` is a list of (column, operator, value) that must all hold, or a list of such lists.
static Frame *apply_filters(Vm *vm, const Frame *frame, Values filters) {
    Values first = py_is_list(filters.items[0]) ? items_of(filters.items[0]) : NO_VALUES;
    Values alternatives = first.count && !py_is_str(first.items[0]) ? filters : VALUES(py_list(vm, filters));
    Exprs any = {0};
    for (size_t i = 0; i < alternatives.count && py_to_values(vm, alternatives.items[i], &filters); i++) {
        Exprs all = {0};
        for (size_t j = 0; j < filters.count; j++) {
            Value *holds = comparison(vm, frame, filters.items[j]);
            if (!holds)
                return NULL;
            PUSH(vm->heap, all, frame_align(vm, frame, holds).expr);
        }
        PUSH(vm->heap, any, ir_all(vm->ir, all));
    }
    Frame *kept = frame_filter(vm, frame, ir_any(vm->ir, any));
    if (kept)
        frame_renumber(vm, kept);
    return kept;
}

// A range is only recorded, and holds for as long as the count of rows fits it.
static void restore_range(Vm *vm, Frame *frame, Value *range) {
    Ir *ir = vm->ir;
    Value *bounds[] = {member(vm, range, "start"), member(vm, range, "stop"), member(vm, range, "step")};
    Value *name = member(vm, range, "name");
    int64_t length = 0;
    if (!py_is_int(bounds[0]) || !py_is_int(bounds[1]) || !py_is_int(bounds[2]) || !int_of(bounds[2]) ||
        (int_of(bounds[0]) == 0 && int_of(bounds[2]) == 1 && py_is_none(name)) ||
        !frame_length(vm, frame, &length))
        return;
    if (length !=
        int_of(py_length(vm, py_range(vm, int_of(bounds[0]), int_of(bounds[1]), int_of(bounds[2])))))
        return;
    const Expr *steps = IR(ir, MULTIPLY, frame_position(vm, frame), ir_int(ir, int_of(bounds[2])));
    frame->index.items[0] = col_labelled(col_of(IR(ir, ADD, steps, ir_int(ir, int_of(bounds[0])))), name);
}

static void restore_labels(Vm *vm, const Dataset *dataset, Frame *frame) {
    Values levels = list_member(vm, dataset->metadata, "column_indexes");
    if (levels.count > 1)
        refuse(vm->context, "a Parquet file with several levels of column labels");
    if (levels.count != 1)
        return;
    if (!py_is_none(member(vm, levels.items[0], "name")))
        PUSH(vm->heap, frame->column_levels, member(vm, levels.items[0], "name"));
    int64_t number = 0;
    for (size_t i = 0;
         str_is(text_member(vm, levels.items[0], "pandas_type"), "int64") && i < frame->columns.count; i++) {
        if (number_parse_int(text_of(frame->columns.items[i].label), &number))
            frame->columns.items[i].label = py_int(vm, number);
    }
}

// Moves the recorded levels to the index, and keeps the `wanted` columns, or all if that is NULL.
static Frame *arrange(Vm *vm, const Dataset *dataset, const Frame *whole, Value *wanted) {
    Values recorded = list_member(vm, dataset->metadata, "index_columns");
    Frame *frame = frame_with(vm, whole, &frame_class, (Cols){0});
    Cols levels = {0};
    for (size_t i = 0; i < recorded.count; i++) {
        if (py_is_dict(recorded.items[i]))
            restore_range(vm, frame, recorded.items[i]);
        else if (cols_find(vm, whole->columns, recorded.items[i]) >= 0)
            PUSH(vm->heap, levels, frame_column(vm, whole, recorded.items[i]));
    }
    Values labels = wanted ? items_of(wanted) : frame_labels(vm, whole);
    for (size_t i = 0; i < labels.count; i++) {
        ptrdiff_t at = wanted ? cols_find(vm, whole->columns, labels.items[i]) : (ptrdiff_t)i;
        if (at < 0)
            fail(vm->context, "ValueError", "No match for the column %s in the file",
                 py_show(vm, labels.items[i]));
        else if (cols_find(vm, levels, labels.items[i]) < 0)
            PUSH(vm->heap, frame->columns, whole->columns.items[at]);
    }
    for (size_t i = 0; i < levels.count; i++)
        levels.items[i].label = member(vm, entry_for(vm, dataset, text_of(levels.items[i].label)), "name");
    if (levels.count)
        frame->index = levels;
    restore_labels(vm, dataset, frame);
    return frame;
}

static Value *read_parquet(Vm *vm, const Call *call) {
    Dataset dataset = {0};
    const Source *source = open_dataset(vm, arg_or_none(call, "path"), &dataset);
    Frame *frame = source ? frame_of_dataset(vm, &dataset, source) : NULL;
    if (frame && arg_list(call, "filters").count)
        frame = apply_filters(vm, frame, arg_list(call, "filters"));
    return frame ? frame_result(vm, arrange(vm, &dataset, frame, arg(call, "columns"))) : NULL;
}

const Method read_parquet_functions[] = {
    {"read_parquet",
     "path, engine: ignored = 'auto', columns: list = None, storage_options: refused = None, "
     "dtype_backend: refused = ..., filesystem: refused = None, filters: list = None",
     read_parquet, METHOD_EFFECT},
    {0},
};
