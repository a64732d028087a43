//! Evaluates `rank.index`, `rank.count`, `rank.cores` and `rank.gpus`.

use std::sync::Arc;

use super::trace::Input;
use super::{Attempt, Evaluator};
use crate::base::Span;
use crate::language::value::{Data, Selection};
use crate::machine::rank::{Part, RankFact, Share};

impl Evaluator<'_> {
    pub(super) fn rank(&mut self, fact: RankFact, span: Span) -> Attempt<Data> {
        if fact == RankFact::Gpus {
            self.gpus(span)?;
        }
        let share = self.share(fact, span)?;
        self.depend(Input::Rank(fact, share.clone()));
        Ok(match &share.part {
            Part::Number(number) => Data::whole(*number as u64),
            Part::Gpus(members) => {
                self.spend(members.len() / 8, span)?;
                self.admit_together(members.iter().map(|&member| (member, span)))?;
                Data::Gpus(Arc::new(Selection::of(members.clone(), span)))
            }
        })
    }

    /// Found once, so that every setting of a profile reads the same.
    fn share(&mut self, fact: RankFact, span: Span) -> Attempt<Arc<Share>> {
        let known = self.record.inputs.iter().find_map(|input| match input {
            Input::Rank(read, share) if *read == fact => Some(share.clone()),
            _ => None,
        });
        if let Some(share) = known {
            return Ok(share);
        }
        let (least, world) = (self.least_multiprocessors(), self.world);
        let share = fact.share(self.machine, &|name| world.text(name), least);
        Ok(Arc::new(share.map_err(|error| error.at(span, "read here"))?))
    }
}
