//! A tensor's elements, between numbers and the bytes that TensorFlow holds.

use half::{bf16, f16};

use super::proto::{Element, Tensor};

/// Wide enough for a number of any element type.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    Whole(i128),
    Real(f64),
}

impl Element {
    pub fn name(self) -> String {
        self.as_str_name().to_lowercase()
    }

    pub fn is_real(self) -> bool {
        matches!(self, Self::Float16 | Self::Bfloat16 | Self::Float32 | Self::Float64)
    }

    /// How many bytes one takes in a tensor's `content`.
    pub fn size(self) -> usize {
        let mut bytes = Vec::new();
        self.push(Number::Whole(0), &mut bytes);
        bytes.len()
    }

    /// `None` if the type cannot hold the number. A float may round it.
    fn push(self, number: Number, bytes: &mut Vec<u8>) -> Option<()> {
        let (real, whole) = match number {
            Number::Whole(whole) => (whole as f64, Some(whole)),
            Number::Real(real) => (real, (real.fract() == 0.0).then_some(real as i128)),
        };
        match self {
            Self::Float16 => bytes.extend(f16::from_f64(real).to_ne_bytes()),
            Self::Bfloat16 => bytes.extend(bf16::from_f64(real).to_ne_bytes()),
            Self::Float32 => bytes.extend((real as f32).to_ne_bytes()),
            Self::Float64 => bytes.extend(real.to_ne_bytes()),
            Self::Int8 => bytes.extend(i8::try_from(whole?).ok()?.to_ne_bytes()),
            Self::Int16 => bytes.extend(i16::try_from(whole?).ok()?.to_ne_bytes()),
            Self::Int32 => bytes.extend(i32::try_from(whole?).ok()?.to_ne_bytes()),
            Self::Int64 => bytes.extend(i64::try_from(whole?).ok()?.to_ne_bytes()),
            Self::Uint8 => bytes.push(u8::try_from(whole?).ok()?),
            Self::Uint16 => bytes.extend(u16::try_from(whole?).ok()?.to_ne_bytes()),
            Self::Uint32 => bytes.extend(u32::try_from(whole?).ok()?.to_ne_bytes()),
            Self::Uint64 => bytes.extend(u64::try_from(whole?).ok()?.to_ne_bytes()),
            Self::Bool => bytes.push(u8::try_from(whole?).ok().filter(|&bit| bit <= 1)?),
            Self::String | Self::Other => return None,
        }
        Some(())
    }
}

impl Tensor {
    /// `None` if the type cannot hold one of the numbers.
    pub fn of_numbers(
        element: Element,
        shape: Vec<i64>,
        numbers: impl IntoIterator<Item = Number>,
    ) -> Option<Self> {
        let mut content = Vec::new();
        numbers.into_iter().try_for_each(|number| element.push(number, &mut content))?;
        Some(Self { element: element.into(), shape, content, strings: Vec::new() })
    }

    pub fn of_strings(shape: Vec<i64>, strings: Vec<Vec<u8>>) -> Self {
        Self { element: Element::String.into(), shape, content: Vec::new(), strings }
    }

    /// Its elements, if they are floats.
    pub fn reals(&self) -> Option<Vec<f64>> {
        fn read<const N: usize>(bytes: &[u8], real: fn([u8; N]) -> f64) -> Option<Vec<f64>> {
            Some(bytes.as_chunks().0.iter().copied().map(real).collect())
        }
        match self.element() {
            Element::Float16 => read(&self.content, |it| f16::from_ne_bytes(it).into()),
            Element::Bfloat16 => read(&self.content, |it| bf16::from_ne_bytes(it).into()),
            Element::Float32 => read(&self.content, |it| f32::from_ne_bytes(it).into()),
            Element::Float64 => read(&self.content, f64::from_ne_bytes),
            _ => None,
        }
    }
}
