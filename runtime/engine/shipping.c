// Counts each input where it lives, and streams the others to the database that has the most rows.
#include "runtime/engine/shipping.h"

#include "runtime/engine/execution.h"
#include "runtime/engine/upload.h"

#include <inttypes.h>

// The part that a node is, unless it comes from files or from the script, and so goes anywhere.
static const Part *part_of(const Placement *placement, const Plan *node) {
    for (size_t i = 0; i < placement->parts.count; i++) {
        const Part *part = &placement->parts.items[i];
        if (part->root == node && !part->database->reads_files)
            return part;
    }
    return NULL;
}

// The type that keeps an opaque output comparable in `destination`, or NULL.
static const char *carried_type(Arena *arena, const Plan *node, size_t output, const Database *destination) {
    const Expr *value = node->outputs.items[output].value;
    while (value->kind == EXPR_SLOT) {
        node = node->inputs.items[value->input];
        value = node->outputs.items[value->index].value;
    }
    if (node->kind != PLAN_SCAN || value->kind != EXPR_FIELD || !node->source->database)
        return NULL;
    return sql_carried_type(database_target(destination, arena), node->source->database->dialect,
                            &node->source->fields.items[value->index]);
}

// The node may have other consumers, where it is, so the scan is a new one. It takes the first id.
static Plan *replace_input(Placement *placement, Plan *consumer, size_t index) {
    Arena *arena = placement->arena;
    Plans nodes = plan_nodes(arena, placement->root);
    for (size_t i = 0; i < nodes.count; i++)
        nodes.items[i]->id++;
    Plan *old = consumer->inputs.items[index];
    Plan *scan = NEW(arena, Plan);
    *scan = (Plan){PLAN_SCAN, .consumers = 1, .span = old->span, .name = old->name};
    for (size_t i = 0; i < old->outputs.count; i++)
        PUSH(arena, scan->outputs, old->outputs.items[i]);
    old->consumers--;
    consumer->inputs.items[index] = scan;
    return scan;
}

// A table needs a column, even if only the count of its rows matters.
static Plan *with_a_column(Placement *placement, Plan *node) {
    Plan *project = NEW(placement->arena, Plan);
    *project = (Plan){PLAN_PROJECT, node->id + 1, .span = node->span};
    PUSH(placement->arena, project->inputs, node);
    PUSH(placement->arena, project->outputs, {ir_bool(placement->engine->ir, true)});
    return project;
}

// False with no error if a column could not make the trip.
static bool ship(Placement *placement, size_t input, const Part *part, Database *destination) {
    Engine *engine = placement->engine;
    Arena *arena = placement->arena;
    const Plan *node = part->root;
    const char **native_types = NEW_ARRAY(arena, const char *, node->outputs.count + 1);
    for (size_t i = 0; i < node->outputs.count; i++) {
        if (node->outputs.items[i].value->type != TYPE_OPAQUE)
            continue;
        native_types[i] = carried_type(arena, node, i, destination);
        if (!native_types[i])
            return false;
    }
    Plan *root = node->outputs.count ? part->root : with_a_column(placement, part->root);
    Placement alone = {engine, arena, root};
    PUSH(arena, alone.parts, {root, part->database});
    Feed feed;
    int64_t rows = 0;
    Source *source =
        feed_open(&feed, &alone, destination) ? upload_feed(destination, feed, native_types, &rows) : NULL;
    if (!source)
        return false;
    for (size_t i = 0; i < node->outputs.count; i++) {
        source->fields.items[i].type = node->outputs.items[i].value->type;
        source->fields.items[i].nullable = node->outputs.items[i].value->nullable;
    }
    journal_note(engine->journal, LOG_NOTICE, placement->crossing->span,
                 arena_printf(arena, "shipping %" PRId64 " row%s from %s to %s", rows, rows == 1 ? "" : "s",
                              part->database->name, destination->name));
    return execution_scan_upload(placement, replace_input(placement, placement->crossing, input), source);
}

static bool gather_in(Placement *placement, Database *destination) {
    for (size_t i = 0; i < placement->crossing->inputs.count; i++) {
        const Part *part = part_of(placement, placement->crossing->inputs.items[i]);
        if (part && part->database != destination && !ship(placement, i, part, destination))
            return false;
    }
    return true;
}

typedef struct Candidate {
    Database *database;
    int64_t rows;
} Candidate;

typedef VECTOR(Candidate) Candidates;

static bool count_inputs(Placement *placement, Candidates *candidates) {
    for (size_t i = 0; i < placement->crossing->inputs.count; i++) {
        const Part *part = part_of(placement, placement->crossing->inputs.items[i]);
        int64_t rows = 0;
        if (!part)
            continue;
        if (!execution_count(placement, part, &rows))
            return false;
        size_t at = 0;
        while (at < candidates->count && candidates->items[at].database != part->database)
            at++;
        if (at == candidates->count)
            PUSH(placement->arena, *candidates, {part->database});
        candidates->items[at].rows += rows;
    }
    return true;
}

// A database may refuse temporary tables, as a replica does. The next largest is then tried.
static bool resolve_crossing(Placement *placement) {
    Engine *engine = placement->engine;
    size_t uploads = placement->uploads.count;
    Candidates candidates = {0};
    if (!count_inputs(placement, &candidates))
        return false;
    while (candidates.count && placement->uploads.count == uploads) {
        Candidate *largest = &candidates.items[0];
        for (size_t i = 1; i < candidates.count; i++)
            largest = candidates.items[i].rows > largest->rows ? &candidates.items[i] : largest;
        if (gather_in(placement, largest->database))
            return true;
        if (context_failed(engine->context) && !engine_forgive(engine))
            return false;
        *largest = candidates.items[--candidates.count];
    }
    return false;
}

bool shipping_prepare(Placement *placement) {
    Context *context = placement->engine->context;
    for (bool resolved = true; resolved && placement->crossing;) {
        resolved = resolve_crossing(placement);
        if (context_failed(context) || !placement_judge(placement, false))
            return false;
    }
    return true;
}
