// SQLite has no regular expressions. A search whose matches have few enough shapes becomes GLOBs.
#include "dialects/ansi/text.h"
#include "dialects/sqlite/sqlite.h"

#include <string.h>

enum {
    MOST_GLOBS = 48,
    FIRST_SURROGATE = 0xd800,
    LAST_SURROGATE = 0xdfff,
};

// One way to match.
typedef struct Glob {
    Str text;
    bool at_start;
    bool at_end;
} Glob;

typedef VECTOR(Glob) Globs;

// In brackets, `]` is plain only first, `^` only later, and `-` only last.
static Str glob_of_set(Arena *arena, Runes runes) {
    Text text = {arena};
    bool negated = runes_have(runes, LAST_RUNE);
    runes = negated ? runes_complement(arena, runes) : runes;
    runes = runes_without(arena, runes, runes_between(arena, FIRST_SURROGATE, LAST_SURROGATE));
    runes = runes_without(arena, runes, runes_between(arena, 0, 0));
    if (!runes.count)
        return negated ? STR("?") : STR("[]");
    RuneRange first = runes.items[0];
    if (!negated && runes.count == 1 && first.first == first.last &&
        (first.first > 0x7f || !strchr("*?[", first.first))) {
        text_add_rune(&text, first.first);
        return text_str(&text);
    }
    Runes rest = runes_without(arena, runes_without(arena, runes, runes_between(arena, ']', '^')),
                               runes_between(arena, '-', '-'));
    text_printf(&text, "[%s%s", negated ? "^" : "", runes_have(runes, ']') ? "]" : "");
    for (size_t i = 0; i < rest.count; i++) {
        text_add_rune(&text, rest.items[i].first);
        text_add(&text, rest.items[i].last > rest.items[i].first ? "-" : "");
        if (rest.items[i].last > rest.items[i].first)
            text_add_rune(&text, rest.items[i].last);
    }
    const char *dash = runes_have(runes, '-') ? "-" : "";
    const char *caret = runes_have(runes, '^') ? "^" : "";
    text_printf(&text, "%s%s]", text.length == 1 ? dash : caret, text.length == 1 ? caret : dash);
    return text_str(&text);
}

// Appends each of `after` to each of `globs`. False if there are too many, or an anchor is not at an end.
static bool extend(Arena *arena, Globs *globs, Globs after) {
    Globs joined = {0};
    for (size_t i = 0; i < globs->count * after.count && i <= MOST_GLOBS; i++) {
        Glob left = globs->items[i / after.count];
        Glob right = after.items[i % after.count];
        if ((left.at_end && right.text.length) || (right.at_start && left.text.length))
            return false;
        PUSH(arena, joined,
             {str_of(arena_printf(arena, "%.*s%.*s", STR_ARGS(left.text), STR_ARGS(right.text))),
              left.at_start || right.at_start, left.at_end || right.at_end});
    }
    *globs = joined;
    return joined.count <= MOST_GLOBS;
}

// Where a match may begin or end anywhere, repeating more than the least changes nothing.
typedef struct Edges {
    bool starts;
    bool ends;
} Edges;

static bool add_globs(Arena *arena, const Regex *regex, Edges edges, Globs *globs);

static bool add_repeat(Arena *arena, const Regex *regex, Edges edges, Globs *globs) {
    Globs once = {0};
    Globs repeated = {&(Glob){STR("")}, 1};
    int32_t most =
        (edges.starts || edges.ends) && !(regex->kinds & ASSERTION_BITS) ? regex->least : regex->most;
    if (!add_globs(arena, regex->parts.items[0], (Edges){0}, &once))
        return false;
    bool is_anything = most == REGEX_UNLIMITED && once.count == 1 && str_is(once.items[0].text, "?");
    if (is_anything)
        most = regex->least;
    for (int32_t count = 0; most != REGEX_UNLIMITED && globs->count <= MOST_GLOBS; count++) {
        if (count == most && is_anything)
            extend(arena, &repeated, (Globs){&(Glob){STR("*")}, 1});
        for (size_t i = 0; count >= regex->least && i < repeated.count; i++)
            PUSH(arena, *globs, repeated.items[i]);
        if (count == most)
            return true;
        if (!extend(arena, &repeated, once))
            break;
    }
    return false;
}

