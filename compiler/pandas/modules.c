// The modules `pandas` and `numpy`, put together from the families' tables.
#include "compiler/pandas/core/real_names.h"
#include "compiler/pandas/pandas.h"
#include "compiler/pandas/registry.h"

static const Method *const pandas_tables[] = {
#define PANDAS(table) table,
#include "compiler/pandas/tables.def"
    NULL,
};

static const Method *const numpy_tables[] = {
#define NUMPY(table) table,
#include "compiler/pandas/tables.def"
    NULL,
};

const Module *const pandas_modules[] = {
    &(const Module){"pandas", pandas_tables, REAL_PANDAS_NAMES},
    // What other accelerators ask their users to import in its place.
    &(const Module){"modin.pandas", pandas_tables, REAL_PANDAS_NAMES},
    &(const Module){"bodo.pandas", pandas_tables, REAL_PANDAS_NAMES},
    &(const Module){"downframe.pandas", pandas_tables, REAL_PANDAS_NAMES},
    // Where scripts find the classes, for `isinstance` and annotations.
    &(const Module){"pandas.core", pandas_tables},
    &(const Module){"pandas.core.frame", pandas_tables},
    &(const Module){"pandas.core.series", pandas_tables},
    &(const Module){"numpy", numpy_tables},
#define MODULE(module) &(module),
#include "compiler/pandas/tables.def"
    NULL,
};
