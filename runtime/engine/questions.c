// Batches questions by the rows that they are about.
#include "runtime/engine/questions.h"

#include "runtime/engine/execution.h"
#include "runtime/engine/fetch.h"
#include "runtime/engine/lookahead.h"
#include "runtime/engine/reuse.h"

// Where a quantile makes its statement serial, it is joined by no more other questions than this.
enum {
    MOST_BESIDE_A_QUANTILE = 16
};

// Questions about one Rel, to be asked in one statement.
typedef struct Batch {
    Engine *engine;
    Arena *arena;
    const Map *needed;
    Exprs questions;
    size_t required; // the first so many are needed now; the rest ride along
    size_t limit;
    bool separate_quantiles;
    bool takes_riders;
} Batch;

bool question_is_askable(const Expr *expr) {
    return expr_is_question(expr) && expr->type != TYPE_POSITION && expr->type != TYPE_OPAQUE;
}

static bool is_settled(const Engine *engine, const Expr *prerequisite) {
    if (prerequisite->kind == EXPR_CHECKED)
        return map_get(&engine->verified, prerequisite) != NULL;
    return !question_is_askable(prerequisite) || map_get(&engine->answers, prerequisite);
}

bool question_is_ready(Engine *engine, const Expr *question) {
    Arena *scratch = engine_scratch(engine);
    Exprs prerequisites =
        query_prerequisites(scratch, &(Query){.columns = EXPRS(question)}, &engine->answers);
    bool ready = true;
    for (size_t i = 0; ready && i < prerequisites.count; i++)
        ready = prerequisites.items[i] == question || is_settled(engine, prerequisites.items[i]);
    arena_close_child(scratch);
    return ready;
}

static const Expr *note_quantile(Rewrite *rewrite, const Expr *expr) {
    if (expr->kind == EXPR_AGGREGATE && expr->fold->kind == FOLD_QUANTILE)
        *(bool *)rewrite->user = true;
    return expr->kind == EXPR_CALL ? NULL : expr;
}

static bool has_quantile(const Batch *batch, const Expr *question) {
    bool found = false;
    if (batch->separate_quantiles)
        ir_rewrite(&(Rewrite){batch->engine->ir, batch->arena, note_quantile, &found},
                   question->lookup->value);
    return found;
}

static void read_limits(Batch *batch, const Expr *question) {
    Sources sources =
        query_sources(batch->arena, &(Query){.columns = EXPRS(question)}, &batch->engine->answers);
    batch->limit = SIZE_MAX;
    // With no scan to share, there is nothing to gain.
    batch->takes_riders = sources.count > 0 && engine_runs_pass(batch->engine, PASS_SHARE);
    for (size_t i = 0; i < sources.count; i++) {
        const Database *database = sources.items[i]->database;
        if (!database)
            continue;
        // One question may take two columns on its way, as a mean does.
        if (database->driver->column_limit / 2 < batch->limit)
            batch->limit = database->driver->column_limit / 2;
        batch->separate_quantiles |= database->driver->serial_quantiles && !batch->engine->options->local;
        batch->takes_riders &= !database_is_fragile(database);
    }
}

static Exprs find_companions(const Batch *batch, const Expr *first) {
    const Engine *engine = batch->engine;
    Exprs all = ir_questions(engine->ir);
    Exprs found = {0};
    for (size_t i = 0; i < all.count; i++) {
        const Expr *other = all.items[i];
        if (other == first || other->rel != first->rel || is_settled(engine, other))
            continue;
        bool may_ride = batch->takes_riders && !map_get(&engine->shunned, other);
        if ((may_ride || map_get(batch->needed, other)) && question_is_ready(batch->engine, other))
            PUSH(batch->arena, found, other);
    }
    return found;
}

