"""The Network result, its writers and readers, and its evaluation."""
