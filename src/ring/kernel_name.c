#include "ring/kernel_name.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct text {
    const char *start;
    const char *end;
} text;

static void print(FILE *out, text part) {
    (void)fwrite(part.start, 1, (size_t)(part.end - part.start), out);
}

static bool is_word_character(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

/* Walks back over balanced brackets to the nearest `stop`, and gives the place after it, or the start. */
static const char *back_to(text part, char stop) {
    int depth = 0;
    const char *at = part.end;
    for (; at > part.start && (depth > 0 || at[-1] != stop); at--) {
        bool is_arrow = at[-1] == '>' && at - 1 > part.start && at[-2] == '-';
        depth += ((at[-1] == '>' && !is_arrow) || at[-1] == ')') - (at[-1] == '<' || at[-1] == '(');
    }
    return at;
}

/* An operator's name may hold a space or a lone bracket, so the walk back over a name begins before it. */
static const char *before_operator(text name) {
    static const char word[] = "operator";
    const size_t length = strlen(word);
    for (const char *at = name.start; (size_t)(name.end - at) > length; at++)
        if (memcmp(at, word, length) == 0 && !is_word_character(at[length]) &&
            (at == name.start || !is_word_character(at[-1])))
            return at;
    return name.end;
}

/* Without its return type and its parameters. */
static text qualified_name(text function) {
    static const char lambda[] = "lambda ";
    if (strncmp(function.start, lambda, strlen(lambda)) == 0)
        return (text){function.start, function.start + strlen(lambda) - 1};
    const size_t bytes = (size_t)(function.end - function.start);
    const char *closing = memmem(function.start, bytes, ")->", 3); /* a trailing return type may hold brackets too */
    closing = closing ? closing : memrchr(function.start, ')', bytes);
    const char *parameters = closing ? back_to((text){function.start, closing}, '(') : function.start;
    if (parameters == function.start)
        return function;
    text name = {function.start, parameters - 1};
    name.start = back_to((text){name.start, before_operator(name)}, ' ');
    name.start += strspn(name.start, "*&");
    return name;
}

static const char *find(text part, const char *wanted) {
    return memmem(part.start, (size_t)(part.end - part.start), wanted, strlen(wanted));
}

/* clang gives a pack one value, in angle brackets. */
static text unpacked(text value) {
    const bool is_pack = value.end - value.start >= 2 && *value.start == '<' && value.end[-1] == '>' &&
                         find(value, "<unnamed>::") != value.start;
    return is_pack ? (text){value.start + 1, value.end - 1} : value;
}

/* Takes the next of nvcc's "int N = 4; T = float", or of clang's "N = 4, T = float", off `list`. */
static bool next_argument(text *list, text *parameter, text *value) {
    const char *equals = find(*list, " = ");
    if (!equals)
        return false;
    const text rest = {equals + 3, list->end};
    const char *separator = find(rest, "; ");
    const char *next_equals = find(rest, " = ");
    if (!separator && next_equals)
        separator = memrchr(rest.start, ',', (size_t)(next_equals - rest.start));
    *parameter = (text){back_to((text){list->start, equals}, ' '), equals};
    *value = unpacked((text){rest.start, separator ? separator : list->end});
    list->start = separator ? separator + 2 : list->end;
    return true;
}

static bool are_equal(text a, text b) {
    return a.end - a.start == b.end - b.start && memcmp(a.start, b.start, (size_t)(a.end - a.start)) == 0;
}

/* A word, or one character of any other kind. */
static text token_at(const char *at, const char *end) {
    text token = {at, at + 1};
    while (is_word_character(*at) && token.end < end && is_word_character(*token.end))
        token.end++;
    return token;
}

static bool mentions(text name, text word) {
    for (const char *at = name.start; at < name.end; at = token_at(at, name.end).end)
        if (are_equal(token_at(at, name.end), word))
            return true;
    return false;
}

/* A class's parameter, the T of Op<T>::run, gives way to its value, or to all the values of a pack. */
static void print_token(FILE *out, text token, text arguments) {
    int values = 0;
    for (text parameter, value; next_argument(&arguments, &parameter, &value);) {
        if (are_equal(parameter, token)) {
            (void)fputs(values++ ? ", " : "", out);
            print(out, value);
        }
    }
    if (values == 0)
        print(out, token);
}

static void print_own_arguments(FILE *out, text name, text arguments) {
    int values = 0;
    for (text parameter, value; next_argument(&arguments, &parameter, &value);) {
        if (!mentions(name, parameter)) {
            (void)fputs(values++ ? ", " : "<", out);
            print(out, value);
        }
    }
    (void)fputs(values ? ">" : "", out);
}

/* The " [" before the template's arguments, or the end. clang's has no "with". */
static const char *argument_list(text signature) {
    const char *with = find(signature, " [with ");
    const char *equals = find(signature, " = ");
    if (with || !equals)
        return with ? with : signature.end;
    const char *bracket = memrchr(signature.start, '[', (size_t)(equals - signature.start));
    return bracket && bracket > signature.start ? bracket - 1 : signature.end;
}

static size_t unnamed_namespace_bytes(const char *at) {
    static const char *const spellings[] = {"<unnamed>::", "(anonymous namespace)::"};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        if (strncmp(at, spellings[i], strlen(spellings[i])) == 0)
            return strlen(spellings[i]);
    return 0;
}

char *wclk_kernel_name(const char *signature, uint32_t namesakes) {
    const char *end = signature + strlen(signature);
    const char *list = argument_list((text){signature, end});
    const text arguments = list < end && end[-1] == ']' ? (text){list + strlen(" ["), end - 1} : (text){end, end};
    const text name = qualified_name((text){signature, list});

    char *made = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&made, &bytes);
    if (!out)
        return NULL;
    for (const char *at = name.start; at < name.end;) {
        if (unnamed_namespace_bytes(at)) {
            at += unnamed_namespace_bytes(at);
        } else {
            print_token(out, token_at(at, name.end), arguments);
            at = token_at(at, name.end).end;
        }
    }
    print_own_arguments(out, name, arguments);
    if (namesakes)
        (void)fprintf(out, " #%u", namesakes + 1);
    if (fclose(out) == 0)
        return made;
    free(made);
    return NULL;
}

