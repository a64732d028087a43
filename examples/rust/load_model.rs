//! Loads a SavedModel with the config that `exec` compiled, and lists the session's devices.
//!
//!     tfsession exec ../c/session.tfsession -- cargo run --example load_model MODEL

use std::env;
use std::error::Error;

use base64::prelude::{BASE64_STANDARD, Engine};
use tensorflow::{Graph, SavedModelBundle, SessionOptions};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = env::args().nth(1).ok_or("name a SavedModel's folder")?;
    let config = env::var("TFSESSION_CONFIG").map_err(|_| "start this with `tfsession exec`")?;

    let mut options = SessionOptions::new();
    options.set_config(&BASE64_STANDARD.decode(config)?)?;
    let model = SavedModelBundle::load(&options, ["serve"], &mut Graph::new(), folder)?;

    for device in model.session.device_list()? {
        println!("{}", device.name);
    }
    Ok(())
}
