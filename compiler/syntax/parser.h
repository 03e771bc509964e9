// What the actions of grammar.y call.
//
// An action that finds an error records it in the context and still returns a node. The next token is then
// the one for a fault, which ends the parse.
#pragma once

#include "compiler/syntax/scan.h"

typedef struct Parser {
    Context *context;
    Arena *arena; // the tree's
    Scanner scanner;
    size_t next; // in the scanner's tokens
    Node *root;
} Parser;

static inline Str span_text(Span span) {
    return str_slice(span.file->text, span.start, span.end);
}

static inline Span span_join(Span first, Span last) {
    first.end = last.end;
    return first;
}

int parser_next_token(Parser *parser, Node **node, Span *span);
// Explains why the last token does not fit.
void parser_report(Parser *parser, bool expects_colon, bool expects_indent);
void parser_refuse_depth(Parser *parser, Span span);
void parser_fail(Parser *parser, Span span, const char *hint, const char *format, ...) PRINTF_LIKE(4, 5);

Node *build_node(Parser *parser, Node node);
// Adds to the items of `list`, and returns that.
Node *build_append(Parser *parser, Node *list, Node *item);
Node *build_extend(Parser *parser, Node *list, const Node *more);
Node *build_binary(Parser *parser, Node *left, Span symbol, Node *right);
Node *build_unary(Parser *parser, Span symbol, Node *operand);
Node *build_group(Parser *parser, Node *inner, Span span);
Node *build_call(Parser *parser, Node *callee, const Node *arguments, Span brackets);
Node *build_comprehension(Parser *parser, NodeKind kind, Span span, Node *element, Node *clauses);
// Joins adjacent string literals.
Node *build_strings(Parser *parser, const Node *pieces, Span span);
// The parts that one field of an f-string stands for. `equals` is empty unless it is as in `{x=}`.
Node *build_field(Parser *parser, Span span, Node *value, Span equals, const Node *conversion, Node *spec);
Node *build_with(Parser *parser, Span span, const Node *items, Node *body);
Node *build_try(Parser *parser, Node statement);

// These check what the grammar is too wide to, and return their node. `action` is "assign to" or "delete".
Node *check_target(Parser *parser, Node *target, const char *action);
Node *check_single_target(Parser *parser, Node *target);
Node *check_arguments(Parser *parser, Node *arguments);
// Also gives each parameter its kind, and drops the `/` and a bare `*`, which have no name.
Node *check_parameters(Parser *parser, Node *parameters);
