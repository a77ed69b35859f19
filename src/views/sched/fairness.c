/* How evenly the warps of one launch that share a scheduler get through a section.
 *
 * A warp's pass runs from one end of the section to its next, and its progress rises evenly by 1 over each pass.
 * Counting whole passes instead would make any short interval look unfair. */
#include "views/sched/measures.h"
#include "views/sched/totals.h"

#include <inttypes.h>

static const wclk_sched_column fairness_columns[] = {
    WCLK_SECTION_COLUMNS,
    {"contested_cycles", NULL, WCLK_TYPE_COUNT},
    {"mean_rivals", "rivals", WCLK_TYPE_REAL},
    {"jain", "Jain", WCLK_TYPE_REAL},
    {"oldest_progress", "oldest", WCLK_TYPE_REAL},
    {"youngest_progress", "youngest", WCLK_TYPE_REAL},
    {"starved_cycles", "starved cycles", WCLK_TYPE_COUNT},
    {"starved_device", NULL, WCLK_TYPE_ID},
    {"starved_launch", "in launch", WCLK_TYPE_ID},
    {"starved_block", "block", WCLK_TYPE_ID},
    {"starved_warp", "warp", WCLK_TYPE_ID},
    {"starved_sm", "SM", WCLK_TYPE_ID},
};

static const wclk_sched_column age_columns[] = {
    WCLK_SECTION_COLUMNS,
    {"age_rank", "older rivals", WCLK_TYPE_ID},
    {"contested_cycles", "contested cycles", WCLK_TYPE_COUNT},
    {"progress", "progress", WCLK_TYPE_REAL},
};

static const wclk_sched_column slot_columns[] = {
    WCLK_SECTION_COLUMNS,
    {"slot", "hardware slot", WCLK_TYPE_ID},
    {"contested_cycles", "contested cycles", WCLK_TYPE_COUNT},
    {"progress", "progress", WCLK_TYPE_REAL},
};

const wclk_sched_schema wclk_fairness_schema = {"fairness", "Fairness among the warps of a scheduler (1 is even)",
                                                fairness_columns, WCLK_COUNT(fairness_columns)};
const wclk_sched_schema wclk_ages_schema = {"ages", "Progress by age (1 is an even share)", age_columns,
                                            WCLK_COUNT(age_columns)};
const wclk_sched_schema wclk_slots_schema = {"slots", "Progress by hardware slot (1 is an even share)", slot_columns,
                                             WCLK_COUNT(slot_columns)};

/* Four times what any GPU's scheduler holds. */
enum { MAX_RIVALS = 64 };

/* A warp, from its start to its last end of the section. */
typedef struct rival {
    const wclk_layout_warp *warp;
    const wclk_layout_span *spans;
    size_t span_count;
    size_t passes; /* that had ended at the instant last asked about */
    double progress;
} rival;

typedef struct pass {
    uint64_t start_cycles;
    uint64_t end_cycles;
    const wclk_layout_warp *warp;
    uint64_t lap_start_cycles; /* the warp's end of the section two before this one, or 0 */
} pass;

/* Sums are weighted by cycles. */
typedef struct section_study {
    double contested_cycles;
    double rivals;
    double jain;
    double oldest;
    double youngest;
    uint64_t starved_cycles;
    const wclk_layout_warp *starved_warp;
    const wclk_layout_sm *starved_sm;
} section_study;

typedef struct study {
    section_study *sections;
    wclk_refusal *refusal;
    wclk_totals ages;
    wclk_totals slots;
    WCLK_ARRAY(rival) rivals; /* these two are scratch */
    WCLK_ARRAY(pass) passes;
} study;

static uint64_t leaves_cycles(const rival *who) {
    return who->spans[who->span_count - 1].end_cycles;
}

static uint64_t pass_start_cycles(const rival *who, size_t index) {
    return index ? who->spans[index - 1].end_cycles : who->warp->extent.start_cycles;
}

/* Gives the progress since the last call. */
static double advance(rival *who, uint64_t now_cycles) {
    while (who->passes < who->span_count && who->spans[who->passes].end_cycles <= now_cycles)
        who->passes++;
    double before = who->progress;
    who->progress = (double)who->passes;
    if (who->passes < who->span_count) {
        uint64_t start_cycles = pass_start_cycles(who, who->passes);
        who->progress +=
            (double)(now_cycles - start_cycles) / (double)(who->spans[who->passes].end_cycles - start_cycles);
    }
    return who->progress - before;
}

