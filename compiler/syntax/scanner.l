/* The patterns of Python's tokens. scan.h describes the actions. */
%option reentrant prefix="syntax_yy" extra-type="Scanner *"
%option 8bit batch never-interactive nodefault warn
%option noyywrap noinput nounput noyyalloc noyyrealloc noyyfree

%{
#include "compiler/syntax/parser.h"

#include "grammar.h"

// The whole file is one buffer, so flex reads nothing, and can fail only for want of memory.
#define YY_INPUT(buffer, result, size) ((result) = 0)
#define fprintf(stream, format, message) ((void)(message))
#define exit(status) arena_exhausted(yyextra->arena)

#define YY_DECL static int scan_next(Scanner *scanner, const char *origin, yyscan_t yyscanner)
#define YY_USER_ACTION scan_advance(scanner, (size_t)(yytext - origin), (size_t)yyleng);
#define YY_BREAK return 1;

#define TOKEN(kind) scan_token(scanner, kind, NULL)
#define KEEP(count) do { int kept = (int)(count); yyless(kept); scanner->match.end = scanner->match.start + kept; } while (0)
#define FAIL(hint, ...) scan_fail(scanner, scanner->match, hint, __VA_ARGS__)
%}

%x TEXT

NEWLINE   \r\n|\r|\n
NAME      [A-Za-z_\x80-\xff][A-Za-z0-9_\x80-\xff]*
DIGITS    [0-9](_?[0-9])*
EXPONENT  [eE][-+]?{DIGITS}
FLOAT     ({DIGITS}?\.{DIGITS}|{DIGITS}\.){EXPONENT}?|{DIGITS}{EXPONENT}
PREFIX    ([rRuUbB]|[bB][rR]|[rR][bB])?
F_PREFIX  [fF]|[fF][rR]|[rR][fF]
ESCAPE    \\({NEWLINE}|.)
SHORT     '([^'\\\r\n]|{ESCAPE})*'|\"([^"\\\r\n]|{ESCAPE})*\"
LONG      '''('{0,2}([^'\\]|{ESCAPE}))*'''|\"\"\"(\"{0,2}([^"\\]|{ESCAPE}))*\"\"\"
OPERATOR  [-+*/%@&|^]|"//"|"**"|"<<"|">>"

%%
    BEGIN(scan_is_in_text(scanner) ? TEXT : INITIAL);

[ \t\f]+|#[^\r\n]*|\\{NEWLINE} ;
{NEWLINE}  scan_newline(scanner);
\\         { FAIL("nothing may follow the backslash on its line, not even a space",
                "unexpected character after line continuation character"); }

False      TOKEN(TOKEN_FALSE);
None       TOKEN(TOKEN_NONE);
True       TOKEN(TOKEN_TRUE);
and        TOKEN(TOKEN_AND);
as         TOKEN(TOKEN_AS);
assert     TOKEN(TOKEN_ASSERT);
async      TOKEN(TOKEN_ASYNC);
await      TOKEN(TOKEN_AWAIT);
break      TOKEN(TOKEN_BREAK);
class      TOKEN(TOKEN_CLASS);
continue   TOKEN(TOKEN_CONTINUE);
def        TOKEN(TOKEN_DEF);
del        TOKEN(TOKEN_DEL);
elif       TOKEN(TOKEN_ELIF);
else       TOKEN(TOKEN_ELSE);
except     TOKEN(TOKEN_EXCEPT);
finally    TOKEN(TOKEN_FINALLY);
for        TOKEN(TOKEN_FOR);
from       TOKEN(TOKEN_FROM);
global     TOKEN(TOKEN_GLOBAL);
if         TOKEN(TOKEN_IF);
import     TOKEN(TOKEN_IMPORT);
in         TOKEN(TOKEN_IN);
is         TOKEN(TOKEN_IS);
lambda     TOKEN(TOKEN_LAMBDA);
nonlocal   TOKEN(TOKEN_NONLOCAL);
not        TOKEN(TOKEN_NOT);
or         TOKEN(TOKEN_OR);
pass       TOKEN(TOKEN_PASS);
raise      TOKEN(TOKEN_RAISE);
return     TOKEN(TOKEN_RETURN);
try        TOKEN(TOKEN_TRY);
while      TOKEN(TOKEN_WHILE);
with       TOKEN(TOKEN_WITH);
yield      TOKEN(TOKEN_YIELD);
{NAME}     scan_token(scanner, TOKEN_NAME, literal_name(scanner));

