// Answers questions about the data, several to a statement, and runs the checks that rest on them.
#pragma once

#include "runtime/engine/engine.h"

// Whether `expr` is a question whose answer can take its place. A position cannot, since it means nothing in
// a copy of its table, nor can a value of a type that only the database knows.
bool question_is_askable(const Expr *expr);
// Whether every other question and check in a question, or in any expression, has been settled.
bool question_is_ready(Engine *engine, const Expr *question);
// Answers the query's questions, innermost first, and raises the complaint of a check that fails.
bool questions_settle(Engine *engine, const Query *query);
// As Backend's `ask`.
bool questions_ask(Engine *engine, const Expr *expr, Datum *answer);
