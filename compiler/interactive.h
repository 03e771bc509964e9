// For a host that holds a script's variables between pieces of code.
#pragma once

#include "compiler/python/value.h"
#include "compiler/script.h"

// Makes every global count as live, since code that is yet to come may read it. It may be called again.
void interactive_begin(Vm *vm);
// Sets a global. False, with no error, if `name` is not one that a script could use.
bool interactive_bind(Vm *vm, const char *name, Value *value);
// The value of a file that holds one expression, which may be symbolic. The file must last as long as the Vm.
Value *interactive_evaluate(Vm *vm, const SourceFile *file);
// Runs the file as Python's prompt does: the value of a last expression is printed, and becomes `_`.
bool interactive_enter(Vm *vm, const SourceFile *file);
// Whether a prompt should wait for more lines: inside brackets or triple quotes, after a backslash, or in a
// block that no empty line has ended.
bool interactive_needs_more(Arena *arena, Str text);
// Gathers the names that could finish the word with which `text` ends, which is `*found`'s `typed`. Runs no
// call that the text spells out.
void interactive_complete(Vm *vm, Str text, Suggestion *found);
