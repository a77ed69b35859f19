/* Each rule gives every candidate a key, and pairs two that have a key to themselves. */
#include "views/diff/pair.h"

#include "core/order.h"

#include <stdio.h>
#include <string.h>

typedef struct candidate {
    wclk_pairable *kernel;
    char *key;
} candidate;

typedef WCLK_ARRAY(candidate) candidates;

/* What a key holds of a kernel besides its name. */
enum { WITH_HASH = 1, WITH_SIGNATURE = 2, WITH_FILE = 4, WITH_LABEL = 8, WITH_SHAPE = 16, WITH_CONSTANTS = 32 };

typedef struct rule {
    wclk_paired_by by;
    unsigned with;
    void (*cut)(char *name); /* in place; NULL keeps it all */
} rule;

static void no_name(char *name) {
    *name = '\0';
}

/* "{lambda(int)#2}" becomes "{lambda(int)#}". */
static void without_lambda_numbers(char *name) {
    for (char *at = name; (at = strstr(at, ")#"));) {
        at += strlen(")#");
        const char *rest = at + strspn(at, "0123456789");
        memmove(at, rest, strlen(rest) + 1);
    }
}

static void keep_by_depth(char *name, bool in_brackets) {
    char *kept = name;
    for (int depth = 0; *name; name++) {
        char letter = *name;
        depth += letter == '<';
        if ((depth > 0) == in_brackets)
            *kept++ = letter;
        depth -= letter == '>' && depth > 0;
    }
    *kept = '\0';
}

static void without_template_arguments(char *name) {
    keep_by_depth(name, false);
}

static void template_arguments(char *name) {
    keep_by_depth(name, true);
}

static int compare_keys(const candidate *a, const candidate *b) {
    WCLK_ORDER_BY(a->kernel->kind, b->kernel->kind);
    return strcmp(a->key, b->key);
}

static int by_key_and_side(const void *left, const void *right) {
    const candidate *a = left;
    const candidate *b = right;
    int order = compare_keys(a, b);
    return order ? order : a->kernel->side - b->kernel->side;
}

static wclk_status add_link(wclk_pairing *pairing, wclk_pairable *before, wclk_pairable *after, wclk_paired_by by) {
    before->is_paired = after->is_paired = true;
    if (by == WCLK_BY_CODE) {
        before->is_recognised = after->is_recognised = true;
        by = strcmp(before->name, after->name) == 0 ? WCLK_BY_NAME : by;
    }
    return WCLK_PUSH(pairing->links, (wclk_link){{before, after}, by});
}

static wclk_status link_sorted(wclk_pairing *pairing, const candidates *sorted, wclk_paired_by by) {
    for (size_t first = 0, end = 0; first < sorted->count; first = end) {
        const candidate *run = &sorted->items[first];
        while (end < sorted->count && compare_keys(run, &sorted->items[end]) == 0)
            end++;
        if (end - first == 2 && run[0].kernel->side != run[1].kernel->side &&
            (by == WCLK_BY_REQUEST || !run[0].kernel->is_paired))
            WCLK_TRY(add_link(pairing, run[0].kernel, run[1].kernel, by));
    }
    return WCLK_OK;
}

/* The caller frees it. NULL if memory ran out. */
static char *key_of(const wclk_pairable *pairable, const rule *by) {
    const wclk_kernel *kernel = pairable->kernel;
    char *name =
        strndup(pairable->name, wclk_bytes_before_hash(pairable->name, by->by == WCLK_BY_NAME ? 0 : kernel->build));
    if (name && by->cut)
        by->cut(name);
    char *key = NULL;
    if (name &&
        asprintf(&key, "%s\n%x %x %x %x %s\n%s", name, by->with & WITH_SHAPE ? pairable->code.shape : 0,
                 by->with & WITH_CONSTANTS ? pairable->code.constants : 0,
                 by->with & WITH_HASH ? (uint32_t)kernel->build : 0,
                 by->with & WITH_SIGNATURE ? wclk_build_signature(kernel->build) : 0,
                 by->with & WITH_FILE ? basename(kernel->file) : "", by->with & WITH_LABEL ? kernel->label : "") < 0)
        key = NULL;
    free(name);
    return key;
}

static wclk_status link_by_key(wclk_pairing *pairing, candidates *chosen, const rule *by) {
    wclk_status status = WCLK_OK;
    size_t keyed = 0;
    for (; keyed < chosen->count && status == WCLK_OK; keyed++) {
        chosen->items[keyed].key = key_of(chosen->items[keyed].kernel, by);
        status = chosen->items[keyed].key ? WCLK_OK : wclk_out_of_memory();
    }
    if (status == WCLK_OK) {
        WCLK_SORT(*chosen, by_key_and_side);
        status = link_sorted(pairing, chosen, by->by);
    }
    while (keyed > 0)
        free(chosen->items[--keyed].key);
    return status;
}

