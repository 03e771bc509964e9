// Reads the bounds that DuckDB keeps for each column. They cover every row that the transaction can see, and
// its own optimizer relies on them. Where it has none, as for a table with uncommitted rows, or words them
// otherwise, nothing is claimed.
#include "runtime/drivers/duckdb_catalog.h"
#include "runtime/drivers/profile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// What follows the last `label`, or NULL. A text's own least and greatest values come first.
static const char *after_last(const char *stats, const char *label) {
    const char *last = NULL;
    for (const char *at = strstr(stats, label); at; at = strstr(at + 1, label))
        last = at + strlen(label);
    return last;
}

// NaN if there is none.
static double number_after(const char *stats, const char *label) {
    const char *digits = after_last(stats, label);
    char *end = NULL;
    double number = digits ? strtod(digits, &end) : NAN;
    return end == digits ? NAN : number;
}

// "[Min: 0.0, Max: 100.0][Has Null: true, Has No Null: true][Approx Unique: 134]". NaN counts as the
// greatest.
static FieldProfile read_stats(const char *stats, Type type) {
    double distinct = number_after(stats, "[Approx Unique: ");
    FieldProfile profile = {.is_read = true,
                            .never_missing = after_last(stats, "[Has Null: false,") != NULL,
                            .distinct = isfinite(distinct) ? (int64_t)distinct : 0};
    if (type == TYPE_FLOAT) {
        double widest = fabs(number_after(stats, "[Min: ")) + fabs(number_after(stats, ", Max: "));
        profile.never_nan = !isnan(widest);
        profile.never_missing &= profile.never_nan;
        profile.magnitude = isfinite(widest) ? (unsigned)ilogb(widest + 1) + 2 : 0;
    }
    profile.has_missing = !profile.never_missing;
    return profile;
}

static bool has_stats(const Field *field) {
    return field->storage != STORED_OTHER && field->type != TYPE_OPAQUE && !type_is_list(field->type);
}

// Each operator may expect a count of rows. Sets `*most` to the largest, or to -1.
static bool expect_rows(Connection *connection, Str sql, Arena *arena, double *most) {
    static const char label[] = "\"Estimated Cardinality\": \"";
    const char *plan = duck_explain(connection, sql, arena);
    if (!plan)
        return false;
    *most = -1;
    for (const char *at = strstr(plan, label); at; at = strstr(at + 1, label))
        *most = fmax(*most, strtod(at + strlen(label), NULL));
    return true;
}

bool duck_estimate(Connection *connection, Str sql, Arena *arena, Estimate *estimate) {
    double most = 0;
    if (!expect_rows(connection, sql, arena, &most))
        return false;
    if (most >= 0)
        estimate->words = str_of(arena_printf(arena, "%.0f rows in its largest step", most));
    return true;
}

// The bounds of a column come only with its first block, so those that are not wanted are left unread.
bool duck_profile(Connection *connection, Source *source, const bool *wanted, Arena *arena) {
    Text from = {arena};
    text_add(&from, " FROM ");
    sql_add_table(&from, connection->dialect, source->table);
    double count = 0;
    if (!expect_rows(connection, str_of(arena_printf(arena, "SELECT 1%s", text_str(&from).bytes)), arena,
                     &count))
        return false;
    source->estimated_rows = count < 0 ? 0 : (int64_t)count;
    source->position_bits = 0;
    Text sql = {arena};
    for (size_t i = 0; i < source->fields.count; i++) {
        if (!wanted[i])
            continue;
        source->profile[i] = (FieldProfile){.is_read = true, .has_missing = true};
        if (!has_stats(&source->fields.items[i]))
            continue;
        text_add(&sql, sql.length ? ", CAST(stats(" : "SELECT CAST(stats(");
        sql_add_name(&sql, connection->dialect, source->fields.items[i].name);
        text_add(&sql, ") AS VARCHAR)");
    }
    if (!sql.length)
        return true;
    text_printf(&sql, "%s LIMIT 1", text_str(&from).bytes);
    Table rows;
    if (!connection_query(connection, text_str(&sql), COLUMN_TYPES(TYPE_TEXT), arena, &rows))
        return false;
    const Column *column = rows.columns;
    for (size_t i = 0; rows.length && i < source->fields.count; i++) {
        const Field *field = &source->fields.items[i];
        if (!wanted[i] || !has_stats(field))
            continue;
        source->profile[i] = read_stats(str_copy(arena, column_text(column++, 0)).bytes, field->type);
        // The count includes deleted rows. Only uncommitted ones are numbered beyond it.
        if (source->profile[i].distinct && source_is_large(source))
            source->position_bits = (unsigned)ilogb(count) + 2;
    }
    return true;
}
