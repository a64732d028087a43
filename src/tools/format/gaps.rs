//! Prints what lies between tokens: space, line breaks, blank lines and comments.

use super::printer::{Fits, Printer};

/// What follows a gap that ends a line.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Before {
    Item,
    /// It gets a blank line above it and its comments.
    Header,
    /// A closing bracket or the end of the file, with no blank line above.
    End,
}

impl Printer<'_> {
    /// The gap at the cursor becomes `separator`, unless the author broke the line there.
    pub(super) fn space(&mut self, separator: &str, deeper: usize) -> Fits {
        let mut rest = self.text[self.at..].trim_start_matches([' ', '\t']);
        if !rest.starts_with(['#', '\n', '\r']) {
            self.at = self.text.len() - rest.len();
            self.out.push_str(separator);
            return Some(());
        }
        if self.flat_until.is_some() {
            return None;
        }
        while rest.starts_with(['#', '\n', '\r']) {
            rest =
                rest.split_once('\n').map_or("", |(_, next)| next.trim_start_matches([' ', '\t']));
        }
        self.indent += deeper;
        self.lines_to(self.text.len() - rest.len(), Before::Item);
        self.indent -= deeper;
        Some(())
    }

    /// Prints the comments up to `end` and starts a new line. Commas in the gap are passed over.
    pub(super) fn lines_to(&mut self, end: usize, next: Before) {
        let gap = &self.text[self.at..end];
        self.at = end;
        let at_start = self.out.is_empty();
        let is_blank = |line: &str| line.ends_with('\n') && line.trim_ascii().is_empty();
        let mut blank = next == Before::Header && !gap.split_inclusive('\n').skip(1).any(is_blank);
        let mut after_opener =
            next != Before::Header && self.indent > 0 && self.out.ends_with(['[', '(', '{']);
        for (number, line) in gap.split_inclusive('\n').enumerate() {
            match line.find('#').map(|at| line[at..].trim_end()) {
                Some(comment) if number == 0 && !at_start => {
                    self.out.push(' ');
                    self.out.push_str(comment);
                }
                Some(comment) => {
                    self.start_line(std::mem::take(&mut blank) && !after_opener, self.indent);
                    self.out.push_str(comment);
                    after_opener = false;
                }
                None => blank |= number > 0 && is_blank(line),
            }
        }
        match next {
            Before::End => self.start_line(false, self.indent.saturating_sub(1)),
            _ => self.start_line(blank && !after_opener, self.indent),
        }
    }

    fn start_line(&mut self, after_blank: bool, indent: usize) {
        if !self.out.is_empty() {
            self.out.extend(std::iter::repeat_n(self.newline, 1 + usize::from(after_blank)));
            self.out.extend(std::iter::repeat_n("  ", indent));
        }
    }
}
