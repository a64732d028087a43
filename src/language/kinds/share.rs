//! Catches a share that is compared with a percentage written without its sign.

use crate::base::{Code, Diagnostic};
use crate::language::program::{Selector, Term, TermKind};
use crate::language::syntax::ast::Binary;
use crate::language::value::Data;
use crate::machine::Attribute;

/// `values` are those of the two sides, where they are known.
pub fn compared(
    operator: Binary,
    sides: &[Term; 2],
    values: [Option<&Data>; 2],
) -> Result<(), Diagnostic> {
    use Binary::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
    if !matches!(operator, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual) {
        return Ok(());
    }
    for (share, other, value) in
        [(&sides[0], &sides[1], values[1]), (&sides[1], &sides[0], values[0])]
    {
        let Some(Data::Number(number)) = value else { continue };
        if number.to_f64() > 1.0 && is_share(share) {
            let error = Code::OutOfRange
                .error(format!("`utilization` is a share from 0 to 1, and never reaches {number}"))
                .at(other.span, "above 1");
            return Err(match other.kind {
                _ if number.to_f64() > 100.0 => error.help("write a share such as `10%`"),
                TermKind::Literal(_) => error.rewrite(other.span, &format!("{number}%")),
                _ => error.help(format!("for a percentage, make it `{number}%`")),
            });
        }
    }
    Ok(())
}

fn is_share(term: &Term) -> bool {
    match &term.kind {
        TermKind::Attribute(attribute) | TermKind::Select(Selector::Attribute(attribute), ..) => {
            *attribute == Attribute::Utilization
        }
        TermKind::Select(Selector::Min | Selector::Max, _, parts) => is_share(&parts[1]),
        _ => false,
    }
}
