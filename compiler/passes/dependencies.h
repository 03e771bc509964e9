// What a query depends on, for the runtime to see to before it plans the query.
//
// `answers` is as in PlanOptions, and may be NULL. Nothing behind an answered question counts.
#pragma once

#include "compiler/ir/ir.h"

typedef VECTOR(const Source *) Sources;

// The query's unanswered questions and all its CHECKED nodes. Each needs only those before it.
Exprs query_prerequisites(Arena *arena, const Query *query, const Map *answers);
// The sources that the query reads, each once. For one with `stands_for`, those that that query reads.
Sources query_sources(Arena *arena, const Query *query, const Map *answers);
