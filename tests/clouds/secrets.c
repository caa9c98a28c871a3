/* What is masked besides keys. */
#include "turn/rig.h"

#include <stdlib.h>

TestSuite(secrets, .init = rig_init_bare, .fini = rig_fini);

/* What is reported of a refusal in these words. */
static const char *
shown(settle_model model, const char *words)
{
    model.size = sizeof model;
    model.name = "claude-large";
    model.url = model.url ? model.url : LOCAL_URL;
    ASSERT_OK(settle_config_add_model(rig.config, &model));
    ASSERT_STATUS(RUN("hi", refuses(401, "authentication_error", words)), SETTLE_ERR_FAULT);
    return settle_turn_error(rig.turn);
}

static const char *const cookies[] = {"Cookie: id=dummy-one; other=\"dummy=two\";last=dummy-three",
                                      NULL};

Test(secrets, each_cookie_is_masked)
{
    cr_assert_str_eq(
        shown((settle_model){.headers = cookies}, "id=dummy-one dummy=two dummy-three"),
        "id=[redacted] [redacted] [redacted]");
}

static const char *const *
add_cookies(const settle_request *request, void *user)
{
    (void)request, (void)user;
    return cookies;
}

Test(secrets, a_hooks_cookies_are_masked)
{
    settle_hooks hooks = {.size = sizeof hooks, .request = add_cookies};

    ASSERT_OK(settle_config_set_hooks(rig.config, &hooks));
    cr_assert_str_eq(shown((settle_model){0}, "no dummy-one"), "no [redacted]");
}

Test(secrets, a_querys_key_is_masked_as_sent_and_as_read)
{
    cr_assert_str_eq(shown((settle_model){.url = LOCAL_URL "?version=2027&key=dummy+a%2Fb%zz"},
                           "2027 dummy+a%2Fb%zz dummy+a/b%zz dummy a/b%zz"),
                     "2027 [redacted] [redacted] [redacted]");
}

Test(secrets, a_proxys_password_is_masked_however_it_is_written)
{
    setenv("http_proxy", "socks6://me:dummy#a/b@c@127.0.0.1:9", 1);
    setenv("HTTPS_PROXY", "me:dummy%21@127.0.0.1:9", 1);
    setenv("all_proxy", "http://dummy-token@127.0.0.1:9", 1);
    cr_assert_str_eq(
        shown((settle_model){0}, "me:dummy#a/b@c@127 dummy%21 dummy! bWU6ZHVtbXkh dummy-token"),
        "me:[redacted]@127 [redacted] [redacted] [redacted] [redacted]");
}

Test(secrets, a_proxys_password_is_not_taken_for_a_key)
{
    settle_model hosted = {.size = sizeof hosted, .name = "claude-large"};

    setenv("https_proxy", "http://me:dummy-password@127.0.0.1:9", 1);
    ASSERT_OK(settle_config_add_model(rig.config, &hosted));
    ASSERT_STATUS(RUN("hi", BAD_KEY), SETTLE_ERR_USAGE);
    assert_has(settle_turn_error(rig.turn), "there is no key");
}
