/* What an error means by the classes of words that it has, where no exact row knows it. */
#ifndef CLASSIFY_CLASSES_H
#define CLASSIFY_CLASSES_H

#include "classify/figures.h"

/* What is known of an error besides its words. */
struct class_hints {
    settle_fault_kind kind; /* What it would be without them. */
    int64_t wait_ms;        /* The wait that it asks for, or SETTLE_UNREPORTED. */
    struct figures figures; /* What labels_read() has found. */
};

/* The kind that plain words show, or else that of the hints. */
settle_fault_kind class_of_words(settle_str plain, const struct class_hints *hints);

/* Whether a filter's plain words blame what the model wrote, and not the request. */
bool class_blames_output(settle_str plain);

#endif
