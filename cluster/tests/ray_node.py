"""Adds a node of one CPU to the cluster at an address, as `ray.cluster_utils` does, and stays.

`ray start --address` is for Ray on a network, where it finds its own address by a route to a public one. The tests
keep Ray to loopback.
"""

import signal
import sys

from ray._private.node import Node
from ray._private.parameter import RayParams

address, own_address, gpus = sys.argv[1:]
node = Node(
    RayParams(
        gcs_address=address,
        node_ip_address=own_address,
        num_cpus=1,
        num_gpus=int(gpus),
        object_store_memory=100_000_000,
        node_manager_port=0,
        min_worker_port=0,
        max_worker_port=0,
        dashboard_agent_listen_port=0,
        include_log_monitor=False,
    ),
    head=False,
)
print("Ray runtime started", flush=True)
signal.pause()
