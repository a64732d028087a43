//! The variables in this shell that change what a config does.

use super::Finding;
use crate::base::Code;
use crate::tensorflow::variables::{self, ALLOW_GROWTH, DEVICE_TYPES, Variable};

pub fn examine(read: impl Fn(&str) -> Option<String>) -> Vec<Finding> {
    let text_of = |variable: &Variable| read(variable.name).filter(|text| !text.is_empty());
    variables::ALL.iter().filter_map(|it| Some(finding(it, &text_of(it)?))).collect()
}

fn finding(variable: &Variable, text: &str) -> Finding {
    let setting = format!("{}={text:?}", variable.name);
    if *variable == DEVICE_TYPES && variables::leaves_out_gpus(text) {
        Finding::problem(
            Code::GpusDisabled,
            format!("{setting} leaves out GPU"),
            "add `GPU` to it, or unset it",
        )
    } else if *variable == ALLOW_GROWTH && text.parse::<bool>().is_err() {
        Finding::note(Code::Override, format!("{setting} is ignored"), "write `true` or `false`")
    } else {
        Finding::note(
            Code::Override,
            format!("{setting} {}", variable.effect),
            "unset it if the profile should decide",
        )
    }
}
