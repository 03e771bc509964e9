// SQLAlchemy's engines.
#include "compiler/pandas/io/link.h"
#include "compiler/pandas/pandas.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/modules/modules.h"

const Class engine_class = {"Engine", "sqlalchemy.engine", &link_class};
const Class clause_class = {"TextClause", "sqlalchemy.sql"};

const char *sql_type_spelling(Vm *vm, Value *type) {
    Str text;
    return py_to_text(vm, type, &text) ? text.bytes : NULL;
}

static Value *create_engine(Vm *vm, const Call *call) {
    Value *url = arg(call, "url");
    return (Value *)link_open(vm, &engine_class, sizeof(Link), LIBRARY_SQLALCHEMY, url ? url : vm->none);
}

static const Method sqlalchemy_members[] = {
    {"create_engine", "url: str", create_engine},
    {0},
};

static const Method global_members[] = {
    {"con", "", create_engine, METHOD_PROPERTY},
    {0},
};

const Module sqlalchemy_module = {"sqlalchemy", TABLES(sqlalchemy_members)};
const Module pandas_globals = {"builtins", TABLES(global_members)};
