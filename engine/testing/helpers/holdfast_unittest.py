"""Written by holdfast: `python -m unittest`, which also selects and shuffles, and writes results in Jest's format."""
from __future__ import annotations

import itertools
import json
import os
import random
import sys
import time
import unittest
from typing import Any, Iterator

# Tests that start unittest themselves must not inherit the variables.
RESULTS, ONLY, SHUFFLE, SHARE, LIST, KEEP_GOING = (
    os.environ.pop(f"HOLDFAST_{name}", "") for name in ("RESULTS", "ONLY", "SHUFFLE", "SHARE", "LIST", "KEEP_GOING"))
START = os.getcwd()


def tests_in(suite: Any) -> Iterator[Any]:
    for each in suite:
        yield from tests_in(each) if isinstance(each, unittest.BaseTestSuite) else [each]


def titles_of(test: Any) -> list[str]:
    """Its file, class and method. A doctest, or a test with an id of its own, has that id for the last two."""
    module, kind = type(test).__module__, type(test).__qualname__
    file = os.path.relpath(getattr(sys.modules.get(module), "__file__", None) or module, START)
    place, prefix = module if file.startswith("..") else file, f"{module}.{kind}."
    return [place, kind, test.id()[len(prefix):]] if test.id().startswith(prefix) else [place, test.id()]


def is_stand_in(test: object) -> bool:
    """unittest makes these for a module that cannot be imported, and for a failed setUpClass."""
    return type(test).__module__ in ("unittest.loader", "unittest.suite")


def arranged(suite: Any) -> Any:
    if not (ONLY or SHUFFLE or SHARE):
        return suite
    tests = list(tests_in(suite))
    if ONLY:
        wanted = {name.split(" #")[0] for name in json.loads(ONLY)}
        tests = [test for test in tests if " > ".join(titles_of(test)) in wanted]
    # The tests of a class stay together, since its set-up runs again at each change of class.
    classes = [list(group) for _, group in itertools.groupby(tests, type)]
    if SHARE:
        index, count = map(int, SHARE.split("/"))
        classes = classes[index - 1::count]
    if SHUFFLE:
        chance = random.Random(SHUFFLE)
        classes = [chance.sample(group, len(group)) for group in chance.sample(classes, len(classes))]
    return unittest.TestSuite(itertools.chain(*classes))


def entry(test: Any, status: str, messages: list[str], seconds: float = 0) -> dict[str, object]:
    if is_stand_in(test):
        return {"name": str(test), "status": status, "message": "\n".join(messages), "assertionResults": []}
    file, *groups, title = titles_of(test)
    return {"name": file, "assertionResults": [{"ancestorTitles": groups, "title": title, "status": status,
                                                "failureMessages": messages, "duration": 1000 * seconds}]}


class Result(unittest.TextTestResult):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.spans: dict[int, tuple[Any, float]] = {}

    def startTest(self, test: unittest.TestCase) -> None:
        super().startTest(test)
        self.started = time.perf_counter()

    def stopTest(self, test: unittest.TestCase) -> None:
        self.spans[id(test)] = (test, time.perf_counter() - getattr(self, "started", time.perf_counter()))
        super().stopTest(test)

    def entries(self) -> Iterator[dict[str, object]]:
        failures: dict[int, list[str]] = {}
        for test, text in [*self.errors, *self.failures, *((each, "it passed, but was expected to fail")
                                                           for each in self.unexpectedSuccesses)]:
            whole = getattr(test, "test_case", test)  # of a subtest
            self.spans.setdefault(id(whole), (whole, 0))
            cause = next((line for line in text.splitlines()[1:] if line[:1].strip()), "")
            failures.setdefault(id(whole), []).append(f"{cause}\n{text}".strip())
        skipped = {id(test) for test, _ in [*self.skipped, *self.expectedFailures]}
        for key, (test, seconds) in self.spans.items():
            status = "failed" if key in failures else "pending" if key in skipped else "passed"
            yield entry(test, status, failures.get(key, []), seconds)


def write(entries: Iterator[dict[str, object]]) -> None:
    if RESULTS:
        with open(RESULTS, "w", encoding="utf-8") as file:
            json.dump({"testResults": list(entries)}, file)


class Runner(unittest.TextTestRunner):
    resultclass = Result

    def run(self, test: Any) -> Any:
        if LIST:
            write(entry(each, "pending", []) for each in tests_in(test))
            sys.exit(0)
        if KEEP_GOING:
            setattr(self, "failfast", False)
        result: Any = super().run(arranged(test))
        write(result.entries())
        return result


if __name__ == "__main__":
    unittest.main(module=None, testRunner=Runner)
