#include "client/client.h"

#include "os/clock.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* Unix time when the client was made, and from then on never set back. */
static int64_t
now_ms(const settle_client *client)
{
    return monotonic_ms() + client->clock_offset;
}

void
job_mark_due(struct job *job)
{
    if (!job->is_due)
        TAILQ_INSERT_TAIL(&job->client->due, job, due);
    job->is_due = true;
}

static void
unmark_due(struct job *job)
{
    if (job->is_due)
        TAILQ_REMOVE(&job->client->due, job, due);
    job->is_due = false;
}

/* Brings the loop up to date: with no job, it has nothing of ours to wait for. */
static void
update_loop(settle_client *client)
{
    bool has_jobs = !TAILQ_EMPTY(&client->jobs);
    int64_t deadline =
        !TAILQ_EMPTY(&client->due) ? 0 : MIN(client->first_deadline, client->curl_deadline);

    if (has_jobs != client->is_watching_wake) {
        client->loop.watch(client->wake_fd, has_jobs ? SETTLE_READABLE : 0, &client->wake_slot,
                           client->loop_user);
        client->wake_slot = has_jobs ? client->wake_slot : NULL;
        client->is_watching_wake = has_jobs;
    }
    if (!has_jobs)
        deadline = client->first_deadline = INT64_MAX;
    if (deadline < client->timer_deadline || (!has_jobs && client->timer_deadline != INT64_MAX)) {
        client->timer_deadline = deadline;
        client->loop.set_timer(has_jobs ? MAX(deadline - now_ms(client), 0) : -1,
                               client->loop_user);
    }
}

static void
remove_job(struct job *job)
{
    transfer_stop(job);
    unmark_due(job);
    TAILQ_REMOVE(&job->client->jobs, job, all);
    settle_turn_set_runner(job->turn, NULL, NULL);
    free(job);
}

static void
step_job(struct job *job)
{
    settle_client *client = job->client;
    settle_turn *turn = job->turn;
    settle_done_fn *done = job->done;
    void *user = job->user;
    settle_step step = settle_turn_step(turn, now_ms(client));

    if (step != SETTLE_STEP_RECEIVE)
        transfer_stop(job);
    if (step == SETTLE_STEP_SEND)
        transfer_start(job);
    client->first_deadline = MIN(client->first_deadline, settle_turn_deadline(turn));
    if (step == SETTLE_STEP_DONE) {
        remove_job(job);
        if (done)
            done(turn, user);
    }
}

static void
collect_finished(settle_client *client)
{
    const CURLMsg *message;
    int left;

    while ((message = curl_multi_info_read(client->multi, &left)) != NULL) {
        void *job = NULL;

        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &job);
        transfer_conclude(job, message->data.result);
    }
}

static void
run_due(settle_client *client)
{
    struct job *job;

    collect_finished(client);
    while ((job = TAILQ_FIRST(&client->due)) != NULL) {
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot follow TAILQ_REMOVE to the head. */
        unmark_due(job);
        step_job(job);
    }
    update_loop(client);
}

/* A cancelled turn's deadline has passed, so this finds those too. */
static void
mark_expired(settle_client *client)
{
    int64_t now = now_ms(client);
    struct job *job;

    client->first_deadline = INT64_MAX;
    TAILQ_FOREACH (job, &client->jobs, all) {
        int64_t deadline = settle_turn_deadline(job->turn);

        if (deadline <= now)
            job_mark_due(job);
        else
            client->first_deadline = MIN(client->first_deadline, deadline);
    }
}

void
settle_client_on_ready(settle_client *client, int fd, int events)
{
    eventfd_t wakes;
    int running;

    if (fd == client->wake_fd) {
        eventfd_read(fd, &wakes);
        mark_expired(client);
    } else {
        curl_multi_socket_action(client->multi, fd,
                                 (events & SETTLE_READABLE ? CURL_CSELECT_IN : 0) |
                                     (events & SETTLE_WRITABLE ? CURL_CSELECT_OUT : 0),
                                 &running);
    }
    run_due(client);
}

void
settle_client_on_timer(settle_client *client)
{
    int64_t now = now_ms(client);
    int running;

    client->timer_deadline = INT64_MAX;
    if (now >= client->curl_deadline) {
        long delay = -1;

        curl_multi_socket_action(client->multi, CURL_SOCKET_TIMEOUT, 0, &running);
        /* libcurl does not say again when its timer is due, if by its finer clock it was not yet.
         */
        curl_multi_timeout(client->multi, &delay);
        client->curl_deadline = delay < 0 ? INT64_MAX : now_ms(client) + delay;
    }
    if (now >= client->first_deadline)
        mark_expired(client);
    run_due(client);
}

