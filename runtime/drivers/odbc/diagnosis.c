// Turns ODBC's diagnostic records into the run's error.
#include "runtime/drivers/odbc/odbc.h"

#include <string.h>

enum {
    LONGEST_MESSAGE = 4096
};

// Each component on the way puts its name first, as in "[ma-3.1.15][10.11.19-MariaDB]".
static void add_record(Text *out, const char *message) {
    while (*message == '[' && strchr(message, ']'))
        message = strchr(message, ']') + 1;
    if (str_find(text_str(out), str_of(message), 0) >= 0)
        return;
    text_add(out, out->length ? "; " : "");
    for (const char *at = message; *at; at++) {
        bool is_blank = strchr(" \t\r\n", *at);
        if (!is_blank || (at[1] && !strchr(" \t\r\n", at[1])))
            text_add_byte(out, (char)(is_blank ? ' ' : *at));
    }
}

void odbc_diagnose(Odbc *self, SQLSMALLINT kind, SQLHANDLE handle) {
    arena_free(self->diagnosis_arena);
    Text all = {self->diagnosis_arena};
    self->last = (Diagnosis){"HY000"};
    Diagnosis record = {0};
    char message[LONGEST_MESSAGE];
    SQLSMALLINT length = 0;
    for (SQLSMALLINT number = 1;
         SQL_SUCCEEDED(SQLGetDiagRec(kind, handle, number, (SQLCHAR *)record.state, &record.native,
                                     (SQLCHAR *)message, sizeof message, &length));
         number++) {
        if (number == 1)
            self->last = record;
        add_record(&all, message);
    }
    self->last.message = all.length ? text_str(&all).bytes : "the ODBC driver failed, and did not say why";
    if (self->flavor->diagnose)
        self->flavor->diagnose(&self->last);
}

bool odbc_fail(Odbc *self, bool from_script) {
    Context *context = self->base.context;
    const Diagnosis *last = &self->last;
    if (!context_may_continue(context))
        return false;
    Str reason = sql_given_up(str_of(last->message));
    reason = reason.length || !last->gives_up ? reason : str_of(last->gives_up);
    if (reason.length && !from_script)
        return connection_give_up(&self->base, reason, last->message);
    return fail(context, sql_state_exception(last->state, from_script), "%s%s",
                strncmp(last->state, "08", 2) == 0 ? "the connection to the server was lost: " : "",
                last->message);
}

bool odbc_check(Odbc *self, SQLRETURN result, bool from_script) {
    if (SQL_SUCCEEDED(result) || result == SQL_NO_DATA)
        return true;
    odbc_diagnose(self, SQL_HANDLE_STMT, self->statement);
    return odbc_fail(self, from_script);
}
