// Runs a plan's parts as SQL, and supplies their rows to the local executor.
#include "runtime/engine/execution.h"

#include "runtime/engine/seek.h"
#include "runtime/engine/shipping.h"
#include "runtime/engine/tuning.h"
#include "runtime/engine/upload.h"
#include "runtime/files/files.h"

static bool enter_unanswered(Walk *walk, const Expr *expr) {
    const Engine *engine = walk->user;
    return !map_get(&engine->answers, expr);
}

static void warn_if_unordered(Walk *walk, const Expr *expr) {
    Engine *engine = walk->user;
    if (!expr_is_fallback_order(engine->ir, expr) || source_tracked(expr->rel->source)->warned)
        return;
    source_tracked(expr->rel->source)->warned = true;
    journal_note(
        engine->journal, LOG_WARNING, engine->context->at,
        arena_printf(walk->arena,
                     "this depends on the order of the rows that %s read. They have none, so they are "
                     "sorted by all their columns; read them with an ORDER BY to choose",
                     span_line_name(walk->arena, expr->rel->source->span)));
}

bool execution_plan(Placement *placement, Engine *engine, Arena *arena, const Query *query, bool only_scans) {
    Sources sources = query_sources(arena, query, &engine->answers);
    if (!tuning_profile(engine, query))
        return false;
    bool may_warn = false;
    for (size_t i = 0; i < sources.count; i++)
        may_warn |=
            sources.items[i]->order == ORDER_BY_ALL_COLUMNS && !source_tracked(sources.items[i])->warned;
    if (may_warn)
        ir_walk_query(&(Walk){arena, enter_unanswered, warn_if_unordered, .user = engine}, query);
    return placement_plan(placement, engine, arena, query, &engine->answers, only_scans) &&
           seek_where_cheaper(placement);
}

static bool is_worth_uploading(const Plan *node) {
    bool has_data = false;
    for (size_t i = 0; node->kind == PLAN_ROWS && i < node->outputs.count; i++) {
        const Expr *output = node->outputs.items[i].value;
        if (upload_type(output->type) != output->type)
            return false;
        has_data |= output->kind == EXPR_DATA;
    }
    return has_data && (size_t)node->count * node->outputs.count > MOST_INLINE_CELLS;
}

bool execution_scan_upload(Placement *placement, Plan *node, const Source *source) {
    Ir *ir = placement->engine->ir;
    PUSH(placement->arena, placement->uploads, source);
    node->kind = PLAN_SCAN;
    node->source = source;
    for (size_t i = 0; i < node->outputs.count; i++)
        node->outputs.items[i].value = ir_field(ir, ir_scan(ir, source), i);
    return upload_analyze(source);
}

static bool upload_node(Placement *placement, Database *database, Plan *node) {
    Table rows;
    const Source *source = local_run(placement->engine->ir, node, NULL, placement->arena, &rows)
                               ? upload_table(database, &rows)
                               : NULL;
    return source && execution_scan_upload(placement, node, source);
}

bool execution_prepare(Placement *placement) {
    if (!shipping_prepare(placement))
        return false;
    // Parts in different databases may share literal rows, which must then stay literal.
    for (size_t i = 1; i < placement->parts.count; i++) {
        if (placement->parts.items[i].database != placement->parts.items[0].database)
            return true;
    }
    for (size_t i = 0; i < placement->parts.count; i++) {
        const Part *part = &placement->parts.items[i];
        Plans nodes = plan_nodes(placement->arena, part->root);
        for (size_t j = 0; j < nodes.count; j++) {
            if (is_worth_uploading(nodes.items[j]) && !upload_node(placement, part->database, nodes.items[j]))
                return false;
        }
    }
    return true;
}

bool execution_finish(Placement *placement, bool provisional) {
    while (placement->uploads.count) {
        if (!upload_drop(placement->uploads.items[--placement->uploads.count], provisional))
            return false;
    }
    return true;
}

