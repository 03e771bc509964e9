// Every op and fold must give the same rows on each engine and in the local executor.
// Ops and folds are taken from their .def files, so a new one is covered once it is listed there.
// Set DOWNFRAME_TEST_SHOW_SQL to see the SQL of what differs, and DOWNFRAME_TEST_OPS to the names of a few to
// try. With DOWNFRAME_TEST_URL, that database is tried in place of DuckDB and PostgreSQL.
#include "tests/unit/executors.h"

#include <float.h>

typedef VECTOR(Datum) Data;

// What an operand is limited to, by its .def comment or by an engine.
enum {
    CONSTANT = 1 << 0,
    NOT_NEGATIVE = 1 << 1,
    NOT_EMPTY = 1 << 2,
    SMALL = 1 << 3,
    // PostgreSQL raises an error when plain arithmetic on floats overflows or underflows.
    MODERATE = 1 << 4,
    FRACTION = 1 << 5,
    // For the result: the engine's own mathematical library may round another way.
    INEXACT = 1 << 6,
    // Next to an infinity, the engines' own quantiles may be that infinity where NumPy's is NaN.
    FINITE = 1 << 7,
    ZERO_OR_ONE = 1 << 12,
    // Text from a list of its own.
    PATTERN = 1 << 13,
    TEMPLATE = 1 << 14,
    FORM = 1 << 15,
};

enum {
    MOST_OPERANDS = 6
};

typedef unsigned Limits[MOST_OPERANDS];

static const Limits op_limits[OP_COUNT] = {
    [OP_IN] = {0, CONSTANT},
    [OP_ADD] = {MODERATE, MODERATE},
    [OP_SUBTRACT] = {MODERATE, MODERATE},
    [OP_MULTIPLY] = {MODERATE, MODERATE},
    [OP_DIVIDE] = {MODERATE, MODERATE},
    [OP_FLOOR_DIVIDE] = {MODERATE, MODERATE},
    [OP_POWER] = {INEXACT},
    [OP_EXP] = {INEXACT},
    [OP_LN] = {INEXACT},
    [OP_LOG10] = {INEXACT},
    [OP_SIN] = {INEXACT},
    [OP_COS] = {INEXACT},
    [OP_TAN] = {INEXACT},
    [OP_ASIN] = {INEXACT},
    [OP_ACOS] = {INEXACT},
    [OP_ATAN2] = {INEXACT},
    [OP_FORMAT_FIXED] = {0, CONSTANT | NOT_NEGATIVE | SMALL},
    [OP_SUBSTRING] = {0, NOT_NEGATIVE, NOT_NEGATIVE},
    [OP_REPLACE] = {0, NOT_EMPTY},
    [OP_REPEAT] = {0, SMALL},
    [OP_SPLIT] = {0, NOT_EMPTY},
    [OP_NORMALIZE] = {0, CONSTANT | FORM},
    [OP_TRANSLATE] = {0, CONSTANT | SMALL, CONSTANT | SMALL, CONSTANT | SMALL},
    [OP_REGEX_SEARCH] = {0, CONSTANT | PATTERN},
    [OP_REGEX_EXTRACT] = {0, CONSTANT | PATTERN, CONSTANT | ZERO_OR_ONE},
    [OP_REGEX_REPLACE] = {0, CONSTANT | PATTERN, CONSTANT | TEMPLATE, CONSTANT | ZERO_OR_ONE},
    [OP_REGEX_FIND_ALL] = {0, CONSTANT | PATTERN, CONSTANT | ZERO_OR_ONE},
    [OP_REGEX_SPLIT] = {0, CONSTANT | PATTERN},
    [OP_FROM_MICROS] = {SMALL},
    [OP_LIST_SLICE] = {0, NOT_NEGATIVE, NOT_NEGATIVE},
    [OP_LIST_JOIN] = {0, CONSTANT},
};

