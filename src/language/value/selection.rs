//! An ordered set of GPUs that remembers the selectors that made it.

use std::sync::Arc;

use crate::base::Span;
use crate::machine::Attribute;

#[derive(Debug)]
pub struct Selection {
    /// CUDA ordinals, in the order selected.
    pub members: Vec<usize>,
    /// The step that made it, such as `where(free > 8GiB)` or `gpus`.
    pub span: Span,
    /// What that step was given.
    pub input: Option<Arc<Selection>>,
    /// The attributes that the step read.
    pub read: Vec<Attribute>,
}

impl Selection {
    /// A selection that no selector narrowed.
    pub fn of(members: Vec<usize>, span: Span) -> Self {
        Self { members, span, input: None, read: Vec::new() }
    }

    /// This step and those before it, last first.
    pub fn steps(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |step| step.input.as_deref())
    }
}

/// A chain of steps can be longer than the stack is deep, so it is dropped in a loop.
impl Drop for Selection {
    fn drop(&mut self) {
        let mut next = self.input.take();
        while let Some(mut step) = next.and_then(Arc::into_inner) {
            next = step.input.take();
        }
    }
}
