// Lays out plans and SQL for people.
#include "runtime/engine/explain.h"

static void print_and_close(Engine *engine, Text *text) {
    journal_print(engine->journal, text_str(text));
    arena_close_child(text->arena);
}

void explain_heading(Engine *engine, const char *heading) {
    Span at = engine->context->at;
    Text text = {engine_scratch(engine)};
    text_printf(&text, "%s:%u: %s\n", at.file ? at.file->name : "", at.line, heading);
    print_and_close(engine, &text);
}

void explain_block(Engine *engine, const char *label, Str text) {
    Text out = {engine_scratch(engine)};
    text_printf(&out, "  %s:\n", label);
    for (size_t start = 0; start < text.length;) {
        ptrdiff_t newline = str_find(text, STR("\n"), start);
        size_t end = newline < 0 ? text.length : (size_t)newline;
        text_printf(&out, "    %.*s\n", STR_ARGS(str_slice(text, start, end)));
        start = end + 1;
    }
    print_and_close(engine, &out);
}

static const char *describe_place(const Placement *placement) {
    Arena *arena = placement->arena;
    if (placement->parts.count == 0)
        return "locally, because it reads no database";
    if (placement_home(placement))
        return arena_printf(arena, "in %s, which holds its tables", placement_home(placement)->name);
    if (placement->crossing)
        return arena_printf(arena,
                            "where the larger input of line %u is, once the others have been shipped there",
                            placement->crossing->span.line);
    return arena_printf(arena, "locally, on rows fetched by the SQL below, because %s (line %u)",
                        placement->reason, placement->place.line);
}

bool explain_placement(const Placement *placement, const char *heading, bool with_sql) {
    Engine *engine = placement->engine;
    Arena *arena = placement->arena;
    Text plan = {arena};
    plan_print(&plan, placement->root);
    explain_heading(engine, heading);
    explain_block(engine, "plan", text_str(&plan));
    explain_block(engine, "runs", str_of(describe_place(placement)));
    for (size_t i = 0; with_sql && i < placement->parts.count; i++) {
        const Part *part = &placement->parts.items[i];
        Str sql = sql_select(database_target(part->database, arena), part->root);
        explain_block(engine, arena_printf(arena, "SQL on %s", part->database->name), sql);
    }
    return !context_failed(engine->context);
}
