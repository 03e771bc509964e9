// PostgreSQL's tables of rules, one for each file.
#pragma once

#include "dialects/ansi/ansi.h"

extern const Rule postgres_number[];
extern const Rule postgres_text[];
extern const Rule postgres_regex[];
extern const Rule postgres_time[];
extern const Rule postgres_elapsed[];
extern const Rule postgres_list[];
extern const Rule postgres_folds[];

const Sql *postgres_remainder(const Call *call);
