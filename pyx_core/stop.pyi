class Stop:
    raised: bool
    helpers: int
