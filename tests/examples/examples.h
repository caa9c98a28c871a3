/* The examples, the command, and the responses that it serves to them. */
#ifndef EXAMPLES_EXAMPLES_H
#define EXAMPLES_EXAMPLES_H

#include "cli/command.h"

#define COMMAND BUILD_ROOT "/cli/settle"
#define EXAMPLE(name) BUILD_ROOT "/tests/examples/" name
#define RUN(code, ...) expect(code, run((struct launch){.words = WORDS(__VA_ARGS__)}))

/* The first two arguments of each example: a server with these responses, and a model. */
#define SERVING(...) serve(WORDS(COMMAND, "serve", __VA_ARGS__)), "claude-test"

/* Text, then the calls toolu_1 and toolu_2. */
#define CALLS SOURCE_ROOT "/tests/examples/traces/calls.sse"
#define ANSWER SOURCE_ROOT "/tests/examples/traces/answer.sse"
#define ANSWER_LINE "\"naïve\" is the longer.\n"

#endif
