// The calls that set a run's variables, and those that read its results.
#include "compiler/interactive.h"
#include "compiler/pandas/io/link.h"
#include "runtime/api/session.h"
#include "runtime/engine/database.h"
#include "runtime/engine/preview.h"

#include <math.h>

typedef struct Binding {
    const char *name;
    Datum datum;
    struct ArrowArrayStream *stream;
    downframe_client client;
    void *connection;
} Binding;

// Passes a NULL value through.
static bool bind(downframe_session *session, const char *name, Value *value) {
    return value && ((name && interactive_bind(session->vm, name, value)) ||
                     misuse(&session->context, "\"%s\" is not a name for a variable", name ? name : ""));
}

static bool bind_scalar(downframe_session *session, void *argument) {
    const Binding *binding = argument;
    Datum datum = binding->datum;
    if (datum.type == TYPE_TEXT && !utf8_is_valid(datum.text))
        return misuse(&session->context, "the text to bind is not UTF-8");
    return session_open_run(session) &&
           bind(session, binding->name, value_of_datum(session->vm, datum, dtype_of_type(datum.type)));
}

downframe_status downframe_bind_bool(downframe_session *session, const char *name, bool value) {
    return session_call(session, bind_scalar, &(Binding){name, datum_bool(value)});
}

downframe_status downframe_bind_int(downframe_session *session, const char *name, int64_t value) {
    return session_call(session, bind_scalar, &(Binding){name, datum_int(value)});
}

downframe_status downframe_bind_float(downframe_session *session, const char *name, double value) {
    return session_call(session, bind_scalar, &(Binding){name, datum_float(value)});
}

downframe_status downframe_bind_text(downframe_session *session, const char *name, const char *value) {
    return session_call(session, bind_scalar,
                        &(Binding){name, value ? datum_text(str_of(value)) : datum_missing(TYPE_NULL)});
}

static bool bind_frame(downframe_session *session, void *argument) {
    const Binding *binding = argument;
    if (!binding->stream || !binding->stream->release)
        return misuse(&session->context, "the Arrow stream is NULL, or has been released");
    return session_open_run(session) &&
           bind(session, binding->name,
                arrow_read(session->vm, &session->scratch, &session->arrow, binding->stream));
}

downframe_status downframe_bind_frame(downframe_session *session, const char *name,
                                      struct ArrowArrayStream *stream) {
    downframe_status status = session_call(session, bind_frame, &(Binding){name, .stream = stream});
    if (stream && stream->release)
        stream->release(stream);
    return status;
}

static bool bind_connection(downframe_session *session, void *argument) {
    static const char *const dialects[] = {
        [DOWNFRAME_CLIENT_DUCKDB] = "duckdb", [DOWNFRAME_CLIENT_LIBPQ] = "postgresql"};
    const Binding *binding = argument;
    if (!binding->connection || (size_t)binding->client >= COUNT_OF(dialects))
        return misuse(&session->context, "the connection is NULL, or of an unknown client");
    if (!binding->name && session->has_started)
        return misuse(&session->context,
                      "a connection cannot take the place of all others once code has run");
    if (!session_open_run(session))
        return false;
    Vm *vm = session->vm;
    Database *database = database_borrow(&session->engine, dialects[binding->client], binding->connection);
    if (database && binding->name)
        return bind(session, binding->name,
                    (Value *)link_open(vm, &engine_class, LIBRARY_SQLALCHEMY, py_cstr(vm, database->alias)));
    if (database)
        session->engine.redirection = database;
    return database != NULL;
}

downframe_status downframe_bind_connection(downframe_session *session, const char *name,
                                           downframe_client client, void *connection) {
    return session_call(session, bind_connection,
                        &(Binding){name, .client = client, .connection = connection});
}

typedef struct Reading {
    const char *expression;
    bool (*take)(downframe_session *session, Value *value, const struct Reading *reading);
    void *result;
    size_t *length;
} Reading;

static bool read_result(downframe_session *session, void *argument) {
    const Reading *reading = argument;
    if (!reading->expression || !reading->result)
        return misuse(&session->context, "the expression, or the place for its value, is NULL");
    if (!session->vm) {
        misuse(&session->context, "there is no run to read from");
        return context_hint(&session->context,
                            "downframe_run forgets its variables; downframe_execute keeps them");
    }
    const SourceFile *file = session_take_code(session, "<expression>", reading->expression);
    Value *value = file ? py_resolve(session->vm, interactive_evaluate(session->vm, file)) : NULL;
    return value && reading->take(session, value, reading);
}

