// A second opinion on the SQL, from the local executor.
#pragma once

#include "runtime/engine/placement.h"

// Under --verify, computes the query again with only its scans in SQL, and fails unless that gives `rows`.
// `fields` names the columns, and may be NULL.
bool verify_rows(const Placement *placement, const Query *query, const Field *fields, const Table *rows);

enum {
    MOST_DIFFERENCES = 5
};

// The first column that differs, and its first differing cells. There are none if the lengths differ.
typedef struct Difference {
    size_t column;
    size_t count;
    size_t rows[MOST_DIFFERENCES];
    Datum cells[MOST_DIFFERENCES][2];
} Difference;

// Floats agree to a relative 1e-9. Unless `ordered`, both are sorted first. `difference` may be NULL.
bool tables_differ(Arena *arena, const Table *a, const Table *b, bool ordered, Difference *difference);
