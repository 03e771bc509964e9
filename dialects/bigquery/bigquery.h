// BigQuery's tables of rules.
#pragma once

#include "dialects/ansi/portable.h"

// An array of what `formula` makes of each `_item` of `list`, which is at `_place`, from 0.
#define EACH_ITEM(list, formula, clauses)                                                                    \
    "ARRAY(SELECT " formula " FROM UNNEST(" list ") AS _item WITH OFFSET AS _place" clauses                  \
    " ORDER BY _place)"

extern const Rule bigquery_number[];
extern const Rule bigquery_text[];
extern const Rule bigquery_regex[];
extern const Rule bigquery_time[];
extern const Rule bigquery_list[];
extern const Rule bigquery_folds[];

// A string or a name between two of `quote`.
void bigquery_add_escaped(Text *out, Str text, char quote);
const char *bigquery_name_fault(Arena *arena, Str name, bool is_column);
