// Formulas and plans as text for people. A formula is a graph, so a long one is cut short, not expanded.
#include "compiler/ir/plan.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    FORMULA_BUDGET = 60, // the nodes of one formula that are shown
    DEEPEST_INDENT = 24
};

typedef struct Printer {
    Text *out;
    const Plan *node; // whose inputs name the slots; may be NULL
    size_t budget;
} Printer;

static void print_expr(Printer *printer, const Expr *expr);

static void print_lowercase(Text *out, const char *name) {
    for (; *name; name++)
        text_add_byte(out, (char)tolower((unsigned char)*name));
}

// Prints nothing, not even `before`, for no expressions.
static void print_list(Printer *printer, const char *before, Exprs exprs) {
    for (size_t i = 0; i < exprs.count; i++) {
        text_add(printer->out, i ? ", " : before);
        bool last = printer->budget == 0;
        print_expr(printer, exprs.items[i]);
        if (last)
            break;
    }
}

static void print_call(Printer *printer, const char *name, Exprs args) {
    print_lowercase(printer->out, name);
    text_add_byte(printer->out, '(');
    print_list(printer, "", args);
    text_add_byte(printer->out, ')');
}

static void print_order(Printer *printer, Order order) {
    for (size_t i = 0; i < order.count; i++) {
        text_add(printer->out, i ? ", " : " by ");
        bool last = printer->budget == 0;
        print_expr(printer, order.items[i].value);
        if (last)
            break;
        text_add(printer->out, order.items[i].descending ? " descending" : "");
        text_add(printer->out, order.items[i].missing_first ? " missing first" : "");
    }
}

static void print_bounds(Text *out, Bounds bounds) {
    if (bounds.kind == BOUNDS_PARTITION)
        return;
    text_add(out, bounds.kind == BOUNDS_ROWS ? " rows " : " range ");
    if (bounds.first != UNBOUNDED_BEFORE)
        text_printf(out, "%" PRId64, bounds.first);
    text_add(out, "..");
    if (bounds.last != UNBOUNDED_AFTER)
        text_printf(out, "%" PRId64, bounds.last);
}

static void print_fold(Printer *printer, const Expr *expr) {
    const Fold *fold = expr->fold;
    print_call(printer, fold_info(fold->kind)->name, fold->args);
    if (expr->kind == EXPR_AGGREGATE && !fold->filter && !fold->order.count)
        return;
    text_add(printer->out, expr->kind == EXPR_WINDOW ? "[window" : "[group");
    if (fold->filter)
        print_list(printer, " where ", EXPRS(fold->filter));
    print_list(printer, " per ", fold->partition);
    print_order(printer, fold->order);
    print_bounds(printer->out, fold->bounds);
    text_add_byte(printer->out, ']');
}

static void print_field(Printer *printer, const Expr *field) {
    if (field->rel->kind == REL_SCAN)
        text_add_str(printer->out, field->rel->source->fields.items[field->index].name);
    else if (field->rel->kind == REL_GROUP)
        print_call(printer, "key", EXPRS(field->rel->keys.items[field->index]));
    else
        text_add(printer->out, "element");
}

static void print_slot(Printer *printer, const Expr *slot) {
    Str name =
        printer->node ? printer->node->inputs.items[slot->input]->outputs.items[slot->index].name : STR("");
    text_add(printer->out, slot->input ? "right." : "");
    if (name.length)
        text_add_str(printer->out, name);
    else
        text_printf(printer->out, "#%zu", slot->index);
}

static void print_constant(Text *out, Datum value) {
    const char *quote = value.type == TYPE_TEXT && !value.missing ? "\"" : "";
    text_add(out, quote);
    datum_print(out, value);
    text_add(out, quote);
}

static void print_expr(Printer *printer, const Expr *expr) {
    if (!printer->budget) {
        text_add(printer->out, "...");
        return;
    }
    printer->budget--;
    switch (expr->kind) {
    case EXPR_CONSTANT:
        print_constant(printer->out, expr->constant);
        break;
    case EXPR_CALL:
        print_call(printer, op_info(expr->op)->name, expr->args);
        break;
    case EXPR_FIELD:
        print_field(printer, expr);
        break;
    case EXPR_POSITION:
        text_add(printer->out, "position");
        break;
    case EXPR_DATA:
        text_printf(printer->out, "data(%s)", type_name(expr->type));
        break;
    case EXPR_AGGREGATE:
    case EXPR_WINDOW:
        print_fold(printer, expr);
        break;
    case EXPR_SIDE:
        print_call(printer, expr->index ? "right" : "left", expr->args);
        break;
    case EXPR_MERGED:
        print_call(printer, "merged", expr->args);
        break;
    case EXPR_LOOKUP:
        print_list(printer, expr->args.count ? "lookup(" : "question(", EXPRS(expr->lookup->value));
        print_list(printer, " at ", expr->args);
        text_add_byte(printer->out, ')');
        break;
    case EXPR_CHECKED:
        print_call(printer, "checked", EXPRS(expr->args.items[0]));
        break;
    case EXPR_SLOT:
        print_slot(printer, expr);
        break;
    }
}

