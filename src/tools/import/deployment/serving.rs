//! Which of its flags TF Serving obeys, as its `server.cc` decides.

use super::names::Name;
use super::notes::Written;
use super::settings::Path;
use super::value::Value;
use crate::base::{Code, Diagnostic};
use crate::tensorflow::serving::{FLAGS, PLATFORM_FILE, SESSION_FILE, SESSION_PARALLELISM};
use crate::tools::import::malformed;

/// Each field that a flag sets, with that flag.
pub fn obeyed<'a>(
    settings: &'a [Written],
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<(Path, &'a Written)>, Diagnostic> {
    // To the server, 0 and no text are the same as no flag.
    let is_default = |text: &str| text.is_empty() || text.parse() == Ok(0.0);
    let flag = |name| {
        let written = settings.iter().find(|it| it.name == Name::Serving(name));
        written.filter(|it| !it.value.literal().is_some_and(is_default))
    };
    if let Some(file) = flag(PLATFORM_FILE.name) {
        let message =
            format!("with {}, the session's config comes from that file alone", file.name);
        warnings.push(left_out(file, message).help("import that file"));
        return Ok(Vec::new());
    }
    if let Some(file) = flag(SESSION_FILE.name) {
        let message = format!("the rest of the config is in the file that {} names", file.name);
        warnings.push(left_out(file, message).help("import that file too, and join the profiles"));
    }
    let [intra, inter, fraction] = FLAGS.each_ref().map(|setting| flag(setting.name));
    let [intra, inter] = threads([intra, inter], flag(SESSION_PARALLELISM.name), warnings)?;
    let flags = FLAGS.iter().zip([intra, inter, fraction]);
    Ok(flags.filter_map(|(setting, flag)| Some((setting.field, flag?))).collect())
}

/// `own` are the two counts' own flags, and `both` is the one that sets the two alike.
fn threads<'a>(
    own: [Option<&'a Written>; 2],
    both: Option<&'a Written>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<[Option<&'a Written>; 2], Diagnostic> {
    let is_literal = |flag: &Written| flag.value.literal().is_some();
    if let ([Some(intra), Some(inter)], Some(both)) = (own, both)
        && [intra, inter, both].into_iter().all(|flag| is_literal(flag) && is_on(flag))
    {
        return Err(malformed(format!(
            "TF Serving will not start with {} beside both thread flags",
            both.name
        ))
        .at(both.span, "sets both counts")
        .at(intra.span, "sets one")
        .at(inter.span, "sets the other")
        .help(format!("remove {}, or the other two", both.name)));
    }
    let applies = |flag: &Written| is_on(flag) || !is_literal(flag) && !both.is_some_and(is_on);
    let (kept, lost) =
        if own.into_iter().flatten().any(applies) { (own, [both, None]) } else { ([both; 2], own) };
    warnings.extend(lost.into_iter().flatten().map(|flag| {
        let ignores = if is_literal(flag) { "ignores" } else { "may ignore" };
        left_out(flag, format!("TF Serving {ignores} {} here", flag.name)).help(format!(
            "it reads the two thread flags if either is above 0, and otherwise `{SESSION_PARALLELISM}`"
        ))
    }));
    Ok(kept)
}

/// Whether a count is above 0, as far as the defaults of its variables show.
fn is_on(flag: &Written) -> bool {
    let usual =
        flag.value.expanded(&mut |name, default| default.unwrap_or(Value::variable(name, None)));
    usual.literal().and_then(|text| text.parse().ok()).is_none_or(|count: i32| count > 0)
}

fn left_out(flag: &Written, message: String) -> Diagnostic {
    Code::NotImported.warning(message).at(flag.span, "left out")
}
