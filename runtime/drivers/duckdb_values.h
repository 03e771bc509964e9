// DuckDB's types, and values in its vectors.
#pragma once

#include "compiler/ir/source.h"
#include "compiler/ir/table.h"

#include <duckdb.h>

// How to read a vector. It holds no foreign resource.
typedef struct DuckLayout {
    duckdb_type type;
    duckdb_type stored; // the integer type that holds a decimal or an enum
    uint8_t scale;
    const Str *labels; // of an enum
    const struct DuckLayout *element;
} DuckLayout;

// Foreign resources in use, which their owner frees even if memory runs out first.
typedef struct DuckHeld {
    duckdb_logical_type type;
    char *label;
} DuckHeld;

void duck_release_held(DuckHeld *held);
// From the type's name, as DESCRIBE gives it.
Field duck_field_of_name(Arena *arena, Str name, Str type);
// Of `held->type`.
DuckLayout duck_layout(Arena *arena, DuckHeld *held);
Field duck_field_of_layout(Str name, const DuckLayout *layout);
// Appends the vector's first `count` values. `scratch` is for the caller to empty.
bool duck_read(Context *context, Arena *scratch, duckdb_vector vector, const DuckLayout *layout, size_t count,
               Arena *arena, Column *column);
// The type of the vector that `duck_write` fills, for the caller to destroy. A decimal is its text.
duckdb_logical_type duck_type_of(Type type);
// Fills a vector with `count` rows, from row `first`. False for text that is not UTF-8.
bool duck_write(duckdb_vector vector, const Column *column, size_t first, size_t count);
