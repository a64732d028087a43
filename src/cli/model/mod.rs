//! `tfsession model`, and the options with which `check` names a model.

mod text;

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use super::options::Listing;
use super::{Console, Outcome};
use crate::system::saved_model;
use crate::tensorflow::saved_model::SavedModel;
use crate::tensorflow::saved_model::description::Description;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tfsession model /models/resnet --tags serve")]
pub struct Arguments {
    /// A SavedModel's folder, its saved_model.pb, or a folder of numbered versions
    path: PathBuf,

    /// Only the graph with exactly these tags, such as serve,gpu [default: every graph]
    #[arg(long, value_delimiter = ',')]
    tags: Vec<String>,

    /// The form to print
    #[arg(long, default_value = "human")]
    format: Listing,
}

#[derive(Serialize)]
struct Contents<'a> {
    path: &'a str,
    meta_graphs: Vec<Description<'a>>,
}

pub fn run(arguments: Arguments, console: &Console) -> Outcome {
    let mut model = saved_model::open(&arguments.path)?;
    if !arguments.tags.is_empty() {
        model = model.select(&arguments.tags)?;
    }
    let report = Contents {
        path: &model.path.to_string_lossy(),
        meta_graphs: model.meta_graphs.iter().map(Description::new).collect(),
    };
    match arguments.format {
        Listing::Human => console.print(&text::report(&report)),
        Listing::Json => console.print_json(&report),
    }
}

#[derive(clap::Args)]
pub struct Against {
    /// A SavedModel to hold the profiles against
    #[arg(long, value_name = "PATH")]
    model: Option<PathBuf>,

    /// The tags of the model's graph, such as serve,gpu [default: its only graph, or else serve]
    #[arg(long, value_delimiter = ',', requires = "model")]
    tags: Vec<String>,
}

impl Against {
    pub fn open(&self) -> Outcome<Option<Arc<SavedModel>>> {
        let Some(path) = &self.model else { return Ok(None) };
        Ok(Some(Arc::new(saved_model::open(path)?.select(&self.tags)?)))
    }
}
