#include "views/sched/steps.h"

#include "views/sched/layout.h"

wclk_status wclk_steps_add(wclk_steps *steps, uint64_t start, uint64_t end) {
    if (end <= start)
        return WCLK_OK;
    WCLK_TRY(WCLK_PUSH(steps->steps, (wclk_step){.at = start, .level = 1}));
    return WCLK_PUSH(steps->steps, (wclk_step){.at = end, .level = -1});
}

static int compare_steps(const void *left, const void *right) {
    const wclk_step *a = left;
    const wclk_step *b = right;
    WCLK_ORDER_BY(a->at, b->at);
    WCLK_ORDER_BY(a->level, b->level);
    return 0;
}

void wclk_steps_close(wclk_steps *steps, int64_t ceiling) {
    WCLK_SORT(steps->steps, compare_steps);
    int64_t open = 0;
    for (size_t i = 0; i < steps->steps.count; i++) {
        wclk_step *step = &steps->steps.items[i];
        if (i > 0)
            steps->area += (double)step[-1].level * (double)(step->at - step[-1].at);
        open += step->level;
        step->level = open < ceiling ? open : ceiling;
        step->area = steps->area;
        steps->peak = step->level > steps->peak ? step->level : steps->peak;
    }
}

static double area_before(const wclk_steps *steps, uint64_t at) {
    size_t low = 0;
    size_t high = steps->steps.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (steps->steps.items[middle].at <= at)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return 0;
    const wclk_step *step = &steps->steps.items[low - 1];
    return step->area + (double)step->level * (double)(at - step->at);
}

double wclk_steps_area_between(const wclk_steps *steps, uint64_t start, uint64_t end) {
    return area_before(steps, end) - area_before(steps, start);
}

double wclk_steps_area_within(const wclk_steps *steps, const wclk_steps *cover) {
    double area = 0;
    int64_t level = 0;
    for (size_t i = 0; i < cover->steps.count; i++) {
        const wclk_step *step = &cover->steps.items[i];
        if ((level > 0) != (step->level > 0))
            area += level > 0 ? area_before(steps, step->at) : -area_before(steps, step->at);
        level = step->level;
    }
    return area;
}

double wclk_steps_time_of_area(const wclk_steps *steps, double area) {
    const wclk_step *step = steps->steps.items;
    for (size_t count = steps->steps.count; count > 1; count -= count / 2)
        step += step[count / 2].area <= area ? count / 2 : 0;
    double within = step->level > 0 ? (area - step->area) / (double)step->level : 0;
    return (double)(step->at - steps->steps.items->at) + within;
}

void wclk_steps_free(wclk_steps *steps) {
    free(steps->steps.items);
    *steps = (wclk_steps){0};
}
