#include "oracle/answer.h"

#include "oracle/binary.h"

/*
 * Each is a run of events' data, each ended by |, with ' for " and ` for \". $w stands for the
 * words, $s for the serial number and $p for the one before, $i for the index, $c for a call's id,
 * $} for the brace that ends its arguments, $u for the prompt's tokens, and $r for the reason.
 */
struct phrases {
    const char *start, *thinking, *server_tool, *text_start, *delta, *text_end, *call, *finish;
    const char *open_server_call, *late_server_result, *last;
    const char *reasons[FINISH_COUNT];
};

#define BLOCK_START(block) "{'type':'content_block_start','index':$i,'content_block':" block "}|"
#define BLOCK_DELTA(delta) "{'type':'content_block_delta','index':$i,'delta':" delta "}|"
#define BLOCK_STOP "{'type':'content_block_stop','index':$i}|"

static const struct phrases anthropic = {
    .start = "{'type':'message_start','message':{'id':'msg_$s','content':[],"
             "'usage':{'input_tokens':$u}}}|",
    .thinking = BLOCK_START("{'type':'thinking','thinking':''}")
        BLOCK_DELTA("{'type':'thinking_delta','thinking':'$w'}")
            BLOCK_DELTA("{'type':'signature_delta','signature':'sig$s'}") BLOCK_STOP,
    .server_tool = BLOCK_START("{'type':'server_tool_use','id':'srv_$s','name':'web_search'}")
        BLOCK_STOP BLOCK_START("{'type':'web_search_tool_result','tool_use_id':'srv_$s'}")
            BLOCK_STOP,
    .open_server_call =
        BLOCK_START("{'type':'server_tool_use','id':'open_$s','name':'web_search'}") BLOCK_STOP,
    .late_server_result =
        BLOCK_START("{'type':'web_search_tool_result','tool_use_id':'open_$p'}") BLOCK_STOP,
    .text_start = BLOCK_START("{'type':'text','text':''}"),
    .delta = BLOCK_DELTA("{'type':'text_delta','text':'$w'}"),
    .text_end = BLOCK_STOP,
    .call = BLOCK_START("{'type':'tool_use','id':'$c','name':'look','input':{}}")
        BLOCK_DELTA("{'type':'input_json_delta','partial_json':'{`at`:`'}")
            BLOCK_DELTA("{'type':'input_json_delta','partial_json':'$w`$}'}") BLOCK_STOP,
    .finish = "{'type':'message_delta','delta':{'stop_reason':'$r'},'usage':{'output_tokens':7}}|"
              "{'type':'message_stop'}|",
    .reasons = {"end_turn", "max_tokens", "pause_turn", "refusal", "novel"},
};

#define CHUNK(delta) "{'choices':[{'index':0,'delta':" delta "}]}|"

static const struct phrases chat = {
    .start = CHUNK("{'role':'assistant'}"),
    .thinking = CHUNK("{'reasoning_content':'$w'}"),
    .delta = CHUNK("{'content':'$w'}"),
    .call = CHUNK("{'tool_calls':[{'index':$i,'id':'$c','function':{'name':'look'}}]}")
        CHUNK("{'tool_calls':[{'index':$i,'function':{'arguments':'{`at`:`$w`$}'}}]}"),
    .finish = "{'choices':[{'index':0,'delta':{},'finish_reason':'$r'}]}|",
    .last = "{'choices':[],'usage':{'prompt_tokens':$u,'completion_tokens':7}}|[DONE]|",
    .reasons = {"stop", "length", "novel", "content_filter", "novel"},
};

#define ITEM(step, item) \
    "{'type':'response.output_item." step "','output_index':$i,'item':" item "}|"
#define INCOMPLETE(reason) "'status':'incomplete','incomplete_details':{'reason':'" reason "'}"

static const struct phrases responses = {
    .start = "{'type':'response.created','response':{'id':'resp_$s'}}|",
    .thinking = ITEM("done", "{'type':'reasoning','id':'rs_$s','encrypted_content':'sig$s',"
                             "'summary':[{'type':'summary_text','text':'$w'}]}"),
    .server_tool = ITEM("done", "{'type':'mcp_call','id':'mcp_$s'}"),
    .text_start = ITEM("added", "{'type':'message','id':'msg_$s'}"),
    .delta = "{'type':'response.output_text.delta','output_index':$i,'delta':'$w'}|",
    .text_end = ITEM("done", "{'type':'message','id':'msg_$s'}"),
    .call = ITEM("done", "{'type':'function_call','id':'fc_$s_$i','call_id':'$c','name':'look',"
                         "'arguments':'{`at`:`$w`$}'}"),
    .finish =
        "{'type':'response.done','response':{$r,'usage':{'input_tokens':$u,'output_tokens':7}}}|",
    .reasons = {"'status':'completed'", INCOMPLETE("max_output_tokens"),
                "'status':'completed','end_turn':false", INCOMPLETE("content_filter"),
                INCOMPLETE("novel")},
};

#define PART(part) "{'candidates':[{'content':{'parts':[" part "]}}]}|"

static const struct phrases gemini = {
    .thinking = PART("{'text':'$w','thought':true,'thoughtSignature':'sig$s'}"),
    .server_tool = PART("{'executableCode':{'code':'$w'}}"),
    .delta = PART("{'text':'$w'}"),
    .call = PART("{'functionCall':{'id':'$c','name':'look','args':{'at':'$w'$}}}"),
    .finish = "{'candidates':[{'finishReason':'$r'}],'usageMetadata':{'promptTokenCount':$u}}|",
    .reasons = {"STOP", "MAX_TOKENS", "NOVEL", "SAFETY", "NOVEL"},
};

