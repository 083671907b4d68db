#!/usr/bin/env bash
# Installs Ray, the launcher and Slurm, and tests them in namespaces that have loopback alone. The servers that the
# tests start end with those namespaces. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
export PATH=$PATH:/usr/sbin

as_root=()
[[ $EUID == 0 ]] || as_root=(sudo --preserve-env env "PATH=$PATH")

if ! type slurmctld slurmd sbatch munged ip >/dev/null 2>&1; then
    # Debian starts a daemon as it installs it, unless policy-rc.d says no. Nor may they start with the machine.
    # shellcheck disable=SC2016 # root's shell expands it
    "${as_root[@]}" bash -euc '
        policy=/usr/sbin/policy-rc.d
        if [[ ! -e $policy ]]; then
            printf "#!/bin/sh\nexit 101\n" >$policy && chmod +x $policy
            trap "rm $policy" EXIT
        fi
        new=()
        for package in slurmctld slurmd munge; do dpkg -s $package >/dev/null 2>&1 || new+=($package); done
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends slurmctld slurmd slurm-client munge iproute2
        [[ ! -d /run/systemd/system || ${#new[@]} == 0 ]] || systemctl disable --now "${new[@]}"'
fi
bin=$(scripts/python.sh "${RAY:?run it with make test-cluster}" "$PYTEST" ./cluster)

home=$(mktemp -d)
trap '"${as_root[@]}" rm -rf "$home"' EXIT
# Ray asks the clouds' metadata services where it runs, even with usage statistics off, unless this file exists.
echo '{}' >"$home/ray_bootstrap_config.yaml"
# The second setting, despite its name, makes Ray take loopback for its address without looking for a route outside.
settings=(RAY_USAGE_STATS_ENABLED=0 RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0 HOME="$home" RAY_AUTH_MODE=token)
# Slurm resolves no name unless the machine has an address besides 127.0.0.1.
"${as_root[@]}" unshare --net --pid --fork --kill-child --mount-proc env "${settings[@]}" \
    bash -c 'ip link set lo up && ip address add 127.0.0.2/8 dev lo && "$@"; exit $?' namespace \
    "$bin/pytest" --basetemp "$home/tests" cluster/tests/test_ray.py cluster/tests/test_slurm.py "$@"
