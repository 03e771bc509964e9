// What the planner's passes share. compiler/ir/README.md says how they fit together.
#pragma once

#include "compiler/ir/plan.h"

enum {
    // The layer above all windows, which computes the keys and values that lookups read from a Rel.
    LAYER_LOOKED_UP = INT32_MAX
};

typedef struct Instance Instance;

// A plan node, and which of its outputs holds what.
typedef struct View {
    Plan *plan;
    Map slots;        // an expression to the slot that holds it
    Rewrite lowering; // formulas over what is held, to formulas over slots
} View;

// The lookups that one join serves.
typedef struct LookupJoin {
    Instance *far;
    Exprs keys;
    Exprs sought;
} LookupJoin;

// What one consumer computes from an instance.
typedef struct Use {
    Instance *input;
    Exprs formulas;
    VECTOR(LookupJoin *) joins; // each seeks only with what those before it found
    Map join_of;                // a lookup to its join
} Use;

// A Rel as it is planned at one level, with the windows up to one layer. It serves all its consumers there.
struct Instance {
    const Rel *rel;
    uint32_t level;
    uint32_t layer;
    Exprs needs; // leaves; in LAYER_LOOKED_UP, whole formulas
    Map needed;
    VECTOR(Use) uses; // one for each input
    Exprs conditions; // of a filter: those of the filters below that it takes over, and last its own
    Str name;
    const Copy *copy; // read in place of the Rel; may be NULL
    Exprs stored;     // the copy's field for each need
    View *view;
    Instance *next; // another layer of the same Rel at the same level
};

typedef VECTOR(Instance *) Instances;

typedef struct Planner {
    Ir *ir;
    Arena *arena;   // for the plan
    Arena *scratch; // for all else
    Rewrite resolution;
    Copies copies;
    bool merges;       // the pass is on
    Map layers;        // a formula to its highest window
    Map *levels;       // for each level, a Rel to its instances
    Instances waiting; // a heap, with consumers before their inputs
    Instances settled; // in the order in which they left the heap
} Planner;

// resolve.c: applies the answers. Every formula passes through here before the other passes see it.
Rewrite resolve_start(Ir *ir, Arena *scratch, const Map *answers);
const Expr *resolve_expr(Planner *planner, const Expr *expr);
Exprs resolve_exprs(Planner *planner, Exprs exprs);
Order resolve_order(Planner *planner, Order order);
// What a field or the position of a scan is in the query that its source stands for.
const Expr *resolve_stand_in(Planner *planner, const Expr *leaf);

// layers.c: finds what formulas read.
typedef struct Reading {
    Arena *arena;
    bool enters_lookups; // if so, a lookup follows the leaves of what it seeks
    Exprs leaves;        // each once; all but calls and constants
    Map seen;
} Reading;

void layers_read(Reading *reading, Exprs formulas);
// The lowest layer of `rel` that has all the windows in `formula`; 0 if none of them is over `rel`.
uint32_t layers_needed(Planner *planner, const Expr *formula, const Rel *rel);
// The id of the latest Rel that any window in `formulas` is over; 0 if they have none.
uint32_t layers_nearest_window(Planner *planner, Exprs formulas);
// Whether `leaf` is computed by `instance` itself, and not passed on from its input.
bool layers_computes(Planner *planner, const Instance *instance, const Expr *leaf);

// demand.c: makes every instance that `formulas` over `rows` depend on, and settles what each must supply.
bool demand_query(Planner *planner, const Rel *rows, Exprs formulas, Use *use);

// view.c: adds nodes above a view.
// A view that knows of nothing that `plan` holds.
View *view_of_plan(Planner *planner, Plan *plan);
// Starts a node that has no outputs yet. `input` may be NULL.
View *view_new(Planner *planner, PlanKind kind, const View *input, Span span);
// Adds the output `value`, which holds `meaning`.
void view_add(Planner *planner, View *view, const Expr *meaning, const Expr *value);
// Adds an output that passes on `slot` of the node's input number `input`.
void view_add_slot(Planner *planner, View *view, const Expr *meaning, size_t input, const Expr *slot);
// `formula` over the slots of `view`, which holds its leaves.
const Expr *view_lower(View *view, const Expr *formula);
// The slots that hold each of `held`, for a node that has `view` as its input number `input`.
Exprs view_slots(Planner *planner, const View *view, size_t input, Exprs held);
// A projection whose outputs are exactly `formulas`.
View *view_project(Planner *planner, View *view, Exprs formulas);
// A view with a slot for each of `formulas`. It is a new node only if one of them must be computed.
View *view_hold(Planner *planner, View *view, Exprs formulas);
// The use's input, with its lookups joined on.
View *view_of_use(Planner *planner, const Use *use);

// build.c: lays out the settled instances, inputs first, and above them the root.
Plan *build_query(Planner *planner, const Use *use, Exprs columns, Order order);
