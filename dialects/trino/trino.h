// Trino's tables of rules.
#pragma once

#include "dialects/ansi/ansi.h"

#define EPOCH_SQL "TIMESTAMP '1970-01-01 00:00:00.000000'"

extern const Rule trino_number[];
extern const Rule trino_text[];
extern const Rule trino_regex[];
extern const Rule trino_time[];
extern const Rule trino_list[];
extern const Rule trino_folds[];