/* An interval in which the same rivals, oldest first, were present. */
static wclk_status judge_stretch(study *s, rival *const *present, size_t count, uint64_t start_cycles,
                                 uint64_t end_cycles) {
    double made[MAX_RIVALS];
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        made[i] = advance(present[i], end_cycles);
        sum += made[i];
        squares += made[i] * made[i];
    }
    if (count < 2 || !(squares > 0))
        return WCLK_OK;
    double cycles = (double)(end_cycles - start_cycles);
    double even = sum / (double)count;
    uint32_t id = present[0]->spans->section;
    section_study *section = &s->sections[id];
    section->contested_cycles += cycles;
    section->rivals += cycles * (double)count;
    section->jain += cycles * sum * even / squares;
    section->oldest += cycles * made[0] / even;
    section->youngest += cycles * made[count - 1] / even;
    for (uint32_t i = 0; i < count; i++) {
        WCLK_TRY(wclk_totals_add_weighted(&s->ages, id, i, made[i] / even, cycles));
        WCLK_TRY(wclk_totals_add_weighted(&s->slots, id, present[i]->warp->slot, made[i] / even, cycles));
    }
    return WCLK_OK;
}

/* When a warp reaches WCLK_KERNEL's first clock read says little of its age: taking a ring may last microseconds. So
 * age goes by block and then by warp, which is the layout's order. */
static bool is_older(const rival *a, const rival *b) {
    return a->warp < b->warp;
}

static void admit(rival **present, size_t *count, rival *who) {
    size_t at = (*count)++;
    for (; at > 0 && is_older(who, present[at - 1]); at--)
        present[at] = present[at - 1];
    present[at] = who;
    (void)advance(who, who->warp->extent.start_cycles);
}

static void dismiss(rival **present, size_t *count, uint64_t now_cycles) {
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (leaves_cycles(present[i]) > now_cycles)
            present[kept++] = present[i];
    *count = kept;
}

/* `rivals` are in order of start. */
static wclk_status judge_progress(study *s, const wclk_layout_sm *sm, rival *rivals, size_t count) {
    rival *present[MAX_RIVALS];
    size_t present_count = 0;
    uint64_t now_cycles = 0;
    for (size_t next = 0; next < count || present_count > 0;) {
        uint64_t until_cycles = next < count ? rivals[next].warp->extent.start_cycles : UINT64_MAX;
        for (size_t i = 0; i < present_count; i++)
            until_cycles = leaves_cycles(present[i]) < until_cycles ? leaves_cycles(present[i]) : until_cycles;
        if (until_cycles > now_cycles)
            WCLK_TRY(judge_stretch(s, present, present_count, now_cycles, until_cycles));
        now_cycles = until_cycles;
        dismiss(present, &present_count, now_cycles);
        if (next == count || rivals[next].warp->extent.start_cycles != now_cycles)
            continue;
        if (present_count == MAX_RIVALS)
            return wclk_refuse(s->refusal, WCLK_ERR_LIMIT,
                               "over %d warps share a scheduler of SM %" PRIu32 " at once, which no GPU allows. Check "
                               "the input's sm, slot, launch and start columns.",
                               MAX_RIVALS, sm->sm);
        admit(present, &present_count, &rivals[next++]);
    }
    return WCLK_OK;
}

static int compare_passes(const void *left, const void *right) {
    const pass *a = left;
    const pass *b = right;
    WCLK_ORDER_BY(a->end_cycles, b->end_cycles);
    WCLK_ORDER_BY(b->start_cycles, a->start_cycles); /* a pass comes after those within it */
    WCLK_ORDER_BY(a->warp, b->warp);
    return 0;
}

/* A pass is starved if a rival made two whole passes during it. One would not do: of two warps in step, either may
 * end a pass just after the other and the next just before. */
static wclk_status find_starvation(study *s, const wclk_layout_sm *sm, const rival *rivals, size_t count) {
    s->passes.count = 0;
    for (const rival *who = rivals; who < rivals + count; who++)
        for (size_t i = 0; i < who->span_count; i++)
            WCLK_TRY(WCLK_PUSH(s->passes, (pass){pass_start_cycles(who, i), who->spans[i].end_cycles, who->warp,
                                                 i < 2 ? 0 : who->spans[i - 2].end_cycles}));
    WCLK_SORT(s->passes, compare_passes);
    section_study *section = &s->sections[rivals->spans->section];
    uint64_t latest_start_cycles = 0;
    for (size_t i = 0; i < s->passes.count; i++) {
        const pass *ended = &s->passes.items[i];
        if (ended->start_cycles < latest_start_cycles &&
            ended->end_cycles - ended->start_cycles > section->starved_cycles) {
            section->starved_cycles = ended->end_cycles - ended->start_cycles;
            section->starved_warp = ended->warp;
            section->starved_sm = sm;
        }
        if (ended->lap_start_cycles > latest_start_cycles)
            latest_start_cycles = ended->lap_start_cycles;
    }
    return WCLK_OK;
}

