// Facts: the schemas and the answers that one run needed, kept for another. docs/facts.md has the format.
//
// They are recorded and replayed at the Backend, by wrapping the engine's own functions. With facts,
// `compile` opens no database. `run` and `explain` take from them only what decides a frame's columns.
#pragma once

#include "runtime/engine/database.h"

// Does nothing unless the options name a facts file. Call it before the script starts.
bool facts_open(Engine *engine);
// Writes the file, if one was asked for.
bool facts_save(Engine *engine);
// Allocates nothing.
void facts_close(Engine *engine);

// Whether facts stand in for every database.
bool facts_are_offline(const Engine *engine);
// Sets the dialect of such a database, and a driver that knows only what the facts do.
bool facts_stand_in(Database *database);
// Tells what a database said of a table. Only the first telling counts.
void facts_note_table(Database *database, TableName name, const Description *description);