static const Limits fold_limits[FOLD_KIND_COUNT] = {
    [FOLD_SUM] = {INEXACT},
    [FOLD_PRODUCT] = {INEXACT},
    [FOLD_MEAN] = {INEXACT},
    [FOLD_VARIANCE] = {INEXACT},
    [FOLD_COVARIANCE] = {INEXACT},
    [FOLD_CORRELATION] = {INEXACT},
    [FOLD_QUANTILE] = {INEXACT | FINITE, CONSTANT | FRACTION},
    [FOLD_JOIN_TEXT] = {0, CONSTANT},
    [FOLD_LAG] = {0, CONSTANT | SMALL},
    [FOLD_EWM_MEAN] = {INEXACT, CONSTANT | FRACTION, CONSTANT, CONSTANT},
    [FOLD_EWM_VARIANCE] = {INEXACT, CONSTANT | FRACTION, CONSTANT, CONSTANT, CONSTANT},
};

static const int64_t integers[] = {0, 1, -1, 2, -7, 12, 29, 1900, 2024, INT32_MAX, INT64_MAX, INT64_MIN};
static const double reals[] = {0.0,
                               -0.0,
                               1,
                               -1,
                               0.5,
                               -2.5,
                               0.1,
                               3,
                               -800,
                               1e15,
                               2.675,
                               1.5e-7,
                               1e23,
                               0x1p63,
                               -0x1p63,
                               1234567890123456.5,
                               2,
                               1e39,
                               DBL_MAX,
                               5e-324,
                               INFINITY,
                               -INFINITY,
                               0.49999999999999994};
static const char *const texts[] = {"", "a", "B", "ab, a", "it's \\ \"%_", " Straße ΟΔΟΣ İǆﬁ ", "e\u0301😀\n"};
static const char *const numerals[] = {" 12 ",
                                       "-0",
                                       "+1_000",
                                       "1__0",
                                       "1.",
                                       ".5",
                                       ".",
                                       "1e3",
                                       "1e",
                                       "0x10",
                                       "1.5E-3",
                                       "٣",
                                       "1e999",
                                       "1e-999",
                                       "-1e99999999",
                                       "nan",
                                       " -Inf",
                                       "\t7\v",
                                       "infinity",
                                       "1 2",
                                       "9223372036854775808",
                                       "-9223372036854775808"};
static const char *const patterns[] = {"(a|ab)",     "(\\w+?) ",         "(?i)(σ)|b", "(b)?[,\\s]+",
                                       "(.)(.*)\\S", "(*RE2)(\\W{1,2})", NULL};
static const char *const templates[] = {"", "<\\1\\\\&\\0>", NULL};
static const char *const forms[] = {"NFC", NULL};
static const char *const decimals[] = {"0.00", "12.50", "-0.75", "3.00", "-99999.99"};
static const Civil times[] = {{1970, 1, 1},
                              {1969, 12, 31, 23, 59, 59, 999999},
                              {2024, 2, 29, 13, 5, 0, 500000},
                              {1, 1, 1},
                              {9999, 12, 31, 1}};

static bool is_allowed(const Bench *bench, Datum value, unsigned limits) {
    if (value.missing)
        return !(limits & CONSTANT);
    if (limits & ZERO_OR_ONE)
        return value.integer == 0 || value.integer == 1;
    if (value.type == TYPE_TEXT && limits & SMALL)
        return value.text.length <= strlen("ab, a");
    if (value.type == TYPE_INT)
        return !(limits & NOT_NEGATIVE && value.integer < 0) &&
               !(limits & SMALL && (value.integer > 30 || value.integer < -30));
    if (value.type == TYPE_FLOAT && limits & FRACTION)
        return value.real >= 0 && value.real <= 1 && value.real != 5e-324;
    if (value.type == TYPE_FLOAT && isinf(value.real))
        return !bench->lacks_infinity;
    // MariaDB and SQLite store a zero without its sign.
    if (value.type == TYPE_FLOAT && value.real == 0 && signbit(value.real))
        return !bench->connection;
    if (value.type == TYPE_FLOAT)
        return !(limits & MODERATE && bench->postgres && (value.real == DBL_MAX || value.real == 5e-324));
    return !(limits & NOT_EMPTY && value.type == TYPE_TEXT && !value.text.length);
}

