//! One run of a seeded test: its dice, its size and a tally of the cases it met.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Mutex;

use fastrand::Rng;

const SEED: &str = "DSH_WORKTREES_TEST_SEED";
const SIZE: &str = "DSH_WORKTREES_TEST_SIZE";

/// Dropping it prints the tally and the variables that repeat the run.
pub struct Run {
    seed: u64,
    pub size: usize,
    tally: Mutex<BTreeMap<String, usize>>,
}

impl Run {
    pub fn new(default_size: usize) -> Self {
        Self {
            seed: number_in(SEED).unwrap_or(1),
            size: number_in(SIZE).unwrap_or(default_size),
            tally: Mutex::default(),
        }
    }

    pub fn rng(&self) -> Rng {
        Rng::with_seed(self.seed)
    }

    pub fn saw(&self, case: impl Display) {
        *self.tally.lock().unwrap().entry(case.to_string()).or_default() += 1;
    }

    pub fn saw_if(&self, happened: bool, case: &str) {
        if happened {
            self.saw(case);
        }
    }

    pub fn count(&self, case: &str) -> usize {
        self.tally.lock().unwrap().get(case).copied().unwrap_or(0)
    }

    /// A run that never met these cases has shown nothing about them.
    #[track_caller]
    pub fn assert_saw(&self, cases: impl IntoIterator<Item = impl Display>) {
        let missed: Vec<_> =
            cases.into_iter().map(|case| case.to_string()).filter(|case| self.count(case) == 0).collect();
        assert!(missed.is_empty(), "the run never met {missed:?}; raise {SIZE}");
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        for (case, count) in self.tally.lock().unwrap().iter() {
            eprintln!("{count:>7}  {case}");
        }
        eprintln!("To repeat this run: {SEED}={} {SIZE}={}", self.seed, self.size);
    }
}

fn number_in<T: std::str::FromStr>(variable: &str) -> Option<T> {
    let value = std::env::var(variable).ok()?;
    Some(value.parse().unwrap_or_else(|_| panic!("{variable} must be a whole number, not {value:?}")))
}

/// Deals every card once before any comes again, so that even a short run meets them all.
pub struct Deck<T> {
    cards: Vec<T>,
    undealt: Vec<T>,
}

impl<T: Clone> Deck<T> {
    pub fn of(cards: &[T]) -> Self {
        Self { cards: cards.into(), undealt: Vec::new() }
    }

    pub fn deal(&mut self, rng: &mut Rng) -> T {
        if self.undealt.is_empty() {
            self.undealt = self.cards.clone();
        }
        self.undealt.swap_remove(rng.usize(..self.undealt.len()))
    }
}

/// True once in `times`.
pub fn one_in(rng: &mut Rng, times: usize) -> bool {
    rng.usize(..times) == 0
}
