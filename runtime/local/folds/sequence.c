// The folds that exist only as windows, each one pass along a partition.
#include "runtime/local/fold.h"
#include "runtime/local/sort.h"

#include <math.h>

static void row_number(Folding *folding, const Partition *partition, Column *out) {
    for (size_t row = partition->first; row < partition->end; row++)
        cells_push(folding->arena, out, datum_int((int64_t)(row - partition->first + 1)));
}

static void rank(Folding *folding, const Partition *partition, Column *out) {
    const Fold *fold = folding->fold;
    size_t current = 1;
    for (size_t row = partition->first; row < partition->end; row++) {
        if (row > partition->first &&
            sort_compare(fold->order, partition->keys, row - 1, partition->keys, row))
            current = fold->kind == FOLD_DENSE_RANK ? current + 1 : row - partition->first + 1;
        cells_push(folding->arena, out, datum_int((int64_t)current));
    }
}

static void lag(Folding *folding, const Partition *partition, Column *out) {
    const Column *distances = &partition->args[1];
    for (size_t row = partition->first; row < partition->end; row++) {
        // Unsigned, so that a row before the first wraps round to one beyond the last.
        size_t source = row - (size_t)distances->integers[row];
        Datum value = datum_missing(folding->type);
        if (source >= partition->first && source < partition->end && !column_is_missing(distances, row))
            value = column_get(folding->arena, partition->args, source);
        cells_push(folding->arena, out, value);
    }
}

static void last_known(Folding *folding, const Partition *partition, Column *out) {
    Datum known = datum_missing(folding->type);
    for (size_t row = partition->first; row < partition->end; row++) {
        if (partition->counted[row])
            known = column_get(folding->arena, partition->args, row);
        cells_push(folding->arena, out, known);
    }
}

// Exponentially weighted moments. Each operation comes in pandas' order, so that it rounds the same way.
typedef struct Decay {
    double kept;  // the share of its weight that the past keeps at each step
    double fresh; // the weight of a new value
    bool adjust;
    bool fills_gaps;
    bool started;
    double mean;
    double variance;
    double past;    // the weight of `mean`
    double weights; // the sum of all values' weights
    double weights_squared;
} Decay;

static void decay_age(Decay *decay) {
    decay->past *= decay->kept;
    decay->weights *= decay->kept;
    decay->weights_squared *= decay->kept * decay->kept;
}

static void decay_observe(Decay *decay, double value) {
    double fresh = decay->fills_gaps ? 1 - decay->past : decay->fresh;
    double total = decay->past + fresh;
    double before = decay->mean;
    if (value != before)
        decay->mean = (decay->past * before + fresh * value) / total;
    double drift = before - decay->mean;
    double deviation = value - decay->mean;
    decay->variance =
        (decay->past * (decay->variance + drift * drift) + fresh * (deviation * deviation)) / total;
    decay->weights += fresh;
    decay->weights_squared += fresh * fresh;
    decay->past = total;
    if (!decay->adjust) {
        decay->weights /= total;
        decay->weights_squared /= total * total;
        decay->past = 1;
    }
}

static double decay_variance(const Decay *decay, bool bias) {
    if (bias)
        return decay->variance;
    double square = decay->weights * decay->weights;
    double freedom = square - decay->weights_squared;
    return freedom > 0 ? square / freedom * decay->variance : NAN;
}

static void exponentially_weighted(Folding *folding, const Partition *partition, Column *out) {
    const Column *args = partition->args;
    bool of_mean = folding->fold->kind == FOLD_EWM_MEAN;
    double alpha = args[1].reals[0];
    bool ignore_missing = args[3].booleans[0];
    Decay decay = {
        .kept = 1 - alpha, .adjust = args[2].booleans[0], .past = 1, .weights = 1, .weights_squared = 1};
    decay.fresh = decay.adjust ? 1 : alpha;
    // In this one case, pandas gives a value after a gap all the weight that the past has lost.
    decay.fills_gaps = of_mean && !decay.adjust && alpha == 0.5;
    for (size_t row = partition->first; row < partition->end; row++) {
        double value = args[0].reals[row];
        bool observed = partition->counted[row] && isfinite(value);
        if (decay.started && (observed || !ignore_missing))
            decay_age(&decay);
        if (observed && decay.started)
            decay_observe(&decay, value);
        else if (observed)
            decay.mean = value;
        decay.started |= observed;
        double result = of_mean ? decay.mean : decay_variance(&decay, args[4].booleans[0]);
        cells_push(folding->arena, out, datum_float(decay.started ? result : NAN));
    }
}

const FoldKernel sequence_folds[FOLD_KIND_COUNT] = {
    [FOLD_ROW_NUMBER] = {.window = row_number},
    [FOLD_RANK] = {.window = rank},
    [FOLD_DENSE_RANK] = {.window = rank},
    [FOLD_LAG] = {.window = lag},
    [FOLD_LAST_KNOWN] = {.window = last_known},
    [FOLD_EWM_MEAN] = {.window = exponentially_weighted},
    [FOLD_EWM_VARIANCE] = {.window = exponentially_weighted},
};
