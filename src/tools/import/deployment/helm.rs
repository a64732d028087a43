//! Makes a Helm template into YAML without rendering it. Every offset stays as it is.

use std::ops::Range;

#[derive(Default)]
pub struct Template {
    pub yaml: String,
    /// What lies between an `if`, `with` or `range` and its `end`.
    pub conditional: Vec<Range<usize>>,
    /// The actions, apart from comments.
    pub removed: Vec<Range<usize>>,
}

/// An action that stands for a value becomes one that is unknown, and any other becomes spaces.
pub fn without_actions(text: &str) -> Template {
    let mut template = Template::default();
    let Template { yaml, conditional, removed } = &mut template;
    let (mut open, mut line_has_text) = (Vec::new(), false);
    while let Some((before, rest)) = text[yaml.len()..].split_once("{{")
        && let Some((inside, after)) = rest.split_once("}}")
    {
        let line = before.rsplit('\n').next().unwrap_or_default();
        line_has_text = line_has_text && line == before || !line.trim().is_empty();
        yaml.push_str(before);
        let is_in_comment = line.trim_start().starts_with('#');
        if is_in_comment && inside.contains('\n') {
            yaml.push_str("{{");
            continue;
        }
        let action = yaml.len()..text.len() - after.len();
        let keyword = inside.trim_start_matches(['-', ' ']).split(' ').next().unwrap_or_default();
        match keyword {
            "if" | "with" | "range" | "define" | "block" => open.push(action.start),
            "end" => {
                let outermost = open.pop().filter(|_| open.is_empty());
                conditional.extend(outermost.map(|start| start..action.start));
            }
            _ => {}
        }
        let ends_line =
            after.trim_start_matches(' ').chars().next().is_none_or(|c| "\n{".contains(c));
        let is_value = !["if", "else", "with", "range", "end"].contains(&keyword)
            && (line_has_text || !ends_line)
            && !inside.contains('\n')
            && !inside.contains("indent");
        if is_value {
            yaml.push_str(&format!("$(?{})", "?".repeat(inside.len())));
        } else {
            yaml.extend(
                text[action.clone()].bytes().map(|it| if it == b'\n' { '\n' } else { ' ' }),
            );
        }
        removed.extend((!is_in_comment && !keyword.starts_with("/*")).then_some(action));
    }
    yaml.push_str(&text[yaml.len()..]);
    template
}
