// The lifetime of a run's memory and foreign resources.
#include "runtime/local/workspace.h"

typedef struct Holding {
    struct Holding *older;
    void *state;
    void (*release)(void *state);
} Holding;

void *workspace_hold(Workspace *workspace, size_t size, void (*release)(void *state)) {
    Holding holding = {workspace->holdings, arena_alloc(workspace->arena, size), release};
    workspace->holdings = arena_copy(workspace->arena, &holding, sizeof holding);
    return holding.state;
}

static void release_holdings(const Workspace *workspace) {
    for (const Holding *holding = workspace->holdings; holding; holding = holding->older)
        holding->release(holding->state);
}

bool workspace_run(Context *context, bool (*job)(Workspace *workspace, void *user), void *user) {
    Arena *arena = arena_open_child(&context->arena);
    // Not a local variable, whose value a jump would leave undefined.
    Workspace *workspace = NEW(arena, Workspace);
    *workspace = (Workspace){.context = context, .arena = arena};
    jmp_buf *outer = context->landing.target;
    jmp_buf inner;
    if (setjmp(inner)) {
        context->landing.target = outer;
        release_holdings(workspace);
        arena_close_child(arena);
        arena_exhausted(&context->arena);
    }
    context->landing.target = &inner;
    bool succeeded = job(workspace, user);
    context->landing.target = outer;
    release_holdings(workspace);
    arena_close_child(arena);
    return succeeded;
}
