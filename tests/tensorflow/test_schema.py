"""The schema in proto/ says what the TensorFlow wheel's own descriptors say."""

import subprocess
from pathlib import Path

import pytest
from google.protobuf import descriptor_pb2, descriptor_pool
from tensorflow.core.protobuf import config_pb2
from verdicts import listing

PROTO = Path(__file__).parents[2] / "proto"


@pytest.fixture(scope="module")
def our_pool(tmp_path_factory):
    """Compiled by protoc, which shares no code with the compiler that the build uses."""
    compiled = tmp_path_factory.mktemp("schema") / "schema.pb"
    options = [f"-I{PROTO}", "-I/usr/include", "--include_imports", f"-o{compiled}"]
    subprocess.run(["protoc", *options, "config.proto", "run.proto"], check=True)
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(compiled.read_bytes()).file:
        pool.Add(file)
    return pool


def declarations(message, found):
    """Adds every field and enum value that can be reached from `message`, by full name."""
    for field in message.fields:
        if field.full_name in found:
            continue
        named_type = field.message_type or field.enum_type
        found[field.full_name] = {
            "number": field.number,
            "type": (field.type, named_type and named_type.full_name),
            "repeated": field.is_repeated,
            "packed": field.is_packed,
            "presence": field.has_presence,
            "oneof": field.containing_oneof and field.containing_oneof.name,
            "in_map_entry": message.GetOptions().map_entry,
            "json_name": field.json_name,
        }
        if field.message_type:
            declarations(field.message_type, found)
        if field.enum_type:
            for value in field.enum_type.values:
                found[f"{field.enum_type.full_name}.{value.name}"] = value.number
    return found


@pytest.mark.parametrize("root", [config_pb2.ConfigProto, config_pb2.RunOptions])
def test_our_schema_equals_the_wheels(our_pool, root):
    ours = our_pool.FindMessageTypeByName(root.DESCRIPTOR.full_name)
    entries = [entry for field in listing("defaults") for entry in (field, *field["choices"])]
    ended = {it.get("path", it.get("name")).rpartition(".")[2] for it in entries if it["until"]}
    declared = declarations(ours, {}).items()
    current = {name: each for name, each in declared if name.rpartition(".")[2] not in ended}
    assert current == declarations(root.DESCRIPTOR, {})
