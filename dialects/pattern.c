// Reads a pattern into pieces. The operators beside an operand say whether it needs parentheses.
#include "dialects/dialect.h"

#include <ctype.h>
#include <string.h>

typedef struct Operator {
    const char *spelling;
    Binding binding;
} Operator;

static const Operator operators[] = {
    {"OR", BINDS_OR},
    {"AND", BINDS_AND},
    {"NOT", BINDS_NOT},
    {"IS", BINDS_COMPARISON},
    {"IN", BINDS_COMPARISON},
    {"LIKE", BINDS_COMPARISON},
    {"GLOB", BINDS_COMPARISON},
    {"REGEXP", BINDS_COMPARISON},
    {"<=>", BINDS_COMPARISON},
    {"BETWEEN", BINDS_COMPARISON},
    {"=", BINDS_COMPARISON},
    {"<>", BINDS_COMPARISON},
    {"<", BINDS_COMPARISON},
    {"<=", BINDS_COMPARISON},
    {">", BINDS_COMPARISON},
    {">=", BINDS_COMPARISON},
    {"FROM", BINDS_COMPARISON},
    {"+", BINDS_SUM},
    {"-", BINDS_SUM},
    {"*", BINDS_PRODUCT},
    {"/", BINDS_PRODUCT},
    {"//", BINDS_PRODUCT},
    {"DIV", BINDS_PRODUCT},
    {"%", BINDS_PRODUCT},
    {"COLLATE", BINDS_QUALIFIER},
    {"AT", BINDS_QUALIFIER},
    {"ZONE", BINDS_QUALIFIER},
    {"::", BINDS_CALL},
};

static const char operator_characters[] = "+-*/%<>=|&#~!^";

static bool is_word_character(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

static Str next_token(const char *at) {
    at += strspn(at, " ");
    size_t length = *at != '\0';
    if (*at == '\'' || *at == '"') {
        length = (size_t)(strchr(at + 1, *at) - at) + 1;
    } else if (*at == '$' || (at[0] == ':' && at[1] == ':')) {
        length = 2;
    } else if (is_word_character(*at)) {
        while (is_word_character(at[length]))
            length++;
    } else if (strspn(at, operator_characters)) {
        length = strspn(at, operator_characters);
    }
    return (Str){at, length};
}

static const char *end_of(Str token) {
    return token.bytes + token.length;
}

// BINDS_NOT_AT_ALL for what is no operator.
static Binding binding_of(Str token) {
    if (!token.length)
        return BINDS_NOT_AT_ALL;
    if (str_is(token, "-") && *end_of(token) != ' ')
        return BINDS_SIGN;
    if (str_is(token, "NOT") && binding_of(next_token(end_of(token))) == BINDS_COMPARISON)
        return BINDS_COMPARISON;
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (*token.bytes == *operators[i].spelling && str_is(token, operators[i].spelling))
            return operators[i].binding;
    }
    return strchr(operator_characters, *token.bytes) ? BINDS_OTHER_OPERATOR : BINDS_NOT_AT_ALL;
}

// Operators group to the left, except for comparisons, which do not chain.
static Binding least_between(Str before, Str after) {
    if (str_is(after, "["))
        return BINDS_NAME;
    Binding left = binding_of(before);
    Binding right = binding_of(after);
    if (left != BINDS_NOT_AT_ALL)
        left++;
    if (right == BINDS_COMPARISON)
        right++;
    return left > right ? left : right;
}

typedef struct Reader {
    Writer *writer;
    Sqls operands;
    Pieces pieces;
    const char *start; // of the text that is in no piece yet
    Gap gap;           // before that text
} Reader;

static void end_piece(Reader *reader, const char *end, size_t operand, Binding least) {
    Str text = {reader->start, (size_t)(end - reader->start)};
    if (text.length || operand != NO_OPERAND)
        PUSH(reader->writer->arena, reader->pieces, (Piece){reader->gap, text, operand, least});
    reader->gap = GAP_NONE;
}

