/* Frames of each dialect, as json_of() takes them. A, C, R and G name the dialect. */
#ifndef UNIT_FRAMES_H
#define UNIT_FRAMES_H

#define END_OF(array) ((array) + COUNT_OF(array))

/* Tables of frames are laid out by hand. */
/* clang-format off */
#define DATA(json) "data: " json "\n\n"
#define EVENT(type, members) "event: " type "\n" DATA("{'type':'" type "'" members "}")
#define DONE DATA("[DONE]")
#define FFFD "\xef\xbf\xbd"

#define A_START_WITH(members) \
    EVENT("message_start", ",'message':{'type':'message','role':'assistant'," members "}")
#define A_START A_START_WITH("'id':'m1','model':'claude-x','content':[]")
#define A_OPEN(index, block) \
    EVENT("content_block_start", ",'index':" #index ",'content_block':{" block "}")
#define A_DELTA(index, delta) \
    EVENT("content_block_delta", ",'index':" #index ",'delta':{" delta "}")
#define A_CLOSE(index) EVENT("content_block_stop", ",'index':" #index)
#define A_OPEN_TEXT(index) A_OPEN(index, "'type':'text','text':''")
#define A_OPEN_THINKING(index) A_OPEN(index, "'type':'thinking','thinking':''")
#define A_OPEN_CALL(index, id) A_OPEN(index, "'type':'tool_use','id':'" id "','name':'ls','input':{}")
#define A_WORDS(index, text) A_DELTA(index, "'type':'text_delta','text':'" text "'")
#define A_THOUGHT(index, text) A_DELTA(index, "'type':'thinking_delta','thinking':'" text "'")
#define A_SIGN(index, text) A_DELTA(index, "'type':'signature_delta','signature':'" text "'")
#define A_INPUT(index, json) A_DELTA(index, "'type':'input_json_delta','partial_json':'" json "'")
#define A_TEXT(index, text) A_OPEN_TEXT(index) A_WORDS(index, text) A_CLOSE(index)
#define A_THINKING(index, text, signature) \
    A_OPEN_THINKING(index) A_THOUGHT(index, text) A_SIGN(index, signature) A_CLOSE(index)
#define A_CALL(index, id, json) A_OPEN_CALL(index, id) A_INPUT(index, json) A_CLOSE(index)
#define A_REASON(reason) EVENT("message_delta", ",'delta':{'stop_reason':'" reason "'}")
#define A_STOP EVENT("message_stop", "")
#define A_END(reason) A_REASON(reason) A_STOP

#define C_CHOICE(members) DATA("{'model':'chat-x','choices':[{'index':0," members "}]}")
#define C_DELTA(members) C_CHOICE("'delta':{" members "}")
#define C_TEXT(text) C_DELTA("'content':'" text "'")
#define C_THOUGHT(text) C_DELTA("'reasoning_content':'" text "'")
#define C_DETAIL(members) C_DELTA("'reasoning_details':[{" members "}]")
#define C_ENTRY(members) C_DELTA("'tool_calls':[{" members "}]")
#define C_FUNCTION(name, json) "'function':{'name':'" name "','arguments':'" json "'}"
#define C_CALL(index, id, name, json) \
    C_ENTRY("'index':" #index ",'id':'" id "','type':'function'," C_FUNCTION(name, json))
#define C_INPUT(index, json) C_ENTRY("'index':" #index ",'function':{'arguments':'" json "'}")
#define C_REASON(reason) C_CHOICE("'delta':{},'finish_reason':'" reason "'")
#define C_USAGE(members) DATA("{'choices':[],'usage':{" members "}}")
#define C_END(reason) C_REASON(reason) DONE

#define R_START EVENT("response.created", ",'response':{'id':'r1','model':'gpt-x'}")
#define R_AT(type, index, members) EVENT("response." type, ",'output_index':" #index "," members)
#define R_ADDED(index, item) R_AT("output_item.added", index, "'item':" item)
#define R_DONE(index, item) R_AT("output_item.done", index, "'item':" item)
#define R_WORDS(index, text) R_AT("output_text.delta", index, "'content_index':0,'delta':'" text "'")
#define R_SUMMARY(index, part, text) \
    R_AT("reasoning_summary_text.delta", index, "'summary_index':" #part ",'delta':'" text "'")
#define R_INPUT(index, json) R_AT("function_call_arguments.delta", index, "'delta':'" json "'")
#define R_MESSAGE(id, text) \
    "{'type':'message','id':'" id "','role':'assistant'," \
    "'content':[{'type':'output_text','text':'" text "'}]}"
#define R_REASONING(id, members) "{'type':'reasoning','id':'" id "'," members "}"
#define R_FUNCTION(id, json) \
    "{'type':'function_call','id':'fc_" id "','call_id':'" id "','name':'ls','arguments':'" json "'}"
#define R_TEXT(index, id, text) \
    R_ADDED(index, R_MESSAGE(id, "")) R_WORDS(index, text) R_DONE(index, R_MESSAGE(id, text))
#define R_PHASED(phase, text) \
    "{'type':'message','phase':'" phase "','content':[{'type':'output_text','text':'" text "'}]}"
#define R_COMMENTARY(index, text) \
    R_ADDED(index, R_PHASED("commentary", "")) R_WORDS(index, text) \
    R_DONE(index, R_PHASED("commentary", text))
#define R_CALL(index, id, json) \
    R_ADDED(index, R_FUNCTION(id, "")) R_INPUT(index, json) R_DONE(index, R_FUNCTION(id, json))
#define R_END_WITH(type, members) EVENT("response." type, ",'response':{" members "}")
#define R_OUTPUT(items) R_END_WITH("completed", "'status':'completed','output':[" items "]")
#define R_END R_OUTPUT("")
#define R_INCOMPLETE(reason) R_END_WITH("incomplete", "'incomplete_details':{'reason':'" reason "'}")

#define G_CANDIDATE(members) DATA("{'candidates':[{" members "}],'modelVersion':'gemini-x'}")
#define G_PART(members) G_CANDIDATE("'content':{'role':'model','parts':[{" members "}]}")
#define G_TEXT(text) G_PART("'text':'" text "'")
#define G_THOUGHT(text) G_PART("'text':'" text "','thought':true")
#define G_CALL(members) G_PART("'functionCall':{" members "}")
#define G_END(reason) G_CANDIDATE("'finishReason':'" reason "'")
/* clang-format on */

#endif