static Data all_samples(Arena *arena, Type type, bool with_numerals) {
    Data data = {0};
    Type element = type_is_list(type) ? type_element(type) : type;
    PUSH(arena, data, datum_missing(element));
    for (size_t i = 0; element == TYPE_BOOL && i < 2; i++)
        PUSH(arena, data, datum_bool(i));
    for (size_t i = 0; element == TYPE_INT && i < COUNT_OF(integers); i++)
        PUSH(arena, data, datum_int(integers[i]));
    for (size_t i = 0; element == TYPE_FLOAT && i < COUNT_OF(reals); i++)
        PUSH(arena, data, datum_float(reals[i]));
    for (size_t i = 0; element == TYPE_DECIMAL && i < COUNT_OF(decimals); i++)
        PUSH(arena, data, (Datum){TYPE_DECIMAL, .text = str_of(decimals[i])});
    for (size_t i = 0; element == TYPE_TEXT && i < COUNT_OF(texts); i++)
        PUSH(arena, data, datum_text(str_of(texts[i])));
    for (size_t i = 0; element == TYPE_TEXT && with_numerals && i < COUNT_OF(numerals); i++)
        PUSH(arena, data, datum_text(str_of(numerals[i])));
    for (size_t i = 0; element == TYPE_TIMESTAMP && i < COUNT_OF(times); i++)
        PUSH(arena, data, datum_timestamp(calendar_micros(times[i])));
    if (element == type)
        return data;
    Data lists = {0};
    PUSH(arena, lists, datum_missing(type));
    for (size_t count = 0; count <= data.count; count += count < 2 ? 1 : 3)
        PUSH(arena, lists, (Datum){type, .list = {data.items, count}});
    return lists;
}

static Data samples(Bench *bench, Type type, unsigned limits, bool with_numerals) {
    Data all = all_samples(bench->arena, type, with_numerals);
    Data allowed = {0};
    const char *const *own = limits & PATTERN    ? patterns
                             : limits & TEMPLATE ? templates
                             : limits & FORM     ? forms
                                                 : NULL;
    for (size_t i = 0; own && own[i]; i++)
        PUSH(bench->arena, allowed, datum_text(str_of(own[i])));
    for (size_t i = 0; !own && i < all.count; i++) {
        if (is_allowed(bench, all.items[i], limits))
            PUSH(bench->arena, allowed, all.items[i]);
    }
    return allowed;
}

static const Type variants[] = {TYPE_INT, TYPE_FLOAT, TYPE_DECIMAL, TYPE_BOOL, TYPE_TEXT, TYPE_TIMESTAMP};

typedef struct Signature {
    Type types[MOST_OPERANDS];
    size_t count;
} Signature;

// The operands' types where the open ones are `variant`. False if that is no new signature.
static bool signature_of(const char *letters, Type variant, Signature *signature) {
    static const Type fixed[128] = {
        ['b'] = TYPE_BOOL, ['i'] = TYPE_INT, ['f'] = TYPE_FLOAT, ['t'] = TYPE_TEXT, ['s'] = TYPE_TIMESTAMP};
    *signature = (Signature){0};
    for (const char *at = letters; *at; at++) {
        if (*at == '*' && strcmp(letters, "aa*") == 0)
            continue;
        char letter = at[*at == '*' ? -1 : 0];
        Type open = letter == 'l' ? type_list_of(variant) : variant;
        if (open == TYPE_NULL || (letter == 'n' && !type_is_number(variant)))
            return false;
        signature->types[signature->count++] = fixed[(int)letter] ? fixed[(int)letter] : open;
    }
    return strpbrk(letters, "naxl") || variant == variants[0];
}

static const char *label_of(Bench *bench, const char *name, Type variant, const char *detail) {
    return arena_printf(bench->arena, "%s of %s%s", name, type_name(variant), detail);
}

// A table of every combination of samples that the local executor accepts. Each operand's column is followed,
// after all of them, by the number of its sample. Empty if the types do not suit the op.
static Table operand_table(Bench *bench, Op op, const Signature *signature, const Data *choices) {
    Type types[2 * MOST_OPERANDS];
    size_t combinations = 1;
    for (size_t i = 0; i < signature->count; i++) {
        types[i] = signature->types[i];
        types[signature->count + i] = TYPE_INT;
        combinations *= choices[i].count;
    }
    Table table = table_new(bench->arena, types, 2 * signature->count);
    for (size_t combination = 0; combination < combinations; combination++) {
        size_t picks[MOST_OPERANDS];
        Exprs operands = {0};
        for (size_t i = 0, rest = combination; i < signature->count; rest /= choices[i++].count) {
            picks[i] = rest % choices[i].count;
            PUSH(bench->arena, operands, ir_constant(bench->ir, choices[i].items[picks[i]]));
        }
        const Expr *call = ir_call(bench->ir, op, operands);
        Datum value;
        bool is_accepted =
            !context_failed(&bench->context) && local_evaluate(bench->ir, call, bench->arena, &value);
        context_clear_error(&bench->context);
        for (size_t i = 0; is_accepted && i < signature->count; i++) {
            column_append(bench->arena, &table.columns[i], choices[i].items[picks[i]]);
            column_append(bench->arena, &table.columns[signature->count + i], datum_int((int64_t)picks[i]));
        }
        table.length += is_accepted;
    }
    return table;
}