static bool add_sequence(Arena *arena, const Regex *regex, Edges edges, Globs *globs) {
    Globs all = {&(Glob){STR("")}, 1};
    for (size_t i = 0; i < regex->parts.count; i++) {
        Globs part = {0};
        Edges own = {edges.starts && i == 0, edges.ends && i + 1 == regex->parts.count};
        if (!add_globs(arena, regex->parts.items[i], own, &part) || !extend(arena, &all, part))
            return false;
    }
    for (size_t i = 0; i < all.count; i++)
        PUSH(arena, *globs, all.items[i]);
    return true;
}

static bool add_globs(Arena *arena, const Regex *regex, Edges edges, Globs *globs) {
    if (regex->kind == REGEX_REPEAT)
        return add_repeat(arena, regex, edges, globs);
    if (regex->kind == REGEX_SEQUENCE)
        return add_sequence(arena, regex, edges, globs);
    if (regex->kind == REGEX_CHOICE) {
        for (size_t i = 0; i < regex->parts.count; i++) {
            if (!add_globs(arena, regex->parts.items[i], edges, globs))
                return false;
        }
        return globs->count <= MOST_GLOBS;
    }
    if (regex->kind == REGEX_SET)
        PUSH(arena, *globs, {glob_of_set(arena, regex->first)});
    else if (regex->kind == REGEX_TEXT_START || regex->kind == REGEX_TEXT_END ||
             regex->kind == REGEX_LAST_LINE_END)
        PUSH(arena, *globs, {STR(""), regex->kind == REGEX_TEXT_START, regex->kind != REGEX_TEXT_START});
    else
        return false;
    if (regex->kind == REGEX_LAST_LINE_END && edges.ends)
        PUSH(arena, *globs, {STR("\n"), .at_end = true});
    return regex->kind != REGEX_LAST_LINE_END || edges.ends;
}

// A whole text of one set's characters, as in ^[0-9]+$. NULL for any other pattern.
static const Sql *only_members(const Call *call, const Regex *regex) {
    Writer *writer = call->writer;
    Regexes items = regex_items(writer->arena, regex);
    if (items.count != 3 || items.items[0]->kind != REGEX_TEXT_START ||
        items.items[2]->kind != REGEX_TEXT_END)
        return NULL;
    const Regex *run = items.items[1];
    if (run->kind != REGEX_REPEAT || run->most != REGEX_UNLIMITED || run->parts.items[0]->kind != REGEX_SET)
        return NULL;
    Str others = glob_of_set(writer->arena, runes_complement(writer->arena, run->parts.items[0]->first));
    return SQL(writer, "length($0) >= $1 AND $0 NOT GLOB $2", call->args.items[0],
               sql_integer(writer, run->least),
               sql_text(writer, str_of(arena_printf(writer->arena, "*%.*s*", STR_ARGS(others)))));
}

static const Sql *build_search(const Call *call) {
    Writer *writer = call->writer;
    const Regex *regex = ansi_regex_plain(call);
    const Sql *whole = regex ? only_members(call, regex) : NULL;
    if (whole)
        return whole;
    Globs globs = {0};
    if (!regex || !add_globs(writer->arena, regex, (Edges){true, true}, &globs) || !globs.count)
        return ansi_regex(call, NULL, SYNTAX_RE2);
    Sqls tests = {0};
    for (size_t i = 0; i < globs.count; i++) {
        Glob glob = globs.items[i];
        const char *text = arena_printf(writer->arena, "%s%.*s%s", glob.at_start ? "" : "*",
                                        STR_ARGS(glob.text), glob.at_end ? "" : "*");
        PUSH(writer->arena, tests,
             SQL(writer, "$0 GLOB $1", call->args.items[0], sql_text(writer, str_of(text))));
    }
    return sql_any(writer, tests);
}

const Rule sqlite_regex[] = {
    {OP_REGEX_SEARCH, .build = build_search},
    {0},
};
