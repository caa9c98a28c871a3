/* The lists of settle/names.h, from which the library takes its names, against their enums. */
#include <settle/settle.h>

#include <criterion/criterion.h>

/* With this, a switch on a list's cases does not compile if the list lacks an enumerator. */
#pragma GCC diagnostic error "-Wswitch"

#define CASE(enumerator, text) case enumerator:

#define TEST_LIST(type, LIST)                                                  \
    Test(names, the_list_has_each_##type##_in_order)                           \
    {                                                                          \
        static const type values[] = {LIST(SETTLE_ENUMERATOR)};                \
                                                                               \
        for (size_t i = 0; i < sizeof values / sizeof *values; i++) {          \
            switch (values[i]) {                                               \
                LIST(CASE)                                                     \
                cr_assert_eq((size_t)values[i], i, "row %zu is misplaced", i); \
            }                                                                  \
        }                                                                      \
    }

TEST_LIST(settle_status, SETTLE_STATUSES)
TEST_LIST(settle_cloud, SETTLE_CLOUDS)
TEST_LIST(settle_role, SETTLE_ROLES)
TEST_LIST(settle_block_kind, SETTLE_BLOCK_KINDS)
TEST_LIST(settle_stop, SETTLE_STOPS)
TEST_LIST(settle_fault_kind, SETTLE_FAULT_KINDS)
TEST_LIST(settle_decision_kind, SETTLE_DECISION_KINDS)
TEST_LIST(settle_loss_kind, SETTLE_LOSS_KINDS)
