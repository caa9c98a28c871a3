"""Room in the window: compacting in time, clipping, and saying what was left out."""
