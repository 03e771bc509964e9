// Reads the names of optimisations.
#include "compiler/passes/passes.h"

#include <limits.h>
#include <string.h>

static const char *const pass_names[] = {
#define PASS(name, text) text,
#include "compiler/passes/passes.def"
#undef PASS
};

static unsigned passes_named(Str name) {
    for (size_t i = 0; i < COUNT_OF(pass_names); i++) {
        if (str_is(name, pass_names[i]))
            return 1U << i;
    }
    return str_is(name, "all") ? UINT_MAX : 0;
}

static bool fail_unknown(Context *context, Str name) {
    Text known = {&context->arena};
    for (size_t i = 0; i < COUNT_OF(pass_names); i++)
        text_printf(&known, "%s, ", pass_names[i]);
    context_fail(context, STATUS_USAGE, NULL, "there is no pass \"%.*s\"", STR_ARGS(name));
    return context_hint(context, "name some of %sor all", text_str(&known).bytes);
}

bool passes_parse(Context *context, const char *names, unsigned *passes) {
    *passes = 0;
    while (names) {
        Str name = {names, strcspn(names, ",")};
        if (!passes_named(name))
            return fail_unknown(context, name);
        *passes |= passes_named(name);
        names = names[name.length] ? names + name.length + 1 : NULL;
    }
    return true;
}
