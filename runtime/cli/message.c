#include "runtime/cli/message.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *word;
    const char *colour;
} labels[] = {{"error:", "1;31"}, {"warning:", "1;33"}, {"notice:", "1;36"}, {"hint:", "1;32"}};

static bool wants_colour(void) {
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return !(refusal && *refusal) && terminal && strcmp(terminal, "dumb") != 0 && isatty(STDERR_FILENO);
}

// Returns how many bytes it wrote of the line: its label, or none.
static size_t write_label(const char *line, size_t length) {
    for (size_t i = 0; i < sizeof labels / sizeof labels[0]; i++) {
        size_t width = strlen(labels[i].word);
        if (length >= width && memcmp(line, labels[i].word, width) == 0) {
            (void)fprintf(stderr, "\033[%sm%s\033[0m", labels[i].colour, labels[i].word);
            return width;
        }
    }
    return 0;
}

void message_write(const char *text, size_t length) {
    bool paints = wants_colour();
    for (const char *end = text + length; text < end;) {
        const char *newline = paints ? memchr(text, '\n', (size_t)(end - text)) : NULL;
        const char *next = newline ? newline + 1 : end;
        text += paints ? write_label(text, (size_t)(next - text)) : 0;
        (void)fwrite(text, 1, (size_t)(next - text), stderr);
        text = next;
    }
}

void message_printf(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        (void)fputs("error: MemoryError: out of memory\n", stderr);
        return;
    }
    message_write(text, (size_t)length);
    free(text);
}
