// Just enough reading of a script's SQL to tell what kind of statement it is.
#pragma once

#include "compiler/base/text.h"

// Steps through names and keywords, from `*offset` = 0, past comments and string literals. A quoted name
// comes without its quotes. False at the end.
bool sql_next_word(Str sql, size_t *offset, Str *word);
// Whether `word` is among the `keywords`, which spaces separate, in either case.
bool sql_word_is(Str word, const char *keywords);
bool sql_starts_with(Str sql, const char *keywords);
bool words_include(Str sql, Str name);
// Whether it only reads, and can stand as a subquery.
bool sql_is_query(Str sql);
// Whether it changes nothing: a query, SHOW, DESCRIBE and the like.
bool sql_only_reads(Str sql);
// Steps through the tables that a statement may change, from `*offset` = 0.
bool sql_next_target(Str sql, size_t *offset, Str *table);
// Steps through the statements that semicolons separate, from `*offset` = 0.
bool sql_next_statement(Str script, size_t *offset, Str *statement);
