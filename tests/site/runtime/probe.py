"""Handlers that the tests add to the engine."""

import sys

calls = []


def echo(scene, value):
    calls.append(value)
    return value


def run(scene, code):
    names = {"calls": calls, "sys": sys}
    exec(code, names)
    return names.get("result")


def count(scene, to):
    yield from range(to)
    return "done"
