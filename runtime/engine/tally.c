// Takes tallies, and serves a plan's aggregate from them.
#include "runtime/engine/tally.h"

#include "compiler/passes/edit.h"
#include "compiler/passes/weighted.h"
#include "runtime/engine/explain.h"

enum {
    MOST_VALUES = 30000,        // in one tally, as estimated; twice as many are accepted
    LEAST_ROWS_PER_VALUE = 16,  // likewise
    MOST_AT_ONCE = 16,          // columns in one statement
    MOST_VALUES_KEPT = 2000000, // in all of a run's tallies
};

typedef struct Tally {
    const Expr *field;
    const FieldProfile *profile; // the source's when it was taken, which stands for the snapshot
    Exprs conditions;            // the rows counted pass all of these
    const Expr *value;           // over literal rows; NULL if there were too many
    const Expr *weight;
} Tally;

// An aggregate of a filtered table, restated over the table's fields.
typedef struct Summary {
    Placement *placement;
    Edit edit;
    Plan *node;
    const Rel *scan;
    Exprs conditions;
    Exprs outputs;
} Summary;

static const Expr *column_at(Rewrite *rewrite, const Expr *expr) {
    return expr->kind == EXPR_SLOT ? ((const Exprs *)rewrite->user)->items[expr->index] : NULL;
}

// The outputs of `node` over the fields. Gathers the conditions on the way.
static Exprs restate(Summary *summary, const Plan *node) {
    Arena *arena = summary->edit.arena;
    Plans chain = plan_nodes(arena, node);
    Exprs columns = {0};
    for (size_t i = 0; i < chain.count; i++) {
        const Plan *step = chain.items[i];
        Exprs below = columns;
        Rewrite rewrite = {summary->edit.ir, arena, column_at, &below};
        Exprs tests =
            step->condition ? condition_conjuncts(arena, ir_rewrite(&rewrite, step->condition)) : NO_EXPRS;
        for (size_t j = 0; j < tests.count; j++)
            PUSH(arena, summary->conditions, tests.items[j]);
        columns = NO_EXPRS;
        for (size_t j = 0; j < step->outputs.count; j++) {
            const Expr *value = step->outputs.items[j].value;
            PUSH(arena, columns,
                 value->kind == EXPR_FIELD ? ir_field(rewrite.ir, summary->scan, value->index)
                                           : edit_value(&rewrite, value));
        }
    }
    return columns;
}

// A tally counts 0.0 and -0.0 as one value.
static bool tells_zeros_apart(const Expr *call) {
    bool divides = call->op == OP_DIVIDE || call->op == OP_FLOOR_DIVIDE || call->op == OP_MODULO;
    return (divides && call->args.items[1]->varies) || call->op == OP_POWER || call->op == OP_ATAN2 ||
           (call->type == TYPE_TEXT && call->args.items[0]->type == TYPE_FLOAT);
}

typedef struct Reading {
    const Expr *field; // NULL if it reads none
    bool is_unfit;     // no tally of one field can compute it
} Reading;

static const Expr *note_node(Rewrite *rewrite, const Expr *expr) {
    Reading *reading = rewrite->user;
    if (expr->kind == EXPR_AGGREGATE) {
        reading->is_unfit |= !fold_can_be_weighted(expr->fold->kind);
        for (size_t i = 0; i < expr_part_count(expr); i++)
            ir_rewrite(rewrite, expr_part(expr, i));
    } else if (expr->kind == EXPR_CALL) {
        reading->is_unfit |= expr->may_fail || (expr->varies && tells_zeros_apart(expr));
        return NULL;
    } else if (expr->kind != EXPR_CONSTANT) {
        reading->is_unfit |= expr->kind != EXPR_FIELD || (reading->field && reading->field != expr);
        reading->field = expr;
    }
    return expr;
}

