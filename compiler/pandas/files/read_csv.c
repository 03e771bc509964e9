// `read_csv` and `read_table`, and the reader that gives a file in chunks.
#include "compiler/pandas/files/csv.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/modules/modules.h"

typedef struct CsvReader {
    Value base;
    CsvTable table;
    const Source *source;
    const Frame *whole; // shows that the file is still needed
    int64_t size;
    int64_t next_row;
    bool started;
} CsvReader;

// NULL with no error at the end. A file with no rows still gives one chunk.
static Value *take_rows(Vm *vm, CsvReader *reader, int64_t count) {
    int64_t left = reader->source->past_row - reader->next_row;
    if (left == 0 && reader->started)
        return NULL;
    Source *part = arena_copy(&vm->context->arena, reader->source, sizeof *part);
    part->first_row = reader->next_row;
    part->past_row = reader->next_row + (count < left ? count : left);
    part->estimated_rows = part->past_row - part->first_row;
    reader->next_row = part->past_row;
    reader->started = true;
    return frame_result(vm, csv_frame(vm, &reader->table, part, true));
}

static Value *reader_next(Vm *vm, Value *self) {
    return take_rows(vm, (CsvReader *)self, ((CsvReader *)self)->size);
}

static Value *reader_read(Vm *vm, const Call *call) {
    CsvReader *reader = (CsvReader *)call->self;
    const char *name = call->method->variant ? "size" : "nrows";
    int64_t count = arg(call, name) ? arg_int(call, name) : call->method->variant ? reader->size : INT64_MAX;
    if (count < 0)
        return py_raise(vm, "ValueError", "'nrows' must be an integer >=0");
    Value *chunk = take_rows(vm, reader, count);
    return chunk || py_failed(vm) ? chunk : py_raise(vm, "StopIteration", "%s", "");
}

static const Method reader_methods[] = {
    {"get_chunk", "size: int = None", reader_read, METHOD_EFFECT, true},
    {"read", "nrows: int = None", reader_read, METHOD_EFFECT},
    {"close", "", member_none},
    {"__enter__", "", member_self},
    {"__exit__", "*args", member_none},
    {0},
};

const Class csv_reader_class = {"TextFileReader", "pandas.io.parsers.readers",
                                .methods = TABLES(reader_methods), .iterate = iterate_self,
                                .next = reader_next};

static Value *in_chunks(Vm *vm, const Call *call, const CsvTable *table, const Source *source) {
    int64_t size = arg(call, "chunksize") ? arg_int(call, "chunksize") : INT64_MAX;
    if (size < 1)
        return py_raise(vm, "ValueError", "'chunksize' must be an integer >=1");
    CsvReader *reader = NEW_VALUE(vm, CsvReader, &csv_reader_class);
    *reader = (CsvReader){reader->base, *table, source, frame_scan(vm, source), size};
    return &reader->base;
}

static Value *read_csv(Vm *vm, const Call *call) {
    Files *files = vm->backend->files;
    FileInput input;
    CsvFormat format;
    Values header = {0};
    if (!input_describe(vm, call, arg_or_none(call, "filepath_or_buffer"), &input) ||
        !csv_read_format(vm, call, &input, &format, &header))
        return NULL;
    CsvHead head;
    CsvTable table = {.name = input.name};
    CsvColumns columns = {0};
    CsvFile *file = files->open_csv(files, &input, &format, &head);
    if (!file || !csv_select(vm, call, &head, header, &table) || !csv_describe(vm, call, &table, &columns))
        return NULL;
    // pandas would split at some other character.
    if (!arg(call, "sep") && !arg(call, "delimiter") && table.width < 2) {
        refuse(vm->context, "sep=None for a file that no comma, semicolon, tab or bar separates");
        context_hint(vm->context, "name the separator");
        return NULL;
    }
    const Source *source = files->type_csv(file, table.width, columns);
    if (!source)
        return NULL;
    if (arg(call, "chunksize") || arg_bool(call, "iterator"))
        return in_chunks(vm, call, &table, source);
    return frame_result(vm, csv_frame(vm, &table, source, false));
}

#define CSV_SIGNATURE(separator)                                                                             \
    "filepath_or_buffer, sep = '" separator "', *, delimiter: str = None, header = 'infer', "                \
    "names: list = None, index_col = None, usecols = None, dtype = None, engine: c|python = None, "          \
    "converters = None, true_values: list = None, false_values: list = None, skipinitialspace: bool = "      \
    "False, "                                                                                                \
    "skiprows = None, skipfooter: int = 0, nrows: int = None, na_values = None, keep_default_na: bool = "    \
    "True, "                                                                                                 \
    "na_filter: bool = True, skip_blank_lines: bool = True, parse_dates = None, date_format = None, "        \
    "dayfirst: bool = False, cache_dates: ignored = True, iterator: bool = False, chunksize: int = None, "   \
    "compression = 'infer', thousands: str = None, decimal: str = '.', lineterminator: str = None, "         \
    "quotechar: str = '\"', quoting: int = 0, doublequote: bool = True, escapechar: str = None, "            \
    "comment: str = None, encoding: str = None, encoding_errors: str = 'strict', dialect: refused = None, "  \
    "on_bad_lines: error|warn|skip = 'error', low_memory: ignored = True, memory_map: ignored = False, "     \
    "float_precision: ignored = None, storage_options: refused = None, dtype_backend: refused = ..., "       \
    "delim_whitespace: bool = False, error_bad_lines: bool = True, infer_datetime_format: ignored = False"

const Method read_csv_functions[] = {
    {"read_csv", CSV_SIGNATURE(","), read_csv, METHOD_EFFECT},
    {"read_table", CSV_SIGNATURE("\t"), read_csv, METHOD_EFFECT},
    {0},
};
