// Literals, and conversions between IR types and the ways that columns are stored.
#include "dialects/formula.h"

#include <math.h>
#include <string.h>

static const Sql *list_literal(Writer *writer, Datum list) {
    Sqls items = {0};
    for (size_t i = 0; i < list.list.count; i++) {
        Datum item = list.list.items[i];
        PUSH(writer->arena, items, item.missing ? sql_atom(writer, STR("NULL")) : sql_literal(writer, item));
    }
    const Rule *rule = dialect_rule(&(Call){writer}, RULES_IDIOMS, IDIOM_LIST);
    Sql *array = sql_fill(writer, rule->pattern, items);
    array->type = list.type;
    array->is_fragment = true;
    return sql_cast(writer, array, dialect_type(writer->dialect, list.type));
}

static bool holds_nul(Datum value) {
    return value.type != TYPE_BYTES && type_is_held_as_text(value.type) && value.text.length &&
           memchr(value.text.bytes, '\0', value.text.length);
}

const Sql *sql_bare_literal(Writer *writer, Datum value) {
    if (type_is_list(value.type) && writer->dialect->lacks & LACKS_LISTS)
        return sql_decline(writer, "%s has no lists", writer->dialect->title);
    if (value.missing) {
        Sql *null = sql_atom(writer, STR("NULL"));
        null->type = value.type;
        return IDIOM(writer, NULL, null);
    }
    if (value.type == TYPE_INT)
        return sql_integer(writer, value.integer);
    if (type_is_list(value.type))
        return list_literal(writer, value);
    if (holds_nul(value) && !(writer->dialect->capabilities & CAN_HOLD_NUL))
        return sql_decline(writer, "%s cannot hold the character NUL in text", writer->dialect->title);
    Text text = {writer->arena};
    writer->dialect->add_literal(writer, &text, value);
    Sql *literal = sql_atom(writer, text_str(&text));
    literal->type = value.type;
    literal->narrow = value.type == TYPE_TEXT;
    literal->finite = value.type == TYPE_FLOAT && isfinite(value.real);
    if (literal->finite)
        sql_bound(literal, (unsigned)ilogb(fabs(value.real) + 1) + 1);
    return literal;
}

const Sql *sql_literal(Writer *writer, Datum value) {
    const Sql *literal = sql_bare_literal(writer, value);
    return value.type == TYPE_TEXT ? IDIOM(writer, BINARY, literal) : literal;
}

const Sql *sql_text(Writer *writer, Str value) {
    return sql_literal(writer, datum_text(value));
}

// Such a column computes as it is, and is cast only where its type would show.
static bool is_narrow(const Dialect *dialect, const Field *field) {
    if (field->storage == STORED_INT8 || field->storage == STORED_INT16 || field->storage == STORED_INT32)
        return true;
    return field->type == TYPE_TEXT && field->storage == STORED_PLAIN && field->native_type &&
           !names_alike(str_of(field->native_type), str_of(dialect_type(dialect, TYPE_TEXT)));
}

static const Sql *as_direct(Writer *writer, const Sql *value, Storage read_as) {
    Sql *direct = sql_copy(writer, value);
    direct->is_direct = true;
    direct->read_as = read_as;
    return direct;
}

const Sql *sql_read(Writer *writer, const From *from, Str column, const Field *field) {
    Sql *stored = sql_column(writer, from, column);
    stored->type = field->type;
    stored->narrow = is_narrow(writer->dialect, field);
    stored->stored_as = stored->narrow ? field->storage : STORED_PLAIN;
    const Sql *value = sql_apply(writer, RULES_READS, (int)field->storage, SQLS(stored));
    if (value != stored)
        value = as_direct(writer, value, field->storage);
    bool may_be_nan = field->nullable && (field->type == TYPE_FLOAT || field->type == TYPE_DECIMAL);
    return may_be_nan ? as_direct(writer, sql_drop_nan(writer, value), STORED_PLAIN) : value;
}

const Sql *sql_stored(Writer *writer, const Sql *value, Storage storage) {
    if (storage != STORED_PLAIN && value->stored_as == storage)
        return value;
    if (storage != STORED_PLAIN && value->read_as == storage && storage != STORED_INTERVAL)
        return value->operands.items[0];
    return sql_apply(writer, RULES_WRITES, (int)storage, SQLS(value));
}
