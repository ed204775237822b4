#!/bin/sh
# Run a command in a network namespace of its own, where the only interface is loopback.
# The real agents are tested in one, so that they can reach the mock model and nothing else.
#
#     scripts/loopback_only.sh .venv/bin/pytest -m real_agent
#
# Needs Linux with `unshare` (util-linux 2.38 or newer) and `ip` (iproute2). It does not need root.
set -eu

PATH="$PATH:/usr/sbin:/sbin"
for program in unshare ip; do
    command -v "$program" >/dev/null || {
        echo "$0 needs Linux with '$program' (packages util-linux and iproute2)." >&2
        exit 1
    }
done

if [ "$(id -u)" -eq 0 ]; then
    exec unshare --net sh -c 'ip link set lo up && exec "$@"' sh "$@"
fi

# Only root may bring an interface up, so be root in a user namespace for that, then yourself again.
exec unshare --net --map-root-user sh -c 'ip link set lo up && exec "$@"' sh \
    unshare --map-user="$(id -u)" --map-group="$(id -g)" "$@"
