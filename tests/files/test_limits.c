/*
 * Small files that would unpack without end, given to a command whose memory and time are capped.
 */
#include "files/recordings.h"

#include <sys/resource.h>

#define CASSETTE "interactions:\n- request: {method: POST, uri: /v1/messages}\n  response:\n"

/* A sanitizer takes far more time, and terabytes of address space. */
#ifdef UNDER_SANITIZER
enum { CPU_SECONDS = 200, CAPS_MEMORY = false };
#else
enum { CPU_SECONDS = 30, CAPS_MEMORY = true };
#endif

/* The command inherits these. */
static void
cap(rlim_t mebibytes)
{
    cr_assert_eq(setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS}), 0);
    cr_assert(!CAPS_MEMORY ||
              setrlimit(RLIMIT_DATA, &(struct rlimit){mebibytes << 20, RLIM_INFINITY}) == 0);
}

/* gzip may have many members, so this unpacks to `start` and then to 2 GiB of spaces. */
static settle_str
bomb_after(const char *start)
{
    settle_str member = gzip_of_output("head -c 4194304 /dev/zero | tr '\\0' ' '");
    struct buf bomb = {0};
    const char *path;

    buf_add(&bomb, gzip_of(start));
    for (int i = 0; i < 512; i++)
        buf_add(&bomb, member);
    path = scratch_file("bomb", buf_str(&bomb));
    buf_fini(&bomb);
    return read_file(path);
}

Test(limits, aliases_that_multiply)
{
    const char *text = CASSETTE "    a0: &a0 [x, x, x, x, x, x, x, x]\n";

    for (int i = 1; i < 40; i++)
        text = text_of("%s    a%d: &a%d [%s]\n", text, i, i, repeated(text_of("*a%d,", i - 1), 8));
    cap(200);
    assert_refused(file_of(text), "too_large", "aliases grow past the limit of 128 MiB");
}

Test(limits, nesting)
{
    const char *deep = repeated("[", 1000 * 1000);

    cap(200);
    assert_refused(file_of(text_of(CASSETTE "    body: %s", deep)), "too_large", "512 levels");
    assert_refused(file_of(text_of("{\"log\":{\"entries\":%s", deep)), "too_large", "512 levels");
}

Test(limits, gzip_around_a_stream)
{
    const char *path = scratch_file("packed", bomb_after("data: {\"choices\":"));

    cap(400);
    assert_refused(path, "too_large", "bytes in an event");
}

Test(limits, gzip_around_an_archive)
{
    const char *path = scratch_file("packed", bomb_after("{\"log\":"));

    cap(1000);
    assert_refused(path, "too_large", "gzip data unpacks past the limit");
}

Test(limits, gzip_around_a_body)
{
    const char *path = file_of(text_of(CASSETTE "    code: 200\n    body: !!binary %s\n",
                                       as_base64(bomb_after("data: "))));

    cap(1200);
    assert_refused(path, "too_large", "gzip data unpacks past the limit");
}
