"""Writes the models that model.sh reads into the folder given."""

import sys
from pathlib import Path

from tensorflow.core.framework import types_pb2  # type: ignore[import-untyped]
from tensorflow.core.protobuf import saved_model_pb2  # type: ignore[import-untyped]


def save_constants(folder: Path, count: int, size: int) -> None:
    """A graph of `count` constants, each of `size` bytes."""
    model = saved_model_pb2.SavedModel(saved_model_schema_version=1)
    meta = model.meta_graphs.add()
    meta.meta_info_def.tags.append("serve")
    output = meta.signature_def["serving_default"].outputs["y"]
    output.name, output.dtype = "constant_0:0", types_pb2.DT_UINT8
    for index in range(count):
        node = meta.graph_def.node.add(name=f"constant_{index}", op="Const")
        node.attr["dtype"].type = types_pb2.DT_UINT8
        value = node.attr["value"].tensor
        value.dtype, value.tensor_content = types_pb2.DT_UINT8, bytes(size)
        value.tensor_shape.dim.add(size=size)
    folder.mkdir()
    (folder / "saved_model.pb").write_bytes(model.SerializeToString())


if __name__ == "__main__":
    base = Path(sys.argv[1])
    save_constants(base / "two-nodes", 2, 4)
    save_constants(base / "1GB-in-250-constants", 250, 4_000_000)
    save_constants(base / "1GB-in-250000-constants", 250_000, 4_000)
