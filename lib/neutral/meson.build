sources += files('attempt.c', 'event.c', 'listing.c', 'members.c', 'message.c', 'outcome.c')
