/* The man page, in roff. */
#include "manual.h"

#include <stdlib.h>
#include <string.h>

/* Left to itself, roff makes typographic dashes and quotes of these, which a shell would not take. */
static const char *spelling_of(char letter) {
    static const char letters[] = "-'`\"\\^~";
    static const char *const spellings[] = {"\\-", "\\(aq", "\\(ga", "\\(dq", "\\e", "\\(ha", "\\(ti"};
    const char *found = strchr(letters, letter);
    return found ? spellings[found - letters] : NULL;
}

static void print_text(FILE *out, const char *text) {
    for (const char *at = text; *at; at++) {
        wchar_t wide = 0;
        int bytes = mbtowc(&wide, at, strlen(at));
        if (*at == '.' && (at == text || at[-1] == '\n'))
            (void)fputs("\\&", out);
        if (bytes > 1) {
            (void)fprintf(out, "\\[u%04X]", (unsigned)wide);
            at += bytes - 1;
        } else if (spelling_of(*at)) {
            (void)fputs(spelling_of(*at), out);
        } else {
            (void)fputc(*at, out);
        }
        if (*at == '|') /* a list of choices may be wider than the page */
            (void)fputs("\\:", out);
    }
}

static void print_between(FILE *out, const char *before, const char *text, const char *after) {
    (void)fputs(before, out);
    print_text(out, text);
    (void)fputs(after, out);
}

static void print_usage(FILE *out, const cli_verb *verb) {
    print_between(out, "\\fBwarpclock ", verb->name, "\\fR [\\fIOPTION\\fR...]");
    if (*verb->operands)
        print_between(out, " \\fI", verb->operands, "\\fR");
    (void)fputc('\n', out);
}

static void print_verb(FILE *out, const cli_verb *verb) {
    print_between(out, ".SS ", verb->name, "\n");
    print_usage(out, verb);
    print_between(out, ".PP\n", verb->description, "\n");
    for (const cli_option *option = verb->options; option->name; option++) {
        (void)fputs(".TP\n", out);
        if (option->letter)
            (void)fprintf(out, "\\fB\\-%c\\fR, ", option->letter);
        print_between(out, "\\fB\\-\\-", option->name, "\\fR");
        if (option->value)
            print_between(out, " \\fI", option->value, "\\fR");
        print_between(out, "\n", option->help, "\n");
    }
    print_between(out, ".PP\nExample:\n.IP\n.EX\n", verb->example, "\n.EE\n");
}

void cli_print_man_page(FILE *out) {
    (void)fputs(".TH WARPCLOCK 1 " WCLK_DATE " \"warpclock " WCLK_VERSION "\" \"User Commands\"\n.nr HY 0\n.nh\n.ad l\n"
                ".SH NAME\nwarpclock \\- " CLI_PURPOSE "\n.SH SYNOPSIS\n.nf\n",
                out);
    for (const cli_verb *const *verb = cli_verbs; *verb; verb++)
        print_usage(out, *verb);
    (void)fputs(".fi\n.SH DESCRIPTION\n"
                "Mark sections of a kernel with the macros of\n.IR <warpclock/device.cuh> ,\n"
                "run the program under\n.BR \"warpclock record\" ,\nand give its recording to the other verbs.\n"
                "They also read a CSV of spans, and need no GPU to do so.\n"
                "Results go to stdout, and warnings and progress to stderr.\n"
                ".SH OPTIONS\nEach of these stands in place of a verb.\nEvery verb takes\n.B \\-\\-help\ntoo.\n",
                out);
    for (const cli_query *query = cli_queries; query->name; query++) {
        print_between(out, ".TP\n.B ", query->name, "\n");
        print_between(out, "", query->help, "\n");
    }
    (void)fputs(".SH VERBS\n", out);
    for (const cli_verb *const *verb = cli_verbs; *verb; verb++)
        print_verb(out, *verb);
    (void)fputs(".SH ENVIRONMENT\n"
                ".TP\n.B NO_COLOR\nturns colour off\n"
                ".TP\n.B TMPDIR\nthe folder for temporary files\n"
                ".SH EXIT STATUS\n"
                ".TP\n.B 0\ndone, perhaps with warnings\n"
                ".TP\n.B 1\na gate of\n.B diff\nfailed\n"
                ".TP\n.B 2\nbad usage, unusable input or a failed write\n"
                ".PP\n.B record\nexits with the program's status, with 124 at its timeout, or with 2 if the program "
                "succeeded and recording "
                "failed. Finding nothing to record is no failure.\n"
                ".SH SEE ALSO\nThe whole manual is in the\n.I docs\nfolder of warpclock's source.\n",
                out);
}
