// Brings the inputs of a join or a union across databases into one, by shipping the smaller.
#pragma once

#include "runtime/engine/placement.h"

// Changes the plan, and places it anew. What no database will take stays for the local executor.
bool shipping_prepare(Placement *placement);
