//! Seeded choices, and the loop that runs a property on many seeds and shrinks a case that fails.
//!
//! A case is the tape of choices that its generators read, and proptest shrinks each choice towards 0.
//! So 0 must be the simplest choice, and must end every loop. The choices of a part have addresses
//! of their own, so that a part can shrink or vanish while the rest of the case stays as it is.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::fmt::Display;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use proptest::num::usize::BinarySearch;
use proptest::prelude::{RngExt as _, Strategy, TestCaseError, any};
use proptest::strategy::{NewTree, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestRng, TestRunner};

/// How many times a property may run while its case shrinks.
const MOST_TRIALS: usize = 3000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Address {
    part: u64,
    index: usize,
}

/// The choices other than 0, in the order that they were read.
type Tape = Vec<(Address, usize)>;

/// One run of a property that has failed.
#[derive(Default)]
struct Trial {
    /// Without these, choices come from the seed.
    given: Option<HashMap<Address, usize>>,
    read: Tape,
    notes: Vec<String>,
}

thread_local! {
    static TRIAL: RefCell<Option<Trial>> = const { RefCell::new(None) };
}

/// The same seed gives the same choices, but for a case that is shrinking.
pub struct Random {
    noise: TestRng,
    next: Address,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        let noise = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
        Self { noise, next: Address { part: seed, index: 0 } }
    }

    pub fn below(&mut self, end: usize) -> usize {
        let drawn = self.noise.random_range(0..end);
        self.choose(drawn, end - 1)
    }

    /// Both ends are included.
    pub fn between(&mut self, least: usize, most: usize) -> usize {
        let drawn = self.noise.random_range(least..=most);
        least + self.choose(drawn - least, most - least)
    }

    /// Shrinks to `false`, unless it is certain.
    pub fn chance(&mut self, percent: usize) -> bool {
        let drawn = self.noise.random_range(0..100_usize) < percent;
        self.choose(drawn.into(), percent.min(1)) == 1 || percent >= 100
    }

    /// Shrinks to the first item.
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

    fn choose(&mut self, drawn: usize, most: usize) -> usize {
        let address = self.next;
        self.next.index += 1;
        TRIAL.with_borrow_mut(|trial| {
            let Some(Trial { given, read, .. }) = trial else { return drawn };
            let choice = given.as_ref().map_or(drawn, |given| given.get(&address).map_or(0, |&it| it.min(most)));
            read.extend((choice > 0).then_some((address, choice)));
            choice
        })
    }
}

/// Whatever makes a case from random choices.
pub trait Parts: Sized {
    fn random(&mut self) -> &mut Random;

    /// Makes a part that shrinks by itself.
    fn part<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let random = self.random();
        let (outer, is_kept) = (random.next, random.choose(1, 1));
        // No tape has the addresses of a part that was given up, so all of its choices are 0.
        let part = BuildHasherDefault::<DefaultHasher>::new().hash_one((outer, is_kept));
        let after = std::mem::replace(&mut random.next, Address { part, index: 0 });
        let made = make(self);
        self.random().next = after;
        made
    }

    /// Makes a part that only shrinking leaves out.
    fn optional<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.part(|this| (this.random().choose(1, 1) == 1).then(|| make(this)))
    }
}

impl Parts for Random {
    fn random(&mut self) -> &mut Random {
        self
    }
}

/// Adds a line to the report of a case that fails.
pub fn note(line: impl Display) {
    TRIAL.with_borrow_mut(|trial| trial.iter_mut().for_each(|trial| trial.notes.push(line.to_string())));
}

/// Runs `property` on `cases` seeds, the same ones each time. A panic is reported with its seed and its shrunk case.
///
/// `RELFIND_CASES` raises the number of cases, and `RELFIND_SEED` runs one seed alone.
pub fn for_seeds(cases: u32, property: impl Fn(u64)) {
    let setting = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    let cases = setting("RELFIND_CASES").map_or(cases.into(), |raised| raised.max(cases.into()));
    let mut runner = runner();
    let seeds = match setting("RELFIND_SEED") {
        Some(seed) => vec![seed],
        None => Vec::from_iter((0..cases).map(|_| any::<u64>().new_tree(&mut runner).unwrap().current())),
    };
    for seed in seeds {
        if panic::catch_unwind(AssertUnwindSafe(|| property(seed))).is_err() {
            let report = shrink(|| property(seed)).unwrap_or_else(|| "It passed on a second run.".into());
            panic!("The case of RELFIND_SEED={seed} fails. Shrunk:\n{report}");
        }
    }
}

/// The notes and the panic of the smallest case found that fails, unless `case` passes.
pub fn shrink(case: impl Fn()) -> Option<String> {
    let (smallest, trials) = (RefCell::new(failure(&case, None)?), Cell::new(0));
    // Setting choices to 0 does the most in the fewest trials, so halving waits until that is done.
    let mut halves = false;
    loop {
        let tape = smallest.borrow().read.clone();
        let choices = Vec::from_iter(tape.iter().map(|&(address, choice)| {
            let firm = if halves { 0 } else { choice };
            (proptest::bool::weighted(1.0), AtMost(choice - firm))
                .prop_map(move |(is_kept, rest)| (address, if is_kept { firm + rest } else { 0 }))
        }));
        let _ = runner().run(&choices, |given| {
            let given = HashMap::from_iter(given);
            // A change to a choice that is no longer read needs no trial.
            if smallest.borrow().read.iter().any(|(address, choice)| given.get(address) != Some(choice)) {
                trials.update(|trials| trials + 1);
                let failed = (trials.get() <= MOST_TRIALS).then(|| failure(&case, Some(given)));
                let Some(Some(smaller)) = failed else { return Ok(()) };
                smallest.replace(smaller);
            }
            Err(TestCaseError::fail("it still fails"))
        });
        if smallest.borrow().read == tape && std::mem::replace(&mut halves, true) {
            return Some(smallest.into_inner().notes.join("\n"));
        }
    }
}

fn runner() -> TestRunner {
    let (rng_seed, max_shrink_iters) = (RngSeed::Fixed(1), 1 << 20);
    TestRunner::new(Config { cases: 1, rng_seed, max_shrink_iters, failure_persistence: None, ..Config::default() })
}

/// Runs `case` on the given choices. If it panics, that is the last note, and is not printed.
fn failure(case: &impl Fn(), given: Option<HashMap<Address, usize>>) -> Option<Trial> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(
            move |info| if TRIAL.with_borrow(Option::is_some) { note(info) } else { print(info) },
        ));
    });
    TRIAL.set(Some(Trial { given, ..Trial::default() }));
    let has_failed = panic::catch_unwind(AssertUnwindSafe(case)).is_err();
    TRIAL.take().filter(|_| has_failed)
}

/// Starts at this number, and shrinks as proptest's integers do.
#[derive(Debug)]
struct AtMost(usize);

impl Strategy for AtMost {
    type Tree = BinarySearch;
    type Value = usize;

    fn new_tree(&self, _: &mut TestRunner) -> NewTree<Self> {
        Ok(BinarySearch::new(self.0))
    }
}
