"""The benchmark's inputs and rows. The timing is done in ../programs and ../peers."""
