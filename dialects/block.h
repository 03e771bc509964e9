// A SELECT under construction, which takes in plan nodes for as long as SQL's order of clauses allows.
#pragma once

#include "dialects/formula.h"

// Names in use, without regard to case.
typedef struct Namer {
    Arena *arena;
    Map taken;
} Namer;

void namer_reserve(Namer *namer, Str name);
// A short, plain name that is like `hint`, or else `fallback`, and that is not yet taken.
Str namer_make(Namer *namer, Str hint, const char *fallback);

typedef struct Lowering {
    Writer *writer;
    Selects ctes;
    Namer cte_names; // has every word that a CTE would hide
} Lowering;

typedef struct Block {
    Lowering *lowering;
    Select *select;   // its outputs are set when it is closed
    Sqls columns;     // the outputs of `plan`, as they would be written in that select's list
    const Plan *plan; // the last node taken in
    Str name;         // for its CTE
    Span span;
    bool over_removed; // what it reads from has dropped rows, which a moved formula could meet again
    bool is_light;     // only a table's scan, filters and formulas, so cheaper to repeat than to store
} Block;

Block block_new(Lowering *lowering);
// Whether rows were dropped, in its select or below it, that a formula which may fail must not meet.
bool block_has_removed(const Block *block);
// Whether it only names columns of one table or CTE.
bool block_is_bare(const Block *block);
bool block_has_window(const Block *block);
// Sets the select's outputs to the block's columns, with aliases.
void block_finish(Block *block);
// Adds a select whose outputs are set to the query, and makes the block read its columns.
void block_read(Block *block, Select *cte);
// Makes the block's select a CTE, and starts a new one that reads it.
void block_close(Block *block);
// Closes it, if need be, so that nothing added from now on meets the rows that were dropped.
void block_fence(Block *block);
// Another block that reads the same CTE as this bare one.
Block block_again(const Block *block);

// Makes `roots` the block's columns. Parts that would be printed many times, or that nest too deeply, are
// first computed by lower selects. `grouping` says that the roots' aggregates are not yet the select's own.
void block_settle(Block *block, Sqls roots, bool grouping);

Block lower_into_block(Lowering *lowering, const Plan *root);
// The body's outputs are the root's.
SqlQuery lower_plan(Writer *writer, const Plan *root);
// Begins a block with a table's rows or a script's query. Its columns are the stored ones of `fields`.
Block lower_source(Lowering *lowering, const Source *source);
// Where each row of that source lies, as a POSITION, or as an INT that numbers the rows as they arrive.
const Sql *lower_position(Writer *writer, const From *from, Type type);
Lowering lowering_new(Writer *writer);
// Keeps CTEs from hiding whatever the source reads.
void lowering_avoid(Lowering *lowering, const Source *source);
