// `read_json`, of a document or of JSON Lines, and the reader that gives those in chunks.
#include "compiler/pandas/core/invoke.h"
#include "compiler/pandas/files/json.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/modules/modules.h"

typedef struct JsonReader {
    Value base;
    Call call;
    const char *name;
    Value *whole; // holds the text
    Str rest;
    int64_t line;
    int64_t rows;
    int64_t row_limit;
} JsonReader;

// Python writes a missing float as NaN, which JSON lacks.
static Value *without_nan(Vm *vm, Str text) {
    if (str_find(text, STR("NaN"), 0) < 0)
        return py_str(vm, text);
    Text clean = {vm->heap};
    bool is_quoted = false;
    for (size_t at = 0; at < text.length;) {
        Str rest = str_slice(text, at, text.length);
        bool is_nan = !is_quoted && str_starts_with(rest, STR("NaN"));
        size_t length = is_nan ? 3 : rest.bytes[0] == '\\' && rest.length > 1 ? 2 : 1;
        text_add_str(&clean, is_nan ? STR("null") : str_slice(rest, 0, length));
        is_quoted ^= rest.bytes[0] == '"';
        at += length;
    }
    return py_str(vm, text_str(&clean));
}

static Value *decode(Vm *vm, Str text) {
    Value *data = module_call(vm, "json", "loads", (Arguments){VALUES(without_nan(vm, text))});
    if (!data && vm->context->error.status == STATUS_RAISED)
        vm->context->error.exception = "ValueError";
    return data;
}

static Value *construct(Vm *vm, const Call *call, Value *data) {
    const char *cls = arg_is(call, "typ", "series") ? "Series" : "DataFrame";
    Str orient = arg(call, "orient") ? arg_str(call, "orient") : STR("");
    if (str_is(orient, "index") && arg_is(call, "typ", "frame")) {
        Arguments arguments = {VALUES(data), KEYWORDS(KEYWORD("orient", arg(call, "orient")))};
        return py_call_method_with(vm, py_class(vm, &frame_class), "from_dict", &arguments);
    }
    if (!str_is(orient, "split") || !py_is_dict(data))
        return module_call(vm, "pandas", cls, (Arguments){VALUES(data)});
    Keywords parts = {0};
    Value *key = NULL;
    Value *part = NULL;
    for (size_t cursor = 0; dict_next(data, &cursor, &key, &part);) {
        if (!names_include(arg_is(call, "typ", "series") ? "name index data" : "columns index data",
                           text_of(key)))
            return py_raise(vm, "ValueError", "JSON data had unexpected key(s): %s", text_of(key).bytes);
        PUSH(vm->heap, parts, {text_of(key), part});
    }
    return module_call(vm, "pandas", cls, (Arguments){.keywords = parts});
}

static Frame *frame_of_json(Vm *vm, const Call *call, Value *data) {
    Value *decoded = data ? construct(vm, call, data) : NULL;
    return decoded ? json_convert(vm, call, as_frame(decoded)) : NULL;
}

// Without its end. The text ends in NUL, and one inside it is left for the decoder to find fault with.
static Str take_line(Str *rest) {
    size_t length = strcspn(rest->bytes, "\r\n");
    Str line = str_slice(*rest, 0, rest->bytes[length] ? length : rest->length);
    *rest = str_slice(*rest, line.length, rest->length);
    *rest = str_slice(*rest, str_starts_with(*rest, STR("\r\n")) ? 2 : rest->length > 0, rest->length);
    return line;
}