// The op over the table's columns, with each of the samples of operand `fixed` in turn as a constant. So is
// any operand that must be one.
static const Expr *over_constants(Bench *bench, Op op, const Rel *scan, Exprs operands, const Data *choices,
                                  size_t fixed) {
    Ir *ir = bench->ir;
    size_t next = 0;
    while (next < operands.count && (operands.items[next]->kind == EXPR_CONSTANT ||
                                     (next != fixed && !(op_limits[op][next] & CONSTANT))))
        next++;
    if (next == operands.count)
        return ir_call(ir, op, operands);
    Exprs arms = {0};
    for (size_t i = 0; i < choices[next].count; i++) {
        Exprs changed = {arena_copy(bench->arena, operands.items, operands.count * sizeof(Expr *)),
                         operands.count};
        changed.items[next] = ir_constant(ir, choices[next].items[i]);
        PUSH(bench->arena, arms,
             IR(ir, EQUAL, ir_field(ir, scan, operands.count + next), ir_int(ir, (int64_t)i)));
        PUSH(bench->arena, arms, over_constants(bench, op, scan, changed, choices, fixed));
    }
    PUSH(bench->arena, arms, ir_missing(ir, TYPE_NULL));
    return ir_call(ir, OP_CASE, arms);
}

// Where the engine gives up on some of the rows, the others are compared by themselves: those with one sample
// of operand `next` at a time.
static bool compare_samples(Bench *bench, const char *label, Query query, const Rel *scan,
                            const Data *choices, size_t next) {
    Ir *ir = bench->ir;
    size_t given_up = bench->given_up;
    if (!compare_unless_declined(bench, label, query))
        return false;
    size_t operands = scan->source->fields.count / 2;
    for (size_t i = 0; bench->given_up > given_up && next < operands && i < choices[next].count; i++) {
        Query part = query;
        part.rows = ir_filter(ir, query.rows,
                              IR(ir, EQUAL, ir_field(ir, scan, operands + next), ir_int(ir, (int64_t)i)));
        compare_samples(bench, label, part, scan, choices, next + 1);
    }
    return true;
}

// Returns whether the op was compared.
static bool compare_op(Bench *bench, Op op, Type variant) {
    Signature signature;
    if (!signature_of(op_info(op)->operands, variant, &signature))
        return false;
    Data choices[MOST_OPERANDS];
    for (size_t i = 0; i < signature.count; i++)
        choices[i] = samples(bench, signature.types[i], op_limits[op][i], signature.count == 1);
    Table table = operand_table(bench, op, &signature, choices);
    const Rel *scan = table.length ? store(bench, table) : NULL;
    if (!scan)
        return false;
    Exprs operands = {0};
    for (size_t i = 0; i < signature.count; i++)
        PUSH(bench->arena, operands, ir_field(bench->ir, scan, i));
    Query query = {scan, {operands.items, operands.count}, ir_scan_order(bench->ir, scan)};
    PUSH(bench->arena, query.columns, over_constants(bench, op, scan, operands, choices, SIZE_MAX));
    // An overflow among constants is an error wherever it stands.
    bool may_overflow = signature.count == 1 && query.columns.items[1]->may_fail;
    for (size_t i = 0; i < signature.count && !may_overflow; i++)
        PUSH(bench->arena, query.columns, over_constants(bench, op, scan, operands, choices, i));
    bench->tolerance = op_limits[op][0] & INEXACT ? 1e-13 : 0;
    return compare_samples(bench, label_of(bench, op_info(op)->name, variant, ""), query, scan, choices, 0);
}

