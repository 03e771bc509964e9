// Reads lines: from a terminal with editing, history and completion, and otherwise as they are.
#pragma once

#include "downframe.h"

#include <histedit.h>

typedef struct Editor {
    downframe_session *session;
    EditLine *line; // NULL unless a person is typing
    History *history;
    char *history_path; // NULL if none is kept
    const char *prompt;
    bool is_interrupted;
    char *piped;
    size_t piped_capacity;
} Editor;

// The editor must not move afterwards.
void editor_open(Editor *editor, downframe_session *session);
void editor_close(Editor *editor);
// The line lasts until the next call. NULL at the end of the input, or if a signal was caught.
const char *editor_read(Editor *editor, const char *prompt);
