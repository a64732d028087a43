//! Recognises the things that people take for a SavedModel.

use std::path::Path;

pub struct Foreign {
    /// What follows the path in a message.
    pub is: &'static str,
    pub help: &'static str,
}

const EXPORT: &str = "load it in Keras and call `model.export(\"folder\")` to get a SavedModel";
const SOURCE: &str = "name the SavedModel that it was made from";

const KERAS: Foreign = Foreign { is: "is a Keras model (.keras), not a SavedModel", help: EXPORT };
const HDF5: Foreign = Foreign { is: "is a Keras HDF5 (.h5) file, not a SavedModel", help: EXPORT };
const LITE: Foreign = Foreign { is: "is a TensorFlow Lite model, not a SavedModel", help: SOURCE };
const ONNX: Foreign = Foreign { is: "is an ONNX model, not a SavedModel", help: SOURCE };
const TEXT_FORM: Foreign = Foreign {
    is: "is a model in text form (.pbtxt), and only the binary `saved_model.pb` is read",
    help: "save the model without `as_text=True`",
};
const CHUNKED: Foreign = Foreign {
    is: "is a model in chunks (.cpb), and only a whole `saved_model.pb` is read",
    help: "save the model without `experimental_image_format`",
};
const ARCHIVE: Foreign = Foreign {
    is: "is an archive, not a SavedModel",
    help: "unpack it, and name the folder that holds `saved_model.pb`",
};
const POINTER: Foreign =
    Foreign { is: "is a Git LFS pointer, not the model itself", help: "run `git lfs pull`" };
const CHECKPOINT: Foreign = Foreign {
    is: "is a checkpoint, which has weights but is not a SavedModel",
    help: "restore it and call `tf.saved_model.save`",
};
const BARE_GRAPH: Foreign = Foreign {
    is: "is not a SavedModel; it may be a frozen graph or a checkpoint's `.meta` file",
    help: "import the graph in TensorFlow and save it as a SavedModel",
};
const TEXT: Foreign = Foreign {
    is: "is text, not a SavedModel",
    help: "name a model's folder, or the `saved_model.pb` in it",
};

/// What a file that is not a SavedModel is, going by its first bytes and its name.
pub fn file(path: &Path, head: &[u8]) -> Option<Foreign> {
    let extension = path.extension().and_then(|extension| extension.to_str());
    let holds = |text: &[u8]| head.windows(text.len()).any(|window| window == text);
    let is_text = head.iter().all(|byte| byte.is_ascii_whitespace() || !byte.is_ascii_control());
    Some(match (head, extension) {
        ([], _) => return None,
        (_, Some("keras")) => KERAS,
        ([b'P', b'K', 3, 4, ..], _) if holds(b"keras_version") => KERAS,
        ([b'P', b'K', 3, 4, ..] | [0x1f, 0x8b, ..], _) | (_, Some("tar")) => ARCHIVE,
        ([0x89, b'H', b'D', b'F', ..], _) | (_, Some("h5" | "hdf5")) => HDF5,
        ([_, _, _, _, b'T', b'F', b'L', b'3', ..], _) => LITE,
        (_, Some("onnx")) => ONNX,
        (_, Some("cpb")) => CHUNKED,
        _ if is_text && holds(b"git-lfs") => POINTER,
        _ if is_text && (extension == Some("pbtxt") || holds(b"meta_graphs")) => TEXT_FORM,
        _ if is_text => TEXT,
        // Field 1 as a message: a graph's first node, or a meta graph's header.
        ([0x0a, ..], _) => BARE_GRAPH,
        _ => return None,
    })
}

/// What a folder without a `saved_model.pb` is, going by the files in it.
pub fn folder(path: &Path) -> Option<Foreign> {
    let signs = [
        ("saved_model.pbtxt", TEXT_FORM),
        ("saved_model.cpb", CHUNKED),
        ("model.weights.h5", KERAS),
        ("checkpoint", CHECKPOINT),
    ];
    signs.into_iter().find(|(file, _)| path.join(file).is_file()).map(|(_, foreign)| foreign)
}
