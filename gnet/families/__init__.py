"""Each kind of response, with its scorer, predictions and metrics."""
