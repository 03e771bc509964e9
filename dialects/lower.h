// What the files that lower plan nodes share.
#pragma once

#include "dialects/block.h"

static inline Writer *writer_of(const Block *block) {
    return block->lowering->writer;
}

static inline Translation translation_over(const Block *block) {
    return (Translation){writer_of(block), {block->columns}};
}

Sqls translate_outputs(Translation *translation, const Plan *node);
// Settles `outputs` together with the formulas of a clause, and returns the latter.
Sqls settle_with(Block *block, Sqls outputs, Sqls clause);
bool any_tainted(Sqls sqls);
From *from_call(Writer *writer, const Sql *call, Str alias);
Sql *add_call_column(Writer *writer, From *from, Str name, Type type);

// Each of these takes the node into the block of its first input.
void lower_filter(Block *block, const Plan *node);
void lower_join(Block *left, Block *right, const Plan *node);
void lower_unnest(Block *block, const Plan *node);
