// Closes selects into CTEs, and names them and their columns.
#include "dialects/block.h"

#include <ctype.h>
#include <string.h>

enum {
    LONGEST_STEM = 48,
    // Engines put a column's formula in place of each mention of it. Beyond this weight they are kept from
    // it.
    HEAVIEST_INLINED = 4000,
};

// Two names with one key only cost the second a suffix.
static const void *name_key(Str name) {
    uint64_t hash = 0;
    for (size_t i = 0; i < name.length; i++)
        hash = hash_mix(hash, (uint64_t)tolower((unsigned char)name.bytes[i]));
    return (const void *)(uintptr_t)(hash | 1); // NOLINT(performance-no-int-to-ptr)
}

// Each name maps to the last suffix tried for it.
void namer_reserve(Namer *namer, Str name) {
    size_t *suffix = NEW(namer->arena, size_t);
    *suffix = 1;
    map_put(namer->arena, &namer->taken, name_key(name), suffix);
}

Str namer_make(Namer *namer, Str hint, const char *fallback) {
    Text stem = {namer->arena};
    bool has_letter = false;
    for (size_t i = 0; i < hint.length && i < LONGEST_STEM; i++) {
        bool is_plain = isalnum((unsigned char)hint.bytes[i]);
        has_letter |= is_plain;
        text_add_byte(&stem, (char)(is_plain ? hint.bytes[i] : '_'));
    }
    Str name = has_letter ? text_str(&stem) : str_of(fallback);
    const char *first_choice = name.bytes;
    size_t *suffix = map_get(&namer->taken, name_key(name));
    while (map_get(&namer->taken, name_key(name)))
        name = str_of(arena_printf(namer->arena, "%s_%zu", first_choice, ++*suffix));
    namer_reserve(namer, name);
    return name;
}

Lowering lowering_new(Writer *writer) {
    return (Lowering){writer, .cte_names = {writer->arena}};
}

void lowering_avoid(Lowering *lowering, const Source *source) {
    if (source->table.name.length) {
        namer_reserve(&lowering->cte_names, source->table.name);
        return;
    }
    Str sql = source->sql;
    size_t start = 0;
    for (size_t i = 0; i <= sql.length; i++) {
        if (i < sql.length && (isalnum((unsigned char)sql.bytes[i]) || sql.bytes[i] == '_'))
            continue;
        if (i > start)
            namer_reserve(&lowering->cte_names, str_slice(sql, start, i));
        start = i + 1;
    }
}

Block block_new(Lowering *lowering) {
    return (Block){lowering, NEW(lowering->writer->arena, Select)};
}

static bool select_removes_rows(const Select *select) {
    return select->where.count || select->limited || select->from.count > 1;
}

bool block_has_removed(const Block *block) {
    return block->over_removed || select_removes_rows(block->select);
}

bool block_is_bare(const Block *block) {
    const Select *select = block->select;
    for (size_t i = 0; i < block->columns.count; i++) {
        if (!block->columns.items[i]->is_direct)
            return false;
    }
    return select->from.count == 1 && !select_removes_rows(select) && !select->grouped;
}

bool block_has_window(const Block *block) {
    for (size_t i = 0; i < block->columns.count; i++) {
        if (block->columns.items[i]->has_window)
            return true;
    }
    return false;
}

static Str column_hint(const Block *block, size_t index) {
    const Plan *plan = block->plan;
    const Sql *column = block->columns.items[index];
    bool is_named = plan && index < plan->outputs.count && plan->outputs.items[index].name.length;
    return is_named ? plan->outputs.items[index].name : column->name;
}

void block_finish(Block *block) {
    Writer *writer = block->lowering->writer;
    Select *select = block->select;
    Namer namer = {writer->arena};
    select->span = block->span;
    for (size_t i = 0; i < block->columns.count; i++)
        PUSH(writer->arena, select->outputs, (Selected){block->columns.items[i]});
    // Columns that are only carried choose first, and so keep their names.
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < block->columns.count; i++) {
            if (block->columns.items[i]->is_direct == (pass == 0))
                select->outputs.items[i].alias = namer_make(&namer, column_hint(block, i), "value");
        }
    }
    if (!select->outputs.count)
        PUSH(writer->arena, select->outputs, (Selected){sql_integer(writer, 1), STR("one")});
}

static void read_columns(Block *block, Select *cte, size_t count) {
    Writer *writer = block->lowering->writer;
    From *from = NEW(writer->arena, From);
    *from = (From){.table.name = cte->name, .cte = cte, .alias = cte->name};
    block->select = NEW(writer->arena, Select);
    PUSH(writer->arena, block->select->from, from);
    block->columns = (Sqls){0};
    for (size_t i = 0; i < count; i++) {
        const Sql *value = cte->outputs.items[i].value;
        Sql *column = sql_column(writer, from, cte->outputs.items[i].alias);
        column->type = value->type;
        column->narrow = value->narrow && (value->varies || value->type != TYPE_TEXT);
        column->finite = value->finite;
        column->magnitude = value->magnitude;
        column->stored_as = value->stored_as;
        if (!cte->fenced) {
            column->tainted = value->tainted;
            column->weight = value->is_aggregate ? column->weight : value->weight;
        }
        PUSH(writer->arena, block->columns, column);
    }
}

static const char *describe(const Block *block, const Select *select) {
    static const char *const words[] = {
        [SELECT_UNION] = "combined",
        [SELECT_VALUES] = "given",
        [SELECT_RAW] = "query",
    };
    if (select->kind != SELECT_PLAIN)
        return words[select->kind];
    if (select->limited)
        return "limited";
    if (select->grouped)
        return select->keys.count ? "grouped" : "totals";
    if (block_has_window(block))
        return "windowed";
    if (select->from.count > 1)
        return "joined";
    return select->where.count ? "filtered" : "computed";
}

void block_read(Block *block, Select *cte) {
    Lowering *lowering = block->lowering;
    cte->name = namer_make(&lowering->cte_names, block->name, describe(block, cte));
    cte->span = block->span;
    for (size_t i = 0; i < cte->outputs.count; i++) {
        const Sql *value = cte->outputs.items[i].value;
        cte->fenced |= value->weight > HEAVIEST_INLINED && value->operands.count;
    }
    PUSH(lowering->writer->arena, lowering->ctes, cte);
    block->over_removed = !cte->fenced && (block->over_removed || select_removes_rows(cte));
    block->is_light &= !cte->fenced && !block_has_window(block);
    block->name = (Str){0};
    read_columns(block, cte, block->columns.count);
}

void block_close(Block *block) {
    block_finish(block);
    block_read(block, block->select);
}

void block_fence(Block *block) {
    Select *below = block_is_bare(block) ? block->select->from.items[0]->cte : NULL;
    if (below && below->kind == SELECT_PLAIN && below->sharing == SHARING_NONE) {
        below->fenced = true;
        block->over_removed = false;
        return;
    }
    block->select->fenced = true;
    block_close(block);
}

Block block_again(const Block *block) {
    Block again = *block;
    read_columns(&again, block->select->from.items[0]->cte, block->columns.count);
    return again;
}
