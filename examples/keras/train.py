"""Trains a small model under train.tfsession. Run it with `python train.py`."""

from pathlib import Path

import tfsession

# Before TensorFlow is imported, which is when it reads the profile's `environment`.
tfsession.apply(file=Path(__file__).with_name("train.tfsession"))

import keras  # noqa: E402
import tensorflow as tf  # noqa: E402

# A config has no seed, no dtype policy and no threads for tf.data: each has a call of its own.
keras.utils.set_random_seed(7)
if tf.config.get_visible_devices("GPU"):
    keras.mixed_precision.set_global_policy("mixed_float16")
options = tf.data.Options()
options.threading.private_threadpool_size = tfsession.devices()["cpu"]["count"]

features = tf.random.normal([512, 4])
targets = features @ tf.constant([[1.0], [-2.0], [0.5], [3.0]])
data = tf.data.Dataset.from_tensor_slices((features, targets)).batch(32).with_options(options)

model = keras.Sequential(
    [keras.Input([4]), keras.layers.Dense(8), keras.layers.Dense(1, dtype="float32")]
)
model.compile(optimizer=keras.optimizers.SGD(0.02), loss="mse", jit_compile=True)
history = model.fit(data, epochs=3, shuffle=False, verbose=2)
