// Makes an engine that prefers the longest match follow the order of alternatives and the greed of repeats.
//
// Wherever a pattern can go two ways, the way that a backtracking engine tries second gets a lookahead that
// fails if the first way, followed by the rest of the pattern, would match. No lookahead is needed where the
// first way must take a character that the second cannot, since the second could then only match less.
#include "compiler/ir/regex/regex.h"

enum {
    MOST_STEPS = 20000,
    MOST_COPIES = 32,
    LONGEST_SEQUENCE = 1000,
};

typedef struct Guarder {
    Arena *arena;
    size_t steps;
} Guarder;

// `rest` is all that follows `regex` in the pattern, with no groups.
static const Regex *guard(Guarder *guarder, const Regex *regex, const Regex *rest);

static const Regex *nothing(Arena *arena) {
    return regex_sequence(arena, (Regexes){0});
}

static const Regex *followed(Arena *arena, const Regex *regex, const Regex *rest) {
    return regex_sequence(arena, REGEXES(regex_keep_groups(arena, regex, NULL, 0), rest));
}

// Whether both begin with single characters, of which some pair cannot be the same.
static bool differ_early(Regexes a, Regexes b) {
    for (size_t i = 0;
         i < a.count && i < b.count && a.items[i]->kind == REGEX_SET && b.items[i]->kind == REGEX_SET; i++) {
        if (!runes_overlap(a.items[i]->first, b.items[i]->first))
            return true;
    }
    return false;
}

static bool compete(const Regex *preferred, const Regex *other) {
    if (preferred->kind == REGEX_SEQUENCE && other->kind == REGEX_SEQUENCE &&
        differ_early(preferred->parts, other->parts))
        return false;
    return preferred->may_be_empty || runes_overlap(preferred->first, other->first);
}

// What must come before `other` so that it is not taken in place of `preferred`.
static const Regex *unless(Arena *arena, const Regex *preferred, const Regex *other) {
    if (!compete(preferred, other))
        return nothing(arena);
    Regexes items = regex_items(arena, preferred);
    while (items.count && items.items[items.count - 1]->may_be_empty &&
           !(items.items[items.count - 1]->kinds & ASSERTION_BITS))
        items.count--;
    return regex_look(arena, REGEX_AHEAD, true, regex_sequence(arena, items));
}

static const Regex *guard_sequence(Guarder *guarder, Regexes items, const Regex *rest) {
    Arena *arena = guarder->arena;
    if (items.count + rest->parts.count > LONGEST_SEQUENCE)
        return NULL;
    Regexes guarded = {NEW_ARRAY(arena, const Regex *, items.count), items.count};
    for (size_t i = items.count; i-- > 0;) {
        guarded.items[i] = guard(guarder, items.items[i], rest);
        rest = followed(arena, items.items[i], rest);
    }
    return regex_sequence(arena, guarded);
}

static const Regex *guard_choice(Guarder *guarder, Regexes alternatives, const Regex *rest) {
    Arena *arena = guarder->arena;
    Regexes ways = {0};
    Regexes guarded = {0};
    for (size_t i = 0; i < alternatives.count && guarder->steps < MOST_STEPS; i++) {
        const Regex *way = followed(arena, alternatives.items[i], rest);
        Regexes items = {0};
        for (size_t j = 0; j < i; j++) {
            if (compete(ways.items[j], way))
                PUSH(arena, items, unless(arena, ways.items[j], way));
        }
        guarder->steps += items.count;
        PUSH(arena, items, guard(guarder, alternatives.items[i], rest));
        PUSH(arena, guarded, regex_sequence(arena, items));
        PUSH(arena, ways, way);
    }
    return guarded.count == alternatives.count ? regex_choice(arena, guarded) : NULL;
}

// For a repeat with no upper limit, whose passes all have the same future.
static const Regex *guard_loop(Guarder *guarder, const Regex *loop, const Regex *rest) {
    Arena *arena = guarder->arena;
    const Regex *body = loop->parts.items[0];
    const Regex *later = followed(arena, regex_repeat(arena, body, 0, REGEX_UNLIMITED, false), rest);
    const Regex *again = followed(arena, body, later);
    const Regex *pass = guard(guarder, body, later);
    if (!loop->lazy)
        return regex_sequence(arena, REGEXES(regex_repeat(arena, pass, loop->least, REGEX_UNLIMITED, false),
                                             unless(arena, again, rest)));
    const Regex *reluctant = regex_sequence(arena, REGEXES(unless(arena, rest, again), pass));
    return regex_sequence(
        arena,
        REGEXES(loop->least ? regex_repeat(arena, pass, loop->least, loop->least, false) : nothing(arena),
                regex_repeat(arena, reluctant, 0, REGEX_UNLIMITED, false)));
}

static const Regex *guard_repeat(Guarder *guarder, const Regex *repeat, const Regex *rest) {
    Arena *arena = guarder->arena;
    const Regex *body = repeat->parts.items[0];
    if (repeat->most == 0 || (repeat->most > 1 && body->kinds & KIND_BIT(GROUP)))
        return NULL;
    if (body->is_rigid && !repeat->lazy && !compete(body, rest))
        return repeat;
    if (repeat->most == 1) {
        const Regex *skip = nothing(arena);
        return guard_choice(guarder, repeat->lazy ? REGEXES(skip, body) : REGEXES(body, skip), rest);
    }
    bool is_open = repeat->most == REGEX_UNLIMITED;
    if (is_open && (body->is_rigid || repeat->least <= 1))
        return guard_loop(guarder, repeat, rest);
    if ((is_open ? repeat->least : repeat->most) > MOST_COPIES)
        return NULL;
    const Regex *fewer = regex_repeat(arena, body, repeat->least ? repeat->least - 1 : 0,
                                      repeat->most - !is_open, repeat->lazy);
    const Regex *unrolled = regex_sequence(arena, REGEXES(body, fewer));
    return guard(guarder, regex_repeat(arena, unrolled, repeat->least > 0, 1, repeat->lazy), rest);
}

static const Regex *guard(Guarder *guarder, const Regex *regex, const Regex *rest) {
    if (regex->is_rigid)
        return regex;
    if (++guarder->steps > MOST_STEPS)
        return NULL;
    if (regex->kind == REGEX_SEQUENCE)
        return guard_sequence(guarder, regex->parts, rest);
    if (regex->kind == REGEX_CHOICE)
        return guard_choice(guarder, regex->parts, rest);
    if (regex->kind == REGEX_REPEAT)
        return guard_repeat(guarder, regex, rest);
    return regex_group(guarder->arena, guard(guarder, regex->parts.items[0], rest), regex->number);
}

// Such an engine captures nothing inside an assertion.
static bool captures_in_assertion(const Regex *regex) {
    bool found = regex->kind >= REGEX_AHEAD && regex->kinds & KIND_BIT(GROUP);
    for (size_t i = 0; i < regex->parts.count && !found; i++)
        found = captures_in_assertion(regex->parts.items[i]);
    return found;
}

const Regex *regex_make_unambiguous(Arena *arena, const Regex *regex) {
    if (!regex || regex->loops_empty || regex->kinds & (KIND_BIT(ATOMIC) | KIND_BIT(REFERENCE)) ||
        captures_in_assertion(regex))
        return NULL;
    return guard(&(Guarder){arena}, regex, nothing(arena));
}
