//! Evaluates selectors over the machine's GPUs.

use std::cmp::Ordering;
use std::sync::Arc;

use super::trace::Input;
use super::{Attempt, Evaluator, functions, operators};
use crate::base::{Code, Diagnostic, Span, words};
use crate::language::kinds::signature;
use crate::language::program::{Selector, Term};
use crate::language::syntax::ast::Binary;
use crate::language::value::{Data, Kind, Operand, Selection, Value};
use crate::machine::{Attribute, Gpu, driver_failure, usable};

pub(super) fn narrowed(
    input: &Arc<Selection>,
    members: Vec<usize>,
    span: Span,
    read: Vec<Attribute>,
) -> Data {
    Data::Gpus(Arc::new(Selection { members, span, input: Some(input.clone()), read }))
}

impl<'p> Evaluator<'p> {
    pub(super) fn gpus(&mut self, span: Span) -> Attempt<&'p [Gpu]> {
        self.depend(Input::Gpus);
        Ok(self.machine.gpus().map_err(|cause| driver_failure(cause).at(span, "needs them"))?)
    }

    pub(super) fn all_gpus(&mut self, span: Span) -> Attempt<Arc<Selection>> {
        let (all, least) = (self.gpus(span)?, self.least_multiprocessors());
        self.spend(all.len() / 8, span)?;
        let kept = all.iter().filter(|gpu| usable::left_out(gpu, all, least).is_none());
        Ok(Arc::new(Selection::of(kept.map(|gpu| gpu.index).collect(), span)))
    }

    pub(super) fn attribute(
        &mut self,
        attribute: Attribute,
        gpu: &Gpu,
        span: Span,
    ) -> Attempt<Data> {
        self.depend(Input::Attribute(attribute));
        if !self.attributes_read.contains(&attribute) {
            self.attributes_read.push(attribute);
        }
        Ok(attribute.of(gpu).map(|value| value.to_data(span)).ok_or_else(|| {
            self.lacks(&format!("the `{}` of GPU {}", attribute.name(), gpu.index), span)
        })?)
    }

    pub(super) fn lacks(&self, fact: &str, span: Span) -> Diagnostic {
        let error = Code::MissingFact
            .error(format!("{} does not give {fact}", self.machine.title()))
            .at(span, "read here");
        if self.machine.name().is_some() { error.help("add it to the machine file") } else { error }
    }

    /// Runs `visit` with a GPU's attributes in scope.
    pub(super) fn looking_at<T>(
        &mut self,
        gpu: Option<&'p Gpu>,
        visit: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.gpu, gpu);
        let result = visit(self);
        self.gpu = outer;
        result
    }

    pub(super) fn select(
        &mut self,
        selector: Selector,
        step: Span,
        parts: &'p [Term],
    ) -> Attempt<Data> {
        let base = self.part(&parts[0])?;
        signature::selected(selector, Operand::from(&base))?;
        let Data::Gpus(input) = &base.data else { unreachable!("its kind was checked") };
        let members = &input.members;
        match selector {
            Selector::Count => Ok(Data::whole(members.len() as u64)),
            Selector::Attribute(attribute) => match members[..] {
                [only] => {
                    let gpu = &self.gpus(step)?[only];
                    self.attribute(attribute, gpu, step)
                }
                _ => Err(not_one_gpu(attribute, members.len(), base.span, step).into()),
            },
            Selector::Take | Selector::Exactly => {
                let wanted = self.part(&parts[1])?;
                let wanted =
                    signature::whole_number(Operand::from(&wanted), "a number of GPUs", 1)?
                        .unwrap_or_default();
                let enough = selector == Selector::Take || members.len() >= wanted;
                Ok(narrowed(
                    input,
                    members.iter().copied().take(if enough { wanted } else { 0 }).collect(),
                    step,
                    Vec::new(),
                ))
            }
            _ => {
                let outer_reads = std::mem::take(&mut self.attributes_read);
                let values = self.for_each(selector, members, &parts[1]);
                let read = std::mem::replace(&mut self.attributes_read, outer_reads);
                Ok(combine(selector, input, values?, step, read)?)
            }
        }
    }

    fn for_each(
        &mut self,
        selector: Selector,
        members: &[usize],
        argument: &'p Term,
    ) -> Attempt<Vec<Value>> {
        let mut values: Vec<Value> = Vec::with_capacity(members.len());
        for &member in members {
            let gpu = &self.gpus(argument.span)?[member];
            let value = self.looking_at(Some(gpu), |evaluator| evaluator.part(argument))?;
            signature::selector(selector, Some(Operand::from(&value)))?;
            if let Some(first) = values.first().filter(|first| first.kind() != value.kind()) {
                return Err(Operand::from(&value)
                    .refused(
                        &format!("`{}`", selector.name()),
                        &format!("{} for every GPU", first.kind()),
                    )
                    .into());
            }
            let settles = matches!(
                (selector, &value.data),
                (Selector::All, Data::Bool(false)) | (Selector::Any, Data::Bool(true))
            );
            values.push(value);
            if settles {
                break;
            }
        }
        Ok(values)
    }
}

/// A selector's result, from its argument's value for each GPU.
fn combine(
    selector: Selector,
    input: &Arc<Selection>,
    values: Vec<Value>,
    step: Span,
    read: Vec<Attribute>,
) -> Result<Data, Diagnostic> {
    let is_true = |value: &Value| matches!(value.data, Data::Bool(true));
    let paired = input.members.iter().copied().zip(&values);
    match selector {
        Selector::All => Ok(Data::Bool(values.iter().all(is_true))),
        Selector::Any => Ok(Data::Bool(values.iter().any(is_true))),
        Selector::Where => Ok(narrowed(
            input,
            paired.filter(|(_, value)| is_true(value)).map(|(member, _)| member).collect(),
            step,
            read,
        )),
        Selector::Sort => {
            values.iter().try_for_each(|key| operators::order(key, key).map(drop))?;
            let mut paired: Vec<_> = paired.collect();
            paired.sort_by(|(_, a), (_, b)| {
                operators::order(a, b).expect("each key can be compared")
            });
            Ok(narrowed(input, paired.into_iter().map(|(member, _)| member).collect(), step, read))
        }
        _ if values.is_empty() => Err(Code::NoMatchingDevice
            .error(format!("`{}` needs at least one GPU", selector.name()))
            .at(step, "there are none here")
            .help("test `.count > 0` first, with `if` or `and`")),
        Selector::Min => functions::extreme(&values, Ordering::Less),
        Selector::Max => functions::extreme(&values, Ordering::Greater),
        _ => {
            let add = |total: Value, value: &Value| {
                Ok(Value::computed(operators::binary(Binary::Add, &total, value, step)?, step))
            };
            values[1..].iter().try_fold(values[0].clone(), add).map(|total| total.data)
        }
    }
}

fn not_one_gpu(attribute: Attribute, count: usize, base: Span, step: Span) -> Diagnostic {
    let name = attribute.name();
    let help = match attribute.kind() {
        _ if count == 0 => "test `.count > 0` first, with `if` or `and`".to_owned(),
        Kind::Text => format!(
            "pick one, as in `[0].{name}`, or ask about them all, as in `.all({name} ~ \"...\")`"
        ),
        _ => format!("pick one, as in `[0].{name}`, or combine them, as in `.min({name})`"),
    };
    Code::NotOneGpu
        .error(format!("`.{name}` needs exactly one GPU"))
        .at(step, "read here")
        .at(base, format!("this is {}", words::count(count, "GPU")))
        .help(help)
}
