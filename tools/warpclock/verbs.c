#include "verbs.h"

#include "manual.h"

extern const cli_verb cli_record;
extern const cli_verb cli_doctor;
extern const cli_verb cli_report;
extern const cli_verb cli_explain;
extern const cli_verb cli_export;
extern const cli_verb cli_diff;
extern const cli_verb cli_merge;
extern const cli_verb cli_sched;
extern const cli_verb cli_where;

const cli_verb *const cli_verbs[] = {
    &cli_record, &cli_report, &cli_explain, &cli_export, &cli_diff,
    &cli_merge,  &cli_sched,  &cli_where,   &cli_doctor, NULL,
};

static void print_version(FILE *out) {
    (void)fputs("warpclock " WCLK_VERSION "\n", out);
}

const cli_query cli_queries[] = {
    {"--help", "list the verbs", cli_print_overview},
    {"--version", "show the version", print_version},
    {"--man", "write the man page", cli_print_man_page},
    {"--bash-completion", "write the script that makes bash complete this command", cli_print_bash_completion},
    {0},
};
