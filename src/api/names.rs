//! Strings that must not be mixed up.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

macro_rules! name {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
        #[serde(transparent)]
        pub struct $name(pub String);

        impl std::ops::Deref for $name {
            type Target = str;
            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl AsRef<std::ffi::OsStr> for $name {
            fn as_ref(&self) -> &std::ffi::OsStr {
                self.0.as_ref()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

name!(TaskId);
name!(JobId);
name!(
    /// The full hexadecimal name of a git object.
    Oid
);
name!(
    /// A local branch, without `refs/heads/`.
    Branch
);

impl Oid {
    pub fn short(&self) -> &str {
        self.get(..10).unwrap_or(self)
    }
}

impl Branch {
    pub const NAMESPACE: &str = "dsh-wt/";
    pub const INTEGRATION: &str = "dsh-wt/integration/";

    pub fn from_ref(name: &str) -> Option<Self> {
        name.strip_prefix("refs/heads/").map(|name| Self(name.to_owned()))
    }

    pub fn to_ref(&self) -> String {
        format!("refs/heads/{self}")
    }

    pub fn is_ours(&self) -> bool {
        self.starts_with(Self::NAMESPACE)
    }
}

pub fn random_id(prefix: &str) -> String {
    format!("{prefix}-{:010x}", fastrand::u64(..1 << 40))
}

/// A stable hexadecimal digest, for names and for noticing change. Not for security.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    sha1_smol::Sha1::from(bytes).digest().to_string()
}
