"""Small models, saved by the TensorFlow that runs these tests. `tfsession` finds its library."""

import os
import sys

import pytest
import tensorflow as tf

ROWS = tf.TensorSpec([None, 8], tf.float32, "x")


class Models(tf.Module):
    def __init__(self):
        self.weights = [tf.Variable(tf.random.normal([8, 8], seed=n) / 3) for n in range(20)]

    def dense(self, x):
        for weights in self.weights:
            x = tf.tanh(tf.matmul(x, weights))
        return {"y": x}

    def noisy(self, x):
        return {"y": self.dense(x)["y"], "sample": tf.random.uniform([4])}

    def fails(self, x):
        tf.debugging.assert_negative(x, message="x must be negative")
        return {"y": x}

    def hangs(self, x):
        return {"y": tf.while_loop(lambda x: tf.reduce_all(x >= 0), lambda x: [x * 1], [x])[0]}

    def picky(self, words, grid):
        """Runs only on the values that the tests give it."""
        tf.print("to standard output", output_stream=sys.stdout)
        tf.debugging.assert_equal(words, ["naïve", "a word that is too long to be held inline"])
        tf.debugging.assert_equal(grid, [[1.0, 2.0, 3.0], [4.0, 4.0, 4.0]] * grid[0, 0:1])
        return {"words": tf.strings.upper(words)}


def save(folder, name, *inputs):
    module = Models()
    function = tf.function(getattr(module, name)).get_concrete_function(*inputs or [ROWS])
    tf.saved_model.save(module, str(folder / name), signatures=function)


def save_sparse(folder):
    """In the first style of SavedModel, since a `tf.function` makes three inputs of a sparse one."""
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        x = tf.compat.v1.sparse_placeholder(tf.float32)
        expected = [[0.0, 1.0], [2.0, 0.0]] * x.values[0:1]
        with tf.control_dependencies([tf.assert_equal(tf.sparse.to_dense(x), expected)]):
            y = tf.identity(x.values)
        tf.compat.v1.saved_model.simple_save(session, str(folder), {"x": x}, {"y": y})


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for name in ["dense", "noisy", "fails", "hangs"]:
        save(folder, name)
    words, grid = tf.TensorSpec([None], tf.string, "words"), tf.TensorSpec([2, 3], name="grid")
    save(folder, "picky", words, grid)
    save_sparse(folder / "sparse")
    return folder


@pytest.fixture(autouse=True)
def in_an_empty_folder_under_this_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
