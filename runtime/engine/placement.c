// Finds a plan's parts, from the leaves up.
#include "runtime/engine/placement.h"

#include "runtime/engine/execution.h"
#include "runtime/engine/tuning.h"

typedef enum Reach {
    REACH_ANYWHERE, // it reads no database
    REACH_SQL,
    REACH_LOCAL,
} Reach;

typedef struct Verdict {
    Reach reach;
    Database *database;
    bool aggregated;
    bool reads_tables;
    bool reads_csv;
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

static void add_part(Placement *placement, Verdict *verdicts, Plan *node) {
    Verdict *verdict = &verdicts[node->id];
    if (verdict->reach == REACH_SQL && !verdict->is_part)
        PUSH(placement->arena, placement->parts, {node, verdict->database, verdict->aggregated});
    verdict->is_part = true;
}

static void find_parts(Placement *placement, Verdict *verdicts) {
    Plans nodes = plan_nodes(placement->arena, placement->root);
    for (size_t i = 0; i < nodes.count; i++) {
        Plan *node = nodes.items[i];
        verdicts[node->id].is_part = false;
        for (size_t j = 0; verdicts[node->id].reach == REACH_LOCAL && j < node->inputs.count; j++)
            add_part(placement, verdicts, node->inputs.items[j]);
    }
    add_part(placement, verdicts, placement->root);
}

// Readies a plan that reads no table to be sent to a database: if it reads files, or the dialect cannot
// compute it, its result is sent instead. Returns what stands in the way even of that.
static const char *make_sendable(Placement *placement, Verdict *verdicts, const Database *database,
                                 Plan *node) {
    Ir *ir = placement->engine->ir;
    Plans nodes = plan_nodes(placement->arena, node);
    size_t clear = 0;
    while (clear < nodes.count && nodes.items[clear]->kind != PLAN_SCAN &&
           !obstacle(placement, database, nodes.items[clear]))
        clear++;
    Table *rows = NEW(placement->arena, Table);
    Placement inner = {placement->engine, placement->arena, node};
    find_parts(&inner, verdicts);
    if (clear == nodes.count || !execution_gather(&inner, placement->arena, rows))
        return NULL;
    verdicts[node->id] = (Verdict){REACH_ANYWHERE, .aggregated = true};
    Plan result = plan_of_table(ir, placement->arena, rows);
    node->kind = PLAN_ROWS;
    node->inputs.count = 0;
    node->outputs.items = result.outputs.items;
    node->outputs.capacity = 0;
    node->count = result.count;
    return obstacle(placement, database, node);
}

static Verdict judge_scan(const Source *source) {
    if (source->file)
        return (Verdict){REACH_ANYWHERE, .aggregated = true, .reads_csv = true};
    return (Verdict){REACH_SQL, source->database, source_tracked(source)->aggregated,
                     .reads_tables = !source->database->reads_files};
}

// Beside a table, whatever comes from files or from the script goes to that table's database.
static bool is_sent(Verdict input, Verdict consumer) {
    return input.reach == REACH_ANYWHERE || (consumer.reads_tables && !input.reads_tables);
}

static Verdict judge(Placement *placement, Verdict *verdicts, Plan *node, bool only_scans) {
    if (node->kind == PLAN_SCAN)
        return judge_scan(node->source);
    Verdict verdict = {REACH_ANYWHERE, .aggregated = true};
    for (size_t i = 0; i < node->inputs.count; i++) {
        verdict.reads_tables |= verdicts[node->inputs.items[i]->id].reads_tables;
        verdict.reads_csv |= verdicts[node->inputs.items[i]->id].reads_csv;
    }
    const char *reason = verdict.reads_csv && !verdict.reads_tables ? "it reads a CSV file" : NULL;
    for (size_t i = 0; i < node->inputs.count; i++) {
        Verdict input = verdicts[node->inputs.items[i]->id];
        if (is_sent(input, verdict))
            continue;
        if (input.database && verdict.database && input.database != verdict.database)
            reason = "it combines rows from two databases";
        verdict.reach = input.reach > verdict.reach ? input.reach : verdict.reach;
        verdict.database = input.database ? input.database : verdict.database;
        verdict.aggregated &= input.aggregated;
    }
    verdict.aggregated |= node->kind == PLAN_AGGREGATE;
    if (verdict.reach != REACH_SQL)
        return verdict;
    if (reason && verdict.reads_tables && !only_scans && !placement->crossing)
        placement->crossing = node;
    if (!reason)
        reason = placement->engine->local_because;
    if (!reason)
        reason = only_scans ? "--local was given" : obstacle(placement, verdict.database, node);
    for (size_t i = 0; !reason && i < node->inputs.count; i++) {
        if (is_sent(verdicts[node->inputs.items[i]->id], verdict))
            reason = make_sendable(placement, verdicts, verdict.database, node->inputs.items[i]);
    }
    if (reason && !placement->reason) {
        placement->reason = reason;
        // A formula has no place of its own, only that of the rows it is over.
        placement->place =
            node->span.file && node->kind != PLAN_PROJECT ? node->span : placement->engine->context->at;
    }
    return reason ? (Verdict){REACH_LOCAL, .reads_tables = verdict.reads_tables} : verdict;
}

bool placement_plan(Placement *placement, Engine *engine, Arena *arena, const Query *query,
                    const Map *answers, bool only_scans) {
    *placement = (Placement){engine, arena, tuning_plan(engine, arena, query, answers)};
    return placement->root && placement_judge(placement, only_scans);
}

bool placement_judge(Placement *placement, bool only_scans) {
    Arena *arena = placement->arena;
    *placement = (Placement){placement->engine, arena, placement->root, .uploads = placement->uploads};
    Plans nodes = plan_nodes(arena, placement->root);
    Verdict *verdicts = NEW_ARRAY(arena, Verdict, placement->root->id + 1);
    for (size_t i = 0; i < nodes.count; i++)
        verdicts[nodes.items[i]->id] = judge(placement, verdicts, nodes.items[i], only_scans);
    find_parts(placement, verdicts);
    return !context_failed(placement->engine->context);
}

Database *placement_home(const Placement *placement) {
    bool is_whole = placement->parts.count == 1 && placement->parts.items[0].root == placement->root;
    return is_whole ? placement->parts.items[0].database : NULL;
}

bool placement_is_split(const Placement *placement) {
    return placement->parts.count > 0 && !placement_home(placement);
}

bool placement_reads_tables(const Placement *placement) {
    for (size_t i = 0; i < placement->parts.count; i++) {
        if (!placement->parts.items[i].database->reads_files)
            return true;
    }
    return false;
}

bool placement_reads(const Placement *placement, const Database *database) {
    for (size_t i = 0; i < placement->parts.count; i++) {
        if (placement->parts.items[i].database == database)
            return true;
    }
    return false;
}
