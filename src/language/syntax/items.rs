//! A table's items by name, in the order written.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

/// Up to this many names, comparing each is faster than hashing. Nearly every table is so small.
const FEW: usize = 16;

#[derive(Debug)]
pub struct Items<'a, T> {
    list: Vec<(Cow<'a, str>, T)>,
    /// Empty while there are few.
    places: FxHashMap<Cow<'a, str>, usize>,
}

impl<T> Default for Items<'_, T> {
    fn default() -> Self {
        Self { list: Vec::new(), places: FxHashMap::default() }
    }
}

impl<'a, T> Items<'a, T> {
    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn reserve(&mut self, more: usize) {
        self.list.reserve(more);
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        Some(&self.list[self.place_of(name)?].1)
    }

    pub fn get_or_add(&mut self, name: Cow<'a, str>, make: impl FnOnce() -> T) -> &mut T {
        match self.place_of(&name) {
            Some(place) => &mut self.list[place].1,
            None => self.add(name, make()),
        }
    }

    /// The name must be new.
    pub fn add(&mut self, name: Cow<'a, str>, item: T) -> &mut T {
        let place = self.list.len();
        self.list.push((name, item));
        if self.list.len() > FEW {
            let unindexed = self.list.iter().enumerate().skip(self.places.len());
            self.places.extend(unindexed.map(|(place, (name, _))| (name.clone(), place)));
        }
        &mut self.list[place].1
    }

    fn place_of(&self, name: &str) -> Option<usize> {
        match self.list.len() {
            ..=FEW => self.list.iter().position(|(other, _)| other == name),
            _ => self.places.get(name).copied(),
        }
    }
}

impl<'a, T> IntoIterator for Items<'a, T> {
    type Item = (Cow<'a, str>, T);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.list.into_iter()
    }
}

#[test]
fn each_name_is_found_in_a_table_of_any_size() {
    let mut items = Items::default();
    for count in 1..=3 * FEW {
        items.add(count.to_string().into(), count);
        assert!((1..=count).all(|it| *items.get_or_add(it.to_string().into(), || 0) == it));
        assert_eq!((items.len(), items.get("0")), (count, None));
    }
}
