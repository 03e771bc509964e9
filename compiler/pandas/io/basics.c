// Reading a table, and writing a frame as CSV text.
#include "compiler/pandas/io/io.h"
#include "compiler/pandas/pandas.h"

bool frame_repr(Vm *vm, Value *self, Text *out) {
    (void)out;
    return refuse(vm->context, "printing a %s", self->cls->name);
}

bool frame_str(Vm *vm, Value *self, Text *out) {
    return frame_repr(vm, self, out);
}

Value *frame_iterate(Vm *vm, Value *self) {
    const Frame *frame = as_frame(self);
    Values values = frame_labels(vm, frame);
    if (!is_dataframe(self) && !frame_label_values(vm, frame, frame->columns, FETCH_VALUES, &values))
        return NULL;
    return py_iterator_of(vm, values);
}

static Value *to_csv(Vm *vm, const Call *call) {
    const Frame *frame = self_frame(call);
    Values *columns = NEW_ARRAY(vm->heap, Values, frame->columns.count);
    Text out = {vm->heap};
    for (size_t i = 0; i < frame->columns.count; i++) {
        if (!frame_values(vm, frame, frame->columns.items[i], FETCH_OUTPUT, &columns[i]))
            return NULL;
        text_add(&out, i ? "," : "");
        py_add_str(vm, &out, frame->columns.items[i].label ? frame->columns.items[i].label : py_int(vm, 0));
    }
    for (size_t row = 0; frame->columns.count && row < columns[0].count; row++) {
        for (size_t i = 0; i < frame->columns.count; i++) {
            Value *cell = columns[i].items[row];
            text_add(&out, i ? ",\"" : "\n\"");
            py_add_str(vm, &out, value_is_missing(cell) ? arg(call, "na_rep") : cell);
            text_add(&out, "\"");
        }
    }
    text_add(&out, "\n");
    return py_str(vm, text_str(&out));
}

const Method basic_io_methods[] = {
    {"to_csv", "*, index: refused = False, na_rep: str = ''", to_csv, ON_BOTH},
    {0},
};

static Value *read_sql(Vm *vm, const Call *call) {
    Backend *backend = vm->backend;
    Database *database = backend->connect(backend, arg_str(call, "con").bytes);
    const Source *source = NULL;
    if (!database || !backend->find_table(backend, database, (TableName){.name = arg_str(call, "sql")}, &source))
        return NULL;
    return source ? frame_result(vm, frame_scan(vm, source)) : py_refuse(vm, "reading a query");
}

const Method basic_io_functions[] = {
    {"read_sql", "sql: str, con: str", read_sql},
    {0},
};

static Value *create_engine(Vm *vm, const Call *call) {
    (void)vm;
    return arg(call, "url");
}

static const Method sqlalchemy_members[] = {
    {"create_engine", "url: str", create_engine},
    {0},
};

const Module sqlalchemy_module = {"sqlalchemy", (const Method *const[]){sqlalchemy_members, NULL}};
const Module pandas_globals = {"builtins", (const Method *const[]){NULL}};
