#!/usr/bin/env bash
# Put Windows CPython and this project's libraries into a new Wine prefix, for tests/test_windows.py:
#
#     tests/platforms/set_up_wine.sh /tmp/wine && WINEPREFIX=/tmp/wine pytest -m slow tests/test_windows.py
#
# It needs wine, micromamba and the project's .venv.
set -euo pipefail
cd "$(dirname "$0")/../.."

export WINEPREFIX=$1 WINEARCH=win64 WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml="
version=3.11 # Wine 8 cannot run 3.12.
home=$WINEPREFIX/drive_c/python

wineboot --init
winecfg -v win10
# Wine's own C library lacks functions that NumPy calls. Workers inherit no variable that could say so.
wine reg add 'HKCU\Software\Wine\DllOverrides' /v ucrtbase /d native,builtin /f
wineserver --wait

micromamba create --quiet --yes --platform win-64 --prefix "$home" --channel conda-forge "python=$version"
# Later releases of watchfiles call a function that Wine 8 lacks.
install() {
  .venv/bin/uv pip install --quiet --python-platform x86_64-pc-windows-msvc \
    --python-version $version --only-binary :all: "$@"
}
install --target "$home/Lib/site-packages" \
  --requirement requirements.in --requirement requirements-instructor.in watchfiles==0.21.0

# ruff goes where `pip install --user` puts it, if PYTHONUSERBASE is C:\user.
user=$WINEPREFIX/drive_c/user/Python${version/./}
install --target "$user/site-packages" ruff
mv "$user/site-packages/bin" "$user/Scripts"
