/* What is carried from one turn into the next requests: reasoning, a container and a note. */
#include "unit/frames.h"
#include "unit/talk.h"

TestSuite(carrying, .init = talk_open, .fini = talk_close);

/* clang-format off */
#define HI_IN(container) A_START_WITH("'container':" container) A_TEXT(0, "Hi") A_END("end_turn")
#define CLAUDE_WITH(json) MODEL(.name = "claude-x", .params = json_of(json))

Test(carrying, reasoning_reaches_the_other_models_of_its_lineage)
{
    talk_turn(CLAUDE, "Go", NAMES(A_START A_THINKING(0, "Hm", "SIGNED") A_TEXT(1, "Hi") A_END("end_turn")));
    talk_turn(GPT, "Go", NAMES(R_DONE(0, R_REASONING("rs", "'summary':[],'encrypted_content':'SEALED'"))
                               R_TEXT(1, "m", "Hi") R_END));
    talk_turn(GEMINI_MODEL, "Go", NAMES(G_PART("'text':'Hi','thoughtSignature':'OWN'") G_END("STOP")));
    assert_has(talk_export(MODEL(.name = "claude-haiku-5-5"), "On"), "SIGNED");
    assert_has(talk_export(MODEL(.name = "gpt-6-luna"), "On"), "SEALED");
    assert_has(talk_export(GEMINI_MODEL, "On"), "OWN");
    assert_lacks(talk_export(MODEL(.name = "gemini-4-argon"), "On"), "OWN");
}

Test(carrying, the_latest_container_goes_back_unless_the_caller_has_one)
{
    talk_turn(CLAUDE, "Go", NAMES(HI_IN("{'id':'old'}")));
    talk_turn(CLAUDE, "Go", NAMES(HI_IN("{'id':'new','expires_at':'2999-01-01T00:00:00Z'}")));
    talk_turn(CLAUDE, "Go", NAMES(HI_IN("null")));
    ASSERT_HAS_JSON(talk_export(MODEL(.name = "claude-y"), "On"), "'container':'new'");
    ASSERT_HAS_JSON(talk_export(CLAUDE_WITH("{'container':'mine'}"), "On"), "'container':'mine'");
    ASSERT_HAS_JSON(talk_export(CLAUDE_WITH("{'container':{'skills':[]}}"), "On"),
                    "'container':{'id':'new','skills':[]}");
}

Test(carrying, an_expired_container_stays_behind)
{
    talk_turn(CLAUDE, "Go", NAMES(HI_IN("{'id':'old'}")));
    talk_turn(CLAUDE, "Go", NAMES(HI_IN("{'id':'new','expires_at':'2020-01-01T00:00:00.5Z'}")));
    assert_lacks(talk_export(CLAUDE, "On"), "container");
}

Test(carrying, a_note_joins_the_prompt_of_its_own_turn)
{
    const char *joined = "{'role':'user','content':'It is noon.\\nGo'}";

    talk.note = "It is noon.";
    talk_turn(CHAT_MODEL, "Go", NAMES(C_TEXT("Hi") C_END("stop")));
    ASSERT_HAS_JSON(talk.body, joined);
    talk.note = NULL;
    ASSERT_HAS_JSON(talk_export(CHAT_MODEL, "On"), joined);
}
/* clang-format on */