static bool is_wanted(const char *name) {
    const char *wanted = getenv("DOWNFRAME_TEST_OPS");
    return !wanted || strstr(wanted, name);
}

static void every_op(void **state) {
    Bench *bench = bench_begin(state);
    for (int op = 0; op < OP_COUNT; op++) {
        if (!is_wanted(op_info((Op)op)->name))
            continue;
        // Its letters do not give its types, and every other op is tested inside one.
        bool is_compared = op == OP_CASE;
        for (size_t i = 0; op != OP_CASE && i < COUNT_OF(variants); i++)
            is_compared |= compare_op(bench, (Op)op, variants[i]);
        if (!is_compared)
            print_message("%s is not computed in SQL\n", op_info((Op)op)->name);
    }
    assert_int_equal(bench->differences, 0);
}

// The columns of `fold_table`.
enum {
    GROUP,
    STEP,
    PASSES,
    VALUE,
    OTHER_VALUE
};

// Groups of one row to several, of one value or of many, from a fixed seed.
static const Rel *fold_table(Bench *bench, Type type, bool is_finite) {
    static const double modest[] = {0.1, -2.5, 3, 0, 7.25, 1e6, -0.3, 12, INFINITY, -INFINITY};
    Data values = samples(bench, type, SMALL, false);
    if (type == TYPE_FLOAT) {
        values.count = 1;
        for (size_t i = 0; i < COUNT_OF(modest); i++)
            PUSH(bench->arena, values, datum_float(modest[i]));
    }
    Table table = table_new(bench->arena, (Type[]){TYPE_INT, TYPE_INT, TYPE_BOOL, type, type}, 5);
    uint64_t random = 1;
    for (int64_t group = 0; group < 40; group++) {
        size_t choices = type == TYPE_FLOAT && (is_finite || bench->lacks_infinity || group % 4)
                             ? values.count - 2
                             : values.count;
        for (int64_t row = 0; row <= group % 7; row++, table.length++) {
            random = hash_mix(random, 1);
            size_t pick = group < 14 ? (size_t)group : random >> 8;
            column_append(bench->arena, &table.columns[GROUP],
                          group == 20 ? datum_missing(TYPE_INT) : datum_int(group));
            column_append(bench->arena, &table.columns[STEP], datum_int((int64_t)(random >> 20 & 7)));
            column_append(bench->arena, &table.columns[PASSES],
                          random % 5 ? datum_bool(random % 5 > 1) : datum_missing(TYPE_BOOL));
            column_append(bench->arena, &table.columns[VALUE], values.items[pick % choices]);
            column_append(bench->arena, &table.columns[OTHER_VALUE], values.items[(random >> 32) % choices]);
        }
    }
    return store(bench, table);
}

static void compare_aggregate(Bench *bench, const char *label, const Rel *scan, Fold fold) {
    Ir *ir = bench->ir;
    const Rel *groups = ir_group(ir, scan, EXPRS(ir_field(ir, scan, GROUP)));
    const Expr *key = ir_group_key(ir, groups, 0);
    Exprs columns = EXPRS(key, ir_aggregate(ir, groups, fold));
    const Rel *none =
        ir_group(ir, ir_filter(ir, scan, IR(ir, LESS, ir_field(ir, scan, STEP), ir_int(ir, 0))), NO_EXPRS);
    compare_unless_declined(bench, label, (Query){none, EXPRS(ir_aggregate(ir, none, fold))});
    fold.filter = ir_field(ir, scan, PASSES);
    PUSH(bench->arena, columns, ir_aggregate(ir, groups, fold));
    if (!compare_unless_declined(bench, label, (Query){groups, columns, order_of(bench, EXPRS(key), false)}))
        print_message("%s is not computed in SQL\n", label);
}

