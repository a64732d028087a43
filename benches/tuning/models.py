"""Exports the benchmark's Keras models, with seeded random weights, to a folder."""

import sys
from collections.abc import Callable
from pathlib import Path

import keras
import tensorflow as tf
from keras import layers


def dense() -> keras.Model:
    hidden = [layers.Dense(units, activation="relu") for units in (256, 256, 64)]
    return keras.Sequential([keras.Input((64,)), *hidden, layers.Dense(1)])


def ranker() -> keras.Model:
    ids = keras.Input((40,), dtype="int32")
    x = layers.Concatenate()([layers.Embedding(10_000, 16)(ids[:, n]) for n in range(40)])
    for units in (256, 128):
        x = layers.Dense(units, activation="relu")(x)
    return keras.Model(ids, layers.Dense(1, activation="sigmoid")(x))


def lstm() -> keras.Model:
    recurrent = layers.Bidirectional(layers.LSTM(64))
    return keras.Sequential([keras.Input((64, 32)), recurrent, layers.Dense(1)])


def transformer() -> keras.Model:
    x = tokens = keras.Input((64, 256))
    for _ in range(4):
        x = layers.LayerNormalization()(x + layers.MultiHeadAttention(4, 64)(x, x))
        wide = layers.Dense(1024, activation="relu")(x)
        x = layers.LayerNormalization()(x + layers.Dense(256)(wide))
    return keras.Model(tokens, layers.Dense(2)(layers.GlobalAveragePooling1D()(x)))


def mobilenet() -> keras.Model:
    return keras.applications.MobileNetV2((160, 160, 3), weights=None)


def resnet() -> keras.Model:
    return keras.applications.ResNet50(input_shape=(160, 160, 3), weights=None)


def text_cnn() -> keras.Model:
    words = keras.Input((128,), dtype="int32")
    x = layers.Embedding(20_000, 128)(words)
    widths = [layers.Conv1D(128, width, activation="relu")(x) for width in (3, 4, 5)]
    x = layers.Concatenate()([layers.GlobalMaxPooling1D()(found) for found in widths])
    return keras.Model(words, layers.Dense(4, activation="softmax")(x))


def unet() -> keras.Model:
    x = image = keras.Input((96, 96, 1))
    skipped = []
    for filters in (16, 32, 64):
        skipped.append(layers.Conv2D(filters, 3, padding="same", activation="relu")(x))
        x = layers.MaxPooling2D()(skipped[-1])
    for skip in reversed(skipped):
        x = layers.Concatenate()([layers.UpSampling2D()(x), skip])
        x = layers.Conv2D(skip.shape[-1], 3, padding="same", activation="relu")(x)
    return keras.Model(image, layers.Conv2D(1, 1, activation="sigmoid")(x))


def autoencoder() -> keras.Model:
    hidden = [layers.Dense(units, activation="gelu") for units in (2048, 512, 2048)]
    return keras.Sequential([keras.Input((1024,)), *hidden, layers.Dense(1024)])


MODELS: list[Callable[[], keras.Model]] = [
    *(dense, ranker, lstm, transformer, mobilenet, resnet),
    *(text_cnn, unet, autoencoder),
]

if __name__ == "__main__":
    for make in MODELS:
        folder = Path(sys.argv[1], make.__name__)
        if not (folder / "saved_model.pb").exists():
            keras.utils.set_random_seed(0)
            model = make()
            shape, dtype = model.inputs[0].shape, model.inputs[0].dtype
            model.export(folder, input_signature=[tf.TensorSpec(shape, dtype, "x")], verbose=False)
