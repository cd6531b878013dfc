//! Seeded choices, and the loop that runs a property on many seeds.

use proptest::prelude::{RngExt as _, any};
use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestRng, TestRunner};

/// The same seed gives the same choices.
pub struct Random(TestRng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4)))
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.0.random_range(0..end)
    }

    /// Both ends are included.
    pub fn between(&mut self, least: usize, most: usize) -> usize {
        self.0.random_range(least..=most)
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    pub fn try_pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items = Vec::from_iter(items);
        (!items.is_empty()).then(|| items.swap_remove(self.below(items.len())))
    }

    /// Each item with this chance, in order.
    pub fn some_of<T>(&mut self, percent: usize, items: impl IntoIterator<Item = T>) -> Vec<T> {
        items.into_iter().filter(|_| self.chance(percent)).collect()
    }
}

/// Runs `property` on `cases` seeds, the same ones each time. A panic is reported with its seed.
///
/// `RELFIND_CASES` raises the number of cases, and `RELFIND_SEED` runs one seed alone.
pub fn for_seeds(cases: u32, property: impl Fn(u64)) {
    let setting = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    if let Some(seed) = setting("RELFIND_SEED") {
        return property(seed);
    }
    let config = Config {
        cases: setting("RELFIND_CASES").map_or(cases, |raised| cases.max(raised as u32)),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        // A smaller seed gives no smaller problem.
        max_shrink_iters: 0,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&any::<u64>(), |seed| {
        property(seed);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}\nSet RELFIND_SEED to that input to run it alone."));
}
