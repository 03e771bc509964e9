// The statements that move staged rows into their table, and the types that columns keep on the way.
#include "dialects/dialect.h"

#include <stdlib.h>
#include <string.h>

enum {
    USUAL_DECIMAL_DIGITS = 38
};

SqlList sql_swap(SqlTarget target, TableName staged, TableName table, bool is_absent) {
    if (target.dialect->swap)
        return target.dialect->swap(target, staged, table, is_absent);
    SqlList list = {0};
    PUSH(target.arena, list, sql_drop(target, table, true));
    PUSH(target.arena, list, sql_rename(target, staged, table.name));
    return list;
}

static Text start_with_table(SqlTarget target, const char *words, TableName table) {
    Text text = {target.arena};
    text_add(&text, words);
    sql_add_table(&text, target.dialect, table);
    return text;
}

// Each name in place of every $ of the pattern.
static void add_each(Text *out, const Dialect *dialect, Fields fields, const char *pattern,
                     const char *separator) {
    for (size_t i = 0; i < fields.count; i++) {
        text_add(out, i ? separator : "");
        for (const char *at = pattern; *at; at++) {
            if (*at == '$')
                sql_add_name(out, dialect, fields.items[i].name);
            else
                text_add_byte(out, *at);
        }
    }
}

Str sql_delete_all(SqlTarget target, TableName table) {
    Text text = start_with_table(target, "DELETE FROM ", table);
    return text_str(&text);
}

Str sql_update_from(SqlTarget target, TableName table, TableName staged, Fields keys, Fields others) {
    Text text = start_with_table(target, "UPDATE ", table);
    if (target.dialect->lacks & LACKS_UPDATE_FROM) {
        text_add(&text, " AS kept JOIN ");
        sql_add_table(&text, target.dialect, staged);
        text_add(&text, " AS given ON ");
        add_each(&text, target.dialect, keys, "kept.$ = given.$", " AND ");
        text_add(&text, "\nSET ");
        add_each(&text, target.dialect, others, "kept.$ = given.$", ", ");
        return text_str(&text);
    }
    text_add(&text, " AS kept SET ");
    add_each(&text, target.dialect, others, "$ = given.$", ", ");
    text_add(&text, "\nFROM ");
    sql_add_table(&text, target.dialect, staged);
    text_add(&text, " AS given WHERE ");
    add_each(&text, target.dialect, keys, "kept.$ = given.$", " AND ");
    return text_str(&text);
}

Str sql_insert_absent(SqlTarget target, TableName table, TableName staged, Fields fields, Fields keys) {
    Text text = start_with_table(target, "INSERT INTO ", table);
    text_add(&text, " (");
    add_each(&text, target.dialect, fields, "$", ", ");
    text_add(&text, ")\nSELECT ");
    add_each(&text, target.dialect, fields, "given.$", ", ");
    text_add(&text, " FROM ");
    sql_add_table(&text, target.dialect, staged);
    text_add(&text, " AS given");
    if (keys.count) {
        text_add(&text, "\nWHERE NOT EXISTS (SELECT 1 FROM ");
        sql_add_table(&text, target.dialect, table);
        text_add(&text, " AS kept WHERE ");
        add_each(&text, target.dialect, keys, "kept.$ = given.$", " AND ");
        text_add(&text, ")");
    }
    return text_str(&text);
}

// Two more rows are given, one of which matches each row of the table, by an equality that can be hashed.
static void add_refill(Text *out, const Dialect *dialect, TableName staged, Fields fields) {
    text_add(out, "(SELECT ");
    add_each(out, dialect, fields, "$, ", "");
    text_add(out, "NULL AS downframe_match FROM ");
    sql_add_table(out, dialect, staged);
    for (int truth = 0; truth < 2; truth++) {
        text_add(out, "\n  UNION ALL SELECT ");
        add_each(out, dialect, fields, "NULL, ", "");
        text_add(out, truth ? "TRUE" : "FALSE");
    }
    text_add(out, ") AS given\nON given.downframe_match = ");
    add_each(out, dialect, (Fields){fields.items, 1}, "(kept.$ IS NULL)", "");
    text_add(out, "\nWHEN MATCHED THEN DELETE\nWHEN NOT MATCHED AND given.downframe_match IS NULL");
}

Str sql_merge(SqlTarget target, TableName table, TableName staged, Fields fields, Fields keys,
              Fields others) {
    Text text = start_with_table(target, "MERGE INTO ", table);
    text_add(&text, " AS kept\nUSING ");
    if (keys.count) {
        sql_add_table(&text, target.dialect, staged);
        text_add(&text, " AS given ON ");
        add_each(&text, target.dialect, keys, "kept.$ = given.$", " AND ");
        text_add(&text, others.count ? "\nWHEN MATCHED THEN UPDATE SET " : "");
        add_each(&text, target.dialect, others, "$ = given.$", ", ");
        text_add(&text, "\nWHEN NOT MATCHED");
    } else {
        add_refill(&text, target.dialect, staged, fields);
    }
    text_add(&text, " THEN INSERT (");
    add_each(&text, target.dialect, fields, "$", ", ");
    text_add(&text, ") VALUES (");
    add_each(&text, target.dialect, fields, "given.$", ", ");
    text_add(&text, ")");
    return text_str(&text);
}

Str sql_find_bad_key(SqlTarget target, TableName table, Fields keys) {
    Text text = {target.arena};
    text_add(&text, "SELECT ");
    add_each(&text, target.dialect, keys, "$", ", ");
    text_add(&text, " FROM ");
    sql_add_table(&text, target.dialect, table);
    text_add(&text, "\nGROUP BY ");
    add_each(&text, target.dialect, keys, "$", ", ");
    text_add(&text, " HAVING count(*) > 1");
    add_each(&text, target.dialect, keys, " OR $ IS NULL", "");
    text_add(&text, target.dialect->lacks & LACKS_LIMIT ? " FETCH FIRST 1 ROWS ONLY" : " LIMIT 1");
    return text_str(&text);
}

size_t sql_most_decimal_digits(const Dialect *dialect) {
    return dialect->most_decimal_digits ? dialect->most_decimal_digits : USUAL_DECIMAL_DIGITS;
}

// `size` is "(12,3)". Some databases allow a scale that is negative, or beyond the precision.
static bool decimal_fits(const Dialect *dialect, const char *size) {
    char *end = NULL;
    long precision = *size ? strtol(size + 1, &end, 10) : 0;
    long scale = end && *end == ',' ? strtol(end + 1, NULL, 10) : 0;
    return precision > 0 && (size_t)precision <= sql_most_decimal_digits(dialect) && scale >= 0 &&
           scale <= precision;
}

const char *sql_carried_type(SqlTarget target, const Dialect *from, const Field *field) {
    if (!field->native_type)
        return NULL;
    if (field->type == TYPE_DECIMAL) {
        const char *size = field->native_type + strcspn(field->native_type, "(");
        return decimal_fits(target.dialect, size) ? arena_printf(target.arena, "DECIMAL%s", size) : NULL;
    }
    const Spelling *read = from->carried_types;
    while (read && read->generic && !names_alike(str_of(read->native), str_of(field->native_type)))
        read++;
    for (const Spelling *written = target.dialect->carried_types;
         read && read->generic && written && written->generic; written++) {
        if (strcmp(written->generic, read->generic) == 0)
            return written->native;
    }
    return NULL;
}
