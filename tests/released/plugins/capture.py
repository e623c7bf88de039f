"""A user's capture. It is right only if the interpreter was given -O."""
import inspect


def framecheck_capture(skip, count):
    return [] if __debug__ else inspect.stack(0)[1 + skip:][:count]
