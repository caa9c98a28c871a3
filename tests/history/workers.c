#include "history/workers.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { DEFAULT_KILLS = 40, CONVERSATIONS = 4, MOST_TURNS = 2000 };

pid_t
start_worker(int (*work)(int index, void *context), int index, void *context)
{
    pid_t worker = fork();

    cr_assert_neq(worker, -1);
    if (worker == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        _exit(work(index, context));
    }
    return worker;
}

void
assert_succeeds(pid_t worker)
{
    int status;

    cr_assert_eq(waitpid(worker, &status, 0), worker);
    cr_assert_eq(status, 0, "a worker ended with wait status %#x", status);
}

void
kill_worker(pid_t worker)
{
    int status;

    cr_assert(kill(worker, SIGKILL) == 0 && waitpid(worker, &status, 0) == worker);
    cr_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

void
run_workers(int (*work)(int index, void *context))
{
    pid_t workers[WORKERS];

    place_location();
    for (int i = 0; i < WORKERS; i++)
        workers[i] = start_worker(work, i, NULL);
    for (int i = 0; i < WORKERS; i++)
        assert_succeeds(workers[i]);
}

long
kill_count(void)
{
    const char *setting = getenv("SETTLE_TEST_KILLS");

    return setting ? strtol(setting, NULL, 10) : DEFAULT_KILLS;
}

void *
shared_memory(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    cr_assert_neq(memory, MAP_FAILED);
    return memory;
}

const char *
answer_json(const char *text)
{
    return json_of("{'type':'message','role':'assistant','model':'m','content':[{'type':'text',"
                   "'text':'%s'},{'type':'tool_use','id':'call','name':'tool','input':{}}],"
                   "'stop_reason':'tool_use','usage':{'input_tokens':10,'output_tokens':5}}",
                   text);
}

static void
respond(settle_stream *stream, const char *response)
{
    if (settle_stream_feed(stream, response, strlen(response)) == SETTLE_OK)
        settle_stream_finish(stream);
}

settle_stream *
stream_of(const char *response)
{
    settle_stream *stream;

    ASSERT_OK(settle_stream_new(&stream, SETTLE_DIALECT_ANTHROPIC));
    respond(stream, response);
    return stream;
}

struct race {
    const char *location;
    settle_config *config;
    int turns;
    atomic_int started, ended;
    struct {
        settle_status status;
        char call_id[32];
        int times_stored;
    } reports[MOST_TURNS];
};

static int64_t
now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void
drive(settle_turn *turn, const char *response)
{
    for (settle_step step; (step = settle_turn_step(turn, now_ms())) != SETTLE_STEP_DONE;) {
        if (step == SETTLE_STEP_SEND)
            respond(settle_turn_stream(turn), response);
        else
            usleep(1000);
    }
}

static const char *
conversation_of(int number)
{
    return text_of("c%d", (int)(mix_bits((uint64_t)number) % CONVERSATIONS));
}

static settle_status
take_turn(struct race *race, settle_history *history, int number)
{
    const char *text = text_of("%d", number);
    settle_turn *turn;
    settle_status status = settle_turn_new(&turn, race->config, history, conversation_of(number));

    if (status == SETTLE_OK)
        status = settle_turn_add_text(turn, text, strlen(text));
    if (status == SETTLE_OK) {
        drive(turn, answer_json(text));
        status = settle_turn_status(turn);
    }
    if (status == SETTLE_OK)
        (void)snprintf(race->reports[number].call_id, sizeof race->reports[number].call_id, "%s",
                       settle_block_id(settle_message_call(settle_turn_message(turn), 0)));
    settle_turn_free(turn);
    return status;
}

static int
take_turns(int index, void *context)
{
    struct race *race = context;
    settle_history *history;
    settle_status status = settle_history_open(&history, race->location, SETTLE_HISTORY_CREATE);

    if (status != SETTLE_OK)
        (void)fprintf(stderr, "worker %d: %s\n", index, settle_history_error(history));
    for (int number; (number = race->started++) < race->turns; race->ended++)
        race->reports[number].status =
            status == SETTLE_OK ? take_turn(race, history, number) : status;
    settle_history_close(history);
    return (int)status;
}

struct audit {
    struct race *race;
    int prompt; /* the number of the prompt that waits for its answer, or -1 */
    struct map call_ids;
    int answers;
};

static void
audit_message(const settle_message *message, void *context)
{
    struct audit *audit = context;
    settle_str text = settle_message_text(message), id;
    int number = (int)str_take_number(&text);

    if (message->role == SETTLE_ROLE_USER) {
        cr_assert_eq(audit->prompt, -1);
        audit->prompt = number;
    } else if (message->role == SETTLE_ROLE_ASSISTANT) {
        cr_assert_eq(number, audit->prompt);
        audit->prompt = -1;
        audit->answers++;
        audit->race->reports[number].times_stored++;
        id = str_of(settle_block_id(settle_message_call(message, 0)));
        assert_str(id, audit->race->reports[number].call_id);
        cr_assert_eq(map_get(&audit->call_ids, id), MAP_NONE);
        map_set(&audit->call_ids, id, 0);
    }
}

static int
occurrences(const char *text, const char *part)
{
    int count = 0;

    for (; (text = strstr(text, part)) != NULL; text++)
        count++;
    return count;
}

static void
audit_conversation(struct race *race, settle_history *history, const char *name)
{
    struct audit audit = {.race = race, .prompt = -1};
    settle_usage committed, wasted;
    settle_turn *turn;
    char *body;
    size_t size;

    ASSERT_OK(settle_history_messages(history, name, audit_message, &audit));
    cr_assert_eq(audit.prompt, -1);
    ASSERT_OK(settle_history_usage(history, name, &committed, &wasted));
    cr_assert_eq(committed.output, 5 * (int64_t)audit.answers);
    ASSERT_OK(settle_turn_new(&turn, race->config, history, name));
    ASSERT_OK(settle_turn_export(turn, &body, &size));
    cr_assert_eq(occurrences(body, "\"tool_use\""), audit.answers);
    cr_assert_eq(occurrences(body, "\"tool_result\""), audit.answers);
    settle_free(body);
    settle_turn_free(turn);
    map_fini(&audit.call_ids);
}

static void
audit_race(struct race *race)
{
    settle_history *history = open_at(race->location);
    int committed = 0;

    for (int i = 0; i < CONVERSATIONS; i++)
        audit_conversation(race, history, text_of("c%d", i));
    for (int i = 0; i < race->turns; i++) {
        settle_status status = race->reports[i].status;

        cr_assert(status == SETTLE_OK || status == SETTLE_ERR_CONFLICT, "turn %d: %s", i,
                  settle_status_text(status));
        cr_assert_eq(race->reports[i].times_stored, status == SETTLE_OK, "turn %d", i);
        committed += status == SETTLE_OK;
    }
    cr_log_info("%d commits and %d conflicts", committed, race->turns - committed);
    settle_history_close(history);
}

void
race(const char *location, int turns, void (*meddle)(void), int meddlings)
{
    const settle_model model = {.size = sizeof model,
                                .name = "m",
                                .dialect = SETTLE_DIALECT_ANTHROPIC,
                                .url = "http://127.0.0.1:1"};
    struct race *race = shared_memory(sizeof *race);
    pid_t workers[WORKERS];

    cr_assert_leq(turns, MOST_TURNS);
    race->location = location;
    race->turns = turns;
    ASSERT_OK(settle_config_new(&race->config));
    ASSERT_OK(settle_config_add_model(race->config, &model));
    for (int i = 0; i < WORKERS; i++)
        workers[i] = start_worker(take_turns, i, race);
    for (int i = 1; i <= meddlings; i++) {
        while (race->ended < turns * i / (meddlings + 1))
            usleep(1000);
        meddle();
    }
    for (int i = 0; i < WORKERS; i++)
        assert_succeeds(workers[i]);
    audit_race(race);
    settle_config_free(race->config);
}
