// Regular expressions, which are PCRE's in MariaDB and ICU's in MySQL. Both choose a match as Python does.
#include "dialects/ansi/text.h"
#include "dialects/mysql/mysql.h"

#include <ctype.h>

typedef struct Library {
    RegexSyntax syntax;
    char group_mark; // before a group's number in a template
} Library;

static const Library pcre = {SYNTAX_PCRE, '\\'};
static const Library icu = {SYNTAX_ICU, '$'};

// Without its collation, which the text has. MySQL takes no empty pattern.
static const Sql *literal(const Call *call, const Regex *regex, Library library) {
    const Sql *collated = ansi_regex(call, regex, library.syntax);
    const Sql *bare = collated->operands.count ? collated->operands.items[0] : collated;
    return str_is(bare->pieces.items[0].text, "''") ? sql_bare_literal(call->writer, datum_text(STR("(?:)")))
                                                    : bare;
}

static const Sql *search(const Call *call, const Regex *regex, Library library) {
    return SQL(call->writer, "$0 REGEXP $1", call->args.items[0], literal(call, regex, library));
}

static const Regex *after_anything(Arena *arena, const Regex *regex) {
    return regex ? regex_sequence(arena, REGEXES(regex_parse(arena, STR("(?s)\\A.*?")).root, regex)) : NULL;
}

static bool always_captures(const Regex *regex) {
    for (size_t i = 0; regex->kind == REGEX_SEQUENCE && i < regex->parts.count; i++) {
        if (always_captures(regex->parts.items[i]))
            return true;
    }
    return regex->kind == REGEX_GROUP;
}

// All of the text is replaced by the group, which is empty if it took no part.
static const Sql *extract(const Call *call, Library library) {
    Writer *writer = call->writer;
    Arena *arena = writer->arena;
    const Regex *regex = ansi_regex_capturing(call);
    if (!regex || (regex_find_group(regex, 1)->may_be_empty && !always_captures(regex)))
        return literal(call, NULL, library);
    const Regex *whole =
        regex_sequence(arena, REGEXES(after_anything(arena, regex), regex_parse(arena, STR("(?s).*")).root));
    const Sql *template =
        sql_bare_literal(writer, datum_text(str_of(arena_printf(arena, "%c1", library.group_mark))));
    const Sql *group = SQL(writer, "regexp_replace($0, $1, $2)", call->args.items[0],
                           literal(call, whole, library), template);
    return SQL(writer,
               always_captures(regex) ? "CASE WHEN $0 THEN $1 END" : "CASE WHEN $0 THEN nullif($1, '') END",
               search(call, ansi_regex_plain(call), library), group);
}

static const Sql *template_for(Writer *writer, Str template, Library library) {
    Text text = {writer->arena};
    for (size_t i = 0; i < template.length; i++) {
        bool is_escape = template.bytes[i] == '\\';
        char next = template.bytes[i + is_escape];
        bool follows_group =
            i > 1 && template.bytes[i - 2] == '\\' && isdigit((unsigned char)template.bytes[i - 1]);
        if (is_escape)
            text_add_byte(&text, (char)(next == '\\' ? '\\' : library.group_mark));
        else if (library.group_mark == '$' &&
                 (next == '$' || (follows_group && isdigit((unsigned char)next))))
            text_add_byte(&text, '\\');
        text_add_byte(&text, next);
        i += is_escape;
    }
    return sql_bare_literal(writer, datum_text(text_str(&text)));
}

// Neither engine treats an empty match as Python does.
static const Sql *replace(const Call *call, Library library, const char *pattern_for_one) {
    Substitution substitution = ansi_substitution(call, library.syntax);
    const Regex *regex = substitution.regex && !substitution.regex->may_be_empty ? substitution.regex : NULL;
    return SQL(call->writer, substitution.is_global ? "regexp_replace($0, $1, $2)" : pattern_for_one,
               call->args.items[0], literal(call, regex, library),
               template_for(call->writer, text_str(&substitution.template), library),
               sql_bare_literal(call->writer, datum_text(STR("\\A(?s:.*?)\\K(?:"))));
}

static const Sql *mariadb_search(const Call *call) {
    return search(call, ansi_regex_plain(call), pcre);
}

static const Sql *mariadb_extract(const Call *call) {
    return extract(call, pcre);
}

static const Sql *mariadb_replace(const Call *call) {
    return replace(call, pcre, "regexp_replace($0, concat($3, $1, ')'), $2)");
}

static const Sql *mysql_search(const Call *call) {
    return search(call, ansi_regex_plain(call), icu);
}

static const Sql *mysql_extract(const Call *call) {
    return extract(call, icu);
}

static const Sql *mysql_replace(const Call *call) {
    return replace(call, icu, "regexp_replace($0, $1, $2, 1, 1)");
}

const Rule mariadb_regex[] = {
    {OP_REGEX_SEARCH, .build = mariadb_search},
    {OP_REGEX_EXTRACT, .build = mariadb_extract},
    {OP_REGEX_REPLACE, .build = mariadb_replace},
    {0},
};

const Rule mysql_regex[] = {
    {OP_REGEX_SEARCH, .build = mysql_search},
    {OP_REGEX_EXTRACT, .build = mysql_extract},
    {OP_REGEX_REPLACE, .build = mysql_replace},
    {0},
};
