// Jupyter notebooks, in format 4.
#pragma once

#include "compiler/script.h"
#include "runtime/engine/journal.h"

// Fills the script's `cells` with the Python of its file. IPython's commands are taken out: with a notice if
// they only display something, and otherwise into `refused`. The caller releases `*document`, which may be
// NULL.
bool notebook_read(Journal *journal, Script *script, struct json_t **document, Errors *refused);
