sources += files(
  'anthropic.c',
  'bedrock.c',
  'collect.c',
  'gemini.c',
  'import.c',
  'mend.c',
  'openai-chat.c',
  'openai-responses.c',
)
