// Errors, warnings and notices on standard error, in colour where that is a terminal and NO_COLOR is not set.
#pragma once

#include <stddef.h>

// `text` is whole lines.
void message_write(const char *text, size_t length);
__attribute__((format(printf, 1, 2))) void message_printf(const char *format, ...);
