//! Where a watch sends its records.

use super::Watch;
use crate::base::Severity;
use crate::compiler::check::{Findings, Rule, Run, Subject};
use crate::tensorflow::changes::RELATIVE_DUMP_CRASHES;

fn has_scheme(url: &str, scheme: &str) -> bool {
    url.split_once("://").is_some_and(|(written, _)| written.eq_ignore_ascii_case(scheme))
}

pub const INVALID_DEBUG_URL: Rule = Rule {
    name: "invalid-debug-url",
    severity: Severity::Error,
    summary: "A debug URL has no known scheme, or holds a `;`",
    why: "A URL starts with `file://`, `grpc://` or `memcbk://`, and holds no `;`. Any other fails every step.",
    bad: "[[profile.p.run.debug_options.debug_tensor_watch_opts]]\nnode_name = \"logits\"\ndebug_ops = [\"DebugIdentity\"]\ndebug_urls = [\"dump\"]",
    good: "[[profile.p.run.debug_options.debug_tensor_watch_opts]]\nnode_name = \"logits\"\ndebug_ops = [\"DebugIdentity\"]\ndebug_urls = [\"file://./dump\"]",
    run: Run::Profile(invalid_debug_url),
};

fn invalid_debug_url(subject: &Subject<'_>, findings: &mut Findings) {
    const MESSAGE: &str = "TensorFlow would fail every step: it cannot use this debug URL";
    let urls = Watch::attached(subject).flat_map(|watch| {
        let is_read = watch.has_known_op();
        watch.urls.items().map(move |url| (url, is_read))
    });
    for (url, is_read) in urls {
        if url.text().contains(';') {
            findings.flag(url, "holds a `;`", MESSAGE).help("make each URL an item of the list");
        } else if !["file", "grpc", "memcbk"].iter().any(|scheme| has_scheme(url.text(), scheme)) {
            findings.flag(url, "has no known scheme", MESSAGE).only_warn_if(!is_read).help(
                "write `file://` before a folder, or `grpc://` before a debug server's `host:port`",
            );
        }
    }
}

pub const DEBUG_URL_NEEDS_LISTENER: Rule = Rule {
    name: "debug-url-needs-listener",
    severity: Severity::Warning,
    summary: "The step hangs or aborts unless something listens",
    why: "With `grpc://`, a step waits up to 15 minutes for a debug server. With `memcbk://`, it aborts the \
          process unless C++ code has registered the callback. Allow the rule where one is always there.",
    bad: "[[profile.p.run.debug_options.debug_tensor_watch_opts]]\nnode_name = \"logits\"\ndebug_ops = [\"DebugIdentity\"]\ndebug_urls = [\"memcbk://dump\"]",
    good: "[[profile.p.run.debug_options.debug_tensor_watch_opts]]\nnode_name = \"logits\"\ndebug_ops = [\"DebugIdentity\"]\ndebug_urls = [\"file://./dump\"]",
    run: Run::Profile(debug_url_needs_listener),
};

fn debug_url_needs_listener(subject: &Subject<'_>, findings: &mut Findings) {
    // The graph is sent to the URLs of idle watches too.
    for url in Watch::all(subject).flat_map(|watch| watch.urls.items()) {
        let message = if has_scheme(url.text(), "grpc") {
            "TensorFlow would hang unless a debug server is listening"
        } else if has_scheme(url.text(), "memcbk") {
            "TensorFlow would abort unless C++ code has registered this callback"
        } else {
            continue;
        };
        findings
            .flag(url, "needs a listener", message)
            .help("dump to a folder with `file://`, or allow this rule if there always is one");
    }
}

pub const RELATIVE_DEBUG_FOLDER: Rule = Rule {
    name: "relative-debug-folder",
    severity: Severity::Warning,
    summary: "A debug URL's folder starts with neither `/` nor `./`",
    why: "These releases crash as they make the folder of a URL like `file://dump`, even for a \
          watch that matches nothing. They do not crash if the path's first folder already exists, \
          so it is a warning.",
    bad: "[[profile.p.run.debug_options.debug_tensor_watch_opts]]\nnode_name = \"logits\"\ndebug_ops = [\"DebugIdentity\"]\ndebug_urls = [\"file://dump\"]",
    good: "[[profile.p.run.debug_options.debug_tensor_watch_opts]]\nnode_name = \"logits\"\ndebug_ops = [\"DebugIdentity\"]\ndebug_urls = [\"file://./dump\"]",
    run: Run::In(RELATIVE_DUMP_CRASHES, relative_debug_folder),
};

fn relative_debug_folder(subject: &Subject<'_>, findings: &mut Findings) {
    for url in Watch::all(subject).flat_map(|watch| watch.urls.items()) {
        let Some((_, folder)) = url.text().split_once("://") else { continue };
        let starts_somewhere =
            folder.starts_with('/') || matches!(folder.split('/').next(), Some("." | ".."));
        if has_scheme(url.text(), "file") && !starts_somewhere {
            let deed = "would crash unless this folder exists";
            findings
                .flag_in(RELATIVE_DUMP_CRASHES, url, "a bare relative path", deed)
                .help("start the path with `./` or `/`, as in `\"file://./dump\"`");
        }
    }
}
