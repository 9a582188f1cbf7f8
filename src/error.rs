//! The one error type: a stable code, a message with the cause and the next step, and details.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::fmt;
use std::path::Path;

use crate::api::RawPath;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidConfig,
    InvalidParams,
    RepoNotAllowed,
    NotARepository,
    NoCommits,
    BadRef,
    TaskExists,
    BranchExists,
    BranchInUse,
    PathExists,
    LimitReached,
    NotFound,
    ReadOnly,
    TaskBusy,
    ActiveJobExists,
    UnresolvedConflicts,
    UnmergedWork,
    DirtyNotCollected,
    CollectRefused,
    HeadMoved,
    OperationInProgress,
    BranchNotManaged,
    IntegrationCheckoutDirty,
    SetupFailed,
    VerifyFailed,
    Interrupted,
    Timeout,
    Cancelled,
    GitFailed,
    IoError,
    UnsupportedGit,
    StateTooNew,
    ParseError,
    InvalidRequest,
    MethodNotFound,
    NotInitialized,
    MessageTooLarge,
    TooManyRequests,
    Internal,
}

impl Code {
    /// A refusal is a rule saying no. Everything else is something that broke or was stopped.
    pub fn is_refusal(self) -> bool {
        use Code::*;
        !matches!(self, SetupFailed | VerifyFailed | Interrupted | Timeout | Cancelled | GitFailed | IoError | Internal)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Error {
    pub code: Code,
    pub message: String,
    #[serde(flatten)]
    pub details: Box<Map<String, Value>>,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), details: Box::default() }
    }

    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.details.insert(key.to_owned(), serde_json::json!(value));
        self
    }

    /// Whether work was stopped from outside, as opposed to having gone wrong.
    pub fn is_stop(&self) -> bool {
        matches!(self.code, Code::Cancelled | Code::Timeout)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] {}", self.code, self.message)
    }
}

impl std::error::Error for Error {}

/// `error!(Code, "format {args}")`
#[macro_export]
macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        $crate::error::Error::new($crate::error::Code::$code, format!($($message)+))
    };
}

/// Returns early with an [`error!`].
#[macro_export]
macro_rules! bail {
    ($($error:tt)+) => {
        return Err($crate::error!($($error)+))
    };
}

pub trait IoContext<T> {
    /// Names what was being done, and to which path.
    fn during(self, action: &str, path: &Path) -> Result<T>;
}

impl<T, E: Into<std::io::Error>> IoContext<T> for Result<T, E> {
    fn during(self, action: &str, path: &Path) -> Result<T> {
        use std::io::ErrorKind::*;
        self.map_err(|cause| {
            let cause = cause.into();
            let advice = match cause.kind() {
                StorageFull | QuotaExceeded | FileTooLarge => "Free some disk space",
                PermissionDenied | ReadOnlyFilesystem => "Give this user write access there",
                _ => "Check that path",
            };
            let path = RawPath::from(path);
            error!(IoError, "Could not {action} {path}: {cause}. {advice}, then try again.")
        })
    }
}
