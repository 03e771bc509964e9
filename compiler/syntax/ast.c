// Reading a syntax tree.
#include "compiler/syntax/ast.h"

bool node_each_child(const Node *node, bool (*visit)(const Node *child, void *user), void *user) {
    const Node *before[] = {node->subject, node->annotation, node->value};
    const Node *after[] = {node->body, node->otherwise, node->cleanup};
    for (size_t i = 0; i < COUNT_OF(before); i++)
        if (before[i] && !visit(before[i], user))
            return false;
    for (size_t i = 0; i < node->items.count; i++)
        if (!visit(node->items.items[i], user))
            return false;
    for (size_t i = 0; i < COUNT_OF(after); i++)
        if (after[i] && !visit(after[i], user))
            return false;
    return true;
}

Str node_source(const Node *node) {
    return str_slice(node->span.file->text, node->span.start, node->span.end);
}
