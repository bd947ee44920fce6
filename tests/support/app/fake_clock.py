from handrail_core.base import clock


class FakeClock:
    def __init__(self):
        self.time = clock.now()

    def __call__(self):
        return self.time

    def advance(self, milliseconds):
        self.time += milliseconds
