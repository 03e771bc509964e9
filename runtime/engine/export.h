// Sends a query's rows to a file as they are computed.
#pragma once

#include "runtime/engine/placement.h"

// Runs a placement that is ready. It may have one output more than the query, which is to be ignored.
typedef bool (*Deliver)(Placement *placement, void *user);

// If `provisional`, what was delivered is thrown away on failure, so rows may go out before their checks
// have passed. `fields` names the columns for --verify, and may be NULL.
bool export_query(Engine *engine, const Query *query, const Field *fields, bool provisional, Deliver deliver,
                  void *user);
// As the member of Files.
bool export_rows(Engine *engine, Export *export);
