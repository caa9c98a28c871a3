/* Listing, forking and deleting, on either back end. */
#include "history/script.h"

#include <time.h>

static void
list_conversation(const settle_conversation *conversation, void *text)
{
    cr_assert_leq(labs(conversation->time_ms / 1000 - time(NULL)), 3600);
    buf_printf(text, "%s:%d:%d ", conversation->name, (int)conversation->turns,
               conversation->head != 0);
}

static void
assert_list(settle_history *history, const char *wanted)
{
    struct buf text = {0};

    ASSERT_OK(settle_history_list(history, list_conversation, &text));
    assert_str(buf_str(&text), wanted);
    buf_fini(&text);
}

Test(forks, are_listed_in_byte_order)
{
    settle_history *history = open_store();
    const char *many = "";

    assert_list(history, "");
    say(history, "\xc3\xa9", "u:1 a:1");
    say(history, "a", "u:1 h:1 g:on a:1 u:2 a:2");
    ASSERT_OK(settle_history_fork(history, "a", 0, "B"));
    for (int i = 0; i < 253; i++) {
        ASSERT_OK(settle_history_fork(history, "a", 1, text_of("n%03d", i)));
        many = text_of("%sn%03d:1:1 ", many, i);
    }
    assert_list(history, text_of("B:0:0 a:2:1 %s\xc3\xa9:1:1 ", many));
    cr_assert_eq(count_rows("records"), 8);
    settle_history_close(history);
}

Test(forks, keep_whole_turns_and_their_results)
{
    const char *kept[] = {"", "s:rules u:1 a:1+x+y r:x=ok",
                          "s:rules u:1 a:1+x+y r:x=ok k:y=gone u:2 h:2 g:on a:2",
                          "s:rules u:1 a:1+x+y r:x=ok k:y=gone u:2 h:2 g:on a:2 u:3 a:3"};
    settle_history *history = open_store();

    say(history, "root", "s:rules u:1 a:1+x+y r:x=ok u:elsewhere a:2");
    ASSERT_OK(settle_history_fork(history, "root", 1, "a"));
    say(history, "a", "k:y=gone u:2 h:2 g:on a:2 u:3 a:3 c9:gist");
    for (int turns = 0; turns <= 3; turns++) {
        const char *name = text_of("fork%d", turns);

        ASSERT_OK(settle_history_fork(history, "a", turns, name));
        ASSERT_HOLDS(history, name, kept[turns]);
    }
    ASSERT_TEXT(listed(history, "fork0"), "");
    say(history, "fork0", "u:new a:1");
    ASSERT_TEXT(listed(history, "fork0"), "u:new@1 a:1@1");
    settle_history_close(history);
}

Test(forks, need_a_source_and_a_free_name)
{
    settle_history *history = open_store();

    say(history, "a", "u:1 a:1");
    ASSERT_REFUSED(history, settle_history_fork(history, "b", 0, "c"), SETTLE_ERR_NOT_FOUND,
                   "\"b\"");
    ASSERT_REFUSED(history, settle_history_fork(history, "a", 2, "c"), SETTLE_ERR_NOT_FOUND,
                   "no turn 2");
    ASSERT_REFUSED(history, settle_history_fork(history, "a", 1, "a"), SETTLE_ERR_CONFLICT,
                   "already");
    ASSERT_STATUS(settle_history_fork(history, "a", -2, "c"), SETTLE_ERR_USAGE);
    ASSERT_STATUS(settle_history_fork(history, "a", 1, ""), SETTLE_ERR_USAGE);
    ASSERT_STATUS(settle_history_delete(history, "c"), SETTLE_ERR_NOT_FOUND);
    assert_list(history, "a:1:1 ");
    settle_history_close(history);
}

Test(forks, take_an_answer_that_lost)
{
    settle_history *history = open_store();
    struct history_write write = {.conversation = "a"};

    say(history, "a", "u:1 a:1");
    write.base.head = head_of(history, "a");
    say(history, "a", "u:won a:2");
    ASSERT_STATUS(commit_script(history, &write, "u:lost a:2"), SETTLE_ERR_CONFLICT);
    write.is_fork = true;
    ASSERT_REFUSED(history, commit_script(history, &write, "u:lost a:2"), SETTLE_ERR_CONFLICT,
                   "already");
    write.conversation = "b";
    ASSERT_OK(commit_script(history, &write, "u:lost a:2"));
    ASSERT_OK(commit_script(history, &write, "u:lost a:2"));
    ASSERT_HOLDS(history, "b", "u:1 a:1 u:lost a:2");

    ASSERT_OK(settle_history_delete(history, "a"));
    ASSERT_OK(settle_history_delete(history, "b"));
    ASSERT_REFUSED(history, commit_script(history, &write, "u:lost a:2"), SETTLE_ERR_NOT_FOUND,
                   "deleted");
    assert_list(history, "");
    settle_history_close(history);
}