[1-9](_?[0-9])*|0(_?0)*  scan_token(scanner, TOKEN_NUMBER, literal_integer(scanner, 10));
0[xX](_?[0-9a-fA-F])+    scan_token(scanner, TOKEN_NUMBER, literal_integer(scanner, 16));
0[oO](_?[0-7])+          scan_token(scanner, TOKEN_NUMBER, literal_integer(scanner, 8));
0[bB](_?[01])+           scan_token(scanner, TOKEN_NUMBER, literal_integer(scanner, 2));
{FLOAT}                  scan_token(scanner, TOKEN_NUMBER, literal_float(scanner));
({FLOAT}|{DIGITS})[jJ]   scan_token(scanner, TOKEN_NUMBER, literal_text(scanner, NODE_UNSUPPORTED, STR("a complex number")));
{DIGITS}                 { FAIL("drop the zeros, or write 0o for an octal number",
                              "leading zeros in decimal integer literals are not permitted"); }

{PREFIX}({SHORT}|{LONG})         scan_token(scanner, TOKEN_STRING, literal_string(scanner));
{PREFIX}('''|\"\"\")             { scanner->is_cut_short = true;
                                   FAIL(NULL, "unterminated triple-quoted string literal"); }
{PREFIX}['"]                     FAIL("close it on the same line, or use triple quotes", "unterminated string literal");
{F_PREFIX}('''|\"\"\"|['"])      scan_fstring_start(scanner);

[(\[{]       scan_open(scanner);
[)\]}]       scan_close(scanner);
":"          if (!scan_spec(scanner)) TOKEN(':');
":="         if (scan_spec(scanner)) KEEP(1); else TOKEN(TOKEN_WALRUS);
{OPERATOR}=  scan_token(scanner, TOKEN_AUGMENT, literal_text(scanner, NODE_AUGMENTED, (Str){yytext, (size_t)yyleng - 1}));
[<>]=?|[=!]= scan_token(scanner, TOKEN_COMPARE, literal_text(scanner, NODE_COMPARISON, scan_matched(scanner)));
"**"         TOKEN(TOKEN_POWER);
"//"         TOKEN(TOKEN_FLOOR_DIVIDE);
"<<"         TOKEN(TOKEN_SHIFT_LEFT);
">>"         TOKEN(TOKEN_SHIFT_RIGHT);
"->"         TOKEN(TOKEN_ARROW);
"..."        TOKEN(TOKEN_ELLIPSIS);
[-+*/%@&|^~.,;=!] TOKEN(yytext[0]);
.            literal_reject_character(scanner, scanner->match);

<TEXT>{
"{{"|"}}"|[{}]           KEEP(scan_fstring_braces(scanner));
'''|\"\"\"|['"]          KEEP(scan_fstring_quotes(scanner));
{NEWLINE}                scan_fstring_newline(scanner);
\\N\{[^{}'"\r\n]*\}      if (scanner->nests.items[scanner->nests.count - 1].raw) KEEP(2);
\\[{}]                   KEEP(1);
{ESCAPE}|\\|[^{}'"\\\r\n]+ ;
}
%%

void *syntax_yyalloc(yy_size_t size, yyscan_t yyscanner) {
    return arena_alloc(syntax_yyget_extra(yyscanner)->arena, size);
}

// Only buffers that flex fills itself, or stacks, are ever grown.
void *syntax_yyrealloc(void *block, yy_size_t size, yyscan_t yyscanner) {
    (void)block;
    (void)size;
    arena_exhausted(syntax_yyget_extra(yyscanner)->arena);
}

void syntax_yyfree(void *block, yyscan_t yyscanner) {
    (void)block;
    (void)yyscanner;
}

void scan_patterns(Scanner *scanner, uint32_t start) {
    Str text = scanner->file->text;
    // Flex writes to its buffer, which must end in two NULs.
    char *origin = arena_alloc(scanner->arena, text.length + 2);
    if (text.length)
        memcpy(origin, text.bytes, text.length);
    yyscan_t flex = NULL;
    syntax_yylex_init_extra(scanner, &flex);
    syntax_yy_scan_buffer(origin + start, text.length - start + 2, flex);
    while (!scanner->fault.status && scan_next(scanner, origin, flex)) {
    }
}
