// The csv module.
#include "compiler/python/modules/io.h"
#include "compiler/python/modules/modules.h"

enum {
    QUOTE_MINIMAL,
    QUOTE_ALL,
    QUOTE_NONNUMERIC,
    QUOTE_NONE
};

// A reader or a writer.
typedef struct Csv {
    Value base;
    Value *file; // a reader's is an iterator of lines
    char delimiter;
    char quote;
    int64_t quoting;
    bool skips_spaces;
    Str terminator;
    int64_t line_number;
    bool by_name;
    Value *names;  // a list; NULL until the header is read
    Value *filler; // for a missing field
    bool ignores_extras;
} Csv;

typedef enum FieldPlace {
    BEFORE_FIELD,
    IN_FIELD,
    IN_QUOTES,
    AFTER_QUOTE,
} FieldPlace;

typedef struct CsvRow {
    Value *fields;
    Text field;
    FieldPlace place;
    bool quoted;
} CsvRow;

static void end_field(Vm *vm, const Csv *csv, CsvRow *row) {
    Value *value = py_text(vm, &row->field);
    if (csv->quoting == QUOTE_NONNUMERIC && !row->quoted && row->field.length)
        value = py_call(vm, py_class(vm, &float_class), VALUES(value));
    list_append(vm, row->fields, value ? value : vm->none);
    *row = (CsvRow){row->fields, {vm->heap}};
}

static void read_byte(Vm *vm, const Csv *csv, CsvRow *row, char byte) {
    bool is_quote = byte == csv->quote && csv->quoting != QUOTE_NONE;
    if (is_quote && row->place != IN_FIELD) {
        if (row->place == AFTER_QUOTE)
            text_add_byte(&row->field, byte);
        row->place = row->place == IN_QUOTES ? AFTER_QUOTE : IN_QUOTES;
        row->quoted = true;
    } else if (row->place == IN_QUOTES) {
        text_add_byte(&row->field, byte);
    } else if (byte == ' ' && csv->skips_spaces && row->place == BEFORE_FIELD) {
        return;
    } else if (byte == csv->delimiter) {
        end_field(vm, csv, row);
    } else if (byte != '\n' && byte != '\r') {
        text_add_byte(&row->field, byte);
        row->place = IN_FIELD;
    }
}

static Value *read_row(Vm *vm, Csv *csv) {
    CsvRow row = {py_list(vm, NO_VALUES), {vm->heap}};
    do {
        Value *line = py_next(vm, csv->file);
        Str text;
        if (!line && row.place == IN_QUOTES)
            break;
        if (!line || !py_to_text(vm, line, &text))
            return NULL;
        csv->line_number++;
        for (size_t i = 0; i < text.length; i++)
            read_byte(vm, csv, &row, text.bytes[i]);
    } while (row.place == IN_QUOTES);
    if (row.place != BEFORE_FIELD || items_of(row.fields).count)
        end_field(vm, csv, &row);
    return py_failed(vm) ? NULL : row.fields;
}

static Value *names_of(Vm *vm, Csv *csv) {
    csv->names = csv->names ? csv->names : read_row(vm, csv);
    return csv->names;
}

static Value *next_row(Vm *vm, Value *self) {
    Csv *csv = (Csv *)self;
    Value *row = !csv->by_name || names_of(vm, csv) ? read_row(vm, csv) : NULL;
    while (csv->by_name && row && items_of(row).count == 0)
        row = read_row(vm, csv);
    if (!row || !csv->by_name)
        return row;
    Values names = items_of(csv->names);
    Values fields = items_of(row);
    Value *dict = py_dict(vm);
    for (size_t i = 0; i < names.count; i++)
        dict_set(vm, dict, names.items[i], i < fields.count ? fields.items[i] : csv->filler);
    if (fields.count > names.count)
        dict_set(vm, dict, vm->none,
                 py_list(vm, (Values){fields.items + names.count, fields.count - names.count}));
    return py_failed(vm) ? NULL : dict;
}

static bool add_field(Vm *vm, const Csv *csv, Text *out, Value *value, bool alone) {
    Text text = {vm->heap};
    value = py_resolve(vm, value);
    if (!value || (!py_is_none(value) && !py_add_str(vm, &text, value)))
        return false;
    bool special = (alone && text.length == 0) ||
                   strpbrk(text_str(&text).bytes, (char[]){csv->delimiter, '\n', '\r', csv->quote, 0});
    if (special && csv->quoting == QUOTE_NONE)
        return fail(vm->context, "csv.Error", "need to escape, but no escapechar set");
    bool quoted =
        special || csv->quoting == QUOTE_ALL || (csv->quoting == QUOTE_NONNUMERIC && !py_is_number(value));
    text_repeat(out, csv->quote, quoted);
    for (size_t i = 0; i < text.length; i++)
        text_repeat(out, text.bytes[i], text.bytes[i] == csv->quote ? 2 : 1);
    text_repeat(out, csv->quote, quoted);
    return true;
}

static Value *write_fields(Vm *vm, const Csv *csv, Values fields) {
    Text out = {vm->heap};
    for (size_t i = 0; i < fields.count; i++) {
        text_repeat(&out, csv->delimiter, i > 0);
        if (!add_field(vm, csv, &out, fields.items[i], fields.count == 1))
            return NULL;
    }
    text_add_str(&out, csv->terminator);
    return py_call_method(vm, csv->file, "write", VALUES(py_text(vm, &out)));
}

