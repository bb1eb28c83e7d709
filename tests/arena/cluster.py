"""A Ray cluster of two nodes on loopback. Prints its address, and stands until its input ends.

A line of input kills the second node. Ray needs the variables of `environment` before it is imported.
"""

import os
import sys


def environment(home):
    return os.environ | {
        "HOME": str(home),  # For the cluster's token.
        "RAY_AUTH_MODE": "token",
        "RAY_TMPDIR": str(home),
        "RAY_USAGE_STATS_ENABLED": "0",
        # Otherwise Ray swaps 127.0.0.1 for the address by which this machine would reach the internet.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    }


def main():
    from unittest.mock import patch

    from ray._private import ray_constants
    from ray.cluster_utils import Cluster

    assert not ray_constants.ENABLE_RAY_CLUSTER
    node = {"node_ip_address": "127.0.0.1", "num_cpus": 1, "include_dashboard": False}
    # With the dashboard and the statistics off, the dashboard's process still starts and asks cloud metadata services.
    with patch("ray._private.node.Node.start_api_server"):
        cluster = Cluster(initialize_head=True, head_node_args=node | {"no_monitor": True})
    try:
        second = cluster.add_node(**node)
        print("address", cluster.address, flush=True)
        for _ in sys.stdin:
            cluster.remove_node(second, allow_graceful=False)
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    main()
