// Frequencies, as `freq="MS"` and `pd.offsets.BDay(2)` name them, and the bins that they cut time into.
#pragma once

#include "compiler/pandas/time/time.h"

typedef enum FrequencyKind {
    FREQ_TICK,         // `count` times `micros`: hours and less
    FREQ_DAY,          // on the wall clock; `micros` is a day's
    FREQ_BUSINESS_DAY, // Monday to Friday
    FREQ_WEEK,         // `anchor` is a weekday, from 0 for Monday; or -1 for plain steps of seven days
    FREQ_MONTHS,       // the first or last day of every `months`th month, of which `anchor` (from 1) is one
    FREQ_SEMI_MONTH,   // the 15th, and the first or last day
} FrequencyKind;

typedef struct Frequency {
    FrequencyKind kind;
    int64_t count;
    int64_t micros;
    int months; // 1, 3 or 12
    int anchor;
    bool at_end;   // the last day of the month and not the first
    bool business; // the nearest weekday inside the month
} Frequency;

// From text (older spellings too), an offset or a timedelta. ValueError for text that names none.
bool frequency_of_value(Vm *vm, Value *value, Frequency *frequency);
bool frequency_parse(Vm *vm, Str text, Frequency *frequency);
// "2W-SUN", as `Frame.freq` holds it.
const char *frequency_name(Vm *vm, Frequency frequency);
// In the longest unit, up to hours, that divides it.
Frequency frequency_of_span(int64_t micros);
// Whether they differ in nothing but their count and their anchor.
bool frequencies_share_a_name(Frequency a, Frequency b);
// The length of a frequency of days or less. False, with no error, for any other.
bool frequency_span(Frequency frequency, int64_t *micros);
// `col + steps * frequency`, for datetimes, timedeltas and periods: what `shift(freq=)` does to an index.
Col frequency_shift(Vm *vm, const Frame *frame, Col col, Frequency frequency, int64_t steps);

// How `resample` and `Grouper` cut time.
typedef struct Binning {
    Frequency frequency;
    bool closed_right;
    bool label_right;
    Value *origin; // NULL for "start_day"
    int64_t offset;
} Binning;

// From the frequency, and whichever of `closed`, `label`, `origin` and `offset` the call's signature has.
bool binning_of_call(Vm *vm, const Call *call, Value *frequency, Binning *binning);
// The label of each value's bin, under `col`'s own label. Bins that depend on the earliest value take it from
// `frame`, and so from each group of a frame that stands for groups.
Col time_bin(Vm *vm, const Frame *frame, Col col, const Binning *binning);
// A DataFrame with no columns and a row for every bin from the earliest of `col` to the latest, indexed and
// sorted by the labels that `time_bin` gives. If `frame` stands for groups, each has its own run of bins, and
// the index has a level before that one for each of `frame->partition`.
Frame *time_bins(Vm *vm, const Frame *frame, Col col, const Binning *binning);
// `date_range(first, last, freq)` as such a DataFrame. The two do not vary, and may be symbolic.
Frame *time_range(Vm *vm, Col first, Col last, Frequency frequency);
