/*
 * Many turns on one loop. To a turn the client is an ordinary host, on the public API alone.
 *
 * Invariants:
 * 1. libcurl's callbacks only feed streams and mark lanes as due. Turns are stepped, and transfers
 *    started and stopped, after libcurl has returned.
 * 2. A lane has a transfer only while its turn has a request. If the turn is freed inside libcurl,
 *    the lane outlives it, and is due.
 * 3. `first_deadline` is never later than any lane's deadline. It may be earlier: silence is pushed
 *    back by every byte, and finding that out when the timer fires is cheaper than keeping up.
 * 4. Time in which the client was held up, and so heard no socket, never counts against a server.
 */
#include "base/str.h"
#include "client/own_loop.h"
#include "client/ring.h"
#include "client/transfer.h"
#include "client/waker.h"
#include "os/clock.h"
#include "os/socket.h"

#include <stdlib.h>

enum {
    /* Shorter work is usual, and counting it would stretch a busy client's timeouts. */
    LEAST_HOLD_UP_MS = 10,
    /* How often a client that is being freed looks whether the history has done with its turns. */
    STORE_CHECK_MS = 1
};

struct moment {
    int64_t now;     /* On monotonic_ms(). */
    int64_t held_ms; /* For how long the client had been held up by then, in all. */
};

/* One turn that the client runs. */
struct lane {
    settle_client *client;
    settle_turn *turn; /* NULL once it has been freed. */
    settle_done_fn *done;
    void *user;
    struct transfer *transfer;
    struct moment stepped;
    struct ring all, due;
};

/* What a forked child cannot share with its parent. */
struct io {
    uv_pid_t process;
    struct network *network;
    struct waker *waker;
    struct own_loop *own_loop; /* NULL on the host's loop. */
};

struct settle_client {
    settle_runner runner;
    struct trust *trust;
    struct io io;
    struct host_loop loop;
    void *waker_slot;
    bool is_watching_waker, has_started, is_closing;

    int64_t epoch_ms;   /* What turns' clock, Unix time that is never set back, adds to ours. */
    struct moment woke; /* When the loop last called the client. */
    int64_t held_ms;
    int64_t first_deadline, timer_deadline;
    struct ring lanes, due;
};

static void
note_waking(settle_client *client)
{
    client->woke = (struct moment){monotonic_ms(), client->held_ms};
}

static struct moment
read_clock(settle_client *client)
{
    int64_t now = monotonic_ms(), busy_ms = now - client->woke.now;

    if (busy_ms >= LEAST_HOLD_UP_MS)
        client->held_ms = client->woke.held_ms + busy_ms;
    return (struct moment){now, client->held_ms};
}

/* The clock of transfers, which stands still while the client is held up. */
static int64_t
listening_ms(struct moment moment)
{
    return moment.now - moment.held_ms;
}

static int64_t
shifted(int64_t deadline, int64_t by_ms)
{
    return deadline == INT64_MAX ? deadline : deadline + by_ms;
}

/* Whether the turn is due for a reason of its own, such as a cancel, and not by the clock. */
static bool
is_urgent(const struct lane *lane)
{
    return settle_turn_deadline(lane->turn) <= lane->stepped.now + lane->client->epoch_ms;
}

static int64_t
turn_deadline(const struct lane *lane)
{
    const settle_client *client = lane->client;
    int64_t grace_ms =
        lane->transfer && !is_urgent(lane) ? client->held_ms - lane->stepped.held_ms : 0;

    return shifted(settle_turn_deadline(lane->turn), grace_ms - client->epoch_ms);
}

static int64_t
lane_deadline(const struct lane *lane)
{
    int64_t turns = turn_deadline(lane);
    int64_t transfers = lane->transfer
                            ? shifted(transfer_deadline(lane->transfer), lane->client->held_ms)
                            : INT64_MAX;

    return MIN(turns, transfers);
}

static void
mark_due(void *owner)
{
    struct lane *lane = owner;

    ring_join(&lane->client->due, &lane->due);
}

/* Brings the loop up to date: with no lane, it has nothing of ours to wait for. */
static void
update_loop(settle_client *client)
{
    const struct host_loop *loop = &client->loop;
    bool has_lanes = ring_first(&client->lanes) != NULL;
    int64_t deadline = ring_first(&client->due)
                           ? 0
                           : MIN(client->first_deadline, network_deadline(client->io.network));

    if (has_lanes != client->is_watching_waker) {
        loop->callbacks.watch(waker_socket(client->io.waker), has_lanes ? SETTLE_READABLE : 0,
                              &client->waker_slot, loop->user);
        client->waker_slot = has_lanes ? client->waker_slot : NULL;
        client->is_watching_waker = has_lanes;
    }
    if (!has_lanes)
        deadline = client->first_deadline = INT64_MAX;
    if (deadline < client->timer_deadline || (!has_lanes && client->timer_deadline != INT64_MAX)) {
        int64_t delay_ms = deadline - monotonic_ms();

        client->timer_deadline = deadline;
        loop->callbacks.set_timer(has_lanes ? MAX(delay_ms, 0) : -1, loop->user);
    }
}