Test(forks, share_an_answer_that_had_landed)
{
    settle_history *history = open_store();
    struct history_write write = {.conversation = "a"};

    ASSERT_OK(commit_script(history, &write, "u:1 a:1+x"));
    write.is_fork = true, write.conversation = "b";
    ASSERT_OK(commit_script(history, &write, "u:1 a:1+x"));
    ASSERT_OK(commit_script(history, &write, "u:1 a:1+x"));
    ASSERT_HOLDS(history, "b", "u:1 a:1+x");
    cr_assert_eq(count_rows("records"), 2);
    settle_history_close(history);
}

Test(forks, of_a_name_that_is_used_again_have_new_heads)
{
    settle_history *history = open_store();
    struct history_write write = {.conversation = "a"};

    say(history, "a", "u:1 a:1");
    write.base.head = head_of(history, "a");
    ASSERT_OK(settle_history_delete(history, "a"));
    ASSERT_STATUS(commit_script(history, &write, "u:2 a:2"), SETTLE_ERR_CONFLICT);
    say(history, "a", "u:1 a:1");
    ASSERT_STATUS(commit_script(history, &write, "u:2 a:2"), SETTLE_ERR_CONFLICT);
    settle_history_close(history);
}

enum { NAMES = 6, STEPS = 300, IMAGES = 20 };

/* What the store should hold: for each conversation, the step at which each turn was said. */
struct model {
    bool exists;
    int turns;
    int steps[STEPS];
};

static const char *
turn_script(int step)
{
    return text_of("i:%d a:%d+call%d", step % IMAGES, step, step);
}

static void
assert_matches(settle_history *history, const struct model *models)
{
    bool is_reached[STEPS] = {0}, is_used[IMAGES] = {0};
    int64_t reached = 0, used = 0;

    for (int i = 0; i < NAMES; i++) {
        const char *script = "";

        for (int turn = 0; turn < models[i].turns; turn++) {
            int step = models[i].steps[turn];

            script = text_of("%s%s%s", script, turn > 0 ? " " : "", turn_script(step));
            reached += !is_reached[step];
            used += !is_used[step % IMAGES];
            is_reached[step] = is_used[step % IMAGES] = true;
        }
        ASSERT_HOLDS(history, text_of("%d", i), script);
    }
    cr_assert_eq(count_rows("records"), 2 * reached);
    cr_assert_eq(count_rows("calls"), reached);
    cr_assert_eq(count_rows("media"), used);
}

Test(forks, leave_exactly_what_is_reached_when_deleted_or_rewound)
{
    settle_history *history = open_store();
    struct model models[NAMES] = {0};
    uint64_t seed = 7;

    for (int step = 0; step < STEPS; step++) {
        int index = (int)random_below(&seed, NAMES), other = (int)random_below(&seed, NAMES);
        struct model *model = &models[index];
        const char *name = text_of("%d", index);
        uint64_t roll = random_below(&seed, 6);

        if (!model->exists && models[other].exists) {
            *model = models[other];
            model->turns -= (int)random_below(&seed, (uint64_t)MIN(model->turns + 1, 4));
            ASSERT_OK(settle_history_fork(history, text_of("%d", other), model->turns, name));
        } else if (model->exists && roll == 0) {
            ASSERT_OK(settle_history_delete(history, name));
            *model = (struct model){0};
            assert_matches(history, models);
        } else if (model->exists && roll == 1) {
            model->turns -= (int)random_below(&seed, (uint64_t)MIN(model->turns + 1, 4));
            ASSERT_OK(settle_history_rewind(history, name, model->turns));
            assert_matches(history, models);
        } else {
            say(history, name, turn_script(step));
            model->exists = true;
            model->steps[model->turns++] = step;
        }
    }
    settle_history_close(history);
}
