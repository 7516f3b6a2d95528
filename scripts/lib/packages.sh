# shellcheck shell=bash
# The Debian and Ubuntu packages that each job needs, and the function that installs the missing ones.
# shellcheck disable=SC2034

library_packages=(
  libboost-dev libcli11-dev libfmt-dev libgit2-dev libpugixml-dev libre2-dev libssl-dev libyaml-cpp-dev
  libcmark-gfm-dev libcmark-gfm-extensions-dev libutf8proc-dev libprotozero-dev nlohmann-json3-dev zlib1g-dev
)

build_packages=(g++ cmake ninja-build ccache pkg-config git "${library_packages[@]}")

quickstart_packages=(gzip libbenchmark-dev make openssl)

packaging_packages=(file python3-wheel rpm)

test_packages=(
  catch2 python3-pytest python3-jsonschema python3-yaml
  # Independent readers of our reports.
  python3-junitparser python3-prometheus-client libxml2-utils cmark-gfm chromium
  # To make a write fail, and the clock move on.
  strace faketime
  # What the local CI runners need around them.
  curl iproute2 rsync
  # The packages, and the readers of what they install.
  "${packaging_packages[@]}" bash-completion man-db pipx pre-commit zsh
  # Real subjects.
  git-lfs golang-go libgtest-dev nodejs time tzdata valgrind zstd hyperfine python3-pytest-benchmark
  bats meson cargo librust-criterion-dev ruby-rspec python3-pytest-cov python3-pytest-rerunfailures
  wrk apache2-utils hey python3-pip python3-setuptools python3-venv
  maven default-jdk-headless junit4 libmaven-compiler-plugin-java libmaven-resources-plugin-java libsurefire-java
)
# Ubuntu has a package of perf for each kernel instead.
if grep -qsx ID=debian /etc/os-release; then test_packages+=(linux-perf); fi

release_test_packages=(binutils debootstrap git python3-jsonschema python3-pytest qemu-user-static rsync)

fuzz_packages=(clang libclang-rt-dev)

lint_packages=(clang-format clang-tidy flake8 golang-go mypy shellcheck npm python3-pytest rubocop)

is_debian_12() { grep -qsx VERSION_CODENAME=bookworm /etc/os-release; }

is_installed() {
  # These are often installed by other means than apt.
  [[ $1 == nodejs || $1 == npm || $1 == cargo ]] && command -v "${1%js}" >/dev/null && return 0
  dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -x installed >/dev/null
}

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt here. If a step fails, install your system's equivalents of: $*" >&2
    return 0
  fi
  local missing=() package elevate=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    elevate=(sudo)
  fi
  echo "Installing: ${missing[*]}" >&2
  local apt=("${elevate[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  # One unreachable source is no reason to stop: the install says so if it matters.
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}
