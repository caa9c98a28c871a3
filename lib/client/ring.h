/* A queue whose members can leave at any place. Its head is a link that has no owner. */
#ifndef CLIENT_RING_H
#define CLIENT_RING_H

#include <stddef.h>

/* It must not move. */
struct ring {
    struct ring *next, *previous;
    void *owner;
};

static inline void
ring_init(struct ring *link, void *owner)
{
    *link = (struct ring){link, link, owner};
}

/* The owner of the first member, or NULL if there is none. */
static inline void *
ring_first(const struct ring *head)
{
    return head->next->owner;
}

/*
 * Takes the first member out and gives its owner, or NULL if there is none. Unlike ring_leave() it
 * writes through `head`, so that the static analyzer can tell that a freed member is out.
 */
static inline void *
ring_pop(struct ring *head)
{
    struct ring *link = head->next;

    head->next = link->next;
    link->next->previous = head;
    link->next = link->previous = link;
    return link->owner;
}

/* A link that is in a ring already keeps its place. */
static inline void
ring_join(struct ring *head, struct ring *link)
{
    if (link->next != link)
        return;
    link->next = head;
    link->previous = head->previous;
    head->previous->next = link;
    head->previous = link;
}

/* It is harmless for a link that is in no ring. */
static inline void
ring_leave(struct ring *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    link->next = link->previous = link;
}

#endif
