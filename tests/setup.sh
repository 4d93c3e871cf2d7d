# shellcheck shell=bash
# What tests/run needs, and how to get it. Python packages go under the target folder. System
# packages are installed only as root, or in CI with sudo.

tools=${target:?}/test-tools

missing() {
  printf 'tests/run needs %s. Install it with:\n\n    %s\n' "$1" "$2" >&2
  exit 1
}

apt_install() {
  local sudo=()
  if [[ $EUID != 0 ]]; then sudo=(sudo -n); fi
  if ! command -v apt-get >/dev/null || [[ $EUID != 0 && -z ${CI:-} ]]; then
    missing "these Debian packages, or their equivalents" "sudo apt-get install $*"
  fi
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

has_wasm_target() {
  [[ -d $(rustc --print target-libdir --target wasm32-unknown-unknown) ]]
}

need_rust() {
  command -v cargo >/dev/null || missing "Rust 1.95 or later" "the installer at https://rustup.rs"
  command -v cc >/dev/null || apt_install build-essential
  if ! cargo fmt --version || ! cargo clippy --version; then
    rustup component add rustfmt clippy || missing "rustfmt and clippy" "rustup component add rustfmt clippy"
  fi
  if has_wasm_target || [[ -x $tools/wasm/bin/cargo ]] || rustup target add wasm32-unknown-unknown; then
    return
  fi
  command -v micromamba >/dev/null || missing "Rust's wasm32 target" "rustup target add wasm32-unknown-unknown"
  mkdir -p "$tools"
  micromamba create -q -y -p "$(realpath "$tools")/wasm" -c conda-forge \
    rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0
}

wasm_cargo() {
  if has_wasm_target; then
    cargo "$@"
  else
    PATH=$(realpath "$tools")/wasm/bin:$PATH cargo "$@" --target-dir "$tools/wasm-target"
  fi
}

# Sets $python.
need_python() {
  python=$tools/python/bin/python
  if ! cmp -s tests/requirements.txt "$tools/python/requirements.txt" || ! "$python" -c 'import numpy'; then
    python3 -c 'import ensurepip' 2>/dev/null || apt_install python3 python3-venv
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
      missing "Python 3.11 or later" "your system's package manager"
    python3 -m venv --clear "$tools/python"
    "$python" -m pip install -q -r tests/requirements.txt
    cp tests/requirements.txt "$tools/python/"
  fi
}

need_window_tools() {
  local packages=(xvfb xauth xdotool libgl1 libgl1-mesa-dri libxi6 libxkbcommon0 libxcursor1)
  if [[ $(uname) != Linux ]]; then
    return
  elif command -v dpkg >/dev/null; then
    dpkg -s "${packages[@]}" >/dev/null 2>&1 || apt_install "${packages[@]}"
  elif ! command -v xvfb-run >/dev/null || ! command -v xdotool >/dev/null; then
    apt_install "${packages[@]}"
  fi
}
