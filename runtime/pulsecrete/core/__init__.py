"""The model file, tasks, estimates and messages: all that one estimate needs."""
