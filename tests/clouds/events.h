/* Converse's events as json_of() takes them. add_events_as_frames() makes binary frames of them. */
#ifndef CLOUDS_EVENTS_H
#define CLOUDS_EVENTS_H

#define B_EVENT(name, members) "data: {'" name "':{" members "}}\n\n"
#define B_AT(index) "'contentBlockIndex':" #index

#define B_START B_EVENT("messageStart", "'role':'assistant'")
#define B_OPEN(index, start) B_EVENT("contentBlockStart", B_AT(index) ",'start':{" start "}")
#define B_DELTA(index, delta) B_EVENT("contentBlockDelta", B_AT(index) ",'delta':{" delta "}")
#define B_CLOSE(index) B_EVENT("contentBlockStop", B_AT(index))
#define B_STOP(reason) B_EVENT("messageStop", "'stopReason':'" reason "'")
#define B_USAGE(output) B_EVENT("metadata", "'usage':{'inputTokens':9,'outputTokens':" #output "}")
#define B_END(reason) B_STOP(reason) B_USAGE(5)

#define B_TEXT(index, text) B_DELTA(index, "'text':'" text "'")
#define B_REASONING(index, members) B_DELTA(index, "'reasoningContent':{" members "}")
#define B_CALL(index, id) B_OPEN(index, "'toolUse':{'toolUseId':'" id "','name':'look'}")
#define B_INPUT(index, text) B_DELTA(index, "'toolUse':{'input':'" text "'}")

#define B_SAYS(text) B_START B_TEXT(0, text) B_CLOSE(0) B_END("end_turn")

#define NOVA_ID "amazon.nova-lite-v1:0"
#define CLAUDE_ID "eu.anthropic.claude-sonnet-4-5-20250929-v1:0"
#define LOOK_TOOL "[{'name':'look','input_schema':{'type':'object'}}]"

#endif
