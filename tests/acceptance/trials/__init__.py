"""What a live turn, a command or a host program must do, one promise at a time."""
