#include "runtime/cli/editor.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

enum {
    HISTORY_LINES = 1000
};

static Editor *editor_of(EditLine *line) {
    Editor *editor = NULL;
    el_get(line, EL_CLIENTDATA, &editor);
    return editor;
}

static const char *current_prompt(EditLine *line) {
    return editor_of(line)->prompt;
}

// In whole characters. The words are sorted, so the first and the last differ soonest.
static size_t shared_length(const char *const *words) {
    const char *const *last = words;
    while (last[1])
        last++;
    size_t length = 0;
    while (words[0][length] && words[0][length] == (*last)[length])
        length++;
    while ((words[0][length] & 0xC0) == 0x80)
        length--;
    return length;
}

static void list_words(EditLine *line, const char *const *words) {
    int columns = 0;
    size_t width = 1;
    el_get(line, EL_GETTC, "co", &columns, NULL);
    for (const char *const *word = words; *word; word++)
        width = strlen(*word) + 2 > width ? strlen(*word) + 2 : width;
    size_t used = 0;
    for (const char *const *word = words; *word; word++) {
        used = used + width < (size_t)columns ? used : 0;
        (void)printf("%s%-*s", used ? "" : "\n", (int)width, *word);
        used += width;
    }
    (void)printf("\n");
}

static unsigned char complete_text(EditLine *line, const char *text) {
    const char *const *words = NULL;
    size_t typed = 0;
    if (!text[strspn(text, " ")])
        return el_insertstr(line, "    ") == 0 ? CC_REFRESH : CC_ERROR;
    if (downframe_complete(editor_of(line)->session, text, &words, &typed) != DOWNFRAME_OK || !words[0])
        return CC_REFRESH_BEEP;
    size_t shared = shared_length(words);
    if (shared == typed && words[1]) {
        list_words(line, words);
        return CC_REDISPLAY;
    }
    char *rest = strndup(words[0] + typed, shared - typed);
    if (rest)
        el_insertstr(line, rest);
    free(rest);
    return CC_REFRESH;
}

static unsigned char complete(EditLine *line, wint_t key) {
    (void)key;
    const LineInfo *info = el_line(line);
    char *text = strndup(info->buffer, (size_t)(info->cursor - info->buffer));
    unsigned char action = text ? complete_text(line, text) : CC_ERROR;
    free(text);
    return action;
}

// Ctrl-C is a key while a line is edited, since a signal that came between two reads would go unnoticed.
static unsigned char interrupt(EditLine *line, wint_t key) {
    (void)key;
    editor_of(line)->is_interrupted = true;
    return CC_EOF;
}

// That makes Ctrl-Z a key too.
static unsigned char suspend(EditLine *line, wint_t key) {
    (void)line;
    (void)key;
    (void)kill(0, SIGTSTP);
    return CC_REDISPLAY;
}

static char *history_path(void) {
    const char *chosen = getenv("DOWNFRAME_HISTORY");
    const char *home = getenv("HOME");
    char *path = NULL;
    if (chosen)
        return *chosen ? strdup(chosen) : NULL;
    return home && asprintf(&path, "%s/.downframe_history", home) >= 0 ? path : NULL;
}

void editor_open(Editor *editor, downframe_session *session) {
    *editor = (Editor){session};
    if (!isatty(STDIN_FILENO))
        return;
    // Scripts are UTF-8, whatever the user's locale.
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    editor->history = history_init();
    editor->line = editor->history ? el_init("downframe", stdin, stdout, stderr) : NULL;
    if (!editor->line)
        return;
    HistEvent event;
    history(editor->history, &event, H_SETSIZE, HISTORY_LINES);
    history(editor->history, &event, H_SETUNIQUE, 1);
    editor->history_path = history_path();
    if (editor->history_path)
        history(editor->history, &event, H_LOAD, editor->history_path);
    el_set(editor->line, EL_CLIENTDATA, editor);
    el_set(editor->line, EL_PROMPT, current_prompt);
    el_set(editor->line, EL_EDITOR, "emacs");
    el_set(editor->line, EL_SIGNAL, 1);
    el_set(editor->line, EL_HIST, history, editor->history);
    // The narrow form of EL_ADDFN leaks its copies of the names.
    el_wset(editor->line, EL_ADDFN, L"downframe-complete", L"Complete a name", complete);
    el_set(editor->line, EL_BIND, "^I", "downframe-complete", NULL);
    el_set(editor->line, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_wset(editor->line, EL_ADDFN, L"downframe-interrupt", L"Drop the entry", interrupt);
    el_set(editor->line, EL_BIND, "^C", "downframe-interrupt", NULL);
    el_wset(editor->line, EL_ADDFN, L"downframe-suspend", L"Stop until resumed", suspend);
    el_set(editor->line, EL_BIND, "^Z", "downframe-suspend", NULL);
    el_set(editor->line, EL_SETTY, "-d", "-isig", NULL);
    el_source(editor->line, NULL);
}

void editor_close(Editor *editor) {
    if (editor->line)
        el_end(editor->line);
    if (editor->history)
        history_end(editor->history);
    free(editor->history_path);
    free(editor->piped);
}

static bool may_hold_password(const char *text) {
    const char *url = strstr(text, "://");
    const char *colon = url ? strchr(url + 1, ':') : NULL;
    return (colon && strchr(colon, '@')) || strcasestr(text, "password") || strcasestr(text, "pwd=");
}

static void remember(Editor *editor, const char *text) {
    HistEvent event;
    if (!text[strspn(text, " \t\n")] || may_hold_password(text))
        return;
    history(editor->history, &event, H_ENTER, text);
    if (editor->history_path)
        history(editor->history, &event, H_SAVE, editor->history_path);
}

const char *editor_read(Editor *editor, const char *prompt) {
    if (!editor->line)
        return getline(&editor->piped, &editor->piped_capacity, stdin) > 0 ? editor->piped : NULL;
    int count = 0;
    editor->prompt = prompt;
    editor->is_interrupted = false;
    const char *text = el_gets(editor->line, &count);
    if (text)
        remember(editor, text);
    else
        (void)printf("\n");
    if (editor->is_interrupted)
        (void)raise(SIGINT);
    return text;
}