static int compare_contests(const rival *a, const rival *b) {
    WCLK_ORDER_BY(a->spans->section, b->spans->section);
    WCLK_ORDER_BY(a->warp->launch, b->warp->launch);
    WCLK_ORDER_BY(a->warp->scheduler, b->warp->scheduler);
    return 0;
}

static int compare_rivals(const void *left, const void *right) {
    const rival *a = left;
    const rival *b = right;
    WCLK_ORDER_BY(compare_contests(a, b), 0);
    WCLK_ORDER_BY(a->warp->extent.start_cycles, b->warp->extent.start_cycles);
    return 0;
}

static wclk_status list_rivals(study *s, const wclk_layout_sm *sm) {
    s->rivals.count = 0;
    const wclk_layout_span *spans = sm->spans.items;
    for (size_t first = 0, end = 0; first < sm->spans.count; first = end) {
        while (end < sm->spans.count && spans[end].section == spans[first].section &&
               spans[end].warp == spans[first].warp)
            end++;
        const wclk_layout_warp *warp = &sm->warps.items[spans[first].warp];
        rival who = {warp, spans + first, end - first, 0, 0};
        if (warp->scheduler != WCLK_UNKNOWN_32 && leaves_cycles(&who) > warp->extent.start_cycles)
            WCLK_TRY(WCLK_PUSH(s->rivals, who));
    }
    WCLK_SORT(s->rivals, compare_rivals);
    return WCLK_OK;
}

static wclk_status study_sm(study *s, const wclk_layout_sm *sm) {
    WCLK_TRY(list_rivals(s, sm));
    rival *rivals = s->rivals.items;
    for (size_t first = 0, end = 0; first < s->rivals.count; first = end) {
        while (end < s->rivals.count && compare_contests(&rivals[first], &rivals[end]) == 0)
            end++;
        WCLK_TRY(judge_progress(s, sm, rivals + first, end - first));
        WCLK_TRY(find_starvation(s, sm, rivals + first, end - first));
    }
    return WCLK_OK;
}

static wclk_status add_section_row(wclk_sched *sched, const wclk_layout *layout, const study *s, uint32_t id) {
    const section_study *section = &s->sections[id];
    const wclk_layout_warp *starved = section->starved_warp;
    double cycles = section->contested_cycles;
    if (cycles == 0)
        return WCLK_OK;
    return WCLK_SCHED_ROW(sched, WCLK_SCHED_FAIRNESS, WCLK_SECTION_CELLS(sched, id), cycles, section->rivals / cycles,
                          section->jain / cycles, section->oldest / cycles, section->youngest / cycles,
                          starved ? (double)section->starved_cycles : NAN,
                          starved ? wclk_cell_32(section->starved_sm->device) : NAN,
                          starved ? wclk_cell_64(layout->launches.items[starved->launch].number) : NAN,
                          starved ? wclk_cell_32(starved->block) : NAN, starved ? (double)starved->warp : NAN,
                          starved ? (double)section->starved_sm->sm : NAN);
}

static wclk_status add_progress_rows(wclk_sched *sched, wclk_sched_table_id table, wclk_totals *totals) {
    wclk_totals_sort(totals);
    for (size_t i = 0; i < totals->entries.count; i++) {
        const wclk_total *total = &totals->entries.items[i];
        WCLK_TRY(WCLK_SCHED_ROW(sched, table, WCLK_SECTION_CELLS(sched, total->section), total->number, total->weight,
                                total->sum / total->weight));
    }
    return WCLK_OK;
}

static wclk_status study_all(wclk_sched *sched, const wclk_layout *layout, study *s) {
    for (size_t i = 0; i < layout->sms.count; i++)
        WCLK_TRY(study_sm(s, &layout->sms.items[i]));
    for (uint32_t id = 0; id < sched->recording->catalog.sections.count; id++)
        WCLK_TRY(add_section_row(sched, layout, s, id));
    WCLK_TRY(add_progress_rows(sched, WCLK_SCHED_AGES, &s->ages));
    return add_progress_rows(sched, WCLK_SCHED_SLOTS, &s->slots);
}

wclk_status wclk_measure_fairness(wclk_sched *sched, const wclk_layout *layout) {
    study s = {.sections = calloc(sched->recording->catalog.sections.count + 1, sizeof *s.sections),
               .refusal = &sched->refusal,
               .ages.refusal = &sched->refusal,
               .slots.refusal = &sched->refusal};
    wclk_status status = s.sections ? study_all(sched, layout, &s) : wclk_out_of_memory();
    free(s.sections);
    wclk_totals_free(&s.ages);
    wclk_totals_free(&s.slots);
    free(s.rivals.items);
    free(s.passes.items);
    return status;
}
