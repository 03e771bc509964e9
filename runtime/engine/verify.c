// Compares two results of one query.
#include "runtime/engine/verify.h"

#include "runtime/engine/execution.h"

#include <math.h>
#include <stdlib.h>

static const double RELATIVE_TOLERANCE = 1e-9;
// A sum that should cancel leaves a residue that is small, but not relative to itself.
static const double ABSOLUTE_TOLERANCE = 1e-12;

static bool cells_agree(Datum a, Datum b) {
    if (a.missing || b.missing)
        return a.missing == b.missing;
    if (a.type == TYPE_FLOAT && isfinite(a.real) && isfinite(b.real))
        return fabs(a.real - b.real) <=
               fmax(ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE * fmax(fabs(a.real), fabs(b.real)));
    if (a.type != TYPE_FLOAT_LIST || a.list.count != b.list.count)
        return datum_compare(a, b) == 0;
    for (size_t i = 0; i < a.list.count; i++) {
        if (!cells_agree(a.list.items[i], b.list.items[i]))
            return false;
    }
    return true;
}

typedef struct Row {
    const Datum *cells;
    size_t width;
} Row;

// Floats decide last, and only where they disagree, since the two results may round them differently.
static int compare_rows(const void *left, const void *right) {
    const Row *a = left;
    const Row *b = right;
    for (int floats = 0; floats < 2; floats++) {
        for (size_t i = 0; i < a->width; i++) {
            if ((a->cells[i].type == TYPE_FLOAT) == floats && !cells_agree(a->cells[i], b->cells[i]))
                return datum_compare(a->cells[i], b->cells[i]);
        }
    }
    return 0;
}

static const Row *rows_of(Arena *arena, const Table *table, bool ordered) {
    Row *rows = NEW_ARRAY(arena, Row, table->length + 1);
    for (size_t row = 0; row < table->length; row++) {
        Datum *cells = NEW_ARRAY(arena, Datum, table->width);
        for (size_t i = 0; i < table->width; i++)
            cells[i] = column_get(arena, &table->columns[i], row);
        rows[row] = (Row){cells, table->width};
    }
    if (!ordered)
        qsort(rows, table->length, sizeof *rows, compare_rows);
    return rows;
}

bool tables_differ(Arena *arena, const Table *a, const Table *b, bool ordered, Difference *difference) {
    Difference found = {0};
    if (a->length == b->length) {
        const Row *left = rows_of(arena, a, ordered);
        const Row *right = rows_of(arena, b, ordered);
        for (size_t i = 0; i < a->width && found.count == 0; i++) {
            found.column = i;
            for (size_t row = 0; row < a->length && found.count < MOST_DIFFERENCES; row++) {
                if (cells_agree(left[row].cells[i], right[row].cells[i]))
                    continue;
                found.rows[found.count] = row;
                found.cells[found.count][0] = left[row].cells[i];
                found.cells[found.count++][1] = right[row].cells[i];
            }
        }
    }
    if (difference)
        *difference = found;
    return a->length != b->length || found.count > 0;
}

static bool fail_on_difference(const Placement *placement, const Field *fields,
                               const Difference *difference) {
    Text message = {placement->arena};
    size_t column = difference->column;
    Str name = fields && fields[column].name.length ? fields[column].name
                                                    : placement->root->outputs.items[column].name;
    text_printf(&message, "--verify: SQL and the local executor disagree on column %zu", column + 1);
    if (name.length)
        text_printf(&message, ", \"%.*s\"", STR_ARGS(name));
    for (size_t i = 0; i < difference->count; i++) {
        text_printf(&message, "\n  row %zu: ", difference->rows[i]);
        datum_print(&message, difference->cells[i][0]);
        text_add(&message, " in SQL, ");
        datum_print(&message, difference->cells[i][1]);
        text_add(&message, " locally");
    }
    return fail_internal(placement->engine->context, "%s", text_str(&message).bytes);
}

bool verify_rows(const Placement *placement, const Query *query, const Field *fields, const Table *rows) {
    Engine *engine = placement->engine;
    if (!engine->options->verify || placement->parts.count == 0)
        return true;
    Placement local;
    Table expected;
    Difference difference;
    if (!execution_plan(&local, engine, placement->arena, query, true) ||
        !execution_gather(&local, placement->arena, &expected))
        return false;
    if (!tables_differ(placement->arena, rows, &expected, query->order.count > 0, &difference))
        return true;
    if (difference.count)
        return fail_on_difference(placement, fields, &difference);
    return fail_internal(engine->context, "--verify: SQL gives %zu rows, and the local executor %zu",
                         rows->length, expected.length);
}
