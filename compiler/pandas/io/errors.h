// The rows by which a database's module exports its exception classes.
#pragma once

#include "compiler/python/call.h"

// Gives the class that is named as the row is, in the Library that is the row's variant.
Value *library_exception(Vm *vm, const Call *call);

#define LIBRARY_ERROR(name, library)                                                                         \
    { #name, "", library_exception, METHOD_PROPERTY, library }
#define DBAPI_DATABASE_ERRORS(library)                                                                       \
    LIBRARY_ERROR(InterfaceError, library), LIBRARY_ERROR(DatabaseError, library),                           \
        LIBRARY_ERROR(OperationalError, library), LIBRARY_ERROR(ProgrammingError, library),                  \
        LIBRARY_ERROR(IntegrityError, library), LIBRARY_ERROR(DataError, library),                           \
        LIBRARY_ERROR(InternalError, library), LIBRARY_ERROR(NotSupportedError, library)
#define DBAPI_ERRORS(library) LIBRARY_ERROR(Error, library), DBAPI_DATABASE_ERRORS(library)
