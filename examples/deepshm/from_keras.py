#!/usr/bin/env python3
"""Convert DeepSHM's Keras files (.h5) into one model for shmpredict and shmexplain.

    from_keras.py --frequency model_15_mf.h5 --substitution model_15_sub.h5 >deepshm15.model

It needs h5py and NumPy, and not Keras.
"""
import argparse
import json
import os
import sys
from typing import Any, Iterator

import h5py
import numpy as np

PARTS = {"frequency": "mf", "substitution": "sub", "weighted": "ws"}
LAYERS = ["conv", "dense1", "dense2", "out"]


def entry(part: str, name: str, array: Any) -> str:
    shape = "x".join(str(size) for size in array.shape)
    return f"{part}\t{name}\t{shape}\t" + " ".join(f"{value:.9g}" for value in array.ravel())


def weighted_layers(keras: Any, outputs: int) -> list[dict[str, Any]]:
    """The four layers' settings, once the network is known to be one that igsieve runs."""
    layers = [layer for layer in json.loads(keras.attrs["model_config"])["config"]["layers"]
              if layer["class_name"] not in ("InputLayer", "Dropout", "Flatten")]
    if [layer["class_name"] for layer in layers] != ["Conv2D", "Dense", "Dense", "Dense"]:
        raise ValueError("the network is not one convolution and three dense layers")
    first, *_, last = settings = [layer["config"] for layer in layers]
    if (first["kernel_size"][0], first["strides"], first["padding"]) != (4, [4, 1], "same"):
        raise ValueError("the filters must be 4 rows high, with strides (4, 1) and 'same' padding")
    if first["dilation_rate"] != [1, 1] or first["data_format"] != "channels_last":
        raise ValueError("the filters must be undilated, with channels last")
    if any(layer["activation"] not in ("relu", "elu") for layer in settings[:-1]):
        raise ValueError("the hidden layers must use relu or elu")
    if (last["activation"], last["units"]) != ("linear", outputs):
        raise ValueError(f"this kind of network must end in {outputs} linear output(s)")
    return settings


def entries(part: str, path: str) -> Iterator[str]:
    with h5py.File(path, "r") as keras:
        for name, layer in zip(LAYERS, weighted_layers(keras, 1 if part == "mf" else 4)):
            group = keras["model_weights"][layer["name"]]
            kernel, bias = (np.array(group[key]) for key in group.attrs["weight_names"])
            if name == "conv":  # from base x offset x 1 x filter
                kernel = kernel.transpose(1, 0, 2, 3).reshape(-1, len(bias))
            if name != "out":
                yield f"{part}\t{name}.activation\t1\t{layer['activation']}"
            yield entry(part, f"{name}.weight", kernel.T)
            yield entry(part, f"{name}.bias", bias)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    for task in PARTS:
        parser.add_argument(f"--{task}", metavar="FILE", help=f"the {task} network")
    paths = {task: path for task, path in vars(parser.parse_args()).items() if path}
    if not paths:
        parser.error("name at least one network")
    names = " ".join(", ".join(os.path.basename(path) for path in paths.values()).split())
    lines = ["igsieve-shm-model\t1", "model\tkind\t1\tdeepshm",
             f"model\ttrained_on\t1\tunknown; converted from {names}"]
    for task, path in paths.items():
        try:
            lines += entries(PARTS[task], path)
        except (OSError, KeyError, ValueError) as error:
            sys.exit(f"from_keras.py: {path}: {error}")
    print("\n".join(lines))


if __name__ == "__main__":
    main()
