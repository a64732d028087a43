//! What to tell someone whose source code has no plain bytes.

use super::{CURLY_QUOTES, STRAIGHTEN, Text, malformed};
use crate::base::{Code, Diagnostic, Span};

/// Each language, text that gives it away, and how to get at its config. The first match counts.
const LANGUAGES: [(&str, &[&str], &str); 4] = [
    (
        "C++",
        &[
            "#include",
            "std::",
            "tensorflow::",
            "->set_",
            ".mutable_",
            "SessionOptions ",
            "config.set_in",
            "config.set_allow",
        ],
        "import what `std::cout << config.DebugString();` prints",
    ),
    (
        "Java",
        &["newBuilder(", "org.tensorflow", "import java", "toByteArray(", "System.out"],
        "import what `System.out.println(config);` prints",
    ),
    (
        "C#",
        &["using System", "using Tensorflow", "using static", "new ConfigProto", "Console."],
        "import what `Console.WriteLine(config);` prints",
    ),
    (
        "Python",
        &[
            "import tensorflow",
            "from tensorflow",
            "import keras",
            "os.environ",
            "tf.config.",
            "ConfigProto(",
        ],
        "run `python -m tfsession capture SCRIPT`, or import what `print(config)` prints",
    ),
];

const BUILDS: &str = "for code that builds a `ConfigProto`";

pub fn is_recognised(text: &str) -> bool {
    language(text).is_some()
}

fn language(text: &str) -> Option<(&'static str, &'static str)> {
    let mut languages = LANGUAGES.iter();
    let found = languages.find(|(_, signs, _)| signs.iter().any(|sign| text.contains(sign)));
    found.map(|&(name, _, way)| (name, way))
}

/// `cause` is why the code could not be split into tokens.
pub fn refusal(input: Text<'_>, cause: Option<Diagnostic>) -> Diagnostic {
    const ALONE: &str = "give the bytes alone, as `{0x32, 0x2, 0x20, 0x1}` or `32022001`";
    match (language(input.text), cause) {
        (Some((name, way)), cause)
            if cause.as_ref().is_none_or(|it| it.code != Code::LimitExceeded) =>
        {
            malformed(format!("this looks like {name} code, with no literal that is plainly bytes"))
                .help(format!("{BUILDS}, {way}\nor {ALONE}"))
        }
        (_, Some(cause)) => cause,
        _ => {
            malformed("there is no byte literal in the input: none stands alone or has a byte type")
                .help(if input.text.contains(CURLY_QUOTES) { STRAIGHTEN } else { ALONE })
        }
    }
}

/// The only byte literal of a program may have nothing to do with its config.
pub fn advised(input: Text<'_>, mut errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
    if let Some((_, way)) = language(input.text) {
        let earlier = errors[0].help.take().map(|help| help + "\n").unwrap_or_default();
        errors[0].help = Some(format!("{earlier}{BUILDS}, {way}"));
    }
    errors
}

/// The tokens pass over such lines, as they do over Python's comments.
pub fn refuse_directives(input: Text<'_>, literal: Span) -> Result<(), Diagnostic> {
    // One may stand between a bracket and the first or last item.
    let start = input.text[..literal.start as usize].rfind(['{', '[', '(', '=']);
    let end = input.text[literal.end as usize..].find(['}', ']', ')', ';']);
    let mut offset = start.unwrap_or(0);
    let end = end.map_or(input.text.len(), |end| literal.end as usize + end);
    for line in input.text[offset..end].split_inclusive('\n') {
        let rest = line.trim_start().strip_prefix('#').unwrap_or_default();
        // `# if in doubt` is a comment, so a spaced `if` is known by its `endif`.
        if ["if", "el", "include", "embed"].iter().any(|word| rest.starts_with(word))
            || ["ifdef", "ifndef", "endif"].iter().any(|word| rest.trim_start().starts_with(word))
        {
            return Err(malformed("the preprocessor decides which bytes this literal has")
                .at(input.span(offset..offset + line.trim_end().len()), "a directive")
                .help("keep only the lines that your build compiles"));
        }
        offset += line.len();
    }
    Ok(())
}
