//! Finds the `saved_model.pb` that a path stands for, and decodes it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use prost::bytes::Buf;
use prost::{DecodeError, Message};

use super::stream::Stream;
use super::{SavedModel, foreign, proto, quoted};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::machine::world::unreadable;

const FILE_NAME: &str = "saved_model.pb";
/// Protobuf's own limit, so TensorFlow can neither write nor read a larger one.
const MOST_BYTES: u64 = i32::MAX as u64;
/// TensorFlow writes the schema's version, which is always 1, and then the first graph.
const START: &[u8] = b"\x08\x01\x12";
const AGAIN: &str = "copy or export the model again";

impl SavedModel {
    /// Takes a model's folder, its `saved_model.pb`, or a folder of numbered versions.
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        let path = locate(path)?;
        let metadata = fs::metadata(&path).map_err(|error| unreadable(&path, &error))?;
        if !metadata.is_file() {
            return Err(not_a_model(&path, "is not a regular file"));
        }
        if metadata.len() > MOST_BYTES {
            return Err(about(
                Code::LimitExceeded,
                &path,
                "is larger than protobuf's limit of 2 GiB",
            ));
        }
        let file = File::open(&path).map_err(|error| unreadable(&path, &error))?;
        let mut stream = Stream::new(file, metadata.len() as usize);
        let head = stream.chunk().to_vec();
        let decoded = proto::SavedModel::decode(&mut stream);
        if let Some(error) = &stream.error {
            return Err(unreadable(&path, error));
        }
        match decoded {
            Ok(model) if model.meta_graphs.iter().any(|graph| *graph != Default::default()) => {
                Ok(Self { path, meta_graphs: model.meta_graphs, placements: Default::default() })
            }
            _ if let Some(kind) = foreign::file(&path, &head) => {
                Err(not_a_model(&path, kind.is).help(kind.help))
            }
            Ok(_) if START.starts_with(&head) => Err(cut_off(&path, metadata.len())),
            Ok(_) => Err(not_a_model(&path, "is not a SavedModel: it holds no graph")),
            Err(error) => Err(undecodable(&path, &head, &error, metadata.len(), &stream)),
        }
    }
}

fn locate(path: &Path) -> Result<PathBuf, Diagnostic> {
    if !path.is_dir() {
        return Ok(path.to_owned());
    }
    let mut folder = path.to_owned();
    if !path.join(FILE_NAME).exists()
        && let Some(newest) = newest_version(path).map_err(|error| unreadable(path, &error))?
    {
        folder = newest;
    }
    let file = folder.join(FILE_NAME);
    if file.exists() {
        return Ok(file);
    }
    Err(match foreign::folder(&folder) {
        Some(kind) => not_a_model(&folder, kind.is).help(kind.help),
        None if folder != path => {
            not_a_model(&folder, "is the newest version, but has no `saved_model.pb`")
                .help("wait for its export to finish, or name an older version's folder")
        }
        None => not_a_model(path, "has neither a `saved_model.pb` nor numbered versions"),
    })
}

/// The folder that TF Serving would load: the one named by the highest number.
fn newest_version(base: &Path) -> io::Result<Option<PathBuf>> {
    let mut newest = None;
    for entry in fs::read_dir(base)? {
        let entry = entry?;
        let number = entry.file_name().to_str().and_then(|name| name.parse::<u64>().ok());
        if number.is_some() && entry.path().is_dir() {
            newest = newest.max(Some((number, entry.path())));
        }
    }
    Ok(newest.map(|(_, folder)| folder))
}

fn undecodable(
    path: &Path,
    head: &[u8],
    error: &DecodeError,
    length: u64,
    rest: &impl Buf,
) -> Diagnostic {
    let damaged = |is: &str| about(Code::DamagedModel, path, is);
    // prost tells its errors apart only in their text. Inside a graph, a length that runs past the
    // end is damage; a file that is cut off fails at the length of the graph itself.
    let cause = error.to_string();
    if cause.ends_with("recursion limit reached") {
        damaged("has messages nested more than 100 deep, which TensorFlow refuses too")
    } else if !head.starts_with(START) {
        not_a_model(path, "is not a SavedModel")
    } else if !cause.contains("MetaGraphDef.")
        && (cause.ends_with("buffer underflow") || !rest.has_remaining())
    {
        cut_off(path, length)
    } else {
        let (offset, cause) = (length - rest.remaining() as u64, cause.rsplit(": ").next());
        damaged(&format!("is damaged near byte {offset}: {}", cause.unwrap_or_default()))
            .help(AGAIN)
    }
}

fn cut_off(path: &Path, length: u64) -> Diagnostic {
    let is = match length {
        0 => "is empty".to_owned(),
        _ => format!("is cut off after byte {length}"),
    };
    about(Code::DamagedModel, path, &is).help(AGAIN)
}

fn not_a_model(path: &Path, is: &str) -> Diagnostic {
    about(Code::NotAModel, path, is)
}

fn about(code: Code, path: &Path, is: &str) -> Diagnostic {
    Diagnostic::error(code, format!("{} {is}", quoted(&path.to_string_lossy())))
}