// Adds what `formulas` read to `reading`.
static Reading read_formulas(const Summary *summary, Reading reading, Exprs formulas) {
    Rewrite rewrite = {summary->edit.ir, arena_open_child(summary->edit.arena), note_node, &reading};
    for (size_t i = 0; i < formulas.count; i++)
        ir_rewrite(&rewrite, formulas.items[i]);
    arena_close_child(rewrite.arena);
    return reading;
}

// Sets `*further` to the summary's conditions that the tally's rows have yet to pass.
static bool tally_fits(const Summary *summary, const Tally *tally, const Expr *field, Exprs *further) {
    if (tally->profile != summary->scan->source->profile || (field && tally->field != field))
        return false;
    for (size_t i = 0; i < tally->conditions.count; i++) {
        if (!exprs_contain(summary->conditions, tally->conditions.items[i]))
            return false;
    }
    *further = NO_EXPRS;
    for (size_t i = 0; i < summary->conditions.count; i++) {
        if (!exprs_contain(tally->conditions, summary->conditions.items[i]))
            PUSH(summary->edit.arena, *further, summary->conditions.items[i]);
    }
    return !read_formulas(summary, (Reading){tally->field}, *further).is_unfit;
}

// A tally of `field`, or if that is NULL of any, for the summary's rows.
static const Tally *find_tally(const Summary *summary, const Expr *field, Exprs *further) {
    const Engine *engine = summary->placement->engine;
    for (size_t i = engine->tallies.count; i-- > 0;) {
        if (tally_fits(summary, engine->tallies.items[i], field, further))
            return engine->tallies.items[i];
    }
    return NULL;
}

// Taking tallies.

static void want(const Summary *summary, const Expr *field, Exprs *wanted) {
    const Source *source = summary->scan->source;
    int64_t distinct = source->profile[field->index].distinct;
    Exprs further;
    if (distinct > 0 && distinct <= MOST_VALUES &&
        distinct * LEAST_ROWS_PER_VALUE <= source->estimated_rows && field->type != TYPE_DECIMAL &&
        field->type != TYPE_OPAQUE && !type_is_list(field->type) && !exprs_contain(*wanted, field) &&
        !find_tally(summary, field, &further))
        PUSH(summary->edit.arena, *wanted, field);
}

// Those that would otherwise be sorted.
static Exprs wanted_for_folds(const Summary *summary) {
    Exprs wanted = {0};
    for (size_t i = 0; i < summary->outputs.count; i++) {
        const Expr *output = summary->outputs.items[i];
        Reading reading = read_formulas(summary, (Reading){0}, EXPRS(output));
        if (!reading.is_unfit && reading.field && output->kind == EXPR_AGGREGATE &&
            (output->fold->kind == FOLD_QUANTILE || output->fold->kind == FOLD_COUNT_DISTINCT))
            want(summary, reading.field, &wanted);
    }
    return wanted;
}

// The key of these groups, and those that the script has since grouped the same rows by, if there are any.
static Exprs wanted_for_groups(const Summary *summary, const Rel *group) {
    while (group && group->kind != REL_GROUP)
        group = rel_parent(group);
    Reading reading = read_formulas(summary, (Reading){0}, summary->outputs);
    Exprs wanted = {0};
    if (group && !reading.is_unfit && reading.field)
        want(summary, reading.field, &wanted);
    Rels groupings = ir_groupings(summary->edit.ir);
    for (size_t i = groupings.count; wanted.count && i-- > 0 && groupings.items[i]->id > group->id;) {
        const Expr *key = groupings.items[i]->keys.items[0];
        if (groupings.items[i]->inputs.items[0] == group->inputs.items[0] && key->kind == EXPR_FIELD &&
            key->rel == summary->scan)
            want(summary, key, &wanted);
    }
    return wanted.count > 1 ? wanted : NO_EXPRS;
}

