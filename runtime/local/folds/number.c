// Counts, sums, products and moments.
#include "compiler/ir/decimal.h"
#include "runtime/local/fold.h"

#include <math.h>

static void count_add(Folding *folding, void *states, Feed feed) {
    (void)folding;
    int64_t *counts = states;
    for (size_t i = 0; i < feed.count; i++)
        counts[feed.groups[i]]++;
}

static void count_merge(Folding *folding, void *state, const void *later) {
    (void)folding;
    *(int64_t *)state += *(const int64_t *)later;
}

static Datum count_result(Folding *folding, void *state) {
    (void)folding;
    return datum_int(*(int64_t *)state);
}

// A sum or a product.
typedef struct Total {
    union {
        __int128 integer; // wide, so that only the result has to fit
        struct {
            double real;
            double excess; // by how much rounding has made a sum too large
        };
        Str decimal;
    };
    int64_t count;
} Total;

// Kahan's summation, which pandas' groups use too.
static inline void add_real(Total *total, double value) {
    double corrected = value - total->excess;
    double sum = total->real + corrected;
    total->excess = isfinite(sum) ? (sum - total->real) - corrected : 0;
    total->real = sum;
}

static Str combine_decimals(Folding *folding, bool (*combine)(Text *out, Str a, Str b), Str a, Str b) {
    Text result = {folding->arena};
    if (combine(&result, a, b))
        return text_str(&result);
    fault_raise(folding->context, &decimal_overflow);
    return STR("0");
}

static void sum_merge(Folding *folding, void *state, const void *later) {
    Total *total = state;
    const Total *more = later;
    if (!total->count || !more->count) {
        *total = total->count ? *total : *more;
        return;
    }
    if (folding->type == TYPE_INT) {
        total->integer += more->integer;
    } else if (folding->type == TYPE_FLOAT) {
        total->excess += more->excess;
        add_real(total, more->real);
    } else {
        total->decimal = combine_decimals(folding, decimal_add, total->decimal, more->decimal);
    }
    total->count += more->count;
}

// A product stays at this once it is too large, so that a later zero still gives zero.
#define SATURATED ((__int128)INT64_MAX + 2)

static void product_merge(Folding *folding, void *state, const void *later) {
    Total *total = state;
    const Total *more = later;
    if (!total->count || !more->count) {
        *total = total->count ? *total : *more;
        return;
    }
    if (folding->type == TYPE_INT) {
        total->integer *= more->integer;
        if (total->integer > SATURATED || total->integer < -SATURATED)
            total->integer = SATURATED;
    } else if (folding->type == TYPE_FLOAT) {
        total->real *= more->real;
    } else {
        total->decimal = combine_decimals(folding, decimal_multiply, total->decimal, more->decimal);
    }
    total->count += more->count;
}

// Merges in each row as a total of its own.
static void total_add(Folding *folding, void *states, Feed feed) {
    Total *totals = states;
    for (size_t i = 0; i < feed.count; i++) {
        Total *total = &totals[feed.groups[i]];
        Total single = {.count = 1};
        if (folding->type == TYPE_INT)
            single.integer = feed.args->integers[feed.rows[i]];
        else if (folding->type == TYPE_FLOAT)
            single.real = feed.args->reals[feed.rows[i]];
        else if (total->count)
            single.decimal = column_text(feed.args, feed.rows[i]);
        else
            single.decimal = str_copy(folding->arena, column_text(feed.args, feed.rows[i]));
        folding->kernel->merge(folding, total, &single);
    }
}

static void sum_add(Folding *folding, void *states, Feed feed) {
    Total *totals = states;
    if (folding->type == TYPE_INT) {
        for (size_t i = 0; i < feed.count; i++) {
            totals[feed.groups[i]].integer += feed.args->integers[feed.rows[i]];
            totals[feed.groups[i]].count++;
        }
    } else if (folding->type == TYPE_FLOAT) {
        for (size_t i = 0; i < feed.count; i++) {
            add_real(&totals[feed.groups[i]], feed.args->reals[feed.rows[i]]);
            totals[feed.groups[i]].count++;
        }
    } else {
        total_add(folding, states, feed);
    }
}

