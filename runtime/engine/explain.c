// Lays out plans and SQL for people, or for Graphviz, to which all but the plans are comments.
#include "runtime/engine/explain.h"

#include <inttypes.h>

typedef struct ScanCount {
    Str table;
    size_t scans;
} ScanCount;

static void print_lines(Engine *engine, const char *indent, Str text) {
    Text out = {engine_scratch(engine)};
    for (size_t start = 0; start < text.length;) {
        ptrdiff_t newline = str_find(text, STR("\n"), start);
        size_t end = newline < 0 ? text.length : (size_t)newline;
        text_printf(&out, "%s%s%.*s\n", engine->options->explain_as_dot ? "// " : "", indent,
                    STR_ARGS(str_slice(text, start, end)));
        start = end + 1;
    }
    journal_print(engine->journal, text_str(&out));
    arena_close_child(out.arena);
}

static Str with_place(const Engine *engine, Arena *arena, const char *heading) {
    Span at = engine->context->at;
    return str_of(arena_printf(arena, "%s:%u: %s", at.file ? at.file->name : "", at.line, heading));
}

void explain_heading(Engine *engine, const char *heading) {
    Arena *scratch = engine_scratch(engine);
    print_lines(engine, "", with_place(engine, scratch, heading));
    arena_close_child(scratch);
}

void explain_block(Engine *engine, const char *label, Str text) {
    Arena *scratch = engine_scratch(engine);
    print_lines(engine, "  ", str_of(arena_printf(scratch, "%s:", label)));
    print_lines(engine, "    ", text);
    arena_close_child(scratch);
}

static Str describe_lines(Arena *arena, Plans nodes) {
    Text lines = {arena};
    for (uint32_t shown = 0;;) {
        uint32_t next = UINT32_MAX;
        for (size_t i = 0; i < nodes.count; i++) {
            Span span = nodes.items[i]->span;
            if (span.file && span.line > shown && span.line < next)
                next = span.line;
        }
        if (next == UINT32_MAX)
            return text_str(&lines);
        text_printf(&lines, "%s%" PRIu32, shown ? ", " : "", next);
        shown = next;
    }
}

static void add_scans(Arena *arena, ScanCounts *counts, Str table, size_t scans) {
    size_t at = 0;
    while (at < counts->count && !str_equal(counts->items[at].table, table))
        at++;
    if (at == counts->count)
        PUSH(arena, *counts, (ScanCount){str_copy(arena, table)});
    counts->items[at].scans += scans;
}

static Str describe_scans(Arena *arena, ScanCounts counts) {
    Text text = {arena};
    for (size_t i = 0; i < counts.count; i++)
        text_printf(&text, "%.*s: %zu\n", STR_ARGS(counts.items[i].table), counts.items[i].scans);
    return text_str(&text);
}

// What only filters a table is computed for each consumer, and anything else once. Adds to the run's totals.
static ScanCounts count_scans(Engine *engine, Arena *arena, Plans nodes) {
    size_t *reads = NEW_ARRAY(arena, size_t, nodes.items[nodes.count - 1]->id + 1);
    ScanCounts counts = {0};
    for (size_t i = nodes.count; i-- > 0;) {
        const Plan *node = nodes.items[i];
        size_t runs = reads[node->id] && plan_filtered_scan(node) ? reads[node->id] : 1;
        for (size_t j = 0; j < node->inputs.count; j++)
            reads[node->inputs.items[j]->id] += runs;
        if (node->kind != PLAN_SCAN)
            continue;
        Str table = node->source->table.name;
        if (!table.length)
            table = str_of(arena_printf(arena, "the rows read on line %" PRIu32, node->source->span.line));
        add_scans(arena, &counts, table, runs);
        add_scans(&engine->context->arena, &engine->scans, table, runs);
    }
    return counts;
}

static void explain_plan(Engine *engine, Arena *arena, const char *heading, const Plan *root,
                         const char *place) {
    Plans nodes = plan_nodes(arena, root);
    Text plan = {arena};
    explain_heading(engine, heading);
    if (engine->options->explain_as_dot) {
        plan_print_dot(&plan, root,
                       with_place(engine, arena, arena_printf(arena, "%s\nruns %s", heading, place)));
        journal_print(engine->journal, text_str(&plan));
    } else {
        plan_print(&plan, root);
        explain_block(engine, "plan", text_str(&plan));
    }
    explain_block(engine, "runs", str_of(place));
    explain_block(engine, "serves lines", describe_lines(arena, nodes));
    explain_block(engine, "scans", describe_scans(arena, count_scans(engine, arena, nodes)));
}

static bool explain_estimate(Database *database, Arena *arena, const Plan *root) {
    Str sql = sql_select(database_target(database, arena), root);
    Estimate estimate = {0};
    if (!database->driver->estimate || !database->connection || !sql.length)
        return true;
    if (!database->driver->estimate(database->connection, sql, arena, &estimate))
        return database_recover(database);
    if (estimate.words.length)
        explain_block(database->engine, arena_printf(arena, "estimate of %s", database->name),
                      estimate.words);
    return true;
}

static const char *describe_home(Arena *arena, const Database *database) {
    return arena_printf(arena, "in %s, which holds its tables", database->name);
}

static const char *describe_place(const Placement *placement) {
    Arena *arena = placement->arena;
    if (placement->parts.count == 0)
        return "locally, because it reads no database";
    if (placement_home(placement))
        return describe_home(arena, placement_home(placement));
    if (placement->crossing)
        return arena_printf(arena, "where the larger input of %s is, once the others have been shipped there",
                            span_line_name(arena, placement->crossing->span));
    return arena_printf(arena, "locally, on rows fetched by the SQL below, because %s (%s)",
                        placement->reason, span_line_name(arena, placement->place));
}

static void explain_sql(Database *database, Arena *arena, Str sql) {
    explain_block(database->engine, arena_printf(arena, "SQL on %s", database->name), sql);
}

bool explain_placement(const Placement *placement, const char *heading, bool with_sql) {
    Engine *engine = placement->engine;
    Arena *arena = placement->arena;
    explain_plan(engine, arena, heading, placement->root, describe_place(placement));
    for (size_t i = 0; i < placement->parts.count; i++) {
        const Part *part = &placement->parts.items[i];
        if (!explain_estimate(part->database, arena, part->root))
            return false;
        if (with_sql)
            explain_sql(part->database, arena,
                        sql_select(database_target(part->database, arena), part->root));
    }
    return !context_failed(engine->context);
}

bool explain_own_statement(Database *database, const char *heading, const Plan *root, Str sql) {
    Arena *scratch = engine_scratch(database->engine);
    explain_plan(database->engine, scratch, heading, root, describe_home(scratch, database));
    bool ok = explain_estimate(database, scratch, root);
    explain_sql(database, scratch, sql);
    arena_close_child(scratch);
    return ok;
}

void explain_totals(Engine *engine) {
    if (!engine->scans.count)
        return;
    print_lines(engine, "", STR("in all"));
    explain_block(engine, "scans", describe_scans(&engine->context->arena, engine->scans));
}
