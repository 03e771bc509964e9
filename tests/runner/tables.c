// Respells tables.sql for an engine. Each INSERT there follows its table's CREATE, and has whole rows, one to
// a line.
#include "tests/runner/tables.h"

#include "compiler/base/sql_text.h"
#include "tests/runner/files.h"

#include <string.h>

// ASCII's separators, which no value holds.
#define NULL_MARK "\x1d"
#define ROW_MARK "\x1e"
#define CELL_MARK "\x1f"

typedef struct Speller {
    const Engine *engine;
    Text out;
    size_t created_at; // where the latest CREATE begins in `out`
} Speller;

// Each column of the latest table has a line of its own, on which the type follows the name.
static void add_unpacked_cells(Speller *speller) {
    Text *out = &speller->out;
    Str rest = str_copy(out->arena, str_slice(text_str(out), speller->created_at, out->length));
    take_until(&rest, '\n');
    for (size_t number = 1; *rest.bytes != ')'; number++) {
        Str type = take_until(&rest, '\n');
        while (sql_take_token(&type).kind == TOKEN_BLANK)
            continue;
        ptrdiff_t constraint = str_find(type, STR(" NOT NULL"), 0);
        type.length = constraint >= 0 ? (size_t)constraint : type.length - str_ends_with(type, STR(","));
        text_printf(out, "%s CAST(nullif(split_part(line, '" CELL_MARK "', %zu), '" NULL_MARK "') AS%.*s)",
                    number > 1 ? "," : "SELECT", number, STR_ARGS(type));
    }
}

// Takes the rows after VALUES off `rest`, and adds a select that unpacks them from one string.
static void add_packed_rows(Speller *speller, Str *rest) {
    Text *out = &speller->out;
    add_unpacked_cells(speller);
    text_add(out, " FROM UNNEST(split('");
    for (SqlToken token; !str_is((token = sql_take_token(rest)).text, ";");) {
        if (token.kind == TOKEN_STRING)
            text_add_str(out, str_slice(token.text, 1, token.text.length - 1));
        else if (str_is(token.text, ","))
            text_add(out, *rest->bytes == '\n' ? ROW_MARK : CELL_MARK);
        else if (token.kind != TOKEN_BLANK && !str_is(token.text, "(") && !str_is(token.text, ")"))
            text_add_str(out, sql_token_is(token, "null") ? STR(NULL_MARK) : token.text);
    }
    text_add(out, "', '" ROW_MARK "')) AS given (line);");
}

static void add_string(Speller *speller, Str quoted) {
    for (size_t i = 0; i < quoted.length; i++) {
        bool is_inner =
            speller->engine->inner_quote && quoted.bytes[i] == '\'' && i > 0 && i + 1 < quoted.length;
        if (is_inner)
            text_add(&speller->out, speller->engine->inner_quote);
        else
            text_repeat(&speller->out, quoted.bytes[i],
                        quoted.bytes[i] == '\\' && speller->engine->escapes_backslash ? 2 : 1);
        i += is_inner;
    }
}

// Takes a phrase that the engine spells otherwise off `rest`.
static bool add_phrase(Text *out, const char *const *words, Str *rest) {
    for (const char *const *word = words; word && *word; word += 2) {
        if (str_starts_with(*rest, str_of(word[0]))) {
            text_add(out, word[1]);
            *rest = str_slice(*rest, strlen(word[0]), rest->length);
            return true;
        }
    }
    return false;
}

Str program_for(Arena *arena, const Engine *engine, Str program) {
    Text out = {arena};
    for (Str rest = program; rest.length;) {
        if (add_phrase(&out, engine->program_words, &rest))
            continue;
        text_add_byte(&out, *rest.bytes);
        rest = str_slice(rest, 1, rest.length);
    }
    return text_str(&out);
}

Str tables_for(Arena *arena, const Engine *engine, Str tables_sql) {
    Speller speller = {engine, {arena}};
    for (Str rest = tables_sql; rest.length;) {
        Str after = rest;
        SqlToken token = sql_take_token(&after);
        speller.created_at = sql_token_is(token, "create") ? speller.out.length : speller.created_at;
        if (add_phrase(&speller.out, engine->words, &rest))
            continue;
        rest = after;
        if (engine->packs_rows && sql_token_is(token, "values"))
            add_packed_rows(&speller, &rest);
        else if (token.kind == TOKEN_STRING)
            add_string(&speller, token.text);
        else if (token.kind == TOKEN_QUOTED_NAME && engine->quote)
            text_printf(&speller.out, "%c%.*s%c", engine->quote, (int)token.text.length - 2,
                        token.text.bytes + 1, engine->quote);
        else if (!str_starts_with(token.text, STR("--")))
            text_add_str(&speller.out, token.text);
    }
    return text_str(&speller.out);
}