static bool wrong_type(downframe_session *session, const char *wanted, const Value *value) {
    return fail(&session->context, "TypeError", "expected %s, not %s", wanted,
                value_is_missing(value) ? "a missing value" : py_type_name(value));
}

static bool take_bool(downframe_session *session, Value *value, const Reading *reading) {
    if (!py_is_bool(value))
        return wrong_type(session, "bool", value);
    *(bool *)reading->result = int_of(value);
    return true;
}

static bool take_int(downframe_session *session, Value *value, const Reading *reading) {
    if (!py_is_int(value))
        return wrong_type(session, "int", value);
    *(int64_t *)reading->result = int_of(value);
    return true;
}

static bool take_float(downframe_session *session, Value *value, const Reading *reading) {
    if (!py_is_number(value) && !value_is_missing(value))
        return wrong_type(session, "float", value);
    *(double *)reading->result = py_is_number(value) ? float_of(value) : NAN;
    return true;
}

static bool take_text(downframe_session *session, Value *value, const Reading *reading) {
    if (!py_is_str(value) && !value_is_missing(value))
        return wrong_type(session, "str", value);
    Str text = py_is_str(value) ? str_copy(&session->results, text_of(value)) : (Str){0};
    *(const char **)reading->result = text.bytes;
    if (reading->length)
        *reading->length = text.length;
    return true;
}

static bool expect_frame(downframe_session *session, const Value *value) {
    return is_dataframe(value) || is_series(value) || wrong_type(session, "a DataFrame or a Series", value);
}

static bool take_frame(downframe_session *session, Value *value, const Reading *reading) {
    if (!expect_frame(session, value) || !arrow_write(session->vm, &session->arrow, value))
        return false;
    *(struct ArrowArrayStream *)reading->result = session->arrow.stream;
    session->arrow.stream.release = NULL;
    return true;
}

static Field field_of(Col col) {
    Dtype dtype = col_plain(col).dtype;
    Storage storage = dtype.kind == DT_DATE ? STORED_DATE : dtype.zone ? STORED_INSTANT : STORED_PLAIN;
    return (Field){text_of(col.label), col.expr->type, storage, .nullable = true};
}

// The reading's `result` is the Mode.
static bool preview_frame(downframe_session *session, Value *value, const Reading *reading) {
    if (!expect_frame(session, value))
        return false;
    Vm *vm = session->vm;
    const Frame *frame = as_frame(value);
    Cols cols = arrow_columns(vm, frame);
    Query query = {frame->rows, cols_exprs(vm, cols), frame->sorted ? frame->order : (Order){0}};
    Fields fields = {0};
    for (size_t i = 0; i < cols.count; i++)
        PUSH(vm->heap, fields, field_of(cols.items[i]));
    if (py_failed(vm))
        return false;
    return *(Mode *)reading->result == MODE_COMPILE ? preview_sql(&session->engine, &query, fields)
                                                    : preview_plan(&session->engine, &query);
}

downframe_status downframe_get_bool(downframe_session *session, const char *expression, bool *value) {
    return session_call(session, read_result, &(Reading){expression, take_bool, value});
}

downframe_status downframe_get_int(downframe_session *session, const char *expression, int64_t *value) {
    return session_call(session, read_result, &(Reading){expression, take_int, value});
}

downframe_status downframe_get_float(downframe_session *session, const char *expression, double *value) {
    return session_call(session, read_result, &(Reading){expression, take_float, value});
}

downframe_status downframe_get_text(downframe_session *session, const char *expression, const char **value,
                                    size_t *length) {
    return session_call(session, read_result, &(Reading){expression, take_text, (void *)value, length});
}

downframe_status downframe_get_frame(downframe_session *session, const char *expression,
                                     struct ArrowArrayStream *stream) {
    return session_call(session, read_result, &(Reading){expression, take_frame, stream});
}

downframe_status downframe_compile_frame(downframe_session *session, const char *expression) {
    return session_call(session, read_result, &(Reading){expression, preview_frame, &(Mode){MODE_COMPILE}});
}

downframe_status downframe_explain_frame(downframe_session *session, const char *expression) {
    return session_call(session, read_result, &(Reading){expression, preview_frame, &(Mode){MODE_EXPLAIN}});
}
