/* Checks that work alike under a fuzzer and in a test: a broken one says why, and aborts. */
#ifndef ORACLE_REQUIRE_H
#define ORACLE_REQUIRE_H

#include "base/buf.h"

#define REQUIRE(condition, ...) ((condition) ? (void)0 : broken(__FILE__, __LINE__, __VA_ARGS__))
#define REQUIRE_OK(call) REQUIRE((call) == SETTLE_OK, "%s failed", #call)
#define SHOWN(str) STR_ARG(str, 4000)

_Noreturn void broken(const char *file, int line, const char *format, ...) PRINTF_LIKE(3, 4);

/* Names the case in hand, for the report of a broken check. */
void name_case(const char *format, ...) PRINTF_LIKE(1, 2);

/* On a difference, these show both texts around it. */
void require_same(const char *what, settle_str got, settle_str wanted);
void require_prefix(const char *what, settle_str text, settle_str prefix);

#endif