static void fill(Batch *batch, const Expr *first) {
    read_limits(batch, first);
    if (batch->takes_riders)
        lookahead_foresee(batch->engine, first);
    Exprs companions = find_companions(batch, first);
    size_t plain_count = 0;
    for (size_t i = 0; i < companions.count; i++)
        plain_count += !has_quantile(batch, companions.items[i]);
    bool takes_quantiles = has_quantile(batch, first);
    bool takes_plain = !takes_quantiles || plain_count <= MOST_BESIDE_A_QUANTILE;
    PUSH(batch->arena, batch->questions, first);
    for (int riders = 0; riders < 2; riders++) {
        batch->required = batch->questions.count;
        for (size_t i = 0; i < companions.count && batch->questions.count < batch->limit; i++) {
            const Expr *other = companions.items[i];
            bool is_rider = !map_get(batch->needed, other);
            if (is_rider == riders && (has_quantile(batch, other) ? takes_quantiles : takes_plain))
                PUSH(batch->arena, batch->questions, other);
        }
    }
}

// Asks the first `count`. Returns false with no error if riders would turn the statement into a fallback.
static bool ask_first(const Batch *batch, size_t count) {
    Engine *engine = batch->engine;
    Fetch fetch = {{batch->questions.items[0]->rel}, FETCH_ANSWER};
    for (size_t i = 0; i < count; i++)
        PUSH(batch->arena, fetch.query.columns, batch->questions.items[i]->lookup->value);
    Placement placement;
    Table rows;
    if (!reuse_prepare(engine, &fetch.query, (Exprs){batch->questions.items, count}) ||
        !execution_plan(&placement, engine, batch->arena, &fetch.query, engine->options->local))
        return false;
    if (count > batch->required && placement_is_split(&placement) && !engine->options->local)
        return false;
    if (!fetch_placed(&placement, &fetch, batch->arena, &rows))
        return false;
    if (rows.length > 1)
        return fail_internal(engine->context, "a question has %zu answers", rows.length);
    for (size_t i = 0; i < count; i++) {
        const Expr *question = batch->questions.items[i];
        Datum answer =
            rows.length ? column_get(batch->arena, &rows.columns[i], 0) : datum_missing(question->type);
        map_put(&engine->context->arena, &engine->answers, question, ir_constant(engine->ir, answer));
    }
    return true;
}

static bool answer_question(Engine *engine, const Expr *question, const Map *needed) {
    Batch batch = {engine, engine_scratch(engine), needed};
    fill(&batch, question);
    journal_begin_work(engine->journal);
    bool ok = ask_first(&batch, batch.questions.count);
    if (!ok && batch.questions.count > batch.required &&
        (!context_failed(engine->context) || engine_forgive(engine))) {
        for (size_t i = batch.required; i < batch.questions.count; i++)
            map_put(&engine->context->arena, &engine->shunned, batch.questions.items[i], engine);
        ok = ask_first(&batch, batch.required);
    }
    journal_end_work(engine->journal);
    arena_close_child(batch.arena);
    return ok;
}

typedef struct Substitution {
    Engine *engine;
    bool is_formula; // of constants alone
} Substitution;

static const Expr *substitute_answer(Rewrite *rewrite, const Expr *expr) {
    Substitution *substitution = rewrite->user;
    if (expr->kind == EXPR_CALL || expr->kind == EXPR_CONSTANT)
        return NULL;
    if (expr->kind == EXPR_CHECKED)
        return ir_rewrite(rewrite, expr->args.items[0]);
    const Expr *answer = map_get(&substitution->engine->answers, expr);
    substitution->is_formula &= answer != NULL;
    return answer ? answer : expr;
}

// The value of a settled expression that does not vary.
static bool evaluate(Engine *engine, const Expr *expr, Datum *value) {
    Arena *scratch = engine_scratch(engine);
    Substitution substitution = {engine, true};
    const Expr *formula = ir_rewrite(&(Rewrite){engine->ir, scratch, substitute_answer, &substitution}, expr);
    bool ok = !context_failed(engine->context);
    if (ok && formula->kind == EXPR_CONSTANT) {
        *value = formula->constant;
    } else if (ok && substitution.is_formula) {
        ok = local_evaluate(engine->ir, formula, scratch, value);
        if (ok)
            *value = datum_copy(&engine->context->arena, *value);
    } else if (ok) {
        Table rows;
        ok =
            fetch_rows(engine, &(Fetch){{ir_rows(engine->ir, 1), EXPRS(expr)}, FETCH_ANSWER}, scratch, &rows);
        if (ok)
            *value = datum_copy(&engine->context->arena, column_get(scratch, &rows.columns[0], 0));
    }
    arena_close_child(scratch);
    return ok;
}

