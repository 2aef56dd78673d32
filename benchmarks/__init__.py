"""gnet beside its peers, in the same run. `python -m benchmarks --help` lists the tables."""
