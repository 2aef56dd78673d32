"""Ranks directed edges. `docs/ranking.md` states the model."""
