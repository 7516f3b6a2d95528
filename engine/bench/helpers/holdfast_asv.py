"""Written by holdfast: stands in for `asv run --python=same`. asv's own library finds and sets up the benchmarks."""
from __future__ import annotations

import argparse
import importlib
import itertools
import os
import re
import statistics
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Any, Iterator

import holdfast_timing as timing


def benchmark_folder(given: str | None) -> Path:
    """The file is JSON with comments, and asv's reader for that is slow to import."""
    config = Path(given or next(Path().glob("asv.conf.json*"))).resolve()
    named = re.search(r'^[^/\n]*"benchmark_dir"\s*:\s*"(.*?)"', config.read_text(encoding="utf-8"), re.M)
    return (config.parent / (named[1] if named else "benchmarks")).resolve()


def cases(folder: Path) -> Iterator[tuple[str, Any, int]]:
    sys.path[:] = [str(folder.parent), *(os.path.abspath(each) for each in sys.path)]
    for benchmark in importlib.import_module("asv_runner.discovery").disc_benchmarks(str(folder)):
        for index, values in enumerate(itertools.product(*benchmark.params)):
            yield benchmark.name + (f"({', '.join(values)})" if values else ""), benchmark, index


def run(name: str, benchmark: Any) -> str:
    if benchmark.do_setup():
        return ""
    try:
        if type(benchmark).__name__ == "TimeBenchmark":
            def arguments() -> Any:
                # With a fixed number of calls, they may use up what `setup` made.
                if benchmark.number:
                    benchmark.redo_setup()
                return benchmark._current_params, {}
            return timing.measure(name, benchmark.func, arguments, calls=benchmark.number)[1]
        value = benchmark.do_run()
        return timing.result_line(name, statistics.median(value["samples"]) if isinstance(value, dict) else value,
                                  {"seconds": "s", "bytes": "B", "unit": ""}.get(benchmark.unit, benchmark.unit))
    except NotImplementedError:  # asv's way to skip
        return ""
    finally:
        benchmark.do_teardown()


def run_apart(name: str, benchmark: Any) -> bool:
    """As in asv, each has a process of its own, so that none sees another's memory."""
    sys.stdout.flush()
    if os.fork():
        return os.wait()[1] == 0
    status = 1
    try:
        print(f"\n{run(name, benchmark)}", flush=True)
        status = 0
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(status)


def main() -> int:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--config")
    parser.add_argument("--bench", "-b", action="append", default=[])
    options = parser.parse_known_args()[0]
    chosen = [case for case in cases(benchmark_folder(options.config))
              if (not options.bench or any(re.search(pattern, case[0]) for pattern in options.bench))
              and (timing.ONLY is None or case[0] in timing.ONLY)]
    if timing.LIST:
        timing.write_list(case[0] for case in chosen)
        return 0
    caches: dict[object, object] = {}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, benchmark, index in chosen:
            benchmark.set_param_idx(index)
            if benchmark.setup_cache_key not in caches:
                caches[benchmark.setup_cache_key] = benchmark.do_setup_cache()
            if caches[benchmark.setup_cache_key] is not None:
                benchmark.insert_param(caches[benchmark.setup_cache_key])
            if not run_apart(name, benchmark):
                return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
