// Decides where a plan runs: which parts of it become SQL, with the local executor doing the rest.
#pragma once

#include "runtime/engine/source.h"

// The largest piece of a plan that one database can compute.
typedef struct Part {
    Plan *root;
    Database *database;
    bool aggregated; // none of its rows is a stored row
} Part;

typedef struct Placement {
    Engine *engine;
    Arena *arena;
    Plan *root;
    VECTOR(Part) parts; // none if the plan reads no database
    // Why the parts are not the whole, completing "because ...", and where in the script.
    const char *reason;
    Span place;
    Sources uploads;
    Plan *crossing; // the first node that could be SQL, but for having its inputs in several databases
} Placement;

// Plans the query, with `answers` in place of its questions. With `only_scans`, nothing else becomes SQL.
bool placement_plan(Placement *placement, Engine *engine, Arena *arena, const Query *query,
                    const Map *answers, bool only_scans);
// Finds the parts again, after a change to the plan.
bool placement_judge(Placement *placement, bool only_scans);
// The database that computes all of the plan, or NULL.
Database *placement_home(const Placement *placement);
// Whether rows must leave a database to be computed on.
bool placement_is_split(const Placement *placement);
bool placement_reads(const Placement *placement, const Database *database);
// Whether it reads any database but the one for files.
bool placement_reads_tables(const Placement *placement);
// The types of a node's outputs.
const Type *output_types(Arena *arena, const Plan *node);
