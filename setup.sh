#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image. Any failure fails the build.
set -euo pipefail
trap 'echo "setup.sh FAILED on line $LINENO: $BASH_COMMAND" >&2' ERR
umask 022

root=${AUTOGRADER_ROOT:-/autograder}
cd "$root/source"

packages=()
python3 -c 'import ensurepip' 2>/dev/null || packages+=(python3 python3-venv)
python3 -c 'import ctypes; ctypes.CDLL("libseccomp.so.2")' 2>/dev/null || packages+=(libseccomp2)
if ((${#packages[@]})); then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "${packages[@]}"
fi
python3 -c 'import sys; sys.exit("Python 3.10 or newer is needed." if sys.version_info < (3, 10) else 0)'

# Gradescope's own runner uses the system's Python, so that is left alone.
python3 -m venv "$root/venv"
"$root/venv/bin/python" -m pip install --no-cache-dir --no-input --requirement requirements.txt
"$root/venv/bin/python" -m compileall -q autograder
chmod go-rwx "$root/source"

# Student code could pass hidden inputs on through whatever any user may write to, so the image
# loses that permission. A rehearsal, or a computer that was booted, is changed only inside $root.
image=${AUTOGRADER_ROOT:-/}
[[ -d /run/systemd/system ]] && image=$root
"$root/venv/bin/python" -m autograder.worker.open_to_all "$image"

"$root/venv/bin/python" -m autograder.deploy.on_gradescope "$root" --self-check
