#include "ring/parallel.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct task {
    wclk_status (*work)(void *item);
    void *item;
    pthread_t thread;
    bool has_thread;
    wclk_status status;
    char message[512]; /* a failure's, which would otherwise stay with the thread */
} task;

static void *run(void *argument) {
    task *self = argument;
    self->status = self->work(self->item);
    if (self->status != WCLK_OK)
        (void)snprintf(self->message, sizeof self->message, "%s", wclk_error_message());
    return NULL;
}

wclk_status wclk_in_parallel(wclk_status (*work)(void *item), void *items, size_t count, size_t item_bytes) {
    task tasks[WCLK_DECODER_THREADS];
    for (size_t i = 0; i < count; i++) {
        tasks[i] = (task){.work = work, .item = (char *)items + i * item_bytes};
        tasks[i].has_thread = i > 0 && pthread_create(&tasks[i].thread, NULL, run, &tasks[i]) == 0;
    }
    for (task *one = tasks; one < tasks + count; one++) {
        if (one->has_thread)
            (void)pthread_join(one->thread, NULL);
        else
            (void)run(one);
    }
    for (const task *one = tasks; one < tasks + count; one++)
        if (one->status != WCLK_OK)
            return wclk_fail(one->status, "%s", one->message);
    return WCLK_OK;
}