// A row of `counts` has one field's value, or none if it counts some field's missing values.
static void read_tally(Engine *engine, Arena *arena, const Table *counts, size_t index, Tally *tally) {
    const Column *found = &counts->columns[index];
    const int64_t *rows = counts->columns[counts->width - 1].integers;
    Column values = {found->type};
    Column weights = {TYPE_INT};
    int64_t all = 0;
    int64_t known = 0;
    for (size_t row = 0; row < counts->length; row++) {
        all += rows[row];
        if (column_is_missing(found, row))
            continue;
        known += rows[row];
        column_append(arena, &values, column_get(arena, found, row));
        column_append(arena, &weights, datum_int(rows[row]));
    }
    int64_t missing = all / (int64_t)(counts->width - 1) - known;
    if (missing) {
        column_append(arena, &values, datum_missing(values.type));
        column_append(arena, &weights, datum_int(missing));
    }
    const Rel *literal = ir_rows(engine->ir, (int64_t)values.length);
    tally->value = ir_data(engine->ir, literal, &values);
    tally->weight = ir_data(engine->ir, literal, &weights);
    engine->tallied_values += values.length;
}

// A test that the key of some groups is not missing would spoil the tallies of the other fields.
static Exprs conditions_to_tally(const Summary *summary) {
    Engine *engine = summary->placement->engine;
    const Expr *own = summary->node->keys.count ? ir_is_known(engine->ir, summary->outputs.items[0]) : NULL;
    Exprs conditions = {0};
    for (size_t i = 0; i < summary->conditions.count; i++) {
        if (summary->conditions.items[i] != own)
            PUSH(&engine->context->arena, conditions, summary->conditions.items[i]);
    }
    return conditions;
}

static bool take_tallies(const Summary *summary, Exprs fields) {
    Engine *engine = summary->placement->engine;
    Arena *arena = summary->edit.arena;
    Database *database = summary->scan->source->database;
    Exprs conditions = conditions_to_tally(summary);
    Query query = {ir_filter(engine->ir, summary->scan, ir_all(engine->ir, conditions)), fields};
    Plan *plan = plan_query(engine->ir, arena, &query, (PlanOptions){.disabled = engine->disabled_passes});
    if (!plan)
        return false;
    plan->span = summary->node->span;
    size_t limit = fields.count * 2 * MOST_VALUES;
    Type *types = NEW_ARRAY(arena, Type, fields.count + 1);
    for (size_t i = 0; i <= fields.count; i++)
        types[i] = i < fields.count ? fields.items[i]->type : TYPE_INT;
    Request request = {sql_tally(database_target(database, arena), plan, (int64_t)limit), .types = types,
                       .width = fields.count + 1, .arena = arena};
    if (engine->mode == MODE_EXPLAIN && !explain_own_statement(database, "tally", plan, request.sql))
        return false;
    if (!database_run(database, &request))
        return false;
    for (size_t i = 0; i < fields.count; i++) {
        Tally *tally = NEW(&engine->context->arena, Tally);
        *tally = (Tally){fields.items[i], summary->scan->source->profile, conditions};
        if (request.reply.rows.length < limit)
            read_tally(engine, arena, &request.reply.rows, i, tally);
        PUSH(&engine->context->arena, engine->tallies, tally);
    }
    return true;
}

static bool take_wanted(const Summary *summary, const Query *query) {
    Exprs wanted =
        summary->node->keys.count ? wanted_for_groups(summary, query->rows) : wanted_for_folds(summary);
    for (size_t at = 0; at < wanted.count && summary->placement->engine->tallied_values < MOST_VALUES_KEPT;
         at += MOST_AT_ONCE) {
        size_t left = wanted.count - at;
        if (!take_tallies(summary, (Exprs){wanted.items + at, left < MOST_AT_ONCE ? left : MOST_AT_ONCE}))
            return false;
    }
    return true;
}

// Using them.

static const Expr *field_as_value(Rewrite *rewrite, const Expr *expr) {
    return expr->kind == EXPR_FIELD ? ((const Tally *)rewrite->user)->value : NULL;
}