static Value *write_row(Vm *vm, const Csv *csv, Value *row) {
    Values fields;
    if (!py_to_values(vm, row, &fields))
        return NULL;
    if (!csv->by_name)
        return write_fields(vm, csv, fields);
    for (size_t i = 0; i < fields.count && !csv->ignores_extras; i++) {
        if (py_contains(vm, csv->names, fields.items[i]) != vm->true_value)
            return py_raise(vm, "ValueError", "dict contains fields not in fieldnames: %s",
                            py_show(vm, fields.items[i]));
    }
    fields = NO_VALUES;
    for (size_t i = 0; i < items_of(csv->names).count && !py_failed(vm); i++)
        PUSH(vm->heap, fields,
             py_call_method(vm, row, "get", VALUES(items_of(csv->names).items[i], csv->filler)));
    return py_failed(vm) ? NULL : write_fields(vm, csv, fields);
}

static Value *write_one(Vm *vm, const Call *call) {
    return write_row(vm, (Csv *)call->self, arg_or_none(call, "row"));
}

static Value *write_many(Vm *vm, const Call *call) {
    Value *rows = py_iterate(vm, arg_or_none(call, "rows"));
    Value *row = rows ? py_next(vm, rows) : NULL;
    while (row && write_row(vm, (Csv *)call->self, row))
        row = py_next(vm, rows);
    return none_if(vm, !py_failed(vm));
}

static Value *write_header(Vm *vm, const Call *call) {
    const Csv *csv = (Csv *)call->self;
    return csv->by_name
               ? write_fields(vm, csv, items_of(csv->names))
               : py_raise(vm, "AttributeError", "'_csv.writer' object has no attribute 'writeheader'");
}

static Value *field_names(Vm *vm, const Call *call) {
    Value *names = names_of(vm, (Csv *)call->self);
    return names ? names : none_if(vm, !py_failed(vm));
}

static Value *line_number(Vm *vm, const Call *call) {
    return py_int(vm, ((Csv *)call->self)->line_number);
}

static const Method reader_methods[] = {
    {"fieldnames", "", field_names, METHOD_PROPERTY}, {"line_num", "", line_number, METHOD_PROPERTY}, {0}};
static const Method writer_methods[] = {
    {"writerow", "row, /", write_one, METHOD_EFFECT},
    {"writerows", "rows, /", write_many, METHOD_EFFECT},
    {"writeheader", "", write_header, METHOD_EFFECT},
    {0},
};

static const Class reader_class = {"reader", "csv", .methods = TABLES(reader_methods),
                                   .iterate = iterate_self, .next = next_row};
static const Class writer_class = {"writer", "csv", .methods = TABLES(writer_methods)};

// The variant is true for a writer.
static Value *construct(Vm *vm, const Call *call) {
    Csv *csv = NEW_VALUE(vm, Csv, call->method->variant ? &writer_class : &reader_class);
    if (arg_str(call, "delimiter").length != 1 || arg_str(call, "quotechar").length != 1 ||
        (uint64_t)arg_int(call, "quoting") > QUOTE_NONE)
        return py_refuse(vm, "this delimiter, quotechar or quoting is not supported");
    csv->file = call->method->variant ? arg_or_none(call, "f") : py_iterate(vm, arg_or_none(call, "f"));
    csv->delimiter = *arg_str(call, "delimiter").bytes;
    csv->quote = *arg_str(call, "quotechar").bytes;
    csv->quoting = arg_int(call, "quoting");
    csv->skips_spaces = arg_bool(call, "skipinitialspace");
    csv->terminator = arg_str(call, "lineterminator");
    csv->by_name = arg_exists(call, "fieldnames");
    csv->names = arg(call, "fieldnames") ? py_list(vm, arg_list(call, "fieldnames")) : NULL;
    csv->filler = arg_or(call, "restval", vm->none);
    csv->ignores_extras = arg(call, "extrasaction") && arg_is(call, "extrasaction", "ignore");
    return csv->file ? &csv->base : NULL;
}

static Value *error_class(Vm *vm, const Call *call) {
    (void)call;
    return py_exception_class(vm, "csv.Error");
}

#define DIALECT                                                                                              \
    "*, dialect: refused = 'excel', delimiter: str = ',', quotechar: str = '\"', quoting: int = 0, "         \
    "skipinitialspace: bool = False, lineterminator: str = '\r\n'"

static const Method members[] = {
    {"reader", "f, /, " DIALECT, construct},
    {"writer", "f, /, " DIALECT, construct, .variant = true},
    {"DictReader", "f, fieldnames: list = None, restkey: refused = None, restval = None, " DIALECT,
     construct},
    {"DictWriter", "f, fieldnames: list, restval = '', extrasaction: raise|ignore = 'raise', " DIALECT,
     construct, .variant = true},
    {"Error", "", error_class, METHOD_PROPERTY},
    {"QUOTE_MINIMAL", "", member_int, METHOD_PROPERTY, QUOTE_MINIMAL},
    {"QUOTE_ALL", "", member_int, METHOD_PROPERTY, QUOTE_ALL},
    {"QUOTE_NONNUMERIC", "", member_int, METHOD_PROPERTY, QUOTE_NONNUMERIC},
    {"QUOTE_NONE", "", member_int, METHOD_PROPERTY, QUOTE_NONE},
    {0},
};

const Module csv_module = {"csv", TABLES(members)};
