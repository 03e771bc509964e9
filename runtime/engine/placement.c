// Finds a plan's parts, from the leaves up.
#include "runtime/engine/placement.h"

typedef enum Reach {
    REACH_ANYWHERE, // it reads no database
    REACH_SQL,
    REACH_LOCAL,
} Reach;

typedef struct Verdict {
    Reach reach;
    Database *database;
    bool aggregated;
    bool is_part;
} Verdict;

const Type *output_types(Arena *arena, const Plan *node) {
    Type *types = NEW_ARRAY(arena, Type, node->outputs.count + 1);
    for (size_t i = 0; i < node->outputs.count; i++)
        types[i] = node->outputs.items[i].value->type;
    return types;
}

static const char *obstacle(const Placement *placement, const Database *database, const Plan *node) {
    return sql_obstacle(placement->engine->ir, placement->arena, database->dialect, node);
}

// Readies a plan that reads no database to be sent to one: if the dialect cannot compute it, its result is
// sent instead. Returns what stands in the way even of that.
static const char *make_sendable(Placement *placement, const Database *database, Plan *node) {
    Ir *ir = placement->engine->ir;
    Plans nodes = plan_nodes(placement->arena, node);
    size_t clear = 0;
    while (clear < nodes.count && !obstacle(placement, database, nodes.items[clear]))
        clear++;
    Table *rows = NEW(placement->arena, Table);
    if (clear == nodes.count || !local_run(ir, node, NULL, placement->arena, rows))
        return NULL;
    Plan result = plan_of_table(ir, placement->arena, rows);
    node->kind = PLAN_ROWS;
    node->inputs.count = 0;
    node->outputs.items = result.outputs.items;
    node->outputs.capacity = 0;
    node->count = result.count;
    return obstacle(placement, database, node);
}

static Verdict judge(Placement *placement, const Verdict *verdicts, Plan *node, bool only_scans) {
    if (node->kind == PLAN_SCAN)
        return (Verdict){REACH_SQL, node->source->database};
    Verdict verdict = {REACH_ANYWHERE, .aggregated = true};
    const char *reason = NULL;
    for (size_t i = 0; i < node->inputs.count; i++) {
        Verdict input = verdicts[node->inputs.items[i]->id];
        if (input.database && verdict.database && input.database != verdict.database)
            reason = "it combines rows from two databases";
        verdict.reach = input.reach > verdict.reach ? input.reach : verdict.reach;
        verdict.database = input.database ? input.database : verdict.database;
        verdict.aggregated &= input.aggregated;
    }
    verdict.aggregated |= node->kind == PLAN_AGGREGATE;
    if (verdict.reach != REACH_SQL)
        return verdict;
    if (!reason)
        reason = only_scans ? "--local was given" : obstacle(placement, verdict.database, node);
    for (size_t i = 0; !reason && i < node->inputs.count; i++) {
        if (verdicts[node->inputs.items[i]->id].reach == REACH_ANYWHERE)
            reason = make_sendable(placement, verdict.database, node->inputs.items[i]);
    }
    if (reason && !placement->reason) {
        placement->reason = reason;
        // A formula has no place of its own, only that of the rows it is over.
        placement->place =
            node->span.file && node->kind != PLAN_PROJECT ? node->span : placement->engine->context->at;
    }
    return reason ? (Verdict){REACH_LOCAL} : verdict;
}

static void add_part(Placement *placement, Verdict *verdicts, Plan *node) {
    Verdict *verdict = &verdicts[node->id];
    if (verdict->reach == REACH_SQL && !verdict->is_part)
        PUSH(placement->arena, placement->parts, {node, verdict->database, verdict->aggregated});
    verdict->is_part = true;
}

bool placement_plan(Placement *placement, Engine *engine, Arena *arena, const Query *query,
                    const Map *answers, bool only_scans) {
    *placement = (Placement){engine, arena, plan_query(engine->ir, arena, query, (PlanOptions){answers})};
    if (!placement->root)
        return false;
    Plans nodes = plan_nodes(arena, placement->root);
    Verdict *verdicts = NEW_ARRAY(arena, Verdict, placement->root->id + 1);
    for (size_t i = 0; i < nodes.count; i++) {
        Plan *node = nodes.items[i];
        verdicts[node->id] = judge(placement, verdicts, node, only_scans);
        for (size_t j = 0; verdicts[node->id].reach == REACH_LOCAL && j < node->inputs.count; j++)
            add_part(placement, verdicts, node->inputs.items[j]);
    }
    add_part(placement, verdicts, placement->root);
    return !context_failed(engine->context);
}

Database *placement_home(const Placement *placement) {
    bool is_whole = placement->parts.count == 1 && placement->parts.items[0].root == placement->root;
    return is_whole ? placement->parts.items[0].database : NULL;
}

bool placement_is_split(const Placement *placement) {
    return placement->parts.count > 0 && !placement_home(placement);
}

bool placement_reads(const Placement *placement, const Database *database) {
    for (size_t i = 0; i < placement->parts.count; i++) {
        if (placement->parts.items[i].database == database)
            return true;
    }
    return false;
}