static bool is_kernel(const wclk_pairable *pairable) {
    return pairable->kind == WCLK_SECTION_SPAN || pairable->kind == WCLK_SECTION_KERNEL;
}

static bool matches(const char *glob, const wclk_pairable *pairable) {
    return pairable->kind == WCLK_SECTION_SPAN
               ? wclk_filter_passes_kernel(&(wclk_filter){.kernels = {&glob, 1, 1}}, pairable->kernel)
               : wclk_glob_matches(glob, pairable->name);
}

/* A whole name stands for itself alone, although `f<int*>` is a glob too. */
static wclk_status choose_by_glob(wclk_pairing *pairing, int side, uint32_t kind, const char *glob,
                                  candidates *chosen) {
    size_t others = chosen->count;
    for (size_t i = 0; i < pairing->kernels.count; i++) {
        wclk_pairable *kernel = &pairing->kernels.items[i];
        if (kernel->side != side || kernel->kind != kind || !matches(glob, kernel))
            continue;
        bool is_exact = strcmp(glob, kernel->name) == 0;
        chosen->count = is_exact ? others : chosen->count;
        WCLK_TRY(WCLK_PUSH(*chosen, (candidate){.kernel = kernel}));
        if (is_exact)
            break;
    }
    return WCLK_OK;
}

/* One kernel pairs with each that the other glob matches; several pair off by their template arguments. */
static wclk_status link_request_of_kind(wclk_pairing *pairing, const wclk_pair_request *request, uint32_t kind,
                                        candidates *chosen) {
    chosen->count = 0;
    WCLK_TRY(choose_by_glob(pairing, WCLK_BEFORE, kind, request->globs[WCLK_BEFORE], chosen));
    size_t before = chosen->count;
    WCLK_TRY(choose_by_glob(pairing, WCLK_AFTER, kind, request->globs[WCLK_AFTER], chosen));
    if (before == 1) {
        for (size_t i = 1; i < chosen->count; i++)
            WCLK_TRY(add_link(pairing, chosen->items[0].kernel, chosen->items[i].kernel, WCLK_BY_REQUEST));
        return WCLK_OK;
    }
    size_t wanted = pairing->links.count + before;
    size_t after = chosen->count - before;
    WCLK_TRY(link_by_key(pairing, chosen, &(rule){WCLK_BY_REQUEST, 0, template_arguments}));
    if (pairing->links.count == wanted || after == 0)
        return WCLK_OK;
    return wclk_fail(WCLK_ERR_ARGUMENT,
                     "--pair '%s=%s' matches %zu kernels before and %zu after, and their template arguments do not "
                     "pair them off. Give each pair a --pair of its own.",
                     request->globs[WCLK_BEFORE], request->globs[WCLK_AFTER], before, after);
}

/* A kernel that is compared with itself would pass any gate. */
static void drop_links_to_self(wclk_pairing *pairing) {
    size_t kept = 0;
    for (size_t i = 0; i < pairing->links.count; i++) {
        const wclk_link *link = &pairing->links.items[i];
        if (strcmp(link->sides[WCLK_BEFORE]->name, link->sides[WCLK_AFTER]->name) != 0)
            pairing->links.items[kept++] = *link;
    }
    pairing->links.count = kept;
}

static wclk_status link_request(wclk_pairing *pairing, const wclk_diff *diff, const wclk_pair_request *request,
                                candidates *chosen) {
    size_t earlier = pairing->links.count;
    WCLK_TRY(link_request_of_kind(pairing, request, WCLK_SECTION_SPAN, chosen));
    WCLK_TRY(link_request_of_kind(pairing, request, WCLK_SECTION_KERNEL, chosen));
    if (wclk_diff_is_of_one_run(diff))
        drop_links_to_self(pairing);
    if (pairing->links.count > earlier)
        return WCLK_OK;
    for (int side = 0; side < WCLK_SIDES; side++) {
        const char *glob = request->globs[side];
        if (wclk_filter_check(&(wclk_filter){.kernels = {&glob, 1, 1}}, &diff->recordings[side]->catalog) != WCLK_OK)
            return wclk_fail(WCLK_ERR_ARGUMENT, "--pair, in %s: %s", diff->files[side], wclk_error_message());
    }
    return wclk_fail(WCLK_ERR_ARGUMENT, "--pair '%s=%s' does not name two kernels that ran and pass the filters",
                     request->globs[WCLK_BEFORE], request->globs[WCLK_AFTER]);
}