static Datum total_result(Folding *folding, void *state) {
    const Total *total = state;
    if (!total->count)
        return datum_missing(folding->type);
    if (folding->type == TYPE_FLOAT)
        return datum_float(total->real);
    if (folding->type == TYPE_DECIMAL)
        return (Datum){.type = TYPE_DECIMAL, .text = total->decimal};
    if (total->integer < INT64_MIN || total->integer > INT64_MAX)
        fault_raise(folding->context, &integer_overflow);
    return datum_int((int64_t)total->integer);
}

static Datum mean_result(Folding *folding, void *state) {
    const Total *total = state;
    return total->count ? datum_float(total->real / (double)total->count) : datum_missing(folding->type);
}

// Welford's running means, and sums of products of the deviations from them. A variance has y = x.
typedef struct Moments {
    double count;
    double mean_x;
    double mean_y;
    double xx;
    double xy;
    double yy;
} Moments;

static void moments_add(Folding *folding, void *states, Feed feed) {
    const double *xs = feed.args[0].reals;
    const double *ys = feed.args[folding->fold->args.count - 1].reals;
    for (size_t i = 0; i < feed.count; i++) {
        Moments *moments = (Moments *)states + feed.groups[i];
        double x = xs[feed.rows[i]];
        double y = ys[feed.rows[i]];
        double step_x = x - moments->mean_x;
        double step_y = y - moments->mean_y;
        moments->count++;
        moments->mean_x += step_x / moments->count;
        moments->mean_y += step_y / moments->count;
        moments->xx += (x - moments->mean_x) * step_x;
        moments->xy += (x - moments->mean_x) * step_y;
        moments->yy += (y - moments->mean_y) * step_y;
    }
}

// Chan's rule for pooling two samples.
static void moments_merge(Folding *folding, void *state, const void *later) {
    (void)folding;
    Moments *moments = state;
    const Moments *more = later;
    if (moments->count == 0 || more->count == 0) {
        *moments = moments->count == 0 ? *more : *moments;
        return;
    }
    double share = more->count / (moments->count + more->count);
    double weight = moments->count * share;
    double step_x = more->mean_x - moments->mean_x;
    double step_y = more->mean_y - moments->mean_y;
    moments->count += more->count;
    moments->mean_x += step_x * share;
    moments->mean_y += step_y * share;
    moments->xx += more->xx + step_x * step_x * weight;
    moments->xy += more->xy + step_x * step_y * weight;
    moments->yy += more->yy + step_y * step_y * weight;
}

static Datum covariance_result(Folding *folding, void *state) {
    const Moments *moments = state;
    if (moments->count < 2 || !isfinite(moments->mean_x) || !isfinite(moments->mean_y))
        return datum_missing(folding->type);
    return datum_float(moments->xy / (moments->count - 1));
}

static Datum correlation_result(Folding *folding, void *state) {
    const Moments *moments = state;
    if (moments->xx == 0 || moments->yy == 0)
        return datum_missing(folding->type);
    double product = moments->xx * moments->yy;
    double ratio = moments->xy / (isnormal(product) ? sqrt(product) : sqrt(moments->xx) * sqrt(moments->yy));
    return datum_float(fabs(ratio) > 1 ? copysign(1, ratio) : ratio);
}

const FoldKernel number_folds[FOLD_KIND_COUNT] = {
    [FOLD_COUNT_ROWS] = {sizeof(int64_t), count_add, count_merge, count_result},
    [FOLD_COUNT] = {sizeof(int64_t), count_add, count_merge, count_result},
    [FOLD_SUM] = {sizeof(Total), sum_add, sum_merge, total_result},
    [FOLD_PRODUCT] = {sizeof(Total), total_add, product_merge, total_result},
    [FOLD_MEAN] = {sizeof(Total), sum_add, sum_merge, mean_result},
    [FOLD_VARIANCE] = {sizeof(Moments), moments_add, moments_merge, covariance_result},
    [FOLD_COVARIANCE] = {sizeof(Moments), moments_add, moments_merge, covariance_result},
    [FOLD_CORRELATION] = {sizeof(Moments), moments_add, moments_merge, correlation_result},
};
