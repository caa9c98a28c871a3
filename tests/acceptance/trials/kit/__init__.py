"""What several groups of trials use."""
