/*
 * As much of Criterion as the unit tests use, for systems where it cannot run them: it has no
 * package for musl, and under qemu it cannot start itself again.
 */
#ifndef PLATFORMS_CRITERION_H
#define PLATFORMS_CRITERION_H

#include <stdbool.h>
#include <string.h>

/* A test, or with no `run` the fixtures of its suite. */
struct test_entry {
    const char *suite, *name;
    void (*run)(void);
    void (*init)(void);
    void (*fini)(void);
    struct test_entry *next;
};

void test_add(struct test_entry *entry);

/* Fails the test, and ends it if the failure is fatal. */
void test_fail(bool is_fatal, const char *file, int line, const char *format, ...);

#define ADD_ENTRY(id, ...)                                  \
    __attribute__((constructor)) static void add_##id(void) \
    {                                                       \
        static struct test_entry entry = {__VA_ARGS__};     \
        test_add(&entry);                                   \
    }

#define TestSuite(group, ...) ADD_ENTRY(group, .suite = #group, __VA_ARGS__)
#define Test(group, test, ...)                                                              \
    static void group##_##test##_body(void);                                                \
    ADD_ENTRY(group##_##test, .suite = #group, .name = #test, .run = group##_##test##_body, \
              __VA_ARGS__)                                                                  \
    static void group##_##test##_body(void)

#define CHECK_THAT(is_fatal, condition, ...) \
    ((condition) ? (void)0 : test_fail(is_fatal, __FILE__, __LINE__, "" __VA_ARGS__))

#define cr_assert(condition, ...) CHECK_THAT(true, condition, __VA_ARGS__)
#define cr_assert_fail(...) (cr_assert(false, __VA_ARGS__), __builtin_unreachable())
#define cr_assert_not(a, ...) cr_assert(!(a), __VA_ARGS__)
#define cr_assert_null(a, ...) cr_assert((a) == NULL, __VA_ARGS__)
#define cr_assert_not_null(a, ...) cr_assert((a) != NULL, __VA_ARGS__)
#define cr_assert_eq(a, b, ...) cr_assert((a) == (b), __VA_ARGS__)
#define cr_assert_neq(a, b, ...) cr_assert((a) != (b), __VA_ARGS__)
#define cr_assert_lt(a, b, ...) cr_assert((a) < (b), __VA_ARGS__)
#define cr_assert_leq(a, b, ...) cr_assert((a) <= (b), __VA_ARGS__)
#define cr_assert_gt(a, b, ...) cr_assert((a) > (b), __VA_ARGS__)
#define cr_assert_geq(a, b, ...) cr_assert((a) >= (b), __VA_ARGS__)
#define cr_assert_str_eq(a, b, ...) cr_assert(strcmp(a, b) == 0, __VA_ARGS__)
#define cr_assert_str_neq(a, b, ...) cr_assert(strcmp(a, b) != 0, __VA_ARGS__)
#define cr_assert_str_empty(a, ...) cr_assert_str_eq(a, "", __VA_ARGS__)

#define cr_expect(condition, ...) CHECK_THAT(false, condition, __VA_ARGS__)
#define cr_expect_not(a, ...) cr_expect(!(a), __VA_ARGS__)
#define cr_expect_null(a, ...) cr_expect((a) == NULL, __VA_ARGS__)
#define cr_expect_not_null(a, ...) cr_expect((a) != NULL, __VA_ARGS__)
#define cr_expect_eq(a, b, ...) cr_expect((a) == (b), __VA_ARGS__)
#define cr_expect_neq(a, b, ...) cr_expect((a) != (b), __VA_ARGS__)
#define cr_expect_str_eq(a, b, ...) cr_expect(strcmp(a, b) == 0, __VA_ARGS__)

#endif
