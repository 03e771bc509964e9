// Foresees the questions that a loop over column names is going to ask.
#pragma once

#include "runtime/engine/engine.h"

// If an earlier turn of a loop asked `question` of another column of the same rows, makes the same question
// for the turns to come. They are then pending, and so may share its scan.
void lookahead_foresee(Engine *engine, const Expr *question);
