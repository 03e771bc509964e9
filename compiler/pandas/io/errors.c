// The modules `pandas.errors` and `sqlalchemy.exc`.
#include "compiler/pandas/io/errors.h"

#include "compiler/pandas/io/link.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/modules/modules.h"

Value *library_exception(Vm *vm, const Call *call) {
    Library library = (Library)call->method->variant;
    const char *module = library == LIBRARY_SQLALCHEMY ? "sqlalchemy.exc" : library_name(library);
    return py_exception_class(vm, arena_printf(&vm->context->arena, "%s.%s", module, call->method->name));
}

static Value *pandas_exception(Vm *vm, const Call *call) {
    return py_exception_class(vm, arena_printf(&vm->context->arena, "pandas.errors.%s", call->method->name));
}

#define PANDAS_ERROR(name)                                                                                   \
    { #name, "", pandas_exception, METHOD_PROPERTY }
#define ALCHEMY_ERROR(name) LIBRARY_ERROR(name, LIBRARY_SQLALCHEMY)

static const Method pandas_errors[] = {
    PANDAS_ERROR(ChainedAssignmentError),
    PANDAS_ERROR(DataError),
    PANDAS_ERROR(DatabaseError),
    PANDAS_ERROR(DtypeWarning),
    PANDAS_ERROR(DuplicateLabelError),
    PANDAS_ERROR(EmptyDataError),
    PANDAS_ERROR(IndexingError),
    PANDAS_ERROR(IntCastingNaNError),
    PANDAS_ERROR(InvalidIndexError),
    PANDAS_ERROR(MergeError),
    PANDAS_ERROR(NullFrequencyError),
    PANDAS_ERROR(OptionError),
    PANDAS_ERROR(OutOfBoundsDatetime),
    PANDAS_ERROR(OutOfBoundsTimedelta),
    PANDAS_ERROR(ParserError),
    PANDAS_ERROR(ParserWarning),
    PANDAS_ERROR(PerformanceWarning),
    PANDAS_ERROR(SettingWithCopyWarning),
    PANDAS_ERROR(SpecificationError),
    PANDAS_ERROR(UndefinedVariableError),
    PANDAS_ERROR(UnsortedIndexError),
    {0},
};

static const Method sqlalchemy_errors[] = {
    DBAPI_DATABASE_ERRORS(LIBRARY_SQLALCHEMY),
    ALCHEMY_ERROR(ArgumentError),
    ALCHEMY_ERROR(DBAPIError),
    ALCHEMY_ERROR(DuplicateColumnError),
    ALCHEMY_ERROR(InvalidRequestError),
    ALCHEMY_ERROR(MultipleResultsFound),
    ALCHEMY_ERROR(NoResultFound),
    ALCHEMY_ERROR(NoSuchModuleError),
    ALCHEMY_ERROR(NoSuchTableError),
    ALCHEMY_ERROR(ObjectNotExecutableError),
    ALCHEMY_ERROR(PendingRollbackError),
    ALCHEMY_ERROR(ResourceClosedError),
    ALCHEMY_ERROR(SAWarning),
    ALCHEMY_ERROR(SQLAlchemyError),
    ALCHEMY_ERROR(StatementError),
    ALCHEMY_ERROR(TimeoutError),
    {0},
};

const Module pandas_errors_module = {"pandas.errors", TABLES(pandas_errors)};
const Module sqlalchemy_exc_module = {"sqlalchemy.exc", TABLES(sqlalchemy_errors)};
