//! Whether a trial gave the outputs that the starting profile gives.

use super::proto::{Outputs, Tensor};

/// As a share of an output's largest value. Adding float32s in another order stays well within it.
pub const ROUNDING: f64 = 1e-4;

pub struct Reference {
    outputs: Vec<Outputs>,
    tolerance: f64,
    /// The places of the outputs that the starting profile does not repeat, such as random samples.
    pub unsteady: Vec<usize>,
}

impl Reference {
    /// From two trials of the starting profile.
    pub fn new(outputs: Vec<Outputs>, again: &[Outputs], tolerance: f64) -> Self {
        let differs = |&place: &usize| !agree(&outputs[place], &again[place], tolerance);
        Self { unsteady: (0..outputs.len()).filter(differs).collect(), outputs, tolerance }
    }

    pub fn accepts(&self, outputs: &[Outputs]) -> bool {
        let mut pairs = self.outputs.iter().zip(outputs).enumerate();
        pairs.all(|(place, (expected, found))| {
            self.unsteady.contains(&place) || agree(expected, found, self.tolerance)
        })
    }
}

fn agree(expected: &Outputs, found: &Outputs, tolerance: f64) -> bool {
    // Rounding errors follow the size of the terms, and one value may be near 0 by chance.
    let values = expected.steps.iter().filter_map(Tensor::reals).flatten();
    let largest = values.filter(|it| it.is_finite()).map(f64::abs).fold(0.0, f64::max);
    let is_near = |(a, b): (f64, f64)| {
        a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= tolerance * largest
    };
    expected.steps.iter().zip(&found.steps).all(|(a, b)| match (a.reals(), b.reals()) {
        (Some(left), Some(right)) => a.shape == b.shape && left.into_iter().zip(right).all(is_near),
        _ => a == b,
    })
}

#[cfg(test)]
mod tests {
    use super::super::proto::Element::{self, Float32, Int64};
    use super::super::tensor::Number;
    use super::*;

    fn output(element: Element, values: &[f64]) -> Vec<Outputs> {
        let numbers = values.iter().copied().map(Number::Real);
        let tensor = Tensor::of_numbers(element, vec![values.len() as i64], numbers).unwrap();
        vec![Outputs { steps: vec![tensor] }]
    }

    #[test]
    fn floats_may_differ_by_rounding_and_whole_numbers_not_at_all() {
        let floats = output(Float32, &[10.0, 0.0, f64::NAN]);
        let reference = Reference::new(floats.clone(), &floats, ROUNDING);
        assert!(reference.accepts(&output(Float32, &[10.00001, 0.00001, f64::NAN])));
        assert!(!reference.accepts(&output(Float32, &[10.07, 0.0, f64::NAN])));
        assert!(!reference.accepts(&output(Float32, &[10.0, f64::NAN, f64::NAN])));
        assert!(!reference.accepts(&output(Float32, &[10.0, 0.0])));

        let whole = output(Int64, &[1e9]);
        assert!(!Reference::new(whole.clone(), &whole, 0.1).accepts(&output(Int64, &[1e9 + 1.0])));
    }

    #[test]
    fn an_output_that_the_start_does_not_repeat_is_named_and_not_compared() {
        let reference = Reference::new(output(Float32, &[1.0]), &output(Float32, &[2.0]), ROUNDING);
        assert_eq!(reference.unsteady, [0]);
        assert!(reference.accepts(&output(Float32, &[3.0])));
    }
}
