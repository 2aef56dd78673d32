from pyx_core.gram import Gram
from pyx_core.stop import Stop

class SubsetTest:
    def __init__(
        self,
        gram: Gram,
        order: int,
        largest_pool: int,
        cut: float,
        any_separates: bool,
        normalised: bool,
        stop: Stop,
    ) -> None: ...
