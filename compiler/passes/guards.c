// Notes which columns a filter or a join leaves with no missing value. The builders then drop the guards on
// them, and a join on one is a plain equality.
#include "compiler/passes/edit.h"

typedef struct Reader {
    const Edit *edit;
    const Plan *node;
    bool changed;
} Reader;

static bool may_be_missing(const Plan *node, const Expr *slot) {
    if (node->kind == PLAN_UNION) {
        bool nullable = false;
        for (size_t i = 0; i < node->inputs.count; i++)
            nullable |= node->inputs.items[i]->outputs.items[slot->index].value->nullable;
        return nullable;
    }
    return node->inputs.items[slot->input]->outputs.items[slot->index].value->nullable;
}

static const Expr *sharpen_slot(Rewrite *rewrite, const Expr *expr) {
    Reader *reader = rewrite->user;
    if (expr->kind != EXPR_SLOT || !expr->nullable || may_be_missing(reader->node, expr))
        return NULL;
    reader->changed = true;
    return ir_slot(rewrite->ir, expr->input, expr->index, expr->type, false);
}

static void mark_outputs(Reader *reader, Plan *node) {
    Exprs known = plan_known_slots(reader->edit->scratch, node);
    for (size_t i = 0; i < node->outputs.count; i++) {
        const Expr *slot = node->outputs.items[i].value;
        bool nullable =
            (slot->nullable && !exprs_contain(known, slot)) || plan_may_lack_input(node, slot->input);
        if (nullable == slot->nullable)
            continue;
        node->outputs.items[i].value =
            ir_slot(reader->edit->ir, slot->input, slot->index, slot->type, nullable);
        reader->changed = true;
    }
}

// A filter that wants a column to be missing, and also to pass a comparison, keeps nothing.
static void drop_contradiction(Reader *reader, Plan *filter) {
    Exprs known = plan_known_slots(reader->edit->scratch, filter);
    Exprs tests = condition_conjuncts(reader->edit->scratch, filter->condition);
    for (size_t i = 0; i < tests.count; i++) {
        if (expr_is_call(tests.items[i], OP_IS_MISSING) &&
            exprs_contain(known, tests.items[i]->args.items[0])) {
            filter->condition = ir_bool(reader->edit->ir, false);
            reader->changed = true;
        }
    }
}

bool guards_pass(Edit *edit) {
    Reader reader = {edit};
    for (size_t id = 0; id < edit->nodes.count; id++) {
        Plan *node = edit->nodes.items[id];
        reader.node = node;
        if (node->inputs.count)
            edit_formulas(edit, node, &(Rewrite){edit->ir, edit->scratch, sharpen_slot, &reader});
        if (node->kind == PLAN_FILTER && !node->condition->may_fail)
            drop_contradiction(&reader, node);
        if (node->kind == PLAN_FILTER || node->kind == PLAN_JOIN)
            mark_outputs(&reader, node);
    }
    return reader.changed;
}