void expr_print(Text *out, const Expr *expr) {
    print_expr(&(Printer){out, NULL, FORMULA_BUDGET}, expr);
}

static void print_source(Text *out, const Source *source) {
    TableName table = source->table;
    if (table.schema.length)
        text_printf(out, "%.*s.", STR_ARGS(table.schema));
    text_add_str(out, table.name.length ? table.name : STR("(query)"));
}

static void print_operation(Printer *printer, const Plan *node) {
    static const char *const joins[] = {[JOIN_INNER] = "inner",
                                        [JOIN_LEFT] = "left",
                                        [JOIN_FULL] = "full",
                                        [JOIN_SEMI] = "semi",
                                        [JOIN_ANTI] = "anti"};
    Text *out = printer->out;
    if (node->kind == PLAN_JOIN)
        text_printf(out, "%s ", joins[node->join]);
    text_add(out, plan_kind_name(node->kind));
    if (node->kind == PLAN_SCAN) {
        text_add_byte(out, ' ');
        print_source(out, node->source);
    }
    if ((node->kind == PLAN_ROWS || node->kind == PLAN_LIMIT) && node->count >= 0)
        text_printf(out, " %" PRId64, node->count);
    if (node->offset)
        text_printf(out, " after %" PRId64, node->offset);
    if (node->condition || node->list)
        print_list(printer, " ", EXPRS(node->condition ? node->condition : node->list));
    print_list(printer, " on ", node->keys);
    print_list(printer, " = ", node->right_keys);
    print_order(printer, node->order);
}

static void print_node(Text *out, const Plan *node) {
    Printer printer = {out, node, FORMULA_BUDGET};
    print_operation(&printer, node);
    printer.budget = FORMULA_BUDGET;
    for (size_t i = 0; i < node->outputs.count; i++) {
        text_add(out, i ? ", " : " -> ");
        if (!printer.budget) {
            text_printf(out, "and %zu more", node->outputs.count - i);
            break;
        }
        print_expr(&printer, node->outputs.items[i].value);
    }
    if (node->consumers > 1)
        text_printf(out, "  [node %zu]", node->id);
    if (node->span.file)
        text_printf(out, "  (%s)", span_line_name(out->arena, node->span));
}

typedef struct Line {
    const Plan *node;
    size_t depth;
} Line;

void plan_print(Text *out, const Plan *root) {
    Arena *scratch = arena_open_child(out->arena);
    Map printed = {0};
    VECTOR(Line) pending = {0};
    PUSH(scratch, pending, (Line){root});
    while (pending.count) {
        Line line = pending.items[--pending.count];
        text_repeat(out, ' ', 2 * (line.depth < DEEPEST_INDENT ? line.depth : DEEPEST_INDENT));
        if (map_get(&printed, line.node)) {
            text_printf(out, "node %zu, as above\n", line.node->id);
            continue;
        }
        map_put(scratch, &printed, line.node, line.node);
        print_node(out, line.node);
        text_add_byte(out, '\n');
        for (size_t i = line.node->inputs.count; i-- > 0;)
            PUSH(scratch, pending, (Line){line.node->inputs.items[i], line.depth + 1});
    }
    arena_close_child(scratch);
}

static void print_dot_label(Text *out, Str label) {
    text_add(out, "label=\"");
    for (size_t i = 0; i < label.length; i++) {
        char byte = label.bytes[i];
        text_add(out, byte == '"' || byte == '\\' || byte == '\n' ? "\\" : "");
        text_add_byte(out, (char)(byte == '\n' ? 'n' : byte));
    }
    text_add_byte(out, '"');
}

void plan_print_dot(Text *out, const Plan *root, Str title) {
    Arena *scratch = arena_open_child(out->arena);
    Plans nodes = plan_nodes(scratch, root);
    text_add(out, "digraph {\n  rankdir=BT; labelloc=t; node [shape=box];\n  ");
    print_dot_label(out, title);
    for (size_t i = 0; i < nodes.count; i++) {
        const Plan *node = nodes.items[i];
        Text label = {scratch};
        print_operation(&(Printer){&label, node, FORMULA_BUDGET}, node);
        text_printf(&label, "\ncolumns: %zu", node->outputs.count);
        if (node->span.file)
            text_printf(&label, ", line %" PRIu32, node->span.line);
        text_printf(out, ";\n  n%zu [", node->id);
        print_dot_label(out, text_str(&label));
        text_add_byte(out, ']');
        for (size_t j = 0; j < node->inputs.count; j++)
            text_printf(out, ";\n  n%zu -> n%zu", node->inputs.items[j]->id, node->id);
    }
    text_add(out, ";\n}\n");
    arena_close_child(scratch);
}
