#include "core/rank.h"

#include "core/array.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static uint32_t number_in(const char *name) {
    const char *text = getenv(name);
    char *rest = NULL;
    unsigned long number = text ? strtoul(text, &rest, 10) : 0;
    return text && rest != text && *rest == '\0' && number < WCLK_UNKNOWN_32 ? (uint32_t)number : WCLK_UNKNOWN_32;
}

/* The innermost launcher comes first: torchrun may run under mpirun, and either under srun. */
wclk_rank wclk_read_rank(void) {
    static const char *const variables[][2] = {{"RANK", "WORLD_SIZE"},
                                               {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                               {"PMI_RANK", "PMI_SIZE"},
                                               {"PMIX_RANK", ""},
                                               {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
    wclk_rank place = {WCLK_UNKNOWN_32, WCLK_UNKNOWN_32};
    for (size_t i = 0; i < WCLK_COUNT(variables) && place.ranks == WCLK_UNKNOWN_32; i++) {
        const uint32_t rank = number_in(variables[i][0]);
        /* PMIx gives no size, but a launcher that gives the same rank may, as srun --mpi=pmix does. */
        if (rank != WCLK_UNKNOWN_32 && (place.rank == WCLK_UNKNOWN_32 || place.rank == rank))
            place = (wclk_rank){rank, number_in(variables[i][1])};
    }
    return place;
}

static wclk_status fill_in(FILE *out, const char *from, const char *to, uint32_t rank, bool *has_rank) {
    char host[HOST_NAME_MAX + 1] = "";
    (void)gethostname(host, sizeof host - 1);
    for (const char *at = from; at < to; at++) {
        if (*at != '%' || *++at == '%')
            (void)fputc(*at, out);
        else if (*at == 'h')
            (void)fputs(host, out);
        else if (*at == 'p')
            (void)fprintf(out, "%d", (int)getpid());
        else if (*at == 'r')
            *has_rank = fprintf(out, "%u", rank) > 0;
        else
            return wclk_fail(WCLK_ERR_ARGUMENT, "in a recording's name, a %% is followed by r for the rank, h for the "
                                                "host, p for the process, or another %%");
    }
    return WCLK_OK;
}

wclk_status wclk_rank_path(const char *pattern, char **path) {
    const wclk_rank place = wclk_read_rank();
    uint32_t rank = place.rank == WCLK_UNKNOWN_32 ? 0 : place.rank;
    const char *end = pattern + strlen(pattern);
    const char *ending = end - pattern >= 5 && strcmp(end - 5, ".wclk") == 0 ? end - 5 : end;
    size_t bytes = 0;
    FILE *out = open_memstream(path, &bytes);
    if (!out)
        return wclk_out_of_memory();
    bool has_rank = false;
    wclk_status status = fill_in(out, pattern, ending, rank, &has_rank);
    /* Ids repeat from host to host, and a host has many ranks. A device such as /dev/null may be shared. */
    struct stat about;
    bool has_company = rank > 0 || (place.ranks != WCLK_UNKNOWN_32 && place.ranks > 1);
    if (has_company && !has_rank && (stat(pattern, &about) != 0 || S_ISREG(about.st_mode)))
        (void)fprintf(out, ".rank%u", rank);
    (void)fputs(ending, out);
    return fclose(out) == 0 ? status : wclk_out_of_memory();
}
