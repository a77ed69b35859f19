#include "options.h"

#include "query/parse.h"
#include "query/suggest.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OPTIONS = 64, FIRST_LONG_CODE = 256 };

wclk_status cli_take_switch(const cli_option *option, const char *text) {
    (void)text;
    *(bool *)option->target = true;
    return WCLK_OK;
}

wclk_status cli_take_text(const cli_option *option, const char *text) {
    if (!*text)
        return wclk_fail(WCLK_ERR_ARGUMENT, "the value is empty");
    *(const char **)option->target = text;
    return WCLK_OK;
}

wclk_status cli_take_count(const cli_option *option, const char *text) {
    return wclk_parse_count(option->target, text);
}

wclk_status cli_take_size(const cli_option *option, const char *text) {
    static const char prefixes[] = "KMGT";
    char *unit = NULL;
    double bytes = strtod(text, &unit);
    unit += strspn(unit, " ");
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        bytes = ldexp(bytes, 10 * (int)(prefix - prefixes + 1));
        unit += tolower((unsigned char)unit[1]) == 'i' ? 2 : 1;
    }
    if (!isdigit((unsigned char)*text) || (*unit && strcasecmp(unit, "B") != 0) || bytes < 1 || bytes >= 0x1p63)
        return wclk_fail(WCLK_ERR_ARGUMENT, "'%s' is not a size. Write one such as 512M or 2G.", text);
    *(uint64_t *)option->target = (uint64_t)bytes;
    return WCLK_OK;
}

wclk_status cli_take_choice(const cli_option *option, const char *text) {
    return wclk_parse_choice(option->target, option->value, text);
}

static wclk_status refuse_unknown(const cli_option *options, const char *verb, char *argument) {
    if (optopt >= FIRST_LONG_CODE)
        return wclk_fail(WCLK_ERR_ARGUMENT, "--%s takes no value", options[optopt - FIRST_LONG_CODE].name);
    if (optopt)
        return wclk_fail(WCLK_ERR_ARGUMENT, "%s has no option -%c. See `warpclock %s --help`.", verb, optopt, verb);
    argument[strcspn(argument, "=")] = '\0';
    wclk_suggestion suggestion = {.typed = argument + strspn(argument, "-")};
    wclk_suggestion_offer(&suggestion, "help");
    for (const cli_option *option = options; option->name; option++)
        wclk_suggestion_offer(&suggestion, option->name);
    if (suggestion.best)
        return wclk_fail(WCLK_ERR_ARGUMENT, "%s has no option %s. Did you mean --%s?", verb, argument, suggestion.best);
    return wclk_fail(WCLK_ERR_ARGUMENT, "%s has no option %s. See `warpclock %s --help`.", verb, argument, verb);
}

static const cli_option *find_option(const cli_option *options, int code) {
    if (code >= FIRST_LONG_CODE)
        return &options[code - FIRST_LONG_CODE];
    while (options->letter != code)
        options++;
    return options;
}

wclk_status cli_parse_options(const cli_option *options, bool stop_at_operand, int count, char **arguments,
                              int *first_operand) {
    struct option names[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    char letters[2 * MAX_OPTIONS + 4] = {0};
    char *next = stpcpy(letters, stop_at_operand ? "+:h" : ":h");
    for (int i = 0; i < MAX_OPTIONS && options[i].name; i++) {
        names[i + 1] = (struct option){options[i].name, options[i].value != NULL, NULL, FIRST_LONG_CODE + i};
        if (options[i].letter)
            *next++ = options[i].letter;
        if (options[i].letter && options[i].value)
            *next++ = ':';
    }
    for (int code = 0; (code = getopt_long(count, arguments, letters, names, NULL)) != -1;) {
        if (code == 'h')
            return WCLK_DONE;
        if (code == '?')
            return refuse_unknown(options, arguments[0], arguments[optind - 1]);
        const cli_option *option = find_option(options, code == ':' ? optopt : code);
        bool takes_two = option->value && strchr(option->value, ' ');
        if (code == ':' || (takes_two && optind == count))
            return wclk_fail(WCLK_ERR_ARGUMENT, "--%s needs %s after it", option->name, option->value);
        wclk_status status = option->take(option, optarg);
        if (status == WCLK_OK && takes_two)
            status = option->take(option, arguments[optind++]);
        if (status != WCLK_OK)
            return wclk_fail(status, "--%s: %s", option->name, wclk_error_message());
    }
    *first_operand = optind;
    return WCLK_OK;
}