static void compare_windows(Bench *bench, const char *label, const Rel *scan, Fold fold) {
    static const Bounds frames[] = {
        {BOUNDS_PARTITION},  {BOUNDS_ROWS, UNBOUNDED_BEFORE, 0}, {BOUNDS_ROWS, -2, 0},
        {BOUNDS_ROWS, 1, 2}, {BOUNDS_ROWS, -1, UNBOUNDED_AFTER}, {BOUNDS_RANGE, -2, 1},
    };
    Ir *ir = bench->ir;
    unsigned flags = fold_info(fold.kind)->flags;
    fold.partition = EXPRS(ir_field(ir, scan, GROUP));
    for (size_t i = 0; i < (flags & (WINDOW_ONLY | GROUP_ONLY) ? 1 : COUNT_OF(frames)); i++) {
        fold.bounds = frames[i];
        fold.filter = NULL;
        if (fold.bounds.kind == BOUNDS_RANGE && flags & ORDERED)
            continue;
        if (fold.bounds.kind == BOUNDS_RANGE || fold.kind == FOLD_RANK || fold.kind == FOLD_DENSE_RANK)
            fold.order = order_of(bench, EXPRS(ir_field(ir, scan, STEP)), false);
        Exprs columns =
            EXPRS(ir_field(ir, scan, GROUP), ir_field(ir, scan, VALUE), ir_window(ir, scan, fold));
        fold.filter = ir_field(ir, scan, PASSES);
        if (!(flags & WINDOW_ONLY))
            PUSH(bench->arena, columns, ir_window(ir, scan, fold));
        const char *detail = arena_printf(bench->arena, "%s over frame %zu", label, i);
        compare_unless_declined(bench, detail, (Query){scan, columns, ir_scan_order(ir, scan)});
    }
}

static void compare_fold(Bench *bench, FoldKind kind, const Signature *signature, const Rel *scan,
                         size_t round) {
    Ir *ir = bench->ir;
    Fold fold = {kind,
                 .order = order_of(bench, EXPRS(ir_field(ir, scan, STEP), ir_position(ir, scan)), round % 2)};
    for (size_t i = 0; i < signature->count; i++) {
        Data constants = samples(bench, signature->types[i], fold_limits[kind][i], false);
        PUSH(bench->arena, fold.args,
             fold_limits[kind][i] & CONSTANT ? ir_constant(ir, constants.items[(round + 1) % constants.count])
                                             : ir_field(ir, scan, i ? OTHER_VALUE : VALUE));
    }
    const char *label = label_of(bench, fold_info(kind)->name, ir_field(ir, scan, VALUE)->type, "");
    // The IR refuses some types, such as a list of decimals.
    ir_window(ir, scan, fold);
    bool is_refused = context_failed(&bench->context);
    context_clear_error(&bench->context);
    if (is_refused)
        return;
    bench->tolerance = fold_limits[kind][0] & INEXACT ? 1e-9 : 0;
    if (!(fold_info(kind)->flags & WINDOW_ONLY))
        compare_aggregate(bench, label, scan, fold);
    compare_windows(bench, label, scan, fold);
}

static void every_fold(void **state) {
    Bench *bench = bench_begin(state);
    const Rel *scans[TYPE_TIMESTAMP + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        scans[variants[i]] = fold_table(bench, variants[i], false);
    const Rel *finite = fold_table(bench, TYPE_FLOAT, true);
    for (int kind = 0; kind < FOLD_KIND_COUNT; kind++) {
        size_t rounds = fold_limits[kind][1] & CONSTANT ? 4 : 1;
        for (size_t i = 0; is_wanted(fold_info((FoldKind)kind)->name) && i < COUNT_OF(variants) * rounds;
             i++) {
            Signature signature;
            if (!signature_of(fold_info((FoldKind)kind)->operands, variants[i / rounds], &signature))
                continue;
            const Rel *scan = scans[signature.count ? signature.types[0] : TYPE_INT];
            if (scan)
                compare_fold(bench, (FoldKind)kind, &signature, fold_limits[kind][0] & FINITE ? finite : scan,
                             i);
        }
    }
    assert_int_equal(bench->differences, 0);
}

static int open_named(void **state) {
    return open_by_driver(state, getenv("DOWNFRAME_TEST_URL"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_op),
        cmocka_unit_test(every_fold),
    };
    if (getenv("DOWNFRAME_TEST_URL"))
        return cmocka_run_group_tests_name("by its driver", tests, open_named, close_bench);
    int failures = cmocka_run_group_tests_name("DuckDB", tests, open_duckdb, close_bench);
    return failures + cmocka_run_group_tests_name("PostgreSQL", tests, open_postgres, close_bench);
}