static text without_end(text part, const char *end) {
    const size_t bytes = strlen(end);
    if ((size_t)(part.end - part.start) > bytes && memcmp(part.end - bytes, end, bytes) == 0)
        part.end -= bytes;
    return part;
}

char *wclk_kernel_name_around(const char *variable) {
    static const char returned[] = "void ";
    static const char unnamed[] = "(anonymous namespace)::";
    const char *closing = strrchr(variable, ')');
    const char *parameters = closing ? back_to((text){variable, closing}, '(') : variable;
    text name = {variable, parameters > variable ? parameters - 1 : variable + strlen(variable)};
    name = without_end(name, "::operator()");
    name.start += strncmp(name.start, returned, strlen(returned)) == 0 ? strlen(returned) : 0;
    char *made = strndup(name.start, (size_t)(name.end - name.start));
    for (char *at = made; at && (at = strstr(at, unnamed));)
        memmove(at, at + strlen(unnamed), strlen(at + strlen(unnamed)) + 1);
    return made;
}

char *wclk_tidy_path(char *path) {
    char *root = path; /* nothing before this can be taken out */
    char *to = path;
    for (const char *at = path; *at;) {
        const size_t bytes = strcspn(at, "/") + (strchr(at, '/') != NULL);
        const bool goes_up = strncmp(at, "../", 3) == 0;
        const bool is_root = at == path && *at == '/';
        if (goes_up && to > root) {
            for (to--; to > root && to[-1] != '/';)
                to--;
        } else if (is_root || (*at != '/' && strncmp(at, "./", 2) != 0)) {
            to = (char *)memmove(to, at, bytes) + bytes;
            root = goes_up || is_root ? to : root;
        }
        at += bytes;
    }
    *to = '\0';
    return path;
}

void wclk_mangle_part(const char *name, bool is_owner, char word[WCLK_MANGLED_WORD_BYTES]) {
    const char *owner = name;
    const char *last = name;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        depth += (*at == '<') - (*at == '>');
        if (depth == 0 && strncmp(at, "::", 2) == 0) {
            owner = last;
            last = at + 2;
        }
    }
    const char *part = is_owner ? owner : last;
    const int length = (int)strcspn(part, "<: ");
    (void)snprintf(word, WCLK_MANGLED_WORD_BYTES, "%d%.*s", length, length, part);
}