static int
on_socket(CURL *easy, curl_socket_t fd, int what, void *user, void *slot)
{
    settle_client *client = user;
    int events = what == CURL_POLL_REMOVE ? 0
                                          : (what & CURL_POLL_IN ? SETTLE_READABLE : 0) |
                                                (what & CURL_POLL_OUT ? SETTLE_WRITABLE : 0);

    (void)easy;
    client->loop.watch(fd, events, &slot, client->loop_user);
    if (what != CURL_POLL_REMOVE)
        curl_multi_assign(client->multi, fd, events != 0 ? slot : NULL);
    return 0;
}

static int
on_curl_timer(CURLM *multi, long delay_ms, void *user)
{
    settle_client *client = user;

    (void)multi;
    client->curl_deadline = delay_ms < 0 ? INT64_MAX : now_ms(client) + delay_ms;
    return 0;
}

static void
wake(void *user)
{
    const settle_client *client = user;
    int interrupted_errno = errno;

    eventfd_write(client->wake_fd, 1);
    errno = interrupted_errno;
}

static void
let_go(void *slot)
{
    struct job *job = slot;
    settle_client *client = job->client;

    remove_job(job);
    update_loop(client);
}

settle_status
settle_client_new(settle_client **out)
{
    settle_client *client = malloc(sizeof *client);
    settle_status status;

    *out = NULL;
    if (!client || curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
        free(client);
        return SETTLE_ERR_NOMEM;
    }
    *client = (settle_client){
        .runner = {sizeof(settle_runner), wake, let_go, client},
        .multi = curl_multi_init(),
        .loop = poller_loop,
        .loop_user = &client->poller,
        .wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
        .clock_offset = clock_us(CLOCK_REALTIME) / 1000 - monotonic_ms(),
        .first_deadline = INT64_MAX,
        .curl_deadline = INT64_MAX,
        .timer_deadline = INT64_MAX,
    };
    TAILQ_INIT(&client->jobs);
    TAILQ_INIT(&client->due);
    status = poller_init(&client->poller);
    if (status != SETTLE_OK || client->wake_fd < 0 || !client->multi) {
        status = client->multi ? SETTLE_ERR_SYSTEM : SETTLE_ERR_NOMEM;
        settle_client_free(client);
        return status;
    }
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETFUNCTION, on_socket);
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETDATA, client);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERFUNCTION, on_curl_timer);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERDATA, client);
    *out = client;
    return SETTLE_OK;
}

void
settle_client_free(settle_client *client)
{
    struct job *job;

    if (!client)
        return;
    while ((job = TAILQ_FIRST(&client->jobs)) != NULL) {
        settle_turn_cancel(job->turn);
        job_mark_due(job);
        run_due(client);
    }
    curl_multi_cleanup(client->multi);
    curl_global_cleanup();
    poller_fini(&client->poller);
    if (client->wake_fd >= 0)
        close(client->wake_fd);
    free(client->ca_file);
    free(client);
}

settle_status
settle_client_set_ca_file(settle_client *client, const char *path)
{
    struct buf copy = {0};
    size_t size;
    char *text;

    buf_add_text(&copy, path);
    if (buf_release(&copy, &text, &size) != SETTLE_OK)
        return SETTLE_ERR_NOMEM;
    free(client->ca_file);
    client->ca_file = text;
    return SETTLE_OK;
}

settle_status
settle_client_use_loop(settle_client *client, const settle_loop *loop, void *user)
{
    if (client->has_started || loop->size != sizeof *loop || !loop->watch || !loop->set_timer)
        return SETTLE_ERR_USAGE;
    client->loop = *loop;
    client->loop_user = user;
    return SETTLE_OK;
}

settle_status
settle_client_start(settle_client *client, settle_turn *turn, settle_done_fn *done, void *user)
{
    struct job *job = malloc(sizeof *job);

    if (!job)
        return SETTLE_ERR_NOMEM;
    if (settle_turn_set_runner(turn, &client->runner, job) != SETTLE_OK) {
        free(job);
        return SETTLE_ERR_USAGE;
    }
    *job = (struct job){.client = client, .turn = turn, .done = done, .user = user};
    TAILQ_INSERT_TAIL(&client->jobs, job, all);
    client->has_started = true;
    job_mark_due(job);
    update_loop(client);
    return SETTLE_OK;
}

static bool
has_own_loop(const settle_client *client)
{
    return client->loop_user == &client->poller;
}

settle_status
settle_client_wait(settle_client *client)
{
    settle_status status = has_own_loop(client) ? SETTLE_OK : SETTLE_ERR_USAGE;

    while (status == SETTLE_OK && !TAILQ_EMPTY(&client->jobs))
        status = poller_run_once(&client->poller, client);
    return status;
}

settle_status
settle_client_run(settle_client *client, settle_turn *turn)
{
    settle_status status =
        has_own_loop(client) ? settle_client_start(client, turn, NULL, NULL) : SETTLE_ERR_USAGE;

    if (status == SETTLE_OK)
        status = settle_client_wait(client);
    return status == SETTLE_OK ? settle_turn_status(turn) : status;
}