typedef struct Blame {
    Files *files;
    Str offender;
    const char *place;
} Blame;

static const Expr *look_in_file(Rewrite *rewrite, const Expr *expr) {
    Blame *blame = rewrite->user;
    const Source *source = expr->kind == EXPR_FIELD && expr->type == TYPE_TEXT ? expr->rel->source : NULL;
    if (source && source->file && !blame->place)
        blame->place = blame->files->locate_csv(source->file, expr->index, &blame->offender, rewrite->arena);
    return expr->kind == EXPR_CALL || expr->kind == EXPR_CHECKED ? NULL : expr;
}

// Names the line, if the offender is a cell of a CSV file that the checked formula reads.
static const char *hint_for(Engine *engine, const Expr *checked, Datum offender, Arena *arena) {
    const char *hint = checked->complaint->hint;
    if (offender.type != TYPE_TEXT)
        return hint;
    Blame blame = {engine->backend.files, offender.text};
    ir_rewrite(&(Rewrite){engine->ir, arena, look_in_file, &blame}, checked->args.items[0]);
    if (!blame.place)
        return hint;
    return hint ? arena_printf(arena, "%s; %s", blame.place, hint) : blame.place;
}

static bool complain(Engine *engine, const Expr *checked, Datum offender) {
    Context *context = engine->context;
    const Complaint *complaint = checked->complaint;
    Text message = {engine_scratch(engine)};
    Str pattern = str_of(complaint->message);
    ptrdiff_t hole = str_find(pattern, STR("{}"), 0);
    text_add_str(&message, hole < 0 ? pattern : str_slice(pattern, 0, (size_t)hole));
    if (hole >= 0) {
        datum_print(&message, offender);
        text_add_str(&message, str_slice(pattern, (size_t)hole + 2, pattern.length));
    }
    const char *hint = hint_for(engine, checked, offender, message.arena);
    context_fail(context, complaint->exception ? STATUS_RAISED : STATUS_UNSUPPORTED, complaint->exception,
                 "%s", text_str(&message).bytes);
    if (complaint->span.file)
        context->error.span = complaint->span;
    if (hint)
        context_hint(context, "%s", hint);
    arena_close_child(message.arena);
    return false;
}

static bool run_check(Engine *engine, const Expr *checked) {
    Datum offender;
    if (!evaluate(engine, checked->args.items[1], &offender))
        return false;
    if (!offender.missing)
        return complain(engine, checked, offender);
    map_put(&engine->context->arena, &engine->verified, checked, checked);
    return true;
}

bool questions_settle(Engine *engine, const Query *query) {
    Arena *scratch = engine_scratch(engine);
    Exprs prerequisites = query_prerequisites(scratch, query, &engine->answers);
    Map needed = {0};
    for (size_t i = 0; i < prerequisites.count; i++)
        map_put(scratch, &needed, prerequisites.items[i], engine);
    bool ok = !context_failed(engine->context);
    const Query *outer = engine->settling;
    engine->settling = query;
    for (size_t i = 0; ok && i < prerequisites.count; i++) {
        const Expr *next = prerequisites.items[i];
        if (!is_settled(engine, next))
            ok = context_may_continue(engine->context) &&
                 (next->kind == EXPR_CHECKED ? run_check(engine, next)
                                             : answer_question(engine, next, &needed));
    }
    engine->settling = outer;
    arena_close_child(scratch);
    return ok;
}

bool questions_ask(Engine *engine, const Expr *expr, Datum *answer) {
    return questions_settle(engine, &(Query){.columns = EXPRS(expr)}) && evaluate(engine, expr, answer);
}