/* A kernel that has a partner is no rival for another's, but it keeps that one from being alone. */
static bool takes_part(const wclk_pairable *pairable, wclk_paired_by by) {
    if (by == WCLK_BY_NAME)
        return !pairable->is_recognised;
    if (!is_kernel(pairable) || (by == WCLK_BY_LABEL && !*pairable->kernel->label) ||
        (by == WCLK_BY_CODE && !pairable->code.shape))
        return false;
    return by == WCLK_BY_BEING_ALONE || !pairable->is_paired;
}

static wclk_status link_by_rule(wclk_pairing *pairing, const rule *by, candidates *chosen) {
    chosen->count = 0;
    for (size_t i = 0; i < pairing->kernels.count; i++)
        if (takes_part(&pairing->kernels.items[i], by->by))
            WCLK_TRY(WCLK_PUSH(*chosen, (candidate){.kernel = &pairing->kernels.items[i]}));
    return link_by_key(pairing, chosen, by);
}

static wclk_status take_fingerprints(wclk_pairing *pairing, const wclk_diff *diff) {
    for (wclk_pairable *it = pairing->kernels.items; it < pairing->kernels.items + pairing->kernels.count; it++)
        if (it->kind == WCLK_SECTION_SPAN && strstr(it->name, "{lambda("))
            WCLK_TRY(wclk_fingerprint_of(&diff->recordings[it->side]->catalog, it->kernel, &it->code));
    return WCLK_OK;
}

static wclk_status link_all(wclk_pairing *pairing, const wclk_diff *diff, candidates *chosen) {
    /* A lambda's number changes as others move around it, and a hash with any edit to its module. Overloads keep their
     * signatures, and static kernels their files. */
    static const rule rules[] = {{WCLK_BY_CODE, WITH_SHAPE | WITH_CONSTANTS, without_lambda_numbers},
                                 {WCLK_BY_CODE, WITH_SHAPE, without_lambda_numbers},
                                 {WCLK_BY_NAME, 0, NULL},
                                 {WCLK_BY_BUILD, WITH_LABEL | WITH_SIGNATURE | WITH_HASH, NULL},
                                 {WCLK_BY_BUILD, WITH_LABEL | WITH_SIGNATURE | WITH_FILE, NULL},
                                 {WCLK_BY_BUILD, WITH_LABEL | WITH_SIGNATURE, NULL},
                                 {WCLK_BY_LABEL, WITH_LABEL, no_name},
                                 {WCLK_BY_LABEL, WITH_LABEL, template_arguments},
                                 {WCLK_BY_BUILD, 0, NULL},
                                 {WCLK_BY_TEMPLATE, 0, without_lambda_numbers},
                                 {WCLK_BY_TEMPLATE, 0, without_template_arguments},
                                 {WCLK_BY_BEING_ALONE, 0, no_name}};
    WCLK_TRY(take_fingerprints(pairing, diff));
    for (size_t i = 0; i < diff->requests->count; i++)
        WCLK_TRY(link_request(pairing, diff, &diff->requests->items[i], chosen));
    for (size_t i = 0; i < WCLK_COUNT(rules) && !wclk_diff_is_of_one_run(diff); i++)
        WCLK_TRY(link_by_rule(pairing, &rules[i], chosen));
    return WCLK_OK;
}

wclk_status wclk_pair_kernels(wclk_pairing *pairing, const wclk_diff *diff) {
    candidates chosen = {0};
    wclk_status status = link_all(pairing, diff, &chosen);
    free(chosen.items);
    return status;
}

wclk_status wclk_pair_requests_parse(wclk_pair_requests *requests, const char *text) {
    size_t equals = strcspn(text, "=");
    if (equals == 0 || !text[equals] || !text[equals + 1])
        return wclk_fail(WCLK_ERR_ARGUMENT, "'%s' is not two kernels' names or globs, such as 'naive=tiled*'", text);
    WCLK_TRY(WCLK_RESERVE(*requests, requests->count + 1));
    char *copy = strdup(text);
    if (!copy)
        return wclk_out_of_memory();
    copy[equals] = '\0';
    requests->items[requests->count++] = (wclk_pair_request){{copy, copy + equals + 1}};
    return WCLK_OK;
}

void wclk_pair_requests_free(wclk_pair_requests *requests) {
    for (size_t i = 0; i < requests->count; i++)
        free(requests->items[i].globs[WCLK_BEFORE]);
    free(requests->items);
    *requests = (wclk_pair_requests){0};
}
