#include "core/file.h"

#include "unit.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "we");
    ck_assert_ptr_nonnull(file);
    EXPECT(fputs(text, file) >= 0 && fclose(file) == 0);
}

static struct stat about(const char *path) {
    struct stat found;
    EXPECT(lstat(path, &found) == 0);
    return found;
}

START_TEST(an_older_file_lasts_until_the_commit_and_passes_on_its_permissions)
{
    write_text("out", "old");
    EXPECT(chmod("out", 0640) == 0 && symlink("out", "link") == 0);
    wclk_staged_file file;
    EXPECT(wclk_staged_file_create(&file, "link"));
    write_text(file.path, "newer");
    EXPECT(about("out").st_size == 3);
    EXPECT(wclk_staged_file_commit(&file) && wclk_staged_file_commit(&file));
    wclk_staged_file_discard(&file);
    EXPECT(about("out").st_size == 5 && (about("out").st_mode & ACCESSPERMS) == 0640);
    EXPECT(S_ISLNK(about("link").st_mode));
}
END_TEST

START_TEST(two_for_one_destination_stay_apart_and_a_discarded_one_leaves_nothing)
{
    wclk_staged_file first;
    wclk_staged_file second;
    EXPECT(wclk_staged_file_create(&first, "both") && wclk_staged_file_create(&second, "both"));
    wclk_staged_file_discard(&first);
    EXPECT(access(first.path, F_OK) != 0 && access(second.path, F_OK) == 0 && access("both", F_OK) != 0);
}
END_TEST

START_TEST(a_pipe_stays_a_pipe)
{
    wclk_staged_file file;
    EXPECT(mkfifo("pipe", 0600) == 0 && wclk_staged_file_create(&file, "pipe"));
    wclk_staged_file_discard(&file);
    EXPECT(wclk_staged_file_commit(&file) && S_ISFIFO(about("pipe").st_mode) && S_ISFIFO(about(file.path).st_mode));
}
END_TEST

WCLK_TESTS(an_older_file_lasts_until_the_commit_and_passes_on_its_permissions,
           two_for_one_destination_stay_apart_and_a_discarded_one_leaves_nothing, a_pipe_stays_a_pipe)
