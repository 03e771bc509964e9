// Reads as much of a script's own SQL as downframe must: its tokens, and the outline of a statement.
#pragma once

#include "compiler/base/text.h"

typedef enum TokenKind {
    TOKEN_END,
    TOKEN_BLANK, // white space or a comment
    TOKEN_WORD,  // a keyword, a bare name or a number
    TOKEN_QUOTED_NAME,
    TOKEN_STRING,
    TOKEN_SYMBOL, // one character, or "::"
} TokenKind;

typedef struct SqlToken {
    TokenKind kind;
    Str text;
} SqlToken;

// Takes the first token off `rest`. What is left open runs to the end.
SqlToken sql_take_token(Str *rest);
// Whether the token is one of the words, which are in lower case, with a space between each two.
bool sql_token_is(SqlToken token, const char *words);
// Whether any token is one of the words.
bool sql_has_word(Str sql, const char *words);
// Whether `name` appears, quoted or not, in any case.
bool sql_mentions(Str sql, Str name);
// Without the blanks, comments and semicolons at its ends.
Str sql_trim(Str sql);
// Takes the first statement off `rest`, trimmed.
Str sql_take_statement(Str *rest);
// With its strings blanked out if it may hold a password.
Str sql_without_secrets(Arena *arena, Str sql);

typedef enum SqlKind {
    SQL_SELECT,  // a query that can be nested in another
    SQL_INSPECT, // returns rows and changes nothing, but cannot be nested
    SQL_CHANGE,  // anything else, several statements too
    SQL_BEGIN,
    SQL_COMMIT,
    SQL_ROLLBACK,
    SQL_SAVEPOINT, // and whatever else steers a transaction
} SqlKind;

typedef struct SqlOutline {
    SqlKind kind;
    bool several;    // statements
    bool is_ordered; // it has an ORDER BY of its own, or reads one table straight through
    bool has_limit;
    bool is_random; // running it again may give other rows
} SqlOutline;

// `sql` is trimmed.
SqlOutline sql_outline(Str sql);
