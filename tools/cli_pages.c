// Prints the manual page or a shell's completions, from the command's own tables: cli_pages man|bash|zsh|fish
#include "runtime/cli/usage.h"

#include <string.h>

static bool has_choices(const Option *option) {
    return strchr(option->value, '|') != NULL;
}

static bool takes_file(const Option *option) {
    return strcmp(option->value, "FILE") == 0;
}

// Prints `text` with `replacement` in place of each `byte`.
static void print_replacing(const char *text, char byte, const char *replacement) {
    for (; *text; text++)
        printf("%s", *text == byte ? replacement : (char[]){*text, '\0'});
}

static void print_roff(const char *text) {
    print_replacing(text, '-', "\\-");
}

static void print_man(void) {
    printf(".TH DOWNFRAME 1 \"\" \"downframe " DOWNFRAME_VERSION "\"\n"
           ".SH NAME\ndownframe \\- run pandas scripts inside databases\n.SH SYNOPSIS\n");
    for (const Command *command = usage_commands; command->name; command++)
        printf(".TP\n\\fBdownframe %s\\fR %s\n%s\n", command->name, command->operands, command->summary);
    printf(
        ".SH DESCRIPTION\n" USAGE_SUMMARY "\n"
        "A result is that of pandas, or the script is refused with its position.\n"
        "Options come before the script; what follows it is its \\fBsys.argv\\fR.\n"
        "Standard output carries only what the script prints, or the SQL or plans asked for.\n.SH OPTIONS\n");
    for (const Option *option = usage_options; option->name; option++) {
        printf(".TP\n");
        if (option->letter)
            printf("\\fB\\-%c\\fR, ", option->letter);
        printf("\\fB\\-\\-");
        print_roff(option->name);
        printf("\\fR \\fI%s\\fR\n%s\n", option->value, option->summary);
    }
    printf(".SH EXIT STATUS\n.TP\n0\ndone\n.TP\n1\nthe script failed\n.TP\n2\nwrong usage\n"
           ".TP\n3\nthe script needs something unsupported, or a fallback that was refused\n"
           ".TP\n124\nthe timeout ran out\n.TP\n130, 143\ncancelled by SIGINT or SIGTERM\n"
           ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nturns colour off\n"
           ".TP\n.B DOWNFRAME_HISTORY\nthe prompt's history, in place of \\fI\\(ti/.downframe_history\\fR\n"
           ".SH EXAMPLES\n.nf\n");
    for (const char *const *example = usage_examples; *example; example++) {
        print_roff(*example);
        printf("\n");
    }
    printf(".fi\n.SH SEE ALSO\nThe manual in \\fIshare/doc/downframe\\fR, starting with "
           "\\fIdocs/tutorial.md\\fR.\n");
}

static void print_bash(void) {
    printf("_downframe() {\n    local word=$2 words='' earlier\n    case $3 in\n");
    for (const Option *option = usage_options; option->name; option++) {
        if (!*option->value)
            continue;
        printf("    --%s) ", option->name);
        if (has_choices(option)) {
            printf("mapfile -t COMPREPLY < <(compgen -W '");
            print_replacing(option->value, '|', " ");
            printf("' -- \"$word\"); ");
        }
        printf("return ;;\n");
    }
    printf("    esac\n    words='");
    for (const Command *command = usage_commands; command->name; command++)
        printf(" %s ", command->name);
    printf(
        "'\n    for earlier in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
        "        [[ $words != *\" $earlier \"* ]] || words=''\n    done\n    [[ $word != -* ]] || words='");
    for (const Option *option = usage_options; option->name; option++)
        printf("--%s ", option->name);
    printf("'\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n}\n"
           "complete -o default -F _downframe downframe\n");
}

static void print_zsh(void) {
    printf("#compdef downframe\n_arguments \\\n");
    for (const Option *option = usage_options; option->name; option++) {
        printf("    '--%s[", option->name);
        print_replacing(option->summary, '\'', "'\\''");
        printf("]");
        if (*option->value)
            printf(":%s:%s", option->value, takes_file(option) ? "_files" : has_choices(option) ? "(" : " ");
        print_replacing(has_choices(option) ? option->value : "", '|', " ");
        printf("%s' \\\n", has_choices(option) ? ")" : "");
    }
    printf("    '1:command:((");
    for (const Command *command = usage_commands; command->name; command++)
        printf("%s\\:\"%s\" ", command->name, command->summary);
    printf("))' \\\n    '*:script:_files'\n");
}

static void print_fish(void) {
    for (const Command *command = usage_commands; command->name; command++)
        printf("complete -c downframe -n __fish_use_subcommand -f -a %s -d '%s'\n", command->name,
               command->summary);
    for (const Option *option = usage_options; option->name; option++) {
        printf("complete -c downframe -l %s %s", option->name,
               takes_file(option) ? "-r "
               : *option->value   ? "-x "
                                  : "");
        if (option->letter)
            printf("-s %c ", option->letter);
        if (has_choices(option)) {
            printf("-a '");
            print_replacing(option->value, '|', " ");
            printf("' ");
        }
        printf("-d '");
        print_replacing(option->summary, '\'', "\\'");
        printf("'\n");
    }
}

int main(int count, char **words) {
    static const struct {
        const char *name;
        void (*print)(void);
    } pages[] = {{"man", print_man}, {"bash", print_bash}, {"zsh", print_zsh}, {"fish", print_fish}};
    for (size_t i = 0; count == 2 && i < sizeof pages / sizeof pages[0]; i++) {
        if (strcmp(words[1], pages[i].name) == 0) {
            pages[i].print();
            return fflush(stdout) != 0;
        }
    }
    return 2;
}
