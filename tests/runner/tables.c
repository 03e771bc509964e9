// Respells tables.sql for an engine. Each INSERT there follows its table's CREATE and fills every column.
#include "tests/runner/tables.h"

#include "compiler/base/sql_text.h"

#include <string.h>

typedef struct Speller {
    const Engine *engine;
    Text out;
    VECTOR(SqlToken) types; // the first word of each column's type, in the latest table
    bool creating;
    int depth;     // in parentheses
    size_t column; // at depth 1
} Speller;

static void follow(Speller *speller, SqlToken token) {
    if (speller->depth == 0 && sql_token_is(token, "create insert")) {
        speller->creating = sql_token_is(token, "create");
        speller->types.count = speller->creating ? 0 : speller->types.count;
    }
    speller->depth += str_is(token.text, "(") - str_is(token.text, ")");
    speller->column = speller->depth ? speller->column + (speller->depth == 1 && str_is(token.text, ",")) : 0;
    if (speller->creating && speller->depth == 1 && speller->types.count == speller->column)
        PUSH(speller->out.arena, speller->types, (SqlToken){0});
    if (speller->creating && speller->depth == 1 && sql_token_is(token, "date timestamp"))
        speller->types.items[speller->column] = token;
}

static void add_string(Speller *speller, Str quoted) {
    if (speller->engine->typed_literals && speller->column < speller->types.count &&
        speller->types.items[speller->column].text.length)
        text_printf(&speller->out, "%.*s ", STR_ARGS(speller->types.items[speller->column].text));
    for (size_t i = 0; i < quoted.length; i++)
        text_repeat(&speller->out, quoted.bytes[i],
                    quoted.bytes[i] == '\\' && speller->engine->escapes_backslash ? 2 : 1);
}

// Takes a phrase that the engine spells otherwise off `rest`.
static bool add_phrase(Speller *speller, Str *rest) {
    for (const char *const *word = speller->engine->words; word && *word; word += 2) {
        if (str_starts_with(*rest, str_of(word[0]))) {
            text_add(&speller->out, word[1]);
            *rest = str_slice(*rest, strlen(word[0]), rest->length);
            return true;
        }
    }
    return false;
}

Str tables_for(Arena *arena, const Engine *engine, Str tables_sql) {
    Speller speller = {engine, {arena}};
    for (Str rest = tables_sql; rest.length;) {
        Str after = rest;
        SqlToken token = sql_take_token(&after);
        follow(&speller, token);
        if (add_phrase(&speller, &rest))
            continue;
        rest = after;
        if (token.kind == TOKEN_STRING)
            add_string(&speller, token.text);
        else if (token.kind == TOKEN_QUOTED_NAME && engine->quote)
            text_printf(&speller.out, "%c%.*s%c", engine->quote, (int)token.text.length - 2,
                        token.text.bytes + 1, engine->quote);
        else if (!str_starts_with(token.text, STR("--")))
            text_add_str(&speller.out, token.text);
    }
    return text_str(&speller.out);
}
