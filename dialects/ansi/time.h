// The parts of operations on timestamps that other dialects' rules build on.
#pragma once

#include "dialects/dialect.h"

// What group `number` of a regular expression matches in the first operand; NULL if the expression does not
// match.
typedef const Sql *GroupFunction(const Call *call, const Sql *pattern, const Sql *number);

// OP_PARSE_TIME by a regular expression, since the engines' own parsers fail on some text and accept other
// text that pandas does not.
const Sql *ansi_parse_time(const Call *call, GroupFunction *group_of);
// A condition for OP_WALL_CLOCK. An engine may take a name without a slash, such as "CET", for a fixed
// offset.
bool zone_is_a_place(const Call *call);
