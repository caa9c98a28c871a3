/*
 * Turns over libcurl's multi interface. To a turn it is an ordinary host, on the public API alone.
 *
 * Invariants:
 * 1. libcurl's callbacks only feed streams and mark jobs as due. Turns are stepped, and handles
 *    added and removed, after libcurl has returned.
 * 2. A job has a transfer only while its turn has a request.
 * 3. `first_deadline` is never later than any job's deadline. It may be earlier: silence is pushed
 *    back by every byte, and finding that out when the timer fires is cheaper than keeping up.
 */
#ifndef CLIENT_CLIENT_H
#define CLIENT_CLIENT_H

#include "base/buf.h"
#include "client/poller.h"

#include <curl/curl.h>
#include <settle/client.h>
#include <sys/queue.h>

/* One request. Zeroed, there is none. */
struct transfer {
    CURL *easy;
    struct curl_slist *headers;
    int sends;
    bool is_interim; /* The headers that are arriving are those of a 1xx. */
    char error[CURL_ERROR_SIZE];
};

struct job {
    settle_client *client;
    settle_turn *turn;
    settle_done_fn *done;
    void *user;
    struct transfer transfer;
    bool is_due;
    TAILQ_ENTRY(job) all, due;
};

struct settle_client {
    settle_runner runner;
    CURLM *multi;
    char *ca_file;
    settle_loop loop;
    void *loop_user;
    struct poller poller; /* the loop, unless the host has one */
    int wake_fd;
    void *wake_slot;
    bool is_watching_wake, has_started;
    int64_t clock_offset;
    int64_t first_deadline, curl_deadline, timer_deadline;
    TAILQ_HEAD(, job) jobs, due;
};

void job_mark_due(struct job *job);

/* Sends the turn's request. If it cannot, the turn's stream has a fault. */
void transfer_start(struct job *job);
void transfer_stop(struct job *job);

/* Ends the turn's stream as libcurl has ended the transfer. */
void transfer_conclude(struct job *job, CURLcode result);

#endif