bool execution_is_serial(Arena *arena, const Plan *root) {
    Plans nodes = plan_nodes(arena, root);
    for (size_t i = 0; i < nodes.count; i++) {
        const Plan *node = nodes.items[i];
        if (node->kind != PLAN_SCAN || node->source->file || source_tracked(node->source)->pinned)
            continue;
        if (source_tracked(node->source)->serial)
            return true;
        for (size_t j = 0; node->source->order == ORDER_BY_ARRIVAL && j < node->outputs.count; j++) {
            if (node->outputs.items[j].value->kind == EXPR_POSITION)
                return true;
        }
    }
    return false;
}

bool execution_joins_blindly(Arena *arena, const Plan *root) {
    Plans nodes = plan_nodes(arena, root);
    bool is_large = false;
    bool shares = false;
    bool joins = false;
    for (size_t i = 0; i < nodes.count; i++) {
        const Plan *node = nodes.items[i];
        if (node->seeks)
            return false;
        is_large |= node->kind == PLAN_SCAN && source_is_large(node->source);
        shares |= is_large && node->consumers > 1 && !node->is_recomputed && !plan_filtered_scan(node);
        joins |= shares && node->right_keys.count;
    }
    return joins;
}

static Request request_for(Placement *placement, const Database *database, const Plan *node) {
    Arena *arena = placement->arena;
    return (Request){
        .sql = sql_select(database_target(database, arena), node),
        .serial = execution_is_serial(arena, node),
        .joins_blindly = execution_joins_blindly(arena, node),
        .types = output_types(arena, node),
        .width = node->outputs.count,
        .arena = arena,
    };
}

bool execution_count(Placement *placement, const Part *part, int64_t *rows) {
    Request request = request_for(placement, part->database, part->root);
    request.sql = str_of(
        arena_printf(placement->arena, "SELECT count(*) FROM (\n%.*s\n) AS counted", STR_ARGS(request.sql)));
    request.types = (const Type[]){TYPE_INT};
    request.width = 1;
    request.has_one_row = true;
    if (!database_run(part->database, &request))
        return false;
    *rows = request.reply.rows.columns[0].integers[0];
    return true;
}

typedef struct PartSupplier {
    Supplier supplier;
    Placement *placement;
} PartSupplier;

static Database *database_of(const Placement *placement, const Plan *node) {
    for (size_t i = 0; i < placement->parts.count; i++) {
        if (placement->parts.items[i].root == node)
            return placement->parts.items[i].database;
    }
    return node->kind == PLAN_SCAN ? node->source->database : NULL;
}

static bool supplies(Supplier *supplier, const Plan *node) {
    return node->kind == PLAN_SCAN || database_of(((PartSupplier *)supplier)->placement, node) != NULL;
}

static bool supply(Supplier *supplier, const Plan *node, Sink *sink) {
    Placement *placement = ((PartSupplier *)supplier)->placement;
    Database *database = database_of(placement, node);
    if (!database)
        return csv_supply(node, sink);
    Request request = request_for(placement, database, node);
    request.sink = sink;
    request.arena = arena_open_child(placement->arena);
    bool ok = database_run(database, &request);
    arena_close_child(request.arena);
    return ok;
}

static PartSupplier supplier_for(Placement *placement) {
    Resources resources = placement->engine->resources;
    return (PartSupplier){{supplies, supply, resources.threads, resources.memory_limit}, placement};
}

bool execution_stream(Placement *placement, Sink *sink) {
    PartSupplier parts = supplier_for(placement);
    if (placement_home(placement))
        return supply(&parts.supplier, placement->root, sink);
    return local_stream(placement->engine->ir, placement->root, &parts.supplier, sink);
}

bool execution_gather(Placement *placement, Arena *arena, Table *rows) {
    Database *home = placement_home(placement);
    if (!home) {
        PartSupplier parts = supplier_for(placement);
        return local_run(placement->engine->ir, placement->root, &parts.supplier, arena, rows);
    }
    Request request = request_for(placement, home, placement->root);
    request.arena = arena;
    request.has_one_row = plan_has_one_row(placement->root);
    bool ok = database_run(home, &request);
    *rows = request.reply.rows;
    return ok;
}