// The values on the next `count` lines, of which blank ones have none.
static Value *take_records(Vm *vm, JsonReader *reader, int64_t count) {
    Value *records = py_list(vm, NO_VALUES);
    for (; count > 0 && reader->rest.length && reader->line < reader->row_limit; count--) {
        Str line = take_line(&reader->rest);
        reader->line++;
        if (strspn(line.bytes, " \t") >= line.length)
            continue;
        size_t mark = vm_mark(vm);
        Value *record = context_may_continue(vm->context) ? decode(vm, line) : NULL;
        if (!record && vm->context->error.status != STATUS_RAISED)
            return py_hint(vm, "it is in %s, line %lld", reader->name, (long long)reader->line);
        if (!record)
            return py_hint(vm,
                           "%s, line %lld is not one whole JSON value; if the file is a single document, "
                           "leave out lines=True",
                           reader->name, (long long)reader->line);
        list_append(vm, records, record);
        vm_release(vm, mark);
    }
    return records;
}

static Value *reader_next(Vm *vm, Value *self) {
    JsonReader *reader = (JsonReader *)self;
    if (reader->rest.length == 0 || reader->line >= reader->row_limit)
        return NULL;
    Value *records = take_records(vm, reader, arg_int(&reader->call, "chunksize"));
    Frame *frame = frame_of_json(vm, &reader->call, records);
    if (!frame)
        return NULL;
    frame->index.items[0] = col_of(IR(vm->ir, ADD, frame_position(vm, frame), ir_int(vm->ir, reader->rows)));
    reader->rows += (int64_t)items_of(records).count;
    return frame_result(vm, frame);
}

static const Method reader_methods[] = {
    {"close", "", member_none},
    {"__enter__", "", member_self},
    {"__exit__", "*args", member_none},
    {0},
};

const Class json_reader_class = {"JsonReader", "pandas.io.json._json", .methods = TABLES(reader_methods),
                                 .iterate = iterate_self, .next = reader_next};

static Value *read_lines(Vm *vm, const Call *call, const char *name, Value *text) {
    JsonReader *reader = NEW_VALUE(vm, JsonReader, &json_reader_class);
    *reader = (JsonReader){
        reader->base, *call,         name,
        text,         text_of(text), .row_limit = arg(call, "nrows") ? arg_int(call, "nrows") : INT64_MAX};
    if (!arg(call, "chunksize"))
        return frame_result(vm, frame_of_json(vm, call, take_records(vm, reader, INT64_MAX)));
    return arg_int(call, "chunksize") > 0 ? &reader->base
                                          : py_raise(vm, "ValueError", "'chunksize' must be an integer >=1");
}

static Value *read_json(Vm *vm, const Call *call) {
    if (!arg_bool(call, "lines") && (arg(call, "chunksize") || arg(call, "nrows")))
        return py_raise(vm, "ValueError", "chunksize and nrows can only be passed if lines=True");
    FileInput input;
    Value *text =
        input_describe(vm, call, arg_or_none(call, "path_or_buf"), &input) ? input_text(vm, &input) : NULL;
    if (!text)
        return NULL;
    if (arg_bool(call, "lines"))
        return read_lines(vm, call, input.name, text);
    Value *data = decode(vm, text_of(text));
    if (data || vm->context->error.status != STATUS_RAISED)
        return frame_result(vm, frame_of_json(vm, call, data));
    bool has_more = strstr(vm->context->error.message, "end of file expected") != NULL;
    context_hint(vm->context, "%s is not one JSON document%s", input.name,
                 has_more ? "; if it has a record on each line, pass lines=True" : "");
    return NULL;
}

const Method read_json_functions[] = {
    {"read_json",
     "path_or_buf, *, orient: split|records|index|columns|values = None, typ: frame|series = 'frame', "
     "dtype = None, convert_axes: bool = None, convert_dates = True, keep_default_dates: bool = True, "
     "precise_float: ignored = False, date_unit: s|ms|us|ns = None, encoding: str = None, "
     "encoding_errors: str = 'strict', lines: bool = False, chunksize: int = None, compression = 'infer', "
     "nrows: int = None, storage_options: refused = None, dtype_backend: refused = ..., engine: refused = "
     "'ujson'",
     read_json, METHOD_EFFECT},
    {0},
};
