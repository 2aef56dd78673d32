"""The one place that runs work in parallel, with progress, interruption and checkpoints."""
