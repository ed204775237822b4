import time

DEADLINE = 30.0


def wait_until(condition, timeout=DEADLINE, describe=None):
    """Return the first true value of `condition()`. `describe()` explains a failure."""
    deadline = time.monotonic() + timeout
    pause = 0.005
    while not (value := condition()):
        if time.monotonic() > deadline:
            detail = describe() if describe else f"last value: {value!r}"
            raise AssertionError(f"Not true within {timeout} s\n{detail}")
        time.sleep(pause)
        pause = min(0.1, pause * 1.5)
    return value
