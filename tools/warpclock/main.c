/* Finds the verb, parses its options and runs it. */
#include "manual.h"
#include "message.h"
#include "output_file.h"
#include "query/suggest.h"
#include "verbs.h"

#include <locale.h>
#include <string.h>

static int finish_printing(void) {
    cli_output output;
    return cli_exit_status(cli_output_close(&output, cli_output_open(&output, NULL, NULL, 0)));
}

static int run_verb(const cli_verb *verb, int count, char **arguments) {
    int first = 0;
    wclk_status status = cli_parse_options(verb->options, verb->takes_command, count, arguments, &first);
    if (status == WCLK_DONE) {
        cli_print_help(stdout, verb);
        return finish_printing();
    }
    if (status != WCLK_OK)
        return cli_exit_status(status);
    int operands = count - first;
    if (operands < verb->min_operands || (verb->max_operands && operands > verb->max_operands)) {
        cli_say("too %s operands. Usage: warpclock %s [OPTION...] %s", operands < verb->min_operands ? "few" : "many",
                verb->name, verb->operands);
        return CLI_EXIT_UNUSABLE;
    }
    return verb->run(operands, arguments + first);
}

static int find_and_run_verb(int count, char **arguments) {
    wclk_suggestion suggestion = {.typed = arguments[0]};
    for (const cli_verb *const *verb = cli_verbs; *verb; verb++) {
        if (strcmp((*verb)->name, arguments[0]) == 0)
            return run_verb(*verb, count, arguments);
        wclk_suggestion_offer(&suggestion, (*verb)->name);
    }
    for (const cli_query *query = cli_queries; query->name; query++) {
        if (strcmp(query->name, arguments[0]) == 0) {
            query->print(stdout);
            return finish_printing();
        }
        wclk_suggestion_offer(&suggestion, query->name);
    }
    if (suggestion.best)
        cli_say("'%s' is not a verb. Did you mean '%s'?", arguments[0], suggestion.best);
    else
        cli_say("'%s' is not a verb. `warpclock --help` lists them.", arguments[0]);
    return CLI_EXIT_UNUSABLE;
}

int main(int argc, char **argv) {
    /* A glob's ? matches a UTF-8 letter whatever the user's locale, and numbers keep their decimal point. */
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    (void)setvbuf(stderr, NULL, _IOLBF, 0);
    if (argc < 2) {
        cli_print_overview(stderr);
        return CLI_EXIT_UNUSABLE;
    }
    bool wants_help = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0;
    if (wants_help && argc > 2)
        return find_and_run_verb(2, (char *[]){argv[2], "--help", NULL});
    return wants_help ? find_and_run_verb(1, (char *[]){"--help", NULL}) : find_and_run_verb(argc - 1, argv + 1);
}
