//! The layers of one profile, from its ancestors and itself, and who defines what among them.

use rustc_hash::FxHashMap;

use super::{Formula, Layer, OwnKey, ProfileId, Program, Tree};

/// One layer's say about a key.
#[derive(Clone, Copy, Debug)]
pub struct Definition<'p> {
    pub guard: Option<&'p Formula>,
    pub tree: &'p Tree,
}

impl<'p> Definition<'p> {
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.tree.children().iter().map(move |tree| Self { tree, ..self })
    }
}

pub struct Layers<'p> {
    pub program: &'p Program<'p>,
    /// Newest first, which is the order in which they win.
    pub layers: Vec<&'p Layer>,
    /// The pairs given to `--set`.
    pub overrides: &'p [(String, String)],
    /// Each variable's definitions, for a profile with too many layers to search them all each
    /// time.
    index: Option<FxHashMap<&'p str, Vec<Definition<'p>>>>,
}

impl<'p> Layers<'p> {
    pub fn of(
        program: &'p Program<'p>,
        profile: ProfileId,
        overrides: &'p [(String, String)],
    ) -> Self {
        let layers = program.modules.lineage(profile).flat_map(|it| &it.layers).rev().collect();
        Self::new(program, layers, overrides)
    }

    pub fn new(
        program: &'p Program<'p>,
        layers: Vec<&'p Layer>,
        overrides: &'p [(String, String)],
    ) -> Self {
        const FEW_LAYERS: usize = 32;
        let unindexed = Self { program, layers, overrides, index: None };
        Self {
            index: (unindexed.layers.len() > FEW_LAYERS).then(|| unindexed.index()),
            ..unindexed
        }
    }

    fn definitions<I>(&self, trees: impl Fn(&'p Layer) -> I) -> Vec<Definition<'p>>
    where
        I: IntoIterator<Item = &'p Tree>,
    {
        let count = self.layers.iter().map(|layer| trees(layer).into_iter().size_hint().0).sum();
        let mut definitions = Vec::with_capacity(count);
        for layer in &self.layers {
            let guard = layer.guard.as_deref();
            definitions.extend(trees(layer).into_iter().map(|tree| Definition { guard, tree }));
        }
        definitions
    }

    /// Of the fields of `ConfigProto`.
    pub fn fields(&self) -> Vec<Definition<'p>> {
        self.definitions(|layer| &layer.fields)
    }

    pub fn own(&self, key: OwnKey) -> Vec<Definition<'p>> {
        self.definitions(|layer| layer.own(key))
    }

    pub fn variable(&self, name: &str) -> Vec<Definition<'p>> {
        let mut definitions = match &self.index {
            Some(index) => index.get(name).cloned().unwrap_or_default(),
            None => self.definitions(|layer| {
                let variables = layer.variables();
                variables
                    .binary_search_by(|tree| tree.name().cmp(name))
                    .ok()
                    .map(|at| &variables[at])
            }),
        };
        let overridden = self.program.overridden.get(name).into_iter().flatten();
        let in_files = self.program.variables.get(name).into_iter().chain(overridden);
        definitions.extend(in_files.map(|&tree| Definition { guard: None, tree }));
        definitions
    }

    fn index(&self) -> FxHashMap<&'p str, Vec<Definition<'p>>> {
        let mut index = FxHashMap::<_, Vec<_>>::default();
        for definition in self.definitions(Layer::variables) {
            index.entry(definition.tree.name()).or_default().push(definition);
        }
        index
    }

    pub fn variable_names(&self) -> impl Iterator<Item = &'p str> {
        let in_layers = self.layers.iter().flat_map(|&layer| layer.variables()).map(Tree::name);
        in_layers.chain(self.program.variables.keys().copied())
    }

    /// The text that `--set` gives a variable. The last one wins.
    pub fn override_of(&self, name: &str) -> Option<&'p str> {
        self.overrides.iter().rfind(|(set, _)| set == name).map(|(_, text)| text.as_str())
    }
}
