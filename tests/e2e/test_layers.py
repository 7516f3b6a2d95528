"""The rules of the tree itself: which layer may include which, and what each may know."""
import collections
import re

from conftest import ROOT

PURE = ["base", "diff", "source", "numbers", "markdown", "stats", "testing/reports", "record/normalise", "report"]
KINDS = ["bench", "profile", "testing", "record"]
# A layer may include only those before it.
LAYERS = [*PURE, "store", "digest", "process", "platform", "git", "ci", "workspace", "history", "config", "checks",
          *KINDS, "sides", "gate", "ci/comment", "init", "bisect", "trial", "cli"]
LIBRARIES = {
    "yaml-cpp/": {"config"},
    "pugixml": {"testing/reports", "report"},
    "git2": {"base", "diff", "git", "workspace"},
    "openssl/": {"digest", "report"},
    "re2/": {"base", "record/normalise"},
    "nlohmann/": {"base"},
    "utf8proc": {"base"},
    "cmark-gfm": {"markdown"},
    "protozero/": {"profile"},
    "zlib": {"profile"},
    "boost/process": {"platform"},
    "boost/math": {"stats"},
    "CLI/": {"cli"},
    "fmt/": set(LAYERS),
    "regex>": set(),
}
IMPURE = ("fstream", "iostream", "filesystem", "ctime")
# Only the files in these folders may name a benchmark harness or a test runner.
ADAPTERS = ("engine/numbers/formats/", "engine/bench/harnesses/", "engine/testing/runners/", "engine/checks/launchers.",
            "engine/init/", "engine/testing/reports/", "engine/record/normalise/")
TOOLS = re.compile(
    r"benchmarkdotnet|catch2|criterion|ctest|divan|go test|google.?benchmark|googletest|gtest|hyperfine|\bjest|jmh"
    r"|libtest|mitata|mocha|nextest|pytest|rspec|surefire|tinybench|vitest",
    re.I,
)
SOURCES = {
    str(path.relative_to(ROOT)): path.read_text()
    for pattern in ("engine/*/**/*.?pp", "include/holdfast/*/**/*.hpp", "cli/**/*.?pp")
    for path in ROOT.glob(pattern)
}


def layer_of(path):
    path = re.sub(r"^(engine|include/holdfast|holdfast)/", "", path)
    path = re.sub(r"^normalise/", "record/normalise/", path)
    return max((layer for layer in LAYERS if path.startswith(layer + "/")), key=len)


def includes():
    for path, text in SOURCES.items():
        for name in re.findall(r'^#include [<"](.*[>"])', text, re.M):
            yield path, layer_of(path), name


def is_ours(name):
    return name.startswith(("holdfast/", "engine/", "cli/"))


def naming(pattern):
    """The sources whose code, comments aside, has this pattern."""
    return [path for path, text in SOURCES.items() if re.search(pattern, re.sub(r"(?<!:)//.*", "", text))]


def test_includes_point_one_way():
    def rank(layer):
        # A profile is a benchmark's, and a benchmark's check asks for it.
        return LAYERS.index("bench" if layer == "profile" else layer)

    for path, layer, name in includes():
        assert not is_ours(name) or rank(layer_of(name)) <= rank(layer), (path, name)
        assert layer not in PURE or not name.startswith(IMPURE), (path, name)
        assert not (path.startswith("include/") and name.startswith("engine/")), (path, name)


def test_each_library_stays_in_its_layer():
    for path, layer, name in includes():
        assert all(layer in own for prefix, own in LIBRARIES.items() if name.startswith(prefix)), (path, name)


def test_only_the_platform_folder_knows_the_system():
    def is_portable(name):
        is_standard = re.fullmatch(r"[a-z_]+>", name) and name != "csignal>"
        return is_standard or is_ours(name) or name.startswith(("quoted/", *LIBRARIES))

    assert not is_portable("unistd.h>") and not is_portable("sys/stat.h>")
    for path, layer, name in includes():
        assert layer == "platform" or (is_portable(name) and not name.startswith("engine/platform/")), (path, name)
    linux = naming(r'"/proc/|\b(ldd|taskset|nproc|inotify_\w+|sched_\w+|prctl|pipe2|O_TMPFILE)\b')
    assert linux and [path for path in linux if not path.startswith("engine/platform/linux/")] == []


def test_only_adapters_name_a_harness_or_a_runner():
    assert len(naming(TOOLS)) > 20
    assert [path for path in naming(TOOLS) if not path.startswith(ADAPTERS)] == []


def test_no_kind_of_check_knows_another_and_only_their_table_knows_any():
    for path, layer, name in includes():
        if is_ours(name) and layer_of(name) in KINDS and layer_of(name) != layer:
            assert layer == "cli" or {layer, layer_of(name)} == {"bench", "profile"} or path.endswith("/kinds.cpp"), (
                path, name)
    assert naming("dynamic_cast") == []


def test_no_folder_is_a_heap_and_no_file_is_long():
    sizes = collections.Counter(path.rpartition("/")[0] for path in SOURCES)
    assert [folder for folder, size in sizes.items() if size > 24] == []
    assert [path for path, text in SOURCES.items() if text.count("\n") > 420] == []