static void
stop_transfer(struct lane *lane)
{
    transfer_free(lane->transfer);
    lane->transfer = NULL;
}

static void
start_transfer(struct lane *lane)
{
    settle_client *client = lane->client;
    struct transfer_terms terms = {client->io.network, client->trust, lane->turn, mark_due, lane};

    lane->transfer = transfer_new(&terms, listening_ms(read_clock(client)));
    if (!lane->transfer) {
        settle_stream_abort(settle_turn_stream(lane->turn), SETTLE_FAULT_NO_MEMORY,
                            settle_status_text(SETTLE_ERR_NOMEM));
        mark_due(lane);
    }
}

static void
remove_lane(struct lane *lane)
{
    stop_transfer(lane);
    ring_leave(&lane->due);
    ring_leave(&lane->all);
    free(lane);
}

/* Says whether the turn has ended. */
static bool
step_turn(struct lane *lane, struct moment moment)
{
    int64_t now = moment.now + lane->client->epoch_ms;
    bool has_timed_out =
        lane->transfer && !is_urgent(lane) && settle_turn_deadline(lane->turn) <= now;
    settle_step step;

    lane->stepped = moment;
    step = settle_turn_step(lane->turn, now);
    if (step == SETTLE_STEP_RECEIVE)
        return false;
    if (has_timed_out)
        transfer_shun_connection(lane->transfer);
    stop_transfer(lane);
    if (step == SETTLE_STEP_SEND)
        start_transfer(lane);
    return step == SETTLE_STEP_DONE;
}

static void
finish_lane(struct lane *lane)
{
    settle_turn *turn = lane->turn;
    settle_done_fn *done = lane->done;
    void *user = lane->user;

    remove_lane(lane);
    settle_turn_set_runner(turn, NULL, NULL);
    if (done)
        done(turn, user);
}

static void
run_lane(struct lane *lane)
{
    settle_client *client = lane->client;
    bool has_news =
        !lane->transfer || transfer_tend(lane->transfer, listening_ms(read_clock(client)));
    struct moment moment = read_clock(client);

    if ((has_news || turn_deadline(lane) <= moment.now) && step_turn(lane, moment)) {
        finish_lane(lane);
    } else {
        int64_t deadline = lane_deadline(lane);

        client->first_deadline = MIN(client->first_deadline, deadline);
    }
}

static void
run_due(settle_client *client)
{
    struct lane *lane;

    while ((lane = ring_pop(&client->due)) != NULL) {
        if (lane->turn)
            run_lane(lane);
        else
            remove_lane(lane);
    }
    read_clock(client);
    update_loop(client);
}

/* The deadline of a turn that has woken the client has passed, so this finds those too. */
static void
mark_expired(settle_client *client)
{
    int64_t now = read_clock(client).now;

    client->first_deadline = INT64_MAX;
    for (const struct ring *link = client->lanes.next; link->owner; link = link->next) {
        struct lane *lane = link->owner;
        int64_t deadline = lane->turn ? lane_deadline(lane) : now;

        if (deadline <= now)
            mark_due(lane);
        else
            client->first_deadline = MIN(client->first_deadline, deadline);
    }
}

void
settle_client_on_ready(settle_client *client, int fd, int readiness)
{
    note_waking(client);
    if (fd == waker_socket(client->io.waker)) {
        waker_reset(client->io.waker);
        mark_expired(client);
    } else {
        network_on_ready(client->io.network, fd, readiness);
    }
    run_due(client);
}

void
settle_client_on_timer(settle_client *client)
{
    note_waking(client);
    client->timer_deadline = INT64_MAX;
    network_on_timer(client->io.network);
    if (client->woke.now >= client->first_deadline)
        mark_expired(client);
    run_due(client);
}

static void
wake(void *user)
{
    const settle_client *client = user;

    waker_wake(client->io.waker);
}

static void
let_go(void *slot)
{
    struct lane *lane = slot;
    settle_client *client = lane->client;

    settle_turn_set_runner(lane->turn, NULL, NULL);
    if (network_is_running(client->io.network)) {
        lane->turn = NULL;
        if (lane->transfer)
            transfer_forget_turn(lane->transfer);
        mark_due(lane);
    } else {
        remove_lane(lane);
        update_loop(client);
    }
}

static void
close_io(const struct io *io)
{
    network_free(io->network);
    own_loop_free(io->own_loop);
    waker_free(io->waker);
}

