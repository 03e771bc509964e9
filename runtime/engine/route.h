// How a write's rows reach their table: they land somewhere, and are then published. Runs and dry runs share
// it.
#pragma once

#include "runtime/engine/source.h"

typedef enum RouteKind {
    ROUTE_CREATE,  // they land in the table, which is new
    ROUTE_APPEND,  // they land in the table, which exists
    ROUTE_REPLACE, // one statement puts a new table in its place
    ROUTE_SWAP,    // they land in a new table, which takes the table's name
    ROUTE_REFILL,  // they land in a temporary table, and then take the place of the table's rows
    ROUTE_MERGE,   // likewise, of the rows that have their keys
} RouteKind;

typedef struct Route {
    const Write *write;
    const Tracked *existing; // may be NULL
    Arena *arena;
    RouteKind kind;
    TableName landing;
    Fields fields; // how the rows are stored there
    Fields keys;   // of an upsert
} Route;

// Checks the names, and finds the table that is there now, if any.
bool route_find_target(const Write *write, Tracked **existing);
// What the write may alter.
Change route_change(const Write *write, const Tracked *existing);
// Raises if the table should not exist, or lacks columns. In a dry run, `exists` may differ from `existing`.
bool route_choose(Route *route, const Write *write, const Tracked *existing, bool exists, Arena *arena);
// Whether the rows land in a temporary table.
bool route_is_indirect(const Route *route);
// Whether they go into a table that exists, and that stays.
bool route_keeps_table(const Route *route);
// What the names of all staging tables for this table start with.
Str route_staging_prefix(const Write *write, Arena *arena);

// The statement that lands a plan's rows, and counts them.
Str route_land(const Route *route, const Plan *plan);
// The statements that follow it. If a ROUTE_REFILL has three, the second counts the rows again.
SqlList route_publish(const Route *route);
// The statement that drops a landing that is not the table itself.
Str route_discard(const Route *route);
// The columns for bulk loading the rows straight into their landing. False if SQL must convert them.
bool route_load_fields(const Route *route, Fields *fields);
// Adds to a database's complaint about a value the names of the columns that were being converted.
void route_blame_columns(const Route *route);
