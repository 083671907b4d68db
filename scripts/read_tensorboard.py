"""Prints, as JSON, what TensorBoard itself finds in a directory, as tag -> [[step, value], ...].

A histogram's value is [its count, the sum of its buckets, its mean], and a picture's is its size as recorded, its size
in the PNG, and the column and row of its first white pixel.
"""

import io
import json
import sys
from typing import Any

from PIL import Image
from tensorboard.backend.event_processing import event_accumulator  # type: ignore[import-untyped]


def histogram(event: Any) -> list[float]:
    value = event.histogram_value
    return [value.num, sum(value.bucket), value.sum / value.num]


def picture(event: Any) -> list[Any]:
    image = Image.open(io.BytesIO(event.encoded_image_string))
    white = ((x, y) for y in range(image.height) for x in range(image.width) if image.getpixel((x, y)) == (255,) * 3)
    return [(event.width, event.height), image.size, next(white)]


def read(directory: str) -> dict[str, list[tuple[int, Any]]]:
    events = event_accumulator.EventAccumulator(directory).Reload()
    tags = events.Tags()
    return (
        {tag: [(event.step, event.value) for event in events.Scalars(tag)] for tag in tags["scalars"]}
        | {tag: [(event.step, histogram(event)) for event in events.Histograms(tag)] for tag in tags["histograms"]}
        | {tag: [(event.step, picture(event)) for event in events.Images(tag)] for tag in tags["images"]}
    )


if __name__ == "__main__":
    print(json.dumps(read(sys.argv[1])))
