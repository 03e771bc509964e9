// Text encodings, by Python's names for them.
#pragma once

#include "compiler/base/context.h"

// `errors` is "strict", "ignore" or "replace". These raise LookupError, UnicodeDecodeError and
// UnicodeEncodeError. Decoding drops a byte order mark, and encoding adds one, where Python does.
bool encoding_decode(Context *context, Text *out, Str bytes, const char *encoding, const char *errors);
bool encoding_encode(Context *context, Text *out, Str text, const char *encoding, const char *errors);
