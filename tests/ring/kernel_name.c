#include "ring/kernel_name.h"

#include "unit.h"

#include <stdlib.h>
#include <string.h>

/* The signatures are nvcc 13's, and then clang 22's. */
static const char *const names[][2] = {
    {"void plain()", "plain"},
    {"void a::<unnamed>::scan(T *, void (*)(int)) [with T = float; int N = 4]", "a::scan<float, 4>"},
    {"void pack(A...) [with A = int; A = float]", "pack<int, float>"},
    {"void pack(A...)]", "pack"},
    {"void each(F) [with F = lambda [](int)->void]", "each<lambda [](int)->void>"},
    {"void tt(B<B<T>>) [with W = B; T = int]", "tt<B, int>"},
    {"void vals() [with char C = ';'; long L = -3L; T = int [4]]", "vals<';', -3L, int [4]>"},
    {"static const T *Op<T>::run(int (&)[4]) [with int N = 2; T = unsigned long]", "Op<unsigned long>::run<2>"},
    {"Op<T>::Op() [with T = float]", "Op<float>::Op"},
    {"void Op<T>::operator()(int) const [with T = float]", "Op<float>::operator()"},
    {"__nv_bool Op<T>::operator<(int) const [with T = float]", "Op<float>::operator<"},
    {"__nv_bool Op<T>::operator>(int) const [with T = float]", "Op<float>::operator>"},
    {"Op<T>::operator int() const [with T = float]", "Op<float>::operator int"},
    {"void cooperator(int)", "cooperator"},
    {"auto trail(T)->decltype((<expression>)) [with T = int]", "trail<int>"},
    {"lambda [](int)->auto::operator()(int)->auto", "lambda"},
    {"void add(float *) [Addend = 1]", "add<1>"},
    {"void a::(anonymous namespace)::scan(T *, void (*)(int)) [T = float, N = 4]", "a::scan<float, 4>"},
    {"void pack(A...) [A = <int, float>]", "pack<int, float>"},
    {"void two(int (&)[4]) [T = P<int, char>, U = int[4]]", "two<P<int, char>, int[4]>"},
};

static void expect_name(const char *signature, uint32_t namesakes, const char *expected) {
    char *name = wclk_kernel_name(signature, namesakes);
    ck_assert_str_eq(name, expected);
    free(name);
}

START_TEST(a_name_is_as_people_write_it)
{
    for (size_t i = 0; i < WCLK_COUNT(names); i++)
        expect_name(names[i][0], 0, names[i][1]);
}
END_TEST

START_TEST(namesakes_are_numbered_from_2)
{
    expect_name("void plain()", 1, "plain #2");
    expect_name("void pack(A...) [with A = int]", 11, "pack<int> #12");
}
END_TEST

START_TEST(what_is_no_signature_stays_as_it_is)
{
    expect_name("", 0, "");
    expect_name("top level", 0, "top level");
}
END_TEST

/* Each is in an allocation of its own size, for the sanitizer. */
START_TEST(any_part_of_a_signature_is_safe)
{
    for (size_t i = 0; i < WCLK_COUNT(names); i++) {
        const char *whole = names[i][0];
        for (size_t from = 0; whole[from]; from++) {
            for (size_t bytes = 0; bytes <= strlen(whole + from); bytes++) {
                char *part = strndup(whole + from, bytes);
                char *name = wclk_kernel_name(part, 0);
                EXPECT(name && strlen(name) <= bytes);
                free(name);
                free(part);
            }
        }
    }
}
END_TEST

WCLK_TESTS(a_name_is_as_people_write_it, namesakes_are_numbered_from_2, what_is_no_signature_stays_as_it_is,
           any_part_of_a_signature_is_safe)
