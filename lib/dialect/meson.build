sources += files(
  'anthropic/read.c',
  'anthropic/write.c',
  'dialect.c',
  'gemini/read.c',
  'gemini/read_arguments.c',
  'gemini/write.c',
  'openai-chat/read.c',
  'openai-chat/read_call.c',
  'openai-chat/write.c',
  'openai-responses/read.c',
  'openai-responses/read_item.c',
  'openai-responses/write.c',
)
