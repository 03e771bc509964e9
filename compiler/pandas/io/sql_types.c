// SQLAlchemy's column types, for `to_sql(dtype=...)`.
#include "compiler/pandas/io/link.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/modules/modules.h"

#include <ctype.h>
#include <string.h>

// It stands for the class too, and calling it gives one with a length or a precision.
typedef struct SqlType {
    Value base;
    const char *spelling; // "VARCHAR(40)"
} SqlType;

static const Class sql_type_class;

static Value *sql_type_new(Vm *vm, const char *spelling) {
    SqlType *type = NEW_VALUE(vm, SqlType, &sql_type_class);
    type->spelling = spelling;
    return &type->base;
}

static Value *with_size(Vm *vm, const Call *call) {
    const char *name = ((SqlType *)call->self)->spelling;
    Value *size = arg_or(call, "length", arg(call, "precision"));
    bool is_time = names_include("DATETIME TIMESTAMP", str_of(name));
    if (is_time && (arg_bool(call, "timezone") || size == vm->true_value))
        return sql_type_new(vm, "TIMESTAMP WITH TIME ZONE");
    if (!size || is_time)
        return call->self;
    if (arg(call, "scale"))
        return sql_type_new(vm, arena_printf(vm->heap, "%s(%lld, %lld)", name, (long long)int_of(size),
                                             (long long)arg_int(call, "scale")));
    return sql_type_new(vm, arena_printf(vm->heap, "%s(%lld)", name, (long long)int_of(size)));
}

static Value *sql_type_call(Vm *vm, Value *self, const Arguments *arguments) {
    static const Method constructor = {"type",
                                       "length: int = None, scale: int = None, *, precision: int = None, "
                                       "timezone: bool = False, asdecimal: ignored = None",
                                       with_size};
    return method_call(vm, &constructor, self, arguments);
}

static bool sql_type_str(Vm *vm, Value *self, Text *out) {
    (void)vm;
    text_add(out, ((SqlType *)self)->spelling);
    return true;
}

static const Class sql_type_class = {"TypeEngine", "sqlalchemy.types", .str = sql_type_str,
                                     .call = sql_type_call};

const char *sql_type_spelling(Vm *vm, Value *type) {
    if (type->cls == &sql_type_class)
        return ((SqlType *)type)->spelling;
    // Text goes into the statement as it is, so it may hold nothing but a type's name and size.
    Str text = py_is_str(type) ? text_of(type) : STR("");
    int depth = 0;
    bool is_type = text.length > 0;
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.bytes[i];
        depth += (byte == '(') - (byte == ')');
        is_type &=
            depth >= 0 && (isalnum((unsigned char)byte) || (byte && strchr(depth ? " ()_," : " ()_", byte)));
    }
    if (is_type && depth == 0)
        return text.bytes;
    fail(vm->context, "ValueError", "%s is not a SQLAlchemy type", py_show(vm, type));
    return NULL;
}

// A type that is named in capitals is spelled as it is named.
static Value *get_type(Vm *vm, const Call *call) {
    static const char *const spellings[][2] = {
        {"Integer", "INTEGER"},   {"INT", "INTEGER"},
        {"BigInteger", "BIGINT"}, {"SmallInteger", "SMALLINT"},
        {"Float", "FLOAT"},       {"Double", "DOUBLE"},
        {"Numeric", "NUMERIC"},   {"DOUBLE_PRECISION", "DOUBLE"},
        {"String", "VARCHAR"},    {"Unicode", "VARCHAR"},
        {"Text", "TEXT"},         {"UnicodeText", "TEXT"},
        {"Boolean", "BOOLEAN"},   {"Date", "DATE"},
        {"DateTime", "DATETIME"}, {"Time", "TIME"},
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (strcmp(spellings[i][0], call->method->name) == 0)
            return sql_type_new(vm, spellings[i][1]);
    }
    return sql_type_new(vm, call->method->name);
}

#define TYPE(name)                                                                                           \
    { #name, "", get_type, METHOD_PROPERTY }

const Method sql_type_members[] = {
    TYPE(Integer),      TYPE(BigInteger),
    TYPE(SmallInteger), TYPE(Float),
    TYPE(Double),       TYPE(Numeric),
    TYPE(String),       TYPE(Unicode),
    TYPE(Text),         TYPE(UnicodeText),
    TYPE(Boolean),      TYPE(Date),
    TYPE(DateTime),     TYPE(Time),
    TYPE(INT),          TYPE(INTEGER),
    TYPE(BIGINT),       TYPE(SMALLINT),
    TYPE(FLOAT),        TYPE(REAL),
    TYPE(DOUBLE),       TYPE(DOUBLE_PRECISION),
    TYPE(NUMERIC),      TYPE(DECIMAL),
    TYPE(VARCHAR),      TYPE(NVARCHAR),
    TYPE(CHAR),         TYPE(TEXT),
    TYPE(BOOLEAN),      TYPE(DATE),
    TYPE(DATETIME),     TYPE(TIMESTAMP),
    TYPE(TIME),         {0},
};

const Module sqlalchemy_types_module = {"sqlalchemy.types", TABLES(sql_type_members)};
const Module sqlalchemy_dialects_module = {"sqlalchemy.dialects", TABLES((const Method[]){{0}})};
const Module sqlalchemy_postgresql_module = {"sqlalchemy.dialects.postgresql", TABLES(sql_type_members)};