static void add_operands(Reader *reader, const char *end, size_t first) {
    end_piece(reader, end, first < reader->operands.count ? first : NO_OPERAND, BINDS_NOT_AT_ALL);
    for (size_t i = first + 1; i < reader->operands.count; i++) {
        PUSH(reader->writer->arena, reader->pieces, (Piece){GAP_NONE, STR(","), NO_OPERAND});
        PUSH(reader->writer->arena, reader->pieces, (Piece){GAP_FILL, STR(""), i});
    }
}

static const char *spelling_of(const Writer *writer, char letter) {
    static const Type types[] = {
        ['f'] = TYPE_FLOAT, ['i'] = TYPE_INT, ['s'] = TYPE_TIMESTAMP, ['t'] = TYPE_TEXT};
    const Dialect *dialect = writer->dialect;
    if (letter == 'n')
        return dialect->narrow_integer ? dialect->narrow_integer : "INTEGER";
    if (letter != 'x')
        return dialect_type(dialect, types[(size_t)letter]);
    return dialect->infinity
               ? dialect->infinity
               : arena_printf(writer->arena, "CAST('Infinity' AS %s)", dialect_type(dialect, TYPE_FLOAT));
}

static void add_type(Reader *reader, const char *end, char letter) {
    Str name = str_of(spelling_of(reader->writer, letter));
    end_piece(reader, end, NO_OPERAND, BINDS_NOT_AT_ALL);
    PUSH(reader->writer->arena, reader->pieces, (Piece){GAP_NONE, name, NO_OPERAND});
}

static void read_placeholder(Reader *reader, Str before, Str token) {
    char letter = token.bytes[1];
    if (isdigit((unsigned char)letter))
        end_piece(reader, token.bytes, (size_t)(letter - '0'),
                  least_between(before, next_token(end_of(token))));
    else if (letter == '*' || letter == '+')
        add_operands(reader, token.bytes, letter == '+');
    else if (letter == 'o' || letter == 'w')
        end_piece(reader, token.bytes, reader->operands.count - (letter == 'o' ? 2 : 1), BINDS_NOT_AT_ALL);
    else
        add_type(reader, token.bytes, letter);
    reader->start = end_of(token);
}

// Lets a line break before the arms of the pattern's outermost CASE.
static void read_gap(Reader *reader, Str token) {
    bool is_end = str_is(token, "END");
    if (!is_end && !str_is(token, "WHEN") && !str_is(token, "ELSE"))
        return;
    end_piece(reader, token.bytes - 1, NO_OPERAND, BINDS_NOT_AT_ALL);
    reader->start = token.bytes;
    reader->gap = is_end ? GAP_END : GAP_ARM;
}

Sql *sql_fill(Writer *writer, const char *pattern, Sqls operands) {
    Reader reader = {writer, operands, .start = pattern};
    Binding loosest = BINDS_CALL;
    int depth = 0;
    Str before = STR("");
    Str token = next_token(pattern);
    for (; token.length; before = token, token = next_token(end_of(token))) {
        if (*token.bytes == '$')
            read_placeholder(&reader, before, token);
        else if (depth == 1)
            read_gap(&reader, token);
        depth += *token.bytes == '(' || *token.bytes == '[' || str_is(token, "CASE");
        depth -= *token.bytes == ')' || *token.bytes == ']' || str_is(token, "END");
        Binding binding = depth == 0 ? binding_of(token) : BINDS_NOT_AT_ALL;
        if (binding != BINDS_NOT_AT_ALL && binding < loosest)
            loosest = binding;
    }
    end_piece(&reader, token.bytes, NO_OPERAND, BINDS_NOT_AT_ALL);
    if (strcmp(pattern, "$0") == 0)
        loosest = operands.items[0]->binding;
    return sql_compose(writer, reader.pieces, operands, loosest);
}
