//! Asking work to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::error;
use crate::error::{Error, Result};

/// The default is one that only its own holders can set.
#[derive(Clone, Default)]
pub struct Cancel {
    flag: Arc<AtomicBool>,
    condition: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

impl Cancel {
    /// Also set whenever `condition` holds.
    pub fn when(condition: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { flag: Arc::default(), condition: Some(Arc::new(condition)) }
    }

    /// One that can be set alone, and is also set by this one.
    pub fn child(&self) -> Self {
        let parent = self.clone();
        Self::when(move || parent.is_set())
    }

    pub fn set(&self) {
        self.flag.store(true, Ordering::SeqCst);
    }

    pub fn is_set(&self) -> bool {
        self.flag.load(Ordering::SeqCst) || self.condition.as_ref().is_some_and(|holds| holds())
    }

    pub fn check(&self) -> Result<()> {
        if self.is_set() { Err(Self::error()) } else { Ok(()) }
    }

    pub fn error() -> Error {
        error!(Cancelled, "The call was cancelled, and its unfinished work was undone.")
    }
}

/// Sleeps between looks at something that cannot wake us: briefly at first, then 20 ms.
pub struct Backoff(Duration);

impl Default for Backoff {
    fn default() -> Self {
        Self(Duration::from_micros(20))
    }
}

impl Backoff {
    pub fn sleep(&mut self) {
        std::thread::sleep(self.0);
        self.0 = self.0.mul_f32(1.4).min(Duration::from_millis(20));
    }
}