// Computes `outputs`, which begin with the summary's keys. False with no error if no tally can.
static bool compute(const Summary *summary, Exprs outputs, Table *rows) {
    Ir *ir = summary->edit.ir;
    Arena *arena = summary->edit.arena;
    Reading reading = read_formulas(summary, (Reading){0}, outputs);
    Exprs further;
    const Tally *tally = reading.is_unfit ? NULL : find_tally(summary, reading.field, &further);
    if (!tally || !tally->value)
        return false;
    Rewrite rewrite = {ir, arena, field_as_value, (void *)tally};
    Exprs keys = {0};
    for (size_t i = 0; i < summary->node->keys.count; i++)
        PUSH(arena, keys, ir_rewrite(&rewrite, outputs.items[i]));
    Query query = {
        ir_group(ir, ir_filter(ir, tally->value->rel, ir_rewrite(&rewrite, ir_all(ir, further))), keys)};
    for (size_t i = 0; i < outputs.count; i++)
        PUSH(arena, query.columns,
             i < keys.count
                 ? ir_group_key(ir, query.rows, i)
                 : weighted_aggregate(ir, query.rows, *edit_value(&rewrite, outputs.items[i])->fold,
                                      tally->weight));
    const Plan *plan = plan_query(ir, arena, &query, (PlanOptions){0});
    return plan && local_run(ir, plan, NULL, arena, rows);
}

static void serve_groups(Summary *summary) {
    Table *rows = NEW(summary->edit.arena, Table);
    if (compute(summary, summary->outputs, rows))
        *summary->node = plan_of_table(summary->edit.ir, summary->edit.arena, rows);
}

// The node becomes a projection of constants, and of whatever the database must still compute.
static void serve_totals(Summary *summary) {
    const Edit *edit = &summary->edit;
    Plan *rest = arena_copy(edit->arena, summary->node, sizeof(Plan));
    rest->outputs = (__typeof__(rest->outputs)){0};
    Plan *projection = edit_over(edit, PLAN_PROJECT, rest);
    for (size_t i = 0; i < summary->outputs.count; i++) {
        Table row;
        if (compute(summary, EXPRS(summary->outputs.items[i]), &row)) {
            PUSH(edit->arena, projection->outputs,
                 (Output){ir_constant(edit->ir, column_get(edit->arena, row.columns, 0))});
        } else {
            PUSH(edit->arena, rest->outputs, summary->node->outputs.items[i]);
            PUSH(edit->arena, projection->outputs,
                 (Output){edit_slot(edit, rest, 0, rest->outputs.count - 1)});
        }
    }
    if (rest->outputs.count == summary->outputs.count)
        return;
    if (!rest->outputs.count)
        *rest = (Plan){PLAN_ROWS, .count = 1};
    *summary->node = *projection;
}

// The aggregate of a filtered table that is all that the plan reads, or NULL.
static Plan *find_aggregate(Plan *node) {
    for (; node->inputs.count == 1; node = node->inputs.items[0]) {
        if (node->kind == PLAN_AGGREGATE && plan_filtered_scan(node->inputs.items[0]))
            return node;
    }
    return NULL;
}

bool tallies_serve(Placement *placement, const Query *query) {
    Engine *engine = placement->engine;
    bool may_serve =
        engine_runs_pass(engine, PASS_TALLY) && !engine->options->verify && placement_home(placement);
    Plan *node = may_serve ? find_aggregate(placement->root) : NULL;
    const Source *source = node ? plan_filtered_scan(node->inputs.items[0])->source : NULL;
    if (!source || !source->profile || !source_is_large(source))
        return true;
    Summary summary = {placement,
                       {engine->ir, placement->arena, placement->arena, placement->root},
                       node,
                       ir_scan(engine->ir, source)};
    summary.outputs = restate(&summary, node);
    for (size_t i = 0; i < summary.conditions.count; i++) {
        if (summary.conditions.items[i]->may_fail)
            return true;
    }
    if (!take_wanted(&summary, query))
        return false;
    (node->keys.count ? serve_groups : serve_totals)(&summary);
    edit_number(&summary.edit);
    if (summary.edit.nodes.items[0]->kind != PLAN_SCAN)
        placement->parts.count = 0;
    return !context_failed(engine->context);
}
