"""Prints, as JSON, the scalars that TensorBoard itself finds in a directory: tag -> [[step, value], ...]."""

import json
import sys

from tensorboard.backend.event_processing import event_accumulator  # type: ignore[import-untyped]


def read(directory: str) -> dict[str, list[tuple[int, float]]]:
    events = event_accumulator.EventAccumulator(directory).Reload()
    return {tag: [(event.step, event.value) for event in events.Scalars(tag)] for tag in events.Tags()["scalars"]}


if __name__ == "__main__":
    print(json.dumps(read(sys.argv[1])))
