class Stop:
    raised: bool