#define CONVERSE_START(start) "{'contentBlockStart':{'contentBlockIndex':$i,'start':" start "}}|"
#define CONVERSE_DELTA(delta) "{'contentBlockDelta':{'contentBlockIndex':$i,'delta':" delta "}}|"
#define CONVERSE_STOP "{'contentBlockStop':{'contentBlockIndex':$i}}|"

/* A server's result has an index of its own, which here is far from any other. */
static const struct phrases converse = {
    .start = "{'messageStart':{'role':'assistant'}}|",
    .thinking = CONVERSE_DELTA("{'reasoningContent':{'text':'$w'}}")
        CONVERSE_DELTA("{'reasoningContent':{'signature':'sig$s'}}") CONVERSE_STOP,
    .server_tool = CONVERSE_START(
        "{'toolUse':{'toolUseId':'srv_$s','name':'search','type':'server_tool_use'}}") CONVERSE_STOP
    "{'contentBlockStart':{'contentBlockIndex':99,'start':{'toolResult':{'toolUseId':'srv_$s'}}}}|"
    "{'contentBlockStop':{'contentBlockIndex':99}}|",
    .delta = CONVERSE_DELTA("{'text':'$w'}"),
    .text_end = CONVERSE_STOP,
    .call = CONVERSE_START("{'toolUse':{'toolUseId':'$c','name':'look'}}")
        CONVERSE_DELTA("{'toolUse':{'input':'{`at`:`'}}")
            CONVERSE_DELTA("{'toolUse':{'input':'$w`$}'}}") CONVERSE_STOP,
    .finish = "{'messageStop':{'stopReason':'$r'}}|",
    .last = "{'metadata':{'usage':{'inputTokens':$u,'outputTokens':7}}}|",
    .reasons = {"end_turn", "max_tokens", "novel", "content_filtered", "novel"},
};

static const struct phrases *const dialects[] = {NULL,       &anthropic, &chat,
                                                 &responses, &gemini,    &converse};

struct writer {
    struct buf *out;
    const struct answer *answer;
    size_t index;
};

static void expand(const struct writer *writer, const char *pattern);

static void
expand_variable(const struct writer *writer, char name)
{
    const struct answer *answer = writer->answer;

    if (name == 'w')
        expand(writer, answer->words);
    else if (name == 'c')
        expand(writer, answer->call_id ? answer->call_id : "call_$s_$i");
    else if (name == 'r')
        expand(writer, dialects[answer->dialect]->reasons[answer->finish]);
    else if (name == 'u')
        buf_printf(writer->out, "%zu", answer->prompt_tokens);
    else if (name == '}')
        expand(writer, answer->has_cut_arguments ? "" : "}");
    else
        buf_printf(writer->out, "%zu",
                   name == 'i' ? writer->index : answer->serial - (name == 'p'));
}

static void
expand(const struct writer *writer, const char *pattern)
{
    for (const char *at = pattern; *at; at++) {
        if (*at == '$')
            expand_variable(writer, *++at);
        else if (*at == '|')
            buf_add_text(writer->out, at[1] ? "\n\ndata: " : "\n\n");
        else if (*at == '`')
            buf_add_text(writer->out, "\\\"");
        else
            buf_add_char(writer->out, (char)(*at == '\'' ? '"' : *at));
    }
}

static void
write_events(const struct writer *writer, const char *pattern)
{
    if (pattern) {
        buf_add_text(writer->out, "data: ");
        expand(writer, pattern);
    }
}

static void
write_block(struct writer *writer, const char *pattern)
{
    write_events(writer, pattern);
    writer->index++;
}

static size_t
write_as_events(struct buf *out, const struct answer *answer)
{
    const struct phrases *phrases = dialects[answer->dialect];
    struct writer writer = {out, answer, 0};
    size_t signal_end;

    write_events(&writer, phrases->start);
    if (answer->finishes_server_call)
        write_block(&writer, phrases->late_server_result);
    if (answer->has_thinking)
        write_block(&writer, phrases->thinking);
    if (answer->has_server_tool)
        write_block(&writer, phrases->server_tool);
    if (answer->deltas > 0) {
        write_events(&writer, phrases->text_start);
        for (size_t i = 0; i < answer->deltas; i++)
            write_events(&writer, phrases->delta);
        write_block(&writer, phrases->text_end);
    }
    for (size_t i = 0; i < answer->calls; i++)
        write_block(&writer, phrases->call);
    if (answer->leaves_server_call)
        write_block(&writer, phrases->open_server_call);
    if (answer->error) {
        buf_printf(out, "data: %s\n\n", answer->error);
        return out->size - strlen("\n\n");
    }
    write_events(&writer, phrases->finish);
    signal_end = out->size - strlen("\n\n");
    write_events(&writer, phrases->last);
    return signal_end;
}

size_t
write_answer(struct buf *out, const struct answer *answer)
{
    struct buf events = {0};
    settle_str events_after;
    size_t signal_end;

    if (answer->dialect != SETTLE_DIALECT_BEDROCK && !answer->is_invoked)
        return write_as_events(out, answer);
    signal_end = write_as_events(&events, answer) + strlen("\n\n");
    add_events_as_frames(out, str_prefix(buf_str(&events), signal_end));
    events_after = str_after(buf_str(&events), signal_end);
    signal_end = out->size;
    add_events_as_frames(out, events_after);
    buf_fini(&events);
    return signal_end;
}
