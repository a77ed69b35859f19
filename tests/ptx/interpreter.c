/* The interpreter's own promises. The expected values follow from the PTX manual's definitions. */
#include "ptx/blocks.h"
#include "unit.h"

#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define DECLARE ".reg .b32 r; .reg .b64 x; .reg .b32 t; .reg .pred p, q;"

enum { R = 1, X = 2 };

static const ptx_hooks no_hooks;

static void run(ptx_warp *warp, const char *text, uint32_t lanes) {
    ptx_program *program = ptx_parse(text);
    warp->hooks = &no_hooks;
    ptx_start(warp, program, lanes);
    EXPECT(ptx_run(warp, SIZE_MAX));
    ptx_free(program);
}

START_TEST(instructions_compute_what_the_manual_says)
{
    static const struct {
        const char *text;
        uint32_t result;
    } cases[] = {{DECLARE "mov.b32 r, (1 << 6) - 2 * 3 + -1;", 57},
                 {DECLARE "add.u32 r, 0xffffffff, 2;", 1},
                 {DECLARE "mad.wide.u32 x, 0x80000000, 16, 0; mov.b64 {t, r}, x;", 8},
                 {DECLARE "prmt.b32 r, 0x33221100, 0x776655f4, 0xc610;", 0xff661100},
                 {DECLARE "lop3.b32 r, 0xf0, 0xcc, 0xaa, 0xd8;", 0xd8},
                 {DECLARE "bfe.u32 r, 0xabcd, 4, 8;", 0xbc},
                 {DECLARE "bfind.u32 r, 0;", UINT32_MAX},
                 {DECLARE "bfind.u32 r, 5;", 2},
                 {DECLARE "shr.u32 r, -1, 32;", 0},
                 {DECLARE "min.u32 r, -1, 3;", 3},
                 {DECLARE "setp.ge.s32 p, 0x80000000, 0; selp.b32 r, 1, 2, p;", 2},
                 {DECLARE "mov.pred q, 1; setp.lt.and.u32 p, 1, 2, !q; selp.b32 r, 1, 2, p;", 2},
                 {DECLARE "mov.b32 r, 1; { .reg .b32 r; mov.b32 r, 2; }", 1},
                 {DECLARE "mov.b32 r, 1; { bra L; mov.b32 r, 2; L: } add.u32 r, r, 4; L:", 5}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ptx_warp warp = {0};
        run(&warp, cases[i].text, 1);
        ck_assert_msg(warp.registers[R][0] == cases[i].result, "%s", cases[i].text);
    }
}
END_TEST

START_TEST(lanes_part_and_meet_again)
{
    ptx_warp warp = {0};
    run(&warp,
        DECLARE "mov.u32 t, %laneid; setp.lt.u32 p, t, 4; @p bra LOW; activemask.b32 r; bra MET;"
                "LOW: activemask.b32 r; MET: activemask.b32 t; vote.sync.ballot.b32 t, !p, t; mov.b64 x, {t, r};",
        0xfe);
    ck_assert_uint_eq(warp.registers[X][0], 0);
    ck_assert_uint_eq(warp.registers[X][1], 0x0e000000f0);
    ck_assert_uint_eq(warp.registers[X][7], 0xf0000000f0);
}
END_TEST

START_TEST(warp_pauses_between_instructions)
{
    ptx_program *program = ptx_parse(DECLARE "mov.b32 r, 1; mov.b32 r, 2;");
    ptx_warp warp = {0};
    ptx_start(&warp, program, 1);
    ck_assert(!ptx_run(&warp, 1) && warp.registers[R][0] == 1);
    ck_assert(ptx_run(&warp, 1) && warp.registers[R][0] == 2);
    ptx_free(program);
}
END_TEST

static void *count_up(void *counter) {
    ptx_warp warp = {0};
    ptx_set(&warp, (ptx_register)X, (uintptr_t)counter, UINT32_MAX);
    run(&warp,
        DECLARE "AGAIN: atom.global.inc.u32 r, [x], 99999; add.u32 t, t, 1; setp.lt.u32 p, t, 10000; @p bra AGAIN;",
        UINT32_MAX);
    return NULL;
}

START_TEST(atomics_hold_between_threads)
{
    uint32_t counter = 0;
    pthread_t other;
    ck_assert_int_eq(pthread_create(&other, NULL, count_up, &counter), 0);
    (void)count_up(&counter);
    ck_assert_int_eq(pthread_join(other, NULL), 0);
    ck_assert_uint_eq(counter, 2 * 32 * 10000 % 100000);
}
END_TEST

START_TEST(unknown_and_undefined_code_aborts)
{
    static const char *const texts[] = {DECLARE "div.u32 r, 4, 2;",
                                        DECLARE "shr.s32 r, 4, 2;",
                                        DECLARE "add.u32 r, 4;",
                                        DECLARE "mov.u32 r, %pm0;",
                                        DECLARE "{ .reg .b32 inner; } mov.b32 r, inner;",
                                        DECLARE "bra INNER; { INNER: }",
                                        DECLARE "mov.b64 x, 4; st.global.u64 [x], x;",
                                        DECLARE "ld.const.u32 r, [t];",
                                        DECLARE "vote.sync.any.pred p, p, -1;",
                                        DECLARE "mov.u32 t, %laneid; setp.eq.u32 p, t, 0; @p bra.uni END; END:"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        const pid_t child = fork();
        if (child == 0) {
            ptx_warp warp = {0};
            (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
            (void)close(STDERR_FILENO);
            run(&warp, texts[i], 3);
            _exit(0);
        }
        int status = 0;
        ck_assert_int_eq(waitpid(child, &status, 0), child);
        ck_assert_msg(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT, "%s", texts[i]);
    }
}
END_TEST

START_TEST(every_block_of_the_markers_parses)
{ ck_assert_ptr_nonnull(ptx_block_program(PTX_ENTER, PTX_SM75)); }
END_TEST

WCLK_TESTS(instructions_compute_what_the_manual_says, lanes_part_and_meet_again, warp_pauses_between_instructions,
           atomics_hold_between_threads, unknown_and_undefined_code_aborts, every_block_of_the_markers_parses)