/* It changes nothing if it fails. */
static settle_status
open_io(settle_client *client, bool has_own_loop)
{
    struct io io = {.process = uv_os_getpid()};
    settle_status status = descriptors_are_spare() ? SETTLE_OK : SETTLE_ERR_SYSTEM;

    if (status == SETTLE_OK && has_own_loop)
        status = own_loop_new(&io.own_loop, client);
    if (status == SETTLE_OK)
        status = waker_new(&io.waker);
    if (status == SETTLE_OK && !(io.network = network_new(&client->loop, transfer_note_end)))
        status = SETTLE_ERR_NOMEM;
    if (status != SETTLE_OK) {
        close_io(&io);
        return status;
    }
    client->io = io;
    if (has_own_loop)
        client->loop = (struct host_loop){own_loop_callbacks, io.own_loop};
    return SETTLE_OK;
}

static bool
is_inherited(const struct io *io)
{
    return io->process != uv_os_getpid();
}

/* A forked child abandons its parent's, since even to close them would be felt in the parent. */
static settle_status
claim_io(settle_client *client)
{
    if (!is_inherited(&client->io))
        return SETTLE_OK;
    return ring_first(&client->lanes) ? SETTLE_ERR_USAGE
                                      : open_io(client, client->io.own_loop != NULL);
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
        .runner = {.size = sizeof(settle_runner),
                   .wake = wake,
                   .let_go = let_go,
                   .user = client,
                   .queues_store_work = true},
        .epoch_ms = clock_us(CLOCK_REALTIME) / 1000 - monotonic_ms(),
        .first_deadline = INT64_MAX,
        .timer_deadline = INT64_MAX,
    };
    ring_init(&client->lanes, NULL);
    ring_init(&client->due, NULL);
    status = open_io(client, true);
    if (status == SETTLE_OK)
        status = trust_new(&client->trust);
    if (status != SETTLE_OK) {
        settle_client_free(client);
        return status;
    }
    *out = client;
    return SETTLE_OK;
}

static void
cancel_lanes(settle_client *client)
{
    client->is_closing = true;
    for (const struct ring *link = client->lanes.next; link->owner; link = link->next) {
        const struct lane *lane = link->owner;

        settle_turn_cancel(lane->turn);
    }
    /* The host's loop does not run in here, so the waker is looked at by hand. */
    while (ring_first(&client->lanes)) {
        settle_client_on_ready(client, waker_socket(client->io.waker), SETTLE_READABLE);
        if (ring_first(&client->lanes))
            uv_sleep(STORE_CHECK_MS);
    }
}

void
settle_client_free(settle_client *client)
{
    if (!client)
        return;
    if (!is_inherited(&client->io)) {
        cancel_lanes(client);
        close_io(&client->io);
    }
    curl_global_cleanup();
    trust_free(client->trust);
    free(client);
}

settle_status
settle_client_set_ca_file(settle_client *client, const char *path)
{
    return trust_only(client->trust, path);
}

settle_status
settle_client_use_loop(settle_client *client, const settle_loop *loop, void *user)
{
    if (client->has_started || loop->size != sizeof *loop || !loop->watch || !loop->set_timer)
        return SETTLE_ERR_USAGE;
    if (!is_inherited(&client->io))
        own_loop_free(client->io.own_loop);
    client->io.own_loop = NULL;
    client->loop = (struct host_loop){*loop, user};
    return SETTLE_OK;
}

settle_status
settle_client_start(settle_client *client, settle_turn *turn, settle_done_fn *done, void *user)
{
    settle_status status = client->is_closing ? SETTLE_ERR_CANCELLED : claim_io(client);
    struct lane *lane;

    if (status != SETTLE_OK)
        return status;
    lane = malloc(sizeof *lane);
    if (!lane)
        return SETTLE_ERR_NOMEM;
    if (settle_turn_set_runner(turn, &client->runner, lane) != SETTLE_OK) {
        free(lane);
        return SETTLE_ERR_USAGE;
    }
    *lane = (struct lane){.client = client, .turn = turn, .done = done, .user = user};
    ring_init(&lane->all, lane);
    ring_init(&lane->due, lane);
    ring_join(&client->lanes, &lane->all);
    client->has_started = true;
    mark_due(lane);
    update_loop(client);
    return SETTLE_OK;
}

settle_status
settle_client_wait_once(settle_client *client, int64_t timeout_ms)
{
    if (!client->io.own_loop)
        return SETTLE_ERR_USAGE;
    if (!ring_first(&client->lanes))
        return SETTLE_OK;
    return own_loop_run_once(client->io.own_loop, timeout_ms < 0 ? INT64_MAX : timeout_ms);
}

settle_status
settle_client_wait(settle_client *client)
{
    settle_status status;

    do
        status = settle_client_wait_once(client, -1);
    while (status == SETTLE_OK && ring_first(&client->lanes));
    return status;
}

settle_status
settle_client_run(settle_client *client, settle_turn *turn)
{
    settle_status status =
        client->io.own_loop ? settle_client_start(client, turn, NULL, NULL) : SETTLE_ERR_USAGE;

    if (status == SETTLE_OK)
        status = settle_client_wait(client);
    return status == SETTLE_OK ? settle_turn_status(turn) : status;
}
