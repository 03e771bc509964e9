// Names for temporary tables, and the end of the lasting ones that stand in where a database has none.
#pragma once

#include "runtime/engine/database.h"

// No other table of this run has it, nor one of another run that could be seen.
TableName temporary_name(Database *database, const char *purpose);
// Drops this run's stand-ins, and those that a killed run left more than a day ago. Records no error.
void temporaries_drop(Engine *engine);
