//! Profile and package names, as the languages will accept them.

use heck::{ToSnakeCase, ToUpperCamelCase};

use super::Language;
use crate::base::Diagnostic;
use crate::compiler::emit::cannot_hold;
use crate::tensorflow::message::Message;

/// A profile's name in snake case, starting with a letter. It is only ever part of a longer name,
/// so it may be a keyword.
pub fn identifier(profile: &str) -> String {
    let words = profile.to_snake_case();
    if words.starts_with(|first: char| first.is_alphabetic()) { words } else { format!("p{words}") }
}

pub fn go_name(profile: &str, message: Message) -> String {
    identifier(profile).to_upper_camel_case() + &message.name().to_upper_camel_case()
}

/// A Go package has a name of one part, so that one `package` serves every language.
pub fn last_part(package: &str) -> &str {
    package.rsplit_once('.').map_or(package, |(_, last)| last)
}

pub fn check_package(package: &str, language: Language) -> Result<(), Diagnostic> {
    let (title, package, keywords) = match language {
        Language::Go => ("Go", last_part(package), GO_KEYWORDS),
        Language::Java => ("Java", package, JAVA_KEYWORDS),
        Language::Csharp => ("C#", package, CSHARP_KEYWORDS),
        Language::C | Language::Rust | Language::Python => return Ok(()),
    };
    match package.split('.').find(|part| keywords.split(' ').any(|keyword| keyword == *part)) {
        Some(keyword) => Err(cannot_hold(format!("{title} reserves the word `{keyword}`"))
            .help("give the package another name")),
        None => Ok(()),
    }
}

const GO_KEYWORDS: &str = "_ break case chan const continue default defer else fallthrough for \
    func go goto if import interface map package range return select struct switch type var";

const JAVA_KEYWORDS: &str = "_ abstract assert boolean break byte case catch char class const \
    continue default do double else enum extends false final finally float for goto if implements \
    import instanceof int interface long native new null package private protected public return \
    short static strictfp super switch synchronized this throw throws transient true try void \
    volatile while";

const CSHARP_KEYWORDS: &str = "abstract as base bool break byte case catch char checked class \
    const continue decimal default delegate do double else enum event explicit extern false \
    finally fixed float for foreach goto if implicit in int interface internal is lock long \
    namespace new null object operator out override params private protected public readonly ref \
    return sbyte sealed short sizeof stackalloc static string struct switch this throw true try \
    typeof uint ulong unchecked unsafe ushort using virtual void volatile while";
