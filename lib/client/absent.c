/* The client of a build without libcurl. None can be made, so no other call here can be reached. */
#include <settle/client.h>

settle_status
settle_client_new(settle_client **out)
{
    *out = NULL;
    return SETTLE_ERR_UNSUPPORTED;
}

void
settle_client_free(settle_client *client)
{
    (void)client;
}

settle_status
settle_client_set_ca_file(settle_client *client, const char *path)
{
    (void)client, (void)path;
    return SETTLE_ERR_UNSUPPORTED;
}

settle_status
settle_client_run(settle_client *client, settle_turn *turn)
{
    (void)client, (void)turn;
    return SETTLE_ERR_UNSUPPORTED;
}

settle_status
settle_client_start(settle_client *client, settle_turn *turn, settle_done_fn *done, void *user)
{
    (void)client, (void)turn, (void)done, (void)user;
    return SETTLE_ERR_UNSUPPORTED;
}

settle_status
settle_client_wait(settle_client *client)
{
    (void)client;
    return SETTLE_ERR_UNSUPPORTED;
}

settle_status
settle_client_wait_once(settle_client *client, int64_t timeout_ms)
{
    (void)client, (void)timeout_ms;
    return SETTLE_ERR_UNSUPPORTED;
}

settle_status
settle_client_use_loop(settle_client *client, const settle_loop *loop, void *user)
{
    (void)client, (void)loop, (void)user;
    return SETTLE_ERR_UNSUPPORTED;
}

void
settle_client_on_ready(settle_client *client, int fd, int events)
{
    (void)client, (void)fd, (void)events;
}

void
settle_client_on_timer(settle_client *client)
{
    (void)client;
}
