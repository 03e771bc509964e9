// A query, laid out for execution. Both the dialects and the local executor start from this.
//
// Planning finds what a query really reads, so a plan has no unused column, order or index. Windows and
// lookups become nodes of their own. A node with several consumers is one node: the plan is a graph.
#pragma once

#include "compiler/ir/ir.h"

typedef enum PlanKind {
    PLAN_SCAN,      // outputs are FIELD and POSITION of `source`, which is a table or raw SQL
    PLAN_ROWS,      // `count` rows; outputs are DATA and POSITION
    PLAN_PROJECT,   // the only node whose outputs are formulas: CALLs on slots and constants
    PLAN_FILTER,    // outputs are slots
    PLAN_AGGREGATE, // outputs are `keys`, all of them and first, and then AGGREGATEs
    PLAN_WINDOW,    // outputs are slots and WINDOWs
    PLAN_JOIN,      // outputs are slots of either input
    PLAN_UNION,     // each input has the same outputs; these are the slots of input 0
    PLAN_SORT,      // only at the root; outputs are slots
    PLAN_LIMIT,     // outputs are slots; at the root its rows come in `order`
    PLAN_UNNEST,    // outputs are slots, the element (FIELD) and its POSITION
} PlanKind;

typedef struct Output {
    const Expr *value;
    Str name; // of the stored column that it carries, to make SQL readable; may be empty or repeated
} Output;

// Conditions, keys, lists and the parts of folds are formulas over the slots of the node's inputs. A
// leaf's `rel` means nothing here. A node may have no outputs, when only the count of its rows matters.
typedef struct Plan {
    PlanKind kind;
    size_t id; // dense from 0, and above those of its inputs
    size_t consumers;
    Span span;
    Str name;
    VECTOR(struct Plan *) inputs;
    VECTOR(Output) outputs;
    const Source *source;
    const Expr *condition;
    const Expr *list;
    Order order;
    int64_t offset;
    int64_t count;
    JoinKind join;
    bool at_most_one_match; // of a left JOIN made for lookups, which therefore keeps the count of its rows
    bool seeks;             // advice: for each left row of this JOIN, compute only the right rows that match
    bool is_recomputed;     // advice: compute this for each consumer, so that each can narrow it
    Exprs keys;             // of an AGGREGATE; of a JOIN, over input 0
    Exprs right_keys; // over input 1; a pair matches when SAME, which is EQUAL if either is never missing
} Plan;

typedef VECTOR(Plan *) Plans;

// Rows that have already been computed and stored.
typedef struct Copy {
    const Rel *rows;
    Exprs columns;       // leaves that are bound to `rows`
    const Rel *scan;     // has a field for each
    const Plan *literal; // or, if they are in memory, a PLAN_ROWS that has an output for each
} Copy;

typedef VECTOR(Copy) Copies;

typedef struct PlanOptions {
    // Questions to the constants that answer them. One that is not here is computed inside the plan. A
    // CHECKED whose question is here is just its value; otherwise it becomes a FAIL. May be NULL.
    const Map *answers;
    unsigned disabled; // a set of Pass
    Copies copies;     // one is read in place of its rows, if it has all that is needed of them
} PlanOptions;

// The root's outputs are the query's columns, in order. NULL on failure. The plan has been verified.
Plan *plan_query(Ir *ir, Arena *arena, const Query *query, PlanOptions options);
// Records STATUS_INTERNAL and returns false if an invariant stated here is broken.
bool plan_verify(Ir *ir, Arena *arena, const Plan *root);
// Every node under and including `root`, inputs first, each once.
Plans plan_nodes(Arena *arena, const Plan *root);
// A PLAN_ROWS of `table`'s columns, to stand for a part that has already run. `table` is borrowed.
Plan plan_of_table(Ir *ir, Arena *arena, const Table *table);
// Whether `node` is sure to have exactly one row.
bool plan_has_one_row(const Plan *node);
// Whether a row of `join` may have no row of its input number `input`.
bool plan_may_lack_input(const Plan *join, size_t input);
// The scan of a table that `node` only filters and computes formulas of, or NULL.
const Plan *plan_filtered_scan(const Plan *node);
// The FIELD or POSITION of a scan that `value`, which is over the inputs of `node`, merely carries; or NULL.
const Expr *plan_stored_value(const Plan *node, const Expr *value);
// Slots of its inputs that are not missing in any row that a filter or a join keeps.
Exprs plan_known_slots(Arena *arena, const Plan *node);
const char *plan_kind_name(PlanKind kind);
// Appends an indented outline, with each node's source line.
void plan_print(Text *out, const Plan *root);
// The same as a Graphviz graph.
void plan_print_dot(Text *out, const Plan *root, Str title);
